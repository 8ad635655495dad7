package shapes

import (
	"cmp"
	"context"
	"fmt"
	"sort"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/passes/internal/trial"
)

// sizeOperands names the operands whose elements are sizes or offsets, so that a result's
// dimensions grow or shrink with them. An axis is not one.
var sizeOperands = []string{"begin", "end", "size", "multiples", "paddings", "depth", "k", "num", "num_segments", "slice_sizes"}

// loweredTypes returns what lowering op shows of its results, or nil.
func (in *inference) loweredTypes(op ir.Op) []*ir.Type {
	s := sampler{ctx: in.ctx, op: op, operands: in.operands(op), sizes: make([][]int, op.NumOperands())}
	for _, i := range operandsNamed(op, sizeOperands...) {
		if s.operands[i].Value == nil {
			s.sizes[i], _ = in.intsIn(op.OperandAt(i))
		}
	}
	signature := s.signature()
	types, tried := in.lowered[signature]
	if !tried {
		types = s.anyRank()
		in.lowered[signature] = types
	}
	return types
}

// sampler lowers an op with samples in place of the sizes that are not known.
//
// A result's dimension rises or falls with each size, in steps. So it is taken to be
// independent of one if it is the same for the least value that the op accepts, and for
// the greatest or a very large one.
type sampler struct {
	ctx      context.Context
	op       ir.Op
	operands []trial.Operand
	sizes    [][]int // the elements of each size operand that is no constant
}

const (
	// roundSize is the usual sample. It is above the usual windows, and the usual blocks divide it.
	roundSize = 240
	// maxSample keeps a shape of samples countable.
	maxSample = 1 << 20
	// maxUnknowns and maxRank bound the trials for one op.
	maxUnknowns, maxRank = 16, 6
)

// signature returns all that the results depend on.
func (s sampler) signature() string {
	key := ir.AppendTypes(s.op.InherentAttrs().AppendAttr([]byte(s.op.OpName())), ir.TypesOf(s.op.AllResults()))
	for i, operand := range s.operands {
		key = operand.Type.AppendAttr(append(key, ' '))
		if operand.Value != nil && (operand.Type.DType().IsInteger() || operand.Type.Len() == 1) {
			key = operand.Value.AppendAttr(key)
		}
		if s.sizes[i] != nil {
			key = fmt.Append(key, s.sizes[i])
		}
	}
	return string(key)
}

// anyRank also tries each rank for an operand that has none, if it is the only one.
func (s sampler) anyRank() []*ir.Type {
	unranked := func(operand trial.Operand) bool { return !operand.Type.Ranked() }
	i := slices.IndexFunc(s.operands, unranked)
	if i < 0 {
		return s.anySizes()
	}
	if slices.ContainsFunc(s.operands[i+1:], unranked) || !s.operands[i].Type.IsTensor() {
		return trial.Types(s.ctx, s.op, s.operands)
	}
	var agreed []*ir.Type
	for rank := range maxRank + 1 {
		s.operands[i].Type = s.operands[i].Type.WithDims(intlist.Repeat(ir.Dynamic, rank)...)
		types := s.anySizes()
		if agreed == nil && rank == maxRank {
			return nil // higher ranks may fit as well
		}
		agreed = joined(agreed, types)
	}
	return agreed
}

func (s sampler) anySizes() []*ir.Type {
	if types := trial.Types(s.ctx, s.op, s.operands); types != nil {
		return types
	}
	dims, elements := s.unknowns()
	if n := dims + elements; n == 0 || n > maxUnknowns {
		return nil
	}
	round := s.roundSample()
	samples, agreed := s.firstFit(dims, elements, round)
	if agreed == nil {
		return nil
	}
	// Sizes that must be equal can only change together.
	for _, size := range []int{2 * round, 1, 0} {
		varied := slices.Clone(samples)
		for i := range varied {
			if varied[i] == round {
				varied[i] = size
			}
		}
		agreed = joined(agreed, s.try(varied))
	}
	for i, sample := range samples {
		accepts := func(size int) bool {
			if sample == round && !slices.ContainsFunc(agreed, knowsSize) {
				return true // only ranks are left, which a size that may be this large does not decide
			}
			types := s.try(slices.Replace(slices.Clone(samples), i, i+1, size))
			agreed = joined(agreed, types)
			return types != nil
		}
		far := sample + 16*round
		accepts(far - far%max(sample, 1))
		approach(sample, far, accepts)
		approach(sample, 0, accepts)
	}
	for i, t := range agreed {
		agreed[i] = withoutZeros(t)
	}
	return agreed
}

// approach calls accepts with the size nearest to goal in the unbroken range that it
// accepts around start, and with others on the way.
func approach(start, goal int, accepts func(size int) bool) {
	step := cmp.Compare(goal, start)
	if step == 0 || accepts(goal) || !accepts(start+step) {
		return
	}
	sort.Search((goal-start)*step, func(n int) bool { return !accepts(start + n*step) })
}

func knowsSize(t *ir.Type) bool {
	return slices.ContainsFunc(t.Dims(), func(d int) bool { return d != ir.Dynamic })
}

// withoutZeros forgets the empty dimensions, which is what a slice beyond all samples has.
func withoutZeros(t *ir.Type) *ir.Type {
	if !t.Ranked() {
		return t
	}
	dims := slices.Clone(t.Dims())
	for i, size := range dims {
		if size == 0 {
			dims[i] = ir.Dynamic
		}
	}
	return t.WithDims(dims...)
}

// unknowns counts the dimensions and the elements of size operands that need a sample.
func (s sampler) unknowns() (dims, elements int) {
	count := func(list []int, sought int) (n int) {
		for _, size := range list {
			if size == sought {
				n++
			}
		}
		return n
	}
	for i, operand := range s.operands {
		dims, elements = dims+count(operand.Type.Dims(), ir.Dynamic), elements+count(s.sizes[i], unknown)
	}
	return dims, elements
}

// roundSample returns a multiple of [roundSize] that leaves room for the op's constant offsets.
func (s sampler) roundSample() int {
	round := roundSize
	for _, operand := range s.operands {
		if operand.Value != nil && operand.Type.DType().IsInteger() {
			for _, n := range operand.Value.Tensor().Ints() {
				if -maxSample < n && n < maxSample {
					round = max(round, (2*max(n, -n)/roundSize+1)*roundSize)
				}
			}
		}
	}
	return round
}

// firstFit returns samples that the op accepts, with the types that they give. One of the
// dimensions may have to be a size that is known, as a convolution's channels are its filter's.
func (s sampler) firstFit(dims, elements, round int) ([]int, []*ir.Type) {
	known := []int{s.op.NumResults()} // which an Unpack has as a dimension
	for _, operand := range s.operands {
		if operand.Value == nil || !operand.Type.DType().IsInteger() {
			known = append(known, operand.Type.Dims()...)
		}
	}
	slices.Sort(known)
	known = slices.DeleteFunc(slices.Compact(known), func(size int) bool { return size == ir.Dynamic })
	for _, element := range []int{round, 1, 0}[:min(1+2*elements, 3)] {
		samples := append(intlist.Repeat(round, dims), intlist.Repeat(element, elements)...)
		if types := s.try(samples); types != nil {
			return samples, types
		}
	}
	for i := range dims {
		for _, size := range known[:min(len(known), maxUnknowns)] {
			samples := intlist.Repeat(round, dims+elements)
			samples[i] = size
			if types := s.try(samples); types != nil {
				return samples, types
			}
		}
	}
	return nil, nil
}

// try lowers the op with samples for the unknown dimensions, and then for the unknown elements.
func (s sampler) try(samples []int) []*ir.Type {
	fill := func(list []int, gap int) []int {
		list = slices.Clone(list)
		for i := range list {
			if list[i] == gap {
				list[i], samples = samples[0], samples[1:]
			}
		}
		return list
	}
	operands := slices.Clone(s.operands)
	for i, operand := range operands {
		if t := operand.Type; !t.Static() {
			operands[i].Type = t.WithDims(fill(t.Dims(), ir.Dynamic)...)
		}
	}
	for i, sizes := range s.sizes {
		if t := operands[i].Type; sizes != nil {
			operands[i] = trial.Constant(ir.Dense(tensor.FromInts(t.DType(), fill(sizes, unknown), t.Dims()...)))
		}
	}
	return trial.Types(s.ctx, s.op, operands)
}

// joined returns what two lists of types, of which either may be nil, agree on.
func joined(a, b []*ir.Type) []*ir.Type {
	if a == nil {
		return b
	}
	for i, t := range b {
		if either, ok := ir.Join(a[i], t); ok {
			a[i] = either
		}
	}
	return a
}
