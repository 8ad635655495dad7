package schedule

import (
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/executor/internal/nest"
)

// panels is the layout of a packed operand. A panel is what one tile reads in its
// whole reduction, in that order. The last may be narrower, and is padded to whole vectors.
type panels struct {
	buffer int
	index  loop.Affine // in a full panel, for all axes but that of the lanes
	steps  nest.Axes   // those within a panel
	size   int         // elements in a full panel
	len    int
}

func (t *tiling) layPanels() *panels {
	n, p := t.nest, &panels{len: t.tileWidth(), steps: t.packed.Axes & t.reduction.Over}
	lay := func(axes nest.Axes) {
		list := axes.List()
		slices.Reverse(list)
		for _, axis := range list {
			p.index.Coef[axis], p.len = p.len, p.len*n.Sizes[axis]
		}
	}
	lay(p.steps)
	p.size, p.len = p.len, p.len/t.vectors*ceilDiv(n.Sizes[t.along], t.target.Lanes)
	lay(without(t.packed.Axes&n.Space, t.along))
	return p
}

// narrowed returns what a distance in a full panel is in that of the present tile.
func (t *tiles) narrowed(distance int) int {
	return distance / t.vectors * ceilDiv(t.width, t.target.Lanes)
}

func (t *tiles) inPanel(p *panels, c cell) loop.Access {
	lanes, index := t.target.Lanes, p.index
	for axis := range p.steps.All() {
		index.Coef[axis] = t.narrowed(index.Coef[axis])
	}
	offset := t.at.locate(index).AddScaled(t.panel, p.size).Plus(c.row*stride(index, t.down) + c.column*lanes)
	return loop.Access{Buffer: p.buffer, Offset: offset, Stride: 1, Lanes: lanes}
}

// lowerPack writes the copy into panels, as a tiling of the same width.
func (t *tiling) lowerPack() (*Pack, error) {
	p, load := t.layPanels(), t.packed
	n := &nest.Nest{
		Sizes: t.nest.Sizes, Space: load.Axes,
		Buffers: []nest.Buffer{{Len: p.len, Size: t.nest.Buffers[load.Buffer].Size}, t.nest.Buffers[load.Buffer]},
	}
	n.Value = n.Add(nest.Expr{Kind: nest.Load, Buffer: 1, Index: load.Index, Axes: load.Axes})
	copying := &tiling{nest: n, target: t.target, along: t.along, down: none, epilogue: n.Exprs, cost: trafficCycles(n)}
	copying.choosePlainTile()
	if copying.vectors = t.vectors; !copying.transposes(n.Value) {
		copying.rows = 8
	}
	w, order := &tiles{writer: newWriter(n, t.target), tiling: copying, outPanels: p}, copying.order()
	// A panel has a little of each row, and so of many pages. It is faster to cross all panels row by row.
	crosses := len(order) == 2 && !strided(load.Index, t.along)
	if crosses {
		order = []int{copying.down, t.along}
	}
	kernel, err := w.write(order)
	if crosses && t.dividesPanels() { // each thread packs those that it will use
		kernel.Band = ceilDiv(n.Sizes[t.along], t.tileWidth())
	}
	layout := fmt.Sprint(load.Index.Const, t.tileWidth(), p.size)
	for axis := range load.Axes.All() {
		layout += fmt.Sprint(";", n.Sizes[axis], load.Index.Coef[axis], p.index.Coef[axis])
	}
	alone := !slices.ContainsFunc(t.nest.Exprs, func(e *nest.Expr) bool { return e != load && e.Reads() && e.Buffer == load.Buffer })
	return &Pack{Kernel: *kernel, Input: load.Buffer, Len: p.len, Replaces: alone, Whole: readsAll(t.nest, load), Layout: layout}, err
}

// readsAll reports whether a load is a transposition of its whole buffer.
func readsAll(n *nest.Nest, load *nest.Expr) bool {
	axes, next := load.Axes.List(), 1
	slices.SortFunc(axes, func(a, b int) int { return load.Index.Coef[a] - load.Index.Coef[b] })
	for _, axis := range axes {
		if n.Sizes[axis] > 1 && load.Index.Coef[axis] != next {
			return false
		}
		next *= n.Sizes[axis]
	}
	return next == n.Buffers[load.Buffer].Len
}

// prefetchPanel asks for a share of the next panel, during the given number of
// steps. The tiles that use one panel so fetch the next between them, and weights
// arrive from memory while the multipliers are busy.
func (t *tiles) prefetchPanel(steps int) {
	if t.panels == nil || t.sharing == 1 || !t.panelsOutermost() {
		return
	}
	line := loop.Alignment / t.nest.Buffers[t.packed.Buffer].Size
	width := t.tileWidth()
	// With bands, the tiles of each fetch a whole panel, and those of later ones look further ahead.
	share := ceilDiv(width*t.bands(), t.sharing) // elements for each step
	index := t.panels.index
	for axis := range t.reduction.Over.All() {
		index.Coef[axis] = index.Coef[axis] / width * share
	}
	next := t.at.locate(index).AddScaled(t.panel, t.panels.size).Plus(t.narrowed(t.panels.size)).AddScaled(t.number, t.panels.size/width*share)
	for offset := 0; offset < steps*share; offset += line {
		t.Prefetch(loop.ToLoadLater, t.panels.buffer, next.Plus(offset))
	}
}
