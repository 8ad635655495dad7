package executor

import (
	"unsafe"

	"github.com/tfir/tfir/ir"
)

// bytesPerPlannedOp is about what a plan keeps of each op.
const bytesPerPlannedOp = 3 << 10

// footprint is about the bytes of one plan's ops, steps, tables and folded constants.
type footprint struct {
	budget *budget
	size   int64
}

func (f *footprint) add(size int64) {
	f.size += size
	f.budget.planned.Add(size)
}

// tryAdd counts something that the plan can do without, if all plans are then within the limit.
func (f *footprint) tryAdd(size int64) bool {
	fits := size <= f.budget.limit-f.budget.planned.Load()
	if fits {
		f.add(size)
	}
	return fits
}

func (f *footprint) release() { f.add(-f.size) }

// crowded reports whether a program, with those of its regions and segments, should keep no more plans.
func (b *budget) crowded() bool { return b.planned.Load() > b.limit/2 }

// sizeOfNewWeights returns the bytes of the constants that compiling made.
func sizeOfNewWeights(fn, original *ir.FuncOp) (size int64) {
	made := map[unsafe.Pointer]int64{}
	for weight := range ir.Weights(fn) {
		if weight.DType().IsPlain() && weight.Size() > bytesPerPlannedOp {
			made[address(weight)] = weight.Size()
		}
	}
	if len(made) == 0 {
		return 0
	}
	for weight := range ir.Weights(original.ParentOp()) {
		if weight.DType().IsPlain() {
			delete(made, address(weight))
		}
	}
	for _, n := range made {
		size += n
	}
	return size
}
