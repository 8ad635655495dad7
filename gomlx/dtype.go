package gomlx

import (
	"fmt"
	"reflect"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// tensorDTypes has the dtypes that both libraries can hold in Go memory.
var tensorDTypes = map[dtypes.DType]tensor.DType{
	dtypes.Bool: tensor.Bool,
	dtypes.Int2: tensor.I2, dtypes.Int4: tensor.I4, dtypes.Int8: tensor.I8,
	dtypes.Int16: tensor.I16, dtypes.Int32: tensor.I32, dtypes.Int64: tensor.I64,
	dtypes.Uint2: tensor.U2, dtypes.Uint4: tensor.U4, dtypes.Uint8: tensor.U8,
	dtypes.Uint16: tensor.U16, dtypes.Uint32: tensor.U32, dtypes.Uint64: tensor.U64,
	dtypes.Float16: tensor.F16, dtypes.BFloat16: tensor.BF16, dtypes.Float32: tensor.F32, dtypes.Float64: tensor.F64,
	dtypes.Complex64: tensor.C64, dtypes.Complex128: tensor.C128,
}

var computeDTypes = func() map[tensor.DType]dtypes.DType {
	inverse := map[tensor.DType]dtypes.DType{}
	for from, to := range tensorDTypes {
		inverse[to] = from
	}
	return inverse
}()

func tensorDType(dtype dtypes.DType) (tensor.DType, error) {
	if d, ok := tensorDTypes[dtype]; ok {
		return d, nil
	}
	return tensor.Invalid, fmt.Errorf("tfir: dtype %v: %w", dtype, compute.ErrNotImplemented)
}

// storageType returns the type of the tensor that a buffer of the shape holds. GoMLX
// packs integers that are narrower than a byte, so theirs is a vector of bytes.
func storageType(shape shapes.Shape) (*ir.Type, error) {
	dtype, err := tensorDType(shape.DType)
	switch {
	case err != nil:
		return nil, err
	case !shape.DType.IsPacked():
		return ir.Tensor(dtype, shape.Dimensions...), nil
	case shape.IsDynamic():
		return nil, fmt.Errorf("tfir: the packed shape %v has a dynamic axis: %w", shape, compute.ErrNotImplemented)
	}
	return ir.Tensor(tensor.U8, int(shape.ByteSize())), nil
}

// unpack returns the tensor of type t that bytes holds, low bits first.
func unpack(b *builder.Builder, bytes *ir.Value, t *ir.Type) *ir.Value {
	fields := mhlo.BitcastConvert(b, bytes, t.DType())
	flat := mhlo.Reshape(b, fields, fields.Type().Len())
	return mhlo.Reshape(b, mhlo.Slice(b, flat, []int{0}, []int{t.Len()}, nil), t.Dims()...)
}

// pack undoes [unpack].
func pack(b *builder.Builder, x *ir.Value) *ir.Value {
	n, perByte := x.Type().Len(), 8/x.Type().DType().Bits()
	bytes := (n + perByte - 1) / perByte
	whole := mhlo.Pad(b, mhlo.Reshape(b, x, n), scalarLike(b, x, 0), []int{0}, []int{bytes*perByte - n}, []int{0})
	return mhlo.BitcastConvert(b, mhlo.Reshape(b, whole, bytes, perByte), tensor.U8)
}

// flatBytes returns the dtype and the memory of a slice of numbers.
func flatBytes(flat any) (dtypes.DType, []byte, error) {
	v := reflect.ValueOf(flat)
	if v.Kind() == reflect.Slice {
		if dtype := dtypes.FromGoType(v.Type().Elem()); dtype != dtypes.InvalidDType {
			return dtype, dtypes.UnsafeSliceFromBytes[byte](v.UnsafePointer(), v.Len()*dtype.Size()), nil
		}
	}
	return dtypes.InvalidDType, nil, fmt.Errorf("tfir: flat data is a %T, want a slice of numbers or bools", flat)
}

// widen returns x in f32 if it is a narrower float, so that sums keep their precision
// and get native code.
func widen(b *builder.Builder, x *ir.Value) *ir.Value {
	if dtype := x.Type().DType(); dtype.IsFloat() && dtype.Bits() < 32 {
		return mhlo.Convert(b, x, tensor.F32)
	}
	return x
}

func convertLike(b *builder.Builder, x, like *ir.Value) *ir.Value {
	return mhlo.Convert(b, x, like.Type().DType())
}

func scalarLike(b *builder.Builder, like *ir.Value, value float64) *ir.Value {
	return mhlo.Full(b, like.Type().WithDims(), value)
}
