package passtest

import (
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/analysis"
	"github.com/tfir/tfir/tf/internal/resource"
)

// state is the variables that a function can reach, through arguments or by name.
type state struct {
	// signature takes the function's arguments, with values for handles, and then a
	// value for each named variable.
	signature *ir.Type
	args      int
	variables []variable
}

type variable struct {
	container, name string
	input           int // which has its first value
}

// argumentsOf leaves named variables without a value.
func argumentsOf(fn *ir.FuncOp) state {
	s, aliases := state{args: len(fn.Args())}, analysis.New()
	var inputs []*ir.Type
	for i, arg := range fn.Args() {
		if !tf.IsResource(arg.Type()) {
			inputs = append(inputs, tf.Stored(arg.Type()))
			continue
		}
		inputs = append(inputs, heldBy(arg))
		s.variables = append(s.variables, variable{"arguments", fmt.Sprint("#", aliases.Resources(arg)[0]), i})
	}
	s.signature = ir.Function(inputs, fn.Type.Results())
	return s
}

func stateOf(fn *ir.FuncOp) state {
	s := argumentsOf(fn)
	inputs := slices.Clone(s.signature.Inputs())
	for op := range ir.Walk(fn.ParentOp()) {
		if handle, ok := op.(*tf.VarHandleOp); ok && handle.Name() != tf.AnonymousName {
			s.variables = append(s.variables, variable{handle.Container, handle.Name(), len(inputs)})
			inputs = append(inputs, heldBy(handle.Resource))
		}
	}
	s.signature = ir.Function(inputs, fn.Type.Results())
	return s
}

// heldBy returns the type of a handle's variable, or a guess from its users.
func heldBy(handle *ir.Value) *ir.Type {
	if t, known := tf.VariableType(handle); known {
		return t
	}
	for use := range handle.Uses() {
		switch user := use.User().(type) {
		case *tf.ReadVariableOp:
			return user.Value.Type()
		case *tf.AssignVariableOp:
			return user.Value.Type()
		}
	}
	return ir.Tensor(tensor.F32)
}

// create puts the variables in env's store. It returns the function's arguments, and
// a function that reads the variables.
func (s state) create(env *ir.Env, in []*tensor.Tensor) (args []*tensor.Tensor, values func() ([]*tensor.Tensor, error), err error) {
	if len(in) < s.args {
		return nil, nil, fmt.Errorf("there are %d arguments, want %d", len(in), s.args)
	}
	args = slices.Clone(in[:s.args])
	var created []*resource.Variable
	for _, v := range s.variables {
		handle, err := tf.SharedResource(env, v.container, v.name, func() (*resource.Variable, error) {
			created = append(created, &resource.Variable{Name: v.name})
			return created[len(created)-1], created[len(created)-1].Assign(env, kernel.Threads{}, in[v.input], false)
		})
		if err != nil {
			return nil, nil, err
		}
		if v.input < s.args {
			args[v.input] = handle
		}
	}
	return args, func() ([]*tensor.Tensor, error) { return readAll(env, created) }, nil
}

func readAll(env *ir.Env, variables []*resource.Variable) (values []*tensor.Tensor, err error) {
	values = make([]*tensor.Tensor, len(variables))
	for i := 0; i < len(variables) && err == nil; i++ {
		values[i], err = variables[i].Read(env)
	}
	return values, err
}
