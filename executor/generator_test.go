package executor_test

import (
	"math/rand/v2"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// generator builds a random program and its arguments. All values are small whole
// numbers, so that every order of summation gives exactly the same result.
type generator struct {
	*rand.Rand
	b      *builder.Builder
	args   []*tensor.Tensor
	values []*ir.Value
}

const maxElements = 40_000

func randomProgram(seed uint64) (*ir.FuncOp, []*tensor.Tensor, error) {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 1)), b: builder.NewFunc("main")}
	steps := []func(x *ir.Value) *ir.Value{
		g.arithmetic, g.arithmetic, g.arithmetic, g.choose, g.integers, g.transpose, g.reshape, g.slice, g.reverse,
		g.broadcast, g.pad, g.concatenate, g.reduce, g.normalize, g.dot, g.dot, g.convolve, g.convolve, g.pool, g.gather,
		g.gather, g.indexSelect, g.sliceAnywhere, g.update, g.loop, g.retyped, g.retyped, g.retyped, g.evaluated, g.branch, g.like,
	}
	x := g.leaf(g.shape(g.IntN(5))...)
	for range 1 + g.IntN(8) {
		g.values = append(g.values, x)
		if g.IntN(5) == 0 {
			x = pick(g, g.values...)
		}
		if y := pick(g, steps...)(x); y != nil && y.Type().Len() <= maxElements {
			x = y
		}
	}
	results := []*ir.Value{x}
	for g.IntN(3) == 0 {
		results = append(results, pick(g, g.values...))
	}
	if g.IntN(8) == 0 {
		results = append(results, mhlo.Compare(g.b, x, g.like(x), mhlo.LT))
	}
	fn, err := g.b.Finish(results...)
	return fn, g.args, err
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func dims(x *ir.Value) []int { return x.Type().Dims() }

func (g *generator) size() int {
	return pick(g, 1, 2, 3, 4, 5, 7, 8, 9, 12, 16, 17, 24, 32, 33, 48, 1+g.IntN(150))
}

func (g *generator) shape(rank int) []int {
	for {
		if shape := g.list(rank, func(int) int { return g.size() }); tensor.Shape(shape).Len() <= maxElements/4 {
			return shape
		}
	}
}

func (g *generator) list(n int, item func(i int) int) []int {
	list := make([]int, n)
	for i := range list {
		list[i] = item(i)
	}
	return list
}

func (g *generator) axes(x *ir.Value) []int {
	axes := g.Perm(x.Type().Rank())[:g.IntN(x.Type().Rank()+1)]
	slices.Sort(axes)
	return axes
}

func (g *generator) leaf(shape ...int) *ir.Value { return g.leafOf(tensor.F32, -3, shape...) }

func (g *generator) leafLike(x *ir.Value, shape ...int) *ir.Value {
	if x.Type().DType() == tensor.F32 {
		return g.leaf(shape...)
	}
	return mhlo.Convert(g.b, g.leaf(shape...), x.Type().DType())
}

func (g *generator) leafOf(dtype tensor.DType, lowest int, shape ...int) *ir.Value {
	t := tensor.FromInts(dtype, g.list(tensor.Shape(shape).Len(), func(int) int { return lowest + g.IntN(4-lowest) }), shape...)
	if len(g.args) > 0 && g.IntN(2) == 0 {
		return mhlo.Constant(g.b, t)
	}
	g.args = append(g.args, t)
	return g.b.Arg(ir.TypeOf(t))
}

// like returns some value with x's shape.
func (g *generator) like(x *ir.Value) *ir.Value {
	switch other := pick(g, g.values...); {
	case other.Type() == x.Type() && g.IntN(2) == 0:
		return other
	case g.IntN(6) == 0:
		return mhlo.FullLike(g.b, x, float64(g.IntN(5)-2))
	case g.IntN(6) == 0 && x.Type().Rank() > 0 && x.Type().DType() != tensor.Bool:
		return mhlo.Iota(g.b, x.Type(), g.IntN(x.Type().Rank()))
	case g.IntN(8) == 0:
		return mhlo.Convert(g.b, g.leafOf(pick(g, append(numberTypes, tensor.Bool)...), 0, dims(x)...), x.Type().DType())
	}
	axes := g.axes(x)
	return mhlo.BroadcastInDim(g.b, g.leafLike(x, g.list(len(axes), func(i int) int { return dims(x)[axes[i]] })...), dims(x), axes...)
}

// small limits x, which keeps the sums and products of it exact.
func (g *generator) small(x *ir.Value) *ir.Value {
	return mhlo.Clamp(g.b, mhlo.Convert(g.b, mhlo.Full(g.b, x.Type().WithDType(tensor.F32), -5), x.Type().DType()), x, mhlo.FullLike(g.b, x, 6))
}

func (g *generator) arithmetic(x *ir.Value) *ir.Value {
	switch g.IntN(4) {
	case 0:
		return pick(g, mhlo.Abs, mhlo.Negate, mhlo.Sign, mhlo.Floor)(g.b, x)
	case 1:
		return mhlo.Add(g.b, mhlo.Multiply(g.b, g.small(x), g.small(g.like(x))), g.like(x))
	}
	return pick(g, mhlo.Add, mhlo.Subtract, mhlo.Maximum, mhlo.Minimum)(g.b, x, g.like(x))
}

func (g *generator) direction() mhlo.ComparisonDirection {
	return pick(g, mhlo.EQ, mhlo.NE, mhlo.LT, mhlo.LE, mhlo.GT, mhlo.GE)
}

func (g *generator) choose(x *ir.Value) *ir.Value {
	pred := mhlo.Compare(g.b, x, g.like(x), g.direction())
	if g.IntN(2) == 0 {
		pred = pick(g, mhlo.And, mhlo.Or, mhlo.Xor)(g.b, mhlo.Not(g.b, pred), g.leafOf(tensor.Bool, 0, dims(x)...))
	}
	return mhlo.Select(g.b, pred, x, g.like(x))
}

func (g *generator) integers(x *ir.Value) *ir.Value {
	dtype := pick(g, tensor.I8, tensor.I16, tensor.I32, tensor.I32, tensor.I64)
	n, m := mhlo.Convert(g.b, g.small(x), dtype), g.leafOf(dtype, -3, dims(x)...)
	n = pick(g, mhlo.Add, mhlo.Subtract, mhlo.Multiply, mhlo.Maximum, mhlo.Minimum, mhlo.And, mhlo.Divide, mhlo.Remainder)(g.b, n, m)
	n = mhlo.Select(g.b, mhlo.Compare(g.b, n, m, g.direction()), mhlo.Abs(g.b, n), mhlo.Negate(g.b, m))
	if g.IntN(2) == 0 {
		n = pick(g, mhlo.ReduceSum, mhlo.ReduceMax, mhlo.ReduceMin)(g.b, n, g.axes(x)...)
	}
	return mhlo.Convert(g.b, n, tensor.F32)
}

// retyped moves or combines x as another dtype.
func (g *generator) retyped(x *ir.Value) *ir.Value {
	dtype := pick(g, append(numberTypes, tensor.Bool, tensor.I4, tensor.C64)...)
	y := mhlo.Convert(g.b, mhlo.Abs(g.b, g.small(x)), dtype)
	steps := []func(*ir.Value) *ir.Value{g.transpose, g.reshape, g.slice, g.reverse, g.gather, g.sliceAnywhere, g.pad, g.concatenate}
	if slices.Contains(numberTypes, dtype) {
		steps = append(steps, g.reduce, g.pool, g.choose, g.normalize)
	}
	for range 1 + g.IntN(3) {
		if next := pick(g, steps...)(y); next != nil && next.Type().Len() <= maxElements {
			y = next
		}
	}
	return g.small(mhlo.Convert(g.b, y, tensor.F32))
}

func (g *generator) transpose(x *ir.Value) *ir.Value {
	return mhlo.Transpose(g.b, x, g.Perm(x.Type().Rank())...)
}

func (g *generator) reshape(x *ir.Value) *ir.Value {
	var shape []int
	rest := x.Type().Len()
	for range g.IntN(4) {
		size := g.size()
		for rest%size != 0 {
			size--
		}
		shape, rest = append(shape, size), rest/size
	}
	return mhlo.Reshape(g.b, x, slices.Insert(shape, g.IntN(len(shape)+1), rest)...)
}

func (g *generator) slice(x *ir.Value) *ir.Value {
	rank := x.Type().Rank()
	starts := g.list(rank, func(d int) int { return pick(g, 0, g.IntN(dims(x)[d])) })
	limits := g.list(rank, func(d int) int { return dims(x)[d] - pick(g, 0, g.IntN(dims(x)[d]-starts[d])) })
	return mhlo.Slice(g.b, x, starts, limits, g.list(rank, func(int) int { return pick(g, 1, 1, 1, 2, 3) }))
}

func (g *generator) reverse(x *ir.Value) *ir.Value { return mhlo.Reverse(g.b, x, g.axes(x)...) }

func (g *generator) broadcast(x *ir.Value) *ir.Value {
	added := g.IntN(x.Type().Rank() + 1)
	placement := g.list(x.Type().Rank(), func(d int) int { return d + min(max(d-added+1, 0), 1) })
	return mhlo.BroadcastInDim(g.b, x, slices.Insert(slices.Clone(dims(x)), added, g.size()), placement...)
}

func (g *generator) pad(x *ir.Value) *ir.Value {
	rank := x.Type().Rank()
	edge := func(d int) int { return max(pick(g, 0, 0, 1, 2, -1), -(dims(x)[d]-1)/2) }
	return mhlo.Pad(g.b, x, g.leafLike(x), g.list(rank, edge), g.list(rank, edge), g.list(rank, func(int) int { return g.IntN(6) / 5 }))
}

func (g *generator) concatenate(x *ir.Value) *ir.Value {
	if x.Type().Rank() == 0 {
		return nil
	}
	axis, shape := g.IntN(x.Type().Rank()), slices.Clone(dims(x))
	shape[axis] = 1 + g.IntN(3)
	return mhlo.Concatenate(g.b, axis, g.like(x), g.leafLike(x, shape...), x)
}

func (g *generator) combine() mhlo.BinaryFunc { return pick(g, mhlo.Add, mhlo.Maximum, mhlo.Minimum) }

func (g *generator) reduce(x *ir.Value) *ir.Value {
	return mhlo.Reduce(g.b, g.small(x), g.leafLike(x), g.combine(), g.axes(x)...)
}

// normalize uses reductions as a softmax does, mostly over the last dimensions.
func (g *generator) normalize(x *ir.Value) *ir.Value {
	rank := x.Type().Rank()
	order, kept := g.list(rank, func(d int) int { return d }), g.IntN(rank+1)
	if g.IntN(4) == 0 {
		order = g.Perm(rank)
		slices.Sort(order[:kept])
	}
	for range 1 + g.IntN(2) {
		x = g.small(x)
		reduced := pick(g, mhlo.ReduceSum, mhlo.ReduceMax)(g.b, x, order[kept:]...)
		x = mhlo.Subtract(g.b, x, mhlo.BroadcastInDim(g.b, mhlo.Maximum(g.b, reduced, mhlo.Negate(g.b, reduced)), dims(x), order[:kept]...))
	}
	return x
}

// operand returns x as a factor of a product: left as it is if it is only data
// movement, so that the product reads through it.
func (g *generator) operand(x *ir.Value) *ir.Value {
	for v := x; v.Def() != nil && v.Def().NumOperands() > 0; v = v.Def().OperandAt(0) {
		if v.Def().NumOperands() > 1 {
			return g.small(x)
		}
	}
	return x
}

func (g *generator) dot(x *ir.Value) *ir.Value {
	order := g.Perm(x.Type().Rank())
	contracted := min(pick(g, 1, 1, 1, 0, 2), len(order))
	shared := contracted + g.IntN(len(order)-contracted+1)/2
	shape := append(g.list(shared, func(i int) int { return dims(x)[order[i]] }), g.shape(pick(g, 1, 1, 1, 0, 2))...)
	if tensor.Shape(shape).Len() > maxElements || x.Type().Len()*tensor.Shape(shape[shared:]).Len() > 50*maxElements {
		return nil
	}
	place, shuffled := g.Perm(len(shape)), make([]int, len(shape))
	for i, size := range shape {
		shuffled[place[i]] = size
	}
	lhs, rhs := g.operand(x), g.leaf(shuffled...)
	if g.IntN(3) == 0 {
		lhs, rhs, order, place = rhs, lhs, place, order
	}
	lhs, rhs = g.factors(lhs, rhs)
	return mhlo.Convert(g.b, mhlo.DotGeneral(g.b, lhs, rhs, mhlo.DotDimensionNumbers{
		LHSContracting: order[:contracted], RHSContracting: place[:contracted],
		LHSBatching: order[contracted:shared], RHSBatching: place[contracted:shared],
	}), tensor.F32)
}

// factors now and then makes a product one of another dtype.
func (g *generator) factors(x, y *ir.Value) (lhs, rhs *ir.Value) {
	dtype := pick(g, tensor.F32, tensor.F32, tensor.F32, tensor.F32, tensor.I32, tensor.F64, pick(g, tensor.I8, tensor.I64, tensor.BF16))
	return mhlo.Convert(g.b, x, dtype), mhlo.Convert(g.b, y, dtype)
}

func (g *generator) padding(n int) [][2]int {
	padding := make([][2]int, n)
	for i := range padding {
		padding[i] = [2]int{pick(g, 0, 1, 2), pick(g, 0, 1)}
	}
	return padding
}

func (g *generator) convolve(x *ir.Value) *ir.Value {
	rank := x.Type().Rank()
	if rank < 3 {
		return nil
	}
	numbers := mhlo.ChannelsLast(rank - 2)
	if g.IntN(4) == 0 {
		in, kernel, out := g.Perm(rank), g.Perm(rank), g.Perm(rank)
		numbers = mhlo.ConvDimensionNumbers{
			InputBatch: in[0], InputFeature: in[1], InputSpatial: in[2:],
			KernelInputFeature: kernel[0], KernelOutputFeature: kernel[1], KernelSpatial: kernel[2:],
			OutputBatch: out[0], OutputFeature: out[1], OutputSpatial: out[2:],
		}
	}
	features := dims(x)[numbers.InputFeature]
	groups, outputs := pick(g, 1, 1, features, 2-features%2), g.size()
	if groups > 2 {
		outputs = pick(g, 1, 1, 2)
	}
	shape := g.list(rank, func(int) int { return 1 + g.IntN(3) })
	shape[numbers.KernelInputFeature], shape[numbers.KernelOutputFeature] = features/groups, groups*outputs
	if x.Type().Len()*outputs > 10*maxElements {
		return nil
	}
	mostlyOne := func(int) int { return pick(g, 1, 1, 1, 2) }
	op := &mhlo.ConvolutionOp{
		LHS: g.operand(x), RHS: g.leaf(shape...), Dimensions: numbers, FeatureGroupCount: groups, BatchGroupCount: 1,
		WindowStrides: g.list(rank-2, mostlyOne), Padding: g.padding(rank - 2),
		LHSDilation: g.list(rank-2, mostlyOne), RHSDilation: g.list(rank-2, mostlyOne), WindowReversal: make([]bool, rank-2),
	}
	if batch := dims(x)[numbers.InputBatch]; groups == 1 && batch%2 == 0 && outputs%2 == 0 && g.IntN(2) == 0 {
		op.BatchGroupCount = 2
	}
	op.WindowReversal[0] = g.IntN(4) == 0
	op.LHS, op.RHS = g.factors(op.LHS, op.RHS)
	return filled(mhlo.Convert(g.b, builder.Create(g.b, op).Result, tensor.F32))
}

func filled(x *ir.Value) *ir.Value {
	if x.Type().Len() == 0 {
		return nil
	}
	return x
}

func (g *generator) pool(x *ir.Value) *ir.Value {
	rank, combine, init := x.Type().Rank(), mhlo.Add, mhlo.Full(g.b, x.Type().WithDims(), 0)
	if g.IntN(2) == 0 {
		combine, init = mhlo.Maximum, g.leafLike(x)
	}
	upTo := func(n int) []int { return g.list(rank, func(int) int { return pick(g, 1, 1+g.IntN(n)) }) }
	return filled(builder.Create(g.b, &mhlo.ReduceWindowOp{
		Inputs: []*ir.Value{g.operand(x)}, Inits: []*ir.Value{init}, Body: mhlo.BinaryBody(g.b, init.Type(), combine),
		WindowDimensions: upTo(3), WindowStrides: upTo(2), WindowDilations: upTo(2), Padding: g.padding(rank),
	}).Results[0])
}

// gather draws all the dimension numbers, and indices that may be out of range.
func (g *generator) gather(x *ir.Value) *ir.Value {
	rank, sizes := x.Type().Rank(), g.block(x)
	if rank == 0 {
		return nil
	}
	order := g.Perm(rank)
	numbers := mhlo.GatherDimensionNumbers{StartIndexMap: order[:1+g.IntN(rank)]}
	batch := g.shape(g.IntN(3))
	if last := order[rank-1]; len(numbers.StartIndexMap) < rank && g.IntN(3) == 0 {
		numbers.OperandBatchingDims, numbers.StartIndicesBatchingDims, sizes[last] = []int{last}, []int{0}, 1
		batch = slices.Insert(batch, 0, dims(x)[last])
	}
	for d := range rank {
		if !slices.Contains(numbers.OperandBatchingDims, d) && g.IntN(2) == 0 {
			numbers.CollapsedSliceDims, sizes[d] = append(numbers.CollapsedSliceDims, d), 1
		}
	}
	if tensor.Shape(batch).Len()*tensor.Shape(sizes).Len() > maxElements {
		return nil
	}
	spanned := rank - len(numbers.CollapsedSliceDims) - len(numbers.OperandBatchingDims)
	numbers.OffsetDims = g.Perm(len(batch) + spanned)[:spanned]
	slices.Sort(numbers.OffsetDims)
	if numbers.IndexVectorDim = len(batch); len(numbers.StartIndexMap) > 1 || g.IntN(2) == 0 {
		numbers.IndexVectorDim = max(g.IntN(len(batch)+1), len(numbers.OperandBatchingDims))
		batch = slices.Insert(batch, numbers.IndexVectorDim, len(numbers.StartIndexMap))
	}
	indices := g.leafOf(pick(g, tensor.I32, tensor.I32, tensor.I64, tensor.U8), -1, batch...)
	if g.IntN(2) == 0 {
		indices = mhlo.Multiply(g.b, indices, mhlo.FullLike(g.b, indices, 7))
	}
	return mhlo.Gather(g.b, x, indices, numbers, sizes)
}

// evaluated has ops that only their Eval can run, in the midst of others.
func (g *generator) evaluated(x *ir.Value) *ir.Value {
	return mhlo.Add(g.b, slow(g.b, x), slow(g.b, g.like(x)))
}

func (g *generator) indexSelect(x *ir.Value) *ir.Value {
	if x.Type().Rank() == 0 {
		return nil
	}
	return mhlo.TorchIndexSelect(g.b, x, mhlo.Constant(g.b, tensor.Vector[int32](0, int32(dims(x)[0]-1), 0)), 0, 0)
}

// starts returns a place for a block in x, which may be out of range.
func (g *generator) starts(x *ir.Value) []*ir.Value {
	dtype, starts := pick(g, tensor.I32, tensor.I64), make([]*ir.Value, x.Type().Rank())
	for d := range starts {
		g.args = append(g.args, tensor.FromInts(dtype, []int{g.IntN(dims(x)[d]+4) - 2}))
		starts[d] = g.b.Arg(ir.Tensor(dtype))
	}
	return starts
}

func (g *generator) block(x *ir.Value) []int {
	return g.list(x.Type().Rank(), func(d int) int { return pick(g, dims(x)[d], 1+g.IntN(dims(x)[d])) })
}

func (g *generator) sliceAnywhere(x *ir.Value) *ir.Value {
	return mhlo.DynamicSlice(g.b, x, g.starts(x), g.block(x))
}

func (g *generator) update(x *ir.Value) *ir.Value {
	block := g.leaf(g.block(x)...)
	if g.IntN(2) == 0 {
		block = mhlo.DynamicSlice(g.b, x, g.starts(x), dims(block))
	}
	return mhlo.DynamicUpdateSlice(g.b, x, g.arithmetic(block), g.starts(x)...)
}

// loop carries three values of x's shape, which its body changes, swaps or keeps.
func (g *generator) loop(x *ir.Value) *ir.Value {
	count := func(n int32) *ir.Value { return mhlo.Constant(g.b, tensor.Scalar(n)) }
	turns := count(int32(g.IntN(4)))
	state := mhlo.While(g.b, []*ir.Value{count(0), x, g.like(x), g.like(x)},
		func(state []*ir.Value) *ir.Value { return mhlo.Compare(g.b, state[0], turns, mhlo.LT) },
		func(state []*ir.Value) []*ir.Value {
			outside := g.values
			defer func() { g.values = outside }()
			g.values = slices.Clone(state[1:])
			next := []*ir.Value{mhlo.Add(g.b, state[0], count(1))}
			for _, v := range state[1:] {
				next = append(next, pick(g, g.arithmetic, g.update, g.reverse, g.like)(pick(g, v, v, pick(g, g.values...))))
				g.values = append(g.values, next[len(next)-1])
			}
			return next
		})
	return mhlo.Add(g.b, state[1], mhlo.Subtract(g.b, state[2], state[3]))
}

// branch has two sides, which change or yield values from outside.
func (g *generator) branch(x *ir.Value) *ir.Value {
	other := g.like(x)
	side := func() []*ir.Value {
		change := pick(g, g.arithmetic, g.update, g.evaluated, g.like, g.loop)
		return []*ir.Value{change(pick(g, x, other)), pick(g, x, other)}
	}
	results := mhlo.If(g.b, g.leafOf(tensor.Bool, 0), side, side)
	return mhlo.Subtract(g.b, results[0], results[1])
}
