package mhlo

import (
	"fmt"
	"math"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// WindowDim is how a window slides along one dimension of an input.
type WindowDim struct {
	// Size counts the window's taps, and Stride is how far it moves at a time.
	Size, Stride int
	// PadLow and PadHigh lengthen the dilated input, or shorten it if negative.
	PadLow, PadHigh int
	// BaseDilation is how far apart the input's elements lie, with padding
	// between them, and WindowDilation how far apart the taps do.
	BaseDilation, WindowDilation int
	// Reversed makes a convolution meet the taps last to first.
	Reversed bool
}

// Positions returns in how many places the window fits along n elements. It is
// [ir.Dynamic] if n or the window's size is.
func (w WindowDim) Positions(n int) int {
	if n == ir.Dynamic || w.Size == ir.Dynamic {
		return ir.Dynamic
	}
	return kernel.WindowDim(w).Positions(n)
}

// windowAttrs is a window as ops hold it. All but sizes may be empty.
type windowAttrs struct {
	sizes, strides                 []int
	padding                        [][2]int
	baseDilations, windowDilations []int
	reversal                       []bool
}

func itemOr[T any](list []T, i int, absent T) T {
	if i < len(list) {
		return list[i]
	}
	return absent
}

func (a windowAttrs) dims() []WindowDim {
	dims := make([]WindowDim, len(a.sizes))
	for i, size := range a.sizes {
		padding := itemOr(a.padding, i, [2]int{})
		dims[i] = WindowDim{
			Size: size, Stride: itemOr(a.strides, i, 1), PadLow: padding[0], PadHigh: padding[1],
			BaseDilation: itemOr(a.baseDilations, i, 1), WindowDilation: itemOr(a.windowDilations, i, 1),
			Reversed: itemOr(a.reversal, i, false),
		}
	}
	return dims
}

// positions checks the window, and returns how many places it has along each of
// the axes of input.
func (a windowAttrs) positions(input *ir.Type, axes []int) ([]int, error) {
	for _, list := range []struct {
		name string
		n    int
	}{
		{"strides", len(a.strides)}, {"paddings", len(a.padding)}, {"reversals", len(a.reversal)},
		{"base dilations", len(a.baseDilations)}, {"window dilations", len(a.windowDilations)},
	} {
		if list.n != 0 && list.n != len(a.sizes) {
			return nil, fmt.Errorf("there are %d %s for a window of %d dimensions", list.n, list.name, len(a.sizes))
		}
	}
	positions := make([]int, len(a.sizes))
	for i, w := range a.dims() {
		if w.Size < 1 && w.Size != ir.Dynamic || min(w.Stride, w.BaseDilation, w.WindowDilation) < 1 {
			return nil, fmt.Errorf("window dimension %d is %+v, want a positive size, stride and dilations", i, w)
		}
		if max(w.Size, w.Stride, w.BaseDilation, w.WindowDilation, w.PadLow, w.PadHigh) > math.MaxInt32 || min(w.PadLow, w.PadHigh) < math.MinInt32 {
			return nil, fmt.Errorf("window dimension %d is %+v, want numbers that fit 32 bits", i, w)
		}
		positions[i] = w.Positions(input.Dim(axes[i]))
	}
	return positions, nil
}

// slideOver returns the type with an element for each position of a window that
// spans every dimension of input.
func (a windowAttrs) slideOver(input *ir.Type) (*ir.Type, error) {
	if input.Ranked() && input.Rank() != len(a.sizes) || tensor.Shape(a.sizes).Check() != nil {
		return nil, fmt.Errorf("window dimensions %v must give a size for each dimension of %v", a.sizes, input)
	}
	positions, err := a.positions(input, intlist.Span(0, len(a.sizes)))
	if err != nil {
		return nil, err
	}
	return countable(input.WithDims(positions...))
}

// countable returns t, unless it has more elements than an int can count.
func countable(t *ir.Type) (*ir.Type, error) {
	if t.Static() && t.Len() == ir.Dynamic {
		return nil, fault.Errorf(fault.ErrLimit, "result type %v has too many elements", t)
	}
	return t, nil
}

func kernelWindow(window []WindowDim) []kernel.WindowDim {
	dims := make([]kernel.WindowDim, len(window))
	for i, w := range window {
		dims[i] = kernel.WindowDim(w)
	}
	return dims
}

// ReduceWindowOp is a [ReduceOp] of the elements under a window, at each of its
// positions. The inputs are dilated and padded with Inits. Absent strides and
// dilations are 1, and absent padding is 0.
type ReduceWindowOp struct {
	ir.Operation
	Inputs           []*ir.Value
	Inits            []*ir.Value `ir:"name=init_values"`
	WindowDimensions []int       `ir:"window_dimensions"`
	WindowStrides    []int       `ir:"window_strides,optional"`
	BaseDilations    []int       `ir:"base_dilations,optional"`
	WindowDilations  []int       `ir:"window_dilations,optional"`
	Padding          [][2]int    `ir:"padding,optional"`
	Body             *ir.Region
	Results          []*ir.Value `ir:"result"`
}

var _ = ir.Define[ReduceWindowOp]("mhlo.reduce_window", ir.PureIfRegionsAre)

// ReduceWindow returns the elements of x under a window of the given sizes, and
// the scalar init, combined by a function such as [Maximum]. Strides and padding
// may be nil.
func ReduceWindow(b *builder.Builder, x, init *ir.Value, combine BinaryFunc, sizes, strides []int, padding [][2]int) *ir.Value {
	return resultsOf(builder.Create(b, &ReduceWindowOp{
		Inputs: []*ir.Value{x}, Inits: []*ir.Value{init}, Body: BinaryBody(b, init.Type(), combine),
		WindowDimensions: sizes, WindowStrides: strides, Padding: padding,
	}), 1)[0]
}

func (op *ReduceWindowOp) window() windowAttrs {
	return windowAttrs{op.WindowDimensions, op.WindowStrides, op.Padding, op.BaseDilations, op.WindowDilations, nil}
}

// Window returns the window along each dimension, with defaults filled in.
func (op *ReduceWindowOp) Window() []WindowDim { return op.window().dims() }

func (op *ReduceWindowOp) Infer() ([]*ir.Type, error) {
	shape, err := commonShape(op.Inputs)
	if err != nil {
		return nil, err
	}
	if shape, err = op.window().slideOver(shape); err != nil {
		return nil, err
	}
	types, err := accumulatorTypes(op.Body, ir.TypesOf(op.Inputs), ir.TypesOf(op.Inits), op.WindowDimensions)
	return allShapedLike(shape, types), err
}

func (op *ReduceWindowOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	inputs, inits, err := promote(op, op.Body, in)
	if err != nil {
		return nil, err
	}
	window := kernelWindow(op.Window())
	if c, ok := kernel.CumulationOf(window, in[0].Shape()); ok {
		// However often the padding is combined, it must count only once.
		combine := lanes(env, op.Body)
		twice, err := combine(append(slices.Clip(inits), inits...)...)
		if err == nil && slices.EqualFunc(twice, inits, (*tensor.Tensor).Identical) {
			if monoid, ok := monoidOf(op.Body); ok {
				x := inputs[0]
				return one(c.Plan(monoid, x.Shape(), x.DType()).Apply(x.DType(), x, inits[0]))
			}
			return kernel.Scan(combine, inputs, inits, c.Axis, c.Reverse)
		}
	}
	if err := checkWindowSize(env, op.WindowDimensions); err != nil {
		return nil, err
	}
	if monoid, ok := monoidOf(op.Body); ok {
		x := inputs[0]
		return one(kernel.ReduceWindow(monoid, x.Shape(), x.DType(), window).Apply(x.DType(), x, inits[0]))
	}
	return kernel.ReduceWindowWith(lanes(env, op.Body), inputs, inits, window)
}

// checkWindowSize refuses a window for whose elements the kernels cannot keep a table.
// With padding, it may be far larger than the input.
func checkWindowSize(env *ir.Env, sizes []int) error {
	if env.ReserveFor(ir.Tensor(tensor.I64, sizes...)) != nil {
		return fault.Errorf(fault.ErrLimit, "the window %v has too many elements", sizes)
	}
	return nil
}

// SelectAndScatterOp is the gradient of pooling. At each position of a window it
// picks one element of Operand: the first, until Select(picked, next) is false.
// The result starts as Init everywhere, and Scatter combines each element of
// Source into the place that its window picked.
type SelectAndScatterOp struct {
	ir.Operation
	Operand, Source  *ir.Value
	Init             *ir.Value `ir:"name=init_value"`
	WindowDimensions []int     `ir:"window_dimensions,optional"`
	WindowStrides    []int     `ir:"window_strides,optional"`
	Padding          [][2]int  `ir:"padding,optional"`
	Select, Scatter  *ir.Region
	Result           *ir.Value `ir:"result"`
}

var _ = ir.Define[SelectAndScatterOp]("mhlo.select_and_scatter", ir.PureIfRegionsAre)

// SelectAndScatter returns a [SelectAndScatterOp] whose regions apply keep and
// combine. Strides and padding may be nil.
func SelectAndScatter(b *builder.Builder, x, source, init *ir.Value, keep, combine BinaryFunc, sizes, strides []int, padding [][2]int) *ir.Value {
	return builder.Create(b, &SelectAndScatterOp{
		Operand: x, Source: source, Init: init, WindowDimensions: sizes, WindowStrides: strides, Padding: padding,
		Select: BinaryBody(b, x.Type(), keep), Scatter: BinaryBody(b, init.Type(), combine),
	}).Result
}

func (op *SelectAndScatterOp) window() windowAttrs {
	return windowAttrs{sizes: op.WindowDimensions, strides: op.WindowStrides, padding: op.Padding}
}

// Window returns the window along each dimension, with defaults filled in.
func (op *SelectAndScatterOp) Window() []WindowDim { return op.window().dims() }

func (op *SelectAndScatterOp) Infer() ([]*ir.Type, error) {
	if err := checkPlainOrPerTensor(op.Operand, op.Source); err != nil {
		return nil, err
	}
	t, source := op.Operand.Type(), op.Source.Type()
	if err := checkPredicate("select region", op.Select, []*ir.Type{t.WithDims(), t.WithDims()}); err != nil {
		return nil, err
	}
	positions, err := op.window().slideOver(t)
	if err != nil {
		return nil, err
	}
	if !shapesAgree(source, positions) || !isPromotable(source, t) {
		return nil, fmt.Errorf("the source has type %v, want %v", source, positions)
	}
	types, err := accumulatorTypes(op.Scatter, []*ir.Type{source}, []*ir.Type{op.Init.Type()}, nil)
	return allShapedLike(t, types), err
}

func (op *SelectAndScatterOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if err := checkWindowSize(env, op.WindowDimensions); err != nil {
		return nil, err
	}
	sources, inits, err := promote(op, op.Scatter, in[1:])
	if err != nil {
		return nil, err
	}
	window := kernelWindow(op.Window())
	out, err := kernel.SelectAndScatter(lanes(env, op.Select), lanes(env, op.Scatter), in[0], sources[0], inits[0], window)
	return []*tensor.Tensor{out}, err
}
