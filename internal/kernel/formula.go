package kernel

import "github.com/tfir/tfir/tensor"

// Formula is an elementwise expression of views of some operands, all of one shape. Its
// routine works a block at a time, so neither a broadcast nor a partial result leaves the
// cache. It has the loops of [Unary], [Binary] and the like, and so gives their bits.
type Formula struct {
	dims  []int
	terms []term
}

// Term is a part of a [Formula].
type Term int

// term reads a view, or is a constant, or applies a function to earlier terms.
type term struct {
	dtype tensor.DType
	view  *View
	value *tensor.Tensor // the constant
	splat address        // a block of it
	args  []Term
	apply blockFunc
	cost  float64 // in cycles for an element
}

// blockFunc computes n elements from those of up to three arguments, which do not overlap them.
type blockFunc func(n int, out, x, y, z address)

// View addresses elements of an operand: index i is at Offset + Σ i[d]·Strides[d].
type View struct {
	Operand int // counted from 0
	Len     int // of the whole operand
	Offset  int
	Strides []int
}

// Thrashes reports whether a view of these dimensions is better copied by a routine of its
// own than read in blocks, each of which would take one element from many cache lines.
func (v View) Thrashes(dims []int) bool {
	loops := coalesce(dims, tensor.Shape(dims).Strides(), v.Strides)
	return loops[len(loops)-1].from > stripWidth && tensor.Shape(dims).Len() > 8*blockLen
}

// NewFormula returns a formula without terms, for a shape that is not empty.
func NewFormula(dims []int) *Formula { return &Formula{dims: dims} }

func (f *Formula) add(t term) Term {
	f.terms = append(f.terms, t)
	return Term(len(f.terms) - 1)
}

func (f *Formula) call(dtype tensor.DType, cost float64, apply blockFunc, args ...Term) Term {
	return f.add(term{dtype: dtype, args: args, apply: apply, cost: cost})
}

// Load returns the elements of a view.
func (f *Formula) Load(dtype tensor.DType, view View) Term {
	return f.add(term{dtype: dtype, view: &view, cost: 0.25})
}

// Splat returns the one element of value everywhere.
func (f *Formula) Splat(value *tensor.Tensor) Term {
	return f.add(term{dtype: value.DType(), value: value, splat: spanOf(filled(value, min(tensor.Shape(f.dims).Len(), blockLen))).data})
}

// Unary is [Unary].
func (f *Formula) Unary(fn UnaryFunc, x Term) Term {
	wide := f.widen(x)
	dtype := f.terms[wide].dtype
	result := f.call(dtype, fn.cycles(dtype), func(n int, out, x, _, _ address) {
		unary(fn, span{out, n, dtype}, span{x, n, dtype})
	}, wide)
	if fn == Abs && dtype.IsComplex() {
		return f.Real(result)
	}
	return f.Convert(result, f.terms[x].dtype)
}

// Binary is [Binary].
func (f *Formula) Binary(fn BinaryFunc, x, y Term) Term {
	dtype := f.terms[x].dtype
	if x, y = f.widen(x), f.widen(y); f.terms[x].dtype == tensor.F32 {
		return f.Convert(f.binarySingles(fn, x, y), dtype)
	}
	return f.call(dtype, fn.cycles(dtype), func(n int, out, x, y, _ address) {
		binary(fn, span{out, n, dtype}, span{x, n, dtype}, span{y, n, dtype})
	}, x, y)
}

// Clamp is [Clamp].
func (f *Formula) Clamp(low, x, high Term) Term {
	least, hasLeast := f.single(low)
	if greatest, ok := f.single(high); ok && hasLeast {
		if t, ok := f.limited(least, x, greatest); ok {
			return t
		}
	}
	return f.Binary(Minimum, f.Binary(Maximum, x, low), high)
}

// Compare is [Compare], for real numbers.
func (f *Formula) Compare(r Relation, x, y Term) Term {
	x, y = f.widen(x), f.widen(y)
	dtype := f.terms[x].dtype
	return f.call(tensor.Bool, 1, func(n int, out, x, y, _ address) {
		compare(r, sliceAt[bool](out, n), span{x, n, dtype}, span{y, n, dtype})
	}, x, y)
}

// Select is [Select].
func (f *Formula) Select(pred, onTrue, onFalse Term) Term {
	dtype := f.terms[onTrue].dtype
	return f.call(dtype, 1.5, func(n int, out, pred, x, y address) {
		selectInto(span{out, n, dtype}, sliceAt[uint8](pred, n), span{x, n, dtype}, span{y, n, dtype})
	}, pred, onTrue, onFalse)
}

// Convert is [Convert].
func (f *Formula) Convert(x Term, to tensor.DType) Term {
	if f.terms[x].dtype == to {
		return x
	}
	if value := f.terms[x].value; value != nil {
		return f.Splat(Convert(value, to))
	}
	if to.IsComplex() {
		return f.Complex(f.Convert(f.Real(x), to.Real()), f.Convert(f.Imag(x), to.Real()))
	}
	if f.terms[x].dtype.IsComplex() {
		return f.Convert(f.Real(x), to)
	}
	if to != tensor.F32 {
		x = f.widen(x)
	}
	from := f.terms[x].dtype
	return f.call(to, conversionCycles(from, to), func(n int, out, x, _, _ address) { convert(span{out, n, to}, span{x, n, from}) }, x)
}

func (f *Formula) widen(x Term) Term {
	if isNarrowFloat(f.terms[x].dtype) {
		return f.Convert(x, tensor.F32)
	}
	return x
}

// Routine returns the routine that stores a term. Its points are blocks.
func (f *Formula) Routine(result Term) Routine {
	if t := f.terms[result]; t.view != nil {
		return copying(t.dtype, f.dims, *t.view)
	}
	if t := f.terms[result]; t.apply == nil {
		result = f.call(t.dtype, 0.25, func(n int, out, x, _, _ address) {
			copy(span{out, n, t.dtype}.bytes(), span{x, n, t.dtype}.bytes())
		}, result)
	}
	b := newBlocks(f.dims, f.terms[:result+1])
	cycles := 0.
	for _, t := range f.terms {
		cycles += t.cost * float64(tensor.Shape(f.dims).Len())
	}
	return Routine{b.points(), cycles, b.scratch, func(buffers []address, scratch []byte, first, count int) {
		for point := first; point < first+count; point++ {
			b.compute(buffers, scratch, point, point == first)
		}
	}}
}
