package executor

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
)

// segmentOp stands for a run of ops that need shapes or values which only the run
// will tell. They are a program of their own, compiled for each that it meets.
type segmentOp struct {
	ir.Operation
	Operands []*ir.Value
	Results  []*ir.Value `ir:"result"`
	program  *Program
}

// It is not pure, or segments with the same operands would pass for equal.
var _ = ir.Define[segmentOp]("executor.segment", ir.ExplicitTypes)

func (op *segmentOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return op.program.evaluate(env.Context(), in)
}

// postpone puts off the ops of fn that a conversion left, if more will be known
// about all of them at run time. Otherwise it returns the conversion's error.
func (s settings) postpone(fn *ir.FuncOp, left *rewrite.ConversionError) error {
	awaited := map[ir.Op][]*ir.Value{}
	for _, kind := range left.Kinds {
		for _, illegal := range kind.Ops {
			switch op := illegal.Op; {
			case !fn.Body.Contains(op.Block()), op.Info().Dialect() == "executor": // our own, in the body of a loop
			case len(illegal.Declined) == 0:
				return left
			case op.ParentOp() != fn: // a region is compiled when it runs
			case len(illegal.Awaited) == 0 && !ir.HasDynamicInputs(op) && !takesOpaque(op, ir.HasDynamicInputs):
				return left
			default:
				awaited[op] = illegal.Awaited
			}
		}
	}
	return s.segment(fn, awaited)
}

func isDynamic(v *ir.Value) bool { return v.Type().IsTensor() && !v.Type().Static() }

// segment replaces by segments the ops that cannot run until shapes or the awaited
// values are known, and those that would have native code then. A segment's first
// op has all it was waiting for once the segment is specialized, so this ends.
func (s settings) segment(fn *ir.FuncOp, awaited map[ir.Op][]*ir.Value) error {
	var run []ir.Op // from the first op that waits
	waiting := 0    // how many of them reach to the last one that does
	flush := func() error {
		ops := run[:waiting]
		run, waiting = nil, 0
		if len(ops) == 0 {
			return nil
		}
		return s.replaceBySegment(ops, awaited)
	}
	for op := range fn.Body.Entry().Ops() {
		_, evaluates := op.(ir.Evaluator)
		_, constant := op.(ir.Constant)
		_, left := awaited[op]
		fusible := op.Info().Dialect() == "mhlo" && op.Info().Has(ir.Pure)
		switch {
		case constant && !left:
		case len(run) > 0 && !op.Info().Has(ir.Terminator) && takesOpaque(op, func(maker ir.Op) bool { return !ir.IsBefore(maker, run[0]) }):
			// A list can become a buffer only if all its ops are lowered together.
			run = append(run, op)
			waiting = len(run)
		case op.Info().Has(ir.Terminator), evaluates && !fusible && slices.ContainsFunc(op.AllResults(), isDynamic):
			// The ops after one that decides shapes are compiled apart from those before it.
			if err := flush(); err != nil {
				return err
			}
		case left || (!evaluates || fusible && s.backend != nil || hasStaticState(op)) && ir.HasDynamicInputs(op):
			run = append(run, op)
			waiting = len(run)
		case len(run) > 0:
			run = append(run, op)
		}
	}
	return nil
}

// takesOpaque reports whether op uses a tensor without a dtype, such as a list, whose maker is wanted.
func takesOpaque(op ir.Op, wanted func(maker ir.Op) bool) bool {
	return slices.ContainsFunc(ir.Inputs(op), func(v *ir.Value) bool {
		return v.Type().IsTensor() && v.Type().DType() == tensor.Invalid && v.Def() != nil && wanted(v.Def())
	})
}

func (s settings) replaceBySegment(ops []ir.Op, awaited map[ir.Op][]*ir.Value) error {
	inside := map[ir.Op]bool{}
	for _, op := range ops {
		for inner := range ir.Walk(op) {
			inside[inner] = true
		}
	}
	var in, out []*ir.Value
	needed, met := map[*ir.Value]bool{}, map[*ir.Value]bool{}
	for _, op := range ops {
		for _, v := range ir.Inputs(op) {
			if _, constant := ir.DenseValue(v); !constant && !met[v] && !inside[v.Def()] {
				in, met[v] = append(in, v), true
			}
		}
		for _, v := range op.AllResults() {
			for use := range v.Uses() {
				if !inside[use.User()] {
					out = append(out, v)
					break
				}
			}
		}
		for _, v := range awaited[op] {
			needed[v] = true
		}
	}
	program, err := s.outline(ops[0], ops, in, out)
	if err != nil {
		return err
	}
	program.byValue = map[int]bool{}
	for i, v := range in {
		if needed[v] {
			program.byValue[i] = true
		}
	}

	b := builder.New(nil)
	b.SetAfter(ops[len(ops)-1])
	b.SetLoc(ops[0].Loc())
	segment := builder.Create(b, &segmentOp{Operands: in, program: program}, ir.TypesOf(out)...)
	for i, result := range segment.Results {
		out[i].ReplaceAllUsesWith(result)
	}
	for _, op := range ops {
		ir.Erase(op)
	}
	return b.Err()
}

// outline returns the program that computes out from in by copies of ops, which lie
// in the same module as near. Whatever else they use is a constant, and is copied too.
func (s settings) outline(near ir.Op, ops []ir.Op, in, out []*ir.Value) (*Program, error) {
	module, _ := ir.Enclosing[*ir.ModuleOp](near)
	b := builder.NewFunc(module.Top().UniqueName("outlined"))
	b.SetLoc(near.Loc())
	var copies ir.Mapping
	for _, v := range in {
		copies.Set(v, b.Arg(v.Type()))
	}
	copyOf := func(v *ir.Value) *ir.Value {
		if copies.Get(v) == v {
			b.Insert(ir.Clone(v.Def(), &copies))
		}
		return copies.Get(v)
	}
	for _, op := range ops {
		for _, v := range ir.Inputs(op) {
			copyOf(v)
		}
		b.Insert(ir.Clone(op, &copies))
	}
	results := make([]*ir.Value, len(out))
	for i, v := range out {
		results[i] = copyOf(v)
	}
	fn, err := b.Finish(results...)
	if err != nil {
		return nil, err
	}
	module.Top().Append(fn) // for its callees to be found
	defer ir.Erase(fn)
	return compile(fn, s)
}
