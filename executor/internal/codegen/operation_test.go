package codegen_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/x448/float16"

	"github.com/tfir/tfir/executor/internal/loop"
)

// point is one lane of an operation.
type point struct {
	rig
	operand   func(n, lane int) uint64
	lane, imm int
}

func (p point) bits(n int) uint64 { return p.operand(n, p.lane) }

func (p point) int(n int) int64 {
	if p.Long {
		return int64(p.bits(n))
	}
	return int64(int32(p.bits(n)))
}

func (p point) float(n int) float64 { return p.toFloat(p.bits(n)) }

func (r rig) toFloat(bits uint64) float64 {
	if r.Long {
		return math.Float64frombits(bits)
	}
	return float64(math.Float32frombits(uint32(bits)))
}

func (r rig) fromFloat(x float64) uint64 {
	if r.Long {
		return math.Float64bits(x)
	}
	return uint64(math.Float32bits(float32(x)))
}

// meaning is what an operation gives, where its result is defined.
type meaning struct {
	arity   int
	result  func(point) uint64
	isFloat bool // so that any NaN will do for another
	defined func(point) bool
	imms    func(rig) []int
}

func floats(arity int, f func(x, y, z float64) float64) meaning {
	return meaning{arity: arity, isFloat: true, result: func(p point) uint64 { return p.fromFloat(f(p.float(0), p.float(1), p.float(2))) }}
}

// fused leaves out the results that float64 puts halfway between two of float32, and so would round twice.
func fused(f func(x, y, z float64) float64) meaning {
	return floats(3, f).where(func(p point) bool {
		return p.Long || math.Float64bits(f(p.float(0), p.float(1), p.float(2)))<<35 != 1<<63
	})
}

func ints(f func(x, y int64) int64) meaning {
	return onBits(2, func(p point) uint64 { return uint64(f(p.int(0), p.int(1))) })
}

func mask(holds func(point) bool) meaning {
	return onBits(2, func(p point) uint64 { return map[bool]uint64{true: math.MaxUint64}[holds(p)] })
}

func onBits(arity int, result func(point) uint64) meaning {
	return meaning{arity: arity, result: result}
}

func (m meaning) where(defined func(point) bool) meaning {
	m.defined = defined
	return m
}

func (m meaning) with(imms func(rig) []int) meaning {
	m.imms = imms
	return m
}

func (m meaning) asFloat() meaning {
	m.isFloat = true
	return m
}

func shifts(r rig) []int { return []int{0, 1, 23, 8*r.LaneSize() - 1} }

func distances(r rig) (all []int) {
	for d := 1; d < r.Lanes; d *= 2 {
		all = append(all, d)
	}
	return all
}

var meanings = map[loop.Op]meaning{
	loop.Add:    floats(2, func(x, y, _ float64) float64 { return x + y }),
	loop.Sub:    floats(2, func(x, y, _ float64) float64 { return x - y }),
	loop.Mul:    floats(2, func(x, y, _ float64) float64 { return x * y }),
	loop.Div:    floats(2, func(x, y, _ float64) float64 { return x / y }),
	loop.Max:    floats(2, func(x, y, _ float64) float64 { return max(x, y) }),
	loop.Min:    floats(2, func(x, y, _ float64) float64 { return min(x, y) }),
	loop.MulAdd: fused(math.FMA),
	loop.MulSub: fused(func(x, y, z float64) float64 { return math.FMA(x, y, -z) }),
	loop.SubMul: fused(func(x, y, z float64) float64 { return math.FMA(-x, y, z) }),
	loop.Sqrt:   floats(1, func(x, _, _ float64) float64 { return math.Sqrt(x) }),
	loop.Round: onBits(1, func(p point) uint64 {
		return p.fromFloat([]func(float64) float64{math.RoundToEven, math.Floor, math.Ceil, math.Trunc}[p.imm](p.float(0)))
	}).asFloat().with(func(rig) []int { return []int{int(loop.ToEven), int(loop.Down), int(loop.Up), int(loop.TowardZero)} }),
	loop.Scale: floats(2, func(x, y, _ float64) float64 { return math.Ldexp(x, int(math.Floor(y))) }).
		where(func(p point) bool { return math.Abs(p.float(1)) < 1000 }),
	loop.Root: onBits(1, func(p point) uint64 { return p.fromFloat(math.Ldexp(math.Pow(2, float64(p.bits(0)%16)/16), p.imm)) }).
		with(func(rig) []int { return []int{0, -32} }),

	loop.And:          ints(func(x, y int64) int64 { return x & y }),
	loop.Or:           ints(func(x, y int64) int64 { return x | y }),
	loop.Xor:          ints(func(x, y int64) int64 { return x ^ y }),
	loop.AddInt:       ints(func(x, y int64) int64 { return x + y }),
	loop.SubInt:       ints(func(x, y int64) int64 { return x - y }),
	loop.MulInt:       ints(func(x, y int64) int64 { return x * y }),
	loop.MaxInt:       ints(func(x, y int64) int64 { return max(x, y) }),
	loop.MinInt:       ints(func(x, y int64) int64 { return min(x, y) }),
	loop.MulHalves:    ints(func(x, y int64) int64 { return int64(uint32(x)) * int64(uint32(y)) }),
	loop.ShiftLeft:    onBits(1, func(p point) uint64 { return p.bits(0) << p.imm }).with(shifts),
	loop.ShiftRight:   onBits(1, func(p point) uint64 { return uint64(p.int(0) >> p.imm) }).with(shifts),
	loop.ShiftLeftBy:  onBits(2, func(p point) uint64 { return p.bits(0) << p.bits(1) }),
	loop.ShiftRightBy: onBits(2, func(p point) uint64 { return p.bits(0) >> p.bits(1) }),
	loop.ToFloat:      onBits(1, func(p point) uint64 { return p.fromFloat(float64(p.int(0))) }),
	loop.ToInt: onBits(1, func(p point) uint64 { return uint64(int64(p.float(0))) }).
		where(func(p point) bool { return math.Abs(p.float(0)) < math.Ldexp(1, 8*p.LaneSize()-1) }),
	loop.Widen: onBits(1, func(p point) uint64 {
		if p.Long {
			return p.fromFloat(float64(math.Float32frombits(uint32(p.bits(0)))))
		}
		return p.fromFloat(float64(float16.Frombits(uint16(p.bits(0))).Float32()))
	}).asFloat(),
	loop.Narrow: onBits(1, func(p point) uint64 {
		if p.Long {
			return uint64(math.Float32bits(float32(p.float(0))))
		}
		return uint64(float16.Fromfloat32(float32(p.float(0))).Bits())
	}).where(func(p point) bool { return !math.IsNaN(p.float(0)) }),

	loop.Equal:     mask(func(p point) bool { return p.float(0) == p.float(1) }),
	loop.Less:      mask(func(p point) bool { return p.float(0) < p.float(1) }),
	loop.LessEqual: mask(func(p point) bool { return p.float(0) <= p.float(1) }),
	loop.EqualInt:  mask(func(p point) bool { return p.int(0) == p.int(1) }),
	loop.LessInt:   mask(func(p point) bool { return p.int(0) < p.int(1) }),
	loop.Select: onBits(3, func(p point) uint64 { return p.bits(0)&p.bits(1) | ^p.bits(0)&p.bits(2) }).
		where(func(p point) bool { return p.int(0) == 0 || p.int(0) == -1 }),

	loop.ZipLow:  onBits(2, func(p point) uint64 { return p.operand(p.lane%2, p.lane/2) }),
	loop.ZipHigh: onBits(2, func(p point) uint64 { return p.operand(p.lane%2, (p.Lanes+p.lane)/2) }),
	loop.Swap:    onBits(1, func(p point) uint64 { return p.operand(0, p.lane^p.imm) }).with(distances),
}

// specials returns 32 lanes' worth of bits.
func (r rig) specials() []uint64 {
	all := []uint64{1, 3, 31, 32, 33, 63, 64, 128, 255, 256, 257, 0x3c00, 0x7fff_ffff, 1<<63 - 1, 1<<64 - 31, math.MaxUint64}
	for _, x := range []float64{
		0, math.Copysign(0, -1), 1, -3, 0.5, -1.5, 2.5, math.Pi, 1e-40, 1e-6, 65520, -1e9, 3e18, math.Inf(1), math.Inf(-1), math.NaN(),
	} {
		all = append(all, r.fromFloat(x))
	}
	return all
}

// The operations before Add move data or control, and have tests of their own.
func TestEveryBackEndHasEveryOperation(t *testing.T) {
	forEachRig(t, func(t *testing.T, r rig) {
		for op := loop.Add; op < loop.OpCount; op++ {
			m, ok := meanings[op]
			require.True(t, ok, "%v has no meaning here", op)
			if op == loop.Scale && !r.HasScale || op == loop.Root && (!r.HasScale || r.Long) || op == loop.MulHalves && !r.Long {
				continue
			}
			imms := []int{0}
			if m.imms != nil {
				imms = m.imms(r)
			}
			for _, imm := range imms {
				for kept := range 1 << m.arity {
					r.checkOperation(t, op, imm, kept)
				}
			}
		}
	})
}

// checkOperation tries op on all pairs of special values. The operands whose bits are set in
// kept are used again afterwards, so the result gets the register of each in turn, or of none.
func (r rig) checkOperation(t *testing.T, op loop.Op, imm, kept int) {
	m, values, size := meanings[op], r.specials(), r.LaneSize()
	n := len(values)
	count, vectors := n*n, n*n/r.Lanes
	operands := []array{
		newArray(size, count, func(i int) uint64 { return values[i%n] }),
		newArray(size, count, func(i int) uint64 { return values[(i+i/n)%n] }),
		newArray(size, count, func(i int) uint64 { return values[(3*i+5*(i/n))%n] }),
	}
	out := zeros(size, 4*count)
	if !r.run(t, func(b *loop.Builder) {
		b.For(vectors, func(i loop.Affine) {
			args := make([]loop.Value, m.arity)
			for a := range args {
				args[a] = b.Load(r.vector(1+a, i))
			}
			b.Store(r.vector(0, i), b.OpImm(op, imm, args...))
			for a, arg := range args {
				if kept>>a&1 != 0 {
					b.Store(r.vector(0, i.Plus((1+a)*vectors)), arg)
				}
			}
		})
	}, out, operands[0], operands[1], operands[2]) {
		return
	}
	for a, operand := range operands {
		if kept>>a&1 != 0 {
			require.Equal(t, operand.bytes, out.bytes[(1+a)*count*size:][:count*size], "%v changed operand %d", op, a)
		}
	}
	for i := range count {
		p := point{r, func(a, lane int) uint64 { return operands[a].at(i - i%r.Lanes + lane) }, i % r.Lanes, imm}
		if m.defined != nil && !m.defined(p) {
			continue
		}
		want, got := m.result(p)&(1<<(8*size)-1), out.at(i)
		if bothNaN := m.isFloat && math.IsNaN(r.toFloat(want)) && math.IsNaN(r.toFloat(got)); want != got && !bothNaN {
			require.Equal(t, want, got, "%v %d of %#x, %#x, %#x, keeping %03b", op, imm, p.bits(0), p.bits(1), p.bits(2), kept)
		}
	}
}

func TestConstantsOfEveryShape(t *testing.T) {
	forEachRig(t, func(t *testing.T, r rig) {
		values := r.specials()
		for shift := 0; shift < 64; shift += 4 {
			values = append(values, 0xa5<<shift, ^(0xa5 << shift), r.fromFloat(math.Ldexp(-1.3125, shift/4-8)))
		}
		size := r.LaneSize()
		out := zeros(size, len(values)*r.Lanes)
		if r.run(t, func(b *loop.Builder) {
			for i, bits := range values {
				b.Store(r.vector(0, loop.Affine{Const: i}), b.Bits(bits))
			}
		}, out) {
			require.Equal(t, newArray(size, len(values)*r.Lanes, func(i int) uint64 { return values[i/r.Lanes] }), out)
		}
	})
}
