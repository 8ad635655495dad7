package mhlo

import (
	"fmt"
	"math"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// SortOp reorders its inputs together along Dimension, which counts from the end if
// negative. Comparator takes two elements of each input in turn, and says whether
// the first must come before the second. Eval is stable whatever IsStable says.
type SortOp struct {
	ir.Operation
	Inputs     []*ir.Value
	Dimension  int  `ir:"dimension" default:"-1"`
	IsStable   bool `ir:"is_stable,optional"`
	Comparator *ir.Region
	Results    []*ir.Value `ir:"result"`
}

var _ = ir.Define[SortOp]("mhlo.sort", ir.PureIfRegionsAre)

// Sort returns the inputs reordered together along an axis, so that the first rises
// for [LT] and falls for [GT]. Ties keep their order, and floats are in total order.
func Sort(b *builder.Builder, axis int, direction ComparisonDirection, inputs ...*ir.Value) []*ir.Value {
	op := &SortOp{Inputs: inputs, Dimension: axis, IsStable: true}
	if len(inputs) > 0 {
		op.Comparator = b.Region(comparatorTypes(inputs), func(args []*ir.Value) {
			Return(b, CompareTotally(b, args[0], args[1], direction))
		})
	}
	return resultsOf(builder.Create(b, op), len(inputs))
}

func comparatorTypes(inputs []*ir.Value) []*ir.Type {
	var types []*ir.Type
	for _, v := range inputs {
		types = append(types, v.Type().WithDims(), v.Type().WithDims())
	}
	return types
}

func (op *SortOp) Infer() ([]*ir.Type, error) {
	shape, err := commonShape(op.Inputs)
	if err != nil {
		return nil, err
	}
	if rank := shape.Rank(); shape.Ranked() && (op.Dimension < -rank || op.Dimension >= rank) {
		return nil, fmt.Errorf("%v has no dimension %d", shape, op.Dimension)
	}
	return allShapedLike(shape, ir.TypesOf(op.Inputs)), checkPredicate("comparator", op.Comparator, comparatorTypes(op.Inputs))
}

func (op *SortOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	axis := (op.Dimension + in[0].Rank()) % in[0].Rank()
	if keys, descending, ok := sortKeys(env, op.Comparator, in); ok {
		return kernel.SortByKeys(kernel.ThreadsOf(env), keys, descending, in, axis), nil
	}
	return kernel.Sort(lanes(env, op.Comparator), in, axis)
}

// sortKeys returns the keys to sort by if the comparator is key(first) < key(second),
// or the same with >, for some elementwise function key.
func sortKeys(env *ir.Env, comparator *ir.Region, in []*tensor.Tensor) (keys *tensor.Tensor, descending, ok bool) {
	p, ok := vectorize(env, comparator)
	if !ok || len(p.steps) == 0 {
		return nil, false, false
	}
	last := p.steps[len(p.steps)-1]
	compare, ok := last.op.(*CompareOp)
	if !ok || last.result != p.results[0] || compare.Direction != LT && compare.Direction != GT || elementsOf(compare.LHS.Type())&(complexes|quantized) != 0 {
		return nil, false, false
	}
	const first, second = 1, 2
	var args []*tensor.Tensor
	reads := make([]uint8, len(p.scalars)) // by slot
	for i, x := range in {
		args, reads[2*i], reads[2*i+1] = append(args, x, x), first, second
	}
	for _, step := range p.steps {
		for _, slot := range step.operands {
			reads[step.result] |= reads[slot]
		}
	}
	if reads[last.operands[0]] != first || reads[last.operands[1]] != second {
		return nil, false, false
	}
	p.steps, p.results = p.steps[:len(p.steps)-1], last.operands
	sides, err := p.run(args...)
	if err != nil || !sides[0].Identical(sides[1]) {
		return nil, false, false
	}
	if keys = sides[0]; compare.Type == CompareTotalOrder {
		keys = kernel.TotalOrder(keys)
	}
	return keys, compare.Direction == GT, true
}

// TopKOp yields the K largest, or else smallest, elements along the last dimension,
// best first, and their indices. Ties keep their order, and floats are in total order.
type TopKOp struct {
	ir.Operation
	Operand         *ir.Value
	K               int       `ir:"k"`
	Largest         bool      `ir:"largest" default:"true"`
	Values, Indices *ir.Value `ir:"result"`
}

var _ = ir.Define[TopKOp]("mhlo.topk", ir.Pure).
	Syntax("($operand, k = $k[[, largest = $largest]]) #attrs : #type(operand) -> (#types(results))")

// TopK returns the k largest elements along x's last dimension and their indices, as i32.
func TopK(b *builder.Builder, x *ir.Value, k int) (values, indices *ir.Value) {
	op := builder.Create(b, &TopKOp{Operand: x, K: k, Largest: true})
	return op.Values, op.Indices
}

func (op *TopKOp) Infer() ([]*ir.Type, error) {
	t := op.Operand.Type()
	if err := (anyElement &^ complexes).check("the operand", t); err != nil {
		return nil, err
	}
	last := t.Rank() - 1
	if t.Rank() == 0 || op.K < 0 || t.Ranked() && exceeds(op.K, t, last) || t.Dim(last) > math.MaxInt32 {
		return nil, fmt.Errorf("the last dimension of %v must have from %d to 2³¹-1 elements", t, op.K)
	}
	t = withDim(t, last, op.K)
	return []*ir.Type{t, t.WithDType(tensor.I32)}, nil
}

func (op *TopKOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	values, indices := kernel.TopK(kernel.ThreadsOf(env), in[0], op.K, op.Largest)
	return []*tensor.Tensor{values, indices}, nil
}
