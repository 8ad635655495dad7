package export_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"github.com/tfir/tfir"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite/rewritetest"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/export"
	"github.com/tfir/tfir/tf/internal/pb"
)

// exported is a graph in each of its forms.
type exported struct {
	*export.Graph
	def  *pb.Graph
	data []byte
}

func exportFile(t *testing.T, name string, options export.Options) exported {
	t.Helper()
	module := rewritetest.ParseFile(t, "testdata/"+name+".mlir")
	before := ir.Text(module)
	graph, err := export.GraphDef(t.Context(), module, options)
	require.NoError(t, err)
	assert.Equal(t, before, ir.Text(module))

	e, fromText := exported{Graph: graph, def: &pb.Graph{}}, &pb.Graph{}
	e.data, err = graph.MarshalBinary()
	require.NoError(t, err)
	require.NoError(t, proto.Unmarshal(e.data, e.def))
	text, err := graph.MarshalText()
	require.NoError(t, err)
	require.NoError(t, prototext.Unmarshal(text, fromText))
	assert.True(t, proto.Equal(e.def, fromText))
	return e
}

func (e exported) source(t *testing.T) *tfir.Source {
	t.Helper()
	source, err := tfir.ImportFS(fstest.MapFS{"graph.pb": {Data: e.data}}, "graph.pb")
	require.NoError(t, err)
	return source
}

func (e exported) run(t *testing.T, inputs tfir.Tensors, times int) (outputs tfir.Tensors) {
	t.Helper()
	model, err := e.source(t).Compile("")
	require.NoError(t, err)
	for range times {
		outputs, err = model.Run(t.Context(), inputs)
		require.NoError(t, err)
	}
	return outputs
}

// outline returns a line such as "sum = AddN(a, b, ^c)" for each node.
func outline(nodes []*pb.Node) (lines []string) {
	for _, n := range nodes {
		lines = append(lines, fmt.Sprintf("%s = %s(%s)", n.GetName(), n.GetOp(), strings.Join(n.GetInput(), ", ")))
	}
	return lines
}

func (e exported) node(t *testing.T, name string) *pb.Node {
	t.Helper()
	for _, n := range e.def.GetNode() {
		if n.GetName() == name {
			return n
		}
	}
	require.Failf(t, "there is no such node", "%q is not in %q", name, outline(e.def.GetNode()))
	return nil
}

func TestNamesAndDerivedAttributes(t *testing.T) {
	e := exportFile(t, "names", export.Options{})
	assert.Equal(t, []string{"in_put", "axis"}, e.Feeds)
	assert.Equal(t, []string{"joined", "split_1", "axis_1"}, e.Fetches)
	assert.Equal(t, []string{
		"in_put = Placeholder()", "axis = Placeholder()",
		"split = Split(axis, in_put)", "a = Neg(split)", "a_2 = Neg(a)", "a_1 = Neg(a_2)", "init_all_tables_1 = Neg(a_1)",
		"joined = ConcatV2(init_all_tables_1, split:1, axis)", "split_1 = Identity(split:1)", "axis_1 = Identity(axis)",
	}, outline(e.def.GetNode()))

	joined := e.node(t, "joined")
	assert.Equal(t, "/device:CPU:0", joined.GetDevice())
	assert.Len(t, joined.GetAttr(), 4)
	assert.EqualValues(t, 2, joined.GetAttr()["N"].GetI())
	assert.Equal(t, pb.DataType_DT_FLOAT, joined.GetAttr()["T"].GetType())
	assert.Equal(t, pb.DataType_DT_INT32, joined.GetAttr()["Tidx"].GetType())
	assert.Equal(t, "kept", string(joined.GetAttr()["_note"].GetS()))
	assert.EqualValues(t, 2, e.node(t, "split").GetAttr()["num_split"].GetI())
	assert.Equal(t, tensor.Shape{-1, 2}, e.node(t, "in_put").GetAttr()["shape"].GetShape().Dims())
}

func TestStateAndControlFlow(t *testing.T) {
	options := export.Options{Initializer: "init", Assets: map[string]string{"assets/words": "zero\none\ntwo\n"}}
	e := exportFile(t, "state", options)
	assert.Equal(t, e.data, exportFile(t, "state", options).data)
	assert.Equal(t, export.InitializerNode, e.Initializer)
	assert.Contains(t, e.node(t, "result1").GetInput(), "^"+e.Effects)
	for _, fn := range e.def.GetLibrary().GetFunction() {
		writes := regexp.MustCompile("AssignAdd|Call").MatchString(fmt.Sprint(outline(fn.GetNodeDef())))
		assert.Equal(t, writes, len(fn.GetControlRet()) > 0, fn.GetSignature().GetName())
		assert.Equal(t, writes, fn.GetSignature().GetIsStateful(), fn.GetSignature().GetName())
		assert.NotEqual(t, "Add", fn.GetSignature().GetName())
	}
	// Each run counts up to 2, adding 0 and 1 to the variable, which starts at 10.
	got := e.run(t, tfir.Tensors{"arg0": tensor.Scalar("two")}, 3)
	assert.Equal(t, []int{13}, got["result0"].Ints())
	assert.Equal(t, []int{2}, got["result1"].Ints())
}

func TestExecutorGraphWithTensorFlow1Loop(t *testing.T) {
	e := exportFile(t, "dataflow", export.Options{})
	assert.Subset(t, outline(e.def.GetNode()), []string{"Merge = Merge(Enter, NextIteration)", "NextIteration = NextIteration(AddV2)", "Const = Const(^Merge)"})
	assert.Equal(t, []int{12}, e.run(t, tfir.Tensors{"arg0": tensor.Scalar[int32](3)}, 1)["result0"].Ints())
}

func TestHostCompute(t *testing.T) {
	e := exportFile(t, "host_compute", export.Options{})
	first, second := e.node(t, "first"), e.node(t, "second")
	assert.Equal(t, "XlaHostCompute", first.GetOp())
	assert.Equal(t, [][]byte{[]byte("_xla_token_arg_node")}, first.GetAttr()["_xla_token_input_nodes"].GetList().GetS())
	assert.Equal(t, [][]byte{[]byte("first")}, second.GetAttr()["_xla_token_input_nodes"].GetList().GetS())
	assert.Equal(t, []pb.DataType{pb.DataType_DT_FLOAT}, first.GetAttr()["Toutputs"].GetList().GetType())
	assert.NotNil(t, second.GetAttr()["shape_inference_graph"].GetFunc(), "TensorFlow needs it, even without a name")

	require.Len(t, e.def.GetLibrary().GetFunction(), 1)
	shapes := e.def.GetLibrary().GetFunction()[0]
	assert.Equal(t, shapes.GetSignature().GetName(), first.GetAttr()["shape_inference_graph"].GetFunc().GetName())
	assert.Regexp(t, "_XlaRecvAtHost.*Unique.*_XlaSendFromHost", outline(shapes.GetNodeDef()))
}

func TestConstantsComeBack(t *testing.T) {
	for _, dtype := range tensor.DTypes() {
		if _, err := pb.DataTypeOf(ir.Scalar(dtype)); err != nil || dtype == tensor.String {
			continue
		}
		for _, values := range [][]int{{}, {1, 0, 1}, make([]int, 99), append(make([]int, 99), 1)} {
			want := ir.Dense(tensor.FromInts(dtype, values, len(values)))
			graph, err := export.GraphDef(t.Context(), rewritetest.Parse(t, fmt.Sprintf(
				`func.func @main() -> %[2]v { %%c = "tf.Const"() {value = %[1]s} : () -> %[2]v  return %%c : %[2]v }`, ir.AttrString(want), want.Type(),
			)), export.Options{})
			require.NoError(t, err)
			data, err := graph.MarshalBinary()
			require.NoError(t, err)
			assert.Contains(t, ir.Text(exported{data: data}.source(t).Module()), ir.AttrString(want))
		}
	}
}

func TestRefusals(t *testing.T) {
	for body, want := range map[string]string{
		`"tf.Record"(%x) : (tensor<f32>) -> () loc("first")
		 "tf.Record"(%x) : (tensor<f32>) -> () loc("second")
		 "my.op"() : () -> () loc("third")`: "^first: tf.Record: a GraphDef has no such op\nthird: my.op: a GraphDef has no such op$",
		`%y = mhlo.abs %x : tensor<f32>
		 %z = mhlo.negate %y : tensor<f32>
		 "tf.Print"(%z) : (tensor<f32>) -> ()`: "^[^\n]*with an XlaCallModule\n[^\n]*tf.Print[^\n]*$",
		`"tf.PrintV2"(%x) : (tensor<f32>) -> ()`:                                        "DT_FLOAT, where TensorFlow needs DT_STRING",
		`"tf.Abort"(%x) : (tensor<f32>) -> ()`:                                          "operands: TensorFlow's op cannot have 1",
		`%y = "tf.EagerPyFunc"(%x) : (tensor<f32>) -> tensor<f32>`:                      "needs the attribute token",
		`%y = "tf.PyFunc"() {token = ""} : () -> tensor<i2>`:                            "no data type for tensor<i2>",
		`"tf.Abort"() {_note = {a = 1}} : () -> ()`:                                     "attribute _note: a graph cannot hold",
		`func.call @declared() : () -> ()`:                                              "@declared is only declared",
		`%y = "tf.ReadFile"(%s) : (tensor<!tf_type.string>) -> tensor<!tf_type.string>`: "not known before running",
	} {
		module := rewritetest.Parse(t, "func.func private @declared() func.func @main(%x: tensor<f32>, %s: tensor<!tf_type.string>) {"+body+"\nreturn }")
		_, err := export.GraphDef(t.Context(), module, export.Options{Assets: map[string]string{"a": ""}})
		assert.Regexp(t, want, err)
	}
	module := rewritetest.ParseFile(t, "testdata/names.mlir")
	_, err := export.GraphDef(t.Context(), module, export.Options{Entry: "other"})
	require.ErrorContains(t, err, "no function @other")
	_, err = export.GraphDef(t.Context(), module, export.Options{Feeds: []string{"one"}})
	require.ErrorContains(t, err, "has 2 arguments")
}
