package passes

import (
	"iter"

	"github.com/tfir/tfir/ir"
)

// innermostFirst yields the ops in the regions, each after its contents. The loop may
// erase the op that it is given, and does not visit what it inserts next to that op.
func innermostFirst(regions ...*ir.Region) iter.Seq[ir.Op] {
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

// capturingUses returns the uses in a region of values from outside it. Those in an op's
// regions come before its own, which is the order that TensorFlow's passes go by.
func capturingUses(region *ir.Region) (uses []*ir.Use) {
	for op := range innermostFirst(region) {
		for i := range op.NumOperands() {
			if !region.Contains(op.OperandAt(i).Block()) {
				uses = append(uses, op.UseAt(i))
			}
		}
	}
	return uses
}

func is[T ir.Op](op ir.Op) bool {
	_, ok := op.(T)
	return ok
}
