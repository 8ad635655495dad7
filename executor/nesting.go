package executor

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
)

// levelsInProgram is how many branches and loops within each other are compiled together.
// Each level copies and rewrites all that lies in it, so an op costs as many times as it is deep.
const levelsInProgram = 12

// cutNests makes segments of fn's branches and loops, so that no program has more levels than that.
func (s settings) cutNests(fn *ir.FuncOp) error { return s.cutWithin(fn, 0) }

// cutWithin is that for the ops in the regions of another, which lie so many levels deep in
// their program. The innermost come first, so that each is copied once.
func (s settings) cutWithin(parent ir.Op, levels int) error {
	for _, region := range parent.AllRegions() {
		for _, block := range region.Blocks() {
			for op, next := block.First(), ir.Op(nil); op != nil; op = next {
				next = op.NextOp()
				if err := s.cut(op, levels); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (s settings) cut(op ir.Op, levels int) error {
	switch op.(type) {
	case *mhlo.WhileOp, *mhlo.IfOp, *mhlo.CaseOp:
	default:
		return s.cutWithin(op, levels)
	}
	// A list can become a buffer only if all its ops are lowered together.
	if levels < levelsInProgram || slices.ContainsFunc(append(ir.Inputs(op), op.AllResults()...), lacksDType) {
		return s.cutWithin(op, levels+1)
	}
	if err := s.cutWithin(op, 1); err != nil {
		return err
	}
	return (&waitingRun{settings: s, sizes: map[*ir.Value]bool{}}).replaceBySegment([]ir.Op{op})
}
