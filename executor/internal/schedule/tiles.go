package schedule

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/executor/internal/nest"
)

// tiles writes the loops of a tiling.
type tiles struct {
	writer
	*tiling

	panels    *panels // of the packed load, or nil
	outPanels *panels // if the result is itself a packed copy

	// The tile that is being written.
	panel         loop.Affine // its number along the lanes
	number        loop.Affine // its number among the tiles that share its panel
	sharing       int         // how many those are
	height, width int
}

func (t *tiling) lower() (*Kernel, error) {
	w := &tiles{writer: newWriter(t.nest, t.target), tiling: t}
	if t.packed == nil {
		return w.write(t.order())
	}
	w.panels = t.layPanels()
	w.panels.buffer = w.Buffer(loop.Buffer{Role: loop.Input, Len: w.panels.len, Size: t.nest.Buffers[t.packed.Buffer].Size})
	kernel, err := w.write(t.order())
	if err == nil {
		kernel.Pack, err = t.lowerPack()
	}
	return kernel, err
}

func (t *tiles) write(order []int) (*Kernel, error) {
	t.height, t.sharing = 1, 1
	t.grid(order)
	fn, err := t.Finish()
	kernel := &Kernel{Func: fn, Cycles: t.cost}
	if t.bands() > 1 {
		kernel.Band = t.sharing
	}
	kernel.Scattered = t.dividesPanels() && t.nest.Space&^t.packed.Axes != 0
	return kernel, err
}

func (t *tiles) grid(axes []int) {
	if len(axes) == 0 {
		t.tile()
		return
	}
	axis, step := axes[0], 1
	switch axis {
	case t.along:
		step = t.tileWidth()
	case t.down:
		step = t.rows
	}
	size, number, sharing := t.nest.Sizes[axis], t.number, t.sharing
	t.ParallelBlocks(size, step, func(block loop.Affine, length int) {
		t.at[axis] = block.Times(step)
		t.number, t.sharing = block.AddScaled(number, ceilDiv(size, step)), sharing*ceilDiv(size, step)
		switch axis {
		case t.along:
			t.panel, t.width = block, length
			t.number, t.sharing = loop.Affine{}, 1
		case t.down:
			t.height = length
		}
		t.grid(axes[1:])
	})
}

// cell is one vector of a tile.
type cell struct{ row, column int }

// cells returns the tile's vectors, row by row.
func (t *tiles) cells() []cell {
	var cells []cell
	for row := range t.height {
		for column := range ceilDiv(t.width, t.target.Lanes) {
			cells = append(cells, cell{row, column})
		}
	}
	return cells
}

func (t *tiles) tile() {
	cells := t.cells()
	if t.reduction == nil {
		if slices.ContainsFunc(t.epilogue, t.transposes) { // there are too many rows for the processor to follow
			t.claim(cells, 2*loop.Alignment/t.target.LaneSize())
		}
		t.loops(spelledOut, t.nest.Unrolled().List(), func() { t.finish(cells, nil) })
		return
	}
	if t.target.Threads > 1 { // a store would wait for other cores that have read the lines
		t.claim(cells, 0)
	}
	accs := make([]loop.Accumulator, len(cells))
	for i := range accs {
		accs[i] = t.NewAccumulator(t.Bits(t.reduction.Bits))
	}
	t.reduce(t.reduction.Over.List(), func() {
		for i, c := range cells {
			t.vector(c, 0).accumulate(t.reduction, accs[i], t.target.Lanes)
		}
	})
	const shortEpilogue = 10
	if t.height == 1 || instructions(t.epilogue) <= shortEpilogue {
		t.finish(cells, func(i int) loop.Value { return accs[i].Final() })
		return
	}

	// A long epilogue is written for one row only, and has all the registers.
	lanes, columns := t.target.Lanes, len(cells)/t.height
	sums := t.Buffer(loop.Buffer{Role: loop.Scratch, Len: len(cells) * lanes, Size: t.target.LaneSize()})
	sum := func(i loop.Affine) loop.Access {
		return loop.Access{Buffer: sums, Offset: i.Times(lanes), Stride: 1, Lanes: lanes}
	}
	for i, acc := range accs {
		t.Store(sum(loop.Affine{Const: i}), acc.Final())
	}
	top := t.at[t.down]
	t.unrolled(t.height, ceilDiv(chains(t.target), columns), func(row loop.Affine, rows int) {
		t.at[t.down] = top.AddScaled(row, 1)
		t.finish(cells[:rows*columns], func(i int) loop.Value { return t.Load(sum(row.Times(columns).Plus(i))) })
	})
	t.at[t.down] = top
}

// claim asks for the lines that the cells store to, or those so many elements further on.
func (t *tiles) claim(cells []cell, ahead int) {
	if t.outPanels != nil || strided(t.nest.Out, t.along) {
		return
	}
	for _, c := range cells {
		if c.column*t.target.Lanes*t.nest.Buffers[0].Size%loop.Alignment == 0 {
			t.Prefetch(loop.ToStore, 0, t.access(0, t.nest.Out, c).Offset.Plus(ahead))
		}
	}
}

// reduce calls step at each point of the reduced axes. A small window is unrolled
// whole, so that overlapping loads are shared.
func (t *tiles) reduce(axes []int, step func()) {
	if len(axes) == 0 {
		step()
		return
	}
	const loopBudget = 48 // in updates to accumulators
	wholeBudget := 256
	if t.isProduct() { // it has no registers to keep loads in
		wholeBudget = 100
	}
	n, axis := t.nest, axes[0]
	updates, size := len(t.cells())*max(1, instructions(t.body)), n.Sizes[axis]
	for _, inner := range axes[1:] {
		updates *= n.Sizes[inner]
	}
	unroll := min(max(loopBudget/updates, 1), 4)
	unroll = max(1, min(unroll, longestStride/(t.target.LaneSize()*t.tileWidth())))
	if size*updates <= wholeBudget {
		unroll = size
	}
	t.unrolled(size, unroll, func(first loop.Affine, length int) {
		if t.at[axis] = first; len(axes) == 1 {
			t.prefetchPanel(length)
		}
		for i := range length {
			t.at[axis] = first.Plus(i)
			t.reduce(axes[1:], step)
		}
	})
}

// finish evaluates and stores the cells, given the result of each one's reduction.
func (t *tiles) finish(cells []cell, reduced func(i int) loop.Value) {
	n, group := t.nest, chains(t.target)
	for first := 0; first < len(cells); first += group {
		t.Interleave(min(group, len(cells)-first), func(chain int) {
			var sum loop.Value
			c := cells[first+chain]
			if reduced != nil {
				sum = reduced(first + chain)
			} else { // column by column, so that one transposed block is live at a time
				c = cell{(first + chain) % t.height, (first + chain) / t.height}
			}
			v := t.vector(c, sum)
			if t.outPanels != nil {
				t.Store(t.inPanel(t.outPanels, c), v.value(n.Value))
			} else {
				t.Store(v.access(0, n.Out), v.value(n.Value))
			}
		})
	}
}

// vector returns an evaluation for one cell, whose reduction has the given result.
func (t *tiles) vector(c cell, reduced loop.Value) *vector {
	return &vector{
		Builder: t.Builder,
		along:   t.along,
		access:  func(buffer int, index loop.Affine) loop.Access { return t.access(buffer, index, c) },
		given: func(e *nest.Expr) loop.Value {
			switch {
			case e == t.reduction:
				return reduced
			case e == t.packed:
				return t.Load(t.inPanel(t.panels, c))
			case t.transposes(e):
				return t.transposed(e, c)
			}
			return 0
		},
	}
}

func (t *tiles) access(buffer int, index loop.Affine, c cell) loop.Access {
	lanes, step := t.target.Lanes, index.Coef[t.along]
	offset := t.at.locate(index).Plus(c.row*stride(index, t.down) + c.column*lanes*step)
	return loop.Access{Buffer: buffer, Offset: offset, Stride: step, Lanes: min(lanes, t.width-c.column*lanes)}
}

// transposed reads a cell's column of the tile along the rows, where its elements
// are neighbours. The builder shares that work among the column's cells.
func (t *tiles) transposed(load *nest.Expr, c cell) loop.Value {
	corner := t.access(load.Buffer, load.Index, cell{0, c.column})
	block := make([]loop.Value, t.target.Lanes)
	for i := range block {
		offset := corner.Offset.Plus(min(i, corner.Lanes-1) * corner.Stride)
		block[i] = t.Load(loop.Access{Buffer: load.Buffer, Offset: offset, Stride: 1, Lanes: t.height})
	}
	return t.Transpose(block)[c.row]
}
