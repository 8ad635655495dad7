package pb

import (
	"fmt"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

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

var customElements = map[DataType]*ir.Type{
	DataType_DT_RESOURCE: tf.Resource(),
	DataType_DT_VARIANT:  tf.Variant(),
	DataType_DT_QINT8:    tf.QInt8,
	DataType_DT_QINT16:   tf.QInt16,
	DataType_DT_QINT32:   tf.QInt32,
	DataType_DT_QUINT8:   tf.QUInt8,
	DataType_DT_QUINT16:  tf.QUInt16,
}

// Element returns the element type for d. A reference has the type of its value.
func (d DataType) Element() (*ir.Type, error) {
	if custom := customElements[d.Base()]; custom != nil {
		return custom, nil
	}
	if d.Storage() == tensor.Invalid {
		return nil, fmt.Errorf("data type %v is not supported", d)
	}
	return ir.Scalar(d.Storage()), nil
}

var dataTypes = func() map[*ir.Type]DataType {
	byElement := map[*ir.Type]DataType{}
	for number := range DataType_name {
		if elem, err := DataType(number).Element(); err == nil {
			byElement[elem] = DataType(number).Base()
		}
	}
	return byElement
}()

// DataTypeOf is the inverse of [DataType.Element], for a type or a tensor of it.
func DataTypeOf(t *ir.Type) (DataType, error) {
	elem := t.Elem()
	if ref, ok := elem.Def().(tf.RefType); ok {
		elem = ref.Elem
	}
	if handle, ok := elem.Def().(tf.HandleType); ok {
		elem = ir.Custom(tf.HandleType{Variant: handle.Variant})
	}
	d, ok := dataTypes[elem]
	if !ok {
		return 0, fmt.Errorf("TensorFlow has no data type for %v", t)
	}
	return d, nil
}

// Dims returns the dimensions, with -1 for one that is unknown.
func (s *Shape) Dims() tensor.Shape {
	dims := make(tensor.Shape, len(s.GetDim()))
	for i, dim := range s.GetDim() {
		dims[i] = int(max(dim.GetSize(), -1))
	}
	return dims
}
