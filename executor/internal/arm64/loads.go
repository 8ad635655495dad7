package arm64

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/loop"
)

// withPairedLoads returns f with each load of a vector followed at once by that of the next
// vector in memory, if that is near, so that the two make one instruction.
func withPairedLoads(f *loop.Func, target loop.Target) *loop.Func {
	const near = 8 // a load that comes earlier holds its register longer
	paired := *f
	paired.Code = slices.Clone(f.Code)
	for rest := paired.Code; len(rest) > 1; rest = rest[1:] {
		if !loadsVector(f, rest[0]) {
			continue
		}
		next := *rest[0].Access
		next.Offset.Const += target.Lanes
		for i := 1; i < min(near, len(rest)) && rest[i].Op > loop.Store; i++ {
			if in := rest[i]; loadsVector(f, in) && *in.Access == next {
				copy(rest[2:], rest[1:i])
				rest[1], rest = in, rest[1:]
				break
			}
		}
	}
	return &paired
}

func loadsVector(f *loop.Func, in loop.Instr) bool {
	a := in.Access
	return in.Op == loop.Load && in.Args[0] == 0 && a.Stride == 1 && a.Lanes*f.Buffers[a.Buffer].Size == vectorSize
}

// findFactors reports, for each value, whether it is one element of memory that is used only
// to multiply vectors. It need not be repeated, since a product can take a factor from one
// lane; and the load that repeats an element has no displacement and occupies a vector unit.
func findFactors(f *loop.Func) []bool {
	factors := make([]bool, f.Values+1)
	for _, in := range f.Code {
		others := in.Args[:]
		switch in.Op {
		case loop.Load:
			factors[in.Dst] = in.Access.Stride == 0
		case loop.Mul, loop.MulAdd, loop.MulSub, loop.SubMul:
			if others = others[1:]; !factors[in.Args[0]] {
				others = others[1:]
			}
		}
		for _, v := range others {
			factors[v] = false
		}
	}
	return factors
}
