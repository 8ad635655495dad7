package gomlx

import (
	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapeinference"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/compute/support/xslices"
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// monoid is a way to combine elements, and the element that changes nothing.
type monoid struct {
	combine  mhlo.BinaryFunc
	identity func(*builder.Builder, tensor.DType) *ir.Value
}

func scalar(x float64) func(*builder.Builder, tensor.DType) *ir.Value {
	return func(b *builder.Builder, dtype tensor.DType) *ir.Value { return mhlo.Full(b, ir.Tensor(dtype), x) }
}

var (
	sum      = monoid{mhlo.Add, scalar(0)}
	product  = monoid{mhlo.Multiply, scalar(1)}
	greatest = monoid{mhlo.Maximum, mhlo.Lowest}
	least    = monoid{mhlo.Minimum, mhlo.Highest}
	anyBits  = monoid{mhlo.Or, scalar(0)}
	oddBits  = monoid{mhlo.Xor, scalar(0)}
	allBits  = monoid{mhlo.And, func(b *builder.Builder, dtype tensor.DType) *ir.Value { return mhlo.Not(b, scalar(0)(b, dtype)) }}

	monoids = map[compute.ReduceOpType]monoid{
		compute.ReduceOpSum: sum, compute.ReduceOpProduct: product, compute.ReduceOpMax: greatest, compute.ReduceOpMin: least,
	}
)

func (f *function) reduce(m monoid, operand value, axes []int) (value, error) {
	x := f.use(operand)
	if len(axes) == 0 {
		axes = span(0, x.Type().Rank())
	}
	wide := widen(f.b, x)
	reduced := mhlo.Reduce(f.b, wide, m.identity(f.b, wide.Type().DType()), m.combine, slices.Clone(axes)...)
	return f.resultBy(convertLike(f.b, reduced, x), func() (shapes.Shape, error) { return shapeinference.Reduce(f.shapeOf(x), axes) })
}

func (f *function) ReduceSum(x value, axes ...int) (value, error) { return f.reduce(sum, x, axes) }
func (f *function) ReduceMax(x value, axes ...int) (value, error) { return f.reduce(greatest, x, axes) }
func (f *function) ReduceMin(x value, axes ...int) (value, error) { return f.reduce(least, x, axes) }

func (f *function) ReduceProduct(x value, axes ...int) (value, error) {
	return f.reduce(product, x, axes)
}

func (f *function) ReduceBitwiseAnd(x value, axes ...int) (value, error) {
	return f.reduce(allBits, x, axes)
}

func (f *function) ReduceBitwiseOr(x value, axes ...int) (value, error) {
	return f.reduce(anyBits, x, axes)
}

func (f *function) ReduceBitwiseXor(x value, axes ...int) (value, error) {
	return f.reduce(oddBits, x, axes)
}

func (f *function) ReduceLogicalAnd(x value, axes ...int) (value, error) {
	return f.reduce(allBits, f.logical(x), axes)
}

func (f *function) ReduceLogicalOr(x value, axes ...int) (value, error) {
	return f.reduce(anyBits, f.logical(x), axes)
}

func (f *function) ReduceLogicalXor(x value, axes ...int) (value, error) {
	return f.reduce(oddBits, f.logical(x), axes)
}

func (f *function) ArgMinMax(operand value, axis int, dtype dtypes.DType, isMin bool) (value, error) {
	x, find := f.use(operand), mhlo.ArgMax
	if isMin {
		find = mhlo.ArgMin
	}
	return f.resultBy(mhlo.Convert(f.b, find(f.b, x, axis), f.dtype(dtype)), func() (shapes.Shape, error) {
		return shapeinference.ArgMinMax(f.shapeOf(x), axis, dtype)
	})
}

func (f *function) ReduceWindow(input value, kind compute.ReduceOpType, sizes, strides, baseDilations, dilations []int, padding [][2]int) (value, error) {
	x := f.use(input)
	m, ok := monoids[kind]
	if !ok {
		f.b.Errorf("tfir: a window cannot be reduced by %v", kind)
		return nil, f.takeErr()
	}
	if len(sizes) == 0 {
		sizes = ones(x.Type().Rank())
	}
	wide := widen(f.b, x)
	op := builder.Create(f.b, &mhlo.ReduceWindowOp{
		Inputs: []*ir.Value{wide}, Inits: []*ir.Value{m.identity(f.b, wide.Type().DType())}, Body: mhlo.BinaryBody(f.b, wide.Type(), m.combine),
		WindowDimensions: slices.Clone(sizes), WindowStrides: windowStrides(strides, sizes), Padding: slices.Clone(padding),
		BaseDilations: slices.Clone(baseDilations), WindowDilations: slices.Clone(dilations),
	})
	if f.b.Err() != nil {
		return nil, f.takeErr()
	}
	return f.resultBy(convertLike(f.b, op.Results[0], x), func() (shapes.Shape, error) {
		return shapeinference.ReduceWindow(f.shapeOf(x), sizes, strides, baseDilations, dilations, padding)
	})
}

// windowStrides returns a copy of strides. Without any, a window moves by its own size.
func windowStrides(strides, sizes []int) []int {
	if len(strides) == 0 {
		strides = sizes
	}
	return slices.Clone(strides)
}

func (f *function) selectAndScatter(keep mhlo.ComparisonDirection, operand, source value, sizes, strides []int, padding [][2]int) (value, error) {
	x := f.use(operand)
	return f.resultLike(mhlo.SelectAndScatter(f.b, x, f.use(source), scalarLike(f.b, x, 0), mhlo.Comparing(keep), mhlo.Add,
		slices.Clone(sizes), windowStrides(strides, sizes), slices.Clone(padding)), x)
}

func (f *function) SelectAndScatterMax(x, source value, sizes, strides []int, padding [][2]int) (value, error) {
	return f.selectAndScatter(mhlo.GE, x, source, sizes, strides, padding)
}

func (f *function) SelectAndScatterMin(x, source value, sizes, strides []int, padding [][2]int) (value, error) {
	return f.selectAndScatter(mhlo.LE, x, source, sizes, strides, padding)
}

// span returns the axes from start up to end.
func span(start, end int) []int { return xslices.Iota(start, max(end-start, 0)) }

func ones(n int) []int { return xslices.SliceWithValue(max(n, 0), 1) }
