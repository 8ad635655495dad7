package mhlo

import (
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// RaggedDotOp is a [DotGeneralOp] with one dimension of LHS cut into groups, whose
// sizes run along the last dimension of GroupSizes. If that is a free dimension,
// each group meets its own slice along the group dimension of RHS. If it is
// contracted, each group gives its own slice of the result, along a new first dimension.
type RaggedDotOp struct {
	ir.Operation
	LHS, RHS, GroupSizes *ir.Value
	Dimensions           RaggedDotDimensionNumbers `ir:"ragged_dot_dimension_numbers"`
	Precision            []Precision               `ir:"precision_config,optional"`
	Result               *ir.Value                 `ir:"result"`
}

var _ = ir.Define[RaggedDotOp]("mhlo.ragged_dot", ir.Pure)

func (op *RaggedDotOp) Infer() ([]*ir.Type, error) {
	if err := checkPrecision(op.Precision); err != nil {
		return nil, err
	}
	return oneOrError(op.Dimensions.ResultType(op.LHS.Type(), op.RHS.Type(), op.GroupSizes.Type(), productElem(op)))
}

func (op *RaggedDotOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	r, d := op.Dimensions, op.Dimensions.Dot
	if slices.Contains(d.LHSBatching, r.LHSRagged[0]) { // each batch stands alone, whatever its group
		return d.eval(op, in)
	}
	if err := checkRunnable(op); err != nil {
		return nil, err
	}
	groups := kernel.Ragged{Sizes: in[2], Axis: r.LHSRagged[0], GroupAxis: itemOr(r.RHSGroup, 0, -1)}
	if in[2].Rank() > 1 {
		groups.Outer = r.outerAxes(in[0].Rank())
	}
	lhs, rhs := factor(in[0], d.LHSBatching, d.LHSContracting), factor(in[1], d.RHSBatching, d.RHSContracting)
	return one(groups.Dot(in[0], in[1], lhs, rhs, productElem(op).DType()))
}

// outerAxes returns the dimensions of LHS that come before the ragged one. The
// group sizes may vary along them.
func (r RaggedDotDimensionNumbers) outerAxes(rank int) []int {
	d, ragged := r.Dot, r.LHSRagged[0]
	outer := append(slices.Clip(d.LHSBatching), intlist.Others(rank, d.LHSBatching, d.LHSContracting)...)
	if slices.Contains(d.LHSContracting, ragged) {
		outer = append(slices.Clip(d.LHSBatching), d.LHSContracting...)
	}
	return outer[:slices.Index(outer, ragged)]
}

// ResultType checks the operand types of a ragged product with these dimensions,
// and returns the type of its result, with the given elements.
func (r RaggedDotDimensionNumbers) ResultType(lhs, rhs, groupSizes, elem *ir.Type) (*ir.Type, error) {
	d := r.Dot
	t, err := d.resultType(lhs, rhs, elem)
	switch {
	case err != nil:
		return nil, err
	case len(r.LHSRagged) != 1 || !areAxes(r.LHSRagged, lhs.Rank()):
		return nil, fmt.Errorf("ragged dimensions %v must be one dimension of %v", r.LHSRagged, lhs)
	case !areAxes(append(append(slices.Clip(r.RHSGroup), d.RHSBatching...), d.RHSContracting...), rhs.Rank()):
		return nil, fmt.Errorf("group dimensions %v must be free dimensions of %v", r.RHSGroup, rhs)
	case !t.Ranked():
		return t, nil
	}
	ragged, groups := r.LHSRagged[0], groupSizes.Dim(groupSizes.Rank()-1)
	free, contracted := intlist.Others(lhs.Rank(), d.LHSBatching, d.LHSContracting), slices.Contains(d.LHSContracting, ragged)
	if isFree := slices.Contains(free, ragged); len(r.RHSGroup) > 1 || isFree != (len(r.RHSGroup) == 1) {
		return nil, fmt.Errorf("group dimensions %v must be one if the ragged dimension is free, and else none", r.RHSGroup)
	} else if isFree && !dimsAgree(rhs.Dim(r.RHSGroup[0]), groups) {
		return nil, fmt.Errorf("dimension %d of %v must count the %d groups", r.RHSGroup[0], rhs, groups)
	}
	want := groupSizes.WithDims(append(pickDims(lhs, r.outerAxes(lhs.Rank())), groups)...)
	if !groupSizes.DType().IsInteger() || groupSizes.Rank() != 1 && !shapesAgree(groupSizes, want) {
		return nil, fmt.Errorf("the group sizes have type %v, want integers in a vector or in the shape %v", groupSizes, want.Dims())
	}
	dims := slices.Clone(t.Dims()[:len(d.LHSBatching)+len(free)])
	if contracted {
		dims = slices.Insert(dims, 0, groups)
	}
	return t.WithDims(append(dims, pickDims(rhs, intlist.Others(rhs.Rank(), d.RHSBatching, d.RHSContracting, r.RHSGroup))...)...), nil
}
