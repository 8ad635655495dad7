package load_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/load"
)

const floatT = `attr { key: "T" value { type: DT_FLOAT } }`

// fields returns the text of a node of floats, without the name of its message.
func fields(name, op string, inputs ...string) string {
	text := fmt.Sprintf("{ name: %q op: %q %s", name, op, floatT)
	for _, input := range inputs {
		text += fmt.Sprintf(" input: %q", input)
	}
	return text + " }\n"
}

func node(name, op string, inputs ...string) string { return "node " + fields(name, op, inputs...) }

func placeholder(name, shape string) string {
	return fmt.Sprintf(`node { name: %q op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } }
		attr { key: "shape" value { shape { %s } } } }`, name, shape)
}

func constant(name, tensor string) string {
	return fmt.Sprintf(`node { name: %q op: "Const" attr { key: "dtype" value { type: DT_FLOAT } }
		attr { key: "value" value { tensor { %s } } } }`, name, tensor)
}

// function returns a library's function from the float x to the float that ret names.
func function(name, ret string, nodes ...string) string {
	return fmt.Sprintf(`function { signature { name: %q input_arg { name: "x" type: DT_FLOAT } output_arg { name: "y" type: DT_FLOAT } }
		node_def %s ret { key: "y" value: %q } }`, name, strings.Join(nodes, "node_def "), ret)
}

func importText(text string, options load.Options) (*load.Signature, error) {
	model, err := load.FS(fstest.MapFS{"g.pbtxt": {Data: []byte(text)}}, "g.pbtxt", options)
	if err != nil {
		return nil, err
	}
	return model.Signatures[0], model.Signatures[0].Err
}

func mustImport(t *testing.T, text string, options load.Options) *load.Signature {
	t.Helper()
	signature, err := importText(text, options)
	require.NoError(t, err)
	return signature
}

// locations lists the nodes in a function.
func locations(fn *ir.FuncOp) (names []string) {
	for op := range fn.Body.Entry().Ops() {
		if _, isReturn := op.(*ir.ReturnOp); !isReturn {
			names = append(names, op.Loc().String())
		}
	}
	return names
}

func TestOnlyWhatIsReachedIsImportedInOrder(t *testing.T) {
	text := node("y", "Neg", "h", "^checks") + node("checks", "NoOp", "^side", "^x") + node("side", "Exp", "x") +
		node("unused", "Tanh", "missing") + node("h", "Abs", "x:0") + placeholder("x", "")
	signature := mustImport(t, text, load.Options{Fetches: []string{"y"}})
	assert.Equal(t, []string{"h", "side", "checks", "y"}, locations(signature.Func))
	assert.Equal(t, []load.Port{{Name: "x", Type: ir.Unranked(tensor.F32)}}, signature.Inputs)
}

func TestDefaultFetchesAreTheNodesThatNothingUses(t *testing.T) {
	text := placeholder("x", "") + node("a", "Neg", "x") + node("b", "Exp", "x") + node("init", "NoOp", "^b")
	outputs := mustImport(t, text, load.Options{}).Outputs
	require.Len(t, outputs, 2)
	assert.Equal(t, []string{"a", "b"}, []string{outputs[0].Name, outputs[1].Name})
}

func TestAVariableThatIsOnlyAssignedToIsUsed(t *testing.T) {
	text := placeholder("x", "") + node("assign", "Assign", "v", "x") +
		`node { name: "v" op: "VariableV2" attr { key: "dtype" value { type: DT_FLOAT } } }`
	outputs := mustImport(t, text, load.Options{}).Outputs
	require.Len(t, outputs, 1)
	assert.Equal(t, "assign", outputs[0].Name)
}

func TestAReferenceIsReadWhenItsUserRuns(t *testing.T) {
	for _, variables := range []int{1, 3, 12} {
		text, terms := placeholder("x", ""), []string(nil)
		for i := range variables {
			v := fmt.Sprint("v", i)
			text += `node { name: "` + v + `" op: "VariableV2" attr { key: "dtype" value { type: DT_FLOAT } } }` +
				node(v+"/set", "Assign", v, "x") + node(v+"/add", "AssignAdd", v+"/set", "x")
			terms = append(terms, v, v+"/set", v+"/set", v+"/add") // all are the same buffer
		}
		got, err := runGraph(t, text+node("y", "AddN", terms...), 5)
		require.NoError(t, err)
		assert.Equal(t, float32(len(terms)*2*5), got)
	}
}

func TestWhatFreezingLeavesBehindIsNotFetched(t *testing.T) {
	text := placeholder("x", "") + placeholder("unused_control_flow_input", "") + node("while/debris", "Neg", "x") +
		node("Identity", "Identity", "x") + node("Identity_1", "Identity", "x")
	signature := mustImport(t, text, load.Options{})
	assert.Len(t, signature.Inputs, 1)
	require.Len(t, signature.Outputs, 2)
	assert.Equal(t, []string{"Identity", "Identity_1"}, []string{signature.Outputs[0].Name, signature.Outputs[1].Name})
}

func TestAnEmptyPlaceholderShapeDependsOnTheProducer(t *testing.T) {
	text := placeholder("x", "") + node("y", "Neg", "x")
	assert.Equal(t, ir.Unranked(tensor.F32), mustImport(t, text+"versions { producer: 21 }", load.Options{}).Inputs[0].Type)
	assert.Equal(t, ir.Tensor(tensor.F32), mustImport(t, text+"versions { producer: 22 }", load.Options{}).Inputs[0].Type)
}

func TestAnyNodeMayBeFed(t *testing.T) {
	text := placeholder("x", "") + node("known", "Neg", "x") + `node { name: "decoded" op: "Mystery" input: "x" }
		node { name: "next" op: "IteratorGetNext" attr { key: "output_types" value { list { type: [DT_INT64, DT_FLOAT] } } } }` +
		node("y", "AddN", "decoded:1", "known", "next:1")
	feeds := []string{"known:0", "decoded:1", "next:1"}
	signature := mustImport(t, text, load.Options{Feeds: feeds})
	assert.Equal(t, []string{"y"}, locations(signature.Func))
	require.Len(t, signature.Inputs, len(feeds))
	for i, name := range feeds {
		assert.Equal(t, load.Port{Name: name, Type: ir.Unranked(tensor.F32)}, signature.Inputs[i])
	}
}

func TestUnknownOpsAreKept(t *testing.T) {
	fn := mustImport(t, placeholder("x", "")+node("odd", "Mystery", "x")+node("y", "Neg", "odd:1"), load.Options{}).Func
	assert.Equal(t, []string{"odd", "y"}, locations(fn))
	assert.IsType(t, &ir.UnknownOp{}, fn.Body.Entry().First())
	assert.Equal(t, "tf.Mystery", fn.Body.Entry().First().OpName())
}

func TestAFunctionMayBeCalledByItsName(t *testing.T) {
	text := placeholder("x", "") + node("y", "Twice", "x") +
		"library {" + function("Twice", "sum:z:0", fields("sum", "AddV2", "x", "x")) + function("Unused", "gone:z:0", fields("n", "Neg")) + "}"
	fn := mustImport(t, text, load.Options{}).Func
	callee, err := ir.Callee(fn.Body.Entry().First().(*ir.CallOp))
	require.NoError(t, err)
	assert.Equal(t, []string{"sum"}, locations(callee))
}

func TestConstants(t *testing.T) {
	const three = "tensor_shape { dim { size: 3 } }"
	for text, want := range map[string]*tensor.Tensor{
		"dtype: DT_FLOAT":                                 tensor.Scalar[float32](0),
		"dtype: DT_FLOAT float_val: 2 " + three:           tensor.Vector[float32](2, 2, 2),
		"dtype: DT_DOUBLE double_val: [1, 2] " + three:    tensor.Vector[float64](1, 2, 2),
		"dtype: DT_INT8 int_val: [-1, 2, 3] " + three:     tensor.Vector[int8](-1, 2, 3),
		"dtype: DT_INT64 int64_val: -5":                   tensor.Scalar[int64](-5),
		"dtype: DT_UINT32 uint32_val: 4000000000":         tensor.Scalar[uint32](4000000000),
		"dtype: DT_BOOL bool_val: [false, true] " + three: tensor.Vector(false, true, true),
		"dtype: DT_HALF half_val: 15872":                  tensor.FromFloats(tensor.F16, []float64{1.5}),
		"dtype: DT_COMPLEX64 scomplex_val: [1, 2]":        tensor.Scalar[complex64](1 + 2i),
		"dtype: DT_INT32 tensor_shape { dim {} }":         tensor.Vector[int32](),

		`dtype: DT_STRING string_val: ["a", "\377"] ` + three:                 tensor.Vector("a", "\xff", "\xff"),
		`dtype: DT_STRING tensor_content: "\001\000\002abc" ` + three:         tensor.Vector("a", "", "bc"),
		`dtype: DT_INT16 tensor_content: "\001\000\000\001\377\377" ` + three: tensor.Vector[int16](1, 256, -1),
	} {
		fn := mustImport(t, constant("c", text), load.Options{}).Func
		got := fn.Body.Entry().First().(*tf.ConstOp).Value.Tensor()
		assert.True(t, got.Identical(want), "%s: got %v", text, got)
	}
}

func TestFaultyGraphs(t *testing.T) {
	x := placeholder("x", "")
	zeros := func(name string, n int) string {
		return constant(name, fmt.Sprintf("dtype: DT_FLOAT tensor_shape { dim { size: %d } }", n))
	}
	for message, c := range map[string]struct {
		text    string
		options load.Options
	}{
		"g.pbtxt is empty":     {text: ""},
		"unknown field: inptu": {text: x + `node { name: "y" op: "Neg" device: "/cpu:0" inptu: "x" }`},
		"DT_FLOT":              {text: constant("c", "dtype: DT_FLOT")},
		"has no nodes":         {text: "versions {}"},
		"(line 1:14)":          {text: `node { name: 3 }`},
		"not a GraphDef":       {text: strings.Repeat("a { ", 100_000)},
		`two nodes named "x"`:  {text: x + x},
		`node "y": input 0: there is no node "z"`: {text: node("y", "Neg", "z")},
		"does not end in the number":              {text: x + node("y", "Neg", "x:-1")},
		`there is no output "n:1"; the op has 1`:  {text: x + node("n", "Neg", "x") + node("y", "Neg", "n:1")},
		"y: tf.Neg: operands":                     {text: x + node("y", "Neg", "x", "x")},
		"y: tf.Neg: attribute T":                  {text: x + `node { name: "y" op: "Neg" input: "x" }`},
		"depends on itself":                       {text: node("a", "Neg", "b") + node("b", "Neg", "a") + node("y", "Neg", "a")},
		"must be named":                           {text: node("a", "Neg", "a")},
		`function "F" is recursive`:               {text: x + node("y", "F", "x") + "library {" + function("F", "f:y:0", fields("f", "F", "x")) + "}"},
		"repeat past the limit of":                {text: zeros("c", 1<<40)},
		`node "b": attribute value`:               {text: zeros("a", 400<<20) + zeros("b", 400<<20)},
		"negative dimension":                      {text: zeros("c", -1)},
		"rank 300 is past the limit":              {text: placeholder("x", strings.Repeat("dim { size: 1 } ", 300))},
		"lists 2 elements":                        {text: constant("c", "dtype: DT_FLOAT float_val: [1, 2]")},
		"3 bytes":                                 {text: constant("c", `dtype: DT_FLOAT tensor_content: "abc"`)},
		"do not fit their lengths":                {text: constant("c", `dtype: DT_STRING tensor_content: "\005a"`)},
		`variable "v" has no saved value`:         {text: `node { name: "v" op: "VariableV2" attr { key: "dtype" value { type: DT_FLOAT } } }`},

		`cannot feed "z": there is no node "z"; the placeholders are ["x"]`: {x, load.Options{Feeds: []string{"z"}}},
		`cannot fetch "z"`: {x, load.Options{Fetches: []string{"z"}}},
		"control edge":     {x, load.Options{Fetches: []string{"^x"}}},
		"fed twice":        {x, load.Options{Feeds: []string{"x", "x:0"}}},
	} {
		_, err := importText(c.text, c.options)
		assert.ErrorContains(t, err, message)
	}
}

func TestALongChain(t *testing.T) {
	const length = 20_000
	var text strings.Builder
	for i := length; i > 0; i-- {
		text.WriteString(node(fmt.Sprint("n", i), "Neg", fmt.Sprint("n", i-1)))
	}
	assert.Len(t, locations(mustImport(t, text.String()+placeholder("n0", ""), load.Options{}).Func), length)
}

func TestTextAsEditorsSaveIt(t *testing.T) {
	text := strings.ReplaceAll("# a comment\n"+placeholder("x", "")+node("y", "Neg", "x"), "\n", "\r\n")
	utf16 := "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"
	for _, saved := range []string{text, "\ufeff" + text, utf16} {
		assert.Equal(t, []string{"y"}, locations(mustImport(t, saved, load.Options{}).Func))
	}
}
