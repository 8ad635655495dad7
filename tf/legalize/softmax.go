package legalize

import (
	"errors"
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf"
)

var softmaxRules = []rule{
	ofLogits[*tf.SoftmaxOp](softmax),
	ofLogits[*tf.LogSoftmaxOp](logSoftmax),
	lower(static, denseCrossEntropy),
	lower(static, sparseCrossEntropy),
}

// ofLogits returns the rule for an op that applies f to its operand, [shifted].
func ofLogits[T ir.Op](f func(*builder.Builder, *ir.Value) *ir.Value) rule {
	return lower(ranked, func(op T, rw *rewrite.Rewriter) error {
		if op.OperandAt(0).Type().Rank() == 0 {
			return errors.New("the logits must have at least one dimension")
		}
		return replaceConverted(op, rw, f(rw.Builder, shifted(rw.Builder, op.OperandAt(0))))
	})
}

// shifted returns the logits less their maximum along the last dimension, so that
// their exponentials cannot overflow.
func shifted(b *builder.Builder, logits *ir.Value) *ir.Value {
	x := widen(b, logits)
	return mhlo.Subtract(b, x, overClasses(b, mhlo.ReduceMax(b, x, x.Type().Rank()-1), x))
}

// overClasses repeats v along the last dimension of like.
func overClasses(b *builder.Builder, v, like *ir.Value) *ir.Value {
	return mhlo.BroadcastBack(b, v, like, like.Type().Rank()-1)
}

func sumOfClasses(b *builder.Builder, x *ir.Value) *ir.Value {
	return mhlo.ReduceSum(b, x, x.Type().Rank()-1)
}

func softmax(b *builder.Builder, shifted *ir.Value) *ir.Value {
	exp := mhlo.Exp(b, shifted)
	sum := sumOfClasses(b, exp)
	return mhlo.Multiply(b, exp, overClasses(b, mhlo.Divide(b, mhlo.FullLike(b, sum, 1), sum), exp)) // as TensorFlow's kernel does
}

func logSoftmax(b *builder.Builder, shifted *ir.Value) *ir.Value {
	return mhlo.Subtract(b, shifted, overClasses(b, mhlo.Log(b, sumOfClasses(b, mhlo.Exp(b, shifted))), shifted))
}

func denseCrossEntropy(op *tf.SoftmaxCrossEntropyWithLogitsOp, rw *rewrite.Rewriter) error {
	b := rw.Builder
	both, err := broadcast(b, op.Features, op.Labels)
	if err != nil {
		return err
	}
	if both[0].Type().Rank() != 2 {
		return fmt.Errorf("the logits %v and the labels %v must be matrices", op.Features.Type(), op.Labels.Type())
	}
	x, labels := shifted(b, both[0]), widen(b, both[1])
	loss := mhlo.Negate(b, sumOfClasses(b, mhlo.Multiply(b, labels, logSoftmax(b, x))))
	return replaceConverted(op, rw, loss, mhlo.Subtract(b, softmax(b, x), labels))
}

func sparseCrossEntropy(op *tf.SparseSoftmaxCrossEntropyWithLogitsOp, rw *rewrite.Rewriter) error {
	b, t := rw.Builder, op.Features.Type()
	if t.Rank() != 2 || !slices.Equal(op.Labels.Type().Dims(), t.Dims()[:1]) {
		return fmt.Errorf("the logits %v must be a matrix with a row for each of the labels %v", t, op.Labels.Type())
	}
	checkRange(b, op.Labels, "labels", t.Dim(1))
	x, hot := shifted(b, op.Features), isIndex(b, op.Labels, 1, t.Dim(1))
	loss := mhlo.Negate(b, sumOfClasses(b, keepWhere(b, hot, logSoftmax(b, x))))
	return replaceConverted(op, rw, loss, mhlo.Subtract(b, softmax(b, x), mhlo.Convert(b, hot, x.Type().DType())))
}
