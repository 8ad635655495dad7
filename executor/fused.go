package executor

import (
	"context"
	"fmt"
	"slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/executor/internal/fuse"
	"github.com/tfir/tfir/internal/piecewise"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
)

// kernelOp holds the ops that run as one step of native code.
type kernelOp struct {
	ir.Operation
	Body    *ir.Region
	Results []*ir.Value `ir:"result"`
}

var _ = ir.Define[kernelOp]("executor.kernel", ir.ExplicitTypes|ir.PureIfRegionsAre)

// Fused returns the function as it runs on arguments of the given static types, in a
// module of its own. The ops of each native step are in the region of an
// "executor.kernel", an op that several steps compute being in each. Ops that wait for
// shapes which depend on data are left as they are. The result is to be looked at, not run.
func (p *Program) Fused(ctx context.Context, args ...*ir.Type) (*ir.FuncOp, error) {
	p.vault.surrender()
	fn, module := copyFunc(p.fn)
	if err := ir.MatchTypes("argument", fn.Args(), args); err != nil {
		return nil, err
	}
	for i, param := range fn.Args() {
		if param.SetType(args[i]); isDynamic(param) {
			return nil, fmt.Errorf("the shape of argument %d, %v, must be known", i, args[i])
		}
	}
	fn.UpdateType()
	s := p.settings
	s.footprint = &footprint{budget: s.budget}
	defer s.footprint.release()
	if err := append(s.preparation(fn), s.optimization(fn)...).Run(ctx, module); err != nil {
		return nil, err
	}
	body := fn.Body.Entry()
	if p.backend != nil {
		groupKernels(body)
	}
	for op := range body.Ops() {
		switch op := op.(type) {
		case *segmentOp:
			for i, v := range copyBody(op.program.fn, op.Operands, op) {
				op.Results[i].ReplaceAllUsesWith(v)
			}
			ir.Erase(op)
		case *mhlo.WhileOp, *mhlo.IfOp, *mhlo.CaseOp:
			if err := p.fuseRegions(ctx, op); err != nil {
				return nil, err
			}
		}
	}
	fn.UpdateType()
	return fn, nil
}

// groupKernels moves the ops of each native step into a kernelOp.
func groupKernels(block *ir.Block) {
	steps, stored := fuse.Steps(block), map[ir.Op]bool{}
	for _, step := range steps {
		stored[step.Op] = true
	}
	b := builder.New(nil)
	for _, step := range slices.Backward(steps) {
		if step.Kernels == nil {
			continue
		}
		var copies ir.Mapping
		var compute func(op ir.Op) // as deep as a kernel is long
		compute = func(op ir.Op) {
			for _, v := range ir.Inputs(op) {
				if def := v.Def(); def != nil && !stored[def] && !fuse.IsConstant(def) && copies.Get(v) == v {
					compute(def)
				}
			}
			b.Insert(ir.Clone(op, &copies))
		}
		result := step.Op.ResultAt(0)
		b.SetBefore(step.Op)
		b.SetLoc(step.Op.Loc())
		body := b.Region(nil, func([]*ir.Value) {
			compute(step.Op)
			builder.Create(b, &mhlo.ReturnOp{Operands: []*ir.Value{copies.Get(result)}})
		})
		result.ReplaceAllUsesWith(builder.Create(b, &kernelOp{Body: body}, result.Type()).Results[0])
	}
	eraseDead(block)
}

func eraseDead(block *ir.Block) {
	for _, op := range slices.Backward(piecewise.Collect(block.Ops())) {
		if op != block.Last() && ir.IsDead(op) {
			ir.Erase(op)
		}
	}
}

// fuseRegions gives each region of a loop or a branch the ops of its own program, if its shapes are known.
func (s settings) fuseRegions(ctx context.Context, op ir.Op) error {
	r, err := newRegions(op, s)
	if err != nil {
		return err
	}
	for region, program := range r.programs {
		block := region.Entry()
		args := append(slices.Clip(block.Args()), r.captures...)
		if slices.ContainsFunc(args, isDynamic) {
			continue
		}
		fn, err := program.Fused(ctx, ir.TypesOf(args)...)
		if err != nil {
			continue // as in a run, where it is an error only if the region is reached
		}
		old, end := piecewise.Collect(block.Ops()), block.Last()
		for i, v := range copyBody(fn, args, end) {
			end.UseAt(i).Set(v)
		}
		for _, inner := range old[:len(old)-1] {
			ir.Erase(inner)
		}
	}
	return nil
}

// copyBody puts copies of fn's ops before next, and returns what fn would.
func copyBody(fn *ir.FuncOp, args []*ir.Value, next ir.Op) (results []*ir.Value) {
	var copies ir.Mapping
	for i, param := range fn.Args() {
		copies.Set(param, args[i])
	}
	body := fn.Body.Entry()
	for op := body.First(); op != body.Last(); op = op.NextOp() {
		next.Block().Insert(ir.Clone(op, &copies), next)
	}
	for _, v := range body.Last().AllOperands() {
		results = append(results, copies.Get(v))
	}
	return results
}
