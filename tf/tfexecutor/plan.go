package tfexecutor

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
)

// plan is an order in which to run a graph's nodes. It holds no IR, so that it can
// outlive the graph. Each value has a slot in a run's list of tensors.
type plan struct {
	slots     int
	externals []int // the slots of the values from outside that nodes use
	root      *frame
	fetched   []int
}

// frame is the nodes of a loop, or those outside all loops.
type frame struct {
	steps   []*step
	once    []int    // the slots that are live in the first trip only
	carried [][2]int // a slot for the next trip, and the one that a sink fills it from
	exits   []int

	parent *frame
	step   *step // that runs it, in its parent
	inner  map[string]*step
}

// step runs a node or a whole loop. It is dead unless all that it needs is live.
type step struct {
	needs, in, out []int
	run            func(r *run, s *step) error

	// For putting it in order.
	frame, loop *frame
	node        ir.Op
	waits       int
	reached     bool
	followers   []*step
}

type planner struct {
	*plan
	block     *ir.Block
	slot      map[*ir.Value]int
	source    map[ir.Op]*step // the step after which a node's results are there
	frameOf   map[ir.Op]*frame
	steps     []*step
	externals []*ir.Value
	islands   []boundIsland
}

// boundIsland is an island with the outputs of other nodes that its ops use.
type boundIsland struct {
	*IslandOp
	inputs []*ir.Value
}

func newPlanner(graph *GraphOp) (*planner, error) {
	p := &planner{
		plan: &plan{root: &frame{}}, block: graph.Body.Entry(),
		slot: map[*ir.Value]int{}, source: map[ir.Op]*step{}, frameOf: map[ir.Op]*frame{},
	}
	for node := range p.block.Ops() {
		if err := p.add(node); err != nil {
			return nil, err
		}
	}
	p.fetched = p.slotsOf(graph.Fetch().Operands[:len(graph.Results)])
	return p, p.order()
}

func (p *planner) slotsOf(values []*ir.Value) []int {
	slots := make([]int, len(values))
	for i, v := range values {
		if _, known := p.slot[v]; !known {
			p.slot[v], p.slots = p.slots, p.slots+1
			if v.Block() != p.block {
				p.externals, p.plan.externals = append(p.externals, v), append(p.plan.externals, p.slot[v])
			}
		}
		slots[i] = p.slot[v]
	}
	return slots
}

func (p *planner) add(node ir.Op) error {
	if _, ok := node.(*NextIterationSourceOp); ok {
		return nil // its sink fills it
	}
	inputs := slices.DeleteFunc(node.AllOperands(), func(v *ir.Value) bool { return v.Type() == Token })
	if island, ok := node.(*IslandOp); ok {
		captured := slices.DeleteFunc(ir.Captures(island), func(v *ir.Value) bool { return v.Block() != p.block })
		p.islands, inputs = append(p.islands, boundIsland{island, captured}), append(slices.Clone(captured), inputs...)
	}
	s := &step{node: node, needs: p.slotsOf(inputs), out: p.slotsOf(node.AllResults())}
	s.in = p.slotsOf(slices.DeleteFunc(slices.Clone(inputs), IsControl))
	if err := p.place(s, inputs); err != nil {
		return err
	}
	p.steps, p.source[node], p.frameOf[node] = append(p.steps, s), s, s.frame
	return p.define(s)
}

// place puts s in the frame of its inputs, and after their steps.
func (p *planner) place(s *step, inputs []*ir.Value) error {
	for _, v := range inputs {
		if v.Def() == nil {
			continue
		}
		f := p.frameOf[v.Def()]
		if f == nil {
			continue
		}
		if s.frame != nil && s.frame != f {
			return ir.Errorf(s.node, "the inputs come from different frames: a value passes into a loop by Enter, and out by Exit")
		}
		if s.frame = f; p.source[v.Def()] != nil {
			s.follow(p.source[v.Def()])
		}
	}
	if s.frame == nil {
		s.frame = p.root
	}
	for _, v := range inputs {
		if _, ok := v.Def().(*NextIterationSourceOp); ok {
			p.frameOf[v.Def()] = s.frame
		}
	}
	return nil
}

func (s *step) follow(before *step) {
	s.waits, before.followers = s.waits+1, append(before.followers, s)
}

// define says what s does.
func (p *planner) define(s *step) error {
	s.run = (*run).forward
	switch node := s.node.(type) {
	case *IslandOp:
		number := len(p.islands) - 1
		s.run = func(r *run, s *step) error { return r.island(number, s) }
	case *SwitchOp, *SwitchNOp:
		s.run = (*run).branch
	case *MergeOp:
		s.run, s.needs = (*run).merge, nil
	case *ControlTriggerOp:
		s.needs = nil
	case *FetchOp:
		if s.run = func(*run, *step) error { return nil }; s.frame != p.root {
			return ir.Errorf(node, "a value inside a loop is fetched")
		}
	case *EnterOp:
		loop := p.loopNamed(s.frame, node)
		loop.follow(s)
		p.source[node], p.frameOf[node] = nil, loop.loop
		if !node.Constant {
			loop.loop.once = append(loop.loop.once, s.out...)
		}
	case *ExitOp:
		return p.defineExit(s)
	case *NextIterationSinkOp:
		return p.defineSink(s, node.Token.Def().(*NextIterationSourceOp))
	case *LoopCondOp:
	default:
		return ir.Errorf(node, "the node cannot be run")
	}
	return nil
}

func (p *planner) loopNamed(outer *frame, enter *EnterOp) *step {
	if outer.inner == nil {
		outer.inner = map[string]*step{}
	}
	if outer.inner[enter.Frame] == nil {
		s := &step{node: enter, frame: outer, run: (*run).loop}
		s.loop = &frame{parent: outer, step: s}
		outer.inner[enter.Frame], p.steps = s, append(p.steps, s)
	}
	return outer.inner[enter.Frame]
}

func (p *planner) defineExit(s *step) error {
	f := s.frame
	if f.parent == nil {
		return ir.Errorf(s.node, "the node is in no loop")
	}
	// Having no slots of its own, the step clears none in a trip in which it is dead.
	kept := s.out
	f.exits, s.out = append(f.exits, kept...), nil
	s.run = func(r *run, s *step) error { return r.forward(&step{in: s.in, out: kept}) }
	p.source[s.node], p.frameOf[s.node] = f.step, f.parent
	return nil
}

func (p *planner) defineSink(s *step, source *NextIterationSourceOp) error {
	if f := p.frameOf[source]; s.frame.parent == nil || f != nil && f != s.frame {
		return ir.Errorf(s.node, "the node must be in a loop, and in the same one as its source")
	}
	for _, slot := range p.slotsOf([]*ir.Value{source.Output, source.Done}) {
		s.frame.carried, s.out = append(s.frame.carried, [2]int{slot, p.slots}), append(s.out, p.slots)
		p.slots++
	}
	return nil
}

// order lists the steps of each frame as the graph has them, but for those that must
// wait for a loop whose last Enter comes later.
func (p *planner) order() error {
	for _, s := range p.steps {
		s.reached = true
		for ready := []*step{s}; s.waits == 0 && len(ready) > 0; ready = ready[1:] {
			next := ready[0]
			next.frame.steps = append(next.frame.steps, next)
			for _, follower := range next.followers {
				if follower.waits--; follower.waits == 0 && follower.reached {
					ready = append(ready, follower)
				}
			}
		}
	}
	for _, s := range p.steps {
		if s.waits > 0 {
			return ir.Errorf(s.node, "the loop is entered by a value that has come out of it")
		}
		s.node = nil
	}
	return nil
}
