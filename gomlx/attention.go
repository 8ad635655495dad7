package gomlx

import (
	"cmp"
	"fmt"
	"math"

	"github.com/gomlx/compute"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// The axes of attention scores.
const (
	batchAxis = iota
	headAxis
	queryAxis
	keyAxis
)

func (f *function) FusedScaledDotProductAttention(query, key, val value, layout compute.AttentionAxesLayout,
	config *compute.ScaledDotProductAttentionConfig,
) (value, []value, error) {
	b, given := f.b, f.use(query)
	if config == nil {
		config = &compute.ScaledDotProductAttentionConfig{}
	}
	// This permutation leads from the layout to heads first, and back.
	order := []int{0, layout.HeadsAxis(), layout.SeqAxis(), 3}
	headsFirst := func(x value) *ir.Value { return mhlo.Transpose(b, widen(b, f.use(x)), order...) }
	q, k, v := headsFirst(query), headsFirst(key), headsFirst(val)
	if heads, shared := q.Type().Dim(headAxis), k.Type().Dim(headAxis); min(heads, shared) < 1 || heads%shared != 0 {
		b.Errorf("tfir: the heads of the query %v must be a fixed multiple of those of the key %v", q.Type(), k.Type())
	}
	if b.Err() != nil {
		return nil, nil, f.takeErr()
	}

	scores := scale(b, f.productByHead(q, k, 3), cmp.Or(config.Scale, 1/math.Sqrt(float64(q.Type().Dim(3)))))
	scores = f.maskScores(scores, config, order)
	// A query that may see no key gives zeros.
	peak := mhlo.Reduce(b, scores, scalarLike(b, scores, -math.MaxFloat32), mhlo.Maximum, keyAxis)
	weights, total := exponentials(b, scores, peak, keyAxis)
	total = mhlo.Select(b, mhlo.Compare(b, total, mhlo.FullLike(b, total, 0), mhlo.EQ), mhlo.FullLike(b, total, 1), total)
	mixed := f.productByHead(weights, v, 2)
	mixed = mhlo.Divide(b, mixed, mhlo.BroadcastBack(b, total, mixed, 3))
	output, err := f.resultLike(convertLike(b, mhlo.Transpose(b, mixed, order...), given), given)
	return output, nil, err
}

// productByHead contracts the last axis of x with an axis of y, for each example and
// head. Where y has fewer heads, each serves a run of those of x.
func (f *function) productByHead(x, y *ir.Value, axis int) *ir.Value {
	size := func(axis int) mhlo.Size { return mhlo.SizeOf(x, axis) }
	shared := y.Type().Dim(headAxis)
	grouped := mhlo.ReshapeTo(f.b, x, size(batchAxis), mhlo.Fixed(shared), mhlo.Fixed(size(headAxis).Dim()/max(shared, 1)), size(queryAxis), size(3))
	product := mhlo.DotGeneral(f.b, grouped, y, mhlo.DotDimensionNumbers{
		LHSBatching: []int{0, 1}, RHSBatching: []int{0, 1}, LHSContracting: []int{4}, RHSContracting: []int{axis},
	})
	return mhlo.ReshapeTo(f.b, product, size(batchAxis), size(headAxis), size(queryAxis), mhlo.SizeOf(product, 4))
}

// maskScores adds the bias, and lowers to -Inf the scores of what a query may not see.
// The axes of a mask of rank 4 are in the given order.
func (f *function) maskScores(scores *ir.Value, config *compute.ScaledDotProductAttentionConfig, order []int) *ir.Value {
	b := f.b
	scores = f.addBias(scores, config.Bias)
	spread := func(x *ir.Value, axes ...int) *ir.Value { return mhlo.BroadcastLike(b, x, scores, axes...) }
	index := func(axis int) *ir.Value { return mhlo.IotaOf(b, tensor.I32, mhlo.SizesOf(scores), axis) }
	keep := func(visible *ir.Value) {
		scores = mhlo.Select(b, visible, scores, mhlo.FullLike(b, scores, math.Inf(-1)))
	}
	keepWithin := func(lengths value, axis int) {
		if lengths != nil {
			keep(mhlo.Compare(b, index(axis), spread(mhlo.Convert(b, f.use(lengths), tensor.I32), batchAxis), mhlo.LT))
		}
	}

	if config.Mask != nil {
		mask := f.use(config.Mask)
		axes := map[int][]int{1: {keyAxis}, 2: {queryAxis, keyAxis}, 3: {batchAxis, queryAxis, keyAxis}, 4: order}[mask.Type().Rank()]
		if mask.Type().DType() == tensor.Bool {
			keep(spread(mask, axes...))
		} else {
			scores = mhlo.Add(b, scores, spread(convertLike(b, mask, scores), axes...))
		}
	}
	if config.Causal {
		keep(mhlo.Compare(b, index(keyAxis), index(queryAxis), mhlo.LE))
	}
	keepWithin(config.QuerySeqLen, queryAxis)
	keepWithin(config.KeyValueSeqLen, keyAxis)
	return scores
}

// FusedScaledDotProductAttentionVJP is left to GoMLX, which then differentiates plain
// ops. That also gives a learned bias its gradient, which this method cannot return.
func (*function) FusedScaledDotProductAttentionVJP(_, _, _ value, _ compute.AttentionAxesLayout, _ *compute.ScaledDotProductAttentionConfig,
	_ value, _ []value, _ value,
) (_, _, _ value, _ error) {
	return nil, nil, nil, fmt.Errorf("tfir: the fused gradient of attention: %w", compute.ErrNotImplemented)
}
