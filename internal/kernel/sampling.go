package kernel

import (
	"math"
	"math/bits"
	"sort"

	"github.com/tfir/tfir/tensor"
)

// Stream is a place in the Philox-4×32 sequence of a key. Its methods draw numbers from
// there on exactly as TensorFlow's CPU kernels do, and do not move it.
type Stream struct{ Key, Low, High uint64 }

// ScrambledStream returns the stream of TensorFlow's stateless ops for a seed.
func ScrambledStream(seed, seed2 uint64) Stream {
	mix := philox(0x02461e29_3ec8f720, seed, seed2)
	return Stream{Key: joinWords(mix[0], mix[1]), High: joinWords(mix[2], mix[3])}
}

func joinWords(low, high uint32) uint64 { return uint64(high)<<32 | uint64(low) }

// Skip returns the stream that begins n blocks of four words later.
func (s Stream) Skip(n uint64) Stream {
	low, carry := bits.Add64(s.Low, n, 0)
	return Stream{s.Key, low, s.High + carry}
}

// sampler hands out a stream's words one by one.
type sampler struct {
	Stream
	block [4]uint32
	drawn uint
}

func (s *sampler) word() uint32 {
	if s.drawn%4 == 0 {
		s.block, s.Stream = philox(s.Key, s.Low, s.High), s.Skip(1)
	}
	s.drawn++
	return s.block[(s.drawn-1)%4]
}

// fraction returns a number in [0, 1) whose mantissa has the given width.
func (s *sampler) fraction(width int) float64 {
	mantissa := uint64(s.word())
	if width > 32 {
		mantissa = mantissa<<32 | uint64(s.word())
	}
	return math.Float64frombits(1023<<52|mantissa<<(64-width)>>12) - 1
}

// normals returns two standard normal numbers, by the method of Box and Muller.
func (s *sampler) normals(dtype tensor.DType) [2]float64 {
	width := mantissaWidth(tensor.F32)
	if dtype == tensor.F64 {
		width = mantissaWidth(dtype)
	}
	radius := math.Sqrt(-2 * math.Log(max(s.fraction(width), 1e-7)))
	angle := 2 * math.Pi * s.fraction(width)
	if dtype != tensor.F64 {
		angle = float64(float32(angle))
	}
	sin, cos := math.Sincos(angle)
	return [2]float64{sin * radius, cos * radius}
}

func mantissaWidth(dtype tensor.DType) int {
	return bits.TrailingZeros64(dtype.FloatBits(1.5)) + 1
}

// drawFloats returns a tensor of the numbers that next returns.
func drawFloats(dtype tensor.DType, dims []int, next func(i int) float64) *tensor.Tensor {
	if dtype == tensor.F64 {
		return generate(dims, next)
	}
	return Convert(generate(dims, func(i int) float32 { return float32(next(i)) }), dtype)
}

func generate[T tensor.Element](dims []int, next func(i int) T) *tensor.Tensor {
	values := make([]T, tensor.Shape(dims).Len())
	for i := range values {
		values[i] = next(i)
	}
	return tensor.Of(values, dims...)
}

// Uniform returns floats in [0, 1).
func (s Stream) Uniform(dtype tensor.DType, dims []int) *tensor.Tensor {
	source, width := sampler{Stream: s}, mantissaWidth(dtype)
	return drawFloats(dtype, dims, func(int) float64 { return source.fraction(width) })
}

// Normal returns standard normal floats.
func (s Stream) Normal(dtype tensor.DType, dims []int) *tensor.Tensor {
	source := sampler{Stream: s}
	var pair [2]float64
	return drawFloats(dtype, dims, func(i int) float64 {
		if i%2 == 0 {
			pair = source.normals(dtype)
		}
		return pair[i%2]
	})
}

// TruncatedNormal returns standard normal floats of a magnitude below 2. Each group that
// one block would give otherwise has 64 blocks for each number to itself.
func (s Stream) TruncatedNormal(dtype tensor.DType, dims []int) *tensor.Tensor {
	group := 128 / max(dtype.Bits(), 32)
	var source sampler
	var pair [2]float64
	var tried int
	return drawFloats(dtype, dims, func(i int) float64 {
		if i%group == 0 {
			source, tried = sampler{Stream: s.Skip(uint64(i) * 64)}, 0
		}
		for {
			if tried%2 == 0 {
				pair = source.normals(dtype)
			}
			x := pair[tried%2]
			if tried++; math.Abs(x) < 2 {
				return x
			}
		}
	})
}

// Bits returns integers of 32 or 64 bits, with all values equally likely.
func (s Stream) Bits(dtype tensor.DType, dims []int) *tensor.Tensor {
	out := tensor.Zeros(dtype, dims...)
	Philox(out, []uint64{s.Key, s.Low, s.High})
	return out
}

// Integers returns integers of 32 or 64 bits from low up to, but never, high.
func (s Stream) Integers(dtype tensor.DType, dims []int, low, high int64) *tensor.Tensor {
	out := s.Bits(dtype, dims)
	for i := range out.Len() {
		out.SetBitsAt(i, uint64(low)+out.BitsAt(i)%uint64(high-low))
	}
	return out
}

// Categorical returns n classes for each row of logits. Those that are not finite are
// never drawn.
func (s Stream) Categorical(logits *tensor.Tensor, n int) *tensor.Tensor {
	source, classes, all := sampler{Stream: s}, logits.Shape()[1], logits.Floats()
	var sums []float64
	return generate([]int{logits.Shape()[0], n}, func(i int) int64 {
		if i%n == 0 {
			sums = all[i/n*classes:][:classes]
			accumulateOdds(sums)
		}
		target := source.fraction(mantissaWidth(tensor.F64)) * sums[classes-1]
		return int64(sort.Search(classes, func(class int) bool { return sums[class] > target }))
	})
}

// accumulateOdds replaces logits by the running sums of their relative odds.
func accumulateOdds(logits []float64) {
	finite := func(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
	largest, sum := math.Inf(-1), 0.0
	for _, x := range logits {
		if finite(x) {
			largest = max(largest, x)
		}
	}
	for i, x := range logits {
		if finite(x) {
			sum += math.Exp(x - largest)
		}
		logits[i] = sum
	}
}

// Shuffle returns x with its rows in a random order.
func (s Stream) Shuffle(x *tensor.Tensor) *tensor.Tensor {
	if x.Rank() == 0 || x.Len() == 0 {
		return x
	}
	source, n := sampler{Stream: s}, x.Shape()[0]
	order := Iota(tensor.I64, []int{n}, 0)
	rows := tensor.Data[int64](order)
	for i := range n - 1 {
		j := i + int(source.word()%uint32(n-i))
		rows[i], rows[j] = rows[j], rows[i]
	}
	parts, dims := make([]*tensor.Tensor, n), append([]int{1}, x.Shape()[1:]...)
	for i, row := range rows {
		parts[i] = Slice(x, append([]int{int(row)}, make([]int, x.Rank()-1)...), nil, dims)
	}
	return Concatenate(parts, 0)
}
