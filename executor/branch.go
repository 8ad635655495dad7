package executor

import (
	"context"
	"unsafe"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// isStaticBranch reports whether op is an if or a case that starts from known shapes, and
// has the same plain results whichever way it goes.
func isStaticBranch(op ir.Op) bool {
	switch op.(type) {
	case *mhlo.IfOp, *mhlo.CaseOp:
	default:
		return false
	}
	types := ir.TypesOf(op.AllResults())
	differs := func(r *ir.Region) bool {
		return len(r.Blocks()) != 1 || !slices.Equal(ir.TypesOf(r.Entry().Last().AllOperands()), types)
	}
	return !ir.HasDynamicInputs(op) && !slices.ContainsFunc(op.AllRegions(), differs) && !slices.ContainsFunc(types, func(t *ir.Type) bool { return !isPlain(t) })
}

// staticBranch is the action of an if or a case whose results live in the arena.
type staticBranch struct {
	selector          operand
	first, count      int // of the inner plans, which take captured
	captured, results []operand
}

func (p *planner) addBranch(op ir.Op) error {
	captures := variableCaptures(op)
	var ways []*plan
	for _, region := range op.AllRegions() {
		way, err := p.planRegion(region, captures)
		if err != nil {
			return err
		}
		ways = append(ways, way)
	}
	for _, v := range op.AllResults() {
		p.reserve(v)
	}
	b := &staticBranch{
		selector: p.operand(op.OperandAt(0)), first: p.addInner(ways...), count: len(ways),
		captured: p.operandsOf(captures), results: p.operandsOf(op.AllResults()),
	}
	p.addStep(step{action: b, op: op, writes: slotsOf(b.results), reads: append(slotsOf(b.captured), b.selector.slot)})
	return nil
}

func (b *staticBranch) run(ctx context.Context, f *frame) error {
	way := b.count - 1
	if at := f.addresses[b.selector.slot]; b.selector.typ.DType() == tensor.Bool {
		way -= int(*(*byte)(at))
	} else if index := int(*(*int32)(at)); index >= 0 {
		way = min(way, index)
	}
	inner, err := f.enter(ctx, b.first+way, 0, b.captured)
	if err != nil {
		return err
	}
	return inner.runInto(ctx, func(i int) unsafe.Pointer { return f.addresses[b.results[i].slot] })
}
