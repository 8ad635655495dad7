package kernel

import (
	"math"
	"math/bits"
	"sort"
	"unsafe"

	"github.com/tfir/tfir/tensor"
)

// Stream is a place in the Philox-4×32 sequence of a key. Its methods draw numbers from
// there on exactly as TensorFlow's CPU kernels do, and do not move it.
type Stream struct {
	Key, Low, High uint64
	gap            uint64 // how many blocks are passed over after each that is drawn
}

// ScrambledStream returns the stream of TensorFlow's stateless ops for a seed.
func ScrambledStream(seed, seed2 uint64) Stream {
	var mix [4]uint32
	Stream{Key: 0x02461e29_3ec8f720, Low: seed, High: seed2}.fill(mix[:])
	return Stream{Key: joinWords(mix[0], mix[1]), High: joinWords(mix[2], mix[3])}
}

func joinWords(low, high uint32) uint64 { return uint64(high)<<32 | uint64(low) }

// Skip returns the stream that begins n blocks of four words later.
func (s Stream) Skip(n uint64) Stream {
	low, carry := bits.Add64(s.Low, n, 0)
	return Stream{s.Key, low, s.High + carry, s.gap}
}

// wordCycles is about what one word of a stream costs.
const wordCycles = 8

// perBlock returns how many T a block makes.
func perBlock[T any]() int { return 16 / int(unsafe.Sizeof(*new(T))) }

// draw returns a tensor that fill makes a part at a time, at a cost in cycles for each element.
// A part is as long as some whole blocks, and is given the stream from the first of those.
func draw[T tensor.Element](t Threads, s Stream, dims []int, cycles float64, fill func(out []T, s Stream)) *tensor.Tensor {
	const partLen = 1024
	n := tensor.Shape(dims).Len()
	values := make([]T, roundUp(n, perBlock[T]()))
	t.Each(ceilDiv(n, partLen), cycles*float64(n), func(first, end int) {
		for at := first * partLen; at < end*partLen; at += partLen {
			fill(values[at:min(at+partLen, len(values))], s.Skip(uint64(at/perBlock[T]())*(1+s.gap)))
		}
	})
	return tensor.Of(values[:n], dims...)
}

// fillBits sets each element to its words, the first the lowest, and returns those.
func fillBits[T any](out []T, s Stream) []uint32 {
	words := sliceAt[uint32](address(&out[0]), 4*len(out)/perBlock[T]())
	s.fill(words)
	return words
}

// fillFractions makes numbers in [0, 1) with so many binary digits.
func fillFractions[T float](out []T, s Stream, digits int) {
	words, mask, unit := fillBits(out, s), ones(digits), 1/T(int64(1)<<digits)
	if len(words) == len(out) {
		for i, word := range words {
			out[i] = T(int64(uint64(word)&mask)) * unit
		}
		return
	}
	for i := range out {
		out[i] = T(int64(joinWords(words[2*i+1], words[2*i])&mask)) * unit
	}
}

func mantissaWidth(dtype tensor.DType) int {
	return bits.TrailingZeros64(dtype.FloatBits(1.5)) + 1
}

// Uniform returns floats in [0, 1).
func (s Stream) Uniform(t Threads, dtype tensor.DType, dims []int) *tensor.Tensor {
	digits := mantissaWidth(dtype)
	return s.floats(t, dtype, dims, wordCycles,
		func(out []float32, s Stream) { fillFractions(out, s, digits) },
		func(out []float64, s Stream) { fillFractions(out, s, digits) })
}

// floats is [draw] for any float. A narrow one is rounded from f32.
func (s Stream) floats(t Threads, dtype tensor.DType, dims []int, cycles float64, singles func([]float32, Stream), doubles func([]float64, Stream)) *tensor.Tensor {
	if dtype == tensor.F64 {
		return draw(t, s, dims, 2*cycles, doubles)
	}
	return Convert(draw(t, s, dims, cycles, singles), dtype)
}

// Bits returns integers of 32 or 64 bits, with all values equally likely.
func (s Stream) Bits(t Threads, dtype tensor.DType, dims []int) *tensor.Tensor {
	return s.Integers(t, dtype, dims, 0, 0)
}

// Integers returns integers of 32 or 64 bits from low up to, but never, high. If the two are
// equal, that is all the way around.
func (s Stream) Integers(t Threads, dtype tensor.DType, dims []int, low, high int64) *tensor.Tensor {
	integers := drawIntegers[uint32]
	if dtype.Bits() == 64 {
		integers = drawIntegers[uint64]
	}
	out, _ := tensor.FromBytes(dtype, integers(t, s, dims, low, high).Bytes(), dims...) // whose elements are as large
	return out
}

func drawIntegers[T uint32 | uint64](t Threads, s Stream, dims []int, low, high int64) *tensor.Tensor {
	return draw(t, s, dims, 2*wordCycles, func(out []T, s Stream) {
		if fillBits(out, s); low != high {
			for i, x := range out {
				out[i] = T(low) + x%T(high-low)
			}
		}
	})
}

// Categorical returns n classes for each row of logits. Those that are not finite are
// never drawn.
func (s Stream) Categorical(t Threads, logits *tensor.Tensor, n int) *tensor.Tensor {
	rows, classes := logits.Shape()[0], logits.Shape()[1]
	out, fractions := make([]int64, rows*n), tensor.Data[float64](s.Uniform(t, tensor.F64, []int{rows, n}))
	logits, cycles := widen(logits), float64(rows)*(8*float64(classes)+100*float64(n))
	t.eachWith(roomFor[float64](classes), rows, cycles, func(scratch []byte, first, end int) {
		sums := carve[float64](&scratch, classes)
		for row := first; row < end; row++ {
			if logits.DType() == tensor.F32 {
				accumulateOdds(sums, Words[float32](logits)[row*classes:][:classes])
			} else {
				accumulateOdds(sums, Words[float64](logits)[row*classes:][:classes])
			}
			for i := row * n; i < (row+1)*n; i++ {
				target := fractions[i] * sums[classes-1]
				out[i] = int64(sort.Search(classes, func(class int) bool { return sums[class] > target }))
			}
		}
	})
	return tensor.Of(out, rows, n)
}

// accumulateOdds sets sums to the running sums of the relative odds of logits.
func accumulateOdds[T float](sums []float64, logits []T) {
	const negligible = -512
	top, sum := T(math.Inf(-1)), 0.0
	for _, x := range logits {
		if x > top && x*0 == 0 {
			top = x
		}
	}
	sums = sums[:len(logits)]
	for i, x := range logits {
		if below := float64(x) - float64(top); below > negligible && below <= 0 {
			sum += nearExp(below * (powerSteps / math.Ln2))
		}
		sums[i] = sum
	}
}

// Shuffle returns x with its rows in a random order.
func (s Stream) Shuffle(t Threads, x *tensor.Tensor) *tensor.Tensor {
	if x.Rank() == 0 || x.Len() == 0 {
		return x
	}
	n := x.Shape()[0]
	order := Iota(tensor.I64, []int{n}, 0)
	rows := tensor.Data[int64](order)
	for i, word := range tensor.Data[uint32](s.Bits(t, tensor.U32, []int{n - 1})) {
		j := i + int(word%uint32(n-i))
		rows[i], rows[j] = rows[j], rows[i]
	}
	return Gather(t, x, order, ByRow(x.Rank()), x.Shape())
}
