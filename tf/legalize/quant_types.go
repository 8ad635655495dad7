package legalize

import (
	"context"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/ordered"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf"
)

var _ = rewrite.Register(ConvertQuantTypes(), "replace qint and quint types by the integers that store them")

// ConvertQuantTypes returns the pass "convert-tf-quant-types". It gives each value of
// a [tf.QuantizedType] the integer type that stores it, in signatures and regions too.
// The Uniform ops, which TensorFlow defines on quantized types alone, keep theirs
// behind casts.
func ConvertQuantTypes() rewrite.Pass {
	return rewrite.NewPass("convert-tf-quant-types", func(_ context.Context, fn *ir.FuncOp) error { return convertQuantTypes(fn) })
}

func convertQuantTypes(fn *ir.FuncOp) error {
	var uniform []ir.Op
	for op := range ir.Walk(fn) {
		if isUniform(op) {
			uniform = append(uniform, op)
		}
	}
	f := fences{b: builder.New(nil), kept: &ordered.Set[*ir.Value]{}}
	for _, op := range uniform {
		f.castOperands(op)
	}
	for _, op := range uniform {
		f.castResult(op)
	}
	if err := f.b.Err(); err != nil {
		return err
	}
	for op := range ir.Walk(fn) {
		for _, v := range definedBy(op) {
			if isQuantized(v) && !f.kept.Has(v) {
				v.SetType(tf.Stored(v.Type()))
			}
		}
		if constant, ok := op.(*tf.ConstOp); ok {
			value, err := retyped(constant.Value, tf.Stored(constant.Value.Type()))
			if err != nil {
				return ir.Blame(op, err)
			}
			constant.Value = value
		}
	}
	fn.Type = storedSignature(fn)
	return nil
}

// definedBy returns op's results and the arguments of its blocks.
func definedBy(op ir.Op) []*ir.Value {
	values := slices.Clip(op.AllResults())
	for _, region := range op.AllRegions() {
		for _, block := range region.Blocks() {
			values = append(values, block.Args()...)
		}
	}
	return values
}

// retyped returns the stored integers of a constant under another type.
func retyped(value *ir.DenseAttr, t *ir.Type) (*ir.DenseAttr, error) {
	if value.Type() == t || !value.Known() {
		return value, nil
	}
	return ir.DenseOf(t, value.Stored())
}

func isQuantized(v *ir.Value) bool { return tf.Stored(v.Type()) != v.Type() }

// isStorageCast reports whether op casts between a quantized type and its storage.
func isStorageCast(op ir.Op) bool {
	cast, ok := op.(*tf.CastOp)
	return ok && isQuantized(cast.X) != isQuantized(cast.Y) && tf.Stored(cast.X.Type()) == tf.Stored(cast.Y.Type())
}

// fences puts casts around the Uniform ops, and notes the values between the two.
type fences struct {
	b    *builder.Builder
	kept *ordered.Set[*ir.Value]
}

func (f fences) castOperands(op ir.Op) {
	f.b.SetBefore(op)
	f.b.SetLoc(op.Loc())
	for i, v := range op.AllOperands() {
		if !isQuantized(v) || f.kept.Has(v) {
			continue
		}
		if !isStorageCast(v.Def()) || !allUsers(v, isUniform) {
			v = f.cast(v, v.Type())
			op.UseAt(i).Set(v)
		}
		f.kept.Add(v)
	}
}

func (f fences) castResult(op ir.Op) {
	result := op.ResultAt(0)
	f.kept.Add(result)
	if !isQuantized(result) || !result.Unused() && allUsers(result, isStorageCast) {
		return
	}
	var uses []*ir.Use
	for use := range result.Uses() {
		if !isStorageCast(use.User()) {
			uses = append(uses, use)
		}
	}
	f.b.SetAfter(op)
	f.b.SetLoc(op.Loc())
	stored := f.cast(result, tf.Stored(result.Type()))
	for _, use := range uses {
		use.Set(stored)
	}
}

func (f fences) cast(v *ir.Value, to *ir.Type) *ir.Value {
	op := builder.Create(f.b, &tf.CastOp{X: v}, to)
	f.b.Fail(op.SetAttr("Truncate", ir.BoolAttr(false)))
	return op.Y
}

func allUsers(v *ir.Value, test func(ir.Op) bool) bool {
	for use := range v.Uses() {
		if !test(use.User()) {
			return false
		}
	}
	return true
}
