package executor

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tfir/tfir/executor/internal/fuse"
	"github.com/tfir/tfir/internal/clock"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// Interpreter is an [Options.Lower] that can also serve ops one at a time. Where data decides
// sizes, that lets the executor run the ops that give the same bits in any kernel without
// compiling them for each size.
type Interpreter interface {
	// MovesElements reports whether op only copies, chooses, converts or compares elements.
	MovesElements(op ir.Op) bool
	// Measures reports whether op's results depend only on its operands' shapes.
	Measures(op ir.Op) bool
	// RoundsOnce reports whether op lowers to additions, subtractions, multiplications or divisions
	// of single elements, in an order that does not depend on shapes.
	RoundsOnce(op ir.Op) bool
	// KeepsRows reports whether op, if its operands that are not constants are matrices of as
	// many rows, gives such a matrix and computes each row from theirs alone.
	KeepsRows(op ir.Op) bool
	// ServesAllShapes reports whether fn is best cut into segments once, and not for each
	// set of its arguments' shapes. That is so if data decides shapes in it anyway.
	ServesAllShapes(fn *ir.FuncOp) bool
	// LowerStatic is the pass, but may leave for later the ops whose operands' shapes are not known.
	LowerStatic(ctx context.Context, root ir.Op) error
	// LowerPlain is the pass for a function that is in no module, and has no regions or calls.
	// It leaves only ops that have an Eval method, or fails as the pass would.
	LowerPlain(ctx context.Context, fn *ir.FuncOp) error
	// Shortcut returns op's only result, as an Eval method would, or nil to have op lowered.
	Shortcut(env *ir.Env, op ir.Op, in []*tensor.Tensor) *tensor.Tensor
}

// About what specializing a segment takes: for each of its ops, and besides.
const (
	compileTimePerOp = 50 * time.Microsecond
	compileTimeFixed = 200 * time.Microsecond
)

// trial runs a segment of repeatable ops at any size, without compiling it. A size is
// compiled only once interpreting it has cost as much, so the total is at most about twice
// that of the better choice. No result shows which was made.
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
	return &trial{sync.OnceValues(build), compileTimeFixed + time.Duration(ops)*compileTimePerOp}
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
	planner.latest.Store(true)
	return planner.finish(body.Last().AllOperands())
}

// interpret runs the program, and adds the time to a tally.
func (p *Program) interpret(env *ir.Env, tally *atomic.Int64, args []*tensor.Tensor) ([]*tensor.Tensor, error) {
	plan, err := p.trial.plan()
	if err != nil {
		return nil, err
	}
	start := clock.Now()
	results, err := plan.runFresh(env.Context(), env, args)
	// A run may have been held up, by the collector or by lowering, so one alone does not tell.
	tally.Add(int64(min(clock.Now()-start, p.trial.budget/2)))
	return results, err
}
