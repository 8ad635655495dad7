package legalize

import (
	"errors"
	"fmt"
	"math"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

// Check is an op with no results that fails where a TensorFlow kernel would, and
// the MHLO op beside it would not.
type Check interface {
	ir.Evaluator
	// Passes builds bools that are all true only if Eval would succeed.
	Passes(b *builder.Builder) *ir.Value
}

// CheckRangeOp fails if one of the integers in Values is negative or not below its
// limit. The limits repeat over the elements, in row-major order; there may be none.
type CheckRangeOp struct {
	ir.Operation
	Values *ir.Value
	Name   string `ir:"name"` // of the values, for the message
	Limits []int  `ir:"limits,array,optional"`
}

// CheckNonzeroOp fails if one of the integers in Divisor is zero.
type CheckNonzeroOp struct {
	ir.Operation
	Divisor *ir.Value
}

// CheckAllOp fails with Message unless all the bools in Holds are true.
type CheckAllOp struct {
	ir.Operation
	Holds   *ir.Value
	Message string `ir:"message"`
}

var (
	_ = ir.Define[CheckAllOp]("tfir.check_all")
	_ = ir.Define[CheckRangeOp]("tfir.check_range")
	_ = ir.Define[CheckNonzeroOp]("tfir.check_nonzero")
)

// Passes implements [Check].
func (op *CheckAllOp) Passes(*builder.Builder) *ir.Value { return op.Holds }

// Passes implements [Check].
func (op *CheckNonzeroOp) Passes(b *builder.Builder) *ir.Value {
	return mhlo.Compare(b, op.Divisor, mhlo.FullLike(b, op.Divisor, 0), mhlo.NE)
}

// Passes implements [Check].
func (op *CheckRangeOp) Passes(b *builder.Builder) *ir.Value {
	x, n := op.Values, len(op.Limits)
	if x.Type().DType().Bits() < 32 {
		x = mhlo.Convert(b, x, tensor.I32)
	}
	if n > 1 {
		x = mhlo.Reshape(b, x, x.Type().Len()/n, n)
	}
	passes := mhlo.Compare(b, x, mhlo.FullLike(b, x, 0), mhlo.GE)
	if n == 0 {
		return passes
	}
	limits := slices.Clone(op.Limits)
	for i := range limits {
		limits[i] = min(max(limits[i], 0), math.MaxInt32)
	}
	limit := mhlo.FullLike(b, x, float64(limits[0]))
	if n > 1 {
		limit = mhlo.BroadcastLike(b, mhlo.Constant(b, tensor.FromInts(x.Type().DType(), limits, n)), x, 1)
	}
	return mhlo.And(b, passes, mhlo.Compare(b, x, limit, mhlo.LT))
}

func (op *CheckAllOp) Verify() error {
	if t := op.Holds.Type(); !t.IsTensor() || t.DType() != tensor.Bool {
		return fmt.Errorf("the condition must hold bools, but is %v", t)
	}
	return nil
}

func (op *CheckAllOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if slices.Contains(tensor.Data[bool](in[0]), false) {
		return nil, errors.New(op.Message)
	}
	return nil, nil
}

func checkAll(holds formula, message string) {
	builder.Create(holds.b, &CheckAllOp{Holds: holds.Value, Message: message})
}

func (op *CheckRangeOp) Verify() error { return wantIntegers(op.Values, op.Name) }

func (op *CheckNonzeroOp) Verify() error { return wantIntegers(op.Divisor, "the divisor") }

func wantIntegers(v *ir.Value, name string) error {
	if !v.Type().IsTensor() || !v.Type().DType().IsInteger() {
		return fmt.Errorf("%s must hold integers, but is %v", name, v.Type())
	}
	return nil
}

func (op *CheckRangeOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	next := 0
	for i := range in[0].Len() {
		v := in[0].IntAt(i)
		if len(op.Limits) == 0 {
			if v < 0 {
				return nil, fmt.Errorf("%s is %d, and must not be negative", elementName(op.Name, in[0].Shape(), i), v)
			}
			continue
		}
		if v < 0 || v >= int64(op.Limits[next]) {
			return nil, fmt.Errorf("%s is %d, which is not in [0, %d)", elementName(op.Name, in[0].Shape(), i), v, op.Limits[next])
		}
		if next++; next == len(op.Limits) {
			next = 0
		}
	}
	return nil, nil
}

func (op *CheckNonzeroOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	for i := range in[0].Len() {
		if in[0].IntAt(i) == 0 {
			return nil, fmt.Errorf("integer division by zero, at %s", elementName("y", in[0].Shape(), i))
		}
	}
	return nil, nil
}

// elementName returns a name with the index of element i, such as "indices[0 2]".
func elementName(name string, shape tensor.Shape, i int) string {
	if len(shape) == 0 {
		return name
	}
	return name + fmt.Sprint(coordinatesOf(shape, i))
}

func checkRange(b *builder.Builder, values *ir.Value, name string, limits ...int) {
	builder.Create(b, &CheckRangeOp{Values: values, Name: name, Limits: limits})
}

// DropChecks returns a pattern that removes every [Check], to leave plain MHLO.
func DropChecks() rewrite.Pattern {
	return rewrite.For("drop-checks", func(op Check, rw *rewrite.Rewriter) error { return rw.Erase(op) })
}

// dropPassedChecks removes the checks that a constant passes.
func dropPassedChecks() rewrite.Pattern {
	return rewrite.For("drop-passed-checks", func(op Check, rw *rewrite.Rewriter) error {
		value, ok := ir.DenseValue(op.OperandAt(0))
		if !ok {
			return rw.Skip("the operand is not a constant")
		}
		values := value.Stored()
		if ranges, ok := op.(*CheckRangeOp); ok && values.Len() == 1 && len(ranges.Limits) > 1 { // one vector stands for all
			values = kernel.Broadcast(values, []int{len(ranges.Limits)}, nil)
		}
		if _, failure := op.Eval(nil, []*tensor.Tensor{values}); failure != nil {
			return rw.Skip("the check will fail if it is run")
		}
		return rw.Erase(op)
	})
}

// dropPassedAssertions is [dropPassedChecks] for tf.Assert.
func dropPassedAssertions() rewrite.Pattern {
	return rewrite.For("drop-passed-assertions", func(op *tf.AssertOp, rw *rewrite.Rewriter) error {
		if op.Condition.Type() == ir.Tensor(tensor.Bool) {
			if holds, ok := ir.ConstantOf(op.Condition); ok && tensor.Data[bool](holds)[0] {
				return rw.Erase(op)
			}
		}
		return rw.Skip("the condition is not known to hold")
	})
}
