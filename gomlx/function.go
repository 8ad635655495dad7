package gomlx

import (
	"errors"
	"fmt"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	pkgerrors "github.com/pkg/errors"
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// function is a [compute.Function]: a func.func in the making or, for a closure, a
// region.
//
// Each method that adds an op has three parts. It takes its operands with use, calls
// tfir's constructors, and ends in result, which returns the first error of all three.
type function struct {
	*computation
	signature
	name     string
	parent   *function // nil but for a closure
	b        *builder.Builder
	body     *ir.Block
	sizes    map[string]mhlo.Size // of the named axes met so far
	returned bool
	finished *ir.FuncOp // once a function that is not a closure has returned
}

func (c *computation) newFunction(name string, parent *function) *function {
	f := &function{computation: c, name: name, parent: parent, b: builder.NewFunc(name), sizes: map[string]mhlo.Size{}}
	f.b.SetLoc(nil) // the caller is always GoMLX, whose errors show the stack instead
	f.body, _ = f.b.InsertionPoint()
	c.bodies[f.body] = f
	return f
}

func (f *function) Name() string                        { return f.name }
func (f *function) Builder() compute.Builder            { return f.computation }
func (f *function) Closure() (compute.Function, error)  { return f.newFunction("", f), nil }
func (f *function) Shape(x value) (shapes.Shape, error) { return f.OpShape(x) }

func (f *function) Parent() compute.Function {
	if f.parent == nil {
		return nil
	}
	return f.parent
}

var errReturned = errors.New("tfir: the function has returned, and cannot be changed")

// open reports whether ops may be added, and fails if not.
func (f *function) open() bool {
	if f.returned {
		f.b.Fail(errReturned)
	}
	return !f.returned
}

// use returns an operand. A closure may use the values of any function, since GoMLX
// makes nested closures from main; whether they are in scope is checked with the op.
func (f *function) use(x value) *ir.Value {
	v, err := f.valueOf(x)
	switch {
	case err != nil:
		f.b.Fail(err)
	case f.parent == nil && v.Block() != f.body:
		f.b.Errorf("tfir: the function %q cannot use a value of another", f.name)
	case f.open():
		return v
	}
	return nil
}

func (f *function) useAll(xs []value) []*ir.Value {
	values := make([]*ir.Value, len(xs))
	for i, x := range xs {
		values[i] = f.use(x)
	}
	return values
}

func (f *function) dtype(dtype dtypes.DType) tensor.DType {
	d, err := tensorDType(dtype)
	f.b.Fail(err)
	return d
}

// takeErr returns the first error since it was last called. It adds the stack, which
// is how GoMLX leads its users to their line.
func (f *function) takeErr() error { return pkgerrors.WithStack(f.b.TakeErr()) }

// result returns v, whose axes get the given names, or the error of building it.
func (f *function) result(v *ir.Value, names []string) (value, error) {
	if err := f.takeErr(); err != nil {
		return nil, err
	}
	f.nameAxes(v, names)
	return v, nil
}

// resultLike is result for an op whose axes are those of an operand.
func (f *function) resultLike(v, operand *ir.Value) (value, error) {
	return f.result(v, f.axes[operand])
}

// results is result for several values, each with the axes that names returns.
func (f *function) results(values []*ir.Value, names func(i int) []string) ([]value, error) {
	if err := f.takeErr(); err != nil {
		return nil, err
	}
	results := make([]value, len(values))
	for i, v := range values {
		f.nameAxes(v, names(i))
		results[i] = v
	}
	return results, nil
}

// resultsLike is resultLike for each of values and operands.
func (f *function) resultsLike(values, operands []*ir.Value) ([]value, error) {
	return f.results(values, func(i int) []string { return f.axes[operands[i]] })
}

// three is results for the methods that return three values.
func three(values []value, err error) (_, _, _ value, _ error) {
	if err != nil {
		return nil, nil, nil, err
	}
	return values[0], values[1], values[2], nil
}

// isPacked reports whether a parameter or result of the shape lies packed in a buffer.
func (f *function) isPacked(shape shapes.Shape) bool { return f == f.main && shape.DType.IsPacked() }

func (f *function) Parameter(name string, shape shapes.Shape, _ *compute.ShardingSpec) (value, error) {
	stored, err := storageType(shape)
	if f.b.Fail(err); err != nil || !f.open() {
		return nil, f.takeErr()
	}
	f.inputNames, f.inputs = append(f.inputNames, name), append(f.inputs, shape.Clone())
	t := ir.Tensor(f.dtype(shape.DType), shape.Dimensions...)
	if f.isPacked(shape) {
		return f.result(unpack(f.b, f.b.Arg(stored), t), nil)
	}
	return f.result(f.b.Arg(t), shape.AxisNames)
}

func (f *function) Constant(flat any, dims ...int) (value, error) {
	dtype, bytes, err := flatBytes(flat)
	if f.b.Fail(err); err != nil || !f.open() {
		return nil, f.takeErr()
	}
	t, err := tensor.FromBytes(f.dtype(dtype), slices.Clone(bytes), dims...)
	f.b.Fail(err)
	return f.result(mhlo.Constant(f.b, t), nil)
}

func (f *function) Return(outputs []value, _ []*compute.ShardingSpec) error {
	values := f.useAll(outputs)
	if !f.open() || f.b.Err() != nil {
		return f.takeErr()
	}
	f.returned = true
	for i, v := range values {
		f.outputs = append(f.outputs, f.shapeOf(v))
		if f.isPacked(f.outputs[i]) {
			values[i] = pack(f.b, v)
		}
	}
	if f.parent != nil {
		mhlo.Return(f.b, values...)
		return f.takeErr()
	}
	var err error
	if f.finished, err = f.b.Finish(values...); err != nil {
		return fmt.Errorf("tfir: the function %q: %w", f.name, err)
	}
	return nil
}
