package kernel

import (
	"math"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/piecewise"
)

// chirpTransform serves a length with a large prime factor. It is a convolution of a
// smooth length, in double precision, by Bluestein's identity 2jk = j² + k² - (k-j)².
func chirpTransform[T float](n int) lineTransform[T] {
	size := smoothLength(2*n - 1)
	long, chirp, filter := newLineTransform[float64](size, false), make([]phasor[float64], n), make([]phasor[float64], size)
	for k := range chirp {
		chirp[k].im, chirp[k].re = math.Sincos(math.Pi * float64(int64(k)*int64(k)%int64(2*n)) / float64(n))
		filter[k] = chirp[k].conj().scaled(1 / float64(size))
		filter[(size-k)%size] = filter[k]
	}
	filter = long.run(filter, make([]byte, long.scratch))
	run := func(line []phasor[T], scratch []byte) []phasor[T] {
		work := carve[phasor[float64]](&scratch, size)
		for k, z := range line {
			work[k] = phasor[float64]{float64(z.re), float64(z.im)}.times(chirp[k])
		}
		piecewise.Clear(work[n:])
		for k, z := range long.run(work, scratch) {
			work[k] = z.times(filter[k]).conj()
		}
		for k, z := range long.run(work, scratch)[:n] {
			z = z.conj().times(chirp[k])
			line[k] = phasor[T]{T(z.re), T(z.im)}
		}
		return line
	}
	return lineTransform[T]{2 * long.cycles, roomFor[phasor[float64]](size) + long.scratch, run}
}

// smoothLength returns a length of at least n that has only small radices.
func smoothLength(n int) int {
	lengths := []int{1, 3, 5, 9}
	for i := range lengths {
		for lengths[i] < n {
			lengths[i] *= 2
		}
	}
	return slices.Min(lengths)
}
