package ir

import (
	"fmt"

	"github.com/tfir/tfir/tensor"
)

// The attributes that say how operands and results divide among variadic fields.
const (
	operandSegments = "operandSegmentSizes"
	resultSegments  = "resultSegmentSizes"
)

// Attr returns the named attribute, from a field or from the extra ones, or nil
// if it is absent.
func (o *Operation) Attr(name string) Attribute {
	if i := o.info.attrIndex(name); i >= 0 {
		return o.fieldAttr(i)
	}
	if unknown, ok := o.self.(*UnknownOp); ok {
		if attr := unknown.Properties.Get(name); attr != nil {
			return attr
		}
	}
	return o.extra.Get(name)
}

// hasField reports whether attribute field i is present.
func (o *Operation) hasField(i int) bool {
	f := &o.info.attrs[i]
	return !f.optional || !f.unit && o.written&(1<<i) != 0 || !f.isDefault(f.in(o))
}

// fieldAttr returns attribute field i, or nil if it is absent.
func (o *Operation) fieldAttr(i int) Attribute { return o.fieldAttrIn(i, o.info.attrs[i].form) }

func (o *Operation) fieldAttrIn(i int, form vectorForm) Attribute {
	if !o.hasField(i) {
		return nil
	}
	f := &o.info.attrs[i]
	return f.encode(f.in(o), form)
}

// SetAttr sets the named attribute, in its field if it has one, or removes it
// if value is nil. It fails if the field cannot hold value.
func (o *Operation) SetAttr(name string, value Attribute) error {
	i := o.info.attrIndex(name)
	if i < 0 {
		if unknown, ok := o.self.(*UnknownOp); ok && unknown.Properties.Get(name) != nil {
			unknown.Properties = unknown.Properties.With(name, value)
		} else {
			o.extra = o.extra.With(name, value)
		}
		return nil
	}
	switch f := &o.info.attrs[i]; {
	case value == nil && !f.optional:
		return fmt.Errorf("attribute %s is required", name)
	case value == nil:
		f.reset(f.in(o))
		o.written &^= 1 << i
	case hasUnknownElements(value) && !isConstant(o.self):
		return fmt.Errorf("the elements of attribute %s are not in the file, or in no form that can be read", name)
	case f.decode(f.in(o), value):
		o.written |= 1 << i
	default:
		return fmt.Errorf("attribute %s is %.80s, which is no %v", name, value.AppendAttr(nil), f.goType)
	}
	if o.block != nil {
		o.block.addSymbol(o.self)
	}
	return nil
}

// InherentAttrs returns the attributes that the op's definition knows, which
// MLIR calls properties. An optional one that is absent is left out.
func (o *Operation) InherentAttrs() DictAttr { return o.inherent(o.appendFields(nil, 0, o.fieldAttr)) }

// appendFields appends the attribute fields that are present and not in the set skip.
func (o *Operation) appendFields(dst DictAttr, skip attrSet, field func(i int) Attribute) DictAttr {
	for i := range o.info.attrs {
		if skip&(1<<i) == 0 {
			if attr := field(i); attr != nil {
				dst = append(dst, NamedAttr{o.info.attrs[i].name, attr})
			}
		}
	}
	return dst
}

// inherent is InherentAttrs, given the attributes of the fields.
func (o *Operation) inherent(attrs DictAttr) DictAttr {
	if unknown, ok := o.self.(*UnknownOp); ok {
		return unknown.Properties
	}
	if o.info.Has(SegmentedOperands) {
		attrs = attrs.With(operandSegments, segmentsAttr(o, o.info.operands))
	}
	if o.info.Has(SegmentedResults) {
		attrs = attrs.With(resultSegments, segmentsAttr(o, o.info.results))
	}
	return attrs
}

func segmentsAttr(o *Operation, fields []Field) Attribute {
	return ArrayAttr{tensor.FromInts(tensor.I32, segmentSizes(o, fields), len(fields))}
}

// ExtraAttrs returns the attributes that have no field, such as a device or a
// sharding, which MLIR calls discardable.
func (o *Operation) ExtraAttrs() DictAttr { return o.extra }

// SetExtraAttrs replaces the attributes that have no field.
func (o *Operation) SetExtraAttrs(attrs DictAttr) { o.extra = attrs }
