package tensor

import (
	"fmt"
	"reflect"
)

// DType is the type of a tensor's elements.
type DType uint8

// The element types. Those narrower than a byte take one byte each: integers
// are stored as their value, floats as their bit pattern in a uint8.
const (
	Invalid DType = iota
	Bool
	I2
	I4
	I8
	I16
	I32
	I64
	Index // MLIR's type for sizes, stored as int64
	U2
	U4
	U8
	U16
	U32
	U64
	F4E2M1FN
	F6E2M3FN
	F6E3M2FN
	F8E3M4
	F8E4M3
	F8E4M3FN
	F8E4M3FNUZ
	F8E4M3B11FNUZ
	F8E5M2
	F8E5M2FNUZ
	F8E8M0FNU
	F16
	BF16
	F32
	F64
	C64
	C128
	String
	Tuple // each element is itself a *Tensor

	numDTypes
)

// Element lists the Go types in which elements are stored.
type Element interface {
	bool | int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 |
		Float16 | BFloat16 | float32 | float64 | complex64 | complex128 | string | *Tensor
}

type dtypeInfo struct {
	name    string
	bits    int
	storage DType // the widest dtype that has the same Go type
	goType  reflect.Type
	size    int // of goType
}

func describe[T Element](name string, bits int) dtypeInfo {
	return dtypeInfo{name, bits, DTypeOf[T](), reflect.TypeFor[T](), int(reflect.TypeFor[T]().Size())}
}

var dtypes = [numDTypes]dtypeInfo{
	Invalid:       {name: "invalid", goType: reflect.TypeFor[struct{}]()},
	Bool:          describe[bool]("bool", 1),
	I2:            describe[int8]("i2", 2),
	I4:            describe[int8]("i4", 4),
	I8:            describe[int8]("i8", 8),
	I16:           describe[int16]("i16", 16),
	I32:           describe[int32]("i32", 32),
	I64:           describe[int64]("i64", 64),
	Index:         describe[int64]("index", 64),
	U2:            describe[uint8]("ui2", 2),
	U4:            describe[uint8]("ui4", 4),
	U8:            describe[uint8]("ui8", 8),
	U16:           describe[uint16]("ui16", 16),
	U32:           describe[uint32]("ui32", 32),
	U64:           describe[uint64]("ui64", 64),
	F4E2M1FN:      describe[uint8]("f4E2M1FN", 4),
	F6E2M3FN:      describe[uint8]("f6E2M3FN", 6),
	F6E3M2FN:      describe[uint8]("f6E3M2FN", 6),
	F8E3M4:        describe[uint8]("f8E3M4", 8),
	F8E4M3:        describe[uint8]("f8E4M3", 8),
	F8E4M3FN:      describe[uint8]("f8E4M3FN", 8),
	F8E4M3FNUZ:    describe[uint8]("f8E4M3FNUZ", 8),
	F8E4M3B11FNUZ: describe[uint8]("f8E4M3B11FNUZ", 8),
	F8E5M2:        describe[uint8]("f8E5M2", 8),
	F8E5M2FNUZ:    describe[uint8]("f8E5M2FNUZ", 8),
	F8E8M0FNU:     describe[uint8]("f8E8M0FNU", 8),
	F16:           describe[Float16]("f16", 16),
	BF16:          describe[BFloat16]("bf16", 16),
	F32:           describe[float32]("f32", 32),
	F64:           describe[float64]("f64", 64),
	C64:           describe[complex64]("complex<f32>", 64),
	C128:          describe[complex128]("complex<f64>", 128),
	String:        describe[string]("string", 0),
	Tuple:         describe[*Tensor]("tuple", 0),
}

// DTypes returns every valid element type.
func DTypes() []DType {
	all := make([]DType, 0, numDTypes)
	for d := Invalid + 1; d < numDTypes; d++ {
		all = append(all, d)
	}
	return all
}

// DTypeOf returns the element type that a slice of T has.
func DTypeOf[T Element]() DType {
	switch any((*T)(nil)).(type) {
	case *float32:
		return F32
	case *float64:
		return F64
	case *bool:
		return Bool
	case *int8:
		return I8
	case *int16:
		return I16
	case *int32:
		return I32
	case *int64:
		return I64
	case *uint8:
		return U8
	case *uint16:
		return U16
	case *uint32:
		return U32
	case *uint64:
		return U64
	case *Float16:
		return F16
	case *BFloat16:
		return BF16
	case *complex64:
		return C64
	case *complex128:
		return C128
	case *string:
		return String
	default:
		return Tuple
	}
}

// String returns MLIR's name for a number type, else "bool", "string" or "tuple".
func (d DType) String() string {
	if d >= numDTypes {
		return fmt.Sprintf("DType(%d)", uint8(d))
	}
	return dtypes[d].name
}

// Bits returns the width of a number or bool, and 0 for other types.
func (d DType) Bits() int { return dtypes[d].bits }

// Size returns the bytes that one element takes in memory.
func (d DType) Size() int { return dtypes[d].size }

// Storage returns the dtype whose Go type holds d's elements: I8 for I4, U8 for
// the small floats, I64 for Index, and d itself for most.
func (d DType) Storage() DType { return dtypes[d].storage }

// IsSigned reports whether d is a signed integer type.
func (d DType) IsSigned() bool { return I2 <= d && d <= Index }

// IsUnsigned reports whether d is an unsigned integer type. Bool is not one.
func (d DType) IsUnsigned() bool { return U2 <= d && d <= U64 }

// IsInteger reports whether d is a signed or unsigned integer type.
func (d DType) IsInteger() bool { return I2 <= d && d <= U64 }

// IsFloat reports whether d is a real floating-point type.
func (d DType) IsFloat() bool { return F4E2M1FN <= d && d <= F64 }

// IsComplex reports whether d is a complex type.
func (d DType) IsComplex() bool { return d == C64 || d == C128 }

// IsPlain reports whether elements are plain bytes: a bool or a number.
func (d DType) IsPlain() bool { return Bool <= d && d <= C128 }

// Real returns the type of a complex type's parts, and any other type unchanged.
func (d DType) Real() DType {
	switch d {
	case C64:
		return F32
	case C128:
		return F64
	}
	return d
}
