package tf

import (
	"slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// ParsedFeatures holds the results that all the parsers of tf.Example have: the three parts of
// a sparse tensor for each sparse feature, and a tensor for each dense one.
//
// DenseShapes has the shape of each dense feature in one record. If the first dimension is
// unknown, the records are padded along it with the default. Otherwise the default stands
// for a missing feature, which is an error if that is empty.
type ParsedFeatures struct {
	ir.Operation
	DenseShapes   []ShapeAttr `ir:"dense_shapes"`
	SparseIndices []*ir.Value `ir:"result" tf:"sparse_types*=i64"`
	SparseValues  []*ir.Value `ir:"result" tf:"sparse_types"`
	SparseShapes  []*ir.Value `ir:"result" tf:"sparse_types*=i64"`
	DenseValues   []*ir.Value `ir:"result" tf:"Tdense"`
}

// ParseExampleOp parses a vector of tf.Example records. Each key is a scalar.
type ParseExampleOp struct {
	ParsedFeatures
	Serialized, Names *ir.Value
	SparseKeys        []*ir.Value `size:"Nsparse"`
	DenseKeys         []*ir.Value `size:"Ndense"`
	DenseDefaults     []*ir.Value `size:"Tdense"`
}

// ParseExampleV2Op parses a vector of tf.Example records, or a scalar, whose results have no
// dimension for the batch. The keys are vectors.
type ParseExampleV2Op struct {
	ParsedFeatures
	Serialized, Names, SparseKeys, DenseKeys, RaggedKeys *ir.Value
	DenseDefaults                                        []*ir.Value
	RaggedValues                                         []*ir.Value `ir:"result" tf:"ragged_value_types"`
	RaggedRowSplits                                      []*ir.Value `ir:"result" tf:"ragged_split_types"`
}

// ParseSingleExampleOp parses one tf.Example.
type ParseSingleExampleOp struct {
	ParsedFeatures
	Serialized    *ir.Value
	DenseDefaults []*ir.Value
	SparseKeys    []string `ir:"sparse_keys"`
	DenseKeys     []string `ir:"dense_keys"`
}

// ParsedContext is [ParsedFeatures] for the context of a tf.SequenceExample.
type ParsedContext struct {
	ir.Operation
	ContextDenseShapes   []ShapeAttr `ir:"context_dense_shapes,optional"`
	ContextSparseIndices []*ir.Value `ir:"result" tf:"context_sparse_types*=i64?"`
	ContextSparseValues  []*ir.Value `ir:"result" tf:"context_sparse_types?"`
	ContextSparseShapes  []*ir.Value `ir:"result" tf:"context_sparse_types*=i64?"`
	ContextDenseValues   []*ir.Value `ir:"result" tf:"Tcontext_dense?"`
}

// ParsedLists holds the results for the feature lists of a tf.SequenceExample, which have one
// more dimension, for the steps. A dense one is padded with zeros, and must not be missing
// unless the op says that it may.
type ParsedLists struct {
	FeatureListDenseShapes   []ShapeAttr `ir:"feature_list_dense_shapes,optional"`
	FeatureListSparseIndices []*ir.Value `ir:"result" tf:"feature_list_sparse_types*=i64?"`
	FeatureListSparseValues  []*ir.Value `ir:"result" tf:"feature_list_sparse_types?"`
	FeatureListSparseShapes  []*ir.Value `ir:"result" tf:"feature_list_sparse_types*=i64?"`
	FeatureListDenseValues   []*ir.Value `ir:"result" tf:"feature_list_dense_types?"`
}

// ParseSequenceExampleOp parses a vector of tf.SequenceExample records.
type ParseSequenceExampleOp struct {
	ParsedContext
	ParsedLists
	Serialized, DebugName   *ir.Value
	ContextDenseDefaults    []*ir.Value
	ContextSparseKeys       []string    `ir:"context_sparse_keys"`
	ContextDenseKeys        []string    `ir:"context_dense_keys"`
	FeatureListSparseKeys   []string    `ir:"feature_list_sparse_keys"`
	FeatureListDenseKeys    []string    `ir:"feature_list_dense_keys"`
	MissingAssumedEmpty     []string    `ir:"feature_list_dense_missing_assumed_empty"`
	FeatureListDenseLengths []*ir.Value `ir:"result" tf:"feature_list_dense_types*=i64?"`
}

// ParseSequenceExampleV2Op parses a vector of tf.SequenceExample records, or a scalar.
type ParseSequenceExampleV2Op struct {
	ParsedContext
	Serialized, DebugName                                              *ir.Value
	ContextSparseKeys, ContextDenseKeys, ContextRaggedKeys             *ir.Value
	FeatureListSparseKeys, FeatureListDenseKeys, FeatureListRaggedKeys *ir.Value
	FeatureListDenseMissingAssumedEmpty                                *ir.Value // a bool for each dense list
	ContextDenseDefaults                                               []*ir.Value

	ContextRaggedValues    []*ir.Value `ir:"result" tf:"context_ragged_value_types?"`
	ContextRaggedRowSplits []*ir.Value `ir:"result" tf:"context_ragged_split_types?"`
	ParsedLists
	FeatureListDenseLengths      []*ir.Value `ir:"result" tf:"feature_list_dense_types*=i64?"`
	FeatureListRaggedValues      []*ir.Value `ir:"result" tf:"feature_list_ragged_value_types?"`
	FeatureListRaggedOuterSplits []*ir.Value `ir:"result" tf:"feature_list_ragged_split_types?"`
	FeatureListRaggedInnerSplits []*ir.Value `ir:"result" tf:"feature_list_ragged_split_types?"`
}

// ParseSingleSequenceExampleOp parses one tf.SequenceExample. Each key is a scalar.
type ParseSingleSequenceExampleOp struct {
	ParsedContext
	ParsedLists
	Serialized                          *ir.Value
	FeatureListDenseMissingAssumedEmpty *ir.Value   // a vector of keys
	ContextSparseKeys                   []*ir.Value `size:"Ncontext_sparse"`
	ContextDenseKeys                    []*ir.Value `size:"Ncontext_dense"`
	FeatureListSparseKeys               []*ir.Value `size:"Nfeature_list_sparse"`
	FeatureListDenseKeys                []*ir.Value `size:"Nfeature_list_dense"`
	ContextDenseDefaults                []*ir.Value `size:"Tcontext_dense"`
	DebugName                           *ir.Value
}

const parserTraits = ir.Pure | ir.ExplicitTypes | ir.SegmentedResults

var (
	_ = ir.Define[ParseExampleOp]("tf.ParseExample", parserTraits|ir.SegmentedOperands)
	_ = ir.Define[ParseExampleV2Op]("tf.ParseExampleV2", parserTraits)
	_ = ir.Define[ParseSingleExampleOp]("tf.ParseSingleExample", parserTraits)
	_ = ir.Define[ParseSequenceExampleOp]("tf.ParseSequenceExample", parserTraits)
	_ = ir.Define[ParseSequenceExampleV2Op]("tf.ParseSequenceExampleV2", parserTraits)
	_ = ir.Define[ParseSingleSequenceExampleOp]("tf.ParseSingleSequenceExample", parserTraits|ir.SegmentedOperands)
)

func (op *ParsedFeatures) features() wanted {
	return wanted{sparse: op.SparseValues, dense: op.DenseValues, shapes: op.DenseShapes}
}

func (op *ParsedContext) context() wanted {
	return wanted{sparse: op.ContextSparseValues, dense: op.ContextDenseValues, shapes: op.ContextDenseShapes}
}

func (op *ParsedLists) lists() wanted {
	return wanted{sparse: op.FeatureListSparseValues, dense: op.FeatureListDenseValues, shapes: op.FeatureListDenseShapes, steps: true}
}

func (op *ParseExampleOp) Infer() ([]*ir.Type, error) {
	types, err := op.features().infer(op.Serialized, op.DenseDefaults)
	return infers(types, err, ofStrings.expect("serialized", op.Serialized, 1), expectKeys(op.SparseKeys, op.DenseKeys))
}

func (op *ParseExampleOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	defaults := len(in) - len(op.DenseDefaults)
	return op.features().parse(env, in[0], allStrings(in[2:defaults]), in[defaults:])
}

func (op *ParseExampleV2Op) wanted() wanted {
	return op.features().withRagged(op.RaggedValues, op.RaggedRowSplits)
}

func (op *ParseExampleV2Op) Infer() ([]*ir.Type, error) {
	types, err := op.wanted().infer(op.Serialized, op.DenseDefaults)
	return infers(types, err, expectKeys([]*ir.Value{op.SparseKeys, op.DenseKeys, op.RaggedKeys}))
}

func (op *ParseExampleV2Op) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return op.wanted().parse(env, in[0], allStrings(in[2:5]), in[5:])
}

func (op *ParseSingleExampleOp) Infer() ([]*ir.Type, error) {
	types, err := op.features().infer(op.Serialized, op.DenseDefaults)
	return infers(types, err, ofStrings.expect("serialized", op.Serialized, 0))
}

func (op *ParseSingleExampleOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return op.features().parse(env, in[0], slices.Concat(op.SparseKeys, op.DenseKeys), in[1:])
}

func (op *ParseSequenceExampleOp) wanted() wantedSequences {
	return wantedSequences{op.context(), op.lists().withLengths()}
}

func (op *ParseSequenceExampleOp) Infer() ([]*ir.Type, error) {
	types, err := op.wanted().infer(op.Serialized, op.ContextDenseDefaults)
	return infers(types, err, ofStrings.expect("serialized", op.Serialized, 1))
}

func (op *ParseSequenceExampleOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	keys := slices.Concat(op.ContextSparseKeys, op.ContextDenseKeys, op.FeatureListSparseKeys, op.FeatureListDenseKeys)
	return op.wanted().parse(env, in[0], keys, in[2:], namedIn(op.MissingAssumedEmpty))
}

func (op *ParseSequenceExampleV2Op) wanted() wantedSequences {
	return wantedSequences{
		op.context().withRagged(op.ContextRaggedValues, op.ContextRaggedRowSplits),
		op.lists().withLengths().withRagged(op.FeatureListRaggedValues, op.FeatureListRaggedOuterSplits),
	}
}

func (op *ParseSequenceExampleV2Op) Infer() ([]*ir.Type, error) {
	types, err := op.wanted().infer(op.Serialized, op.ContextDenseDefaults)
	optional := op.FeatureListDenseMissingAssumedEmpty
	return infers(types, err,
		expectKeys([]*ir.Value{op.ContextSparseKeys, op.ContextDenseKeys, op.ContextRaggedKeys},
			[]*ir.Value{op.FeatureListSparseKeys, op.FeatureListDenseKeys, op.FeatureListRaggedKeys}),
		ofBools.expect("feature_list_dense_missing_assumed_empty", optional),
		agree("the numbers of dense lists and of their flags", len(op.FeatureListDenseValues), optional.Type().Len()))
}

func (op *ParseSequenceExampleV2Op) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return op.wanted().parse(env, in[0], allStrings(in[2:8]), in[9:], func(i int, _ string) bool { return tensor.Data[bool](in[8])[i] })
}

func (op *ParseSingleSequenceExampleOp) Infer() ([]*ir.Type, error) {
	types, err := wantedSequences{op.context(), op.lists()}.infer(op.Serialized, op.ContextDenseDefaults)
	return infers(types, err, ofStrings.expect("serialized", op.Serialized, 0),
		ofStrings.expect("feature_list_dense_missing_assumed_empty", op.FeatureListDenseMissingAssumedEmpty),
		expectKeys(op.ContextSparseKeys, op.ContextDenseKeys, op.FeatureListSparseKeys, op.FeatureListDenseKeys))
}

func (op *ParseSingleSequenceExampleOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	end := len(in) - 1
	defaults := end - len(op.ContextDenseDefaults)
	return wantedSequences{op.context(), op.lists()}.
		parse(env, in[0], allStrings(in[2:defaults]), in[defaults:end], namedIn(tensor.Data[string](in[1])))
}
