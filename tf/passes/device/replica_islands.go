package device

import (
	"cmp"
	"context"
	"regexp"
	"strconv"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/passes/internal/outline"
	"github.com/tfir/tfir/tf/tfdevice"
	"github.com/tfir/tfir/tf/tfexecutor"
)

var _ = rewrite.RegisterWithOptions("give each replica an island", withIslands(ReplicateToIsland))

// ReplicateToIsland returns the pass "tf-replicate-to-island". It replaces each island that
// wraps a [tfdevice.ReplicateOp] by one for each replica. In those, launches are on the replica's
// own devices, and a [tf.TPUDeviceOrdinalPlaceholderOp] is the number of one.
//
// Any other [tf.ReplicaAware] op is an error, as an island is no replica. So is a replicate
// whose copies would have more than [rewrite.MaxInlinedOps] ops.
func ReplicateToIsland(form Islands) rewrite.Pass {
	return rewrite.NewPass("tf-replicate-to-island", func(ctx context.Context, fn *ir.FuncOp) error {
		f, collectives, groups := newFork(form), newFinder(needsItsPeers), 0
		for _, island := range islandsIn(fn) {
			replicate, ok := island.Wrapped().(*tfdevice.ReplicateOp)
			if !ok {
				continue
			}
			if op := collectives.within(replicate); op != nil {
				return ir.Errorf(op, "the op must run among its replicas, which islands are not")
			}
			if err := cmp.Or(ctx.Err(), forkReplicas(f, island, replicate, groups)); err != nil {
				return err
			}
			groups++
		}
		return f.finish()
	})
}

func needsItsPeers(op ir.Op) bool {
	_, resolved := op.(*tf.TPUDeviceOrdinalPlaceholderOp)
	return isReplicaAware(op) && !resolved
}

func forkReplicas(f *fork, island *tfexecutor.IslandOp, replicate *tfdevice.ReplicateOp, group int) error {
	copied := 0
	for range ir.Walk(replicate) {
		if copied += replicate.N; copied > rewrite.MaxInlinedOps() {
			return ir.Errorf(replicate, "the %d replicas would have more than %d ops", replicate.N, rewrite.MaxInlinedOps())
		}
	}
	bodies := make([]*ir.Region, replicate.N)
	for replica := range bodies {
		var copies ir.Mapping
		for _, arg := range replicate.Body.Entry().Args() {
			copies.Set(arg, replicate.OperandFor(arg, replica))
		}
		bodies[replica] = ir.NewRegion(ir.NewBlock())
		for op := range replicate.Body.Entry().Ops() {
			bodies[replica].Entry().Append(ir.Clone(op, &copies))
		}
		for op := range outline.InnermostFirst(bodies[replica]) {
			if err := specialize(f.Builder, op, replicate, replica); err != nil {
				return ir.Blame(op, err)
			}
		}
	}
	return f.replace(island, "r"+strconv.Itoa(group), bodies, func(replicas []*tfexecutor.IslandOp) (outputs []*ir.Value) {
		for i := range replicas[0].Outputs {
			for _, replica := range replicas {
				outputs = append(outputs, replica.Outputs[i])
			}
		}
		return outputs
	})
}

var feedsEmbedding = regexp.MustCompile(`^tf\.EnqueueTPUEmbedding(Sparse|Ragged|Arbitrary)TensorBatch$`)

// specialize tells a copy of an op of replicate which replica it is in.
func specialize(b *builder.Builder, op ir.Op, replicate *tfdevice.ReplicateOp, replica int) error {
	switch op := op.(type) {
	case *tfdevice.LaunchOp:
		if device, ok := replicate.DeviceFor(op.Device, replica); ok {
			op.Device = device
		}
	case *tf.TPUDeviceOrdinalPlaceholderOp:
		ordinal, err := replicate.DeviceOrdinal(op.LogicalCore, replica)
		if err != nil {
			return err
		}
		b.SetBefore(op)
		b.SetLoc(op.Loc())
		op.DeviceOrdinal.ReplaceAllUsesWith(builder.Create(b, &tf.ConstOp{Value: ir.Dense(tensor.Scalar(int64(ordinal)))}).Output)
		ir.Erase(op)
	case *ir.UnknownOp:
		if feedsEmbedding.MatchString(op.OpName()) {
			annotate(op, "_xla_replica_id", ir.Int(replica))
		}
	}
	return b.Err()
}
