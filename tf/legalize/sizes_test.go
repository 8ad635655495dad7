package legalize_test

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/legalize"
)

// countingLowering counts the functions that are compiled.
type countingLowering struct {
	rewrite.Pass
	executor.Interpreter
	compiled int
}

func (c *countingLowering) LowerStatic(ctx context.Context, root ir.Op) error {
	c.compiled++
	return c.Interpreter.LowerStatic(ctx, root)
}

func compileCounting(t *testing.T, text string) (*executor.Program, *countingLowering) {
	t.Helper()
	module, err := ir.Parse("test.mlir", []byte(text))
	require.NoError(t, err)
	fn, _ := module.Func("main")
	pass := legalize.ForExecution()
	lower := &countingLowering{Pass: pass, Interpreter: pass.(executor.Interpreter)}
	program, err := executor.Compile(fn, executor.Options{Lower: lower})
	require.NoError(t, err)
	return program, lower
}

// filteredRows takes the rows whose first element is positive. It returns x·x + x of those,
// and a dense layer of them.
const filteredRows = `
func.func @main(%x: tensor<?x2xf32>) -> (tensor<*xf32>, tensor<*xf32>) {
  %zero = "tf.Const"() {value = dense<0.0> : tensor<f32>} : () -> tensor<f32>
  %begin = "tf.Const"() {value = dense<0> : tensor<2xi32>} : () -> tensor<2xi32>
  %one = "tf.Const"() {value = dense<1> : tensor<2xi32>} : () -> tensor<2xi32>
  %w = "tf.Const"() {value = dense<[[0.3, -0.7, 1.1], [0.9, 0.2, -0.4]]> : tensor<2x3xf32>} : () -> tensor<2x3xf32>
  %first = "tf.StridedSlice"(%x, %begin, %one, %one) {begin_mask = 1, end_mask = 1, shrink_axis_mask = 2} : (tensor<?x2xf32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) -> tensor<*xf32>
  %keep = "tf.Greater"(%first, %zero) : (tensor<*xf32>, tensor<f32>) -> tensor<*xi1>
  %where = "tf.Where"(%keep) : (tensor<*xi1>) -> tensor<*xi64>
  %rows = "tf.GatherNd"(%x, %where) : (tensor<?x2xf32>, tensor<*xi64>) -> tensor<*xf32>
  %product = "tf.MatMul"(%rows, %w) : (tensor<*xf32>, tensor<2x3xf32>) -> tensor<*xf32>
  %square = "tf.Mul"(%rows, %rows) : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  %layer = "tf.Relu"(%product) : (tensor<*xf32>) -> tensor<*xf32>
  %sum = "tf.AddV2"(%square, %rows) : (tensor<*xf32>, tensor<*xf32>) -> tensor<*xf32>
  return %sum, %layer : tensor<*xf32>, tensor<*xf32>
}`

func randomRows(n int) *tensor.Tensor {
	x, random := make([]float32, 2*n), rand.New(rand.NewPCG(1, uint64(n)))
	for i := range x {
		x[i] = float32(random.NormFloat64())
	}
	return tensor.Of(x, n, 2)
}

func TestNewSizesAreSeldomCompiled(t *testing.T) {
	program, lower := compileCounting(t, filteredRows)
	for n := range 100 {
		x := randomRows(n)
		out, err := program.Run(t.Context(), x)
		require.NoError(t, err)
		sums, layer := []float32{}, []float32{}
		for row := range slices.Chunk(tensor.Data[float32](x), 2) {
			if a, b := row[0], row[1]; a > 0 {
				sums = append(sums, float32(a*a)+a, float32(b*b)+b)
				layer = append(layer, max(0.3*a+0.9*b, 0), max(-0.7*a+0.2*b, 0), max(1.1*a-0.4*b, 0))
			}
		}
		require.True(t, tensor.Of(sums, len(sums)/2, 2).Identical(out[0]), "%d rows", n)
		require.Equal(t, tensor.Shape{len(layer) / 3, 3}, out[1].Shape())
		require.InDeltaSlice(t, layer, tensor.Data[float32](out[1]), 1e-5)
	}
	assert.LessOrEqual(t, lower.compiled, 5, "the function, and a few padded batches")
}

func TestResultsDoNotDependOnEarlierSizes(t *testing.T) {
	program, lower := compileCounting(t, filteredRows)
	x := randomRows(50)
	first, err := program.Run(t.Context(), x)
	require.NoError(t, err)
	const interpretedSegments = 2
	for cold := lower.compiled; lower.compiled < cold+interpretedSegments; {
		out, err := program.Run(t.Context(), x)
		require.NoError(t, err)
		require.True(t, slices.EqualFunc(first, out, (*tensor.Tensor).Identical))
	}
}

func TestAProfileShowsTheKernelsOfSegments(t *testing.T) {
	program, _ := compileCounting(t, filteredRows)
	steps, err := program.Profile(t.Context(), randomRows(50))
	require.NoError(t, err)
	assert.True(t, slices.ContainsFunc(steps, func(s executor.StepProfile) bool { return s.Name == "dot_general" }), "%v", steps)
}

func TestAnErrorInAPaddedSegmentHasTheTrueShapes(t *testing.T) {
	program, _ := compileCounting(t, `
func.func @main(%x: tensor<?x?xf32>) -> (tensor<*xi64>, tensor<*xf32>) {
  %w = "tf.Const"() {value = dense<1.0> : tensor<3x3xf32>} : () -> tensor<3x3xf32>
  %where = "tf.Where"(%x) : (tensor<?x?xf32>) -> tensor<*xi64>
  %y = "tf.MatMul"(%x, %w) : (tensor<?x?xf32>, tensor<3x3xf32>) -> tensor<*xf32>
  return %where, %y : tensor<*xi64>, tensor<*xf32>
}`)
	_, err := program.Run(t.Context(), randomRows(5))
	require.ErrorContains(t, err, "5x2")
}

func TestAListInAVariableOutlivesTheMemoryOfItsRun(t *testing.T) {
	const text = `
!words = tensor<?x!tf_type.string>
!list = tensor<!tf_type.variant>
func.func @main(%x: !words, %keep: tensor<i1>) -> !words {
  %zero = "tf.Const"() {value = dense<0> : tensor<i32>} : () -> tensor<i32>
  %any = "tf.Const"() {value = dense<-1> : tensor<i32>} : () -> tensor<i32>
  %v = "tf.VarHandleOp"() {shared_name = "v"} : () -> tensor<!tf_type.resource>
  %twice = "tf.ConcatV2"(%x, %x, %zero) : (!words, !words, tensor<i32>) -> !words
  %empty = "tf.EmptyTensorList"(%any, %any) : (tensor<i32>, tensor<i32>) -> !list
  %list = "tf.TensorListPushBack"(%empty, %twice) : (!list, !words) -> !list
  "tf.IfRegion"(%keep) ({
    "tf.AssignVariableOp"(%v, %list) : (tensor<!tf_type.resource>, !list) -> ()
    "tf.Yield"() : () -> ()
  }, {
    "tf.Yield"() : () -> ()
  }) {is_stateless = false} : (tensor<i1>) -> ()
  %kept = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource>) -> !list
  %item = "tf.TensorListGetItem"(%kept, %zero, %any) : (!list, tensor<i32>, tensor<i32>) -> !words
  return %item : !words
}`
	program, _ := compileCounting(t, text)
	store := tf.NewStore(nil)
	for _, word := range []string{"first", "second"} {
		run, err := store.Begin(t.Context(), tf.WritesStore)
		require.NoError(t, err)
		out, err := program.Run(run, tensor.Vector(slices.Repeat([]string{word}, 1000)...), tensor.Scalar(word == "first"))
		run.End()
		require.NoError(t, err)
		assert.Equal(t, "first", tensor.Data[string](out[0])[0])
	}
}
