package legalize

import (
	"context"
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/passes/device"
	"github.com/tfir/tfir/tf/tfdevice"
)

var tpuRules = []rule{
	lower(anyType, needsClusters[*tf.TPUReplicateMetadataOp]),
	lower(anyType, needsClusters[*tf.TPUReplicatedInputOp]),
	lower(anyType, needsClusters[*tf.TPUReplicatedOutputOp]),
	lower(anyType, deviceOrdinal),

	lower(static, func(op *tf.TPUPartitionedInputOp, rw *rewrite.Rewriter) error {
		counts, err := blocksAlong(op.PartitionDim, len(op.Inputs), op.OperandAt(0).Type())
		if err != nil {
			return err
		}
		return joinPartitions(op, rw, op.AllOperands(), counts)
	}),
	lower(static, func(op *tf.TPUPartitionedInputV2Op, rw *rewrite.Rewriter) error {
		parts := op.AllOperands()
		if n := product(op.PartitionDims); op.IsPacked && len(parts) == 1 && n <= maxConstantOperand {
			for len(parts) < n {
				parts = append(parts, parts[0])
			}
		}
		return joinPartitions(op, rw, parts, op.PartitionDims)
	}),
	lower(static, func(op *tf.TPUPartitionedOutputOp, rw *rewrite.Rewriter) error {
		counts, err := blocksAlong(op.PartitionDim, len(op.Output), op.Inputs.Type())
		if err != nil {
			return err
		}
		return partition(op, rw, counts)
	}),
	lower(static, func(op *tf.TPUPartitionedOutputV2Op, rw *rewrite.Rewriter) error {
		return partition(op, rw, op.PartitionDims)
	}),
}

// tpuClusters returns [device.TPUClusterFormation], for the programs that need it.
func tpuClusters() rewrite.Pass {
	formation := device.TPUClusterFormation()
	return rewrite.NewPass(formation.Name(), func(ctx context.Context, root ir.Op) error {
		if !contains(root, func(op ir.Op) bool { _, ok := op.(*tf.TPUReplicateMetadataOp); return ok }) {
			return nil
		}
		return formation.Run(ctx, root)
	})
}

func needsClusters[T ir.Op](_ T, rw *rewrite.Rewriter) error {
	return rw.Skip("tf-tpu-cluster-formation must run first")
}

// deviceOrdinal looks the replica up among the devices of the replicate around op. If that
// names none, they are taken to be numbered core by core.
func deviceOrdinal(op *tf.TPUDeviceOrdinalPlaceholderOp, rw *rewrite.Rewriter) error {
	b, ordinals := rw.Builder, []int{op.LogicalCore}
	if replicate, ok := ir.Enclosing[*tfdevice.ReplicateOp](op); ok {
		ordinals = intlist.Span(op.LogicalCore*replicate.N, (op.LogicalCore+1)*replicate.N)
		for replica := 0; len(replicate.Devices) > 0 && replica < replicate.N; replica++ {
			var err error
			if ordinals[replica], err = replicate.DeviceOrdinal(op.LogicalCore, replica); err != nil {
				return err
			}
		}
	}
	table := mhlo.Constant(b, tensor.FromInts(tensor.I64, ordinals, len(ordinals)))
	return rw.Replace(op, reshape(b, mhlo.DynamicSlice(b, table, []*ir.Value{mhlo.ReplicaID(b)}, []int{1})))
}

// blocksAlong returns how many blocks there are along each dimension, if there are n
// along one. The axis -1 stands for a tensor that is not divided, and gives no counts.
func blocksAlong(axis, n int, t *ir.Type) ([]int, error) {
	if axis == -1 {
		return nil, nil
	}
	if axis < 0 || axis >= t.Rank() {
		return nil, fmt.Errorf("partition_dim %d is no dimension of %v", axis, t)
	}
	counts := intlist.Repeat(1, t.Rank())
	counts[axis] = n
	return counts, nil
}

func joinPartitions(op ir.Op, rw *rewrite.Rewriter, parts []*ir.Value, counts []int) error {
	if len(counts) == 0 {
		return rw.Replace(op, parts[0])
	}
	return rw.Replace(op, builder.Create(rw.Builder, &tf.XlaConcatNDOp{Inputs: parts, NumConcats: counts}, op.ResultAt(0).Type()).Output)
}

func partition(op ir.Op, rw *rewrite.Rewriter, counts []int) error {
	parts := op.AllResults()
	if len(counts) > 0 {
		split := &tf.XlaSplitNDOp{Input: op.OperandAt(0), NumSplits: slices.Clone(counts)}
		return rw.Replace(op, builder.Create(rw.Builder, split, ir.TypesOf(parts)...).Outputs...)
	}
	for i := range parts {
		parts[i] = op.OperandAt(0)
	}
	return rw.Replace(op, parts...)
}
