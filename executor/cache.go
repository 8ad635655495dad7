package executor

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tfir/tfir/tensor"
)

// For how many sets of shapes a program stays compiled. A loop whose state grows meets
// a new one in each turn, and the same ones in its next run.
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
	charged map[string]time.Duration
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
	key := appendKey(room[:0], args, p.byValue)
	for {
		e, isNew := c.lookup(key)
		if isNew {
			if err := c.fill(string(key), e, func() (*plan, error) { return p.specializeAside(ctx, args) }); err != nil {
				return nil, err
			}
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-e.ready:
		}
		// A failure is not passed on, as it may come from the first caller's context.
		if e.plan != nil {
			e.plan.supersede(c.latest.Swap(e.plan))
			return e.plan, nil
		}
	}
}

// appendKey appends what tells the shapes of args, and the values of some, from all others.
func appendKey(key []byte, args []*tensor.Tensor, byValue map[int]bool) []byte {
	for i, arg := range args {
		key = binary.AppendUvarint(append(key, byte(arg.DType())), uint64(arg.Rank()))
		for _, size := range arg.Shape() {
			key = binary.AppendUvarint(key, uint64(size))
		}
		if byValue[i] {
			key = append(key, arg.Bytes()...)
		}
		if byValue[i] && arg.DType() == tensor.String {
			key = append(key, fmt.Sprintf("%q", tensor.Data[string](arg))...)
		}
	}
	return key
}

// latestFor returns the plan that was used last if it is the one for args, and else nil.
func (c *cache) latestFor(args []*tensor.Tensor) *plan {
	if latest := c.latest.Load(); latest != nil && latest.takes(args) {
		return latest
	}
	return nil
}

// isRare reports whether key has no plan, and less than budget has lately been charged to it.
func (c *cache) isRare(key []byte, budget time.Duration) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.entries[string(key)] == nil && c.charged[string(key)] < budget
}

// charge counts time that a plan for key might have saved. The counts start again when
// there are many, so that sizes which would only evict each other are not compiled.
func (c *cache) charge(key []byte, spent time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.charged == nil || len(c.charged) > maxPlans {
		c.charged = map[string]time.Duration{}
	}
	c.charged[string(key)] += spent
}

// lookup returns the entry for key. If it is new, the caller must fill it.
func (c *cache) lookup(key []byte) (*entry, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, found := c.entries[string(key)]
	if !found {
		if c.entries == nil {
			c.entries = map[string]*entry{}
		}
		if len(c.entries) >= cmp.Or(c.capacity, maxPlans) {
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
