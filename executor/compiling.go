package executor

import (
	"context"
	"runtime"
	"sync"
	"unsafe"

	"golang.org/x/sync/semaphore"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/hostmemory"
	"github.com/tfir/tfir/ir"
)

// About the most that an op takes while it is being planned, and what its plan keeps of that.
const bytesToPlanOp, bytesPerPlannedOp = 6 << 10, 3 << 10

// planningRoom is the memory that all of the process's compilations share.
var planningRoom = sync.OnceValue(func() *semaphore.Weighted { return semaphore.NewWeighted(hostmemory.Budget()) })

// countOps counts an op with many operands or results as the kernels that it may become.
func countOps(fn *ir.FuncOp) (n int64) {
	for op := range ir.Walk(fn) {
		n += int64(max(1, op.NumOperands()-2, op.NumResults()))
	}
	return n
}

// planInRoom is [settings.planPrepared], once there is memory for that. fn began as a copy of original.
func (s settings) planInRoom(ctx context.Context, fn, original *ir.FuncOp) (*plan, error) {
	ops, most := countOps(fn), hostmemory.Budget()/bytesToPlanOp
	if ops > most {
		return nil, fault.Errorf(fault.ErrLimit, "the function comes to %d ops, and there is memory to compile %d", ops, most)
	}
	if err := planningRoom().Acquire(ctx, ops*bytesToPlanOp); err != nil {
		return nil, err
	}
	defer planningRoom().Release(ops * bytesToPlanOp)
	s.footprint = &footprint{budget: s.budget}
	plan, err := s.planPrepared(ctx, fn)
	if err != nil {
		s.footprint.release()
		return nil, err
	}
	s.footprint.add(ops*bytesPerPlannedOp + sizeOfNewWeights(fn, original))
	runtime.AddCleanup(plan, (*footprint).release, s.footprint)
	return plan, nil
}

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
