package ir

import (
	"iter"
	"unsafe"

	"github.com/tfir/tfir/internal/preempt"
)

// Op is any operation: a pointer to a struct that embeds [Operation], where the
// methods are documented. Their names leave Operands, Results, Name and the like
// free for fields.
type Op interface {
	Info() *OpInfo
	OpName() string
	Loc() Location
	SetLoc(Location)

	NumOperands() int
	OperandAt(i int) *Value
	UseAt(i int) *Use
	AllOperands() []*Value
	NumResults() int
	ResultAt(i int) *Value
	AllResults() []*Value
	AllRegions() []*Region
	AllSuccessors() []*Block

	Attr(name string) Attribute
	SetAttr(name string, value Attribute) error
	InherentAttrs() DictAttr
	ExtraAttrs() DictAttr
	SetExtraAttrs(DictAttr)

	Block() *Block
	ParentOp() Op
	NextOp() Op
	PrevOp() Op
	Mark() *uint32

	base() *Operation
}

// Operation is the part that all ops share. It is filled in by [Init], [NewOp]
// or [Clone], and must not be copied afterwards.
type Operation struct {
	info       *OpInfo
	self       Op
	block      *Block
	prev, next *Operation
	loc        Location
	uses       []Use
	results    []Value
	extra      DictAttr
	written    attrSet // which optional attribute fields were given explicitly
	ahead      int32   // where a later op of its kind is, for [LookAhead]
	order      uint32  // position in block, while block.ordered
	mark       uint32

	// Room for the usual counts, so that most ops are one allocation.
	usualUses   [2]Use
	usualResult [1]Value
}

func (o *Operation) base() *Operation { return o }

// Info returns the description that all ops of this kind share.
func (o *Operation) Info() *OpInfo { return o.info }

// OpName returns the name with its dialect, such as "mhlo.add".
func (o *Operation) OpName() string { return o.info.name }

// Loc returns where the op came from, or nil.
func (o *Operation) Loc() Location { return o.loc }

// SetLoc changes where the op is said to come from.
func (o *Operation) SetLoc(loc Location) { o.loc = loc }

// NumOperands returns the number of operands in all fields together.
func (o *Operation) NumOperands() int { return len(o.uses) }

// OperandAt returns operand i, counting through the fields in order.
func (o *Operation) OperandAt(i int) *Value { return o.uses[i].value }

// UseAt returns the use that is operand i.
func (o *Operation) UseAt(i int) *Use { return &o.uses[i] }

// AllOperands returns a new slice of the operands.
func (o *Operation) AllOperands() []*Value {
	operands := make([]*Value, len(o.uses))
	for i := range o.uses {
		operands[i] = o.uses[i].value
	}
	return operands
}

// NumResults returns the number of results in all fields together. It is 0 in an
// Infer method that is asked for the types of an op which has none yet.
func (o *Operation) NumResults() int { return len(o.results) }

// ResultAt returns result i, counting through the fields in order.
func (o *Operation) ResultAt(i int) *Value { return &o.results[i] }

// AllResults returns a new slice of the results.
func (o *Operation) AllResults() []*Value {
	results := make([]*Value, len(o.results))
	for i := range o.results {
		results[i] = &o.results[i]
	}
	return results
}

// AllRegions returns the regions in all fields together.
func (o *Operation) AllRegions() []*Region { return gather[Region](o, o.info.regions) }

// AllSuccessors returns the blocks that a terminator may branch to.
func (o *Operation) AllSuccessors() []*Block { return gather[Block](o, o.info.successors) }

// Block returns the block that holds the op, or nil.
func (o *Operation) Block() *Block { return o.block }

// ParentOp returns the op whose region holds this one, or nil.
func (o *Operation) ParentOp() Op {
	if o.block == nil {
		return nil
	}
	return o.block.ParentOp()
}

// NextOp returns the op after this one in its block, or nil.
func (o *Operation) NextOp() Op {
	preempt.Point()
	return o.next.op()
}

// PrevOp returns the op before this one in its block, or nil.
func (o *Operation) PrevOp() Op {
	preempt.Point()
	return o.prev.op()
}

// Mark returns a word that a traversal may use in place of a map keyed by op. It
// is zero when nobody uses it; the rewrite driver uses it while it runs.
func (o *Operation) Mark() *uint32 { return &o.mark }

// op returns the op that a link leads to, or nil.
func (o *Operation) op() Op {
	if o == nil {
		return nil
	}
	o.lookAhead()
	return o.self
}

// Unused reports whether none of op's results has a use.
func Unused(op Op) bool {
	results := op.base().results
	for i := range results {
		if !results[i].Unused() {
			return false
		}
	}
	return true
}

// IsPure reports whether running op has no effect but its results: it is [Pure],
// or [PureIfRegionsAre] and they are.
func IsPure(op Op) bool {
	if !op.Info().Has(PureIfRegionsAre) {
		return op.Info().Has(Pure)
	}
	for _, region := range op.AllRegions() {
		for _, block := range region.blocks {
			for inner := range block.Ops() {
				if !inner.Info().Has(Terminator) && !IsPure(inner) {
					return false
				}
			}
		}
	}
	return true
}

// Enclosing returns the nearest op of type T that contains op.
func Enclosing[T Op](op Op) (T, bool) {
	for op = op.ParentOp(); op != nil; op = op.ParentOp() {
		if found, ok := op.(T); ok {
			return found, true
		}
	}
	var none T
	return none, false
}

// Walk yields op and every op inside it, each before its contents. The loop may
// erase or move the op that it is given, whose contents are then passed over.
func Walk(op Op) iter.Seq[Op] {
	return func(yield func(Op) bool) { op.base().walk(yield) }
}

func (o *Operation) walk(yield func(Op) bool) bool {
	block := o.block
	if !yield(o.op()) {
		return false
	}
	if o.block != block {
		return true
	}
	for _, f := range o.info.regions {
		for _, region := range items[Region](o, f) {
			if !region.walk(yield) {
				return false
			}
		}
	}
	return true
}

func (r *Region) walk(yield func(Op) bool) bool {
	for _, block := range r.blocks {
		for o := block.first; o != nil; {
			next := o.next
			preempt.Point()
			if !o.walk(yield) {
				return false
			}
			o = next
		}
	}
	return true
}

// indexIn returns the position of an element of s from its address.
func indexIn[T any](s []T, element *T) int {
	return int((uintptr(unsafe.Pointer(element)) - uintptr(unsafe.Pointer(&s[0]))) / unsafe.Sizeof(*element))
}
