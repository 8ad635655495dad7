package analysis

import (
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/ordered"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf"
)

// UniqueIDAttr is the attribute by which a function says that arguments alias: those
// with the same integer. Without it they are taken to be distinct.
const UniqueIDAttr = "tf._resource_arg_unique_id"

var onlyUnknown = []Resource{Unknown}

// Resources returns what a handle may refer to, in increasing order, so that [Unknown]
// comes first if it is among them. The caller must not change the slice.
//
// Handles with one container, shared name and device refer to one resource. A handle is
// followed through Identity, islands, device regions, branches and loops, and through
// a function that returns an argument. All tables count as one resource, as do all
// tensor arrays.
func (a *Analysis) Resources(handle *ir.Value) []Resource {
	resources := a.handles.Get(handle)
	if resources == nil && handle.Block() != nil {
		a.trace(functionAround(handle.Block().ParentOp()))
		resources = a.handles.Get(handle)
	}
	if resources == nil {
		return onlyUnknown
	}
	return resources
}

// MayAlias reports whether two handles of one function can refer to the same resource.
func (a *Analysis) MayAlias(x, y *ir.Value) bool {
	xs, ys := a.Resources(x), a.Resources(y)
	return xs[0] == Unknown || ys[0] == Unknown || slices.ContainsFunc(xs, func(r Resource) bool { return contains(ys, r) })
}

func contains(sorted []Resource, r Resource) bool {
	_, found := slices.BinarySearch(sorted, r)
	return found
}

// functionAround returns the function that is or holds op, or else the outermost op.
func functionAround(op ir.Op) ir.Op {
	for op != nil && !op.Info().Has(ir.Isolated) && op.ParentOp() != nil {
		op = op.ParentOp()
	}
	return op
}

func isHandle(v *ir.Value) bool { return tf.IsResource(v.Type()) }

// tracer spreads resources from the handles where they first appear to their copies.
type tracer struct {
	*Analysis
	copies  ordered.Map[*ir.Value, []*ir.Value]
	changed []*ir.Value
}

func (a *Analysis) trace(fn ir.Op) {
	if fn == nil || !a.traced.Add(fn) {
		return
	}
	t := tracer{Analysis: a}
	for op := range ir.Walk(fn) {
		t.visitArguments(op)
		for i := range op.NumResults() {
			if result := op.ResultAt(i); isHandle(result) {
				t.visitResult(op, result)
			}
		}
	}
	for i := 0; i < len(t.changed); i++ { //nolint:intrange // the list grows meanwhile
		for _, to := range t.copies.Get(t.changed[i]) {
			t.add(to, a.handles.Get(t.changed[i]))
		}
	}
}

func (t *tracer) add(handle *ir.Value, resources []Resource) {
	known := t.handles.At(handle)
	if len(*known) > 0 {
		resources = append(slices.Clone(*known), resources...)
		slices.Sort(resources)
		resources = slices.Compact(resources)
	}
	if len(resources) > len(*known) {
		*known, t.changed = resources, append(t.changed, handle)
	}
}

func (t *tracer) copy(to *ir.Value, from ...*ir.Value) {
	if len(from) == 0 {
		t.add(to, onlyUnknown)
	}
	for _, v := range from {
		if isHandle(v) {
			copies := t.copies.At(v)
			*copies = append(*copies, to)
		} else {
			t.add(to, onlyUnknown)
		}
	}
}

func (t *tracer) visitArguments(op ir.Op) {
	for _, region := range op.AllRegions() {
		for _, block := range region.Blocks() {
			byID := map[int64]Resource{}
			for _, arg := range block.Args() {
				switch {
				case !isHandle(arg):
				case tf.HasControlRegions(op):
					t.copy(arg, op.ResultAt(arg.Index()))
				case block == region.Entry() && (op.Info().Has(ir.Isolated) || op.OpName() == "tf_device.replicate"):
					t.add(arg, []Resource{t.resourceOfArgument(op, arg, byID)})
				default:
					t.add(arg, onlyUnknown)
				}
			}
		}
	}
}

// resourceOfArgument returns a new resource, unless byID has one for the argument's [UniqueIDAttr].
func (a *Analysis) resourceOfArgument(op ir.Op, arg *ir.Value, byID map[int64]Resource) Resource {
	id, hasID := uniqueID(op, arg)
	if r, seen := byID[id]; hasID && seen {
		return r
	}
	r := a.newResource(resourceInfo{kind: argument, arg: arg})
	if hasID {
		byID[id] = r
	}
	return r
}

func uniqueID(op ir.Op, arg *ir.Value) (int64, bool) {
	fn, ok := op.(*ir.FuncOp)
	if !ok || len(fn.ArgAttrs) == 0 {
		return 0, false
	}
	id, ok := fn.ArgAttrs[arg.Index()].Get(UniqueIDAttr).(ir.IntAttr)
	return id.Value, ok
}

func (t *tracer) visitResult(op ir.Op, result *ir.Value) {
	if r, ok := t.allocated(op); ok {
		t.add(result, []Resource{r})
	} else {
		t.copy(result, t.sources(op, result.Index())...)
	}
}

// allocated returns the resource that op makes a handle to, if it is such an op.
func (a *Analysis) allocated(op ir.Op) (Resource, bool) {
	switch how, ok := allocators[op.OpName()]; {
	case !ok:
		return Unknown, false
	case how == anew || how == byName && stringAttr(op, "shared_name") == tf.AnonymousName:
		return a.newResource(resourceInfo{kind: fresh}), true
	case how == byName:
		place := fmt.Sprintf("%q on %q", stringAttr(op, "container"), stringAttr(op, "device"))
		return a.sharedResource(resourceName{named, place, stringAttr(op, "shared_name")}), true
	default:
		return a.sharedResource(resourceName{kind: named, family: string(how)}), true
	}
}

func stringAttr(op ir.Op, name string) string {
	s, _ := op.Attr(name).(ir.StringAttr)
	return string(s)
}

// sources returns the values of which result i of op is a copy, or nil if it may be
// something else.
func (a *Analysis) sources(op ir.Op, i int) []*ir.Value {
	switch op := op.(type) {
	case *tf.IdentityOp, *tf.IdentityNOp:
		return []*ir.Value{op.OperandAt(i)}
	case *tf.WhileOp:
		if carried := a.returned(op, op.Body, i, op.Output); carried != nil {
			return append(carried, op.Input[i])
		}
		return nil
	case tf.Functional:
		var all []*ir.Value
		for _, branch := range op.Functions() {
			passed := a.returned(op, branch, i, op.Arguments())
			if passed == nil {
				return nil
			}
			all = append(all, passed...)
		}
		return all
	case ir.Caller:
		return a.returned(op, op.CalleeRef(), i, op.AllOperands())
	}
	var all []*ir.Value
	switch {
	case tf.HasControlRegions(op):
		for _, use := range (tf.Carrier{Op: op, Index: i}).Sources() {
			all = append(all, use.Value())
		}
	case runsOnce(op):
		all = append(all, op.AllRegions()[0].Entry().Last().OperandAt(i))
	case op.OpName() == "tf.TPUReplicatedInput":
		all = op.AllOperands()
	}
	return all
}

// returned returns those of args that result i of the named function is a copy of, or
// nil if it may be something else.
func (a *Analysis) returned(caller ir.Op, name ir.SymbolRef, i int, args []*ir.Value) []*ir.Value {
	fn, ok := ir.Resolve[*ir.FuncOp](caller, name)
	if !ok || len(fn.Body.Blocks()) != 1 || i >= fn.Body.Entry().Last().NumOperands() {
		return nil
	}
	var passed []*ir.Value
	for _, r := range a.Resources(fn.Body.Entry().Last().OperandAt(i)) {
		arg := a.resources[r].arg
		if arg == nil || arg.Block() != fn.Body.Entry() {
			return nil
		}
		passed = append(passed, args[arg.Index()])
	}
	return passed
}
