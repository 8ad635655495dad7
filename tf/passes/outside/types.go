package outside

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

func isString(t *ir.Type) bool { return t.IsTensor() && t.DType() == tensor.String }

// subtypes returns the types of what a resource or variant holds, if they are known.
func subtypes(t *ir.Type) []*ir.Type {
	if !t.IsTensor() {
		return nil
	}
	handle, _ := t.Elem().Def().(tf.HandleType)
	return handle.Subtypes
}

// staysPut reports whether v cannot cross between device and host.
func staysPut(v *ir.Value) bool { return isString(v.Type()) || tf.IsResource(v.Type()) }

// isDynamic reports whether shape inference could tell more about v.
func isDynamic(v *ir.Value) bool { return isOpen(v.Type()) }

func isOpen(t *ir.Type) bool {
	if tf.IsResource(t) || tf.IsVariant(t) {
		return !t.Static() || len(subtypes(t)) == 0 || slices.ContainsFunc(subtypes(t), isOpen)
	}
	return t.IsTensor() && !t.Static()
}

func hasDynamicResults(op ir.Op) bool { return slices.ContainsFunc(op.AllResults(), isDynamic) }

// touches reports whether an operand or result of op has a type that is wanted.
func touches(op ir.Op, wanted func(*ir.Type) bool) bool {
	has := func(v *ir.Value) bool { return wanted(v.Type()) }
	return slices.ContainsFunc(op.AllOperands(), has) || slices.ContainsFunc(op.AllResults(), has)
}
