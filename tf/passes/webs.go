package passes

import (
	"slices"

	"github.com/tfir/tfir/internal/ordered"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf"
)

// web is the handles, of resources or lists, that pass into each other through copies,
// branches, loops and calls. Whatever takes the place of one must take that of all.
type web struct {
	values  []*ir.Value
	origins []*ir.Value // the values that may come from outside the web
	users   []*ir.Use   // the uses that do more than pass a value on
	// carriers are the ops that pass values on, and those that are passed values as results or as
	// arguments of their regions. signatures are the functions that take or return values. Both may repeat.
	carriers   []ir.Op
	signatures []*ir.FuncOp
}

// tracer finds webs, each only once.
type tracer struct {
	library     *library
	seen        ordered.Set[*ir.Value]
	invocations ordered.Map[ir.Op, invocation]
	callers     ordered.Map[*ir.FuncOp, callers]
}

// callers is the invocations of one function.
type callers struct {
	invokers []invoker
	named    *int // how often the module names it
	open     bool // there may be users outside the module
}

func (c callers) closed() bool { return len(c.invokers) > 0 && !c.open && len(c.invokers) == *c.named }

// invoker is an invocation, and which of its functions is meant.
type invoker struct {
	invocation
	k int
}

// localTracer returns a tracer that does not look beyond a function.
func localTracer() *tracer { return &tracer{} }

// moduleTracer returns a tracer that goes through the functions of invocations. For each
// of those, open says whether there may be users outside the module. It shows each op to see,
// which may be nil.
func moduleTracer(module *ir.ModuleOp, open func(invocation, *ir.FuncOp) bool, see func(ir.Op)) *tracer {
	t := &tracer{library: &library{module: module}}
	for op := range ir.Walk(module) {
		if t.library.note(op); see != nil {
			see(op)
		}
		in, ok := invocationOf(op)
		if !ok {
			continue
		}
		t.invocations.Set(op, in)
		for k, fn := range in.functions {
			c := t.callers.At(fn)
			c.named = t.library.counter(ir.SymbolRef(fn.Name))
			c.invokers, c.open = append(c.invokers, invoker{in, k}), c.open || open(in, fn)
		}
	}
	return t
}

// trace returns the web of a handle, which is empty if an earlier web had it. For an op
// that defines an origin or is a user, related gives more values that belong to the web.
func (t *tracer) trace(handle *ir.Value, related func(ir.Op) []*ir.Value) *web {
	w := &web{}
	add := func(values ...*ir.Value) {
		for _, v := range values {
			if t.seen.Add(v) {
				w.values = append(w.values, v)
			}
		}
	}
	add(handle)
	var uses []*ir.Use
	for i := 0; i < len(w.values); i++ { //nolint:intrange // it grows
		v := w.values[i]
		sources, all := t.sources(v)
		if add(sources...); all {
			w.carriers = append(w.carriers, ownerOf(v))
		} else {
			w.origins = append(w.origins, v)
			add(related(v.Def())...)
		}
		w.noteSignature(ownerOf(v))
		// The latest use comes first, and it is quicker to go through a program forwards.
		uses = slices.AppendSeq(uses[:0], v.Uses())
		for _, use := range slices.Backward(uses) {
			receivers, all := t.receivers(use)
			if add(receivers...); all {
				w.carriers = append(w.carriers, use.User())
			} else {
				w.users = append(w.users, use)
				add(related(use.User())...)
			}
			if ret, ok := use.User().(*ir.ReturnOp); ok {
				w.noteSignature(ret.ParentOp())
			}
		}
	}
	return w
}

func (w *web) noteSignature(op ir.Op) {
	if fn, ok := op.(*ir.FuncOp); ok {
		w.signatures = append(w.signatures, fn)
	}
}

// retype gives all the web's values one type.
func (w *web) retype(rw *rewrite.Rewriter, t *ir.Type) {
	for _, v := range w.values {
		ir.LookAhead(ownerOf(v))
		rw.SetType(v, t)
	}
}

// ownerOf returns the op that has v as a result, or as an argument of a region.
func ownerOf(v *ir.Value) ir.Op {
	if op := v.Def(); op != nil {
		return op
	}
	return v.Block().ParentOp()
}

// isCopy reports whether each of op's results is its operand, under a compatible type.
func isCopy(op ir.Op) bool {
	switch op := op.(type) {
	case *tf.IdentityOp, *tf.IdentityNOp:
		return op.NumOperands() == op.NumResults()
	case *tf.CastOp:
		return isHandle(op.X) && ir.Compatible(op.X.Type(), op.Y.Type())
	}
	return false
}

// sources returns the values that v may be, and whether it can be nothing else.
func (t *tracer) sources(v *ir.Value) (sources []*ir.Value, all bool) {
	op, i := ownerOf(v), v.Index()
	if fn, ok := op.(*ir.FuncOp); ok {
		c := t.callers.Get(fn)
		for _, in := range c.invokers {
			sources = append(sources, in.op.OperandAt(in.first+i))
		}
		return sources, c.closed()
	}
	switch in := t.invocations.Find(op); {
	case in != nil && in.loops():
		sources = []*ir.Value{op.OperandAt(i), returnOf(in.functions[1]).OperandAt(i)}
	case in != nil:
		for _, fn := range in.functions {
			sources = append(sources, returnOf(fn).OperandAt(i))
		}
	case tf.HasControlRegions(op):
		for _, use := range (tf.Carrier{Op: op, Index: i}).Sources() {
			sources = append(sources, use.Value())
		}
	case isCopy(op):
		sources = []*ir.Value{op.OperandAt(i)}
	}
	return sources, sources != nil
}

// receivers returns the values that a use passes into, and whether it does nothing else.
func (t *tracer) receivers(use *ir.Use) (receivers []*ir.Value, all bool) {
	op, i := use.User(), use.Index()
	switch in := t.invocations.Find(op); {
	case in != nil && i >= in.first:
		for _, fn := range in.functions {
			receivers = append(receivers, fn.Args()[i-in.first])
		}
		if in.loops() {
			receivers = append(receivers, op.ResultAt(i))
		}
	case isCopy(op):
		receivers = []*ir.Value{op.ResultAt(i)}
	case is[*tf.WhileRegionOp](op):
		receivers = tf.Carrier{Op: op, Index: i}.Values()
	case is[*tf.YieldOp](op) && tf.HasControlRegions(op.ParentOp()) && !inCondition(op.Block()):
		receivers = tf.Carrier{Op: op.ParentOp(), Index: i}.Values()
	case is[*ir.ReturnOp](op):
		fn, _ := op.ParentOp().(*ir.FuncOp)
		c := t.callers.Get(fn)
		for _, in := range c.invokers {
			if in.givesResults(in.k) {
				receivers = append(receivers, in.op.ResultAt(i))
			}
		}
		return receivers, c.closed() && len(receivers) == len(c.invokers)
	}
	return receivers, receivers != nil
}

// signaturesOf returns the functions that take or return values of the webs.
func signaturesOf(webs ...*web) *ordered.Set[*ir.FuncOp] {
	functions := &ordered.Set[*ir.FuncOp]{}
	for _, w := range webs {
		for _, fn := range w.signatures {
			functions.Add(fn)
		}
	}
	return functions
}
