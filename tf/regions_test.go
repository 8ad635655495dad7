package tf_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite/rewritetest"
)

func TestALoopsConditionMayForwardItsArguments(t *testing.T) {
	const loop = `!b = tensor<i1>
		func.func @main(%%x: !b, %%y: !b) {
		  %%r:2 = "tf.WhileRegion"(%%x, %%y) ({ ^bb0(%%a: !b, %%b: !b): "tf.Yield"%s -> () },
		    { ^bb0(%%a: !b, %%b: !b): "tf.Yield"(%%b, %%a) : (!b, !b) -> () }) {is_stateless = true} : (!b, !b) -> (!b, !b)
		  return
		}`
	rewritetest.SameIR(t, rewritetest.Parse(t, fmt.Sprintf(loop, "(%a) : (!b)")), rewritetest.Parse(t, fmt.Sprintf(loop, "(%a, %a, %b) : (!b, !b, !b)")))
	_, err := ir.Parse("loop.mlir", fmt.Appendf(nil, loop, "(%a, %b, %a) : (!b, !b, !b)"))
	require.ErrorContains(t, err, "the condition yields")
}
