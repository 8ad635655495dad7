package executor

import (
	"context"
	"sync"
	"time"

	"github.com/tfir/tfir/executor/internal/fuse"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// Interpreter is an [Options.Lower] that can also serve ops one at a time. Where data decides
// sizes, that lets the executor run the ops that round nothing without compiling them for each size.
type Interpreter interface {
	// MovesElements reports whether op only copies, chooses, converts or compares elements.
	MovesElements(op ir.Op) bool
	// Measures reports whether op's results depend only on its operands' shapes.
	Measures(op ir.Op) bool
	// LowerPlain is the pass for a function that is in no module, and has no regions or calls.
	// It leaves only ops that have an Eval method, or fails as the pass would.
	LowerPlain(ctx context.Context, fn *ir.FuncOp) error
	// Shortcut returns op's only result, as an Eval method would, or nil to have op lowered.
	Shortcut(op ir.Op, in []*tensor.Tensor) *tensor.Tensor
}

// compileTimePerOp is about what specializing a segment takes, for each of its ops.
const compileTimePerOp = 50 * time.Microsecond

// trial runs a segment of exact ops at any size, without compiling it. A size is
// compiled only once interpreting it has cost as much, so the total is at most about twice
// that of the better choice. Since the ops are exact, no result shows which was made.
type trial struct {
	plan   func() (*plan, error)
	budget time.Duration // for one size
}

func newTrial(p *Program, ops int) *trial {
	build := func() (plan *plan, err error) {
		err = p.vault.open(func() error {
			plan, err = p.interpretedPlan()
			return err
		})
		return plan, err
	}
	return &trial{sync.OnceValues(build), time.Duration(ops+1) * compileTimePerOp}
}

// interpretedPlan returns a plan that evaluates each op, whatever the arguments' shapes.
func (p *Program) interpretedPlan() (*plan, error) {
	fn, _ := copyFunc(p.fn)
	body := fn.Body.Entry()
	planner := newPlanner(context.Background(), body, nil, p.settings)
	for op := range body.Ops() {
		if _, constant := op.(ir.Constant); constant || op == body.Last() {
			continue
		}
		var err error
		if _, evaluates := op.(ir.Evaluator); evaluates {
			err = planner.add(fuse.Step{Op: op})
		} else {
			err = planner.addEvaluationBy(op, newLateLowering(op, p.lower.(Interpreter)).eval)
		}
		if err != nil {
			return nil, ir.Blame(op, err)
		}
	}
	return planner.finish(body.Last().AllOperands())
}

// interpret runs the program, and counts the time against the size that key stands for.
func (p *Program) interpret(ctx context.Context, key []byte, args []*tensor.Tensor) ([]*tensor.Tensor, error) {
	plan, err := p.trial.plan()
	if err != nil {
		return nil, err
	}
	defer func(start time.Time) { p.cache.charge(key, time.Since(start)) }(time.Now())
	return plan.runFresh(ctx, &blank, args)
}
