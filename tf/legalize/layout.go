package legalize

import (
	"errors"
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

var layoutRules = []rule{
	lower(static, reshapeTo, "shape"),
	lower(static, squeeze),
	lower(ranked, expandDims, "dim"),
	permutation[*tf.TransposeOp](func(_ *builder.Builder, x *ir.Value) *ir.Value { return x }),
	permutation[*tf.ConjugateTransposeOp](conjugate),
	lower(static, invertPermutation, "x"),
	lower(static, broadcastToShape, "shape"),
	lower(static, tile, "multiples"),
	lower(ranked, reverseV2, "axis"),
}

// reshapedDims fills in the -1 among dims, if a tensor of the shape leaves it a whole size.
func reshapedDims(shape, dims []int) []int {
	if open := slices.Index(dims, -1); open >= 0 {
		// Zeros on both sides cancel, so that an empty batch can be reshaped too.
		given, own := splice(dims, open, open+1), slices.Clone(shape)
		if isZero := func(d int) bool { return d == 0 }; slices.Contains(given, 0) {
			given, own = slices.DeleteFunc(given, isZero), slices.DeleteFunc(own, isZero)
		}
		if tensor.Shape(given).Check() == nil && product(own)%product(given) == 0 {
			dims[open] = product(own) / product(given)
		}
	}
	return dims
}

func reshapeTo(op *tf.ReshapeOp, rw *rewrite.Rewriter) error {
	t := op.Tensor.Type()
	dims := reshapedDims(t.Dims(), ints(op.Shape))
	invalid := tensor.Shape(dims).Check()
	if errors.Is(invalid, fault.ErrLimit) {
		return invalid
	}
	if op.Shape.Type().Rank() > 1 || invalid != nil || product(dims) != t.Len() {
		return fmt.Errorf("the %d elements of %v cannot take the shape %v", t.Len(), t, ints(op.Shape))
	}
	return rw.Replace(op, reshape(rw.Builder, op.Tensor, dims...))
}

func squeeze(op *tf.SqueezeOp, rw *rewrite.Rewriter) error {
	dims, err := squeezedDims(op.Input.Type().Dims(), op.SqueezeDims)
	if err != nil {
		return err
	}
	return rw.Replace(op, reshape(rw.Builder, op.Input, dims...))
}

// squeezedDims returns a shape without the named ones or, if none is, without any 1.
func squeezedDims(shape, named []int) ([]int, error) {
	var axes []int
	for _, n := range named {
		axis, err := intlist.WrapAxis(n, len(shape))
		if err != nil {
			return nil, err
		}
		if shape[axis] != 1 {
			return nil, fmt.Errorf("dimension %d of the shape %v must be 1", axis, shape)
		}
		axes = append(axes, axis)
	}
	dims := intlist.Pick(shape, otherAxes(len(shape), axes...))
	if len(axes) == 0 {
		dims = slices.DeleteFunc(dims, func(d int) bool { return d == 1 })
	}
	return dims, nil
}

func expandDims(op *tf.ExpandDimsOp, rw *rewrite.Rewriter) error {
	rank := op.Input.Type().Rank() + 1
	axis, err := axisIn(op.Dim, rank)
	if err != nil {
		return err
	}
	return rw.Replace(op, withUnitAxes(rw.Builder, op.Input, rank, []int{axis}))
}

// permutation returns the rule for a [tf.Permutation] that also applies each.
func permutation[T ir.Op](each func(*builder.Builder, *ir.Value) *ir.Value) rule {
	return lower(ranked, func(op T, rw *rewrite.Rewriter) error {
		b, x := rw.Builder, op.OperandAt(0)
		perm, err := vector(op.OperandAt(1), "perm", x.Type().Rank())
		if err != nil {
			return err
		}
		for i := range perm {
			if perm[i], err = intlist.WrapAxis(perm[i], len(perm)); err != nil {
				return err
			}
		}
		return rw.Replace(op, transpose(b, each(b, x), perm...))
	}, "perm")
}

func invertPermutation(op *tf.InvertPermutationOp, rw *rewrite.Rewriter) error {
	perm, err := vector(op.X, "x", op.X.Type().Len())
	if err != nil {
		return err
	}
	inverse := intlist.Repeat(-1, len(perm))
	for i, p := range perm {
		if p < 0 || p >= len(perm) || inverse[p] >= 0 {
			return fmt.Errorf("x[%d] is %d, and a permutation holds each of [0, %d) once", i, p, len(perm))
		}
		inverse[p] = i
	}
	return rw.Replace(op, measurement(rw.Builder, op.Y, inverse, len(inverse)))
}

func broadcastToShape(op *tf.BroadcastToOp, rw *rewrite.Rewriter) error {
	dims, err := shapeIn(op.Shape, "shape")
	if err != nil {
		return err
	}
	if err := checkBroadcast(op.Input.Type(), dims); err != nil {
		return err
	}
	return rw.Replace(op, broadcastTo(rw.Builder, op.Input, dims))
}

func checkBroadcast(t *ir.Type, dims []int) error {
	if both, mismatch := tf.Broadcast(t, t.WithDims(dims...)); mismatch != nil || !slices.Equal(both.Dims(), dims) {
		return fmt.Errorf("%v does not broadcast to the shape %v", t, dims)
	}
	return nil
}

// tile broadcasts along a new dimension before each one that repeats, and merges the two.
func tile(op *tf.TileOp, rw *rewrite.Rewriter) error {
	b, t := rw.Builder, op.Input.Type()
	multiples, err := vector(op.Multiples, "multiples", t.Rank())
	if err != nil {
		return err
	}
	if err := tensor.Shape(append(slices.Clip(multiples), t.Dims()...)).Check(); err != nil {
		return fmt.Errorf("%v cannot be repeated %v times", t, multiples)
	}
	apart, axes, merged := tiling(t.Dims(), multiples)
	return rw.Replace(op, reshape(b, spread(b, op.Input, apart, axes...), merged...))
}

// tiling returns a tile as a broadcast to the axes of the dimensions apart, and a reshape to merged.
func tiling(shape, multiples []int) (apart, axes, merged []int) {
	rank := len(shape)
	room := make([]int, 4*rank)
	apart, axes, merged = room[:0:2*rank], room[2*rank:2*rank:3*rank], room[3*rank:3*rank]
	for i, d := range shape {
		merged = append(merged, d*multiples[i])
		if d == 1 || multiples[i] == 1 {
			apart = append(apart, merged[i])
		} else {
			apart = append(apart, multiples[i], d)
		}
		axes = append(axes, len(apart)-1)
	}
	return apart, axes, merged
}

func reverseV2(op *tf.ReverseV2Op, rw *rewrite.Rewriter) error {
	axes, err := axesIn(op.Axis, op.Tensor.Type().Rank())
	if err != nil {
		return err
	}
	return rw.Replace(op, reverse(rw.Builder, op.Tensor, axes...))
}
