package tf

import (
	"cmp"
	"errors"
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/segment"
	"github.com/tfir/tfir/tf/internal/sparse"
)

// A sparse tensor is three dense ones: a matrix with the coordinates of a value in each
// row, the vector of those values, and the shape.

// SparseToDenseOp makes a tensor of OutputShape that has SparseValues, a vector or one scalar
// for all, at SparseIndices. With ValidateIndices those must be sorted and distinct.
type SparseToDenseOp struct {
	ir.Operation
	SparseIndices, OutputShape, SparseValues, DefaultValue *ir.Value
	ValidateIndices                                        bool      `ir:"validate_indices" default:"true"`
	Dense                                                  *ir.Value `ir:"result" tf:"T"`
}

// SparseFillEmptyRowsOp puts DefaultValue at the start of each row that has no value.
// ReverseIndexMap says where each of Values is in OutputValues.
type SparseFillEmptyRowsOp struct {
	ir.Operation
	Indices, Values, DenseShape, DefaultValue *ir.Value
	OutputIndices                             *ir.Value `ir:"result" tf:"=i64"`
	OutputValues                              *ir.Value `ir:"result" tf:"T"`
	EmptyRowIndicator                         *ir.Value `ir:"result" tf:"=i1"`
	ReverseIndexMap                           *ir.Value `ir:"result" tf:"=i64"`
}

// SparseReshapeOp gives the indices of a sparse tensor under NewShape, which may hold one -1.
type SparseReshapeOp struct {
	ir.Operation
	InputIndices, InputShape, NewShape *ir.Value
	OutputIndices                      *ir.Value `ir:"result" tf:"=i64"`
	OutputShape                        *ir.Value `ir:"result" tf:"=i64"`
}

// SparseReorderOp puts the values of a sparse tensor in row-major order.
type SparseReorderOp struct {
	ir.Operation
	InputIndices, InputValues, InputShape *ir.Value
	OutputIndices                         *ir.Value `ir:"result" tf:"=i64"`
	OutputValues                          *ir.Value `ir:"result" tf:"T"`
}

// SparseSliceOp takes the block of a sparse tensor that begins at Start, as far as there is one.
type SparseSliceOp struct {
	ir.Operation
	Indices, Values, Shape, Start, Size *ir.Value
	OutputIndices                       *ir.Value `ir:"result" tf:"=i64"`
	OutputValues                        *ir.Value `ir:"result" tf:"T"`
	OutputShape                         *ir.Value `ir:"result" tf:"=i64"`
}

// SparseConcatOp joins sparse tensors along ConcatDim.
type SparseConcatOp struct {
	ir.Operation
	Indices, Values, Shapes []*ir.Value
	ConcatDim               int       `ir:"concat_dim"`
	OutputIndices           *ir.Value `ir:"result" tf:"=i64"`
	OutputValues            *ir.Value `ir:"result" tf:"T"`
	OutputShape             *ir.Value `ir:"result" tf:"=i64"`
}

// SparseReduceSumOp adds up a sparse tensor along ReductionAxes, into a dense one.
type SparseReduceSumOp struct {
	ir.Operation
	InputIndices, InputValues, InputShape, ReductionAxes *ir.Value
	KeepDims                                             bool      `ir:"keep_dims,optional"`
	Output                                               *ir.Value `ir:"result" tf:"T"`
}

// SparseTensorDenseMatMulOp multiplies a sparse matrix by the dense matrix B.
type SparseTensorDenseMatMulOp struct {
	ir.Operation
	AIndices, AValues, AShape, B *ir.Value
	AdjointA                     bool      `ir:"adjoint_a,optional"`
	AdjointB                     bool      `ir:"adjoint_b,optional"`
	Product                      *ir.Value `ir:"result" tf:"T"`
}

var (
	_ = ir.Define[SparseToDenseOp]("tf.SparseToDense", ir.Pure)
	_ = ir.Define[SparseFillEmptyRowsOp]("tf.SparseFillEmptyRows", ir.Pure)
	_ = ir.Define[SparseReshapeOp]("tf.SparseReshape", ir.Pure)
	_ = ir.Define[SparseReorderOp]("tf.SparseReorder", ir.Pure)
	_ = ir.Define[SparseSliceOp]("tf.SparseSlice", ir.Pure)
	_ = ir.Define[SparseConcatOp]("tf.SparseConcat", ir.Pure)
	_ = ir.Define[SparseReduceSumOp]("tf.SparseReduceSum", ir.Pure)
	_ = ir.Define[SparseTensorDenseMatMulOp]("tf.SparseTensorDenseMatMul", ir.Pure)
)

// expectSparse reports operands that are not the parts of a sparse tensor of these dtypes.
func (s dtypeSet) expectSparse(indices, values, shape *ir.Value) error {
	return cmp.Or(ofIndices.expect("indices", indices, 2), s.expect("values", values, 1), ofI64.expect("shape", shape, 1),
		agree("the numbers of indices and values", indices.Type().Dim(0), values.Type().Dim(0)),
		agree("the ranks of indices and shape", indices.Type().Dim(1), shape.Type().Dim(0)))
}

// sparseTypes returns the types of the parts of a sparse tensor with n values.
func sparseTypes(elem *ir.Type, n, rank int) []*ir.Type {
	return []*ir.Type{ir.Tensor(tensor.I64, n, rank), ir.TensorOf(elem, n), ir.Tensor(tensor.I64, rank)}
}

func (op *SparseToDenseOp) Infer() ([]*ir.Type, error) {
	return infersOne(shapedBy(op.SparseValues.Type().Elem(), op.OutputShape),
		ofIndices.expect("sparse_indices", op.SparseIndices, 0, 1, 2), ofIndices.expect("output_shape", op.OutputShape, 1),
		ofAnything.expect("sparse_values", op.SparseValues, 0, 1), like(op.SparseValues).expect("default_value", op.DefaultValue, 0))
}

func (op *SparseToDenseOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	indices, shape, values := in[0], in[1], in[2]
	dims := append(indices.Shape(), 1, 1) // a scalar or a vector is a matrix of one column
	if values.Rank() == 0 {
		values = kernel.Broadcast(values, dims[:1], nil)
	}
	if dims[0] != values.Len() || dims[1] != shape.Len() {
		return nil, fmt.Errorf("indices of shape %v do not fit %d values and a shape of rank %d", indices.Shape(), values.Len(), shape.Len())
	}
	return yields(sparse.New(indices, values, shape).Dense(env, in[3], op.ValidateIndices))
}

func (op *SparseFillEmptyRowsOp) Infer() ([]*ir.Type, error) {
	filled := sparseTypes(op.Values.Type().Elem(), ir.Dynamic, op.DenseShape.Type().Dim(0))
	return infers(append(filled[:2], ir.Tensor(tensor.Bool, knownSize(op.DenseShape, 0)), ir.Tensor(tensor.I64, op.Values.Type().Dim(0))),
		ofAnything.expectSparse(op.Indices, op.Values, op.DenseShape), like(op.Values).expect("default_value", op.DefaultValue, 0))
}

func (op *SparseFillEmptyRowsOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	filled, empty, places, err := sparse.New(in[0], in[1], in[2]).FillEmptyRows(env, in[3])
	if err != nil {
		return nil, err
	}
	return append(filled.Parts()[:2], tensor.Vector(empty...), tensor.Vector(places...)), nil
}

func (op *SparseReshapeOp) Infer() ([]*ir.Type, error) {
	indices, rank := op.InputIndices.Type(), op.NewShape.Type().Dim(0)
	return infers([]*ir.Type{ir.Tensor(tensor.I64, indices.Dim(0), rank), ir.Tensor(tensor.I64, rank)},
		ofI64.expect("input_indices", op.InputIndices, 2), ofI64.expect("input_shape", op.InputShape, 1), ofI64.expect("new_shape", op.NewShape, 1),
		agree("the ranks of input_indices and input_shape", indices.Dim(1), op.InputShape.Type().Dim(0)))
}

func (op *SparseReshapeOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	indices, shape, err := sparse.Reshape(env, in[0], in[1].Ints(), in[2].Ints())
	if err != nil {
		return nil, err
	}
	return []*tensor.Tensor{indices, tensor.FromInts(tensor.I64, shape, len(shape))}, nil
}

func (op *SparseReorderOp) Infer() ([]*ir.Type, error) {
	values := op.InputValues.Type()
	return infers(sparseTypes(values.Elem(), values.Dim(0), op.InputShape.Type().Dim(0))[:2],
		ofAnything.expectSparse(op.InputIndices, op.InputValues, op.InputShape))
}

func (op *SparseReorderOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return sparse.New(in[0], in[1], in[2]).Reorder().Parts()[:2], nil
}

func (op *SparseSliceOp) Infer() ([]*ir.Type, error) {
	rank := op.Shape.Type().Dim(0)
	return infers(sparseTypes(op.Values.Type().Elem(), ir.Dynamic, rank),
		ofAnything.expectSparse(op.Indices, op.Values, op.Shape), ofI64.expect("start", op.Start, 1), ofI64.expect("size", op.Size, 1),
		agree("the lengths of shape and start", rank, op.Start.Type().Dim(0)), agree("the lengths of shape and size", rank, op.Size.Type().Dim(0)))
}

func (op *SparseSliceOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return sparse.New(in[0], in[1], in[2]).Slice(in[3].Ints(), in[4].Ints()).Parts(), nil
}

func (op *SparseConcatOp) Infer() ([]*ir.Type, error) {
	if len(op.Values) == 0 || len(op.Indices) != len(op.Values) || len(op.Shapes) != len(op.Values) {
		return nil, errors.New("there must be one sparse tensor or more, each in three parts")
	}
	rank, faults := op.Shapes[0].Type().Dim(0), []error{ofAnything.expect("values", op.Values[0])}
	for i, shape := range op.Shapes {
		faults = append(faults, like(op.Values[0]).expectSparse(op.Indices[i], op.Values[i], shape), agree("the ranks", rank, shape.Type().Dim(0)))
	}
	return infers(sparseTypes(op.Values[0].Type().Elem(), ir.Dynamic, rank), faults...)
}

// sparseList returns the sparse tensors whose indices, values and shapes are three lists in a row.
func sparseList(in []*tensor.Tensor) []sparse.Tensor {
	n := len(in) / 3
	list := make([]sparse.Tensor, n)
	for i := range list {
		list[i] = sparse.New(in[i], in[n+i], in[2*n+i])
	}
	return list
}

func (op *SparseConcatOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	parts := sparseList(in)
	axis, err := intlist.WrapAxis(op.ConcatDim, len(parts[0].Shape))
	if err != nil {
		return nil, err
	}
	joined, err := sparse.Concat(parts, axis)
	if err != nil {
		return nil, err
	}
	return joined.Parts(), nil
}

func (op *SparseReduceSumOp) Infer() ([]*ir.Type, error) {
	return infersOne(ir.UnrankedOf(op.InputValues.Type().Elem()),
		ofNumbers.expectSparse(op.InputIndices, op.InputValues, op.InputShape), ofI32.expect("reduction_axes", op.ReductionAxes, 0, 1))
}

func (op *SparseReduceSumOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	x := sparse.New(in[0], in[1], in[2])
	axes, dims, err := reducedDims(x.Shape, in[3].Ints(), op.KeepDims)
	if err != nil {
		return nil, err
	}
	offsets, err := x.Offsets(axes...)
	if err != nil {
		return nil, err
	}
	sums, err := segment.Segments{Count: tensor.Shape(dims).Len(), IDs: offsets, Memory: env}.Sum(x.Values, nil)
	if err != nil {
		return nil, err
	}
	return yields(sums.Reshape(dims...))
}

// reducedDims returns axes counted from the front, and what is left of dims after reducing them.
func reducedDims(dims, axes []int, keep bool) (wrapped, left []int, err error) {
	wrapped = make([]int, len(axes))
	for i, axis := range axes {
		if wrapped[i], err = intlist.WrapAxis(axis, len(dims)); err != nil {
			return nil, nil, err
		}
	}
	for d, n := range dims {
		if !slices.Contains(wrapped, d) {
			left = append(left, n)
		} else if keep {
			left = append(left, 1)
		}
	}
	return wrapped, left, nil
}

// rowAxis returns the axis along which a matrix has its rows, or those of its adjoint.
func rowAxis(adjoint bool) int {
	if adjoint {
		return 1
	}
	return 0
}

func (op *SparseTensorDenseMatMulOp) Infer() ([]*ir.Type, error) {
	b := op.B.Type()
	return infersOne(ir.TensorOf(b.Elem(), knownSize(op.AShape, rowAxis(op.AdjointA)), b.Dim(1-rowAxis(op.AdjointB))),
		ofNumbers.expect("b", op.B, 2), like(op.B).expectSparse(op.AIndices, op.AValues, op.AShape),
		agree("the ranks of a and b", op.AShape.Type().Dim(0), 2))
}

func (op *SparseTensorDenseMatMulOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	a, b, axis := sparse.New(in[0], in[1], in[2]), in[3], rowAxis(op.AdjointA)
	if op.AdjointA {
		a.Values = conjugated(a.Values)
	}
	if op.AdjointB {
		b = conjugated(kernel.Transpose(b, []int{1, 0}))
	}
	if a.Shape[1-axis] != b.Shape()[0] {
		return nil, fmt.Errorf("the inner dimensions of the product are %d and %d", a.Shape[1-axis], b.Shape()[0])
	}
	outer, errOuter := a.Coordinates(axis)
	inner, errInner := a.Coordinates(1 - axis)
	if err := cmp.Or(errOuter, errInner); err != nil {
		return nil, err
	}
	return yields(segment.Segments{Count: a.Shape[axis], IDs: outer, Rows: inner, Threads: threads(env), Memory: env}.Sum(b, a.Values))
}

func conjugated(x *tensor.Tensor) *tensor.Tensor {
	if !x.DType().IsComplex() {
		return x
	}
	return kernel.Complex(kernel.Real(x), kernel.Unary(kernel.Negate, kernel.Imag(x)))
}
