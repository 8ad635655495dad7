package kernel

import (
	"unsafe"

	"github.com/tfir/tfir/tensor"
)

type address = unsafe.Pointer

// span is some elements in a row: all of a tensor, or a block of one. Unlike a
// tensor, it can be made without allocating.
type span struct {
	data  address
	len   int
	dtype tensor.DType
}

func spanOf(t *tensor.Tensor) span {
	data := address(unsafe.SliceData(t.Bytes()))
	switch t.DType() {
	case tensor.String:
		data = address(unsafe.SliceData(tensor.Data[string](t)))
	case tensor.Tuple:
		data = address(unsafe.SliceData(tensor.Data[*tensor.Tensor](t)))
	}
	return span{data, t.Len(), t.DType()}
}

func (s span) bytes() []byte { return sliceAt[byte](s.data, s.len*s.dtype.Size()) }

// Memory returns where the elements of a tensor of any dtype lie. Unless it is plain, they must not be written so.
func Memory(t *tensor.Tensor) []byte { return spanOf(t).bytes() }

// from returns the elements from the ith on, of which there is at least one.
func (s span) from(i int) span { return span{unsafe.Add(s.data, i*s.dtype.Size()), s.len - i, s.dtype} }

func (s span) first(n int) span { return span{s.data, n, s.dtype} }

// words returns the elements of s as any type of their size.
func words[T any](s span) []T { return sliceAt[T](s.data, s.len) }

// Words returns the elements of a tensor as any type of their size.
func Words[T any](t *tensor.Tensor) []T { return words[T](spanOf(t)) }

func sliceAt[T any](data address, n int) []T { return unsafe.Slice((*T)(data), n) }

// carve takes n elements off the front of scratch memory, and leaves the rest aligned.
func carve[T any](scratch *[]byte, n int) []T {
	taken := (*scratch)[:roomFor[T](n)]
	*scratch = (*scratch)[len(taken):]
	return sliceAt[T](address(unsafe.SliceData(taken)), n)
}

// roomFor returns how many bytes [carve] takes.
func roomFor[T any](n int) int {
	const cacheLine = 64
	var element T
	return roundUp(n*int(unsafe.Sizeof(element)), cacheLine)
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func roundUp(a, multiple int) int { return ceilDiv(a, multiple) * multiple }

// evenly returns the size of the fewest pieces, of at most limit and about equal,
// that cover n. It is a multiple of unit if limit is, or else all of n.
func evenly(n, limit, unit int) int {
	return min(roundUp(ceilDiv(n, ceilDiv(n, limit)), unit), limit, n)
}
