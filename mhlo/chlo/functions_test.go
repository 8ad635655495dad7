package chlo_test

import (
	"fmt"
	"math"
	"math/big"
	"math/cmplx"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gonum.org/v1/gonum/mathext"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/mhlo/chlo"
	"github.com/tfir/tfir/tensor"
)

type unaryFunc = func(*builder.Builder, *ir.Value) *ir.Value

var inf, nan = math.Inf(1), math.NaN()

// lower returns the function that build makes of arguments of the given types, in mhlo.
func lower(t *testing.T, build func(b *builder.Builder, args []*ir.Value) *ir.Value, types ...*ir.Type) *ir.FuncOp {
	t.Helper()
	b := builder.NewFunc("main")
	args := make([]*ir.Value, len(types))
	for i, argType := range types {
		args[i] = b.Arg(argType)
	}
	fn, err := b.Finish(build(b, args))
	require.NoError(t, err)
	require.NoError(t, chlo.LegalizeToHLO().Run(t.Context(), fn))
	require.NoError(t, ir.VerifyLocal(fn))
	return fn
}

func run(t *testing.T, fn *ir.FuncOp, in ...*tensor.Tensor) *tensor.Tensor {
	t.Helper()
	out, err := ir.NewEnv(t.Context()).Run(fn.Body, in...)
	require.NoError(t, err)
	return out[0]
}

// unary lowers f for vectors of any length, and runs it.
func unary(t *testing.T, f unaryFunc, x *tensor.Tensor) *tensor.Tensor {
	t.Helper()
	build := func(b *builder.Builder, args []*ir.Value) *ir.Value { return f(b, args[0]) }
	return run(t, lower(t, build, ir.Tensor(x.DType(), ir.Dynamic)), x)
}

func binary(t *testing.T, f mhlo.BinaryFunc, x, y *tensor.Tensor) *tensor.Tensor {
	t.Helper()
	build := func(b *builder.Builder, args []*ir.Value) *ir.Value { return f(b, args[0], args[1]) }
	return run(t, lower(t, build, ir.TypeOf(x), ir.TypeOf(y)), x, y)
}

// ulps returns how many values of a float dtype lie between want and got.
func ulps(dtype tensor.DType, want, got float64) float64 {
	switch {
	case math.IsNaN(want) != math.IsNaN(got):
		return inf
	case math.IsNaN(want):
		return 0
	}
	a, b := dtype.FloatBits(math.Abs(want)), dtype.FloatBits(math.Abs(got))
	if math.Signbit(want) != math.Signbit(got) {
		return float64(a) + float64(b)
	}
	return float64(max(a, b) - min(a, b))
}

// samples covers a range evenly, and by magnitude toward zero.
func samples(dtype tensor.DType, low, high float64) *tensor.Tensor {
	random, values := rand.New(rand.NewPCG(1, 2)), make([]float64, 2000)
	for i := range values {
		if values[i] = low + (high-low)*random.Float64(); i%2 == 0 {
			values[i] *= math.Exp(-30 * random.Float64())
		}
	}
	return tensor.FromFloats(dtype, values, len(values))
}

// lgamma avoids math.Lgamma below 1/4, where that is 20 ULP off.
func lgamma(x float64) float64 {
	if math.Abs(x) < 0.25 {
		return math.Log(math.Abs(math.Gamma(x)))
	}
	y, _ := math.Lgamma(x)
	return y
}

// erfInv finishes math.Erfinv, which loses digits near ±1, with a Newton step.
func erfInv(x float64) float64 {
	y := math.Erfinv(math.Abs(x))
	residual := math.Erf(y) - math.Abs(x)
	if y > 0.5 {
		residual = (1 - math.Abs(x)) - math.Erfc(y)
	}
	return math.Copysign(y-residual*math.SqrtPi/2*math.Exp(y*y), x)
}

func TestRealFunctionsAreAccurate(t *testing.T) {
	for _, c := range []struct {
		name      string
		f         unaryFunc
		want      func(float64) float64
		low, high float64
		ulps      float64
	}{
		{"asin", chlo.Asin, func(x float64) float64 { return math.Atan(x / math.Sqrt((1-x)*(1+x))) }, -1.1, 1.1, 3},
		{"acos", chlo.Acos, func(x float64) float64 { return 2 * math.Atan(math.Sqrt((1-x)/(1+x))) }, -1.1, 1.1, 3},
		{"atan", chlo.Atan, math.Atan, -1e6, 1e6, 1},
		{"sinh", chlo.Sinh, math.Sinh, -2, 2, 4},
		{"cosh", chlo.Cosh, math.Cosh, -2, 2, 3},
		{"asinh", chlo.Asinh, math.Asinh, -1e11, 1e11, 3},
		{"acosh", chlo.Acosh, math.Acosh, -1e10, 1e11, 3},
		{"atanh", chlo.Atanh, math.Atanh, -1.1, 1.1, 3},
		{"erfc", chlo.Erfc, math.Erfc, -6, 2, 7},
		{"erf_inv", chlo.ErfInv, erfInv, -1.01, 1.01, 6},
		{"lgamma", chlo.Lgamma, lgamma, 0, 30, 12},
	} {
		for _, dtype := range []tensor.DType{tensor.BF16, tensor.F32, tensor.F64} {
			t.Run(c.name+"/"+dtype.String(), func(t *testing.T) {
				x := samples(dtype, c.low, c.high)
				got, worst, at := unary(t, c.f, x), 0.0, 0.0
				for i, v := range x.Floats() {
					if distance := ulps(dtype, c.want(v), got.FloatAt(i)); distance > worst && math.Abs(v) != 1 {
						worst, at = distance, v
					}
				}
				assert.LessOrEqual(t, worst, c.ulps, "at %v", at)
			})
		}
	}
}

// TestTails checks the error bounds that the ops document for large arguments.
func TestTails(t *testing.T) {
	for _, c := range []struct {
		f     unaryFunc
		want  func(float64) float64
		dtype tensor.DType
		high  float64
		ulps  func(x float64) float64
	}{
		{chlo.Erfc, math.Erfc, tensor.F32, 11, func(x float64) float64 { return 10 + x*x }},
		{chlo.Erfc, math.Erfc, tensor.F64, 28, func(float64) float64 { return 10 }},
		{chlo.Sinh, math.Sinh, tensor.F32, 90, func(x float64) float64 { return 4 + x }},
		{chlo.Cosh, math.Cosh, tensor.F32, 90, func(x float64) float64 { return 4 + x }},
	} {
		x := samples(c.dtype, 0, c.high)
		got := unary(t, c.f, x)
		for i, v := range x.Floats() {
			require.LessOrEqual(t, ulps(c.dtype, c.want(v), got.FloatAt(i)), c.ulps(v), "%v at %v", c.dtype, v)
		}
	}
}

// j1 is odd, which math.J1 is not below 2⁻²⁷.
func j1(x float64) float64 { return math.Copysign(1, x) * math.J1(math.Abs(x)) }

func TestBesselFunctions(t *testing.T) {
	for name, c := range map[string]struct {
		f    unaryFunc
		want func(float64) float64
	}{"J0": {chlo.BesselJ0, math.J0}, "J1": {chlo.BesselJ1, j1}, "Y0": {chlo.BesselY0, math.Y0}, "Y1": {chlo.BesselY1, math.Y1}} {
		for dtype, epsilon := range map[tensor.DType]float64{tensor.F32: 0x1p-23, tensor.F64: 0x1p-52} {
			for _, x := range []*tensor.Tensor{samples(dtype, -9, 9), samples(dtype, -1e6, 1e7)} {
				got := unary(t, c.f, x)
				for i, v := range x.Floats() {
					want := c.want(v)
					height := math.Abs(want)
					if math.Abs(v) > 0.5 {
						height = max(height, 1/math.Sqrt(math.Abs(v)))
					}
					require.Equal(t, math.IsNaN(want), math.IsNaN(got.FloatAt(i)), "%s(%v) in %v", name, v, dtype)
					if !math.IsNaN(want) {
						require.InDelta(t, want, got.FloatAt(i), 6*epsilon*height, "%s(%v) in %v", name, v, dtype)
					}
				}
			}
			ends := tensor.FromFloats(dtype, []float64{0, inf, -inf, nan}, 4)
			for i, got := range unary(t, c.f, ends).Floats() {
				assert.LessOrEqual(t, ulps(dtype, c.want(ends.FloatAt(i)), got), 2., "%s(%v) in %v is %v", name, ends.FloatAt(i), dtype, got)
			}
		}
	}
}

func TestNormalQuantile(t *testing.T) {
	for dtype, least := range map[tensor.DType]float64{tensor.F32: 1e-44, tensor.F64: 1e-307} {
		p := samples(dtype, 0, 1).Floats()
		for tail := 0.1; tail > least; tail /= 3 {
			p = append(p, tail)
		}
		x := tensor.FromFloats(dtype, p, len(p))
		for i, got := range unary(t, chlo.NormalQuantile, x).Floats() {
			require.LessOrEqual(t, ulps(dtype, mathext.NormalQuantile(x.FloatAt(i)), got), 10., "at %v in %v", p[i], dtype)
		}
		got := unary(t, chlo.NormalQuantile, tensor.FromFloats(dtype, []float64{0, 0.5, 1, -1e-30, 1.5, nan, inf}, 7))
		assert.Equal(t, "[-Inf 0 +Inf NaN NaN NaN NaN]", fmt.Sprint(got.Floats()))
	}
}

func TestKnownValues(t *testing.T) {
	const euler = 0.57721566490153286
	for _, c := range []struct {
		name    string
		f       unaryFunc
		x, want []float64
	}{
		{"erfc", chlo.Erfc, []float64{0, inf, -inf, nan}, []float64{1, 0, 2, nan}},
		{"erf_inv", chlo.ErfInv, []float64{0, 1, -1, 2}, []float64{0, inf, -inf, nan}},
		{"sinh", chlo.Sinh, []float64{0, inf, -inf}, []float64{0, inf, -inf}},
		{"atanh", chlo.Atanh, []float64{1, -1}, []float64{inf, -inf}},
		{"acos", chlo.Acos, []float64{1, -1}, []float64{0, math.Pi}},
		{
			"lgamma", chlo.Lgamma,
			[]float64{1, 2, 0.5, -0.5, -20.25, 0, -3, inf, -inf},
			[]float64{0, 0, math.Log(math.SqrtPi), math.Log(2 * math.SqrtPi), lgamma(-20.25), inf, inf, inf, inf},
		},
		{
			"digamma", chlo.Digamma,
			[]float64{1, 0.5, 0.25, 11, -0.75, 0, -2, inf},
			[]float64{-euler, -euler - 2*math.Ln2, -euler - math.Pi/2 - 3*math.Ln2, 7381./2520 - euler, 4./3 - euler - math.Pi/2 - 3*math.Ln2, nan, nan, inf},
		},
		{ // from mpmath
			"bessel_i1e", chlo.BesselI1e,
			[]float64{0, 1, -10, 1000, inf},
			[]float64{0, 0.20791041534970844, -0.12126268138445552, 0.012610930256928629, 0},
		},
	} {
		for _, dtype := range []tensor.DType{tensor.F32, tensor.F64} {
			got := unary(t, c.f, tensor.FromFloats(dtype, c.x, len(c.x)))
			for i, want := range c.want {
				assert.LessOrEqual(t, ulps(dtype, want, got.FloatAt(i)), 6.0, "%s(%v) in %v is %v, want %v", c.name, c.x[i], dtype, got.FloatAt(i), want)
			}
		}
	}
}

func TestComplexFunctions(t *testing.T) {
	z := []complex128{0.3 + 0.4i, -2 + 1i, 3 - 0.5i, -0.7 - 4i}
	for name, c := range map[string]struct {
		f    unaryFunc
		want func(complex128) complex128
	}{
		"asin": {chlo.Asin, cmplx.Asin}, "acos": {chlo.Acos, cmplx.Acos}, "atan": {chlo.Atan, cmplx.Atan},
		"asinh": {chlo.Asinh, cmplx.Asinh}, "acosh": {chlo.Acosh, cmplx.Acosh}, "atanh": {chlo.Atanh, cmplx.Atanh},
		"sinh": {chlo.Sinh, cmplx.Sinh}, "cosh": {chlo.Cosh, cmplx.Cosh}, "tan": {chlo.Tan, cmplx.Tan},
		"conj": {chlo.Conj, cmplx.Conj}, "square": {chlo.Square, func(z complex128) complex128 { return z * z }},
	} {
		for i, got := range tensor.Data[complex128](unary(t, c.f, tensor.Vector(z...))) {
			assert.Less(t, cmplx.Abs(got-c.want(z[i])), 1e-14, "%s%v is %v", name, z[i], got)
		}
	}
}

func TestZetaAndPolygamma(t *testing.T) {
	s, q := []float64{2, 1.5, 7, 30, 3, 2}, []float64{1, 0.25, 40, 2, -12.5, -0.5}
	for i, got := range binary(t, chlo.Zeta, tensor.Vector(s...), tensor.Vector(q...)).Floats() {
		assert.InEpsilon(t, mathext.Zeta(s[i], q[i]+20)+partialZeta(s[i], q[i], 20), got, 1e-11, "ζ(%v, %v)", s[i], q[i])
	}
	got := binary(t, chlo.Zeta, tensor.Vector(1, 0.5, 2.5, 2, 3), tensor.Vector(2, 2, -0.5, -1, 0))
	assert.Equal(t, "f64[5] [+Inf NaN NaN +Inf NaN]", got.String())

	const apery = 1.2020569031595942
	got = binary(t, chlo.Polygamma, tensor.Vector(0, 1, 2, 1.5), tensor.Vector[float64](1, 1, 1, 1))
	assert.InDeltaSlice(t, []float64{-0.5772156649015329, math.Pi * math.Pi / 6, -2 * apery, nan}, got.Floats(), 1e-14)
}

func partialZeta(s, q float64, terms int) (sum float64) {
	for k := range terms {
		sum += math.Pow(q+float64(k), -s)
	}
	return sum
}

func TestNextAfter(t *testing.T) {
	values := []float32{0, 1, -1, math.SmallestNonzeroFloat32, -math.SmallestNonzeroFloat32, math.MaxFloat32, float32(inf), float32(nan)}
	var x, y []float32
	for _, from := range values {
		for _, to := range values {
			x, y = append(x, from), append(y, to)
		}
	}
	for i, got := range binary(t, chlo.NextAfter, tensor.Vector(x...), tensor.Vector(y...)).Floats() {
		assert.Zero(t, ulps(tensor.F32, float64(math.Nextafter32(x[i], y[i])), got), "from %v to %v", x[i], y[i])
	}
}

func TestMulHi(t *testing.T) {
	x, y := []int64{math.MinInt64, -1, 0x123456789abcdef, math.MaxInt64}, []int64{math.MinInt64, 1, -0xfedcba987654321, math.MaxInt64}
	for i, got := range tensor.Data[int64](binary(t, chlo.MulHi, tensor.Vector(x...), tensor.Vector(y...))) {
		product := new(big.Int).Mul(big.NewInt(x[i]), big.NewInt(y[i]))
		assert.Equal(t, product.Rsh(product, 64).Int64(), got)
	}
	assert.Equal(t, []int{1<<32 - 2}, binary(t, chlo.MulHi, tensor.Vector[uint32](1<<32-1), tensor.Vector[uint32](1<<32-1)).Ints())
	assert.Equal(t, []int{-40}, binary(t, chlo.MulHi, tensor.Vector[int8](-100), tensor.Vector[int8](100)).Ints())
}
