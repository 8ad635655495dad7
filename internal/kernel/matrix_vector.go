package kernel

import "gonum.org/v1/gonum/blas"

// gonum's products of a matrix and a vector, a band of rows at a time, as Go cannot preempt assembly.

func bandHeight(rows, cols int) int {
	if rows*cols <= longestCall {
		return rows
	}
	return max(4, longestCall/cols&^3) // gonum takes four rows at once
}

// addVectorProduct adds alpha·a·x to y, with a transposed as it says.
func (a *matrix[T]) addVectorProduct(how blas.Transpose, y []T, alpha T, x []T) {
	for top, height := 0, bandHeight(a.rows, a.cols); top < a.rows; top += height {
		rows, x, y := min(height, a.rows-top), x, y
		if how == blas.NoTrans {
			y = y[top:]
		} else {
			x = x[top:]
		}
		switch band := any(a.data[top*a.stride:]).(type) {
		case []float64:
			blasRoutines.Dgemv(how, rows, a.cols, any(alpha).(float64), band, a.stride, any(x).([]float64), 1, 1, any(y).([]float64), 1)
		case []complex128:
			blasRoutines.Zgemv(how, rows, a.cols, any(alpha).(complex128), band, a.stride, any(x).([]complex128), 1, 1, any(y).([]complex128), 1)
		}
	}
}

// addOuterProduct adds alpha·x·yᴴ to a.
func (a *matrix[T]) addOuterProduct(alpha T, x, y []T) {
	for top, height := 0, bandHeight(a.rows, a.cols); top < a.rows; top += height {
		rows := min(height, a.rows-top)
		switch band := any(a.data[top*a.stride:]).(type) {
		case []float64:
			blasRoutines.Dger(rows, a.cols, any(alpha).(float64), any(x[top:]).([]float64), 1, any(y).([]float64), 1, band, a.stride)
		case []complex128:
			blasRoutines.Zgerc(rows, a.cols, any(alpha).(complex128), any(x[top:]).([]complex128), 1, any(y).([]complex128), 1, band, a.stride)
		}
	}
}
