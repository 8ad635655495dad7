package outside

import (
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

// create is [builder.Create] with attributes that are written even if they have their
// default values, as TensorFlow writes them. One that is nil is left out.
func create[T ir.Op](b *builder.Builder, op T, types []*ir.Type, attrs ...ir.NamedAttr) T {
	builder.Create(b, op, types...)
	for i := 0; i < len(attrs) && b.Err() == nil; i++ {
		b.Fail(ir.Blame(op, op.SetAttr(attrs[i].Name, attrs[i].Value)))
	}
	return op
}

func programKey(b *builder.Builder) *ir.Value {
	return builder.Create(b, &tf.ProgramKeyPlaceholderOp{}, ir.Tensor(tensor.String, 3)).Program
}

// channelKey returns a key with the number of the next channel.
func (x *extractor) channelKey(format string) string { return fmt.Sprintf(format, x.channels) }

// recvAtHost returns the host's copies of values that the device sends.
func (x *extractor) recvAtHost(key string, values []*ir.Value) []*ir.Value {
	if x.ordinal != nil {
		return x.hostTransfer(&tf.XlaRecvAtHostV2Op{DynamicKey: x.key, DeviceOrdinal: x.ordinal, HostEnd: tf.HostEnd{Key: key}}, values)
	}
	return x.hostTransfer(&tf.XlaRecvAtHostOp{DynamicKey: x.key, HostEnd: tf.HostEnd{Key: key}}, values)
}

func (x *extractor) sendFromHost(key string, values []*ir.Value) {
	if x.ordinal != nil {
		x.hostTransfer(&tf.XlaSendFromHostV2Op{Inputs: values, DynamicKey: x.key, DeviceOrdinal: x.ordinal, HostEnd: tf.HostEnd{Key: key}}, nil)
	} else {
		x.hostTransfer(&tf.XlaSendFromHostOp{Inputs: values, DynamicKey: x.key, HostEnd: tf.HostEnd{Key: key}}, nil)
	}
}

func (x *extractor) hostTransfer(op ir.Op, resultsLike []*ir.Value) []*ir.Value {
	return create(x.Builder, op, ir.TypesOf(resultsLike),
		ir.NamedAttr{Name: "device_type", Value: x.cluster.Attr("_xla_compile_device_type")},
		ir.NamedAttr{Name: "_xla_has_host_transfer", Value: ir.BoolAttr(true)},
	).AllResults()
}

// roundTrip is what a group of marked ops exchanges with the device.
type roundTrip struct {
	last             ir.Op // of the group
	inputs, outputs  []*ir.Value
	sendKey, recvKey string
	shapeModule      string
}

// hostCompute creates the device's end of a round trip, and returns the device's copies
// of the outputs.
func (x *extractor) hostCompute(trip roundTrip) []*ir.Value {
	inputs, types := trip.inputs, ir.TypesOf(trip.outputs)
	if x.mapped {
		inputs = slices.Clone(inputs)
		for i, v := range inputs {
			inputs[i] = x.toShard(trip.last, v)
		}
		for i, t := range types {
			types[i] = x.shardType(trip.last, t)
		}
	}
	op := &tf.XlaHostComputeMlirOp{Inputs: inputs, SendKey: trip.sendKey, RecvKey: trip.recvKey, ManualSharding: x.mapped}
	outputs := create(x.Builder, op, types, ir.NamedAttr{Name: "host_mlir_module", Value: ir.StringAttr(trip.shapeModule)}).AllResults()
	for i := 0; x.mapped && i < len(outputs); i++ {
		full := trip.outputs[i].Type()
		outputs[i] = x.border(&tf.XlaSpmdShardToFullShapeOp{ManualSharding: x.manual(outputs[i]), FullShape: shapeOf(full)}, full)
	}
	return outputs
}

func shapeOf(t *ir.Type) tf.ShapeAttr { return tf.ShapeAttr{Ranked: t.Ranked(), Dims: t.Dims()} }

// toShard returns each core's shard of an input of the mapped op user.
func (x *extractor) toShard(user ir.Op, v *ir.Value) *ir.Value {
	var sharding ir.StringAttr
	explicit := false
	if v.Def() != nil {
		sharding, explicit = v.Def().Attr(shardingAttr).(ir.StringAttr)
	}
	switch {
	case !explicit:
		x.Fail(ir.Errorf(user, "each input of a mapped op must come from an op that has %s", shardingAttr))
	case x.sharding != "" && x.sharding != string(sharding):
		x.Fail(ir.Errorf(user, "all inputs of mapped ops must have the same %s", shardingAttr))
	}
	x.sharding = string(sharding)
	return x.border(&tf.XlaSpmdFullToShardShapeOp{ManualSharding: x.manual(v)}, x.shardType(user, v.Type()))
}

const shardingAttr = "_XlaSharding"

// shardType divides the first dimension of an input or result of the mapped op user.
func (x *extractor) shardType(user ir.Op, full *ir.Type) *ir.Type {
	if !full.IsTensor() || !full.Ranked() || full.Rank() == 0 || full.Dim(0) == ir.Dynamic || full.Dim(0)%x.cores != 0 {
		x.Fail(ir.Errorf(user, "the op is mapped, so the first dimension of %v must be known and divide among %d cores", full, x.cores))
		return full
	}
	return full.WithDims(append([]int{full.Dim(0) / x.cores}, full.Dims()[1:]...)...)
}

func (x *extractor) manual(input *ir.Value) tf.ManualSharding {
	return tf.ManualSharding{Forward: tf.Forward{Input: input}, Sharding: x.sharding}
}

func (x *extractor) border(op ir.Op, result *ir.Type) *ir.Value {
	create(x.Builder, op, []*ir.Type{result}, ir.NamedAttr{Name: "dim", Value: ir.Int(-1)}, ir.NamedAttr{Name: "unspecified_dims", Value: ir.ListAttr{}})
	return op.ResultAt(0)
}
