package ir

import (
	"strconv"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/tensor"
)

// Dynamic stands for a dimension or a rank that is not known.
const Dynamic = -1

// TypeKind tells the families of types apart.
type TypeKind uint8

// The kinds of type.
const (
	ScalarKind   TypeKind = iota // a [tensor.DType], such as f32
	TensorKind                   // tensor<2x?xf32> or tensor<*xf32>
	TupleKind                    // tuple<...>
	FunctionKind                 // (...) -> (...)
	CustomKind                   // anything else; see [TypeDef]
)

// Type is the type of a value. Types are interned, so == compares them.
//
// Queries that do not apply to a type give a neutral answer rather than
// panicking: a token has rank [Dynamic] and dtype [tensor.Invalid].
type Type struct {
	text     string
	kind     TypeKind
	dtype    tensor.DType
	ranked   bool
	dims     []int
	len      int // see [Type.Len]
	elem     *Type
	encoding Attribute
	members  []*Type // a tuple's elements, or a function's inputs
	results  []*Type
	def      TypeDef
}

// TypeDef is the immutable content of a type that a dialect defines. Two with
// the same text are the same type.
type TypeDef interface {
	// AppendType appends the type's MLIR text, such as "!mhlo.token".
	AppendType(dst []byte) []byte
}

// OpaqueType is a type that no dialect defined, kept as its text.
type OpaqueType string

// AppendType implements [TypeDef].
func (t OpaqueType) AppendType(dst []byte) []byte { return append(dst, t...) }

var scalarTypes = func() []*Type {
	scalars := []*Type{{text: tensor.Invalid.String()}}
	for _, dtype := range tensor.DTypes() {
		text := dtype.String()
		switch dtype {
		case tensor.Bool:
			text = "i1"
		case tensor.String:
			text = "!tf_type.string"
		}
		scalars = append(scalars, &Type{text: text, dtype: dtype, len: Dynamic})
	}
	return scalars
}()

// Scalar returns the bare element type dtype. Tensor(dtype) is the tensor of rank 0.
func Scalar(dtype tensor.DType) *Type { return scalarTypes[dtype] }

// Tensor returns the ranked tensor type. Dimensions may be [Dynamic].
func Tensor(dtype tensor.DType, dims ...int) *Type { return TensorOf(Scalar(dtype), dims...) }

// TensorOf is [Tensor] for any element type.
func TensorOf(elem *Type, dims ...int) *Type { return tensorType(elem, true, dims, nil) }

// Unranked returns the tensor type of unknown rank.
func Unranked(dtype tensor.DType) *Type { return UnrankedOf(Scalar(dtype)) }

// UnrankedOf is [Unranked] for any element type.
func UnrankedOf(elem *Type) *Type { return tensorType(elem, false, nil, nil) }

// TypeOf returns the static type of t.
func TypeOf(t *tensor.Tensor) *Type { return Tensor(t.DType(), t.Shape()...) }

func tensorType(elem *Type, ranked bool, dims []int, encoding Attribute) *Type {
	var buffer [96]byte
	text := append(buffer[:0], "tensor<"...)
	if !ranked {
		text = append(text, "*x"...)
	}
	for _, d := range dims {
		if d == Dynamic {
			text = append(text, "?x"...)
		} else {
			text = append(strconv.AppendInt(text, int64(d), 10), 'x')
		}
	}
	text = append(text, elem.text...)
	if encoding != nil {
		text = append(append(text, ", "...), encoding.AppendAttr(nil)...)
	}
	return intern(append(text, '>'), func() *Type {
		return &Type{
			kind: TensorKind, dtype: elem.dtype, elem: elem,
			ranked: ranked, dims: slices.Clip(slices.Clone(dims)), encoding: encoding,
		}
	})
}

// Tuple returns the tuple of the given types.
func Tuple(members ...*Type) *Type {
	text := append(AppendTypes([]byte("tuple<"), members), '>')
	return intern(text, func() *Type { return &Type{kind: TupleKind, members: slices.Clip(slices.Clone(members))} })
}

// Function returns the type of a function.
func Function(inputs, results []*Type) *Type {
	return intern(appendSignature(nil, inputs, results), func() *Type {
		return &Type{kind: FunctionKind, members: slices.Clip(slices.Clone(inputs)), results: slices.Clip(slices.Clone(results))}
	})
}

// Custom returns the type that def describes.
func Custom(def TypeDef) *Type {
	return intern(def.AppendType(nil), func() *Type { return &Type{kind: CustomKind, def: def} })
}

func appendSignature(dst []byte, inputs, results []*Type) []byte {
	dst = append(AppendTypes(append(dst, '('), inputs), ") -> "...)
	if len(results) == 1 && results[0].kind != FunctionKind {
		return append(dst, results[0].text...)
	}
	return append(AppendTypes(append(dst, '('), results), ')')
}

// String returns the type's MLIR text.
func (t *Type) String() string { return t.text }

// Kind returns the family that t belongs to.
func (t *Type) Kind() TypeKind { return t.kind }

// IsTensor reports whether t is a tensor type, ranked or not.
func (t *Type) IsTensor() bool { return t.kind == TensorKind }

// DType returns the dtype of a scalar type or of a tensor's elements. It is
// [tensor.Invalid] for custom element types, such as quantized ones.
func (t *Type) DType() tensor.DType { return t.dtype }

// Elem returns a tensor's element type, and any other type itself.
func (t *Type) Elem() *Type {
	if t.kind == TensorKind {
		return t.elem
	}
	return t
}

// Ranked reports whether t is a tensor of known rank.
func (t *Type) Ranked() bool { return t.ranked }

// Rank returns the number of dimensions, or [Dynamic] unless t is [Type.Ranked].
func (t *Type) Rank() int {
	if !t.ranked {
		return Dynamic
	}
	return len(t.dims)
}

// Dims returns the dimensions, which the caller must not change.
func (t *Type) Dims() []int { return t.dims }

// Dim returns dimension i, or [Dynamic] if there is none.
func (t *Type) Dim(i int) int {
	if i < 0 || i >= len(t.dims) {
		return Dynamic
	}
	return t.dims[i]
}

// Static reports whether t is a tensor whose every dimension is known.
func (t *Type) Static() bool { return t.ranked && !slices.Contains(t.dims, Dynamic) }

// Len returns the number of elements, or [Dynamic] unless t is [Type.Static]
// with a count that fits an int.
func (t *Type) Len() int { return t.len }

func (t *Type) countElements() int {
	if !t.Static() || tensor.Shape(t.dims).Check() != nil {
		return Dynamic
	}
	return tensor.Shape(t.dims).Len()
}

// Encoding returns the attribute that follows a tensor's element type, or nil.
func (t *Type) Encoding() Attribute { return t.encoding }

// Members returns the elements of a tuple type.
func (t *Type) Members() []*Type { return t.members }

// Inputs returns the parameter types of a function type.
func (t *Type) Inputs() []*Type { return t.members }

// Results returns the result types of a function type.
func (t *Type) Results() []*Type { return t.results }

// Def returns what a [CustomKind] type was made from, or nil.
func (t *Type) Def() TypeDef { return t.def }

// WithDims returns the ranked tensor type with t's elements and no encoding.
func (t *Type) WithDims(dims ...int) *Type {
	if t.ranked && t.encoding == nil && slices.Equal(t.dims, dims) {
		return t
	}
	return TensorOf(t.Elem(), dims...)
}

// WithElem returns the tensor type with t's shape and encoding and other elements.
func (t *Type) WithElem(elem *Type) *Type {
	if t.elem == elem {
		return t
	}
	return tensorType(elem, t.ranked, t.dims, t.encoding)
}

// WithDType is [Type.WithElem] for a plain element type.
func (t *Type) WithDType(dtype tensor.DType) *Type { return t.WithElem(Scalar(dtype)) }

// WithEncoding returns the tensor type t with another encoding, which may be nil.
func (t *Type) WithEncoding(encoding Attribute) *Type {
	return tensorType(t.Elem(), t.ranked, t.dims, encoding)
}
