package kernel

import (
	"math"

	"golang.org/x/exp/slices"
	"gonum.org/v1/gonum/blas"
)

// reflector is I - tau·v·vᴴ.
type reflector[T double] struct {
	v   []T
	tau T
}

func (h reflector[T]) adjoint() reflector[T] { return reflector[T]{h.v, conjugate(h.tau)} }

// reflectorFor returns the H for which Hᴴ·x is zero but for its first element, and that
// element, which is real. It overwrites x.
func reflectorFor[T double](x []T) (reflector[T], float64) {
	const tiny = 0x1p-900 // below it, too few digits may be left to keep H unitary
	head, rest := x[0], norm(x[1:])
	if rest == 0 && head == conjugate(head) {
		x[0] = 1
		return reflector[T]{x, 0}, realPart(head)
	}
	length := -math.Copysign(math.Hypot(modulus(head), rest), realPart(head))
	if math.Abs(length) < tiny {
		divide(x, tiny)
		h, length := reflectorFor(x)
		return h, length * tiny
	}
	beta := fromReal[T](length)
	scaleDown(x[1:], head-beta)
	x[0] = 1
	return reflector[T]{x, (beta - head) / beta}, length
}

func norm[T double](x []T) float64 {
	if reals, ok := any(x).([]float64); ok {
		return blasRoutines.Dnrm2(len(x), reals, 1)
	}
	return blasRoutines.Dznrm2(len(x), any(x).([]complex128), 1)
}

// reflectRows sets a to H·a. work has room for a row.
func (a matrix[T]) reflectRows(h reflector[T], work []T) {
	if h.tau == 0 || a.cols == 0 {
		return
	}
	clear(work[:a.cols])
	switch data := any(a.data).(type) {
	case []float64:
		v, w := any(h.v).([]float64), any(work).([]float64)
		blasRoutines.Dgemv(blas.Trans, a.rows, a.cols, 1, data, a.stride, v, 1, 1, w, 1)
		blasRoutines.Dger(a.rows, a.cols, -any(h.tau).(float64), v, 1, w, 1, data, a.stride)
	case []complex128:
		v, w := any(h.v).([]complex128), any(work).([]complex128)
		blasRoutines.Zgemv(blas.ConjTrans, a.rows, a.cols, 1, data, a.stride, v, 1, 1, w, 1)
		blasRoutines.Zgerc(a.rows, a.cols, -any(h.tau).(complex128), v, 1, w, 1, data, a.stride)
	}
}

// reflectColumns sets a to a·H. work has room for a column.
func (a matrix[T]) reflectColumns(h reflector[T], work []T) {
	if h.tau == 0 || a.rows == 0 {
		return
	}
	clear(work[:a.rows])
	switch data := any(a.data).(type) {
	case []float64:
		v, w := any(h.v).([]float64), any(work).([]float64)
		blasRoutines.Dgemv(blas.NoTrans, a.rows, a.cols, 1, data, a.stride, v, 1, 1, w, 1)
		blasRoutines.Dger(a.rows, a.cols, -any(h.tau).(float64), w, 1, v, 1, data, a.stride)
	case []complex128:
		v, w := any(h.v).([]complex128), any(work).([]complex128)
		blasRoutines.Zgemv(blas.NoTrans, a.rows, a.cols, 1, data, a.stride, v, 1, 1, w, 1)
		blasRoutines.Zgerc(a.rows, a.cols, -any(h.tau).(complex128), w, 1, v, 1, data, a.stride)
	}
}

// reflectInTurn applies each reflector to as many of the last rows as it has elements. The
// threads share strips of columns, each of which stays in the cache for all the reflectors.
func (a matrix[T]) reflectInTurn(t Threads, reflectors []reflector[T]) {
	if a.cols == 0 {
		return
	}
	width := evenly(a.cols, panelWidth, 8)
	cycles := float64(a.rows*a.cols) * float64(len(reflectors)) / 2
	t.eachWith(roomFor[T](a.rows*width)+roomFor[T](width), ceilDiv(a.cols, width), cycles, func(scratch []byte, first, end int) {
		room, work := carve[T](&scratch, a.rows*width), carve[T](&scratch, width)
		for left := first * width; left < min(end*width, a.cols); left += width {
			place := a.block(0, left, a.rows, min(width, a.cols-left))
			strip := place.copyIn(room)
			zeros := strip.lastZeroRows() // which are many in an identity matrix
			for _, h := range reflectors {
				if len(h.v) > zeros {
					strip.from(a.rows-len(h.v), 0).reflectRows(h, work)
					zeros = 0
				}
			}
			place.set(strip)
		}
	})
}

// lastZeroRows returns how many rows at the bottom hold only zeros.
func (a matrix[T]) lastZeroRows() int {
	n := 0
	for n < a.rows && !slices.ContainsFunc(a.row(a.rows-1-n), func(x T) bool { return x != 0 }) {
		n++
	}
	return n
}
