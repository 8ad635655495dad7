package kernel

import (
	"math"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/tensor"
)

// band is a real matrix that is bidiagonal, or symmetric and tridiagonal.
type band struct {
	on, off []float64 // the diagonal and the entries beside it
	finite  bool      // whether the matrix that it came from was
	// diagonalize leaves the sorted spectrum in on, unless it fails. It applies the
	// rotations of each side to the rows of a matrix, if it is given any.
	diagonalize func(t Threads, on, off []float64, transposed []matrix[float64]) bool
}

// finish leaves the spectrum in b.on, and its vectors in matrix i of each of the bases, given
// the reflectors that led to b on that side. If it fails, they are all NaN.
func finish[T double](t Threads, b band, bases []*tensor.Tensor, i int, reflectors ...[]reflector[T]) {
	vectors := make([]matrix[T], len(bases))
	for side, basis := range bases {
		vectors[side] = matrixAt[T](basis, i)
	}
	if !b.finite || !findVectors(t, b, vectors) {
		fillWithNaN(b.on)
		for _, v := range vectors {
			fillWithNaN(v.data)
		}
		return
	}
	for side, v := range vectors {
		slices.Reverse(reflectors[side])
		v.reflectInTurn(t, reflectors[side], false)
	}
}

// findVectors diagonalizes b, and puts its vectors in the first columns of the matrices. The
// threads share their rows: each finds the same rotations, which costs less than applying them.
func findVectors[T double](t Threads, b band, vectors []matrix[T]) bool {
	if len(vectors) == 0 {
		return b.diagonalize(t, b.on, b.off, nil)
	}
	n := len(b.on)
	width := min(max(roundUp(ceilDiv(n, 2), 8), 32), 256, n)
	spectra := make([][]float64, ceilDiv(n, width))
	t.Each(len(spectra), 2*math.Pow(float64(n), 3), func(first, end int) {
		for strip := first; strip < end; strip++ {
			top, on, transposed := strip*width, slices.Clone(b.on), make([]matrix[float64], len(vectors))
			for side := range transposed {
				transposed[side] = newMatrix[float64](t, n, width)
				for j := range min(width, n-top) {
					transposed[side].row(top + j)[j] = 1
				}
			}
			if b.diagonalize(t, on, slices.Clone(b.off), transposed) {
				spectra[strip] = on
			}
			for side, part := range transposed {
				for j := range min(width, n-top) {
					row := vectors[side].row(top + j)
					for k := range n {
						row[k] = fromReal[T](part.data[k*part.stride+j])
					}
				}
			}
		}
	})
	return copy(b.on, spectra[0]) == n
}
