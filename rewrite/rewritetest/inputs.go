package rewritetest

import (
	"iter"
	"math"
	"math/rand/v2"
	"strconv"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// maxInputLen bounds the elements of one seeded argument.
const maxInputLen = 1 << 22

// SeededInputs yields the argument lists that are tried for a function type. Some may
// not suit the function, since types do not say which dynamic dimensions must be equal.
func (o Options) SeededInputs(signature *ir.Type) iter.Seq[[]*tensor.Tensor] {
	draws := []draw{positive, signed, signed}
	if o.Exact {
		draws = append(draws, special, special)
	}
	return func(yield func([]*tensor.Tensor) bool) {
		random := rand.New(rand.NewPCG(1, 2))
		for _, size := range sizings(signature) {
			for _, draw := range draws {
				g := generator{random, size, draw}
				if args := g.all(signature.Inputs()); !slices.Contains(args, nil) && !yield(args) {
					return
				}
			}
		}
	}
}

// sizings returns ways to size a dynamic dimension: by its place, so that mixing up
// two shows; all alike; and like each static dimension, with which it may have to agree.
func sizings(signature *ir.Type) []func(axis int) int {
	all, sizes := []func(int) int{func(axis int) int { return 2 + axis }}, []int{3}
	if !slices.ContainsFunc(signature.Inputs(), func(t *ir.Type) bool { return t.IsTensor() && !t.Static() }) {
		return all
	}
	for _, t := range append(slices.Clip(signature.Inputs()), signature.Results()...) {
		sizes = append(sizes, t.Dims()...)
	}
	slices.Sort(sizes)
	for _, size := range slices.Compact(sizes) {
		if size > 0 {
			all = append(all, func(int) int { return size })
		}
	}
	return all
}

// draw returns a number for an element. An integer element takes its whole part.
type draw func(random *rand.Rand) float64

// positive suits logarithms, variances and sizes.
func positive(random *rand.Rand) float64 { return 1 + 2*random.Float64() }

func signed(random *rand.Rand) float64 { return 8*random.Float64() - 4 }

func special(random *rand.Rand) float64 {
	values := [...]float64{0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), math.NaN(), 1, -2.5}
	return values[random.IntN(len(values))]
}

type generator struct {
	random *rand.Rand
	size   func(axis int) int
	draw   draw
}

func (g generator) all(types []*ir.Type) []*tensor.Tensor {
	values := make([]*tensor.Tensor, len(types))
	for i, t := range types {
		values[i] = g.value(t)
	}
	return values
}

// value returns nil for a type that it cannot fill.
func (g generator) value(t *ir.Type) *tensor.Tensor {
	if !t.IsTensor() { // a tuple, or a token, which is an empty one
		members := g.all(t.Members())
		if slices.Contains(members, nil) {
			return nil
		}
		return tensor.Vector(members...)
	}
	dims := slices.Clone(t.Dims())
	if !t.Ranked() {
		dims = []int{ir.Dynamic, ir.Dynamic}
	}
	for axis, size := range dims {
		if size == ir.Dynamic {
			dims[axis] = g.size(axis)
		}
	}
	switch n := t.WithDims(dims...).Len(); {
	case n == ir.Dynamic || n > maxInputLen:
		return nil
	case t.DType() == tensor.String:
		return g.numerals(dims)
	case !t.DType().IsPlain():
		return nil
	}
	dtype := t.DType().Real()
	numbers := make([]float64, tensor.Shape(dims).Len()*t.DType().Size()/dtype.Size())
	for i := range numbers {
		switch numbers[i] = g.draw(g.random); {
		case dtype == tensor.Bool:
			numbers[i] = float64(g.random.IntN(2))
		case dtype.IsInteger() && (math.IsNaN(numbers[i]) || math.IsInf(numbers[i], 0)):
			numbers[i] = -1
		}
	}
	value, _ := tensor.FromBytes(t.DType(), tensor.FromFloats(dtype, numbers, len(numbers)).Bytes(), dims...) // the sizes fit
	return value
}

func (g generator) numerals(dims []int) *tensor.Tensor {
	value := tensor.Zeros(tensor.String, dims...)
	for i := range value.Len() {
		tensor.Data[string](value)[i] = strconv.Itoa(g.random.IntN(100))
	}
	return value
}
