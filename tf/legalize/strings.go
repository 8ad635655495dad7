package legalize

import (
	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

// takesStrings reports whether op's lowering serves for strings as it does for numbers.
func takesStrings(op ir.Op) bool {
	switch op.(type) {
	case *tf.AddOp, *tf.AddV2Op:
		return true
	}
	return movesAnyElements(op)
}

// addOrJoin is TensorFlow's addition, which joins strings.
func addOrJoin(b *builder.Builder, x, y *ir.Value) *ir.Value {
	if x.Type().DType() == tensor.String {
		return builder.Create(b, &tf.StringJoinOp{Inputs: []*ir.Value{x, y}}).Output
	}
	return mhlo.Add(b, x, y)
}
