package kernel

import (
	"math"
	"sync"
)

// The elementary functions that networks use most, for float32. Each is a table and a
// short polynomial in float64, within 0.6 ulp, and leaves rare operands to the library.

// rounder is so large that adding it rounds to an integer, which is then in the low bits.
const rounder = 0x1.8p52

// powerSteps is how many steps of the exponential's table make a factor of two.
const powerBits, powerSteps = 8, 1 << 8

// powers has the bits of 2^(i/powerSteps), less what i adds to them in [nearExp].
var powers = func() (table [powerSteps]uint64) {
	for i := range table {
		table[i] = math.Float64bits(math.Exp2(float64(i)/powerSteps)) - uint64(i)<<(52-powerBits)
	}
	return table
}()

// expRange is the bits of the magnitude up to which [nearExp] works.
const expRange = 0x4400_0000 // 512

func magnitudeBits(x float32) uint32 { return math.Float32bits(x) &^ signBit }

// nearExp returns e^(steps·ln 2/powerSteps) to nine digits.
func nearExp(steps float64) float64 {
	const unit = math.Ln2 / powerSteps
	rounded := steps + rounder
	whole, rest := math.Float64bits(rounded), steps-(rounded-rounder)
	return math.Float64frombits(powers[whole%powerSteps]+whole<<(52-powerBits)) * (1 + rest*(unit+rest*(unit*unit/2)))
}

func expSingles(out, x []float32) {
	out = out[:len(x)]
	for i, v := range x {
		switch {
		case magnitudeBits(v) < expRange:
			out[i] = float32(nearExp(float64(v) * (powerSteps / math.Ln2)))
		case v < 0: // as a mask before a softmax is
			out[i] = 0
		default:
			out[i] = v * math.MaxFloat32
		}
	}
}

func logisticSingles(out, x []float32) {
	out = out[:len(x)]
	for i, v := range x {
		switch {
		case magnitudeBits(v) < expRange:
			out[i] = float32(1 / (1 + nearExp(float64(v)*(-powerSteps/math.Ln2))))
		default:
			out[i] = min(max(v, 0), 1)
		}
	}
}

// sigmoid is an odd function that tends to 1, as Taylor polynomials around evenly spaced points.
type sigmoid struct {
	limit  float32 // from which it rounds to 1
	pieces [2 * sigmoidPieces][4]float64
}

// A sigmoid has so many pieces on each side of zero, and so many in a unit.
const sigmoidPieces, sigmoidSteps = 1024, 64

// newSigmoid takes the function with its first three derivatives.
func newSigmoid(limit float32, derivatives func(x float64) [4]float64) *sigmoid {
	s := &sigmoid{limit: limit}
	for i := -int(limit * sigmoidSteps); i <= int(limit*sigmoidSteps); i++ {
		d := derivatives(float64(i) / sigmoidSteps)
		s.pieces[i&(len(s.pieces)-1)] = [4]float64{d[0], d[1], d[2] / 2, d[3] / 6}
	}
	s.pieces[0][0] = math.Copysign(0, -1) // which, when added, keeps the sign of a zero
	return s
}

var tanhSigmoid = sync.OnceValue(func() *sigmoid {
	return newSigmoid(10, func(x float64) [4]float64 {
		y := math.Tanh(x)
		slope := 1 - y*y
		return [4]float64{y, slope, -2 * y * slope, (6*y*y - 2) * slope}
	})
})

var erfSigmoid = sync.OnceValue(func() *sigmoid {
	return newSigmoid(4, func(x float64) [4]float64 {
		slope := 2 / math.SqrtPi * math.Exp(-x*x)
		return [4]float64{math.Erf(x), slope, -2 * x * slope, (4*x*x - 2) * slope}
	})
})

func (s *sigmoid) apply(out, x []float32) {
	const toStep = rounder / sigmoidSteps
	out, limit := out[:len(x)], math.Float32bits(s.limit)
	for i, v := range x {
		if magnitudeBits(v) >= limit {
			out[i] = min(max(v, -1), 1)
			continue
		}
		rounded := float64(v) + toStep
		c, d := &s.pieces[math.Float64bits(rounded)%(2*sigmoidPieces)], float64(v)-(rounded-toStep)
		out[i] = float32(c[0] + d*(c[1]+d*(c[2]+d*c[3])))
	}
}

func unarySingles(f UnaryFunc, out, x []float32) {
	switch f {
	case Exp:
		expSingles(out, x)
	case Logistic:
		logisticSingles(out, x)
	case Tanh:
		tanhSigmoid().apply(out, x)
	case Erf:
		erfSigmoid().apply(out, x)
	default:
		unaryFloats(f, out, x)
	}
}
