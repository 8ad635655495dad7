package kernel

import (
	"math/bits"
	"math/rand/v2"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/piecewise"
	"github.com/tfir/tfir/tensor"
)

// Normal returns random floats with the given scalar mean and standard deviation.
func Normal(mean, deviation *tensor.Tensor, dims []int) *tensor.Tensor {
	out, mu, sigma := tensor.Zeros(tensor.F64, dims...), mean.FloatAt(0), deviation.FloatAt(0)
	values := tensor.Data[float64](out)
	for i := range values {
		values[i] = mu + sigma*rand.NormFloat64()
	}
	return Convert(out, mean.DType())
}

// Uniform returns random numbers from the scalar low up to, but never, high, which
// must be greater.
func Uniform(low, high *tensor.Tensor, dims []int) *tensor.Tensor {
	dtype := low.DType()
	if !dtype.IsFloat() {
		out, least, span := tensor.Zeros(tensor.I64, dims...), low.IntAt(0), uint64(high.IntAt(0)-low.IntAt(0))
		values := tensor.Data[int64](out)
		for i := range values {
			values[i] = least + int64(rand.Uint64N(span))
		}
		return Convert(out, dtype)
	}
	out, a, b := tensor.Zeros(tensor.F64, dims...), low.FloatAt(0), high.FloatAt(0)
	values := tensor.Data[float64](out)
	for i := range values {
		u := rand.Float64()
		values[i] = max(a, a*(1-u)+b*u)
	}
	// What rounds up to high goes to low, which had only half its share.
	out = Convert(out, dtype)
	return Select(Compare(Less, out, filled(high, dims...)), out, filled(low, dims...))
}

// The two generators below are those of Salmon et al., "Parallel Random Numbers: As
// Easy as 1, 2, 3" (2011). They fill out in the order that XLA does, from a state
// that is a key and then a counter, and advance the counter.

// ThreeFry generates with Threefry-2×32, in 20 rounds.
func ThreeFry(out *tensor.Tensor, state []uint64) {
	if out.DType().Bits() == 64 {
		values := Words[uint64](out)
		for i := range values {
			values[i] = threeFry(state[0], state[1]+uint64(i))
		}
		state[1] += uint64(len(values))
		return
	}
	// The halves of a block go to neighbours along the first dimension of even
	// size, or else along the first of the largest.
	shape := append(slices.Clone(out.Shape()), 1)
	axis := slices.IndexFunc(shape, func(size int) bool { return size%2 == 0 })
	if axis < 0 {
		axis = slices.Index(shape, slices.Max(shape))
	}
	n, inner, values := shape[axis], shape[axis+1:].Len(), make([]uint32, out.Len())
	for rest := values; len(rest) > 0; rest = rest[n*inner:] {
		for i := 0; i < n; i += 2 {
			for j := range inner {
				block := threeFry(state[0], state[1])
				state[1]++
				if rest[i*inner+j] = uint32(block); i+1 < n {
					rest[(i+1)*inner+j] = uint32(block >> 32)
				}
			}
		}
	}
	storeLowBits(out, values)
}

func threeFry(key, counter uint64) uint64 {
	k0, k1, k2 := uint32(key), uint32(key>>32), uint32(key)^uint32(key>>32)^0x1BD11BDA
	x, y := uint32(counter)+k0, uint32(counter>>32)+k1
	for round := range uint32(5) {
		if round%2 == 0 {
			x, y = threeFryRounds(x, y, 13, 15)
			x, y = threeFryRounds(x, y, 26, 6)
		} else {
			x, y = threeFryRounds(x, y, 17, 29)
			x, y = threeFryRounds(x, y, 16, 24)
		}
		k0, k1, k2 = k1, k2, k0
		x, y = x+k0, y+k1+round+1
	}
	return uint64(y)<<32 | uint64(x)
}

func threeFryRounds(x, y uint32, first, second int) (_, _ uint32) {
	x += y
	y = bits.RotateLeft32(y, first) ^ x
	x += y
	return x, bits.RotateLeft32(y, second) ^ x
}

// Philox generates with Philox-4×32, in 10 rounds. If the state has only the low
// word of the counter, the key is its high word.
func (t Threads) Philox(out *tensor.Tensor, state []uint64) {
	s, n := Stream{Key: state[0], Low: state[1], High: state[2%len(state)]}, out.Len()*max(out.DType().Bits()/32, 1)
	storeLowBits(out, tensor.Data[uint32](draw(t, s, []int{n}, wordCycles, func(out []uint32, s Stream) { s.fill(out) })))
	s = s.Skip(uint64(ceilDiv(n, 4)))
	copy(state[1:], []uint64{s.Low, s.High})
}

// fill sets words, of which there are four for each block. It takes two blocks at a time,
// since each round of one waits for the last round's products.
func (s Stream) fill(words []uint32) {
	var keys [10][2]uint32
	for round := range uint32(len(keys)) {
		keys[round] = [2]uint32{uint32(s.Key) + round*0x9E3779B9, uint32(s.Key>>32) + round*0xBB67AE85}
	}
	for at := 0; at < len(words); at += 4 {
		block := words[at:][:4]
		block[0], block[1], block[2], block[3] = uint32(s.Low), uint32(s.Low>>32), uint32(s.High), uint32(s.High>>32)
		s = s.Skip(1 + s.gap)
	}
	for ; len(words) >= 8; words = words[8:] {
		philox(&keys, (*[8]uint32)(words))
	}
	if len(words) > 0 {
		var last [8]uint32
		copy(last[:], words)
		philox(&keys, &last)
		copy(words, last[:])
	}
}

// philox turns two counters into their blocks.
func philox(keys *[10][2]uint32, x *[8]uint32) {
	a, b, c, d, e, f, g, h := x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7]
	for i := range keys {
		a, b, c, d = philoxRound(a, b^keys[i][0], c, d^keys[i][1])
		e, f, g, h = philoxRound(e, f^keys[i][0], g, h^keys[i][1])
	}
	x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7] = a, b, c, d, e, f, g, h
}

func philoxRound(a, b, c, d uint32) (_, _, _, _ uint32) {
	first, second := uint64(a)*0xD2511F53, uint64(c)*0xCD9E8D57
	return uint32(second>>32) ^ b, uint32(second), uint32(first>>32) ^ d, uint32(first)
}

// storeLowBits fills out from words: a narrow element from the low bits of one, and
// a 64-bit element from two.
func storeLowBits(out *tensor.Tensor, values []uint32) {
	if out.DType().Bits() >= 32 {
		piecewise.Copy(out.Bytes(), tensor.Vector(values...).Bytes())
		return
	}
	for i, word := range values {
		out.SetBitsAt(i, uint64(word))
	}
}
