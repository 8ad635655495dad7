package analysis

import (
	"cmp"
	"strings"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf"
)

// Access is an op's use of a resource.
type Access struct {
	Resource Resource
	Writes   bool // it may do more than read
}

var unknownWrite = []Access{{Unknown, true}}

// Accesses returns what running op may read and write, with each resource once and in
// increasing order. The caller must not change the slice.
//
// An op with regions does what the ops inside do. A call, or a branch or loop of
// functions, writes the handles that it is given, and does what its functions do
// without those. Making a handle is no access, and an op that says is_stateless is
// believed. An op about which nothing is known writes [Unknown].
func (a *Analysis) Accesses(op ir.Op) []Access {
	if stateless, _ := op.Attr("is_stateless").(ir.BoolAttr); bool(stateless) || op.Info().Has(ir.Pure) || op.Info().Has(ir.Terminator) {
		return nil
	}
	if runsOnce(op) || tf.HasControlRegions(op) {
		return a.accessesInside(op)
	}
	if b, ok := behaviours[op.OpName()]; ok {
		return merged(append(a.implicitAccesses(op, b), a.through(op.AllOperands(), b.handles)...))
	}
	if _, ok := allocators[op.OpName()]; ok {
		return nil
	}
	switch op := op.(type) {
	case ir.Caller:
		if a.effectsOfCallee(op, op.CalleeRef()).pure {
			return merged(a.throughAllHandles(op, ir.Writes))
		}
		return a.accessesOfCall(op, op.CalleeRef())
	case tf.Functional:
		return a.accessesOfCall(op, op.Functions()...)
	}
	effects := ir.EffectsOf(op) &^ ir.Allocates
	if effects == 0 {
		return nil
	}
	accesses := a.throughAllHandles(op, effects)
	if len(accesses) == 0 || !touchesOnlyItsHandles(op) {
		accesses = append(accesses, Access{Unknown, effects&ir.Writes != 0})
	}
	return merged(accesses)
}

// Conflict reports whether running two ops of one function in the other order could be noticed.
func (a *Analysis) Conflict(x, y ir.Op) bool {
	others := a.Accesses(y)
	return slices.ContainsFunc(a.Accesses(x), func(p Access) bool {
		return slices.ContainsFunc(others, func(q Access) bool { return (p.Writes || q.Writes) && a.overlap(p.Resource, q.Resource) })
	})
}

func (a *Analysis) overlap(r, s Resource) bool {
	return r == s || min(r, s) == Unknown && a.kindOf(max(r, s)) != channel
}

// touchesOnlyItsHandles holds for the ops of package tf that run no other code.
func touchesOnlyItsHandles(op ir.Op) bool {
	for range ir.SymbolRefs(op) {
		return false
	}
	_, unknown := op.(*ir.UnknownOp)
	return !unknown && op.Info().Dialect() == "tf" && len(op.AllRegions()) == 0
}

func (a *Analysis) through(values []*ir.Value, effects ir.Effect) (accesses []Access) {
	for _, v := range values {
		if effects != 0 && isHandle(v) {
			for _, r := range a.Resources(v) {
				accesses = append(accesses, Access{r, effects&ir.Writes != 0})
			}
		}
	}
	return accesses
}

func (a *Analysis) throughAllHandles(op ir.Op, effects ir.Effect) []Access {
	return a.through(append(op.AllOperands(), op.AllResults()...), effects)
}

func (a *Analysis) implicitAccesses(op ir.Op, b behaviour) (accesses []Access) {
	var instance []byte
	for name := range strings.FieldsSeq(b.instance) {
		if attr := op.Attr(name); attr != nil {
			instance = append(attr.AppendAttr(instance), ' ')
		}
	}
	for family := range strings.FieldsSeq(b.implicit) {
		name := resourceName{implicit, family, string(instance)}
		if family == sends || family == receives {
			name.kind = channel
		}
		accesses = append(accesses, Access{a.sharedResource(name), true})
	}
	return accesses
}

// merged sorts accesses and leaves one for each resource, a write if there is any.
func merged(accesses []Access) []Access {
	slices.SortFunc(accesses, func(p, q Access) int { return cmp.Compare(p.Resource, q.Resource) })
	kept := accesses[:0]
	for _, access := range accesses {
		if n := len(kept); n > 0 && kept[n-1].Resource == access.Resource {
			kept[n-1].Writes = kept[n-1].Writes || access.Writes
		} else {
			kept = append(kept, access)
		}
	}
	return slices.Clip(kept)
}

func (a *Analysis) accessesInside(op ir.Op) []Access {
	if known := a.nested.Find(op); known != nil {
		return *known
	}
	var accesses []Access
	for _, region := range op.AllRegions() {
		for _, block := range region.Blocks() {
			for inner := range block.Ops() {
				accesses = append(accesses, a.Accesses(inner)...)
			}
		}
	}
	accesses = merged(accesses)
	a.nested.Set(op, accesses)
	return accesses
}

// calleeEffects is what a function does that its caller's operands do not show.
type calleeEffects struct {
	accesses []Access
	// pure is for a function without effects. As in TensorFlow, an assertion does not
	// count, so that adding one does not change the order of a graph.
	pure bool
}

func (a *Analysis) effectsOfCallee(caller ir.Op, name ir.SymbolRef) calleeEffects {
	fn, ok := ir.Resolve[*ir.FuncOp](caller, name)
	if !ok || fn.Body.Entry() == nil {
		return calleeEffects{accesses: unknownWrite}
	}
	if known := a.callees.Find(fn); known != nil {
		return *known
	}
	a.callees.Set(fn, calleeEffects{accesses: unknownWrite}) // for a call of itself
	effects := calleeEffects{pure: a.onlyAsserts(fn)}
	effects.accesses = slices.DeleteFunc(slices.Clone(a.accessesInside(fn)), func(access Access) bool {
		return a.kindOf(access.Resource) == argument || a.IsFresh(access.Resource)
	})
	a.callees.Set(fn, effects)
	return effects
}

func (a *Analysis) onlyAsserts(fn *ir.FuncOp) bool {
	for op := range ir.Walk(fn) {
		switch op := op.(type) {
		case *ir.FuncOp, *tf.AssertOp:
			continue
		case *tf.IfOp:
			if a.effectsOfCallee(op, op.ThenBranch).pure && a.effectsOfCallee(op, op.ElseBranch).pure {
				continue
			}
		}
		if len(a.Accesses(op)) > 0 {
			return false
		}
	}
	return true
}

func (a *Analysis) accessesOfCall(op ir.Op, callees ...ir.SymbolRef) []Access {
	accesses := a.throughAllHandles(op, ir.Writes)
	explained := len(accesses) > 0
	for _, name := range callees {
		for _, access := range a.effectsOfCallee(op, name).accesses {
			accesses, explained = append(accesses, access), explained || a.kindOf(access.Resource) != named
		}
	}
	if !explained { // it says that it has state, and neither a handle nor an op shows which
		accesses = append(accesses, unknownWrite...)
	}
	return merged(accesses)
}
