package device

import (
	"cmp"
	"context"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/analysis"
	"github.com/tfir/tfir/tf/passes/internal/outline"
	"github.com/tfir/tfir/tf/tfdevice"
)

var _ = rewrite.Register(ReplicateInvariantOpHoisting(), "move out of a replicate what all replicas compute alike")

// ReplicateInvariantOpHoisting returns the pass "tf-replicate-invariant-op-hoisting". It moves
// before a [tfdevice.ReplicateOp] the ops that use no value of a replica and are placed on no
// device of one. All replicas are taken to have inputs of the same shapes, so the shape of one,
// or of a variable that is one, is asked of the first replica's.
//
// Unlike in TensorFlow, an op stays if running it once would be noticed: if it has effects,
// is random or [tf.ReplicaAware], or reads what the body may have written.
func ReplicateInvariantOpHoisting() rewrite.Pass {
	return rewrite.NewPass("tf-replicate-invariant-op-hoisting", func(ctx context.Context, fn *ir.FuncOp) error {
		h := hoister{Builder: builder.New(nil), analysis: analysis.New(), varies: newFinder(variesByReplica)}
		for op := range outline.InnermostFirst(fn.Body) {
			if replicate, ok := op.(*tfdevice.ReplicateOp); ok {
				h.hoistFrom(replicate)
				if err := cmp.Or(ctx.Err(), h.Err()); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func variesByReplica(op ir.Op) bool {
	_, random := op.(*tf.RandomUniformOp) // which the analysis lets move, like TensorFlow's
	return random || isReplicaAware(op)
}

func isReplicaAware(op ir.Op) bool {
	_, aware := op.(tf.ReplicaAware)
	return aware
}

type hoister struct {
	*builder.Builder
	analysis *analysis.Analysis
	varies   *finder

	replicate *tfdevice.ReplicateOp
	written   map[analysis.Resource]bool // by the body so far
}

func (h *hoister) hoistFrom(replicate *tfdevice.ReplicateOp) {
	h.replicate, h.written = replicate, map[analysis.Resource]bool{}
	body := replicate.Body.Entry()
	for op := body.First(); op != body.Last(); {
		next, accesses := op.NextOp(), h.analysis.Accesses(op)
		for _, access := range accesses {
			if access.Writes {
				h.written[access.Resource] = true
			}
		}
		op = h.shareShapes(op)
		unsettled := slices.ContainsFunc(accesses, func(access analysis.Access) bool { return h.isWritten(access.Resource) })
		if !unsettled && !slices.ContainsFunc(ir.Inputs(op), h.isLocal) && !h.usesAlias(op) && h.varies.within(op) == nil {
			replicate.Block().Insert(op, replicate)
		}
		op = next
	}
}

func (h *hoister) isLocal(v *ir.Value) bool { return v.Block() == h.replicate.Body.Entry() }

func (h *hoister) isWritten(r analysis.Resource) bool {
	return h.written[r] || h.written[analysis.Unknown] || r == analysis.Unknown && len(h.written) > 0
}

func (h *hoister) isOnAlias(op ir.Op) bool {
	return h.replicate.Devices.Get(text(op, deviceAttr)) != nil
}

func (h *hoister) usesAlias(op ir.Op) bool {
	for inner := range ir.Walk(op) {
		if h.isOnAlias(inner) {
			return true
		}
	}
	return false
}

// shareShapes has the shapes in op, off the replicas' devices, asked of the first replica. It
// returns op or what replaces it.
func (h *hoister) shareShapes(op ir.Op) ir.Op {
	if h.isOnAlias(op) {
		return op
	}
	for _, region := range op.AllRegions() {
		for _, block := range region.Blocks() {
			for inner := range block.Ops() {
				h.shareShapes(inner)
			}
		}
	}
	shape, ok := op.(*tf.ShapeOp)
	if !ok {
		return op
	}
	if first := h.inFirstReplica(shape.Input); first != nil {
		shape.UseAt(0).Set(first)
		return op
	}
	read, ok := shape.Input.Def().(*tf.ReadVariableOp)
	if !ok || h.inFirstReplica(read.Resource) == nil || slices.ContainsFunc(h.analysis.Resources(read.Resource), h.isWritten) {
		return op
	}
	h.SetBefore(shape)
	h.SetLoc(shape.Loc())
	asked := builder.Create(h.Builder, &tf.VariableShapeOp{Input: h.inFirstReplica(read.Resource)}, shape.Output.Type())
	if h.Err() != nil {
		return op
	}
	shape.Output.ReplaceAllUsesWith(asked.Output)
	ir.Erase(shape)
	return asked
}

// inFirstReplica returns the operand for an argument of the body, and nil for another value.
func (h *hoister) inFirstReplica(v *ir.Value) *ir.Value {
	if v.Def() != nil || !h.isLocal(v) {
		return nil
	}
	return h.replicate.OperandFor(v, 0)
}
