package legalize_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite/rewritetest"
	"github.com/tfir/tfir/tensor"
)

// graphText returns a function of %n whose graph has the given nodes.
func graphText(nodes string) string {
	return strings.NewReplacer("@@", "tf_executor.", "!i", "tensor<i32>", "!b", "tensor<i1>").Replace(
		"func.func @main(%n: !i) -> !i { %r = @@graph {\n" + nodes + "\n}\n return %r : !i }")
}

func runGraph(t *testing.T, nodes string, n int32) (int, error) {
	t.Helper()
	model, err := tfir.LoadFS(fstest.MapFS{"g.mlir": {Data: []byte(graphText(nodes))}}, "g.mlir")
	require.NoError(t, err)
	out, err := model.Run(t.Context(), tfir.Tensors{"arg0": tensor.Scalar(n)})
	if err != nil {
		return 0, err
	}
	return out["result0"].Ints()[0], nil
}

// triangle adds up 1 to n in a loop whose second value enters after the first has left.
const triangle = `
	%zero, %c0 = @@island wraps "mhlo.constant"() {value = dense<0> : !i} : () -> !i
	%i0, %c1 = @@Enter %n frame "loop" : !i
	%limit, %c2 = @@Enter %zero frame "loop" constant : !i
	%i1, %ti, %c3 = @@NextIteration.Source : !i
	%i, %which, %c4 = @@Merge %i0, %i1 : !i
	%p, %c5 = @@island wraps "mhlo.compare"(%i, %limit) {comparison_direction = #mhlo<comparison_direction GT>} : (!i, !i) -> !b
	%more, %c6 = @@LoopCond %p : !b
	%iEnd, %iOn, %c7 = @@Switch %i, %more : !i
	%last, %c8 = @@Exit %iEnd : !i
	%again, %c9 = @@island wraps "mhlo.negate"(%last) : (!i) -> !i
	%s0, %c10 = @@Enter %zero frame "loop" : !i
	%s1, %ts, %c11 = @@NextIteration.Source : !i
	%s, %which2, %c12 = @@Merge %s0, %s1 : !i
	%sEnd, %sOn, %c13 = @@Switch %s, %more : !i
	%j, %sum, %c14 = @@island {
	  %one = mhlo.constant dense<1> : !i
	  %a = mhlo.subtract %iOn, %one : !i
	  %b = mhlo.add %sOn, %iOn : !i
	  @@yield %a, %b : !i, !i
	}
	@@NextIteration.Sink [%ti] %j : !i
	@@NextIteration.Sink [%ts] %sum : !i
	%total, %c15 = @@Exit %sEnd : !i
	%y, %c16 = @@island wraps "mhlo.add"(%total, %again) : (!i, !i) -> !i
	@@fetch %y : !i`

func TestALoopOfNodesRuns(t *testing.T) {
	fn, _ := rewritetest.Parse(t, graphText(triangle)).Func("main")
	for n, want := range map[int32]int{-3: 3, 0: 0, 100: 5050} {
		got, err := runGraph(t, triangle, n)
		require.NoError(t, err)
		assert.Equal(t, want, got)
		interpreted, err := ir.NewEnv(t.Context()).Run(fn.Body, tensor.Scalar(n))
		require.NoError(t, err)
		assert.Equal(t, []int{want}, interpreted[0].Ints())
	}
}

func TestDeadnessFollowsDataAndControls(t *testing.T) {
	const branches = `
		%x:3, %c0 = @@_SwitchN %n, %n of 3 : !i
		%a, %c1 = @@island wraps "tf.Neg"(%x#1) : (!i) -> !i
		%b, %c2 = @@island wraps "tf.Square"(%x#2) : (!i) -> !i
		%seven, %c3 = @@island(%c1) wraps "tf.Const"() {value = dense<7> : !i} : () -> !i
		%anyway = @@ControlTrigger %c1
		%m, %which, %c4 = @@Merge %seven, %b : !i
		%y, %c5 = @@island(%anyway) wraps "tf.AddV2"(%m, %which) : (!i, !i) -> !i
		@@fetch %y : !i`
	for n, want := range map[int32]int{1: 7, 2: 5, 9: 82} {
		got, err := runGraph(t, branches, n)
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
	_, err := runGraph(t, branches, 0)
	require.ErrorContains(t, err, "result 0 is dead")
}

func TestAValueCannotSkipItsEnter(t *testing.T) {
	_, err := runGraph(t, strings.Replace(triangle, "(%i, %limit)", "(%i, %zero)", 1), 1)
	require.ErrorContains(t, err, "different frames")
}

func TestTheHalvesOfAClusterOverlap(t *testing.T) {
	const halves = `
		%key, %c0 = @@island wraps "tf._XlaCompileMlirPlaceholderProgramKey"() : () -> tensor<3x!tf_type.string>
		%a, %c1 = @@island wraps "tf._XlaRecvAtHost"(%key) {key = "in", device_ordinal = 0} : (tensor<3x!tf_type.string>) -> !i
		%b, %c2 = @@island wraps "tf.Square"(%a) : (!i) -> !i
		%late, %c3 = @@island wraps "tf.Neg"(%b) : (!i) -> !i
		%c4 = @@island(%c1) wraps "tf._XlaSendFromHost"(%b, %key) {key = "out", device_ordinal = 0} : (!i, tensor<3x!tf_type.string>) -> ()
		%x, %c5 = @@island wraps "tf.AddV2"(%n, %n) : (!i, !i) -> !i
		%d, %c6 = @@island wraps "tf._XlaHostComputeMlir"(%x) {send_key = "in", recv_key = "out"} : (!i) -> !i
		%y, %c7 = @@island wraps "tf.Sub"(%d, %late) : (!i, !i) -> !i
		@@fetch %y, %c4 : !i, !@@control`
	got, err := runGraph(t, halves, 3)
	require.NoError(t, err)
	assert.Equal(t, 72, got)

	_, err = runGraph(t, strings.Replace(halves, "%c6 = @@island", "%c6 = @@island(%c1)", 1), 3)
	require.ErrorContains(t, err, "deadlock")
}
