package export

import (
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/internal/pb"
)

// A node states attributes that an op leaves to its types.

// bind divides values among the inputs or outputs args, and adds the attributes that
// those mention to attrs. It returns how many values each has. Where several are lists,
// segments may be the op's attribute that tells.
func bind(args []argDef, values []*ir.Value, segments ir.Attribute, attrs map[string]*pb.Attr) ([]int, error) {
	sizes := divide(args, len(values), segments, attrs)
	if sizes == nil {
		return nil, fmt.Errorf("TensorFlow's op cannot have %d of them", len(values))
	}
	for i, arg := range args {
		if err := bindOne(arg, values[:sizes[i]], attrs); err != nil {
			return nil, err
		}
		values = values[sizes[i]:]
	}
	return sizes, nil
}

// divide returns how many of n values each of args has, or nil if they do not fit.
// The lists whose lengths nothing tells share equally.
func divide(args []argDef, n int, segments ir.Attribute, attrs map[string]*pb.Attr) []int {
	if given, ok := segments.(ir.ArrayAttr); ok && given.Elements.Len() == len(args) && given.Elements.DType().IsInteger() {
		return fitting(args, given.Elements.Ints(), n)
	}
	sizes, left := make([]int, len(args)), n
	var open []int
	for i, arg := range args {
		switch length := attrs[arg.length()]; {
		case arg.length() == "":
			sizes[i] = 1
		case length != nil:
			sizes[i] = int(length.GetI()) + len(length.GetList().GetType())
		default:
			open = append(open, i)
		}
		left -= sizes[i]
	}
	for _, i := range open {
		sizes[i] = left / len(open)
	}
	return fitting(args, sizes, n)
}

func fitting(args []argDef, sizes []int, n int) []int {
	for i, size := range sizes {
		if n -= size; size < 0 || n < 0 || size != 1 && args[i].length() == "" {
			return nil
		}
	}
	if n != 0 {
		return nil
	}
	return sizes
}

func bindOne(arg argDef, values []*ir.Value, attrs map[string]*pb.Attr) error {
	dtypes := make([]pb.DataType, len(values))
	for i, v := range values {
		var err error
		if dtypes[i], err = pb.DataTypeOf(v.Type()); err != nil {
			return err
		}
	}
	if arg.dtypeOf != "" {
		if known := attrs[arg.dtypeOf]; known != nil && !slices.Equal(known.GetList().GetType(), dtypes) {
			return fmt.Errorf("%s cannot be both %v and %v", arg.dtypeOf, known.GetList().GetType(), dtypes)
		}
		attrs[arg.dtypeOf] = listAttr(&pb.Attr_List{Type: dtypes})
		return nil
	}
	if arg.count != "" {
		attrs[arg.count] = intAttr(int64(len(values)))
	}
	for _, dtype := range dtypes {
		want := arg.fixed
		if arg.dtype != "" {
			if attrs[arg.dtype] == nil {
				attrs[arg.dtype] = typeAttr(dtype)
			}
			want = attrs[arg.dtype].GetType()
		}
		if dtype != want {
			return fmt.Errorf("one is of %v, where TensorFlow needs %v", dtype, want)
		}
	}
	return nil
}

// impliedAttrs returns the attributes of op's node that the op does not store, and that
// are no input's or output's type or length.
func impliedAttrs(op ir.Op) ir.DictAttr {
	one := func(name string, value ir.Attribute) ir.DictAttr { return ir.DictAttr{{Name: name, Value: value}} }
	switch op.OpName() {
	case "tf.Placeholder", "tf.PlaceholderV2", "tf.PlaceholderWithDefault":
		return one("shape", shapeAttrOf(op.ResultAt(0).Type()))
	case "tf.VarHandleOp":
		if held, ok := heldBy(op.ResultAt(0)); ok {
			return one("dtype", held.Elem()).With("shape", shapeAttrOf(held))
		}
	case "tf.EmptyTensorList", "tf.TensorListReserve":
		if held, ok := heldBy(op.ResultAt(0)); ok {
			return one("element_dtype", held.Elem())
		}
	case "tf.If", "tf.Case", "tf.While", "tf.OptionalGetValue", "tf.IteratorGetNext", "tf.IteratorGetNextSync":
		return one("output_shapes", resultShapes(op))
	case "tf.InfeedDequeueTuple":
		return one("shapes", resultShapes(op))
	case "tf.XlaHostCompute":
		return one("shape_inference_graph", ir.SymbolRef(""))
	case "tf.SparseCross": // the kernels for both values compute the same
		return one("internal_type", op.ResultAt(1).Type().Elem())
	case "tf.RaggedTensorFromVariant":
		return one("input_ragged_rank", ir.Int(-1)) // which follows from the rank of the output
	case "tf.ParseSequenceExample":
		keys, _ := op.Attr("context_dense_keys").(ir.ListAttr)
		return one("Ncontext_dense", ir.Int(len(keys)))
	}
	return nil
}

// heldBy returns the type of what a variable or a list holds, if that is known.
func heldBy(handle *ir.Value) (*ir.Type, bool) {
	if t, ok := handle.Type().Elem().Def().(tf.HandleType); ok && len(t.Subtypes) == 1 {
		return t.Subtypes[0], true
	}
	return nil, false
}

func resultShapes(op ir.Op) ir.ListAttr {
	shapes := ir.ListAttr{}
	for _, result := range op.AllResults() {
		shapes = append(shapes, shapeAttrOf(result.Type()))
	}
	return shapes
}
