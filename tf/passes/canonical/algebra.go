package canonical

import (
	"math"
	"strings"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/pattern"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

// algebraPatterns returns the patterns that merge arithmetic into fewer or cheaper ops.
func algebraPatterns() []rewrite.Pattern {
	x, y := pattern.Any(), pattern.Any()
	number, integer := anyOf(isReal), anyOf(tensor.DType.IsInteger)
	// The squared difference of complex numbers is that of their distance.
	wide := anyOf(func(d tensor.DType) bool { return d.IsFloat() || d == tensor.I32 || d == tensor.I64 })
	negated := pattern.Op[*tf.NegOp](y)
	return []rewrite.Pattern{
		substitute("tf-add-of-negation", pattern.Op[*tf.AddV2Op](x, negated), "tf.Sub", x, y),
		substitute("tf-sub-of-negation", pattern.Op[*tf.SubOp](x, negated), "tf.AddV2", x, y),
		substitute("tf-square-of-sub", pattern.Op[*tf.SquareOp](pattern.Op[*tf.SubOp](wide, y)), "tf.SquaredDifference", wide, y),
		substitute("tf-log-of-softmax", pattern.Op[*tf.LogOp](pattern.Op[*tf.SoftmaxOp](x)), "tf.LogSoftmax", x),
		substitute("tf-log-of-one-plus", pattern.Op[*tf.LogOp](pattern.Op[*tf.AddV2Op](x, scalarOf(1))), "tf.Log1p", x),
		substitute("tf-maximum-of-zero", pattern.Op[*tf.MaximumOp](number, scalarOf(0)).Where(hasReluKernel), "tf.Relu", number),
		substitute("tf-relu-of-minimum", pattern.Op[*tf.ReluOp](pattern.Op[*tf.MinimumOp](number, scalarOf(6))), "tf.Relu6", number),
		substitute("tf-mul-by-nonzero", pattern.Op[*tf.MulNoNanOp](number, y.Where(hasNoZeros)), "tf.Mul", number, y),
		substitute("tf-div-by-nonzero", pattern.Op[*tf.DivNoNanOp](number, y.Where(hasNoZeros)), "tf.Div", number, y),

		opposite[*tf.EqualOp](x, "tf.NotEqual"), opposite[*tf.NotEqualOp](x, "tf.Equal"),
		opposite[*tf.LessOp](integer, "tf.GreaterEqual"), opposite[*tf.GreaterEqualOp](integer, "tf.Less"),
		opposite[*tf.GreaterOp](integer, "tf.LessEqual"), opposite[*tf.LessEqualOp](integer, "tf.Greater"),
		rewrite.For("tf-equal-shapes", func(op *tf.EqualOp, rw *rewrite.Rewriter) error { return demandShapes(op, &op.Equality, rw) }),
		rewrite.For("tf-equal-shapes", func(op *tf.NotEqualOp, rw *rewrite.Rewriter) error { return demandShapes(op, &op.Equality, rw) }),

		divisionByRoot[*tf.DivOp]("tf.Mul"), divisionByRoot[*tf.RealDivOp]("tf.Mul"), divisionByRoot[*tf.XdivyOp]("tf.MulNoNan"),
		divisionByConstant(),
	}
}

// hasReluKernel is false for int32 on a GPU.
func hasReluKernel(op *tf.MaximumOp) bool {
	device, _ := op.Attr("device").(ir.StringAttr)
	return op.Z.Type().DType() != tensor.I32 || !strings.Contains(string(device), "GPU")
}

// allElements reports whether value holds real numbers, each of which accept approves.
func allElements(value *ir.DenseAttr, accept func(float64) bool) bool {
	if !value.Known() || !isReal(value.Type().DType()) {
		return false
	}
	elements := value.Stored()
	return !slices.ContainsFunc(elements.Floats(), func(x float64) bool { return !accept(x) })
}

func hasNoZeros(v *ir.Value) bool {
	value, ok := ir.DenseValue(v)
	return ok && allElements(value, func(x float64) bool { return x != 0 })
}

// opposite turns the negation of a comparison of x into the named comparison.
func opposite[T ir.Op](x *pattern.ValueNode, name string) rewrite.Pattern {
	comparison := pattern.Op[T](x, pattern.Any())
	not := pattern.Op[*tf.LogicalNotOp](comparison)
	return pattern.Rewrite("tf-not-of-comparison", not, func(m *pattern.Match, rw *rewrite.Rewriter) error {
		inner := comparison.In(m)
		attrs := inner.InherentAttrs()
		if inner.Info().HasAttr(shapeError) && attrs.Get(shapeError) == nil {
			attrs = attrs.With(shapeError, ir.BoolAttr(true))
		}
		return heir{rw, not.In(m)}.become(name, attrs, inner.AllOperands()...)
	})
}

const shapeError = "incompatible_shape_error"

// demandShapes makes a comparison of operands that are known to fit the ordinary one.
func demandShapes(op ir.Op, e *tf.Equality, rw *rewrite.Rewriter) error {
	x, y := e.X.Type(), e.Y.Type()
	_, mismatch := tf.Broadcast(x, y)
	if fit := x.Rank() == 0 || y.Rank() == 0 || x.Static() && y.Static() && mismatch == nil; e.IncompatibleShapeError || !fit {
		return rw.Skip("the shapes are demanded to fit already, or may not fit")
	}
	return heir{rw, op}.become(op.OpName(), attr(shapeError, ir.BoolAttr(true)), e.X, e.Y)
}

// divisionByRoot turns x / √y into the named product of x and rsqrt(y).
func divisionByRoot[T ir.Op](product string) rewrite.Pattern {
	x, y := pattern.Any(), anyOf(tensor.DType.IsFloat)
	quotient := pattern.Op[T](x, pattern.Op[*tf.SqrtOp](y))
	return pattern.Rewrite("tf-division-by-root", quotient, func(m *pattern.Match, rw *rewrite.Rewriter) error {
		h := heir{rw, quotient.In(m)}
		factors := []*ir.Value{x.In(m), h.unary("tf.Rsqrt", y.In(m))}
		if product == "tf.MulNoNan" {
			slices.Reverse(factors) // it is zero where its second operand is
		}
		return h.become(product, nil, factors...)
	})
}

// divisionByConstant turns x / c into x × (1 / c), for float32 whose reciprocal loses no precision.
func divisionByConstant() rewrite.Pattern {
	x := anyOf(func(d tensor.DType) bool { return d == tensor.F32 })
	c := pattern.Constant().Where(func(value *ir.DenseAttr) bool {
		return allElements(value, func(c float64) bool { return math.Abs(c) >= 0x1p-126 && math.Abs(c) <= 0x1p126 })
	})
	quotient := pattern.Op[*tf.RealDivOp](x, c)
	return pattern.Rewrite("tf-division-by-constant", quotient, func(m *pattern.Match, rw *rewrite.Rewriter) error {
		h := heir{rw, quotient.In(m)}
		return h.become("tf.Mul", nil, x.In(m), h.unary("tf.Reciprocal", c.Value(m)))
	})
}
