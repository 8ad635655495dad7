package loop

import (
	"math"

	"golang.org/x/exp/slices"
)

// Index returns the integer offset + i·stride in lane i.
func (b *Builder) Index(offset Affine, stride int) Value {
	first := b.Int(offset.Const)
	if stride != 0 {
		first = b.Op(AddInt, b.Op(MulInt, b.Op(Lane), b.Int(stride)), first)
	}
	if offset.Const = 0; offset == (Affine{}) {
		return first
	}
	return b.Op(AddInt, b.shared(Index, Access{Buffer: -1, Offset: offset}), first)
}

// Load returns the elements that access addresses.
func (b *Builder) Load(access Access) Value {
	access = b.repeating(access)
	b.prove(access)
	if b.fn.Buffers[access.Buffer].Role != Input {
		return b.define(b.here(), Instr{Op: Load, Access: &access})
	}
	return b.shared(Load, access)
}

// Lookup is a part of an address that comes from data: an index, which is clamped
// to the range from 0 to Last, times Stride.
type Lookup struct{ Last, Stride int }

// LoadIndexed is [Builder.Load] from an input, moved on by one
// index for each lookup. uniform says that the indexes are the same in all lanes.
func (b *Builder) LoadIndexed(access Access, lookups []Lookup, indexes []Value, uniform bool) Value {
	op, furthest := Gather, access
	if uniform || access.Lanes == 1 {
		op, access = Load, b.repeating(access)
	}
	var distance Value
	for i, l := range lookups {
		step := b.Op(MulInt, b.Op(MinInt, b.Op(MaxInt, indexes[i], b.Int(0)), b.Int(l.Last)), b.Int(l.Stride))
		if furthest.Offset.Const += l.Last * l.Stride; i > 0 {
			step = b.Op(AddInt, distance, step)
		}
		distance = step
	}
	b.prove(access)
	b.prove(furthest)
	negative := slices.ContainsFunc(lookups, func(l Lookup) bool { return l.Last < 0 || l.Stride < 0 })
	if buffer := b.fn.Buffers[access.Buffer]; negative || buffer.Len > MaxIndexed {
		b.failf("buffer %v cannot be indexed by %v", buffer, lookups)
	}
	return b.define(b.here(), Instr{Op: op, Args: [3]Value{distance}, Access: &access})
}

// MaxIndexed is the length of the longest buffer that a lane can index.
const MaxIndexed = math.MaxInt32

// repeating turns the load of one element into that of a vector full of it.
func (b *Builder) repeating(access Access) Access {
	if access.Stride == 0 || access.Lanes == 1 {
		access.Stride, access.Lanes = 0, b.Target.Lanes
	}
	return access
}

// shared places an instruction no further out than the intervals that proved it
// to be in range.
func (b *Builder) shared(op Op, access Access) Value {
	level := 0
	for i, home := range b.homes {
		if access.Offset.Coef[i] != 0 {
			level = max(level, home)
		}
	}
	s := b.scopes[level]
	if s.loads == nil {
		s.loads = map[Access]Value{}
	}
	v, ok := s.loads[access]
	if !ok {
		v = b.define(level, Instr{Op: op, Access: new(access)})
		s.loads[access] = v
	}
	return v
}

// Store writes the lanes of v to the elements that access addresses.
func (b *Builder) Store(access Access, v Value) {
	if access.Lanes == 1 {
		access.Stride = 1
	}
	if b.prove(access); b.fn.Buffers[access.Buffer].Role == Input {
		b.failf("buffer %d is an input, and cannot be stored to", access.Buffer)
	}
	b.emit(b.here(), Instr{Op: Store, Args: [3]Value{v}, Access: &access})
}

// Prefetch asks for an element to be brought into the cache.
func (b *Builder) Prefetch(need Need, buffer int, offset Affine) {
	b.emit(b.here(), Instr{Op: Prefetch, Imm: int(need), Access: &Access{Buffer: buffer, Offset: offset}})
}

func (b *Builder) prove(access Access) {
	r, span := access.Offset.Range(b.vars), (access.Lanes-1)*access.Stride
	first, last, size := r.First+min(span, 0), r.Last+max(span, 0), b.fn.Buffers[access.Buffer].Len
	stray := slices.ContainsFunc(access.Offset.Coef[len(b.vars):], func(c int) bool { return c != 0 })
	if stray || access.Lanes < 1 || access.Lanes > b.Target.Lanes || first < 0 || last >= size {
		b.failf("access %v reaches elements %d to %d of a buffer of %d", access, first, last, size)
	}
}
