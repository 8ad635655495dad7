package kernel

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/tensor"
)

// randomInts returns i64 elements from low up to, but never, high.
func randomInts(r *rand.Rand, low, high int, dims ...int) *tensor.Tensor {
	x := tensor.Zeros(tensor.I64, dims...)
	for i := range x.Len() {
		Words[int64](x)[i] = int64(low + r.IntN(high-low))
	}
	return x
}

func coordinates(shape tensor.Shape, i int) []int {
	at := make([]int, len(shape))
	for d, stride := range shape.Strides() {
		at[d] = i / stride % shape[d]
	}
	return at
}

// randomWindows returns an indexing of x by a matrix with a vector in each row, which may run in step with
// a dimension of x. The stack has a window for each, along its first dimension or its last.
func randomWindows(r *rand.Rand, x tensor.Shape) (g Indexing, indices *tensor.Tensor, stack tensor.Shape) {
	free, count := r.Perm(len(x)), 1+r.IntN(600)
	if g.VectorDim = 1; len(x) > 1 && r.IntN(4) == 0 {
		g.OperandBatching, g.IndicesBatching, count, free = free[:1], []int{0}, x[free[0]], free[1:]
	}
	g.IndexedDims = free[:1+r.IntN(len(free))]
	for d, n := range x {
		if slices.Contains(free, d) && r.IntN(3) > 0 {
			g.SpannedDims, stack = append(g.SpannedDims, d), append(stack, 1+r.IntN(min(n, 6)))
		}
	}
	first := r.IntN(2)
	g.WindowDims = intlist.Span(first, first+len(stack))
	indices = randomInts(r, -3, slices.Max(x)+2, count, len(g.IndexedDims))
	return g, Convert(indices, []tensor.DType{tensor.I32, tensor.I64}[r.IntN(2)]), slices.Insert(stack, (1-first)*len(stack), count)
}

// specified returns the offset in x of element i of the stack, or -1, as the specification finds it.
func specified(g Indexing, x tensor.Shape, indices *tensor.Tensor, stack tensor.Shape, i int, clamp bool) (offset int) {
	at := coordinates(stack, i)
	window := at[intlist.Others(len(stack), g.WindowDims)[0]]
	for d, stride := range x.Strides() {
		start, within, extent := 0, 0, 1
		if w := slices.Index(g.SpannedDims, d); w >= 0 {
			within, extent = at[g.WindowDims[w]], stack[g.WindowDims[w]]
		}
		if e := slices.Index(g.IndexedDims, d); e >= 0 {
			start = int(indices.IntAt(window*len(g.IndexedDims) + e))
		} else if slices.Contains(g.OperandBatching, d) {
			start = window
		}
		if clamp {
			start = min(max(start, 0), x[d]-extent)
		}
		if start+within < 0 || start+within >= x[d] {
			return -1
		}
		offset += (start + within) * stride
	}
	return offset
}

func randomShape(r *rand.Rand) tensor.Shape {
	shape := make(tensor.Shape, 1+r.IntN(3))
	for d := range shape {
		shape[d] = 1 + r.IntN([]int{3, 40}[r.IntN(2)])
	}
	return shape
}

func TestGathersAndScattersFollowTheSpecification(t *testing.T) {
	r := rand.New(rand.NewPCG(7, 8))
	add := func(args ...*tensor.Tensor) ([]*tensor.Tensor, error) {
		return []*tensor.Tensor{Binary(Add, args[0], args[1])}, nil
	}
	for range 150 {
		x := randomInts(r, 0, 1000, randomShape(r)...)
		g, indices, stack := randomWindows(r, x.Shape())
		updates, gathered, sums := randomInts(r, 0, 1000, stack...), make([]int64, stack.Len()), slices.Clone(Words[int64](x))
		for i, update := range Words[int64](updates) {
			gathered[i] = x.IntAt(specified(g, x.Shape(), indices, stack, i, true))
			if to := specified(g, x.Shape(), indices, stack, i, false); to >= 0 {
				sums[to] += update
			}
		}
		require.Equal(t, gathered, Words[int64](Gather(backward, x, indices, g, stack)), "%+v", g)

		w, _ := g.windows(x, indices, stack)
		require.Equal(t, sums, Words[int64](fillBackward(Scatter{Monoid: new(Sum)}.Routine(w), x.Shape(), x, indices, updates)), "%+v", g)
		combined, err := ScatterWith(add, []*tensor.Tensor{x}, indices, []*tensor.Tensor{updates}, g)
		require.NoError(t, err)
		require.Equal(t, sums, Words[int64](combined[0]), "%+v", g)
	}
}

func TestPaddingPutsEachElementInItsPlace(t *testing.T) {
	r := rand.New(rand.NewPCG(9, 10))
	for range 150 {
		x := randomInts(r, 0, 1000, randomShape(r)...)
		var low, interior, dims tensor.Shape
		for d, n := range x.Shape() {
			low, interior = append(low, r.IntN(9)-4), append(interior, r.IntN(2))
			dims = append(dims, max(low[d]+n+(n-1)*interior[d]+r.IntN(9)-4, 1))
		}
		want := Words[int64](filled(tensor.Scalar(int64(-7)), dims...))
		for i, element := range Words[int64](x) {
			to, inside := 0, true
			for d, c := range coordinates(x.Shape(), i) {
				c = low[d] + c*(interior[d]+1)
				to, inside = to*dims[d]+c, inside && c >= 0 && c < dims[d]
			}
			if inside {
				want[to] = element
			}
		}
		got := fillBackward(Padding(tensor.I64, x.Shape(), low, interior, dims), dims, x, tensor.Scalar(int64(-7)))
		require.Equal(t, want, Words[int64](got), "%v %v %v %v", x.Shape(), low, interior, dims)
	}
}

func TestRunningTotalsAgreeWithScan(t *testing.T) {
	r := rand.New(rand.NewPCG(11, 12))
	for m, f := range []BinaryFunc{Sum: Add, Product: Multiply, Greatest: Maximum, Least: Minimum} {
		for range 10 {
			x, init := randomInts(r, -9, 9, randomShape(r)...), tensor.Scalar(int64(1))
			c := Cumulation{r.IntN(x.Rank()), r.IntN(2) == 0}
			want, err := Scan(func(args ...*tensor.Tensor) ([]*tensor.Tensor, error) {
				return []*tensor.Tensor{Binary(f, args[0], args[1])}, nil
			}, []*tensor.Tensor{x}, []*tensor.Tensor{init}, c.Axis, c.Reverse)
			require.NoError(t, err)
			require.Equal(t, want[0].Ints(), fillBackward(c.Plan(Monoid(m), x.Shape(), tensor.I64).Routine, x.Shape(), x, init).Ints())
		}
	}
}
