package device

import (
	"context"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/ordered"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/analysis"
	"github.com/tfir/tfir/tf/tfdevice"
)

var _ = rewrite.Register(TPUClusterFormation(), "group the ops of each TPU computation into a cluster, and replicate it")

// TPUClusterFormation returns the pass "tf-tpu-cluster-formation". It moves the ops that
// have the _replication_info of a [tf.TPUReplicateMetadataOp] in their block into a
// [tfdevice.ClusterOp], which takes the metadata's attributes. If there are several replicas,
// a [tfdevice.ReplicateOp] around it takes the place of the replicated inputs and outputs.
//
// Constants lose their extra attributes first, and so stay outside: as equal ones are
// merged, their marks say nothing. It is an error if an op outside a cluster must run
// between two ops inside.
func TPUClusterFormation() rewrite.Pass {
	return rewrite.NewPass("tf-tpu-cluster-formation", func(ctx context.Context, module *ir.ModuleOp) error {
		var borders []ir.Op
		var metadata []*tf.TPUReplicateMetadataOp
		for op := range ir.Walk(module) {
			switch op := op.(type) {
			case *tf.TPUReplicateMetadataOp:
				metadata = append(metadata, op)
			case *tf.ConstOp:
				op.SetExtraAttrs(nil)
			case *tf.TPUReplicatedInputOp, *tf.TPUReplicatedOutputOp:
				borders = append(borders, op)
			}
		}
		blocks, err := takeMetadata(metadata)
		if err != nil {
			return err
		}
		a := analysis.New()
		for i := range blocks {
			blocks[i].schedule = newSchedule(a, blocks[i].block)
		}
		for _, marked := range blocks {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := marked.formClusters(); err != nil {
				return err
			}
		}
		return removeReplicaBorders(borders)
	})
}

// markedBlock is a block from which the metadata of its clusters has been taken.
type markedBlock struct {
	block    *ir.Block
	metadata map[string]*tf.TPUReplicateMetadataOp
	schedule *schedule
}

// takeMetadata returns the outermost blocks that hold any of the ops.
func takeMetadata(ops []*tf.TPUReplicateMetadataOp) (blocks []markedBlock, err error) {
	var byBlock ordered.Map[*ir.Block, []*tf.TPUReplicateMetadataOp]
	for _, op := range ops {
		byBlock.Set(op.Block(), append(byBlock.Get(op.Block()), op))
	}
	for block, ops := range byBlock.All() {
		around := block.ParentOp()
		for around != nil && byBlock.Get(around.Block()) == nil {
			around = around.ParentOp()
		}
		if around != nil {
			continue
		}
		marked := markedBlock{block: block, metadata: map[string]*tf.TPUReplicateMetadataOp{}}
		for _, op := range ops {
			if err := marked.take(op); err != nil {
				return nil, err
			}
		}
		blocks = append(blocks, marked)
	}
	return blocks, nil
}

func (m markedBlock) take(op *tf.TPUReplicateMetadataOp) error {
	name := text(op, clusterAttr)
	switch {
	case name == "":
		return ir.Errorf(op, "the string attribute %s must name the cluster", clusterAttr)
	case m.metadata[name] != nil:
		return ir.Errorf(op, "the cluster %q already has its metadata", name)
	case op.NumReplicas < 1 || op.NumReplicas > tfdevice.MaxReplicas:
		return ir.Errorf(op, "num_replicas is %d, want from 1 to %d", op.NumReplicas, tfdevice.MaxReplicas)
	}
	m.metadata[name] = op
	ir.Erase(op)
	return nil
}

func (m markedBlock) formClusters() error {
	metadata, err := m.group()
	if err != nil {
		return err
	}
	groups, err := m.schedule.gather()
	if err != nil {
		return err
	}
	b := builder.New(nil)
	clusters := make([]*tfdevice.ClusterOp, len(groups))
	for i, ops := range groups {
		last := ops[len(ops)-1]
		b.SetAfter(last)
		b.SetLoc(last.Loc())
		clusters[i] = tfdevice.Enclose(b, ops, func(body *ir.Region) *tfdevice.ClusterOp {
			return &tfdevice.ClusterOp{Scope: tfdevice.Scope{Body: body}}
		})
		attrs := ir.Dict(append(metadata[i].InherentAttrs(), metadata[i].ExtraAttrs()...)...)
		clusters[i].SetExtraAttrs(attrs.With("num_replicas", nil).With("name", nil))
	}
	for i := 0; i < len(clusters) && b.Err() == nil; i++ {
		b.SetLoc(clusters[i].Loc())
		b.Fail(replicate(b, clusters[i], metadata[i]))
	}
	return b.Err()
}

// group makes a group of each cluster's ops, which it unmarks, and returns the metadata of each
// group. The ops of a cluster without metadata stay as they are.
func (m markedBlock) group() (metadata []*tf.TPUReplicateMetadataOp, err error) {
	s, groupOf, target := m.schedule, map[string]int{}, ""
	for i, op := range s.ops {
		ir.LookAhead(op)
		name, kind := text(op, clusterAttr), text(op, compilesForAttr)
		switch marked := op.Attr(clusterAttr) != nil; {
		case marked && name == "":
			return nil, ir.Errorf(op, "the string attribute %s must name the cluster", clusterAttr)
		case marked && op.Attr(compilesForAttr) == nil, !marked && kind == "TPU":
			return nil, ir.Errorf(op, "the op must have both %s and %s, or neither", clusterAttr, compilesForAttr)
		case !slices.Contains([]string{"", "CPU", "GPU", "TPU"}, kind):
			return nil, ir.Errorf(op, "%s is %q, want CPU, GPU or TPU", compilesForAttr, kind)
		case kind == "":
			continue
		case target != "" && kind != target:
			return nil, ir.Errorf(op, "the op is compiled for %s, and another in its block for %s", kind, target)
		}
		if target = kind; kind != "TPU" || m.metadata[name] == nil || op.Info().Has(ir.Terminator) {
			continue
		}
		if _, begun := groupOf[name]; !begun {
			groupOf[name], s.groups, metadata = len(s.groups), append(s.groups, nil), append(metadata, m.metadata[name])
		}
		s.groups[groupOf[name]] = append(s.groups[groupOf[name]], i)
		unmark(op)
	}
	return metadata, nil
}

// unmark removes from op and its contents what their cluster now says. The core that an op
// is placed on stays, as it gives a sharding.
func unmark(op ir.Op) {
	for inner := range ir.Walk(op) {
		annotate(inner, clusterAttr, nil)
		annotate(inner, compilesForAttr, nil)
		if _, onCore := coreOf(inner); !onCore {
			annotate(inner, deviceAttr, nil)
		}
	}
}

// removeReplicaBorders removes the replicated inputs and outputs, which by now are unused or
// stand for one value.
func removeReplicaBorders(borders []ir.Op) error {
	for _, op := range borders {
		if op.NumOperands() == 1 && op.NumResults() == 1 {
			op.ResultAt(0).ReplaceAllUsesWith(op.OperandAt(0))
		}
		if !ir.Unused(op) {
			return ir.Errorf(op, "the op stands for a value of each replica, and so must be at the border of a replicated cluster alone")
		}
		ir.Erase(op)
	}
	return nil
}
