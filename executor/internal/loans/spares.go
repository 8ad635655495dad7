package loans

import (
	"sync"
	"time"

	"github.com/tfir/tfir/internal/clock"
	"github.com/tfir/tfir/tensor"
)

// spares has the stocks that no run uses. A [sync.Pool] would lose them to the very
// collections that they are to make rare.
var spares pool

// pool lets go of a stock that has been idle for one or two periods.
type pool struct {
	mu           sync.Mutex
	fresh, stale []*stock
	timer        *time.Timer // while there are any
}

const period = 250 * time.Millisecond

func (p *pool) take() *stock {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, list := range [...]*[]*stock{&p.fresh, &p.stale} {
		if last := len(*list) - 1; last >= 0 {
			s := (*list)[last]
			(*list)[last], *list = nil, (*list)[:last]
			return s
		}
	}
	return &stock{idle: map[shelf][]*tensor.Tensor{}}
}

func (p *pool) put(s *stock) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.fresh = append(p.fresh, s); p.timer == nil && !clock.IsFake() { // a bubble's timer would end with it
		p.timer = time.AfterFunc(period, p.age)
	}
}

func (p *pool) age() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.fresh, p.stale = nil, p.fresh; len(p.stale) > 0 {
		p.timer.Reset(period)
	} else {
		p.timer = nil
	}
}
