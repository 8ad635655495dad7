package kernel

import (
	"math"

	"gonum.org/v1/gonum/blas"

	"github.com/tfir/tfir/internal/piecewise"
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
func (a matrix[T]) reflectRows(t Threads, h reflector[T], work []T) {
	if h.tau == 0 || a.cols == 0 {
		return
	}
	piecewise.Clear(work[:a.cols])
	if a.suits(t) {
		w := asRow(work[:a.cols]).general()
		t.Vectors.AddProduct(1, asRow(h.v).general(), a.general(), w)
		t.Vectors.AddProduct(-realPart(h.tau), asColumn(h.v).general(), w, a.general())
		return
	}
	a.addVectorProduct(blas.ConjTrans, work, 1, h.v)
	a.addOuterProduct(-h.tau, h.v, work)
}

// reflectColumns sets a to a·H. work has room for a column.
func (a matrix[T]) reflectColumns(t Threads, h reflector[T], work []T) {
	if h.tau == 0 || a.rows == 0 {
		return
	}
	piecewise.Clear(work[:a.rows])
	if a.suits(t) {
		v, w := asRow(h.v).general(), asColumn(work[:a.rows]).general()
		t.Vectors.MultiplyRows(a.general(), v.Data, w.Data)
		t.Vectors.AddProduct(-realPart(h.tau), w, v, a.general())
		return
	}
	a.addVectorProduct(blas.NoTrans, work, 1, h.v)
	a.addOuterProduct(-h.tau, work, h.v)
}

// reflectBothSides sets a Hermitian a to Hᴴ·a·H, which is a - v·u - uᴴ·vᴴ for some row u. work
// has room for four rows.
func (a matrix[T]) reflectBothSides(t Threads, h reflector[T], work []T) {
	n := a.rows
	rows, columns := matrixIn(work, 2, n), matrixIn(work[2*n:], n, 2)
	u, adjoint := rows.row(0), rows.row(1)
	piecewise.Clear(u)
	piecewise.Copy(adjoint, h.v)
	conjugateAll(adjoint)
	a.subtractCombination(t, u, adjoint)
	var along T
	for i, x := range u {
		along += x * h.v[i]
	}
	factor, along := -conjugate(h.tau), along*h.tau/2
	for i, x := range u {
		u[i] = factor * (x - along*adjoint[i])
		columns.data[2*i], columns.data[2*i+1] = h.v[i], conjugate(u[i])
	}
	a.subtractProduct(t, columns, rows)
}

// reflectInTurn applies each reflector to as many of the last rows as it has elements. With
// triangular, it passes over the columns before the first of those rows, which are zero in them.
// The threads share strips of columns.
func (a matrix[T]) reflectInTurn(t Threads, reflectors []reflector[T], triangular bool) {
	if len(reflectors) <= 2*narrowPanel {
		work := make([]T, a.cols)
		for _, h := range reflectors {
			a.from(a.rows-len(h.v), 0).reflectRows(t, h, work)
		}
		return
	}
	if a.cols == 0 {
		return
	}
	const size = panelWidth / 2
	groups, width := make([]reflectorGroup[T], ceilDiv(len(reflectors), size)), evenly(a.cols, 4*panelWidth, 8)
	t, cycles := t.forProducts(float64(a.rows*a.cols) * float64(len(reflectors)))
	t.Each(len(groups), cycles*2*size/float64(a.cols), func(first, end int) {
		for i := first; i < end; i++ {
			groups[i] = groupOf(t.alone(), reflectors[i*size:min((i+1)*size, len(reflectors))])
		}
	})
	t.eachWith(roomFor[T](size*width), ceilDiv(a.cols, width), cycles, func(scratch []byte, first, end int) {
		room := carve[T](&scratch, size*width)
		for strip := first; strip < end; strip++ {
			for _, g := range groups {
				top, left, right := a.rows-g.v.rows, strip*width, min((strip+1)*width, a.cols)
				if triangular {
					left = max(left, top)
				}
				if left < right {
					g.apply(t.alone(), a.block(top, left, g.v.rows, right-left), room)
				}
			}
		}
	})
}

// reflectorGroup is reflectors that are applied in turn by two products.
type reflectorGroup[T double] struct {
	v       matrix[T] // has each one's v at the bottom of a column
	scaled  matrix[T] // has each one's -tau·vᴴ in a row
	overlap matrix[T] // -scaled·v, of which the part below the diagonal counts
}

func groupOf[T double](t Threads, reflectors []reflector[T]) reflectorGroup[T] {
	n, rows := len(reflectors), max(len(reflectors[0].v), len(reflectors[len(reflectors)-1].v))
	room := newMatrix[T](t, n, 2*rows+n).data
	g := reflectorGroup[T]{matrixIn(room, rows, n), matrixIn(room[n*rows:], n, rows), matrixIn(room[2*n*rows:], n, n)}
	for k, h := range reflectors {
		top := rows - len(h.v)
		moveRow(g.v.data[top*n+k:], n, h.v, 1, len(h.v))
		row := g.scaled.row(k)[top:]
		piecewise.Copy(row, h.v)
		conjugateAll(row)
		for i := range row {
			row[i] *= -h.tau
		}
	}
	g.overlap.subtractProduct(t, g.scaled, g.v)
	return g
}

// apply needs room for as many rows of a as there are reflectors.
func (g reflectorGroup[T]) apply(t Threads, a matrix[T], room []T) {
	w := matrixIn(room, g.v.cols, a.cols)
	piecewise.Clear(w.data)
	w.subtractProduct(t, g.scaled, a)
	w.solve(t, g.overlap, Triangular{Lower: true, UnitDiagonal: true})
	a.subtractProduct(t, g.v, w)
}
