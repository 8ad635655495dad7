package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor/npz"
)

func TestNamesStayText(t *testing.T) {
	for _, name := range []string{`a") } "evil.op"() loc("`, `"}, {"name" "b`, "line\nbreak\x1b[2J", `größe\n/%s`} {
		dir := t.TempDir()
		model, out := filepath.Join(dir, "m.pbtxt"), filepath.Join(dir, "out.npz")
		require.NoError(t, os.WriteFile(model, fmt.Appendf(nil, `node { name: %q op: "Const"
			attr { key: "dtype" value { type: DT_FLOAT } } attr { key: "value" value { tensor { dtype: DT_FLOAT } } } }`, name), 0o600))

		module, err := ir.Parse("m.mlir", []byte(invoke(t, "", "convert", "--to=tf", model).stdout))
		require.NoError(t, err)
		for op := range ir.Walk(module) {
			assert.Contains(t, []string{"builtin.module", "func.func", "tf.Const", "func.return"}, op.OpName())
		}

		quoted, err := json.Marshal(name)
		require.NoError(t, err)
		report := invoke(t, "", "inspect", "--json", model).stdout
		assert.True(t, json.Valid([]byte(report)))
		assert.Contains(t, report, string(quoted))
		assert.NotContains(t, invoke(t, "", "inspect", model).stdout+invoke(t, "", "run", model).stdout, "\x1b")

		require.Zero(t, invoke(t, "", "run", "--out", out, model).status)
		arrays, err := npz.ReadFile(out)
		require.NoError(t, err)
		assert.Contains(t, arrays, name)
	}
}
