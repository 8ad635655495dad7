package passes

import (
	"slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf"
)

// web is the handles, of resources or lists, that pass into each other through copies,
// branches, loops and calls. Whatever takes the place of one must take that of all.
type web struct {
	values  []*ir.Value
	origins []*ir.Value // the values that may come from outside the web
	handed  []*ir.Use   // the uses that only pass a value on
	users   []*ir.Use   // the other uses
}

// tracer finds webs, each only once.
type tracer struct {
	seen        map[*ir.Value]bool
	invocations map[ir.Op]invocation
	callers     map[*ir.FuncOp]callers
}

// callers is the invocations of one function.
type callers struct {
	invokers []invoker
	unseen   int // how many of its users are not among those, or may be outside the module
}

func (c callers) closed() bool { return len(c.invokers) > 0 && c.unseen == 0 }

// invoker is an invocation, and which of its functions is meant.
type invoker struct {
	invocation
	k int
}

// localTracer returns a tracer that does not look beyond a function.
func localTracer() *tracer { return &tracer{seen: map[*ir.Value]bool{}} }

// moduleTracer returns a tracer that goes through the functions of invocations. For each
// of those, open says whether there may be users outside the module.
func moduleTracer(l *library, open func(invocation, *ir.FuncOp) bool) *tracer {
	n := len(l.references)
	t := &tracer{make(map[*ir.Value]bool, n), make(map[ir.Op]invocation, n), make(map[*ir.FuncOp]callers, n)}
	for op := range ir.Walk(l.module) {
		in, ok := invocationOf(op)
		if !ok {
			continue
		}
		t.invocations[op] = in
		for k, fn := range in.functions {
			c, seen := t.callers[fn]
			if !seen {
				c.unseen = l.timesNamed(fn)
			}
			if c.invokers = append(c.invokers, invoker{in, k}); !open(in, fn) {
				c.unseen--
			}
			t.callers[fn] = c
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
			if !t.seen[v] {
				t.seen[v], w.values = true, append(w.values, v)
			}
		}
	}
	add(handle)
	for i := 0; i < len(w.values); i++ { //nolint:intrange // it grows
		v := w.values[i]
		sources, all := t.sources(v)
		if add(sources...); !all {
			w.origins = append(w.origins, v)
			add(related(v.Def())...)
		}
		for use := range v.Uses() {
			receivers, all := t.receivers(use)
			if add(receivers...); all {
				w.handed = append(w.handed, use)
			} else {
				w.users = append(w.users, use)
				add(related(use.User())...)
			}
		}
	}
	return w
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
	op, i := v.Def(), v.Index()
	if op == nil {
		op = v.Block().ParentOp()
	}
	if fn, ok := op.(*ir.FuncOp); ok {
		c := t.callers[fn]
		for _, in := range c.invokers {
			sources = append(sources, in.op.OperandAt(in.first+i))
		}
		return sources, c.closed()
	}
	switch in, invokes := t.invocations[op]; {
	case invokes && in.loops():
		sources = []*ir.Value{op.OperandAt(i), returnOf(in.functions[1]).OperandAt(i)}
	case invokes:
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
	switch in, invokes := t.invocations[op]; {
	case invokes && i >= in.first:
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
		c := t.callers[fn]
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
func signaturesOf(webs ...*web) map[*ir.FuncOp]bool {
	functions := map[*ir.FuncOp]bool{}
	note := func(op ir.Op) {
		if fn, ok := op.(*ir.FuncOp); ok {
			functions[fn] = true
		}
	}
	for _, w := range webs {
		for _, v := range w.values {
			if v.Def() == nil {
				note(v.Block().ParentOp())
			}
		}
		for _, use := range slices.Concat(w.handed, w.users) {
			if is[*ir.ReturnOp](use.User()) {
				note(use.User().ParentOp())
			}
		}
	}
	return functions
}
