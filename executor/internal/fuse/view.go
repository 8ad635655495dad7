package fuse

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// view says where in one array the elements of another are: element i of a shape
// with these dimensions is at offset + Σ i[d]·strides[d].
type view struct {
	dims, strides []int
	offset        int
}

func dimsOf(v *ir.Value) []int { return v.Type().Dims() }

func stridesOf(v *ir.Value) []int { return tensor.Shape(dimsOf(v)).Strides() }

// whole returns the view of v in itself.
func whole(v *ir.Value) view { return view{dims: dimsOf(v), strides: stridesOf(v)} }

// with returns v with one more dimension, innermost.
func (v view) with(size, stride int) view {
	return view{append(slices.Clip(v.dims), size), append(slices.Clip(v.strides), stride), v.offset}
}

// merged returns the same view with as few dimensions as can be.
func (v view) merged() view {
	m := view{offset: v.offset}
	for d, size := range v.dims {
		switch last := len(m.dims) - 1; {
		case size == 1:
		case last >= 0 && m.strides[last] == v.strides[d]*size:
			m.dims[last], m.strides[last] = m.dims[last]*size, v.strides[d]
		default:
			m = m.with(size, v.strides[d])
		}
	}
	return m
}

// viewOf returns where an op that only moves data finds its result in its operand.
func viewOf(op ir.Op) (view, bool) {
	if op.NumOperands() != 1 || op.NumResults() != 1 {
		return view{}, false
	}
	operand, dims := op.OperandAt(0), dimsOf(op.ResultAt(0))
	from, v := stridesOf(operand), view{dims: dims, strides: make([]int, len(dims))}
	switch op := op.(type) {
	case *mhlo.ReshapeOp:
		return whole(op.Result), true
	case *mhlo.TransposeOp:
		for d, source := range op.Permutation {
			v.strides[d] = from[source]
		}
	case *mhlo.BroadcastInDimOp:
		for source, d := range op.Dimensions {
			if dimsOf(operand)[source] > 1 {
				v.strides[d] = from[source]
			}
		}
	case *mhlo.BroadcastOp:
		copy(v.strides[len(op.Sizes):], from)
	case *mhlo.SliceOp:
		for d := range dims {
			v.strides[d], v.offset = from[d]*op.Strides[d], v.offset+from[d]*op.Starts[d]
		}
	case *ViewOp:
		v.strides = op.Strides
	case *mhlo.ReverseOp:
		copy(v.strides, from)
		for _, d := range op.Dimensions {
			v.strides[d], v.offset = -from[d], v.offset+from[d]*(dims[d]-1)
		}
	default:
		return view{}, false
	}
	return v, true
}

// part is a piece of an op's result: elements of a value, and where they go.
type part struct {
	value *ir.Value
	place view
	from  *view  // where the elements are in value, if not all of it in order
	shift *Shift // or nil
}

// isAssembly reports whether op puts its result together from its operands.
func isAssembly(op ir.Op) bool {
	switch op.(type) {
	case *mhlo.PadOp, *mhlo.ConcatenateOp, *mhlo.DynamicSliceOp, *mhlo.DynamicUpdateSliceOp:
		return true
	}
	return false
}

// partsOf returns the parts of op's result. A later one may overwrite an earlier.
func partsOf(op ir.Op) []part {
	switch op := op.(type) {
	case *mhlo.ConcatenateOp:
		var parts []part
		place := whole(op.Result)
		for _, operand := range op.Operands {
			place.dims = dimsOf(operand)
			parts = append(parts, part{value: operand, place: place})
			place.offset += place.dims[op.Dimension] * place.strides[op.Dimension]
		}
		return parts
	case *mhlo.PadOp:
		return padParts(op)
	case *mhlo.DynamicSliceOp:
		block := &view{dims: op.Sizes, strides: stridesOf(op.Operand)}
		return []part{{op.Operand, whole(op.Result), block, shiftOf(1, op.Operand, op.StartIndices, op.Sizes)}}
	case *mhlo.DynamicUpdateSliceOp:
		block := view{dims: dimsOf(op.Update), strides: stridesOf(op.Result)}
		return []part{
			{value: op.Operand, place: whole(op.Result)},
			{value: op.Update, place: block, shift: shiftOf(0, op.Result, op.StartIndices, block.dims)},
		}
	}
	return []part{{value: op.ResultAt(0), place: whole(op.ResultAt(0))}}
}

// spreads reports whether op pads between the elements.
func spreads(op *mhlo.PadOp) bool {
	return slices.ContainsFunc(op.Interior, func(gap int) bool { return gap > 0 })
}

// padParts peels the borders off one dimension after the other. With padding
// between the elements, it fills everything instead.
func padParts(op *mhlo.PadOp) []part {
	var parts []part
	fill := func(place view) {
		repeated := &view{dims: place.dims, strides: make([]int, len(place.dims))}
		parts = append(parts, part{value: op.PaddingValue, place: place, from: repeated})
	}
	inner := whole(op.Result)
	spread := spreads(op)
	if spread {
		fill(inner)
	}
	for d, size := range dimsOf(op.Operand) {
		slab := func(start, size int) view {
			v := view{slices.Clone(inner.dims), slices.Clone(inner.strides), inner.offset + start*inner.strides[d]}
			v.dims[d] = size
			return v
		}
		if op.Low[d] > 0 && !spread {
			fill(slab(0, op.Low[d]))
		}
		if op.High[d] > 0 && !spread {
			fill(slab(op.Low[d]+size, op.High[d]))
		}
		inner = slab(op.Low[d], size)
		inner.strides[d] *= op.Interior[d] + 1
	}
	return append(parts, part{value: op.Operand, place: inner})
}
