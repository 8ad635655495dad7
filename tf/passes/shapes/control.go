package shapes

import (
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf"
)

// enterFunction gives fn the types of what op passes to it, if all of fn's users pass those.
func (in *inference) enterFunction(op ir.Op, fn *function) {
	ir.LookAhead(fn.FuncOp)
	types := passedTypes(op, fn.FuncOp)
	differs := func(user ir.Op) bool {
		return user != op && (!is[ir.Caller](user) || !slices.Equal(ir.TypesOf(user.AllOperands()), types))
	}
	if len(types) != len(fn.Args()) || slices.ContainsFunc(fn.users, differs) {
		return
	}
	in.setArguments(fn.Body, types)
	if is[ir.Caller](op) && len(fn.users) == 1 && !fn.IsPublic() {
		in.forwardValues(fn.Args(), op.AllOperands())
	}
}

// passedTypes returns the types that op calls fn with, or nil if fn is to be left alone.
func passedTypes(op ir.Op, fn *ir.FuncOp) []*ir.Type {
	if op.Info().Dialect() != "tf" {
		return nil
	}
	switch op := op.(type) {
	case *tf.WhileOp:
		return stateTypes(op, op.Loop, fn.Body)
	case tf.Functional:
		return ir.TypesOf(op.Arguments())
	case ir.Caller:
		return ir.TypesOf(op.AllOperands())
	case *tf.XlaReduceWindowOp, *tf.XlaSelectAndScatterOp, *tf.XlaVariadicReduceV2Op, *tf.XlaVariadicSortOp:
		scalars := ir.TypesOf(fn.Args())
		for i, t := range scalars {
			scalars[i] = merged(t, ir.Tensor(t.DType()))
		}
		return scalars
	}
	return nil
}

func (in *inference) enterRegions(op ir.Op) {
	if loop, ok := op.(*tf.WhileRegionOp); ok {
		types := stateTypes(loop, loop.Loop, loop.Body)
		in.setArguments(loop.Cond, types)
		in.setArguments(loop.Body, types)
	}
}

func (in *inference) setArguments(region *ir.Region, types []*ir.Type) {
	for i, arg := range region.Entry().Args() {
		in.setType(arg, types[i])
	}
}

// stateTypes returns the types that a loop's state has on every trip into one of its parts.
// If shapes may change, it is the results that say how.
func stateTypes(loop ir.Op, attrs tf.Loop, part *ir.Region) []*ir.Type {
	types := ir.TypesOf(loop.AllOperands())
	if !attrs.ShapeInvariant {
		return types
	}
	for i, first := range types {
		every, last := part.Entry().Args()[i].Type(), loop.ResultAt(i).Type()
		if first == last || first.Ranked() && first.Rank() == last.Rank() {
			every, _ = ir.Join(first, last)
		}
		types[i] = withSubtypesOf(every, first)
	}
	return types
}

// withSubtypesOf returns t with the subtypes of other, if it has none.
func withSubtypesOf(t, other *ir.Type) *ir.Type {
	if held, isHandle := subtypes(t); isHandle && len(held) == 0 {
		return merged(t, ir.UnrankedOf(other.Elem()))
	}
	return t
}

// leaveFunction updates fn's type. A cast that only hid what is known of a result goes.
func (in *inference) leaveFunction(fn *ir.FuncOp) {
	results := fn.Type.Results()
	if end, ok := soleReturn(fn); ok {
		for i := range end.Operands {
			in.uncast(end.UseAt(i))
		}
		results = ir.TypesOf(end.Operands)
	}
	if inputs := ir.TypesOf(fn.Args()); !slices.Equal(inputs, fn.Type.Inputs()) || !slices.Equal(results, fn.Type.Results()) {
		fn.Type, in.changed = ir.Function(inputs, results), true
	}
}

func soleReturn(fn *ir.FuncOp) (end *ir.ReturnOp, _ bool) {
	for _, block := range fn.Body.Blocks() {
		if op, returns := block.Last().(*ir.ReturnOp); returns {
			if end != nil {
				return nil, false
			}
			end = op
		}
	}
	return end, end != nil
}

func (in *inference) uncast(use *ir.Use) {
	cast, ok := use.Value().Def().(*tf.CastOp)
	if !ok {
		return
	}
	switch t := merged(cast.Y.Type(), cast.X.Type()); t {
	case cast.Y.Type():
		return
	case cast.X.Type():
		use.Set(cast.X)
	default:
		in.b.SetBefore(use.User())
		use.Set(in.cast(cast.X, t, cast.Loc(), cast.Truncate))
	}
	if cast.Y.Unused() {
		ir.Erase(cast)
	}
}

func (in *inference) leaveCall(op ir.Op, fn *ir.FuncOp) {
	in.refineAll(op, fn.Type.Results())
	if end, ok := soleReturn(fn); ok && op.Info().Dialect() == "tf" {
		in.forwardValues(op.AllResults(), end.Operands)
	}
}

// partResults returns the types that each region or function of a branch or loop yields.
func partResults(op ir.Op) (parts [][]*ir.Type) {
	if op, ok := op.(tf.Functional); ok {
		for _, name := range op.Functions() {
			fn, _ := ir.Resolve[*ir.FuncOp](op, name)
			parts = append(parts, fn.Type.Results())
		}
	}
	for _, region := range op.AllRegions() {
		parts = append(parts, ir.TypesOf(yielded(region)))
	}
	return parts
}

// leaveBranches refines each result for which all branches yield one type.
func (in *inference) leaveBranches(op ir.Op) {
	branches := partResults(op)
	for i, t := range branches[0] {
		if !slices.ContainsFunc(branches, func(other []*ir.Type) bool { return other[i] != t }) {
			in.refine(op.ResultAt(i), t)
		}
	}
}

func (in *inference) leaveLoop(op ir.Op, attrs tf.Loop) error {
	for i, next := range partResults(op)[1] {
		first, result := op.OperandAt(i).Type(), op.ResultAt(i)
		switch {
		case attrs.ShapeInvariant:
			if either, ok := ir.Join(first, next); ok {
				in.retype(result, withSubtypesOf(merged(result.Type(), either), first))
			}
		case !ir.Compatible(first, next):
			return fmt.Errorf("value %d enters as %v and becomes %v, which needs the attribute shape_invariant", i, first, next)
		default:
			in.refine(result, first)
		}
	}
	return nil
}
