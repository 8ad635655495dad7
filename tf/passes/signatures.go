package passes

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
)

// positions is a set of places among operands, arguments or results.
type positions map[int]bool

func positionsOf(values []*ir.Value, selected func(*ir.Value) bool) (found positions) {
	for i, v := range values {
		if selected(v) {
			if found == nil {
				found = positions{}
			}
			found[i] = true
		}
	}
	return found
}

func without[T any](items []T, dropped positions) (kept []T) {
	for i, item := range items {
		if !dropped[i] {
			kept = append(kept, item)
		}
	}
	return kept
}

// refit puts in op's place one with other operands, without the dropped results, which
// must be unused, and with more results after the rest.
func refit(rw *rewrite.Rewriter, op ir.Op, operands []*ir.Value, dropped positions, more ...*ir.Type) (ir.Op, error) {
	kept := without(op.AllResults(), dropped)
	twin, err := rw.Rebuild(op, operands, append(ir.TypesOf(kept), more...))
	if err != nil {
		return nil, err
	}
	for i, result := range kept {
		rw.ReplaceUses(result, twin.ResultAt(i))
	}
	return twin, rw.Erase(op)
}

// dropArgs removes unused arguments from a block, and from its function's signature.
func dropArgs(block *ir.Block, dropped positions) {
	block.RemoveArgs(func(arg *ir.Value) bool { return dropped[arg.Index()] })
	if fn, ok := block.ParentOp().(*ir.FuncOp); ok {
		fn.ArgAttrs = without(fn.ArgAttrs, dropped)
		updateSignature(fn)
	}
}

// refitYield changes what a block yields as [refit] changes results, and its function's
// signature with that.
func refitYield(rw *rewrite.Rewriter, block *ir.Block, dropped positions, more ...*ir.Value) error {
	if err := rw.SetYielded(block, append(without(block.Last().AllOperands(), dropped), more...)); err != nil {
		return err
	}
	if fn, ok := block.ParentOp().(*ir.FuncOp); ok {
		fn.ResultAttrs = without(fn.ResultAttrs, dropped)
		updateSignature(fn)
	}
	return nil
}

// updateSignature follows the types of fn's arguments and returned values, of which there
// may be more than there were.
func updateSignature(fn *ir.FuncOp) {
	ir.LookAhead(fn)
	fn.UpdateType()
	fit := func(name string, attrs *[]ir.DictAttr, n int) {
		if slices.ContainsFunc(*attrs, func(d ir.DictAttr) bool { return len(d) > 0 }) {
			*attrs = append(slices.Clip(*attrs), make([]ir.DictAttr, max(n-len(*attrs), 0))...)
		} else if fn.Attr(name) != nil {
			_ = fn.SetAttr(name, nil) // it is optional
		}
	}
	fit("arg_attrs", &fn.ArgAttrs, len(fn.Type.Inputs()))
	fit("res_attrs", &fn.ResultAttrs, len(fn.Type.Results()))
}
