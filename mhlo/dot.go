package mhlo

import (
	"errors"
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/dialect/quant"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// DotGeneralOp sums products over the contracting dimensions, separately for each
// index of the batching ones. The result has the batching dimensions, then the
// other ones of LHS, then those of RHS. Its elements are those of LHS, unless the
// op is given another result type to accumulate in.
type DotGeneralOp struct {
	ir.Operation
	LHS, RHS   *ir.Value
	Dimensions DotDimensionNumbers `ir:"dot_dimension_numbers"`
	Precision  []Precision         `ir:"precision_config,optional"`
	Algorithm  DotAlgorithm        `ir:"algorithm,optional"`
	Result     *ir.Value           `ir:"result"`
}

var _ = ir.Define[DotGeneralOp]("mhlo.dot_general", ir.Pure).
	SyntaxIn(StableHLO, "$lhs, $rhs, #dims(dot_dimension_numbers)[[, precision = $precision_config]][[, algorithm = $algorithm]] #attrs : #signature", dotSyntax)

// DotGeneral returns the product of lhs and rhs over the given dimensions.
func DotGeneral(b *builder.Builder, lhs, rhs *ir.Value, dimensions DotDimensionNumbers) *ir.Value {
	return builder.Create(b, &DotGeneralOp{LHS: lhs, RHS: rhs, Dimensions: dimensions}).Result
}

// MatMul returns the product of the matrices in the last two dimensions of lhs
// and rhs. Either both have the same leading dimensions, or rhs is one matrix or
// vector for all of lhs.
func MatMul(b *builder.Builder, lhs, rhs *ir.Value) *ir.Value {
	left, right := lhs.Type().Rank(), rhs.Type().Rank()
	if min(left, right) < 1 || right > 2 && left != right {
		b.Errorf("mhlo.dot_general: %v and %v are not matrices with the same leading dimensions", lhs.Type(), rhs.Type())
		return nil
	}
	batch := intlist.Others(right - 2)
	return DotGeneral(b, lhs, rhs, DotDimensionNumbers{batch, batch, []int{left - 1}, []int{len(batch)}})
}

func (op *DotGeneralOp) Infer() ([]*ir.Type, error) {
	if err := checkPrecision(op.Precision); err != nil {
		return nil, err
	}
	if err := op.Algorithm.check(op.Precision); err != nil {
		return nil, err
	}
	if err := checkQuantizedProduct(op); err != nil {
		return nil, err
	}
	if weights, ok := quant.Of(op.RHS.Type()); ok && slices.Contains(op.Dimensions.RHSContracting, weights.Axis) {
		return nil, fmt.Errorf("%v must not be quantized along a contracting dimension", op.RHS.Type())
	}
	t, err := op.Dimensions.resultType(op.LHS.Type(), op.RHS.Type(), productElem(op))
	return []*ir.Type{t}, err
}

func (op *DotGeneralOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return op.Dimensions.eval(op, in)
}

// productElem returns the element type of a product: its result's, if it has one
// yet, and else its first operand's.
func productElem(op ir.Op) *ir.Type {
	if op.NumResults() > 0 {
		return op.ResultAt(0).Type().Elem()
	}
	return op.OperandAt(0).Type().Elem()
}

func checkPrecision(precision []Precision) error {
	if len(precision) > 2 {
		return fmt.Errorf("precision %v must have at most an entry for each operand", precision)
	}
	return nil
}

func (d DotAlgorithm) check(precision []Precision) error {
	switch types := []*ir.Type{d.LHSPrecisionType, d.RHSPrecisionType, d.AccumulationType}; {
	case d == DotAlgorithm{}:
		return nil
	case slices.ContainsFunc(types, func(t *ir.Type) bool { return t == nil || t.DType().IsInteger() }):
		return errors.New("an algorithm must name the float types of both operands and of the sums")
	case min(d.LHSComponentCount, d.RHSComponentCount, d.NumPrimitiveOperations) < 1:
		return fmt.Errorf("the counts in %s must be positive", ir.AttrString(d))
	case slices.ContainsFunc(precision, func(p Precision) bool { return p != PrecisionDefault }):
		return fmt.Errorf("precision %v must be DEFAULT when there is an algorithm", precision)
	}
	return nil
}

func (d DotDimensionNumbers) resultType(lhs, rhs, elem *ir.Type) (*ir.Type, error) {
	left := append(slices.Clip(d.LHSBatching), d.LHSContracting...)
	right := append(slices.Clip(d.RHSBatching), d.RHSContracting...)
	switch {
	case !lhs.IsTensor() || !rhs.IsTensor():
		return nil, fmt.Errorf("%v and %v must be tensors", lhs, rhs)
	case len(d.LHSBatching) != len(d.RHSBatching) || len(left) != len(right):
		return nil, fmt.Errorf("%s must name as many batching and contracting dimensions on each side", ir.AttrString(d))
	case !areAxes(left, lhs.Rank()):
		return nil, fmt.Errorf("batching and contracting dimensions %v must be distinct dimensions of %v", left, lhs)
	case !areAxes(right, rhs.Rank()):
		return nil, fmt.Errorf("batching and contracting dimensions %v must be distinct dimensions of %v", right, rhs)
	}
	dims := make([]int, len(left))
	for i := range dims {
		var ok bool
		if dims[i], ok = ir.MeetDim(lhs.Dim(left[i]), rhs.Dim(right[i])); !ok {
			return nil, fmt.Errorf("dimension %d of %v and dimension %d of %v must have the same size", left[i], lhs, right[i], rhs)
		}
	}
	if !lhs.Ranked() || !rhs.Ranked() {
		return ir.UnrankedOf(elem), nil
	}
	dims = append(dims[:len(d.LHSBatching)], pickDims(lhs, intlist.Others(lhs.Rank(), left))...)
	return countable(ir.TensorOf(elem, append(dims, pickDims(rhs, intlist.Others(rhs.Rank(), right))...)...))
}

func (d DotDimensionNumbers) eval(op ir.Op, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if err := checkRunnable(op); err != nil {
		return nil, err
	}
	lhs, rhs := factor(in[0], d.LHSBatching, d.LHSContracting), factor(in[1], d.RHSBatching, d.RHSContracting)
	dtype := productElem(op).DType()
	return one(kernel.Dot(lhs, rhs, dtype).Apply(dtype, in...))
}

func factor(x *tensor.Tensor, batch, contracted []int) kernel.Factor {
	return kernel.Factor{Shape: x.Shape(), Batch: batch, Contracted: contracted}
}

// DotOp is the product of two vectors or matrices, or one of each.
type DotOp struct {
	ir.Operation
	LHS, RHS  *ir.Value
	Precision []Precision `ir:"precision_config,optional"`
	Result    *ir.Value   `ir:"result"`
}

var _ = ir.Define[DotOp]("mhlo.dot", ir.Pure).
	SyntaxIn(StableHLO, "$lhs, $rhs[[, precision = $precision_config]] #attrs : #signature")

// Dot returns the sums of products over the last dimension of lhs and the first of rhs.
func Dot(b *builder.Builder, lhs, rhs *ir.Value) *ir.Value {
	return builder.Create(b, &DotOp{LHS: lhs, RHS: rhs}).Result
}

// DotDimensions returns the dimensions with which a [DotGeneralOp] means the same
// as a [DotOp] whose LHS has the given rank.
func DotDimensions(lhsRank int) DotDimensionNumbers {
	return DotDimensionNumbers{LHSContracting: []int{lhsRank - 1}, RHSContracting: []int{0}}
}

func (op *DotOp) Infer() ([]*ir.Type, error) {
	lhs, rhs := op.LHS.Type(), op.RHS.Type()
	if lhs.Rank() == 0 || rhs.Rank() == 0 || max(lhs.Rank(), rhs.Rank()) > 2 {
		return nil, fmt.Errorf("%v and %v must be vectors or matrices", lhs, rhs)
	}
	if err := checkPrecision(op.Precision); err != nil {
		return nil, err
	}
	t, err := DotDimensions(max(lhs.Rank(), 1)).resultType(lhs, rhs, productElem(op))
	return []*ir.Type{t}, err
}

func (op *DotOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return DotDimensions(in[0].Rank()).eval(op, in)
}
