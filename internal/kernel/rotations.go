package kernel

import (
	"math"

	"golang.org/x/exp/slices"
	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
)

// The implicit QR algorithms, with Wilkinson's shift, that make a [band] diagonal. Unlike
// LAPACK's they rotate only rows, which is several times quicker here, and can use [Vectors].

const epsilon = 0x1p-53

// deflate calls sweep for the last part of a band that has nothing negligible beside its diagonal,
// until there is none. Meanwhile the band's largest element is 1.
func deflate(on, off []float64, negligible func(k int) bool, sweep func(first int, on, off []float64)) (converged bool) {
	const sweepsPerValue = 30
	scale := max(floats.Norm(on, math.Inf(1)), floats.Norm(off, math.Inf(1)), math.SmallestNonzeroFloat64)
	divide(on, scale)
	divide(off, scale)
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
			sweep(first, on[first:last+1], off[first:last])
		}
	}
	floats.Scale(scale, on)
	return true
}

// sortSpectrum puts first, in each rest of the values, the one that next finds. The rows go with them.
func sortSpectrum(values []float64, next func([]float64) int, transposed []matrix[float64]) {
	for k := range values {
		other := k + next(values[k:])
		values[k], values[other] = values[other], values[k]
		for _, z := range transposed {
			z.swapRows(k, other)
		}
	}
}

// rotationOf returns the rotation that turns x and y into a length and 0.
func rotationOf(x, y float64) (Rotation, float64) {
	if square := x*x + y*y; square > 0x1p-900 && square < 0x1p900 && x != 0 && y != 0 {
		sign, length := math.Copysign(1, x), math.Sqrt(square) // the next rotation waits for the root
		return Rotation{sign * x / length, sign * y / length}, sign * length
	}
	cos, sin, length := lapackRoutines.Dlartg(x, y)
	return Rotation{cos, sin}, length
}

func (r Rotation) apply(x, y float64) (_, _ float64) { return r.Cos*x + r.Sin*y, r.Cos*y - r.Sin*x }

func rotateTridiagonal(t Threads, on, off []float64, transposed []matrix[float64]) bool {
	if len(transposed) == 0 {
		return lapackRoutines.Dsterf(len(on), on, off)
	}
	turns := make([]Rotation, len(on))
	converged := deflate(on, off, func(k int) bool {
		return off[k]*off[k] <= epsilon*epsilon*math.Abs(on[k]*on[k+1])+0x1p-1000
	}, func(first int, on, off []float64) {
		chaseBulge(on, off, turns)
		rotateRows(t, transposed[0].from(first, 0), turns[:len(off)])
	})
	sortSpectrum(on, floats.MinIdx, transposed)
	return converged
}

// chaseBulge is one sweep of [rotateTridiagonal].
func chaseBulge(on, off []float64, turns []Rotation) {
	last := len(off)
	half, corner := (on[last-1]-on[last])/2, off[last-1]
	shift := on[last] - corner*(corner/(half+math.Copysign(math.Hypot(half, corner), half)))
	kept, bulge := on[0]-shift, off[0]
	for k := range off {
		turn, length := rotationOf(kept, bulge)
		if k > 0 {
			off[k-1] = length
		}
		cos, sin := turn.Cos, turn.Sin
		change := (on[k+1]-on[k])*sin + 2*cos*off[k]
		on[k], on[k+1], off[k] = on[k]+sin*change, on[k+1]-sin*change, cos*change-off[k]
		if turns[k] = turn; k+1 < last {
			kept, bulge, off[k+1] = off[k], sin*off[k+1], cos*off[k+1]
		}
	}
}

// largestLikeLAPACK is the size up to which all of LAPACK's drivers find singular vectors by
// dbdsqr. Their signs are free, but up to there programs are used to those.
const largestLikeLAPACK = 25

func rotateBidiagonal(t Threads, on, off []float64, transposed []matrix[float64]) bool {
	u, v := matrix[float64]{stride: 1}, matrix[float64]{stride: 1}
	if len(transposed) > 0 {
		u, v = transposed[0], transposed[1]
	}
	if len(transposed) == 0 || len(on) <= largestLikeLAPACK {
		// LAPACK would rotate the columns of U, but it rotates the rows of a further matrix alike.
		return lapackRoutines.Dbdsqr(blas.Upper, len(on), v.cols, 0, u.cols, on, off, v.data, v.stride, nil, 1, u.data, u.stride, make([]float64, 4*len(on)))
	}
	left, right := make([]Rotation, len(on)), make([]Rotation, len(on))
	isNegligible := func(x float64) bool { return math.Abs(x) <= epsilon }
	converged := deflate(on, off, func(k int) bool { return isNegligible(off[k]) }, func(first int, on, off []float64) {
		if k := slices.IndexFunc(on, isNegligible); k >= 0 {
			on[k] = 0
			chaseZero(on, off, left, right)
		} else {
			chaseBulges(on, off, left, right)
		}
		rotateRows(t, u.from(first, 0), left[:len(off)])
		rotateRows(t, v.from(first, 0), right[:len(off)])
	})
	for k, value := range on {
		if on[k] = math.Abs(value); value < 0 {
			floats.Scale(-1, v.row(k))
		}
	}
	sortSpectrum(on, floats.MaxIdx, transposed)
	return converged
}

// chaseBulges is Golub and Kahan's sweep over a bidiagonal matrix, by rotations on both sides.
func chaseBulges(on, off []float64, left, right []Rotation) {
	last := len(off)
	shift, _ := lapackRoutines.Dlas2(on[last-1], off[last-1], on[last])
	kept, bulge := (on[0]-shift)*(1+shift/on[0]), off[0]
	for k := range off {
		var length float64
		if right[k], length = rotationOf(kept, bulge); k > 0 {
			off[k-1] = length
		}
		kept, off[k] = right[k].apply(on[k], off[k])
		bulge, on[k+1] = right[k].apply(0, on[k+1])
		left[k], on[k] = rotationOf(kept, bulge)
		if kept, on[k+1] = left[k].apply(off[k], on[k+1]); k+1 < last {
			bulge, off[k+1] = left[k].apply(0, off[k+1])
		}
	}
	off[last-1] = kept
}

// chaseZero is Demmel and Kahan's sweep without a shift. It only multiplies, and so moves a zero on
// the diagonal to the end, with an exact zero beside it.
func chaseZero(on, off []float64, left, right []Rotation) {
	l, r := Rotation{Cos: 1}, Rotation{Cos: 1}
	for k := range off {
		var length float64
		if r, length = rotationOf(on[k]*r.Cos, off[k]); k > 0 {
			off[k-1] = l.Sin * length
		}
		l, on[k] = rotationOf(l.Cos*length, on[k+1]*r.Sin)
		left[k], right[k] = l, r
	}
	last := len(off)
	on[last], off[last-1] = l.Cos*r.Cos*on[last], l.Sin*r.Cos*on[last]
}
