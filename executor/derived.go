package executor

import (
	"sync"
	"unsafe"
	"weak"

	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/executor/internal/machine"
	"github.com/tfir/tfir/executor/internal/worker"
	"github.com/tfir/tfir/tensor"
)

// recipe is a kernel that makes a constant from one other, once, when a plan is
// loaded. That is how weights are transformed and packed.
type recipe struct {
	*launch
	key derivation
}

// derivation names a constant by what it is made from, and how.
type derivation struct {
	origin unsafe.Pointer
	how    string
}

// precompute takes the last step, which launches a kernel on one constant, out of the run.
func (p *planner) precompute() {
	l := p.steps[len(p.steps)-1].action.(*launch)
	p.steps = p.steps[:len(p.steps)-1]
	r := &recipe{l, derivation{how: l.meaning}}
	if len(l.buffers) > 1 { // a splat has no buffer
		if source := &p.slots[l.buffers[1]]; source.recipe == nil {
			r.key.origin = address(source.constant)
		} else {
			r.key = derivation{source.recipe.key.origin, source.recipe.key.how + l.meaning}
		}
	}
	made := &p.slots[l.buffers[0]]
	made.home, made.recipe = inConstant, r
}

// load makes the plan's code executable, and follows the recipes of the constants that
// its steps read. It lets go of the other constants.
func (p *planner) load() error {
	if err := machine.Load(p.kernels.all...); err != nil {
		return err
	}
	read := make([]bool, len(p.slots))
	for _, n := range slotsOf(p.results) {
		read[n] = true
	}
	for i := range p.steps {
		for _, n := range p.steps[i].reads {
			read[n] = true
		}
	}
	worker.Enter()
	defer worker.Leave()
	p.derived.sweep()
	var missing []*slot
	size := 0
	for n := range p.slots {
		if s := &p.slots[n]; read[n] && s.recipe != nil {
			if s.constant = p.derived.get(s.recipe.key); s.constant == nil {
				missing, size = append(missing, s), size+loop.Align(s.size)
			}
		}
	}
	k, memory := kitchen{planner: p}, machine.Allocate(size) // in one piece, and in the order of the run
	for _, s := range missing {
		if s.constant = p.derived.get(s.recipe.key); s.constant != nil { // an earlier slot has the same
			continue
		}
		made, _ := tensor.FromBytes(tensor.F32, memory[:s.size], s.size/4)
		if err := k.follow(s.recipe, address(made), 0); err != nil {
			return err
		}
		s.constant, memory = made, memory[loop.Align(s.size):]
		p.derived.put(s.recipe.key, made)
	}
	for n := range p.slots {
		if p.slots[n].recipe = nil; !read[n] {
			p.slots[n].constant = nil
		}
	}
	return nil
}

// kitchen follows recipes, and reuses the memory of what is made on the way.
type kitchen struct {
	*planner
	job   worker.Job
	bowls [][]byte // by depth
}

func (k *kitchen) follow(r *recipe, into unsafe.Pointer, depth int) error {
	buffers := []unsafe.Pointer{into}
	for _, n := range r.buffers[1:] {
		source := &k.slots[n]
		if source.constant != nil {
			buffers = append(buffers, address(source.constant))
			continue
		}
		if depth == len(k.bowls) {
			k.bowls = append(k.bowls, nil)
		}
		if len(k.bowls[depth]) < source.size {
			k.bowls[depth] = machine.Allocate(source.size)
		}
		buffers = append(buffers, unsafe.Pointer(&k.bowls[depth][0]))
		if err := k.follow(source.recipe, buffers[1], depth+1); err != nil {
			return err
		}
	}
	return k.job.Run(k.ctx, &r.task, buffers)
}

// derived lets the plans of a program share what recipes made, for as long as one of
// them needs each.
type derived struct {
	mu   sync.Mutex
	made map[derivation]weak.Pointer[tensor.Tensor]
}

func (d *derived) get(key derivation) *tensor.Tensor {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.made[key].Value()
}

func (d *derived) put(key derivation, made *tensor.Tensor) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.made == nil {
		d.made = map[derivation]weak.Pointer[tensor.Tensor]{}
	}
	d.made[key] = weak.Make(made)
}

// sweep forgets the constants that are gone.
func (d *derived) sweep() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for key, made := range d.made {
		if made.Value() == nil {
			delete(d.made, key)
		}
	}
}
