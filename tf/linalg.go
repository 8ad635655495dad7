package tf

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// The ops of linear algebra take the matrices in the last two dimensions of a tensor.

// OfMatrices is the form of the ops that have one result for square matrices.
type OfMatrices struct {
	ir.Operation
	Input  *ir.Value
	Output *ir.Value `ir:"result" tf:"T"`
}

type (
	// CholeskyOp is the L for which L·Lᴴ has the input's lower triangle, or NaN if there is none.
	CholeskyOp struct{ OfMatrices }
	// MatrixDeterminantOp is the determinant.
	MatrixDeterminantOp struct{ OfMatrices }
)

// LogMatrixDeterminantOp is the determinant as Sign·exp(LogAbsDeterminant).
type LogMatrixDeterminantOp struct {
	ir.Operation
	Input                   *ir.Value
	Sign, LogAbsDeterminant *ir.Value `ir:"result" tf:"T"`
}

// MatrixInverseOp inverts the input or, with Adjoint, its conjugate transpose. A
// singular matrix is an error.
type MatrixInverseOp struct {
	OfMatrices
	Adjoint bool `ir:"adjoint,optional"`
}

// LinearSystem is the form of the ops that find the x for which Matrix·x = RHS. With
// Adjoint, they take the conjugate transpose of Matrix.
type LinearSystem struct {
	ir.Operation
	Matrix, RHS *ir.Value
	Adjoint     bool      `ir:"adjoint,optional"`
	Output      *ir.Value `ir:"result" tf:"T"`
}

// MatrixSolveOp solves a [LinearSystem]. A singular matrix is an error.
type MatrixSolveOp struct{ LinearSystem }

// MatrixTriangularSolveOp reads one triangle of Matrix, and broadcasts the batches.
type MatrixTriangularSolveOp struct {
	LinearSystem
	Lower bool `ir:"lower" default:"true"`
}

// MatrixSolveLsOp finds the x that minimizes |Matrix·x - RHS|² + L2Regularizer·|x|², and
// fails if several do. Without Fast it ignores L2Regularizer and takes the shortest x.
type MatrixSolveLsOp struct {
	ir.Operation
	Matrix, RHS, L2Regularizer *ir.Value
	Fast                       bool      `ir:"fast" default:"true"`
	Output                     *ir.Value `ir:"result" tf:"T"`
}

// TridiagonalSolveOp solves systems whose matrices are given as three rows: the entries
// above, on and below the diagonal. It always pivots. The solution for a singular
// matrix is NaN, unless PerturbSingular raises the pivots that are too small.
type TridiagonalSolveOp struct {
	ir.Operation
	Diagonals, RHS  *ir.Value
	PartialPivoting bool      `ir:"partial_pivoting" default:"true"`
	PerturbSingular bool      `ir:"perturb_singular,optional"`
	Output          *ir.Value `ir:"result" tf:"T"`
}

// TridiagonalMatMulOp multiplies RHS by matrices whose diagonals are given as rows.
type TridiagonalMatMulOp struct {
	ir.Operation
	Superdiag, Maindiag, Subdiag, RHS *ir.Value
	Output                            *ir.Value `ir:"result" tf:"T"`
}

// CrossOp is the cross product of the vectors in the last dimension.
type CrossOp struct {
	ir.Operation
	A, B    *ir.Value
	Product *ir.Value `ir:"result" tf:"T"`
}

var (
	_ = ir.Define[CholeskyOp]("tf.Cholesky", ir.Pure)
	_ = ir.Define[MatrixDeterminantOp]("tf.MatrixDeterminant", ir.Pure)
	_ = ir.Define[LogMatrixDeterminantOp]("tf.LogMatrixDeterminant", ir.Pure)
	_ = ir.Define[MatrixInverseOp]("tf.MatrixInverse", ir.Pure)
	_ = ir.Define[MatrixSolveOp]("tf.MatrixSolve", ir.Pure)
	_ = ir.Define[MatrixTriangularSolveOp]("tf.MatrixTriangularSolve", ir.Pure)
	_ = ir.Define[MatrixSolveLsOp]("tf.MatrixSolveLs", ir.Pure)
	_ = ir.Define[TridiagonalSolveOp]("tf.TridiagonalSolve", ir.Pure)
	_ = ir.Define[TridiagonalMatMulOp]("tf.TridiagonalMatMul", ir.Pure)
	_ = ir.Define[CrossOp]("tf.Cross", ir.Pure)
)

// matrices is the type of a batch of matrices, whose rank may be unknown.
type matrices struct {
	*ir.Type
	rows, cols int
}

func matricesIn(v *ir.Value) (matrices, error) {
	t := v.Type()
	if !t.IsTensor() || !t.DType().Real().IsFloat() || t.Ranked() && t.Rank() < 2 {
		return matrices{}, fmt.Errorf("%v must be matrices of floats or complex numbers", t)
	}
	return matrices{t, t.Dim(t.Rank() - 2), t.Dim(t.Rank() - 1)}, nil
}

func squareMatricesIn(v *ir.Value) (matrices, error) {
	m, err := matricesIn(v)
	if err != nil {
		return m, err
	}
	n, ok := ir.MeetDim(m.rows, m.cols)
	if !ok {
		return m, fmt.Errorf("the matrices in %v must be square", m.Type)
	}
	return matrices{m.Type, n, n}, nil
}

// each returns the type that has the given dimensions in place of each matrix.
func (m matrices) each(dims ...int) *ir.Type {
	if !m.Ranked() {
		return m.Type
	}
	return m.WithDims(append(slices.Clone(m.Dims()[:m.Rank()-2]), dims...)...)
}

// inferSolution returns the type of so many unknowns for each column of rhs, which
// must have m's batch and a row for each equation.
func (m matrices) inferSolution(rhs *ir.Value, equations, unknowns int) ([]*ir.Type, error) {
	y, err := matricesIn(rhs)
	if err != nil {
		return nil, err
	}
	if want := m.each(equations, ir.Dynamic); !ir.Compatible(y.Type, want) {
		return nil, fmt.Errorf("the right-hand side is %v, but must be %v", y.Type, want)
	}
	return []*ir.Type{m.each(unknowns, y.cols)}, nil
}

// asResults converts what a kernel computed in double precision to op's dtypes.
func asResults(env *ir.Env, op ir.Op, wide ...*tensor.Tensor) ([]*tensor.Tensor, error) {
	for i, x := range wide {
		if dtype := op.ResultAt(i).Type().DType(); dtype != x.DType() {
			wide[i] = threads(env).Convert(x, dtype)
		}
	}
	return wide, nil
}

// epsilon returns the distance from 1 to the next number of a real or complex dtype.
func epsilon(dtype tensor.DType) float64 {
	part := dtype.Real()
	return part.FloatFromBits(part.FloatBits(1)+1) - 1
}

func (op *MatrixDeterminantOp) Infer() ([]*ir.Type, error) {
	m, err := squareMatricesIn(op.Input)
	if err != nil {
		return nil, err
	}
	return []*ir.Type{m.each()}, nil
}

func (op *MatrixDeterminantOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	determinants, logarithms := kernel.FactorLU(threads(env), in[0]).LogDeterminant()
	signs := tensor.Data[complex128](determinants)
	for i, logarithm := range tensor.Data[float64](logarithms) {
		signs[i] *= complex(math.Exp(logarithm), 0)
	}
	return asResults(env, op, determinants)
}

func (op *LogMatrixDeterminantOp) Infer() ([]*ir.Type, error) {
	m, err := squareMatricesIn(op.Input)
	if err != nil {
		return nil, err
	}
	return []*ir.Type{m.each(), m.each()}, nil
}

func (op *LogMatrixDeterminantOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	signs, logarithms := kernel.FactorLU(threads(env), in[0]).LogDeterminant()
	return asResults(env, op, signs, logarithms)
}

// factorInvertible factors a or its adjoint, and fails if a pivot is zero or NaN.
func factorInvertible(env *ir.Env, a *tensor.Tensor, adjoint bool) (kernel.LU, error) {
	if adjoint {
		a = kernel.Adjoint(a)
	}
	f := kernel.FactorLU(threads(env), a)
	if i := slices.IndexFunc(f.Pivots(), func(pivot complex128) bool { return pivot == 0 || cmplx.IsNaN(pivot) }); i >= 0 {
		return f, fmt.Errorf("matrix %d of the input is not invertible", i/a.Shape()[a.Rank()-1])
	}
	return f, nil
}

func (op *MatrixInverseOp) Infer() ([]*ir.Type, error) {
	m, err := squareMatricesIn(op.Input)
	return []*ir.Type{m.Type}, err
}

func (op *MatrixInverseOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	f, err := factorInvertible(env, in[0], op.Adjoint)
	if err != nil {
		return nil, err
	}
	return asResults(env, op, f.Solve(threads(env), threads(env).Identity(in[0].DType(), in[0].Shape()...)))
}

func (op *MatrixSolveOp) Infer() ([]*ir.Type, error) {
	m, err := squareMatricesIn(op.Matrix)
	if err != nil {
		return nil, err
	}
	return m.inferSolution(op.RHS, m.rows, m.cols)
}

func (op *MatrixSolveOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	f, err := factorInvertible(env, in[0], op.Adjoint)
	if err != nil {
		return nil, err
	}
	return asResults(env, op, f.Solve(threads(env), in[1]))
}

func (op *MatrixSolveLsOp) Infer() ([]*ir.Type, error) {
	m, err := matricesIn(op.Matrix)
	if err != nil {
		return nil, err
	}
	if t := op.L2Regularizer.Type(); !ir.Compatible(t, ir.Tensor(tensor.F64)) {
		return nil, fmt.Errorf("l2_regularizer must be a scalar of f64, but is %v", t)
	}
	return m.inferSolution(op.RHS, m.rows, m.cols)
}

func (op *MatrixSolveLsOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	a, y, penalty := in[0], in[1], in[2].FloatAt(0)
	if penalty < 0 {
		return nil, fmt.Errorf("l2_regularizer is %v, and must not be negative", penalty)
	}
	if !op.Fast {
		return asResults(env, op, kernel.LeastSquares(threads(env), a, y, epsilon(a.DType())*float64(slices.Min(a.Shape()[a.Rank()-2:]))))
	}
	x, ok := kernel.Ridge(threads(env), a, y, penalty)
	if !ok {
		return nil, errors.New("a matrix has less than full rank; set fast to false, or give a larger l2_regularizer")
	}
	return asResults(env, op, x)
}

func (op *TridiagonalSolveOp) Infer() ([]*ir.Type, error) {
	m, err := matricesIn(op.Diagonals)
	if err != nil {
		return nil, err
	}
	if _, ok := ir.MeetDim(m.rows, 3); !ok {
		return nil, fmt.Errorf("the matrices in %v must have a row for each of three diagonals", m.Type)
	}
	return m.inferSolution(op.RHS, m.cols, m.cols)
}

func (op *TridiagonalSolveOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	perturb := 0.0
	if op.PerturbSingular {
		perturb = epsilon(in[0].DType())
	}
	return asResults(env, op, kernel.SolveTridiagonal(threads(env), in[0], in[1], perturb))
}
