package rewrite

import "github.com/tfir/tfir/ir"

// hoistConstants moves each of the constants, which are in root and in program order, to the
// start of its function and merges equal ones. They end up in the order that MLIR gives them.
func hoistConstants(root ir.Op, constants []ir.Op) {
	hoisters := map[*ir.Region]*hoister{}
	for _, op := range constants {
		region := op.Block().Region()
		for region.ParentOp() != root && !keepsConstants(region.ParentOp()) {
			region = region.ParentOp().Block().Region()
		}
		if hoisters[region] == nil {
			hoisters[region] = &hoister{entry: region.Entry()}
		}
		hoisters[region].constant(op)
	}
}

type hoister struct {
	entry *ir.Block
	seen  opTable
	last  ir.Op // of the constants at the start of entry
}

func keepsConstants(op ir.Op) bool { return mayBeIsolated(op) || op.Info().Has(ir.KeepsConstants) }

func isConstantOp(op ir.Op) bool {
	_, ok := op.(ir.Constant)
	return ok
}

func (h *hoister) constant(op ir.Op) {
	hash := uint32(ir.Hash(op))
	if twin := h.seen.find(op, hash); twin != nil {
		merge(op, twin.op)
		return
	}
	h.seen.add(tableEntry{op: op, hash: hash})
	if op.Block() != h.entry || op.PrevOp() != h.last {
		h.entry.Insert(op, h.entry.First())
	}
	if op.PrevOp() == h.last {
		h.last = op
	}
}

// mayBeIsolated reports whether op's regions might not be allowed to use outer values.
func mayBeIsolated(op ir.Op) bool {
	_, unknown := op.(*ir.UnknownOp)
	return unknown || op.Info().Has(ir.Isolated)
}
