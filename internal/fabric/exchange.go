package fabric

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/hostmemory"
)

// Combine returns the results of each member of a group, given what each
// contributed. Results may be shared, but not with the contributions.
type Combine func(parts []Values) ([]Values, error)

type meeting struct {
	parts   []Values
	missing int
	combine Combine
}

// Meet waits until every process of the group, which includes m, has come with the
// same topic, and returns m's results. Only the first member's combine is called,
// once, so nothing is copied and the outcome does not depend on who comes first.
func (m *Member) Meet(ctx context.Context, place func() string, topic string, group []int, values Values, combine Combine) (Values, error) {
	key, rank := fmt.Sprint(topic, group), slices.Index(group, m.id)
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := m.admit(); err != nil {
		return nil, err
	}
	g := m.meetings[key]
	if g == nil {
		g = &meeting{parts: make([]Values, len(group)), missing: len(group)}
		m.meetings[key] = g
	}
	if g.parts[rank] = values; rank == 0 {
		g.combine = combine
	}
	if g.missing--; g.missing > 0 {
		results, err := m.wait(ctx, place)
		return results, cmp.Or(err, m.failure)
	}
	delete(m.meetings, key)
	return m.conclude(g, group, rank)
}

// conclude combines the parts, without the lock, and hands out the results. The
// others are released however combine ends.
func (m *Member) conclude(g *meeting, group []int, rank int) (Values, error) {
	others := slices.Delete(slices.Clone(group), rank, rank+1)
	for _, id := range others {
		m.members[id].wake()
	}
	var results []Values
	err := errors.New("a collective panicked")
	m.mu.Unlock()
	defer func() {
		m.mu.Lock()
		if m.abort(err); err != nil {
			results = make([]Values, len(group))
		}
		for i, id := range group {
			if i != rank {
				m.members[id].delivery <- results[i]
			}
		}
	}()
	if results, err = g.combine(g.parts); err != nil {
		return nil, err
	}
	return results[rank], nil
}

// Route names a queue. The ends are ids of processes, or both [Anybody].
type Route struct {
	Topic    string
	From, To int
}

// Anybody is an end of a [Route] that all processes may use.
const Anybody = -1

// queue has messages or receivers, never both.
type queue struct {
	messages  []Values
	receivers []*Member
}

func (f *fabric) queue(route Route) *queue {
	if f.queues[route] == nil {
		f.queues[route] = &queue{}
	}
	return f.queues[route]
}

// Send adds values, which the caller gives up, to a queue. It does not wait, so it
// fails unless memory has room for all that is queued.
func (m *Member) Send(memory hostmemory.Reserver, route Route, values Values) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := m.admit(); err != nil {
		return err
	}
	q := m.queue(route)
	if len(q.receivers) == 0 {
		q.messages, m.queued = append(q.messages, values), m.queued+sizeOf(values)
		return memory.Reserve(m.queued)
	}
	receiver := shift(&q.receivers)
	receiver.wake()
	receiver.delivery <- values
	return nil
}

func sizeOf(message Values) int64 {
	const overhead = 128 // of a message, and of a tensor
	size := int64(overhead)
	for _, t := range message {
		size += overhead + t.Size()
	}
	return size
}

// Receive waits for the oldest values of a queue.
func (m *Member) Receive(ctx context.Context, place func() string, route Route) (Values, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err := m.admit(); err != nil {
		return nil, err
	}
	q := m.queue(route)
	if len(q.messages) > 0 {
		m.queued -= sizeOf(q.messages[0])
		return shift(&q.messages), nil
	}
	q.receivers = append(q.receivers, m)
	return m.wait(ctx, place)
}

// Unreceived returns, in order, the topics of the queues that hold values.
func (m *Member) Unreceived() (topics []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for route, q := range m.queues {
		if len(q.messages) > 0 {
			topics = append(topics, route.Topic)
		}
	}
	slices.Sort(topics)
	return topics
}

// shift removes and returns the first item, leaving no reference to it behind.
func shift[T any](list *[]T) T {
	first := (*list)[0]
	clear((*list)[:1])
	*list = (*list)[1:]
	return first
}
