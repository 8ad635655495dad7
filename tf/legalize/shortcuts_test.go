package legalize_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/legalize"
)

// operandDrawer makes operands that often fit together, and often do not.
type operandDrawer struct {
	*rand.Rand
	dtype tensor.DType
	shape []int
}

func pick[T any](d *operandDrawer, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d *operandDrawer) dims() []int {
	dims := make([]int, d.IntN(4))
	for i := range dims {
		dims[i] = pick(d, 0, 1, 1, 1, 2, 2, 3, 3, 70)
	}
	if tensor.Shape(dims).Len() > 300 {
		return d.dims()
	}
	return dims
}

func (d *operandDrawer) tensor(dtype tensor.DType, dims []int, values ...float64) *tensor.Tensor {
	numbers, words := make([]float64, tensor.Shape(dims).Len()), []string(nil)
	for i := range numbers {
		numbers[i] = pick(d, values...)
		words = append(words, fmt.Sprint(numbers[i]))
	}
	if dtype == tensor.String {
		return tensor.Of(words, dims...)
	}
	return tensor.FromFloats(dtype, numbers, dims...)
}

func (d *operandDrawer) draw(kind rune) *tensor.Tensor {
	dims, index := pick(d, d.shape, d.shape, d.shape[:min(len(d.shape), 1)], d.dims()), pick(d, tensor.I32, tensor.I64)
	switch kind {
	case 'x': // data
		if d.dtype.IsFloat() && d.IntN(4) == 0 {
			return d.tensor(d.dtype, dims, 0, math.Copysign(0, -1), 1, math.Inf(-1), math.NaN())
		}
		return d.tensor(d.dtype, dims, -2.7, 0, 0.3, 1, 2, 5.1)
	case 'r': // a row
		return d.tensor(d.dtype, []int{1, d.IntN(5)}, -2, 0, 1, 2, 5)
	case 's': // a scalar
		return d.tensor(d.dtype, nil, -2, 0, 1, 2, 5)
	case 'e': // nothing
		return tensor.Zeros(d.dtype, 0)
	case 'b':
		return d.tensor(tensor.Bool, dims, 0, 1)
	case 'a': // an axis
		return d.tensor(index, nil, -4, -1, -1, 0, 0, 1, 2)
	case 'v': // a number for each axis
		return d.tensor(index, []int{pick(d, len(d.shape), len(d.shape), 1)}, -1, 0, 0, 1, 1, 1, 2, 3)
	}
	return d.tensor(index, d.dims(), pick(d, []float64{0}, []float64{0, 1}, []float64{-1, 0, 1, 2})...)
}

func TestShortcutsDoAsTheLowerings(t *testing.T) {
	interpreter := legalize.ForExecution().(executor.Interpreter)
	const own = tensor.Invalid
	for _, c := range []struct {
		operands string
		result   tensor.DType
		ops      string
	}{
		{"x", tensor.I32, "Shape; Size; Cast"},
		{"x", tensor.F32, "Cast"},
		{"x", tensor.Bool, "Cast"},
		{"x", own, "Squeeze; Squeeze {squeeze_dims = [-1]}; ZerosLike"},
		{"xv", own, "Reshape; Tile"},
		{"xa", own, "ExpandDims; Sum; Prod; Max; Max {keep_dims = true}; Cumsum"},
		{"xa", tensor.I64, "ArgMax"},
		{"xvv", own, "Slice"},
		{"xvvv", own, "StridedSlice; StridedSlice {shrink_axis_mask = 1}; StridedSlice {begin_mask = 1, end_mask = 2}; StridedSlice {new_axis_mask = 1, ellipsis_mask = 2}"},
		{"xx", own, "Pack; Pack {axis = -1}; AddV2; AddN; BiasAdd; Sub; Mul; RealDiv; Maximum; Minimum"},
		{"xx", tensor.Bool, "Equal; NotEqual; Less; LessEqual; Greater; GreaterEqual"},
		{"bb", tensor.Bool, "LogicalAnd; LogicalOr"},
		{"xxa", own, "ConcatV2"},
		{"vs", own, "Fill"},
		{"xi", own, "Gather; GatherNd"},
		{"xia", own, "GatherV2"},
		{"bxx", own, "Select; SelectV2"},
		{"sss", own, "Range"},
		{"iae", own, "Bincount"},
		{"rr", tensor.I32, "UpperBound"},
	} {
		for op := range strings.SplitSeq(c.ops, "; ") {
			t.Run(op, func(t *testing.T) {
				d, taken := &operandDrawer{Rand: rand.New(rand.NewPCG(1, 2))}, 0
				for range 400 {
					d.dtype, d.shape = pick(d, tensor.F32, tensor.F32, tensor.F64, tensor.I32, tensor.I64, tensor.Bool, tensor.String), d.dims()
					var in []*tensor.Tensor
					for _, kind := range c.operands {
						in = append(in, d.draw(kind))
					}
					result := ir.Unranked(cmp.Or(c.result, d.dtype))
					node := opOn(t, op, ir.NewBlock(typesOf(in)...).Args(), result)
					if got := interpreter.Shortcut(ir.NewEnv(t.Context()), node, in); got != nil {
						want, err := apply(t, op, nil, in, result)
						require.NoError(t, err, "%v", in)
						require.Equal(t, exactly(want[0]), exactly(got), "%v", in)
						taken++
					}
				}
				assert.Positive(t, taken)
			})
		}
	}
}

func typesOf(tensors []*tensor.Tensor) (types []*ir.Type) {
	for _, t := range tensors {
		types = append(types, ir.TypeOf(t))
	}
	return types
}

// exactly returns text that tells all but one NaN from another.
func exactly(t *tensor.Tensor) string {
	if t.DType().IsFloat() {
		return fmt.Sprint(ir.TypeOf(t), t.Floats())
	}
	return ir.AttrString(ir.Dense(t))
}
