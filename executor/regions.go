package executor

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// regions runs the regions of one op, such as a loop's, as programs of their own.
type regions struct {
	captures []*ir.Value // a program takes these after its region's arguments
	programs map[*ir.Region]*Program
}

// newRegions returns nil for an op that has none.
func newRegions(op ir.Op, s settings) (*regions, error) {
	if len(op.AllRegions()) == 0 {
		return nil, nil
	}
	r := &regions{programs: map[*ir.Region]*Program{}}
	r.captures = variableCaptures(op)
	for _, region := range op.AllRegions() {
		if len(region.Blocks()) != 1 {
			continue
		}
		program, err := s.outlineRegion(region, r.captures)
		if err != nil {
			return nil, err
		}
		if _, loops := op.(*mhlo.WhileOp); loops {
			program.cache.capacity = maxLoopPlans
		}
		program.generalize()
		r.programs[region] = program
	}
	return r, nil
}

// variableCaptures returns what op's regions use from outside, but for constants.
func variableCaptures(op ir.Op) []*ir.Value {
	return slices.DeleteFunc(ir.Captures(op), func(v *ir.Value) bool {
		_, constant := ir.DenseValue(v)
		return constant
	})
}

// outlineRegion returns the program of a region with one block. It takes the block's
// arguments and then captures.
func (s settings) outlineRegion(region *ir.Region, captures []*ir.Value) (*Program, error) {
	block, ops := region.Entry(), []ir.Op(nil)
	for op := block.First(); op != block.Last(); op = op.NextOp() {
		ops = append(ops, op)
	}
	return s.outline(region.ParentOp(), ops, append(slices.Clip(block.Args()), captures...), block.Last().AllOperands())
}

// RunRegion implements [ir.RegionRunner].
func (r *regions) RunRegion(env *ir.Env, region *ir.Region, args []*tensor.Tensor) ([]*tensor.Tensor, error) {
	program, ok := r.programs[region]
	if !ok {
		return env.Nested(nil).Run(region, args...)
	}
	return program.evaluate(env, r.withCaptures(env, args))
}

func (r *regions) withCaptures(env *ir.Env, args []*tensor.Tensor) []*tensor.Tensor {
	args = slices.Clip(args)
	for _, v := range r.captures {
		t, _ := env.Value(v)
		args = append(args, t)
	}
	return args
}
