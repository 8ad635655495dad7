package passes_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite/rewritetest"
	"github.com/tfir/tfir/tf/internal/passtest"
	"github.com/tfir/tfir/tf/passes"
)

const variableTypes = "!f = tensor<f32>\n!v = tensor<!tf_type.resource<!f>>\n"

// inCluster returns a module whose @main has two handles to one variable, and a cluster that gives %y.
func inCluster(t *testing.T, body, functions string) *ir.ModuleOp {
	t.Helper()
	return rewritetest.Parse(t, variableTypes+`
		func.func @main(%x: !f) -> !f {
		  %a = "tf.VarHandleOp"() {shared_name = "w"} : () -> !v
		  %b = "tf.VarHandleOp"() {shared_name = "w"} : () -> !v
		  %r = "tf_device.cluster"() ({`+body+`
		    tf_device.return %y : !f
		  }) : () -> !f
		  return %r : !f
		}`+functions)
}

// TensorFlow's pass changes the result of each of these.
func TestLiftingKeepsTheOrderOfAccesses(t *testing.T) {
	for name, between := range map[string]string{
		"another handle": `"tf.AssignVariableOp"(%b, %square) : (!v, !f) -> ()`,
		"another op":     `"tf.AssignAddVariableOp"(%a, %square) : (!v, !f) -> ()`,
		"a launch": `"tf_device.launch"() ({
			  "tf.AssignVariableOp"(%a, %square) : (!v, !f) -> ()
			  tf_device.return
			}) {device = "/CPU:0"} : () -> ()`,
	} {
		t.Run(name, func(t *testing.T) {
			before := inCluster(t, `
				%square = "tf.Square"(%x) : (!f) -> !f
				"tf.AssignVariableOp"(%a, %x) : (!v, !f) -> ()
				`+between+`
				%y = "tf.ReadVariableOp"(%a) : (!v) -> !f`, "")
			passtest.Runner{}.SameBehaviour(t, before, rewritetest.Run(t, before, passes.ResourceOpLifting()))
		})
	}
}

func TestLiftingRefusesWhatItWouldGetWrong(t *testing.T) {
	const call = `%y = "tf.StatefulPartitionedCall"(%a, %b, %x) {f = @f} : (!v, !v, !f) -> !f`
	callee := func(body string) string {
		return `func.func private @f(%a: !v, %b: !v, %x: !f) -> !f {` + body + "\nreturn %y : !f }"
	}
	const writeThenRead = `
		"tf.AssignVariableOp"(%a, %x) : (!v, !f) -> ()
		%y = "tf.ReadVariableOp"(%c) : (!v) -> !f`
	for reason, body := range map[string]string{
		"arguments 0 and 1 are one variable": `%c = "tf.Identity"(%b) : (!v) -> !v` + writeThenRead,
		"different regions or functions":     `%c = "tf.VarHandleOp"() {shared_name = "w"} : () -> !v` + writeThenRead,
		"@f is recursive":                    call,
	} {
		passtest.Refuses(t, inCluster(t, call, callee(body)), passes.ResourceOpLifting(), reason)
	}
}

func TestADecomposedStackIsLiftedAway(t *testing.T) {
	before := inCluster(t, `
		%n = "tf.Const"() {value = dense<2> : tensor<i32>} : () -> tensor<i32>
		%s = "tf.StackV2"(%n) {elem_type = f32} : (tensor<i32>) -> tensor<!tf_type.resource>
		"tf.StatefulPartitionedCall"(%s, %x) {f = @put} : (tensor<!tf_type.resource>, !f) -> ()
		%y = "tf.StackPopV2"(%s) : (tensor<!tf_type.resource>) -> !f`, `
		func.func private @put(%s: tensor<!tf_type.resource>, %x: !f) {
		  %y = "tf.StackPushV2"(%s, %x) : (tensor<!tf_type.resource>, !f) -> !f
		  return
		}`)
	after := rewritetest.Run(t, rewritetest.Run(t, before, passes.StackOpsDecomposition()), passes.ResourceOpLifting())
	main, _ := after.Func("main")
	assert.NotContains(t, ir.Text(main), "ReadVariableOp")
	passtest.Runner{}.SameBehaviour(t, before, after)
}
