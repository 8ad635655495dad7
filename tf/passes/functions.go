package passes

import (
	"fmt"
	"iter"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/ordered"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/passes/internal/outline"
)

// invocation is a call, or a branch or loop that names functions.
type invocation struct {
	op        ir.Op
	functions []*ir.FuncOp // the callee, the branches, or the condition and the body
	first     int          // of the operands that the functions take
}

// invocationOf reports whether op is an invocation whose functions are one block each.
func invocationOf(op ir.Op) (invocation, bool) {
	in := invocation{op: op}
	var names []ir.SymbolRef
	switch op := op.(type) {
	case ir.Caller:
		names = []ir.SymbolRef{op.CalleeRef()}
	case tf.Functional:
		names, in.first = op.Functions(), op.NumOperands()-len(op.Arguments())
	}
	for k, name := range names {
		fn, ok := ir.Resolve[*ir.FuncOp](op, name)
		if !ok || len(fn.Body.Blocks()) != 1 || len(fn.Args()) != op.NumOperands()-in.first ||
			in.givesResults(k) && returnOf(fn).NumOperands() != op.NumResults() {
			return in, false
		}
		in.functions = append(in.functions, fn)
	}
	return in, len(names) > 0
}

func (in invocation) loops() bool { return is[*tf.WhileOp](in.op) }

// givesResults reports whether function k returns the op's results, as all do but a condition.
func (in invocation) givesResults(k int) bool { return k > 0 || !in.loops() }

func (in invocation) arguments() []*ir.Value { return in.op.AllOperands()[in.first:] }

func returnOf(fn *ir.FuncOp) ir.Op { return fn.Body.Entry().Last() }

// library copies the functions of a module, and knows how often each is named by the ops that it
// was shown.
type library struct {
	module     *ir.ModuleOp
	references ordered.Map[ir.SymbolRef, *int]
	clashes    ordered.Map[string, int]
	copiedOps  int
}

// note counts the references in op's attributes.
func (l *library) note(op ir.Op) {
	for name := range ir.SymbolRefs(op) {
		*l.counter(name)++
	}
}

// counter returns where the references to a name are counted.
func (l *library) counter(name ir.SymbolRef) *int {
	counter := l.references.At(name)
	if *counter == nil {
		*counter = new(int)
	}
	return *counter
}

func (l *library) timesNamed(fn *ir.FuncOp) int { return *l.counter(ir.SymbolRef(fn.Name)) }

// clone adds a private copy of fn, with the suffix on its name, to the end of the module.
func (l *library) clone(fn *ir.FuncOp, suffix string) (*ir.FuncOp, error) {
	twin, name := ir.Clone(fn, nil), fn.Name+suffix
	for op := range ir.Walk(twin) {
		l.note(op)
		l.copiedOps++
	}
	if l.copiedOps > rewrite.MaxInlinedOps() {
		return nil, fault.Errorf(fault.ErrLimit, "giving each use of a function its own copy would add more than %d ops", rewrite.MaxInlinedOps())
	}
	twin.Name, twin.Visibility = outline.FreeSymbol(l.module.Top(), name, l.clashes.At(name)), "private"
	l.module.Top().Append(twin)
	return twin, nil
}

// redirect makes fn the invocation's function k.
func (l *library) redirect(in invocation, k int, fn *ir.FuncOp) error {
	old, name := ir.SymbolRef(in.functions[k].Name), ir.SymbolRef(fn.Name)
	*l.counter(old)--
	*l.counter(name)++
	in.functions[k] = fn
	switch op := in.op.(type) {
	case *tf.IfOp:
		*[]*ir.SymbolRef{&op.ThenBranch, &op.ElseBranch}[k] = name
	case *tf.WhileOp:
		*[]*ir.SymbolRef{&op.Cond, &op.Body}[k] = name
	case *tf.CaseOp:
		op.Branches = slices.Clone(op.Branches)
		op.Branches[k] = name
	default:
		for _, attr := range op.InherentAttrs() {
			if ir.AttrEqual(attr.Value, old) {
				return op.SetAttr(attr.Name, name)
			}
		}
		return fmt.Errorf("no attribute names the callee @%s", old)
	}
	return nil
}

// unshare gives an invocation copies of the functions that it may not change: those that
// are named elsewhere too, and public callees. As in TensorFlow, a public function that
// is only a part of one branch or loop counts as that op's own.
func (l *library) unshare(in invocation, suffix string) error {
	for k, fn := range in.functions {
		if l.timesNamed(fn) == 1 && !exposed(in, fn) {
			continue
		}
		twin, err := l.clone(fn, suffix)
		if err == nil {
			err = l.redirect(in, k, twin)
		}
		if err != nil {
			return ir.Blame(in.op, err)
		}
	}
	return nil
}

func exposed(in invocation, fn *ir.FuncOp) bool { return fn.IsPublic() && is[ir.Caller](in.op) }

// reachableOps yields the ops in roots and in the functions that they reach. It follows
// the references that an op has after it was yielded.
func reachableOps(roots ...ir.Op) iter.Seq[ir.Op] {
	return func(yield func(ir.Op) bool) {
		var reached ordered.Set[ir.Op]
		for _, root := range roots {
			reached.Add(root)
		}
		for outer := range reached.All() {
			for op := range ir.Walk(outer) {
				if !yield(op) {
					return
				}
				for name := range ir.SymbolRefs(op) {
					if fn, ok := ir.Resolve[*ir.FuncOp](op, name); ok {
						reached.Add(fn)
					}
				}
			}
		}
	}
}
