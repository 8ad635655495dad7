package passes

import (
	"github.com/tfir/tfir/internal/ordered"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf"
)

// passage is where the values of some webs are passed on.
type passage struct {
	members  ordered.Set[*ir.Value]
	carriers ordered.Set[ir.Op]
}

// passageOf is for webs that have no arguments among their origins.
func passageOf(webs []*web) *passage {
	p := &passage{}
	for _, w := range webs {
		for _, v := range w.values {
			p.members.Add(v)
		}
		for _, op := range w.carriers {
			p.carriers.Add(op)
		}
	}
	return p
}

func (p *passage) has(v *ir.Value) bool { return p.members.Has(v) }

// copiesOne reports whether one of a passage's ops has room for just one value.
func copiesOne(op ir.Op) bool { return is[*tf.IdentityOp](op) || is[*tf.CastOp](op) }

// remove takes the webs' values out of all that passes them on. Nothing else may use them.
func (p *passage) remove(rw *rewrite.Rewriter) error {
	nothing := ir.Placeholder(ir.TensorOf(tf.Resource()))
	p.members.Add(nothing)
	forget := func(values []*ir.Value) positions {
		dropped := positionsOf(values, p.has)
		for i := range dropped {
			values[i].ReplaceAllUsesWith(nothing)
		}
		return dropped
	}
	for op := range p.carriers.All() {
		ir.LookAhead(op)
		for _, region := range op.AllRegions() {
			dropArgs(region.Entry(), forget(region.Entry().Args()))
		}
		results := forget(op.AllResults())
		var err error
		switch dropped := positionsOf(op.AllOperands(), p.has); {
		case is[*ir.FuncOp](op):
		case op.Info().Has(ir.Terminator):
			err = refitYield(rw, op.Block(), dropped)
		case copiesOne(op), is[*tf.IdentityNOp](op) && len(dropped) == op.NumOperands():
			err = rw.Erase(op)
		default:
			_, err = refit(rw, op, without(op.AllOperands(), dropped), results)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// accompany passes a value of type t along with each of the webs' values, after all the
// others, and adds those to companions. It asks companionOf for that of any value.
// The caller must update the signatures of the webs' functions.
func (p *passage) accompany(rw *rewrite.Rewriter, t *ir.Type, companions *ordered.Map[*ir.Value, *ir.Value], companionOf func(*ir.Value) *ir.Value) error {
	var pending []*ir.Use // each has a member, in the place of its companion
	for op := range p.carriers.All() {
		ir.LookAhead(op)
		for _, region := range op.AllRegions() {
			for _, arg := range region.Entry().Args() {
				if p.has(arg) {
					companions.Set(arg, rw.AddArg(region.Entry(), t))
				}
			}
		}
		if is[*ir.FuncOp](op) {
			continue
		}
		if copiesOne(op) {
			rw.ReplaceUses(op.ResultAt(0), op.OperandAt(0))
			if err := rw.Erase(op); err != nil {
				return err
			}
			continue
		}
		operands, results := op.AllOperands(), op.AllResults()
		n := len(operands)
		for _, v := range operands[:n] {
			if p.has(v) {
				operands = append(operands, v)
			}
		}
		var more []*ir.Type
		for range positionsOf(results, p.has) {
			more = append(more, t)
		}
		wider, err := refit(rw, op, operands, nil, more...)
		if err != nil {
			return err
		}
		for i := n; i < len(operands); i++ {
			pending = append(pending, wider.UseAt(i))
		}
		next := len(results)
		for i, old := range results {
			if v := wider.ResultAt(i); p.has(old) {
				p.members.Add(v)
				companions.Set(v, wider.ResultAt(next))
				next++
			}
		}
	}
	for _, use := range pending {
		use.Set(companionOf(use.Value()))
	}
	return nil
}
