package shapes

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/tfdevice"
)

// subtypes returns the types that a tensor of resources or variants holds, and whether it is one.
func subtypes(t *ir.Type) ([]*ir.Type, bool) {
	if !t.IsTensor() {
		return nil, false
	}
	handle, ok := t.Elem().Def().(tf.HandleType)
	return handle.Subtypes, ok
}

// refinable reports whether anything about t is not known.
func refinable(t *ir.Type) bool {
	held, isHandle := subtypes(t)
	return t.IsTensor() && !t.Static() || isHandle && (len(held) == 0 || slices.ContainsFunc(held, refinable))
}

func hasRefinableResult(op ir.Op) bool {
	for i := range op.NumResults() {
		if refinable(op.ResultAt(i).Type()) {
			return true
		}
	}
	return false
}

// merged returns t with the shape and the subtypes that other adds to it. If they conflict it is t.
func merged(t, other *ir.Type) *ir.Type {
	if t == other || !t.IsTensor() || !other.IsTensor() {
		return t
	}
	both, ok := ir.MeetShape(t, other)
	if !ok {
		return t
	}
	if _, isHandle := subtypes(t); isHandle {
		if elem, ok := ir.Meet(t.Elem(), other.Elem()); ok {
			return both.WithElem(elem)
		}
	}
	return both
}

// refine adds what t says to the type of a result.
func (in *inference) refine(result *ir.Value, t *ir.Type) {
	in.retype(result, merged(result.Type(), t))
}

// refineAll is [inference.refine] for as many results as there are types.
func (in *inference) refineAll(op ir.Op, types []*ir.Type) {
	for i := range min(len(types), op.NumResults()) {
		in.refine(op.ResultAt(i), types[i])
	}
}

// retype changes the type of a result, and casts it back for the users that need the old one.
func (in *inference) retype(result *ir.Value, t *ir.Type) {
	old := result.Type()
	if t == old {
		return
	}
	var back *ir.Value
	for _, use := range usesOf(result) {
		if _, returns := use.User().(*ir.ReturnOp); !returns && !acceptsRefinement(use.User()) {
			if back == nil {
				in.b.SetAfter(result.Def())
				back = in.cast(result, old, result.Def().Loc(), false)
			}
			use.Set(back)
		}
	}
	in.setType(result, t)
}

func usesOf(v *ir.Value) (uses []*ir.Use) {
	for use := range v.Uses() {
		uses = append(uses, use)
	}
	return uses
}

func (in *inference) setType(v *ir.Value, t *ir.Type) {
	in.changed = in.changed || v.Type() != t
	v.SetType(t)
}

// cast inserts a tf.Cast where the builder stands.
func (in *inference) cast(v *ir.Value, t *ir.Type, loc ir.Location, truncate bool) *ir.Value {
	in.b.SetLoc(loc)
	cast := builder.Create(in.b, &tf.CastOp{X: v}, t)
	if err := cast.SetAttr("Truncate", ir.BoolAttr(truncate)); err != nil {
		in.b.Fail(err)
	}
	return cast.Y
}

// acceptsRefinement reports whether op stays valid when an operand's type becomes more specific.
func acceptsRefinement(op ir.Op) bool {
	switch op.Info().Dialect() {
	case "tf", "tf_executor":
		return true
	case "tf_device":
		_, returns := op.(*tfdevice.ReturnOp)
		return returns
	}
	_, infers := op.(ir.Inferrer)
	return infers
}

func yielded(region *ir.Region) []*ir.Value { return region.Entry().Last().AllOperands() }
