package tensor

import (
	"fmt"
	"math"
	"reflect"
	"unsafe"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/hostmemory"
	"github.com/tfir/tfir/internal/piecewise"
)

// Tensor is a dense row-major array. Its type and shape never change; its
// elements may be shared with the slice it wraps and with other tensors.
type Tensor struct {
	data  unsafe.Pointer
	len   int
	shape Shape
	dtype DType
	held  uint32 // the [Tensor.Size] of an [Opaque] tuple, in units of heldUnit
}

// Wrap returns a tensor of the given dimensions that shares data.
func Wrap[T Element](data []T, dims ...int) (*Tensor, error) {
	return view(DTypeOf[T](), unsafe.Pointer(unsafe.SliceData(data)), len(data), dims)
}

// Of is [Wrap] for dimensions that are known to fit data. It panics otherwise.
func Of[T Element](data []T, dims ...int) *Tensor { return must(Wrap(data, dims...)) }

// Scalar returns a tensor of rank 0.
func Scalar[T Element](value T) *Tensor { return Of([]T{value}) }

// Vector returns a tensor of rank 1 that shares data.
func Vector[T Element](data ...T) *Tensor { return Of(data, len(data)) }

// Opaque returns a tuple whose members never change, and hold about so many bytes.
// [Tensor.Size] takes that on trust, so it is quick however much they hold or share.
func Opaque(size int64, members ...*Tensor) *Tensor {
	t := Vector(members...)
	t.held = uint32(min(size/heldUnit+1, math.MaxUint32))
	return t
}

// heldUnit lets 32 bits, which a tensor has to spare, count a terabyte.
const heldUnit = 256

// Zeros returns a new tensor of zero values. Like make, it panics on a shape
// that [Shape.Check] refuses. It also panics on one that is too large for the machine,
// where make would end the process.
func Zeros(dtype DType, dims ...int) *Tensor {
	if err := Shape(dims).Check(); err != nil {
		panic(err)
	}
	n := Shape(dims).Len()
	if int64(n)*int64(dtype.Size()) > hostmemory.Ceiling() {
		panic(fault.Errorf(fault.ErrLimit, "a tensor of %v%v is larger than all memory", dtype, slices.Clone(dims)))
	}
	if dtype.IsPlain() && len(dims) <= smallRank && n*dtype.Size() <= 8*smallWords {
		return newSmall(dtype, n, dims)
	}
	return newTensor(dtype, allocate(dtype, n), n, dims)
}

// The most dimensions and elements of a tensor that takes one allocation, as sizes and flags do.
const smallRank, smallWords = 2, 4

func newSmall(dtype DType, n int, dims []int) *Tensor {
	t := &struct {
		Tensor
		words [smallWords]uint64
		room  [smallRank]int
	}{}
	t.Tensor = Tensor{data: unsafe.Pointer(&t.words), len: n, dtype: dtype}
	if len(dims) > 0 {
		t.shape = append(t.room[:0], dims...)
	}
	return &t.Tensor
}

func allocate(dtype DType, n int) unsafe.Pointer {
	switch dtype {
	case String:
		return unsafe.Pointer(unsafe.SliceData(make([]string, n)))
	case Tuple:
		return unsafe.Pointer(unsafe.SliceData(make([]*Tensor, n)))
	}
	words := (int64(n)*int64(dtype.Size()) + 7) / 8 // which align every dtype
	return unsafe.Pointer(unsafe.SliceData(make([]uint64, words)))
}

// newTensor copies dims, at low ranks into the tensor's own allocation.
func newTensor(dtype DType, data unsafe.Pointer, n int, dims []int) *Tensor {
	if len(dims) == 0 {
		return &Tensor{data: data, len: n, dtype: dtype}
	}
	t := &struct {
		Tensor
		room [4]int
	}{}
	t.Tensor = Tensor{data: data, len: n, shape: append(t.room[:0], dims...), dtype: dtype}
	return &t.Tensor
}

// FromBytes returns a tensor over little-endian elements. It shares data when
// that is aligned for dtype, and copies it otherwise.
func FromBytes(dtype DType, data []byte, dims ...int) (*Tensor, error) {
	if !dtype.IsPlain() {
		return nil, fmt.Errorf("%v elements are not plain bytes", dtype)
	}
	if len(data)%dtype.Size() != 0 {
		return nil, fmt.Errorf("%d bytes are not a whole number of %v elements", len(data), dtype)
	}
	if normal := dtype.normalByte; dtype.Bits() < 8 && slices.ContainsFunc(data, func(b byte) bool { return b != normal(b) }) {
		data = piecewise.Clone(data)
		for i, b := range data {
			data[i] = normal(b)
		}
	}
	start, n := unsafe.Pointer(unsafe.SliceData(data)), len(data)/dtype.Size()
	if uintptr(start)%uintptr(dtypes[dtype].goType.Align()) != 0 {
		aligned := Zeros(dtype, n)
		piecewise.Copy(aligned.Bytes(), data)
		start = aligned.data
	}
	return view(dtype, start, n, dims)
}

func view(dtype DType, data unsafe.Pointer, n int, dims []int) (*Tensor, error) {
	t := newTensor(dtype, data, n, dims)
	if err := t.shape.Check(); err != nil {
		return nil, err
	}
	if t.shape.Len() != n {
		return nil, fmt.Errorf("shape %v holds %d elements, but there are %d", t.shape, t.shape.Len(), n)
	}
	return t, nil
}

func must(t *Tensor, err error) *Tensor {
	if err != nil {
		panic(err)
	}
	return t
}

// As returns the elements of t, shared with it. T must be the Go type of t's
// [DType.Storage].
func As[T Element](t *Tensor) ([]T, error) {
	if t == nil {
		return nil, fmt.Errorf("tensor is nil; want %v elements", DTypeOf[T]())
	}
	if want := DTypeOf[T](); t.dtype.Storage() != want {
		return nil, fmt.Errorf("tensor has %v elements, not %v", t.dtype, want)
	}
	return unsafe.Slice((*T)(t.data), t.len), nil
}

// Data is [As] for a dtype that is known. Like a type assertion, it panics otherwise.
func Data[T Element](t *Tensor) []T {
	data, err := As[T](t)
	if err != nil {
		panic(err)
	}
	return data
}

// DType returns the element type.
func (t *Tensor) DType() DType { return t.dtype }

// Shape returns the dimensions, which the caller must not change.
func (t *Tensor) Shape() Shape { return t.shape[:len(t.shape):len(t.shape)] }

// Rank returns the number of dimensions.
func (t *Tensor) Rank() int { return len(t.shape) }

// Len returns the number of elements.
func (t *Tensor) Len() int { return t.len }

// Size returns the bytes that the elements take, with the text of strings and the
// members of a tuple. What several elements share counts for each.
func (t *Tensor) Size() int64 {
	size := int64(t.len) * int64(t.dtype.Size())
	switch {
	case t.held > 0:
		return int64(t.held) * heldUnit
	case t.dtype == String:
		for _, s := range Data[string](t) {
			size += int64(len(s))
		}
	case t.dtype == Tuple:
		for _, member := range Data[*Tensor](t) {
			if member != nil {
				size = min(size+member.Size(), maxElements) // which does not overflow
			}
		}
	}
	return size
}

// Bytes returns the memory of the elements, shared with t, or nil unless the
// dtype [DType.IsPlain].
func (t *Tensor) Bytes() []byte {
	if !t.dtype.IsPlain() {
		return nil
	}
	return unsafe.Slice((*byte)(t.data), t.len*t.dtype.Size())
}

// Reshape returns a tensor that shares t's elements under other dimensions.
func (t *Tensor) Reshape(dims ...int) (*Tensor, error) { return view(t.dtype, t.data, t.len, dims) }

// Part returns a tensor that shares t's elements from the first on, in row-major order. Like
// slicing, it panics if there are too few.
func (t *Tensor) Part(first int, dims ...int) *Tensor {
	n := Shape(dims).Len()
	if first < 0 || n < 0 || n > t.len-first {
		panic(fmt.Errorf("%d elements from number %d on are not within %d", n, first, t.len))
	}
	if n == 0 { // a pointer must not lie past the end
		first = 0
	}
	return must(view(t.dtype, unsafe.Add(t.data, first*t.dtype.Size()), n, dims))
}

// Clone returns a copy with elements of its own.
func (t *Tensor) Clone() *Tensor {
	clone := Zeros(t.dtype, t.shape...)
	_ = clone.CopyFrom(t) // they fit
	clone.held = t.held
	return clone
}

// CopyFrom overwrites t's elements with those of src, which must have the same
// dtype and shape.
func (t *Tensor) CopyFrom(src *Tensor) error {
	if t.dtype != src.dtype || !t.shape.Equal(src.shape) {
		return fmt.Errorf("cannot copy %v%v into %v%v", src.dtype, src.shape, t.dtype, t.shape)
	}
	switch t.dtype {
	case String:
		piecewise.Copy(Data[string](t), Data[string](src))
	case Tuple:
		piecewise.Copy(Data[*Tensor](t), Data[*Tensor](src))
	default:
		piecewise.Copy(t.Bytes(), src.Bytes())
	}
	return nil
}

func (t *Tensor) slice() reflect.Value {
	return reflect.SliceAt(dtypes[t.dtype].goType, t.data, t.len)
}

// Identical reports whether the tensors have the same dtype, shape and bits, so
// a NaN matches itself and 0 differs from -0.
func (t *Tensor) Identical(other *Tensor) bool {
	switch {
	case t == nil || other == nil: // a tuple may have gaps
		return t == other
	case t.dtype != other.dtype || !t.shape.Equal(other.shape):
		return false
	case t.dtype == String:
		return slices.Equal(Data[string](t), Data[string](other))
	case t.dtype == Tuple:
		return slices.EqualFunc(Data[*Tensor](t), Data[*Tensor](other), (*Tensor).Identical)
	}
	return piecewise.Equal(t.Bytes(), other.Bytes())
}

// String shows the type, the shape and the first few elements.
func (t *Tensor) String() string {
	const shown = 16
	head := &Tensor{data: t.data, len: min(t.len, shown), dtype: t.dtype}
	elements := fmt.Sprint(head.slice())
	if t.dtype.IsFloat() && t.dtype.Bits() < 32 {
		elements = fmt.Sprint(head.Floats())
	}
	if t.len > shown {
		elements = elements[:len(elements)-1] + " ...]"
	}
	return fmt.Sprintf("%v%v %s", t.dtype, t.shape, elements)
}
