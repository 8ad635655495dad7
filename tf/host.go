package tf

import (
	"fmt"

	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
)

// The ops in this file exchange values with the host that runs a compiled program.
// legalize.Communication lowers them.

// XlaSendToHostOp sends Input to the host under Key.
type XlaSendToHostOp struct {
	ir.Operation
	Input *ir.Value
	Key   string `ir:"key"`
}

// XlaRecvFromHostOp receives a tensor of the given Shape from the host under Key.
type XlaRecvFromHostOp struct {
	ir.Operation
	Shape  ShapeAttr `ir:"shape"`
	Key    string    `ir:"key"`
	Output *ir.Value `ir:"result" tf:"Toutput"`
}

// XlaHostComputeMlirOp sends its inputs to the host under SendKey, and then receives
// its outputs under RecvKey.
type XlaHostComputeMlirOp struct {
	ir.Operation
	Inputs  []*ir.Value
	SendKey string `ir:"send_key"`
	RecvKey string `ir:"recv_key"`
	// HostModule is MLIR text from which TensorFlow infers the outputs' shapes.
	HostModule string `ir:"host_mlir_module,optional"`
	// ManualSharding makes every partition transfer its own values, not the first alone.
	ManualSharding bool        `ir:"manual_sharding,optional"`
	Outputs        []*ir.Value `ir:"result" tf:"Toutputs"`
}

// XlaHostComputeOp is the form of [XlaHostComputeMlirOp] that a GraphDef holds.
type XlaHostComputeOp struct {
	ir.Operation
	Inputs    []*ir.Value
	Ancestors []string    `ir:"ancestors"`
	Shapes    []ShapeAttr `ir:"shapes"`
	// ShapeGraph is a function from which TensorFlow infers the outputs' shapes.
	ShapeGraph ir.SymbolRef `ir:"shape_inference_graph,optional"`
	// Key stands in for an empty SendKey or RecvKey.
	Key            string      `ir:"key"`
	SendKey        string      `ir:"send_key,optional"`
	RecvKey        string      `ir:"recv_key,optional"`
	CostEstimateNs int         `ir:"cost_estimate_ns" default:"1000000"`
	Core           int         `ir:"tpu_core,optional"`
	Outputs        []*ir.Value `ir:"result" tf:"Toutputs"`
}

// TokenInputsAttr names the extra attribute that lists the nodes whose transfers come
// just before an op's. An [XlaSendToHostOp] or [XlaRecvFromHostOp] that has it is ready
// for export: its key ends in [SendKeySuffix] or [RecvKeySuffix].
const TokenInputsAttr = "_xla_token_input_nodes"

// The endings of the keys of single transfers that are ready for export.
const (
	SendKeySuffix = "_dtoh_0"
	RecvKeySuffix = "_htod_0"
)

var (
	_ = ir.Define[XlaHostComputeOp]("tf.XlaHostCompute", ir.ExplicitTypes)
	_ = ir.Define[XlaSendToHostOp]("tf.XlaSendToHost")
	_ = ir.Define[XlaRecvFromHostOp]("tf.XlaRecvFromHost", ir.ExplicitTypes)
	_ = ir.Define[XlaHostComputeMlirOp]("tf._XlaHostComputeMlir", ir.ExplicitTypes)
)

func (op *XlaRecvFromHostOp) Infer() ([]*ir.Type, error) {
	if t := op.Output.Type(); !t.IsTensor() {
		return nil, fmt.Errorf("the output must be a tensor, not %v", t)
	}
	return []*ir.Type{op.Shape.Of(op.Output.Type().Elem())}, nil
}

// threads returns those that an op may share its work among.
func threads(env *ir.Env) kernel.Threads { return kernel.ThreadsOf(env) }
