package kernel

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/tensor"
)

// Ragged cuts a free or contracted dimension of a product's lhs into groups.
type Ragged struct {
	// Sizes has the size of each group, for each index along the dimensions Outer
	// of lhs. Sizes are clamped to what is left of the dimension Axis.
	Sizes *tensor.Tensor
	Outer []int
	Axis  int
	// GroupAxis is the free dimension of rhs that has a slice for each group. It is
	// -1 if Axis is contracted, and the result then begins with such a dimension.
	GroupAxis int
}

// box is a part of a tensor.
type box struct{ starts, dims []int }

func whole(x *tensor.Tensor) box { return box{make([]int, x.Rank()), slices.Clone(x.Shape())} }

func (b box) narrow(axis, start, size int) { b.starts[axis], b.dims[axis] = start, size }

func (b box) in(x *tensor.Tensor) window {
	w := window{0, x.Shape().Strides()}
	for axis, stride := range x.Shape().Strides() {
		w.offset += b.starts[axis] * stride
	}
	return w
}

// Dot is [Dot] of x and y, group by group. Rows that are in no group give zeros.
func (r Ragged) Dot(x, y *tensor.Tensor, lhs, rhs Factor, dtype tensor.DType) *tensor.Tensor {
	groups := r.Sizes.Shape()[r.Sizes.Rank()-1]
	kept, columns := joined(lhs.Batch, lhs.free()), slices.DeleteFunc(rhs.free(), func(axis int) bool { return axis == r.GroupAxis })
	var leading []int
	if r.GroupAxis < 0 {
		leading = []int{groups}
	}
	out := tensor.Zeros(accumulator(dtype), joined(leading, sizesOf(x, kept), sizesOf(y, columns))...)
	left, right, target := whole(x), whole(y), whole(out)
	// narrow restricts a dimension of lhs, and those that run along with it.
	narrow := func(axis, start, size int) {
		left.narrow(axis, start, size)
		if i := slices.Index(joined(lhs.Batch, lhs.Contracted), axis); i >= 0 {
			right.narrow(joined(rhs.Batch, rhs.Contracted)[i], start, size)
		}
		if i := slices.Index(kept, axis); i >= 0 {
			target.narrow(len(leading)+i, start, size)
		}
	}
	outer, start := sizesOf(x, r.Outer), 0
	for i, wanted := range Indices(r.Sizes) {
		if i%groups == 0 {
			start = 0
			for d, stride := range outer.Strides() {
				narrow(r.Outer[d], i/groups/stride%outer[d], 1)
			}
		}
		size := int(min(wanted, int64(lhs.Shape[r.Axis]-start)))
		if size <= 0 {
			continue
		}
		narrow(r.Axis, start, size)
		if start += size; r.GroupAxis < 0 {
			target.narrow(0, i%groups, 1)
		} else {
			right.narrow(r.GroupAxis, i%groups, 1)
		}
		plan := Dot(Factor{left.dims, lhs.Batch, lhs.Contracted}, Factor{right.dims, rhs.Batch, rhs.Contracted}, dtype)
		part := plan.Apply(out.DType(), read(x, left.in(x), left.dims), read(y, right.in(y), right.dims))
		sum := Binary(Add, read(out, target.in(out), target.dims), shaped(part, target.dims...))
		move(out, target.in(out), sum, whole(sum).in(sum), target.dims)
	}
	return Convert(out, dtype)
}
