package mhlo

import (
	"fmt"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// CholeskyOp factors each Hermitian positive-definite matrix in the last two
// dimensions as L·Lᴴ or Uᴴ·U, reading only the triangle that it yields. The factor
// of a matrix that has none is NaN.
type CholeskyOp struct {
	ir.Operation
	A      *ir.Value
	Lower  bool      `ir:"lower,optional"`
	Result *ir.Value `ir:"result"`
}

var _ = ir.Define[CholeskyOp]("mhlo.cholesky", ir.Pure).
	SyntaxIn(StableHLO, "$a[[, lower = $lower]] #attrs : #same")

// Cholesky returns the lower or upper triangular factor of each matrix in a.
func Cholesky(b *builder.Builder, a *ir.Value, lower bool) *ir.Value {
	return builder.Create(b, &CholeskyOp{A: a, Lower: lower}).Result
}

func (op *CholeskyOp) Infer() ([]*ir.Type, error) {
	return oneOrError(requantized(op.Result, op.A.Type()), checkSquare(op.A))
}

func checkSquare(v *ir.Value) error {
	t := v.Type()
	if err := inexact.check("the matrix", t); err != nil {
		return err
	}
	if t.Ranked() && (t.Rank() < 2 || !dimsAgree(t.Dim(t.Rank()-2), t.Dim(t.Rank()-1))) {
		return fmt.Errorf("the last two dimensions of %v must make square matrices", t)
	}
	return checkPlainOrPerTensor(v)
}

func (op *CholeskyOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if err := checkRunnable(op); err != nil {
		return nil, err
	}
	return one(kernel.Cholesky(kernel.ThreadsOf(env), in[0], op.Lower))
}

// TriangularSolveOp yields the X for which op(A)·X = B if LeftSide, and else
// X·op(A) = B, for each matrix in the last two dimensions. It reads only the lower
// or upper triangle of A, and takes its diagonal to be ones if UnitDiagonal.
type TriangularSolveOp struct {
	ir.Operation
	A, B         *ir.Value
	LeftSide     bool          `ir:"left_side"`
	Lower        bool          `ir:"lower"`
	UnitDiagonal bool          `ir:"unit_diagonal"`
	TransposeA   TransposeKind `ir:"transpose_a"`
	Result       *ir.Value     `ir:"result"`
}

var _ = ir.Define[TriangularSolveOp]("mhlo.triangular_solve", ir.Pure)

// TriangularSolve returns the x for which a·x = y, where a is lower or upper triangular.
func TriangularSolve(b *builder.Builder, a, y *ir.Value, lower bool) *ir.Value {
	return builder.Create(b, &TriangularSolveOp{A: a, B: y, LeftSide: true, Lower: lower, TransposeA: NoTranspose}).Result
}

func (op *TriangularSolveOp) Infer() ([]*ir.Type, error) {
	if err := checkSquare(op.A); err != nil {
		return nil, err
	}
	if op.TransposeA < NoTranspose || op.TransposeA > Adjoint {
		return nil, fmt.Errorf("%v is no way to read a matrix", op.TransposeA)
	}
	want := op.A.Type()
	if free := want.Rank() - 2; op.LeftSide {
		want = withDim(want, free+1, ir.Dynamic)
	} else {
		want = withDim(want, free, ir.Dynamic)
	}
	if _, ok := meet(op.B.Type(), want); !ok {
		return nil, fmt.Errorf("the right-hand side has type %v, want %v", op.B.Type(), want)
	}
	return one(requantized(op.Result, op.B.Type()))
}

func (op *TriangularSolveOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if err := checkRunnable(op); err != nil {
		return nil, err
	}
	return one(kernel.Triangular{
		Left: op.LeftSide, Lower: op.Lower, UnitDiagonal: op.UnitDiagonal,
		Transpose: op.TransposeA != NoTranspose, Conjugate: op.TransposeA == Adjoint,
	}.Solve(kernel.ThreadsOf(env), in[0], in[1]))
}
