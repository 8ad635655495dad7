// Package trial learns about a TensorFlow op by lowering a copy of it. An op's lowering
// is its one meaning, so the types and the constants that it gives need no second rule.
package trial

import (
	"context"
	"slices"
	"sync"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/mhlo/chlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/legalize"
)

// Operand is what a trial supposes of one operand.
type Operand struct {
	Type  *ir.Type
	Value *ir.DenseAttr // nil unless it is a constant, whose type then counts
}

// Constant returns the operand that has the given value.
func Constant(value *ir.DenseAttr) Operand { return Operand{value.Type(), value} }

var (
	lowerings   = sync.OnceValue(legalize.Patterns)
	evaluations = sync.OnceValue(func() []rewrite.Pattern {
		return slices.Concat(lowerings(), chlo.Lowerings(), mhlo.Canonicalizations())
	})
)

// Copy returns a copy of op, which has no regions, that takes the given operands.
func Copy(op ir.Op, operands []Operand) ir.Op {
	twin := ir.Clone(op, nil)
	for i, operand := range operands {
		twin.UseAt(i).Set(standIn(operand))
	}
	return twin
}

// standIn returns a value, outside any program, of which just what operand says is known.
func standIn(operand Operand) *ir.Value {
	if operand.Value != nil {
		if constant := (&tf.ConstOp{Value: operand.Value}); ir.Init(constant, nil) == nil {
			return constant.Output
		}
	}
	return ir.NewBlock(operand.Type).Args()[0]
}

// HasLowering reports whether op is one that [Types] can tell about.
func HasLowering(op ir.Op) bool {
	_, evaluates := op.(ir.Evaluator)
	return !evaluates && len(op.AllRegions()) == 0 && len(legalize.Unsupported(op)) == 0
}

// Types returns the types of op's results for the given operands. It returns nil if the
// op would refuse them, or if too little is known of them to lower it.
func Types(ctx context.Context, op ir.Op, operands []Operand) []*ir.Type {
	const shapeArithmetic = 64 // elements
	body := lower(ctx, op, operands, rewrite.Greedy{Patterns: lowerings(), FoldLimit: shapeArithmetic})
	if body == nil {
		return nil
	}
	return ir.TypesOf(body.Last().AllOperands())
}

// lower returns a block that returns what patterns make of op's results, or nil if they
// fail or leave the op as it is.
func lower(ctx context.Context, op ir.Op, operands []Operand, patterns rewrite.Greedy) *ir.Block {
	b, twin := builder.NewFunc("trial"), Copy(op, operands)
	b.SetLoc(op.Loc())
	for i, v := range twin.AllOperands() {
		if v.Def() != nil {
			b.Insert(v.Def())
		} else {
			twin.UseAt(i).Set(b.Arg(tf.Stored(v.Type())))
		}
	}
	for _, result := range twin.AllResults() {
		if t := result.Type(); t.IsTensor() {
			result.SetType(ir.UnrankedOf(t.Elem()))
		}
	}
	b.Insert(twin)
	fn, err := b.Finish(twin.AllResults()...)
	if err != nil || patterns.Run(rewrite.WithTrace(ctx, nil), fn) != nil || twin.Block() != nil {
		return nil
	}
	return fn.Body.Entry()
}
