package canonical

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/pattern"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

// identityPatterns returns the patterns that remove arithmetic which changes nothing.
func identityPatterns() []rewrite.Pattern {
	x, fraction := pattern.Any(), anyOf(func(d tensor.DType) bool { return d.IsFloat() || d.IsComplex() })
	return []rewrite.Pattern{
		neutral[*tf.AddV2Op](0), neutral[*tf.SubOp](0),
		neutral[*tf.MulOp](1), neutral[*tf.DivOp](1), neutral[*tf.RealDivOp](1), neutral[*tf.PowOp](1),
		neutral[*tf.LogicalAndOp](1),
		absorbing[*tf.PowOp](0, 1), absorbing[*tf.LogicalAndOp](0, 0),
		absorbing[*tf.MulNoNanOp](0, 0), absorbing[*tf.DivNoNanOp](0, 0),

		involution[*tf.NegOp](x), involution[*tf.ConjOp](x), involution[*tf.InvertOp](x),
		involution[*tf.LogicalNotOp](x), involution[*tf.ReciprocalOp](fraction),

		idempotent[*tf.AbsOp](), idempotent[*tf.SignOp](), idempotent[*tf.ReluOp](), idempotent[*tf.Relu6Op](),
		idempotent[*tf.CeilOp](), idempotent[*tf.FloorOp](), idempotent[*tf.RintOp](), idempotent[*tf.RoundOp](),
		idempotent[*tf.OnesLikeOp](), idempotent[*tf.ZerosLikeOp](),

		reduceTo("tf-leaky-relu-of-slope-one", pattern.Op[*tf.LeakyReluOp](x).Where(func(op *tf.LeakyReluOp) bool { return op.Alpha == 1 }), x),
		rewrite.For("tf-sum-of-one-term", soleTerm),
	}
}

// withConstant matches x ∘ c, where each element of c is number and c is known to broadcast to x.
func withConstant[T ir.Op](x *pattern.ValueNode, number float64) *pattern.OpNode[T] {
	c := pattern.Splat(number)
	return pattern.Op[T](x, c).When(func(m *pattern.Match) bool { return broadcastsTo(c.In(m).Type(), x.In(m).Type()) })
}

func broadcastsTo(small, large *ir.Type) bool {
	both, err := tf.Broadcast(large, small)
	return small.Rank() == 0 || large.Ranked() && err == nil && both == large
}

// neutral turns x ∘ number into x.
func neutral[T ir.Op](number float64) rewrite.Pattern {
	x := pattern.Any()
	return reduceTo("tf-neutral-operand", withConstant[T](x, number), x).WithBenefit(2)
}

// absorbing turns x ∘ number into result.
func absorbing[T ir.Op](number, result float64) rewrite.Pattern {
	root := withConstant[T](pattern.Any(), number)
	return pattern.Rewrite("tf-absorbing-operand", root, func(m *pattern.Match, rw *rewrite.Rewriter) error {
		return fill(rw, root.In(m), result)
	})
}

// involution turns f(f(x)) into x.
func involution[T ir.Op](x *pattern.ValueNode) rewrite.Pattern {
	return reduceTo("tf-involution", pattern.Op[T](pattern.Op[T](x)), x)
}

// idempotent turns f(f(x)) into f(x).
func idempotent[T ir.Op]() rewrite.Pattern {
	inner := pattern.Either(pattern.Op[T]())
	return reduceTo("tf-idempotent", pattern.Op[T](inner), inner)
}

// soleTerm removes a sum of which all terms but one are zeros.
func soleTerm(op *tf.AddNOp, rw *rewrite.Rewriter) error {
	terms := slices.DeleteFunc(op.AllOperands(), func(v *ir.Value) bool { return v.Type() == op.Sum.Type() && isZeros(v) })
	if len(terms) != 1 {
		return rw.Skip("the sum has other than one term that is not zero")
	}
	return forward(rw, op, terms[0])
}

func isZeros(v *ir.Value) bool {
	if value, ok := ir.DenseValue(v); ok && isReal(v.Type().DType()) {
		element, splat := value.Splat()
		return splat && element.FloatAt(0) == 0
	}
	return false
}
