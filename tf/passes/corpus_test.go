package passes_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/internal/corpus"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/rewrite/rewritetest"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/legalize"
	"github.com/tfir/tfir/tf/passes"
)

// eachCase calls check with the path, less its extension, of each case for the pass alone.
func eachCase(t *testing.T, pass rewrite.Pass, check func(t *testing.T, stem string)) {
	t.Helper()
	files, err := filepath.Glob(corpus.Dir(t, "passes", pass.Name(), "*.mlir"))
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		if strings.HasPrefix(string(text), "// PIPELINE: builtin.module("+pass.Name()+")") {
			t.Run(pass.Name()+"/"+filepath.Base(file), func(t *testing.T) { check(t, strings.TrimSuffix(file, ".mlir")) })
		}
	}
}

func TestRegionsAreTensorFlows(t *testing.T) {
	for _, pass := range []rewrite.Pass{passes.FunctionalControlFlowToRegions(), passes.RegionControlFlowToFunctional()} {
		eachCase(t, pass, func(t *testing.T, stem string) {
			rewritetest.SameIR(t, rewritetest.ParseFile(t, stem+".out.mlir"), rewritetest.Run(t, rewritetest.ParseFile(t, stem+".mlir"), pass))
		})
	}
}

// Where TensorFlow refuses a case, the pass must either refuse it too or get it right.
func TestDecompositionsKeepTheResults(t *testing.T) {
	for _, pass := range []rewrite.Pass{passes.TensorListOpsDecomposition(), passes.StackOpsDecomposition()} {
		eachCase(t, pass, func(t *testing.T, stem string) {
			before := rewritetest.ParseFile(t, stem+".mlir")
			after := ir.Clone(before, nil)
			if err := pass.Run(t.Context(), after); err != nil {
				require.FileExists(t, stem+".err", "%v", err)
				return
			}
			require.NoError(t, ir.Verify(after))
			assert.NotRegexp(t, "TensorList|tf.Stack|variant|resource", ir.Text(after))
			if _, err := os.Stat(stem + ".err"); err != nil {
				assert.Equal(t, run(t, before), run(t, after))
			}
		})
	}
}

// run returns the results of a module's @main for small positive numbers.
func run(t *testing.T, module *ir.ModuleOp) (shown []string) {
	t.Helper()
	fn, _ := module.Func("main")
	var args []*tensor.Tensor
	for _, param := range fn.Type.Inputs() {
		values := make([]int, param.Len())
		for i := range values {
			values[i] = i%3 + 1
		}
		args = append(args, tensor.FromInts(param.DType(), values, param.Dims()...))
	}
	program, err := executor.Compile(fn, executor.Options{Lower: legalize.ForExecution()})
	require.NoError(t, err)
	results, err := program.Run(t.Context(), args...)
	require.NoError(t, err)
	for _, result := range results {
		shown = append(shown, result.String())
	}
	return shown
}
