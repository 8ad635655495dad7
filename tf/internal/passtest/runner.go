package passtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite/rewritetest"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/analysis"
	"github.com/tfir/tfir/tf/legalize"
)

// Runner compares what two programs do: their results, the values that they leave in
// variables, and their effects. Effects are transfers with the host, and the running
// of made-up ops such as tf.Record, for which it has a stand-in. Their order counts
// unless a program has replicas or parallel regions. The zero value suits most passes.
type Runner struct {
	// Options gives the tolerance, and Inputs the arguments, with a variable's first
	// value in place of each handle.
	rewritetest.Options
	// Variables, if not nil, gives the first values of variables by shared name. The
	// others are seeded.
	Variables func(before *ir.ModuleOp) map[string]*tensor.Tensor
	// Prepare, if not nil, changes a copy of each program before it is run.
	Prepare func(module *ir.ModuleOp)
}

// The limits on one run. The first ends a deadlock. The second gives up on seeded
// arguments that make a loop of the original endless.
const (
	runLimit   = 90 * time.Second
	trialLimit = 300 * time.Millisecond
)

// SameBehaviour asserts that before runs, and that after does the same.
func (r Runner) SameBehaviour(t testing.TB, before, after *ir.ModuleOp) {
	t.Helper()
	_, err := r.Compare(t.Context(), before, after)
	require.NoError(t, err, "after the pass:\n%s", ir.Text(after))
}

// Compare runs each public function of both modules on several seeded inputs, and
// returns the first difference. If before runs on none, ran is false and err says why.
func (r Runner) Compare(ctx context.Context, before, after *ir.ModuleOp) (ran bool, err error) {
	obstacle := errors.New("there is no public function with arguments that can be seeded")
	ordered := !isConcurrent(before) && !isConcurrent(after)
	for fn := range before.Funcs() {
		if !fn.IsPublic() || fn.Body.Entry() == nil {
			continue
		}
		state := stateOf(fn)
		old, changed := r.compile(before, fn.Name), r.compile(after, fn.Name)
		for in := range r.SeededInputs(state.signature) {
			r.override(in, fn, before, state)
			want, err := old.observe(ctx, trialLimit, state, in)
			if err != nil {
				obstacle = err
				continue
			}
			ran = true
			got, err := changed.observe(ctx, runLimit, state, in)
			if err == nil {
				err = r.compareOutcomes(want, got, ordered)
			}
			if err != nil {
				return true, fmt.Errorf("@%s: %w, for the arguments and variables %v", fn.Name, err, in)
			}
		}
	}
	if !ran {
		return false, obstacle
	}
	return true, nil
}

// override puts the values that r asks for in place of seeded ones.
func (r Runner) override(in []*tensor.Tensor, fn *ir.FuncOp, before *ir.ModuleOp, s state) {
	if r.Inputs != nil {
		copy(in, r.Inputs(fn))
	}
	if r.Variables != nil {
		given := r.Variables(before)
		for _, v := range s.variables {
			in[v.input] = cmp.Or(given[v.name], in[v.input])
		}
	}
}

func isConcurrent(module *ir.ModuleOp) bool {
	for op := range ir.Walk(module) {
		if name := op.OpName(); name == "tf_device.replicate" || name == "tf_device.parallel_execute" || op.Attr(analysis.ParallelAttr) != nil {
			return true
		}
	}
	return false
}

// program is a function that is ready to be observed, or else the reason why it is not.
type program struct {
	*executor.Program
	keys []string // of its transfers
	err  error
}

func (r Runner) compile(module *ir.ModuleOp, name string) program {
	module = ir.Clone(module, nil)
	if r.Prepare != nil {
		r.Prepare(module)
	}
	fn, ok := module.Func(name)
	if !ok {
		return program{err: errors.New("the function is gone")}
	}
	if err := addStandIns(module); err != nil {
		return program{err: err}
	}
	compiled, err := executor.Compile(fn, executor.Options{Lower: legalize.ForExecution()})
	return program{compiled, transferKeys(module), err}
}

// outcome is all that can be seen of a run.
type outcome struct {
	results, variables []*tensor.Tensor
	events             []event
}

func (p program) observe(ctx context.Context, limit time.Duration, s state, in []*tensor.Tensor) (outcome, error) {
	if p.err != nil {
		return outcome{}, p.err
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	log := &eventLog{}
	run, err := tf.NewStore(nil).Begin(mhlo.WithHost(log.attach(ctx), log.host(p.keys)), tf.WritesStore)
	if err != nil {
		return outcome{}, err
	}
	defer run.End()
	args, finalValues, err := s.create(ir.NewEnv(run), in)
	if err != nil {
		return outcome{}, err
	}
	results, err := p.Run(run, args...)
	if err != nil {
		return outcome{}, err
	}
	variables, err := finalValues()
	return outcome{results, variables, log.events}, err
}

func (r Runner) compareOutcomes(want, got outcome, ordered bool) error {
	return cmp.Or(
		r.CompareValues("result", want.results, got.results),
		r.CompareValues("variable", want.variables, got.variables),
		r.compareEvents(want.events, got.events, ordered))
}

func (r Runner) compareEvents(want, got []event, ordered bool) error {
	mismatch := fmt.Errorf("the effects are %v, want %v", got, want)
	if len(got) != len(want) {
		return mismatch
	}
	for i, wanted := range want {
		j := i
		for j < len(got) && (got[j].name != wanted.name || r.CompareValues("", wanted.values, got[j].values) != nil) {
			j++
		}
		if j == len(got) || ordered && j != i {
			return mismatch
		}
		got[i], got[j] = got[j], got[i]
	}
	return nil
}

// Results returns what a module's @main gives for the arguments, as text. Handles among
// them are given as the first values of their variables.
func Results(t testing.TB, module *ir.ModuleOp, args ...*tensor.Tensor) (shown []string) {
	t.Helper()
	for _, result := range observeMain(t, module, args).results {
		shown = append(shown, result.String())
	}
	return shown
}

// Effects is [Results] for the effects, in the order in which they happened.
func Effects(t testing.TB, module *ir.ModuleOp, args ...*tensor.Tensor) (shown []string) {
	t.Helper()
	for _, e := range observeMain(t, module, args).events {
		shown = append(shown, e.String())
	}
	return shown
}

func observeMain(t testing.TB, module *ir.ModuleOp, args []*tensor.Tensor) outcome {
	t.Helper()
	fn, ok := module.Func("main")
	require.True(t, ok, "there is no @main")
	seen, err := Runner{}.compile(module, fn.Name).observe(t.Context(), runLimit, argumentsOf(fn), args)
	require.NoError(t, err)
	return seen
}
