package mhlo

import (
	"errors"
	"fmt"
	"strconv"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/fabric"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// The values of a [ChannelHandle]'s Type.
const (
	DeviceToDevice = 1
	DeviceToHost   = 2
	HostToDevice   = 3
)

// SendOp sends its inputs on a channel once Token is ready, and yields a token
// that waits for that. A host transfer goes to the [Host] of the run, and any other
// to a process of its [Grid], without waiting for that to receive it.
type SendOp struct {
	ir.Operation
	Inputs            []*ir.Value
	Token             *ir.Value
	Channel           ChannelHandle `ir:"channel_handle"`
	IsHostTransfer    bool          `ir:"is_host_transfer,optional"`
	SourceTargetPairs [][2]int      `ir:"source_target_pairs,optional"`
	Result            *ir.Value     `ir:"result"`
}

var _ = ir.Define[SendOp]("mhlo.send")

// SendToHost sends x to the handler that a [Host] has for key, and returns a token
// that waits for that. No other transfer of the program may use the channel.
func SendToHost(b *builder.Builder, x, token *ir.Value, key string, channel int) *ir.Value {
	op := builder.Create(b, &SendOp{Inputs: []*ir.Value{x}, Token: token, Channel: ChannelHandle{channel, DeviceToHost}, IsHostTransfer: true})
	op.SetExtraAttrs(ir.DictAttr{Rendezvous(DeviceToHost, key, 0)})
	return op.Result
}

func (op *SendOp) Infer() ([]*ir.Type, error) {
	if err := op.Channel.check(op.IsHostTransfer, DeviceToHost); err != nil {
		return nil, err
	}
	return oneOrError(Token, checkTransfer(op.Inputs, op.Token))
}

// Transfer describes input i of a host transfer.
func (op *SendOp) Transfer(i int) Transfer { return transferOf(op, op.Channel, i, op.Inputs[i]) }

func (op *SendOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if !op.IsHostTransfer {
		member, route, isSource, err := deviceRoute(env, op.Channel, op.SourceTargetPairs, 0)
		if isSource {
			err = member.Send(env, route, mapped(in[:len(op.Inputs)], (*tensor.Tensor).Clone))
		}
		return oneOrError(tokenValue, err)
	}
	for i, x := range in[:len(op.Inputs)] {
		if err := op.toHost(env, op.Transfer(i), x); err != nil {
			return nil, err
		}
	}
	return one(tokenValue)
}

// RecvOp receives values from a channel once Token is ready, and also yields a
// token that waits for that. A host transfer comes from the [Host] of the run, and
// any other from a process of its [Grid]. Whoever is the target of no pair gets zeros.
type RecvOp struct {
	ir.Operation
	Token             *ir.Value
	Channel           ChannelHandle `ir:"channel_handle"`
	IsHostTransfer    bool          `ir:"is_host_transfer,optional"`
	SourceTargetPairs [][2]int      `ir:"source_target_pairs,optional"`
	Values            []*ir.Value   `ir:"result"`
	Done              *ir.Value     `ir:"result"`
}

var _ = ir.Define[RecvOp]("mhlo.recv", ir.ExplicitTypes)

// RecvFromHost returns a value of type t from the handler that a [Host] has for
// key, and a token that waits for it. No other transfer may use the channel.
func RecvFromHost(b *builder.Builder, t *ir.Type, token *ir.Value, key string, channel int) (x, done *ir.Value) {
	op := builder.Create(b, &RecvOp{Token: token, Channel: ChannelHandle{channel, HostToDevice}, IsHostTransfer: true}, t, Token)
	op.SetExtraAttrs(ir.DictAttr{Rendezvous(HostToDevice, key, 0)})
	return itemOr(op.Values, 0, nil), op.Done
}

func (op *RecvOp) Verify() error {
	if err := op.Channel.check(op.IsHostTransfer, HostToDevice); err != nil {
		return err
	}
	return checkTransfer(op.Values, op.Token, op.Done)
}

func (op *RecvOp) Eval(env *ir.Env, _ []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if !op.IsHostTransfer {
		member, route, isTarget, err := deviceRoute(env, op.Channel, op.SourceTargetPairs, 1)
		switch {
		case err != nil:
			return nil, err
		case isTarget:
			values, err := member.Receive(env.Context(), placeOf(op), route)
			return append(values, tokenValue), err
		}
	}
	return receiveEach(op.Values, func(i int, v *ir.Value) (*tensor.Tensor, error) {
		if op.IsHostTransfer {
			return op.fromHost(env.Context(), transferOf(op, op.Channel, i, v))
		}
		if !v.Type().Static() {
			return nil, fmt.Errorf("there is no source to give %v a shape", v.Type())
		}
		return tensor.Zeros(storageOf(v.Type()), v.Type().Dims()...), nil
	})
}

// receiveEach returns what receive gives for each value, and then a token.
func receiveEach(values []*ir.Value, receive func(i int, v *ir.Value) (*tensor.Tensor, error)) ([]*tensor.Tensor, error) {
	out := make([]*tensor.Tensor, len(values), len(values)+1)
	for i, v := range values {
		var err error
		if out[i], err = receive(i, v); err != nil {
			return nil, err
		}
	}
	return append(out, tokenValue), nil
}

// deviceRoute is [process.route] for a transfer between devices. Without pairs, the
// channel is one queue for the whole grid.
func deviceRoute(env *ir.Env, channel ChannelHandle, pairs [][2]int, side int) (*fabric.Member, fabric.Route, bool, error) {
	p := processOf(env.Context())
	switch {
	case p.member == nil:
		return nil, fabric.Route{}, false, errors.New("a transfer between devices can be run only under mhlo.RunGrid")
	case len(pairs) == 0:
		return p.member, fabric.Route{Topic: strconv.Itoa(channel.Handle), From: fabric.Anybody, To: fabric.Anybody}, true, nil
	}
	route, found, err := p.route("", channel, pairs, side)
	return p.member, route, found, err
}

func (c ChannelHandle) check(isHostTransfer bool, hostType int) error {
	want := DeviceToDevice
	if isHostTransfer {
		want = hostType
	}
	if c.Type != want {
		return fmt.Errorf("the channel has type %d, want %d when is_host_transfer is %v", c.Type, want, isHostTransfer)
	}
	return nil
}

func checkTransfer(values []*ir.Value, tokens ...*ir.Value) error {
	for i, v := range values {
		if !v.Type().IsTensor() {
			return fmt.Errorf("value %d has type %v, want a tensor", i, v.Type())
		}
	}
	return checkTokens(tokens...)
}

// InfeedOp reads values from the Infeed handler of the run's [Host] once Token is ready, and
// also yields a token that waits for that.
type InfeedOp struct {
	ir.Operation
	Token  *ir.Value
	Config string      `ir:"infeed_config,optional"`
	Layout [][]int     `ir:"layout,optional,list"` // for each value, its dimensions from the fastest varying
	Values []*ir.Value `ir:"result"`
	Done   *ir.Value   `ir:"result"`
}

var _ = ir.Define[InfeedOp]("mhlo.infeed", ir.ExplicitTypes)

// Infeed returns values of the given types from the input queue, and a token that
// waits for them.
func Infeed(b *builder.Builder, token *ir.Value, types ...*ir.Type) (values []*ir.Value, done *ir.Value) {
	results := resultsOf(builder.Create(b, &InfeedOp{Token: token}, append(slices.Clip(types), Token)...), len(types)+1)
	return results[:len(types)], results[len(types)]
}

func (op *InfeedOp) Verify() error {
	if op.Layout != nil && len(op.Layout) != len(op.Values) {
		return fmt.Errorf("layout count is %d, want %d", len(op.Layout), len(op.Values))
	}
	return checkTransfer(op.Values, op.Token, op.Done)
}

func (op *InfeedOp) Eval(env *ir.Env, _ []*tensor.Tensor) ([]*tensor.Tensor, error) {
	host := hostOf(env.Context())
	if host.Infeed == nil {
		return nil, errors.New("the host has no Infeed handler")
	}
	return receiveEach(op.Values, func(i int, v *ir.Value) (*tensor.Tensor, error) {
		return recvFromHost(env.Context(), host.Infeed, Transfer{op.Config, i, v.Type()})
	})
}

// OutfeedOp writes its inputs to the Outfeed handler of the run's [Host] once Token is ready,
// and yields a token that waits for that.
type OutfeedOp struct {
	ir.Operation
	Inputs []*ir.Value
	Token  *ir.Value
	Config string    `ir:"outfeed_config,optional"`
	Result *ir.Value `ir:"result"`
}

var _ = ir.Define[OutfeedOp]("mhlo.outfeed")

// Outfeed writes the values to the output queue, and returns a token that waits for that.
func Outfeed(b *builder.Builder, token *ir.Value, values ...*ir.Value) *ir.Value {
	return builder.Create(b, &OutfeedOp{Inputs: values, Token: token}).Result
}

func (op *OutfeedOp) Infer() ([]*ir.Type, error) {
	return oneOrError(Token, checkTransfer(op.Inputs, op.Token))
}

func (op *OutfeedOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	host := hostOf(env.Context())
	if host.Outfeed == nil {
		return nil, errors.New("the host has no Outfeed handler")
	}
	for i, v := range op.Inputs {
		if err := sendToHost(env.Context(), host.Outfeed, Transfer{op.Config, i, v.Type()}, in[i]); err != nil {
			return nil, err
		}
	}
	return one(tokenValue)
}
