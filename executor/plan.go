package executor

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/tfir/tfir/executor/internal/fuse"
	"github.com/tfir/tfir/executor/internal/worker"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// plan is a function compiled for one set of argument shapes: steps that read and
// write slots.
type plan struct {
	params    []*ir.Type       // those of the tensors that it was compiled for; slot i is argument i
	values    []*tensor.Tensor // if not nil: those among the tensors whose values count too
	steps     []step
	slots     []slot
	results   []operand
	arenaSize int
	static    bool // every result is a tensor whose shape is known
	shared    bool // some step is worth several cores
	maxInputs int  // the most buffers that a kernel takes

	// updatesInPlace says for each i whether result i may be given argument i's memory.
	updatesInPlace []bool

	// Idle frames go with the next garbage collections, but for one of a program's
	// latest plan: an arena kept for each set of shapes would add up.
	frames sync.Pool
	spare  atomic.Pointer[frame]
	latest atomic.Bool
}

// slot is the storage of a value, and of those that are reshapes of it.
type slot struct {
	home     home
	constant *tensor.Tensor
	size     int // in bytes, if a kernel writes it
	offset   int // in the arena
	result   int // which one it is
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

// step is either a launch of a kernel or the evaluation of an op.
type step struct {
	op ir.Op // the one that is evaluated, or the kernel's main one

	task         worker.Task
	buffers      []int  // the kernel's slots, its output first; nil for an evaluation
	inPlace      []int  // those among them that the output may overwrite
	copies       bool   // the kernel only copies its input, which in place is nothing
	portable     bool   // the kernel is Go code
	shift        *shift // or nil
	flops, bytes int64

	evaluation *evaluation
	dead       []int // the heap slots that no later step reads
}

// shift is a [fuse.Shift] whose starts are in slots.
type shift struct {
	*fuse.Shift
	starts []operand
}

// evaluation is what a step needs to call an op's Eval.
type evaluation struct {
	in, captured   []operand
	captures       []*ir.Value
	out            []int
	regions        *regions
	loop           *mhlo.WhileOp // the op, if it is a static loop
	maxTensorBytes int64
}

// planner builds a plan.
type planner struct {
	*plan
	settings
	operands map[*ir.Value]operand
	kernels  kernels
}

func newPlan(ctx context.Context, fn *ir.FuncOp, args []*tensor.Tensor, s settings) (*plan, error) {
	p := planner{plan: &plan{static: true}, settings: s, operands: map[*ir.Value]operand{}}
	for i, param := range fn.Args() {
		p.params = append(p.params, ir.TypeOf(args[i]))
		p.define(param, slot{home: inArgument})
	}
	body := fn.Body.Entry()
	for _, s := range p.divide(body) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := p.add(s); err != nil {
			return nil, ir.Blame(s.Op, err)
		}
	}
	for i, v := range body.Last().AllOperands() {
		if err := p.checkSize(v); err != nil {
			return nil, ir.Blame(body.Last(), err)
		}
		result := p.operand(v)
		if s := &p.slots[result.slot]; s.home == inArena {
			s.home, s.result = inResult, i
		}
		p.results = append(p.results, result)
		p.static = p.static && isStatic(v.Type())
	}
	p.layOut()
	return p.plan, p.load(ctx)
}

func isStatic(t *ir.Type) bool { return t.Len() != ir.Dynamic && t.DType() != tensor.Invalid }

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
		result := s.Op.ResultAt(0)
		p.operands[result] = operand{p.operand(s.Alias).slot, result.Type(), true}
		return nil
	case s.Kernels != nil:
		result := s.Op.ResultAt(0)
		output := p.define(result, slot{home: inArena, size: result.Type().Len() * result.Type().DType().Size()})
		for _, kernel := range s.Kernels {
			if err := p.addKernel(kernel, output); err != nil {
				return err
			}
		}
		return nil
	}
	return p.addPortable(s.Op)
}

func (p *planner) addEvaluation(op ir.Op) error {
	if _, ok := op.(ir.Evaluator); !ok {
		return errors.New("the op cannot be run: it has no Eval method and was not lowered")
	}
	regions, err := newRegions(op, p.settings)
	if err != nil {
		return err
	}
	e := &evaluation{captures: ir.Captures(op), regions: regions, maxTensorBytes: p.maxTensorBytes}
	if loop, ok := isStaticLoop(op); ok {
		e.loop = loop
	}
	for _, v := range append(op.AllOperands(), e.captures...) {
		if err := p.checkSize(v); err != nil {
			return err
		}
	}
	for _, v := range op.AllOperands() {
		e.in = append(e.in, p.operand(v))
	}
	for _, v := range e.captures {
		e.captured = append(e.captured, p.operand(v))
	}
	for _, v := range op.AllResults() {
		e.out = append(e.out, p.define(v, slot{home: inHeap}))
	}
	p.steps = append(p.steps, step{op: op, evaluation: e})
	return nil
}

// checkSize refuses a value that must not be put in memory. Go ends the process
// when an allocation fails, and a small program can declare any size.
func (p *planner) checkSize(v *ir.Value) error { return ir.CheckSize(v.Type(), p.maxTensorBytes) }

func (p *planner) addSlot(s slot) int {
	p.slots = append(p.slots, s)
	return len(p.slots) - 1
}

func (p *planner) define(v *ir.Value, s slot) int {
	p.operands[v] = operand{slot: p.addSlot(s), typ: v.Type()}
	return p.operands[v].slot
}

// operand returns where v is. A constant gets its slot only now, so that a splat
// which kernels hold in a register is never spelled out.
func (p *planner) operand(v *ir.Value) operand {
	if _, defined := p.operands[v]; !defined {
		constant, _ := ir.ConstantOf(v)
		p.define(v, slot{home: inConstant, constant: constant})
	}
	return p.operands[v]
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
		return fmt.Errorf("result count is %d, want %d", len(results), len(p.results))
	}
	for i, want := range p.results {
		if err := checkTensor(results[i], want.typ); err != nil {
			return fmt.Errorf("result %d %w", i, err)
		}
	}
	return nil
}
