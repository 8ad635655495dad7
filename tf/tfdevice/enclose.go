package tfdevice

import (
	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
)

// Enclose moves ops, in this order, into the body of a new op at b's insertion point, and
// returns that. wrap makes the literal of the op, which has the form of a [Scope]. Its
// results take the place of the values that are used outside it.
//
// The caller sees to it that those users come after the insertion point.
func Enclose[T ir.Op](b *builder.Builder, ops []ir.Op, wrap func(body *ir.Region) T) T {
	block, next := b.InsertionPoint()
	body := ir.NewRegion(ir.NewBlock())
	for _, op := range ops {
		if op == next {
			next = op.NextOp()
		}
		body.Entry().Append(op)
	}
	var escaping []*ir.Value
	var outside [][]*ir.Use
	for op := range body.Entry().Ops() {
		for _, v := range op.AllResults() {
			if uses := usesOutside(v, body); len(uses) > 0 {
				escaping, outside = append(escaping, v), append(outside, uses)
			}
		}
	}
	b.SetEnd(body.Entry())
	builder.Create(b, &ReturnOp{Operands: escaping})
	if b.SetEnd(block); next != nil {
		b.SetBefore(next)
	}
	scope := builder.Create(b, wrap(body))
	for i, result := range scope.AllResults() {
		for _, use := range outside[i] {
			use.Set(result)
		}
	}
	return scope
}

func usesOutside(v *ir.Value, region *ir.Region) (uses []*ir.Use) {
	for use := range v.Uses() {
		if !region.Contains(use.User().Block()) {
			uses = append(uses, use)
		}
	}
	return uses
}

// Dissolve undoes [Enclose]: the ops of the body take the place of the op.
func (op *Scope) Dissolve() {
	self, returned := op.Body.ParentOp(), op.Body.Entry().Last()
	for i, result := range op.Results {
		result.ReplaceAllUsesWith(returned.OperandAt(i))
	}
	for inner := range op.Body.Entry().Ops() {
		if inner != returned {
			op.Block().Insert(inner, self)
		}
	}
	ir.Erase(self)
}
