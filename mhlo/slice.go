package mhlo

import (
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// SliceOp takes, along each dimension, every Strides-th element from Starts up
// to but not including Limits.
type SliceOp struct {
	ir.Operation
	Operand *ir.Value
	Starts  []int     `ir:"start_indices"`
	Limits  []int     `ir:"limit_indices"`
	Strides []int     `ir:"strides"`
	Result  *ir.Value `ir:"result"`
}

var _ = ir.Define[SliceOp]("mhlo.slice", ir.Pure).
	SyntaxIn(StableHLO, "$operand #ranges(start_indices, limit_indices, strides) #attrs : #signature", sliceRanges)

// Slice returns x[starts:limits:strides]. Nil strides are all 1.
func Slice(b *builder.Builder, x *ir.Value, starts, limits, strides []int) *ir.Value {
	if strides == nil {
		strides = intlist.Repeat(1, len(starts))
	}
	return builder.Create(b, &SliceOp{Operand: x, Starts: starts, Limits: limits, Strides: strides}).Result
}

func (op *SliceOp) Infer() ([]*ir.Type, error) {
	return oneOrError(sliceType(op.Operand.Type(), op.Starts, op.Limits, op.Strides))
}

func sliceType(t *ir.Type, starts, limits, strides []int) (*ir.Type, error) {
	if err := checkMovable(t); err != nil {
		return nil, err
	}
	if !hasRank(t, len(starts)) || len(limits) != len(starts) || len(strides) != len(starts) {
		return nil, fmt.Errorf("starts %v, limits %v and strides %v must have an entry for each dimension of %v", starts, limits, strides, t)
	}
	dims := make([]int, len(starts))
	for d, start := range starts {
		if start < 0 || start > limits[d] || exceeds(limits[d], t, d) || strides[d] < 1 {
			return nil, fmt.Errorf("%d:%d:%d is not a range within dimension %d of %v", start, limits[d], strides[d], d, t)
		}
		if start < limits[d] {
			dims[d] = (limits[d]-start-1)/strides[d] + 1
		}
	}
	return t.WithDims(dims...), nil
}

func (op *SliceOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return evalSlice(in[0], op.Starts, op.Limits, op.Strides)
}

func evalSlice(x *tensor.Tensor, starts, limits, strides []int) ([]*tensor.Tensor, error) {
	t, err := sliceType(ir.TypeOf(x), starts, limits, strides)
	if err != nil {
		return nil, err
	}
	return one(kernel.SliceOrShare(x, starts, strides, t.Dims()))
}

// sliceRanges is [start:limit:stride, ...], in which a stride of 1 is left out.
var sliceRanges = ir.NewDirective("ranges",
	func(p *ir.Parser, op *SliceOp) {
		p.List("[", "]", func() {
			op.Starts = append(op.Starts, p.Int())
			p.Expect(":")
			op.Limits = append(op.Limits, p.Int())
			stride := 1
			if p.Take(":") {
				stride = p.Int()
			}
			op.Strides = append(op.Strides, stride)
		})
	},
	func(p *ir.Printer, op *SliceOp) {
		p.Text("[")
		p.List(len(op.Starts), func(d int) {
			p.Int(op.Starts[d])
			p.Text(":")
			if p.Int(op.Limits[d]); op.Strides[d] != 1 {
				p.Text(":")
				p.Int(op.Strides[d])
			}
		})
		p.Text("]")
	})

// FitsSyntax implements [ir.SyntaxFitter].
func (op *SliceOp) FitsSyntax() bool {
	return len(op.Limits) == len(op.Starts) && len(op.Strides) == len(op.Starts)
}

// DynamicSliceOp takes a block of fixed Sizes at a place known only when running.
// There is a scalar start index for each dimension, moved as little as brings the
// block into range.
type DynamicSliceOp struct {
	ir.Operation
	Operand      *ir.Value
	StartIndices []*ir.Value
	Sizes        []int     `ir:"slice_sizes"`
	Result       *ir.Value `ir:"result"`
}

var _ = ir.Define[DynamicSliceOp]("mhlo.dynamic_slice", ir.Pure).
	SyntaxIn(StableHLO, "$operands, sizes = $slice_sizes #attrs : #signature")

// DynamicSlice returns the block of x of the given sizes that begins at starts.
func DynamicSlice(b *builder.Builder, x *ir.Value, starts []*ir.Value, sizes []int) *ir.Value {
	return builder.Create(b, &DynamicSliceOp{Operand: x, StartIndices: starts, Sizes: sizes}).Result
}

func (op *DynamicSliceOp) Infer() ([]*ir.Type, error) {
	t := op.Operand.Type()
	if slices.Contains(op.Sizes, ir.Dynamic) {
		return nil, fmt.Errorf("sizes %v must not be negative", op.Sizes)
	}
	if err := checkBlock(t, op.StartIndices, op.Sizes); err != nil {
		return nil, err
	}
	return one(t.WithDims(op.Sizes...))
}

// checkBlock checks the start indices and sizes, which may be unknown, of a block within t.
func checkBlock(t *ir.Type, starts []*ir.Value, sizes []int) error {
	if err := checkMovable(t); err != nil {
		return err
	}
	if !hasRank(t, len(starts)) || len(sizes) != len(starts) {
		return fmt.Errorf("there are %d start indices and %d sizes, want one for each dimension of %v", len(starts), len(sizes), t)
	}
	for d, start := range starts {
		if index := start.Type(); !hasRank(index, 0) || !index.DType().IsInteger() || index.DType() != starts[0].Type().DType() {
			return fmt.Errorf("start index %d has type %v, want integer scalars of one type", d, index)
		}
		if sizes[d] < ir.Dynamic || exceeds(sizes[d], t, d) {
			return fmt.Errorf("size %d does not fit dimension %d of %v", sizes[d], d, t)
		}
	}
	return nil
}

// clampedStarts returns where a block of the given sizes begins in x.
func clampedStarts(x *tensor.Tensor, starts []*tensor.Tensor, sizes []int) []int {
	clamped := make([]int, len(starts))
	for d, start := range starts {
		clamped[d] = int(min(max(kernel.Indices(start)[0], 0), int64(x.Shape()[d]-sizes[d])))
	}
	return clamped
}

func (op *DynamicSliceOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return one(kernel.Slice(in[0], clampedStarts(in[0], in[1:], op.Sizes), nil, op.Sizes))
}

// DynamicUpdateSliceOp gives the operand with a block replaced by Update. The
// start indices are those of a [DynamicSliceOp].
type DynamicUpdateSliceOp struct {
	ir.Operation
	Operand, Update *ir.Value
	StartIndices    []*ir.Value
	Result          *ir.Value `ir:"result"`
}

var _ = ir.Define[DynamicUpdateSliceOp]("mhlo.dynamic_update_slice", ir.Pure).Syntax(signatureSyntax)

// DynamicUpdateSlice returns x with update in place of the block that begins at starts.
func DynamicUpdateSlice(b *builder.Builder, x, update *ir.Value, starts ...*ir.Value) *ir.Value {
	return builder.Create(b, &DynamicUpdateSliceOp{Operand: x, Update: update, StartIndices: starts}).Result
}

func (op *DynamicUpdateSliceOp) Infer() ([]*ir.Type, error) {
	t, update := op.Operand.Type(), op.Update.Type()
	if !update.IsTensor() || t.Elem() != update.Elem() {
		return nil, fmt.Errorf("the update has type %v, want the elements of %v", update, t)
	}
	return []*ir.Type{t}, checkBlock(t, op.StartIndices, dimsOf(update, len(op.StartIndices)))
}

func (op *DynamicUpdateSliceOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return one(kernel.UpdateSlice(in[0], in[1], clampedStarts(in[0], in[2:], in[1].Shape())))
}
