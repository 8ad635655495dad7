package outside

import (
	"cmp"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf"
)

const (
	// nodeNameAttr keeps the name by which the chain knows an op, as exporting may rename it.
	nodeNameAttr = "_xla_original_oc_node_name"
	// firstToken stands for the token that a function or region is entered with.
	firstToken = "_xla_token_arg_node"
)

func isExportedTransfer(op ir.Op) bool {
	switch op.(type) {
	case *tf.XlaSendToHostOp, *tf.XlaRecvFromHostOp, *tf.XlaHostComputeOp:
		return true
	}
	return false
}

// carriesToken reports whether TensorFlow's compiler passes a token into op.
func carriesToken(op ir.Op) bool {
	switch op.OpName() {
	case "tf.PartitionedCall", "tf.StatefulPartitionedCall", "tf.LegacyCall", "tf.XlaCallModule":
		return true
	}
	return tf.HasControlRegions(op)
}

// chainTransfers makes each op that leads to a transfer name the one before it in its region.
func chainTransfers(module *ir.ModuleOp) error {
	var candidates []ir.Op
	for op := range ir.Walk(module) {
		if isExportedTransfer(op) || len(op.AllRegions()) > 0 || refersToSymbols(op) {
			candidates = append(candidates, op)
		}
	}
	leading := leadingToTransfers(candidates)
	names, previous := &tf.Names{}, map[*ir.Region]string{}
	for _, op := range candidates {
		if !isExportedTransfer(op) && !leading[op] {
			continue
		}
		if !isExportedTransfer(op) && !carriesToken(op) {
			return ir.Errorf(op, "it leads to a host transfer, but TensorFlow cannot pass a token through it")
		}
		ir.LookAhead(op)
		completeKey(op)
		name, region := names.Unique(tf.NodeName(op)), op.Block().Region()
		setExtra(op, tf.TokenInputsAttr, ir.ListAttr{ir.StringAttr(cmp.Or(previous[region], firstToken))})
		setExtra(op, nodeNameAttr, ir.StringAttr(name))
		previous[region] = name
	}
	return nil
}

// completeKey makes a single transfer's key the name of its channel, unless it was prepared before.
func completeKey(op ir.Op) {
	if op.Attr(tf.TokenInputsAttr) != nil {
		return
	}
	switch op := op.(type) {
	case *tf.XlaSendToHostOp:
		op.Key += tf.SendKeySuffix
	case *tf.XlaRecvFromHostOp:
		op.Key += tf.RecvKeySuffix
	}
}

func refersToSymbols(op ir.Op) bool {
	for range ir.SymbolRefs(op) {
		return true
	}
	return false
}

// leadingToTransfers returns those of ops that hold a transfer, or name a function that leads to one.
func leadingToTransfers(ops []ir.Op) map[ir.Op]bool {
	var pending []ir.Op
	users := map[ir.SymbolRef][]ir.Op{}
	for _, op := range ops {
		if isExportedTransfer(op) {
			pending = append(pending, op)
			continue
		}
		for ref := range ir.SymbolRefs(op) {
			users[ref] = append(users[ref], op)
		}
	}
	leading := map[ir.Op]bool{}
	for ; len(pending) > 0; pending = pending[1:] {
		next := []ir.Op{pending[0].ParentOp()}
		if fn, ok := next[0].(*ir.FuncOp); ok {
			next = users[ir.SymbolRef(fn.Name)]
			delete(users, ir.SymbolRef(fn.Name))
		}
		for _, op := range next {
			if op != nil && !leading[op] {
				pending, leading[op] = append(pending, op), true
			}
		}
	}
	return leading
}
