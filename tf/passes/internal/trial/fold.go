package trial

import (
	"context"
	"slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

// Folder computes the results of tf ops that are known when compiling.
type Folder struct {
	// ValueOf returns the value of an operand, or false if that is not known.
	ValueOf func(*ir.Value) (*ir.DenseAttr, bool)
	// Limit is how many elements a result may have, unless an operand has as many or all are equal.
	Limit int
}

// Fold returns op's results, or nil if they are not known. An op that would fail has
// none, so that it is left to fail when it runs.
func (f Folder) Fold(ctx context.Context, op ir.Op) []*ir.DenseAttr {
	var values []*ir.DenseAttr
	switch op := op.(type) {
	case *tf.ShapeOp, *tf.ShapeNOp, *tf.SizeOp, *tf.RankOp:
		values = f.measure(ctx, op, ir.TypesOf(op.AllOperands()))
	case *tf.VariableShapeOp:
		if t, known := tf.VariableType(op.Input); known && t.Static() {
			values = []*ir.DenseAttr{dimensions(t, op.Output)}
		}
	case *tf.StridedSliceOp:
		values = f.slice(ctx, op)
	default:
		values = f.compute(ctx, op, f.constants(op.AllOperands()))
	}
	for i, value := range values {
		if t := op.ResultAt(i).Type(); value.Type().Elem() != t.Elem() || !ir.Compatible(value.Type(), t) {
			return nil
		}
	}
	return values
}

// constants returns values as operands, or nil unless all are known.
func (f Folder) constants(values []*ir.Value) (operands []Operand) {
	for _, v := range values {
		value, known := f.ValueOf(v)
		if !known || !value.Known() || value.Type().DType() == tensor.Invalid {
			return nil
		}
		operands = append(operands, Constant(value))
	}
	return operands
}

// measure folds an op that reads only the types of its operands.
func (f Folder) measure(ctx context.Context, op ir.Op, types []*ir.Type) []*ir.DenseAttr {
	_, ranks := op.(*tf.RankOp)
	operands := make([]Operand, len(types))
	for i, t := range types {
		if !t.Static() && (!ranks || !t.Ranked()) {
			return nil
		}
		operands[i].Type = t
	}
	return f.compute(ctx, op, operands)
}

// dimensions returns those of t, with [ir.Dynamic] among them, in the dtype of like.
func dimensions(t *ir.Type, like *ir.Value) *ir.DenseAttr {
	return ir.Dense(tensor.FromInts(like.Type().DType(), t.Dims(), t.Rank()))
}

// slice also folds the known part of a shape that is partly unknown.
func (f Folder) slice(ctx context.Context, op *tf.StridedSliceOp) []*ir.DenseAttr {
	shape, measured := op.Input.Def().(*tf.ShapeOp)
	if !measured || !shape.Input.Type().Ranked() || !op.Input.Type().DType().IsSigned() {
		return f.compute(ctx, op, f.constants(op.AllOperands()))
	}
	bounds := f.constants(op.AllOperands()[1:])
	values := f.compute(ctx, op, slices.Insert(bounds, 0, Constant(dimensions(shape.Input.Type(), op.Input))))
	if values == nil || slices.Contains(values[0].Tensor().Ints(), ir.Dynamic) {
		return nil
	}
	return values
}

func (f Folder) compute(ctx context.Context, op ir.Op, operands []Operand) []*ir.DenseAttr {
	if len(operands) == 0 || len(operands) != op.NumOperands() || !foldable(op) {
		return nil
	}
	if _, evaluates := op.(ir.Evaluator); evaluates {
		return f.evaluate(ctx, op, operands)
	}
	body := lower(ctx, op, operands, rewrite.Greedy{Patterns: evaluations(), FoldLimit: f.Limit})
	if body == nil {
		return nil
	}
	for left := range body.Ops() {
		if _, constant := left.(ir.Constant); !constant && left != body.Last() {
			return nil // too large a result, or a check that fails
		}
	}
	values := make([]*ir.DenseAttr, op.NumResults())
	for i := range values {
		values[i], _ = ir.DenseValue(body.Last().OperandAt(i))
	}
	return values
}

// foldable reports whether op is a computation whose results constants can stand for.
func foldable(op ir.Op) bool {
	for range ir.SymbolRefs(op) {
		return false
	}
	return op.Info().Has(ir.Pure) && op.NumResults() > 0 && len(op.AllRegions()) == 0 &&
		!slices.ContainsFunc(op.AllResults(), func(v *ir.Value) bool { return v.Type().DType() == tensor.Invalid })
}

// evaluate is compute for an op with an Eval method, whose result shapes may depend on data.
func (f Folder) evaluate(ctx context.Context, op ir.Op, operands []Operand) []*ir.DenseAttr {
	const widestElement = 16 // bytes
	in, twin := make([]*tensor.Tensor, len(operands)), Copy(op, operands)
	for i, operand := range operands {
		if operand.Type.Len() > f.Limit {
			return nil
		}
		in[i] = operand.Value.Tensor()
	}
	if ir.VerifyLocal(twin) != nil {
		return nil
	}
	env := ir.NewEnv(ctx)
	env.SetMaxMemory(int64(f.Limit) * widestElement)
	out, _ := env.Eval(twin, in)
	var values []*ir.DenseAttr
	for _, t := range out {
		values = append(values, ir.Dense(t))
	}
	return values
}
