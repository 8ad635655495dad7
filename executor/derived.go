package executor

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"sync"
	"unsafe"
	"weak"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/executor/internal/pages"
	"github.com/tfir/tfir/executor/internal/worker"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// recipe is a kernel that makes a constant from one other, once, when a plan is
// loaded. That is how weights are transformed and packed.
type recipe struct {
	*launch
	key     derivation
	size    int            // of what it makes, in bytes
	typ     *ir.Type       // of what it makes, or nil if that is in a kernel's own layout
	origin  *tensor.Tensor // the function's own constant, or nil for a splat, which has no buffer
	sources []*recipe      // for each of the kernel's inputs: what makes it, or nil for the origin
}

// room returns the bytes of all that is made on the way.
func (r *recipe) room() (size int) {
	for _, source := range r.sources {
		if source != nil {
			size += loop.Align(source.size) + source.room()
		}
	}
	return size
}

func (r *recipe) follow(ctx context.Context, job *worker.Job, into, room []byte) error {
	buffers := []unsafe.Pointer{unsafe.Pointer(&into[0])}
	for _, source := range r.sources {
		if source == nil {
			buffers = append(buffers, address(r.origin))
			continue
		}
		made := room
		buffers, room = append(buffers, unsafe.Pointer(&made[0])), room[loop.Align(source.size):]
		if err := source.follow(ctx, job, made, room); err != nil {
			return err
		}
	}
	return job.Run(ctx, &r.task, nil, buffers)
}

// derivation names a constant by what it is made from, and how.
type derivation struct {
	origin unsafe.Pointer
	how    string
}

// product is what a recipe made: bytes for kernels, which are unmapped with the last plan that has them.
type product struct {
	*tensor.Tensor
	block *pages.Block
}

// precompute takes the last step out of the run, if its inputs are at hand. It launches a
// kernel on one constant and what is made from that.
func (p *planner) precompute(typ *ir.Type) {
	l := p.steps[len(p.steps)-1].action.(*launch)
	// After a refusal the constant may be missing.
	if p.refusal != nil || slices.ContainsFunc(l.buffers[1:], func(n int) bool { return p.slots[n].home != inConstant }) {
		return
	}
	p.steps = p.steps[:len(p.steps)-1]
	made := &p.slots[l.buffers[0]]
	r := &recipe{launch: l, key: derivation{how: l.meaning}, size: made.size, typ: typ}
	for _, input := range l.buffers[1:] {
		from := &p.slots[input]
		if r.sources = append(r.sources, from.recipe); from.recipe == nil {
			r.origin, r.key.origin = from.constant, address(from.constant)
		} else {
			r.origin, r.key.origin = from.recipe.origin, from.recipe.key.origin
			r.key.how += "(" + from.recipe.key.how + ")"
		}
		r.key.how += ";"
	}
	made.home, made.recipe = inConstant, r
}

// followAll returns the products of the recipes. Those that no other plan has lie in one
// block, in the order of the run.
func (p *planner) followAll(recipes []*recipe) (map[derivation]*product, error) {
	p.derived.sweep()
	products, size := map[derivation]*product{}, 0
	var missing []*recipe
	for _, r := range recipes {
		if _, met := products[r.key]; !met {
			if products[r.key] = p.derived.get(r.key); products[r.key] == nil {
				missing, size = append(missing, r), size+loop.Align(r.size)
			}
		}
	}
	if len(missing) == 0 {
		return products, nil
	}
	if err := p.plan.budget.Take("the packed weights", int64(size)); err != nil {
		return nil, err
	}
	block, users := pages.New(size), map[*original]int{}
	runtime.AddCleanup(block, p.plan.budget.Give, int64(size))
	memory := block.Bytes()
	for _, r := range missing {
		made, _ := tensor.FromBytes(tensor.U8, memory[:r.size], r.size)
		products[r.key], memory = &product{made, block}, memory[loop.Align(r.size):]
		users[p.vault.find(r.origin)]++
	}

	// Plain copies come first, as they take their originals' place. Of the others, those that
	// need much room on the way have it while the block is emptiest.
	urgency := func(r *recipe) int { return cmp.Or(r.room(), math.MaxInt) }
	slices.SortStableFunc(missing, func(a, b *recipe) int { return cmp.Compare(urgency(b), urgency(a)) })
	room := pages.New(slices.MaxFunc(missing, func(a, b *recipe) int { return a.room() - b.room() }).room())
	defer room.Discard(0)
	worker.Enter()
	defer worker.Leave()
	if err := pages.Populate(p.ctx, p.workers, room.Bytes()); err != nil {
		return nil, err
	}
	var job worker.Job
	for _, r := range missing {
		made, from := products[r.key], p.vault.find(r.origin)
		room.Discard(r.room())
		if err := pages.Populate(p.ctx, p.workers, made.Bytes()); err != nil {
			return nil, err
		}
		if err := r.follow(p.ctx, &job, made.Bytes(), room.Bytes()); err != nil {
			return nil, err
		}
		p.derived.put(r.key, made)
		if from != nil && r.room() == 0 && r.permutes == len(from.Bytes()) {
			p.vault.notePacked(from, r.task, made)
		}
		if users[from]--; users[from] == 0 && p.depth == 1 {
			p.vault.evictEarly(from)
		}
	}
	return products, nil
}

// derived lets the plans of a program share what recipes made, for as long as one of
// them needs each.
type derived struct {
	mu   sync.Mutex
	made map[derivation]weak.Pointer[product]
}

func (d *derived) get(key derivation) *product {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.made[key].Value()
}

func (d *derived) put(key derivation, made *product) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.made == nil {
		d.made = map[derivation]weak.Pointer[product]{}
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
