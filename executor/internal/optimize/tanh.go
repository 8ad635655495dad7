package optimize

import (
	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
)

// tanhPlusOne rewrites tanh(u) + 1, the heart of GELU's usual approximation, as
// 2·logistic(2u). That is cheaper, and does not cancel where u is negative.
func tanhPlusOne(op *mhlo.AddOp, rw *rewrite.Rewriter) error {
	tanh, ok := op.LHS.Def().(*mhlo.TanhOp)
	if one, splat := splatOf(op.RHS); !ok || !splat || one != 1 || !isSingles(op) || !op.LHS.HasOneUse() {
		return rw.Skip("it does not add one to a tanh of its own")
	}
	b := rw.Builder
	return rw.Replace(op, twice(b, mhlo.Logistic(b, twice(b, tanh.Operand))))
}

// twice returns 2x, for nothing if x is a product by a small constant.
func twice(b *builder.Builder, x *ir.Value) *ir.Value {
	if product, ok := x.Def().(*mhlo.MultiplyOp); ok && x.HasOneUse() {
		if c, splat := splatOf(product.RHS); splat && -1 <= c && c <= 1 {
			return mhlo.Multiply(b, product.LHS, mhlo.FullLike(b, x, 2*c))
		}
	}
	return mhlo.Add(b, x, x)
}

// splatOf returns the one number that a constant repeats.
func splatOf(v *ir.Value) (float64, bool) {
	if constant, ok := ir.DenseValue(v); ok && v.Type().DType().IsFloat() {
		if splat, ok := constant.Splat(); ok {
			return splat.FloatAt(0), true
		}
	}
	return 0, false
}
