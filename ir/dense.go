package ir

import (
	"fmt"
	"iter"
	"sync"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/hostmemory"
	"github.com/tfir/tfir/internal/piecewise"
	"github.com/tfir/tfir/tensor"
)

// DenseAttr is a constant tensor: dense<[1, 2]> : tensor<2xi32>. When all its
// elements are the same it is a splat, and stores only one.
type DenseAttr struct {
	typ    *Type
	splat  *tensor.Tensor // rank 0, or nil
	expand sync.Once
	full   *tensor.Tensor
	unread string // the text before the type, if the elements are not known
}

// Dense returns t as an attribute. The caller must not change t afterwards.
func Dense(t *tensor.Tensor) *DenseAttr { return newDense(TypeOf(t), t) }

// newDense lets go of the elements of a large splat, which no limit would count.
func newDense(typ *Type, full *tensor.Tensor) *DenseAttr {
	splat := soleValue(full)
	if splat != nil && full.Len() > hostmemory.MaxSplatList {
		full = nil
	}
	return &DenseAttr{typ: typ, splat: splat, full: full}
}

// DenseOf returns a constant of the static tensor type typ. data holds either
// every element or one for all. For a custom element type, such as a quantized
// one, it holds the stored integers.
func DenseOf(typ *Type, data *tensor.Tensor) (*DenseAttr, error) {
	switch {
	case typ.Len() == Dynamic:
		return nil, uncountable(typ)
	case typ.DType() != tensor.Invalid && typ.DType() != data.DType():
		return nil, fmt.Errorf("a constant of type %v cannot hold %v elements", typ, data.DType())
	case data.Len() == 1 && typ.Len() == 0:
		data = tensor.Zeros(data.DType(), 0)
	case data.Len() == 1:
		return &DenseAttr{typ: typ, splat: soleValue(data)}, nil
	}
	full, err := data.Reshape(typ.Dims()...)
	if err != nil {
		return nil, err
	}
	return newDense(typ, full), nil
}

// uncountable says why a type without a [Type.Len] is not that of a constant.
func uncountable(t *Type) error {
	err := fmt.Errorf("a constant needs a static tensor type of a size that can be counted, not %v", t)
	if t.Static() {
		return fault.Mark(fault.ErrLimit, err)
	}
	return err
}

// soleValue returns the value that all of t's elements have, or nil.
func soleValue(t *tensor.Tensor) *tensor.Tensor {
	if t.Len() == 0 || t.DType() == tensor.Tuple {
		return nil
	}
	if t.DType() == tensor.String {
		all := tensor.Data[string](t)
		if !slices.Equal(all[1:], all[:len(all)-1]) {
			return nil
		}
		return tensor.Scalar(all[0])
	}
	all, size := t.Bytes(), t.DType().Size()
	if !piecewise.Equal(all[size:], all[:len(all)-size]) {
		return nil
	}
	first := tensor.Zeros(t.DType())
	copy(first.Bytes(), all)
	return first
}

// Type returns the static tensor type of the constant.
func (a *DenseAttr) Type() *Type { return a.typ }

// Known reports whether the elements are at hand. They are not in a constant that
// was read as sparse<...>, as a resource that its file lacks, or with an element
// type such as f80. Among the fields of ops, only those of a [Constant] hold such a
// value, so that no other op has to ask.
func (a *DenseAttr) Known() bool { return a.unread == "" }

// Splat returns the one value of all elements, as a tensor of rank 0, or false
// if they differ or there are none.
func (a *DenseAttr) Splat() (*tensor.Tensor, bool) { return a.splat, a.splat != nil }

// Stored returns what the constant holds: the one value of a splat, and else every element.
func (a *DenseAttr) Stored() *tensor.Tensor {
	if a.splat != nil {
		return a.splat
	}
	return a.full
}

// Tensor returns every element, spelling a splat out on the first call. The
// caller must not change them. It returns nil unless they are [DenseAttr.Known].
func (a *DenseAttr) Tensor() *tensor.Tensor {
	a.expand.Do(func() {
		if a.full == nil && a.Known() {
			a.full = a.spelledOut()
		}
	})
	return a.full
}

func (a *DenseAttr) spelledOut() *tensor.Tensor {
	full := tensor.Zeros(a.splat.DType(), a.typ.Dims()...)
	if a.splat.DType() == tensor.String {
		repeat(tensor.Data[string](full), tensor.Data[string](a.splat))
	} else {
		repeat(full.Bytes(), a.splat.Bytes())
	}
	return full
}

func repeat[T byte | string](dst, unit []T) {
	for n := copy(dst, unit); n < len(dst); {
		n += piecewise.Copy(dst[n:], dst[:n])
	}
}

func (a *DenseAttr) equal(b *DenseAttr) bool {
	switch {
	case a == b:
		return true
	case a.typ != b.typ || a.unread != b.unread || (a.splat == nil) != (b.splat == nil):
		return false
	case !a.Known():
		return false // two elided constants need not be the same
	case a.splat != nil:
		return a.splat.Identical(b.splat)
	}
	return a.full.Identical(b.full)
}

// Constant is an op with no operands whose one result is known when compiling.
type Constant interface {
	Op
	// ConstantValue returns the result, or nil if its elements are not at hand.
	ConstantValue() *DenseAttr
}

func isConstant(op Op) bool {
	_, ok := op.(Constant)
	return ok
}

func hasUnknownElements(attr Attribute) bool {
	switch attr := attr.(type) {
	case *DenseAttr:
		return attr != nil && !attr.Known()
	case ListAttr:
		return slices.ContainsFunc(attr, hasUnknownElements)
	}
	return false
}

// DenseValue returns the attribute that v is defined as, or false if v is not a constant.
func DenseValue(v *Value) (*DenseAttr, bool) {
	if op, ok := v.Def().(Constant); ok {
		value := op.ConstantValue()
		return value, value != nil && value.Known()
	}
	return nil, false
}

// ConstantOf returns the elements of v, or false if v is not a constant, or is a splat
// that would take more than [DefaultMaxMemory]. The caller must not change them.
func ConstantOf(v *Value) (*tensor.Tensor, bool) {
	value, ok := DenseValue(v)
	switch {
	case !ok:
		return nil, false
	case value.splat == nil || value.typ.Len() <= hostmemory.MaxSplatList:
		return value.Tensor(), true
	case CheckSize(value.typ, DefaultMaxMemory()) != nil:
		return nil, false
	}
	return value.spelledOut(), true // and not kept, as a program may have many
}

// Weights yields the tensors that the constants in root store, each once. A splat stores none.
func Weights(root Op) iter.Seq[*tensor.Tensor] {
	return func(yield func(*tensor.Tensor) bool) {
		met := map[*DenseAttr]bool{}
		for op := range Walk(root) {
			if op.NumResults() != 1 {
				continue
			}
			if value, ok := DenseValue(op.ResultAt(0)); ok && value.splat == nil && !met[value] {
				if met[value] = true; !yield(value.Tensor()) {
					return
				}
			}
		}
	}
}
