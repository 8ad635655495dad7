package passes

import (
	"fmt"
	"iter"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/fault"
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

// library copies the functions of a module, and knows how often each is named.
type library struct {
	module     *ir.ModuleOp
	references map[ir.SymbolRef]int
	clashes    map[string]*int
	copiedOps  int
}

func libraryOf(module *ir.ModuleOp) *library {
	l := &library{module: module, references: map[ir.SymbolRef]int{}, clashes: map[string]*int{}}
	l.count(module)
	return l
}

// count notes the references in root, and returns the number of its ops.
func (l *library) count(root ir.Op) (ops int) {
	for op := range ir.Walk(root) {
		ops++
		for name := range ir.SymbolRefs(op) {
			l.references[name]++
		}
	}
	return ops
}

func (l *library) timesNamed(fn *ir.FuncOp) int { return l.references[ir.SymbolRef(fn.Name)] }

// clone adds a private copy of fn, with the suffix on its name, to the end of the module.
func (l *library) clone(fn *ir.FuncOp, suffix string) (*ir.FuncOp, error) {
	twin, name := ir.Clone(fn, nil), fn.Name+suffix
	if l.copiedOps += l.count(twin); l.copiedOps > rewrite.MaxInlinedOps {
		return nil, fault.Errorf(fault.ErrLimit, "giving each use of a function its own copy would add more than %d ops", rewrite.MaxInlinedOps)
	}
	if l.clashes[name] == nil {
		l.clashes[name] = new(int)
	}
	twin.Name, twin.Visibility = outline.FreeSymbol(l.module.Top(), name, l.clashes[name]), "private"
	l.module.Top().Append(twin)
	return twin, nil
}

// redirect makes fn the invocation's function k.
func (l *library) redirect(in invocation, k int, fn *ir.FuncOp) error {
	old, name := ir.SymbolRef(in.functions[k].Name), ir.SymbolRef(fn.Name)
	l.references[old]--
	l.references[name]++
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
		queue, seen := slices.Clone(roots), map[ir.Op]bool{}
		for i := 0; i < len(queue); i++ { // it grows
			for op := range ir.Walk(queue[i]) {
				if !yield(op) {
					return
				}
				for name := range ir.SymbolRefs(op) {
					if fn, ok := ir.Resolve[*ir.FuncOp](op, name); ok && !seen[fn] {
						seen[fn], queue = true, append(queue, fn)
					}
				}
			}
		}
	}
}
