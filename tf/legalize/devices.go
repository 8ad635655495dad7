package legalize

import (
	"context"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/tfdevice"
)

// oneProcess returns the pass that makes device ops ready to run where all devices are
// this process. Clusters and launches dissolve, so that ops fuse across their borders,
// and the updates that replicas or parallel regions make to state take turns.
func oneProcess() rewrite.Pass {
	return rewrite.NewPass("run-devices-in-one-process", func(_ context.Context, root ir.Op) error {
		var scopes []*tfdevice.Scope
		var updates []ir.Op
		for op := range ir.Walk(root) {
			switch op := op.(type) {
			case *tfdevice.ClusterOp:
				scopes = append(scopes, &op.Scope)
			case *tfdevice.LaunchOp:
				scopes = append(scopes, &op.Scope)
			default:
				if tf.ChangesStore(op) && isContended(op) {
					updates = append(updates, op)
				}
			}
		}
		for _, scope := range scopes {
			scope.Dissolve()
		}
		b := builder.New(nil)
		for _, op := range updates {
			b.SetBefore(op)
			b.SetLoc(op.Loc())
			tfdevice.Enclose(b, []ir.Op{op}, func(body *ir.Region) ir.Op { return &exclusiveOp{tfdevice.Scope{Body: body}} })
		}
		return b.Err()
	})
}

// encloseClusterFuncs returns the pass that puts a cluster around each cluster_func, so that
// its body keeps cores of its own when it is inlined.
func encloseClusterFuncs() rewrite.Pass {
	return rewrite.NewPass("enclose-cluster-funcs", func(_ context.Context, call *tfdevice.ClusterFuncOp) error {
		b := builder.New(nil)
		b.SetBefore(call)
		b.SetLoc(call.Loc())
		tfdevice.Enclose(b, []ir.Op{call}, func(body *ir.Region) ir.Op { return &tfdevice.ClusterOp{Scope: tfdevice.Scope{Body: body}} })
		return b.Err()
	})
}

// isContended reports whether other updates may run at the same time as op.
func isContended(op ir.Op) bool {
	for parent := op.ParentOp(); parent != nil; parent = parent.ParentOp() {
		switch parent.(type) {
		case *exclusiveOp:
			return false
		case *tfdevice.ReplicateOp, *tfdevice.ParallelExecuteOp:
			return true
		}
	}
	return false
}

// exclusiveOp holds an update of state, which stays whole although it is lowered to a
// read and a write.
type exclusiveOp struct{ tfdevice.Scope }

var _ = ir.Define[exclusiveOp]("tfir.exclusive")

func (op *exclusiveOp) Eval(env *ir.Env, _ []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return tf.RunExclusively(env, op.Body)
}
