package executor

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/machine"
)

// load makes the plan's code executable, and follows the recipes of the constants that
// its steps read. It lets go of the other constants.
func (p *planner) load() error {
	if err := machine.Load(p.kernels.all...); err != nil {
		return err
	}
	read := p.slotsRead()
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
		if !read[n] {
			s.constant = nil
		} else if s.recipe != nil {
			s.constant = products[s.recipe.key].Tensor
		}
		s.recipe = nil
	}
	return nil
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

func (p *plan) slotsRead() []bool {
	read := make([]bool, len(p.slots))
	for _, n := range slotsOf(p.results) {
		read[n] = true
	}
	for _, s := range p.allSteps() {
		for _, n := range s.reads {
			read[n] = true
		}
	}
	return read
}
