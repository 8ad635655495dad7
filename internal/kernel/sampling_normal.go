package kernel

import (
	"math"
	"sync"

	"github.com/tfir/tfir/tensor"
)

// Normal numbers come in pairs, by the method of Box and Muller.

const (
	normalCycles  = 30
	leastFraction = 1e-7 // whose logarithm is taken
)

// Normal returns standard normal floats.
func (s Stream) Normal(t Threads, dtype tensor.DType, dims []int) *tensor.Tensor {
	return s.floats(t, dtype, dims, normalCycles, fillNormalSingles, fillNormalDoubles)
}

func fillNormalDoubles(out []float64, s Stream) {
	fillFractions(out, s, 52)
	for ; len(out) >= 2; out = out[2:] {
		radius := math.Sqrt(-2 * math.Log(max(out[0], leastFraction)))
		sin, cos := math.Sincos(2 * math.Pi * out[1])
		out[0], out[1] = sin*radius, cos*radius
	}
}

// fillNormalSingles finds logarithms and sines to nine digits from tables, as the library's
// branches cannot be predicted for random operands.
func fillNormalSingles(out []float32, s Stream) {
	fillFractions(out, s, 23)
	tables, pairs := normalTables(), sliceAt[[2]float32](address(&out[0]), len(out)/2)
	for i := range pairs { // in two short loops, of which the processor overlaps more turns
		pairs[i][0] = float32(-2 * tables.log(float64(pairs[i][0])))
	}
	for i := range pairs {
		radius := float64(float32(math.Sqrt(float64(pairs[i][0]))))
		z := tables.turn(float64(float32(2 * math.Pi * float64(pairs[i][1]))))
		pairs[i][0], pairs[i][1] = float32(z.im*radius), float32(z.re*radius)
	}
}

const tableBits, tableLen = 8, 1 << 8

// polarTables hold functions at evenly spaced points.
type polarTables struct {
	logs  [tableLen]struct{ inverse, log float64 } // from 1 up to 2
	roots [tableLen]phasor[float64]
}

var normalTables = sync.OnceValue(func() *polarTables {
	t := &polarTables{roots: [tableLen]phasor[float64](rootsOfUnity[float64](tableLen))}
	for i := range t.logs {
		x := 1 + float64(i)/tableLen
		t.logs[i].inverse, t.logs[i].log = 1/x, math.Log(x)
	}
	return t
})

// log is for fractions.
func (t *polarTables) log(x float64) float64 {
	const dropped = 52 - tableBits
	bits := max(math.Float64bits(x), math.Float64bits(leastFraction))
	nearest := (bits + 1<<(dropped-1)) >> dropped
	point, exponent := t.logs[nearest%tableLen], nearest>>tableBits
	r := math.Float64frombits(bits-(exponent-1023)<<52)*point.inverse - 1
	return float64(int64(exponent)-1023)*math.Ln2 + point.log + r*(1+r*(-1./2+r*(1./3-r/4)))
}

// turn returns e^(i·angle).
func (t *polarTables) turn(angle float64) phasor[float64] {
	const step = 2 * math.Pi / tableLen
	rounded := angle*(1/step) + rounder
	r := angle - (rounded-rounder)*step
	return t.roots[math.Float64bits(rounded)%tableLen].times(phasor[float64]{1 - r*r/2, r - r*r*r*(1./6)})
}

// TruncatedNormal returns standard normal floats of a magnitude below 2. Each group that
// one block would give otherwise has 64 blocks for each number to itself.
func (s Stream) TruncatedNormal(t Threads, dtype tensor.DType, dims []int) *tensor.Tensor {
	const blocksPerNumber = 64
	s.gap = uint64(128/max(dtype.Bits(), 32))*blocksPerNumber - 1
	return s.floats(t, dtype, dims, 2*normalCycles, truncating(fillNormalSingles), truncating(fillNormalDoubles))
}

// truncating draws the first block of each group, which is enough for most, and then
// more for each that needs them.
func truncating[T float](fillNormals func([]T, Stream)) func([]T, Stream) {
	return func(out []T, s Stream) {
		fillNormals(out, s)
		group := perBlock[T]()
		more := make([]T, group)
		for own := s; len(out) > 0; own, out = own.Skip(1+s.gap), out[group:] {
			found := keepSmall(out[:group], out[:group])
			for next := own.Skip(1); found < group; next = next.Skip(1) {
				fillNormals(more, next)
				found += keepSmall(out[found:group], more)
			}
		}
	}
}

// keepSmall copies the numbers of a magnitude below 2, while there is room, and counts them.
func keepSmall[T float](out, x []T) (n int) {
	for _, v := range x {
		if n == len(out) {
			break
		}
		if out[n] = v; v*v < 4 {
			n++
		}
	}
	return n
}
