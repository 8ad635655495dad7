package executor_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

var specialValues = []float32{
	0, float32(math.Copysign(0, -1)), 1, -1, 0.5, -2.5, 3e9, -3e9, math.MaxFloat32, -math.MaxFloat32,
	math.SmallestNonzeroFloat32, -math.SmallestNonzeroFloat32,
	float32(math.Inf(1)), float32(math.Inf(-1)), float32(math.NaN()), -float32(math.NaN()),
}

// build returns the function of the arguments' types that body describes.
func build(t testing.TB, body func(b *builder.Builder, args []*ir.Value) []*ir.Value, types ...*ir.Type) *ir.FuncOp {
	t.Helper()
	b := builder.NewFunc("main")
	args := make([]*ir.Value, len(types))
	for i, typ := range types {
		args[i] = b.Arg(typ)
	}
	fn, err := b.Finish(body(b, args)...)
	require.NoError(t, err)
	return fn
}

// ulps returns how far got, a number of dtype, is from the exact value, in units of the
// last place. Zeros, infinities and NaN must be just that.
func ulps(dtype tensor.DType, exact, got float64) float64 {
	nearest := dtype.FloatFromBits(dtype.FloatBits(exact))
	if math.IsNaN(exact) || exact == 0 || math.IsInf(nearest, 0) || math.IsNaN(got) {
		if math.Float64bits(nearest) == math.Float64bits(got) || math.IsNaN(exact) && math.IsNaN(got) {
			return 0
		}
		return math.Inf(1)
	}
	epsilon := dtype.FloatFromBits(dtype.FloatBits(1)+1) - 1
	return math.Abs(got-exact) / max(math.Ldexp(epsilon, math.Ilogb(exact)), dtype.FloatFromBits(1))
}

// samples returns floats of every size, and many that are near the ones that matter.
func samples(dtype tensor.DType, seed uint64) *tensor.Tensor {
	random, specials := rand.New(rand.NewPCG(seed, 2)), len(specialValues)
	x := tensor.Zeros(dtype, 60_000)
	for i := range x.Len() {
		// All pairs of special values meet in two sets of samples.
		value := float64(specialValues[[2]int{i, i / specials}[seed%2]%specials])
		if i >= specials*specials {
			value = [...]float64{
				dtype.FloatFromBits(random.Uint64() >> (64 - dtype.Bits())), 2 * random.NormFloat64(), 220*random.Float64() - 110,
				1480*random.Float64() - 740, float64(random.IntN(21) - 10), float64(random.IntN(1<<20)) * math.Pi / 2,
			}[random.IntN(6)]
		}
		x.SetBitsAt(i, dtype.FloatBits(value))
	}
	return x
}

// elementary is a function and its largest error in ulp.
type elementary struct {
	name  string
	op    mhlo.BinaryFunc
	exact func(x, y float64) float64
	bound float64
}

func ofOne(name string, op func(*builder.Builder, *ir.Value) *ir.Value, exact func(float64) float64, bound float64) elementary {
	return elementary{
		name, func(b *builder.Builder, x, _ *ir.Value) *ir.Value { return op(b, x) }, func(x, _ float64) float64 { return exact(x) }, bound,
	}
}

var elementaries = []elementary{
	ofOne("exp", mhlo.Exp, math.Exp, 1.5),
	ofOne("log", mhlo.Log, math.Log, 2),
	ofOne("expm1", mhlo.Expm1, math.Expm1, 2),
	ofOne("log1p", mhlo.Log1p, math.Log1p, 2),
	ofOne("tanh", mhlo.Tanh, math.Tanh, 3),
	ofOne("erf", mhlo.Erf, math.Erf, 7),
	ofOne("logistic", mhlo.Logistic, func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }, 3),
	ofOne("sqrt", mhlo.Sqrt, math.Sqrt, 0.5),
	ofOne("rsqrt", mhlo.Rsqrt, func(x float64) float64 { return 1 / math.Sqrt(x) }, 1.5),
	ofOne("cbrt", mhlo.Cbrt, math.Cbrt, 1),
	ofOne("sin", mhlo.Sine, math.Sin, 1),
	ofOne("cos", mhlo.Cosine, math.Cos, 1),
	ofOne("tan", mhlo.Tan, math.Tan, 1),
	ofOne("floor", mhlo.Floor, math.Floor, 0),
	ofOne("ceil", mhlo.Ceil, math.Ceil, 0),
	ofOne("round away", mhlo.RoundNearestAfz, math.Round, 0),
	ofOne("round", mhlo.RoundNearestEven, math.RoundToEven, 0),
	{"atan2", mhlo.Atan2, math.Atan2, 1.5},
	{"pow", mhlo.Power, math.Pow, 1},
	{"remainder", mhlo.Remainder, math.Mod, 0},
}

func (e elementary) build(t *testing.T, x *tensor.Tensor) *ir.FuncOp {
	return build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value { return []*ir.Value{e.op(b, args[0], args[1])} }, ir.TypeOf(x), ir.TypeOf(x))
}

// check compares a program's results with exact ones.
func (e elementary) check(t *testing.T, program *executor.Program, x, y *tensor.Tensor, exact []float64) {
	out, err := program.Run(t.Context(), x, y)
	require.NoError(t, err)
	worst, at := 0., 0
	for i, got := range out[0].Floats() {
		if distance := ulps(x.DType(), exact[i], got); distance > worst {
			worst, at = distance, i
		}
	}
	assert.LessOrEqual(t, worst, e.bound, "%s(%v, %v) of %v is %v, not %v, on %s",
		e.name, x.FloatAt(at), y.FloatAt(at), x.DType(), out[0].FloatAt(at), exact[at], program.Backend())
}

func TestElementaryFunctionsKeepTheirErrorBounds(t *testing.T) {
	for _, dtype := range []tensor.DType{tensor.F32, tensor.F16, tensor.BF16} {
		x, y := samples(dtype, 0), samples(dtype, 1)
		for _, e := range elementaries {
			exact := make([]float64, x.Len())
			for i := range exact {
				exact[i] = e.exact(x.FloatAt(i), y.FloatAt(i))
			}
			for _, program := range everyPath(t, e.build(t, x)) {
				e.check(t, program, x, y, exact)
			}
		}
	}
}

// Here the judge is Eval, whose own error is allowed for.
func TestElementaryFunctionsOfDoubles(t *testing.T) {
	x, y := samples(tensor.F64, 0), samples(tensor.F64, 1)
	for _, e := range elementaries {
		fn := e.build(t, x)
		want, err := ir.NewEnv(t.Context()).Run(fn.Body, x, y)
		require.NoError(t, err)
		if e.bound >= 1 {
			e.bound++
		}
		for _, program := range everyPath(t, fn) {
			e.check(t, program, x, y, want[0].Floats())
		}
	}
}

// exactSine returns sin(x + quarters·π/2) by Taylor's series, in 320 bits. Go's own loses
// digits near the multiples of π.
func exactSine(x float64, quarters int) float64 {
	number := func(x float64) *big.Float { return big.NewFloat(x).SetPrec(320) }
	pi, _ := number(0).SetString("3.14159265358979323846264338327950288419716939937510582097494459230781640628620899862803")
	turns := math.Round(x / (2 * math.Pi))
	r := number(0).Add(number(x), pi.Mul(pi, number(float64(quarters)/2-2*turns)))
	sum, term := number(0).Set(r), number(0).Set(r)
	for k := 2.; k < 90; k += 2 {
		sum.Add(sum, term.Quo(term.Mul(term.Mul(term, r), r), number(-k*(k+1))))
	}
	nearest, _ := sum.Float64()
	return nearest
}

func TestSinesOfDoubles(t *testing.T) {
	random, angles := rand.New(rand.NewPCG(1, 2)), []float64{math.Copysign(0, -1), 0, math.NaN(), 1e-310, 0x1p36}
	for range 1000 {
		size := math.Ldexp(2*random.Float64()-1, random.IntN(37))
		angles = append(angles, size, math.Round(size/2)*math.Pi/2, 1/size)
	}
	x := tensor.Vector(angles...)
	for quarters, e := range []elementary{ofOne("sin", mhlo.Sine, math.Sin, 1), ofOne("cos", mhlo.Cosine, math.Cos, 1)} {
		exact := make([]float64, len(angles))
		for i, angle := range angles {
			if exact[i] = e.exact(angle, 0); math.Abs(angle) > 0 {
				exact[i] = exactSine(angle, quarters)
			}
		}
		programs, err := executor.CompileForEachBackend(e.build(t, x), 2)
		require.NoError(t, err)
		for _, program := range programs {
			e.check(t, program, x, x, exact)
		}
	}
}

// Go's min and max treat NaN and signed zeros as the specification does.
func TestExtremesOfSpecialValues(t *testing.T) {
	x := tensor.Vector(specialValues...)
	for _, bound := range specialValues {
		fn := build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
			constant := mhlo.FullLike(b, args[0], float64(bound))
			variable := mhlo.BroadcastLike(b, args[1], args[0])
			return []*ir.Value{
				mhlo.Maximum(b, args[0], constant), mhlo.Minimum(b, args[0], constant),
				mhlo.Maximum(b, variable, args[0]), mhlo.Minimum(b, variable, args[0]),
			}
		}, ir.TypeOf(x), ir.Tensor(tensor.F32))
		for _, program := range everyPath(t, fn) {
			out, err := program.Run(t.Context(), x, tensor.Scalar(bound))
			require.NoError(t, err)
			for n, result := range out {
				for i, got := range tensor.Data[float32](result) {
					want := [2]float32{max(specialValues[i], bound), min(specialValues[i], bound)}[n%2]
					assert.Zero(t, ulps(tensor.F32, float64(want), float64(got)), "result %d for %v and %v is %v on %s", n, specialValues[i], bound, got, program.Backend())
				}
			}
		}
	}
}

func TestSpecialValuesPassThroughKernels(t *testing.T) {
	n := len(specialValues)
	fn := build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
		x := args[0]
		rows, columns := mhlo.BroadcastInDim(b, x, []int{n, n}, 0), mhlo.BroadcastInDim(b, x, []int{n, n}, 1)
		results := []*ir.Value{
			mhlo.Sign(b, x), mhlo.IsFinite(b, x), mhlo.Convert(b, x, tensor.I32), mhlo.Convert(b, x, tensor.Bool),
			mhlo.ReduceMax(b, rows, 0), mhlo.ReduceMin(b, columns, 1), mhlo.Divide(b, rows, columns),
			mhlo.MatMul(b, mhlo.Reshape(b, x, n, 1), mhlo.Reshape(b, x, 1, n)), // 0 × NaN is NaN
		}
		for _, direction := range []mhlo.ComparisonDirection{mhlo.EQ, mhlo.NE, mhlo.LT, mhlo.LE, mhlo.GT, mhlo.GE} {
			results = append(results, mhlo.Compare(b, rows, columns, direction))
		}
		return results
	}, ir.Tensor(tensor.F32, n))
	requireAsInterpreted(t, fn, 0, tensor.Vector(specialValues...))
}

// If x·scale were part of a multiply-add in one place only, the largest element
// would differ from the maximum by a rounding error, and overflow the exponential.
func TestSoftmaxOfHugeProducts(t *testing.T) {
	x := tensor.Of([]float32{1.1e30, 1.3e30, -1e30, 0.7e30}, 1, 4)
	fn := build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
		return []*ir.Value{softmax(b, mhlo.Multiply(b, args[0], mhlo.FullLike(b, args[0], 0.3)))}
	}, ir.TypeOf(x))
	for _, program := range everyPath(t, fn) {
		out, err := program.Run(t.Context(), x)
		require.NoError(t, err)
		assert.Equal(t, []float32{0, 1, 0, 0}, tensor.Data[float32](out[0]), program.Backend())
	}
}

func softmax(b *builder.Builder, x *ir.Value) *ir.Value {
	e := mhlo.Exp(b, mhlo.Subtract(b, x, mhlo.BroadcastLike(b, mhlo.ReduceMax(b, x, 1), x, 0)))
	return mhlo.Divide(b, e, mhlo.BroadcastLike(b, mhlo.ReduceSum(b, e, 1), x, 0))
}

// Added one by one in float32, a million tenths are 1% off.
func TestLongSumsStayAccurate(t *testing.T) {
	for _, c := range []struct{ dims, axes []int }{
		{[]int{1 << 20}, []int{0}},
		{[]int{1_000_003}, []int{0}}, // a prime
		{[]int{200_003, 3}, []int{0}},
		{[]int{300, 2, 1001}, []int{0, 2}},
		{[]int{7, 211, 211, 2}, []int{0, 1, 2}},
	} {
		x := tensor.Zeros(tensor.F32, c.dims...)
		for i := range tensor.Data[float32](x) {
			tensor.Data[float32](x)[i] = 0.1
		}
		fn := build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
			return []*ir.Value{mhlo.Reduce(b, args[0], mhlo.Full(b, ir.Tensor(tensor.F32), 1000), mhlo.Add, c.axes...)}
		}, ir.TypeOf(x))
		for _, program := range everyPath(t, fn) {
			out, err := program.Run(t.Context(), x)
			require.NoError(t, err)
			for _, got := range out[0].Floats() {
				assert.InEpsilon(t, 1000+0.1*float64(x.Len()/out[0].Len()), got, 2e-5, "%v on %s", c.dims, program.Backend())
			}
		}
	}
}

func TestLongProductsAreSplit(t *testing.T) {
	for _, c := range []struct {
		lhs, rhs []int
		numbers  mhlo.DotDimensionNumbers
	}{
		{[]int{3, 70_000}, []int{70_000, 2}, mhlo.DotDimensions(2)},
		{[]int{100_003}, []int{100_003}, mhlo.DotDimensions(1)},
		{[]int{211, 2, 300}, []int{300, 3, 211, 2}, mhlo.DotDimensionNumbers{
			LHSBatching: []int{1}, RHSBatching: []int{3}, LHSContracting: []int{2, 0}, RHSContracting: []int{0, 2},
		}},
	} {
		fn := build(t, func(b *builder.Builder, args []*ir.Value) []*ir.Value {
			return []*ir.Value{mhlo.DotGeneral(b, mhlo.Sign(b, args[0]), mhlo.Sign(b, args[1]), c.numbers)}
		}, ir.Tensor(tensor.F32, c.lhs...), ir.Tensor(tensor.F32, c.rhs...))
		requireAsInterpreted(t, fn, 0, noise(c.lhs...), noise(c.rhs...))
	}
}
