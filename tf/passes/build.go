package passes

import (
	"slices"
	"strings"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

// spellOut makes an optional attribute of a new op present, as TensorFlow's builders do.
func spellOut(b *builder.Builder, op ir.Op, name string, value ir.Attribute) {
	if b.Err() == nil {
		if err := op.SetAttr(name, value); err != nil {
			b.Fail(err)
		}
	}
}

// copyAnnotations gives an op the device of another, and its attributes that begin with
// an underscore, except for those that it has fields for.
func copyAnnotations(from, to ir.Op) {
	kept := slices.DeleteFunc(slices.Concat(from.InherentAttrs(), from.ExtraAttrs()), func(attr ir.NamedAttr) bool {
		return to.Info().HasAttr(attr.Name) || attr.Name != "device" && !strings.HasPrefix(attr.Name, "_")
	})
	to.SetExtraAttrs(ir.Dict(kept...))
}

// at makes b build before op, at its location.
func at(b *builder.Builder, op ir.Op) {
	ir.LookAhead(op)
	b.SetBefore(op)
	b.SetLoc(op.Loc())
}

func cast(b *builder.Builder, x *ir.Value, t *ir.Type) *ir.Value {
	op := builder.Create(b, &tf.CastOp{X: x}, t)
	spellOut(b, op, "Truncate", ir.BoolAttr(false))
	return op.Y
}

func yield(b *builder.Builder, values ...*ir.Value) { builder.Create(b, &tf.YieldOp{Operands: values}) }

func constant(b *builder.Builder, t *tensor.Tensor) *ir.Value { return denseConstant(b, ir.Dense(t)) }

func denseConstant(b *builder.Builder, value *ir.DenseAttr) *ir.Value {
	return builder.Create(b, &tf.ConstOp{Value: value}).Output
}

func readVariable(b *builder.Builder, handle *ir.Value, t *ir.Type) *ir.Value {
	return builder.Create(b, &tf.ReadVariableOp{Resource: handle}, t).Value
}

func assignVariable(b *builder.Builder, handle, value *ir.Value) *tf.AssignVariableOp {
	return builder.Create(b, &tf.AssignVariableOp{Assignment: tf.Assignment{Resource: handle, Value: value}})
}

func scalar(b *builder.Builder, n int) *ir.Value { return constant(b, tensor.Scalar(int32(n))) }

func vector(b *builder.Builder, ints ...int) *ir.Value {
	return constant(b, tensor.FromInts(tensor.I32, ints, len(ints)))
}

func reshape(b *builder.Builder, x *ir.Value, dims ...int) *ir.Value {
	return builder.Create(b, &tf.ReshapeOp{Tensor: x, Shape: vector(b, dims...)}, x.Type().WithDims(dims...)).Output
}

func add(b *builder.Builder, x *ir.Value, n int) *ir.Value {
	return builder.Create(b, &tf.AddV2Op{Binary: tf.Binary{X: x, Y: scalar(b, n)}}).Z
}

func is[T ir.Op](op ir.Op) bool {
	_, ok := op.(T)
	return ok
}
