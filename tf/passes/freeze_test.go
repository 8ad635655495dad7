package passes_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite/rewritetest"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/passtest"
	"github.com/tfir/tfir/tf/passes"
)

// twoVariables reads two variables through one function.
const twoVariables = variableTypes + `
	module attributes {tfir.variables = {a = dense<1.0> : !f, b = dense<2.0> : !f}} {
	  func.func @main() -> (!f, !f) {
	    %a = "tf.VarHandleOp"() {shared_name = "a"} : () -> !v
	    %b = "tf.VarHandleOp"() {shared_name = "b"} : () -> !v
	    %x = func.call @get(%a) : (!v) -> !f
	    %y = func.call @get(%b) : (!v) -> !f
	    return %x, %y : !f, !f
	  }
	  func.func private @get(%v: !v) -> !f {
	    %x = "tf.ReadVariableOp"(%v) : (!v) -> !f
	    return %x : !f
	  }
	  // more
	}`

func frozen(t *testing.T, text string) string {
	t.Helper()
	return ir.Text(rewritetest.Run(t, rewritetest.Parse(t, text), passes.FreezeVariables(nil)))
}

func TestAParameterOfSeveralVariablesTakesTheirValues(t *testing.T) {
	after := frozen(t, twoVariables)
	assert.NotContains(t, after, "resource")
	assert.Equal(t, []string{"f32[] [1]", "f32[] [2]"}, passtest.Results(t, rewritetest.Parse(t, after)))
}

func TestVariablesThatMayChangeOrHaveNoValueStay(t *testing.T) {
	for name, text := range map[string]string{
		"public callee": strings.Replace(twoVariables, "private @get", "@get", 1),
		"no value":      strings.Replace(twoVariables, "b = dense", "c = dense", 1),
		"unknown user":  strings.Replace(twoVariables, "return %x : !f", `"tf.Record"(%v) : (!v) -> () return %x : !f`, 1),
	} {
		assert.Equal(t, ir.Text(rewritetest.Parse(t, text)), frozen(t, text), name)
	}
}

func TestASessionInitializerIsNoWriter(t *testing.T) {
	const restore = `
		func.func @restore(%x: !f) {
		  %a = "tf.VarHandleOp"() {shared_name = "a"} : () -> !v
		  "tf.AssignVariableOp"(%a, %x) : (!v, !f) -> ()
		  return
		}`
	const initializer = `"tf_saved_model.session_initializer"() {initializers = [@restore]} : () -> ()`
	assert.Contains(t, frozen(t, strings.Replace(twoVariables, "// more", restore, 1)), "resource")
	assert.NotContains(t, frozen(t, strings.Replace(twoVariables, "// more", initializer+restore, 1)), "resource")
}

func TestAValueMustFitItsVariable(t *testing.T) {
	module := rewritetest.Parse(t, strings.Replace(twoVariables, "dense<2.0> : !f", "dense<2.0> : tensor<3xf32>", 1))
	passtest.Refuses(t, module, passes.FreezeVariables(nil), `variable "b" is declared as tensor<f32>, but its value is a tensor<3xf32>`)
}

func TestSuppliedValuesAreNotCopied(t *testing.T) {
	module, value := rewritetest.Parse(t, twoVariables), ir.Dense(tensor.Scalar[float32](7))
	var variables []*passes.Variable
	require.NoError(t, passes.FreezeVariables(func(found []*passes.Variable) error {
		variables = found
		for _, v := range found {
			v.Value = value
		}
		return nil
	}).Run(t.Context(), module))
	require.Len(t, variables, 2)
	assert.True(t, variables[0].Frozen && variables[1].Frozen)
	main, _ := module.Func("main")
	assert.Same(t, value, main.Body.Entry().First().(ir.Constant).ConstantValue())
}
