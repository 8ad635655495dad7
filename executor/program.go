package executor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/dialect/sdy"
	"github.com/tfir/tfir/executor/internal/machine"
	"github.com/tfir/tfir/executor/internal/optimize"
	"github.com/tfir/tfir/executor/internal/vectors"
	"github.com/tfir/tfir/executor/internal/worker"
	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/hostmemory"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
)

// Options says how a function is compiled and run. The zero value suits most uses.
type Options struct {
	// Threads is how many cores one run may use. Zero means GOMAXPROCS.
	Threads int
	// Portable turns native code off.
	Portable bool
	// MaxMemory is the bytes that the program's constants and the tensors of all its
	// runs may take together. A run that needs more is refused, with a [fault.ErrLimit].
	// Zero means [ir.DefaultMaxMemory].
	MaxMemory int64
	// StateSize, if not nil, returns the bytes that the program's ops keep outside it, as
	// in a store of variables and tables. They count towards MaxMemory.
	StateSize func() int64
	// Lower, if not nil, is run on a copy of the function and its callees each
	// time it is specialized, once its arguments have static types. It must leave
	// only chlo ops and ops that have an Eval method, or else return a
	// [*rewrite.ConversionError]. If the ops in that wait only for shapes, or for
	// values given to [rewrite.Rewriter.Await], they are lowered when a run has those.
	// It may also be an [Interpreter].
	Lower rewrite.Pass
	// Vault, if not nil, is where some of the function's constants lie. It serves one program,
	// or several that are all compiled before any runs.
	Vault *Vault
}

// Check is an op without results whose only effect is to fail on bad operands, such as
// an index out of range. Its method Passes builds bools that are all true only if Eval
// would succeed. Those are computed by native code, and Eval is called only to explain a failure.
type Check = optimize.Check

// Program is a compiled function. It is safe for concurrent use.
type Program struct {
	fn *ir.FuncOp // in a module of its own, and never changed
	settings
	keys    keys
	trial   *trial   // if it is a segment of repeatable ops
	padding *padding // if it is a segment that keeps rows apart
	cache   cache
	exact   atomic.Pointer[Program] // its twin that assumes nothing, once a plan needs one
}

// settings is what a program has in common with those for its regions.
type settings struct {
	threads        int
	hostThreads    *kernel.Threads // the same, for evaluated ops
	sharesAll      bool            // threads are taken to cost nothing, so that small programs test them
	stretch        float64         // the cycles past which a step is long: [longestStretch], but in tests
	budget         *budget
	footprint      *footprint       // of the plan being built
	backend        *machine.Backend // nil for the portable path
	lower          rewrite.Pass
	derived        *derived
	vault          *Vault
	depth          int // of the plan being built, which is 1 but for those of loops
	assumesNothing bool
	unfused        bool     // whether kernels must round as Eval does
	listing        *listing // or nil
}

// Compile returns a program for fn. It copies fn and its callees, so the caller
// may go on changing them. Machine code is made later, for the shapes of each call.
func Compile(fn *ir.FuncOp, options Options) (*Program, error) {
	if options.Threads < 0 || options.MaxMemory < 0 {
		return nil, fault.Errorf(fault.ErrBadInput, "executor: the number of threads, %d, and the limit of memory, %d, cannot be negative", options.Threads, options.MaxMemory)
	}
	p, err := compile(fn, options.settings())
	if err == nil {
		err = rewrite.CheckDepth(p.fn)
	}
	if err == nil {
		p.generalize()
		err = p.budget.Take("the weights", sizeOfWeights(p.fn.ParentOp()))
	}
	if err != nil {
		return nil, fault.Mark(fault.ErrBadModel, err)
	}
	return p, nil
}

func (options Options) settings() settings {
	if options.StateSize == nil {
		options.StateSize = func() int64 { return 0 }
	}
	s := settings{
		threads: cmp.Or(options.Threads, runtime.GOMAXPROCS(0)),
		budget:  &budget{limit: min(cmp.Or(options.MaxMemory, ir.DefaultMaxMemory()), hostmemory.Ceiling()), state: options.StateSize},
		stretch: longestStretch,
		lower:   options.Lower,
		derived: &derived{},
		vault:   cmp.Or(options.Vault, &Vault{}),
	}
	s.hostThreads = &kernel.Threads{Run: worker.Threads(s.threads)}
	if !options.Portable && len(machine.Backends()) > 0 {
		s.backend = machine.Backends()[0]
		s.hostThreads.Vectors = vectors.For(s.backend)
	}
	return s
}

func compile(fn *ir.FuncOp, s settings) (*Program, error) {
	if fn == nil || fn.Name == "" || fn.Body.Entry() == nil {
		return nil, errors.New("executor: a function needs a name and a body to be compiled")
	}
	fn, module := copyFunc(fn)
	if err := ir.Verify(module); err != nil {
		return nil, err
	}
	if len(fn.Body.Blocks()) > 1 { // a plan is for one block, and leaves branches to a call's Eval
		b := builder.NewFunc(module.Top().UniqueName("entry"))
		call := &ir.CallOp{Callee: ir.SymbolRef(fn.Name)}
		for _, t := range fn.Type.Inputs() {
			call.Operands = append(call.Operands, b.Arg(t))
		}
		var err error
		if fn, err = b.Finish(builder.Create(b, call, fn.Type.Results()...).Results...); err != nil {
			return nil, err
		}
		module.Top().Append(fn)
	}
	return &Program{fn: fn, settings: s, keys: keysOf(fn, false)}, nil
}

// generalize gives the program one plan for all shapes, if it would be cut into segments anyway.
func (p *Program) generalize() {
	if interpreter, ok := p.lower.(Interpreter); ok && interpreter.ServesAllShapes(p.fn) {
		p.keys = keysOf(p.fn, true)
	}
}

// twin returns a program for the same function that has no plans yet.
func (p *Program) twin() *Program {
	return &Program{fn: p.fn, settings: p.settings, keys: p.keys}
}

// copyFunc returns a copy of fn in a new module, with copies of what it refers to.
func copyFunc(fn *ir.FuncOp) (*ir.FuncOp, *ir.ModuleOp) {
	module := ir.NewModule()
	for _, reached := range ir.Reachable(fn) {
		module.Top().Append(ir.Clone(reached, nil))
	}
	if from, ok := fn.ParentOp().(*ir.ModuleOp); ok {
		for op := range from.Top().Ops() {
			if mesh, ok := op.(*sdy.MeshOp); ok {
				module.Top().Append(ir.Clone(mesh, nil))
			}
		}
	}
	fn, _ = module.Func(fn.Name)
	fn.Visibility = "public"
	return fn, module
}

// Backend names the instruction set of the program's kernels: "avx512", "avx2", "neon",
// or "portable" if it has no native code, by choice or because the processor or
// the system allows none.
func (p *Program) Backend() string {
	if p.backend == nil {
		return "portable"
	}
	return p.backend.Name
}

// Run returns the function's results for args. It does not change or keep args,
// and the results are the caller's own.
func (p *Program) Run(ctx context.Context, args ...*tensor.Tensor) ([]*tensor.Tensor, error) {
	plan, err := p.planFor(ctx, args)
	var results []*tensor.Tensor
	if err == nil {
		err = p.within(ctx, plan, args, nil, func(ctx context.Context) error {
			if results, err = plan.runFresh(ctx, &blank, args); err != nil {
				return err
			}
			retireFor(ctx, results)
			return plan.unshare(ctx, results)
		})
	}
	if err != nil {
		return nil, fault.Mark(fault.ErrRun, err)
	}
	runtime.KeepAlive(plan) // a result may have been one of its constants
	return results, nil
}

// evaluate is [Program.Run] as an op's Eval: a result may share memory with an
// argument, a constant or another result.
func (p *Program) evaluate(env *ir.Env, args []*tensor.Tensor) ([]*tensor.Tensor, error) {
	ctx := env.Context()
	if w := workspaceOf(ctx); w != nil && w.profiles != nil && p.trial == nil { // a trial's steps change as it goes
		return w.profiles.record(ctx, p, args)
	}
	if plan := p.cache.latestFor(args); plan != nil {
		return plan.runFresh(ctx, env, args)
	}
	if p.trial != nil {
		var room [64]byte
		if tally := p.cache.tallyFor(p.keys.append(room[:0], args)); tally != nil && tally.Load() < int64(p.trial.budget) {
			return p.interpret(env, tally, args)
		}
	}
	plan, err := p.planFor(ctx, args)
	if err != nil {
		return nil, err
	}
	return plan.runFresh(ctx, env, args)
}

// RunInto is [Program.Run] into tensors that the caller supplies, which must have
// the results' dtypes and shapes. They may be among args. If every op has native
// code, it allocates nothing. After an error their elements are undefined.
func (p *Program) RunInto(ctx context.Context, results, args []*tensor.Tensor) error {
	plan, err := p.planFor(ctx, args)
	if err != nil {
		return fault.Mark(fault.ErrRun, err)
	}
	if err := plan.checkResults(results); err != nil {
		return err
	}
	if !anyOverlap(results, args) {
		if err := plan.touchIfNew(ctx, results); err != nil {
			return err
		}
		return fault.Mark(fault.ErrRun, p.within(ctx, plan, args, results, func(ctx context.Context) error { return plan.run(ctx, results, args) }))
	}
	fresh, err := p.Run(ctx, args...)
	for i := 0; err == nil && i < len(fresh); i++ {
		err = deliver(ctx, results, i, fresh[i])
	}
	return err
}

func (p *Program) checkArgs(args []*tensor.Tensor) error {
	params := p.fn.Type.Inputs()
	if len(args) != len(params) {
		return fault.Errorf(fault.ErrBadInput, "argument count is %d, want %d", len(args), len(params))
	}
	for i, want := range params {
		if err := checkTensor(args[i], want); err != nil {
			return fault.Errorf(fault.ErrBadInput, "argument %d %w", i, err)
		}
	}
	return nil
}

// checkTensor reports what keeps t from being a value of the type. Values of
// types without a dtype, such as tokens, are left to the ops that use them.
func checkTensor(t *tensor.Tensor, want *ir.Type) error {
	switch {
	case t == nil:
		return fmt.Errorf("is nil, want %v", want)
	case want.IsTensor() && want.DType() != tensor.Invalid && !want.Admits(t):
		return fmt.Errorf("is a %v, want %v", ir.TypeOf(t), want)
	}
	return nil
}
