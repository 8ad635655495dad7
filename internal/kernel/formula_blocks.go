package kernel

import (
	"unsafe"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/tensor"
)

// blockLen is the most elements in a block. A few blocks fit the innermost cache.
const blockLen = 1024

// blocks is a formula laid out for running. Its shape is seen as [rows, length, inner],
// and a block is some of the length in one row.
type blocks struct {
	rows, length, inner int
	step                int // how much of the length a block has
	terms               []placedTerm
	scratch             int // bytes: a cursor for each term, and then blocks
}

// placedTerm is a term with the place of its current block.
type placedTerm struct {
	term
	size  int // of an element
	place int // in scratch memory; 0 for the result and for what is read where it lies

	// These are for a view.
	rows   []loop
	stride int       // along the length
	loops  [2][]loop // that gather a whole block, and the last of a row; nil if it is contiguous
}

// cursor says which elements of its operand a view's current block has.
type cursor struct{ offset, len int }

func newBlocks(dims []int, terms []term) *blocks {
	dims, strides := mergeDims(dims, terms)
	cut := len(dims) - 1
	for cut > 0 && tensor.Shape(dims[cut:]).Len()*2 <= blockLen {
		cut--
	}
	b := &blocks{rows: tensor.Shape(dims[:cut]).Len(), length: dims[cut], inner: tensor.Shape(dims[cut+1:]).Len()}
	b.step, b.scratch = evenly(b.length, blockLen/b.inner, 1), roomFor[cursor](len(terms))
	dense := tensor.Shape(dims).Strides()
	for i, t := range terms {
		placed := placedTerm{term: t, size: t.dtype.Size()}
		if from := strides[i]; t.view != nil {
			placed.rows, placed.stride = coalesce(dims[:cut], dense, from), from[cut]
			for last, length := range [2]int{b.step, (b.length-1)%b.step + 1} {
				placed.loops[last] = coalesce(joined([]int{length}, dims[cut+1:]), dense[cut:], from[cut:])
			}
			if loops := placed.loops[0]; len(loops) == 1 && loops[0].from == 1 {
				placed.loops = [2][]loop{}
			}
		}
		b.terms = append(b.terms, placed)
	}
	b.placeTerms()
	return b
}

// mergeDims returns as few dimensions as the views allow, but at least one, and each view's strides.
func mergeDims(dims []int, terms []term) (merged []int, strides [][]int) {
	merged, strides = []int{1}, make([][]int, len(terms))
	for i := range strides {
		strides[i] = []int{0}
	}
	for d, n := range dims {
		if n == 1 {
			continue
		}
		last, runsOn := len(merged)-1, true
		for i, t := range terms {
			runsOn = runsOn && (t.view == nil || strides[i][last] == n*t.view.Strides[d])
		}
		if runsOn || merged[last] == 1 {
			merged[last] *= n
		} else {
			merged, last = append(merged, n), last+1
		}
		for i, t := range terms {
			if t.view != nil {
				strides[i] = append(strides[i][:last], t.view.Strides[d])
			}
		}
	}
	return merged, strides
}

// placeTerms lets partial results take each other's places. A gathered view keeps its
// own, as the next block often has the same elements.
func (b *blocks) placeTerms() {
	lastUse := make([]int, len(b.terms))
	for i, t := range b.terms {
		for _, arg := range t.args {
			lastUse[arg] = i
		}
	}
	free := map[int][]int{} // by the size of an element
	for i := range b.terms[:len(b.terms)-1] {
		t := &b.terms[i]
		switch places := free[t.size]; {
		case t.apply == nil && t.loops[0] == nil:
		case t.apply != nil && len(places) > 0:
			t.place, free[t.size] = places[len(places)-1], places[:len(places)-1]
		default:
			t.place, b.scratch = b.scratch, b.scratch+roomFor[byte](b.step*b.inner*t.size)
		}
		for n, arg := range t.args {
			if used := b.terms[arg]; used.apply != nil && lastUse[arg] == i && !slices.Contains(t.args[:n], arg) {
				free[used.size] = append(free[used.size], used.place)
			}
		}
	}
}

func (b *blocks) points() int { return b.rows * ceilDiv(b.length, b.step) }

// compute stores a block. Unless scratch is fresh, it is as the last block left it.
func (b *blocks) compute(buffers []address, scratch []byte, point int, fresh bool) {
	row, start := 0, 0
	if point > 0 {
		perRow := ceilDiv(b.length, b.step)
		row, start = point/perRow, point%perRow*b.step
	}
	n, last := min(b.step, b.length-start)*b.inner, 0
	if start+b.step > b.length {
		last = 1
	}
	base := address(&scratch[0])
	cursors := sliceAt[cursor](base, len(b.terms))
	blockOf := func(i Term) address {
		switch t := &b.terms[i]; {
		case t.place > 0:
			return unsafe.Add(base, t.place)
		case t.view != nil:
			return unsafe.Add(buffers[1+t.view.Operand], cursors[i].offset*t.size)
		default:
			return t.splat
		}
	}
	for i := range b.terms {
		switch t := &b.terms[i]; {
		case t.view != nil:
			at := cursor{t.view.Offset + offsetAt(t.rows, row) + start*t.stride, n}
			if t.place > 0 && (fresh || at != cursors[i]) {
				operand := span{buffers[1+t.view.Operand], t.view.Len, t.dtype}
				moveEach(span{blockOf(Term(i)), n, t.dtype}, []int{0}, operand, []int{at.offset}, t.loops[last])
			}
			cursors[i] = at
		case t.apply != nil:
			var args [3]address
			for k, arg := range t.args {
				args[k] = blockOf(arg)
			}
			out := unsafe.Add(base, t.place)
			if t.place == 0 {
				out = unsafe.Add(buffers[0], (row*b.length+start)*b.inner*t.size)
			}
			t.apply(n, out, args[0], args[1], args[2])
		}
	}
}
