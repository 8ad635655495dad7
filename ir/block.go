package ir

import (
	"iter"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/ordered"
	"github.com/tfir/tfir/internal/preempt"
)

// Region is the body of an op: a list of blocks, entered at the first. The zero
// value is an empty region.
type Region struct {
	owner  *Operation
	blocks []*Block

	usualBlock [1]*Block // room for blocks, used once: a caller may still hold that slice
}

// NewRegion returns a region of the given blocks.
func NewRegion(blocks ...*Block) *Region {
	r := &Region{}
	for _, b := range blocks {
		r.Append(b)
	}
	return r
}

// ParentOp returns the op that has the region, or nil.
func (r *Region) ParentOp() Op { return r.owner.op() }

// Blocks returns the blocks, which the caller must not reorder.
func (r *Region) Blocks() []*Block { return r.blocks }

// Entry returns the first block, or nil if there is none.
func (r *Region) Entry() *Block {
	if len(r.blocks) == 0 {
		return nil
	}
	return r.blocks[0]
}

// Append adds b at the end, taking it from the region that it was in.
func (r *Region) Append(b *Block) {
	if b.region != nil {
		b.region.Remove(b)
	}
	if b.region = r; r.usualBlock[0] == nil {
		r.blocks = r.usualBlock[:0]
	}
	r.blocks = append(r.blocks, b)
}

// Remove takes b out of the region, leaving its ops as they are.
func (r *Region) Remove(b *Block) {
	r.blocks = slices.DeleteFunc(slices.Clone(r.blocks), func(other *Block) bool { return other == b })
	b.region = nil
}

// Take returns a new region with all of r's blocks, for another op, and leaves r empty.
func (r *Region) Take() *Region {
	taken := &Region{}
	for _, b := range r.blocks {
		b.region = nil
		taken.Append(b)
	}
	r.blocks = nil
	return taken
}

// Contains reports whether b lies in r, at any depth.
func (r *Region) Contains(b *Block) bool {
	for b != nil && b.region != nil {
		if b.region == r {
			return true
		}
		if b.region.owner == nil {
			break
		}
		b = b.region.owner.block
	}
	return false
}

// Captures returns the values that op's regions use and that are defined outside
// op, in the order of their first use.
func Captures(op Op) []*Value {
	var captures []*Value
	var seen ordered.Set[*Value]
	for _, region := range op.AllRegions() {
		var inside ordered.Set[*Block] // as far as is known, which spares deep ops a climb
		region.walk(func(inner Op) bool {
			for i := range inner.NumOperands() {
				switch v := inner.OperandAt(i); {
				case v.Block() == inner.Block(), seen.Has(v), inside.Has(v.Block()):
				case region.Contains(v.Block()):
					inside.Add(v.Block())
				default:
					seen.Add(v)
					captures = append(captures, v)
				}
			}
			return true
		})
	}
	return captures
}

// Inputs returns all that op uses of the values around it: its operands, and then
// its [Captures].
func Inputs(op Op) []*Value { return append(op.AllOperands(), Captures(op)...) }

// HasDynamicInputs reports whether one of op's [Inputs] is a tensor whose shape is
// not fully known.
func HasDynamicInputs(op Op) bool {
	return slices.ContainsFunc(Inputs(op), func(v *Value) bool { return v.Type().IsTensor() && !v.Type().Static() })
}

// Block is a list of ops that run in order, with arguments.
type Block struct {
	region      *Region
	args        []*Value
	first, last *Operation
	count       int32                        // of the ops
	unordered   bool                         // an insertion has outdated the ops' order numbers
	symbols     *ordered.Map[string, Symbol] // the ops here that are a Symbol
}

// NewBlock returns an empty block with arguments of the given types.
func NewBlock(argTypes ...*Type) *Block {
	b := &Block{}
	for _, t := range argTypes {
		b.AddArg(t)
	}
	return b
}

// Region returns the region that holds b, or nil.
func (b *Block) Region() *Region { return b.region }

// ParentOp returns the op whose region holds b, or nil.
func (b *Block) ParentOp() Op {
	if b.region == nil {
		return nil
	}
	return b.region.ParentOp()
}

// Args returns the arguments, which the caller must not reorder.
func (b *Block) Args() []*Value { return slices.Clip(b.args) }

// AddArg adds an argument after the others.
func (b *Block) AddArg(t *Type) *Value {
	arg := &Value{typ: t, block: b, index: len(b.args)}
	b.args = append(b.args, arg)
	return arg
}

// RemoveArgs removes the arguments that drop selects, which must be unused.
func (b *Block) RemoveArgs(drop func(arg *Value) bool) {
	b.args = slices.DeleteFunc(slices.Clone(b.args), drop)
	for i, arg := range b.args {
		arg.index = i
	}
}

// NumOps returns the number of ops directly in b.
func (b *Block) NumOps() int { return int(b.count) }

// First returns the first op, or nil.
func (b *Block) First() Op { return b.first.op() }

// Last returns the last op, which in a finished block is its terminator, or nil.
func (b *Block) Last() Op { return b.last.op() }

// Ops yields the ops in order. The loop may erase or move the op that it is
// given, and does not visit what it inserts next to that op.
func (b *Block) Ops() iter.Seq[Op] {
	return func(yield func(Op) bool) {
		for o := b.first; o != nil; {
			next := o.next
			preempt.Point()
			if !yield(o.op()) {
				return
			}
			o = next
		}
	}
}

// Append puts op at the end of b, taking it from where it was.
func (b *Block) Append(op Op) { b.Insert(op, nil) }

// Insert puts op before the op next of b, or at the end if that is nil, taking
// it from where it was.
func (b *Block) Insert(op, next Op) {
	if op == next {
		return
	}
	Detach(op)
	o := op.base()
	o.block, o.prev = b, b.last
	if next != nil {
		o.next = next.base()
		o.prev, o.next.prev = o.next.prev, o
		b.unordered = true
	} else {
		b.last = o
	}
	if o.prev != nil {
		o.prev.next, o.order = o, o.prev.order+1
	} else {
		b.first, o.order = o, 0
	}
	b.count++
	b.addSymbol(op)
}

// Detach takes op out of its block. It keeps its operands and can be inserted again.
func Detach(op Op) {
	o := op.base()
	b := o.block
	if b == nil {
		return
	}
	if o.prev != nil {
		o.prev.next = o.next
	} else {
		b.first = o.next
	}
	if o.next != nil {
		o.next.prev = o.prev
	} else {
		b.last = o.prev
	}
	b.count--
	o.lookAhead()
	b.removeSymbol(op)
	o.block, o.prev, o.next = nil, nil, nil
}

// Erase takes op out of its block for good: it and the ops inside it stop being
// users of their operands. Its results must be unused, or their users erased too.
func Erase(op Op) {
	Detach(op)
	for inner := range Walk(op) {
		uses := inner.base().uses
		for i := range uses {
			uses[i].unlink()
		}
	}
}

// IsBefore reports whether a comes before b, which is in the same block. It takes
// constant time, but for the first call after an insertion.
func IsBefore(a, b Op) bool {
	if block := a.Block(); block.unordered {
		order := uint32(0)
		for o := block.first; o != nil; o = o.next {
			o.order = order
			order++
		}
		block.unordered = false
	}
	return a.base().order < b.base().order
}
