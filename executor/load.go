package executor

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/machine"
	"github.com/tfir/tfir/internal/bulk"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// load makes the plan's code executable, and follows the recipes of the constants that
// its steps read. It lets go of the other constants.
func (p *planner) load() error {
	if err := machine.Load(p.kernels.all...); err != nil {
		return err
	}
	read, seen := p.slotsRead()
	var recipes []*recipe
	for n, s := range p.slots {
		if read[n] && s.recipe != nil {
			recipes = append(recipes, s.recipe)
		} else if read[n] {
			p.vault.pin(s.constant)
		}
	}
	if slices.ContainsFunc(p.steps, step.evaluates) { // an Eval may find constants in regions and callees
		p.vault.seal()
	}
	products, err := p.followAll(recipes)
	if err != nil {
		return err
	}
	p.keeps = keeps{p.vault, products}
	for n := range p.slots {
		s := &p.slots[n]
		switch {
		case !read[n]:
			s.constant = nil
		case s.recipe != nil && seen[n]:
			if s.constant, err = p.asTensor(products[s.recipe.key], s.recipe.typ); err != nil {
				return err
			}
		case s.recipe != nil:
			s.constant = products[s.recipe.key].Tensor
		}
		s.recipe = nil
	}
	return nil
}

// asTensor returns a copy of a product that has a type, and may outlive the plan.
func (p *planner) asTensor(made *product, typ *ir.Type) (*tensor.Tensor, error) {
	if err := p.holdConstant(int64(sizeOf(typ))); err != nil {
		return nil, err
	}
	t, err := bulk.Zeros(p.ctx, typ.DType(), typ.Dims())
	if err != nil {
		return nil, err
	}
	return t, bulk.Copy(p.ctx, t.Bytes(), made.Bytes()[:sizeOf(typ)])
}

// keeps is what a plan must keep reachable, for the sake of its constants' memory.
type keeps struct {
	originals *Vault
	products  map[derivation]*product
}

func (s step) evaluates() bool {
	_, ok := s.action.(*evaluation)
	return ok
}

// slotsRead tells which slots a run reads, and which of those it may see as tensors and not just by address.
func (p *plan) slotsRead() (read, seen []bool) {
	read, seen = make([]bool, len(p.slots)), make([]bool, len(p.slots))
	for _, n := range slotsOf(p.results) {
		read[n], seen[n] = true, true
	}
	for _, s := range p.allSteps() {
		_, byAddress := s.action.(movable)
		for _, n := range s.reads {
			read[n], seen[n] = true, seen[n] || !byAddress
		}
	}
	return read, seen
}
