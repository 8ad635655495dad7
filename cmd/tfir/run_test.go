package main

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tensor/npz"
)

const (
	savedModel = "../../testdata/tf2"
	graphDef   = "../../testdata/axpy.pbtxt"
)

// inputFile saves one input, and returns the file's name.
func inputFile(t *testing.T, name string, value *tensor.Tensor) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "in.npz")
	require.NoError(t, writeWhole(file, func(w io.Writer) error { return npz.Write(w, tfir.Tensors{name: value}) }))
	return file
}

func TestRunPrintsOutputs(t *testing.T) {
	in := inputFile(t, "x", tensor.Of([]float64{1, 2, 0.1, 4}, 2, 2))
	assert.Equal(t, outcome{stdout: "y: f32[2 2]\n[[12.5 25]\n [10.25 30]]\na: f32[]\n2.5\n"},
		invoke(t, "", "run", "--in", in, "--fetch", "y,a", graphDef))

	in = inputFile(t, "arg0", tensor.Zeros(tensor.F32, 2000))
	assert.Equal(t, outcome{stdout: "result0: f32[2000]\n[0 0 0 ... 0 0 0]\n"},
		invoke(t, "", "run", "--in", in, "../../testdata/double.mlir"))
}

func TestRunTakesASoleInputFromANpyFile(t *testing.T) {
	header := "{'descr': '>f4', 'fortran_order': False, 'shape': (1, 2), }\n"
	content := "\x93NUMPY\x01\x00" + string(rune(len(header))) + "\x00" + header + "\x40\x00\x00\x00\x40\x80\x00\x00" // 2 and 4
	in := filepath.Join(t.TempDir(), "x.npy")
	require.NoError(t, os.WriteFile(in, []byte(content), 0o600))
	assert.Equal(t, outcome{stdout: "y: f32[1 2]\n[[15 30]]\n"}, invoke(t, "", "run", "--in", in, graphDef))
	assert.Contains(t, invoke(t, "", "convert", "--to", "mhlo", "--in", in, graphDef).stdout, "%arg0: tensor<1x2xf32>")
	assert.Contains(t, invoke(t, "", "run", "--signature", "peek", "--in", in, savedModel).stderr, "the model has 0 inputs")
}

func TestRunTakesQuantizedValuesAsIntegers(t *testing.T) {
	model := filepath.Join(t.TempDir(), "quantized.mlir")
	require.NoError(t, os.WriteFile(model, []byte(`
		!q = !quant.uniform<i8:f32, 0.5:1>
		func.func @main(%x: tensor<?x!q>) -> tensor<?x!q> {
			%0 = stablehlo.multiply %x, %x : tensor<?x!q>
			return %0 : tensor<?x!q>
		}`), 0o600))
	assert.Equal(t, outcome{stdout: "result0: i8[3]\n[1 19 127]\n"},
		invoke(t, "", "run", "--in", inputFile(t, "arg0", tensor.Vector[int8](1, 7, 100)), model))
}

func TestRunAndBenchWriteOutputs(t *testing.T) {
	in := inputFile(t, "ids", tensor.Vector[int64](1))
	for _, command := range [][]string{{"run", "--portable"}, {"bench", "--seconds", "0", "--threads", "1"}} {
		out := filepath.Join(t.TempDir(), "out.npz")
		got := invoke(t, "", append(command, "--signature", "rows", "--in", in, "--out", out, savedModel)...)
		require.Equal(t, exitOK, got.status, got.stderr)
		outputs, err := npz.ReadFile(out)
		require.NoError(t, err)
		assert.Equal(t, "f32[1 2] [3 4]", outputs["rows"].String())
	}
}

func TestRefusalsOfModelsAndInputs(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out.npz")
	for message, args := range map[string][]string{
		"absent: no such file":            {"run", "absent"},
		"not an .npz archive":             {"run", "--in", graphDef, graphDef},
		"give inputs with --in":           {"run", savedModel},
		`there is no input "z"`:           {"run", "--in", inputFile(t, "z", tensor.Scalar(1.0)), savedModel},
		`the placeholders are ["x"]`:      {"run", "--in", inputFile(t, "z", tensor.Scalar(1.0)), graphDef},
		`"x" is i64[1 2]; want f32[? 2]`:  {"run", "--in", inputFile(t, "x", tensor.Zeros(tensor.I64, 1, 2)), graphDef},
		"out of range for f32":            {"run", "--in", inputFile(t, "x", tensor.Of([]float64{1, 1e300}, 1, 2)), graphDef},
		"out of range for i32":            {"run", "--in", inputFile(t, "ids", tensor.Vector[int64](1<<32)), "--signature", "rows", savedModel},
		"tf.MatchingFiles (1, first at":   {"run", "--signature", "files", savedModel},
		`cannot make up input "x", which`: {"bench", savedModel},
	} {
		got := invoke(t, "", append(args, "--out", out)...)
		assert.Equal(t, exitRefused, got.status, message)
		assert.Contains(t, got.stderr, message)
		assert.Empty(t, got.stdout)
		assert.NoFileExists(t, out)
	}
}

func TestBadFlagsOfRunAndBench(t *testing.T) {
	for _, args := range [][]string{
		{"run"}, {"run", "a", "b"}, {"inspect"}, {"run", "--threads", "-1", graphDef},
		{"bench", "--seconds", "NaN", graphDef}, {"run", "--signature", "s", "--fetch", "y", graphDef},
	} {
		assert.Equal(t, exitUsage, invoke(t, "", args...).status, args)
	}
}

func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	dir := t.TempDir()
	name := filepath.Join(dir, "out")
	require.NoError(t, os.WriteFile(name, []byte("old"), 0o600))
	err := writeWhole(name, func(w io.Writer) error {
		_, err := w.Write(make([]byte, 1<<16))
		return errors.Join(err, io.ErrUnexpectedEOF)
	})
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	content, err := os.ReadFile(name)
	require.NoError(t, err)
	assert.Equal(t, "old", string(content))
	entries, err := os.ReadDir(dir)
	require.NoError(t, err)
	assert.Len(t, entries, 1)
}

func TestBenchReplaysOtherInputs(t *testing.T) {
	rows := func(n int) string { return inputFile(t, "x", tensor.Zeros(tensor.F64, n, 3)) }
	got := invoke(t, "", "bench", "--in", rows(4), "--seconds", "0", "--replay", rows(1)+","+rows(2), "--json", savedModel)
	var report map[string]float64
	require.NoError(t, json.Unmarshal([]byte(got.stdout), &report), got.stderr)
	assert.Contains(t, report, "replay_mean_ns")

	misfit := inputFile(t, "z", tensor.Scalar(1.0))
	got = invoke(t, "", "bench", "--in", rows(4), "--seconds", "0", "--replay", misfit, savedModel)
	assert.Contains(t, got.stderr, "replaying "+misfit+`: there is no input "z"`)
}

func TestBenchReports(t *testing.T) {
	in := inputFile(t, "x", tensor.Zeros(tensor.F32, 4, 3))
	got := invoke(t, "", "bench", "--in", in, "--seconds", "0.01", "--json", savedModel)
	var report map[string]float64
	require.NoError(t, json.Unmarshal([]byte(got.stdout), &report), got.stderr)
	assert.Len(t, report, 3)
	for _, key := range []string{"median_ns", "first_result_ns", "runs"} {
		assert.Positive(t, report[key], key)
	}

	got = invoke(t, "", "bench", "--in", in, "--seconds", "0", "--profile", savedModel)
	assert.Regexp(t, `(?s)^median .*first result .*GFLOP/s .* steps\n$`, got.stdout)
}

func TestBenchMakesUpInputsOfStaticShapes(t *testing.T) {
	inputs, err := madeUpInputs(tfir.Signature{Inputs: []tfir.TensorSpec{
		{Name: "x", DType: tensor.F32, Shape: tensor.Shape{1}, Ranked: true},
		{Name: "ids", DType: tensor.I64, Shape: tensor.Shape{2}, Ranked: true},
	}})
	require.NoError(t, err)
	assert.InDelta(t, 0.5, inputs["x"].FloatAt(0), 0.5)
	assert.Equal(t, "i64[2] [0 0]", inputs["ids"].String())
}

func TestInspect(t *testing.T) {
	assert.Equal(t, outcome{stdout: `signature main
  input   x  f32[? 2]
  output  y  f32[*]
  ops: 4
       2  tf.Const
       1  tf.AddV2
       1  tf.Mul
`}, invoke(t, "", "inspect", graphDef))

	assert.Contains(t, invoke(t, "", "inspect", savedModel).stdout, "unsupported: tf.MatchingFiles")

	var report inspection
	require.NoError(t, json.Unmarshal([]byte(invoke(t, "", "inspect", "--json", savedModel).stdout), &report))
	require.Len(t, report.Signatures, 6)
	assert.Contains(t, report.Signatures[0].Unsupported, "tf.MatchingFiles")
	serving := report.Signatures[4]
	assert.Equal(t, []tensorReport{{Name: "x", DType: "f32", Shape: []int{-1, 3}}}, serving.Inputs)
	assert.Equal(t, 1, serving.Ops["tf.MatMul"])
	assert.Empty(t, serving.Unsupported)
}

func TestNamesCannotDriveTheTerminal(t *testing.T) {
	assert.Equal(t, "dense/é:0", shown("dense/é:0"))
	assert.Equal(t, `"a\x1b[2J\n"`, shown("a\x1b[2J\n"))
}

func TestRunTakesEachFormOfACluster(t *testing.T) {
	const (
		program = `module attributes {tf.devices = ["/job:a/replica:0/task:0/device:CPU:0"]} {
		func.func @main(%x: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
		  %y = "tf.Square"(%x) : (tensor<2xf32>) -> tensor<2xf32>
		  %r:2 = tf_device.replicate([%x, %y] as %own: tensor<2xf32>) {n = 2 : i32, devices = {TPU_REPLICATED_CORE_0 = ["/device:TPU:0", "/device:TPU:1"]}} {
		    %c = "tf_device.cluster"() ({
		      %a = "tf.Neg"(%own) : (tensor<2xf32>) -> tensor<2xf32>
		      %text = "tf.AsString"(%a) : (tensor<2xf32>) -> tensor<2x!tf_type.string>
		      %b = "tf.StringToNumber"(%text) : (tensor<2x!tf_type.string>) -> tensor<2xf32>
		      %sum = "tf.AddV2"(%a, %b) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
		      tf_device.return %sum : tensor<2xf32>
		    }) {allow_soft_placement = true} : () -> tensor<2xf32>
		    tf_device.return %c : tensor<2xf32>
		  }
		  return %r#0, %r#1 : tensor<2xf32>, tensor<2xf32>
		}}`
		extract = "tf-mark-ops-for-outside-compilation, tf-extract-outside-compilation"
		toGraph = "tf-functional-to-executor-conversion, tf-executor-split-into-island-per-op"
		fork    = "tf-replicate-to-island{legacy-graph-export=false}, tf-parallel-execute-to-islands{legacy-graph-export=false}"
		order   = "tf-executor-update-control-dependencies"
	)
	in, file := inputFile(t, "arg0", tensor.Vector[float32](2, 3)), filepath.Join(t.TempDir(), "step.mlir")
	for _, passes := range [][]string{
		{}, {toGraph, order}, {extract}, {extract, "tf-device-cluster-outlining"}, {extract, toGraph, fork, order},
	} {
		changed := invoke(t, program, "opt", "--pass-pipeline="+strings.Join(passes, ","), "-")
		require.Equal(t, exitOK, changed.status, changed.stderr)
		require.NoError(t, os.WriteFile(file, []byte(changed.stdout), 0o600))
		assert.Equal(t, outcome{stdout: "result0: f32[2]\n[-4 -6]\nresult1: f32[2]\n[-8 -18]\n"}, invoke(t, "", "run", "--in", in, file), passes)
	}
}
