package schedule

import (
	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/executor/internal/nest"
)

// rows is the schedule whose lanes run along a reduced axis. A point of its grid
// is one row, which it passes over once for each reduction and, if the result has
// the row's axes, once more to store it. The row stays in cache between passes.
type rows struct {
	writer
	nest   *nest.Nest
	target loop.Target
	along  int       // the axis of the lanes
	row    nest.Axes // the reduced axes
	passes []*nest.Expr

	reduced        map[*nest.Expr]loop.Value
	stashes        map[*nest.Expr]*stash
	pass, heaviest int
}

// stash is a row of scratch memory that saves computing an expression again.
type stash struct {
	buffer int
	pass   int // the one that fills it
}

func planRows(n *nest.Nest, target loop.Target, along int) *rows {
	r := &rows{nest: n, target: target, along: along, passes: n.Reductions()}
	if len(r.passes) > 0 {
		r.row = r.passes[0].Over
	}
	r.passes = append(r.passes, n.Value)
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
	r.reduced = map[*nest.Expr]loop.Value{}
	r.planStashes()
	r.loops(r.Parallel, (r.nest.Space &^ r.row).List(), func() {
		last := len(r.passes) - 1
		for r.pass = 0; r.pass < last; r.pass++ {
			r.reduce(r.passes[r.pass])
		}
		store := func(_ int, v *vector, _ int) { r.Store(v.access(0, r.nest.Out), v.value(r.nest.Value)) }
		if r.nest.Space&r.row == 0 {
			store(0, r.vector(0, 1), 1)
		} else {
			r.sweep(chains(r.target), store)
		}
	})
	fn, err := r.Finish()
	return &Kernel{Func: fn, Cycles: r.cycles()}, err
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
			length := r.nest.Count(r.row) / r.nest.Sizes[r.along] * r.paddedLength()
			r.stashes[e] = &stash{r.Buffer(loop.Buffer{Role: loop.Scratch, Len: length, Size: 4}), first}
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

// sweep passes over the row, several vectors at a time. visit is told which of
// them it has, and how many of its lanes are in the row.
func (r *rows) sweep(width int, visit func(chain int, v *vector, lanes int)) {
	lanes := r.target.Lanes
	r.loops(r.For, without(r.row, r.along).List(), func() {
		r.unrolled(r.nest.Sizes[r.along], width*lanes, func(first loop.Affine, length int) {
			r.at[r.along] = first
			r.Interleave(ceilDiv(length, lanes), func(chain int) {
				used := min(lanes, length-chain*lanes)
				r.prefetch(chain * lanes)
				visit(chain, r.vector(chain*lanes, used), used)
			})
		})
	})
}

// prefetch has the pass that computes most ask for the row of the result and for the next
// row of each input, which the other passes would only wait for.
func (r *rows) prefetch(offset int) {
	n, outer := r.nest, (r.nest.Space &^ r.row).List()
	if r.pass != r.heaviest || len(r.passes) < 3 || len(outer) == 0 || n.Bytes() < int64(r.target.Cache) || 4*offset%loop.Alignment != 0 {
		return
	}
	inner, at := outer[len(outer)-1], r.lanesAt(r.along, offset, 1)
	if stride(n.Out, r.along) == 1 {
		r.Prefetch(2, 0, at(0, n.Out).Offset)
	}
	for _, e := range n.Exprs {
		if e.Kind == nest.Load && e.Axes.Has(inner) && stride(e.Index, r.along) == 1 {
			r.Prefetch(1, e.Buffer, at(e.Buffer, e.Index.Plus(e.Index.Coef[inner])).Offset)
		}
	}
}

func (r *rows) reduce(e *nest.Expr) {
	const width = 4
	length := r.nest.Sizes[r.along]
	accs := make([]loop.Accumulator, min(width, ceilDiv(length, r.target.Lanes)))
	for i := range accs {
		accs[i] = r.NewAccumulator(r.Bits(e.Bits))
	}
	r.sweep(width, func(chain int, v *vector, lanes int) { v.accumulate(e, accs[chain], lanes) })
	total := accs[0].Final()
	for _, acc := range accs[1:] {
		total = r.Op(e.Combine, total, acc.Final())
	}
	r.reduced[e] = r.Across(e.Combine, total, min(length, r.target.Lanes))
}

// vector returns an evaluation for the lanes that start offset from the position.
func (r *rows) vector(offset, lanes int) *vector {
	v := &vector{Builder: r.Builder, along: r.along, access: r.lanesAt(r.along, offset, lanes)}
	stashed := func(s *stash) loop.Access {
		index, step := loop.Var(r.along), r.paddedLength()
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
		return r.reduced[e]
	}
	v.computed = func(e *nest.Expr, value loop.Value) {
		if s := r.stashes[e]; s != nil {
			r.Store(stashed(s), value)
		}
	}
	return v
}
