package tfexecutor

import (
	"context"
	"errors"
	"fmt"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// live is the value of a control that is not dead.
var live = tensor.Scalar(true)

// run is one run of a plan. Nodes run one at a time, and a loop's trips in turn.
type run struct {
	values    []*tensor.Tensor // by slot; nil is dead
	cancelled func() error
	runIsland func(number int, inputs []*tensor.Tensor) ([]*tensor.Tensor, error)
}

func (p *plan) run(ctx context.Context, externals []*tensor.Tensor, runIsland func(int, []*tensor.Tensor) ([]*tensor.Tensor, error)) ([]*tensor.Tensor, error) {
	r := &run{make([]*tensor.Tensor, p.slots), ctx.Err, runIsland}
	r.set(p.externals, externals...)
	if err := r.trip(p.root); err != nil {
		return nil, err
	}
	results := r.get(p.fetched)
	for i, result := range results {
		if result == nil {
			return nil, fmt.Errorf("result %d is dead: it lies on a branch of a Switch that was not taken", i)
		}
	}
	return results, nil
}

func (r *run) get(slots []int) []*tensor.Tensor {
	values := make([]*tensor.Tensor, len(slots))
	for i, slot := range slots {
		values[i] = r.values[slot]
	}
	return values
}

func (r *run) set(slots []int, values ...*tensor.Tensor) {
	for i, slot := range slots {
		r.values[slot] = values[i]
	}
}

func (r *run) kill(slots []int) {
	for _, slot := range slots {
		r.values[slot] = nil
	}
}

func (r *run) allLive(slots []int) bool {
	for _, slot := range slots {
		if r.values[slot] == nil {
			return false
		}
	}
	return true
}

func (r *run) trip(f *frame) error {
	for _, s := range f.steps {
		if r.kill(s.out); r.allLive(s.needs) {
			if err := s.run(r, s); err != nil {
				return err
			}
		}
	}
	return r.cancelled()
}

// loop makes trips for as long as a live value goes on to the next.
func (r *run) loop(s *step) error {
	r.kill(s.loop.exits)
	for again := true; again; {
		if err := r.trip(s.loop); err != nil {
			return err
		}
		r.kill(s.loop.once)
		again = false
		for _, slots := range s.loop.carried {
			r.values[slots[0]] = r.values[slots[1]]
			again = again || r.values[slots[0]] != nil
		}
	}
	return nil
}

func (r *run) forward(s *step) error {
	r.set(s.out, append(r.get(s.in), live)...)
	return nil
}

func (r *run) island(number int, s *step) error {
	outputs, err := r.runIsland(number, r.get(s.in))
	if err == nil {
		r.set(s.out, append(outputs[:len(outputs):len(outputs)], live)...)
	}
	return err
}

// branch takes the last output for an index that names none.
func (r *run) branch(s *step) error {
	selector, last := r.values[s.in[1]], len(s.out)-2
	if selector.Rank() != 0 {
		return fmt.Errorf("a Switch selects by a %v, want a scalar", ir.TypeOf(selector))
	}
	taken := int(selector.IntAt(0))
	if taken < 0 || taken > last {
		taken = last
	}
	r.values[s.out[taken]], r.values[s.out[last+1]] = r.values[s.in[0]], live
	return nil
}

func (r *run) merge(s *step) error {
	for i, slot := range s.in {
		if r.values[slot] != nil {
			r.set(s.out, r.values[slot], tensor.Scalar(int32(i)), live)
			break
		}
	}
	return nil
}

func (op *GraphOp) Eval(env *ir.Env, _ []*tensor.Tensor) ([]*tensor.Tensor, error) {
	p, err := newPlanner(op)
	if err != nil {
		return nil, err
	}
	externals := make([]*tensor.Tensor, len(p.externals))
	for i, v := range p.externals {
		externals[i], _ = env.Value(v)
	}
	return p.run(env.Context(), externals, func(number int, inputs []*tensor.Tensor) ([]*tensor.Tensor, error) {
		island, inner := p.islands[number], env.Nested(nil)
		for i, v := range island.inputs {
			inner.Bind(v, inputs[i])
		}
		return inner.Run(island.Body)
	})
}

// scheduledOp runs as a graph did. Each island has become a region that takes what it
// used of other nodes.
type scheduledOp struct {
	ir.Operation
	Externals []*ir.Value
	Islands   []*ir.Region
	Results   []*ir.Value `ir:"result"`
	plan      *plan
}

var _ = ir.Define[scheduledOp]("tfir.scheduled_graph", ir.ExplicitTypes)

func (op *scheduledOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if op.plan == nil {
		return nil, errors.New("the schedule is not kept in text; run the graph that it came from")
	}
	return op.plan.run(env.Context(), in, func(number int, inputs []*tensor.Tensor) ([]*tensor.Tensor, error) {
		return env.Run(op.Islands[number], inputs...)
	})
}

// Schedule replaces a graph by an op that runs it and has a region for each island, so
// that an executor compiles those. It is for a graph that cannot [GraphOp.Dissolve].
func (op *GraphOp) Schedule() error {
	p, err := newPlanner(op)
	if err != nil {
		return err
	}
	scheduled := &scheduledOp{Externals: p.externals, plan: p.plan}
	for _, island := range p.islands {
		var args ir.Mapping
		for _, v := range island.inputs {
			args.Set(v, island.Body.Entry().AddArg(v.Type()))
		}
		Substitute(island.IslandOp, &args)
		scheduled.Islands = append(scheduled.Islands, island.Body.Take())
	}
	b := builder.New(nil)
	b.SetBefore(op)
	b.SetLoc(op.Loc())
	for i, result := range builder.Create(b, scheduled, ir.TypesOf(op.Results)...).Results {
		op.Results[i].ReplaceAllUsesWith(result)
	}
	ir.Erase(op)
	return b.Err()
}
