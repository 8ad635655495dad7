package bytecode

import (
	"github.com/tfir/tfir/internal/hostmemory"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// This file has the encodings that the builtin dialect shares with those that mirror it.

// ListAttr reads a list of attributes.
func (d *Decoder) ListAttr() ir.Attribute { return ir.ListAttr(List(d, d.Attr)) }

// DictAttr reads pairs of a name and a value.
func (d *Decoder) DictAttr() ir.Attribute {
	return ir.Dict(List(d, func() ir.NamedAttr {
		return ir.NamedAttr{Name: string(AttrOf[ir.StringAttr](d)), Value: d.Attr()}
	})...)
}

// IntAttr reads a type and an integer or bool of that type.
func (d *Decoder) IntAttr() ir.Attribute {
	t := d.scalarType()
	dtype := t.DType()
	if dtype == tensor.Bool {
		return ir.BoolAttr(d.bits(dtype) != 0)
	}
	if !dtype.IsInteger() {
		d.Failf("an integer has type %v", t)
	}
	value := int64(d.bits(dtype))
	if unused := 64 - dtype.Bits(); dtype.IsSigned() {
		value = value << unused >> unused
	}
	return ir.IntAttr{Value: value, Type: t}
}

// FloatAttr reads a type and a number of that type.
func (d *Decoder) FloatAttr() ir.Attribute {
	t := d.scalarType()
	return ir.FloatAttr{Value: d.Float(t.DType()), Type: t}
}

// DenseAttr reads a tensor type and the bytes of its elements, or of one for all.
func (d *Decoder) DenseAttr() ir.Attribute { return d.dense(d.Type(), d.Blob()) }

func (d *Decoder) dense(t *ir.Type, data []byte) ir.Attribute {
	dtype, n := t.DType(), t.Len()
	if !dtype.IsPlain() || n == ir.Dynamic {
		d.Failf("a constant has type %v", t)
	}
	if dtype == tensor.Bool {
		check(d.meter.Spend(8 * int64(len(data))))
		data = unpackBools(data, n)
	}
	if n <= hostmemory.MaxSplatList {
		d.include(extent{weight: n}) // as an op may spell it out
	}
	elements, err := tensor.FromBytes(dtype, data, len(data)/dtype.Size())
	d.Check(err)
	attr, err := ir.DenseOf(t, elements)
	d.Check(err)
	return attr
}

// unpackBools returns a byte for each of n bools that were written as bits. One byte
// with all bits alike stands for any number.
func unpackBools(data []byte, n int) []byte {
	if len(data) == 1 && (data[0] == 0 || data[0] == 0xff) {
		return []byte{data[0] & 1}
	}
	if len(data) != (n+7)/8 {
		return data
	}
	bools := make([]byte, n)
	for i := range bools {
		bools[i] = data[i/8] >> (i % 8) & 1
	}
	return bools
}

func (d *Decoder) scalarType() *ir.Type {
	t := d.Type()
	if t.Kind() != ir.ScalarKind {
		d.Failf("%v is not a type of numbers", t)
	}
	return t
}

func (d *Decoder) elementType() *ir.Type {
	t := d.Type()
	if t.Kind() != ir.ScalarKind && t.Kind() != ir.CustomKind {
		d.Failf("%v cannot be the element of a tensor", t)
	}
	return t
}

// ComplexType reads the type of a complex number's parts.
func (d *Decoder) ComplexType() *ir.Type {
	part := d.Type()
	for _, dtype := range []tensor.DType{tensor.C64, tensor.C128} {
		if part == ir.Scalar(dtype.Real()) {
			return ir.Scalar(dtype)
		}
	}
	unknown("type complex<%v>", part)
	return nil
}

// FunctionType reads the types of inputs and of results.
func (d *Decoder) FunctionType() *ir.Type { return ir.Function(List(d, d.Type), List(d, d.Type)) }

// TupleType reads the types of the members.
func (d *Decoder) TupleType() *ir.Type { return ir.Tuple(List(d, d.Type)...) }

// UnrankedType reads the type of the elements.
func (d *Decoder) UnrankedType() *ir.Type { return ir.UnrankedOf(d.elementType()) }

// TensorType reads dimensions and the type of the elements. The encoding may be nil.
func (d *Decoder) TensorType(encoding ir.Attribute) *ir.Type {
	dims, elem := d.Dims(), d.elementType()
	t := ir.TensorOf(elem, dims...).WithEncoding(encoding)
	for _, part := range []any{encoding, elem.Def()} {
		if verifier, ok := part.(ir.TensorVerifier); ok {
			d.Check(verifier.VerifyTensor(t))
		}
	}
	return t
}
