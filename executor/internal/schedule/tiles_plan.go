package schedule

import (
	"math"
	"math/bits"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/executor/internal/nest"
)

// tiling is the schedule whose lanes run along an axis of the result. A point of
// its grid is one tile: a few rows of a few vectors.
type tiling struct {
	nest   *nest.Nest
	target loop.Target
	along  int // the axis of the lanes
	down   int // the axis of the rows, or none
	shape
	cost float64

	reduction *nest.Expr   // or nil
	body      []*nest.Expr // what each step of the reduction evaluates
	epilogue  []*nest.Expr // what is evaluated after it
	packed    *nest.Expr   // the load in body that reads a packed copy, or nil
}

// shape is the size of a tile.
type shape struct{ rows, vectors int }

const maxRows, maxVectors = 16, 8

func (t *tiling) cycles() float64 { return t.cost }

// tileWidth returns how many elements a tile has along its lanes.
func (t *tiling) tileWidth() int { return t.vectors * t.target.Lanes }

func planTiles(n *nest.Nest, target loop.Target, along int) *tiling {
	t := &tiling{nest: n, target: target, along: along, down: none, epilogue: n.Level(n.Value)}
	if reductions := n.Reductions(); len(reductions) > 0 {
		t.reduction, t.body = reductions[0], n.Level(reductions[0].Args[0])
		t.choosePacked()
		t.chooseReductionTile()
	} else if t.shape = (shape{1, 1}); n.Unrolled() == 0 {
		t.choosePlainTile()
	}
	vectors := n.Count(without(n.Space, along)) * ceilDiv(n.Sizes[along], target.Lanes)
	each := vectorCycles(t.epilogue, along, target) + accessCycles(n.Out, along, target)
	if t.reduction != nil && crowdsFewSets(n.Out, along, target) {
		each += float64(missCycles * target.Lanes)
	}
	if n.Unrolled() != 0 { // the points of a tile share their loads
		each = mixCycles + float64(instructions(t.epilogue))/opsPerCycle + (each-float64(instructions(t.epilogue))/opsPerCycle)/float64(n.Count(n.Unrolled()))
	}
	for _, e := range t.epilogue {
		if t.transposes(e) {
			each += t.transposingCycles() - accessCycles(e.Index, along, target)
		}
	}
	t.cost += float64(vectors)*each + trafficCycles(n)
	if t.packed != nil && target.Resident { // its reading is in the cost of the steps
		t.cost -= float64(n.Footprint(t.packed)) / cacheBandwidth
	}
	return t
}

// transposes reports whether a load is read in square blocks, along the rows.
func (t *tiling) transposes(e *nest.Expr) bool {
	return t.reduction == nil && e.Kind == nest.Load && t.rows == t.target.Lanes &&
		strided(e.Index, t.along) && stride(e.Index, t.down) == 1 && t.transposingCycles() < accessCycles(e.Index, t.along, t.target)
}

// transposingCycles returns the cost of each vector of a block, which may have fewer rows than it could.
func (t *tiling) transposingCycles() float64 {
	return transposeCycles * float64(t.target.Lanes) / float64(min(t.target.Lanes, t.nest.Sizes[t.down]))
}

// choosePlainTile makes a tile square if that lets a strided load be transposed,
// and otherwise just large enough to hide latency.
func (t *tiling) choosePlainTile() {
	others := without(t.nest.Space, t.along)
	t.shape = shape{t.target.Lanes, 1}
	for t.down = range others.All() {
		if slices.ContainsFunc(t.epilogue, t.transposes) {
			return
		}
	}
	const points = 4
	t.vectors = min(points, ceilDiv(t.nest.Sizes[t.along], t.target.Lanes))
	t.rows = points / t.vectors
}

func multiplies(e *nest.Expr) bool { return e.Func == nest.Mul || e.Func == nest.MulInt }

// sourceOf returns what e is a function of, through any that have one argument.
func sourceOf(e *nest.Expr) *nest.Expr {
	for e.Kind == nest.Apply && len(e.Args) == 1 && e.Args[0].Uses == 1 {
		e = e.Args[0]
	}
	return e
}

// choosePacked picks the operand of a product that is worth copying into panels,
// which are contiguous and a tile wide.
func (t *tiling) choosePacked() {
	n, product := t.nest, t.reduction.Args[0]
	if !multiplies(product) {
		return
	}
	for i, factor := range product.Args {
		load := sourceOf(factor)
		buffer, reuse := n.Buffers[load.Buffer], n.Count(n.Space&^load.Axes)
		if load.Kind != nest.Load || !load.Axes.Has(t.along) || product.Args[1-i].Axes.Has(t.along) ||
			buffer.Size != t.target.LaneSize() && !buffer.Constant || n.Count(load.Axes) > buffer.Len { // as for the overlapping windows of an image
			continue
		}
		switch {
		case buffer.Constant:
		case strided(load.Index, t.along) && reuse >= 4:
		case reuse >= 32 && t.aliases(load):
		default:
			continue
		}
		t.packed = load
		if !buffer.Constant {
			t.cost += float64(n.Count(load.Axes)) / float64(t.target.Lanes) * (transposeCycles + 1)
			if size := n.Footprint(load); size > t.target.Cache*t.target.Threads {
				t.cost += 2 * float64(size) / sharedBandwidth
			}
		}
	}
}

// aliases reports whether a panel of a load, left where it is, would crowd into
// few sets of the cache or spread over many pages.
func (t *tiling) aliases(load *nest.Expr) bool {
	span := 0
	for axis := range t.reduction.Over.All() {
		span += t.target.LaneSize() * max(load.Index.Coef[axis], -load.Index.Coef[axis]) * t.nest.Sizes[axis]
	}
	return span > t.target.Cache/4
}

// leaps reports whether each step of the reduction takes a load too far for the processor to
// follow, and to more places than the caches keep for the next tile.
func (t *tiling) leaps(load *nest.Expr) bool {
	const manyPlaces = 1024
	last := bits.Len32(uint32(t.reduction.Over)) - 1
	return t.target.LaneSize()*load.Index.Coef[last] >= longestStride && t.nest.Count(t.reduction.Over) >= manyPlaces
}

// chooseReductionTile tries every tile whose accumulators fit the registers.
func (t *tiling) chooseReductionTile() {
	n, best, cycles := t.nest, math.Inf(1), 0.
	allVectors := ceilDiv(n.Sizes[t.along], t.target.Lanes)
	candidate := *t
	for _, candidate.down = range append([]int{none}, without(n.Space, t.along).List()...) {
		allRows := 1
		if candidate.down != none {
			allRows = n.Sizes[candidate.down]
		}
		repeats := float64(n.Count(without(without(n.Space, t.along), candidate.down)))
		byPanels, batch := candidate.dividesPanels(), 1
		if byPanels {
			batch = n.Count(without(without(n.Space&t.packed.Axes, t.along), candidate.down))
		}
		for vectors := 1; vectors <= min(maxVectors, allVectors); vectors++ {
			for rows := 1; rows <= min(maxRows, allRows); rows++ {
				if candidate.shape = (shape{rows, vectors}); !candidate.fits() {
					break
				}
				cost := repeats * candidate.coverCycles(allRows, allVectors) * candidate.scattering()
				across := division{int(repeats), allRows, rows, ceilDiv(allVectors, vectors)}
				if byPanels {
					across = division{batch, allVectors, vectors, int(repeats) / batch * ceilDiv(allRows, rows)}
				}
				if shared := cost + t.idling(across, cost); shared < best {
					best, cycles, t.down, t.shape = shared, cost, candidate.down, candidate.shape
				}
			}
		}
	}
	t.cost += cycles
}

// division is the axis at which threads part a grid: so many times, size items in tiles of
// step, with some tiles side by side along other axes.
type division struct{ times, size, step, beside int }

// idling returns the cycles that threads lose because their shares of a grid are unequal.
// Shares that part in the middle also find in their caches what the kernel before left there.
func (t *tiling) idling(d division, cycles float64) float64 {
	const leastShare, mostWait = 2_500, 10_000 // after that, they take from each other
	threads := int(max(1, min(float64(t.target.Threads), cycles/leastShare)))
	tiles := d.times * ceilDiv(d.size, d.step)
	if tiles < threads {
		points := tiles * d.beside
		return cycles * (float64(ceilDiv(points, threads)*threads)/float64(points) - 1)
	}
	largest := float64(ceilDiv(tiles, threads)) / float64(tiles)
	if d.times == 1 { // the last share has the short tile, and the first of the tiles that are left over
		others := ceilDiv(tiles-ceilDiv(tiles, threads), max(threads-1, 1)) * d.step
		largest = float64(max(others, d.size-(tiles-ceilDiv(tiles, threads))*d.step)) / float64(d.size)
	}
	return float64(threads) * min(cycles*(largest-1/float64(threads)), mostWait+cycles/float64(tiles*d.beside))
}

// dividesPanels reports whether each thread has panels of its own, rather than rows.
func (t *tiling) dividesPanels() bool { return t.panelsOutermost() && t.bands() == 1 }

// scattering returns a factor on the cost of a tile whose rows are far apart. Tiles that
// follow the result's order read few streams, and leave each thread the same part of every
// buffer, which is then in its cache.
func (t *tiling) scattering() float64 {
	const fewestBlocks = 4
	n, others := t.nest, without(t.nest.Space, t.along).List()
	switch {
	case t.rows == 1:
		return 1
	case t.down != others[len(others)-1]:
		return 1.1
	case t.packed == nil && t.down == n.Space.List()[0] && t.rows*fewestBlocks > n.Sizes[t.down] && !t.isProduct():
		return 1.3
	}
	return 1
}

// isProduct reports whether the reduction is a product of two loads, of which one
// serves all rows of a tile and the other all vectors.
func (t *tiling) isProduct() bool {
	product := t.reduction.Args[0]
	return multiplies(product) && len(t.body) == 3 &&
		product.Args[0].Axes.Has(t.along) != product.Args[1].Axes.Has(t.along)
}

// fits reports whether the tile's reduction can run without spilling registers.
func (t *tiling) fits() bool {
	accumulators := t.rows * t.vectors
	if t.isProduct() {
		return accumulators+t.vectors+1 <= t.target.Registers
	}
	// Where windows overlap, a load is kept for the neighbouring row's next step.
	return 2*accumulators+4 <= t.target.Registers
}

// coverCycles returns the cost of the reductions of a plane of the result,
// counting the smaller tiles at its edges.
func (t *tiling) coverCycles(allRows, allVectors int) float64 {
	const tileOverhead = 20
	steps, cycles := float64(t.nest.Count(t.reduction.Over)), 0.
	for _, rows := range blocks(allRows, t.rows) {
		for _, vectors := range blocks(allVectors, t.vectors) {
			cycles += float64(rows.count*vectors.count) * (steps*t.stepCycles(shape{rows.size, vectors.size}) + tileOverhead)
		}
	}
	return cycles
}

type block struct{ size, count int }

func blocks(size, step int) [2]block {
	return [2]block{{step, size / step}, {size % step, min(size%step, 1)}}
}

// stepCycles returns the cost of one step of a tile's reduction.
func (t *tiling) stepCycles(s shape) float64 {
	ops := instructions(t.body)
	if !isLoneProduct(t.reduction.Args[0]) {
		ops++
	}
	var loads, streamed, gathering float64
	for _, e := range t.body {
		if !e.Reads() {
			continue
		}
		count := 1.
		if e.Axes.Has(t.down) {
			count *= float64(s.rows)
		}
		if e.Axes.Has(t.along) {
			count *= float64(s.vectors)
			streamed += count
		}
		if loads += count; e != t.packed && strided(e.Index, t.along) || e.Kind == nest.Gather {
			gathering += count * readCycles(e, t.along, t.target)
		}
		if !e.Axes.Has(t.along) && t.leaps(e) { // which halves the speed of any tile
			gathering += float64(s.rows*s.vectors) / opsPerCycle
		}
		// Rows a multiple of a page apart share a set of the first cache.
		if step := stride(e.Index, t.down); step != 0 && step%1024 == 0 && s.rows > 8 {
			gathering += count
		}
	}
	bandwidth := float64(cacheBandwidth)
	if t.target.LaneSize()*t.nest.Count(t.reduction.Over)*t.tileWidth() > t.target.Cache*5/8 {
		bandwidth = sharedBandwidth
	}
	arithmetic := float64(ops * s.rows * s.vectors)
	bound := max(arithmetic/opsPerCycle, loads/loadsPerCycle, (arithmetic+loads)/issuedPerCycle,
		streamed*float64(t.target.LaneSize()*t.target.Lanes)/bandwidth, latency)
	// Among tiles that reach the same bound, the one that loads least does so most surely.
	return bound + gathering + (loads+streamed)/16
}

// order returns the axes of the result from the outermost loop to the innermost.
// That is the order of memory, unless a packed operand is the larger one or does
// not fit the cache: then each of its panels meets all rows before the next does.
func (t *tiling) order() []int {
	n := t.nest
	if !t.panelsOutermost() {
		return (n.Space &^ n.Unrolled()).List()
	}
	order := append(without(n.Space&t.packed.Axes, t.along).List(), t.along)
	return append(order, (n.Space &^ t.packed.Axes).List()...)
}

// bands returns among how many threads the rows are divided, so that each thread meets
// every panel with rows of its own. It then finds those in its cache, where it left them
// in the kernel before; but it must have enough to cover the reading of a panel.
func (t *tiling) bands() int {
	const fewestRows, fewestForSmall = 32, 16
	if !t.panelsOutermost() || !t.nest.Buffers[t.packed.Buffer].Constant { // else each keeps to the panels that it packed
		return 1
	}
	rows := t.nest.Count(t.nest.Space&^t.packed.Axes) / t.target.Threads
	if rows >= fewestRows || rows >= fewestForSmall && t.nest.Footprint(t.packed) <= t.target.Cache {
		return t.target.Threads
	}
	return 1
}

// rowsLieOutermost reports whether the result's order would have one tile after another
// meet other panels of a batch, and so never find one in the nearest cache.
func (t *tiling) rowsLieOutermost() bool {
	batch := without(t.nest.Space&t.packed.Axes, t.along)
	return batch != 0 && t.down != none && t.down < batch.List()[0]
}

func (t *tiling) panelsOutermost() bool {
	if t.packed == nil {
		return false
	}
	n, operands := t.nest, t.reduction.Args[0].Args
	other := operands[0]
	if sourceOf(other) == t.packed {
		other = operands[1]
	}
	size := n.Footprint(t.packed)
	return size/n.Count(n.Space&t.packed.Axes&other.Axes) > t.target.Cache/2 ||
		t.rowsLieOutermost() || other.Kind == nest.Load && size > n.Footprint(other)
}
