package rewrite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/hostmemory"
	"github.com/tfir/tfir/internal/preempt"
	"github.com/tfir/tfir/ir"
)

// Apply rewrites the ops inside root with [Greedy]'s defaults.
func Apply(root ir.Op, patterns ...Pattern) error {
	return Greedy{Patterns: patterns}.Apply(root)
}

// Greedy applies patterns until none matches. It visits producers before their
// users, and an op again whenever one of its operands changes. Before trying the
// patterns on an op, it removes the op if it is dead and folds it if it can.
//
// It always stops: patterns that undo each other or grow the program without end
// are an error that names them.
type Greedy struct {
	Patterns []Pattern
	// FoldLimit is how many elements a folded result may have, unless an operand
	// has as many. Zero means [DefaultFoldLimit]; a negative limit turns folding off.
	// Folds make a program larger only until its constants take half of [ir.DefaultMaxMemory].
	FoldLimit int
	// HoistConstants moves constants to the start of their function and merges equal ones.
	HoistConstants bool
}

// Apply is [Greedy.Run] without a context.
func (g Greedy) Apply(root ir.Op) error { return g.Run(context.Background(), root) }

// Run rewrites the ops inside root, but not root itself. After an error the
// program may be half rewritten.
func (g Greedy) Run(ctx context.Context, root ir.Op) error { return newDriver(ctx, g, root).run() }

// Pass returns g as a pass with the given name.
func (g Greedy) Pass(name string) Pass { return NewPass(name, g.Run) }

// The limits that tell a cycle from honest work.
const (
	// maxBurst, with burstPerOp for each op of the program, bounds the rewrites that
	// may follow from visiting one op. A rewrite may travel through a whole program.
	maxBurst, burstPerOp = 100_000, 2
	// createdPerOp is how many ops a sweep may make for each that it began with, beyond those
	// that fit in memory.
	createdPerOp = 2
	// maxSweeps bounds how often every op is visited.
	maxSweeps = 256
	// suspectsKept is how many of the last rewrites are blamed for a cycle.
	suspectsKept = 64
	// visitsPerPoll is how many ops are visited between looks at the context.
	visitsPerPoll = 256
)

type driver struct {
	Greedy
	ctx    context.Context
	root   ir.Op
	rw     *Rewriter
	trace  func(Event)
	byKind map[*ir.OpInfo][]*Pattern
	byName map[string][]*Pattern

	visits, changes, fired int
	lastFired              [suspectsKept]*Pattern
}

func newDriver(ctx context.Context, g Greedy, root ir.Op) *driver {
	if g.FoldLimit == 0 {
		g.FoldLimit = DefaultFoldLimit
	}
	return &driver{
		Greedy: g, ctx: ctx, root: root, rw: newDrivenRewriter(ctx), trace: traceOf(ctx),
		byKind: map[*ir.OpInfo][]*Pattern{}, byName: map[string][]*Pattern{},
	}
}

// run sweeps until a sweep changes nothing. The worklist alone would miss a
// pattern that looks further than an op's operands.
func (d *driver) run() error {
	if i := slices.IndexFunc(d.Patterns, func(p Pattern) bool { return p.apply == nil }); i >= 0 {
		return fmt.Errorf("rewrite: pattern %d was not made by rewrite.For", i)
	}
	defer d.rw.work.clear()
	for range maxSweeps {
		before := d.changes
		if err := d.sweep(); err != nil || d.changes == before {
			return err
		}
		if d.HoistConstants && d.rw.newConstants {
			continue
		}
		if settled, err := d.settled(); settled || err != nil {
			return err
		}
	}
	return d.diverged(d.root)
}

// settled visits the ops until one changes, and reports whether none did. That takes one
// pass over memory, where a sweep takes two.
func (d *driver) settled() (bool, error) {
	defer d.rw.work.clear()
	before := d.changes
	for op := range ir.Walk(d.root) {
		if op == d.root {
			continue
		}
		if err := d.visit(op); err != nil || d.changes != before {
			return false, err
		}
	}
	return true, nil
}

func (d *driver) sweep() error {
	work := d.rw.work
	if constants := work.fill(d.root); d.HoistConstants {
		hoistConstants(d.root, constants)
	}
	d.rw.newConstants = false
	reached, burst, limit := 0, maxBurst+burstPerOp*len(work.ops), 0
	mostCreated := d.rw.created + createdPerOp*len(work.ops) + hostmemory.MaxOps()
	for op := work.pop(); op != nil; op = work.pop() {
		queued := len(work.ops)
		if reached < work.head {
			reached, limit = work.head, d.fired+burst
		}
		if !d.owns(op) {
			continue
		}
		if err := d.visit(op); err != nil {
			return err
		}
		if d.fired > limit {
			return d.diverged(op)
		}
		if d.rw.created > mostCreated {
			return ir.Blame(op, fault.Errorf(fault.ErrLimit, "rewriting makes more ops than fit in memory"))
		}
		if d.rw.constants.overflows(d.root) {
			return ir.Blame(op, fault.Errorf(fault.ErrLimit, "rewriting makes more constants than fit in memory"))
		}
		work.reverseFrom(queued)
	}
	return nil
}

// owns reports whether op is still in the program and inside the root. Only a root
// that is not isolated can lead to an op outside.
func (d *driver) owns(op ir.Op) bool {
	if d.root.Info().Has(ir.Isolated) {
		return op != d.root && op.Block() != nil
	}
	return slices.ContainsFunc(d.root.AllRegions(), func(r *ir.Region) bool { return r.Contains(op.Block()) })
}

func (d *driver) diverged(op ir.Op) error {
	var names []string
	for _, p := range d.lastFired {
		if p != nil {
			names = append(names, p.name)
		}
	}
	slices.Sort(names)
	return ir.Errorf(op, "%w: %s fired again and again", ErrNoFixedPoint, strings.Join(slices.Compact(names), ", "))
}

// ErrNoFixedPoint is wrapped by the error for patterns that would never stop firing.
var ErrNoFixedPoint = errors.New("the patterns do not converge")

func (d *driver) visit(op ir.Op) error {
	if d.visits%visitsPerPoll == 0 && d.ctx.Err() != nil {
		return d.ctx.Err()
	}
	preempt.Point()
	d.visits++
	if ir.IsDead(op) {
		d.record(Erased, op, nil)
		return d.rw.Erase(op)
	}
	// Folding spells a splat out, which a pattern may know how to avoid.
	foldable := d.FoldLimit >= 0 && constantOperands(op)
	patternsFirst := foldable && spellsOutSplat(op)
	if foldable && !patternsFirst {
		if folded, err := d.fold(op); folded || err != nil {
			return err
		}
	}
	for _, p := range d.patternsFor(op) {
		if fired, err := d.try(p, op); fired || err != nil {
			return err
		}
	}
	if patternsFirst {
		_, err := d.fold(op)
		return err
	}
	return nil
}

// try applies p to op, and holds p to its contract.
func (d *driver) try(p *Pattern, op ir.Op) (fired bool, err error) {
	rw := d.rw
	rw.begin(op)
	err = p.apply(op, rw)
	if built := rw.Builder.TakeErr(); built != nil {
		err = built
	}
	switch skipped := errors.Is(err, errSkipped); {
	case skipped && rw.changed:
		return false, ir.Errorf(op, "pattern %s declined after changing the program: %v", p.name, rw.reason)
	case skipped:
		d.record(Declined, op, p)
		return false, nil
	case err != nil:
		return false, fmt.Errorf("%w (in pattern %s)", ir.Blame(op, err), p.name)
	case !rw.changed:
		return false, ir.Errorf(op, "pattern %s reported success but changed nothing", p.name)
	}
	d.lastFired[d.fired%suspectsKept] = p
	d.fired++
	d.record(Fired, op, p)
	return true, nil
}

// record counts what happened to op and tells the trace. p may be nil.
func (d *driver) record(outcome Outcome, op ir.Op, p *Pattern) {
	if outcome != Declined {
		d.changes++
	}
	if d.trace == nil {
		return
	}
	event := Event{Outcome: outcome, Op: op}
	if p != nil {
		event.Pattern = p.name
	}
	if outcome == Declined {
		event.Reason = d.rw.reason.String()
	}
	d.trace(event)
}

func (d *driver) patternsFor(op ir.Op) []*Pattern {
	if patterns, ok := d.byKind[op.Info()]; ok {
		return patterns
	}
	// Unknown ops of one name need not share an OpInfo.
	patterns, ok := d.byName[op.OpName()]
	if ok {
		return patterns
	}
	goType := op.Info().GoType()
	for i := range d.Patterns {
		if p := &d.Patterns[i]; (p.sole == nil || p.sole == goType) && p.selects(op.Info()) {
			patterns = append(patterns, p)
		}
	}
	slices.SortStableFunc(patterns, func(a, b *Pattern) int { return cmp.Compare(b.benefit, a.benefit) })
	d.byKind[op.Info()], d.byName[op.OpName()] = patterns, patterns
	return patterns
}
