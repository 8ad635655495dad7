package load_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/internal/corpus"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf/load"
)

// A GraphDef has no values for variables, so it is refused just if one is to be frozen.
func TestAVariableIsFollowedThroughALoop(t *testing.T) {
	const params = `input_arg { name: "x" type: DT_FLOAT } input_arg { name: "v" type: DT_RESOURCE }`
	const dtype = `attr { key: "dtype" value { type: DT_FLOAT } }`
	graph := func(effect string) string {
		return placeholder("x", "") + `
		node { name: "v" op: "VarHandleOp" ` + dtype + ` attr { key: "shape" value { shape {} } } }
		node { name: "y" op: "While" input: "x" input: "v" attr { key: "T" value { list { type: [DT_FLOAT, DT_RESOURCE] } } }
		  attr { key: "cond" value { func { name: "more" } } } attr { key: "body" value { func { name: "step" } } } }
		library {
		  function { signature { name: "more" ` + params + ` output_arg { name: "p" type: DT_FLOAT } } ret { key: "p" value: "x" } }
		  function { signature { name: "step" ` + params + ` output_arg { name: "y" type: DT_FLOAT } output_arg { name: "w" type: DT_RESOURCE } }
		    node_def { name: "effect" ` + effect + ` }
		    node_def { name: "read" op: "ReadVariableOp" input: "v" input: "^effect" ` + dtype + ` }
		    ret { key: "y" value: "read:value:0" } ret { key: "w" value: "v" } } }`
	}
	_, err := importText(graph(`op: "NoOp"`), load.Options{})
	require.ErrorContains(t, err, `variable "v" has no saved value`)
	mustImport(t, graph(`op: "AssignVariableOp" input: "v" input: "x" `+dtype), load.Options{})
}

func TestTheWeightsOfARecurrentLayerAreConstants(t *testing.T) {
	model, err := load.Path(corpus.Dir(t, "exports", "keras_lstm_forecast_saved_model", "saved_model"), load.Options{})
	require.NoError(t, err)
	assert.Zero(t, strings.Count(ir.Text(model.Module), "!tf_type.resource"))
}
