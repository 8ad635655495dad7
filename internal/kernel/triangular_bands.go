package kernel

import (
	"gonum.org/v1/gonum/blas"

	"github.com/tfir/tfir/tensor"
)

// Unless there are many right-hand sides, reading the triangle is much of the work. So it is read
// once, where it lies, a band of rows at a time, and is never widened or transposed as a whole.

// leastSidesForProducts is how many right-hand sides are worth solving together.
const leastSidesForProducts = 5

// sizesOf returns the numbers of right-hand sides in b, and of unknowns in each.
func (form Triangular) sizesOf(b *tensor.Tensor) (sides, unknowns int) {
	s := batchShapeOf(b)
	if form.Left {
		return s.cols, s.rows
	}
	return s.rows, s.cols
}

// suitsBands reports whether [Triangular.solveInBands] is the quicker way for b.
func (form Triangular) suitsBands(b *tensor.Tensor) bool {
	const leastUnknowns = 40
	sides, n := form.sizesOf(b)
	return (b.DType() == tensor.F32 || b.DType() == tensor.F64) && sides > 0 && sides <= n/4 && n >= leastUnknowns*min(sides, 3)
}

// solveInBands is [Triangular.Solve] for f32 and f64.
func (form Triangular) solveInBands(t Threads, a, b *tensor.Tensor) *tensor.Tensor {
	sides, n := form.sizesOf(b)
	how := &bands{lower: form.Lower, unitDiagonal: form.UnitDiagonal, equations: form.Left != (form.Transpose || form.Conjugate), n: n}
	how.byColumn = how.equations && sides >= leastSidesForProducts
	if how.height, how.width = panelWidth, min(n, 512); sides < leastSidesForProducts {
		how.height, how.width = narrowPanel, n
	}
	turned := func(x *tensor.Tensor) *tensor.Tensor {
		if form.Left == how.byColumn {
			return x
		}
		return transposeMatrices(x)
	}
	x := copyInDoubles(t, turned(b))
	batchShapeOf(x).each(t, sides, n*n/4, func(t Threads, i int) {
		how.solveInStrips(t, matrixAt[float64](x, i), spanOf(a).from(i*n*n), sides)
	})
	return turned(t.Convert(x, b.DType()))
}

// bands is a way through a stored triangle of n rows.
type bands struct {
	lower, unitDiagonal bool
	equations           bool // whether each row is an equation, and not the weights of one unknown in all
	byColumn            bool // whether the right-hand sides are columns, and not rows
	n, height, width    int  // the last two are of the blocks that are read at a time
}

// solveInStrips turns right-hand sides into solutions. The threads share them, if there are many.
func (how *bands) solveInStrips(t Threads, x matrix[float64], a span, sides int) {
	sharing, cycles := t.forProducts(float64(sides) * float64(how.n*how.n) / 2)
	each := evenly(sides, 4*panelWidth, 8)
	sharing.Each(ceilDiv(sides, each), cycles, func(first, end int) {
		for at := first * each; at < min(end*each, sides); at += each {
			if count := min(each, sides-at); how.byColumn {
				how.solve(t.alone(), x.block(0, at, how.n, count), a, count)
			} else {
				how.solve(t.alone(), x.block(at, 0, count, how.n), a, count)
			}
		}
	})
}

func (how *bands) solve(t Threads, x matrix[float64], a span, sides int) {
	room, cornerRoom := make([]float64, how.height*how.width), make([]float64, how.height*(how.height+sides))
	for done := 0; done < how.n; done += how.height {
		top, height := done, min(how.height, how.n-done)
		if how.lower != how.equations {
			top = how.n - done - height
		}
		// The band has the columns from left to right. An equation is solved after its other terms
		// are taken out, and an unknown before its terms are.
		left, right := top, how.n
		if how.lower {
			left, right = 0, top+height
		}
		blocks := ceilDiv(right-left, how.width)
		for i := range blocks {
			away := i // from the diagonal
			if how.equations {
				away = blocks - 1 - i
			}
			cols := min(how.width, right-left-away*how.width)
			first := left + away*how.width
			if how.lower {
				first = right - away*how.width - cols
			}
			block := t.blockInDoubles(room, a.from(top*how.n+first), height, cols, how.n)
			if away == 0 {
				how.solveAtDiagonal(t, x, block, top, first, cornerRoom)
			} else {
				how.subtractBlock(t, x, block, top, first, cornerRoom)
			}
		}
	}
}

// solveAtDiagonal does the work of a block that reaches the diagonal.
func (how *bands) solveAtDiagonal(t Threads, x, block matrix[float64], top, left int, room []float64) {
	height, beside := block.rows, top+block.rows
	if how.lower {
		beside = left
	}
	corner, rest := block.block(0, top-left, height, height), block.block(0, beside-left, height, block.cols-height)
	if how.equations {
		how.subtractBlock(t, x, rest, top, beside, room)
		how.solveCorner(t, x, corner, top, room)
	} else {
		how.solveCorner(t, x, corner, top, room)
		how.subtractBlock(t, x, rest, top, beside, room)
	}
}

// subtractBlock takes the terms of known unknowns out of the right-hand sides. work has room for a column of the block.
func (how *bands) subtractBlock(t Threads, x, block matrix[float64], top, left int, work []float64) {
	switch {
	case how.byColumn:
		x.block(top, 0, block.rows, x.cols).subtractProduct(t, block, x.block(left, 0, block.cols, x.cols))
	case how.equations:
		for i := range x.rows {
			block.subtractRowProducts(t, x.row(i)[top:][:block.rows], x.row(i)[left:][:block.cols], work)
		}
	case x.rows < leastSidesForProducts:
		for i := range x.rows {
			block.subtractCombination(t, x.row(i)[left:][:block.cols], x.row(i)[top:][:block.rows])
		}
	default:
		x.block(0, left, x.rows, block.cols).subtractProduct(t, x.block(0, top, x.rows, block.rows), block)
	}
}

// solveCorner finds the unknowns of a band. room holds the corner and those.
func (how *bands) solveCorner(t Threads, x, corner matrix[float64], top int, room []float64) {
	height, form := corner.rows, Triangular{Lower: how.lower == how.equations, UnitDiagonal: how.unitDiagonal}
	if how.byColumn {
		x.block(top, 0, height, x.cols).solve(t, corner, form)
		return
	}
	if !how.equations {
		transposed := matrixIn(room, height, height)
		transposed.setAdjoint(corner)
		corner = transposed
	}
	own, columns := x.block(0, top, x.rows, height), matrixIn(room[height*height:], height, x.rows)
	if x.rows < leastSidesForProducts {
		for i := range x.rows {
			asColumn(own.row(i)).solve(t, corner, form)
		}
		return
	}
	columns.setAdjoint(own)
	columns.solve(t, corner, form)
	own.setAdjoint(columns)
}

// blockInDoubles returns rows of f64 where they lie, and those of f32 as a copy in room.
func (t Threads) blockInDoubles(room []float64, x span, rows, cols, stride int) matrix[float64] {
	if x.dtype == tensor.F64 {
		return matrix[float64]{rows, cols, stride, words[float64](x)}
	}
	block := matrixIn(room, rows, cols)
	for i := range rows {
		t.widen(block.row(i), words[float32](x)[i*stride:][:cols])
	}
	return block
}

// subtractRowProducts subtracts a·x from y. work has room for a column.
func (a matrix[T]) subtractRowProducts(t Threads, y, x, work []T) {
	if !a.suits(t) {
		a.addVectorProduct(blas.NoTrans, y, -1, x)
		return
	}
	t.Vectors.MultiplyRows(a.general(), asRow(x).general().Data, asRow(work).general().Data)
	AddTimes(y, -1, work[:a.rows])
}
