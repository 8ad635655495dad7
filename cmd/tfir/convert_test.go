package main

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tensor/npz"
)

const symbolic = "../../testdata/exports/symbolic"

func TestConvert(t *testing.T) {
	got := invoke(t, "", "convert", "--to=mhlo", "--in", symbolic+"_in.npz", symbolic+".mlirbc")
	require.Equal(t, exitOK, got.status, got.stderr)
	assert.Contains(t, got.stdout, "@main(%arg0: tensor<4x6xf32>")

	out := filepath.Join(t.TempDir(), "out.mlir")
	require.Equal(t, outcome{}, invoke(t, "", "convert", "--to=stablehlo", "--out", out, symbolic+".mlirbc"))
	for _, to := range []string{"tf", "graphdef"} {
		assert.Equal(t, exitRefused, invoke(t, "", "convert", "--to", to, "--out", out, symbolic+".mlirbc").status, to)
	}
	text, err := os.ReadFile(out)
	require.NoError(t, err)
	assert.Contains(t, string(text), "stablehlo.custom_call @shape_assertion", "a refusal leaves the file as it was")

	assert.Equal(t, exitUsage, invoke(t, "", "convert", symbolic+".mlirbc").status)
}

func TestConvertToGraphDef(t *testing.T) {
	for name, isText := range map[string]bool{"graph.pb": false, "graph.pbtxt": true} {
		out := filepath.Join(t.TempDir(), name)
		require.Equal(t, outcome{}, invoke(t, "", "convert", "--to=graphdef", "--out", out, "../../testdata/tf2"))
		data, err := os.ReadFile(out)
		require.NoError(t, err)
		assert.Equal(t, isText, strings.HasPrefix(string(data), "node"))
		assert.Regexp(t, `(?s)input +x .*output +product .*output +y `, invoke(t, "", "inspect", out).stdout)
	}
	got := invoke(t, "", "convert", "--to=graphdef", "--fetch=x", "../../testdata/axpy.pbtxt")
	assert.Equal(t, "output \"x\" is the node \"x_1\"\n", got.stderr)
}

func TestConvertToDot(t *testing.T) {
	for stage, want := range map[string]string{"": "MatMul", "tf": "MatMul", "mhlo": "dot_general", "fused": "dot_general"} {
		in := filepath.Join(t.TempDir(), "in.npz")
		require.NoError(t, writeWhole(in, func(w io.Writer) error {
			return npz.Write(w, map[string]*tensor.Tensor{"x": tensor.Zeros(tensor.F32, 2, 3)})
		}))
		got := invoke(t, "", "convert", "--to=dot", "--stage="+stage, "--in", in, "../../testdata/tf2")
		require.Equal(t, exitOK, got.status, got.stderr)
		assert.Regexp(t, "(?s)^digraph .*<b>product ", got.stdout)
		assert.Contains(t, got.stdout, want)
	}
	assert.Contains(t, invoke(t, "", "convert", "--to=dot", "--stage=fused", "../../testdata/tf2").stderr, `input "x"`)
	assert.Equal(t, exitUsage, invoke(t, "", "convert", "--to=tf", "--stage=fused", "../../testdata/tf2").status)
}

func TestOptReadsBytecode(t *testing.T) {
	data, err := os.ReadFile(symbolic + ".mlirbc")
	require.NoError(t, err)
	got := invoke(t, string(data), "opt", "-")
	require.Equal(t, exitOK, got.status, got.stderr)
	assert.Contains(t, got.stdout, "stablehlo.get_dimension_size")
}
