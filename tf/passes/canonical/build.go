package canonical

import (
	"strings"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/pattern"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

// heir builds the ops that replace one.
type heir struct {
	rw *rewrite.Rewriter
	of ir.Op
}

// create inserts the named op, which inherits the placement of the one replaced. After
// an error, which the builder keeps, it returns that one.
func (h heir) create(name string, types []*ir.Type, attrs ir.DictAttr, operands ...*ir.Value) ir.Op {
	state := ir.State{Name: name, Loc: h.of.Loc(), Operands: operands, ResultTypes: types, Properties: attrs}
	for _, attr := range h.of.ExtraAttrs() {
		if attr.Name == "device" || strings.HasPrefix(attr.Name, "_") {
			state.Attrs = append(state.Attrs, attr)
		}
	}
	op, err := ir.NewOp(&state)
	if err != nil {
		h.rw.Builder.Fail(err)
		return h.of
	}
	h.rw.Builder.Insert(op)
	return op
}

// unary returns the named elementwise function of x.
func (h heir) unary(name string, x *ir.Value) *ir.Value {
	return h.create(name, []*ir.Type{x.Type()}, nil, x).ResultAt(0)
}

// become replaces the op by the named one, with the same result types.
func (h heir) become(name string, attrs ir.DictAttr, operands ...*ir.Value) error {
	return h.rw.Replace(h.of, h.create(name, ir.TypesOf(h.of.AllResults()), attrs, operands...).AllResults()...)
}

// substitute returns a pattern that replaces each match of root by the named op on the given captures.
func substitute[T ir.Op](name string, root *pattern.OpNode[T], with string, operands ...*pattern.ValueNode) rewrite.Pattern {
	return pattern.Rewrite(name, root, func(m *pattern.Match, rw *rewrite.Rewriter) error {
		values := make([]*ir.Value, len(operands))
		for i, operand := range operands {
			values[i] = operand.In(m)
		}
		return heir{rw, root.In(m)}.become(with, nil, values...)
	})
}

// reduceTo returns a pattern that replaces each match of root by the capture x.
func reduceTo[T ir.Op](name string, root *pattern.OpNode[T], x *pattern.ValueNode) rewrite.Pattern {
	return pattern.Rewrite(name, root, func(m *pattern.Match, rw *rewrite.Rewriter) error { return forward(rw, root.In(m), x.In(m)) })
}

// forward replaces an op of one result by v, unless that would change a type.
func forward(rw *rewrite.Rewriter, op ir.Op, v *ir.Value) error {
	if v.Type() != op.ResultAt(0).Type() {
		return rw.Skip("the result has another type than the value that it repeats")
	}
	return rw.Replace(op, v)
}

// replaceCast replaces op by values, each cast to the type of its result.
func replaceCast(rw *rewrite.Rewriter, op ir.Op, values []*ir.Value) error {
	for i, v := range values {
		if t := op.ResultAt(i).Type(); v.Type() != t {
			attrs := attr("Truncate", ir.BoolAttr(false))
			values[i] = heir{rw, op}.create("tf.Cast", []*ir.Type{t}, attrs, v).ResultAt(0)
		}
	}
	return rw.Replace(op, values...)
}

func attr(name string, value ir.Attribute) ir.DictAttr {
	return ir.DictAttr{{Name: name, Value: value}}
}

func constant(rw *rewrite.Rewriter, value *ir.DenseAttr) *ir.Value {
	return builder.Create(rw.Builder, &tf.ConstOp{Value: value}).Output
}

func scalar(rw *rewrite.Rewriter, n int32) *ir.Value { return constant(rw, ir.Dense(tensor.Scalar(n))) }

func vector(rw *rewrite.Rewriter, dtype tensor.DType, ints ...int) *ir.Value {
	return constant(rw, ir.Dense(tensor.FromInts(dtype, ints, len(ints))))
}

// fill replaces an op by a constant whose every element is number.
func fill(rw *rewrite.Rewriter, op ir.Op, number float64) error {
	t := op.ResultAt(0).Type()
	if !t.Static() || !t.DType().IsPlain() {
		return rw.Skip("no constant has the type %v", t)
	}
	value, err := ir.DenseOf(t, tensor.FromFloats(t.DType(), []float64{number}))
	if err != nil {
		return err
	}
	return rw.Replace(op, constant(rw, value))
}

// maxIndices bounds the constants that are read as sizes or axes.
const maxIndices = 256

// ints returns the elements of v if it is a short constant of integers.
func ints(v *ir.Value) ([]int, bool) {
	value, ok := ir.DenseValue(v)
	if !ok || !value.Known() || !value.Type().DType().IsInteger() || value.Type().Len() > maxIndices {
		return nil, false
	}
	return value.Tensor().Ints(), true
}

// anyOf matches the values whose dtype accept approves.
func anyOf(accept func(tensor.DType) bool) *pattern.ValueNode {
	return pattern.Any().Where(func(v *ir.Value) bool { return accept(v.Type().DType()) })
}

func isReal(dtype tensor.DType) bool { return dtype.IsFloat() || dtype.IsInteger() }

// scalarOf matches a constant of rank 0, which fits an operand of any shape.
func scalarOf(number float64) *pattern.ConstantNode {
	return pattern.Splat(number).Where(func(value *ir.DenseAttr) bool { return value.Type().Rank() == 0 })
}
