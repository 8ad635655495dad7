package tf

import (
	"cmp"
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// Draw is the form of the ops that yield random numbers of a given shape.
type Draw struct {
	ir.Operation
	Shape *ir.Value
}

// FloatDraw is a [Draw] of floats. The op that embeds it adds a source.
type FloatDraw struct {
	Draw
	Output *ir.Value `ir:"result" tf:"dtype=f32"`
}

// BitsDraw is a [Draw] of integers, all of whose values are equally likely.
type BitsDraw struct {
	Draw
	Output *ir.Value `ir:"result" tf:"dtype=ui64"`
}

// IntegerDraw is a [Draw] of integers from the last operand but one up to, but never, the last.
type IntegerDraw struct{ Draw }

// ClassDraw is the form of the ops that draw NumSamples classes for each row of Logits.
type ClassDraw struct {
	ir.Operation
	Logits, NumSamples *ir.Value
	Output             *ir.Value `ir:"result" tf:"output_dtype=i64"`
}

// Shuffle is the form of the ops that reorder the rows of Value.
type Shuffle struct {
	ir.Operation
	Value  *ir.Value
	Output *ir.Value `ir:"result" tf:"T"`
}

// RandomUniformOp yields floats in [0, 1).
type RandomUniformOp struct {
	FloatDraw
	Seeded
}

// StatelessRandomUniformOp is [RandomUniformOp] for a seed.
type StatelessRandomUniformOp struct {
	FloatDraw
	SeedOperand
}

// StatelessRandomUniformV2Op is [RandomUniformOp] for a key and a counter.
type StatelessRandomUniformV2Op struct {
	FloatDraw
	KeyOperands
}

// RandomStandardNormalOp yields standard normal floats.
type RandomStandardNormalOp struct {
	FloatDraw
	Seeded
}

// StatelessRandomNormalOp is [RandomStandardNormalOp] for a seed.
type StatelessRandomNormalOp struct {
	FloatDraw
	SeedOperand
}

// StatelessRandomNormalV2Op is [RandomStandardNormalOp] for a key and a counter.
type StatelessRandomNormalV2Op struct {
	FloatDraw
	KeyOperands
}

// TruncatedNormalOp yields standard normal floats in (-2, 2).
type TruncatedNormalOp struct {
	FloatDraw
	Seeded
}

// StatelessTruncatedNormalOp is [TruncatedNormalOp] for a seed.
type StatelessTruncatedNormalOp struct {
	FloatDraw
	SeedOperand
}

// StatelessTruncatedNormalV2Op is [TruncatedNormalOp] for a key and a counter.
type StatelessTruncatedNormalV2Op struct {
	FloatDraw
	KeyOperands
}

// StatelessRandomUniformFullIntOp yields random bits for a seed.
type StatelessRandomUniformFullIntOp struct {
	BitsDraw
	SeedOperand
}

// StatelessRandomUniformFullIntV2Op yields random bits for a key and a counter.
type StatelessRandomUniformFullIntV2Op struct {
	BitsDraw
	KeyOperands
}

// RandomUniformIntOp yields integers in a range.
type RandomUniformIntOp struct {
	IntegerDraw
	Seeded
	Minval, Maxval *ir.Value
	Output         *ir.Value `ir:"result" tf:"Tout"`
}

// StatelessRandomUniformIntOp is [RandomUniformIntOp] for a seed.
type StatelessRandomUniformIntOp struct {
	IntegerDraw
	SeedOperand
	Minval, Maxval *ir.Value
	Output         *ir.Value `ir:"result" tf:"dtype"`
}

// StatelessRandomUniformIntV2Op is [RandomUniformIntOp] for a key and a counter.
type StatelessRandomUniformIntV2Op struct {
	IntegerDraw
	KeyOperands
	Minval, Maxval *ir.Value
	Output         *ir.Value `ir:"result" tf:"dtype"`
}

// MultinomialOp yields classes, each as likely as the softmax of the logits says.
type MultinomialOp struct {
	ClassDraw
	Seeded
}

// StatelessMultinomialOp is [MultinomialOp] for a seed.
type StatelessMultinomialOp struct {
	ClassDraw
	SeedOperand
}

// RandomShuffleOp yields the rows of a tensor in a random order.
type RandomShuffleOp struct {
	Shuffle
	Seeded
}

// StatelessShuffleOp is [RandomShuffleOp] for a key and a counter.
type StatelessShuffleOp struct {
	Shuffle
	KeyOperands
}

var (
	_ = ir.Define[StatelessRandomUniformFullIntOp]("tf.StatelessRandomUniformFullInt", ir.Pure)
	_ = ir.Define[StatelessRandomUniformFullIntV2Op]("tf.StatelessRandomUniformFullIntV2", ir.Pure)
	_ = ir.Define[RandomUniformIntOp]("tf.RandomUniformInt")
	_ = ir.Define[StatelessRandomUniformIntOp]("tf.StatelessRandomUniformInt", ir.Pure)
	_ = ir.Define[StatelessRandomUniformIntV2Op]("tf.StatelessRandomUniformIntV2", ir.Pure)
	_ = ir.Define[MultinomialOp]("tf.Multinomial")
	_ = ir.Define[StatelessMultinomialOp]("tf.StatelessMultinomial", ir.Pure)
	_ = ir.Define[RandomShuffleOp]("tf.RandomShuffle")
	_ = ir.Define[StatelessShuffleOp]("tf.StatelessShuffle", ir.Pure)
)

// distributions says what each [FloatDraw] draws.
var distributions = map[*ir.OpInfo]distribution{
	ir.Define[RandomUniformOp]("tf.RandomUniform"):                                    kernel.Stream.Uniform,
	ir.Define[StatelessRandomUniformOp]("tf.StatelessRandomUniform", ir.Pure):         kernel.Stream.Uniform,
	ir.Define[StatelessRandomUniformV2Op]("tf.StatelessRandomUniformV2", ir.Pure):     kernel.Stream.Uniform,
	ir.Define[RandomStandardNormalOp]("tf.RandomStandardNormal"):                      kernel.Stream.Normal,
	ir.Define[StatelessRandomNormalOp]("tf.StatelessRandomNormal", ir.Pure):           kernel.Stream.Normal,
	ir.Define[StatelessRandomNormalV2Op]("tf.StatelessRandomNormalV2", ir.Pure):       kernel.Stream.Normal,
	ir.Define[TruncatedNormalOp]("tf.TruncatedNormal"):                                kernel.Stream.TruncatedNormal,
	ir.Define[StatelessTruncatedNormalOp]("tf.StatelessTruncatedNormal", ir.Pure):     kernel.Stream.TruncatedNormal,
	ir.Define[StatelessTruncatedNormalV2Op]("tf.StatelessTruncatedNormalV2", ir.Pure): kernel.Stream.TruncatedNormal,
}

func (op *FloatDraw) Infer() ([]*ir.Type, error) {
	return inferDraw(op, op.Shape, op.Output, ofRandomFloats)
}

func (op *FloatDraw) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return evalDraw(env, op, in, distributions[op.Info()])
}

func (op *BitsDraw) Infer() ([]*ir.Type, error) { return inferDraw(op, op.Shape, op.Output, ofWords) }

func (op *BitsDraw) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return evalDraw(env, op, in, kernel.Stream.Bits)
}

func (op *IntegerDraw) Infer() ([]*ir.Type, error) {
	low, high := op.OperandAt(op.NumOperands()-2), op.OperandAt(op.NumOperands()-1)
	return inferDraw(op, op.Shape, low, ofIndices, ofIndices.expect("minval", low, 0), like(low).expect("maxval", high, 0))
}

func (op *IntegerDraw) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	low, high := in[len(in)-2].IntAt(0), in[len(in)-1].IntAt(0)
	if low >= high && !slices.Contains(in[0].Ints(), 0) {
		return nil, fmt.Errorf("minval %d must be below maxval %d", low, high)
	}
	return evalDraw(env, op, in, func(s kernel.Stream, t kernel.Threads, dtype tensor.DType, dims []int) *tensor.Tensor {
		return s.Integers(t, dtype, dims, low, high)
	})
}

func (op *ClassDraw) Infer() ([]*ir.Type, error) {
	elem, err := drawnType(op.Output, ofIndices)
	if err = cmp.Or(err, ofFloats.expect("logits", op.Logits, 2), ofI32.expect("num_samples", op.NumSamples, 0), checkSource(op)); err != nil {
		return nil, err
	}
	return []*ir.Type{ir.TensorOf(elem, op.Logits.Type().Dim(0), knownSize(op.NumSamples, 0))}, nil
}

func (op *ClassDraw) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	batch, classes, n := in[0].Shape()[0], in[0].Shape()[1], firstInt(in[1])
	if err := cmp.Or(reserveDraws(env, tensor.I64, batch, n), demand(classes > 0, "there are no classes to draw from")); err != nil {
		return nil, err
	}
	words := 2 * batch * ((n + 3) / 4 * 4) // a double has two
	stream, err := streamOf(env, op, in, words*blocksPerNumber)
	if err != nil {
		return nil, err
	}
	return yields(kernel.Convert(stream.Categorical(threads(env), in[0], n), op.ResultAt(0).Type().DType()), nil)
}

func (op *Shuffle) Infer() ([]*ir.Type, error) {
	return infersOne(op.Value.Type(), ofAnything.expect("value", op.Value), checkSource(op))
}

func (op *Shuffle) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	blocks := 0
	if in[0].Rank() > 0 && in[0].Len() > 1 {
		blocks = (in[0].Shape()[0] + 2) / 4 // a word for each row but the last
	}
	stream, err := streamOf(env, op, in, blocks)
	if err != nil {
		return nil, err
	}
	return yields(stream.Shuffle(threads(env), in[0]), nil)
}
