package analysis_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite/rewritetest"
	"github.com/tfir/tfir/tf/analysis"
)

const callees = `
	func.func private @second(%a: !r, %b: !r) -> !r { return %b : !r }
	func.func private @swap(%a: !r, %b: !r) -> (!r, !r) { return %b, %a : !r, !r }
	func.func private @more(%a: !r, %b: !r) -> tensor<i1> {
	  %p = "tf.Const"() {value = dense<false> : tensor<i1>} : () -> tensor<i1>
	  return %p : tensor<i1>
	}
	func.func private @sets_w(%a: !r, %x: !f) {
	  %w = "tf.VarHandleOp"() {shared_name = "w"} : () -> !r
	  "tf.AssignVariableOp"(%w, %x) : (!r, !f) -> ()
	  return
	}`

// block returns the body of a function of the handles %u, %v and %u2, which is %u again.
func block(t *testing.T, body string) *ir.Block {
	t.Helper()
	fn, _ := rewritetest.Parse(t, `!f = tensor<f32>
		!r = tensor<!tf_type.resource<tensor<f32>>>
		func.func @main(%u: !r {tf._resource_arg_unique_id = 0}, %v: !r {tf._resource_arg_unique_id = 1},
		    %u2: !r {tf._resource_arg_unique_id = 0}, %x: !f, %p: tensor<i1>) {
		`+body+"\nreturn }"+callees).Func("main")
	return fn.Body.Entry()
}

func write(handle string) string { return `"tf.AssignVariableOp"(` + handle + `, %x) : (!r, !f) -> ()` }

func read(handle string) string { return `"tf.ReadVariableOp"(` + handle + `) : (!r) -> !f` }

const (
	mystery = `"tf.Mystery"() : () -> ()`
	send    = `"tf.XlaSendToHost"(%x) {key = "k"} : (!f) -> ()`
	handleW = `%w = "tf.VarHandleOp"() {shared_name = "w"} : () -> !r`
)

// edges shows the order of a block's ops by their numbers.
func edges(b *ir.Block) string {
	ops, order := slices.Collect(b.Ops()), analysis.New().Order(b)
	var shown []string
	for i, op := range ops {
		for _, before := range order.Predecessors(op) {
			shown = append(shown, fmt.Sprintf("%d<%d", slices.Index(ops, before), i))
		}
	}
	return strings.Join(shown, " ")
}

func TestOrder(t *testing.T) {
	for name, c := range map[string]struct {
		ops  []string
		want string
	}{
		"reads lie between writes": {[]string{write("%u"), read("%u"), read("%u"), write("%u")}, "0<1 0<2 1<3 2<3"},
		"unique ids":               {[]string{write("%u"), write("%v"), read("%u2")}, "0<2"},
		"an unknown op":            {[]string{write("%u"), read("%v"), mystery, write("%u"), read("%u"), mystery}, "0<2 1<2 2<3 3<4 4<5"},
		"channels keep apart":      {[]string{send, mystery, send}, "0<2"},
		"an unknown handle": {
			[]string{`%h = "tf.Mystery"() : () -> !r`, write("%u"), read("%h"), read("%v"), write("%u")}, "0<1 1<2 0<3 1<4 2<4",
		},
		"regions": {[]string{
			write("%u"), write("%v"),
			`"tf.IfRegion"(%p) ({` + read("%v") + ` "tf.Yield"() : () -> () }, { "tf.Yield"() : () -> () }) {is_stateless = false} : (tensor<i1>) -> ()`,
		}, "1<2"},
		"a callee's own handle": {[]string{
			handleW, read("%w"), write("%v"), `func.call @sets_w(%u, %x) : (!r, !f) -> ()`, read("%u"),
		}, "1<3 3<4"},
		"a handle through a call": {[]string{
			`%h = func.call @second(%u, %v) : (!r, !r) -> !r`, write("%u"), write("%v"), read("%h"),
		}, "0<1 0<2 2<3"},
		"a loop that swaps handles": {[]string{
			handleW, `%h:2 = "tf.While"(%u, %v) {cond = @more, body = @swap, is_stateless = true} : (!r, !r) -> (!r, !r)`,
			write("%u"), write("%v"), write("%w"), read("%h#0"),
		}, "2<5 3<5"},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.want, edges(block(t, strings.Join(c.ops, "\n")))) })
	}
}

func TestParallelBranchesAreUnordered(t *testing.T) {
	var islands string
	for _, ids := range []string{"", "r0:0,p0:0", "r0:0,p0:1", "r0:0", "r0:1", ""} {
		islands += "tf_executor.island wraps " + strings.Replace(write("%u"), " :", fmt.Sprintf(" {_parallel_execution_ids = %q} :", ids), 1) + "\n"
	}
	graph := block(t, "tf_executor.graph {"+islands+"}").First().AllRegions()[0].Entry()
	assert.Equal(t, "0<1 0<2 1<3 2<3 0<4 3<5 4<5 5<6", edges(graph))
}

func TestSuccessorsSinksAndConflicts(t *testing.T) {
	b := block(t, strings.Join([]string{write("%u"), read("%u"), read("%u2"), write("%v")}, "\n"))
	a, ops, args := analysis.New(), slices.Collect(b.Ops()), b.Args()
	order := a.Order(b)
	require.Equal(t, ops[1:3], order.Successors(ops[0]))
	assert.Equal(t, ops[1:4], order.Sinks())
	assert.True(t, a.Conflict(ops[0], ops[2]))
	assert.False(t, a.Conflict(ops[1], ops[2]))
	assert.False(t, a.Conflict(ops[0], ops[3]))
	assert.True(t, a.MayAlias(args[0], args[2]))
	assert.False(t, a.MayAlias(args[0], args[1]))
}
