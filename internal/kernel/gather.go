package kernel

import "github.com/tfir/tfir/tensor"

// Gather returns a stack of the given dimensions that holds x's windows at the
// indices, each moved as little as brings it into range.
func Gather(t Threads, x, indices *tensor.Tensor, g Indexing, dims []int) *tensor.Tensor {
	out := tensor.Zeros(x.DType(), dims...)
	if out.Len() == 0 || x.Len() == 0 {
		return out
	}
	w, indices := g.windows(x, indices, dims)
	return t.Share(w.Gather()).Fill(out, x, indices)
}

// Gather returns the routine of [Gather], which takes the operand and the indices. Its points
// are blocks of windows.
func (w Windows) Gather() Routine {
	const pointLen = 8 << 10
	p, locate := w.place(w.Stack.Strides(), false), locateClamped[int32]
	if w.IndexType == tensor.I64 {
		locate = locateClamped[int64]
	}
	loops, operandLen, stackLen := coalesce(p.dims, p.stackStrides, p.operandStrides), w.Operand.Len(), w.Stack.Len()
	size := min(ceilDiv(pointLen, stackLen/p.count), windowBlockLen)
	// Where the windows are columns of the result, going across them stays in the cache.
	across := len(loops) == 1 && loops[0].to > 1 && p.count >= stripWidth
	if across {
		size = max(size, 8*stripWidth)
	}
	run := func(buffers []address, scratch []byte, first, count int) {
		out, x, block := span{buffers[0], stackLen, w.DType}, span{buffers[1], operandLen, w.DType}, &carve[windowBlock](&scratch, 1)[0]
		for start := first * size; start < min((first+count)*size, p.count); start += size {
			to, from := locate(p, block, buffers[2], start, min(size, p.count-start))
			if !across {
				moveEach(out, to, x, from, loops)
				continue
			}
			for range loops[0].n {
				moveEach(out, to, x, from, []loop{{1, 1, 1}})
				for i := range to {
					to[i], from[i] = to[i]+loops[0].to, from[i]+loops[0].from
				}
			}
		}
	}
	return Routine{ceilDiv(p.count, size), float64(stackLen)/2 + 8*float64(p.count), roomFor[windowBlock](1), run}
}

func locateClamped[I int32 | int64](p *placement, block *windowBlock, data address, first, n int) (inStack, inOperand []int) {
	vectors, inStack, inOperand := block.begin(p, first, n)
	for _, e := range p.entries {
		starts, last := sliceAt[I](data, p.indicesLen)[e.offset:], int64(e.last)
		for i, vector := range vectors {
			inOperand[i] += int(min(max(int64(starts[vector]), 0), last)) * e.stride
		}
	}
	return inStack, inOperand
}
