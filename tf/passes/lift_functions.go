package passes

import (
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/passes/internal/outline"
)

// parameter is how the functions of an invocation use the handle in one place.
type parameter struct {
	lifts   bool     // they only read it, assign it or return it
	value   *ir.Type // nil unless they read or assign it
	written bool
	result  int // that has the final value, if it is written
}

// parametersOf returns one for each argument, or nil if none lifts.
func parametersOf(functions []*ir.FuncOp) []parameter {
	params := make([]parameter, len(functions[0].Args()))
	for i := range params {
		params[i].lifts = isResource(functions[0].Args()[i])
	}
	for _, fn := range functions {
		own := make([]parameter, len(params))
		for op := range outline.InnermostFirst(fn.Body) {
			for k := range op.NumOperands() {
				if arg := op.OperandAt(k); arg.Def() == nil && arg.Block() == fn.Body.Entry() && params[arg.Index()].lifts {
					params[arg.Index()].lifts = own[arg.Index()].add(op.UseAt(k), fn)
				}
			}
		}
		for i, p := range own {
			if p.value != nil && !params[i].written {
				params[i].value, params[i].written = p.value, p.written
			}
		}
	}
	if !slices.ContainsFunc(params, func(p parameter) bool { return p.lifts }) {
		return nil
	}
	return params
}

// add notes a use in fn, and reports whether it can be lifted.
func (p *parameter) add(use *ir.Use, fn *ir.FuncOp) bool {
	var value *ir.Value
	switch op := use.User().(type) {
	case *ir.ReturnOp:
		return true
	case *tf.ReadVariableOp:
		value = op.Value
	case *tf.AssignVariableOp:
		value, p.written = op.Value, true
	default:
		return false
	}
	if p.value == nil {
		p.value = value.Type()
	}
	return use.Index() == 0 && use.User().ParentOp() == fn
}

func (p parameter) unused() bool { return p.lifts && p.value == nil }

func unusedOf(params []parameter) positions {
	unused := positions{}
	for i, p := range params {
		if p.unused() {
			unused[i] = true
		}
	}
	return unused
}

// takeValues makes fn take the values of variables for their handles, and removes the reads
// and writes. It returns the final value of each argument, and those written, in order.
func takeValues(fn *ir.FuncOp, params []parameter) (finals []*ir.Value, written []int) {
	finals = append(finals, fn.Args()...)
	lifted := func(handle *ir.Value) bool { return handle.Def() == nil && params[handle.Index()].lifts }
	for op := range fn.Body.Entry().Ops() {
		switch op := op.(type) {
		case *tf.ReadVariableOp:
			if lifted(op.Resource) {
				op.Value.ReplaceAllUsesWith(op.Resource)
				ir.Erase(op)
			}
		case *tf.AssignVariableOp:
			if lifted(op.Resource) {
				finals[op.Resource.Index()], written = op.Value, append(written, op.Resource.Index())
				ir.Erase(op)
			}
		}
	}
	for i, p := range params {
		if p.lifts && !p.unused() {
			fn.Args()[i].SetType(p.value)
		}
	}
	return finals, written
}

// checkDistinct refuses a variable that is passed twice, which the functions take to be two.
func (l *lifter) checkDistinct(in invocation, params []parameter) error {
	first := map[variableID]int{}
	for i, arg := range in.arguments() {
		if !isResource(arg) || params[i].unused() {
			continue
		}
		changes := func(p parameter) bool { return p.written || !p.lifts }
		id := l.idOf(arg)
		if k, seen := first[id]; !seen {
			first[id] = i
		} else if changes(params[i]) || changes(params[k]) {
			return fmt.Errorf("arguments %d and %d are one variable, which may be written", k, i)
		}
	}
	return nil
}

func (l *lifter) liftFunctional(in invocation) error {
	for k := range in.functions {
		if in.loops() { // TensorFlow begins with the body, which decides the order of copies
			k = 1 - k
		}
		if err := l.liftWithinFunction(in.functions[k]); err != nil {
			return err
		}
	}
	params := parametersOf(in.functions)
	if params == nil {
		return nil
	}
	if err := l.checkDistinct(in, params); err != nil {
		return err
	}
	if err := l.unshare(in, liftedSuffix); err != nil {
		return err
	}
	if in.loops() {
		return l.liftLoop(in, params)
	}
	return l.liftBranches(in, params)
}

// liftLoop carries each variable's value in the place of its handle.
func (l *lifter) liftLoop(in invocation, params []parameter) error {
	cond, body, unused := in.functions[0], in.functions[1], unusedOf(params)
	if _, written := takeValues(cond, params); len(written) > 0 {
		return errConditionWrites
	}
	finals, _ := takeValues(body, params)
	for i, p := range params {
		if p.lifts {
			returnOf(body).UseAt(i).Set(finals[i])
			in.op.ResultAt(i).SetType(finals[i].Type())
			params[i].written, params[i].result = finals[i] != body.Args()[i], i
		}
	}
	if err := refitYield(l.rw, body.Body.Entry(), unused); err != nil {
		return err
	}
	dropArgs(cond.Body.Entry(), unused)
	dropArgs(body.Body.Entry(), unused)
	return l.passValues(in, params, unused, nil)
}

// liftBranches makes each branch return the final value of each variable that one writes.
func (l *lifter) liftBranches(in invocation, params []parameter) error {
	var types []*ir.Type
	for k, fn := range in.functions {
		finals, _ := takeValues(fn, params)
		var more []*ir.Value
		for i, p := range params {
			if p.lifts && p.written {
				params[i].result, more = in.op.NumResults()+len(more), append(more, finals[i])
			}
		}
		if err := refitYield(l.rw, fn.Body.Entry(), nil, more...); err != nil {
			return err
		}
		if dropArgs(fn.Body.Entry(), unusedOf(params)); k == 0 {
			types = ir.TypesOf(more)
		}
	}
	return l.passValues(in, params, nil, types)
}

// liftedCallee is the copy of a function that takes and returns values.
type liftedCallee struct {
	fn      *ir.FuncOp
	params  []parameter
	handles positions  // the results that it no longer has
	finals  []*ir.Type // the results that it has instead
}

func (l *lifter) liftCall(in invocation) error {
	original := in.functions[0]
	if err := l.liftWithinFunction(original); err != nil {
		return err
	}
	if l.callees.Find(original) == nil {
		callee, err := l.liftCallee(original)
		if err != nil {
			return err
		}
		l.callees.Set(original, callee)
	}
	callee := l.callees.Get(original)
	if callee == nil {
		return nil
	}
	if err := l.checkDistinct(in, callee.params); err != nil {
		return err
	}
	if err := l.redirect(in, 0, callee.fn); err != nil {
		return err
	}
	return l.passValues(in, callee.params, callee.handles, callee.finals)
}

// liftCallee returns nil if there is nothing to lift.
func (l *lifter) liftCallee(original *ir.FuncOp) (callee *liftedCallee, err error) {
	params := parametersOf([]*ir.FuncOp{original})
	if params == nil {
		return callee, nil
	}
	callee = &liftedCallee{params: params, handles: positionsOf(returnOf(original).AllOperands(), isResource)}
	if callee.fn, err = l.clone(original, "_resource_lifted"); err != nil {
		return nil, err
	}
	finals, written := takeValues(callee.fn, params)
	more := make([]*ir.Value, len(written))
	for k, i := range written {
		more[k], params[i].result = finals[i], returnOf(original).NumOperands()+k
	}
	callee.finals = ir.TypesOf(more)
	err = refitYield(l.rw, callee.fn.Body.Entry(), callee.handles, more...)
	dropArgs(callee.fn.Body.Entry(), unusedOf(params))
	return callee, err
}

// passValues reads the variables before an invocation whose functions now take values, and
// assigns them after it. The params count results as if none were dropped.
func (l *lifter) passValues(in invocation, params []parameter, dropped positions, more []*ir.Type) error {
	b, handles, operands := l.rw.Builder, in.arguments(), in.op.AllOperands()[:in.first]
	at(b, in.op)
	for i, p := range params {
		if !p.lifts {
			operands = append(operands, handles[i])
		} else if !p.unused() {
			operands = append(operands, readVariable(b, handles[i], p.value))
		}
	}
	places := make([]int, in.op.NumResults()+len(more)+1) // of the results, once some are dropped
	for i := 1; i < len(places); i++ {
		if places[i] = places[i-1]; !dropped[i-1] {
			places[i]++
		}
	}
	op, err := refit(l.rw, in.op, operands, dropped, more...)
	if err != nil {
		return err
	}
	for i, p := range params {
		if p.lifts && p.written {
			b.SetAfter(op)
			assignVariable(b, handles[i], op.ResultAt(places[p.result]))
		}
	}
	return b.Err()
}
