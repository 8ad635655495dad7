package kernel

import (
	"math"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/tensor"
)

// Scatter says what becomes of the updates that land within an operand. They are applied in order.
type Scatter struct {
	Monoid *Monoid // combines an element with its update; if nil, that replaces it
	// A routine can take one element that stands for all of the operand, or of the updates.
	SplatOperand, SplatUpdates bool
}

// Takes reports whether there is a routine for elements of dtype.
func (s Scatter) Takes(dtype tensor.DType) bool {
	return s.Monoid == nil || accumulator(dtype) == dtype && !dtype.IsComplex()
}

// Apply returns x with the updates. Narrow elements are rounded or wrapped only once.
func (s Scatter) Apply(t Threads, x, indices, updates *tensor.Tensor, g Indexing) *tensor.Tensor {
	if dtype := x.DType(); !s.Takes(dtype) {
		return Convert(s.Apply(t, Convert(x, accumulator(dtype)), indices, Convert(updates, accumulator(dtype)), g), dtype)
	}
	out := x.Clone()
	s.Into(t, out, indices, updates, g)
	return out
}

// Into is [Scatter.Apply] in place, for a dtype that it takes.
func (s Scatter) Into(t Threads, x, indices, updates *tensor.Tensor, g Indexing) {
	if x.Len() > 0 && updates.Len() > 0 {
		w, indices := g.windows(x, indices, updates.Shape())
		t.Share(s.Routine(w)).Fill(x, x, indices, updates)
	}
}

// Routine takes the operand, the indices and the updates. The result may be in the
// operand's own memory. A point is a range of its rows, and goes through all the indices.
func (s Scatter) Routine(w Windows) Routine {
	operandLen, stackLen, stackStrides := w.Operand.Len(), w.Stack.Len(), w.Stack.Strides()
	if s.SplatUpdates {
		clear(stackStrides)
	}
	p, locate, update := w.place(stackStrides, true), w.locator(), s.updater(w.DType)
	loops := coalesce(p.dims, p.operandStrides, p.stackStrides)
	search, work, rows := 6*float64(p.count), float64(operandLen+stackLen)/2, 1
	if len(w.Operand) > 0 && (!slices.Contains(w.SpannedDims, 0) || slices.Contains(w.IndexedDims, 0)) {
		rows = w.Operand[0]
	}
	points := min(int(work/search/4)+1, rows)
	start := func(point int) int { return int(int64(rows)*int64(point)/int64(points)) * (operandLen / rows) }
	run := func(buffers []address, scratch []byte, first, count int) {
		out, x, updates := span{buffers[0], operandLen, w.DType}, span{buffers[1], operandLen, w.DType}, span{buffers[3], stackLen, w.DType}
		low, high, block := start(first), start(first+count), &carve[windowBlock](&scratch, 1)[0]
		if s.SplatUpdates {
			updates.len = 1
		}
		if s.SplatOperand {
			moveEach(out, []int{low}, span{x.data, 1, x.dtype}, []int{0}, []loop{{high - low, 1, 0}})
		} else if out != x {
			moveEach(out, []int{low}, x, []int{low}, []loop{{high - low, 1, 1}})
		}
		for window := 0; window < p.count; window += windowBlockLen {
			to, from := locate(p, block, buffers[2], window, low, high)
			update(out, to, updates, from, loops)
		}
	}
	return Routine{points, work + search, roomFor[windowBlock](1), run}
}

// locator finds those of a block of windows, from the first, that start from offset low up to high.
type locator func(p *placement, block *windowBlock, indices address, first, low, high int) (inOperand, inStack []int)

func (w Windows) locator() locator {
	if w.IndexType == tensor.I64 {
		return locateWithin[int64]
	}
	return locateWithin[int32]
}

func locateWithin[I int32 | int64](p *placement, block *windowBlock, indices address, first, low, high int) (inOperand, inStack []int) {
	const dropped = math.MinInt / 2 // which stays negative, whatever other entries add
	n := min(windowBlockLen, p.count-first)
	if p.isList() {
		return locateListed(block, sliceAt[I](indices, p.indicesLen)[first:][:n], first, p.inStack[0].from, p.entries[0].stride, low, high)
	}
	vectors, inStack, inOperand := block.begin(p, first, n)
	inStack, inOperand, shifts := inStack[:len(vectors)], inOperand[:len(vectors)], block.shifts[:len(vectors)]
	for _, e := range p.entries {
		if clear(shifts); e.shifts != nil {
			fillOffsets(shifts, e.shifts, first)
		}
		starts := sliceAt[I](indices, p.indicesLen)[e.offset:]
		for i, vector := range vectors {
			if index := int64(starts[vector]) + int64(shifts[i]); uint64(index) <= uint64(e.last) {
				inOperand[i] += int(index) * e.stride
			} else {
				inOperand[i] = dropped
			}
		}
	}
	kept := 0
	for i, to := range inOperand {
		inOperand[kept], inStack[kept] = to, inStack[i]
		if uint(to-low) < uint(high-low) {
			kept++
		}
	}
	return inOperand[:kept], inStack[:kept]
}

// isList reports whether the indices just name one row for each of evenly spaced windows.
func (p *placement) isList() bool {
	return len(p.entries) == 1 && p.entries[0].shifts == nil && p.entries[0].stride*(p.entries[0].last+1) == p.operandLen &&
		len(p.inStack) == 1 && len(p.inOperand) == 1 && p.inOperand[0].from == 0
}

// locateListed is [locateWithin] in one pass.
func locateListed[I int32 | int64](block *windowBlock, rows []I, first, step, stride, low, high int) (inOperand, inStack []int) {
	kept, from, top, height := uint(0), first*step, int64(low/stride), uint64((high-low)/stride)
	for _, row := range rows {
		block.inOperand[kept%windowBlockLen], block.inStack[kept%windowBlockLen] = int(row)*stride, from
		if from += step; uint64(int64(row)-top) < height {
			kept++
		}
	}
	return block.inOperand[:kept], block.inStack[:kept]
}

// updater returns [moveEach], or its like that combines.
func (s Scatter) updater(dtype tensor.DType) func(dst span, to []int, src span, from []int, loops []loop) {
	if s.Monoid == nil {
		return moveEach
	}
	m, combine := *s.Monoid, map[tensor.DType]func(Monoid, span, []int, span, []int, []loop){
		tensor.I32: combineEach[int32], tensor.I64: combineEach[int64], tensor.U64: combineEach[uint64],
		tensor.F32: combineEach[float32], tensor.F64: combineEach[float64],
	}[dtype]
	return func(dst span, to []int, src span, from []int, loops []loop) { combine(m, dst, to, src, from, loops) }
}

func combineEach[T realSum](m Monoid, dst span, to []int, src span, from []int, loops []loop) {
	out, x := words[T](dst), words[T](src)
	if m == Sum && len(loops) == 1 && loops[0].n == 1 {
		for i, offset := range to {
			out[offset] += x[from[i]]
		}
		return
	}
	for i, offset := range to {
		combineLoops(m, out[offset:], x[from[i]:], loops)
	}
}

func combineLoops[T realSum](m Monoid, out, x []T, loops []loop) {
	switch l := loops[0]; {
	case len(loops) > 1:
		for i := range l.n {
			combineLoops(m, out[i*l.to:], x[i*l.from:], loops[1:])
		}
	case m == Sum && l.to == 1 && l.from == 1:
		AddTo(out[:l.n], x)
	default:
		for i := range l.n {
			out[i*l.to] = combined(m, out[i*l.to], x[i*l.from])
		}
	}
}

func combined[T realSum](m Monoid, x, y T) T {
	switch m {
	case Sum:
		return x + y
	case Product:
		return x * y
	case Greatest:
		return max(x, y)
	}
	return min(x, y)
}
