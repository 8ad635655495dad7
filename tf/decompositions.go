package tf

import (
	"fmt"
	"math"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// LuOp factors square matrices as L·U, which share the result Lu, and gives in P which
// row of the input each row of that product is. A singular matrix is an error.
type LuOp struct {
	ir.Operation
	Input *ir.Value
	Lu    *ir.Value `ir:"result" tf:"T"`
	P     *ir.Value `ir:"result" tf:"output_idx_type=i32"`
}

// QrOp factors matrices as Q·R, with orthonormal columns in Q and R upper triangular.
// With FullMatrices, Q is square.
type QrOp struct {
	ir.Operation
	Input        *ir.Value
	FullMatrices bool      `ir:"full_matrices,optional"`
	Q, R         *ir.Value `ir:"result" tf:"T"`
}

// SvdOp factors matrices as U·diag(S)·Vᴴ, with S falling. With FullMatrices, U and V
// are square; without ComputeUV they are empty. Each pair of vectors is only
// determined up to a sign, which may not be TensorFlow's.
type SvdOp struct {
	ir.Operation
	Input        *ir.Value
	ComputeUV    bool      `ir:"compute_uv" default:"true"`
	FullMatrices bool      `ir:"full_matrices,optional"`
	S, U, V      *ir.Value `ir:"result" tf:"T"`
}

// SelfAdjointEigV2Op finds the eigenvalues, rising, of Hermitian matrices given by
// their lower triangles. With ComputeV, the columns of V are the eigenvectors, whose
// signs may not be TensorFlow's; without, V is empty.
type SelfAdjointEigV2Op struct {
	ir.Operation
	Input    *ir.Value
	ComputeV bool      `ir:"compute_v" default:"true"`
	E, V     *ir.Value `ir:"result" tf:"T"`
}

var (
	_ = ir.Define[LuOp]("tf.Lu", ir.Pure|ir.ExplicitTypes)
	_ = ir.Define[QrOp]("tf.Qr", ir.Pure)
	_ = ir.Define[SvdOp]("tf.Svd", ir.Pure)
	_ = ir.Define[SelfAdjointEigV2Op]("tf.SelfAdjointEigV2", ir.Pure)
)

func (op *LuOp) Infer() ([]*ir.Type, error) {
	m, err := squareMatricesIn(op.Input)
	if err != nil {
		return nil, err
	}
	if t := op.P.Type(); !t.IsTensor() || !t.DType().IsInteger() {
		return nil, fmt.Errorf("the permutation must hold integers, but is %v", t)
	}
	return []*ir.Type{m.Type, m.each(m.rows).WithElem(op.P.Type().Elem())}, nil
}

func (op *LuOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	f, err := factorInvertible(env, in[0], false)
	if err != nil {
		return nil, err
	}
	return asResults(env, op, f.Factors, f.Permutation())
}

// bases returns how many vectors a factorization has for the columns and for the
// rows. The least of two dimensions is unknown if either is.
func (m matrices) bases(full bool) (left, right int) {
	if full {
		return m.rows, m.cols
	}
	return min(m.rows, m.cols), min(m.rows, m.cols)
}

func (op *QrOp) Infer() ([]*ir.Type, error) {
	m, err := matricesIn(op.Input)
	if err != nil {
		return nil, err
	}
	k, _ := m.bases(op.FullMatrices)
	return []*ir.Type{m.each(m.rows, k), m.each(k, m.cols)}, nil
}

func (op *QrOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	size := in[0].Shape()[in[0].Rank()-2:]
	k, _ := matrices{rows: size[0], cols: size[1]}.bases(op.FullMatrices)
	f := kernel.FactorQR(threads(env), in[0])
	return asResults(env, op, f.Q(threads(env), k), f.R(threads(env), k))
}

// omitted returns the type of a result that was not asked for. TensorFlow's shape
// function says that it is an empty vector, but its kernel leaves an unset scalar.
func (m matrices) omitted() *ir.Type { return m.WithDims(0) }

func (op *SvdOp) Infer() ([]*ir.Type, error) {
	m, err := matricesIn(op.Input)
	if err != nil {
		return nil, err
	}
	values := m.each(min(m.rows, m.cols))
	if !op.ComputeUV {
		return []*ir.Type{values, m.omitted(), m.omitted()}, nil
	}
	left, right := m.bases(op.FullMatrices)
	return []*ir.Type{values, m.each(m.rows, left), m.each(m.cols, right)}, nil
}

func (op *SvdOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if !op.ComputeUV {
		s, _, _ := kernel.SVD(threads(env), in[0], kernel.NoVectors)
		return asResults(env, op, s, tensor.Vector[float64](), tensor.Vector[float64]())
	}
	want := kernel.ThinVectors
	if op.FullMatrices {
		want = kernel.FullVectors
	}
	s, u, v := kernel.SVD(threads(env), in[0], want)
	return asResults(env, op, s, u, v)
}

func (op *SelfAdjointEigV2Op) Infer() ([]*ir.Type, error) {
	m, err := squareMatricesIn(op.Input)
	if err != nil {
		return nil, err
	}
	if !op.ComputeV {
		return []*ir.Type{m.each(m.rows), m.omitted()}, nil
	}
	return []*ir.Type{m.each(m.rows), m.Type}, nil
}

func (op *SelfAdjointEigV2Op) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	e, v := kernel.HermitianEigen(threads(env), in[0], op.ComputeV)
	if i := slices.IndexFunc(tensor.Data[float64](e), math.IsNaN); i >= 0 {
		return nil, fmt.Errorf("matrix %d of the input is not finite", i/e.Shape()[e.Rank()-1])
	}
	if !op.ComputeV {
		v = tensor.Vector[float64]()
	}
	return asResults(env, op, e, v)
}
