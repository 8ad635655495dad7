package fuse

import (
	"cmp"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/executor/internal/nest"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// ViewOp sees an operand, as it lies in memory, through other dimensions and
// strides. Its elements may overlap, as the windows of an image do.
type ViewOp struct {
	ir.Operation
	Operand *ir.Value
	Dims    []int     `ir:"dims"`
	Strides []int     `ir:"strides"`
	Result  *ir.Value `ir:"result"`
}

// MixOp multiplies one dimension of an f32 operand by a small matrix, of which it
// leaves out the zeros. A kernel spells the rows out, and shares work among them.
type MixOp struct {
	ir.Operation
	Operand   *ir.Value
	Dimension int           `ir:"dimension"`
	Matrix    *ir.DenseAttr `ir:"matrix"` // of f32, with a column for each element of the dimension
	Result    *ir.Value     `ir:"result"`
}

var (
	_ = ir.Define[ViewOp]("executor.view", ir.Pure)
	_ = ir.Define[MixOp]("executor.mix", ir.Pure)
)

func (op *ViewOp) Infer() ([]*ir.Type, error) {
	return []*ir.Type{op.Operand.Type().WithDims(op.Dims...)}, nil
}

func (op *MixOp) Infer() ([]*ir.Type, error) {
	dims := slices.Clone(dimsOf(op.Operand))
	dims[op.Dimension] = op.Matrix.Type().Dim(0)
	return []*ir.Type{op.Operand.Type().WithDims(dims...)}, nil
}

// InMemory returns x, which is neither folded nor fused into what uses the result.
func InMemory(b *builder.Builder, x *ir.Value) *ir.Value {
	return builder.Create(b, &ViewOp{Operand: x, Dims: dimsOf(x), Strides: stridesOf(x)}).Result
}

// IsDerivedConstant reports whether v is made from one constant by way of a mix or a view. It
// is too large to fold, and is computed when its plan is loaded.
func IsDerivedConstant(v *ir.Value) bool {
	const deepest = 16
	var origin *ir.Value
	var derives func(v *ir.Value, depth int, unfolded bool) bool
	derives = func(v *ir.Value, depth int, unfolded bool) bool {
		op := v.Def()
		switch op.(type) {
		case nil:
			return false
		case *MixOp, *ViewOp:
			unfolded = true
		}
		if _, splat := splatBits(v); splat {
			return true
		}
		if IsConstant(op) {
			origin = cmp.Or(origin, v)
			return unfolded && origin == v
		}
		return depth < deepest && op.NumOperands() > 0 && !isAssembly(op) &&
			!slices.ContainsFunc(op.AllOperands(), func(x *ir.Value) bool { return !derives(x, depth+1, unfolded) }) && IsNative(op)
	}
	return derives(v, 0, false) && origin != nil
}

// maxUnrolled bounds the points that a kernel with mixes spells out.
const maxUnrolled = 64

func (w *walker) mix(op *MixOp, index loop.Affine) *nest.Expr {
	dims, d := dimsOf(op.Result), op.Dimension
	counting, first := view{dims: dims, strides: make([]int, len(dims))}, view{dims: dims, strides: stridesOf(op.Operand)}
	step := first.strides[d]
	counting.strides[d], first.strides[d] = 1, 0
	e := nest.Expr{Kind: nest.Mix, Index: w.follow(counting, index, op.Result)}
	index = w.follow(first, index, op.Result)

	w.unrolled |= nest.AxesOf(e.Index)
	points := 1
	for axis := range w.unrolled.All() {
		points *= w.sizes[axis]
	}
	if w.anchor != nil || w.row != 0 || points > maxUnrolled || w.unrolled == w.scope {
		return w.fail(op.Result)
	}
	w.mixed, w.kernel.Main = true, op

	weights, columns := tensor.Data[float32](op.Matrix.Tensor()), dimsOf(op.Operand)[d]
	for row := range dims[d] {
		e.Matrix = append(e.Matrix, weights[row*columns:][:columns])
	}
	w.mixes++
	for i := range columns {
		e.Args = append(e.Args, w.at(op.Operand, index.Plus(i*step)))
	}
	w.mixes--
	return w.kernel.Add(e)
}
