package kernel

import (
	"math"

	"golang.org/x/exp/slices"
	"gonum.org/v1/gonum/floats"

	"github.com/tfir/tfir/tensor"
)

// band is a real matrix that is bidiagonal, or symmetric and tridiagonal.
type band struct {
	on, off []float64 // the diagonal and the entries beside it
	finite  bool      // whether the matrix that it came from was
	// diagonalize leaves the sorted spectrum in on, unless it fails. It applies the
	// rotations of each side to the rows of a matrix, if it is given any.
	diagonalize func(on, off []float64, transposed []matrix[float64]) bool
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
		v.reflectInTurn(t, reflectors[side])
	}
}

// findVectors diagonalizes b, and puts its vectors in the first columns of the matrices. The
// threads share their rows: each finds the same rotations, which costs less than applying them.
func findVectors[T double](t Threads, b band, vectors []matrix[T]) bool {
	if len(vectors) == 0 {
		return b.diagonalize(b.on, b.off, nil)
	}
	n := len(b.on)
	width := min(max(ceilDiv(n, 2), 32), 128, n)
	spectra := make([][]float64, ceilDiv(n, width))
	t.Each(len(spectra), 2*math.Pow(float64(n), 3), func(first, end int) {
		for strip := first; strip < end; strip++ {
			top, on, transposed := strip*width, slices.Clone(b.on), make([]matrix[float64], len(vectors))
			for side := range transposed {
				transposed[side] = matrixIn(make([]float64, n*width), n, min(width, n-top))
				for j := range transposed[side].cols {
					transposed[side].row(top + j)[j] = 1
				}
			}
			if b.diagonalize(on, slices.Clone(b.off), transposed) {
				spectra[strip] = on
			}
			for side, part := range transposed {
				for j := range part.cols {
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

// rotateTridiagonal is the implicit QR algorithm with Wilkinson's shift. LAPACK's rotates
// columns, which is several times slower in a matrix that is stored by rows.
func rotateTridiagonal(on, off []float64, transposed []matrix[float64]) bool {
	const epsilon, sweepsPerValue = 0x1p-53, 30
	if len(transposed) == 0 {
		return lapackRoutines.Dsterf(len(on), on, off)
	}
	z, scale := transposed[0], max(floats.Norm(on, math.Inf(1)), floats.Norm(off, math.Inf(1)), math.SmallestNonzeroFloat64)
	divide(on, scale)
	divide(off, scale)
	negligible := func(k int) bool {
		return off[k]*off[k] <= epsilon*epsilon*math.Abs(on[k]*on[k+1])+0x1p-1000
	}
	for last, sweeps := len(on)-1, 0; last > 0; {
		first := last
		for first > 0 && !negligible(first-1) {
			first--
		}
		if first > 0 {
			off[first-1] = 0
		}
		if first == last {
			last--
		} else if sweeps++; sweeps > sweepsPerValue*len(on) {
			return false
		} else {
			chaseBulge(on[first:last+1], off[first:last], z.from(first, 0))
		}
	}
	floats.Scale(scale, on)
	for k := range on {
		least := k + floats.MinIdx(on[k:])
		on[k], on[least] = on[least], on[k]
		z.swapRows(k, least)
	}
	return true
}

// chaseBulge is one step of [rotateTridiagonal], on a part without zeros beside its diagonal.
func chaseBulge(on, off []float64, z matrix[float64]) {
	last := len(off)
	half, corner := (on[last-1]-on[last])/2, off[last-1]
	shift := on[last] - corner*(corner/(half+math.Copysign(math.Hypot(half, corner), half)))
	kept, bulge := on[0]-shift, off[0]
	for k := range off {
		cos, sin, length := lapackRoutines.Dlartg(kept, bulge)
		if k > 0 {
			off[k-1] = length
		}
		change := (on[k+1]-on[k])*sin + 2*cos*off[k]
		on[k], on[k+1], off[k] = on[k]+sin*change, on[k+1]-sin*change, cos*change-off[k]
		if k+1 < last {
			kept, bulge, off[k+1] = off[k], sin*off[k+1], cos*off[k+1]
		}
		blasRoutines.Drot(z.cols, z.row(k), 1, z.row(k+1), 1, cos, sin)
	}
}
