package legalize

import (
	"fmt"
	"slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

var collectiveRules = []rule{
	lower(ranked, func(op *tf.CrossReplicaSumOp, rw *rewrite.Rewriter) error {
		return reduceAmong(op, rw, "Add", mhlo.AllReduce)
	}, "group_assignment"),
	lower(ranked, allReduce, "group_assignment"),
	lower(static, reduceScatter, "group_assignment", "scatter_dimension"),
	lower(static, allToAll, "group_assignment"),
	lower(ranked, collectivePermute, "source_target_pairs"),
	lower(anyType, func(op *tf.XlaReplicaIDOp, rw *rewrite.Rewriter) error {
		return rw.Replace(op, mhlo.Convert(rw.Builder, mhlo.ReplicaID(rw.Builder), tensor.I32))
	}),
}

// rowsIn is [ints] for an operand that must be a matrix with elements.
func rowsIn(v *ir.Value, name string) ([][]int, error) {
	if t := v.Type(); t.Rank() != 2 || t.Len() == 0 {
		return nil, fmt.Errorf("%s must be a matrix of replicas, but is %v", name, t)
	}
	return slices.Collect(slices.Chunk(ints(v), v.Type().Dim(1))), nil
}

var replicaReducers = map[string]mhlo.BinaryFunc{"Add": mhlo.Add, "Mean": mhlo.Add, "Mul": mhlo.Multiply, "Min": mhlo.Minimum, "Max": mhlo.Maximum}

// replicaReduction has the form of [mhlo.AllReduce].
type replicaReduction func(b *builder.Builder, x *ir.Value, combine mhlo.BinaryFunc, groups ...[]int) *ir.Value

// reduceAmong replaces a [tf.Collective] by a reduction of the named kind over its groups.
func reduceAmong(op ir.Op, rw *rewrite.Rewriter, kind string, reduce replicaReduction) error {
	combine, known := replicaReducers[kind]
	if !known {
		return fmt.Errorf("reduce_op is %q, want Add, Mul, Min, Max or Mean", kind)
	}
	groups, err := rowsIn(op.OperandAt(1), "group_assignment")
	if err != nil {
		return err
	}
	b := rw.Builder
	total := reduce(b, op.OperandAt(0), combine, groups...)
	if kind == "Mean" {
		total = mhlo.Divide(b, total, mhlo.FullLike(b, total, float64(len(groups[0]))))
	}
	return rw.Replace(op, total)
}

func allReduce(op *tf.XlaAllReduceOp, rw *rewrite.Rewriter) error {
	acrossPartitions := op.Mode == "CrossReplicaAndPartition"
	if !acrossPartitions && op.Mode != "CrossReplica" {
		return fmt.Errorf("mode is %q, want CrossReplica or CrossReplicaAndPartition", op.Mode)
	}
	return reduceAmong(op, rw, op.ReduceOp, func(b *builder.Builder, x *ir.Value, combine mhlo.BinaryFunc, groups ...[]int) *ir.Value {
		total := mhlo.AllReduce(b, x, combine, groups...)
		if acrossPartitions && b.Err() == nil {
			total.Def().(*mhlo.AllReduceOp).Channel = mhlo.ChannelHandle{Handle: 1, Type: 1}
		}
		return total
	})
}

func reduceScatter(op *tf.XlaReduceScatterOp, rw *rewrite.Rewriter) error {
	axis, err := scalar(op.ScatterDimension, "scatter_dimension")
	if err != nil {
		return err
	}
	return reduceAmong(op, rw, op.ReduceOp, func(b *builder.Builder, x *ir.Value, combine mhlo.BinaryFunc, groups ...[]int) *ir.Value {
		return mhlo.ReduceScatter(b, x, combine, axis, groups...)
	})
}

func allToAll(op *tf.AllToAllOp, rw *rewrite.Rewriter) error {
	groups, err := rowsIn(op.GroupAssignment, "group_assignment")
	if err != nil {
		return err
	}
	if op.SplitCount != len(groups[0]) {
		return fmt.Errorf("split_count is %d for groups of %d", op.SplitCount, len(groups[0]))
	}
	return rw.Replace(op, mhlo.AllToAll(rw.Builder, op.Input, op.SplitDimension, op.ConcatDimension, groups...))
}

func collectivePermute(op *tf.CollectivePermuteOp, rw *rewrite.Rewriter) error {
	rows, err := rowsIn(op.SourceTargetPairs, "source_target_pairs")
	if err != nil {
		return err
	}
	if len(rows[0]) != 2 {
		return fmt.Errorf("source_target_pairs must have 2 columns, but is %v", op.SourceTargetPairs.Type())
	}
	pairs := make([][2]int, len(rows))
	for i, row := range rows {
		pairs[i] = [2]int(row)
	}
	return rw.Replace(op, mhlo.CollectivePermute(rw.Builder, op.Input, pairs...))
}
