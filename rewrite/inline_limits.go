package rewrite

import (
	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/hostmemory"
	"github.com/tfir/tfir/ir"
)

const (
	// MaxInlinedDepth bounds the regions around an op of a function, once calls are inlined.
	MaxInlinedDepth = 256

	// valuesPerOp is how many operands and results count as a further op.
	valuesPerOp = 16
	// maxCallDepth keeps measuring well within Go's stack.
	maxCallDepth = 1 << 16
)

// MaxInlinedOps bounds the copies that one run of an [Inliner] makes of functions which it has
// copied before: 1,048,576 ops, or fewer if memory is short. A few functions that each call the
// next twice would make them exponential.
func MaxInlinedOps() int { return min(1<<20, hostmemory.MaxOps()) }

// extent is what a function's body comes to, once its calls are inlined.
type extent struct{ ops, depth int }

// admit takes from the budget what inlining the calls will copy. It costs one look at each
// function, so a refusal comes before any of that work.
func (r *inlining) admit(calls []ir.Caller) error {
	for _, call := range calls {
		added, err := r.extentAt(call, 0)
		if err != nil {
			return ir.Blame(call, err)
		}
		if r.budget -= added.ops; r.budget < 0 {
			return ir.Blame(call, fault.Errorf(fault.ErrLimit, "inlining would add more than %d ops", MaxInlinedOps()))
		}
	}
	return nil
}

// extentAt returns what inlining adds to the function of call, which so many calls lead to.
func (r *inlining) extentAt(call ir.Caller, callers int) (added extent, err error) {
	callee, ok := r.calleeOf(call)
	if !ok {
		return extent{}, nil
	}
	if known := r.extents.Find(callee); known != nil {
		added = *known
	} else {
		if added, err = r.measure(callee, callers+1); err != nil {
			return extent{}, err
		}
		r.extents.Set(callee, added)
	}
	if added.depth += depthOf(call); added.depth > MaxInlinedDepth {
		return extent{}, errTooDeep
	}
	return added, nil
}

func (r *inlining) measure(fn *ir.FuncOp, callers int) (all extent, err error) {
	if callers > maxCallDepth {
		return extent{}, fault.Errorf(fault.ErrLimit, "calls nest more than %d deep", maxCallDepth)
	}
	for op := range ir.Walk(fn) {
		if op != fn && op != fn.Body.Entry().Last() {
			all = extent{all.ops + 1 + (op.NumOperands()+op.NumResults())/valuesPerOp, max(all.depth, depthOf(op))}
		}
	}
	r.budget += all.ops // the first copy is free
	for _, call := range callsIn(nil, fn) {
		added, err := r.extentAt(call, callers)
		if err != nil {
			return extent{}, err
		}
		const pastAnyBudget = 1 << 29
		all = extent{min(all.ops+added.ops, pastAnyBudget), max(all.depth, added.depth)}
	}
	return all, nil
}

// CheckDepth refuses a function whose own regions nest deeper than [MaxInlinedDepth].
func CheckDepth(fn *ir.FuncOp) error {
	for op := range ir.Walk(fn) {
		if op != fn && depthOf(op) > MaxInlinedDepth {
			return ir.Blame(op, errTooDeep)
		}
	}
	return nil
}

var errTooDeep = fault.Errorf(fault.ErrLimit, "regions nest more than %d deep, counting those of callees", MaxInlinedDepth)

// depthOf counts the ops between op and its function.
func depthOf(op ir.Op) (depth int) {
	for op = op.ParentOp(); op != nil; op = op.ParentOp() {
		if _, isFunction := op.(*ir.FuncOp); isFunction {
			break
		}
		depth++
	}
	return depth
}
