package export

import (
	"errors"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/pb"
)

// maxListed is the most elements that are written as numbers, for whoever reads a text
// graph. Larger constants are written as bytes.
const maxListed = 16

func constant(value *ir.DenseAttr) (*pb.Tensor, error) {
	dtype, err := pb.DataTypeOf(value.Type())
	if err != nil {
		return nil, err
	}
	if !value.Known() {
		return nil, errors.New("its elements are not in the file, or in no form that can be read")
	}
	message := &pb.Tensor{Dtype: dtype, TensorShape: shapeOf(shapeAttrOf(value.Type()))}
	elements := value.Stored()
	if elements.Len() > maxListed && elements.DType() != tensor.String {
		message.TensorContent = elements.Bytes()
	} else {
		listElements(message, elements)
	}
	return message, nil
}

// listElements puts the elements in the message's list for their dtype.
func listElements(message *pb.Tensor, t *tensor.Tensor) {
	switch t.DType() {
	case tensor.Bool:
		message.BoolVal = tensor.Data[bool](t)
	case tensor.I64:
		message.Int64Val = tensor.Data[int64](t)
	case tensor.U32:
		message.Uint32Val = tensor.Data[uint32](t)
	case tensor.U64:
		message.Uint64Val = tensor.Data[uint64](t)
	case tensor.F16, tensor.BF16:
		message.HalfVal = collect(t, func(i int) int32 { return int32(t.BitsAt(i)) })
	case tensor.F32:
		message.FloatVal = tensor.Data[float32](t)
	case tensor.F64:
		message.DoubleVal = tensor.Data[float64](t)
	case tensor.C64:
		for _, z := range tensor.Data[complex64](t) {
			message.ScomplexVal = append(message.ScomplexVal, real(z), imag(z))
		}
	case tensor.C128:
		for _, z := range tensor.Data[complex128](t) {
			message.DcomplexVal = append(message.DcomplexVal, real(z), imag(z))
		}
	case tensor.String:
		message.StringVal = collect(t, func(i int) []byte { return []byte(tensor.Data[string](t)[i]) })
	default:
		if t.DType().IsFloat() {
			message.Float8Val = t.Bytes()
		} else {
			message.IntVal = collect(t, func(i int) int32 { return int32(t.IntAt(i)) })
		}
	}
}

func collect[T any](t *tensor.Tensor, at func(i int) T) []T {
	items := make([]T, t.Len())
	for i := range items {
		items[i] = at(i)
	}
	return items
}
