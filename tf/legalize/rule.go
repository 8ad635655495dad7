package legalize

import (
	"reflect"
	"strings"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

// rule is the lowering of one kind of op.
type rule struct {
	op      reflect.Type
	pattern rewrite.Pattern
}

// need is what a lowering must know about the operands. Until that is known the
// op is declined, so the lowering itself has only TensorFlow's checks to make.
type need uint8

const (
	anyType  need = iota // nothing
	ranked               // that they hold numbers, bools or, if the op [takesStrings], those; and their ranks
	static               // that too, and all their dimensions
	updating             // the same, of the operands that are not resource handles
)

// maxConstantOperand bounds the operands that a lowering reads, such as axes.
const maxConstantOperand = 1 << 20

// lower returns the rule for the ops of type T. The constants name the operand
// fields whose values apply reads.
func lower[T ir.Op](n need, apply func(T, *rewrite.Rewriter) error, constants ...string) rule {
	goType := reflect.TypeFor[T]()
	name := "legalize-" + strings.TrimSuffix(goType.Elem().Name(), "Op")
	return rule{goType, rewrite.For(name, func(op T, rw *rewrite.Rewriter) error {
		if err := await(op, rw, n, constants); err != nil {
			return err
		}
		return apply(op, rw)
	})}
}

// byPattern returns the rule for the ops of type T, which an existing pattern lowers.
func byPattern[T ir.Op](p rewrite.Pattern) rule { return rule{reflect.TypeFor[T](), p} }

// await declines op unless enough is known about its operands.
func await(op ir.Op, rw *rewrite.Rewriter, n need, constants []string) error {
	if n == anyType {
		return nil
	}
	if n == ranked && lowersLater(op, rw) {
		n = static
	}
	for i := 0; len(constants) > 0 && i < op.NumOperands(); i++ {
		if v := op.OperandAt(i); !isConstant(v) && slices.Contains(constants, operandName(op, i)) {
			rw.Await(v)
		}
	}
	for i := range op.NumOperands() {
		switch t := op.OperandAt(i).Type(); {
		case n == updating && tf.IsResource(t):
		case !t.IsTensor() || !t.DType().IsPlain() && (t.DType() != tensor.String || !takesStrings(op)):
			return rw.Skip("operand %s has type %v, which MHLO cannot compute with", operandName(op, i), t)
		case !t.Ranked():
			return rw.Skip("the rank of operand %s is not known", operandName(op, i))
		case n >= static && t.Len() == ir.Dynamic:
			return rw.Skip("the shape of operand %s, %v, is not known", operandName(op, i), t)
		case len(constants) == 0 || !slices.Contains(constants, operandName(op, i)):
		case !isConstant(op.OperandAt(i)):
			return rw.Skip("operand %s is not a constant", operandName(op, i))
		case !t.DType().IsInteger() && !t.DType().IsFloat() || t.Len() > maxConstantOperand:
			return ir.Errorf(op, "operand %s cannot have type %v", operandName(op, i), t)
		}
	}
	return nil
}

func isConstant(v *ir.Value) bool {
	_, ok := ir.DenseValue(v)
	return ok
}

// operandName returns the name of the field that holds operand i. If an op that is
// lowered has several lists of operands, they are equally long.
func operandName(op ir.Op, i int) string {
	fields, lists := op.Info().Operands(), 0
	for _, f := range fields {
		if f.Arity == ir.Variadic {
			lists++
		}
	}
	for _, f := range fields {
		if i--; f.Arity == ir.Variadic {
			i -= (op.NumOperands() - len(fields)) / lists
		}
		if i < 0 {
			return f.Name
		}
	}
	return fields[len(fields)-1].Name
}
