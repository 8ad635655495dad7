package tf

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync/atomic"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/rows"
)

// This file has what random ops share. Each is a distribution, which says what is drawn,
// and a source, which says from where: [Seeded], [SeedOperand] or [KeyOperands].

// blocksPerNumber is how far TensorFlow advances a stream for each number that is drawn.
const blocksPerNumber = 256

// Seeded is the source of the random ops that go on from call to call. With both seeds
// zero the numbers cannot be predicted. Otherwise each node has a stream of its own in the
// [Store], and gives what it would in a new TensorFlow session.
type Seeded struct {
	Seed  int64 `ir:"seed,optional"`
	Seed2 int64 `ir:"seed2,optional"`
}

// Effects implements [ir.Effecter].
func (*Seeded) Effects() ir.Effect { return ir.Allocates }

func (s *Seeded) storeAccess() StoreAccess {
	if *s == (Seeded{}) {
		return NoStore
	}
	return ReadsStore // a stream needs no turn
}

// SeedOperand is the source of the stateless random ops: two integers.
type SeedOperand struct{ Seed *ir.Value }

// KeyOperands is the source of the newer stateless random ops: Philox's own state.
type KeyOperands struct{ Key, Counter, Alg *ir.Value }

var ofU64 = among("ui64", tensor.U64)

func expectSeed(seed *ir.Value) error {
	return cmp.Or(ofIndices.expect("seed", seed, 1), agree("the seed's length and 2", seed.Type().Len(), 2))
}

func scramble(seed *tensor.Tensor) kernel.Stream {
	return kernel.ScrambledStream(uint64(seed.IntAt(0)), uint64(seed.IntAt(1)))
}

// checkSource checks the operands of op's source.
func checkSource(op ir.Op) error {
	if i := operandNumber(op, "seed"); i >= 0 {
		return expectSeed(op.OperandAt(i))
	}
	if i := operandNumber(op, "key"); i >= 0 {
		return cmp.Or(ofU64.expectOne("key", op.OperandAt(i)), ofU64.expect("counter", op.OperandAt(i+1), 1), ofI32.expectOne("alg", op.OperandAt(i+2)))
	}
	return nil
}

// streamOf returns the place that op draws from, of which it may use the given number of blocks.
func streamOf(env *ir.Env, op ir.Op, in []*tensor.Tensor, blocks int) (kernel.Stream, error) {
	if i := operandNumber(op, "seed"); i >= 0 {
		return scramble(in[i]), nil
	}
	if i := operandNumber(op, "key"); i >= 0 {
		key, counter := in[i], in[i+1]
		if err := cmp.Or(expectPhilox(in[i+2]), demand(counter.Len() >= 2, "the counter has %d elements, want 2", counter.Len())); err != nil {
			return kernel.Stream{}, err
		}
		return kernel.Stream{Key: key.BitsAt(0), Low: counter.BitsAt(0), High: counter.BitsAt(1)}, nil
	}
	seed, _ := op.Attr("seed").(ir.IntAttr)
	seed2, _ := op.Attr("seed2").(ir.IntAttr)
	if seed.Value == 0 && seed2.Value == 0 {
		return kernel.Stream{Key: rand.Uint64(), High: rand.Uint64()}, nil
	}
	name := fmt.Sprint(op.Loc(), " ", seed.Value, seed2.Value)
	handle, err := SharedResource(env, op.OpName(), name, func() (*atomic.Uint64, error) { return new(atomic.Uint64), nil })
	if err != nil {
		return kernel.Stream{}, err
	}
	used, err := ResourceOf[*atomic.Uint64](env, handle)
	if err != nil {
		return kernel.Stream{}, err
	}
	return kernel.Stream{Key: uint64(seed.Value), Low: used.Add(uint64(blocks)) - uint64(blocks), High: uint64(seed2.Value)}, nil
}

// TensorFlow's numbers for algorithms.
const (
	algPhilox     = 1
	algAutoSelect = 3
)

func expectPhilox(alg *tensor.Tensor) error {
	return demand(firstInt(alg) == algPhilox || firstInt(alg) == algAutoSelect, "algorithm %d is not Philox, which alone the CPU has", firstInt(alg))
}

// operandNumber returns the position of an operand, in an op that has no lists of them.
func operandNumber(op ir.Op, name string) int {
	return slices.IndexFunc(op.Info().Operands(), func(f ir.Field) bool { return f.Name == name })
}

// drawnType returns the element type that a random op was given for its result.
func drawnType(result *ir.Value, allowed dtypeSet) (*ir.Type, error) {
	if result == nil {
		return nil, errors.New("the result's type must be given")
	}
	return result.Type().Elem(), allowed.expect("the result", result)
}

// inferDraw is the Infer of a random op whose first operand is the shape of its result.
func inferDraw(op ir.Op, shape, result *ir.Value, allowed dtypeSet, faults ...error) ([]*ir.Type, error) {
	elem, err := drawnType(result, allowed)
	if err = cmp.Or(err, ofIndices.expect("shape", shape, 1), checkSource(op), cmp.Or(faults...)); err != nil {
		return nil, err
	}
	return []*ir.Type{shapedBy(elem, shape)}, nil
}

// distribution fills a tensor from a stream.
type distribution func(s kernel.Stream, t kernel.Threads, dtype tensor.DType, dims []int) *tensor.Tensor

// reserveDraws is called before a stream is advanced for them.
func reserveDraws(env *ir.Env, dtype tensor.DType, dims ...int) error {
	if err := rows.Reserve(env, dtype, dims...); err != nil {
		return err
	}
	return env.Announce(int64(tensor.Shape(dims).Len()) * int64(dtype.Size()))
}

// evalDraw is the Eval that goes with [inferDraw].
func evalDraw(env *ir.Env, op ir.Op, in []*tensor.Tensor, draw distribution) ([]*tensor.Tensor, error) {
	shape := tensor.Shape(in[0].Ints())
	if err := reserveDraws(env, op.ResultAt(0).Type().DType(), shape...); err != nil {
		return nil, err
	}
	stream, err := streamOf(env, op, in, shape.Len()*blocksPerNumber)
	if err != nil {
		return nil, err
	}
	return yields(draw(stream, threads(env), op.ResultAt(0).Type().DType(), shape), nil)
}

var (
	ofRandomFloats = among("f16, bf16, f32 or f64", tensor.F16, tensor.BF16, tensor.F32, tensor.F64)
	ofWords        = among("integers of 32 or 64 bits", tensor.I32, tensor.I64, tensor.U32, tensor.U64)
)
