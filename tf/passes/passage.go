package passes

import (
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf"
)

// passage is where the values of some webs are passed on.
type passage struct {
	members map[*ir.Value]bool
	blocks  []*ir.Block // that have members as arguments
	ops     []ir.Op     // that pass members on, or yield ones that were passed to them
}

// passageOf is for webs that have no arguments among their origins.
func passageOf(webs []*web) passage {
	values := 0
	for _, w := range webs {
		values += len(w.values)
	}
	p := passage{members: make(map[*ir.Value]bool, values)}
	blocks, ops := map[*ir.Block]bool{}, make(map[ir.Op]bool, values)
	addOp := func(op ir.Op) {
		if !ops[op] {
			ops[op], p.ops = true, append(p.ops, op)
		}
	}
	for _, w := range webs {
		origins := w.origins // which are in the order of the values
		for _, use := range w.handed {
			addOp(use.User())
		}
		for _, v := range w.values {
			switch p.members[v] = true; {
			case len(origins) > 0 && origins[0] == v:
				origins = origins[1:]
			case v.Def() != nil:
				addOp(v.Def())
			case !blocks[v.Block()]:
				blocks[v.Block()], p.blocks = true, append(p.blocks, v.Block())
			}
		}
	}
	return p
}

func (p passage) has(v *ir.Value) bool { return p.members[v] }

// copiesOne reports whether one of a passage's ops has room for just one value.
func copiesOne(op ir.Op) bool { return is[*tf.IdentityOp](op) || is[*tf.CastOp](op) }

// remove takes the webs' values out of all that passes them on. Nothing else may use them.
func (p passage) remove(rw *rewrite.Rewriter) error {
	nothing := ir.Placeholder(ir.TensorOf(tf.Resource()))
	p.members[nothing] = true
	for _, op := range p.ops {
		for i := range op.NumOperands() {
			if p.has(op.OperandAt(i)) {
				op.UseAt(i).Set(nothing)
			}
		}
	}
	for _, block := range p.blocks {
		dropArgs(block, positionsOf(block.Args(), p.has))
	}
	for _, op := range p.ops {
		var err error
		switch dropped := positionsOf(op.AllOperands(), p.has); {
		case op.Info().Has(ir.Terminator):
			err = refitYield(rw, op.Block(), dropped)
		case copiesOne(op), is[*tf.IdentityNOp](op) && len(dropped) == op.NumOperands():
			err = rw.Erase(op)
		default:
			_, err = refit(rw, op, without(op.AllOperands(), dropped), positionsOf(op.AllResults(), p.has))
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
func (p passage) accompany(rw *rewrite.Rewriter, t *ir.Type, companions map[*ir.Value]*ir.Value, companionOf func(*ir.Value) *ir.Value) error {
	for _, block := range p.blocks {
		for _, arg := range block.Args() {
			if p.has(arg) {
				companions[arg] = rw.AddArg(block, t)
			}
		}
	}
	var pending []*ir.Use // each has a member, in the place of its companion
	for _, op := range p.ops {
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
				p.members[v], companions[v] = true, wider.ResultAt(next)
				next++
			}
		}
	}
	for _, use := range pending {
		use.Set(companionOf(use.Value()))
	}
	return nil
}
