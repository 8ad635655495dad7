package kernel

import "github.com/tfir/tfir/internal/piecewise"

// A real signal of even length is transformed as a complex one of half the length, whose
// parts are its even and its odd elements. Their two spectra are told apart by symmetry.

// shortestHalved is the length from which that is done. Below it there is little to
// gain, and the passes over a hermitian line round as XLA's do.
const shortestHalved = 64

func isHalved(n int) bool { return n%2 == 0 && n >= shortestHalved }

// overRows returns the routine that calls work for rows of the given lengths in its result and its
// operand, with room for a line of n, and scratch memory for its transform.
func overRows[Out, In any, T float](rows, outLen, inLen, n int, t lineTransform[T], work func(out []Out, in []In, line []phasor[T], scratch []byte)) Routine {
	return Routine{rows, float64(rows) * t.cycles, roomFor[phasor[T]](n) + t.scratch, func(buffers []address, scratch []byte, first, count int) {
		out, in, line := sliceAt[Out](buffers[0], rows*outLen), sliceAt[In](buffers[1], rows*inLen), carve[phasor[T]](&scratch, n)
		for row := first; row < first+count; row++ {
			work(out[row*outLen:][:outLen], in[row*inLen:][:inLen], line, scratch)
		}
	}}
}

// analyzing returns the routine that finds the [Frequencies] of rows of n real numbers.
func analyzing[T float](rows, n int) Routine {
	if !isHalved(n) {
		t := newLineTransform[T](n, false)
		return overRows(rows, Frequencies(n), n, n, t, func(out []phasor[T], in []T, line []phasor[T], scratch []byte) {
			for i, x := range in {
				line[i] = phasor[T]{re: x}
			}
			scaleParts(out, t.run(line, scratch), 1, -1)
		})
	}
	half := n / 2
	t, roots := newLineTransform[T](half, false), rootsOfUnity[T](n)[:half/2+1]
	return overRows(rows, half+1, half, half, t, func(out, in, line []phasor[T], scratch []byte) {
		piecewise.Copy(line, in)
		z := t.run(line, scratch)
		out[0], out[half] = phasor[T]{re: z[0].re + z[0].im}, phasor[T]{re: z[0].re - z[0].im}
		for k := 1; k < len(roots); k++ {
			even, odd := z[k].scaled(0.5).split(z[half-k].scaled(0.5).conj())
			high, low := even.splitI(odd.times(roots[k]))
			out[half-k], out[k] = high, phasor[T]{low.re, 0 - low.im}
		}
	})
}

// synthesizing returns the routine that undoes [analyzing], but for a scale. It ignores the
// imaginary parts that no real signal has.
func synthesizing[T float](rows, n int, scale T) Routine {
	if !isHalved(n) {
		t := newLineTransform[T](n, true)
		return overRows(rows, n, Frequencies(n), n, t, func(out []T, in, line []phasor[T], scratch []byte) {
			piecewise.Copy(line, in)
			if line[0].im = 0; n%2 == 0 {
				line[n/2].im = 0
			}
			mirror(line)
			for i, z := range t.run(line, scratch) {
				out[i] = z.re * scale
			}
		})
	}
	half := n / 2
	t, roots := newLineTransform[T](half, false), rootsOfUnity[T](n)[:half/2+1]
	return overRows(rows, half, half+1, half, t, func(out, in, line []phasor[T], scratch []byte) {
		line[0] = phasor[T]{in[0].re + in[half].re, in[0].re - in[half].re}
		for k := 1; k < len(roots); k++ {
			even, odd := in[k].split(in[half-k].conj())
			low, high := even.splitI(odd.times(roots[k]))
			line[k], line[half-k] = low, high.conj()
		}
		scaleParts(out, t.run(line, scratch), scale, scale)
	})
}
