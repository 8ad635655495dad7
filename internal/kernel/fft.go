package kernel

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/tensor"
)

// Frequencies returns how many of the n frequencies of a real signal determine the rest.
func Frequencies(n int) int { return min(n, n/2+1) }

// Fourier is a discrete Fourier transform over the last dimensions of a tensor.
type Fourier struct {
	Length  []int // of the signal
	Inverse bool
	Real    bool // whether the signal is, so that its last dimension has only the [Frequencies]
}

// Stage is a routine of one operand, with the type of its result. If it has no points, that is zeros.
type Stage struct {
	Routine
	DType tensor.DType
	Dims  []int
}

// Workspace returns about the most bytes that the tables and one thread's lines take, for an
// operand of so many elements.
func (f Fourier) Workspace(elements int) int64 {
	const perPoint, perChirpedPoint, beyondAnyLimit = 16, 256, 1 << 40
	var size int64
	for _, n := range f.Length {
		if elements == 0 || n == 0 {
			return 0
		}
		each := int64(perPoint * (2 + min(max(elements/n, 1), stripWidth)))
		if _, smooth := radices(n, false); !smooth {
			each += perChirpedPoint
		}
		size += min(int64(n), beyondAnyLimit) * each
	}
	return size
}

// Apply returns the transform of x.
func (f Fourier) Apply(t Threads, x *tensor.Tensor) *tensor.Tensor {
	for _, s := range f.Stages(x.DType(), x.Shape()) {
		x = t.Share(s.Routine).Fill(tensor.Zeros(s.DType, s.Dims...), x)
	}
	return x
}

// Stages returns a routine for each dimension, of which each takes the result of the last.
func (f Fourier) Stages(dtype tensor.DType, shape tensor.Shape) []Stage {
	if dtype.Real() == tensor.F32 {
		return fourierStages[float32](f, tensor.C64, shape)
	}
	return fourierStages[float64](f, tensor.C128, shape)
}

func fourierStages[T float](f Fourier, spectral tensor.DType, shape tensor.Shape) (stages []Stage) {
	first, last := len(shape)-len(f.Length), len(shape)-1
	n, scale := f.Length[last-first], T(1/float64(tensor.Shape(f.Length).Len()))
	add := func(dtype tensor.DType, width int, routine func() Routine) {
		s := Stage{DType: dtype, Dims: append(slices.Clone(shape[:last]), width)}
		if shape.Len() > 0 {
			s.Routine = routine()
		}
		stages, shape = append(stages, s), s.Dims
	}
	sweep := func(axis int, scale T) {
		add(spectral, shape[last], func() Routine { return sweeping(shape, axis, f.Inverse, scale) })
	}
	if f.Real && !f.Inverse {
		add(spectral, Frequencies(n), func() Routine { return analyzing[T](shape[:last].Len(), n) })
	}
	for axis := first; axis < last || axis == last && !f.Real; axis++ {
		if f.Inverse && !f.Real && axis == first {
			sweep(axis, scale)
		} else {
			sweep(axis, 1)
		}
	}
	if f.Real && f.Inverse {
		add(spectral.Real(), n, func() Routine { return synthesizing(shape[:last].Len(), n, scale) })
	}
	return stages
}

// sweeping transforms the complex lines along an axis, a forward transform as a backward
// one between two conjugations. A point is the lines that share cache lines.
func sweeping[T float](shape tensor.Shape, axis int, inverse bool, scale T) Routine {
	n, stride, size, sign := shape[axis], shape[axis+1:].Len(), shape.Len(), T(-1)
	if inverse {
		sign = 1
	}
	width, line := min(stride, stripWidth), newLineTransform[T](n, false)
	across, pitch := ceilDiv(stride, width), n+stripWidth // so that the lines do not evict each other
	run := func(buffers []address, scratch []byte, first, count int) {
		out, in, lines := sliceAt[phasor[T]](buffers[0], size), sliceAt[phasor[T]](buffers[1], size), carve[phasor[T]](&scratch, width*pitch)
		for point := first; point < first+count; point++ {
			left := point % across * width
			start, here := point/across*n*stride+left, min(width, stride-left)
			if stride == 1 {
				scaleParts(lines[:n], in[start:], 1, sign)
				scaleParts(out[start:][:n], line.run(lines[:n], scratch), scale, sign*scale)
				continue
			}
			transposeStrips(lines, in[start:], loop{here, pitch, 1}, loop{n, 1, stride})
			for i := range here {
				x := lines[i*pitch:][:n]
				scaleParts(x, x, 1, sign)
				scaleParts(x, line.run(x, scratch), scale, sign*scale)
			}
			for i := range n {
				moveRow(out[start+i*stride:], 1, lines[i:], pitch, here)
			}
		}
	}
	return Routine{size / n / stride * across, float64(size/n) * line.cycles, roomFor[phasor[T]](width*pitch) + line.scratch, run}
}

// scaleParts multiplies the real and the imaginary parts, and leaves no -0 among the latter.
func scaleParts[T float](out, x []phasor[T], re, im T) {
	for i, z := range x[:len(out)] {
		out[i] = phasor[T]{z.re * re, z.im*im + 0}
	}
}

// lineTransform is the backward transform of a line of one length.
type lineTransform[T float] struct {
	cycles  float64
	scratch int
	// run overwrites line, and returns the transform, which lies there or in scratch.
	run func(line []phasor[T], scratch []byte) []phasor[T]
}

// newLineTransform may be told that the lines are hermitian: that x[n-j] is the conjugate of x[j].
func newLineTransform[T float](n int, hermitian bool) lineTransform[T] {
	list, ok := radices(n, hermitian)
	if !ok {
		return chirpTransform[T](n)
	}
	p, cycles := newPasses[T](n, list, hermitian), 50.0
	for _, radix := range list {
		cycles += float64(n * (2 + radix))
	}
	return lineTransform[T]{cycles, roomFor[phasor[T]](n), func(line []phasor[T], scratch []byte) []phasor[T] {
		return p.run(line, carve[phasor[T]](&scratch, n))
	}}
}
