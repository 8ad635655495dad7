package executor_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite/rewritetest"
	"github.com/tfir/tfir/tensor"
)

func TestFusedGroupsOpsIntoKernels(t *testing.T) {
	fn, _ := rewritetest.Parse(t, `func.func @main(%x: tensor<?x8xf32>, %w: tensor<8x8xf32>) -> tensor<?x8xf32> {
		%p = "mhlo.dot"(%x, %w) : (tensor<?x8xf32>, tensor<8x8xf32>) -> tensor<?x8xf32>
		%y = mhlo.tanh %p : tensor<?x8xf32>
		return %y : tensor<?x8xf32>
	}`).Func("main")
	program, err := executor.Compile(fn, executor.Options{})
	require.NoError(t, err)
	_, err = program.Fused(t.Context(), fn.Type.Inputs()...)
	require.ErrorContains(t, err, "must be known")

	fused, err := program.Fused(t.Context(), ir.Tensor(tensor.F32, 4, 8), ir.Tensor(tensor.F32, 8, 8))
	require.NoError(t, err)
	require.NoError(t, ir.Verify(fused))
	if program.Backend() != "portable" {
		assert.Equal(t, map[string]int{"executor.kernel": 1, "mhlo.dot_general": 1, "mhlo.tanh": 1, "mhlo.return": 1},
			rewritetest.OpCounts(fused.Body.Entry().First()))
	}
}
