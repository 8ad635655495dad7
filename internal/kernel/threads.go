package kernel

import (
	"context"
	"unsafe"
)

// Threads runs all the points of a routine, on as many cores as are worth it and free.
// If it is nil, the caller works alone. Results do not depend on it.
type Threads func(r Routine, buffers []unsafe.Pointer)

// ThreadsKey is the key under which a context has the threads that ops are evaluated on.
type ThreadsKey struct{}

// ThreadsOf returns the threads that ctx has, or nil.
func ThreadsOf(ctx context.Context) Threads {
	t, _ := ctx.Value(ThreadsKey{}).(Threads)
	return t
}

// Share returns r as a routine of one point, which runs those of r on the threads.
func (t Threads) Share(r Routine) Routine {
	const leastCycles = 30_000 // to pay for setting up a job
	if t == nil || r.Points < 2 || r.Cycles < leastCycles {
		return r
	}
	return Routine{1, r.Cycles, 0, func(buffers []address, _ []byte, _, _ int) { t(r, buffers) }}
}

// Each calls work for ranges that cover the points, which together take about so many cycles.
func (t Threads) Each(points int, cycles float64, work func(first, end int)) {
	t.eachWith(0, points, cycles, func(_ []byte, first, end int) { work(first, end) })
}

// eachWith is [Threads.Each] with so many bytes of scratch memory.
func (t Threads) eachWith(scratch, points int, cycles float64, work func(scratch []byte, first, end int)) {
	t.Share(Routine{points, cycles, scratch, func(_ []address, scratch []byte, first, count int) {
		work(scratch, first, first+count)
	}}).runAll(nil)
}

// Copy is the built-in copy, for slices of one length that do not overlap.
func (t Threads) Copy(dst, src []byte) {
	const block, bytesPerCycle = 16 << 10, 16
	if len(dst) <= block {
		copy(dst, src)
		return
	}
	t.Each((len(dst)+block-1)/block, float64(len(dst))/bytesPerCycle, func(first, end int) {
		copy(dst[first*block:min(end*block, len(dst))], src[first*block:])
	})
}
