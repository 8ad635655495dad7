package optimize

import (
	"math"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/executor/internal/fuse"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// A search for the constant items that have the largest products with a query is bound by
// reading them. Screening reads a copy with a byte for each element instead, which gives an
// upper bound of each product. Only the items whose bounds reach the k-th best product are
// then multiplied out, from their own f32 elements, so the result loses nothing.

const (
	levels = 127 // a code is a whole number of these parts of its item's largest element
	bias   = 128 // and is stored plus this, as unsigned bytes take fewer instructions to read
)

// screen returns op's results by screening, or nil if it is not such a search or too small to gain.
func screen(b *builder.Builder, op *mhlo.TopKOp) []*ir.Value {
	s, ok := searchOf(op)
	if !ok {
		return nil
	}
	queries, offsets := mhlo.Reshape(b, s.queries, s.rows, s.width), s.addends(b)
	bounds := s.bounds(b, queries)
	bounds = mhlo.Add(b, bounds, mhlo.BroadcastLike(b, offsets, bounds, intlist.Span(0, offsets.Type().Rank())...))
	bounds = mhlo.Select(b, mhlo.Compare(b, bounds, bounds, mhlo.EQ), bounds, mhlo.FullLike(b, bounds, math.Inf(1)))
	keys, maxima, span := withBlockMaxima(b, ordered(b, mhlo.BitcastConvert(b, bounds, tensor.I32)), op.K)
	best := builder.Create(b, &rescoreOp{Bounds: keys, Maxima: maxima, Queries: queries, Items: s.items, Offsets: offsets, Span: span, Across: s.across},
		op.Indices.Type(), op.Indices.Type())
	return []*ir.Value{mhlo.BitcastConvert(b, ordered(b, best.Best), tensor.F32), best.Places}
}

// search is the product that a top-k is taken of.
type search struct {
	queries, items     *ir.Value
	offsets            *ir.Value // added to the products, or nil
	across             int       // the dimension of items that is summed over
	rows, count, width int
}

func searchOf(op *mhlo.TopKOp) (search, bool) {
	// More queries share the reading, and are bound by arithmetic.
	const mostRows, fewestElements, widest, spareCandidates = 2, 1 << 20, 4096, 8
	var offsets *ir.Value
	scores := unreshaped(op.Operand)
	if sum, ok := scores.Def().(*mhlo.AddOp); ok && scores.HasOneUse() {
		scores, offsets = unreshaped(sum.LHS), sum.RHS
	}
	dot, ok := scores.Def().(*mhlo.DotGeneralOp)
	if !ok || !op.Largest || op.K == 0 || !scores.HasOneUse() || !isSingles(dot) || len(dot.Dimensions.LHSBatching) > 0 || len(dot.Dimensions.LHSContracting) != 1 {
		return search{}, false
	}
	s, along := search{offsets: offsets, queries: dot.LHS, items: dot.RHS, across: dot.Dimensions.RHSContracting[0]}, dot.Dimensions.LHSContracting[0]
	s.width = dimsOf(s.items)[s.across]
	if dot.RHS.Type().Len() == s.width { // one query, on the right
		s.queries, s.items, s.across, along = dot.RHS, dot.LHS, along, s.across
	}
	s.rows, s.count = s.queries.Type().Len()/s.width, s.items.Type().Len()/s.width
	items, constant := ir.DenseValue(s.items)
	if !constant || items.Type().Rank() != 2 || s.rows > 1 && along != s.queries.Type().Rank()-1 {
		return search{}, false
	}
	_, splat := items.Splat()
	return s, !splat && s.count == dimsOf(op.Operand)[op.Operand.Type().Rank()-1] && s.rows <= mostRows && s.width <= widest &&
		items.Type().Len() >= fewestElements && op.K*spareCandidates*itemsForEachCandidate <= s.count
}

// unreshaped returns what v is the only reshape of, or else v.
func unreshaped(v *ir.Value) *ir.Value {
	if reshape, ok := v.Def().(*mhlo.ReshapeOp); ok && v.HasOneUse() {
		return reshape.Operand
	}
	return v
}

// addends returns the offsets by query and item, or one number that serves for all.
func (s search) addends(b *builder.Builder) *ir.Value {
	if s.offsets == nil {
		return mhlo.Constant(b, tensor.Scalar(float32(math.Copysign(0, -1))))
	}
	if constant, ok := ir.DenseValue(s.offsets); ok {
		if one, ok := constant.Splat(); ok {
			return mhlo.Reshape(b, mhlo.Constant(b, one))
		}
	}
	return mhlo.Reshape(b, s.offsets, s.rows, s.count)
}

// quantized returns the size of each item, which is that of its largest element, and its codes.
// Both are made when the plan is loaded.
func (s search) quantized(b *builder.Builder) (sizes, codes *ir.Value) {
	const least = 0x1p-100 // keeps its inverse finite
	items := fuse.InMemory(b, s.items)
	sizes = mhlo.ReduceMax(b, mhlo.Abs(b, items), s.across)
	sizes = fuse.InMemory(b, mhlo.Maximum(b, sizes, mhlo.FullLike(b, sizes, least)))
	codes = mhlo.Multiply(b, items, mhlo.BroadcastLike(b, mhlo.Divide(b, mhlo.FullLike(b, sizes, levels), sizes), items, 1-s.across))
	codes = mhlo.Add(b, mhlo.RoundNearestEven(b, codes), mhlo.FullLike(b, codes, bias))
	return sizes, fuse.InMemory(b, mhlo.Convert(b, codes, tensor.U8))
}

// bounds returns, for each query and item, a number that their product does not exceed.
// It is infinite where nothing is known.
func (s search) bounds(b *builder.Builder, queries *ir.Value) *ir.Value {
	sizes, codes := s.quantized(b)
	if s.across == 0 {
		codes = mhlo.Transpose(b, codes, 1, 0)
	}
	q := fuse.InMemory(b, mhlo.Multiply(b, queries, mhlo.FullLike(b, queries, 1./levels)))
	all := []int{s.rows, s.count, s.width}
	sums := mhlo.ReduceSum(b, mhlo.Multiply(b, mhlo.BroadcastInDim(b, q, all, 0, 2), mhlo.Convert(b, mhlo.BroadcastInDim(b, codes, all, 1, 2), tensor.F32)), 2)

	// A code is within a half of its element. Each of the sums here may be off by 2⁻²⁴ of its terms'
	// sizes for each term, and what underflows is less than the least normal number.
	const underflow = 0x1p-126
	doubt := 0.5 + float64(s.width+8)*(levels+2*bias+1)*0x1p-24
	slack := mhlo.Subtract(b, mhlo.Multiply(b, mhlo.Abs(b, q), mhlo.FullLike(b, q, doubt)), mhlo.Multiply(b, q, mhlo.FullLike(b, q, bias)))
	slack = mhlo.ReduceSum(b, slack, 1)
	slack = fuse.InMemory(b, mhlo.Add(b, slack, mhlo.FullLike(b, slack, underflow)))
	bounds := mhlo.Multiply(b, mhlo.Add(b, sums, mhlo.BroadcastLike(b, slack, sums, 0)), mhlo.BroadcastLike(b, sizes, sums, 1))
	return mhlo.Select(b, mhlo.IsFinite(b, bounds), bounds, mhlo.FullLike(b, bounds, math.Inf(1)))
}
