// Package hostlink carries values between the compiled half of a program and the half
// that runs beside it on the host.
package hostlink

import (
	"context"
	"fmt"

	"github.com/tfir/tfir/internal/fabric"
	"github.com/tfir/tfir/internal/hostmemory"
	"github.com/tfir/tfir/tensor"
)

// Channel names a queue of values between the host and one core.
type Channel struct {
	Key string
	// Index tells apart the values that travel together under one key.
	Index  int
	Core   int
	ToHost bool
}

func (c Channel) String() string {
	direction := "to"
	if c.ToHost {
		direction = "from"
	}
	return fmt.Sprintf("value %d of %q %s core %d", c.Index, c.Key, direction, c.Core)
}

func (c Channel) route() fabric.Route {
	return fabric.Route{Topic: c.String(), From: fabric.Anybody, To: fabric.Anybody}
}

// Link is one part's access to the channels.
type Link struct{ member *fabric.Member }

type linkKey struct{}

// Run is [fabric.Run] for the parts of a program, each of which finds its link with
// [From]. A value that is sent and never received is an error.
func Run[T any](ctx context.Context, n int, name func(part int) string, run func(ctx context.Context, part int) (T, error)) ([]T, error) {
	var first *fabric.Member
	results, err := fabric.Run(ctx, n, name, func(ctx context.Context, part int, member *fabric.Member) (T, error) {
		if part == 0 {
			first = member
		}
		return run(context.WithValue(ctx, linkKey{}, Link{member}), part)
	})
	if err != nil || first == nil {
		return results, err
	}
	if topics := first.Unreceived(); len(topics) > 0 {
		return nil, fmt.Errorf("%s was sent, but nothing received it", topics[0])
	}
	return results, nil
}

// From returns the link of the part that runs under ctx, if that comes from [Run].
func From(ctx context.Context) (Link, bool) {
	link, ok := ctx.Value(linkKey{}).(Link)
	return link, ok
}

// Send puts a copy of x on a channel. It does not wait.
func (l Link) Send(memory hostmemory.Reserver, c Channel, x *tensor.Tensor) error {
	return l.member.Send(memory, c.route(), fabric.Values{x.Clone()})
}

// Receive waits for the oldest value of a channel. The report of a deadlock says that
// it waits in place.
func (l Link) Receive(ctx context.Context, c Channel, place func() string) (*tensor.Tensor, error) {
	values, err := l.member.Receive(ctx, func() string { return fmt.Sprintf("%s for %v", place(), c) }, c.route())
	if err != nil {
		return nil, err
	}
	return values[0], nil
}
