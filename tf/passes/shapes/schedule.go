package shapes

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
)

// step is one piece of a sweep: entering a function that op names, entering op's
// regions, or else inferring op's results.
type step struct {
	op       ir.Op
	callee   *ir.FuncOp
	entering bool
}

// functionsOf returns the functions with a body that op names.
func functionsOf(op ir.Op) (functions []*ir.FuncOp) {
	for ref := range ir.SymbolRefs(op) {
		if fn, ok := ir.Resolve[*ir.FuncOp](op, ref); ok && fn.Body.Entry() != nil {
			functions = append(functions, fn)
		}
	}
	return functions
}

// usersOf returns the ops that name each function.
func usersOf(module *ir.ModuleOp) map[*ir.FuncOp][]ir.Op {
	users := map[*ir.FuncOp][]ir.Op{}
	for op := range ir.Walk(module) {
		for _, fn := range functionsOf(op) {
			if known := users[fn]; len(known) == 0 || known[len(known)-1] != op {
				users[fn] = append(known, op)
			}
		}
	}
	return users
}

// schedule returns a module's steps in the order of a run, with each function where it is
// first named. So one sweep carries a shape through calls of any depth and back.
func schedule(module *ir.ModuleOp, users map[*ir.FuncOp][]ir.Op) (steps []step) {
	seen := map[*ir.FuncOp]bool{}
	var pending []step // a stack
	push := func(fn *ir.FuncOp) {
		seen[fn] = true
		body := stepsWithin(nil, fn)
		slices.Reverse(body)
		pending = append(append(pending, step{op: fn}), body...)
	}
	for _, named := range []bool{false, true} {
		for root := range module.Funcs() {
			if !seen[root] && len(users[root]) > 0 == named {
				push(root)
			}
			for len(pending) > 0 {
				next := pending[len(pending)-1]
				pending = pending[:len(pending)-1]
				if seen[next.callee] {
					continue
				}
				if steps = append(steps, next); next.callee != nil {
					push(next.callee)
				}
			}
		}
	}
	return steps
}

// stepsWithin appends the steps of the ops in parent's regions.
func stepsWithin(steps []step, parent ir.Op) []step {
	for _, region := range parent.AllRegions() {
		for _, block := range region.Blocks() {
			for op := range block.Ops() {
				if len(op.AllRegions()) > 0 {
					steps = stepsWithin(append(steps, step{op: op, entering: true}), op)
				}
				for _, fn := range functionsOf(op) {
					steps = append(steps, step{op: op, callee: fn})
				}
				steps = append(steps, step{op: op})
			}
		}
	}
	return steps
}
