package mhlo

import (
	"fmt"
	"math/bits"
	"sync"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// RNGOp yields other random numbers on every run, in the given Shape. They are
// uniform in [A, B), or normal with mean A and standard deviation B.
type RNGOp struct {
	ir.Operation
	A, B, Shape  *ir.Value
	Distribution RNGDistribution `ir:"rng_distribution"`
	Result       *ir.Value       `ir:"result"`
}

var _ = ir.Define[RNGOp]("mhlo.rng").
	SyntaxIn(StableHLO, "$a, $b, $shape, distribution = $rng_distribution #attrs : #signature")

// RNG returns random numbers from a distribution with the scalar parameters x and y.
func RNG(b *builder.Builder, distribution RNGDistribution, x, y, shape *ir.Value) *ir.Value {
	return builder.Create(b, &RNGOp{A: x, B: y, Shape: shape, Distribution: distribution}).Result
}

func (op *RNGOp) Infer() ([]*ir.Type, error) {
	allowed := bools | integers | floats
	if op.Distribution == RNGNormal {
		allowed = floats
	}
	t, err := commonType(allowed, op.A.Type(), op.B.Type())
	if err != nil {
		return nil, err
	}
	if !hasRank(t, 0) {
		return nil, fmt.Errorf("the parameters have type %v, want scalars", t)
	}
	return oneOrError(shapedBy(t, op.Shape, op.Result))
}

func (op *RNGOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	t, err := newShape(env, op.Result.Type(), in[2])
	if err == nil {
		err = env.Announce(int64(t.Len()) * int64(t.DType().Size()))
	}
	switch {
	case err != nil:
		return nil, err
	case op.Distribution == RNGNormal:
		return one(kernel.Normal(in[0], in[1], t.Dims()))
	case kernel.Compare(kernel.Less, in[0], in[1]).IntAt(0) == 0:
		return nil, fmt.Errorf("there is no number from %v up to %v", in[0], in[1])
	}
	return one(kernel.Uniform(in[0], in[1], t.Dims()))
}

// RNGBitGeneratorOp yields random bits that follow from State, and the state to go
// on from. They are the bits that XLA gives on a CPU, where the default algorithm
// is Philox. The state is a key and a counter: two ui64, or three for Philox.
type RNGBitGeneratorOp struct {
	ir.Operation
	State       *ir.Value    `ir:"name=initial_state"`
	Algorithm   RNGAlgorithm `ir:"rng_algorithm"`
	OutputState *ir.Value    `ir:"result"`
	Output      *ir.Value    `ir:"result"`
}

var _ = ir.Define[RNGBitGeneratorOp]("mhlo.rng_bit_generator", ir.Pure|ir.ExplicitTypes).
	SyntaxIn(StableHLO, "$initial_state, algorithm = $rng_algorithm #attrs : #signature")

// RNGBitGenerator returns the next state, and random bits of the static type t.
func RNGBitGenerator(b *builder.Builder, algorithm RNGAlgorithm, state *ir.Value, t *ir.Type) (next, bits *ir.Value) {
	op := builder.Create(b, &RNGBitGeneratorOp{State: state, Algorithm: algorithm}, state.Type(), t)
	return op.OutputState, op.Output
}

func (op *RNGBitGeneratorOp) Infer() ([]*ir.Type, error) {
	state, output := op.State.Type(), op.Output.Type()
	if output.Len() == ir.Dynamic || elementsOf(output)&(integers|floats) == 0 {
		return nil, fmt.Errorf("the output has type %v, want a static tensor of integers or floats", output)
	}
	return []*ir.Type{state, output}, (integers | floats).check("the state", state)
}

func (op *RNGBitGeneratorOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	generate, longest := kernel.ThreadsOf(env).Philox, 3
	if op.Algorithm == RNGThreeFry {
		generate, longest = kernel.ThreeFry, 2
	}
	if n := in[0].Len(); in[0].DType() != tensor.U64 || n < 2 || n > longest {
		return nil, fmt.Errorf("the state has type %v, which does not suit algorithm %v", ir.TypeOf(in[0]), op.Algorithm)
	}
	state, output := in[0].Clone(), tensor.Zeros(op.Output.Type().DType(), op.Output.Type().Dims()...)
	generate(output, tensor.Data[uint64](state))
	return []*tensor.Tensor{state, output}, nil
}

// RNGStateOp yields the state of XLA's global generator, and advances it by Delta.
type RNGStateOp struct {
	ir.Operation
	Delta  int       `ir:"delta"`
	Result *ir.Value `ir:"result"`
}

var _ = ir.Define[RNGStateOp]("mhlo.xla.rng_get_and_update_state").Syntax("#attrs")

func (op *RNGStateOp) Infer() ([]*ir.Type, error) { return one(ir.Tensor(tensor.U64, 2)) }

// globalRNG is a 128-bit counter, its low half first. It starts where XLA's does.
var globalRNG = struct {
	sync.Mutex
	low, high uint64
}{low: 0x7012395}

func (op *RNGStateOp) Eval(*ir.Env, []*tensor.Tensor) ([]*tensor.Tensor, error) {
	globalRNG.Lock()
	defer globalRNG.Unlock()
	state := tensor.Vector(globalRNG.low, globalRNG.high)
	low, carry := bits.Add64(globalRNG.low, uint64(op.Delta), 0)
	globalRNG.low, globalRNG.high = low, globalRNG.high+carry
	return one(state)
}
