package portable

import (
	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// reinterpretOp sees the bytes of its operand as another type, such as complex numbers as pairs.
type reinterpretOp struct {
	ir.Operation
	Operand *ir.Value
	Result  *ir.Value `ir:"result"`
}

var _ = ir.Define[reinterpretOp]("executor.reinterpret", ir.Pure|ir.ExplicitTypes)

// Reinterpret returns x as a static type of as many bytes. It takes no step of a run.
func Reinterpret(b *builder.Builder, x *ir.Value, dtype tensor.DType, dims ...int) *ir.Value {
	if earlier, ok := x.Def().(*reinterpretOp); ok {
		x = earlier.Operand
	}
	if x.Type().DType() == dtype {
		return mhlo.Reshape(b, x, dims...)
	}
	return builder.Create(b, &reinterpretOp{Operand: x}, ir.Tensor(dtype, dims...)).Result
}

func (op *reinterpretOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	out, err := tensor.FromBytes(op.Result.Type().DType(), in[0].Bytes(), op.Result.Type().Dims()...)
	return []*tensor.Tensor{out}, err
}
