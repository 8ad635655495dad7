package optimize

import (
	"math"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/executor/internal/portable"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
)

// fourierByProducts transforms many lines of f32 by two matrix products. That is more arithmetic
// than butterflies do, but it runs at the machine's peak. Complex numbers are pairs of reals
// in it, and each is multiplied by a 2×2 block of the matrix.
func fourierByProducts(op *mhlo.FFTOp, rw *rewrite.Rewriter) error {
	// Short transforms keep the butterflies, which round as XLA's do.
	const leastElements, leastLength = 1 << 13, 64
	x, t := op.Operand, op.Operand.Type()
	if t.DType().Real() != tensor.F32 || t.Len() < leastElements || slices.Max(op.Length) < leastLength {
		return rw.Skip("it is small, or not of f32")
	}
	last := len(op.Length) - 1
	transforms := make([]lineTransform, len(op.Length))
	for i, n := range op.Length {
		f := lineTransform{n: n, inverse: op.Type.IsInverse(), real: op.Type.IsReal() && i == last}
		if !f.factor(t.Len() / n) {
			return rw.Skip("its matrices would be too large")
		}
		transforms[i] = f
	}
	for i := range transforms {
		if !op.Type.IsInverse() { // the real signal comes first, or else last
			i = last - i
		}
		x = transforms[i].along(rw.Builder, x, t.Rank()-len(transforms)+i)
	}
	return rw.Replace(op, x)
}

// lineTransform is a transform of length n, which is first × second. Of the input, every
// second element is transformed at the length first; each result is twiddled, and
// transformed with the like ones at the length second.
type lineTransform struct {
	n, first, second int
	inverse, real    bool
}

// side is the input or the output of a transform.
type side struct{ length, parts int }

func (f *lineTransform) sides() (in, out side) {
	in, out = side{f.n, 2}, side{f.n, 2}
	if f.real {
		in, out = side{f.n, 1}, side{kernel.Frequencies(f.n), 2}
	}
	if f.inverse {
		return out, in
	}
	return in, out
}

func (s side) dtype() tensor.DType { return [...]tensor.DType{1: tensor.F32, 2: tensor.C64}[s.parts] }

// factor chooses the factors that take least work, if that is less than butterflies take.
func (f *lineTransform) factor(lines int) bool {
	const (
		lanes            = 16
		mostWeights      = 1 << 18
		workPerWeight    = 8  // for reading it, in multiply-adds
		workPerButterfly = 40 // for each element and halving, in Go
	)
	in, out := f.sides()
	whole := func(n int) int { return ceilDiv(n, lanes) * lanes }
	least := float64(lines) * workPerButterfly * float64(f.n) * math.Log2(float64(f.n)) * float64(in.parts+out.parts) / 4
	for first := 2; first < f.n && f.n <= mostWeights; first++ {
		if second := f.n / first; f.n%first == 0 {
			early, late := second*ceilDiv(in.length, second)*in.parts*whole(2*first), 2*second*whole(ceilDiv(out.length, first)*out.parts)
			if work := float64(lines)*float64(early+first*late) + workPerWeight*float64(early+late); work < least && early+late <= mostWeights {
				f.first, f.second, least = first, second, work
			}
		}
	}
	return f.first > 0
}

// along returns the transform of x along an axis.
func (f *lineTransform) along(b *builder.Builder, x *ir.Value, axis int) *ir.Value {
	dims := tensor.Shape(slices.Clone(dimsOf(x)))
	outer, inner := dims[:axis].Len(), dims[axis+1:].Len()
	x = mhlo.Transpose(b, mhlo.Reshape(b, x, outer, dims[axis], inner), 0, 2, 1)
	x = f.ofRows(b, mhlo.Reshape(b, x, outer*inner, dims[axis]))
	dims[axis] = dimsOf(x)[1]
	return mhlo.Reshape(b, mhlo.Transpose(b, mhlo.Reshape(b, x, outer, inner, dims[axis]), 0, 2, 1), dims...)
}

func (f *lineTransform) ofRows(b *builder.Builder, x *ir.Value) *ir.Value {
	in, out := f.sides()
	lines, taken, made := dimsOf(x)[0], ceilDiv(in.length, f.second), ceilDiv(out.length, f.first)
	x = portable.Reinterpret(b, x, tensor.F32, lines, in.length*in.parts)
	x = mhlo.Pad(b, x, mhlo.Full(b, ir.Tensor(tensor.F32), 0), []int{0, 0}, []int{0, (taken*f.second - in.length) * in.parts}, nil)

	roots := f.roots()
	early := blocksOf(f.second*taken, in.parts, f.first, 2, func(row, k int) complex128 {
		j := row%taken*f.second + row/taken
		return roots[j*k%f.n] * f.weightOf(j)
	})
	x = mhlo.DotGeneral(b, mhlo.Reshape(b, x, lines, taken, f.second, in.parts), mhlo.Constant(b, tensor.Of(early, f.second, taken, in.parts, 2*f.first)),
		mhlo.DotDimensionNumbers{LHSBatching: []int{2}, RHSBatching: []int{0}, LHSContracting: []int{1, 3}, RHSContracting: []int{1, 2}})

	late := blocksOf(f.second, 2, made, out.parts, func(j, k int) complex128 { return roots[j*k*f.first%f.n] })
	x = mhlo.DotGeneral(b, mhlo.Reshape(b, x, f.second, lines, f.first, 2), mhlo.Constant(b, tensor.Of(late, f.second, 2, made*out.parts)),
		mhlo.DotDimensionNumbers{LHSContracting: []int{0, 3}, RHSContracting: []int{0, 1}})

	x = mhlo.Transpose(b, portable.Reinterpret(b, x, out.dtype(), lines, f.first, made), 0, 2, 1)
	return sliceAlong(b, mhlo.Reshape(b, x, lines, made*f.first), 1, 0, out.length)
}

// roots returns the powers of the root of unity that the transform turns by.
func (f *lineTransform) roots() []complex128 {
	roots := make([]complex128, f.n)
	for j := range roots {
		sin, cos := math.Sincos(2 * math.Pi * float64(j) / float64(f.n))
		if 4*j%f.n == 0 {
			sin, cos = math.Round(sin), math.Round(cos)
		}
		if roots[j] = complex(cos, -sin); f.inverse {
			roots[j] = complex(cos, sin)
		}
	}
	return roots
}

// weightOf returns the factor of input j. Most frequencies of a real signal stand for their conjugates too.
func (f *lineTransform) weightOf(j int) complex128 {
	switch {
	case !f.inverse:
		return 1
	case f.real && 2*j%f.n != 0:
		return complex(2/float64(f.n), 0)
	}
	return complex(1/float64(f.n), 0)
}

// blocksOf returns the real matrix that multiplies rows of numbers by a complex one. On a side
// with one part, the numbers are real.
func blocksOf(rows, rowParts, columns, columnParts int, at func(row, column int) complex128) []float32 {
	width := columns * columnParts
	matrix := make([]float32, rows*rowParts*width)
	for i := range rows {
		for k := range columns {
			z := complex64(at(i, k))
			for part := range rowParts {
				block := matrix[(i*rowParts+part)*width+k*columnParts:][:columnParts]
				copy(block, []float32{real(z), imag(z)})
				z = complex(-imag(z), real(z))
			}
		}
	}
	return matrix
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }
