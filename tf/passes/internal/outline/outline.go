// Package outline has what the passes share that move regions into functions. It keeps to
// the orders and names of TensorFlow's.
package outline

import (
	"iter"
	"strconv"

	"github.com/tfir/tfir/ir"
)

// InnermostFirst yields the ops in the regions, each after its contents. The loop may
// erase the op that it is given, and does not visit what it inserts next to that op.
func InnermostFirst(regions ...*ir.Region) iter.Seq[ir.Op] {
	return func(yield func(ir.Op) bool) { walkOutwards(regions, yield) }
}

func walkOutwards(regions []*ir.Region, yield func(ir.Op) bool) bool {
	for _, region := range regions {
		for _, block := range region.Blocks() {
			for op := range block.Ops() {
				if !walkOutwards(op.AllRegions(), yield) || !yield(op) {
					return false
				}
			}
		}
	}
	return true
}

// Uses yields the operands of all that is inside op, and then its own.
func Uses(op ir.Op) iter.Seq[*ir.Use] {
	return func(yield func(*ir.Use) bool) {
		operands := func(user ir.Op) bool {
			for i := range user.NumOperands() {
				if !yield(user.UseAt(i)) {
					return false
				}
			}
			return true
		}
		_ = walkOutwards(op.AllRegions(), operands) && operands(op)
	}
}

// CapturingUses returns the uses in a region of values from outside it, in the order of [Uses].
func CapturingUses(region *ir.Region) (uses []*ir.Use) {
	for _, block := range region.Blocks() {
		for op := range block.Ops() {
			for use := range Uses(op) {
				if !region.Contains(use.Value().Block()) {
					uses = append(uses, use)
				}
			}
		}
	}
	return uses
}

// FreeSymbol returns name or, if top has that symbol, name with the next count that is free.
func FreeSymbol(top *ir.Block, name string, count *int) string {
	free := name
	for top.Lookup(free) != nil {
		free = name + "_" + strconv.Itoa(*count)
		*count++
	}
	return free
}
