package export

import (
	"errors"
	"fmt"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/internal/pb"
)

// attribute converts an attribute from the form that package tf describes.
func (ex *exporter) attribute(attr ir.Attribute) (*pb.Attr, error) {
	switch attr := attr.(type) {
	case ir.StringAttr:
		return &pb.Attr{Value: &pb.Attr_S{S: []byte(attr)}}, nil
	case ir.IntAttr:
		return intAttr(attr.Value), nil
	case ir.FloatAttr:
		return &pb.Attr{Value: &pb.Attr_F{F: float32(attr.Value)}}, nil
	case ir.BoolAttr:
		return &pb.Attr{Value: &pb.Attr_B{B: bool(attr)}}, nil
	case ir.UnitAttr:
		return ex.attribute(ir.BoolAttr(true))
	case *ir.Type:
		dtype, err := pb.DataTypeOf(attr)
		return typeAttr(dtype), err
	case tf.ShapeAttr:
		return &pb.Attr{Value: &pb.Attr_Shape{Shape: shapeOf(attr)}}, nil
	case *ir.DenseAttr:
		value, err := constant(attr)
		return &pb.Attr{Value: &pb.Attr_Tensor{Tensor: value}}, err
	case ir.SymbolRef:
		return ex.functionAttr(tf.FuncAttr{Name: attr})
	case tf.FuncAttr:
		return ex.functionAttr(attr)
	case ir.ListAttr:
		return ex.listAttr(attr)
	case ir.ArrayAttr:
		if attr.Elements.DType().IsInteger() {
			return listAttr(&pb.Attr_List{I: collect(attr.Elements, attr.Elements.IntAt)}), nil
		}
	}
	return nil, fmt.Errorf("a graph cannot hold %.80s", ir.AttrString(attr))
}

func intAttr(n int64) *pb.Attr             { return &pb.Attr{Value: &pb.Attr_I{I: n}} }
func typeAttr(dtype pb.DataType) *pb.Attr  { return &pb.Attr{Value: &pb.Attr_Type{Type: dtype}} }
func listAttr(list *pb.Attr_List) *pb.Attr { return &pb.Attr{Value: &pb.Attr_List_{List: list}} }

func (ex *exporter) functionAttr(attr tf.FuncAttr) (*pb.Attr, error) {
	name, ok := ex.functionNames[attr.Name]
	if !ok && attr.Name != "" {
		return nil, fmt.Errorf("there is no function @%s", attr.Name)
	}
	attrs, err := ex.attributes(attr.Attrs, func(name string) (string, bool) { return name, true })
	return &pb.Attr{Value: &pb.Attr_Func{Func: &pb.FunctionRef{Name: name, Attr: attrs}}}, err
}

// attributes converts those of attrs that keep accepts, under the names that it gives them.
func (ex *exporter) attributes(attrs ir.DictAttr, keep func(name string) (string, bool)) (map[string]*pb.Attr, error) {
	converted := map[string]*pb.Attr{}
	for _, attr := range attrs {
		if name, ok := keep(attr.Name); ok {
			var err error
			if converted[name], err = ex.attribute(attr.Value); err != nil {
				return nil, fmt.Errorf("attribute %s: %w", attr.Name, err)
			}
		}
	}
	return converted, nil
}

func (ex *exporter) listAttr(items ir.ListAttr) (*pb.Attr, error) {
	list := &pb.Attr_List{}
	for _, item := range items {
		converted, err := ex.attribute(item)
		if err != nil {
			return nil, err
		}
		switch value := converted.GetValue().(type) {
		case *pb.Attr_S:
			list.S = append(list.S, value.S)
		case *pb.Attr_I:
			list.I = append(list.I, value.I)
		case *pb.Attr_F:
			list.F = append(list.F, value.F)
		case *pb.Attr_B:
			list.B = append(list.B, value.B)
		case *pb.Attr_Type:
			list.Type = append(list.Type, value.Type)
		case *pb.Attr_Shape:
			list.Shape = append(list.Shape, value.Shape)
		case *pb.Attr_Tensor:
			list.Tensor = append(list.Tensor, value.Tensor)
		case *pb.Attr_Func:
			list.Func = append(list.Func, value.Func)
		default:
			return nil, errors.New("a graph cannot hold a list of lists")
		}
	}
	return listAttr(list), nil
}

func shapeOf(shape tf.ShapeAttr) *pb.Shape {
	message := &pb.Shape{UnknownRank: !shape.Ranked}
	for _, size := range shape.Dims {
		message.Dim = append(message.Dim, &pb.Shape_Dim{Size: int64(size)})
	}
	return message
}

func shapeAttrOf(t *ir.Type) tf.ShapeAttr { return tf.ShapeAttr{Ranked: t.Ranked(), Dims: t.Dims()} }
