package tfexecutor

import (
	"errors"
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// This file has the nodes of TensorFlow 1's control flow.

// flowNode is a node whose types all follow from that of the data passing through it.
type flowNode interface {
	ir.Op
	// typesFor returns the types of the operands and results that are not controls.
	typesFor(data *ir.Type) (operands, results []*ir.Type)
}

// usualTypes returns all of a node's types. Controls follow the other operands,
// and one ends the results if there are any.
func usualTypes(op flowNode, data *ir.Type, operandCount int) (operands, results []*ir.Type) {
	operands, results = op.typesFor(data)
	for len(operands) < operandCount {
		operands = append(operands, Control)
	}
	if len(results) > 0 {
		results = append(results, Control)
	}
	return operands, results
}

func dataType(op flowNode) *ir.Type {
	if op.NumResults() > 0 {
		return op.ResultAt(0).Type()
	}
	return op.(*NextIterationSinkOp).Data.Type()
}

// hasUsualTypes reports whether one type says all of the node's.
func hasUsualTypes(op flowNode) bool {
	operands, results := usualTypes(op, dataType(op), op.NumOperands())
	return slices.Equal(operands, ir.TypesOf(op.AllOperands())) && slices.Equal(results, ir.TypesOf(op.AllResults()))
}

// verifyFlow checks that the node is in a graph, with types compatible with its usual ones.
func verifyFlow(op flowNode) error {
	if err := checkInGraph(op); err != nil {
		return err
	}
	operands, results := usualTypes(op, dataType(op), op.NumOperands())
	if err := ir.MatchTypes("operand", op.AllOperands(), operands); err != nil {
		return err
	}
	return ir.MatchTypes("result", op.AllResults(), results)
}

// flowTypes is the type of the data, or else the whole signature.
var flowTypes = ir.NewDirective("flow",
	func(p *ir.Parser, op flowNode) {
		if p.Peek("(") {
			p.Signature()
			return
		}
		given := p.OperandsRead()
		operands, results := usualTypes(op, p.Type(), len(given))
		p.CheckTypes(given, operands)
		p.AddResults(results...)
	},
	func(p *ir.Printer, op flowNode) {
		if hasUsualTypes(op) {
			p.Type(dataType(op))
		} else {
			p.Signature()
		}
	})

const flowSyntax = "$operands : #flow #attrs"

// SwitchOp passes Data to one of two outputs, and marks the other as dead.
type SwitchOp struct {
	ir.Operation
	Data, Predicate   *ir.Value
	Controls          []*ir.Value
	False, True, Done *ir.Value `ir:"result"`
}

var _ = ir.Define[SwitchOp]("tf_executor.Switch", ir.ExplicitTypes).Syntax(flowSyntax, flowTypes)

func (*SwitchOp) typesFor(data *ir.Type) (operands, results []*ir.Type) {
	return []*ir.Type{data, ir.Tensor(tensor.Bool)}, []*ir.Type{data, data}
}

func (op *SwitchOp) Verify() error { return verifyFlow(op) }

// SwitchNOp passes Data to the output that Index names, or else to the last, and marks
// the others as dead.
type SwitchNOp struct {
	ir.Operation
	Data, Index *ir.Value
	Controls    []*ir.Value
	NumOuts     int         `ir:"num_outs"`
	Outputs     []*ir.Value `ir:"result"`
	Done        *ir.Value   `ir:"result"`
}

var _ = ir.Define[SwitchNOp]("tf_executor._SwitchN", ir.ExplicitTypes).
	Syntax("$data, $index of $num_outs [[($controls)]] : #flow #attrs", flowTypes)

// maxOutputs keeps a few characters of text from asking for all memory.
const maxOutputs = 1 << 20

func (op *SwitchNOp) typesFor(data *ir.Type) (operands, results []*ir.Type) {
	for range min(op.NumOuts, maxOutputs) {
		results = append(results, data)
	}
	return []*ir.Type{data, ir.Tensor(tensor.I32)}, results
}

func (op *SwitchNOp) Verify() error {
	if op.NumOuts < 1 || op.NumOuts != len(op.Outputs) {
		return fmt.Errorf("num_outs is %d, and must be the number of outputs, from 1 to %d", op.NumOuts, maxOutputs)
	}
	return verifyFlow(op)
}

// FitsSyntax implements [ir.SyntaxFitter]: TensorFlow reads no signature here.
func (op *SwitchNOp) FitsSyntax() bool { return hasUsualTypes(op) }

// MergeOp passes on whichever input is not dead, and says which that was.
type MergeOp struct {
	ir.Operation
	Inputs              []*ir.Value // the data, then any controls
	Output, Index, Done *ir.Value   `ir:"result"`
}

var _ = ir.Define[MergeOp]("tf_executor.Merge", ir.ExplicitTypes).Syntax(flowSyntax, flowTypes)

func (*MergeOp) typesFor(data *ir.Type) (operands, results []*ir.Type) {
	return []*ir.Type{data, data}, []*ir.Type{data, ir.Tensor(tensor.I32)}
}

func (op *MergeOp) Verify() error {
	inputs, err := splitControls(op.Inputs)
	if err := errors.Join(checkInGraph(op), err); err != nil {
		return err
	}
	if len(inputs) == 0 || slices.ContainsFunc(inputs, func(t *ir.Type) bool { return !ir.Compatible(t, op.Output.Type()) }) {
		return errors.New("there must be inputs, each with a type that the output can have")
	}
	return ir.MatchTypes("result", op.AllResults(), []*ir.Type{op.Output.Type(), ir.Tensor(tensor.I32), Control})
}

// Forward is the form of the nodes that pass one value on.
type Forward struct {
	ir.Operation
	Data         *ir.Value
	Controls     []*ir.Value
	Output, Done *ir.Value `ir:"result"`
}

func (*Forward) typesFor(data *ir.Type) (operands, results []*ir.Type) {
	return []*ir.Type{data}, []*ir.Type{data}
}

func (op *Forward) Verify() error { return verifyFlow(op) }

// EnterOp passes a value into the frame of a loop: to its first iteration or, if
// it is Constant, to all.
type EnterOp struct {
	Forward
	Frame              string `ir:"frame_name"`
	Constant           bool   `ir:"is_constant,optional"`
	ParallelIterations int    `ir:"parallel_iterations" default:"10"`
}

var _ = ir.Define[EnterOp]("tf_executor.Enter", ir.ExplicitTypes).Syntax(
	"$operands frame $frame_name [[parallel_iterations $parallel_iterations]] #constant(is_constant) : #flow #attrs",
	flowTypes, ir.NewDirective("constant",
		func(p *ir.Parser, op *EnterOp) {
			// Both fit their fields.
			_ = op.SetAttr("is_constant", ir.BoolAttr(p.Take("constant")))
			_ = op.SetAttr("parallel_iterations", ir.Int(op.ParallelIterations))
		},
		func(p *ir.Printer, op *EnterOp) {
			if op.Constant {
				p.Text("constant")
			}
		}))

// FitsSyntax implements [ir.SyntaxFitter]: as in TensorFlow, reading the custom
// form sets both optional attributes.
func (op *EnterOp) FitsSyntax() bool {
	return op.Attr("is_constant") != nil && op.Attr("parallel_iterations") != nil
}

// ExitOp passes a value out of the frame of a loop.
type ExitOp struct{ Forward }

var _ = ir.Define[ExitOp]("tf_executor.Exit", ir.ExplicitTypes).Syntax(flowSyntax, flowTypes)

// FitsSyntax implements [ir.SyntaxFitter]: TensorFlow reads no signature here.
func (op *ExitOp) FitsSyntax() bool { return hasUsualTypes(op) }

// LoopCondOp passes on the bool that says whether a loop goes on.
type LoopCondOp struct{ Forward }

var _ = ir.Define[LoopCondOp]("tf_executor.LoopCond", ir.ExplicitTypes).Syntax(flowSyntax, flowTypes)

// NextIterationSourceOp yields what its sink was given in the iteration before.
type NextIterationSourceOp struct {
	ir.Operation
	Output, Token, Done *ir.Value `ir:"result"`
}

var _ = ir.Define[NextIterationSourceOp]("tf_executor.NextIteration.Source", ir.ExplicitTypes).Syntax(": #flow #attrs", flowTypes)

func (*NextIterationSourceOp) typesFor(data *ir.Type) (operands, results []*ir.Type) {
	return nil, []*ir.Type{data, Token}
}

func (op *NextIterationSourceOp) Verify() error {
	if !op.Token.HasOneUse() || op.Sink() == nil {
		return errors.New("the token must go to one sink")
	}
	return verifyFlow(op)
}

// Sink returns the node that the token goes to.
func (op *NextIterationSourceOp) Sink() *NextIterationSinkOp {
	for use := range op.Token.Uses() {
		if sink, ok := use.User().(*NextIterationSinkOp); ok {
			return sink
		}
	}
	return nil
}

// NextIterationSinkOp hands Data to the source that Token comes from.
type NextIterationSinkOp struct {
	ir.Operation
	Token, Data *ir.Value
	Controls    []*ir.Value
}

var _ = ir.Define[NextIterationSinkOp]("tf_executor.NextIteration.Sink").
	Syntax("[$token] $data[[, $controls]] : #flow #attrs", flowTypes)

func (*NextIterationSinkOp) typesFor(data *ir.Type) (operands, results []*ir.Type) {
	return []*ir.Type{Token, data}, nil
}

func (op *NextIterationSinkOp) Verify() error {
	if source, ok := op.Token.Def().(*NextIterationSourceOp); !ok || !ir.Compatible(source.Output.Type(), op.Data.Type()) {
		return errors.New("the token must come from a source that can yield the data")
	}
	return verifyFlow(op)
}

// ControlTriggerOp yields a control once its own have come, even dead ones.
type ControlTriggerOp struct {
	ir.Operation
	Controls []*ir.Value
	Done     *ir.Value `ir:"result"`
}

var _ = ir.Define[ControlTriggerOp]("tf_executor.ControlTrigger").Syntax("$controls #attrs")

func (op *ControlTriggerOp) Verify() error { return checkInGraph(op) }

// FitsSyntax implements [ir.SyntaxFitter]: with no operands, the next op's results
// would be read as those.
func (op *ControlTriggerOp) FitsSyntax() bool { return len(op.Controls) > 0 }

func (op *ControlTriggerOp) Infer() ([]*ir.Type, error) {
	return []*ir.Type{Control}, areControls(op.Controls)
}
