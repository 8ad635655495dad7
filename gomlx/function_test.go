package gomlx_test

import (
	"math"
	"reflect"
	"testing"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNestedClosuresAndCalls(t *testing.T) {
	// collatz counts the steps from n to a limit, which the closures capture.
	collatz := func(n, limit *graph.Node) *graph.Node {
		g := n.Graph()
		state := func() (n, steps *graph.Node) {
			return graph.Parameter(g, "n", limit.Shape()), graph.Parameter(g, "steps", limit.Shape())
		}
		halve := graph.NewFunction(g, "halve", func(g *graph.Graph) []*graph.Node {
			return []*graph.Node{graph.Div(graph.Parameter(g, "n", limit.Shape()), graph.Const(g, int32(2)))}
		})
		cond := graph.NewClosure(g, func(*graph.Graph) []*graph.Node {
			n, _ := state()
			return []*graph.Node{graph.GreaterThan(n, limit)}
		})
		body := graph.NewClosure(g, func(g *graph.Graph) []*graph.Node {
			n, steps := state()
			one := graph.Const(g, int32(1))
			odd := graph.NewClosure(g, func(*graph.Graph) []*graph.Node {
				return []*graph.Node{graph.Add(graph.Add(n, n), graph.Add(n, one))}
			})
			even := graph.NewClosure(g, func(*graph.Graph) []*graph.Node { return halve.Call(n) })
			return []*graph.Node{graph.If(graph.Equal(graph.BitwiseAnd(n, one), one), odd, even)[0], graph.Add(steps, one)}
		})
		steps := graph.While(cond, body, n, graph.Const(g, int32(0)))[1]
		return graph.While(cond, body, graph.Add(n, n), steps)[1] // the closures serve again
	}
	steps, err := graph.CallOnce(newBackend(t, "tfir"), collatz, int32(27), int32(1))
	require.NoError(t, err)
	assert.Equal(t, int32(111+112), steps.Value())
}

func TestSortMovesItsInputsTogether(t *testing.T) {
	indices, err := graph.CallOnce(newBackend(t, "tfir"), func(x *graph.Node) *graph.Node {
		_, indices := graph.TopK(x, 2, -1)
		return indices
	}, [][]float32{{3, 9, 1, 4}, {7, 0, 8, 2}})
	require.NoError(t, err)
	assert.Equal(t, [][]int32{{1, 3}, {2, 0}}, indices.Value())
}

func TestOpsThatTheSuiteLeavesOut(t *testing.T) {
	nan, negativeZero := float32(math.NaN()), float32(math.Copysign(0, -1))
	for name, c := range map[string]struct {
		build  buildFunc
		inputs []any
		want   any
	}{
		"total order": {
			func(f function, x []value) (value, error) { return f.LessThanTotalOrder(x[0], x[1]) },
			[]any{[]float32{negativeZero, 1, nan}, []float32{0, nan, 1}}, []bool{true, true, false},
		},
		"FFT": {
			func(f function, x []value) (value, error) { return f.FFT(x[0], compute.FFTForwardReal, []int{4}) },
			[]any{[]float32{1, 2, 3, 4}}, []complex64{10, -2 + 2i, -2},
		},
		"complex": {
			func(f function, x []value) (value, error) { return f.Conj(must(f.Complex(x[0], x[1]))) },
			[]any{[]float32{1, 2}, float32(3)}, []complex64{1 - 3i, 2 - 3i},
		},
		"gradient of min pooling": {
			func(f function, x []value) (value, error) {
				return f.SelectAndScatterMin(x[0], x[1], []int{2}, []int{1}, nil)
			},
			[]any{[]float32{5, 1, 1, 0}, []float32{10, 20, 40}}, []float32{0, 30, 0, 40},
		},
		"batch norm": {
			func(f function, x []value) (value, error) {
				y, _, _, err := f.BatchNormForTraining(x[0], x[1], x[1], 0, 1)
				return y, err
			},
			[]any{[][]float32{{1}, {5}}, []float32{3}}, [][]float32{{0}, {6}},
		},
		"clamped update": {
			func(f function, x []value) (value, error) { return f.DynamicUpdateSlice(x[0], x[1], x[2:]) },
			[]any{[]int32{1, 2, 3}, []int32{8, 9}, int64(7)}, []int32{1, 8, 9},
		},
		"starts in a vector": {
			func(f function, x []value) (value, error) { return f.DynamicSlice(x[0], x[1:], []int{1, 1}) },
			[]any{[][]int32{{1, 2}, {3, 4}}, []int32{1, 0}}, [][]int32{{3}},
		},
		"sum of halves": { // they would stop at 2048
			func(f function, _ []value) (value, error) {
				one := must(f.ConvertDType(must(f.Constant([]float32{1})), dtypes.Float16))
				return f.ConvertDType(must(f.ReduceSum(must(f.BroadcastInDim(one, shapes.Make(dtypes.Float16, 4096), nil)))), dtypes.Float32)
			},
			nil, float32(4096),
		},
	} {
		t.Run(name, func(t *testing.T) { assert.Equal(t, c.want, run(t, "tfir", c.build, c.inputs...)) })
	}
}

func TestAFaultIsAnErrorAndLeavesTheFunctionUsable(t *testing.T) {
	backend := newBackend(t, "tfir")
	foreign := must(backend.Builder("other").Main().Constant([]float32{1}))
	executable := compile(t, backend, func(f function, x []value) (value, error) {
		refused := func(_ any, err error) error { return err }
		closure := must(f.Closure())
		inner := must(closure.Neg(x[0]))
		for want, err := range map[string]error{
			"permutation [0 0]":             refused(f.Transpose(x[0], 0, 0)),
			"must have one rank":            refused(f.Add(x[0], must(f.Iota(f32(2), 0)))),
			"is not a value of":             refused(f.Add(x[0], foreign)),
			"<nil> is not a value":          refused(f.FusedLayerNorm(nil, []int{1}, 0, nil, nil)),
			"cannot use a value of another": refused(f.Exp(inner)),
			"want bools":                    refused(f.LogicalNot(x[0])),
			"must return before":            refused(f.If(x[0], closure, closure)),
			"is not a function":             refused(f.While(nil, nil, x[0])),
			`no value has an axis named`:    refused(f.Iota(batchOfRows, 0)),
			"flat data is a []string":       refused(f.Constant([]string{"a"}, 1)),
			"dtype F8E5M2":                  refused(f.ConvertDType(x[0], dtypes.F8E5M2)),
			"has not returned":              refused(f.Builder().Compile()),
			"one device":                    f.Builder().DistributedSPMD(2),
		} {
			require.ErrorContains(t, err, want)
		}
		return f.Neg(x[0])
	}, f32(1, 2))
	assert.Equal(t, [][]float32{{-1, -2}}, execute(t, backend, executable, [][]float32{{1, 2}}))
}

// Every op is called with missing operands, and then with operands of the wrong kind.
func TestNoOpPanics(t *testing.T) {
	f := newBackend(t, "tfir").Builder("faults").Main()
	methods, valueType := reflect.TypeFor[function](), reflect.TypeFor[value]()
	for _, operand := range []value{nil, must(f.Constant([]bool{true})), must(f.Iota(f32(2, 2), 0)), must(f.Parameter("x", batchOfRows, nil))} {
		for method := range methods.Methods() {
			var args []reflect.Value
			for in := range method.Type.Ins() {
				args = append(args, reflect.New(in).Elem())
				switch {
				case in == valueType && operand != nil:
					args[len(args)-1].Set(reflect.ValueOf(operand))
				case in == reflect.TypeFor[*compute.Quantization]():
					args[len(args)-1].Set(reflect.ValueOf(&compute.Quantization{Scheme: compute.QuantGGML}))
				}
			}
			if method.Type.IsVariadic() {
				args = args[:len(args)-1]
			}
			if method.Name != "Return" {
				assert.NotPanics(t, func() { reflect.ValueOf(f).MethodByName(method.Name).Call(args) }, "%s of %v", method.Name, operand)
			}
		}
	}
}

func TestAFunctionIsClosedByItsReturn(t *testing.T) {
	f := newBackend(t, "tfir").Builder("closed").Main()
	x := must(f.Constant([]float32{1}))
	require.NoError(t, f.Return([]value{x}, nil))
	_, err := f.Neg(x)
	require.ErrorContains(t, err, "has returned")
	assert.ErrorContains(t, f.Return([]value{x}, nil), "has returned")
}
