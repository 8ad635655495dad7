package optimize

import (
	"math"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/executor/internal/fuse"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// Winograd's method convolves a tile at a time. Along each dimension, a tile of m results
// under a filter of r taps is interpolated from m + r - 1 products, rather than summed
// from m·r. The sums over features are then ordinary matrix products, one for each point.

// ordinary bounds the numbers that the method is used on. An infinity or a NaN would
// spread to its whole tile, and no sum of products of smaller numbers overflows.
const ordinary = 0x1p40

// winograd returns op's result by fewer multiplications, or nil if that gains too little.
func winograd(b *builder.Builder, op *mhlo.ConvolutionOp) *ir.Value {
	l, ok := layerOf(op)
	if !ok {
		return nil
	}
	tile := l.bestTile()
	if tile == nil || slices.ContainsFunc(tensor.Data[float32](l.weights.Stored()), func(w float32) bool { return !(-ordinary < w && w < ordinary) }) {
		return nil
	}
	rank, numbers := len(tile), op.Dimensions
	counts, points, covered := l.tiles(tile), l.points(tile), make([]int, rank)
	extra := make([]int, rank+2)
	for d := range tile {
		covered[d] = counts[d] * tile[d]
		extra[1+d] = covered[d] - l.size[d]
	}
	image := padEnd(b, op.LHS, extra)
	checked := image
	if pad, ok := image.Def().(*mhlo.PadOp); ok && pad.Operand == op.LHS { // other convolutions of it then share the check
		checked = op.LHS
	}
	fuse.Assume(b, mhlo.Compare(b, mhlo.Abs(b, checked), mhlo.FullLike(b, checked, ordinary), mhlo.LT))

	// Each row of tiles has its points together, so that a thread keeps to its own rows
	// throughout. A few tiles are better taken as one row, which a product covers at once.
	const fewTiles = 32
	strides, tiles := tensor.Shape(dimsOf(image)).Strides(), join([]int{l.batch}, counts)
	tileStrides, at := slices.Clone(strides[:1+rank]), rank // at is the first dimension of the points
	for d := range tile {
		tileStrides[1+d] *= tile[d]
	}
	if tensor.Shape(tiles).Len() < fewTiles {
		at = 0
	}
	around := func(ofTiles, ofPoints []int, ofFeatures int) []int {
		return join(ofTiles[:at], ofPoints, ofTiles[at:], []int{ofFeatures})
	}
	x := builder.Create(b, &fuse.ViewOp{Operand: image, Dims: around(tiles, points, l.in), Strides: around(tileStrides, strides[1:1+rank], 1)}).Result
	w := op.RHS
	if order := join(numbers.KernelSpatial, []int{numbers.KernelInputFeature, numbers.KernelOutputFeature}); !slices.IsSorted(order) {
		w = mhlo.Transpose(b, w, order...) // which is folded into a copy
	}
	transforms := make([]transform, rank)
	for d := range tile {
		transforms[d] = newTransform(tile[d], l.taps[d])
		x, w = mix(b, x, at+d, transforms[d].image), mix(b, w, d, transforms[d].filter)
	}
	y := mhlo.DotGeneral(b, x, w, mhlo.DotDimensionNumbers{
		LHSBatching: intlist.Span(at, at+rank), LHSContracting: []int{2*rank + 1}, RHSBatching: intlist.Span(0, rank), RHSContracting: []int{rank},
	})
	y = mhlo.Transpose(b, y, around(intlist.Span(rank, 2*rank+1), intlist.Span(0, rank), 2*rank+1)...)
	y = fuse.InMemory(b, y)

	ofTiles := intlist.Others(2*rank+1, intlist.Span(at, at+rank))
	order := ofTiles[:1:1]
	for d := range tile {
		y, order = mix(b, y, at+d, transforms[d].result), append(order, ofTiles[1+d], at+d)
	}
	y = mhlo.Reshape(b, mhlo.Transpose(b, y, append(order, 2*rank+1)...), join([]int{l.batch}, covered, []int{l.out})...)
	return mhlo.Slice(b, y, make([]int, rank+2), dimsOf(op.Result), intlist.Repeat(1, rank+2))
}

func join(lists ...[]int) []int {
	var all []int
	for _, list := range lists {
		all = append(all, list...)
	}
	return all
}

// padEnd returns x with so many more zeros at the end of each dimension.
func padEnd(b *builder.Builder, x *ir.Value, extra []int) *ir.Value {
	if slices.Max(extra) == 0 {
		return x
	}
	if pad, ok := x.Def().(*mhlo.PadOp); ok && x.HasOneUse() { // only results that are cut off see its value
		for d := range extra {
			extra[d] += pad.High[d]
		}
		return mhlo.Pad(b, pad.Operand, pad.PaddingValue, pad.Low, extra, pad.Interior)
	}
	none := make([]int, len(extra))
	return mhlo.Pad(b, x, mhlo.Full(b, x.Type().WithDims(), 0), none, extra, none)
}

func mix(b *builder.Builder, x *ir.Value, dimension int, m matrix) *ir.Value {
	if len(m) == 1 && len(m[0]) == 1 {
		return x
	}
	var elements []float64
	for _, row := range m {
		elements = append(elements, row...)
	}
	weights := ir.Dense(tensor.FromFloats(tensor.F32, elements, len(m), len(m[0])))
	return builder.Create(b, &fuse.MixOp{Operand: x, Dimension: dimension, Matrix: weights}).Result
}

// layer is the sizes of a convolution that the method applies to.
type layer struct {
	batch, in, out int
	size, taps     []int // of the result and the filter, by spatial dimension
	weights        *ir.DenseAttr
}

// layerOf accepts a dense convolution by constant weights, in one or two dimensions,
// with features innermost and neither strides nor dilation.
func layerOf(op *mhlo.ConvolutionOp) (layer, bool) {
	weights, constant := ir.DenseValue(op.RHS)
	numbers, rank := op.Dimensions, len(op.Dimensions.InputSpatial)
	if !constant || !isSingles(op) || op.FeatureGroupCount != 1 || rank < 1 || rank > 2 {
		return layer{}, false
	}
	usual := intlist.Span(0, rank+2)
	if !slices.Equal(join([]int{numbers.InputBatch}, numbers.InputSpatial, []int{numbers.InputFeature}), usual) ||
		!slices.Equal(join([]int{numbers.OutputBatch}, numbers.OutputSpatial, []int{numbers.OutputFeature}), usual) {
		return layer{}, false
	}
	dims := dimsOf(op.Result)
	l := layer{batch: dims[0], in: dimsOf(op.LHS)[rank+1], out: dims[rank+1], size: dims[1 : rank+1], weights: weights}
	for _, w := range op.Window() {
		if l.taps = append(l.taps, w.Size); w.Stride != 1 || w.WindowDilation != 1 || w.Reversed {
			return layer{}, false
		}
	}
	const fewestFeatures = 16
	return l, min(l.in, l.out) >= fewestFeatures
}

// tiles returns how many tiles cover each dimension of the result.
func (l layer) tiles(tile []int) []int {
	counts := make([]int, len(tile))
	for d, m := range tile {
		counts[d] = (l.size[d] + m - 1) / m
	}
	return counts
}

// points returns how many products a tile takes along each dimension.
func (l layer) points(tile []int) []int {
	points := make([]int, len(tile))
	for d, m := range tile {
		points[d] = m + l.taps[d] - 1
	}
	return points
}

// bestTile returns the size of the tile that is expected to be fastest, or nil if none
// clearly beats the direct convolution.
func (l layer) bestTile() []int {
	// Rounding errors grow quickly with the points, and multiply across dimensions.
	const mostPoints, mostInAll = 8, 36
	var best []int
	least := 0.8 * l.cycles(intlist.Repeat(1, len(l.taps)), 0)
	var try func(tile []int)
	try = func(tile []int) {
		if d := len(tile); d < len(l.taps) {
			for m := 1; m+l.taps[d]-1 <= mostPoints && (m == 1 || l.taps[d] > 1); m++ {
				try(append(tile, m))
			}
			return
		}
		const transformCycles = 0.6 // for each element of a transformed image or result
		if cycles := l.cycles(tile, transformCycles); cycles < least && tensor.Shape(l.points(tile)).Len() <= mostInAll {
			best, least = slices.Clone(tile), cycles
		}
	}
	try(nil)
	return best
}

// cycles estimates the time of the products, which is bound by arithmetic or by the
// reading of their weights, and of the transforms. It is infinite if they need too much memory.
func (l layer) cycles(tile []int, transformCycles float64) float64 {
	const (
		productsPerCycle = 32
		weightsPerCycle  = 2
		overhead         = 20_000  // of the further kernels
		mostElements     = 1 << 26 // of the transformed image and result
		freeWeights      = 1 << 20 // past these, the transformed weights may be twice the original
	)
	tiles, points := float64(l.batch*tensor.Shape(l.tiles(tile)).Len()), float64(tensor.Shape(l.points(tile)).Len())
	weights, elements := points*float64(l.in*l.out), tiles*points*float64(l.in+l.out)
	cycles := weights * max(tiles/productsPerCycle, 1./weightsPerCycle)
	switch {
	case transformCycles == 0:
		return cycles
	case elements > mostElements || weights > max(freeWeights, 2*float64(l.weights.Type().Len())):
		return math.Inf(1)
	}
	return cycles + transformCycles*elements + overhead
}
