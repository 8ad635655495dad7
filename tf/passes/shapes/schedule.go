package shapes

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/ordered"
	"github.com/tfir/tfir/ir"
)

// step is one piece of a sweep: entering op's regions or a function that it names, or
// else inferring op's results.
type step struct {
	op       ir.Op
	callee   *function // that is entered, or that a call has left
	entering bool
}

// function is one of a module, with the ops that name it.
type function struct {
	*ir.FuncOp
	users     []ir.Op
	steps     []step
	scheduled bool
}

// functions holds those of a module that have a body, by name.
type functions struct {
	ordered.Map[ir.SymbolRef, *function]
}

// schedule returns a module's steps in the order of a run, with each function where it is
// first named. So one sweep carries a shape through calls of any depth and back.
func schedule(module *ir.ModuleOp) []step {
	var all []*function
	var byName functions
	for op := range module.Funcs() {
		if op.Body.Entry() != nil {
			fn := &function{FuncOp: op}
			all = append(all, fn)
			byName.Set(ir.SymbolRef(fn.Name), fn)
		}
	}
	rest, count := all, 0
	for op := range module.Top().Ops() {
		if steps := byName.appendSteps(nil, op); len(rest) > 0 && op == rest[0].FuncOp {
			rest[0].steps, rest, count = steps, rest[1:], count+len(steps)
		}
	}
	steps := make([]step, 0, count)
	for _, named := range []bool{false, true} {
		for _, root := range all {
			if !root.scheduled && len(root.users) > 0 == named {
				steps = appendRun(steps, root)
			}
		}
	}
	return steps
}

// appendSteps appends the steps of op and of all inside it, and notes which functions they name.
func (f *functions) appendSteps(steps []step, op ir.Op) []step {
	if is[*ir.ModuleOp](op) {
		return steps // its names are its own
	}
	if len(op.AllRegions()) > 0 && !is[*ir.FuncOp](op) {
		steps = append(steps, step{op: op, entering: true})
	}
	for _, region := range op.AllRegions() {
		for _, block := range region.Blocks() {
			for inner := range block.Ops() {
				steps = f.appendSteps(steps, inner)
			}
		}
	}
	last := step{op: op}
	for name := range ir.SymbolRefs(op) {
		fn := f.Get(name)
		if fn == nil || slices.Contains(fn.users[max(len(fn.users)-1, 0):], op) {
			continue
		}
		fn.users = append(fn.users, op)
		steps = append(steps, step{op: op, callee: fn, entering: true})
		if call, ok := op.(ir.Caller); ok && call.CalleeRef() == name {
			last.callee = fn
		}
	}
	return append(steps, last)
}

// appendRun appends the steps of root, and among them those of the functions that it is the first to reach.
func appendRun(steps []step, root *function) []step {
	root.scheduled = true
	for stack := []*function{root}; len(stack) > 0; {
		fn := stack[len(stack)-1]
		if len(fn.steps) == 0 {
			stack = stack[:len(stack)-1]
			continue
		}
		next := fn.steps[0]
		fn.steps = fn.steps[1:]
		if next.entering && next.callee != nil {
			if next.callee.scheduled {
				continue
			}
			next.callee.scheduled, stack = true, append(stack, next.callee)
		}
		steps = append(steps, next)
	}
	return steps
}
