package rewrite

import "github.com/tfir/tfir/ir"

// hoistConstants moves the constants in each of op's regions to its start and merges
// equal ones. They end up in the order that MLIR gives them.
func hoistConstants(op ir.Op) {
	for _, region := range op.AllRegions() {
		h := hoister{entry: region.Entry()}
		h.region(region)
	}
}

type hoister struct {
	entry *ir.Block
	seen  opTable
	last  ir.Op // of the constants at the start of entry
}

func (h *hoister) region(region *ir.Region) {
	for _, block := range region.Blocks() {
		for op := range block.Ops() {
			switch _, constant := op.(ir.Constant); {
			case constant:
				h.constant(op)
			case mayBeIsolated(op), op.Info().Has(ir.KeepsConstants):
				hoistConstants(op)
			default:
				for _, inner := range op.AllRegions() {
					h.region(inner)
				}
			}
		}
	}
}

func (h *hoister) constant(op ir.Op) {
	hash := ir.Hash(op)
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
