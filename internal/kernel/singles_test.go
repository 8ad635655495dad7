package kernel

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/tensor"
)

var specialSingles = []float32{
	0, math.Float32frombits(signBit), 1, -1, 2, 3, 6, -2.5, 88.7, 88.8, -103, -104, 511, -512, 3e9, math.MaxFloat32, -math.MaxFloat32,
	math.SmallestNonzeroFloat32, -math.SmallestNonzeroFloat32, float32(math.Inf(1)), float32(math.Inf(-1)),
	math.Float32frombits(infinityBits + 1), math.Float32frombits(signBit | infinityBits + 1), math.Float32frombits(math.MaxUint32),
}

// sameSingle tells zeros apart, but not NaNs.
func sameSingle(x, y float32) bool {
	return math.Float32bits(x) == math.Float32bits(y) || math.IsNaN(float64(x)) && math.IsNaN(float64(y))
}

func TestElementarySinglesAreAlmostCorrectlyRounded(t *testing.T) {
	random, inputs := rand.New(rand.NewPCG(1, 2)), append([]float32(nil), specialSingles...)
	for range 50_000 {
		inputs = append(inputs, math.Float32frombits(random.Uint32()), float32(2*random.NormFloat64()),
			float32(random.NormFloat64()/50), 220*random.Float32()-110)
	}
	for name, exact := range map[string]func(float64) float64{
		"mhlo.exponential": math.Exp, "mhlo.tanh": math.Tanh, "mhlo.erf": math.Erf,
		"mhlo.logistic": func(x float64) float64 { return 1 / (1 + math.Exp(-x)) },
	} {
		worst, at := 0., float32(0)
		for i, got := range tensor.Data[float32](Unary(UnaryNamed[name], tensor.Vector(inputs...))) {
			want := exact(float64(inputs[i]))
			if sameSingle(float32(want), got) {
				continue
			}
			ulps := math.Abs(float64(got)-want) / math.Ldexp(1, max(math.Ilogb(want), -126)-23)
			require.Positive(t, ulps, "%s(%v) is %v, want %v", name, inputs[i], got, want)
			if ulps > worst {
				worst, at = ulps, inputs[i]
			}
		}
		assert.LessOrEqual(t, worst, 0.6, "%s(%v)", name, at)
	}
}

func TestShortcutsForConstantsKeepSpecialValues(t *testing.T) {
	values := append(append([]float32(nil), specialSingles...), specialSingles...) // a long row
	check := func(name string, write func(f *Formula, x Term) Term, want func(x float32) float32) {
		f := NewFormula([]int{len(values)})
		routine := f.Routine(write(f, f.Load(tensor.F32, View{Len: len(values), Strides: []int{1}})))
		for i, got := range tensor.Data[float32](routine.Fill(tensor.Zeros(tensor.F32, len(values)), tensor.Vector(values...))) {
			if x := values[i]; !sameSingle(want(x), got) {
				assert.Fail(t, name, "gives %v for %v, want %v", got, x, want(x))
			}
		}
	}
	for _, c := range specialSingles {
		for name, want := range map[string]func(float32) float32{
			"mhlo.add":      func(x float32) float32 { return x + c },
			"mhlo.subtract": func(x float32) float32 { return x - c },
			"mhlo.multiply": func(x float32) float32 { return x * c },
			"mhlo.maximum":  func(x float32) float32 { return max(x, c) },
			"mhlo.minimum":  func(x float32) float32 { return min(x, c) },
			"mhlo.power":    func(x float32) float32 { return float32(math.Pow(float64(x), float64(c))) },
		} {
			check(name, func(f *Formula, x Term) Term { return f.Binary(BinaryNamed[name], x, f.Splat(tensor.Scalar(c))) }, want)
		}
		for _, high := range specialSingles {
			check("clamp", func(f *Formula, x Term) Term {
				return f.Clamp(f.Splat(tensor.Scalar(c)), x, f.Splat(tensor.Scalar(high)))
			}, func(x float32) float32 { return min(max(x, c), high) })
		}
	}
}
