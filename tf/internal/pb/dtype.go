package pb

import "github.com/tfir/tfir/tensor"

// refOffset separates a type from the type of references to it.
const refOffset = DataType_DT_FLOAT_REF - DataType_DT_FLOAT

var storage = map[DataType]tensor.DType{
	DataType_DT_BOOL:               tensor.Bool,
	DataType_DT_INT4:               tensor.I4,
	DataType_DT_INT8:               tensor.I8,
	DataType_DT_INT16:              tensor.I16,
	DataType_DT_INT32:              tensor.I32,
	DataType_DT_INT64:              tensor.I64,
	DataType_DT_UINT4:              tensor.U4,
	DataType_DT_UINT8:              tensor.U8,
	DataType_DT_UINT16:             tensor.U16,
	DataType_DT_UINT32:             tensor.U32,
	DataType_DT_UINT64:             tensor.U64,
	DataType_DT_QINT8:              tensor.I8,
	DataType_DT_QINT16:             tensor.I16,
	DataType_DT_QINT32:             tensor.I32,
	DataType_DT_QUINT8:             tensor.U8,
	DataType_DT_QUINT16:            tensor.U16,
	DataType_DT_FLOAT8_E4M3FN:      tensor.F8E4M3FN,
	DataType_DT_FLOAT8_E4M3FNUZ:    tensor.F8E4M3FNUZ,
	DataType_DT_FLOAT8_E4M3B11FNUZ: tensor.F8E4M3B11FNUZ,
	DataType_DT_FLOAT8_E5M2:        tensor.F8E5M2,
	DataType_DT_FLOAT8_E5M2FNUZ:    tensor.F8E5M2FNUZ,
	DataType_DT_HALF:               tensor.F16,
	DataType_DT_BFLOAT16:           tensor.BF16,
	DataType_DT_FLOAT:              tensor.F32,
	DataType_DT_DOUBLE:             tensor.F64,
	DataType_DT_COMPLEX64:          tensor.C64,
	DataType_DT_COMPLEX128:         tensor.C128,
	DataType_DT_STRING:             tensor.String,
}

// Base returns the type that a reference type refers to, and any other unchanged.
func (d DataType) Base() DataType {
	if d > refOffset {
		return d - refOffset
	}
	return d
}

// Storage returns the dtype of a tensor that holds d's elements. It is
// [tensor.Invalid] for resources, variants and numbers that name no type.
func (d DataType) Storage() tensor.DType { return storage[d.Base()] }

// Dims returns the dimensions, with -1 for one that is unknown.
func (s *Shape) Dims() tensor.Shape {
	dims := make(tensor.Shape, len(s.GetDim()))
	for i, dim := range s.GetDim() {
		dims[i] = int(max(dim.GetSize(), -1))
	}
	return dims
}
