// Package tfexecutor defines TensorFlow's tf_executor dialect: dataflow graphs
// whose nodes run when their inputs are ready, ordered only by data and by
// control edges.
package tfexecutor

import (
	"errors"
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
)

var (
	// Control is the type of an edge that carries no data.
	Control = ir.Custom(ir.OpaqueType("!tf_executor.control"))
	// Token is the type of the edge that ties a [NextIterationSinkOp] to its source.
	Token = ir.Custom(ir.OpaqueType("!tf_executor.token"))
)

// IsControl reports whether v is a control edge.
func IsControl(v *ir.Value) bool { return v.Type() == Control }

// splitControls returns the types of the data among values, which must all come
// before the controls.
func splitControls(values []*ir.Value) ([]*ir.Type, error) {
	n := slices.IndexFunc(values, IsControl)
	if n < 0 {
		n = len(values)
	}
	return ir.TypesOf(values[:n]), areControls(values[n:])
}

func areControls(values []*ir.Value) error {
	for _, v := range values {
		if !IsControl(v) {
			return fmt.Errorf("an operand has type %v where only %v may stand", v.Type(), Control)
		}
	}
	return nil
}

// terminator returns the op of type T that ends a body of one block without arguments.
func terminator[T ir.Op](body *ir.Region, name string) (T, error) {
	if blocks := body.Blocks(); len(blocks) == 1 && len(blocks[0].Args()) == 0 {
		if end, ok := blocks[0].Last().(T); ok {
			return end, nil
		}
	}
	var none T
	return none, fmt.Errorf("the body must be one block without arguments that ends in %s", name)
}

// checkInGraph accepts an op that is a node of a graph, or is still being built.
func checkInGraph(op ir.Op) error {
	switch op.ParentOp().(type) {
	case nil, *GraphOp:
		return nil
	}
	return errors.New("it must stand directly in a tf_executor.graph")
}

// GraphOp holds the nodes of a graph, and yields the data that it fetches.
type GraphOp struct {
	ir.Operation
	Body    *ir.Region
	Results []*ir.Value `ir:"result"`
}

var _ = ir.Define[GraphOp]("tf_executor.graph").Syntax("#nodes #attrs", ir.NewDirective("nodes",
	func(p *ir.Parser, op *GraphOp) {
		op.Body = p.Region()
		p.Terminate(op.Body, &FetchOp{})
	},
	func(p *ir.Printer, op *GraphOp) { p.Region(op.Body) }))

func (op *GraphOp) Infer() ([]*ir.Type, error) {
	fetch, err := terminator[*FetchOp](op.Body, "tf_executor.fetch")
	if err != nil {
		return nil, err
	}
	return splitControls(fetch.Operands)
}

func (op *GraphOp) Verify() error {
	for node := range op.Body.Entry().Ops() {
		if _, nested := node.(*GraphOp); nested || node.Info().Dialect() != op.Info().Dialect() {
			return fmt.Errorf("%s cannot be a node of a graph, but may be inside an island", node.OpName())
		}
	}
	return nil
}

// Fetch returns the op that ends the graph.
func (op *GraphOp) Fetch() *FetchOp { return op.Body.Entry().Last().(*FetchOp) }

// FitsSyntax implements [ir.SyntaxFitter].
func (op *GraphOp) FitsSyntax() bool { return hasInferredTypes(op) }

func hasInferredTypes(op ir.Inferrer) bool {
	types, err := op.Infer()
	return err == nil && slices.Equal(types, ir.TypesOf(op.AllResults()))
}

// FetchOp ends a graph with its results, and then the controls that it waits for.
type FetchOp struct {
	ir.Operation
	Operands []*ir.Value
}

const terminatorSyntax = "[[$operands : #types(operands)]] #attrs"

var _ = ir.Define[FetchOp]("tf_executor.fetch", ir.Terminator).Syntax(terminatorSyntax)

func (op *FetchOp) Verify() error { return checkInGraph(op) }

// IslandOp is a node that runs ordinary ops in order, once its controls and all
// the values that they use are ready.
type IslandOp struct {
	ir.Operation
	Controls []*ir.Value
	Body     *ir.Region
	Outputs  []*ir.Value `ir:"result"`
	Done     *ir.Value   `ir:"result"`
}

var _ = ir.Define[IslandOp]("tf_executor.island", ir.KeepsConstants).
	Syntax("[[($controls)]] #body #attrs", ir.NewDirective("body", parseIslandBody, printIslandBody))

func parseIslandBody(p *ir.Parser, op *IslandOp) {
	for _, control := range op.Controls {
		p.CheckType(control, Control)
	}
	yield := &YieldOp{}
	if p.Take("wraps") {
		op.Body = ir.NewRegion(ir.NewBlock())
		p.Operation(op.Body.Entry())
		yield.Operands = op.Body.Entry().First().AllResults()
	} else {
		op.Body = p.Region()
	}
	p.Terminate(op.Body, yield)
}

func printIslandBody(p *ir.Printer, op *IslandOp) {
	if wrapped := op.Wrapped(); wrapped != nil && len(op.ExtraAttrs())+len(op.Yield().ExtraAttrs()) == 0 && !p.ShowsLocations() {
		p.Text("wraps ")
		p.GenericOp(wrapped)
	} else {
		p.Region(op.Body)
	}
}

// Yield returns the op that ends the island.
func (op *IslandOp) Yield() *YieldOp { return op.Body.Entry().Last().(*YieldOp) }

// Wrapped returns the one op of an island that yields just that op's results, or nil.
func (op *IslandOp) Wrapped() ir.Op {
	yield, err := terminator[*YieldOp](op.Body, "")
	if err != nil {
		return nil
	}
	if only := yield.PrevOp(); only != nil && only.PrevOp() == nil && slices.Equal(yield.Operands, only.AllResults()) {
		return only
	}
	return nil
}

func (op *IslandOp) Infer() ([]*ir.Type, error) {
	yield, err := terminator[*YieldOp](op.Body, "tf_executor.yield")
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(yield.Operands, IsControl) {
		return nil, errors.New("an island cannot yield a control")
	}
	return append(ir.TypesOf(yield.Operands), Control), areControls(op.Controls)
}

func (op *IslandOp) Verify() error { return checkInGraph(op) }

// FitsSyntax implements [ir.SyntaxFitter].
func (op *IslandOp) FitsSyntax() bool { return hasInferredTypes(op) }

// YieldOp ends an island with its outputs.
type YieldOp struct {
	ir.Operation
	Operands []*ir.Value
}

var _ = ir.Define[YieldOp]("tf_executor.yield", ir.Terminator).Syntax(terminatorSyntax)

func (op *YieldOp) Verify() error {
	switch op.ParentOp().(type) {
	case nil, *IslandOp, *scheduledOp:
		return nil
	}
	return errors.New("it must end a tf_executor.island")
}
