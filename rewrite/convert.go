package rewrite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/ir"
)

// Convert is [Conversion.Run] without a context.
func Convert(root ir.Op, c Conversion) error { return c.Run(context.Background(), root) }

// Conversion rewrites a program until only legal ops are left. It runs [Greedy], so
// a pattern may create illegal ops for others to convert, may wait for an operand
// to be folded, and is offered legal ops too.
type Conversion struct {
	// Legal reports whether op may stay. It is asked about every op inside the root,
	// functions and terminators included.
	Legal    func(op ir.Op) bool
	Patterns []Pattern
	// FoldLimit is as for [Greedy].
	FoldLimit int
}

// InDialects returns a test, for [Conversion.Legal], that accepts the ops of the
// named dialects and of "builtin" and "func".
func InDialects(names ...string) func(ir.Op) bool {
	names = append(slices.Clip(names), "func", "builtin")
	return func(op ir.Op) bool { return slices.Contains(names, op.Info().Dialect()) }
}

// Run converts the ops inside root. If illegal ones are left, the error is a
// [*ConversionError] and the program is valid, with all others converted.
func (c Conversion) Run(ctx context.Context, root ir.Op) error {
	if c.Legal == nil {
		return errors.New("rewrite: a Conversion needs a Legal function")
	}
	d := newDriver(ctx, Greedy{Patterns: c.Patterns, FoldLimit: c.FoldLimit}, root)
	if err := d.run(); err != nil {
		return err
	}
	// Asking the patterns once more spares the driver from keeping their reasons.
	d.trace = nil
	defer d.rw.work.clear()
	var left []IllegalOp
	for op := range ir.Walk(root) {
		if op == root || c.Legal(op) {
			continue
		}
		illegal := IllegalOp{Op: op}
		for _, p := range d.patternsFor(op) {
			if fired, err := d.try(p, op); err != nil {
				return err
			} else if fired {
				return ir.Errorf(op, "pattern %s declined and then fired on the same program", p.name)
			}
			illegal.Declined = append(illegal.Declined, Refusal{p.name, d.rw.reason.String()})
			illegal.Awaited = append(illegal.Awaited, d.rw.reason.awaited...)
		}
		left = append(left, illegal)
	}
	if len(left) == 0 {
		return nil
	}
	return newConversionError(left)
}

// Pass returns c as a pass with the given name.
func (c Conversion) Pass(name string) Pass { return NewPass(name, c.Run) }

// ConversionError lists every op that a [Conversion] left illegal.
type ConversionError struct {
	// Kinds has one entry for each op name, sorted by it.
	Kinds []IllegalKind
}

// IllegalKind is the illegal ops of one name, in program order.
type IllegalKind struct {
	Name string
	Ops  []IllegalOp
}

// IllegalOp is an op that was not converted, with the reason of each pattern for it.
type IllegalOp struct {
	Op       ir.Op
	Declined []Refusal
	// Awaited is what those patterns gave to [Rewriter.Await].
	Awaited []*ir.Value
}

// Refusal is a pattern's name and what it gave to [Rewriter.Skip].
type Refusal struct{ Pattern, Reason string }

func newConversionError(left []IllegalOp) *ConversionError {
	slices.SortStableFunc(left, func(a, b IllegalOp) int { return strings.Compare(a.Op.OpName(), b.Op.OpName()) })
	e := &ConversionError{}
	for i, illegal := range left {
		if name := illegal.Op.OpName(); i == 0 || name != left[i-1].Op.OpName() {
			e.Kinds = append(e.Kinds, IllegalKind{Name: name})
		}
		kind := &e.Kinds[len(e.Kinds)-1]
		kind.Ops = append(kind.Ops, illegal)
	}
	return e
}

// Is makes the error a [fault.ErrUnsupported].
func (e *ConversionError) Is(target error) bool { return target == fault.ErrUnsupported }

// opsShown is how many ops of one name the message describes.
const opsShown = 3

// Error names every kind of op, and describes the first few ops of each.
func (e *ConversionError) Error() string {
	var text strings.Builder
	text.WriteString("ops are left that could not be converted:")
	for _, kind := range e.Kinds {
		fmt.Fprintf(&text, "\n  %s (%d)", kind.Name, len(kind.Ops))
		for _, illegal := range kind.Ops[:min(len(kind.Ops), opsShown)] {
			fmt.Fprintf(&text, "\n    %v", illegal)
		}
		if more := len(kind.Ops) - opsShown; more > 0 {
			fmt.Fprintf(&text, "\n    and %d more", more)
		}
	}
	return text.String()
}

// String returns the op's location and why it was left.
func (o IllegalOp) String() string {
	reasons := make([]string, len(o.Declined))
	for i, refusal := range o.Declined {
		reasons[i] = refusal.Pattern + ": " + refusal.Reason
	}
	why := cmp.Or(strings.Join(reasons, "; "), "there is no pattern for it")
	if loc := o.Op.Loc(); loc != nil {
		return loc.String() + ": " + why
	}
	return why
}
