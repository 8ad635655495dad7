package schedule

import (
	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/executor/internal/nest"
)

// A model of one core, close enough to any of the last decade to rank schedules.
const (
	opsPerCycle     = 2
	loadsPerCycle   = 2
	issuedPerCycle  = 4
	latency         = 4    // of an update to an accumulator
	cacheBandwidth  = 32   // bytes a cycle from the core's own cache
	sharedBandwidth = 12   // and from beyond it
	cyclesPerLane   = 2    // of an access whose elements are not neighbours
	missCycles      = 12   // and more for each, if they evict each other from the first cache
	permuteCycles   = 1.5  // for each vector that they span, if they are close
	transposeCycles = 3    // for each vector of a block that is transposed in registers
	mixCycles       = 4    // for each vector of a mix's result
	longestStride   = 1024 // bytes: a processor follows the stride of each load only while it is short
	acrossCycles    = 12   // to combine the lanes of a vector
)

// strided reports whether the lanes of an access are neither neighbours nor all one.
func strided(index loop.Affine, axis int) bool {
	s := stride(index, axis)
	return s != 0 && s != 1
}

// accessCycles returns the cost of one load or store with its lanes along axis.
func accessCycles(index loop.Affine, axis int, target loop.Target) float64 {
	switch step := max(stride(index, axis), -stride(index, axis)); {
	case !strided(index, axis):
		return 1. / loadsPerCycle
	case target.HasPermute && step <= target.Lanes/2:
		return permuteCycles * float64(step)
	}
	return float64(cyclesPerLane * target.Lanes)
}

// crowdsFewSets reports whether the lanes of an access lie so that a tile's lines share one or
// two sets of the first cache, which cannot hold them.
func crowdsFewSets(index loop.Affine, axis int, target loop.Target) bool {
	const halfPage = 2048
	return strided(index, axis) && stride(index, axis)*target.LaneSize()%halfPage == 0
}

// readCycles is accessCycles for a load or a gather.
func readCycles(e *nest.Expr, axis int, target loop.Target) float64 {
	if e.LooksUpAlong(axis) {
		return float64(cyclesPerLane * target.Lanes)
	}
	return accessCycles(e.Index, axis, target) + float64(len(e.Lookups))
}

// instructions returns about how many the functions among exprs take.
func instructions(exprs []*nest.Expr) int {
	count := 0
	for _, e := range exprs {
		if e.Kind == nest.Apply {
			count += e.Func.Cost
		}
	}
	return count
}

// vectorCycles returns the cost of evaluating exprs for one vector along axis.
func vectorCycles(exprs []*nest.Expr, axis int, target loop.Target) float64 {
	cycles := float64(instructions(exprs)) / opsPerCycle
	for _, e := range exprs {
		if e.Reads() {
			cycles += readCycles(e, axis, target)
		}
	}
	return cycles
}

// trafficCycles returns the cost of moving each element that n touches once.
func trafficCycles(n *nest.Nest) float64 { return float64(n.Bytes()) / cacheBandwidth }

// chains returns how many independent evaluations to interleave: enough to hide
// their latency, and few enough to stay in registers.
func chains(target loop.Target) int { return target.Registers / 8 }
