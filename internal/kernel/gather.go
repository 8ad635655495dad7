package kernel

import (
	"math"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/tensor"
)

// Indexing relates the three tensors of a gather or scatter: the operand, the
// indices, and the stack of windows that is read from or written to the operand.
// The dimensions of the stack that are not in WindowDims run over the index vectors.
type Indexing struct {
	VectorDim       int   // of the indices, along which a vector lies; their rank for scalars
	IndexedDims     []int // of the operand, one for each entry of a vector
	OperandBatching []int // of the operand, which run in step with IndicesBatching
	IndicesBatching []int
	SpannedDims     []int // of the operand, along which a window extends
	WindowDims      []int // of the stack, one for each of SpannedDims
}

// Indices returns the elements of an integer tensor. Those too large for an
// int64 become the largest, which is as far out of range.
func Indices(x *tensor.Tensor) []int64 {
	indices := Words[int64](Convert(x, tensor.I64))
	if x.DType() == tensor.U64 {
		for i, index := range indices {
			if index < 0 {
				indices[i] = math.MaxInt64
			}
		}
	}
	return indices
}

// offsetsOf returns Σ i[d]·strides[d] for each index i below dims, in row-major order.
func offsetsOf(dims, strides []int) []int {
	offsets := make([]int, tensor.Shape(dims).Len())
	if len(offsets) == 0 {
		return nil
	}
	filled := 1
	for d := len(dims) - 1; d >= 0; d-- {
		for i := 1; i < dims[d]; i++ {
			for j, offset := range offsets[:filled] {
				offsets[i*filled+j] = offset + i*strides[d]
			}
		}
		filled *= dims[d]
	}
	return offsets
}

// placement says where each window of an [Indexing] lies.
type placement struct {
	indices     []int64
	entryStride int   // between the entries of an index vector
	vectors     []int // for each window, the offset of its vector in indices
	inStack     []int // its offset in the stack
	inOperand   []int // the offset of its batch in the operand

	dims, stackStrides, operandStrides []int // of a window
}

func (g Indexing) place(operand tensor.Shape, indices *tensor.Tensor, stack tensor.Shape) placement {
	p := placement{indices: Indices(indices)}
	operandStrides, indexStrides := operand.Strides(), indices.Shape().Strides()
	var batch, vectorSteps, stackSteps, operandSteps []int
	for d, n := range indices.Shape() {
		if d == g.VectorDim {
			p.entryStride = indexStrides[d]
			continue
		}
		step := 0
		if i := slices.Index(g.IndicesBatching, d); i >= 0 {
			step = operandStrides[g.OperandBatching[i]]
		}
		batch, vectorSteps, operandSteps = append(batch, n), append(vectorSteps, indexStrides[d]), append(operandSteps, step)
	}
	for d, stride := range stack.Strides() {
		if i := slices.Index(g.WindowDims, d); i >= 0 {
			p.dims, p.stackStrides = append(p.dims, stack[d]), append(p.stackStrides, stride)
			p.operandStrides = append(p.operandStrides, operandStrides[g.SpannedDims[i]])
		} else {
			stackSteps = append(stackSteps, stride)
		}
	}
	p.vectors, p.inStack, p.inOperand = offsetsOf(batch, vectorSteps), offsetsOf(batch, stackSteps), offsetsOf(batch, operandSteps)
	return p
}

// extent returns the size of a window along a dimension of the operand.
func (g Indexing) extent(p placement, d int) int {
	if i := slices.Index(g.SpannedDims, d); i >= 0 {
		return p.dims[i]
	}
	return 1
}

// Gather returns a stack of the given dimensions that holds x's windows at the
// indices, each moved as little as brings it into range.
func Gather(x, indices *tensor.Tensor, g Indexing, dims []int) *tensor.Tensor {
	out := tensor.Zeros(x.DType(), dims...)
	if out.Len() == 0 || x.Len() == 0 {
		return out
	}
	p, strides := g.place(x.Shape(), indices, dims), x.Shape().Strides()
	for entry, d := range g.IndexedDims {
		last, starts := int64(x.Shape()[d]-g.extent(p, d)), p.indices[entry*p.entryStride:]
		for i, vector := range p.vectors {
			p.inOperand[i] += int(min(max(starts[vector], 0), last)) * strides[d]
		}
	}
	loops := coalesce(p.dims, p.stackStrides, p.operandStrides)
	if len(loops) > 1 || loops[0].to == 1 || len(p.inStack) < stripWidth {
		moveEach(spanOf(out), p.inStack, spanOf(x), p.inOperand, loops)
		return out
	}
	// The windows are columns of the result, so go across them to stay in the cache.
	column := loops[0]
	for range column.n {
		moveEach(spanOf(out), p.inStack, spanOf(x), p.inOperand, []loop{{1, 1, 1}})
		for i := range p.inStack {
			p.inStack[i] += column.to
			p.inOperand[i] += column.from
		}
	}
	return out
}
