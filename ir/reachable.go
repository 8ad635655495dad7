package ir

import (
	"slices"

	"github.com/tfir/tfir/internal/ordered"
)

// Reachable returns fn and each function of its module that it refers to, directly
// or through others.
func Reachable(fn *FuncOp) []*FuncOp {
	var funcs ordered.Set[*FuncOp]
	funcs.Add(fn)
	for caller := range funcs.All() {
		for op := range Walk(caller) {
			for ref := range SymbolRefs(op) {
				if next, ok := Resolve[*FuncOp](op, ref); ok {
					funcs.Add(next)
				}
			}
		}
	}
	return slices.Collect(funcs.All())
}
