package kernel

import "gonum.org/v1/gonum/blas"

// gonum's products of a matrix and a vector, a band of rows at a time, as Go cannot preempt assembly.

// bands yields the rows of a in groups, each with the number of its first.
func (a matrix[T]) bands(yield func(top int, band matrix[T]) bool) {
	height := a.rows
	if a.rows*a.cols > longestCall {
		height = max(4, longestCall/a.cols&^3) // gonum takes four rows at once
	}
	for top := 0; top < a.rows && yield(top, a.block(top, 0, min(height, a.rows-top), a.cols)); top += height {
	}
}

// addCombination adds alpha·aᵀ·x to y or, with [blas.ConjTrans], alpha·aᴴ·x.
func (a matrix[T]) addCombination(y []T, alpha T, x []T, how blas.Transpose) {
	for top, band := range a.bands {
		band.gemv(how, y, alpha, x[top:])
	}
}

// addRowProducts adds a·x to y.
func (a matrix[T]) addRowProducts(y, x []T) {
	for top, band := range a.bands {
		band.gemv(blas.NoTrans, y[top:], 1, x)
	}
}

func (a matrix[T]) gemv(how blas.Transpose, y []T, alpha T, x []T) {
	switch data := any(a.data).(type) {
	case []float64:
		blasRoutines.Dgemv(how, a.rows, a.cols, any(alpha).(float64), data, a.stride, any(x).([]float64), 1, 1, any(y).([]float64), 1)
	case []complex128:
		blasRoutines.Zgemv(how, a.rows, a.cols, any(alpha).(complex128), data, a.stride, any(x).([]complex128), 1, 1, any(y).([]complex128), 1)
	}
}

// addOuterProduct adds alpha·x·yᴴ to a.
func (a matrix[T]) addOuterProduct(alpha T, x, y []T) {
	for top, band := range a.bands {
		switch data := any(band.data).(type) {
		case []float64:
			blasRoutines.Dger(band.rows, a.cols, any(alpha).(float64), any(x[top:]).([]float64), 1, any(y).([]float64), 1, data, a.stride)
		case []complex128:
			blasRoutines.Zgerc(band.rows, a.cols, any(alpha).(complex128), any(x[top:]).([]complex128), 1, any(y).([]complex128), 1, data, a.stride)
		}
	}
}
