package schedule

import (
	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/executor/internal/nest"
)

// rows is the schedule whose lanes run along a reduced axis. A point of its grid
// is a few rows, which it passes over once for each reduction and, if the result has
// the row's axes, once more to store them. They stay in cache between passes.
//
// A pass cannot start until the lanes of the one before are combined. Taking rows
// side by side fills that wait.
type rows struct {
	writer
	nest   *nest.Nest
	target loop.Target
	along  int       // the axis of the lanes
	row    nest.Axes // the reduced axes
	down   int       // the axis along which rows lie side by side, or none
	height int       // how many do
	passes []*nest.Expr

	reduced        []map[*nest.Expr]loop.Value // for each row of the point
	stashes        map[*nest.Expr]*stash
	pass, heaviest int
}

// stash is scratch memory that saves computing an expression of the rows again.
type stash struct {
	buffer int
	pass   int // the one that fills it
}

func planRows(n *nest.Nest, target loop.Target, along int) *rows {
	r := &rows{nest: n, target: target, along: along, down: none, height: 1, passes: n.Reductions()}
	if len(r.passes) > 0 {
		r.row = r.passes[0].Over
	}
	r.passes = append(r.passes, n.Value)
	if outer := (n.Space &^ r.row).List(); len(outer) > 0 {
		// Several passes want their rows to stay in the first cache.
		const nearElements = 2048
		r.down = outer[len(outer)-1]
		r.height = max(1, min(chains(target), n.Sizes[r.down], nearElements/n.Count(r.row)))
	}
	return r
}

// body returns what a pass evaluates along the row.
func (r *rows) body(pass int) *nest.Expr {
	if pass == len(r.passes)-1 {
		return r.passes[pass]
	}
	return r.passes[pass].Args[0]
}

func (r *rows) cycles() float64 {
	n, vectors := r.nest, 1
	if r.along != none {
		vectors = n.Count(without(r.row, r.along)) * ceilDiv(n.Sizes[r.along], r.target.Lanes)
	}
	cycles := 0.
	for pass := range r.passes {
		each := vectorCycles(n.Level(r.body(pass)), r.along, r.target)
		switch {
		case pass < len(r.passes)-1:
			cycles += float64(vectors)*(each+1./opsPerCycle) + acrossCycles
		case n.Space&r.row != 0:
			cycles += float64(vectors) * (each + accessCycles(n.Out, r.along, r.target))
		default:
			cycles += each + 1
		}
	}
	return cycles*float64(n.Count(n.Space&^r.row)) + trafficCycles(n)
}

func (r *rows) lower() (*Kernel, error) {
	r.writer = newWriter(r.nest, r.target)
	r.planStashes()
	r.loops(r.Parallel, without(r.nest.Space&^r.row, r.down).List(), func() {
		if r.down == none {
			r.point(1)
			return
		}
		r.ParallelBlocks(r.nest.Sizes[r.down], r.height, func(block loop.Affine, height int) {
			r.at[r.down] = block.Times(r.height)
			r.point(height)
		})
	})
	fn, err := r.Finish()
	return &Kernel{Func: fn, Cycles: r.cycles()}, err
}

func (r *rows) point(height int) {
	r.reduced = make([]map[*nest.Expr]loop.Value, height)
	for i := range r.reduced {
		r.reduced[i] = map[*nest.Expr]loop.Value{}
	}
	last := len(r.passes) - 1
	for r.pass = 0; r.pass < last; r.pass++ {
		r.reduce(r.passes[r.pass])
	}
	store := func(_ cell, v *vector, _ int) { r.Store(v.access(0, r.nest.Out), v.value(r.nest.Value)) }
	if r.nest.Space&r.row == 0 {
		r.Interleave(height, func(row int) { store(cell{}, r.vector(row, 0, 1), 1) })
	} else {
		r.sweep(ceilDiv(chains(r.target), height), store)
	}
}

// planStashes finds the functions of the row that a later pass needs again, and
// the pass that is then left with most to compute.
func (r *rows) planStashes() {
	r.stashes = map[*nest.Expr]*stash{}
	firstPass, work := map[*nest.Expr]int{}, make([]int, len(r.passes))
	var visit func(e *nest.Expr, pass int)
	visit = func(e *nest.Expr, pass int) {
		switch first, seen := firstPass[e]; {
		case e.Kind != nest.Apply || e.Axes&r.row == 0:
		case !seen:
			firstPass[e] = pass
			if work[pass] += e.Func.Cost; work[pass] > work[r.heaviest] {
				r.heaviest = pass
			}
			for _, arg := range e.Args {
				visit(arg, pass)
			}
		case first < pass && r.stashes[e] == nil:
			r.stashes[e] = &stash{r.Buffer(loop.Buffer{Role: loop.Scratch, Len: r.height * r.stashLength(), Size: r.target.LaneSize()}), first}
		}
	}
	for pass := range r.passes {
		visit(r.body(pass), pass)
	}
}

// paddedLength returns the size of the lanes' axis in whole vectors.
func (r *rows) paddedLength() int {
	return ceilDiv(r.nest.Sizes[r.along], r.target.Lanes) * r.target.Lanes
}

// stashLength returns what a stash holds of one row.
func (r *rows) stashLength() int { return r.nest.Count(without(r.row, r.along)) * r.paddedLength() }

// sweep passes over the point's rows, width vectors of each at a time. visit is told
// which of them it has, and how many of its lanes are in the row.
func (r *rows) sweep(width int, visit func(c cell, v *vector, lanes int)) {
	lanes, height := r.target.Lanes, len(r.reduced)
	r.loops(r.For, without(r.row, r.along).List(), func() {
		r.unrolled(r.nest.Sizes[r.along], width*lanes, func(first loop.Affine, length int) {
			r.at[r.along] = first
			r.Interleave(height*ceilDiv(length, lanes), func(chain int) {
				c := cell{chain % height, chain / height}
				used := min(lanes, length-c.column*lanes)
				v := r.vector(c.row, c.column*lanes, used)
				if r.target.LaneSize()*c.column*lanes%loop.Alignment == 0 {
					r.prefetch(v)
				}
				visit(c, v, used)
			})
		})
	})
}

// prefetch has the pass that computes most ask for the result's rows and for the next
// rows of each input, which the other passes would only wait for.
func (r *rows) prefetch(v *vector) {
	n := r.nest
	if r.pass != r.heaviest || len(r.passes) < 3 || r.down == none || n.Bytes() < int64(r.target.Cache) {
		return
	}
	if stride(n.Out, r.along) == 1 {
		r.Prefetch(loop.ToStore, 0, v.access(0, n.Out).Offset)
	}
	for _, e := range n.Exprs {
		if e.Kind == nest.Load && e.Axes.Has(r.down) && stride(e.Index, r.along) == 1 {
			r.Prefetch(loop.ToLoad, e.Buffer, v.access(e.Buffer, e.Index).Offset.Plus(r.height*e.Index.Coef[r.down]))
		}
	}
}

func (r *rows) reduce(e *nest.Expr) {
	accumulators := 4
	if e.Args[0].Kind == nest.Load { // nothing else fills the latency of an update
		accumulators = 8
	}
	length, height := r.nest.Sizes[r.along], len(r.reduced)
	width := min(ceilDiv(accumulators, r.height), ceilDiv(length, r.target.Lanes))
	accs := make([]loop.Accumulator, height*width)
	for i := range accs {
		accs[i] = r.NewAccumulator(r.Bits(e.Bits))
	}
	r.sweep(width, func(c cell, v *vector, lanes int) { v.accumulate(e, accs[c.row*width+c.column], lanes) })
	r.Interleave(height, func(row int) {
		total := accs[row*width].Final()
		for _, acc := range accs[row*width+1 : (row+1)*width] {
			total = r.Op(e.Combine, total, acc.Final())
		}
		r.reduced[row][e] = r.Across(e.Combine, total, min(length, r.target.Lanes))
	})
}

// vector returns an evaluation for the lanes that start offset from the position, in one
// of the point's rows.
func (r *rows) vector(row, offset, lanes int) *vector {
	inFirstRow := r.lanesAt(r.along, offset, lanes)
	v := &vector{Builder: r.Builder, along: r.along}
	v.access = func(buffer int, index loop.Affine) loop.Access {
		return inFirstRow(buffer, index.Plus(row*stride(index, r.down)))
	}
	stashed := func(s *stash) loop.Access {
		index, step := loop.Var(r.along).Plus(row*r.stashLength()), r.paddedLength()
		for axis := range without(r.row, r.along).All() {
			index.Coef[axis], step = step, step*r.nest.Sizes[axis]
		}
		access := v.access(s.buffer, index)
		access.Lanes = r.target.Lanes
		return access
	}
	v.given = func(e *nest.Expr) loop.Value {
		if s := r.stashes[e]; s != nil && s.pass < r.pass {
			return r.Load(stashed(s))
		}
		return r.reduced[row][e]
	}
	v.computed = func(e *nest.Expr, value loop.Value) {
		if s := r.stashes[e]; s != nil {
			r.Store(stashed(s), value)
		}
	}
	return v
}
