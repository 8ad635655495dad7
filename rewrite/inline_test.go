package rewrite_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/rewrite/rewritetest"
)

// calls returns a function that negates its argument and hands it through the callees.
func calls(head string, callees ...string) string {
	text := "func.func " + strings.Replace(head, "()", "(%x: !T) -> !T", 1) + " {\n%v0 = mhlo.negate %x : !T\n"
	for i, callee := range callees {
		text += fmt.Sprintf("%%v%d = call @%s(%%v%d) : (!T) -> !T\n", i+1, callee, i)
	}
	return text + fmt.Sprintf("return %%v%d : !T\n}\n", len(callees))
}

func TestInlineNestedCalls(t *testing.T) {
	program := calls("@main()", "f", "g") + calls("private @f()", "g") + calls("private @g()")
	check(t, rewrite.Inliner{}, program, unary("mhlo.negate", "mhlo.negate", "mhlo.negate", "mhlo.negate"))
	check(t, rewrite.Inline(), program, unary())
}

func TestInlineIntoOneFunction(t *testing.T) {
	callees := calls("private @f()", "g") + calls("private @g()")
	module := parse(t, calls("@main()", "f")+callees)
	fn, _ := module.Func("main")
	require.NoError(t, rewrite.Inliner{}.Run(t.Context(), fn))
	rewritetest.SameIR(t, parse(t, unary("mhlo.negate", "mhlo.negate", "mhlo.negate")+callees), module)

	site, ok := fn.Body.Entry().First().NextOp().Loc().(*ir.CallSiteLoc)
	require.True(t, ok)
	assert.Equal(t, "input:7:7 input:3:7", fmt.Sprint(site.Callee, " ", site.Caller))
}

func TestCallsThatStay(t *testing.T) {
	marked := calls("private @f() attributes {no_inline}")
	for _, callees := range []string{
		calls("private @f()", "f"),
		calls("private @f()", "g") + calls("private @g()", "f"),
		marked,
		calls("private @f() attributes {tf._noinline = true}"),
		"func.func private @f(!T) -> !T",
		"func.func private @f(%x: !T) -> !T { cf.br ^next ^next: return %x : !T }",
	} {
		checkUnchanged(t, rewrite.Inline(), calls("@main()", "f")+callees)
	}
	inlined := unary("mhlo.negate", "mhlo.negate")
	check(t, rewrite.Inliner{IgnoreMarks: true}, calls("@main()", "f")+marked, inlined)
	check(t, rewrite.Inliner{}, calls("@main()", "f")+calls("private @f() attributes {tf._noinline = false}"), inlined)
}

func TestInlineCastsThroughTheCallsDialect(t *testing.T) {
	check(t, rewrite.Inline(), `func.func @main(%x: !T) -> tensor<*xf32> {
			%r = "tf.PartitionedCall"(%x) {f = @f} : (!T) -> tensor<*xf32>
			return %r : tensor<*xf32> }
		func.func private @f(%x: tensor<*xf32>) -> tensor<*xf32> { return %x : tensor<*xf32> }`,
		`func.func @main(%x: !T) -> tensor<*xf32> {
			%r = "tf.Cast"(%x) {Truncate = false} : (!T) -> tensor<*xf32>
			return %r : tensor<*xf32> }`)
}

func TestSymbolDCEFollowsEveryAttribute(t *testing.T) {
	live := `func.func @main() {
		"test.op"() <{p = @property}> {list = [{f = @nested}], text = #test.opaque<@in_text>, f = #tf_type.func<@held, {}>} : () -> ()
		return }`
	for _, name := range []string{"property", "nested", "in_text", "held", "of_module"} {
		live += fmt.Sprintf("\nfunc.func private @%s()", name)
	}
	module := func(body string) string { return "module attributes {test.init = @of_module} {" + body + "}" }
	check(t, rewrite.SymbolDCE(), module(live+calls("private @f()", "g")+calls("private @g()", "f")), module(live))
}

func TestSymbolDCETurnsBackForSymbolsThatCameEarlier(t *testing.T) {
	const leaf = "func.func private @leaf() { return }\n"
	caller := func(header, callee string) string {
		return fmt.Sprintf("func.func %s() { func.call @%s() : () -> () return }\n", header, callee)
	}
	live := caller("private @first", "late") + leaf + caller("@main", "first") + caller("private @late", "leaf")
	check(t, rewrite.SymbolDCE(), caller("private @dead", "first")+live, live)
}
