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

// resultTypes returns those of op, or what it infers from static operands if its own say less.
func resultTypes(op ir.Op) []*ir.Type {
	if inferrer, ok := op.(ir.Inferrer); ok && !infersLate(op) && slices.ContainsFunc(op.AllResults(), isDynamic) {
		if types, err := inferrer.Infer(); err == nil && len(types) == op.NumResults() {
			return types
		}
	}
	return ir.TypesOf(op.AllResults())
}

// fit is [ir.Env.Fit], which takes longer than most ops do, once for each set of shapes. It
// charges the results whose sizes were not known before, and returns their bytes.
func (f *frame) fit(env *ir.Env, e *evaluation, in []*tensor.Tensor) (int64, error) {
	if !e.open {
		return 0, nil
	}
	var room [64]byte
	key := binary.AppendUvarint(room[:0], uint64(e.firstView))
	for _, t := range in {
		key = appendShape(key, t)
	}
	size, ok := f.fits[string(key)]
	if !ok {
		types, err := env.Fit(e.op, in)
		if err != nil {
			return 0, err
		}
		for i, t := range types {
			if isStatic(t) && isDynamic(e.op.ResultAt(i)) {
				size += int64(sizeOf(t))
			}
		}
		if f.fits == nil || len(f.fits) >= maxFits {
			f.fits = map[string]int64{}
		}
		f.fits[string(key)] = size
	}
	if size == 0 {
		return 0, nil
	}
	return size, ir.Blame(e.op, f.charge(e.out[0], f.charged[e.out[0]]+size))
}
