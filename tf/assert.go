package tf

import (
	"fmt"
	"math"
	"strings"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// AssertOp fails unless Condition is true, showing the first Summarize elements
// of each of Data.
type AssertOp struct {
	ir.Operation
	Condition *ir.Value
	Data      []*ir.Value
	Summarize int `ir:"summarize" default:"3"`
}

// CheckNumericsOp yields Tensor, or fails with Message if it holds a NaN or an infinity.
type CheckNumericsOp struct {
	ir.Operation
	Tensor  *ir.Value
	Message string    `ir:"message"`
	Output  *ir.Value `ir:"result" tf:"T"`
}

var (
	_ = ir.Define[AssertOp]("tf.Assert")
	_ = ir.Define[CheckNumericsOp]("tf.CheckNumerics")
)

func (op *AssertOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if in[0].DType() != tensor.Bool || in[0].Len() != 1 {
		return nil, fmt.Errorf("the condition must be one bool, not %v", ir.TypeOf(in[0]))
	}
	if tensor.Data[bool](in[0])[0] {
		return nil, nil
	}
	const mostMessage = 1 << 20
	var shown strings.Builder
	for _, t := range in[1:] {
		if shown.Len() < mostMessage {
			shown.WriteString(" " + summarize(t, op.Summarize))
		}
	}
	return nil, fmt.Errorf("assertion failed:%s", &shown)
}

// summarize shows the first limit elements of t, or as many as a message can hold if limit is negative.
func summarize(t *tensor.Tensor, limit int) string {
	const mostElements, mostText = 1000, 4096
	if limit < 0 || limit > mostElements {
		limit = mostElements
	}
	var shown []any
	for i := range t.Len() {
		switch dtype := t.DType(); {
		case i == limit:
			return fmt.Sprint(append(shown, "..."))
		case dtype == tensor.String:
			shown = append(shown, fmt.Sprintf("%.*s", mostText, tensor.Data[string](t)[i]))
		case dtype == tensor.F64:
			shown = append(shown, t.FloatAt(i))
		case dtype.IsFloat():
			shown = append(shown, float32(t.FloatAt(i)))
		case dtype.IsInteger() || dtype == tensor.Bool:
			shown = append(shown, t.IntAt(i))
		default:
			return t.String()
		}
	}
	return fmt.Sprint(shown)
}

func (op *CheckNumericsOp) Infer() ([]*ir.Type, error) {
	if !op.Tensor.Type().DType().IsFloat() {
		return nil, fmt.Errorf("the operand must hold floats, but is %v", op.Tensor.Type())
	}
	return []*ir.Type{op.Tensor.Type()}, nil
}

func (op *CheckNumericsOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	for i := range in[0].Len() {
		if x := in[0].FloatAt(i); math.IsNaN(x) || math.IsInf(x, 0) {
			return nil, fmt.Errorf("%s: element %d is %v", op.Message, i, x)
		}
	}
	return []*tensor.Tensor{in[0]}, nil
}
