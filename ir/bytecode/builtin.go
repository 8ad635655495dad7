package bytecode

import (
	"fmt"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// ownDialects are those of package ir.
var ownDialects = map[string]Dialect{
	"builtin": {Attr: builtinAttr, Type: builtinType, Properties: map[string][]string{
		"module": {"sym_name?", "sym_visibility?"},
	}},
	"func": {Properties: map[string][]string{
		"func": {"arg_attrs?", "function_type", "no_inline?", "res_attrs?", "sym_name", "sym_visibility?"},
		"call": {"arg_attrs?", "callee", "no_inline?", "res_attrs?"},
	}},
}

// location lets a location, which may be nil, stand in the table of attributes.
type location struct{ ir.Location }

// AppendAttr gives only the short form: ir has no attribute for a location, and one
// that is used as a value means nothing to a program.
func (l location) AppendAttr(dst []byte) []byte {
	if l.Location == nil {
		return append(dst, "loc(unknown)"...)
	}
	return append(ir.StringAttr(l.String()).AppendAttr(append(dst, "loc("...)), ')')
}

func (d *Decoder) location() ir.Location { return AttrOf[location](d).Location }

func (d *Decoder) name() string { return string(AttrOf[ir.StringAttr](d)) }

func builtinAttr(d *Decoder, code uint64) ir.Attribute {
	switch code {
	case 0:
		return d.ListAttr()
	case 1:
		return d.DictAttr()
	case 2:
		return ir.StringAttr(d.Text())
	case 4:
		return ir.SymbolRef(d.name())
	case 5:
		return append(ir.SymbolPath{ir.SymbolRef(d.name())}, List(d, func() ir.SymbolRef { return AttrOf[ir.SymbolRef](d) })...)
	case 6:
		return d.Type()
	case 7:
		return ir.UnitAttr{}
	case 8:
		return d.IntAttr()
	case 9:
		return d.FloatAttr()
	case 10:
		return location{&ir.CallSiteLoc{Callee: d.location(), Caller: d.location()}}
	case 11:
		return location{&ir.FileLoc{File: d.name(), Line: int(d.Uint()), Column: int(d.Uint())}}
	case 12:
		return location{&ir.FusedLoc{Parts: List(d, d.location)}}
	case 13:
		return location{&ir.FusedLoc{Parts: List(d, d.location), Metadata: d.Attr()}}
	case 14:
		return location{&ir.NameLoc{Name: d.name(), Child: d.location()}}
	case 15:
		return location{}
	case 16:
		t, blob := d.Type(), at(&d.cursor, "resource", d.file.resources, d.Uint())
		d.file.spend(len(blob))
		return d.dense(t, blob)
	case 17:
		return d.arrayAttr()
	case 18:
		return d.DenseAttr()
	case 22: // a range, of which the start is kept
		name, numbers := d.name(), append(List(d, d.Uint), 0, 0)
		return location{&ir.FileLoc{File: name, Line: int(numbers[0]), Column: int(numbers[1])}}
	}
	return nil
}

func (d *Decoder) arrayAttr() ir.Attribute {
	dtype, n, data := d.scalarType().DType(), d.count(), d.Blob()
	elements, err := tensor.FromBytes(dtype, data, n)
	d.Check(err)
	return ir.ArrayAttr{Elements: elements}
}

func builtinType(d *Decoder, code uint64) *ir.Type {
	switch code {
	case 0:
		n := d.Uint()
		t, err := ir.ParseType(fmt.Sprint(at(&d.cursor, "signedness", []string{"i", "si", "ui"}, n&3), n>>2))
		d.Check(err)
		return t
	case 1:
		return ir.Scalar(tensor.Index)
	case 2:
		return d.FunctionType()
	case 3, 4, 5, 6:
		return ir.Scalar([]tensor.DType{tensor.BF16, tensor.F16, tensor.F32, tensor.F64}[code-3])
	case 9:
		return d.ComplexType()
	case 12:
		return ir.Custom(ir.OpaqueType("none"))
	case 13:
		return d.TensorType(nil)
	case 14:
		return d.TensorType(d.Attr())
	case 15:
		return d.TupleType()
	case 18:
		return d.UnrankedType()
	}
	return nil
}
