package batch

import (
	"cmp"
	"math"

	"github.com/tfir/tfir/executor/internal/fuse"
	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/executor/internal/worker"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
)

// A rough model, in cycles and bytes.
const (
	ownBandwidth, sharedBandwidth = 45, 20 // of reading weights from a core's own cache, and from beyond it

	recruiting = 2 * worker.MinShare
	meeting    = 4_000 // of threads that have shared a kernel, with the data that then moves between them
	// Threads that share longer kernels lose next to nothing by meeting, and even out their speeds.
	longKernel = 1_000_000

	unhidden   = 0.1 // the part of reading weights that arithmetic does not hide
	usualTurns = 16  // of a loop
)

// Even returns the division of fn with a part for as many of the threads as can have an equal one, or nil.
func Even(fn *ir.FuncOp, threads int) *Division {
	for size, parts := Size(fn), threads; parts > 1; parts-- {
		if size%parts == 0 {
			return Find(fn, parts)
		}
	}
	return nil
}

// Best returns the division of fn that is expected to be fastest on the target, or nil if
// it is better to run it whole and share each kernel among the threads.
func Best(fn *ir.FuncOp, target loop.Target) *Division {
	const mostForEach = 64 // parts for a thread
	d, size := Even(fn, max(target.Threads, 2)), Size(fn)
	if d == nil {
		return nil
	}
	// Smaller parts keep more of their values in cache, and read the weights more often.
	best, even := d.estimate(target, d.Parts), min(d.Parts, target.Threads)
	for parts := 2 * d.Parts; parts <= min(size, mostForEach*even); parts += even {
		if size%parts == 0 {
			if e := d.estimate(target, parts); e.divided < 0.99*best.divided {
				best = e
			}
		}
	}
	if best.products <= 1 || best.divided+recruiting >= best.shared+best.recruited ||
		best.parts == target.Threads && best.divided > best.products*longKernel {
		return nil
	}
	if best.parts != d.Parts {
		return cmp.Or(Find(fn, best.parts), d)
	}
	return d
}

// estimate is the time of a function, with its kernels shared among threads and when divided.
type estimate struct {
	*Division
	target              loop.Target
	parts               int
	bandwidth           float64
	shared, divided     float64
	products, recruited float64
}

func (d *Division) estimate(target loop.Target, parts int) estimate {
	weights := 0
	for op := range ir.Walk(d.fn) {
		weights += d.weightsOf(op)
	}
	e := estimate{Division: d, target: target, parts: parts, bandwidth: ownBandwidth}
	if weights > target.Cache*3/4 {
		e.bandwidth = sharedBandwidth
	}
	e.add(d.fn.Body.Entry(), 1)
	return e
}

// weightsOf returns the bytes that a product reads whole in every part.
func (d *Division) weightsOf(op ir.Op) (size int) {
	for i := 0; i < op.NumOperands() && fuse.Rereads(op); i++ {
		if t := op.OperandAt(i).Type(); !d.Divides(op.OperandAt(i)) {
			size += t.Len() * t.DType().Size()
		}
	}
	return size
}

func (e *estimate) add(block *ir.Block, times float64) {
	for op := range block.Ops() {
		if loop, ok := op.(*mhlo.WhileOp); ok {
			e.add(loop.Body.Entry(), times*usualTurns)
			continue
		}
		if op.NumResults() == 0 || fuse.IsConstant(op) || fuse.IsFree(op) {
			continue
		}
		e.addOp(op, times)
	}
}

func (e *estimate) addOp(op ir.Op, times float64) {
	result := op.ResultAt(0)
	threads, turns, parts := float64(e.target.Threads), math.Ceil(float64(e.parts)/float64(e.target.Threads)), 1.
	if e.Divides(result) {
		parts = float64(e.parts)
	}
	arithmetic, reading := float64(fuse.Terms(op))/float64(2*e.target.Lanes), float64(e.weightsOf(op))/e.bandwidth
	alone := max(arithmetic, reading)
	shared, part := alone/threads, max(arithmetic/parts, reading) // all but products are in the kernel of one
	if fuse.Rereads(op) {
		spilling := func(pieces float64) float64 {
			if size := float64(result.Type().Len()*result.Type().DType().Size()) / pieces; size > float64(e.target.Cache)/2 {
				return size / sharedBandwidth
			}
			return 0
		}
		if shared += meeting; shared < alone {
			e.recruited = recruiting
		}
		e.products, shared, part = e.products+times, min(shared, alone)+spilling(threads), part+spilling(parts)+unhidden*reading
	}
	e.shared, e.divided = e.shared+times*shared, e.divided+times*turns*part
}
