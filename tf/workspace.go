package tf

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/tensor"
)

// The methods in this file implement [ir.Workspacer], for the ops that may take far more memory
// than their operands' elements, or far less. Each allows for the worst data, and for the
// slices that grow on the way.

// bytesFor returns a product that is safe to add up: a huge one is just past any limit.
func bytesFor(each int64, counts ...int64) int64 {
	const beyondAnyLimit = 1 << 50
	product := float64(each)
	for _, n := range counts {
		product *= float64(max(n, 0))
	}
	return int64(min(product, beyondAnyLimit))
}

func count(x *tensor.Tensor) int64 { return int64(x.Len()) }

// A byte of text can become four in another encoding, or a part of its own with its indices.
const recodedByte, splitByte = 8, 48

func (*StringMap) Workspace(in []*tensor.Tensor) int64   { return bytesFor(recodedByte, in[0].Size()) }
func (*StringParts) Workspace(in []*tensor.Tensor) int64 { return bytesFor(splitByte, in[0].Size()) }
func (*UnicodeDecodeOp) Workspace(in []*tensor.Tensor) int64 {
	return bytesFor(splitByte/2, in[0].Size())
}
func (*DecodeCSVOp) Workspace(in []*tensor.Tensor) int64 { return bytesFor(splitByte, in[0].Size()) }

func (*RegexFullMatchOp) Workspace(in []*tensor.Tensor) int64       { return in[0].Size() }
func (*StaticRegexFullMatchOp) Workspace(in []*tensor.Tensor) int64 { return in[0].Size() }

func (op *StaticRegexReplaceOp) Workspace(in []*tensor.Tensor) int64 {
	return rewriting(in[0], op.Rewrite)
}
func (*RegexReplaceOp) Workspace(in []*tensor.Tensor) int64 {
	return rewriting(in[0], firstString(in[2]))
}

// rewriting allows for a match at each byte.
func rewriting(x *tensor.Tensor, rewrite string) int64 {
	return bytesFor(2, x.Size(), int64(1+len(rewrite)))
}

func (op *AsStringOp) Workspace(in []*tensor.Tensor) int64 {
	const usual = 64 // bytes of a number, as text and widened
	return in[0].Size() + bytesFor(2, count(in[0]), int64(usual+max(op.Width, 0)+max(op.Precision, 0)))
}

func (op *StringNGramsOp) Workspace(in []*tensor.Tensor) (size int64) {
	word := int64(splitByte + 2*len(op.Separator))
	words := 2*in[0].Size() + bytesFor(word, count(in[0]))
	padded := func(pad int) int64 {
		return words + bytesFor(word+int64(len(op.LeftPad)+len(op.RightPad)), 2*int64(pad), count(in[1]))
	}
	for _, width := range op.NGramWidths {
		size = bytesFor(size + padded(width-1))
	}
	if op.PreserveShortSequences {
		size += padded(op.PadWidth)
	}
	return size
}

// hashedElement is an element's place in a map, with its id.
const hashedElement = 64

func (*UniqueOp) Workspace(in []*tensor.Tensor) int64 { return bytesFor(hashedElement, count(in[0])) }
func (*ListDiffOp) Workspace(in []*tensor.Tensor) int64 {
	return bytesFor(hashedElement, count(in[0])+count(in[1]))
}

func (*RaggedTensorToSparseOp) Workspace(in []*tensor.Tensor) int64 {
	values := in[len(in)-1]
	return bytesFor(int64(tensor.I64.Size()), count(values), int64(len(in)+values.Rank()))
}

func (*RaggedTensorToVariantOp) Workspace(in []*tensor.Tensor) int64 {
	const copies = 3
	return copies*sizeOfAll(in) + bytesFor(copies*itemOverhead, int64(in[0].Shape()[0]), int64(len(in)))
}

func (*SparseConcatOp) Workspace(in []*tensor.Tensor) int64 {
	const copies = 4 // of operands that may all be one tensor
	return copies * sizeOfAll(in)
}

func (*TensorListSplitOp) Workspace(in []*tensor.Tensor) int64 {
	return in[0].Size() + bytesFor(itemOverhead, count(in[2]))
}

func (*OptionalFromValueOp) Workspace(in []*tensor.Tensor) int64 { return sizeOfAll(in) }

func (*Shuffle) Workspace(in []*tensor.Tensor) int64 {
	const perRow = 24
	return bytesFor(perRow, int64(append(in[0].Shape(), 1)[0]))
}

// factoring is for an op that works on a few copies of its matrices, in 64 bits. If it is
// full, those are square.
func factoring(full bool, in ...*tensor.Tensor) (size int64) {
	const copies = 4
	for _, x := range in {
		each, dims := int64(copies*tensor.F64.Size()), x.Shape()
		if x.DType().IsComplex() {
			each *= 2
		}
		if size += bytesFor(each, count(x)); full {
			side := int64(slices.Max(dims[len(dims)-2:]))
			size += bytesFor(each, int64(dims[:len(dims)-2].Len()), side, side)
		}
	}
	return size
}

func (*OfMatrices) Workspace(in []*tensor.Tensor) int64             { return factoring(false, in...) }
func (*LogMatrixDeterminantOp) Workspace(in []*tensor.Tensor) int64 { return factoring(false, in...) }
func (*LinearSystem) Workspace(in []*tensor.Tensor) int64           { return factoring(false, in...) }
func (*MatrixSolveLsOp) Workspace(in []*tensor.Tensor) int64        { return factoring(false, in...) }
func (*LuOp) Workspace(in []*tensor.Tensor) int64                   { return factoring(false, in...) }
func (*SelfAdjointEigV2Op) Workspace(in []*tensor.Tensor) int64     { return factoring(false, in...) }
func (op *QrOp) Workspace(in []*tensor.Tensor) int64                { return factoring(op.FullMatrices, in...) }
func (op *SvdOp) Workspace(in []*tensor.Tensor) int64 {
	return factoring(op.FullMatrices && op.ComputeUV, in...)
}

func sizeOfAll(tensors []*tensor.Tensor) (size int64) {
	for _, t := range tensors {
		size += t.Size()
	}
	return size
}

// These copy nothing of their largest tensor, or reserve memory when they do.

func (*ReadVariableOp) Workspace([]*tensor.Tensor) int64   { return 0 }
func (*AssignVariableOp) Workspace([]*tensor.Tensor) int64 { return 0 }
func (*SparseSegment) Workspace(in []*tensor.Tensor) int64 { return sizeOfAll(in[1:]) * 2 }
