package passes

import (
	"github.com/tfir/tfir/internal/ordered"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf"
)

// variableGroup is the variables of one web, which are frozen together or not at all.
type variableGroup struct {
	*web
	variables []*Variable
}

// findVariables returns the variables of a module in the order of their first handles.
func findVariables(module *ir.ModuleOp) (variables []*Variable, groups []*variableGroup) {
	byName, owner := &ordered.Map[[2]string, *Variable]{}, &ordered.Map[ir.Op, *Variable]{}
	isPublic := func(_ invocation, fn *ir.FuncOp) bool { return fn.IsPublic() }
	t := moduleTracer(module, isPublic, func(op ir.Op) {
		handle, ok := op.(*tf.VarHandleOp)
		if !ok {
			return
		}
		key := [2]string{handle.Container, handle.Name()}
		v := byName.Get(key)
		if v == nil {
			v = &Variable{Container: key[0], Name: key[1]}
			variables = append(variables, v)
			byName.Set(key, v)
		}
		v.Handles = append(v.Handles, handle)
		owner.Set(op, v)
	})
	// The first handle of a variable leads to all, and each to the first.
	sameVariable := func(op ir.Op) (handles []*ir.Value) {
		if v := owner.Get(op); v != nil {
			for _, other := range v.Handles {
				if handles = append(handles, other.Resource); op != v.Handles[0] {
					break
				}
			}
		}
		return handles
	}
	initializers := sessionInitializers(module)
	for _, v := range variables {
		if w := t.trace(v.Handles[0].Resource, sameVariable); len(w.values) > 0 {
			groups = append(groups, groupOf(w, owner, initializers))
		}
	}
	return variables, groups
}

func groupOf(w *web, owner *ordered.Map[ir.Op, *Variable], initializers map[ir.Op]bool) *variableGroup {
	g := &variableGroup{web: w}
	var written, probed bool
	for _, origin := range w.origins {
		if v := owner.Get(origin.Def()); v == nil {
			written = true
		} else if origin.Def() == v.Handles[0] {
			g.variables = append(g.variables, v)
		}
	}
	for _, use := range w.users {
		op := use.User()
		initializes := is[*tf.AssignVariableOp](op) && initializers[op.ParentOp()]
		written = written || use.Index() != 0 || !onlyReads(op) && !initializes
		probed = probed || is[*tf.VarIsInitializedOp](op)
	}
	for _, v := range g.variables {
		v.Written, v.Probed = written, probed
	}
	return g
}

// onlyReads reports whether op's result follows from the value of its first operand's variable.
func onlyReads(op ir.Op) bool {
	switch op := op.(type) {
	case *tf.ReadVariableOp, *tf.VariableShapeOp, *tf.VarIsInitializedOp, *tf.ResourceGatherNdOp:
		return true
	case *tf.ResourceGatherOp:
		return op.BatchDims >= 0
	}
	return false
}

// sessionInitializers returns the functions that TensorFlow runs once, to restore a SavedModel.
func sessionInitializers(module *ir.ModuleOp) map[ir.Op]bool {
	functions := map[ir.Op]bool{}
	for op := range module.Top().Ops() {
		if op.OpName() != "tf_saved_model.session_initializer" {
			continue
		}
		for name := range ir.SymbolRefs(op) {
			if fn, ok := module.Func(string(name)); ok {
				functions[fn] = true
			}
		}
	}
	return functions
}
