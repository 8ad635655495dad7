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

// planInRoom is [settings.planPrepared], once there is memory for that.
func (s settings) planInRoom(ctx context.Context, fn *ir.FuncOp) (*plan, error) {
	ops, most := countOps(fn), hostmemory.Budget()/bytesToPlanOp
	if ops > most {
		return nil, fault.Errorf(fault.ErrLimit, "the function comes to %d ops, and there is memory to compile %d", ops, most)
	}
	if err := planningRoom().Acquire(ctx, ops*bytesToPlanOp); err != nil {
		return nil, err
	}
	defer planningRoom().Release(ops * bytesToPlanOp)
	plan, err := s.planPrepared(ctx, fn)
	if err == nil {
		s.budget.holdPlan(plan, ops*bytesPerPlannedOp)
	}
	return plan, err
}

// holdPlan counts the bytes of a plan's ops and steps for as long as it lives.
func (b *budget) holdPlan(p *plan, size int64) {
	b.planned.Add(size)
	runtime.AddCleanup(p, func(size int64) { b.planned.Add(-size) }, size)
}

// crowded reports whether a program, with those of its regions and segments, should keep no more plans.
func (b *budget) crowded() bool { return b.planned.Load() > b.limit/2 }
