package passes

import (
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf/passes/internal/outline"
)

var (
	innermostFirst = outline.InnermostFirst
	capturingUses  = outline.CapturingUses
	freeSymbol     = outline.FreeSymbol
)

func is[T ir.Op](op ir.Op) bool {
	_, ok := op.(T)
	return ok
}
