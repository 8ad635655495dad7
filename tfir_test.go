package tfir_test

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

// testdata/make_models.py has the weights that the results here follow from.

func mustLoad(t testing.TB, path string, options ...tfir.Option) *tfir.Model {
	t.Helper()
	model, err := tfir.Load(path, options...)
	require.NoError(t, err)
	return model
}

func mustRun(t testing.TB, model *tfir.Model, inputs tfir.Tensors) tfir.Tensors {
	t.Helper()
	outputs, err := model.Run(t.Context(), inputs)
	require.NoError(t, err)
	return outputs
}

func row(values ...float32) *tensor.Tensor { return tensor.Of(values, 1, len(values)) }

func TestTensorFlow2(t *testing.T) {
	model := mustLoad(t, "testdata/tf2")
	out := mustRun(t, model, tfir.Tensors{"x": tensor.Of([]float32{1, 0, 0, 1, 1, 1}, 2, 3)})
	assert.Equal(t, "f32[2 2] [1 2 9 12]", out["product"].String())
	assert.Equal(t, "f32[2 2] [111 222 119 232]", out["y"].String(), "one function adds two variables")
	assert.Equal(t, "f32[1 2] [115 226]", mustRun(t, model, tfir.Tensors{"x": row(0, 0, 1)})["y"].String())
	assert.Equal(t, "f32[0 2] []", mustRun(t, model, tfir.Tensors{"x": tensor.Zeros(tensor.F32, 0, 3)})["y"].String())
}

func TestTensorFlow1(t *testing.T) {
	out := mustRun(t, mustLoad(t, "testdata/tf1"), tfir.Tensors{"x": row(10, 100)})
	assert.Equal(t, "f32[1 2] [20 300]", out["y"].String())
	require.Equal(t, tensor.Shape{150, 2}, out["table"].Shape())
	for i, value := range tensor.Data[float32](out["table"]) {
		require.Equal(t, float32(i), value)
	}
}

func TestOtherSignatures(t *testing.T) {
	source, err := tfir.Import("testdata/tf2")
	require.NoError(t, err)

	rows, err := source.Compile("rows")
	require.NoError(t, err)
	assert.Equal(t, "f32[2 2] [5 6 1 2]", mustRun(t, rows, tfir.Tensors{"ids": tensor.Vector[int32](2, 0)})["rows"].String())
	_, err = rows.Run(t.Context(), tfir.Tensors{"ids": tensor.Vector[int32](3)})
	require.ErrorContains(t, err, "Gather", "an index out of range names the node")

	words := tensor.Data[string](mustRun(t, mustLoad(t, "testdata/tf2", tfir.WithSignature("vocabulary")), nil)["words"])
	assert.Equal(t, []string{"", "one", strings.Repeat("x", 200)}, words)

	_, err = source.Compile("nope")
	assert.ErrorContains(t, err, `there is no signature "nope"; the signatures are ["files" "increment"`)
}

func TestFeedsAndFetches(t *testing.T) {
	out := mustRun(t, mustLoad(t, "testdata/axpy.pbtxt"), tfir.Tensors{"x": row(2, 4)})
	assert.Equal(t, "f32[1 2] [15 30]", out["y"].String())

	model := mustLoad(t, "testdata/axpy.pbtxt", tfir.WithFeeds("a:0"), tfir.WithFetches("layer/scaled", "x"))
	out = mustRun(t, model, tfir.Tensors{"x": row(2, 4), "a:0": tensor.Scalar[float32](-1)})
	assert.Equal(t, "f32[1 2] [-2 -4]", out["layer/scaled"].String())
	assert.Equal(t, "f32[1 2] [2 4]", out["x"].String())

	out = mustRun(t, mustLoad(t, "testdata/tf1", tfir.WithFetches("scale")), nil)
	assert.Equal(t, "f32[2] [2 3]", out["scale"].String())
}

func TestMLIR(t *testing.T) {
	out := mustRun(t, mustLoad(t, "testdata/double.mlir"), tfir.Tensors{"arg0": tensor.Vector[float32](1, 2)})
	assert.Equal(t, "f32[2] [2 4]", out["result0"].String())
}

func TestImportedIRRunsFromItsText(t *testing.T) {
	source, err := tfir.Import("testdata/axpy.pbtxt")
	require.NoError(t, err)
	model, err := tfir.LoadFS(fstest.MapFS{"m.mlir": {Data: []byte("\ufeff" + ir.Text(source.Module()))}}, "m.mlir")
	require.NoError(t, err)
	assert.Equal(t, "f32[1 2] [15 30]", mustRun(t, model, tfir.Tensors{"arg0": row(2, 4)})["result0"].String())
}

func TestChangesToTheModuleAreCompiled(t *testing.T) {
	source, err := tfir.Import("testdata/axpy.pbtxt")
	require.NoError(t, err)
	for op := range ir.Walk(source.Module()) {
		if constant, ok := op.(*tf.ConstOp); ok && op.Loc().String() == "a" {
			constant.Value = ir.Dense(tensor.Scalar[float32](1))
		}
	}
	model, err := source.Compile("")
	require.NoError(t, err)
	assert.Equal(t, "f32[1 2] [12 24]", mustRun(t, model, tfir.Tensors{"x": row(2, 4)})["y"].String())
}

func TestUnsupportedOpsAreListedAtLoad(t *testing.T) {
	for _, c := range []struct {
		path, signature string
		ops             []string
	}{
		{"testdata/tf2", "files", []string{"tf.MatchingFiles"}},
	} {
		_, err := tfir.Load(c.path, tfir.WithSignature(c.signature))
		var unsupported *tfir.UnsupportedError
		require.ErrorAs(t, err, &unsupported, c.signature)
		for _, op := range c.ops {
			assert.ErrorContains(t, unsupported, op+" (1, first at ")
		}
	}
}

func TestUnknownCustomCallsAreListedAtLoad(t *testing.T) {
	_, err := tfir.LoadFS(fstest.MapFS{"m.mlir": {Data: []byte(`
		func.func @main(%x: tensor<f32>) {
		  stablehlo.custom_call @one() : () -> ()
		  %0 = stablehlo.custom_call @MoveToHost(%x) : (tensor<f32>) -> tensor<f32>
		  call @more() : () -> ()
		  return
		}
		func.func private @more() {
		  stablehlo.custom_call @one() : () -> ()
		  stablehlo.custom_call @another() : () -> ()
		  %platform = stablehlo.constant dense<0> : tensor<i32>
		  "stablehlo.case"(%platform) ({ stablehlo.return }, {
		    stablehlo.custom_call @on_gpu() : () -> ()
		    stablehlo.return }) : (tensor<i32>) -> ()
		  return
		}`)}}, "m.mlir")
	require.EqualError(t, err, `signature "main" has unsupported ops:
  mhlo.custom_call @another (1, first at m.mlir:10:5)
  mhlo.custom_call @one (2, first at m.mlir:3:5)`)
}

func TestConvertNamesWhatMHLOLacks(t *testing.T) {
	source, err := tfir.ImportFS(fstest.MapFS{"m.mlir": {Data: []byte(`
		func.func @main(%x: tensor<2xi1>) -> tensor<*xi64> {
		  %0 = "tf.Where"(%x) : (tensor<2xi1>) -> tensor<*xi64>
		  %1 = "tf.AddV2"(%0, %0) : (tensor<*xi64>, tensor<*xi64>) -> tensor<*xi64>
		  return %1 : tensor<*xi64>
		}`)}}, "m.mlir")
	require.NoError(t, err)
	_, err = source.Convert(t.Context(), "", tfir.StableHLO, nil)
	require.ErrorContains(t, err, "MHLO has nothing for tf.Where\n")
}

func TestFilesThatAreNotOurs(t *testing.T) {
	fsys := fstest.MapFS{
		"m.keras":       {Data: []byte("PK\x03\x04")},
		"m.hdf5":        {Data: []byte("\x89HDF\r\n\x1a\n")},
		"m.bin":         {Data: []byte("\x1c\x00\x00\x00TFL3")},
		"m.ONNX":        {Data: []byte("\x08\x07\x12")},
		"m.mlir":        {Data: []byte("version https://git-lfs.github.com/spec/v1\n")},
		"m.mlirbc":      {Data: []byte("ML\xefR")},
		"broken.mlir":   {Data: []byte("func.func @main(")},
		"private.mlir":  {Data: []byte("func.func private @f()")},
		"folder/readme": {},
	}
	for name, message := range map[string]string{
		"m.keras": "a Keras archive", "m.hdf5": "HDF5", "m.bin": "TensorFlow Lite", "m.ONNX": "an ONNX model",
		"m.mlir": "Git LFS", "m.mlirbc": "bytecode is truncated", "broken.mlir": "broken.mlir:1:", "private.mlir": "no public function",
		"folder": "folder is not a SavedModel",
	} {
		_, err := tfir.LoadFS(fsys, name)
		require.ErrorContains(t, err, message)
	}
	_, err := tfir.Load("testdata/absent")
	require.ErrorIs(t, err, fs.ErrNotExist)
	assert.ErrorContains(t, err, filepath.FromSlash("testdata/absent"))
}

func TestInputsThatDoNotFit(t *testing.T) {
	model := mustLoad(t, "testdata/tf2")
	good := row(1, 2, 3)
	outputs := mustRun(t, model, tfir.Tensors{"x": good})
	for message, inputs := range map[string]tfir.Tensors{
		`input "x" is missing; want f32[? 3]`:                nil,
		`input "x" is missing`:                               {"x": nil},
		`there is no input "X"; the inputs are "x" f32[? 3]`: {"X": good},
		`there is no input "z"`:                              {"x": good, "z": good},
		`input "x" is f64[1 3]; want f32[? 3]`:               {"x": tensor.Zeros(tensor.F64, 1, 3)},
		`input "x" is f32[1 2]; want f32[? 3]`:               {"x": row(1, 2)},
		`input "x" is f32[3]; want f32[? 3]`:                 {"x": tensor.Zeros(tensor.F32, 3)},
	} {
		_, runErr := model.Run(t.Context(), inputs)
		_, profileErr := model.Profile(t.Context(), inputs)
		for _, err := range []error{runErr, profileErr, model.RunInto(t.Context(), outputs, inputs)} {
			require.ErrorAs(t, err, new(*tfir.MismatchError))
			assert.ErrorContains(t, err, message)
		}
	}
}

func TestRunInto(t *testing.T) {
	model := mustLoad(t, "testdata/tf2")
	y, inputs := make([]float32, 2), tfir.Tensors{"x": row(0, 1, 0)}
	outputs := tfir.Tensors{"y": tensor.Of(y, 1, 2)}
	require.ErrorContains(t, model.RunInto(t.Context(), outputs, inputs), `output "product" is missing`)

	outputs["product"] = tensor.Zeros(tensor.F32, 5, 2)
	require.Error(t, model.RunInto(t.Context(), outputs, inputs))

	outputs["product"] = row(0, 0)
	require.NoError(t, model.RunInto(t.Context(), outputs, inputs))
	assert.Equal(t, []float32{113, 224}, y)
}

func TestOutputsBelongToTheCaller(t *testing.T) {
	model := mustLoad(t, "testdata/axpy.pbtxt", tfir.WithFetches("b", "x"))
	x := row(1, 2)
	for range 2 {
		out := mustRun(t, model, tfir.Tensors{"x": x})
		assert.Equal(t, "f32[2] [10 20]", out["b"].String())
		assert.Equal(t, "f32[1 2] [1 2]", out["x"].String())
		clear(out["b"].Bytes())
		clear(out["x"].Bytes())
	}
}

func TestConcurrentRuns(t *testing.T) {
	model := mustLoad(t, "testdata/tf2")
	var callers sync.WaitGroup
	for i := range 8 {
		callers.Go(func() {
			batch := i%3 + 1
			x, y := tensor.Zeros(tensor.F32, batch, 3), tensor.Zeros(tensor.F32, batch, 2)
			outputs := tfir.Tensors{"y": y, "product": y.Clone()}
			for j := range 10 {
				tensor.Data[float32](x)[0] = float32(i * j)
				if assert.NoError(t, model.RunInto(t.Context(), outputs, tfir.Tensors{"x": x})) {
					assert.Equal(t, float32(i*j+110), tensor.Data[float32](y)[0])
				}
			}
		})
	}
	callers.Wait()
}

func TestACancelledContextEndsARun(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := mustLoad(t, "testdata/tf2").Run(ctx, tfir.Tensors{"x": row(1, 2, 3)})
	assert.ErrorIs(t, err, context.Canceled)
}

func TestPortable(t *testing.T) {
	model, err := tfir.LoadFS(os.DirFS("testdata"), "tf2", tfir.WithPortable(true), tfir.WithThreads(1))
	require.NoError(t, err)
	assert.Equal(t, "portable", model.Backend())
	assert.Equal(t, "f32[1 2] [111 222]", mustRun(t, model, tfir.Tensors{"x": row(1, 0, 0)})["y"].String())
}

// BenchmarkRunInto times a model so small that the call itself is most of the cost.
func BenchmarkRunInto(b *testing.B) {
	model, inputs := mustLoad(b, "testdata/axpy.pbtxt"), tfir.Tensors{"x": row(1, 2)}
	outputs, ctx := mustRun(b, model, inputs), b.Context()
	b.ReportAllocs()
	for b.Loop() {
		if err := model.RunInto(ctx, outputs, inputs); err != nil {
			b.Fatal(err)
		}
	}
}
