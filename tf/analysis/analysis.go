// Package analysis finds which resources TensorFlow's ops touch, and which ops must
// therefore stay in order. It draws the conclusions that TensorFlow's resource-alias
// and side-effect analyses draw.
//
//	a := analysis.New()
//	a.Resources(handle)             // what a handle may refer to
//	a.Accesses(op)                  // what an op reads and writes
//	a.Order(block).Predecessors(op) // the ops that it must follow
package analysis

import (
	"github.com/tfir/tfir/internal/ordered"
	"github.com/tfir/tfir/ir"
)

// Analysis answers questions about the functions of one module. It studies a function
// when first asked about it, in time linear in its size, and remembers what it found:
// ask before changing the function, or start anew afterwards. A handle that it has
// not seen is [Unknown]. It is not safe for concurrent use.
type Analysis struct {
	resources []resourceInfo // by Resource
	shared    ordered.Map[resourceName, Resource]
	handles   ordered.Map[*ir.Value, []Resource]
	traced    ordered.Set[ir.Op] // the functions whose handles are known
	nested    ordered.Map[ir.Op, []Access]
	callees   ordered.Map[*ir.FuncOp, calleeEffects]
}

// New returns an analysis that has studied nothing yet.
func New() *Analysis {
	return &Analysis{resources: []resourceInfo{Unknown: {kind: anything}}}
}
