package passtest_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/rewrite/rewritetest"
	"github.com/tfir/tfir/tf/internal/passtest"
)

func TestCompareSeesEachKindOfDifference(t *testing.T) {
	const program = `
		!f = tensor<f32>
		!r = tensor<!tf_type.resource<tensor<f32>>>
		func.func @main(%v: !r, %x: !f, %y: !f) -> !f {
		  %w = "tf.VarHandleOp"() {shared_name = "w"} : () -> !r
		  "tf.AssignAddVariableOp"(%v, %x) : (!r, !f) -> ()
		  "tf.AssignVariableOp"(%w, %x) : (!r, !f) -> ()
		  "tf.Record"(%x) : (!f) -> ()
		  "tf.Record"(%y) : (!f) -> ()
		  "tf.XlaSendToHost"(%x) {key = "k"} : (!f) -> ()
		  return %x : !f
		}`
	before := rewritetest.Parse(t, program)
	passtest.Runner{}.SameBehaviour(t, before, before)
	for want, edits := range map[string][]string{
		"result 0":    {"return %x", "return %y"},
		"variable 0":  {"(%v, %x)", "(%v, %y)"},
		"variable 1":  {"(%w, %x)", "(%w, %y)"},
		"the effects": {`Record"(%x)`, `Record"(%y)`, `Record"(%y)`, `Record"(%x)`},
		"send other":  {`"k"`, `"other"`},
	} {
		ran, err := passtest.Runner{}.Compare(t.Context(), before, rewritetest.Parse(t, strings.NewReplacer(edits...).Replace(program)))
		assert.True(t, ran)
		require.ErrorContains(t, err, want)
	}
}
