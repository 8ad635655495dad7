package rewrite

import (
	"context"

	"github.com/tfir/tfir/ir"
)

var _ = Register(CSE(), "merge equal ops and remove dead ones")

// CSE returns the pass "cse". It replaces an op by an [ir.Equivalent] one that
// always runs before it, if both are pure, or only read with no write between
// them in one block. It also removes the dead ops that it meets.
func CSE() Pass {
	return NewPass("cse", func(ctx context.Context, root ir.Op) error {
		return (&cse{ctx: ctx}).regions(root)
	})
}

type cse struct {
	ctx       context.Context
	available opTable
	writes    int // how many ops that write have been passed
	visits    int
}

func (c *cse) regions(op ir.Op) error {
	for _, region := range op.AllRegions() {
		outer := len(c.available.entries)
		for i, block := range region.Blocks() {
			dominating := len(c.available.entries)
			if err := c.block(block); err != nil {
				return err
			}
			if i > 0 { // only the entry block is sure to run before the others
				c.available.truncate(dominating)
			}
		}
		c.available.truncate(outer)
	}
	return nil
}

func (c *cse) block(block *ir.Block) error {
	for op := range block.Ops() {
		if c.visits%visitsPerPoll == 0 && c.ctx.Err() != nil {
			return c.ctx.Err()
		}
		c.visits++
		if len(op.AllRegions()) > 0 {
			inner := c
			if mayBeIsolated(op) {
				inner = &cse{ctx: c.ctx}
			}
			if err := inner.regions(op); err != nil {
				return err
			}
		}
		switch effects := ir.EffectsOf(op); {
		case op.Info().Has(ir.Terminator):
		case effects&ir.Writes != 0:
			c.writes++
		case ir.Unused(op):
			ir.Erase(op)
		case effects&ir.Allocates == 0:
			c.reuse(op, effects)
		}
	}
	return nil
}

func (c *cse) reuse(op ir.Op, effects ir.Effect) {
	hash := uint32(ir.Hash(op))
	twin := c.available.find(op, hash)
	if twin != nil && (effects == 0 || twin.op.Block() == op.Block() && twin.writes == c.writes) {
		merge(op, twin.op)
	} else {
		c.available.add(tableEntry{op: op, hash: hash, writes: c.writes})
	}
}

// merge replaces op by its equivalent twin.
func merge(op, twin ir.Op) {
	for i := range op.NumResults() {
		op.ResultAt(i).ReplaceAllUsesWith(twin.ResultAt(i))
	}
	ir.Erase(op)
}
