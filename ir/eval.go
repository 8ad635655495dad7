package ir

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/preempt"
	"github.com/tfir/tfir/tensor"
)

// Evaluator is an op that can compute its results. That is the op's meaning: it
// folds constants, runs wherever there is no native kernel, and judges those.
type Evaluator interface {
	Op
	// Eval returns the results for the operands in. It takes shapes from in, which
	// fit together as Infer requires. It must not change in, nor keep it after
	// returning, but a result may share an operand's elements.
	//
	// A tuple is a vector of dtype [tensor.Tuple], and a token an empty one.
	Eval(env *Env, in []*tensor.Tensor) ([]*tensor.Tensor, error)
}

// Brancher is a terminator that continues in another block.
type Brancher interface {
	Op
	// Branch returns the block to run next and its arguments, given the operands.
	Branch(in []*tensor.Tensor) (*Block, []*tensor.Tensor)
}

// RegionRunner runs regions on behalf of an [Env], faster than it would itself.
type RegionRunner interface {
	// RunRegion is [Env.Run]. The region's captures are found with [Env.Value].
	RunRegion(env *Env, region *Region, args []*tensor.Tensor) ([]*tensor.Tensor, error)
}

// Lender has memory that it takes back when a run ends.
type Lender interface {
	// Lend returns a tensor whose elements are undefined, or nil.
	Lend(dtype tensor.DType, dims tensor.Shape) *tensor.Tensor
}

// maxEvalDepth bounds nested regions and calls, so that endless recursion is an error.
const maxEvalDepth = 1000

// Env is what an op is evaluated in: a context, and the values that its regions
// may use. It is also a plain interpreter, through [Env.Run].
type Env struct {
	ctx    context.Context
	runner RegionRunner
	lender Lender
	outer  *Env
	values map[*Value]*tensor.Tensor
	depth  int

	limit    int64      // the bytes that are left for tensors
	pool     MemoryPool // or nil
	reserved int64      // by the ops that are being evaluated
	haste    *Haste     // or nil
}

// NewEnv returns an environment with no values.
func NewEnv(ctx context.Context) *Env {
	return &Env{ctx: preempt.Context(ctx), limit: DefaultMaxMemory()}
}

// SetLender says where [Env.NewResult] finds memory. Nested environments inherit it.
func (e *Env) SetLender(l Lender) { e.lender = l }

// NewResult returns a tensor for an op to fill and return, whose elements are undefined. A
// large one is cheaper than one from [tensor.Zeros], as its memory may serve the next run too.
func (e *Env) NewResult(dtype tensor.DType, dims ...int) *tensor.Tensor {
	const leastLoan = 1 << 10 // bytes
	if e.lender != nil && tensor.Shape(dims).Len()*dtype.Size() >= leastLoan {
		if t := e.lender.Lend(dtype, slices.Clone(dims)); t != nil {
			return t
		}
	}
	return tensor.Zeros(dtype, dims...)
}

// Context returns the context of the run. An op that waits or loops must heed it.
func (e *Env) Context() context.Context { return e.ctx }

// Nested returns an environment that sees e's values and may add its own. If
// runner is not nil, it runs the regions of the ops evaluated there.
func (e *Env) Nested(runner RegionRunner) *Env {
	return &Env{ctx: e.ctx, runner: runner, lender: e.lender, outer: e, depth: e.depth + 1, limit: e.limit, pool: e.pool, haste: e.haste}
}

// WithContext returns an environment that sees e's values and runs regions as e does,
// under another context. Several may run at once, as long as nothing is bound in e.
func (e *Env) WithContext(ctx context.Context) *Env {
	nested := e.Nested(e.runner)
	nested.ctx = ctx
	return nested
}

// Bind gives v a value.
func (e *Env) Bind(v *Value, t *tensor.Tensor) {
	if e.values == nil {
		e.values = map[*Value]*tensor.Tensor{}
	}
	e.values[v] = t
}

// Value returns what v was bound to or, if it is a constant, its elements.
func (e *Env) Value(v *Value) (*tensor.Tensor, bool) {
	for ; e != nil; e = e.outer {
		if t, ok := e.values[v]; ok {
			return t, true
		}
	}
	return ConstantOf(v)
}

// Run runs a region, such as a function's body, and returns the operands of the
// terminator that leaves it.
func (e *Env) Run(region *Region, args ...*tensor.Tensor) ([]*tensor.Tensor, error) {
	switch {
	case e.depth >= maxEvalDepth:
		return nil, fault.Errorf(fault.ErrLimit, "calls and regions nest more than %d deep", maxEvalDepth)
	case region.Entry() == nil:
		return nil, errors.New("there is no body to run")
	case e.runner != nil:
		return e.runner.RunRegion(e, region, args)
	}
	frame := e.Nested(nil)
	for block := region.Entry(); ; {
		out, err := frame.runBlock(block, args)
		brancher, branches := block.Last().(Brancher)
		if err != nil || !branches {
			return out, err
		}
		block, args = brancher.Branch(out)
	}
}

func (e *Env) runBlock(block *Block, args []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if err := e.ctx.Err(); err != nil {
		return nil, err
	}
	if len(args) != len(block.args) {
		return nil, fmt.Errorf("argument count is %d, want %d", len(args), len(block.args))
	}
	for i, arg := range block.args {
		if args[i] == nil || arg.typ.IsTensor() && arg.typ.dtype != tensor.Invalid && !arg.typ.Admits(args[i]) {
			return nil, fmt.Errorf("argument %d is %v, want %v", i, args[i], arg.typ)
		}
		e.Bind(arg, args[i])
	}
	for op := range block.Ops() {
		in := make([]*tensor.Tensor, op.NumOperands())
		for i := range in {
			var ok bool
			if in[i], ok = e.Value(op.OperandAt(i)); !ok {
				return nil, Errorf(op, "operand %d has no value", i)
			}
		}
		if op.Info().Has(Terminator) {
			return in, nil
		}
		if err := e.runOp(op, in); err != nil {
			return nil, err
		}
	}
	return nil, errors.New("a block does not end in a terminator")
}

// runOp evaluates op and binds its results, if there is memory left for them.
func (e *Env) runOp(op Op, in []*tensor.Tensor) error {
	for i := range op.NumResults() {
		if err := e.CheckSize(op.ResultAt(i).typ); err != nil {
			return Blame(op, err)
		}
	}
	out, err := e.Eval(op, in)
	if err != nil {
		return err
	}
	for i, t := range out {
		if earlier := e.values[op.ResultAt(i)]; earlier != nil {
			e.limit += earlier.Size()
		}
		if e.limit -= t.Size(); e.limit < 0 {
			return Blame(op, fault.Errorf(fault.ErrLimit, "result %d is past the limit of memory", i))
		}
		e.Bind(op.ResultAt(i), t)
	}
	return e.ctx.Err()
}

// Eval returns op's results for the operands in. Where the op's types left shapes
// open, it first checks that the operands fit together, and give results that are not
// too large. An error names the op, and a panic in the op becomes one.
func (e *Env) Eval(op Op, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if _, evaluates := op.(Evaluator); evaluates {
		if _, err := e.Fit(op, in); err != nil {
			return nil, err
		}
	}
	return e.EvalFitted(op, in)
}

// EvalFitted is [Env.Eval] for operands of shapes that [Env.Fit] has accepted.
func (e *Env) EvalFitted(op Op, in []*tensor.Tensor) (out []*tensor.Tensor, err error) {
	defer func() { err = Blame(op, err) }()
	defer fault.Recover(&err, "the op")
	defer e.releaseTo(e.reserved)
	return e.evaluate(op, in)
}

// evaluate is apart from the deferred calls, which would be slow in a function with so many returns.
func (e *Env) evaluate(op Op, in []*tensor.Tensor) (out []*tensor.Tensor, err error) {
	if len(in) == 0 {
		if constant, ok := op.(Constant); ok && constant.ConstantValue() != nil {
			if !constant.ConstantValue().Known() {
				return nil, Errorf(op, "the elements of the constant are not in the file, or in no form that can be run")
			}
			return []*tensor.Tensor{constant.ConstantValue().Tensor()}, nil
		}
	}
	evaluator, ok := op.(Evaluator)
	if !ok {
		return nil, fault.Errorf(fault.ErrUnsupported, "the op cannot be run: it has no Eval method and was not lowered")
	}
	if err := e.reserveWorkspace(workspaceOf(op, in)); err != nil {
		return nil, err
	}
	if out, err = evaluator.Eval(e, in); err != nil {
		return nil, err
	}
	if len(out) != op.NumResults() {
		return nil, Errorf(op, "Eval gave %d results, want %d", len(out), op.NumResults())
	}
	for i, t := range out {
		if want := op.ResultAt(i).typ; t == nil || want.IsTensor() && want.dtype != tensor.Invalid && !want.Admits(t) {
			return nil, Errorf(op, "result %d is %v, want %v", i, t, want)
		}
	}
	return out, nil
}

// Fit makes the checks that [Env.Eval] begins with, and returns the types that op infers
// for the shapes of in. It returns none if op's own types leave nothing to check.
func (e *Env) Fit(op Op, in []*tensor.Tensor) (_ []*Type, err error) {
	open := func(i int) bool { return op.OperandAt(i).typ.IsTensor() && !op.OperandAt(i).typ.Static() }
	anyOpen := false
	for i := range in {
		anyOpen = anyOpen || open(i)
	}
	if _, ok := op.(Inferrer); !ok || !anyOpen {
		return nil, nil
	}
	defer func() { err = Blame(op, err) }()
	defer fault.Recover(&err, "the op")
	twin := op.Info().clone(op)
	o, next := twin.base(), 0
	o.self, o.uses = twin, make([]Use, len(in))
	remap(o, o.info.operands, func(v *Value) *Value {
		if open(next) {
			v = Placeholder(v.typ.WithDims(in[next].Shape()...))
		}
		o.uses[next] = Use{value: v, user: o}
		next++
		return v
	})
	types, err := twin.(Inferrer).Infer()
	for i := 0; err == nil && i < len(types); i++ {
		err = e.CheckSize(types[i])
	}
	return types, err
}
