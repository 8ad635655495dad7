package gomlx

import (
	"github.com/gomlx/compute"
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
)

// callee returns a function of the computation that has returned, or fails.
func (f *function) callee(fn compute.Function, closure bool) *function {
	callee, _ := fn.(*function)
	switch {
	case callee == nil || callee.computation != f.computation:
		f.b.Errorf("tfir: the %T is not a function of the computation %q", fn, f.computation.name)
	case !callee.returned:
		f.b.Errorf("tfir: a function must return before it is used")
	case closure && callee.parent == nil:
		f.b.Errorf("tfir: %q is a named function, want a closure", callee.name)
	case !closure && callee.parent != nil:
		f.b.Errorf("tfir: a closure cannot be called, only a named function")
	case f.open():
		return callee
	}
	return nil
}

// region returns a copy of a closure's body, since many ops may use one closure.
func (f *function) region(closure compute.Function) *ir.Region {
	callee := f.callee(closure, true)
	if callee == nil {
		return ir.NewRegion()
	}
	if callee.body.Region() == nil {
		ir.NewRegion(callee.body)
	}
	return callee.body.Region().Clone(nil)
}

func (f *function) Call(fn compute.Function, inputs ...value) ([]value, error) {
	callee, args := f.callee(fn, false), f.useAll(inputs)
	if f.b.Err() != nil {
		return nil, f.takeErr()
	}
	return f.results(f.b.Call(callee.finished, args...), callee.outputAxes)
}

func (f *function) outputAxes(i int) []string { return f.outputs[i].AxisNames }

func (f *function) If(pred value, then, otherwise compute.Function) ([]value, error) {
	op := builder.Create(f.b, &mhlo.IfOp{Pred: f.use(pred), Then: f.region(then), Else: f.region(otherwise)})
	return f.results(op.Results, f.callee(then, true).outputAxes)
}

func (f *function) While(cond, body compute.Function, initial ...value) ([]value, error) {
	state := f.useAll(initial)
	op := builder.Create(f.b, &mhlo.WhileOp{Operands: state, Cond: f.region(cond), Body: f.region(body)})
	return f.resultsLike(op.Results, state)
}

// Sort gives the comparator the two elements of each input in turn, which is how
// GoMLX writes its comparators.
func (f *function) Sort(comparator compute.Function, axis int, stable bool, inputs ...value) ([]value, error) {
	values := f.useAll(inputs)
	op := builder.Create(f.b, &mhlo.SortOp{Inputs: values, Dimension: axis, IsStable: stable, Comparator: f.region(comparator)})
	return f.resultsLike(op.Results, values)
}

func (f *function) OptimizationBarrier(operands ...value) ([]value, error) {
	values := f.useAll(operands)
	return f.resultsLike(mhlo.OptimizationBarrier(f.b, values...), values)
}

func (f *function) SchedulingBarrier(operand value, dependencies ...value) (value, error) {
	values := f.useAll(append([]value{operand}, dependencies...))
	return f.resultLike(mhlo.OptimizationBarrier(f.b, values...)[0], values[0])
}

// AllReduce has only one device to reduce over.
func (f *function) AllReduce(operands []value, _ compute.ReduceOpType, groups [][]int) ([]value, error) {
	if slices.ContainsFunc(groups, func(group []int) bool { return !slices.Equal(group, []int{0}) }) {
		return nil, errOneDevice
	}
	values := f.useAll(operands)
	return f.resultsLike(values, values)
}
