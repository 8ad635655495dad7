package tf

import (
	"cmp"
	"fmt"

	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/resource"
)

// StatelessRandomGetKeyCounterOp yields the state of Philox that a seed stands for.
type StatelessRandomGetKeyCounterOp struct {
	ir.Operation
	Seed    *ir.Value
	Key     *ir.Value `ir:"result" tf:"=ui64"`
	Counter *ir.Value `ir:"result" tf:"=ui64"`
}

// StatelessRandomGetAlgOp yields the number of the CPU's algorithm, which is Philox.
type StatelessRandomGetAlgOp struct {
	ir.Operation
	Alg *ir.Value `ir:"result" tf:"=i32"`
}

// StatelessRandomGetKeyCounterAlgOp yields the algorithm too.
type StatelessRandomGetKeyCounterAlgOp struct {
	StatelessRandomGetKeyCounterOp
	Alg *ir.Value `ir:"result" tf:"=i32"`
}

// RngReadAndSkipOp yields the state in the variable of a tf.random.Generator, a counter of
// two words and a key, and advances it for Delta numbers.
type RngReadAndSkipOp struct {
	ir.Operation
	writesStore
	Resource, Alg, Delta *ir.Value
	Value                *ir.Value `ir:"result" tf:"=i64"`
}

var (
	_ = ir.Define[StatelessRandomGetKeyCounterOp]("tf.StatelessRandomGetKeyCounter", ir.Pure)
	_ = ir.Define[StatelessRandomGetAlgOp]("tf.StatelessRandomGetAlg", ir.Pure)
	_ = ir.Define[StatelessRandomGetKeyCounterAlgOp]("tf.StatelessRandomGetKeyCounterAlg", ir.Pure)
	_ = ir.Define[RngReadAndSkipOp]("tf.RngReadAndSkip")
)

func (op *StatelessRandomGetKeyCounterOp) Infer() ([]*ir.Type, error) {
	return infers([]*ir.Type{ir.Tensor(tensor.U64, 1), ir.Tensor(tensor.U64, 2)}, expectSeed(op.Seed))
}

func (*StatelessRandomGetKeyCounterOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	s := scramble(in[0])
	return []*tensor.Tensor{tensor.Vector(s.Key), tensor.Vector(s.Low, s.High)}, nil
}

func (*StatelessRandomGetAlgOp) Infer() ([]*ir.Type, error) { return infersOne(ir.Tensor(tensor.I32)) }

func (*StatelessRandomGetAlgOp) Eval(*ir.Env, []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return yields(tensor.Scalar[int32](algPhilox), nil)
}

func (op *StatelessRandomGetKeyCounterAlgOp) Infer() ([]*ir.Type, error) {
	types, err := op.StatelessRandomGetKeyCounterOp.Infer()
	return infers(append(types, ir.Tensor(tensor.I32)), err)
}

func (op *StatelessRandomGetKeyCounterAlgOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	out, err := op.StatelessRandomGetKeyCounterOp.Eval(env, in)
	return append(out, tensor.Scalar[int32](algPhilox)), err
}

const generatorWords = 3

func (op *RngReadAndSkipOp) Infer() ([]*ir.Type, error) {
	return infersOne(ir.Tensor(tensor.I64, generatorWords), cmp.Or(ofIndices.expectOne("alg", op.Alg), ofWords.expectOne("delta", op.Delta)))
}

func (*RngReadAndSkipOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return withVariable(env, in, func(v *resource.Variable) (*tensor.Tensor, error) {
		old, err := v.Read(env)
		if err = cmp.Or(err, expectPhilox(in[1])); err != nil {
			return nil, err
		}
		if old.DType() != tensor.I64 || old.Rank() != 1 || old.Len() < generatorWords {
			return nil, fmt.Errorf("the state is a %v, want at least %d of i64", ir.TypeOf(old), generatorWords)
		}
		next, s := old.Clone(), kernel.Stream{Low: old.BitsAt(0), High: old.BitsAt(1)}.Skip(in[2].BitsAt(0)*blocksPerNumber)
		next.SetBitsAt(0, s.Low)
		next.SetBitsAt(1, s.High)
		return tensor.Vector(tensor.Data[int64](old)[:generatorWords]...), v.Assign(env, threads(env), next, true)
	})
}
