package load

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/internal/pb"
)

// maxRank is TensorFlow's own limit.
const maxRank = 254

// shapeAttr returns the attribute for a shape, which is wholly unknown if nil.
func shapeAttr(shape *pb.Shape) (tf.ShapeAttr, error) {
	if rank := len(shape.GetDim()); rank > maxRank {
		return tf.ShapeAttr{}, fault.Errorf(fault.ErrLimit, "rank %d is past the limit of %d", rank, maxRank)
	}
	if shape == nil || shape.GetUnknownRank() {
		return tf.ShapeAttr{}, nil
	}
	return tf.ShapeAttr{Ranked: true, Dims: shape.Dims()}, nil
}

func tensorType(d pb.DataType, shape *pb.Shape) (*ir.Type, error) {
	elem, err := d.Element()
	if err != nil {
		return nil, err
	}
	dims, err := shapeAttr(shape)
	return dims.Of(elem), err
}

// argType returns the type of a function's parameter or result.
func argType(arg *pb.OpDef_Arg) (*ir.Type, error) {
	if arg.GetTypeAttr()+arg.GetTypeListAttr()+arg.GetNumberAttr() != "" {
		return nil, fmt.Errorf("the type of %q depends on attributes, which is not supported", arg.GetName())
	}
	return tensorType(arg.GetType(), nil)
}

// attributes converts a node's attributes to the form that package tf takes, and
// adds the functions that they name to callees. Those that begin with an underscore
// are notes of TensorFlow's own, and are left out.
func (im *importer) attributes(attrs map[string]*pb.Attr, callees *[]string) (ir.DictAttr, error) {
	dict := make(ir.DictAttr, 0, len(attrs))
	for _, name := range slices.Sorted(maps.Keys(attrs)) {
		if strings.HasPrefix(name, "_") {
			continue
		}
		value, err := im.attribute(attrs[name], callees)
		if err != nil {
			return nil, fmt.Errorf("attribute %s: %w", name, err)
		}
		dict = append(dict, ir.NamedAttr{Name: name, Value: value})
	}
	return dict, nil
}

func (im *importer) attribute(attr *pb.Attr, callees *[]string) (ir.Attribute, error) {
	switch value := attr.GetValue().(type) {
	case *pb.Attr_S:
		if err := im.meter.SpendString(len(value.S)); err != nil {
			return nil, err
		}
		return ir.StringAttr(value.S), nil
	case *pb.Attr_I:
		return ir.IntAttr{Value: value.I, Type: ir.Scalar(tensor.I64)}, nil
	case *pb.Attr_F:
		return ir.FloatAttr{Value: float64(value.F), Type: ir.Scalar(tensor.F32)}, nil
	case *pb.Attr_B:
		return ir.BoolAttr(value.B), nil
	case *pb.Attr_Type:
		return value.Type.Element()
	case *pb.Attr_Shape:
		return shapeAttr(value.Shape)
	case *pb.Attr_Tensor:
		return im.constants.convert(value.Tensor)
	case *pb.Attr_Func:
		return im.functionAttr(value.Func, callees)
	case *pb.Attr_Placeholder:
		return nil, errors.New("taking its value from the enclosing function's is not supported")
	}
	// An attribute with no value at all is an empty list, in old graphs.
	list := ir.ListAttr{}
	for _, item := range listItems(attr.GetList()) {
		converted, err := im.attribute(item, callees)
		if err != nil {
			return nil, err
		}
		list = append(list, converted)
	}
	return list, nil
}

func (im *importer) functionAttr(ref *pb.FunctionRef, callees *[]string) (ir.Attribute, error) {
	name := ir.SymbolRef(ref.GetName())
	if name != "" { // an optional function that is absent
		*callees = append(*callees, ref.GetName())
	}
	attrs, err := im.attributes(ref.GetAttr(), callees)
	if len(attrs) == 0 {
		return name, err
	}
	return tf.FuncAttr{Name: name, Attrs: attrs}, nil
}

// listItems returns each item of a list as an attribute by itself.
func listItems(list *pb.Attr_List) (items []*pb.Attr) {
	for _, v := range list.GetS() {
		items = append(items, &pb.Attr{Value: &pb.Attr_S{S: v}})
	}
	for _, v := range list.GetI() {
		items = append(items, &pb.Attr{Value: &pb.Attr_I{I: v}})
	}
	for _, v := range list.GetF() {
		items = append(items, &pb.Attr{Value: &pb.Attr_F{F: v}})
	}
	for _, v := range list.GetB() {
		items = append(items, &pb.Attr{Value: &pb.Attr_B{B: v}})
	}
	for _, v := range list.GetType() {
		items = append(items, &pb.Attr{Value: &pb.Attr_Type{Type: v}})
	}
	for _, v := range list.GetShape() {
		items = append(items, &pb.Attr{Value: &pb.Attr_Shape{Shape: v}})
	}
	for _, v := range list.GetTensor() {
		items = append(items, &pb.Attr{Value: &pb.Attr_Tensor{Tensor: v}})
	}
	for _, v := range list.GetFunc() {
		items = append(items, &pb.Attr{Value: &pb.Attr_Func{Func: v}})
	}
	return items
}
