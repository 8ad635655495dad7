package tf

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"strings"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/rows"
	"github.com/tfir/tfir/tf/internal/text"
)

// The ops in this file convert between strings and other data.

// AsStringOp writes each element as C's printf does with %d, %f, %e (Scientific) or %g
// (Shortest). Fill is one of its flags. A Width or Precision of -1 is not given.
type AsStringOp struct {
	ir.Operation
	Input      *ir.Value
	Precision  int       `ir:"precision" default:"-1"`
	Scientific bool      `ir:"scientific,optional"`
	Shortest   bool      `ir:"shortest,optional"`
	Width      int       `ir:"width" default:"-1"`
	Fill       string    `ir:"fill,optional"`
	Output     *ir.Value `ir:"result" tf:"=string"`
}

// StringToNumberOp reads a number from each string.
type StringToNumberOp struct {
	ir.Operation
	StringTensor *ir.Value
	Output       *ir.Value `ir:"result" tf:"out_type=f32"`
}

// DecodeRawOp takes the bytes of each string, all of one length, as a vector of numbers.
type DecodeRawOp struct {
	ir.Operation
	Bytes        *ir.Value
	LittleEndian bool      `ir:"little_endian" default:"true"`
	Output       *ir.Value `ir:"result" tf:"out_type"`
}

// DecodePaddedRawOp is [DecodeRawOp] for strings that are first cut, or padded with
// zeros, to FixedLength bytes.
type DecodePaddedRawOp struct {
	DecodeRawOp
	FixedLength *ir.Value
}

// EncodeBase64Op encodes each string in the alphabet that is safe in URLs.
type EncodeBase64Op struct {
	StringMap
	Pad bool `ir:"pad,optional"`
}

// DecodeBase64Op undoes [EncodeBase64Op], with padding or without.
type DecodeBase64Op struct{ StringMap }

// DecodeCSVOp reads a record of comma-separated values from each string, and gives a tensor for each
// column, or each of SelectCols. A field that is empty or NAValue takes its column's default, if it has one.
type DecodeCSVOp struct {
	ir.Operation
	Records        *ir.Value
	RecordDefaults []*ir.Value
	FieldDelim     string      `ir:"field_delim,optional"`
	UseQuoteDelim  bool        `ir:"use_quote_delim" default:"true"`
	NAValue        string      `ir:"na_value,optional"`
	SelectCols     []int       `ir:"select_cols,list,optional"`
	Output         []*ir.Value `ir:"result" tf:"OUT_TYPE"`
}

var (
	_ = ir.Define[AsStringOp]("tf.AsString", ir.Pure)
	_ = ir.Define[StringToNumberOp]("tf.StringToNumber", ir.Pure|ir.ExplicitTypes)
	_ = ir.Define[DecodeRawOp]("tf.DecodeRaw", ir.Pure|ir.ExplicitTypes)
	_ = ir.Define[DecodePaddedRawOp]("tf.DecodePaddedRaw", ir.Pure|ir.ExplicitTypes)
	_ = ir.Define[EncodeBase64Op]("tf.EncodeBase64", ir.Pure)
	_ = ir.Define[DecodeBase64Op]("tf.DecodeBase64", ir.Pure)
	_ = ir.Define[DecodeCSVOp]("tf.DecodeCSV", ir.Pure)
)

// maxFormatWidth bounds the width and precision of a number as text.
const maxFormatWidth = 1 << 16

func (op *AsStringOp) Infer() ([]*ir.Type, error) {
	if err := ofAnything.expect("input", op.Input); err != nil {
		return nil, err
	}
	inexact := op.Input.Type().DType().Real().IsFloat()
	return infersOne(op.Input.Type().WithDType(tensor.String), expectChoice("fill", op.Fill, "", " ", "+", "-", "0", "#"),
		demand(inexact || op.Precision < 0 && !op.Scientific && !op.Shortest, "precision, scientific and shortest are only for floats"),
		demand(!op.Scientific || !op.Shortest, "scientific and shortest exclude each other"),
		demand(max(op.Width, op.Precision) <= maxFormatWidth, "width and precision must be at most %d", maxFormatWidth))
}

func (op *AsStringOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	format := text.Format{Flag: op.Fill, Width: op.Width, Precision: op.Precision, Verb: 'f'}
	if op.Scientific {
		format.Verb = 'e'
	} else if op.Shortest {
		format.Verb = 'g'
	}
	return yields(tensor.Wrap(format.Strings(in[0]), in[0].Shape()...))
}

func (op *StringToNumberOp) Infer() ([]*ir.Type, error) {
	if err := ofReals.expect("output", op.Output); err != nil {
		return nil, err
	}
	return perString(op.StringTensor, op.Output.Type().DType())
}

func (op *StringToNumberOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	numbers, err := text.Parse(threads(env), tensor.Data[string](in[0]), op.Output.Type().DType())
	if err != nil {
		return nil, err
	}
	return yields(numbers.Reshape(in[0].Shape()...))
}

func (op *DecodeRawOp) Infer() ([]*ir.Type, error) { return op.infer(ir.Dynamic) }

func (op *DecodeRawOp) infer(size int, faults ...error) ([]*ir.Type, error) {
	if err := cmp.Or(ofStrings.expect("bytes", op.Bytes), ofPlain.expect("output", op.Output)); err != nil {
		return nil, err
	}
	dtype := op.Output.Type().DType()
	if size != ir.Dynamic {
		size /= dtype.Size()
	}
	return infersOne(withColumns(op.Bytes.Type().WithDType(dtype), size), faults...)
}

func (op *DecodeRawOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	size := 0
	for i, s := range tensor.Data[string](in[0]) {
		if i > 0 && len(s) != size {
			return nil, fmt.Errorf("element %d has %d bytes, but those before it have %d", i, len(s), size)
		}
		size = len(s)
	}
	return yields(op.decode(env, in[0], size))
}

// decode takes size bytes of each string.
func (op *DecodeRawOp) decode(env *ir.Env, x *tensor.Tensor, size int) (*tensor.Tensor, error) {
	dtype := op.Output.Type().DType()
	if err := cmp.Or(rows.Reserve(env, tensor.U8, x.Len(), size),
		demand(size%dtype.Size() == 0, "%d bytes are not a whole number of %v elements", size, dtype)); err != nil {
		return nil, err
	}
	data := make([]byte, x.Len()*size)
	for i, s := range tensor.Data[string](x) {
		copy(data[i*size:][:size], s)
	}
	for word, i := dtype.Real().Size(), 0; !op.LittleEndian && i < len(data); i += word {
		slices.Reverse(data[i:][:word])
	}
	return tensor.FromBytes(dtype, data, append(x.Shape(), size/dtype.Size())...)
}

func (op *DecodePaddedRawOp) Infer() ([]*ir.Type, error) {
	return op.infer(knownSize(op.FixedLength, 0), ofI32.expect("fixed_length", op.FixedLength, 0))
}

func (op *DecodePaddedRawOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if size := firstInt(in[1]); size <= 0 {
		return nil, fmt.Errorf("fixed_length is %d, and must be positive", size)
	}
	return yields(op.decode(env, in[0], firstInt(in[1])))
}

func webBase64(padded bool) *base64.Encoding {
	if padded {
		return base64.URLEncoding
	}
	return base64.RawURLEncoding
}

func (op *EncodeBase64Op) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return mapStrings(env, in[0], func(s string) string { return webBase64(op.Pad).EncodeToString(text.Bytes(s)) })
}

func (op *DecodeBase64Op) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return tryStrings(in[0], func(s string) (string, error) {
		data, err := webBase64(strings.HasSuffix(s, "=")).DecodeString(s)
		return string(data), err
	})
}

func (op *DecodeCSVOp) Infer() ([]*ir.Type, error) {
	if err := ofStrings.expect("records", op.Records); err != nil {
		return nil, err
	}
	types, columns := make([]*ir.Type, len(op.RecordDefaults)), op.SelectCols
	for i, v := range op.RecordDefaults {
		if dtype := v.Type().DType(); dtype != tensor.String && !ofReals.has(dtype) || v.Type().Len() > 1 {
			return nil, fmt.Errorf("default %d has type %v, want at most one real number or string", i, v.Type())
		}
		types[i] = op.Records.Type().WithElem(v.Type().Elem())
	}
	return infers(types, demand(len(op.FieldDelim) <= 1, "field_delim is %q, want one byte", op.FieldDelim),
		demand(len(columns) == 0 || len(columns) == len(types) && columns[0] >= 0 && slices.IsSorted(columns),
			"select_cols is %v, want %d columns in rising order", columns, len(types)))
}

func (op *DecodeCSVOp) Eval(_ *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	columns, err := op.columns(tensor.Data[string](in[0]))
	if err != nil {
		return nil, err
	}
	out := make([]*tensor.Tensor, len(columns))
	for c, fields := range columns {
		if out[c], err = op.convert(fields, in[1+c], in[0].Shape()); err != nil {
			return nil, fmt.Errorf("column %d: %w", c, err)
		}
	}
	return out, nil
}

// columns returns the fields that each output is made of.
func (op *DecodeCSVOp) columns(records []string) (columns [][]string, err error) {
	columns = make([][]string, len(op.RecordDefaults))
	var fields []string
	for r, record := range records {
		if fields, err = text.Fields(fields[:0], record, cmp.Or(op.FieldDelim, ",")[0], op.UseQuoteDelim); err != nil {
			return nil, fmt.Errorf("record %d: %w", r, err)
		}
		selected := len(op.SelectCols) > 0
		if selected && len(fields) <= slices.Max(op.SelectCols) || !selected && len(fields) != len(columns) {
			return nil, fmt.Errorf("record %d has %d fields, which do not give %d columns", r, len(fields), len(columns))
		}
		for c := range columns {
			source := c
			if selected {
				source = op.SelectCols[c]
			}
			columns[c] = append(columns[c], fields[source])
		}
	}
	return columns, nil
}

func (op *DecodeCSVOp) convert(fields []string, fallback *tensor.Tensor, dims []int) (out *tensor.Tensor, err error) {
	var missing []int64
	for r, field := range fields {
		if field == "" || field == op.NAValue {
			if fallback.Len() == 0 {
				return nil, fmt.Errorf("it is required, but is missing in record %d", r)
			}
			fields[r], missing = "0", append(missing, int64(r))
		}
	}
	if out = tensor.Vector(fields...); fallback.DType() != tensor.String {
		if out, err = text.Parse(kernel.Threads{}, fields, fallback.DType()); err != nil {
			return nil, err
		}
	}
	rows.Copy(out, missing, fallback, make([]int64, len(missing)), 1)
	return out.Reshape(dims...)
}
