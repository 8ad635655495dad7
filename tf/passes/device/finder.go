package device

import "github.com/tfir/tfir/ir"

// finder looks for ops of some kind in what an op runs, its functions included.
type finder struct {
	wanted func(ir.Op) bool
	found  map[*ir.FuncOp]ir.Op
}

func newFinder(wanted func(ir.Op) bool) *finder { return &finder{wanted, map[*ir.FuncOp]ir.Op{}} }

// within returns a wanted op that op may run, or nil.
func (f *finder) within(op ir.Op) ir.Op {
	for inner := range ir.Walk(op) {
		if f.wanted(inner) {
			return inner
		}
		for name := range ir.SymbolRefs(inner) {
			if fn, ok := ir.Resolve[*ir.FuncOp](inner, name); ok && f.reachedFrom(fn) != nil {
				return f.found[fn]
			}
		}
	}
	return nil
}

func (f *finder) reachedFrom(fn *ir.FuncOp) ir.Op {
	if found, known := f.found[fn]; known {
		return found
	}
	reached := ir.Reachable(fn)
	for _, callee := range reached {
		for op := range ir.Walk(callee) {
			if f.wanted(op) {
				f.found[fn] = op
				return op
			}
		}
	}
	for _, callee := range reached {
		f.found[callee] = nil
	}
	return nil
}
