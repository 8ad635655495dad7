package ir

import (
	"iter"

	"github.com/tfir/tfir/internal/preempt"
	"github.com/tfir/tfir/tensor"
)

// Value is an op's result or a block's argument. It is defined once, and knows
// its uses.
type Value struct {
	typ      *Type
	op       *Operation // nil for a block argument
	block    *Block     // nil for a result
	firstUse *Use
	index    int
}

// Use is one operand of one op.
type Use struct {
	value *Value
	field **Value // where in the op's struct the operand is
	user  *Operation
	next  *Use
	prev  **Use // the link that points here
}

// invalidType is what a missing value has, so that graph building can go on to
// report its first error.
var invalidType = Unranked(tensor.Invalid)

// Placeholder returns a value that nothing defines. It stands in for one that is
// not yet known, until [Value.ReplaceAllUsesWith].
func Placeholder(typ *Type) *Value { return &Value{typ: typ} }

// Type returns the value's type. A nil value has an unranked tensor type with
// dtype [tensor.Invalid].
func (v *Value) Type() *Type {
	if v == nil {
		return invalidType
	}
	return v.typ
}

// SetType changes the type. The caller keeps the value's users valid.
func (v *Value) SetType(typ *Type) { v.typ = typ }

// Def returns the op whose result v is, or nil for a block argument.
func (v *Value) Def() Op {
	if v == nil {
		return nil
	}
	return v.op.op()
}

// Block returns the block that has v as an argument or holds its defining op.
func (v *Value) Block() *Block {
	if v.op != nil {
		return v.op.block
	}
	return v.block
}

// Index returns v's position among its op's results or its block's arguments.
func (v *Value) Index() int { return v.index }

// Unused reports whether no op uses v.
func (v *Value) Unused() bool { return v.firstUse == nil }

// HasOneUse reports whether exactly one operand is v.
func (v *Value) HasOneUse() bool { return v.firstUse != nil && v.firstUse.next == nil }

// Uses yields the uses of v, in no particular order. The loop may change the
// use that it is given.
func (v *Value) Uses() iter.Seq[*Use] {
	return func(yield func(*Use) bool) {
		for u := v.firstUse; u != nil; {
			next := u.next
			preempt.Point()
			if !yield(u) {
				return
			}
			u = next
		}
	}
}

// ReplaceAllUsesWith makes every user of v use other. Patterns go through their
// rewriter instead, so that the driver sees the change.
func (v *Value) ReplaceAllUsesWith(other *Value) {
	for v != other && v.firstUse != nil {
		v.firstUse.Set(other)
	}
}

// TypesOf returns the type of each value.
func TypesOf(values []*Value) []*Type {
	types := make([]*Type, len(values))
	for i, v := range values {
		types[i] = v.Type()
	}
	return types
}

// User returns the op that has the operand.
func (u *Use) User() Op { return u.user.op() }

// Value returns the operand.
func (u *Use) Value() *Value { return u.value }

// Index returns the operand's position among all of the user's.
func (u *Use) Index() int { return indexIn(u.user.uses, u) }

// Set makes the user use v in this place.
func (u *Use) Set(v *Value) {
	u.unlink()
	*u.field = v
	u.link(v)
}

func (u *Use) link(v *Value) {
	u.value, u.next, u.prev = v, v.firstUse, &v.firstUse
	if u.next != nil {
		u.next.prev = &u.next
	}
	v.firstUse = u
}

func (u *Use) unlink() {
	if u.prev == nil {
		return
	}
	*u.prev = u.next
	if u.next != nil {
		u.next.prev = u.prev
	}
	u.next, u.prev = nil, nil
}
