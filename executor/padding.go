package executor

import (
	"math/bits"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/piecewise"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// padding lets one plan serve many batch sizes, in a segment that computes each row of
// its matrices alone. How many rows it adds goes by the shapes only, and so do the results.
type padding struct {
	weights int // about the multiply-adds of a row
}

// paddingFor returns nil unless the segment's function keeps rows apart.
func (s settings) paddingFor(fn *ir.FuncOp) *padding {
	interpreter, ok := s.lower.(Interpreter)
	if !ok || len(fn.Args()) == 0 || slices.ContainsFunc(fn.Args(), func(v *ir.Value) bool { return !v.Type().DType().IsFloat() || !isDynamic(v) }) {
		return nil
	}
	p, body := &padding{}, fn.Body.Entry()
	for op := range body.Ops() {
		if _, constant := op.(ir.Constant); constant {
			p.weights += max(op.ResultAt(0).Type().Len(), 0)
		} else if op != body.Last() && !interpreter.KeepsRows(op) {
			return nil
		}
	}
	return p
}

const (
	freeWork       = 1 << 18 // the multiply-adds that padding may always waste, which take about 2 µs
	workPerElement = 32      // of an argument
	mostFreeRows   = 32
	rowsPerWasted  = 8 // in a larger batch
)

// rowsFor returns how many rows to compute, or 0 if args are best left as they are.
func (p *padding) rowsFor(args []*tensor.Tensor) int {
	work := p.weights + 1
	for _, arg := range args {
		if arg.Rank() != 2 || arg.Shape()[0] != args[0].Shape()[0] || arg.Len() == 0 {
			return 0
		}
		work += workPerElement * arg.Shape()[1]
	}
	rows := args[0].Shape()[0]
	step := 1 << (bits.Len(uint(max(min(freeWork/work, mostFreeRows), rows/rowsPerWasted, 1))) - 1)
	if rows%step == 0 {
		return 0
	}
	return rows - rows%step + step
}

// evaluatePadded is [Program.evaluate] with rows of zeros added to the arguments.
func (p *Program) evaluatePadded(env *ir.Env, args []*tensor.Tensor, rows int) ([]*tensor.Tensor, error) {
	padded := make([]*tensor.Tensor, len(args))
	for i, arg := range args {
		padded[i] = env.NewResult(arg.DType(), rows, arg.Shape()[1])
		piecewise.Clear(padded[i].Bytes()[piecewise.Copy(padded[i].Bytes(), arg.Bytes()):])
	}
	results, err := p.evaluate(env, padded)
	for i, t := range results {
		results[i] = t.Part(0, args[0].Shape()[0], t.Shape()[1])
	}
	return results, err
}
