package legalize_test

import (
	"math"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/internal/corpus"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

var strType = regexp.MustCompile(`str\b`)

// hostLiterals is [literals] with "str" for the type of strings.
func hostLiterals(t *testing.T, text string) []*tensor.Tensor {
	t.Helper()
	return literals(t, strType.ReplaceAllString(text, "!tf_type.string"))
}

const (
	letters    = `[["a", "b"], ["c", "d"]] : 2x2xstr`
	hashed     = `["", "Hello", "a longer string, of more than 32 bytes"] : 3xstr`
	noStrings  = `: 0xstr`
	sparseInts = `[[0, 1], [2, 0], [2, 2]] : 3x2xi64; [5, 6, 7] : 3xi64; [3, 3] : 2xi64`
	column     = `[[1.0], [2.0], [6.0]] : 3x1xf32`
	threeBoxes = `[[0.0, 0.0, 1.0, 1.0], [1.0, 1.0, 0.0, 0.25], [5.0, 5.0, 6.0, 6.0]] : 3x4xf32; [0.8, 0.9, 0.1] : 3xf32; 3 : i32`

	// An Example whose feature "x" is the integers 1 and 2.
	record = `"\0A\0D\0A\0B\0A\01x\12\06\1A\04\0A\02\01\02"`
	// A SequenceExample whose list "x" has the steps [7] and [8].
	steps = `"\12\15\0A\13\0A\01x\12\0E\0A\05\1A\03\0A\01\07\0A\05\1A\03\0A\01\08"`
	// One channel at 8000 Hz with the samples 1/2 and -1, after a chunk of an odd size.
	wav = `"RIFF\00\00\00\00WAVEJUNK\01\00\00\00\00\00fmt \10\00\00\00\01\00\01\00\40\1F\00\00\80\3E\00\00\02\00\10\00data\04\00\00\00\00\40\00\80"`
)

// Hashes and cepstra are TensorFlow's. The other results were worked out from the ops' definitions.
var hostExamples = []struct{ op, in, want string }{
	{"Transpose", letters + "; [1, 0] : 2xi32", `[["a", "c"], ["b", "d"]] : 2x2xstr`},
	{"Pad", `["a"] : 1xstr; [[1, 0]] : 1x2xi32`, `["", "a"] : 2xstr`},
	{"GatherV2", letters + "; [1] : 1xi32; 1 : i32", `[["b"], ["d"]] : 2x1xstr`},
	{"NotEqual", letters + `; "c" : str`, "[[true, true], [false, true]] : 2x2xi1"},
	{"Add", letters + `; ["x", "y"] : 2xstr`, `[["ax", "by"], ["cx", "dy"]] : 2x2xstr`},

	{"StringStrip", `" \09a b\0A" : str`, `"a b" : str`},
	{"StringLower", `"ÀB" : str`, `"Àb" : str`},
	{`StringUpper {encoding = "utf-8"}`, `"àß" : str`, `"ÀSS" : str`},
	{`StringLength {unit = "UTF8_CHAR"}`, `["àb", ""] : 2xstr`, "[2, 0] : 2xi32"},
	{`Substr {unit = "UTF8_CHAR"}`, `"àbç" : str; [-1, 1] : 2xi32; [5, 1] : 2xi32`, `["ç", "b"] : 2xstr`},
	{`StringJoin {separator = "-"}`, `["a", "b"] : 2xstr; "c" : str`, `["a-c", "b-c"] : 2xstr`},
	{"ReduceJoin", letters + "; [0, 1] : 2xi32", `"acbd" : str`},
	{"UnsortedSegmentJoin", letters + "; [1, 1] : 2xi32; 2 : i32", `[["", ""], ["ac", "bd"]] : 2x2xstr`},
	{"StringSplit {skip_empty = false}", `["", "a,-b"] : 2xstr; "-," : str`, `[[1, 0], [1, 1], [1, 2]] : 3x2xi64; ["a", "", "b"] : 3xstr; [2, 3] : 2xi64`},
	{"StringSplitV2 {maxsplit = 1}", `[" a  b c"] : 1xstr; "" : str`, `[[0, 0], [0, 1]] : 2x2xi64; ["a", "b c"] : 2xstr; [1, 2] : 2xi64`},
	{
		`StringNGrams {separator = " ", ngram_widths = [2], left_pad = "<", right_pad = ">", pad_width = -1, preserve_short_sequences = false}`,
		`["a", "b"] : 2xstr; [0, 2, 2] : 3xi32`, `["< a", "a b", "b >", "< >"] : 4xstr; [0, 3, 4] : 3xi32`,
	},
	{`StaticRegexReplace {pattern = "[!-/]", rewrite = ""}`, `"a, b!" : str`, `"a b" : str`},
	{"RegexReplace {replace_global = false}", `"abab" : str; "(a)(b)" : str; "\\2$\\1" : str`, `"b$aab" : str`},
	{"RegexFullMatch", `["ab", "abc"] : 2xstr; "a|ab" : str`, "[true, false] : 2xi1"},

	{"StringToHashBucketFast {num_buckets = 1000000000}", hashed, "[34397263, 557526151, 304117376] : 3xi64"},
	{"StringToHashBucket {num_buckets = 1000000000}", hashed, "[29283899, 21971941, 977741366] : 3xi64"},
	{"StringToHashBucketStrong {num_buckets = 1000000000, key = [1, 2]}", hashed, "[107117435, 147365274, 824223549] : 3xi64"},
	{"Fingerprint", `[["a", "b"]] : 1x2xstr; "farmhash64" : str`, "[[122, 64, 59, 169, 136, 60, 55, 83]] : 1x8xui8"},

	{`AsString {width = 6, precision = 1, fill = "0"}`, "[-2.5, 0x7F800000] : 2xf32", `["-002.5", "   inf"] : 2xstr`},
	{"StringToNumber", `[" 1e1", "0x10"] : 2xstr`, "[10.0, 16.0] : 2xf32"},
	{"DecodeRaw {little_endian = false}", `["\01\02"] : 1xstr`, "[[258]] : 1x1xi16"},
	{"DecodePaddedRaw", `["\01", "\02\03\04"] : 2xstr; 2 : i32`, "[[1, 0], [2, 3]] : 2x2xui8"},
	{"EncodeBase64", `"\FF\FE" : str`, `"__4" : str`},
	{"DecodeBase64", `["__4", "__4="] : 2xstr`, `["\FF\FE", "\FF\FE"] : 2xstr`},
	{"DecodeCSV", `["1,\22a,\22\22\22", ",b"] : 2xstr; [9] : 1xi32; ` + noStrings, `[1, 9] : 2xi32; ["a,\22", "b"] : 2xstr`},
	{`UnicodeDecodeWithOffsets {input_encoding = "UTF-8"}`, `["é\E2\82x"] : 1xstr`, "[0, 3] : 2xi64; [233, 65533, 120] : 3xi32; [0, 2, 4] : 3xi64"},
	{`UnicodeEncode {output_encoding = "UTF-16-BE"}`, "[128513] : 1xi32; [0, 1] : 2xi64", `["\D8\3D\DE\01"] : 1xstr`},
	{`UnicodeTranscode {input_encoding = "UTF-16-LE", output_encoding = "UTF-8"}`, `"\E9\00" : str`, `"é" : str`},

	{
		"ParseExample {dense_shapes = [#tf_type.shape<2>], operandSegmentSizes = array<i32: 1, 1, 0, 1, 1>, resultSegmentSizes = array<i32: 0, 0, 0, 1>}",
		`["", ` + record + `] : 2xstr; : 0xstr; "x" : str; [8, 9] : 2xi64`, "[[8, 9], [1, 2]] : 2x2xi64",
	},
	{
		"ParseExampleV2 {dense_shapes = [#tf_type.shape<?>], resultSegmentSizes = array<i32: 1, 1, 1, 1, 1, 1>}",
		`["", ` + record + `] : 2xstr; : 0xstr; ["x"] : 1xstr; ["x"] : 1xstr; ["x"] : 1xstr; 9 : i64`,
		"[[1, 0], [1, 1]] : 2x2xi64; [1, 2] : 2xi64; [2, 2] : 2xi64; [[9, 9], [1, 2]] : 2x2xi64; [1, 2] : 2xi64; [0, 0, 2] : 3xi32",
	},
	{
		`ParseSingleExample {dense_shapes = [], sparse_keys = ["x"], dense_keys = [], resultSegmentSizes = array<i32: 1, 1, 1, 0>}`,
		record + " : str", "[[0], [1]] : 2x1xi64; [1, 2] : 2xi64; [2] : 1xi64",
	},
	{
		"ParseSequenceExampleV2 {feature_list_dense_shapes = [#tf_type.shape<>], resultSegmentSizes = array<i32: 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1>}",
		`[` + steps + `, ""] : 2xstr` + strings.Repeat("; "+noStrings, 5) + `; ["x"] : 1xstr; ["x"] : 1xstr; [true] : 1xi1`,
		"[[7, 8], [0, 0]] : 2x2xi64; [2, 0] : 2xi64; [7, 8] : 2xi64; [0, 2, 2] : 3xi64; [0, 1, 2] : 3xi64",
	},

	{"Where", "[[0.0, 2.0], [-0.0, 3.0]] : 2x2xf32", "[[0, 1], [1, 1]] : 2x2xi64"},
	{"UniqueWithCounts", `["b", "a", "b"] : 3xstr`, `["b", "a"] : 2xstr; [0, 1, 0] : 3xi32; [2, 1] : 2xi32`},
	{"UniqueV2", "[[1, 1, 1], [2, 3, 2]] : 2x3xi32; [-1] : 1xi64", "[[1, 1], [2, 3]] : 2x2xi32; [0, 1, 0] : 3xi64"},
	{"ListDiff", "[1, 2, 3, 1] : 4xi32; [2, 9] : 2xi32", "[1, 3, 1] : 3xi32; [0, 2, 3] : 3xi32"},
	{"DynamicPartition", column + "; [1, 0, 1] : 3xi32", "[[2.0]] : 1x1xf32; [[1.0], [6.0]] : 2x1xf32"},
	{"SegmentMean", "[1, 2, 6] : 3xi32; [0, 0, 2] : 3xi32", "[1, 0, 6] : 3xi32"},
	{"SegmentMax", "[-3.0, -2.0] : 2xf32; [1, 1] : 2xi64", "[0.0, -2.0] : 2xf32"},
	{"SegmentProd", "[3, 2] : 2xi32; [1, 1] : 2xi64", "[1, 6] : 2xi32"},
	{"SparseSegmentSqrtNWithNumSegments", column + "; [2, 2, 0, 0] : 4xi32; [0, 0, 0, 0] : 4xi32; 2 : i32", "[[7.0], [0.0]] : 2x1xf32"},

	{"SparseToDense", "[1, 3] : 2xi32; [4] : 1xi32; 5 : i32; -1 : i32", "[-1, 5, -1, 5] : 4xi32"},
	{"SparseFillEmptyRows", sparseInts + "; 9 : i64", "[[0, 1], [1, 0], [2, 0], [2, 2]] : 4x2xi64; [5, 9, 6, 7] : 4xi64; [false, true, false] : 3xi1; [0, 2, 3] : 3xi64"},
	{"SparseReshape", "[[1, 1]] : 1x2xi64; [2, 3] : 2xi64; [-1, 2] : 2xi64", "[[2, 0]] : 1x2xi64; [3, 2] : 2xi64"},
	{"SparseReorder", "[[2], [0]] : 2x1xi64; [5, 6] : 2xi32; [3] : 1xi64", "[[0], [2]] : 2x1xi64; [6, 5] : 2xi32"},
	{"SparseSlice", sparseInts + "; [1, 1] : 2xi64; [5, 5] : 2xi64", "[[1, 1]] : 1x2xi64; [7] : 1xi64; [2, 2] : 2xi64"},
	{"SparseConcat {concat_dim = 0}", "[[1]] : 1x1xi64; [[0]] : 1x1xi64; [5] : 1xi32; [6] : 1xi32; [3] : 1xi64; [2] : 1xi64", "[[1], [3]] : 2x1xi64; [5, 6] : 2xi32; [5] : 1xi64"},
	{"SparseReduceSum", sparseInts + "; -1 : i32", "[5, 0, 13] : 3xi64"},
	{"SparseTensorDenseMatMul {adjoint_a = true}", sparseInts + "; [[1], [10], [100]] : 3x1xi64", "[[600], [5], [700]] : 3x1xi64"},
	{"SparseBincount", sparseInts + "; 7 : i64; : 0xi32", "[[0, 0, 0, 0, 0, 1, 0], [0, 0, 0, 0, 0, 0, 0], [0, 0, 0, 0, 0, 0, 1]] : 3x7xi32"},
	{
		"SparseCrossV2 {operandSegmentSizes = array<i32: 1, 1, 1, 1, 1>}", sparseInts + `; [["a"], ["b"], ["c"]] : 3x1xstr; "-" : str`,
		`[[0, 0], [2, 0], [2, 1]] : 3x2xi64; ["5-a", "6-c", "7-c"] : 3xstr; [3, 2] : 2xi64`,
	},
	{
		`RaggedCross {hashed_output = true, num_buckets = 1000000000, hash_key = 5, input_order = "DR", operandSegmentSizes = array<i32: 1, 1, 0, 0, 0, 1>}`,
		`[7] : 1xi64; [0, 1] : 2xi64; [["a"]] : 1x1xstr`, "[104351799] : 1xi64; [0, 1] : 2xi64",
	},
	{`RaggedTensorToTensor {row_partition_types = ["FIRST_DIM_SIZE", "VALUE_ROWIDS"]}`, "[-1, 2] : 2xi64; [1, 2, 3] : 3xi32; 9 : i32; 2 : i64; [0, 0, 0] : 3xi64", "[[1, 2], [9, 9]] : 2x2xi32"},
	{"RaggedTensorToSparse", "[0, 0, 1] : 3xi64; [[5, 6]] : 1x2xi32", "[[1, 0, 0], [1, 0, 1]] : 2x3xi64; [5, 6] : 2xi32; [2, 1, 2] : 3xi64"},
	{"RaggedGather", "[0, 1, 3] : 3xi64; [5, 6, 7] : 3xi32; [1, 0] : 2xi32", "[0, 2, 3] : 3xi64; [6, 7, 5] : 3xi32"},
	{"RaggedRange", "[5, 0] : 2xi32; 0 : i32; -2 : i32", "[0, 3, 3] : 3xi64; [5, 3, 1] : 3xi32"},
	{"RaggedBincount", "[0, 2, 3] : 3xi64; [1, 1, 0] : 3xi32; 2 : i32; [1.0, 2.0, 4.0] : 3xf32", "[[0.0, 3.0], [4.0, 0.0]] : 2x2xf32"},
	{"DenseCountSparseOutput {binary_output = false}", "[[4, 1], [1, 1]] : 2x2xi32; : 0xi32", "[[0, 1], [0, 4], [1, 1]] : 3x2xi64; [1, 1, 2] : 3xi32; [2, 5] : 2xi64"},
	{"RaggedCountSparseOutput {binary_output = true, maxlength = 2}", "[0, 3] : 2xi64; [1, 2, 1] : 3xi64; : 0xf32", "[[0, 1]] : 1x2xi64; [1.0] : 1xf32; [1, 2] : 2xi64"},
	{"SparseCountSparseOutput {binary_output = false, minlength = 9}", "[[0], [1]] : 2x1xi64; [3, 3] : 2xi32; [2] : 1xi64; [5, 6] : 2xi32", "[[3]] : 1x1xi64; [11] : 1xi32; [9] : 1xi64"},

	{"NonMaxSuppression", threeBoxes, "[1, 2] : 2xi32"},
	{"NonMaxSuppressionV4 {pad_to_max_output_size = true}", threeBoxes + "; 0.75 : f32; 0.5 : f32", "[1, 0, 0] : 3xi32; 2 : i32"},
	{"NonMaxSuppressionV5", threeBoxes + "; 0.5 : f32; 0.2 : f32; 0.28125 : f32", "[1, 0] : 2xi32; [0.9, 0.29430355] : 2xf32; 2 : i32"}, // 0.8/e
	{
		"CombinedNonMaxSuppression", "[[[[0.0, 0.0, 2.0, 0.5]]]] : 1x1x1x4xf32; [[[0.3, 0.6]]] : 1x1x2xf32; 1 : i32; 1 : i32; 0.5 : f32; 0.0 : f32",
		"[[[0.0, 0.0, 1.0, 0.5]]] : 1x1x4xf32; 0.6 : 1x1xf32; 1.0 : 1x1xf32; 1 : 1xi32",
	},
	{"CropAndResize {extrapolation_value = 9.0 : f32}", image + "; [[0.0, 0.25, 1.0, 1.25]] : 1x4xf32; [0] : 1xi32; [1, 3] : 2xi32", "[[[[3.0], [4.0], [9.0]]]] : 1x1x3x1xf32"},

	{"DecodeWav {desired_channels = 2, desired_samples = 3}", wav + " : str", "[[0.5, 0.5], [-1.0, -1.0], [0.0, 0.0]] : 3x2xf32; 8000 : i32"},
	{"AudioSpectrogram {window_size = 4, stride = 1}", "1.0 : 5x1xf32", "[[[2.0, 1.0, 0.0], [2.0, 1.0, 0.0]]] : 1x2x3xf32"},
	{"Mfcc {filterbank_channel_count = 3, dct_coefficient_count = 2}", "[[[1.0, 4.0, 9.0, 16.0, 25.0]]] : 1x1x5xf32; 8000 : i32", "[[[0.9848532, -1.8329588]]] : 1x1x2xf32"},
}

func unrankedLike(tensors []*tensor.Tensor) (types []*ir.Type) {
	for _, x := range tensors {
		types = append(types, ir.Unranked(x.DType()))
	}
	return types
}

func opName(op string) string {
	name, _, _ := strings.Cut(op, " ")
	return name
}

func TestHostExamples(t *testing.T) {
	for _, e := range hostExamples {
		t.Run(opName(e.op), func(t *testing.T) {
			in, want := hostLiterals(t, e.in), hostLiterals(t, e.want)
			got, err := apply(t, e.op, ir.TypeOf(in[0]), in, unrankedLike(want)...)
			require.NoError(t, err)
			for i := range want {
				require.NoError(t, corpus.Tolerance{Rtol: 1e-6, Atol: 1e-7}.Compare(got[i], want[i]), "result %d", i)
			}
			for i, original := range hostLiterals(t, e.in) {
				assert.True(t, original.Identical(in[i]), "operand %d was changed", i)
			}
		})
	}
}

func TestHostErrors(t *testing.T) {
	const dense = "ParseSingleExample {sparse_keys = [], dense_keys = [\"x\"], resultSegmentSizes = array<i32: 0, 0, 0, 1>, dense_shapes = "
	for _, e := range []struct{ op, in, results, message string }{
		{dense + "[#tf_type.shape<3>]}", record + " : str; : 0xi64", "0 : i64", `feature "x": it has 2 values, want the shape [3]`},
		{dense + "[#tf_type.shape<2>]}", record + " : str; : 0xf32", "0.0 : f32", `feature "x": it holds i64, want f32`},
		{dense + "[#tf_type.shape<2>]}", `"" : str; : 0xi64`, "0 : i64", `feature "x": it is required`},
		{dense + "[#tf_type.shape<2>]}", `"\0A\7F" : str; : 0xi64`, "0 : i64", "not a well-formed protocol buffer"},
		{"StringToNumber", `"3000000000" : str`, "0 : i32", `"3000000000" is not a number of type i32`},
		{"Substr", `"ab" : str; 3 : i32; 1 : i32`, noStrings, "position 3 is out of range"},
		{"RegexFullMatch", `"a" : str; "(" : str`, "true : i1", "missing closing )"},
		{"DecodeCSV", `"1,2" : str; 0 : i32`, "0 : i32", "record 0 has 2 fields"},
		{"DecodeWav", `"OggS" : str`, "0.0 : f32; 0 : i32", "not a WAV file"},
		{"Mfcc", "1.0 : 1x1x129xf32; 7000 : i32", "0.0 : f32", "do not reach 4000 Hz"},
		{"SegmentSum", "[1, 2] : 2xi32; [1, 0] : 2xi32", "0 : i32", "must be sorted"},
		{"SegmentSum", "[[1, 2]] : 1x2xi32; [2000000000] : 1xi32", "0 : i32", "past the limit"},
		{"SparseSegmentSum", column + "; [3] : 1xi32; [0] : 1xi32", "0.0 : f32", "indices[0] is 3, which is not in [0, 3)"},
		{"SparseToDense", "[1, 1] : 2xi32; [4] : 1xi32; 5 : i32; 0 : i32", "0 : i32", "repeated or out of order"},
		{"RaggedGather", "[0, 4] : 2xi64; [5] : 1xi32; [0] : 1xi32", "0 : i64; 0 : i32", "row splits must run from 0 to 1"},
		{"NonMaxSuppressionV2", threeBoxes + "; 1.5 : f32", "0 : i32", "iou_threshold is 1.5"},
	} {
		in := hostLiterals(t, e.in)
		_, err := apply(t, e.op, ir.TypeOf(in[0]), in, unrankedLike(hostLiterals(t, e.results))...)
		require.ErrorContains(t, err, e.message, e.op)
		assert.ErrorContains(t, err, "layer/node: ", e.op)
	}
}

// damaged returns x with another shape, or with one element changed.
func damaged(n nonsense, x *tensor.Tensor) *tensor.Tensor {
	if x.Len() == 0 || n.IntN(3) == 0 {
		dims := make([]int, oneOf(n, x.Rank(), x.Rank(), n.IntN(3)))
		for d := range dims {
			if dims[d] = n.IntN(3); d < x.Rank() && n.IntN(2) == 0 {
				dims[d] = x.Shape()[d]
			}
		}
		return tensor.Zeros(x.DType(), dims...)
	}
	x, i := x.Clone(), n.IntN(x.Len())
	switch dtype := x.DType(); {
	case dtype == tensor.String:
		s := &tensor.Data[string](x)[i]
		at := n.IntN(len(*s) + 1)
		*s = (*s)[:at] + oneOf(n, "", "\x00", "\xff", "\x01") + (*s)[oneOf(n, min(at+1, len(*s)), len(*s)):]
	case dtype.IsFloat():
		x.SetBitsAt(i, dtype.FloatBits(oneOf(n, math.NaN(), math.Inf(1), -1, 0, 1e30)))
	default:
		x.SetBitsAt(i, uint64(oneOf(n, -2, -1, 0, 1, 2, 5, math.MaxInt64, math.MinInt64, 1<<40)))
	}
	return x
}

// TestHostOpsRefuseDamagedOperands needs no more of each op than that it does not panic.
func TestHostOpsRefuseDamagedOperands(t *testing.T) {
	for _, e := range hostExamples {
		t.Run(opName(e.op), func(t *testing.T) {
			results := unrankedLike(hostLiterals(t, e.want))
			for seed := range uint64(25) {
				n, in := nonsense{rand.New(rand.NewPCG(seed, 2))}, hostLiterals(t, e.in)
				for range 1 + n.IntN(3) {
					i := n.IntN(len(in))
					in[i] = damaged(n, in[i])
				}
				require.NotPanics(t, func() {
					_, _ = apply(t, e.op, oneOf(n, ir.TypeOf(in[0]), ir.Unranked(in[0].DType())), in, results...)
				}, "%v", in)
			}
		})
	}
}

func TestRaggedRowsSurviveVariants(t *testing.T) {
	for _, parts := range []string{
		"[0, 2, 2, 3] : 4xi64; [0, 1, 1, 3] : 4xi64; [5, 6, 7] : 3xi32",
		"[0, 0, 2] : 3xi64; " + letters,
		letters,
	} {
		in := hostLiterals(t, parts)
		packed, err := apply(t, "RaggedTensorToVariant {batched_input = true}", nil, in, ir.UnrankedOf(tf.Variant()))
		require.NoError(t, err)
		out, err := apply(t, "RaggedTensorFromVariant", ir.UnrankedOf(tf.Variant()), packed, unrankedLike(in)...)
		require.NoError(t, err)
		for i := range in {
			assert.True(t, in[i].Identical(out[i]), "%v became %v", in[i], out[i])
		}
	}
}
