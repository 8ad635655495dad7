package passes_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/passtest"
	"github.com/tfir/tfir/tf/passes"
)

// growingProgram is a module whose @main repeats a step, which may come with functions. In
// those, # is the step's number and ^ that of the step whose result it takes: the one
// before it in a deep program, and 0 in a wide one.
type growingProgram struct {
	first, step, last, functions string
	ops                          int // for each step
}

func (p growingProgram) text(ops int, deep bool) string {
	var steps, functions strings.Builder
	for i := 1; i <= ops/p.ops; i++ {
		from := 0
		if deep {
			from = i - 1
		}
		numbered := strings.NewReplacer("#", strconv.Itoa(i), "^", strconv.Itoa(from))
		steps.WriteString(numbered.Replace(p.step) + "\n")
		functions.WriteString(numbered.Replace(p.functions) + "\n")
	}
	return variableTypes + `!i = tensor<i32> !b = tensor<i1> !s = tensor<!tf_type.resource> !l = tensor<!tf_type.variant<!f>>
		func.func @main(%p: !b, %x0: !f, %v0: !v) {
		  %n = "tf.Const"() {value = dense<4> : !i} : () -> !i
		  %e = "tf.Const"() {value = dense<> : tensor<0xi32>} : () -> tensor<0xi32>
		` + p.first + "\n" + steps.String() + p.last + "\nreturn }\n" + functions.String()
}

func BenchmarkGrowth(b *testing.B) {
	zero := ir.Dense(tensor.Scalar[float32](0))
	allZeros := func(variables []*passes.Variable) error {
		for _, v := range variables {
			v.Value = zero
		}
		return nil
	}
	for _, c := range []struct {
		pass    rewrite.Pass
		program growingProgram
	}{
		{passes.FunctionalControlFlowToRegions(), growingProgram{
			ops:       3,
			step:      `%x# = "tf.If"(%p, %x^) {then_branch = @f#, else_branch = @f#, is_stateless = true} : (!b, !f) -> !f`,
			functions: `func.func private @f#(%x: !f) -> !f { return %x : !f }`,
		}},
		{passes.RegionControlFlowToFunctional(), growingProgram{
			ops: 4,
			step: `%x# = "tf.IfRegion"(%p) ({ %y = "tf.Neg"(%x^) : (!f) -> !f "tf.Yield"(%y) : (!f) -> () },
				{ "tf.Yield"(%x0) : (!f) -> () }) {is_stateless = true} : (!b) -> !f`,
		}},
		{passes.ResourceOpLifting(), growingProgram{
			ops: 10, first: `"tf_device.cluster"() ({`, last: `tf_device.return }) : () -> ()`,
			step: `%v# = "tf.Identity"(%v^) : (!v) -> !v
				%x# = "tf.StatefulPartitionedCall"(%v#, %x^) {f = @f#} : (!v, !f) -> !f
				"tf.IfRegion"(%p) ({ "tf.AssignVariableOp"(%v#, %x#) : (!v, !f) -> () "tf.Yield"() : () -> () },
				{ "tf.Yield"() : () -> () }) {is_stateless = false} : (!b) -> ()`,
			functions: `func.func private @f#(%v: !v, %x: !f) -> !f {
				%y = "tf.ReadVariableOp"(%v) : (!v) -> !f "tf.AssignVariableOp"(%v, %x) : (!v, !f) -> () return %y : !f }`,
		}},
		{passes.FreezeVariables(allZeros), growingProgram{
			ops: 6, first: `%h0 = "tf.VarHandleOp"() {shared_name = "w"} : () -> !v`,
			step: `%w# = "tf.VarHandleOp"() {shared_name = "w#"} : () -> !v
				%h#, %x# = "tf.StatefulPartitionedCall"(%h^, %w#) {f = @f#} : (!v, !v) -> (!v, !f)`,
			functions: `func.func private @f#(%h: !v, %w: !v) -> (!v, !f) {
				%x = "tf.ReadVariableOp"(%h) : (!v) -> !f %y = "tf.ReadVariableOp"(%w) : (!v) -> !f return %h, %y : !v, !f }`,
		}},
		{passes.StackOpsDecomposition(), growingProgram{
			ops: 5, first: `%s0 = "tf.StackV2"(%n) {elem_type = f32} : (!i) -> !s`,
			step: `%s# = "tf.StatefulPartitionedCall"(%s^, %x^) {f = @f#} : (!s, !f) -> !s
				%x# = "tf.StackPopV2"(%s#) : (!s) -> !f`,
			functions: `func.func private @f#(%s: !s, %x: !f) -> !s { %y = "tf.StackPushV2"(%s, %x) : (!s, !f) -> !f return %s : !s }`,
		}},
		{passes.TensorListOpsDecomposition(), growingProgram{
			ops: 5, first: `%l0 = "tf.EmptyTensorList"(%e, %n) : (tensor<0xi32>, !i) -> !l`,
			step: `%m# = "tf.PartitionedCall"(%l^, %x^) {f = @f#} : (!l, !f) -> !l
				%l#, %x# = "tf.TensorListPopBack"(%m#, %e) : (!l, tensor<0xi32>) -> (!l, !f)`,
			functions: `func.func private @f#(%l: !l, %x: !f) -> !l { %m = "tf.TensorListPushBack"(%l, %x) : (!l, !f) -> !l return %m : !l }`,
		}},
	} {
		for _, form := range []string{"wide", "deep"} {
			b.Run(c.pass.Name()+"/"+form, func(b *testing.B) {
				passtest.Scaling(b, c.pass, func(ops int) string { return c.program.text(ops, form == "deep") })
			})
		}
	}
}
