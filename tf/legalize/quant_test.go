package legalize_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/rewrite/rewritetest"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/passtest"
	"github.com/tfir/tfir/tf/legalize"
)

var (
	quantTypes = rewrite.Nest("func.func", legalize.ConvertQuantTypes())
	quantOps   = rewrite.Nest("func.func", legalize.ConvertQuantOps())
)

func TestQuantCorpus(t *testing.T) {
	t.Run("types", func(t *testing.T) { passtest.Suite{MinRun: 7}.Corpus(t, "convert-tf-quant-types") })
	t.Run("ops", func(t *testing.T) {
		passtest.Suite{
			Differs: map[string]string{"through_while": "no convert is left where nothing changes, and a comparison is not chlo's"},
			Changes: map[string]string{"requantize": "a tie goes to even, where the CPU kernel rounds it up"},
			MinRun:  5,
		}.Corpus(t, "quant-convert-tf-quant-ops-to-mhlo")
	})
}

func TestQuantTypesStayAroundUniformOps(t *testing.T) {
	before := rewritetest.ParseFile(t, "testdata/uniform.mlir")
	after := rewritetest.Run(t, before, quantTypes)
	for line := range strings.Lines(ir.Text(after)) {
		assert.Equal(t, strings.Contains(line, "tf.Uniform") || strings.Contains(line, "tf.Cast"), strings.Contains(line, "qint"), line)
	}
	passtest.Runner{}.SameBehaviour(t, before, after)
	rewritetest.SameIR(t, after, rewritetest.Run(t, after, quantTypes))
}

func TestQuantOpsComputeWhatTheKernelsDo(t *testing.T) {
	spanBytes := func(fn *ir.FuncOp) []*tensor.Tensor {
		dims := map[string][]int{"dot": {2, 2}, "convolution": {1, 2, 2, 1}}[fn.Name]
		return []*tensor.Tensor{tensor.Of([]float32{255, 7, 30, 255}, dims...)}
	}
	for file, options := range map[string]rewritetest.Options{"uniform": {}, "uniform_hybrid": {Inputs: spanBytes}} {
		before := rewritetest.ParseFile(t, "testdata/"+file+".mlir")
		after := rewritetest.Run(t, before, quantOps)
		assert.NotRegexp(t, "tf.Uniform|tf.Cast|qint", ir.Text(after))
		passtest.Runner{Options: options}.SameBehaviour(t, before, after)
	}
}

// roundTrips returns a function that quantizes and dequantizes n times, one after another.
func roundTrips(n int, scale string) string {
	const limits = "{quantization_min_val = -128, quantization_max_val = 127}"
	var text strings.Builder
	fmt.Fprintf(&text, `func.func @main(%%x0: tensor<4xf32>, %%given: tensor<f32>) -> tensor<4xf32> {
		%%half = "tf.Const"() {value = dense<0.5> : tensor<f32>} : () -> tensor<f32>
		%%negative = "tf.Const"() {value = dense<-0.5> : tensor<f32>} : () -> tensor<f32>
		%%z = "tf.Const"() {value = dense<3> : tensor<i32>} : () -> tensor<i32>`)
	for i := range n {
		fmt.Fprintf(&text, `
			%%q%[1]d = "tf.UniformQuantize"(%%x%[1]d, %[3]s, %%z) %[4]s : (tensor<4xf32>, tensor<f32>, tensor<i32>) -> tensor<4x!tf_type.qint8>
			%%x%[2]d = "tf.UniformDequantize"(%%q%[1]d, %[3]s, %%z) %[4]s : (tensor<4x!tf_type.qint8>, tensor<f32>, tensor<i32>) -> tensor<4xf32>`,
			i, i+1, scale, limits)
	}
	return fmt.Sprintf("%s\nreturn %%x%d : tensor<4xf32>\n}", &text, n)
}

func TestQuantOpsRefuse(t *testing.T) {
	passtest.Refuses(t, rewritetest.Parse(t, roundTrips(1, "%given")), quantOps, "scales is not a constant")
	passtest.Refuses(t, rewritetest.Parse(t, roundTrips(1, "%negative")), quantOps, "must be positive")
}
