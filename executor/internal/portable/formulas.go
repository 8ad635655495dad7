package portable

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/fuse"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// maxMembers bounds the blocks that a formula keeps in the cache.
const maxMembers = 64

// lowerFormulas replaces groups of elementwise ops, and the views that something else needs in memory.
func (l lowering) lowerFormulas(block *ir.Block) {
	roots := l.group(block)
	var previous ir.Op
	for op := block.Last(); op != nil; op = previous {
		previous = op.PrevOp()
		_, isView := viewOf(op)
		switch {
		case roots[op] == nil && !isView:
		case op.ResultAt(0).Unused(): // the formulas after it have taken it in
			ir.Erase(op)
		case !l.native(op):
			l.b.SetBefore(op)
			l.b.SetLoc(op.Loc())
			w := writer{Formula: kernel.NewFormula(dimsOf(op.ResultAt(0))), root: op, roots: roots, terms: map[*ir.Value]kernel.Term{}}
			routine := w.Routine(w.term(op.ResultAt(0)))
			replace(op, l.create(op, routine, op.ResultAt(0).Type(), w.operands))
		}
	}
}

// group returns for each elementwise op the one in whose formula it is computed. An op
// joins a formula of its own shape that has all its uses.
func (l lowering) group(block *ir.Block) map[ir.Op]ir.Op {
	roots, members := map[ir.Op]ir.Op{}, map[ir.Op]int{}
	for op := block.Last(); op != nil; op = op.PrevOp() {
		if !l.wants(op) || functionOf(op) == nil {
			continue
		}
		root := soleFormula(op.ResultAt(0), roots)
		if root == nil || members[root] == maxMembers || !slices.Equal(dimsOf(root.ResultAt(0)), dimsOf(op.ResultAt(0))) {
			root = op
		}
		roots[op] = root
		members[root]++
	}
	return roots
}

// soleFormula returns the root of the formula that has all the uses of v, or nil.
func soleFormula(v *ir.Value, roots map[ir.Op]ir.Op) (sole ir.Op) {
	for use := range v.Uses() {
		root := roots[use.User()]
		if root == nil || sole != nil && root != sole {
			return nil
		}
		sole = root
	}
	return sole
}

// viewOf returns where op finds its result in its operand, if it only moves data. A
// reshape does not even do that.
func viewOf(op ir.Op) (kernel.View, bool) {
	if op == nil || IsAlias(op) || !hasPlainValues(op) {
		return kernel.View{}, false
	}
	offset, strides, ok := fuse.Strides(op)
	return kernel.View{Offset: offset, Strides: strides}, ok
}

// writer turns a root and the ops that have joined it into a formula.
type writer struct {
	*kernel.Formula
	root     ir.Op
	roots    map[ir.Op]ir.Op
	terms    map[*ir.Value]kernel.Term
	operands []*ir.Value
}

func (w *writer) term(v *ir.Value) kernel.Term {
	t, ok := w.terms[v]
	if !ok {
		t = w.newTerm(v)
		w.terms[v] = t
	}
	return t
}

func (w *writer) newTerm(v *ir.Value) kernel.Term {
	op := v.Def()
	if op != nil && w.roots[op] == w.root {
		args := make([]kernel.Term, op.NumOperands())
		for i := range args {
			args[i] = w.term(op.OperandAt(i))
		}
		return functionOf(op)(w.Formula, args)
	}
	if dense, ok := ir.DenseValue(v); ok {
		if value, splat := dense.Splat(); splat {
			return w.Splat(value)
		}
	}
	view, isView := viewOf(op)
	switch rank := w.root.ResultAt(0).Type().Rank(); {
	case v.Type().Rank() != rank: // a scalar predicate or bound
		view = kernel.View{Strides: make([]int, rank)}
	case isView && (op == w.root || !view.Thrashes(dimsOf(v))):
		v = op.OperandAt(0)
	default:
		view = kernel.View{Strides: tensor.Shape(dimsOf(v)).Strides()}
	}
	if !slices.Contains(w.operands, v) {
		w.operands = append(w.operands, v)
	}
	view.Operand, view.Len = slices.Index(w.operands, v), v.Type().Len()
	return w.Load(v.Type().DType(), view)
}

// function adds an elementwise op to a formula.
type function func(f *kernel.Formula, args []kernel.Term) kernel.Term

// functionOf returns nil for an op that cannot be in a formula.
func functionOf(op ir.Op) function {
	if fn, ok := kernel.UnaryNamed[op.OpName()]; ok {
		return func(f *kernel.Formula, x []kernel.Term) kernel.Term { return f.Unary(fn, x[0]) }
	}
	if fn, ok := kernel.BinaryNamed[op.OpName()]; ok {
		return func(f *kernel.Formula, x []kernel.Term) kernel.Term { return f.Binary(fn, x[0], x[1]) }
	}
	switch op := op.(type) {
	case *mhlo.ClampOp:
		return func(f *kernel.Formula, x []kernel.Term) kernel.Term { return f.Clamp(x[0], x[1], x[2]) }
	case *mhlo.SelectOp:
		return func(f *kernel.Formula, x []kernel.Term) kernel.Term { return f.Select(x[0], x[1], x[2]) }
	case *mhlo.ComplexOp:
		return func(f *kernel.Formula, x []kernel.Term) kernel.Term { return f.Complex(x[0], x[1]) }
	case *mhlo.RealOp:
		return func(f *kernel.Formula, x []kernel.Term) kernel.Term { return f.Real(x[0]) }
	case *mhlo.ImagOp:
		return func(f *kernel.Formula, x []kernel.Term) kernel.Term { return f.Imag(x[0]) }
	case *mhlo.ConvertOp:
		dtype := op.Result.Type().DType()
		return func(f *kernel.Formula, x []kernel.Term) kernel.Term { return f.Convert(x[0], dtype) }
	case *mhlo.CompareOp:
		if op.Type != mhlo.CompareTotalOrder && !op.LHS.Type().DType().IsComplex() {
			return func(f *kernel.Formula, x []kernel.Term) kernel.Term {
				return f.Compare(relations[op.Direction], x[0], x[1])
			}
		}
	}
	return nil
}

var relations = [...]kernel.Relation{
	mhlo.EQ: kernel.Equal, mhlo.NE: kernel.NotEqual, mhlo.LT: kernel.Less,
	mhlo.LE: kernel.LessOrEqual, mhlo.GT: kernel.Greater, mhlo.GE: kernel.GreaterOrEqual,
}
