package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir"
	"github.com/tfir/tfir/tensor"
)

// With tax the prices are 2.3681, 11.9 and 0.476, which unrounded would add up to 14.74.
func TestRun(t *testing.T) {
	var out strings.Builder
	require.NoError(t, run(t.Context(), &out))
	assert.Regexp(t, `^host:   tf._XlaRecvAtHost tf.AsString tf.StringToNumber tf._XlaSendFromHost
device: mhlo.create_token (mhlo.\w+ )*mhlo.send mhlo.recv mhlo.reduce
prices: \["2.37" "11.90" "0.48"\]
total:  14.75
$`, out.String())
}

func TestTheClusterGivesTheSameAsItIs(t *testing.T) {
	model, err := tfir.Load("cluster.mlir")
	require.NoError(t, err)
	results, err := model.Run(t.Context(), tfir.Tensors{"arg0": tensor.Vector[float32](1.99, 10, 0.4)})
	require.NoError(t, err)
	assert.InDelta(t, 14.75, results["result1"].FloatAt(0), 1e-5)
}
