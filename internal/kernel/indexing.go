package kernel

import (
	"math"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/intlist"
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

// ByRow returns the indexing in which a vector of indices names slices along the first of so many dimensions.
func ByRow(rank int) Indexing {
	rest := intlist.Span(1, rank)
	return Indexing{VectorDim: 1, IndexedDims: []int{0}, SpannedDims: rest, WindowDims: rest}
}

// Windows is an [Indexing] of tensors of given shapes, none of them empty but the indices.
type Windows struct {
	Indexing
	Operand, Indices, Stack tensor.Shape
	DType                   tensor.DType
	IndexType               tensor.DType // i32 or i64
}

// windows returns g for some tensors, and the indices in a dtype that suits it.
func (g Indexing) windows(x, indices *tensor.Tensor, stack tensor.Shape) (Windows, *tensor.Tensor) {
	if indices.DType() != tensor.I32 {
		indices = tensor.Of(Indices(indices), indices.Shape()...)
	}
	return Windows{g, x.Shape(), indices.Shape(), stack, x.DType(), indices.DType()}, indices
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

// fillOffsets sets out to where the loops read, from their step first on.
func fillOffsets(out []int, loops []loop, first int) {
	for inner := loops[len(loops)-1]; len(out) > 0; {
		at, n := offsetAt(loops, first), min(len(out), inner.n-first%inner.n)
		for i := range out[:n] {
			out[i], at = at, at+inner.from
		}
		out, first = out[n:], first+n
	}
}

// placement says where each of some [Windows] lies.
type placement struct {
	count                       int
	indicesLen, operandLen      int
	vectors, inStack, inOperand []loop // over the windows; the last reaches only a window's batch
	entries                     []entry

	dims, stackStrides, operandStrides []int // of a window
}

// entry is one of those of an index vector.
type entry struct {
	offset       int    // in the vector
	stride, last int    // along the operand: the last is where a window may start
	shifts       []loop // over the windows: what is added to the index, if anything
}

// place finds the windows in a stack of the given strides. With sliced, one that extends
// along an indexed dimension counts as its slices, which are each in range or out of it.
func (w Windows) place(stackStrides []int, sliced bool) *placement {
	p := &placement{indicesLen: w.Indices.Len(), operandLen: w.Operand.Len(), entries: make([]entry, len(w.IndexedDims))}
	operandStrides, indexStrides := w.Operand.Strides(), append(w.Indices.Strides(), 0)
	for i, d := range w.IndexedDims {
		p.entries[i] = entry{offset: i * indexStrides[w.VectorDim], stride: operandStrides[d], last: w.Operand[d] - 1}
	}
	var batch, vectorSteps, stackSteps, operandSteps []int
	add := func(stackDim, vectorStep, operandStep int) {
		batch, stackSteps = append(batch, w.Stack[stackDim]), append(stackSteps, stackStrides[stackDim])
		vectorSteps, operandSteps = append(vectorSteps, vectorStep), append(operandSteps, operandStep)
	}
	stackDims := intlist.Others(len(w.Stack), w.WindowDims)
	for i, d := range intlist.Others(len(indexStrides), []int{w.VectorDim})[:len(stackDims)] {
		step := 0
		if at := slices.Index(w.IndicesBatching, d); at >= 0 {
			step = operandStrides[w.OperandBatching[at]]
		}
		add(stackDims[i], indexStrides[d], step)
	}
	shifted := map[int]int{} // the dimension of the batch that shifts an entry
	for i, d := range w.WindowDims {
		number := slices.Index(w.IndexedDims, w.SpannedDims[i])
		if number >= 0 && sliced {
			shifted[number] = len(batch)
			add(d, 0, 0)
			continue
		}
		if number >= 0 {
			p.entries[number].last -= w.Stack[d] - 1
		}
		p.dims, p.stackStrides = append(p.dims, w.Stack[d]), append(p.stackStrides, stackStrides[d])
		p.operandStrides = append(p.operandStrides, operandStrides[w.SpannedDims[i]])
	}
	over := func(steps []int) []loop { return coalesce(batch, steps, steps) }
	for number, d := range shifted {
		steps := make([]int, len(batch))
		steps[d] = 1
		p.entries[number].shifts = over(steps)
	}
	p.count, p.vectors, p.inStack, p.inOperand = tensor.Shape(batch).Len(), over(vectorSteps), over(stackSteps), over(operandSteps)
	return p
}

// windowBlock is room for the offsets of as many windows as are located at a time.
type windowBlock struct{ vectors, inStack, inOperand, shifts [windowBlockLen]int }

const windowBlockLen = 256

// begin returns the offsets of n windows from the first, without what their indices add.
func (b *windowBlock) begin(p *placement, first, n int) (vectors, inStack, inOperand []int) {
	fillOffsets(b.vectors[:n], p.vectors, first)
	fillOffsets(b.inStack[:n], p.inStack, first)
	fillOffsets(b.inOperand[:n], p.inOperand, first)
	return b.vectors[:n], b.inStack[:n], b.inOperand[:n]
}
