package passes

import (
	"context"
	"fmt"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

var _ = rewrite.Register(FreezeVariables(nil), "replace the variables that nothing writes by constants")

// VariablesAttr is the attribute of a module in which [FreezeVariables] looks for values
// by default: a dictionary of dense constants, keyed by the variables' shared names.
const VariablesAttr = "tfir.variables"

// Variable is what [FreezeVariables] has found out about one variable of a module.
type Variable struct {
	Container, Name string
	// Handles are the ops that declare it.
	Handles []*tf.VarHandleOp
	// Written says that it may be written, or shares a parameter with one that may.
	Written bool
	// Probed says that the program may ask whether it is initialized.
	Probed bool

	// Value is for the caller to set. Without one the variable is not frozen.
	Value *ir.DenseAttr
	// Frozen says, once the pass has run, that the variable and its Handles are gone.
	Frozen bool
}

// FreezeVariables returns the pass "tf-freeze-variables". It puts a constant in the place
// of each read of a variable that nothing writes, and takes the handle out of calls,
// branches and loops. Where a parameter may be one of several variables, it stays, and
// takes their values. A handle that goes where it cannot be followed counts as written.
// The assignments in a SavedModel's session initializers do not count, and are removed.
//
// The pass calls supply once, to set the [Variable.Value] of those that have one. The
// values are not copied. If supply is nil, they are those of [VariablesAttr].
func FreezeVariables(supply func([]*Variable) error) rewrite.Pass {
	return rewrite.NewPass("tf-freeze-variables", func(ctx context.Context, module *ir.ModuleOp) error {
		variables, groups := findVariables(module)
		if supply == nil {
			values, _ := module.Attr(VariablesAttr).(ir.DictAttr)
			byName := make(map[string]ir.Attribute, len(values))
			for _, entry := range values {
				byName[entry.Name] = entry.Value
			}
			for _, v := range variables {
				v.Value, _ = byName[v.Name].(*ir.DenseAttr)
			}
		} else if err := supply(variables); err != nil {
			return err
		}
		return freeze(rewrite.NewRewriter(ctx), groups)
	})
}

func freeze(rw *rewrite.Rewriter, groups []*variableGroup) error {
	var gone, retyped []*web
	var handles []ir.Op
	for _, g := range groups {
		if err := rw.Context().Err(); err != nil {
			return err
		}
		if !g.freezes() {
			continue
		}
		if err := g.checkValues(); err != nil {
			return err
		}
		if len(g.variables) == 1 {
			gone = append(gone, g.web)
		} else {
			retyped = append(retyped, g.web)
			g.passValues(rw)
		}
		if err := g.replaceUsers(rw); err != nil {
			return err
		}
		for _, v := range g.variables {
			v.Frozen = true
			for _, op := range v.Handles {
				handles = append(handles, op)
			}
		}
	}
	for fn := range signaturesOf(retyped...).All() {
		updateSignature(fn)
	}
	if err := passageOf(gone).remove(rw); err != nil {
		return err
	}
	for _, op := range handles {
		ir.Erase(op)
	}
	return rw.Builder.Err()
}

func (g *variableGroup) freezes() bool {
	for _, v := range g.variables {
		if v.Written || v.Value == nil || v.Value.Type().Elem() != g.variables[0].Value.Type().Elem() {
			return false
		}
	}
	return true
}

func (g *variableGroup) checkValues() error {
	for _, v := range g.variables {
		for _, op := range v.Handles {
			ir.LookAhead(op)
			if t, known := tf.VariableType(op.Resource); known && !ir.Compatible(t, v.Value.Type()) {
				return ir.Errorf(op, "variable %q is declared as %v, but its value is a %v", v.Name, t, v.Value.Type())
			}
		}
	}
	return nil
}

// passValues makes the group's values flow where its handles did.
func (g *variableGroup) passValues(rw *rewrite.Rewriter) {
	g.retype(rw, ir.UnrankedOf(g.variables[0].Value.Type().Elem()))
	for _, v := range g.variables {
		for _, op := range v.Handles {
			at(rw.Builder, op)
			op.Resource.ReplaceAllUsesWith(denseConstant(rw.Builder, v.Value))
		}
	}
}

func (g *variableGroup) replaceUsers(rw *rewrite.Rewriter) error {
	b := rw.Builder
	for _, use := range g.users {
		op, value := use.User(), use.Value()
		if op.NumResults() == 0 { // an initializer's assignment
			ir.Erase(op)
			continue
		}
		if at(b, op); len(g.variables) == 1 && !is[*tf.VarIsInitializedOp](op) {
			value = denseConstant(b, g.variables[0].Value)
		}
		result, err := readFrom(b, op, value)
		if err == nil {
			err = rw.Replace(op, result)
		}
		if err != nil {
			return ir.Blame(op, err)
		}
	}
	return nil
}

// readFrom returns the result of an op that [onlyReads] a variable with the given value.
func readFrom(b *builder.Builder, op ir.Op, value *ir.Value) (*ir.Value, error) {
	t := op.ResultAt(0).Type()
	switch op.(type) {
	case *tf.VarIsInitializedOp:
		return constant(b, tensor.Scalar(true)), nil
	case *tf.VariableShapeOp:
		return builder.Create(b, &tf.ShapeOp{ShapeQuery: tf.ShapeQuery{Input: value}}, t).Output, nil
	}
	if held := value.Type().Elem(); t.Elem() != held {
		return nil, fmt.Errorf("it reads %v from a variable of %v", t.Elem(), held)
	}
	switch op := op.(type) {
	case *tf.ResourceGatherOp:
		axis := constant(b, tensor.Scalar(int64(op.BatchDims)))
		return builder.Create(b, &tf.GatherV2Op{Params: value, Indices: op.Indices, Axis: axis, BatchDims: op.BatchDims}, t).Output, nil
	case *tf.ResourceGatherNdOp:
		return builder.Create(b, &tf.GatherNdOp{Params: value, Indices: op.Indices}, t).Output, nil
	}
	return value, nil
}
