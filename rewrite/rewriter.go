package rewrite

import (
	"context"
	"errors"
	"fmt"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
)

// Rewriter is how a pattern changes the program, so that the driver knows which
// ops to look at again. New ops are made with its Builder.
type Rewriter struct {
	Builder *builder.Builder

	ctx       context.Context
	work      *worklist // nil if there is no driver
	created   int       // ops, by the builder of a driver
	constants constantTally
	changed   bool
	reason    reason
	// newConstants says that a constant was made or moved since the driver last hoisted.
	newConstants bool
}

// reason is why a pattern declined. It is formatted only if somebody asks.
type reason struct {
	format  string
	args    []any
	awaited []*ir.Value
}

func (r reason) String() string { return fmt.Sprintf(r.format, r.args...) }

var errSkipped = errors.New("the pattern does not apply")

// observer keeps the builder's callback out of the rewriter's API.
type observer struct{ rw *Rewriter }

func (o observer) Inserted(op ir.Op) {
	o.rw.created++
	o.rw.constants.note(op)
	o.rw.revisitAll(op)
}

// NewRewriter returns a rewriter with no driver, for a pass that chooses its own order.
// Its Builder has no insertion point yet.
func NewRewriter(ctx context.Context) *Rewriter {
	return &Rewriter{Builder: builder.New(nil), ctx: ctx}
}

func newDrivenRewriter(ctx context.Context) *Rewriter {
	rw := &Rewriter{ctx: ctx, work: &worklist{}}
	rw.Builder = builder.New(observer{rw})
	return rw
}

// begin readies rw for one attempt on op.
func (rw *Rewriter) begin(op ir.Op) {
	rw.Builder.SetBefore(op)
	rw.Builder.SetLoc(op.Loc())
	rw.changed, rw.reason.awaited = false, nil
}

// Context returns the context of the rewrite, for a pattern that may take long.
func (rw *Rewriter) Context() context.Context { return rw.ctx }

// Skip returns the error with which a pattern declines an op. The reason is
// shown in a trace, and if the op is never converted.
func (rw *Rewriter) Skip(format string, args ...any) error {
	rw.reason.format = format
	rw.reason.args = append(rw.reason.args[:0], args...)
	return errSkipped
}

// Await notes, before a [Rewriter.Skip], that the pattern needs v to be a constant.
// A [ConversionError] passes that on, so that an executor can convert the op later,
// when it has the value.
func (rw *Rewriter) Await(v *ir.Value) { rw.reason.awaited = append(rw.reason.awaited, v) }

// Replace makes the users of op's results use values instead, and erases op.
// A value's type may be more or less specific than the result's, but must be
// [ir.Compatible] with it; for an unused result the value may be nil. An error
// that the Builder met is returned here.
func (rw *Rewriter) Replace(op ir.Op, values ...*ir.Value) error {
	if err := rw.Builder.Err(); err != nil {
		return err
	}
	if len(values) != op.NumResults() {
		return ir.Errorf(op, "%d values cannot replace %d results", len(values), op.NumResults())
	}
	for i, v := range values {
		switch old := op.ResultAt(i); {
		case old.Unused():
		case v == nil:
			return ir.Errorf(op, "result %d is used, so nil cannot replace it", i)
		case v.Def() == op:
			return ir.Errorf(op, "result %d cannot be replaced by one of the op's own", i)
		case !ir.Compatible(old.Type(), v.Type()):
			return ir.Errorf(op, "a value of type %v cannot replace result %d, of type %v", v.Type(), i, old.Type())
		}
	}
	for i, v := range values {
		rw.ReplaceUses(op.ResultAt(i), v)
	}
	return rw.Erase(op)
}

// ReplaceUses makes the users of from use to instead, whatever its type. The op
// that defines to is left out, so to may be computed from from.
func (rw *Rewriter) ReplaceUses(from, to *ir.Value) {
	def := to.Def()
	rw.ReplaceUsesIf(from, to, func(use *ir.Use) bool { return use.User() != def })
}

// ReplaceUsesIf makes those uses of from that selected accepts use to instead.
func (rw *Rewriter) ReplaceUsesIf(from, to *ir.Value, selected func(*ir.Use) bool) {
	if from == to || rw.Builder.Err() != nil {
		return
	}
	for use := range from.Uses() {
		if to == nil {
			rw.Builder.Errorf("a used value cannot be replaced by nil")
			return
		}
		if selected(use) {
			rw.revisitUser(use.User())
			use.Set(to)
		}
	}
	rw.revisitProducer(from)
}

// Erase removes op, whose results must be unused.
func (rw *Rewriter) Erase(op ir.Op) error {
	if !ir.Unused(op) {
		return ir.Errorf(op, "cannot be erased while its results are used")
	}
	rw.stepOver(op)
	ir.Erase(op)
	if rw.changed = true; rw.work == nil {
		return nil
	}
	if len(op.AllRegions()) == 0 {
		rw.revisitProducers(op)
		rw.work.remove(op)
		return nil
	}
	for inner := range ir.Walk(op) {
		rw.revisitProducers(inner)
	}
	for inner := range ir.Walk(op) {
		rw.work.remove(inner)
	}
	return nil
}

// Modify runs change, which may assign op's fields and set its result types.
func (rw *Rewriter) Modify(op ir.Op, change func()) error {
	before := op.AllOperands()
	change()
	if err := rw.Builder.Err(); err != nil {
		return err
	}
	err := ir.Sync(op)
	rw.revisitUser(op)
	for _, v := range before {
		rw.revisitProducer(v)
	}
	for i := range op.NumResults() {
		rw.revisitUsers(op.ResultAt(i))
	}
	return err
}

// SetType changes the type of a result or a block argument. The pattern keeps the
// value's producer and users valid.
func (rw *Rewriter) SetType(v *ir.Value, t *ir.Type) {
	if v.Type() != t {
		v.SetType(t)
		rw.changed = true
		rw.revisitUsers(v)
	}
}

// stepOver keeps the insertion point where it is when op leaves its place.
func (rw *Rewriter) stepOver(op ir.Op) {
	if _, next := rw.Builder.InsertionPoint(); next == op {
		rw.Builder.SetAfter(op)
	}
}

// revisitAll queues a new or moved op and all inside it.
func (rw *Rewriter) revisitAll(op ir.Op) {
	if rw.changed = true; rw.work == nil {
		return
	}
	for inner := range ir.Walk(op) {
		rw.work.push(inner)
		rw.newConstants = rw.newConstants || isConstantOp(inner)
	}
}

// revisitUser queues an op whose operands changed.
func (rw *Rewriter) revisitUser(op ir.Op) {
	if rw.changed = true; rw.work == nil {
		return
	}
	if op.NumOperands() > manyOperands {
		rw.work.putOff(op)
		return
	}
	rw.work.push(op)
	rw.work.pushParentOf(op)
}

// manyOperands is how many make an op too costly to visit for each of them that changes.
const manyOperands = 64

func (rw *Rewriter) revisitUsers(v *ir.Value) {
	if rw.work == nil {
		return
	}
	for use := range v.Uses() {
		rw.revisitUser(use.User())
	}
}

func (rw *Rewriter) revisitProducers(op ir.Op) {
	for i := range op.NumOperands() {
		rw.revisitProducer(op.OperandAt(i))
	}
}

// revisitProducer queues the op that defines v, which lost a use, if it may now be dead.
func (rw *Rewriter) revisitProducer(v *ir.Value) {
	if rw.work != nil && v.Unused() && v.Def() != nil {
		rw.work.push(v.Def())
	}
}
