// Package worker spreads the points of kernels over the cores.
//
// The workers belong to the process, not to a program. A caller offers its job to
// those that are idle and starts on it at once, so it never waits for one to wake,
// and does all the work itself if none comes. Which core computes a point has no
// effect on its value.
package worker

import (
	"math"
	"unsafe"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/machine"
)

// Costs in cycles, as a kernel's estimate counts them.
const (
	MinShare = 5_000   // less is not worth recruiting another core
	minChunk = 1_000   // less is not worth a call
	maxCall  = 500_000 // more would keep a garbage collection or a cancellation waiting
)

// Task is a kernel and how to divide it.
type Task struct {
	kernel  *machine.Kernel
	cycles  float64
	threads int
	chunk   int // the points that threads take together
	most    int // chunks in one call
	perCall int // about the cycles of such a call
	width   int // if not zero, the points are rows of this length, and a thread's share is some columns
	sides   []side
}

// NewTask divides a kernel of the estimated cost among as many of the threads as it is worth.
func NewTask(kernel *machine.Kernel, cycles float64, threads int) Task {
	return Task{kernel: kernel, cycles: cycles}.Among(min(threads, int(cycles/MinShare)))
}

// Singly returns a task whose threads take one point at a time, however long that is. The
// points must look to their own cancellation.
func Singly(kernel *machine.Kernel, threads int) Task {
	return Task{kernel: kernel, threads: threads, chunk: 1, most: 1}
}

// Among returns the task divided among so many threads, or one for each point if that is fewer.
func (t Task) Among(threads int) Task {
	const chunksPerThread = 32 // so that all finish at about the same time
	points := t.kernel.Points()
	pointsIn := func(cycles float64) int { return max(1, int(min(cycles/t.cycles, 1)*float64(points))) }
	t.threads = max(1, min(threads, points))
	t.chunk = max(pointsIn(min(max(t.cycles/float64(t.threads*chunksPerThread), minChunk), maxCall)), points/maxChunks+1)
	t.most = max(1, pointsIn(maxCall)/t.chunk)
	t.perCall = int(min(t.cycles, maxCall))
	return t
}

// ByColumns returns the task with its points seen as rows of the given width, and divided
// by columns, if there are enough.
func (t Task) ByColumns(width int) Task {
	t.width = width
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

// Cycles returns the estimated cost of the whole task.
func (t *Task) Cycles() float64 { return t.cycles }

// Stretch returns the estimated cost of a point, within which the task cannot be interrupted.
func (t *Task) Stretch() float64 { return t.cycles / float64(max(t.kernel.Points(), 1)) }

// Divisible reports whether the task has more than one point.
func (t *Task) Divisible() bool { return t.kernel.Points() > 1 }

// Shared reports whether the task may use more than one thread.
func (t *Task) Shared() bool { return t.threads > 1 }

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

// share is the points of a task that one thread starts with: some columns of each row.
// The same thread gets the same part of each kernel's result, which the next kernel then
// finds in its cache.
type share struct {
	*Task
	number, shares         int
	width, column, columns int
	points, chunks         int
}

// share returns one of the task's shares, which may be empty, when a crew of so many runs it.
func (t *Task) share(number, crew int) share {
	s := share{Task: t, number: number, shares: min(t.threads, crew), width: t.kernel.Points()}
	if number >= s.shares {
		return s
	}
	if t.width >= s.shares {
		s.width = t.width
	}
	s.column = s.width * number / s.shares
	s.columns = s.width*(number+1)/s.shares - s.column
	s.points = t.kernel.Points() / s.width * s.columns
	s.chunks = (s.points + t.chunk - 1) / t.chunk
	return s
}

// span returns the share's points in count chunks from the first.
func (s *share) span(first, count int) (start, end int) {
	return first * s.chunk, min((first+count)*s.chunk, s.points)
}

// run computes some of the share's points.
func (s *share) run(buffers []unsafe.Pointer, scratch *machine.Scratch, start, end int) {
	if start == 0 {
		s.runSides(buffers, scratch, s.number, s.shares)
	}
	for at := start; at < end; {
		row, column := at/s.columns, at%s.columns
		points := min(end-at, s.columns-column)
		s.kernel.Run(buffers, scratch, row*s.width+s.column+column, points)
		at += points
	}
}
