package legalize

import (
	"context"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/tfdevice"
)

var hostHalfRules = []rule{
	lower(anyType, func(op *tf.ProgramKeyPlaceholderOp, rw *rewrite.Rewriter) error {
		return rw.Replace(op, mhlo.Constant(rw.Builder, tensor.Zeros(tensor.String, 3)))
	}),
}

// connectHalves returns the pass that makes the host halves of clusters, which are written
// for a TPU's runtime, fit compiled halves that run in this process.
func connectHalves() rewrite.Pass {
	return rewrite.NewPass("connect-halves", func(_ context.Context, root ir.Op) error {
		b := builder.New(nil)
		for op := range ir.Walk(root) {
			if parallel, ok := op.(*tfdevice.ParallelExecuteOp); ok {
				fitToShards(parallel)
				numberCores(b, parallel)
			}
		}
		return b.Err()
	})
}

func constantBefore(b *builder.Builder, op ir.Op, value *tensor.Tensor) *ir.Value {
	b.SetBefore(op)
	b.SetLoc(op.Loc())
	return mhlo.Constant(b, value)
}

// numberCores replaces the device ordinals of a host half, which count all the devices of
// a host, by the numbers of cores, which count those of a replica.
func numberCores(b *builder.Builder, parallel *tfdevice.ParallelExecuteOp) {
	setCore := func(use *ir.Use, core int) { use.Set(constantBefore(b, use.User(), tensor.Scalar(int64(core)))) }
	ordinals := map[*ir.Use]int{}
	var devices []int
	for op := range ir.Walk(parallel) {
		switch op.(type) {
		case *tf.XlaRecvAtHostV2Op, *tf.XlaSendFromHostV2Op:
			use := op.UseAt(op.NumOperands() - 1)
			source := beforeLoops(use.Value())
			if placeholder, ok := source.Def().(*tf.TPUDeviceOrdinalPlaceholderOp); ok {
				setCore(use, placeholder.LogicalCore)
			} else if ordinal, known := smallConstant(source); known {
				ordinals[use], devices = ordinal, append(devices, ordinal)
			}
		}
	}
	// Every core has the same host half, so it does not matter which device is which.
	slices.Sort(devices)
	devices = slices.Compact(devices)
	for use, ordinal := range ordinals {
		if core, _ := slices.BinarySearch(devices, ordinal); core != ordinal {
			setCore(use, core)
		}
	}
}

// beforeLoops returns the value that v is, if loops carry it without changing it.
func beforeLoops(v *ir.Value) *ir.Value {
	for v.Def() == nil {
		loop, ok := v.Block().ParentOp().(*tf.WhileRegionOp)
		if !ok || loop.Body.Entry().Last().OperandAt(v.Index()) != loop.Body.Entry().Args()[v.Index()] {
			break
		}
		v = loop.Input[v.Index()]
	}
	return v
}

// fitToShards gives a host half the types of the shards that it receives. Extraction
// leaves it those of the whole tensors, as TensorFlow's host ignores static shapes.
func fitToShards(parallel *tfdevice.ParallelExecuteOp) {
	type slot struct {
		key   string
		index int
	}
	shards, received := map[slot]*ir.Type{}, map[*ir.Value]slot{}
	for op := range ir.Walk(parallel) {
		switch op := op.(type) {
		case *tf.XlaHostComputeMlirOp:
			for i := 0; op.ManualSharding && i < len(op.Inputs); i++ {
				shards[slot{op.SendKey, i}] = op.Inputs[i].Type()
			}
		case *mhlo.SendOp:
			for i := 0; isManualTransfer(op) && i < len(op.Inputs); i++ {
				transfer := op.Transfer(i)
				shards[slot{transfer.Key, transfer.Index}] = transfer.Type
			}
		case *tf.XlaRecvAtHostOp, *tf.XlaRecvAtHostV2Op:
			for i, v := range op.AllResults() {
				received[v] = slot{string(op.Attr("key").(ir.StringAttr)), i}
			}
		}
	}
	for v, from := range received {
		if shard, ok := shards[from]; ok && shard != v.Type() {
			v.SetType(shard)
			forgetSizesAfter(v)
		}
	}
}

// forgetSizesAfter makes every dimension unknown in what is computed from v. Lowering
// finds them again.
func forgetSizesAfter(v *ir.Value) {
	seen := map[*ir.Value]bool{}
	for pending := []*ir.Value{v}; len(pending) > 0; pending = pending[1:] {
		for use := range pending[0].Uses() {
			for _, next := range valuesAfter(use) {
				if seen[next] {
					continue
				}
				if t := next.Type(); t.IsTensor() && t.Ranked() {
					next.SetType(t.WithDims(intlist.Repeat(ir.Dynamic, t.Rank())...))
				}
				pending, seen[next] = append(pending, next), true
			}
		}
	}
}

// valuesAfter returns the values that an operand leads to directly.
func valuesAfter(use *ir.Use) []*ir.Value {
	switch user := use.User().(type) {
	case *tf.WhileRegionOp:
		return tf.Carrier{Op: user, Index: use.Index()}.Values()
	case *tf.YieldOp:
		if loop, ok := user.ParentOp().(*tf.WhileRegionOp); ok && user.Block() == loop.Cond.Entry() || !tf.HasControlRegions(user.ParentOp()) {
			return nil
		}
		return tf.Carrier{Op: user.ParentOp(), Index: use.Index()}.Values()
	}
	return use.User().AllResults()
}
