package canonical

import (
	"math"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/pattern"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

// layoutPatterns returns the patterns that merge and remove ops which only move elements.
func layoutPatterns() []rewrite.Pattern {
	x, shape := pattern.Any(), pattern.Any()
	return []rewrite.Pattern{
		reduceTo("tf-reshape-to-own-shape", pattern.Op[*tf.ReshapeOp](x, pattern.Op[*tf.ShapeOp](x)), x),
		substitute("tf-reshape-of-reshape", pattern.Op[*tf.ReshapeOp](pattern.Op[*tf.ReshapeOp](x, pattern.Any()).Where(cannotFail), shape), "tf.Reshape", x, shape),
		substitute("tf-bitcast-of-bitcast", pattern.Op[*tf.BitcastOp](pattern.Op[*tf.BitcastOp](x).Where(keepsWidth)), "tf.Bitcast", x),
		reduceTo("tf-bitcast-to-same", pattern.Op[*tf.BitcastOp](x), x),

		changesNothing[*tf.ReshapeOp](isOwnShape),
		changesNothing[*tf.BroadcastToOp](func(t *ir.Type, dims []int) bool { return t.Static() && slices.Equal(dims, t.Dims()) }),
		changesNothing[*tf.TileOp](func(t *ir.Type, multiples []int) bool {
			return t.Ranked() && slices.Equal(multiples, intlist.Repeat(1, t.Rank()))
		}),
		changesNothing[*tf.TransposeOp](func(t *ir.Type, perm []int) bool { return t.Ranked() && slices.Equal(perm, intlist.Span(0, t.Rank())) }),
		changesNothing[*tf.SumOp](func(_ *ir.Type, axes []int) bool { return len(axes) == 0 }),

		cancelTransposes(),
		rewrite.For("tf-tile-of-operand", tileOfOperand),
		rewrite.For("tf-pack-of-one", packOfOne),
		rewrite.For("tf-pack-of-dimensions", packOfDimensions),
		rewrite.For("tf-shape-is-ensured", shapeIsEnsured),
	}
}

// changesNothing removes an op whose first operand and constant second one satisfy isIdentity.
func changesNothing[T ir.Op](isIdentity func(*ir.Type, []int) bool) rewrite.Pattern {
	return rewrite.For("tf-changes-nothing", func(op T, rw *rewrite.Rewriter) error {
		x, parameter := op.OperandAt(0), op.OperandAt(1)
		if values, ok := ints(parameter); !ok || parameter.Type().Rank() != 1 || !isIdentity(x.Type(), values) {
			return rw.Skip("the op is not known to change nothing")
		}
		return forward(rw, op, x)
	}).WithBenefit(2)
}

// isOwnShape reports whether reshaping to dims, of which one may be -1, keeps t's dimensions.
func isOwnShape(t *ir.Type, dims []int) bool {
	if open := slices.Index(dims, -1); open >= 0 && len(dims) == t.Rank() && t.Static() {
		dims = slices.Replace(slices.Clone(dims), open, open+1, t.Dim(open))
	}
	return t.Static() && slices.Equal(dims, t.Dims())
}

// cannotFail reports whether a reshape fits every tensor that it may be given.
func cannotFail(op *tf.ReshapeOp) bool {
	from, to := op.Tensor.Type(), op.Output.Type()
	dims, known := ints(op.Shape)
	if !known {
		return from.Static() && to.Static() && from.Len() == to.Len()
	}
	open := slices.Index(dims, -1)
	if open >= 0 {
		dims = slices.Delete(dims, open, open+1)
	}
	if tensor.Shape(dims).Check() != nil {
		return false
	}
	given := tensor.Shape(dims).Len()
	if open < 0 {
		return given == from.Len()
	}
	own := tensor.Shape(slices.DeleteFunc(slices.Clone(from.Dims()), func(d int) bool { return d == ir.Dynamic }))
	return given > 0 && own.Len()%given == 0
}

// keepsWidth reports whether a bitcast leaves the dimensions alone.
func keepsWidth(op *tf.BitcastOp) bool {
	from, to := op.Input.Type().DType(), op.Output.Type().DType()
	return from.IsPlain() && to.IsPlain() && from.Bits() == to.Bits()
}

// cancelTransposes removes a transpose of its inverse.
func cancelTransposes() rewrite.Pattern {
	x, first, second := pattern.Any(), pattern.Any(), pattern.Any()
	outer := pattern.Op[*tf.TransposeOp](pattern.Op[*tf.TransposeOp](x, first), second).When(func(m *pattern.Match) bool {
		p, _ := ints(first.In(m))
		q, _ := ints(second.In(m))
		if rank := x.In(m).Type().Rank(); rank < 1 || len(p) != rank || len(q) != rank {
			return false
		}
		for i, axis := range q {
			if axis < 0 || axis >= len(p) || p[axis] != i {
				return false
			}
		}
		return true
	})
	return reduceTo("tf-cancel-transposes", outer, x)
}

// tileOfOperand leaves it to an elementwise op to repeat an operand's dimensions of size 1.
func tileOfOperand(op *tf.TileOp, rw *rewrite.Rewriter) error {
	t := op.Input.Type()
	dims, ok := ints(op.Multiples)
	if !ok || !t.Static() || len(dims) != t.Rank() || op.Multiples.Type().Rank() != 1 {
		return rw.Skip("the shape or the multiples are not known")
	}
	for i, size := range t.Dims() {
		if size != 1 && dims[i] != 1 {
			return rw.Skip("dimension %d is repeated, and is not 1", i)
		}
		dims[i] *= size
	}
	for use := range op.Output.Uses() {
		user := use.User()
		if !slices.Contains(broadcasting, user.OpName()) {
			return rw.Skip("%s needs the repeats", user.OpName())
		}
		if other := user.OperandAt(1 - use.Index()); other == op.Output || !other.Type().Static() || !slices.Equal(other.Type().Dims(), dims) {
			return rw.Skip("the other operand of %s does not have the shape of the result", user.OpName())
		}
	}
	rw.ReplaceUses(op.Output, op.Input)
	return rw.Erase(op)
}

// broadcasting names the usual ops of two operands that broadcast them.
var broadcasting = []string{
	"tf.AddV2", "tf.Sub", "tf.Mul", "tf.Div", "tf.RealDiv", "tf.Pow", "tf.Maximum", "tf.Minimum", "tf.SquaredDifference",
	"tf.Less", "tf.LessEqual", "tf.Greater", "tf.GreaterEqual", "tf.LogicalAnd", "tf.LogicalOr",
}

// packOfOne turns a pack of one static value into a reshape.
func packOfOne(op *tf.PackOp, rw *rewrite.Rewriter) error {
	if len(op.Values) != 1 || !op.Values[0].Type().Static() || !op.Output.Type().Static() || op.Output.Type().Len() > math.MaxInt32 {
		return rw.Skip("there is not one value of static shape")
	}
	t := op.Values[0].Type()
	axis, err := intlist.WrapAxis(op.Axis, t.Rank()+1)
	if err != nil {
		return rw.Skip("%v", err)
	}
	return heir{rw, op}.become("tf.Reshape", nil, op.Values[0], vector(rw, tensor.I32, slices.Insert(slices.Clone(t.Dims()), axis, 1)...))
}

// packOfDimensions turns [shape(x)[0], 28, 28] into shape(x), for an x of type ?x28x28.
func packOfDimensions(op *tf.PackOp, rw *rewrite.Rewriter) error {
	var shape *tf.ShapeOp
	for i, v := range op.Values {
		if shape = measurerOf(v, i); shape != nil {
			break
		}
	}
	if shape == nil || op.Axis != 0 || shape.Input.Type().Rank() != len(op.Values) {
		return rw.Skip("the values are not the dimensions of one tensor")
	}
	for i, v := range op.Values {
		size, _ := ints(v)
		if dim := shape.Input.Type().Dim(i); measurerOf(v, i) != shape && (dim == ir.Dynamic || v.Type().Rank() != 0 || !slices.Equal(size, []int{dim})) {
			return rw.Skip("value %d is not that dimension", i)
		}
	}
	return forward(rw, op, shape.Output)
}

// measurerOf returns the op of which v is element i, if that is a Shape.
func measurerOf(v *ir.Value, i int) *tf.ShapeOp {
	slice, ok := v.Def().(*tf.StridedSliceOp)
	if !ok || slice.SliceMasks != (tf.SliceMasks{ShrinkAxisMask: 1}) {
		return nil
	}
	begin, _ := ints(slice.Begin)
	strides, _ := ints(slice.Strides)
	if !slices.Equal(begin, []int{i}) || !slices.Equal(strides, []int{1}) {
		return nil
	}
	shape, _ := slice.Input.Def().(*tf.ShapeOp)
	return shape
}

func shapeIsEnsured(op *tf.EnsureShapeOp, rw *rewrite.Rewriter) error {
	t := op.Input.Type()
	if both, ok := ir.MeetShape(t, op.Shape.Of(t.Elem())); !ok || both != t {
		return rw.Skip("the input is not known to have the shape")
	}
	return forward(rw, op, op.Input)
}
