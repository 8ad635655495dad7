package export

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tfir/tfir/ir"
)

// An op that package tf defines can be exported only if it has TensorFlow's operands and results.
func TestDefinedOpsFitTensorFlows(t *testing.T) {
	for _, info := range ir.DefinedOps() {
		if def := opDefs()[strings.TrimPrefix(info.Name(), "tf.")]; def != nil {
			assert.Len(t, info.Operands(), len(def.inputs), info.Name())
			assert.Len(t, info.Results(), len(def.outputs), info.Name())
		}
	}
}
