package legalize

import (
	"errors"
	"fmt"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf"
)

// selection is a strided slice as a forward slice, a reversal and a reshape.
type selection struct {
	starts, counts, strides []int
	reversed                []int
	dims                    []int
	indexedBy               []int // for each axis: if it is dropped, its entry in begin, counted from 1
}

// from returns the selected part of x.
func (s *selection) from(b *builder.Builder, x *ir.Value) *ir.Value {
	limits := make([]int, len(s.starts))
	for i, start := range s.starts {
		limits[i] = start + (s.counts[i]-1)*s.strides[i] + 1
	}
	return reshape(b, reverse(b, slice(b, x, s.starts, limits, s.strides), s.reversed...), s.dims...)
}

// forward undoes the reshape and the reversal.
func (s *selection) forward(b *builder.Builder, x *ir.Value) *ir.Value {
	return reverse(b, reshape(b, x, s.counts...), s.reversed...)
}

// take selects count elements of the next dimension, a stride apart from first on.
func (s *selection) take(first, count, stride int) {
	switch {
	case count == 0:
		first, stride = 0, 1
	case count == 1:
		stride = 1
	case stride < 0:
		s.reversed = append(s.reversed, len(s.starts))
		first, stride = first+(count-1)*stride, -stride
	}
	s.starts, s.counts, s.strides = append(s.starts, first), append(s.counts, count), append(s.strides, stride)
}

// takeAll selects all of the dimensions that are left, up to the axis end.
func (s *selection) takeAll(shape []int, end int) {
	for _, size := range shape[len(s.starts):end] {
		s.take(0, size, 1)
		s.dims = append(s.dims, size)
	}
}

func readStrides(shape, begin, end, strides []int, masks tf.SliceMasks) (*selection, error) {
	if masks.EllipsisMask&(masks.EllipsisMask-1) != 0 {
		return nil, errors.New("there can be only one ellipsis")
	}
	named := 0
	for i := range begin {
		named += ^(masks.EllipsisMask | masks.NewAxisMask) >> i & 1
	}
	rank := len(shape)
	if named > rank {
		return nil, fmt.Errorf("%d indices are too many for the shape %v", named, shape)
	}
	room := make([]int, 5*rank)
	part := func(i int) []int { return room[i*rank : i*rank : (i+1)*rank] }
	s := &selection{starts: part(0), counts: part(1), strides: part(2), dims: part(3), indexedBy: room[4*rank:]}
	for i, stride := range strides {
		in := func(mask int) bool { return mask>>i&1 != 0 }
		switch axis := len(s.starts); {
		case in(masks.EllipsisMask):
			s.takeAll(shape, axis+rank-named)
		case in(masks.NewAxisMask):
			s.dims = append(s.dims, 1)
		case stride == 0, stride < 0 && in(masks.ShrinkAxisMask):
			return nil, fmt.Errorf("stride %d cannot be %d", i, stride)
		case in(masks.ShrinkAxisMask):
			size := shape[axis]
			if begin[i] < -size || begin[i] >= size {
				return nil, fmt.Errorf("index %d is out of range for dimension %d of the shape %v", begin[i], axis, shape)
			}
			s.indexedBy[axis] = i + 1
			s.take((begin[i]+size)%size, 1, 1)
		default:
			first, count := clampRange(shape[axis], begin[i], end[i], stride, in(masks.BeginMask), in(masks.EndMask))
			s.take(first, count, stride)
			s.dims = append(s.dims, count)
		}
	}
	s.takeAll(shape, rank)
	return s, nil
}

// clampRange reads begin:end:stride as Python does, either bound of which may be open.
func clampRange(size, begin, end, stride int, openBegin, openEnd bool) (first, count int) {
	from, to := 0, size
	if stride < 0 {
		from, to = size-1, -1
	}
	bound := func(index int, open bool, otherwise int) int {
		if open {
			return otherwise
		}
		if index < 0 {
			index += size
		}
		return min(max(index, min(from, to)), max(from, to))
	}
	first = bound(begin, openBegin, from)
	switch distance := bound(end, openEnd, to) - first; {
	case stride > 0 && distance > 0:
		count = (distance-1)/stride + 1
	case stride < 0 && distance < 0:
		count = (distance+1)/stride + 1
	}
	return first, count
}
