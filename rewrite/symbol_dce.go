package rewrite

import (
	"cmp"
	"context"

	"github.com/tfir/tfir/internal/ordered"
	"github.com/tfir/tfir/ir"
)

var _ = Register(SymbolDCE(), "remove private symbols that nothing public refers to")

// SymbolDCE returns the pass "symbol-dce". It removes the private symbols of a
// module that no public symbol or other op reaches through any attribute.
func SymbolDCE() Pass {
	return NewPass("symbol-dce", func(ctx context.Context, module *ir.ModuleOp) error {
		return keepReachable(ctx, module, func(op ir.Op) error {
			// A reference from outside may lead to any symbol of a module with a name.
			if nested, ok := op.(*ir.ModuleOp); ok && nested.Name == "" {
				return SymbolDCE().Run(ctx, nested)
			}
			return nil
		})
	})
}

// keepReachable erases the module's private symbols that are out of reach. It calls
// prepare on each op that stays, before following that op's references.
//
// It goes through the module once, and turns back only for a symbol that it has passed.
func keepReachable(ctx context.Context, module *ir.ModuleOp, prepare func(ir.Op) error) error {
	type state struct {
		reached bool
		passed  ir.Op // the symbol, while it has been passed and not reached
	}
	var symbols ordered.Map[ir.SymbolRef, state]
	var kept []ir.Op // that are yet to be prepared
	follow := func(op ir.Op) {
		for ref := range ir.SymbolRefs(op) {
			s := symbols.At(ref)
			if s.passed != nil {
				kept = append(kept, s.passed)
			}
			*s = state{reached: true}
		}
	}
	follow(module)
	for op := range module.Top().Ops() {
		if symbol, ok := op.(ir.Symbol); ok && !symbol.IsPublic() && symbol.SymbolName() != "" {
			if s := symbols.At(ir.SymbolRef(symbol.SymbolName())); !s.reached {
				s.passed = op
				continue
			}
		}
		kept = append(kept[:0], op)
		for i := 0; i < len(kept); i++ { //nolint:intrange // the list grows meanwhile
			if err := cmp.Or(ctx.Err(), prepare(kept[i])); err != nil {
				return err
			}
			for inner := range ir.Walk(kept[i]) {
				follow(inner)
			}
		}
	}
	for _, s := range symbols.All() {
		if s.passed != nil {
			ir.Erase(s.passed)
		}
	}
	return nil
}
