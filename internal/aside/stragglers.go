package aside

import (
	"context"
	"sync"
	"sync/atomic"
)

// Stragglers is the work that one run has abandoned, and that still uses its memory. The zero
// value has none, and so has nil.
type Stragglers struct {
	mu      sync.Mutex
	count   atomic.Int32 // changes under mu
	waiting []func()
}

// StragglersKey is the key under which a run's context has a pointer to them.
type StragglersKey struct{}

// StragglersOf returns those of a context, or nil.
func StragglersOf(ctx context.Context) *Stragglers {
	s, _ := ctx.Value(StragglersKey{}).(*Stragglers)
	return s
}

func (s *Stragglers) add(unfinished <-chan error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.count.Add(1)
	go func() {
		<-unfinished
		for _, f := range s.leave() {
			f()
		}
	}()
}

// leave returns what has waited for the last to leave.
func (s *Stragglers) leave() (due []func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.count.Add(-1) == 0 {
		due, s.waiting = s.waiting, nil
	}
	return due
}

// Any reports whether there are some.
func (s *Stragglers) Any() bool { return s != nil && s.count.Load() > 0 }

// After calls f once there are none: at once, or later on another goroutine.
func (s *Stragglers) After(f func()) {
	if s != nil {
		s.mu.Lock()
		waits := s.Any()
		if waits {
			s.waiting = append(s.waiting, f)
		}
		if s.mu.Unlock(); waits {
			return
		}
	}
	f()
}
