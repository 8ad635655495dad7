package vectors

import (
	"math/bits"

	"gonum.org/v1/gonum/blas/blas64"

	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/executor/internal/machine"
)

// A tile of a product keeps its sums in registers while it goes down a packed panel of the right
// factor. Its twelve sums, a row of the panel and a weight fit the smallest set of registers.
const (
	tileRows, tileVectors = 4, 3
	leastDepth, depths    = 8, 4 // each twice the one before
	mostDepth             = leastDepth << (depths - 1)
	mostWidth             = tileVectors * mostLanes
)

func (l *library) AddProduct(alpha float64, a, b, c blas64.General) {
	const leastRows, narrow, deep = 8, 64, 48 // to pay for packing, and for a call for each tile
	call, tiled := l.begin(), 0
	defer call.end(a.Data, b.Data, c.Data)
	if c.Rows >= leastRows && (c.Cols <= narrow || b.Rows >= deep) {
		tiled = b.Rows - b.Rows%leastDepth
		call.addInTiles(alpha, &a, &b, &c, tiled)
	}
	if tiled < b.Rows {
		call.addInRows(alpha, &a, &b, &c, tiled)
	}
}

// addInRows adds the terms of a product from the first on, with a few weights in registers at a time.
func (c *call) addInRows(alpha float64, a, b, sums *blas64.General, first int) {
	depth := mostRows
	if sums.Rows > 2 {
		depth = 4
	}
	for i, out := 0, 0; i < sums.Rows; i += out {
		out = groupOf(sums.Rows-i, min(mostRows, mostWeights/groupOf(b.Rows-first, depth)))
		c.setRows(1, sums, i, out)
		for k, in := first, 0; k < b.Rows; k += in {
			in = groupOf(b.Rows-k, depth)
			c.setRows(1+out, b, k, in)
			for row := range out {
				for j, weight := range a.Data[(i+row)*a.Stride+k:][:in] {
					c.numbers[row*in+j] = alpha * weight
				}
			}
			c.run(form{operation: mixing, out: out, in: in}, sums.Cols)
		}
	}
}

// addInTiles adds the terms of a product before end, which is a multiple of leastDepth.
func (c *call) addInTiles(alpha float64, a, b, sums *blas64.General, end int) {
	panel, stride := c.panel(), tileVectors*c.lanes
	c.numbers[0], c.buffers[1+2*tileRows] = alpha, addressOf(&panel[0])
	for k, depth := 0, 0; k < end; k += depth {
		depth = groupOf(end-k, mostDepth)
		weights := columnsOf(a, k, depth)
		for left := 0; left < sums.Cols; left += stride {
			part := columnsOf(sums, left, min(stride, sums.Cols-left))
			for row := range depth {
				copy(panel[row*stride:], b.Data[(k+row)*b.Stride+left:][:part.Cols])
			}
			tile := c.tile(depth, part.Cols)
			for top := 0; top < part.Rows; top += tileRows {
				rows := min(tileRows, part.Rows-top)
				c.setRows(1, &part, top, rows)
				c.setRows(1+tileRows, &weights, top, rows)
				for i := rows; i < tileRows; i++ {
					c.buffers[1+i], c.buffers[1+tileRows+i] = addressOf(&c.spare[0]), c.buffers[1+tileRows]
				}
				tile.Run(c.addresses(), &c.scratch, 0, 1)
			}
		}
	}
}

func columnsOf(a *blas64.General, left, cols int) blas64.General {
	return blas64.General{Rows: a.Rows, Cols: cols, Stride: a.Stride, Data: a.Data[left:]}
}

func (l *library) tile(depth, width int) *machine.Kernel {
	known := &l.tiles[bits.TrailingZeros(uint(depth/leastDepth))][width-1]
	if k := known.Load(); k != nil {
		return k
	}
	return l.compile(known, buildTile(l.backend.WithLongLanes(), depth, width))
}

// buildTile takes a factor, the rows of the sums, those of their weights, and the panel.
func buildTile(target loop.Target, depth, width int) *loop.Builder {
	b, stride := loop.NewBuilder(target), tileVectors*target.Lanes
	declare := func(n int, role loop.Role, length int) (buffers []int) {
		for range n {
			buffers = append(buffers, b.Buffer(loop.Buffer{Role: role, Len: length, Size: 8}))
		}
		return buffers
	}
	factor, rows := declare(1, loop.Input, 1)[0], declare(tileRows, loop.Output, width)
	weights, panel := declare(tileRows, loop.Input, depth), declare(1, loop.Input, depth*stride)[0]
	each := func(do func(row, left int)) {
		for row := range tileRows {
			for left := 0; left < width; left += target.Lanes {
				do(row, left)
			}
		}
	}
	b.Parallel(1, func(loop.Affine) {
		var sums [tileRows][mostWidth]loop.Accumulator
		each(func(row, left int) { sums[row][left] = b.NewAccumulator(b.Float(0)) })
		b.For(depth, func(k loop.Affine) {
			each(func(row, left int) { // lanes past the width sum what an earlier panel left, and are dropped
				terms := b.Load(loop.Access{Buffer: panel, Offset: k.Times(stride).Plus(left), Stride: 1, Lanes: target.Lanes})
				b.Accumulate(sums[row][left], loop.MulAdd, terms, b.Load(loop.Access{Buffer: weights[row], Offset: k, Lanes: 1}))
			})
		})
		each(func(row, left int) {
			at := loop.Access{Buffer: rows[row], Offset: loop.Affine{Const: left}, Stride: 1, Lanes: min(target.Lanes, width-left)}
			b.Store(at, b.Op(loop.MulAdd, b.Current(sums[row][left]), b.Load(loop.Access{Buffer: factor, Lanes: 1}), b.Load(at)))
		})
	})
	return b
}
