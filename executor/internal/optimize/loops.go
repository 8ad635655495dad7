package optimize

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/fuse"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
)

// hoistInvariants computes before a loop what is the same in all its turns. Views stay
// where they are used, as they cost nothing there and a buffer outside; and so does what
// would fill a larger buffer than it reads.
func hoistInvariants(loop *mhlo.WhileOp, rw *rewrite.Rewriter) error {
	h := hoister{rw, loop, map[ir.Op]int{}}
	moved := false
	for op := range loop.Body.Entry().Ops() {
		reads, invariant := 0, fuse.IsConstant(op) || fuse.IsNative(op)
		for _, v := range op.AllOperands() {
			n, ok := h.sourceLen(v)
			reads, invariant = max(reads, n), invariant && ok
		}
		switch {
		case !invariant || len(ir.Captures(op)) > 0:
		case fuse.IsConstant(op):
			h.repeated[op] = op.ResultAt(0).Type().Len()
		case fuse.IsFree(op) || op.ResultAt(0).Type().Len() > reads && !fuse.Rereads(op):
			h.repeated[op] = reads
		default:
			if err := rw.Replace(op, h.outside(op)); err != nil {
				return err
			}
			moved = true
		}
	}
	if !moved {
		return rw.Skip("nothing in the body is worth moving")
	}
	return nil
}

// hoister copies ops from a loop's body to before the loop.
type hoister struct {
	rw       *rewrite.Rewriter
	loop     *mhlo.WhileOp
	repeated map[ir.Op]int // the invariant ops that stay, and the most elements that each reads
}

// sourceLen returns the elements in memory that v is made of, if it is invariant.
func (h hoister) sourceLen(v *ir.Value) (int, bool) {
	if !h.loop.Body.Contains(v.Block()) {
		return v.Type().Len(), true
	}
	n, ok := h.repeated[v.Def()]
	return n, ok
}

// outside returns the result of a copy of an invariant op, before the loop.
func (h hoister) outside(op ir.Op) *ir.Value {
	var copies ir.Mapping
	var clone func(op ir.Op)
	clone = func(op ir.Op) {
		for _, v := range op.AllOperands() {
			if h.loop.Body.Contains(v.Block()) && copies.Get(v) == v {
				clone(v.Def())
			}
		}
		h.rw.Builder.Insert(ir.Clone(op, &copies))
	}
	h.rw.Builder.SetBefore(h.loop)
	clone(op)
	return copies.Get(op.ResultAt(0))
}

// projectBeforeLoop multiplies a whole sequence by a matrix at once, where a loop would
// multiply one step of it in each turn, as a recurrent layer does with its input. A product
// of few rows is bound by reading the matrix.
func projectBeforeLoop(op *mhlo.DotGeneralOp, rw *rewrite.Rewriter) error {
	const manyRows, mostElements = 32, 1 << 23
	b, numbers := rw.Builder, op.Dimensions
	loop, ok := op.ParentOp().(*mhlo.WhileOp)
	if !ok || op.Block() != loop.Body.Entry() || !fuse.IsNative(op) || len(numbers.LHSBatching) > 0 {
		return rw.Skip("it is not a plain product in a loop's body")
	}
	step := op.LHS
	if reshape, ok := step.Def().(*mhlo.ReshapeOp); ok {
		step = reshape.Operand
	}
	slice, ok := step.Def().(*mhlo.DynamicSliceOp)
	isFixed := func(v *ir.Value) bool {
		return !loop.Body.Contains(v.Block()) || v.Def() != nil && fuse.IsConstant(v.Def())
	}
	if !ok || !fuse.IsNative(slice) || !isFixed(slice.Operand) || !isFixed(op.RHS) {
		return rw.Skip("it does not multiply a slice of one invariant by another")
	}
	dims := dimsOf(slice.Operand)
	cut := slices.DeleteFunc(intlist.Span(0, len(dims)), func(d int) bool { return slice.Sizes[d] == dims[d] })
	if len(cut) != 1 || slice.Sizes[cut[0]] != 1 {
		return rw.Skip("the slice is not one step along one dimension")
	}
	time, steps := cut[0], dims[cut[0]]
	rows := op.LHS.Type().Len() / tensor.Shape(intlist.Pick(dimsOf(op.LHS), numbers.LHSContracting)).Len()
	if rows >= manyRows || steps*op.Result.Type().Len() > mostElements || !mayTake(loop, steps/2) {
		return rw.Skip("it would gain little, or take much memory")
	}

	h := hoister{rw: rw, loop: loop}
	before := func(v *ir.Value) *ir.Value {
		if loop.Body.Contains(v.Block()) {
			return h.outside(v.Def())
		}
		return v
	}
	b.SetBefore(loop)
	sequence := mhlo.Transpose(b, before(slice.Operand), append(cut, intlist.Others(len(dims), cut)...)...)
	numbers.LHSContracting = slices.Clone(numbers.LHSContracting)
	for i := range numbers.LHSContracting {
		numbers.LHSContracting[i]++
	}
	all := mhlo.DotGeneral(b, mhlo.Reshape(b, sequence, append([]int{steps}, dimsOf(op.LHS)...)...), before(op.RHS), numbers)
	all = mhlo.Reshape(b, all, steps, op.Result.Type().Len())

	b.SetBefore(op)
	now := slice.StartIndices[time]
	one := mhlo.DynamicSlice(b, all, []*ir.Value{now, mhlo.FullLike(b, now, 0)}, []int{1, op.Result.Type().Len()})
	return rw.Replace(op, mhlo.Reshape(b, one, dimsOf(op.Result)...))
}

// mayTake reports whether a loop's condition compares with constant limits, and with
// none below turns.
func mayTake(loop *mhlo.WhileOp, turns int) bool {
	limited := false
	for op := range loop.Cond.Entry().Ops() {
		compare, ok := op.(*mhlo.CompareOp)
		if !ok || compare.Direction != mhlo.LT || compare.RHS.Type().Len() != 1 || !compare.RHS.Type().DType().IsInteger() {
			continue
		}
		if limit, ok := ir.ConstantOf(compare.RHS); ok {
			if limited = true; limit.IntAt(0) < int64(turns) {
				return false
			}
		}
	}
	return limited
}
