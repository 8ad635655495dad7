package fuse

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/nest"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
)

// Recurrence returns a kernel that takes many turns of a loop with static shapes, and
// stores the state that follows. Among its inputs, the body's arguments stand for the
// state before.
//
// There is one if an element of the state depends only on the same element of the other
// parts, on the scalars among them, and on values from outside; and the condition only
// on scalars.
func Recurrence(op *mhlo.WhileOp) (*Kernel, bool) {
	members, length := map[ir.Op]bool{}, 1
	for _, v := range op.Operands {
		if length = max(length, v.Type().Len()); !hasNativeType(v) {
			return nil, false
		}
	}
	for _, v := range op.Operands {
		if n := v.Type().Len(); n != 1 && n != length {
			return nil, false
		}
	}
	long := slices.ContainsFunc(op.Operands, isLong)
	for _, region := range op.AllRegions() {
		block := region.Entry()
		for inner := block.First(); inner != block.Last(); inner = inner.NextOp() {
			switch {
			case IsConstant(inner):
			case IsNative(inner) && (IsFree(inner) || functionOf(inner) != nil) && suits(inner, long) && len(members) < maxMembers:
				members[inner] = true
			default:
				return nil, false
			}
		}
	}
	for splits := (factorings{}); len(op.Operands) > 0; {
		w := newWalker(op, members, splits, long)
		if w.walkTurn(op, length); !w.failed || w.obstacle != nil {
			return &w.kernel, !w.failed
		}
	}
	return nil, false
}

// walkTurn is [walker.walk] for a loop whose state has parts of the given length.
func (w *walker) walkTurn(op *mhlo.WhileOp, length int) {
	k, cond, body := &w.kernel, op.Cond.Entry(), op.Body.Entry()
	index := w.open(extent{}, length, op.Results[0])
	k.Space, w.scope, w.state = nest.AxesOf(index), nest.AxesOf(index), map[*ir.Value]*nest.Expr{}
	for _, v := range op.Results {
		k.Buffers = append(k.Buffers, bufferOf(v))
	}
	state := make([]nest.Part, len(op.Operands))
	for i, arg := range body.Args() {
		at := index
		if arg.Type().Len() == 1 {
			at = scalarIndex
		}
		current := k.Add(nest.Expr{Kind: nest.Carried, Index: at})
		state[i] = nest.Part{Current: current, Initial: w.load(arg, at), Final: w.storable(arg, current)}
		w.state[arg], w.state[cond.Args()[i]] = current, current
	}
	k.Recurrence = &nest.Recurrence{Holds: w.at(cond.Last().OperandAt(0), scalarIndex), State: state}
	for i, next := range body.Last().AllOperands() {
		state[i].Next = w.at(next, index)
	}
	if k.Sizes = w.sizes; !w.failed {
		k.Finish(index, nil)
	}
}
