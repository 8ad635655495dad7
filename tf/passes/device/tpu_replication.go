package device

import (
	"slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/passes/internal/outline"
	"github.com/tfir/tfir/tf/tfdevice"
)

// replication puts one cluster inside a replicate.
type replication struct {
	*builder.Builder
	cluster         *tfdevice.ClusterOp
	replicas, cores int
	body            *ir.Block
}

// replicate runs cluster as often as its metadata says.
func replicate(b *builder.Builder, cluster *tfdevice.ClusterOp, metadata *tf.TPUReplicateMetadataOp) error {
	r := replication{b, cluster, metadata.NumReplicas, metadata.NumCoresPerReplica, ir.NewBlock()}
	cuts := make([][]*tf.TPUPartitionedOutputV2Op, len(cluster.Results))
	for i, result := range cluster.Results {
		if cuts[i] = partitionedOutputs(result); len(cuts[i]) > 0 && len(cuts[i]) != r.replicas {
			return ir.Errorf(cuts[i][0], "the outputs of all %d replicas must be partitioned, or of none, but %d are", r.replicas, len(cuts[i]))
		}
	}
	if r.replicas == 1 {
		return nil
	}
	op := &tfdevice.ReplicateOp{N: r.replicas, Body: ir.NewRegion(r.body)}
	mirrored, err := r.takeInputs(op)
	if err != nil {
		return err
	}
	next := cluster.NextOp()
	r.body.Append(cluster)
	outputs, err := r.returnOutputs(cuts)
	if err != nil {
		return err
	}
	b.SetBefore(next)
	if builder.Create(b, op); b.Err() != nil {
		return b.Err()
	}
	if len(mirrored) > 0 {
		annotate(op, "_mirrored_variable_indices", mirrored)
	}
	for i, uses := range outputs {
		for _, use := range uses {
			use.Set(op.Results[i])
		}
	}
	for _, cut := range slices.Concat(cuts...) {
		ir.Erase(cut)
	}
	return nil
}

// takeInputs makes operands of op, and arguments of its body, of the replicated inputs that
// the cluster uses. It returns the numbers of the arguments that are mirrored variables.
func (r replication) takeInputs(op *tfdevice.ReplicateOp) (mirrored ir.ListAttr, err error) {
	uses, err := r.pullInPartitionedInputs(outline.CapturingUses(r.cluster.Body))
	if err != nil {
		return nil, err
	}
	args := map[*ir.Value]*ir.Value{}
	for _, packed := range []bool{false, true} {
		for _, use := range uses {
			input, ok := use.Value().Def().(*tf.TPUReplicatedInputOp)
			if !ok || input.IsPacked != packed {
				continue
			}
			if args[input.Output] == nil {
				operands, want := &op.Replicated, r.replicas
				if packed {
					operands, want = &op.Packed, 1
				}
				if len(input.Inputs) != want {
					return nil, ir.Errorf(input, "the op has %d operands, want %d for %d replicas", len(input.Inputs), want, r.replicas)
				}
				if input.IsMirroredVariable {
					mirrored = append(mirrored, ir.Int(len(args)))
				}
				*operands, args[input.Output] = append(*operands, input.Inputs...), r.body.AddArg(commonType(input.Inputs))
			}
			use.Set(args[input.Output])
		}
	}
	return mirrored, nil
}

// commonType returns a type that admits what each replica is given.
func commonType(values []*ir.Value) *ir.Type {
	t := values[0].Type()
	for _, v := range values[1:] {
		if both, ok := ir.Join(t, v.Type()); ok {
			t = both
		}
	}
	return t
}

// pullInPartitionedInputs copies into the body the ops that join replicated inputs for the
// cluster. It returns uses with the operands of each copy in place of the first use of that.
func (r replication) pullInPartitionedInputs(uses []*ir.Use) (pulled []*ir.Use, err error) {
	copies := map[ir.Op]*tf.TPUPartitionedInputV2Op{}
	for _, use := range uses {
		join, ok := use.Value().Def().(*tf.TPUPartitionedInputV2Op)
		if ok && len(join.Inputs) != r.cores && !join.IsPacked {
			return nil, ir.Errorf(join, "the op has %d operands, want one for each of %d cores", len(join.Inputs), r.cores)
		}
		if !ok || !slices.ContainsFunc(join.Inputs, isReplicatedInput) {
			pulled = append(pulled, use)
			continue
		}
		if copies[join] == nil {
			copies[join] = ir.Clone(join, nil)
			r.body.Append(copies[join])
			for i := range join.Inputs {
				pulled = append(pulled, copies[join].UseAt(i))
			}
		}
		if use.Set(copies[join].Output); ir.Unused(join) {
			ir.Erase(join)
		}
	}
	return pulled, nil
}

func isReplicatedInput(v *ir.Value) bool {
	_, ok := v.Def().(*tf.TPUReplicatedInputOp)
	return ok
}

// returnOutputs ends the body. It returns, for each result that the replicate will have, the
// uses that are to get it. Where each replica's output is partitioned, as cuts says, that is
// done once, in the body.
func (r replication) returnOutputs(cuts [][]*tf.TPUPartitionedOutputV2Op) (uses [][]*ir.Use, err error) {
	var returned []*ir.Value
	for i, result := range r.cluster.Results {
		perReplica, err := r.usesByReplica(result)
		if err != nil {
			return nil, err
		}
		if len(cuts[i]) == 0 {
			returned, uses = append(returned, result), append(uses, perReplica...)
			continue
		}
		var onResult ir.Mapping
		onResult.Set(cuts[i][0].Inputs, result)
		shared := ir.Clone(cuts[i][0], &onResult)
		shared.SetExtraAttrs(nil)
		r.body.Append(shared)
		returned = append(returned, shared.Output...)
		for core := range shared.Output {
			for _, cut := range cuts[i] {
				if len(cut.Output) != len(shared.Output) || !slices.Equal(cut.PartitionDims, shared.PartitionDims) {
					return nil, ir.Errorf(cut, "the outputs of all replicas must be partitioned alike")
				}
				uses = append(uses, slices.Collect(cut.Output[core].Uses()))
			}
		}
	}
	r.SetEnd(r.body)
	builder.Create(r.Builder, &tfdevice.ReturnOp{Operands: returned})
	return uses, nil
}

// usesByReplica returns who uses each replica's value of a result of the cluster. A user that
// does not say which it wants gets the first.
func (r replication) usesByReplica(result *ir.Value) ([][]*ir.Use, error) {
	uses := make([][]*ir.Use, r.replicas)
	for use := range result.Uses() {
		uses[0] = append(uses[0], use)
		if output, ok := use.User().(*tf.TPUReplicatedOutputOp); ok {
			if len(output.Outputs) != r.replicas {
				return nil, ir.Errorf(output, "the op has %d results, want one for each of %d replicas", len(output.Outputs), r.replicas)
			}
			for replica, v := range output.Outputs {
				uses[replica] = slices.AppendSeq(uses[replica], v.Uses())
			}
		}
	}
	return uses, nil
}

// partitionedOutputs returns the ops that partition each replica's value of a cluster's
// result, if nothing else uses it. It removes the identities in between.
func partitionedOutputs(result *ir.Value) (cuts []*tf.TPUPartitionedOutputV2Op) {
	output, ok := soleUser(result).(*tf.TPUReplicatedOutputOp)
	if !ok {
		return nil
	}
	for _, v := range output.Outputs {
		var between []ir.Op
		user := soleUser(v)
		for identity, ok := user.(*tf.IdentityOp); ok; identity, ok = user.(*tf.IdentityOp) {
			between, user = append(between, identity), soleUser(identity.Output)
		}
		if cut, ok := user.(*tf.TPUPartitionedOutputV2Op); ok {
			cut.UseAt(0).Set(v)
			cuts = append(cuts, cut)
			for _, identity := range between {
				ir.Erase(identity)
			}
		}
	}
	return cuts
}

// soleUser returns the op that has v's one use, or nil.
func soleUser(v *ir.Value) ir.Op {
	for use := range v.Uses() {
		if v.HasOneUse() {
			return use.User()
		}
		break
	}
	return nil
}
