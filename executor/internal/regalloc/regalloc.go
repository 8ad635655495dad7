// Package regalloc assigns vector registers to the values of a loop function, for
// any back end.
//
// In structured code a value is live over one interval, so registers suffice
// exactly where the number of live values allows it. One sweep sends the least
// used values to memory wherever it does not, and a second hands out registers.
package regalloc

import (
	"math/bits"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/loop"
)

// Needs is what one instruction asks of the allocator.
type Needs struct {
	Temps  int   // registers of its own, distinct from its operands and result
	Memory uint8 // bit i says that operand i may be in memory; at most one will be
	Apart  uint8 // bit i says that a new result may not take the register of operand i
}

// InMemory is the register of an operand that is to be read from its slot.
const InMemory = -1

// Step is the registers of one instruction. Its result may share a register with
// an operand that is not used again.
type Step struct {
	Dst   int8
	Args  [3]int8
	Temps [2]int8
}

// Allocation says where each value is. A value that is Spilled lives in memory:
// the back end loads it into the Step's register before an instruction that uses
// it, unless that is [InMemory], and stores it after one that defines it.
type Allocation struct {
	Steps   []Step // by instruction
	Spilled []bool // by value
}

// life is the interval over which a value is needed.
type life struct {
	start, end int
	weight     float64 // the cost of keeping it in memory
}

type allocator struct {
	code      []loop.Instr
	needs     []Needs
	registers int
	lives     []life
	Allocation
}

// Allocate assigns registers numbered from 0, of which there are at most 64.
func Allocate(f *loop.Func, registers int, needs func(*loop.Instr) Needs) Allocation {
	a := allocator{code: f.Code, registers: registers, lives: findLives(f), needs: make([]Needs, len(f.Code))}
	for i := range f.Code {
		a.needs[i] = needs(&f.Code[i])
	}
	a.Steps, a.Spilled = make([]Step, len(f.Code)), make([]bool, f.Values+1)
	a.spill()
	a.assign()
	return a.Allocation
}

func findLives(f *loop.Func) []life {
	lives := make([]life, f.Values+1)
	for i, place := range loop.Places(f) {
		in := &f.Code[i]
		for _, v := range operands(in) {
			l := &lives[v]
			l.end, l.weight = max(l.end, i), l.weight+place.Frequency()
			// What a loop finds when it starts, it needs in every turn.
			for around := place; around != nil && around.Start > l.start; around = around.Outer {
				l.end = max(l.end, around.End)
			}
		}
		if in.Dst == 0 {
			continue
		}
		l := &lives[in.Dst]
		if !updates(in) {
			l.start = i
		}
		if in.Op != loop.Const {
			l.weight += place.Frequency()
		}
	}
	return lives
}

func operands(in *loop.Instr) []loop.Value {
	if n := slices.Index(in.Args[:], 0); n >= 0 {
		return in.Args[:n]
	}
	return in.Args[:]
}

// updates reports whether in changes an accumulator rather than defining a value.
func updates(in *loop.Instr) bool { return slices.Contains(operands(in), in.Dst) }

// memoryOperand returns which operand of instruction i stays in memory, or -1.
func (a *allocator) memoryOperand(i int) int {
	for n, v := range operands(&a.code[i]) {
		if a.Spilled[v] && a.needs[i].Memory&(1<<n) != 0 && v != a.code[i].Dst {
			return n
		}
	}
	return -1
}

// repeated returns an earlier operand that has operand n's value in a register, or -1.
func repeated(in *loop.Instr, n, memory int) int {
	for first := range n {
		if first != memory && in.Args[first] == in.Args[n] {
			return first
		}
	}
	return -1
}

// mayOverwrite reports whether the result of instruction i may take the register of its operand v.
func (a *allocator) mayOverwrite(i int, v loop.Value) bool {
	for n, arg := range a.code[i].Args {
		if arg == v && a.needs[i].Apart&(1<<n) != 0 {
			return false
		}
	}
	return true
}

// demand returns how many registers instruction i needs beyond the live values'.
func (a *allocator) demand(i int) int {
	in, memory := &a.code[i], a.memoryOperand(i)
	demand, reusable := a.needs[i].Temps, updates(in)
	for n, v := range operands(in) {
		switch {
		case n == memory || repeated(in, n, memory) >= 0:
		case a.Spilled[v]:
			demand, reusable = demand+1, reusable || a.mayOverwrite(i, v)
		case a.lives[v].end == i:
			reusable = reusable || a.mayOverwrite(i, v)
		}
	}
	if in.Dst != 0 && !reusable {
		demand++
	}
	return demand
}

// spill chooses the values that live in memory. Doing so never raises the demand
// at an earlier instruction: a value's reload takes the register that it had.
func (a *allocator) spill() {
	var live []loop.Value
	for i := range a.code {
		in := &a.code[i]
		for len(live)+a.demand(i) > a.registers {
			victim := a.cheapest(live, in)
			a.Spilled[live[victim]] = true
			live = slices.Delete(live, victim, victim+1)
		}
		live = slices.DeleteFunc(live, func(v loop.Value) bool { return a.lives[v].end <= i })
		if in.Dst != 0 && !updates(in) {
			live = append(live, in.Dst)
		}
	}
}

// cheapest returns the place in live of the value that is used least for the room
// it takes, among those that the instruction does not need.
func (a *allocator) cheapest(live []loop.Value, in *loop.Instr) int {
	best, lowest := -1, 0.0
	for n, v := range live {
		l := a.lives[v]
		cost := l.weight / float64(l.end-l.start)
		if (best < 0 || cost < lowest) && !slices.Contains(in.Args[:], v) {
			best, lowest = n, cost
		}
	}
	return best
}

func (a *allocator) assign() {
	free := uint64(1)<<a.registers - 1
	take := func() int8 {
		r := bits.TrailingZeros64(free)
		free &^= 1 << r
		return int8(r)
	}
	home := make([]int8, len(a.lives))
	released := make([]uint64, len(a.code)) // the registers whose values end at each instruction
	for i := range a.code {
		in, step, memory := &a.code[i], &a.Steps[i], a.memoryOperand(i)
		step.Dst = InMemory
		for n, v := range operands(in) {
			switch first := repeated(in, n, memory); {
			case n == memory:
				step.Args[n] = InMemory
			case first >= 0:
				step.Args[n] = step.Args[first]
			case a.Spilled[v]:
				step.Args[n] = take()
				released[i] |= 1 << step.Args[n]
			default:
				step.Args[n] = home[v]
			}
			if r := step.Args[n]; r != InMemory && (v == in.Dst || !updates(in) && released[i]&(1<<r) != 0 && a.mayOverwrite(i, v)) {
				step.Dst = r
			}
		}
		for n := range a.needs[i].Temps {
			step.Temps[n] = take()
			released[i] |= 1 << step.Temps[n]
		}
		if in.Dst != 0 && !updates(in) {
			if step.Dst == InMemory {
				step.Dst = take()
			}
			end := i
			if !a.Spilled[in.Dst] {
				home[in.Dst], end = step.Dst, a.lives[in.Dst].end
			}
			released[i] &^= 1 << step.Dst
			released[end] |= 1 << step.Dst
		}
		free |= released[i]
	}
}
