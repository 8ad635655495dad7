// Package worker spreads the points of a kernel over the cores.
//
// The workers belong to the process, not to a program. A caller offers its job to
// those that are idle and starts on it at once, so it never waits for one to wake,
// and does all the work itself if none comes. Which core computes a point has no
// effect on its value.
package worker

import (
	"cmp"
	"context"
	"math"
	"sync/atomic"
	"unsafe"

	"golang.org/x/exp/slices"
	"golang.org/x/sys/cpu"

	"github.com/tfir/tfir/executor/internal/machine"
	"github.com/tfir/tfir/fault"
)

// Costs in cycles, as a kernel's estimate counts them.
const (
	minShare = 5_000   // less is not worth another core's time
	minChunk = 2_000   // less is not worth a call
	maxChunk = 500_000 // more would keep a garbage collection or a cancellation waiting
)

// Task is a kernel and how to divide it.
type Task struct {
	kernel  *machine.Kernel
	threads int
	chunk   int // points in one call
	width   int // if not zero, the points are rows of this length, and a thread's share is some columns
	outward bool
	sides   []side
}

// NewTask divides a kernel of the estimated cost among at most so many threads.
func NewTask(kernel *machine.Kernel, cycles float64, threads int) Task {
	const chunksPerThread = 16 // so that all finish at about the same time
	points := kernel.Points()
	threads = max(1, min(threads, points, int(cycles/minShare)))
	chunk := float64(maxChunk)
	if threads > 1 {
		chunk = min(max(cycles/float64(threads*chunksPerThread), minChunk), maxChunk)
	}
	return Task{kernel: kernel, threads: threads, chunk: max(1, int(min(chunk/cycles, 1)*float64(points)))}
}

// ByColumns returns the task with its points seen as rows of the given width, and divided
// by columns, if there are enough.
func (t Task) ByColumns(width int) Task {
	if width >= t.threads {
		t.width = width
	}
	return t
}

// Outward returns the task with every other share done from its end, so that neighbours
// start where they meet. A thread that ends there prefetches the other's first results away
// from it, which a short kernel notices; one that streams from beyond the cache would
// notice going backwards more.
func (t Task) Outward() Task {
	t.outward = t.Shared() && t.width == 0
	return t
}

// side is a small kernel that runs with a task, on the same buffers.
type side struct {
	kernel   *machine.Kernel
	from, to float64
}

// With returns the task together with another, which is independent of it and takes the
// first of its buffers. That stores between the fractions from and to of the output, and is
// done by the threads whose shares lie there.
func (t Task) With(other Task, from, to float64) Task {
	t.sides = append(slices.Clip(t.sides), side{other.kernel, from, to})
	return t
}

// runSides runs one share of the sides.
func (t *Task) runSides(buffers []unsafe.Pointer, scratch *machine.Scratch, share, shares int) {
	for _, s := range t.sides {
		start := func(share int) int {
			return int(math.Round(float64(s.kernel.Points()) * min(max((float64(share)/float64(shares)-s.from)/(s.to-s.from), 0), 1)))
		}
		if first, end := start(share), start(share+1); first < end {
			s.kernel.Run(buffers, scratch, first, end-first)
		}
	}
}

// Shared reports whether the task may use more than one thread.
func (t Task) Shared() bool { return t.threads > 1 }

// Job runs tasks, one at a time. The zero value is ready.
type Job struct {
	task    *Task
	ctx     context.Context
	buffers []unsafe.Pointer
	shares  []share
	helpers []*worker
	failure atomic.Pointer[error] // the panic of a routine, on any thread

	_       cpu.CacheLinePad
	scratch machine.Scratch // the caller's
}

// share is the points that one thread starts with. The same thread gets the same
// part of each kernel's result, which the next kernel then finds in its cache. It
// takes them from the front; others that have run out take them from the back.
type share struct {
	chunks          atomic.Uint64 // the first in the low half, and the end in the high
	column, columns int           // its part of each row
	_               cpu.CacheLinePad
}

func (s *share) take(front bool) (int, bool) {
	for {
		old := s.chunks.Load()
		first, end := uint32(old), uint32(old>>32)
		switch {
		case first == end:
			return 0, false
		case front && s.chunks.CompareAndSwap(old, old+1):
			return int(first), true
		case !front && s.chunks.CompareAndSwap(old, old-1<<32):
			return int(end - 1), true
		}
	}
}

// Run computes all points of the task, unless ctx ends first.
func (j *Job) Run(ctx context.Context, task *Task, buffers []unsafe.Pointer) error {
	points := task.kernel.Points()
	if task.chunk >= points {
		task.runSides(buffers, &j.scratch, 0, 1)
		task.kernel.Run(buffers, &j.scratch, 0, points)
		return ctx.Err()
	}
	j.task, j.ctx, j.buffers = task, ctx, buffers
	j.helpers = recruit(j.helpers[:0], task.threads-1)
	threads, width := len(j.helpers)+1, cmp.Or(task.width, points)
	if cap(j.shares) < threads {
		j.shares = make([]share, threads)
	}
	j.shares = j.shares[:threads]
	for i := range j.shares {
		s := &j.shares[i]
		s.column = width * i / threads
		s.columns = width*(i+1)/threads - s.column
		s.chunks.Store(uint64((points/width*s.columns+task.chunk-1)/task.chunk) << 32)
	}
	for i, w := range j.helpers {
		w.offer(j, i+1)
	}
	j.work(0, &j.scratch)
	for _, w := range j.helpers {
		w.dismiss()
	}
	j.task, j.ctx = nil, nil
	if failure := j.failure.Load(); failure != nil {
		j.failure.Store(nil)
		return *failure
	}
	return ctx.Err()
}

// work does a thread's part. A panic is kept for the caller, and the thread lives on.
func (j *Job) work(thread int, scratch *machine.Scratch) {
	if err := j.compute(thread, scratch); err != nil {
		j.failure.Store(new(err))
	}
}

// compute runs a thread's own share, and then what is left of the others.
func (j *Job) compute(thread int, scratch *machine.Scratch) (err error) {
	defer fault.Recover(&err, "a kernel")
	kernel, size := j.task.kernel, j.task.chunk
	width := cmp.Or(j.task.width, kernel.Points())
	for i := range j.shares {
		number := (thread + i) % len(j.shares)
		share := &j.shares[number]
		for j.ctx.Err() == nil {
			chunk, ok := share.take(i == 0)
			if !ok {
				break
			}
			if j.task.outward && number%2 == 0 {
				chunk = (kernel.Points()/width*share.columns+size-1)/size - 1 - chunk
			}
			if chunk == 0 {
				j.task.runSides(j.buffers, scratch, number, len(j.shares))
			}
			for at, end := chunk*size, min((chunk+1)*size, kernel.Points()/width*share.columns); at < end; {
				row, column := at/share.columns, at%share.columns
				count := min(end-at, share.columns-column)
				kernel.Run(j.buffers, scratch, row*width+share.column+column, count)
				at += count
			}
		}
	}
	return nil
}
