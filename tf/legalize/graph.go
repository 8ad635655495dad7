package legalize

import (
	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf"
)

var graphRules = []rule{
	lower(anyType, constant),
	lower(anyType, forward[*tf.IdentityOp]),
	lower(anyType, forward[*tf.IdentityNOp]),
	lower(anyType, forward[*tf.SnapshotOp]),
	lower(anyType, forward[*tf.StopGradientOp]),
	lower(anyType, forward[*tf.PreventGradientOp]),
	lower(anyType, forward[*tf.PlaceholderWithDefaultOp]),
	lower(anyType, forward[*tf.NoOp]),
	lower(anyType, call[*tf.PartitionedCallOp]),
	lower(anyType, call[*tf.StatefulPartitionedCallOp]),
	lower(anyType, refineCheckNumerics),
}

func constant(op *tf.ConstOp, rw *rewrite.Rewriter) error {
	value, err := retyped(op.Value, tf.Stored(op.Value.Type()))
	if err != nil {
		return err
	}
	return rw.Replace(op, builder.Create(rw.Builder, &mhlo.ConstantOp{Value: value}).Result)
}

// forward lowers an op that yields its operands.
func forward[T ir.Op](op T, rw *rewrite.Rewriter) error { return rw.Replace(op, op.AllOperands()...) }

func call[T ir.Caller](op T, rw *rewrite.Rewriter) error {
	plain := &ir.CallOp{Callee: op.CalleeRef(), Operands: op.AllOperands()}
	return rw.Replace(op, builder.Create(rw.Builder, plain, ir.TypesOf(op.AllResults())...).Results...)
}

// refineCheckNumerics hands on the shape through an op that stays, to be evaluated.
func refineCheckNumerics(op *tf.CheckNumericsOp, rw *rewrite.Rewriter) error {
	t, ok := ir.Meet(op.Tensor.Type(), op.Output.Type())
	if !ok || t == op.Output.Type() {
		return rw.Skip("the op has a kernel of its own")
	}
	return rw.Modify(op, func() { op.Output.SetType(t) })
}
