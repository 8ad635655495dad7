package mhlo

import (
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// ReturnOp ends a region of an MHLO op and gives its results.
type ReturnOp struct {
	ir.Operation
	Operands []*ir.Value
}

var _ = ir.Define[ReturnOp]("mhlo.return", ir.Pure|ir.Terminator).
	Syntax("$operands #attrs[[ : #types(operands)]]")

// Return ends the block that b is filling.
func Return(b *builder.Builder, results ...*ir.Value) {
	builder.Create(b, &ReturnOp{Operands: results})
}

// Body returns a region with arguments of the given types, which returns what
// fill does.
func Body(b *builder.Builder, argTypes []*ir.Type, fill func(args []*ir.Value) []*ir.Value) *ir.Region {
	return b.Region(argTypes, func(args []*ir.Value) { Return(b, fill(args)...) })
}

// BinaryFunc builds a function of two values. [Add] and [Maximum] are such.
type BinaryFunc = func(b *builder.Builder, lhs, rhs *ir.Value) *ir.Value

// BinaryBody returns the region that applies f to two scalars with the elements of t.
func BinaryBody(b *builder.Builder, t *ir.Type, f BinaryFunc) *ir.Region {
	scalar := t.WithDims()
	return b.Region([]*ir.Type{scalar, scalar}, func(args []*ir.Value) { Return(b, f(b, args[0], args[1])) })
}

// Combiner returns the one elementwise op that body applies to its two arguments
// and returns, or false if body does anything else. The op takes the arguments in
// order, unless it is commutative.
func Combiner(body *ir.Region) (ir.Op, bool) {
	args, results, err := signatureOf("body", body)
	if err != nil || len(args) != 2 || len(results) != 1 {
		return nil, false
	}
	op, ok := body.Entry().First().(Elementwise)
	if !ok || op != results[0].Def() || op.NextOp() != body.Entry().Last() || op.NumOperands() != 2 || len(op.InherentAttrs()) > 0 {
		return nil, false
	}
	lhs, rhs := op.OperandAt(0), op.OperandAt(1)
	if lhs == args[1] && op.Info().Has(ir.Commutative) {
		lhs, rhs = rhs, lhs
	}
	if lhs != args[0] || rhs != args[1] || results[0].Type() != lhs.Type() {
		return nil, false
	}
	return op, true
}

// monoidOf returns the loops that compute body, or false if there are none.
func monoidOf(body *ir.Region) (kernel.Monoid, bool) {
	op, ok := Combiner(body)
	if !ok {
		return 0, false
	}
	return kernel.MonoidNamed(op.OpName(), op.ResultAt(0).Type().DType())
}

// signatureOf returns what a region takes and returns. It must be one block that
// ends in a terminator; name says in an error which region it is.
func signatureOf(name string, region *ir.Region) (args, results []*ir.Value, err error) {
	if region == nil || len(region.Blocks()) != 1 {
		return nil, nil, fmt.Errorf("the %s must be one block", name)
	}
	last := region.Entry().Last()
	if last == nil || !last.Info().Has(ir.Terminator) {
		return nil, nil, fmt.Errorf("the %s must end in mhlo.return", name)
	}
	return region.Entry().Args(), last.AllOperands(), nil
}

// checkPredicate checks that a region takes the given types and returns one bool.
func checkPredicate(name string, region *ir.Region, argTypes []*ir.Type) error {
	args, results, err := signatureOf(name, region)
	if err != nil {
		return err
	}
	if err := ir.MatchTypes(name+" argument", args, argTypes); err != nil {
		return err
	}
	return ir.MatchTypes(name+" result", results, []*ir.Type{ir.Tensor(tensor.Bool)})
}

// lanes returns a region of scalars as a function of whole tensors.
func lanes(env *ir.Env, region *ir.Region) kernel.Lanes {
	if program, ok := vectorize(env, region); ok {
		return program.run
	}
	var dtypes []tensor.DType
	for _, result := range region.Entry().Last().AllOperands() {
		dtypes = append(dtypes, result.Type().DType())
	}
	return kernel.Serially(func(args ...*tensor.Tensor) ([]*tensor.Tensor, error) { return env.Run(region, args...) }, dtypes)
}

// vectorProgram is a region of elementwise ops on scalars. Each op means the same
// on tensors, so it is run once for all of their elements.
type vectorProgram struct {
	env     *ir.Env
	scalars []*tensor.Tensor // by slot: the value of a constant or capture, else nil
	steps   []vectorStep
	results []int
}

type vectorStep struct {
	op       Elementwise
	operands []int
	result   int
}

func vectorize(env *ir.Env, region *ir.Region) (*vectorProgram, bool) {
	p, slots := &vectorProgram{env: env}, map[*ir.Value]int{}
	define := func(v *ir.Value, scalar *tensor.Tensor) int {
		slots[v], p.scalars = len(p.scalars), append(p.scalars, scalar)
		return slots[v]
	}
	for _, arg := range region.Entry().Args() {
		define(arg, nil)
	}
	for op := range region.Entry().Ops() {
		if _, constant := op.(ir.Constant); constant {
			continue
		}
		var operands []int
		for _, v := range op.AllOperands() {
			slot, ok := slots[v]
			if !ok {
				scalar, known := env.Value(v)
				if !known || scalar.Rank() != 0 {
					return nil, false
				}
				slot = define(v, scalar)
			}
			operands = append(operands, slot)
		}
		if op.Info().Has(ir.Terminator) {
			p.results = operands
		} else if elementwise, ok := op.(Elementwise); ok {
			p.steps = append(p.steps, vectorStep{elementwise, operands, define(op.ResultAt(0), nil)})
		} else {
			return nil, false
		}
	}
	return p, true
}

func (p *vectorProgram) run(args ...*tensor.Tensor) ([]*tensor.Tensor, error) {
	if err := p.env.Context().Err(); err != nil {
		return nil, err
	}
	values := slices.Grow(slices.Clip(args), len(p.scalars)-len(args))
	for _, scalar := range p.scalars[len(args):] {
		if scalar != nil {
			scalar = kernel.Broadcast(scalar, args[0].Shape(), nil)
		}
		values = append(values, scalar)
	}
	at := func(slots []int) []*tensor.Tensor {
		picked := make([]*tensor.Tensor, len(slots))
		for i, slot := range slots {
			picked[i] = values[slot]
		}
		return picked
	}
	for _, step := range p.steps {
		out, err := step.op.Eval(p.env, at(step.operands))
		if err != nil {
			return nil, ir.Blame(step.op, err)
		}
		values[step.result] = out[0]
	}
	return at(p.results), nil
}
