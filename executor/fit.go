package executor

import (
	"encoding/binary"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// maxFits is for how many evaluations and shapes a frame remembers that they fit.
const maxFits = 4096

// infersLate reports whether op has an Eval method that must be spared operands which do not fit together.
func infersLate(op ir.Op) bool {
	_, evaluates := op.(ir.Evaluator)
	_, infers := op.(ir.Inferrer)
	return evaluates && infers && slices.ContainsFunc(op.AllOperands(), isDynamic)
}

// fit is [ir.Env.Fit], which takes longer than most ops do, once for each set of shapes.
func (f *frame) fit(env *ir.Env, e *evaluation, in []*tensor.Tensor) error {
	var room [64]byte
	key := binary.AppendUvarint(room[:0], uint64(e.firstView))
	for _, t := range in {
		key = appendShape(key, t)
	}
	if size, ok := f.fits[string(key)]; ok && size <= f.plan.budget.left() {
		return nil
	}
	types, err := env.Fit(e.op, in)
	if err != nil {
		return err
	}
	var largest int64
	for _, t := range types {
		largest = max(largest, int64(sizeOf(t)))
	}
	if f.fits == nil || len(f.fits) >= maxFits {
		f.fits = map[string]int64{}
	}
	f.fits[string(key)] = largest
	return nil
}
