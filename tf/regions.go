package tf

import (
	"errors"
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// IfRegionOp runs Then if the scalar Cond is true and else Else, and gives what
// that yields.
type IfRegionOp struct {
	ir.Operation
	Cond        *ir.Value
	IsStateless bool `ir:"is_stateless"`
	// The functions that the regions were made from, if any.
	ThenFuncName string `ir:"_then_func_name,optional"`
	ElseFuncName string `ir:"_else_func_name,optional"`
	Then, Else   *ir.Region
	Output       []*ir.Value `ir:"result"`
}

// CaseRegionOp is [CaseOp] with regions, which take no arguments, for functions.
type CaseRegionOp struct {
	ir.Operation
	BranchIndex *ir.Value
	IsStateless bool `ir:"is_stateless"`
	Branches    []*ir.Region
	Output      []*ir.Value `ir:"result"`
}

// WhileRegionOp is [WhileOp] with regions for functions. Cond yields a scalar bool.
type WhileRegionOp struct {
	ir.Operation
	Input []*ir.Value
	Loop
	Cond, Body *ir.Region
	Output     []*ir.Value `ir:"result"`
}

// YieldOp ends a region of a TensorFlow op and gives its results.
type YieldOp struct {
	ir.Operation
	Operands []*ir.Value
}

var (
	_ = ir.Define[IfRegionOp]("tf.IfRegion", ir.PureIfRegionsAre|ir.ExplicitTypes)
	_ = ir.Define[CaseRegionOp]("tf.CaseRegion", ir.PureIfRegionsAre|ir.ExplicitTypes)
	_ = ir.Define[WhileRegionOp]("tf.WhileRegion", ir.PureIfRegionsAre|ir.ExplicitTypes)
	_ = ir.Define[YieldOp]("tf.Yield", ir.Pure|ir.Terminator)
)

func (op *IfRegionOp) Infer() ([]*ir.Type, error) { return branchTypes(op, tensor.Bool) }

func (op *CaseRegionOp) Infer() ([]*ir.Type, error) { return branchTypes(op, tensor.I32) }

// branchTypes returns the types that cover what each of op's regions yields.
func branchTypes(op ir.Op, selector tensor.DType) ([]*ir.Type, error) {
	if got, want := op.OperandAt(0).Type(), ir.Tensor(selector); !ir.Compatible(got, want) {
		return nil, fmt.Errorf("the branch is selected by a %v, want %v", got, want)
	}
	if len(op.AllRegions()) == 0 {
		return nil, errors.New("there must be at least one branch")
	}
	var types []*ir.Type
	for i, branch := range op.AllRegions() {
		yielded, err := yieldedTypes(branch, nil)
		if i == 0 {
			types = yielded
		}
		if err == nil {
			types, err = joinAll(types, yielded)
		}
		if err != nil {
			return nil, fmt.Errorf("branch %d: %w", i, err)
		}
	}
	return types, nil
}

// Normalize implements [ir.Normalizer]. TensorFlow lets a condition also yield its
// arguments, which the body gets in any case.
func (op *WhileRegionOp) Normalize() error {
	for _, block := range op.Cond.Blocks() {
		if end, ok := block.Last().(*YieldOp); ok && len(end.Operands) > 1 && slices.Equal(end.Operands[1:], block.Args()) {
			end.Operands = end.Operands[:1]
			return ir.Sync(end)
		}
	}
	return nil
}

func (op *WhileRegionOp) Infer() ([]*ir.Type, error) {
	types := ir.TypesOf(op.Input)
	holds, err := yieldedTypes(op.Cond, types)
	if err != nil {
		return nil, fmt.Errorf("the condition: %w", err)
	}
	if want := ir.Tensor(tensor.Bool); len(holds) != 1 || !ir.Compatible(holds[0], want) {
		return nil, fmt.Errorf("the condition yields %v, want %v", holds, want)
	}
	next, err := yieldedTypes(op.Body, types)
	if err == nil {
		types, err = joinAll(types, next)
	}
	if err != nil {
		return nil, fmt.Errorf("the body: %w", err)
	}
	return types, nil
}

// yieldedTypes checks that a region is one block that takes args, and returns what it yields.
func yieldedTypes(region *ir.Region, args []*ir.Type) ([]*ir.Type, error) {
	if len(region.Blocks()) != 1 {
		return nil, errors.New("it must be one block")
	}
	yield, ok := region.Entry().Last().(*YieldOp)
	if !ok {
		return nil, errors.New("it must end in tf.Yield")
	}
	return ir.TypesOf(yield.Operands), ir.MatchTypes("argument", region.Entry().Args(), args)
}

func joinAll(types, yielded []*ir.Type) ([]*ir.Type, error) {
	if err := matchElements("yielded value", yielded, types); err != nil {
		return nil, err
	}
	for i := range types {
		types[i], _ = ir.Join(types[i], yielded[i])
	}
	return types, nil
}

// Carrier is one of the values that a branch or loop with regions hands on.
type Carrier struct {
	Op    ir.Op
	Index int // among the results
}

// Carriers returns one for each result of a branch or loop with regions, and else none.
func Carriers(op ir.Op) (carriers []Carrier) {
	if HasControlRegions(op) {
		for i := range op.NumResults() {
			carriers = append(carriers, Carrier{op, i})
		}
	}
	return carriers
}

// HasControlRegions reports whether op is a branch or loop with regions.
func HasControlRegions(op ir.Op) bool {
	switch op.(type) {
	case *IfRegionOp, *CaseRegionOp, *WhileRegionOp:
		return true
	}
	return false
}

// Sources returns where the value comes from: a loop's operand and what its body
// yields, or what each branch yields.
func (c Carrier) Sources() (uses []*ir.Use) {
	if loop, ok := c.Op.(*WhileRegionOp); ok {
		return []*ir.Use{loop.UseAt(c.Index), loop.Body.Entry().Last().UseAt(c.Index)}
	}
	for _, branch := range c.Op.AllRegions() {
		uses = append(uses, branch.Entry().Last().UseAt(c.Index))
	}
	return uses
}

// Values returns what the value becomes: the result, and then a loop's arguments.
func (c Carrier) Values() []*ir.Value {
	values := []*ir.Value{c.Op.ResultAt(c.Index)}
	if loop, ok := c.Op.(*WhileRegionOp); ok {
		values = append(values, loop.Cond.Entry().Args()[c.Index], loop.Body.Entry().Args()[c.Index])
	}
	return values
}
