package gomlx

import (
	"github.com/gomlx/compute"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

func (f *function) FusedQuantizedDense(input, weight, bias value, q *compute.Quantization, activation compute.ActivationType) (value, error) {
	x, stored := f.use(input), f.use(weight)
	if q == nil || stored.Type().Rank() != 2 || !stored.Type().Static() {
		f.b.Errorf("tfir: the weights %v must be a static matrix, and have a quantization", stored.Type())
		return nil, f.takeErr()
	}
	if q.Scheme == compute.QuantGGML {
		return f.resultLike(f.dense(x, decodeGGML(f.b, stored, q.GGMLType), 1, bias, activation), x)
	}
	return f.resultLike(f.dense(x, f.dequantize(stored, q), 0, bias, activation), x)
}

// dequantize returns the f32 matrix whose rows are stored in blocks with a scale each.
func (f *function) dequantize(stored *ir.Value, q *compute.Quantization) *ir.Value {
	b, rows, columns := f.b, stored.Type().Dim(0), stored.Type().Dim(1)
	if q.BlockAxis != 1 || q.BlockSize < 1 {
		b.Errorf("tfir: blocks of %d along axis %d, want a positive size along axis 1", q.BlockSize, q.BlockAxis)
		return nil
	}
	perElement := func(perBlock value) *ir.Value {
		whole := repeatColumns(b, mhlo.Convert(b, f.use(perBlock), tensor.F32), q.BlockSize)
		return mhlo.Slice(b, whole, []int{0, 0}, []int{rows, columns}, nil)
	}
	switch {
	case q.Scheme == compute.QuantNF4 && q.ZeroPoint == nil:
		codes := mhlo.Convert(b, stored, tensor.I32)
		return mhlo.Multiply(b, lookUp(b, compute.NF4LookupTable, mhlo.And(b, codes, mhlo.FullLike(b, codes, 15))), perElement(q.Scale))
	case q.Scheme != compute.QuantLinear:
		b.Errorf("tfir: the scheme %v is unknown, or has no zero point", q.Scheme)
		return nil
	}
	weights := mhlo.Multiply(b, mhlo.Convert(b, stored, tensor.F32), perElement(q.Scale))
	if q.ZeroPoint == nil {
		return weights
	}
	return mhlo.Add(b, weights, perElement(q.ZeroPoint))
}

func (f *function) QuantizedEmbeddingLookup(data, indices value, q *compute.Quantization) (value, error) {
	b, table, rows := f.b, f.use(data), f.use(indices)
	if q == nil || q.Scheme != compute.QuantGGML {
		b.Errorf("tfir: a lookup in a table that is not in a GGML format: %w", compute.ErrNotImplemented)
	}
	if b.Err() != nil {
		return nil, f.takeErr()
	}
	last := rows.Type().Rank() - 1
	picked := mhlo.Gather(b, table, rows, mhlo.GatherDimensionNumbers{
		OffsetDims: []int{last}, CollapsedSliceDims: []int{0}, StartIndexMap: []int{0}, IndexVectorDim: last,
	}, []int{1, table.Type().Dim(1)})
	return f.resultLike(decodeGGML(b, picked, q.GGMLType), rows)
}

// lookUp returns the entry of a table for each code.
func lookUp(b *builder.Builder, table [16]float32, codes *ir.Value) *ir.Value {
	return mhlo.Gather(b, mhlo.Constant(b, tensor.Vector(table[:]...)), mhlo.Convert(b, codes, tensor.I32), mhlo.GatherDimensionNumbers{
		CollapsedSliceDims: []int{0}, StartIndexMap: []int{0}, IndexVectorDim: codes.Type().Rank(),
	}, []int{1})
}

// repeatColumns returns a matrix with each element of x n times in a row.
func repeatColumns(b *builder.Builder, x *ir.Value, n int) *ir.Value {
	return joinColumns(b, mhlo.BroadcastTo(b, x, append(mhlo.SizesOf(x), mhlo.Fixed(n)), 0, 1))
}

// joinColumns returns x as a matrix with the same first axis.
func joinColumns(b *builder.Builder, x *ir.Value) *ir.Value {
	if b.Err() != nil {
		return nil
	}
	sizes := mhlo.SizesOf(x)
	return mhlo.ReshapeTo(b, x, sizes[0], mhlo.SizeProduct(b, sizes[1:]...))
}
