package tf

import (
	"errors"
	"fmt"

	"github.com/tfir/tfir/internal/hostlink"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// The ops in this file are the host's ends of the transfers in host.go. They run in one
// region of a tf_device.parallel_execute, and the other ends in another. A device
// ordinal is the number of the core at the other end.

// HostEnd has the attributes that the host's ends of transfers share.
type HostEnd struct {
	Key        string `ir:"key"`
	DeviceType string `ir:"device_type" default:"TPU"`
}

// XlaRecvAtHostOp yields the values that a core sends under Key.
type XlaRecvAtHostOp struct {
	ir.Operation
	DynamicKey *ir.Value
	HostEnd
	DeviceOrdinal int         `ir:"device_ordinal"`
	Outputs       []*ir.Value `ir:"result" tf:"Toutputs"`
}

// XlaRecvAtHostV2Op is [XlaRecvAtHostOp] with an operand for the ordinal.
type XlaRecvAtHostV2Op struct {
	ir.Operation
	DynamicKey, DeviceOrdinal *ir.Value
	HostEnd
	Outputs []*ir.Value `ir:"result" tf:"Toutputs"`
}

// XlaSendFromHostOp sends Inputs to a core under Key, without waiting for it.
type XlaSendFromHostOp struct {
	ir.Operation
	Inputs     []*ir.Value
	DynamicKey *ir.Value
	HostEnd
	DeviceOrdinal int `ir:"device_ordinal"`
}

// XlaSendFromHostV2Op is [XlaSendFromHostOp] with an operand for the ordinal.
type XlaSendFromHostV2Op struct {
	ir.Operation
	Inputs                    []*ir.Value
	DynamicKey, DeviceOrdinal *ir.Value
	HostEnd
}

// ProgramKeyPlaceholderOp stands for the DynamicKey of a program that is not compiled
// yet. Without a TPU the key has no meaning.
type ProgramKeyPlaceholderOp struct {
	ir.Operation
	Program *ir.Value `ir:"result" tf:"=string"`
}

var (
	_ = ir.Define[XlaRecvAtHostOp]("tf._XlaRecvAtHost", ir.ExplicitTypes)
	_ = ir.Define[XlaRecvAtHostV2Op]("tf._XlaRecvAtHostV2", ir.ExplicitTypes)
	_ = ir.Define[XlaSendFromHostOp]("tf._XlaSendFromHost")
	_ = ir.Define[XlaSendFromHostV2Op]("tf._XlaSendFromHostV2")
	_ = ir.Define[ProgramKeyPlaceholderOp]("tf._XlaCompileMlirPlaceholderProgramKey", ir.Pure)
)

func (op *XlaRecvAtHostOp) Eval(env *ir.Env, _ []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return op.receive(env, op, op.DeviceOrdinal)
}

func (op *XlaRecvAtHostV2Op) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	core, err := deviceOrdinal(in[1])
	if err != nil {
		return nil, err
	}
	return op.receive(env, op, core)
}

func (op *XlaSendFromHostOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return nil, op.send(env, in[:len(op.Inputs)], op.DeviceOrdinal)
}

func (op *XlaSendFromHostV2Op) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	core, err := deviceOrdinal(in[len(in)-1])
	if err != nil {
		return nil, err
	}
	return nil, op.send(env, in[:len(op.Inputs)], core)
}

func deviceOrdinal(t *tensor.Tensor) (int, error) {
	if t.DType() != tensor.I64 || t.Rank() != 0 {
		return 0, fmt.Errorf("the device ordinal is a %v, want a tensor<i64>", ir.TypeOf(t))
	}
	return int(t.IntAt(0)), nil
}

var errNoOtherHalf = errors.New("the host half of a cluster must run in a tf_device.parallel_execute, beside the compiled half")

func (h HostEnd) receive(env *ir.Env, op ir.Op, core int) ([]*tensor.Tensor, error) {
	link, linked := hostlink.From(env.Context())
	if !linked {
		return nil, errNoOtherHalf
	}
	out := make([]*tensor.Tensor, op.NumResults())
	for i := range out {
		var err error
		channel := hostlink.Channel{Key: h.Key, Index: i, Core: core, ToHost: true}
		if out[i], err = link.Receive(env.Context(), channel, func() string { return ir.Place(op) }); err != nil {
			return nil, err
		}
	}
	return out, nil
}

func (h HostEnd) send(env *ir.Env, values []*tensor.Tensor, core int) error {
	link, linked := hostlink.From(env.Context())
	if !linked {
		return errNoOtherHalf
	}
	for i, x := range values {
		if err := link.Send(env, hostlink.Channel{Key: h.Key, Index: i, Core: core}, x); err != nil {
			return err
		}
	}
	return nil
}
