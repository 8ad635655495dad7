package executor

import (
	"context"
	"runtime"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/hostmemory"
	"github.com/tfir/tfir/ir"
)

const (
	bytesToPlanOp = 6 << 10 // about the most that an op takes while it is being planned
	fewOps        = 1 << 10 // are planned at once, so that a huge function does not hold them up
)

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
func (s settings) planInRoom(ctx context.Context, fn, original *ir.FuncOp) (made *plan, err error) {
	ops, most := countOps(fn), hostmemory.Budget()/bytesToPlanOp
	if ops > most {
		return nil, fault.Errorf(fault.ErrLimit, "the function comes to %d ops, and there is memory to compile %d", ops, most)
	}
	if ops > fewOps {
		if err := planningRoom().Acquire(ctx, ops*bytesToPlanOp); err != nil {
			return nil, err
		}
		defer planningRoom().Release(ops * bytesToPlanOp)
	}
	s.footprint = &footprint{budget: s.budget}
	defer func() {
		if made == nil {
			s.footprint.release()
		}
	}()
	if made, err = s.planPrepared(ctx, fn); err != nil {
		return nil, err
	}
	s.footprint.add(ops*bytesPerPlannedOp + sizeOfNewWeights(fn, original))
	runtime.AddCleanup(made, (*footprint).release, s.footprint)
	return made, nil
}
