// Package fabric runs processes that exchange tensors, each on a goroutine. It knows
// at all times who waits for what, so a deadlock is found exactly, without a clock.
package fabric

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/preempt"
	"github.com/tfir/tfir/tensor"
)

// ErrDeadlock is found in the error of a run in which nobody could go on.
var ErrDeadlock = errors.New("deadlock")

// Values is what one process contributes or gets.
type Values = []*tensor.Tensor

// fabric is the state that the processes of one run share.
type fabric struct {
	name func(id int) string
	fail context.CancelCauseFunc

	mu       sync.Mutex
	members  []*Member
	awake    int // those that neither wait nor have returned
	failure  error
	meetings map[string]*meeting
	queues   map[Route]*queue
	queued   int64 // the bytes of their messages
}

// Member is one process's access to the others. It is for one goroutine at a time.
type Member struct {
	*fabric
	id       int
	place    func() string // where it waits, or nil
	delivery chan Values
}

// MaxProcesses bounds the processes of runs within each other, as each is a goroutine.
const MaxProcesses = 1 << 16

// crowdKey leads to the product of the sizes of the runs around a context.
type crowdKey struct{}

// Run calls run for n processes at once, which name describes in errors, and returns
// their results in order. The first error or panic, a deadlock or the end of ctx
// cancels every process and is the error. Run returns only when they all have.
func Run[T any](ctx context.Context, n int, name func(id int) string, run func(ctx context.Context, id int, m *Member) (T, error)) ([]T, error) {
	crowd, _ := ctx.Value(crowdKey{}).(int)
	if crowd = max(crowd, 1); n > MaxProcesses/crowd {
		return nil, fault.Errorf(fault.ErrLimit, "%d processes in each of %d are past the limit of %d", n, crowd, MaxProcesses)
	}
	ctx, cancel := context.WithCancelCause(context.WithValue(ctx, crowdKey{}, crowd*n))
	defer cancel(nil)
	f := &fabric{name: name, fail: cancel, awake: n, meetings: map[string]*meeting{}, queues: map[Route]*queue{}}
	for id := range n {
		f.members = append(f.members, &Member{fabric: f, id: id, delivery: make(chan Values, 1)})
	}
	results := make([]T, n)
	var running sync.WaitGroup
	for id, member := range f.members {
		running.Go(func() {
			err := errors.New("the process ended its goroutine")
			defer func() {
				if err != nil {
					err = fmt.Errorf("%s: %w", name(id), err)
				}
				member.leave(err)
			}()
			defer fault.Recover(&err, "the process")
			results[id], err = run(ctx, id, member)
		})
	}
	running.Wait()
	if err := context.Cause(ctx); err != nil {
		return nil, err
	}
	return results, nil
}

// leave says that the process has returned err.
func (m *Member) leave(err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.abort(err)
	m.retire()
}

// abort ends the run with err, if that is the first error.
func (f *fabric) abort(err error) {
	if f.failure == nil && err != nil {
		f.failure = err
		f.fail(err)
	}
}

// retire counts one process less as awake, and ends the run if the rest all wait.
func (f *fabric) retire() {
	if f.awake--; f.awake > 0 || f.failure != nil {
		return
	}
	states, stuck := make([]string, len(f.members)), false
	for id, m := range f.members {
		if states[id] = f.name(id) + " has returned"; m.place != nil {
			states[id], stuck = f.name(id)+" waits in "+m.place(), true
		}
	}
	if stuck {
		f.abort(fmt.Errorf("%w: %s", ErrDeadlock, strings.Join(states, "; ")))
	}
}

// admit reports why the process cannot begin an exchange.
func (m *Member) admit() error {
	if m.place != nil {
		m.abort(fmt.Errorf("%s runs two programs at once", m.name(m.id)))
	}
	return m.failure
}

// wait releases the lock until somebody has called wake and made a delivery.
func (m *Member) wait(ctx context.Context, place func() string) (Values, error) {
	m.place = place
	m.retire()
	m.mu.Unlock()
	defer m.mu.Lock()
	if values, came := preempt.Receive(ctx, m.delivery); came {
		return values, nil
	}
	m.mu.Lock()
	woken := m.place == nil
	m.abort(context.Cause(ctx)) // the others cannot go on without this one
	m.mu.Unlock()
	if woken { // its tensors may be in use until the delivery
		<-m.delivery
	}
	return nil, context.Cause(ctx)
}

// wake counts a waiting process as awake. A delivery must follow.
func (m *Member) wake() { m.place, m.awake = nil, m.awake+1 }
