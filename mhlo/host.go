package mhlo

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/tfir/tfir/internal/aside"
	"github.com/tfir/tfir/internal/hostlink"
	"github.com/tfir/tfir/internal/sharding"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// Host holds the Go functions that a running program exchanges values with, by
// key. [WithHost] gives it to a run.
//
// One run calls its handlers one at a time, in program order. A missing handler,
// or one that fails or panics, ends the run with an error. So does the end of the
// context, even while a handler is still busy.
//
// In a tf_device.parallel_execute, a key without a handler leads to the other regions.
type Host struct {
	// Send has the handlers of the values that the program sends. Each gets a
	// copy that it may keep.
	Send map[string]SendFunc
	// Recv has the handlers of the values that the program receives. The program
	// takes a copy, so each may reuse its tensor.
	Recv map[string]RecvFunc
	// Infeed and Outfeed are such handlers for each value of an [InfeedOp] and an
	// [OutfeedOp], whose config is the key.
	Infeed  RecvFunc
	Outfeed SendFunc
}

type (
	// SendFunc takes a value from a program.
	SendFunc func(ctx context.Context, transfer Transfer, value *tensor.Tensor) error

	// RecvFunc gives a program a value of the transfer's type.
	RecvFunc func(ctx context.Context, transfer Transfer) (*tensor.Tensor, error)
)

// Transfer describes one value that goes to or comes from a [Host].
type Transfer struct {
	// Key selects the handler. For an op with no [Rendezvous], it is the number of
	// the channel.
	Key string
	// Index tells apart the values that travel together under one key.
	Index int
	// Type is what the program declares for the value.
	Type *ir.Type
}

type hostKey struct{}

// WithHost returns a context under which programs make their transfers with host.
// Its maps must not change while they run.
func WithHost(ctx context.Context, host Host) context.Context {
	return context.WithValue(ctx, hostKey{}, host)
}

// The attribute in which XLA looks for a transfer's name, and its entries.
const (
	frontendAttributes = "mhlo.frontend_attributes"
	handlerName        = "_xla_host_transfer_handler_name"
	rendezvousName     = "_xla_host_transfer_rendezvous"
)

func directionMark(channelType int) string {
	if channelType == HostToDevice {
		return "_htod_"
	}
	return "_dtoh_"
}

// Rendezvous returns the extra attribute that gives a [SendOp] or [RecvOp] a key
// and an index, spelled as TensorFlow does. The channel type is [DeviceToHost] or
// [HostToDevice].
func Rendezvous(channelType int, key string, index int) ir.NamedAttr {
	return ir.NamedAttr{Name: frontendAttributes, Value: ir.DictAttr{
		{Name: handlerName, Value: ir.StringAttr("tf_rendezvous")},
		{Name: rendezvousName, Value: ir.StringAttr(key + directionMark(channelType) + strconv.Itoa(index))},
	}}
}

// transferOf describes v, which is value i of a send or a receive.
func transferOf(op ir.Op, channel ChannelHandle, i int, v *ir.Value) Transfer {
	attrs, _ := op.Attr(frontendAttributes).(ir.DictAttr)
	name, ok := attrs.Get(rendezvousName).(ir.StringAttr)
	if !ok {
		return Transfer{strconv.Itoa(channel.Handle), i, v.Type()}
	}
	key, mark := string(name), directionMark(channel.Type)
	if at := strings.LastIndex(key, mark); at >= 0 {
		if index, err := strconv.Atoi(key[at+len(mark):]); err == nil {
			return Transfer{key[:at], index + i, v.Type()}
		}
	}
	return Transfer{key, i, v.Type()}
}

func hostOf(ctx context.Context) Host {
	host, _ := ctx.Value(hostKey{}).(Host)
	return host
}

// toHost gives x to its handler or, failing that, to the program's host half.
func (op *SendOp) toHost(env *ir.Env, transfer Transfer, x *tensor.Tensor) error {
	ctx := env.Context()
	handler := hostOf(ctx).Send[transfer.Key]
	if link, linked := hostlink.From(ctx); linked && handler == nil {
		return link.Send(env, hostlink.Channel{Key: transfer.Key, Index: transfer.Index, Core: coreOf(op), ToHost: true}, x)
	}
	return sendToHost(ctx, handler, transfer, x)
}

// fromHost takes a value from its handler or, failing that, from the program's host half.
func (op *RecvOp) fromHost(ctx context.Context, transfer Transfer) (*tensor.Tensor, error) {
	handler := hostOf(ctx).Recv[transfer.Key]
	if link, linked := hostlink.From(ctx); linked && handler == nil {
		return link.Receive(ctx, hostlink.Channel{Key: transfer.Key, Index: transfer.Index, Core: coreOf(op)}, placeOf(op))
	}
	return recvFromHost(ctx, handler, transfer)
}

// coreOf returns the device that a transfer's sharding names, or else the first.
func coreOf(op ir.Op) int {
	attr, _ := op.Attr(sharding.Attr).(ir.StringAttr)
	placement, _ := sharding.Parse(string(attr)) // a tuple of shardings names no one device
	return placement.Holder(0)
}

func sendToHost(ctx context.Context, handler SendFunc, transfer Transfer, x *tensor.Tensor) error {
	if handler == nil {
		return fmt.Errorf("the host has no Send handler for key %q", transfer.Key)
	}
	x = x.Clone()
	if _, err := aside.Do(ctx, "the handler", func() (struct{}, error) { return struct{}{}, handler(ctx, transfer, x) }); err != nil {
		return fmt.Errorf("sending %q: %w", transfer.Key, err)
	}
	return nil
}

func recvFromHost(ctx context.Context, handler RecvFunc, transfer Transfer) (*tensor.Tensor, error) {
	if handler == nil {
		return nil, fmt.Errorf("the host has no Recv handler for key %q", transfer.Key)
	}
	x, err := aside.Do(ctx, "the handler", func() (*tensor.Tensor, error) { return handler(ctx, transfer) })
	if err != nil {
		return nil, fmt.Errorf("receiving %q: %w", transfer.Key, err)
	}
	if x == nil || !transfer.Type.WithDType(storageOf(transfer.Type)).Admits(x) {
		return nil, fmt.Errorf("receiving %q: the handler gave %v, want %v", transfer.Key, x, transfer.Type)
	}
	return x.Clone(), nil
}
