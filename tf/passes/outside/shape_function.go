package outside

import (
	"errors"
	"fmt"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf"
)

// A shape function computes what the host does in one round trip. TensorFlow infers the
// shapes of the results from it, and never runs it.

const shapeFunctionName = "host_func"

// shapeModule returns the text of a module with the shape function of a group. It takes the
// inputs, and then whatever else the group uses that is not transferred.
func shapeModule(outer *builder.Builder, group *ir.Region, trip roundTrip) string {
	b := builder.NewFunc(shapeFunctionName)
	b.SetLoc(group.Entry().First().Loc())
	var copies ir.Mapping
	for _, v := range trip.inputs {
		copies.Set(v, b.Arg(v.Type()))
	}
	for op := range group.Entry().Ops() {
		for _, v := range ir.Inputs(op) {
			if copies.Get(v) == v {
				copies.Set(v, b.Arg(v.Type()))
			}
		}
		b.Insert(ir.Clone(op, &copies))
	}
	results := make([]*ir.Value, len(trip.outputs))
	for i, v := range trip.outputs {
		results[i] = copies.Get(v)
	}
	fn, err := b.Finish(results...)
	if err != nil {
		outer.Fail(err)
		return ""
	}
	return ir.Text(ir.NewModule(fn))
}

// shapeGraph returns the shape function of a transfer, in the form that a GraphDef holds:
// it receives its inputs and sends its results, as the host half does.
func shapeGraph(op *tf.XlaHostComputeMlirOp) (*ir.FuncOp, error) {
	// The function may call others, which are not in its module.
	module, err := ir.Source{File: "host_mlir_module", Text: []byte(op.HostModule)}.ParseUnverified()
	if err != nil {
		return nil, err
	}
	fn, ok := module.Func(shapeFunctionName)
	if !ok || len(fn.Body.Blocks()) != 1 {
		return nil, errors.New("host_mlir_module must have a function @" + shapeFunctionName + " of one block")
	}
	if err := ir.VerifyLocal(fn); err != nil {
		return nil, err
	}
	body := fn.Body.Entry()
	if len(body.Args()) < len(op.Inputs) || body.Last().NumOperands() != len(op.Outputs) {
		return nil, fmt.Errorf("@%s must take the %d inputs and return the %d outputs", fn.Name, len(op.Inputs), len(op.Outputs))
	}
	b, tpu := builder.New(nil), ir.NamedAttr{Name: "device_type", Value: ir.StringAttr("TPU")}
	b.SetLoc(fn.Loc())
	b.SetStart(body)
	key := programKey(b)
	for i, v := range create(b, &tf.XlaRecvAtHostOp{DynamicKey: key, HostEnd: tf.HostEnd{Key: op.SendKey}}, ir.TypesOf(op.Inputs), tpu).Outputs {
		body.Args()[i].ReplaceAllUsesWith(v)
	}
	b.SetBefore(body.Last())
	create(b, &tf.XlaSendFromHostOp{Inputs: body.Last().AllOperands(), DynamicKey: key, HostEnd: tf.HostEnd{Key: op.RecvKey}}, nil, tpu)
	ir.Detach(fn)
	return fn, b.Err()
}
