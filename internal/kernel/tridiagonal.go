package kernel

import "github.com/tfir/tfir/tensor"

// SolveTridiagonal returns the x for which A·x = b, by partial pivoting. Each matrix
// of diagonals has three rows, as long as A's: the entries above, on and below its
// diagonal, each in the column that is its row in A.
//
// A pivot below perturb times A's largest entry is raised to that. The solution for
// a matrix that is singular even so is NaN.
func SolveTridiagonal(t Threads, diagonals, b *tensor.Tensor, perturb float64) *tensor.Tensor {
	s, bands, x := batchShapeOf(b), copyInDoubles(t, diagonals), copyInDoubles(t, b)
	s.each(t, 40+5*s.cols, s.rows, func(_ Threads, i int) {
		if b.DType().IsComplex() {
			solveTridiagonal(item[complex128](s, bands, i), item[complex128](s, x, i), s.rows, s.cols, perturb)
		} else {
			solveTridiagonal(item[float64](s, bands, i), item[float64](s, x, i), s.rows, s.cols, perturb)
		}
	})
	return Convert(x, b.DType())
}

func solveTridiagonal[T double](bands, x []T, n, width int, perturb float64) {
	// Exchanging rows fills in a second diagonal above, which takes the place of the one below.
	above, on, far := bands[:n], bands[n:2*n], bands[2*n:]
	above[n-1], far[0] = 0, 0
	least := 0.0
	if perturb > 0 {
		for _, entry := range bands {
			least = max(least, perturb*modulus(entry))
		}
	}
	row := func(i int) []T { return x[i*width:][:width] }
	subtract := func(i int, factor T, other int) {
		for j, v := range row(other) {
			x[i*width+j] -= factor * v
		}
	}
	for i := range n - 1 {
		below := far[i+1]
		if far[i] = 0; modulus(below) > modulus(on[i]) {
			on[i], above[i], far[i], below, on[i+1], above[i+1] = below, on[i+1], above[i+1], on[i], above[i], 0
			for j, v := range row(i) {
				row(i)[j], row(i + 1)[j] = row(i + 1)[j], v
			}
		}
		if below != 0 {
			factor := below / on[i]
			on[i+1], above[i+1] = on[i+1]-factor*above[i], above[i+1]-factor*far[i]
			subtract(i+1, factor, i)
		}
	}
	for i := n - 1; i >= 0; i-- {
		if size := modulus(on[i]); size == 0 && least == 0 {
			fillWithNaN(x)
			return
		} else if size == 0 {
			on[i] = fromReal[T](least)
		} else if size < least {
			on[i] *= fromReal[T](least / size)
		}
		if i+1 < n {
			subtract(i, above[i], i+1)
		}
		if i+2 < n {
			subtract(i, far[i], i+2)
		}
		for j := range width {
			x[i*width+j] /= on[i]
		}
	}
}
