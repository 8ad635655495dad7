package tf

import (
	"fmt"

	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/rows"
	"github.com/tfir/tfir/tf/internal/segment"
)

// Segment is the form of an op whose output row i combines the rows of Data that have i
// in SegmentIDs. Those are sorted, and the last of them decides how many rows there are.
type Segment struct {
	ir.Operation
	Data       *ir.Value
	SegmentIDs *ir.Value `ir:"name=segment_ids"`
	Output     *ir.Value `ir:"result" tf:"T"`
}

// The ops of the form [Segment]. An empty segment gives 0, or 1 for a product.
type (
	// SegmentSumOp adds up each segment.
	SegmentSumOp struct{ Segment }
	// SegmentMeanOp averages each segment.
	SegmentMeanOp struct{ Segment }
	// SegmentProdOp multiplies each segment.
	SegmentProdOp struct{ Segment }
	// SegmentMinOp takes the least of each segment.
	SegmentMinOp struct{ Segment }
	// SegmentMaxOp takes the greatest of each segment.
	SegmentMaxOp struct{ Segment }
)

// SparseSegment is [Segment] for the rows of Data at Indices, as in a lookup of embeddings.
type SparseSegment struct {
	ir.Operation
	Data, Indices  *ir.Value
	SegmentIDs     *ir.Value `ir:"name=segment_ids"`
	SparseGradient bool      `ir:"sparse_gradient,optional"`
	Output         *ir.Value `ir:"result" tf:"T"`
}

// The ops of the form [SparseSegment].
type (
	// SparseSegmentSumOp adds up each segment.
	SparseSegmentSumOp struct{ SparseSegment }
	// SparseSegmentMeanOp averages each segment.
	SparseSegmentMeanOp struct{ SparseSegment }
	// SparseSegmentSqrtNOp divides each segment's sum by the square root of its size.
	SparseSegmentSqrtNOp struct{ SparseSegment }
	// SparseSegmentSumWithNumSegmentsOp is [SparseSegmentSumOp] with NumSegments rows.
	SparseSegmentSumWithNumSegmentsOp struct {
		SparseSegmentSumOp
		NumSegments *ir.Value
	}
	// SparseSegmentMeanWithNumSegmentsOp is [SparseSegmentMeanOp] with NumSegments rows.
	SparseSegmentMeanWithNumSegmentsOp struct {
		SparseSegmentMeanOp
		NumSegments *ir.Value
	}
	// SparseSegmentSqrtNWithNumSegmentsOp is [SparseSegmentSqrtNOp] with NumSegments rows.
	SparseSegmentSqrtNWithNumSegmentsOp struct {
		SparseSegmentSqrtNOp
		NumSegments *ir.Value
	}
)

var (
	_ = ir.Define[SegmentSumOp]("tf.SegmentSum", ir.Pure)
	_ = ir.Define[SegmentMeanOp]("tf.SegmentMean", ir.Pure)
	_ = ir.Define[SegmentProdOp]("tf.SegmentProd", ir.Pure)
	_ = ir.Define[SegmentMinOp]("tf.SegmentMin", ir.Pure)
	_ = ir.Define[SegmentMaxOp]("tf.SegmentMax", ir.Pure)
	_ = ir.Define[SparseSegmentSumOp]("tf.SparseSegmentSum", ir.Pure)
	_ = ir.Define[SparseSegmentMeanOp]("tf.SparseSegmentMean", ir.Pure)
	_ = ir.Define[SparseSegmentSqrtNOp]("tf.SparseSegmentSqrtN", ir.Pure)
	_ = ir.Define[SparseSegmentSumWithNumSegmentsOp]("tf.SparseSegmentSumWithNumSegments", ir.Pure)
	_ = ir.Define[SparseSegmentMeanWithNumSegmentsOp]("tf.SparseSegmentMeanWithNumSegments", ir.Pure)
	_ = ir.Define[SparseSegmentSqrtNWithNumSegmentsOp]("tf.SparseSegmentSqrtNWithNumSegments", ir.Pure)
)

// combiner makes one row of each segment.
type combiner func(s segment.Segments, data *tensor.Tensor) (*tensor.Tensor, error)

func segmentSum(s segment.Segments, data *tensor.Tensor) (*tensor.Tensor, error) {
	return s.Sum(data, nil)
}

func segmentMean(root bool) combiner {
	return func(s segment.Segments, data *tensor.Tensor) (*tensor.Tensor, error) { return s.Mean(data, root) }
}

func segmentReduce(m kernel.Monoid, empty float64) combiner {
	return func(s segment.Segments, data *tensor.Tensor) (*tensor.Tensor, error) { return s.Reduce(m, data, empty) }
}

func (op *Segment) Infer() ([]*ir.Type, error) {
	return infersOne(withRows(op.Data.Type(), 1, ir.Dynamic),
		ofNumbers.expectRows("data", op.Data), ofIndices.expect("segment_ids", op.SegmentIDs, 1),
		expectPrefix("segment_ids", op.SegmentIDs.Type(), op.Data.Type()))
}

func (*Segment) combine(env *ir.Env, in []*tensor.Tensor, f combiner) ([]*tensor.Tensor, error) {
	s, err := segment.Sorted(kernel.Indices(in[1]), -1)
	if err != nil {
		return nil, err
	}
	s.Threads, s.Memory = threads(env), env
	return yields(f(s, in[0]))
}

func (op *SegmentSumOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return op.combine(env, in, segmentSum)
}

func (op *SegmentMeanOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return op.combine(env, in, segmentMean(false))
}

func (op *SegmentProdOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return op.combine(env, in, segmentReduce(kernel.Product, 1))
}

func (op *SegmentMinOp) Verify() error { return ofReals.expect("data", op.Data) }

func (op *SegmentMinOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return op.combine(env, in, segmentReduce(kernel.Least, 0))
}

func (op *SegmentMaxOp) Verify() error { return ofReals.expect("data", op.Data) }

func (op *SegmentMaxOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return op.combine(env, in, segmentReduce(kernel.Greatest, 0))
}

// numSegments is the position of the operand that the ops WithNumSegments add.
const numSegments = 3

func (op *SparseSegment) Infer() ([]*ir.Type, error) {
	count := ir.Dynamic
	if op.NumOperands() > numSegments {
		if err := ofIndices.expect("num_segments", op.OperandAt(numSegments), 0); err != nil {
			return nil, err
		}
		count = knownSize(op.OperandAt(numSegments), 0)
	}
	return infersOne(withRows(op.Data.Type(), 1, count),
		ofReals.expectRows("data", op.Data), ofIndices.expect("indices", op.Indices, 1), ofIndices.expect("segment_ids", op.SegmentIDs, 1),
		agree("the lengths of indices and segment_ids", op.Indices.Type().Dim(0), op.SegmentIDs.Type().Dim(0)))
}

func (*SparseSegment) combine(env *ir.Env, in []*tensor.Tensor, f combiner) ([]*tensor.Tensor, error) {
	count := -1
	if len(in) > numSegments {
		if count = firstInt(in[numSegments]); count < 0 {
			return nil, fmt.Errorf("num_segments is %d, and must not be negative", count)
		}
	}
	s, err := segment.Sorted(kernel.Indices(in[2]), count)
	if err != nil {
		return nil, err
	}
	s.Rows = kernel.Indices(in[1])
	if err := rows.CheckRange("indices", s.Rows, in[0].Shape()[0]); err != nil {
		return nil, err
	}
	s.Threads, s.Memory = threads(env), env
	return yields(f(s, in[0]))
}

func (op *SparseSegmentSumOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return op.combine(env, in, segmentSum)
}

func (op *SparseSegmentMeanOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return op.combine(env, in, segmentMean(false))
}

func (op *SparseSegmentSqrtNOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return op.combine(env, in, segmentMean(true))
}
