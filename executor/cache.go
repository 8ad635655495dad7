package executor

import (
	"cmp"
	"context"
	"sync"
	"sync/atomic"

	"github.com/tfir/tfir/internal/preempt"
	"github.com/tfir/tfir/tensor"
)

// For how many sets of shapes a program stays compiled, if memory allows. A loop whose state
// grows meets a new one in each turn, and the same ones in its next run.
const (
	maxPlans     = 64
	maxLoopPlans = 512
)

// cache holds a program's plans by the shapes of their arguments.
type cache struct {
	capacity int                  // if not maxPlans
	latest   atomic.Pointer[plan] // most callers keep to one set of shapes, and take no lock

	mu      sync.Mutex
	entries map[string]*entry
	tallies map[string]*atomic.Int64
	clock   uint64
}

// entry is a plan that is being compiled until ready is closed. Then a nil plan
// means that the compilation failed.
type entry struct {
	ready    chan struct{}
	plan     *plan
	lastUsed uint64
}

// planFor returns the plan for the shapes of args, compiling it if need be. Callers
// that need the same one wait for the first; others go on.
func (p *Program) planFor(ctx context.Context, args []*tensor.Tensor) (*plan, error) {
	c := &p.cache
	if latest := c.latestFor(args); latest != nil {
		return latest, nil
	}
	if err := p.checkArgs(args); err != nil {
		return nil, err
	}
	var room [64]byte
	key := p.keys.append(room[:0], args)
	for {
		e, isNew := c.lookup(key, p.budget.crowded())
		if isNew {
			if err := c.fill(string(key), e, func() (*plan, error) { return p.specializeAside(ctx, args) }); err != nil {
				return nil, err
			}
		}
		if _, ready := preempt.Receive(ctx, e.ready); !ready {
			return nil, ctx.Err()
		}
		// A failure is not passed on, as it may come from the first caller's context.
		if e.plan != nil {
			e.plan.supersede(c.latest.Swap(e.plan))
			return e.plan, nil
		}
	}
}

// latestFor returns the plan that was used last if it is the one for args, and else nil.
func (c *cache) latestFor(args []*tensor.Tensor) *plan {
	if latest := c.latest.Load(); latest != nil && latest.takes(args) {
		return latest
	}
	return nil
}

// tallyFor returns where the time is counted that a plan for key might have saved, or nil if
// there is one. The counts start again when there are many, so that sizes which would only
// evict each other are not compiled.
func (c *cache) tallyFor(key []byte) *atomic.Int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries[string(key)] != nil {
		return nil
	}
	tally := c.tallies[string(key)]
	if tally == nil {
		if c.tallies == nil || len(c.tallies) > maxPlans {
			c.tallies = make(map[string]*atomic.Int64, len(c.tallies))
		}
		tally = new(atomic.Int64)
		c.tallies[string(key)] = tally
	}
	return tally
}

// lookup returns the entry for key. If it is new, the caller must fill it, and a cache
// that is crowded shrinks by one.
func (c *cache) lookup(key []byte, crowded bool) (*entry, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, found := c.entries[string(key)]
	if !found {
		if c.entries == nil {
			c.entries = map[string]*entry{}
		}
		capacity := cmp.Or(c.capacity, maxPlans)
		if crowded {
			capacity = max(1, len(c.entries)-1)
		}
		for len(c.entries) >= capacity {
			delete(c.entries, c.stalest())
		}
		e = &entry{ready: make(chan struct{})}
		c.entries[string(key)] = e
	}
	c.clock++
	e.lastUsed = c.clock
	return e, !found
}

func (c *cache) stalest() string {
	stalest, oldest := "", c.clock
	for key, e := range c.entries {
		if e.lastUsed <= oldest {
			stalest, oldest = key, e.lastUsed
		}
	}
	return stalest
}

// fill releases the entry's waiters however build ends, a user's pass panicking included.
func (c *cache) fill(key string, e *entry, build func() (*plan, error)) (err error) {
	defer func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		if e.plan == nil && c.entries[key] == e {
			delete(c.entries, key)
		}
		close(e.ready)
	}()
	e.plan, err = build()
	return err
}
