package tfir_test

import (
	"context"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir"
	"github.com/tfir/tfir/tensor"
)

// aliases name the types of the models in this file.
const aliases = `!f = tensor<f32>
!i = tensor<i32>
!n = tensor<i64>
!b = tensor<i1>
!s = tensor<!tf_type.string>
!text = tensor<*x!tf_type.string>
!ints = tensor<*xi64>
!any = tensor<*xf32>
!big = tensor<100000xf32>
!list = tensor<!tf_type.variant<tensor<*xf32>>>
!handle = tensor<!tf_type.resource>
`

func constant(name, value, typ string) string {
	return fmt.Sprintf("%%%s = \"tf.Const\"() {value = dense<%s> : %s} : () -> %[3]s\n", name, value, typ)
}

// hungry returns a model of the scalar %x, which %big repeats, that returns %y.
func hungry(y string, ops ...string) string {
	return aliases + mainOf("!f", y, "%big = stablehlo.broadcast_in_dim %x, dims = [] : (!f) -> !big\n"+strings.Join(ops, "\n"))
}

// forever returns a loop that starts from %first, and whose body makes %next of %state.
func forever(state string, body ...string) string {
	return fmt.Sprintf(`%%y = "tf.WhileRegion"(%%first) ({ ^bb0(%%state: %[1]s):
			%%holds = "tf.Equal"(%%x, %%x) : (!f, !f) -> !b
			"tf.Yield"(%%holds) : (!b) -> ()
		}, { ^bb0(%%state: %[1]s):
			%[2]s
			"tf.Yield"(%%next) : (%[1]s) -> ()
		}) {is_stateless = false} : (%[1]s) -> %[1]s`, state, strings.Join(body, "\n"))
}

// hoardingModels keep a little more in each turn of a loop.
func hoardingModels() map[string]string {
	empty := constant("open", "-1", "!i") + `%first = "tf.EmptyTensorList"(%open, %open) : (!i, !i) -> !list`
	counter, count := constant("first", "1", "!n")+constant("one", "1", "!n"), `%next = "tf.AddV2"(%state, %one) : (!n, !n) -> !n`
	text := constant("first", `"abc"`, "!s")
	return map[string]string{
		"list.mlir":          hungry("!list", empty, forever("!list", `%next = "tf.TensorListPushBack"(%state, %big) : (!list, !big) -> !list`)),
		"nested-lists.mlir":  hungry("!list", empty, forever("!list", `%next = "tf.OptionalFromValue"(%state, %big) : (!list, !big) -> !list`)),
		"doubling-text.mlir": hungry("!s", text, forever("!s", `%next = "tf.StringJoin"(%state, %state) : (!s, !s) -> !s`)),
		"base64.mlir":        hungry("!s", text, forever("!s", `%next = "tf.EncodeBase64"(%state) : (!s) -> !s`)),
		"table.mlir": hungry("!n", counter,
			`%t = "tf.MutableHashTableOfTensorsV2"() {key_dtype = i64, value_dtype = f32, value_shape = #tf_type.shape<100000>} : () -> !handle`,
			forever("!n", count, `"tf.LookupTableInsertV2"(%t, %state, %big) : (!handle, !n, !big) -> ()`)),
		"variables.mlir": hungry("!n", counter, forever("!n", count,
			`%v = "tf.VarHandleOp"() {shared_name = "cd2c89b7-88b7-44c8-ad83-06c2a9158347"} : () -> !handle`,
			`"tf.AssignVariableOp"(%v, %big) : (!handle, !big) -> ()`)),
	}
}

// swellingModels have one op that would take gigabytes.
func swellingModels() map[string]string {
	const words, rows = "tensor<100000x!tf_type.string>", "tensor<3xi64>"
	long := strings.Repeat("a", 50_000)
	text, many := constant("text", `"`+long+`"`, "!s"), constant("many", `"`+long+`"`, words)
	return map[string]string{
		"regex.mlir": hungry("!s", text, `%y = "tf.StaticRegexReplace"(%text) {pattern = "a", rewrite = "`+long+`"} : (!s) -> !s`),
		"pattern.mlir": hungry("!b", text,
			`%y = "tf.StaticRegexFullMatch"(%text) {pattern = "`+strings.Repeat("a{1000}", 1000)+`"} : (!s) -> !b`),
		"width.mlir": hungry("!text", `%y = "tf.AsString"(%big) {width = 60000} : (!big) -> !text`),
		"upper.mlir": hungry("!text", many, `%y = "tf.StringUpper"(%many) : (`+words+`) -> !text`),
		"tile.mlir": hungry("!text", constant("one", `"`+long+`"`, "tensor<1x!tf_type.string>"), constant("times", "1000000", "tensor<1xi32>"),
			`%all = "tf.Tile"(%one, %times) : (tensor<1x!tf_type.string>, tensor<1xi32>) -> !text`, `%y = "tf.StringLower"(%all) : (!text) -> !text`),
		"split.mlir": hungry("!text", many, constant("at", `""`, "!s"),
			`%i, %y, %s = "tf.StringSplit"(%many, %at) : (`+words+`, !s) -> (!ints, !text, !ints)`),
		"ngrams.mlir": hungry("!text", constant("words", `"a"`, "tensor<2x!tf_type.string>"), constant("rows", "[0, 1, 2]", rows),
			`%y, %s = "tf.StringNGrams"(%words, %rows) {separator = " ", ngram_widths = [60000], left_pad = "`+long+`", right_pad = "",
				pad_width = -1, preserve_short_sequences = false} : (tensor<2x!tf_type.string>, `+rows+`) -> (!text, !ints)`),
		"dense.mlir": hungry("!any", constant("at", "0", "!n"), constant("size", "900000000", "tensor<1xi64>"),
			`%y = "tf.SparseToDense"(%at, %size, %x, %x) : (!n, tensor<1xi64>, !f, !f) -> !any`),
		"range.mlir": hungry("!any", constant("limit", "9.0e8", "!f"), `%s, %y = "tf.RaggedRange"(%x, %limit, %x) : (!f, !f, !f) -> (!ints, !any)`),
		"empty-rows.mlir": hungry("!list", constant("open", "-1", "!i"),
			`%rows = stablehlo.broadcast_in_dim %x, dims = [] : (!f) -> tensor<60000000x0xf32>`,
			`%y = "tf.TensorListFromTensor"(%rows, %open) : (tensor<60000000x0xf32>, !i) -> !list`),
		"basis.mlir": hungry("!any", `%column = stablehlo.iota dim = 0 : tensor<20000x1xf32>`,
			`%q, %y = "tf.Qr"(%column) {full_matrices = true} : (tensor<20000x1xf32>) -> (!any, !any)`),
		"prime.mlir": hungry("tensor<2000002xcomplex<f32>>", `%z = stablehlo.iota dim = 0 : tensor<4000003xf32>`,
			`%y = stablehlo.fft %z, type = RFFT, length = [4000003] : (tensor<4000003xf32>) -> tensor<2000002xcomplex<f32>>`),
	}
}

const tightLimit = 64 << 20

var scalarInput = tfir.Tensors{"arg0": tensor.Scalar[float32](1)}

func TestWhatALoopHoardsCountsTowardsTheLimit(t *testing.T) {
	for name, text := range hoardingModels() {
		model, err := loadText(name, text, tfir.WithMaxMemory(tightLimit/4))
		require.NoError(t, err)
		_, err = model.Run(t.Context(), scalarInput)
		require.ErrorIs(t, err, tfir.ErrLimit, name)
	}
}

func TestAnOpIsRefusedBeforeItSwells(t *testing.T) {
	for name, text := range swellingModels() {
		model, err := loadText(name, text, tfir.WithMaxMemory(tightLimit))
		require.NoError(t, err)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err = model.Run(t.Context(), scalarInput)
		runtime.ReadMemStats(&after)
		require.ErrorIs(t, err, tfir.ErrLimit, name)
		assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(tightLimit), name)
	}
}

func TestARunGivesBackWhatItTook(t *testing.T) {
	model, err := loadText("m.mlir", hungry("!any",
		`%v = "tf.VarHandleOp"() {shared_name = "cd2c89b7-88b7-44c8-ad83-06c2a9158347"} : () -> !handle`,
		`"tf.AssignVariableOp"(%v, %big) : (!handle, !big) -> ()`,
		`%read = "tf.ReadVariableOp"(%v) : (!handle) -> !big`,
		`%y, %ids = "tf.Unique"(%read) : (!big) -> (!any, tensor<*xi32>)`), tfir.WithMaxMemory(tightLimit/8))
	require.NoError(t, err)
	for range 30 {
		mustRun(t, model, scalarInput)
	}
}

func TestAFailedAssertionShowsOnlySoMuch(t *testing.T) {
	model, err := loadText("m.mlir", hungry("!f", `%y = stablehlo.tanh %x : !f`, `%holds = "tf.Less"(%x, %x) : (!f, !f) -> !b`,
		`"tf.Assert"(%holds, %big) {summarize = -1} : (!b, !big) -> ()`))
	require.NoError(t, err)
	_, err = model.Run(t.Context(), scalarInput)
	require.ErrorIs(t, err, tfir.ErrRun)
	assert.Less(t, len(err.Error()), 10_000)
}

// Each loop's state grows, which only lowering its body shows, with the loops in that. None is entered.
func TestNestedLoopsDoNotTakeExponentialTime(t *testing.T) {
	const depth = 30
	loop := "%" + constant("one", "1.0", "tensor<1xf32>") +
		`%%w = "tf.While"(%%one) {cond = @empty, body = @f%[2]d, is_stateless = false} : (tensor<1xf32>) -> !any` + "\n"
	text := hungry("!any", fmt.Sprintf(loop, 0, 0), `%y = "tf.Identity"(%w) : (!any) -> !any`) +
		lines(depth, "func.func private @f%[1]d(%%x: !any) -> !any {\n"+loop+"%"+constant("axis", "0", "!i")+
			`%%y = "tf.ConcatV2"(%%w, %%x, %%axis) : (!any, !any, !i) -> !any return %%y : !any }`) +
		fmt.Sprintf("func.func private @f%d(%%x: !any) -> !any {", depth) + constant("y", "1.0", "tensor<2xf32>") +
		`%z = "tf.Identity"(%y) : (tensor<2xf32>) -> !any return %z : !any }
		func.func private @empty(%x: !any) -> !b {` + constant("one", "1", "!i") + `%n = "tf.Size"(%x) : (!any) -> !i
			%y = "tf.Less"(%n, %one) : (!i, !i) -> !b return %y : !b }`
	model, err := loadText("m.mlir", text)
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	outputs, err := model.Run(ctx, scalarInput)
	require.NoError(t, err)
	assert.Equal(t, 1, outputs["result0"].Len())
}

func TestAnEndlessInitializerEnds(t *testing.T) {
	const state = `%v = "tf.VarHandleOp"() {shared_name = "v"} : () -> !handle
		"tf.AssignVariableOp"(%v, %x) : (!handle, !f) -> ()`
	text := aliases + mainOf("!f", "!f", state+"\n%y = stablehlo.tanh %x : !f") + "func.func @__saved_model_init_op() {" +
		constant("x", "1.0", "!f") + constant("first", "1.0", "!f") + forever("!f", state, "%next = stablehlo.tanh %state : !f") + "\nreturn }"

	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	_, err := loadText("m.mlir", text, tfir.WithContext(ctx))
	assert.Equal(t, []error{context.DeadlineExceeded}, kindsOf(err), "%v", err)

	defer func(usual time.Duration) { *tfir.InitializerTime = usual }(*tfir.InitializerTime)
	*tfir.InitializerTime = 10 * time.Millisecond
	_, err = loadText("m.mlir", text)
	assert.Equal(t, []error{tfir.ErrLimit}, kindsOf(err), "%v", err)
}
