package executor

import (
	"context"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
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
	if padding := op.program.padding; padding != nil {
		if rows := padding.rowsFor(in); rows > 0 {
			if out, err := op.program.evaluatePadded(env, in, rows); err == nil { // else the message should have the true shapes
				return out, nil
			}
		}
	}
	return op.program.evaluate(env, in)
}

// Workspace implements [ir.Workspacer]: the program counts its own memory.
func (*segmentOp) Workspace([]*tensor.Tensor) int64 { return 0 }

// postpone puts off the ops of fn that a conversion left, if more will be known
// about all of them at run time. Otherwise it returns the conversion's error.
func (s settings) postpone(ctx context.Context, fn *ir.FuncOp, left *rewrite.ConversionError) error {
	awaited := map[ir.Op][]int{} // the numbers of the operands whose values an op awaits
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
				awaited[op] = operandNumbers(op, illegal.Awaited)
			}
		}
	}
	// Equal ops cannot be merged once they are in different segments.
	if err := rewrite.CSE().Run(ctx, fn); err != nil {
		return err
	}
	return s.segment(fn, awaited)
}

func operandNumbers(op ir.Op, values []*ir.Value) (numbers []int) {
	for i, v := range op.AllOperands() {
		if slices.Contains(values, v) {
			numbers = append(numbers, i)
		}
	}
	return numbers
}

func isDynamic(v *ir.Value) bool { return v.Type().IsTensor() && !v.Type().Static() }

// segment replaces by segments the ops that cannot run until shapes or the awaited
// values are known, and those that would have native code then. A segment's first
// op has all it was waiting for once the segment is specialized, so this ends.
func (s settings) segment(fn *ir.FuncOp, awaited map[ir.Op][]int) error {
	r := &waitingRun{settings: s, awaited: awaited, waits: map[ir.Op]bool{}, sizes: map[*ir.Value]bool{}}
	for op := range fn.Body.Entry().Ops() {
		_, evaluates := op.(ir.Evaluator)
		_, constant := op.(ir.Constant)
		_, left := awaited[op]
		fusible := op.Info().Dialect() == "mhlo" && op.Info().Has(ir.Pure)
		lowered := evaluates && (len(op.AllRegions()) > 0 && !hasStaticState(op) || ir.EffectsOf(op)&ir.Reads != 0) // whatever its lists become
		r.noteSizes(op)
		switch {
		case constant && !left:
		case len(r.ops) > 0 && !op.Info().Has(ir.Terminator) && !lowered && takesOpaque(op, func(maker ir.Op) bool { return !ir.IsBefore(maker, r.ops[0]) }):
			// A list can become a buffer only if all its ops are lowered together.
			r.ops, r.waits[op], r.indivisible = append(r.ops, op), true, true
		case op.Info().Has(ir.Terminator), evaluates && !fusible && slices.ContainsFunc(op.AllResults(), isDynamic):
			// The ops after one that decides shapes are compiled apart from those before it.
			if err := r.flush(); err != nil {
				return err
			}
		case left || (!evaluates || fusible && s.backend != nil || hasStaticState(op)) && ir.HasDynamicInputs(op):
			r.ops, r.waits[op] = append(r.ops, op), true
		case len(r.ops) > 0:
			r.ops = append(r.ops, op)
		}
	}
	return nil
}

// takesOpaque reports whether op uses a tensor without a dtype, such as a list, whose maker is wanted.
func takesOpaque(op ir.Op, wanted func(maker ir.Op) bool) bool {
	return slices.ContainsFunc(ir.Inputs(op), func(v *ir.Value) bool { return lacksDType(v) && v.Def() != nil && wanted(v.Def()) })
}

func lacksDType(v *ir.Value) bool { return v.Type().IsTensor() && v.Type().DType() == tensor.Invalid }

// waitingRun is consecutive ops, from one that waits for shapes or values.
type waitingRun struct {
	settings
	ops         []ir.Op
	waits       map[ir.Op]bool
	awaited     map[ir.Op][]int
	sizes       map[*ir.Value]bool
	indivisible bool
}

// flush replaces the ops by segments, and empties the run.
func (r *waitingRun) flush() error {
	ops := r.trim(r.ops)
	parts := [][]ir.Op{ops}
	if len(ops) > 0 && !r.indivisible {
		parts = r.partition(ops)
		next := ops[len(ops)-1].NextOp()
		for _, part := range parts {
			for _, op := range part {
				next.Block().Insert(op, next)
			}
		}
	}
	r.ops, r.indivisible = nil, false
	for _, part := range parts {
		if err := r.replaceBySegment(r.trim(part)); err != nil {
			return err
		}
	}
	return nil
}

// trim returns the ops from the first that waits to the last.
func (r *waitingRun) trim(ops []ir.Op) []ir.Op {
	for len(ops) > 0 && !r.waits[ops[0]] {
		ops = ops[1:]
	}
	for len(ops) > 0 && !r.waits[ops[len(ops)-1]] {
		ops = ops[:len(ops)-1]
	}
	return ops
}

// noteSizes finds the few integers that are computed from shapes alone. They would fold in
// one segment, so a later one is compiled for their values.
func (r *waitingRun) noteSizes(op ir.Op) {
	isData := func(v *ir.Value) bool {
		_, constant := ir.DenseValue(v)
		return !constant && !r.sizes[v]
	}
	isSize := func(v *ir.Value) bool { return r.sizes[v] }
	isDerived := func(op ir.Op) bool {
		return slices.ContainsFunc(ir.Inputs(op), isSize) && !slices.ContainsFunc(ir.Inputs(op), isData)
	}
	if r.measures(op) || len(r.sizes) > 0 && op.Info().Has(ir.Pure) && len(r.awaited[op]) == 0 && isDerived(op) {
		for _, v := range op.AllResults() {
			r.sizes[v] = v.Type().IsTensor() && v.Type().DType().IsInteger() && !isSpread(op)
		}
	}
}

// isSpread reports whether op makes a tensor of the shape that an operand holds.
func isSpread(op ir.Op) bool {
	switch op.(type) {
	case *mhlo.DynamicBroadcastInDimOp, *mhlo.DynamicIotaOp:
		return true
	}
	return false
}

func (r *waitingRun) replaceBySegment(ops []ir.Op) error {
	if len(ops) == 0 {
		return nil
	}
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
			if _, constant := ir.DenseValue(v); !constant && !met[v] && (v.Def() == nil || !inside[v.Def()]) {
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
		for _, i := range r.awaited[op] {
			needed[op.OperandAt(i)] = true
		}
	}
	program, err := r.outline(ops[0], ops, in, out)
	if err != nil {
		return err
	}
	for i, v := range in {
		if needed[v] || r.sizes[v] {
			program.keys[i] = byValue
		}
	}
	if slices.ContainsFunc(ops, func(op ir.Op) bool { return !r.isRepeatable(op) }) {
		program.padding = r.paddingFor(program.fn)
	} else {
		program.trial, program.unfused = newTrial(program, len(ops)), true
	}

	b := builder.New(nil)
	b.SetAfter(ops[len(ops)-1])
	b.SetLoc(ops[0].Loc())
	segment := builder.Create(b, &segmentOp{Operands: in, program: program}, ir.TypesOf(out)...)
	for i, result := range segment.Results {
		out[i].ReplaceAllUsesWith(result)
		r.sizes[result] = r.sizes[out[i]]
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
