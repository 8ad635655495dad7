package tf

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/rows"
	"github.com/tfir/tfir/tf/internal/sparse"
	"github.com/tfir/tfir/tf/internal/text"
)

// StringMap is the form of an op that makes another string of each one in Input.
type StringMap struct {
	ir.Operation
	Input  *ir.Value
	Output *ir.Value `ir:"result" tf:"=string"`
}

// StringStripOp removes ASCII white space from both ends.
type StringStripOp struct{ StringMap }

// StringCase is the form of an op that changes the case of ASCII letters or, if Encoding
// is "utf-8", of all.
type StringCase struct {
	StringMap
	Encoding string `ir:"encoding,optional"`
}

type (
	// StringLowerOp changes to lower case.
	StringLowerOp struct{ StringCase }
	// StringUpperOp changes to upper case.
	StringUpperOp struct{ StringCase }
)

// StringLengthOp counts the bytes of each string or, if Unit is UTF8_CHAR, the characters.
type StringLengthOp struct {
	ir.Operation
	Input  *ir.Value
	Unit   string    `ir:"unit" default:"BYTE"`
	Output *ir.Value `ir:"result" tf:"=i32"`
}

// SubstrOp takes Len units of each string from Pos on, which counts from the end if it is
// negative. Those two have one shape, and are broadcast with Input.
type SubstrOp struct {
	StringMap
	Pos, Len *ir.Value
	Unit     string `ir:"unit" default:"BYTE"`
}

// StringJoinOp joins the corresponding strings of Inputs, which have one shape or are scalars.
type StringJoinOp struct {
	ir.Operation
	Inputs    []*ir.Value
	Separator string    `ir:"separator,optional"`
	Output    *ir.Value `ir:"result" tf:"=string"`
}

// ReduceJoinOp joins strings along each of ReductionIndices in turn.
type ReduceJoinOp struct {
	ir.Operation
	Inputs, ReductionIndices *ir.Value
	KeepDims                 bool      `ir:"keep_dims,optional"`
	Separator                string    `ir:"separator,optional"`
	Output                   *ir.Value `ir:"result" tf:"=string"`
}

// UnsortedSegmentJoinOp joins the slices of Inputs that have the same segment id.
type UnsortedSegmentJoinOp struct {
	ir.Operation
	Inputs      *ir.Value
	SegmentIDs  *ir.Value `ir:"name=segment_ids"`
	NumSegments *ir.Value
	Separator   string    `ir:"separator,optional"`
	Output      *ir.Value `ir:"result" tf:"=string"`
}

// StringParts is the form of an op that splits each of a vector of strings into a row of
// a sparse matrix.
type StringParts struct {
	ir.Operation
	Input, Delimiter *ir.Value
	Indices          *ir.Value `ir:"result" tf:"=i64"`
	Values           *ir.Value `ir:"result" tf:"=string"`
	Shape            *ir.Value `ir:"result" tf:"=i64"`
}

// StringSplitOp splits at each of the bytes in Delimiter or, if that is empty, into bytes.
type StringSplitOp struct {
	StringParts
	SkipEmpty bool `ir:"skip_empty" default:"true"`
}

// StringSplitV2Op splits at the string Delimiter or, if that is empty, at runs of white
// space; at most MaxSplit times, unless that is negative.
type StringSplitV2Op struct {
	StringParts
	MaxSplit int `ir:"maxsplit" default:"-1"`
}

// StringNGramsOp joins each run of NGramWidths words in the ragged rows of Data. A row has
// PadWidth words of padding at each end, or as many as matter if that is negative.
type StringNGramsOp struct {
	ir.Operation
	Data, DataSplits       *ir.Value
	Separator              string    `ir:"separator"`
	NGramWidths            []int     `ir:"ngram_widths,list"`
	LeftPad                string    `ir:"left_pad"`
	RightPad               string    `ir:"right_pad"`
	PadWidth               int       `ir:"pad_width"`
	PreserveShortSequences bool      `ir:"preserve_short_sequences"`
	Ngrams                 *ir.Value `ir:"result" tf:"=string"`
	NgramsSplits           *ir.Value `ir:"result" tf:"Tsplits=i64"`
}

var (
	_ = ir.Define[StringStripOp]("tf.StringStrip", ir.Pure)
	_ = ir.Define[StringLowerOp]("tf.StringLower", ir.Pure)
	_ = ir.Define[StringUpperOp]("tf.StringUpper", ir.Pure)
	_ = ir.Define[StringLengthOp]("tf.StringLength", ir.Pure)
	_ = ir.Define[SubstrOp]("tf.Substr", ir.Pure)
	_ = ir.Define[StringJoinOp]("tf.StringJoin", ir.Pure)
	_ = ir.Define[ReduceJoinOp]("tf.ReduceJoin", ir.Pure)
	_ = ir.Define[UnsortedSegmentJoinOp]("tf.UnsortedSegmentJoin", ir.Pure)
	_ = ir.Define[StringSplitOp]("tf.StringSplit", ir.Pure)
	_ = ir.Define[StringSplitV2Op]("tf.StringSplitV2", ir.Pure)
	_ = ir.Define[StringNGramsOp]("tf.StringNGrams", ir.Pure)
)

// mapStrings returns what Eval does for an op that applies f to each string of x.
func mapStrings[T tensor.Element](env *ir.Env, x *tensor.Tensor, f func(string) T) ([]*tensor.Tensor, error) {
	return shareStrings(env, x, 0, f)
}

// shareStrings is [mapStrings] on the threads, where it takes about so many cycles in all.
func shareStrings[T tensor.Element](env *ir.Env, x *tensor.Tensor, cycles float64, f func(string) T) ([]*tensor.Tensor, error) {
	out := env.NewResult(tensor.DTypeOf[T](), x.Shape()...)
	results, all := tensor.Data[T](out), tensor.Data[string](x)
	threads(env).Each(len(all), cycles, func(first, end int) {
		for i, s := range all[first:end] {
			results[first+i] = f(s)
		}
	})
	return yields(out, nil)
}

// tryStrings is [mapStrings] for a function that may fail.
func tryStrings(x *tensor.Tensor, f func(string) (string, error)) ([]*tensor.Tensor, error) {
	out, err := text.TryMap(tensor.Data[string](x), f)
	if err != nil {
		return nil, err
	}
	return yields(tensor.Wrap(out, x.Shape()...))
}

// perString returns what Infer does for an op with an element of dtype for each string of input.
func perString(input *ir.Value, dtype tensor.DType, faults ...error) ([]*ir.Type, error) {
	if err := ofStrings.expect("input", input); err != nil {
		return nil, err
	}
	return infersOne(input.Type().WithDType(dtype), faults...)
}

func (op *StringMap) Infer() ([]*ir.Type, error) { return perString(op.Input, tensor.String) }

func (op *StringStripOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return mapStrings(env, in[0], text.Strip)
}

func (op *StringCase) Verify() error { return expectChoice("encoding", op.Encoding, "", "utf-8") }

func (op *StringLowerOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if op.Encoding != "" {
		return mapStrings(env, in[0], cases.Lower(language.Und).String)
	}
	return yields(tensor.Wrap(text.Lower(tensor.Data[string](in[0])), in[0].Shape()...))
}

func (op *StringUpperOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if op.Encoding != "" {
		return mapStrings(env, in[0], cases.Upper(language.Und).String)
	}
	return yields(tensor.Wrap(text.Upper(tensor.Data[string](in[0])), in[0].Shape()...))
}

const charUnit = "UTF8_CHAR"

func expectUnit(unit string) error { return expectChoice("unit", unit, "BYTE", charUnit) }

func (op *StringLengthOp) Infer() ([]*ir.Type, error) {
	return perString(op.Input, tensor.I32, expectUnit(op.Unit))
}

func (op *StringLengthOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	chars := op.Unit == charUnit
	return mapStrings(env, in[0], func(s string) int32 { return int32(text.Length(s, chars)) })
}

func (op *SubstrOp) Infer() ([]*ir.Type, error) {
	if _, err := perString(op.Input, tensor.String, expectUnit(op.Unit), ofIndices.expect("pos", op.Pos),
		demand(ir.Compatible(op.Pos.Type(), op.Len.Type()), "pos and len must have one type, not %v and %v", op.Pos.Type(), op.Len.Type())); err != nil {
		return nil, err
	}
	t, err := Broadcast(op.Input.Type(), op.Pos.Type().WithDType(tensor.String))
	return infersOne(t, err)
}

func (op *SubstrOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	t, err := Broadcast(ir.TypeOf(in[0]), ir.Tensor(tensor.String, in[1].Shape()...))
	if err != nil {
		return nil, err
	}
	var spread [3]*tensor.Tensor
	for i := range spread {
		if spread[i], err = rows.Filled(env, in[i], t.Dims()...); err != nil {
			return nil, err
		}
	}
	out, starts, lengths := tensor.Data[string](spread[0]), kernel.Indices(spread[1]), kernel.Indices(spread[2])
	for i, s := range out {
		if out[i], err = text.Substr(s, starts[i], lengths[i], op.Unit == charUnit); err != nil {
			return nil, fmt.Errorf("element %d: %w", i, err)
		}
	}
	return yields(spread[0], nil)
}

func (op *StringJoinOp) Infer() ([]*ir.Type, error) {
	if err := ofStrings.expectAll("an input", op.Inputs); err != nil {
		return nil, err
	}
	t := ir.Tensor(tensor.String)
	for _, input := range op.Inputs {
		switch own := input.Type(); {
		case own.Rank() == 0, !own.Ranked() && t.Rank() > 0:
		case t.Rank() <= 0:
			t = own
		case ir.Compatible(t, own):
			t, _ = ir.Meet(t, own)
		default:
			return nil, fmt.Errorf("inputs %v and %v must have one shape, or be scalars", t, own)
		}
	}
	return infersOne(t)
}

func (op *StringJoinOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	var shape tensor.Shape
	columns, parts := make([][]string, len(in)), make([]string, len(in))
	for i, x := range in {
		if columns[i] = tensor.Data[string](x); x.Rank() > 0 {
			shape = x.Shape()
		}
	}
	return yields(joinEach(env, shape, op.Separator, func(i int) []string {
		for c, column := range columns {
			parts[c] = column[min(i, len(column)-1)]
		}
		return parts
	}))
}

// joinEach returns the tensor whose element i is partsOf(i), joined. The parts may all be
// one string, so the text can be far larger than the operands, and is measured first.
func joinEach(env *ir.Env, shape tensor.Shape, separator string, partsOf func(i int) []string) (*tensor.Tensor, error) {
	out, size, allowed := make([]string, shape.Len()), 0, 4<<10
	for i := range out {
		parts := partsOf(i)
		for _, part := range parts {
			size += len(part) + len(separator)
		}
		if size > allowed {
			more := size + size/8 - allowed // so as not to ask for each element
			if err := env.Reserve(int64(more)); err != nil {
				return nil, fmt.Errorf("the joined text is too long: %w", err)
			}
			allowed += more
		}
		out[i] = strings.Join(parts, separator)
	}
	return tensor.Wrap(out, shape...)
}

func (op *ReduceJoinOp) Infer() ([]*ir.Type, error) {
	t := ir.Unranked(tensor.String)
	if axes, known := knownInts(op.ReductionIndices); known && op.Inputs.Type().Ranked() {
		_, dims, err := reducedDims(op.Inputs.Type().Dims(), axes, op.KeepDims)
		if err != nil {
			return nil, err
		}
		t = t.WithDims(dims...)
	}
	return infersOne(t, ofStrings.expect("inputs", op.Inputs), ofIndices.expect("reduction_indices", op.ReductionIndices))
}

func (op *ReduceJoinOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	axes, dims, err := reducedDims(in[0].Shape(), in[1].Ints(), op.KeepDims)
	if err != nil {
		return nil, err
	}
	var order []int
	for d := range in[0].Rank() {
		if !slices.Contains(axes, d) {
			order = append(order, d)
		}
	}
	slices.Reverse(axes) // the first to be joined varies fastest
	if order = append(order, axes...); len(order) != in[0].Rank() {
		return nil, errors.New("reduction_indices name an axis twice")
	}
	parts := tensor.Data[string](kernel.Transpose(in[0], order))
	n := len(parts) / max(tensor.Shape(dims).Len(), 1)
	return yields(joinEach(env, dims, op.Separator, func(i int) []string { return parts[i*n:][:n] }))
}

func (op *UnsortedSegmentJoinOp) Infer() ([]*ir.Type, error) {
	ids := op.SegmentIDs.Type()
	return infersOne(withRows(op.Inputs.Type(), ids.Rank(), knownSize(op.NumSegments, 0)),
		ofStrings.expect("inputs", op.Inputs), ofIndices.expect("segment_ids", op.SegmentIDs),
		ofIndices.expect("num_segments", op.NumSegments, 0), expectPrefix("segment_ids", ids, op.Inputs.Type()))
}

func (op *UnsortedSegmentJoinOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	x, ids, n := rows.Flatten(in[0], in[1].Rank()), kernel.Indices(in[1]), firstInt(in[2])
	width := rows.Width(x)
	if err := cmp.Or(rows.Reserve(env, tensor.String, n, max(width, 1)), rows.CheckRange("segment_ids", ids, n)); err != nil {
		return nil, err
	}
	order, splits := rows.Group(ids, n)
	all := tensor.Data[string](x)
	return yields(joinEach(env, append([]int{n}, x.Shape()[1:]...), op.Separator, func(i int) []string {
		return text.Map(order[splits[i/width]:splits[i/width+1]], func(row int64) string { return all[int(row)*width+i%width] })
	}))
}

func (op *StringParts) Infer() ([]*ir.Type, error) {
	return infers(sparseTypes(ir.Scalar(tensor.String), ir.Dynamic, 2),
		ofStrings.expect("input", op.Input, 1), ofStrings.expect("the delimiter", op.Delimiter, 0))
}

func splitStrings(x *tensor.Tensor, split text.Splitter) ([]*tensor.Tensor, error) {
	parts, splits := text.SplitAll(tensor.Data[string](x), split)
	return sparse.Ragged{Splits: [][]int64{splits}, Values: tensor.Vector(parts...)}.Sparse().Parts(), nil
}

func (op *StringSplitOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return splitStrings(in[0], text.AtBytes(firstString(in[1]), op.SkipEmpty))
}

func (op *StringSplitV2Op) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return splitStrings(in[0], text.AtSeparator(firstString(in[1]), op.MaxSplit))
}

// maxNGramWidth bounds the padding that attributes can ask for.
const maxNGramWidth = 1 << 16

func (op *StringNGramsOp) Infer() ([]*ir.Type, error) {
	return infers([]*ir.Type{anyLength(op.Data), op.DataSplits.Type()},
		ofStrings.expect("data", op.Data, 1), ofIndices.expect("data_splits", op.DataSplits, 1),
		demand(op.PadWidth <= maxNGramWidth && !slices.ContainsFunc(op.NGramWidths, func(w int) bool { return w < 1 || w > maxNGramWidth }),
			"ngram_widths %v must be positive and, like pad_width, at most %d", op.NGramWidths, maxNGramWidth))
}

func (op *StringNGramsOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	words, splits := tensor.Data[string](in[0]), kernel.Indices(in[1])
	if len(splits) > 0 {
		if err := rows.CheckSplits(splits, len(words)); err != nil {
			return nil, err
		}
	}
	var grams []string
	if len(words) > 0 { // without any, TensorFlow makes no n-grams even of the padding
		grams, splits = text.NGrams{
			Widths: op.NGramWidths, Separator: op.Separator, LeftPad: op.LeftPad, RightPad: op.RightPad,
			PadWidth: op.PadWidth, KeepShort: op.PreserveShortSequences,
		}.Of(words, splits)
	}
	return []*tensor.Tensor{tensor.Vector(grams...), rows.Ints(in[1].DType(), splits)}, nil
}
