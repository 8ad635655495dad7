package legalize_test

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/corpus"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/legalize"
)

// literals reads tensors that are written as in "[1, 2] : 2xi32; 0.5 : f32".
func literals(t *testing.T, text string) (all []*tensor.Tensor) {
	t.Helper()
	for literal := range strings.SplitSeq(text, ";") {
		elements, typ, _ := strings.Cut(literal, ":")
		attr, err := ir.ParseAttr(fmt.Sprintf("dense<%s> : tensor<%s>", elements, typ))
		require.NoError(t, err)
		all = append(all, attr.(*ir.DenseAttr).Tensor())
	}
	return all
}

// opOn returns an op that is written as in "Sum {keep_dims = true}".
func opOn(t *testing.T, op string, operands []*ir.Value, results ...*ir.Type) ir.Op {
	t.Helper()
	name, attrs, _ := strings.Cut(op, " ")
	dict, err := ir.ParseAttr(cmp.Or(attrs, "{}"))
	require.NoError(t, err)
	node, err := ir.NewOp(&ir.State{Name: "tf." + name, Loc: &ir.NameLoc{Name: "layer/node"}, Operands: operands, Attrs: dict.(ir.DictAttr), ResultTypes: results})
	require.NoError(t, err)
	return node
}

// apply lowers and runs an op as [opOn] reads it. Its operands are constants, but for the
// first if that is given a type as arg.
func apply(t *testing.T, op string, arg *ir.Type, in []*tensor.Tensor, results ...*ir.Type) ([]*tensor.Tensor, error) {
	t.Helper()
	b := builder.NewFunc("main")
	var operands []*ir.Value
	if arg != nil {
		operands = []*ir.Value{b.Arg(arg)}
	}
	args := in[:len(operands)]
	for _, c := range in[len(args):] {
		operands = append(operands, builder.Create(b, &tf.ConstOp{Value: ir.Dense(c)}).Output)
	}
	node := opOn(t, op, operands, results...)
	b.Insert(node)
	fn, err := b.Finish(node.AllResults()...)
	if err != nil {
		return nil, err
	}
	module := ir.NewModule(fn)
	if err := legalize.ForExecution().Run(t.Context(), module); err != nil {
		return nil, err
	}
	require.NoError(t, ir.Verify(module))
	return ir.NewEnv(t.Context()).Run(fn.Body, args...)
}

const (
	matrix = "[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]] : 2x3xf32"
	image  = "[[[[1.0], [2.0], [3.0]], [[4.0], [5.0], [6.0]]]] : 1x2x3x1xf32"
	planes = "[[[[1.0, 2.0], [3.0, 4.0]], [[5.0, 6.0], [7.0, 8.0]]]] : 1x2x2x2xf32"
)

// Each result was worked out from the op's definition.
var examples = []struct {
	op, in, want string
	dynamic      bool // whether it must also lower without the argument's dimensions
}{
	{"Sub", "[[1], [2]] : 2x1xi32; [10, 20] : 2xi32", "[[-9, -19], [-8, -18]] : 2x2xi32", true},
	{"FloorDiv", "[7, -7, 7, -7] : 4xi32; [2, 2, -2, -2] : 4xi32", "[3, -4, -4, 3] : 4xi32", true},
	{"FloorMod", "[7.0, -7.0] : 2xf32; -2.0 : f32", "[-1.0, -1.0] : 2xf32", true},
	{"DivNoNan", "[1.0, 3.0] : 2xf32; [0.0, 2.0] : 2xf32", "[0.0, 1.5] : 2xf32", true},
	{"LeftShift", "[1, 1] : 2xi8; [-1, 9] : 2xi8", "[1, -128] : 2xi8", true},
	{"Equal {incompatible_shape_error = false}", "[1, 2] : 2xi32; [1, 2, 3] : 3xi32", "false : i1", false},
	{"Cast", "[-1.0, 300.0] : 2xf32", "[255, 44] : 2xui8", true},
	{"Cast {Truncate = true}", "[1.0078, -1.0078] : 2xf32", "[1.0, -1.0] : 2xbf16", true},
	{"Bitcast", "[[1.0, 2.0]] : 1x2xf32", "[(1.0, 2.0)] : 1xcomplex<f32>", false},
	{"Select", "[true, false] : 2xi1; " + matrix + "; 0.0 : 2x3xf32", "[[1.0, 2.0, 3.0], [0.0, 0.0, 0.0]] : 2x3xf32", true},
	{"ClipByValue", "[1.0, 5.0] : 2xf32; 4.0 : f32; 2.0 : f32", "4.0 : 2xf32", true},
	{"Relu6", "[-1.0, 3.0, 7.0] : 3xf32", "[0.0, 3.0, 6.0] : 3xf32", true},
	{"Softplus", "[0.0, 1000.0, -1000.0] : 3xf32", "[0.6931472, 1000.0, 0.0] : 3xf32", true},
	{"ReluGrad", "[0x7FC00000, 2.0, 3.0] : 3xf32; [-1.0, 0.0, 1.0] : 3xf32", "[0x7FC00000, 0.0, 3.0] : 3xf32", true},
	{"Erfc", "[0.0, 1.0] : 2xf32", "[1.0, 0.1572992] : 2xf32", true},
	{"Softmax", "[[1000.0, 1000.0], [0.0, 1.0986123]] : 2x2xf32", "[[0.5, 0.5], [0.25, 0.75]] : 2x2xf32", true},
	{"SparseSoftmaxCrossEntropyWithLogits", "[[0.0, 1.0986123]] : 1x2xf32; [0] : 1xi32", "[1.3862944] : 1xf32; [[-0.75, 0.75]] : 1x2xf32", false},
	{`BiasAdd {data_format = "NCHW"}`, "0.0 : 1x2x2xf32; [1.0, 2.0] : 2xf32", "[[[1.0, 1.0], [2.0, 2.0]]] : 1x2x2xf32", true},
	{
		"FusedBatchNorm {epsilon = 0.0 : f32}", "[[[[1.0], [5.0]]]] : 1x1x2x1xf32; 3.0 : 1xf32; 1.0 : 1xf32; : 0xf32; : 0xf32",
		"[[[[-2.0], [4.0]]]] : 1x1x2x1xf32; 3.0 : 1xf32; 8.0 : 1xf32; 3.0 : 1xf32; 4.0 : 1xf32", false,
	},
	{"MatMul {transpose_b = true}", matrix + "; " + matrix, "[[14.0, 32.0], [32.0, 77.0]] : 2x2xf32", true},
	{"BatchMatMulV2", "[[[1, 2]], [[3, 4]]] : 2x1x2xi32; [[1], [10]] : 2x1xi32", "[[[21]], [[43]]] : 2x1x1xi32", true},
	{"BatchMatMulV2 {adj_x = true}", "[[1], [2]] : 2x1xi32; [[[1], [10]], [[2], [20]]] : 2x2x1xi32", "[[[21]], [[42]]] : 2x1x1xi32", false},
	{`Einsum {equation = "...i,...i->..."}`, matrix + "; [[1.0, 0.0, -1.0]] : 1x3xf32", "-2.0 : 2xf32", false},
	{`Einsum {equation = "ij,kj->ki"}`, matrix + "; [[1.0, 1.0, 0.0]] : 1x3xf32", "[[3.0, 9.0]] : 1x2xf32", false},
	{`Einsum {equation = "ii->"}`, "[[1, 2], [3, 4]] : 2x2xi32", "5 : i32", false},
	{`Einsum {equation = "i->ii"}`, "[1, 2] : 2xi32", "[[1, 0], [0, 2]] : 2x2xi32", false},
	{`Conv2D {strides = [1, 1, 2, 1], padding = "SAME"}`, image + "; 1.0 : 2x2x1x1xf32", "[[[[12.0], [9.0]], [[9.0], [6.0]]]] : 1x2x2x1xf32", false},
	{
		`DepthwiseConv2dNative {strides = [1, 1, 1, 1], padding = "VALID"}`, "[[[[1.0, 2.0]]]] : 1x1x1x2xf32; [[[[1.0, 10.0], [100.0, 1000.0]]]] : 1x1x2x2xf32",
		"[[[[1.0, 10.0, 200.0, 2000.0]]]] : 1x1x1x4xf32", false,
	},
	{`AvgPool {ksize = [1, 2, 2, 1], strides = [1, 2, 2, 1], padding = "SAME"}`, image, "[[[[3.0], [4.5]]]] : 1x1x2x1xf32", false},
	{`MaxPool {ksize = [1, 1, 2, 1], strides = [1, 1, 1, 1], padding = "VALID", data_format = "NCHW"}`, planes, "[[[[3.0, 4.0]], [[7.0, 8.0]]]] : 1x2x1x2xf32", false},
	{"Mean {keep_dims = true}", matrix + "; [-1] : 1xi32", "[[2.0], [5.0]] : 2x1xf32", true},
	{"Mean", "[100, 101] : 2xi8; 0 : i32", "100 : i8", true},
	{"ArgMax", "[[0x7FC00000, 2.0, 2.0], [3.0, 1.0, 3.0]] : 2x3xf32; 1 : i32", "[1, 0] : 2xi64", false},
	{"Cumsum {exclusive = true, reverse = true}", "[1, 2, 3] : 3xi32; 0 : i32", "[5, 3, 0] : 3xi32", false},
	{"TopKV2", "[-0.0, 1.0, 0.0] : 3xf32; 2 : i32", "[1.0, 0.0] : 2xf32; [1, 0] : 2xi32", false},
	{"Shape", matrix, "[2, 3] : 2xi64", true},
	{"Size", matrix, "6 : i32", true},
	{"OneHot {axis = 0}", "[1, -1] : 2xi32; 2 : i32; 5 : i32; 0 : i32", "[[0, 0], [5, 0]] : 2x2xi32", false},
	{"Reshape", " : 0x6xf32; [0, -1, 2] : 3xi32", " : 0x3x2xf32", false},
	{"ExpandDims", "[1, 2] : 2xi32; -1 : i32", "[[1], [2]] : 2x1xi32", true},
	{"Tile", "[[1, 2]] : 1x2xi32; [2, 2] : 2xi32", "[[1, 2, 1, 2], [1, 2, 1, 2]] : 2x4xi32", false},
	{"Pack {axis = -1}", "[1, 2] : 2xi32; [3, 4] : 2xi32", "[[1, 3], [2, 4]] : 2x2xi32", true},
	{"SplitV", "[1, 2, 3] : 3xi32; [-1, 1] : 2xi32; 0 : i32", "[1, 2] : 2xi32; 3 : 1xi32", false},
	{ // x[-1, None, ..., ::-2]
		"StridedSlice {shrink_axis_mask = 1, new_axis_mask = 2, ellipsis_mask = 4, begin_mask = 8, end_mask = 8}",
		matrix + "; [-1, 0, 0, 0] : 4xi32; 0 : 4xi32; [1, 1, 1, -2] : 4xi32", "[[6.0, 4.0]] : 1x2xf32", false,
	},
	{`MirrorPad {mode = "REFLECT"}`, "[1, 2, 3] : 3xi32; [[2, 1]] : 1x2xi32", "[3, 2, 1, 2, 3, 2] : 6xi32", false},
	{"MatrixBandPart", matrix + "; -1 : i64; 0 : i64", "[[1.0, 0.0, 0.0], [4.0, 5.0, 0.0]] : 2x3xf32", false},
	{`SpaceToDepth {block_size = 2, data_format = "NCHW"}`, planes, "[[[[1.0]], [[5.0]], [[2.0]], [[6.0]], [[3.0]], [[7.0]], [[4.0]], [[8.0]]]] : 1x8x1x1xf32", false},
	{`DepthToSpace {block_size = 2, data_format = "NCHW"}`, "[[[[1.0]], [[5.0]], [[2.0]], [[6.0]], [[3.0]], [[7.0]], [[4.0]], [[8.0]]]] : 1x8x1x1xf32", planes, false},
	{"SpaceToBatchND", "[[1, 2, 3]] : 1x3xi32; [2] : 1xi32; [[1, 0]] : 1x2xi32", "[[0, 2], [1, 3]] : 2x2xi32", false},
	{"BatchToSpaceND", "[[0, 2], [1, 3]] : 2x2xi32; [2] : 1xi32; [[1, 0]] : 1x2xi32", "[[1, 2, 3]] : 1x3xi32", false},
	{"GatherV2 {batch_dims = 1}", matrix + "; [[2], [0]] : 2x1xi32; 1 : i32", "[[3.0], [4.0]] : 2x1xf32", false},
	{`GatherNd {bad_indices_policy = "IGNORE"}`, matrix + "; [[1, 2], [2, 0]] : 2x2xi32", "[6.0, 0.0] : 2xf32", false},
	{"ResizeBilinear {half_pixel_centers = true}", "[[[[0], [4]]]] : 1x1x2x1xui8; [1, 4] : 2xi32", "[[[[0.0], [1.0], [3.0], [4.0]]]] : 1x1x4x1xf32", false},
	{"ResizeNearestNeighbor", image + "; [1, 6] : 2xi32", "[[[[1.0], [1.0], [2.0], [2.0], [3.0], [3.0]]]] : 1x1x6x1xf32", false},
	{"ResizeArea", "[[[[0.0], [3.0], [9.0]]]] : 1x1x3x1xf32; [1, 2] : 2xi32", "[[[[1.0], [7.0]]]] : 1x1x2x1xf32", false},
	{"ResizeArea", "[[[[0x7F800000], [3.0], [1.0], [2.0]]]] : 1x1x4x1xf32; [1, 2] : 2xi32", "[[[[0x7F800000], [1.5]]]] : 1x1x2x1xf32", false},
	{"ResizeBicubic", "[[[[0.0], [32.0]]]] : 1x1x2x1xf32; [1, 4] : 2xi32", "[[[[0.0], [16.0], [32.0], [35.0]]]] : 1x1x4x1xf32", false},
	{"RGBToHSV", "[[1.0, 0.0, 0.5], [0.25, 0.5, 0.5], [0.0, 0.0, 0.0]] : 3x3xf32", "[[0.9166667, 1.0, 1.0], [0.5, 0.5, 0.5], [0.0, 0.0, 0.0]] : 3x3xf32", false},
	{"HSVToRGB", "[0.25, 0.5, 8.0] : 3xf32", "[6.0, 8.0, 4.0] : 3xf32", false},
	{"AdjustHue", "[4.0, -2.0, -2.0] : 3xf32; -0.5 : f32", "[-2.0, 4.0, 4.0] : 3xf32", false},
	{"AdjustSaturation", "[4.0, 2.0, 2.0] : 3xf32; 3.0 : f32", "[4.0, 0.0, 0.0] : 3xf32", false},
	{"AdjustContrastv2", "[[[1.0], [5.0]]] : 1x2x1xf32; 2.0 : f32", "[[[-1.0], [7.0]]] : 1x2x1xf32", false},
	{
		`ExtractImagePatches {ksizes = [1, 2, 2, 1], strides = [1, 2, 2, 1], rates = [1, 1, 1, 1], padding = "SAME"}`, image,
		"[[[[1.0, 2.0, 4.0, 5.0], [3.0, 0.0, 6.0, 0.0]]]] : 1x1x2x4xf32", false,
	},
	{`Dilation2D {strides = [1, 1, 1, 1], rates = [1, 1, 1, 1], padding = "SAME"}`, "[[[[1], [2]]]] : 1x1x2x1xi32; [[[5], [-1]]] : 1x2x1xi32", "[[[[6], [7]]]] : 1x1x2x1xi32", false},
	{
		`MaxPoolWithArgmax {ksize = [1, 2, 2, 1], strides = [1, 2, 2, 1], padding = "SAME"}`, "[[[[1], [7], [3]], [[7], [5], [6]]]] : 1x2x3x1xi32",
		"[[[[7], [6]]]] : 1x1x2x1xi32; [[[[1], [5]]]] : 1x1x2x1xi64", false,
	},
	{"ScatterNd", "[[2], [0], [2]] : 3x1xi32; [1, 2, 3] : 3xi32; [3] : 1xi32", "[2, 0, 4] : 3xi32", false},
	{`TensorScatterSub {bad_indices_policy = "IGNORE"}`, "[5, 5] : 2xui8; [[1], [2]] : 2x1xi32; [6, 1] : 2xui8", "[5, 255] : 2xui8", false},
	{"UnsortedSegmentMax", "[1.0, 2.0, 3.0] : 3xf16; [0, 0, -1] : 3xi32; 2 : i32", "[2.0, -65504.0] : 2xf16", false},
	{"TensorStridedSliceUpdate", "[1, 2, 3, 4] : 4xi32; 3 : 1xi32; 0 : 1xi32; -2 : 1xi32; [8, 9] : 2xi32", "[1, 9, 3, 8] : 4xi32", false},
	{"DynamicStitch", "[3, 0] : 2xi32; 0 : i32; [[1, 2], [3, 4]] : 2x2xi64; [5, 6] : 2xi64", "[[5, 6], [0, 0], [0, 0], [1, 2]] : 4x2xi64", true},
	{"Roll", "[1, 2, 3] : 3xi32; -4 : i32; 0 : i32", "[2, 3, 1] : 3xi32", false},
	{"ReverseSequence {seq_dim = 1}", matrix + "; [2, 3] : 2xi64", "[[2.0, 1.0, 3.0], [6.0, 5.0, 4.0]] : 2x3xf32", false},
	{`XlaDotV2 {dimension_numbers = "\0A\01\00\10\00", precision_config = ""}`, "100 : 2xi8; 100 : 2xi8", "20000 : i32", false},
	{"XlaPad", "[1, 2, 3] : 3xi32; 9 : i32; -1 : 1xi32; 1 : 1xi32; 1 : 1xi32", "[9, 2, 9, 3, 9] : 5xi32", true},
	{"XlaKeyValueSort", "[0x7FC00000, 1.0, -1.0] : 3xf32; [1, 2, 3] : 3xi32", "[-1.0, 1.0, 0x7FC00000] : 3xf32; [3, 2, 1] : 3xi32", true},
	{"XlaSetDynamicDimensionSize", matrix + "; 1 : i32; 1 : i32", "[[1.0], [4.0]] : 2x1xf32", false},
	{"XlaSplitND {num_splits = [1, 2], paddings = [0, 1]}", matrix, "[[1.0, 2.0], [4.0, 5.0]] : 2x2xf32; [[3.0, 0.0], [6.0, 0.0]] : 2x2xf32", false},
	{"XlaConcatND {num_concats = [2], paddings = [1]}", "[1, 2] : 2xi32; [3, 4] : 2xi32", "[1, 2, 3] : 3xi32", false},
	{`XlaSpmdFullToShardShape {manual_sharding = ""}`, matrix, matrix, false},
	{`CheckNumerics {message = "logits"}`, matrix, matrix, true},
}

func TestExamples(t *testing.T) {
	for _, e := range examples {
		t.Run(e.op, func(t *testing.T) {
			in, want := literals(t, e.in), literals(t, e.want)
			var results []*ir.Type
			for _, w := range want {
				results = append(results, ir.Unranked(w.DType()))
			}
			args := []*ir.Type{ir.TypeOf(in[0])}
			if e.dynamic {
				args = append(args, args[0].WithDims([]int{ir.Dynamic, ir.Dynamic, ir.Dynamic}[:in[0].Rank()]...))
			}
			for _, arg := range args {
				got, err := apply(t, e.op, arg, in, results...)
				require.NoError(t, err, "for %v", arg)
				for i := range want {
					require.NoError(t, corpus.Tolerance{Rtol: 1e-6}.Compare(got[i], want[i]), "for %v", arg)
				}
			}
		})
	}
}

func TestErrorsNameTheNode(t *testing.T) {
	for _, e := range []struct{ op, in, message string }{
		{"AddV2", matrix + "; 1.0 : 2xf32", "the shapes of tensor<2x3xf32> and tensor<2xf32> do not broadcast"},
		{"MatMul", matrix + "; " + matrix, "tensor<2x3xf32>"},
		{"BiasAdd", matrix + "; 1.0 : 1xf32", "must be a vector as long as dimension 1"},
		{"Reshape", matrix + "; [4, -1] : 2xi32", "the 6 elements of tensor<2x3xf32> cannot take the shape [4 -1]"},
		{"Sum", matrix + "; [1, -1] : 2xi32", "name dimension 1 twice"},
		{"StridedSlice {shrink_axis_mask = 1}", matrix + "; 2 : 1xi32; 3 : 1xi32; 1 : 1xi32", "index 2 is out of range"},
		{`Conv2D {strides = [1, 1, 1, 1], padding = "VALID"}`, image + "; 1.0 : 1x1x2x1xf32", "does not fit the 1 channels"},
		{"GatherV2", matrix + "; [[0, 2]] : 1x2xi32; 0 : i32", "indices[0 1] is 2, which is not in [0, 2)"},
		{"GatherNd", matrix + "; [[1, 2], [1, 3]] : 2x2xi32", "indices[1 1] is 3, which is not in [0, 3)"},
		{"TensorScatterAdd", matrix + "; [[0, 3]] : 1x2xi32; 1.0 : 1xf32", "indices[0 1] is 3, which is not in [0, 3)"},
		{"DynamicStitch", "[0, -1] : 2xi32; [1, 2] : 2xi32", "is -1"},
		{"UnsortedSegmentSum", matrix + "; [-1, 2] : 2xi32; 2 : i32", "segment_ids[1] is 2, which is not in [0, 2)"},
		{"ReverseSequence {seq_dim = 1}", matrix + "; [2, 4] : 2xi64", "seq_lengths[1] is 4"},
		{`XlaDot {dimension_numbers = "\0A\05", precision_config = ""}`, matrix + "; " + matrix, "dimension_numbers is no serialized message"},
		{"FloorDiv", "[1, 2] : 2xi32; [1, 0] : 2xi32", "integer division by zero, at y[1]"},
		{"Pow", "[1, 2] : 2xi32; -1 : i32", "the integer exponent is -1"},
		{"EnsureShape {shape = #tf_type.shape<?x2>}", matrix, "want tensor<?x2xf32>"},
		{`CheckNumerics {message = "logits"}`, "[1.0, 0x7F800000] : 2xf32", "logits: element 1 is +Inf"},
	} {
		in := literals(t, e.in)
		_, err := apply(t, e.op, ir.TypeOf(in[0]), in, ir.Unranked(in[0].DType()))
		require.ErrorContains(t, err, e.message, e.op)
		assert.ErrorContains(t, err, "layer/node: ", e.op)
	}
}

func TestAssert(t *testing.T) {
	data := `; "too large" : !tf_type.string; [1.5, 2.0, 3.0] : 3xf32`
	_, err := apply(t, "Assert", ir.Tensor(tensor.Bool), literals(t, "true : i1"+data))
	require.NoError(t, err)
	_, err = apply(t, "Assert {summarize = 2}", ir.Tensor(tensor.Bool), literals(t, "false : i1"+data))
	require.EqualError(t, err, "layer/node: tf.Assert: assertion failed: [too large] [1.5 2 ...]")
}

func TestRange(t *testing.T) {
	for in, want := range map[string]string{
		"1 : i32; 8 : i32; 3 : i32":        "[1, 4, 7] : 3xi32",
		"0 : i64; 0 : i64; -1 : i64":       " : 0xi64",
		"1.0 : f32; 0.0 : f32; -0.5 : f32": "[1.0, 0.5] : 2xf32",
		"0.0 : f32; 0.3 : f32; 0.1 : f32":  "[0.0, 0.1, 0.2] : 3xf32", // in float64 there would be four
	} {
		want := literals(t, want)[0]
		got, err := apply(t, "Range", nil, literals(t, in), ir.Unranked(want.DType()))
		require.NoError(t, err)
		require.NoError(t, corpus.Tolerance{}.Compare(got[0], want))
	}
}
