package ir_test

import (
	"context"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

func typeOf(t *testing.T, text string) *ir.Type {
	t.Helper()
	typ, err := ir.ParseType(text)
	require.NoError(t, err)
	return typ
}

func TestTypeQueries(t *testing.T) {
	matrix := ir.Tensor(tensor.F32, 2, ir.Dynamic)
	assert.Same(t, matrix, ir.Tensor(tensor.I8, 5).WithDType(tensor.F32).WithDims(2, ir.Dynamic))
	assert.Equal(t, []int{2, 2, ir.Dynamic, ir.Dynamic}, []int{matrix.Rank(), matrix.Dim(0), matrix.Dim(7), matrix.Len()})
	assert.Equal(t, 6, matrix.WithDims(2, 3).Len())
	assert.Equal(t, ir.Dynamic, matrix.WithDims(1<<40, 1<<40).Len())
	assert.Equal(t, ir.Dynamic, ir.Tuple().Rank())
	assert.True(t, matrix.Admits(tensor.Zeros(tensor.F32, 2, 9)))
	assert.False(t, matrix.Admits(tensor.Zeros(tensor.F32, 3, 9)))
	assert.False(t, matrix.Admits(tensor.Zeros(tensor.F64, 2, 9)))
}

func TestMeet(t *testing.T) {
	for _, c := range [][3]string{
		{"tensor<?x3xf32>", "tensor<2x?xf32>", "tensor<2x3xf32>"},
		{"tensor<*xf32>", "tensor<?xf32>", "tensor<?xf32>"},
		{"tuple<tensor<?xi8>, i1>", "tuple<tensor<1xi8>, i1>", "tuple<tensor<1xi8>, i1>"},
		{"tensor<?xi8, 1>", "tensor<?xi8>", "tensor<?xi8, 1>"},
		{"tensor<?xi8, 1>", "tensor<2xi8>", "tensor<2xi8>"},
		{"tensor<2xf32>", "tensor<3xf32>"},
		{"tensor<2xf32>", "tensor<2x1xf32>"},
		{"tensor<*xf32>", "tensor<2xf64>"},
		{"tensor<f32>", "f32"},
		{"tuple<i1>", "tuple<>"},
	} {
		a, b := typeOf(t, c[0]), typeOf(t, c[1])
		for _, pair := range [][2]*ir.Type{{a, b}, {b, a}} {
			got, ok := ir.Meet(pair[0], pair[1])
			if assert.Equal(t, c[2] != "", ok, pair) && ok {
				assert.Same(t, typeOf(t, c[2]), got, pair)
			}
		}
	}
}

func TestDictionaries(t *testing.T) {
	dict := ir.Dict(ir.NamedAttr{Name: "b", Value: ir.Int(1)}, ir.NamedAttr{Name: "a", Value: ir.Int(2)}, ir.NamedAttr{Name: "b", Value: ir.Int(3)})
	assert.Equal(t, "{b = 3 : i64, c}", ir.AttrString(dict.With("a", nil).With("c", ir.UnitAttr{})))
	assert.Equal(t, "{a = 2 : i64, b = 3 : i64}", ir.AttrString(dict))
	assert.Nil(t, dict.Get("c"))
}

func TestAttributeFields(t *testing.T) {
	op := &poolOp{Input: ir.Placeholder(ir.Tuple()), Window: window{Size: 2}, Scale: 1, Axes: []int{1, 0}}
	require.NoError(t, ir.Init(op, nil))
	assert.Equal(t, "NHWC", op.Format)
	assert.Equal(t, "{axes = dense<[1, 0]> : tensor<2xi64>, operandSegmentSizes = array<i32: 1, 0, 0>, window = #demo.window<size = 2>}",
		ir.AttrString(op.InherentAttrs()))

	for _, text := range []string{"[3, 3]", "array<i32: 3, 3>", "dense<3> : tensor<2xi8>"} {
		attr, err := ir.ParseAttr(text)
		require.NoError(t, err)
		require.NoError(t, op.SetAttr("sizes", attr))
		assert.Equal(t, []int{3, 3}, op.Sizes)
	}
	require.NoError(t, op.SetAttr("format", ir.StringAttr("NHWC")))
	assert.NotNil(t, op.Attr("format"), "a default that was written is present")
	require.NoError(t, op.SetAttr("format", nil))
	assert.Nil(t, op.Attr("format"))

	require.ErrorContains(t, op.SetAttr("window", nil), "window is required")
	require.ErrorContains(t, op.SetAttr("count", ir.StringAttr("x")), `count is "x"`)
	require.ErrorContains(t, op.SetAttr("sizes", ir.ListAttr{ir.Int(1), ir.UnitAttr{}}), "sizes is")
	assert.Equal(t, []int{3, 3}, op.Sizes, "a refused value changes nothing")
}

const twice = `func.func @f(%x: tensor<?xi32>, %y: tensor<?xi32>) -> tensor<?xi32> {
  %0 = demo.add %x, %x : tensor<?xi32>
  %1 = demo.add %0, %y : tensor<?xi32>
  return %1 : tensor<?xi32>
}`

func TestUseLists(t *testing.T) {
	fn := firstOf[*ir.FuncOp](t, parse(t, twice))
	x, y, first := fn.Args()[0], fn.Args()[1], firstOf[*addOp](t, fn)
	var indices []int
	for use := range x.Uses() {
		assert.Same(t, first, use.User())
		indices = append(indices, use.Index())
	}
	assert.ElementsMatch(t, []int{0, 1}, indices)

	first.RHS = y
	require.ErrorContains(t, ir.Verify(fn), "without Modify or Sync")
	require.NoError(t, ir.Sync(first))
	assert.True(t, x.HasOneUse())

	first.Result.ReplaceAllUsesWith(y)
	assert.Same(t, y, first.NextOp().(*addOp).LHS)
	ir.Erase(first)
	assert.True(t, x.Unused())
	require.NoError(t, ir.Verify(fn))
}

func TestInitRefusesWithoutATrace(t *testing.T) {
	x := ir.Placeholder(ir.Tensor(tensor.I32))
	require.ErrorContains(t, ir.Init(&addOp{LHS: x}, nil), "demo.add: operand rhs is nil")
	require.ErrorContains(t, ir.Init(&addOp{LHS: x, RHS: ir.Placeholder(ir.Tuple())}, nil), "the operands differ")
	assert.True(t, x.Unused())
}

func TestACloneSharesNothing(t *testing.T) {
	for file, text := range samples(t) {
		module := parse(t, text)
		clone := ir.Clone(module, nil)
		for op := range ir.Walk(module) {
			for _, result := range op.AllResults() {
				result.SetType(ir.Tuple())
			}
		}
		require.NoError(t, ir.Verify(clone), file)
		assert.Equal(t, text, ir.Text(clone), file)
	}
}

func TestVerify(t *testing.T) {
	for body, want := range map[string]string{
		`"a.end"() : () -> ()`:                          "",
		`%0 = demo.add %x, %x : i1`:                     "does not end in a terminator",
		`return  return`:                                "must be the last op",
		`return %x : i1`:                                "returned value count is 1, want 0",
		`call @g() : () -> ()  return`:                  "there is no function @g",
		`call @f() : () -> ()  return`:                  "operand count is 0, want 1",
		`%0 = demo.add %x, %x : (i1, i1) -> i8  return`: "result 0 has type i8, want i1",
		`%0 = demo.add %0, %x : i1  return`:             "used before it is defined",
		`cf.br ^a  ^a: cf.br ^b  ^b: cf.br ^a`:          "",
		`cf.br ^a  ^a: cf.br ^b(%x : i1)  ^b: return`:   "block argument count is 1, want 0",
		`cf.br ^b  ^a: cf.cond_br %0, ^a, ^b  ^b: %0 = demo.add %x, %x : i1  cf.br ^a`:              "",
		`cf.cond_br %x, ^a, ^b  ^a: %0 = demo.add %x, %x : i1  cf.br ^b  ^b: cf.cond_br %0, ^a, ^b`: "does not dominate",
		`return  ^dead: cf.cond_br %0, ^dead, ^b  ^b: %0 = demo.add %x, %x : i1  return`:            "",
		`"a.jump"()[^a] : () -> ()  return  ^a: return`:                                             "must be the last op",
	} {
		requireOutcome(t, body, want)
	}
}

func TestVerifyAfterMovingOps(t *testing.T) {
	module := parse(t, twice+"func.func @g() { return }")
	first := firstOf[*addOp](t, module)
	second, body := first.NextOp(), first.Block()
	body.Insert(second, first)
	assert.True(t, ir.IsBefore(second, first))
	require.ErrorContains(t, ir.Verify(module), "used before it is defined")

	g, _ := module.Func("g")
	g.Body.Entry().Insert(first, g.Body.Entry().First())
	require.ErrorContains(t, ir.Verify(module), "defined outside the enclosing func.func")
}

func TestABlockCountsItsOps(t *testing.T) {
	first := firstOf[*addOp](t, parse(t, twice))
	body, other := first.Block(), ir.NewBlock()
	body.Insert(first.NextOp(), first)
	assert.Equal(t, 3, body.NumOps())
	other.Append(first)
	assert.Equal(t, []int{2, 1}, []int{body.NumOps(), other.NumOps()})
}

func TestTakingARegionLeavesItsEarlierBlocksAlone(t *testing.T) {
	block := ir.NewBlock()
	region := ir.NewRegion(block)
	earlier, taken := region.Blocks(), region.Take()
	region.Append(ir.NewBlock())
	assert.Same(t, block, earlier[0])
	assert.Same(t, block, taken.Entry())
	assert.Same(t, taken, block.Region())
}

func TestLookingAheadAtOpsThatAreGoneIsHarmless(t *testing.T) {
	const n = 10_000
	module := ir.Clone(parse(t, strings.Repeat(`"demo.step"() : () -> ()`+"\n", n)), nil)
	for module.Top().NumOps() > n/2 {
		ir.Erase(module.Top().Last())
	}
	debug.FreeOSMemory()
	assert.Len(t, slices.Collect(ir.Walk(module)), 1+n/2)
}

func TestSymbols(t *testing.T) {
	module := parse(t, "func.func private @f() func.func private @f_0()")
	assert.Equal(t, "f_1", module.Top().UniqueName("f"))
	f, _ := module.Func("f")
	f.Name = "g"
	require.NoError(t, ir.Sync(f))
	assert.Nil(t, module.Top().Lookup("f"))
	assert.Same(t, f, module.Top().Lookup("g"))

	module.Top().Append(ir.Clone(f, nil))
	require.ErrorContains(t, ir.Verify(module), "@g is defined twice")
	ir.Erase(f)
	require.NoError(t, ir.Verify(module))
}

func TestEnvRuns(t *testing.T) {
	run := func(ctx context.Context, text string, args ...*tensor.Tensor) ([]*tensor.Tensor, error) {
		return ir.NewEnv(ctx).Run(firstOf[*ir.FuncOp](t, parse(t, text)).Body, args...)
	}
	pair := tensor.Vector[int32](1, 2)
	out, err := run(t.Context(), twice, pair, pair)
	require.NoError(t, err)
	assert.Equal(t, []int{3, 6}, out[0].Ints())

	_, err = run(t.Context(), twice, pair, tensor.Vector[int32](1))
	require.ErrorContains(t, err, "in.mlir:3:8: demo.add: the operands differ")
	_, err = run(t.Context(), twice, pair, tensor.Vector(1.0))
	require.ErrorContains(t, err, "argument 1 is f64")
	_, err = run(t.Context(), `func.func @f() { "a.b"() : () -> ()  return }`)
	require.ErrorContains(t, err, "a.b: the op cannot be run")
	_, err = run(t.Context(), `func.func @f() { %0 = arith.constant dense_resource<gone> : tensor<2xi8>  return }`)
	require.ErrorContains(t, err, "not in the file")
	_, err = run(t.Context(), "func.func @f() { call @f() : () -> ()  return }")
	require.ErrorContains(t, err, "nest more than")

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err = run(cancelled, "func.func @f() { cf.br ^a  ^a: cf.br ^a }")
	require.ErrorIs(t, err, context.Canceled)
}

func TestGraphsAndReplicas(t *testing.T) {
	for body, want := range map[string]string{
		`tf_executor.graph { %c = tf_executor.island {} }`:                                                      "",
		`tf_device.replicate {n = 2 : i32} {}`:                                                                  "",
		`tf_executor.graph { "a.b"() : () -> () }`:                                                              "cannot be a node",
		`tf_executor.graph { %c = tf_executor.island(%x) {} }`:                                                  "i1 is used as !tf_executor.control",
		`tf_executor.graph { %c = tf_executor.island {}  tf_executor.fetch %c, %x : !tf_executor.control, i1 }`: "where only",
		`tf_executor.graph { %s:3 = tf_executor.NextIteration.Source : i1 }`:                                    "must go to one sink",
		`tf_device.replicate([%x] as %y: i1) {n = 2 : i32} {}`:                                                  "one for each of the n = 2",
		`tf_device.replicate {n = 2 : i32, devices = {A = ["a"]}} {}`:                                           "a list of 2 devices",
		`tf_device.replicate {n = 2000000000 : i32} { tf_device.return %x : i1 }`:                               "more than 1048576 results",
	} {
		requireOutcome(t, body+" return", want)
	}
}

// requireOutcome checks that the body of a function of %x: i1 is refused for the
// reason wanted, or is accepted if that is empty.
func requireOutcome(t *testing.T, body, want string) {
	t.Helper()
	_, err := ir.Parse("in.mlir", []byte("func.func @f(%x: i1) {"+body+"}"))
	if want == "" {
		require.NoError(t, err)
	} else {
		require.ErrorContains(t, err, want, body)
	}
}
