package rewrite

import (
	"errors"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// DefaultFoldLimit is the usual [Greedy.FoldLimit].
const DefaultFoldLimit = 1 << 16

// maxFoldedText bounds the bytes of folded strings, which their number does not.
const maxFoldedText = 1 << 20

// fold replaces a pure op, whose operands are all constants, by its results. An op
// that fails to evaluate stays, and fails when it is run.
func (d *driver) fold(op ir.Op) (bool, error) {
	if _, ok := op.(ir.Evaluator); !ok || ir.EffectsOf(op) != 0 || !withinLimit(op, d.FoldLimit) || !scalarRegions(op) {
		return false, nil
	}
	dialect, ok := ir.LookupDialect(op.Info().Dialect())
	if !ok || dialect.Constant == nil {
		return false, nil
	}
	// A refined operand may have shown that the op is ill-formed, which Eval need not check.
	if inferrer, ok := op.(ir.Inferrer); ok {
		if _, fault := inferrer.Infer(); fault != nil {
			return false, nil //nolint:nilerr // the verifier reports it
		}
	}
	if !d.rw.constants.admits(op, d.root) {
		return false, nil
	}
	in := make([]*tensor.Tensor, op.NumOperands())
	for i := range in {
		in[i], _ = ir.ConstantOf(op.OperandAt(i))
	}
	env := ir.NewEnv(d.ctx)
	if op.ResultAt(0).Type().DType() == tensor.String {
		env.SetMaxMemory(maxFoldedText)
	}
	out, failure := env.Nested(&rationedRunner{left: d.FoldLimit}).Eval(op, in)
	if failure != nil {
		return false, d.ctx.Err()
	}
	d.rw.begin(op)
	values := make([]*ir.Value, len(out))
	for i, t := range out {
		constant := builder.Create(d.rw.Builder, dialect.Constant(ir.Dense(t)))
		if err := d.rw.Builder.TakeErr(); err != nil {
			return false, err
		}
		values[i] = constant.ResultAt(0)
	}
	d.record(Folded, op, nil)
	return true, d.rw.Replace(op, values...)
}

// constantOperands reports whether op computes something, from constants alone.
func constantOperands(op ir.Op) bool {
	for i := range op.NumOperands() {
		value, ok := ir.DenseValue(op.OperandAt(i))
		if !ok || value.Type().DType() == tensor.Invalid {
			return false
		}
	}
	_, constant := op.(ir.Constant)
	return !constant && op.NumResults() > 0
}

// spellsOutSplat reports whether op has operands, and only splats among them.
func spellsOutSplat(op ir.Op) bool {
	for i := range op.NumOperands() {
		if !isSplat(op.OperandAt(i)) {
			return false
		}
	}
	return op.NumOperands() > 0
}

func isSplat(constant *ir.Value) bool {
	value, _ := ir.DenseValue(constant)
	_, splat := value.Splat()
	return splat
}

// withinLimit reports whether no tensor that folding would make is larger than
// limit or than one that the program already holds.
func withinLimit(op ir.Op, limit int) bool {
	for i := range op.NumOperands() {
		if v := op.OperandAt(i); !isSplat(v) {
			limit = max(limit, v.Type().Len())
		}
	}
	fits := func(t *ir.Type) bool { return t.DType() != tensor.Invalid && t.Len() != ir.Dynamic && t.Len() <= limit }
	for i := range op.NumOperands() {
		if value, _ := ir.DenseValue(op.OperandAt(i)); !fits(value.Type()) {
			return false
		}
	}
	for i := range op.NumResults() {
		if !fits(op.ResultAt(i).Type()) {
			return false
		}
	}
	return true
}

// scalarRegions reports whether running one of op's regions takes only a moment,
// as for the body of a reduction.
func scalarRegions(op ir.Op) bool {
	for inner := range ir.Walk(op) {
		if inner == op {
			continue
		}
		if len(inner.AllRegions())+len(inner.AllSuccessors()) > 0 {
			return false
		}
		for i := range inner.NumResults() {
			if inner.ResultAt(i).Type().Rank() != 0 {
				return false
			}
		}
	}
	return true
}

// rationedRunner runs regions only so often, as a loop on constants need not end.
type rationedRunner struct{ left int }

func (r *rationedRunner) RunRegion(env *ir.Env, region *ir.Region, args []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if r.left--; r.left < 0 {
		return nil, errors.New("too much work to fold")
	}
	return env.Nested(nil).Run(region, args...)
}
