package loop

import (
	"fmt"
	"math"

	"golang.org/x/exp/slices"
)

// Builder writes a [Func]. A value is placed in the outermost scope that has its
// operands, and only once, so authors ask for what they need where they need it.
type Builder struct {
	Target Target

	fn         Func
	scopes     []*scope
	vars       []Interval    // of the open loops, as the open branches narrow them
	homes      []int         // for each open loop, the scope that last set its interval
	levels     []int         // for each value, the scope that defines it
	loadedBits map[Value]int // of the values whose elements were loaded, and extended with zeros
	err        error
}

// scope is the function, an open loop or an open branch. Its code goes into the
// scope around it when it closes, after whatever was hoisted there.
type scope struct {
	code  []Instr
	pure  map[pureKey]Value
	loads map[Access]Value
}

type pureKey struct {
	op   Op
	args [3]Value
	imm  int
}

// NewBuilder returns a builder for an empty function.
func NewBuilder(target Target) *Builder {
	return &Builder{Target: target, fn: Func{Long: target.Long}, scopes: []*scope{{}}, levels: []int{0}, loadedBits: map[Value]int{}}
}

// Buffer declares a buffer and returns its number.
func (b *Builder) Buffer(buffer Buffer) int {
	b.fn.Buffers = append(b.fn.Buffers, buffer)
	return len(b.fn.Buffers) - 1
}

// Finish returns the function, or an error if an access may be out of range.
func (b *Builder) Finish() (*Func, error) {
	if b.err != nil {
		return nil, b.err
	}
	b.fn.Code, b.fn.Values = withoutDeadCode(b.scopes[0].code, len(b.levels)), len(b.levels)-1
	return &b.fn, nil
}

func withoutDeadCode(code []Instr, values int) []Instr {
	used, kept := make([]bool, values), len(code)
	for i := len(code) - 1; i >= 0; i-- {
		if in := code[i]; in.Dst == 0 || used[in.Dst] {
			for _, arg := range in.Args {
				used[arg] = true
			}
			kept--
			code[kept] = in
		}
	}
	return code[kept:]
}

func (b *Builder) failf(format string, args ...any) {
	if b.err == nil {
		b.err = fmt.Errorf(format, args...)
	}
}

func (b *Builder) here() int { return len(b.scopes) - 1 }

func (b *Builder) emit(level int, in Instr) {
	b.scopes[level].code = append(b.scopes[level].code, in)
}

func (b *Builder) define(level int, in Instr) Value {
	in.Dst = Value(len(b.levels))
	b.levels = append(b.levels, level)
	if in.Op == Load && b.fn.Buffers[in.Access.Buffer].Size < b.Target.LaneSize() {
		b.loadedBits[in.Dst] = 8 * b.fn.Buffers[in.Access.Buffer].Size
	}
	b.emit(level, in)
	return in.Dst
}

// nested runs body in a new scope and returns the code that stayed there.
func (b *Builder) nested(body func()) []Instr {
	inner := &scope{}
	b.scopes = append(b.scopes, inner)
	body()
	b.scopes = b.scopes[:b.here()]
	return inner.code
}

func (b *Builder) splice(head Instr, code []Instr) {
	s := b.scopes[b.here()]
	s.code = append(append(s.code, head), code...)
}

// For runs body for i from 0 up to n.
func (b *Builder) For(n int, body func(i Affine)) { b.loop(For, n, body) }

// Parallel is [Builder.For] over the next dimension of the grid. Parallel loops
// enclose all others and every store, and are alike in all branches.
func (b *Builder) Parallel(n int, body func(i Affine)) {
	if depth := len(b.vars); n > 1 && depth == len(b.fn.Grid) {
		b.fn.Grid = append(b.fn.Grid, n)
	} else if n > 1 && (depth > len(b.fn.Grid) || b.fn.Grid[depth] != n) {
		b.failf("a parallel loop of %d at depth %d does not fit the grid %v", n, depth, b.fn.Grid)
	}
	b.loop(Parallel, n, body)
}

func (b *Builder) loop(op Op, n int, body func(i Affine)) {
	depth := len(b.vars)
	switch {
	case n <= 0:
	case n == 1:
		body(Affine{})
	case depth == MaxVars:
		b.failf("loops nest more than %d deep", MaxVars)
	default:
		b.vars, b.homes = append(b.vars, Interval{0, n - 1}), append(b.homes, b.here()+1)
		code := b.nested(func() { body(Var(depth)) })
		b.vars, b.homes = b.vars[:depth], b.homes[:depth]
		b.splice(Instr{Op: op, Imm: n}, code)
		b.emit(b.here(), Instr{Op: End})
	}
}

// Repeat runs body up to n times, which is at least 2. The body ends the loop early by calling while with a
// mask whose first lane is clear.
func (b *Builder) Repeat(n int, body func(while func(mask Value))) {
	b.loop(For, max(n, 2), func(Affine) {
		level := b.here()
		body(func(mask Value) { b.emit(level, Instr{Op: While, Args: [3]Value{mask}}) })
	})
}

// ParallelBlocks covers size items with a parallel loop over blocks of step. body
// is given the block's number and its length, which is shorter for the last block
// if step does not divide size.
func (b *Builder) ParallelBlocks(size, step int, body func(block Affine, length int)) {
	whole, rest := size/step, size%step
	b.Parallel(whole+min(rest, 1), func(i Affine) {
		if whole == 0 || rest == 0 {
			body(i, min(size, step))
			return
		}
		branch := func(head Instr, blocks Interval, length int) {
			depth := len(b.vars) - 1
			b.vars[depth], b.homes[depth] = blocks, b.here()+1
			b.splice(head, b.nested(func() { body(i, length) }))
		}
		branch(Instr{Op: If, Imm: whole}, Interval{0, whole - 1}, step)
		branch(Instr{Op: Else}, Interval{whole, whole}, rest)
		b.emit(b.here(), Instr{Op: End})
	})
}

// Op returns the result of an operation that has no immediate and no access.
func (b *Builder) Op(op Op, args ...Value) Value { return b.OpImm(op, 0, args...) }

// OpImm returns the result of an operation that has an immediate.
func (b *Builder) OpImm(op Op, imm int, args ...Value) Value {
	if b.lacks(op) {
		return b.emulate(op, imm, args)
	}
	key, level := pureKey{op: op, imm: imm}, 0
	for i, arg := range args {
		key.args[i], level = arg, max(level, b.levels[arg])
	}
	s := b.scopes[level]
	if s.pure == nil {
		s.pure = map[pureKey]Value{}
	}
	v, ok := s.pure[key]
	if !ok {
		v = b.define(level, Instr{Op: op, Args: key.args, Imm: imm})
		s.pure[key] = v
	}
	return v
}

// Bits returns a constant with as many of these bits as fit in every lane.
func (b *Builder) Bits(bits uint64) Value {
	return b.OpImm(Const, byWidth(b, int(int32(bits)), int(bits)))
}

// Int returns n in every lane.
func (b *Builder) Int(n int) Value { return b.Bits(uint64(n)) }

// Float returns x in every lane.
func (b *Builder) Float(x float64) Value {
	return b.Bits(byWidth(b, uint64(math.Float32bits(float32(x))), math.Float64bits(x)))
}

// Accumulator is a value that loops update in place.
type Accumulator struct{ value Value }

// NewAccumulator returns an accumulator that starts as init.
func (b *Builder) NewAccumulator(init Value) Accumulator {
	return Accumulator{b.define(b.here(), Instr{Op: Copy, Args: [3]Value{init}})}
}

// Accumulate sets acc to op(args..., acc).
func (b *Builder) Accumulate(acc Accumulator, op Op, args ...Value) {
	if b.lacks(op) {
		op, args = Assign, []Value{b.Op(op, append(slices.Clip(args), b.Current(acc))...)}
	}
	in := Instr{Op: op, Dst: acc.value}
	in.Args[copy(in.Args[:], args)] = acc.value
	b.emit(b.here(), in)
}

// Current returns what acc holds at this point of a loop.
func (b *Builder) Current(acc Accumulator) Value {
	return b.define(b.here(), Instr{Op: Copy, Args: [3]Value{acc.value}})
}

// Final returns what acc holds. It must not be updated afterwards.
func (acc Accumulator) Final() Value { return acc.value }

// Interleave calls chain for i from 0 up to n, and then takes the instructions of
// the chains in turn, so that the processor finds independent ones side by side.
// The chains hold no loops, and none reads what another stores.
func (b *Builder) Interleave(n int, chain func(i int)) {
	s := b.scopes[b.here()]
	start, firstValue := len(s.code), Value(len(b.levels))
	next, ends := make([]int, n), make([]int, n)
	for i := range n {
		next[i] = len(s.code) - start
		chain(i)
		ends[i] = len(s.code) - start
	}
	code := slices.Clone(s.code[start:])
	pending := make([]bool, Value(len(b.levels))-firstValue)
	for _, in := range code {
		if in.Dst >= firstValue {
			pending[in.Dst-firstValue] = true
		}
	}
	// A chain may share a value with an earlier one, and then waits for it.
	waits := func(v Value) bool { return v >= firstValue && pending[v-firstValue] }
	for s.code = s.code[:start]; len(s.code) < start+len(code); {
		for i := range n {
			if next[i] == ends[i] || slices.ContainsFunc(code[next[i]].Args[:], waits) {
				continue
			}
			in := code[next[i]]
			if s.code, next[i] = append(s.code, in), next[i]+1; in.Dst >= firstValue {
				pending[in.Dst-firstValue] = false
			}
		}
	}
}
