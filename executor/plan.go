package executor

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/exp/slices"
	"golang.org/x/sys/cpu"

	"github.com/tfir/tfir/executor/internal/fuse"
	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// plan is a function compiled for one set of argument shapes: steps that read and
// write slots.
type plan struct {
	params     []*ir.Type       // those of the tensors that it was compiled for; slot i is argument i
	values     []*tensor.Tensor // if not nil: those among the tensors whose values count too
	steps      []step
	slots      []slot
	results    []operand
	arenaSize  int
	budget     *budget
	static     bool     // every result is a tensor whose shape is known
	shared     bool     // some step is worth several cores
	maxBuffers int      // the most that a step takes
	views      int      // how many operands its evaluations have
	inner      []*plan  // those of its loops and branches
	exact      *Program // if it makes assumptions: the program to run when one fails

	keeps keeps

	// updatesInPlace says for each i whether result i may be given argument i's memory.
	updatesInPlace []bool

	// Idle frames go with the next garbage collections, but for one of a program's
	// latest plan: an arena kept for each set of shapes would add up.
	frames sync.Pool
	latest atomic.Bool
	_      cpu.CacheLinePad
	spare  atomic.Pointer[frame]
	_      cpu.CacheLinePad
}

// slot is the storage of a value, and of those that are reshapes of it.
type slot struct {
	home     home
	constant *tensor.Tensor
	recipe   *recipe // if the constant is made when the plan is loaded
	size     int     // in bytes, if a kernel writes it or an Eval is known to
	offset   int     // in the arena
	result   int     // which one it is
}

// home is where a slot's elements are.
type home uint8

const (
	inArgument home = iota
	inConstant
	inArena
	inResult // a kernel writes straight into the caller's tensor
	inHeap   // in a tensor that an Eval returned
)

// operand is a value: a slot, seen as a type.
type operand struct {
	slot     int
	typ      *ir.Type
	reshaped bool // the slot's own tensor may have another shape
}

// step is one action of a plan, and the slots that it touches.
type step struct {
	action
	op            ir.Op // the one that is evaluated, or a kernel's main one
	writes, reads []int
	inPlace       []int // those among reads that the first of writes may take the place of
	dead          []int // the heap slots that no later step reads
	flops, bytes  int64
}

// action is a [launch], a [serial], a [staticLoop], a [staticBranch] or an [evaluation].
type action interface {
	run(ctx context.Context, f *frame) error
}

// planner builds a plan.
type planner struct {
	*plan
	settings
	operands map[*ir.Value]operand
	kernels  kernels
	ctx      context.Context
	refusal  error // why a constant could not be spelled out
}

// newPlanner starts a plan for a block, with its arguments and then further ones.
func newPlanner(ctx context.Context, block *ir.Block, further []*ir.Value, s settings) *planner {
	s.depth++
	p := &planner{plan: &plan{static: true, budget: s.budget}, settings: s, operands: map[*ir.Value]operand{}, ctx: ctx}
	p.kernels.target = s.targetFor(block)
	for _, param := range append(slices.Clip(block.Args()), further...) {
		p.define(param, slot{home: inArgument})
	}
	return p
}

func newPlan(ctx context.Context, fn *ir.FuncOp, s settings) (*plan, error) {
	body := fn.Body.Entry()
	p := newPlanner(ctx, body, nil, s)
	for _, s := range p.divide(body) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := p.add(s); err != nil {
			return nil, ir.Blame(s.Op, err)
		}
	}
	for _, v := range body.Last().AllOperands() {
		if err := p.checkSize(v); err != nil {
			return nil, ir.Blame(body.Last(), err)
		}
	}
	return p.finish(body.Last().AllOperands())
}

func (p *planner) finish(results []*ir.Value) (*plan, error) {
	for i, v := range results {
		result := p.operand(v)
		if s := &p.slots[result.slot]; s.home == inArena {
			s.home, s.result = inResult, i
		}
		p.results = append(p.results, result)
		p.static = p.static && isStatic(v.Type())
	}
	if err := cmp.Or(p.ctx.Err(), p.refusal); err != nil { // a loop may have been left to Eval because of ctx
		return nil, err
	}
	p.layOut()
	if err := p.plan.budget.admits(p.peak()); err != nil {
		return nil, err
	}
	return p.plan, p.load()
}

func isStatic(t *ir.Type) bool { return t.Len() != ir.Dynamic && t.DType() != tensor.Invalid }

func isPlain(t *ir.Type) bool { return isStatic(t) && t.DType().IsPlain() }

// divide returns the steps of a block: fused ones, or one for each op.
func (p *planner) divide(block *ir.Block) []fuse.Step {
	if p.backend != nil {
		return fuse.Steps(block)
	}
	var steps []fuse.Step
	for op := range block.Ops() {
		if !fuse.IsConstant(op) && op != block.Last() {
			steps = append(steps, fuse.Step{Op: op})
		}
	}
	return steps
}

func (p *planner) add(s fuse.Step) error {
	for _, v := range s.Op.AllResults() {
		if err := p.checkSize(v); err != nil {
			return err
		}
	}
	switch {
	case s.Alias != nil:
		p.alias(s.Op.ResultAt(0), s.Alias)
		return nil
	case s.Kernels != nil:
		output := p.reserve(s.Op.ResultAt(0))
		for _, kernel := range s.Kernels {
			if err := p.addKernel(kernel, output); err != nil {
				return err
			}
		}
		if fuse.IsDerivedConstant(s.Op.ResultAt(0)) {
			p.precompute()
		}
		return nil
	}
	for _, v := range ir.Inputs(s.Op) {
		if err := p.checkSize(v); err != nil {
			return err
		}
	}
	if op, ok := s.Op.(fuse.Serial); ok {
		p.addSerial(op)
		return nil
	}
	// A region that does not compile is an error only if it runs, which Eval finds out.
	if hasInnerPlans(s.Op) && p.addWithInnerPlans(s.Op) == nil {
		return nil
	}
	return p.addPortable(s.Op)
}

// checkSize refuses a value that must not be put in memory. Go ends the process
// when an allocation fails, and a small program can declare any size.
func (p *planner) checkSize(v *ir.Value) error { return ir.CheckSize(v.Type(), p.plan.budget.limit) }

func (p *planner) addSlot(s slot) int {
	p.slots = append(p.slots, s)
	return len(p.slots) - 1
}

func (p *planner) define(v *ir.Value, s slot) int {
	p.operands[v] = operand{slot: p.addSlot(s), typ: v.Type()}
	return p.operands[v].slot
}

// alias makes v the elements of another value, as they lie.
func (p *planner) alias(v, of *ir.Value) { p.operands[v] = operand{p.operand(of).slot, v.Type(), true} }

// reserve gives v, which has a static type, a slot in the arena.
func (p *planner) reserve(v *ir.Value) int {
	return p.define(v, slot{home: inArena, size: max(sizeOf(v.Type()), 1)})
}

// sizeOf returns the bytes of a tensor of a static type.
func sizeOf(t *ir.Type) int { return t.Len() * t.DType().Size() }

// operandsOf is [planner.operand] for each of values.
func (p *planner) operandsOf(values []*ir.Value) []operand {
	operands := make([]operand, len(values))
	for i, v := range values {
		operands[i] = p.operand(v)
	}
	return operands
}

func slotsOf(operands ...[]operand) []int {
	var slots []int
	for _, list := range operands {
		for _, o := range list {
			slots = append(slots, o.slot)
		}
	}
	return slots
}

// operand returns where v is. A constant gets its slot only now, so that a splat
// which kernels hold in a register is never spelled out.
func (p *planner) operand(v *ir.Value) operand {
	if _, defined := p.operands[v]; !defined {
		p.define(v, slot{home: inConstant, constant: p.spellOut(v)})
	}
	return p.operands[v]
}

// spellOut returns the elements of a constant or, if there is no room for them, nil.
func (p *planner) spellOut(v *ir.Value) *tensor.Tensor {
	value, ok := ir.DenseValue(v)
	if !ok {
		return nil
	}
	if one, isSplat := value.Splat(); isSplat && value.Type().Len() > 1 {
		size := int64(value.Type().Len()) * int64(one.DType().Size())
		if err := p.plan.budget.take("a constant", size); err != nil {
			p.refusal = ir.Blame(v.Def(), err)
			return nil
		}
		runtime.AddCleanup(p.plan, p.plan.budget.give, size)
	}
	return value.Tensor()
}

// writes reports whether a kernel writes result i, which else is copied or shared.
func (p *plan) writes(i int) bool {
	s := &p.slots[p.results[i].slot]
	return s.home == inResult && s.result == i
}

// takes reports whether the plan was compiled for args.
func (p *plan) takes(args []*tensor.Tensor) bool {
	if len(args) != len(p.params) {
		return false
	}
	for i, arg := range args {
		if arg == nil || !p.params[i].Admits(arg) || p.values != nil && p.values[i] != nil && !p.values[i].Identical(arg) {
			return false
		}
	}
	return true
}

func (p *plan) checkResults(results []*tensor.Tensor) error {
	if len(results) != len(p.results) {
		return fault.Errorf(fault.ErrBadInput, "result count is %d, want %d", len(results), len(p.results))
	}
	for i, want := range p.results {
		if err := checkTensor(results[i], want.typ); err != nil {
			return fault.Errorf(fault.ErrBadInput, "result %d %w", i, err)
		}
	}
	return nil
}
