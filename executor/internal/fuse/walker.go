package fuse

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/executor/internal/nest"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// maxRow is the length of the longest row that a kernel passes over several times.
const maxRow = 1 << 15

// A kernel takes a row a vector at a time. Many rows of up to shortRow elements are better
// taken side by side, in a kernel for each pass.
const shortRow, manyRows = 4, 256

// walker is one attempt at a kernel. It turns values into expressions, from the
// result back to what is in memory, until it is done or has to give up.
type walker struct {
	space
	kernel  Kernel
	root    ir.Op
	members map[ir.Op]bool

	exprs    map[element]*nest.Expr
	computed map[*ir.Value]bool
	scope    nest.Axes // the axes that the present expression is evaluated over
	anchor   *ir.Value // the result of the reduction that has axes of its own
	row      nest.Axes // or else the axes of the reductions of rows
	unrolled nest.Axes // or else those that choose the rows of mixes
	mixes    int       // how many mixes the present expression is inside
	mixed    bool
	state    map[*ir.Value]*nest.Expr // for the arguments of a recurrence's regions

	failed   bool
	obstacle *ir.Value // the value that must be stored, if that is why
}

// element is a value at an index.
type element struct {
	value *ir.Value
	index loop.Affine
}

func newWalker(root ir.Op, members map[ir.Op]bool, splits factorings, long bool) *walker {
	return &walker{
		space: space{splits: splits}, kernel: Kernel{Nest: &nest.Nest{Long: long}, Main: root}, root: root, members: members,
		exprs: map[element]*nest.Expr{}, computed: map[*ir.Value]bool{},
	}
}

// walk returns the kernel for a part of the root's result. Failing that, it
// returns a value that is in the way, or nothing if it has split an axis.
func (w *walker) walk(p part) (*Kernel, *ir.Value) {
	k, result := &w.kernel, w.root.ResultAt(0)
	k.Buffers = []nest.Buffer{bufferOf(result)}
	index := w.open(extent{}, tensor.Shape(p.place.dims).Len(), result)
	k.Space, w.scope = nest.AxesOf(index), nest.AxesOf(index)
	out := w.follow(p.place, index, result)
	if p.from != nil {
		index = w.follow(*p.from, index, result)
	}
	value := w.at(p.value, index)
	if w.failed {
		return nil, w.obstacle
	}
	k.Sizes = w.sizes
	k.Finish(out, w.storable(result, value))
	k.setShift(p.shift)
	return k, nil
}

// storable returns an element of v as memory holds it.
func (w *walker) storable(v *ir.Value, e *nest.Expr) *nest.Expr {
	if v.Type().DType() == tensor.Bool {
		return w.apply(zeroOrOne, e)
	}
	return e
}

func bufferOf(v *ir.Value) nest.Buffer {
	_, constant := ir.DenseValue(v)
	return nest.Buffer{Len: v.Type().Len(), Size: v.Type().DType().Size(), Constant: constant || IsDerivedConstant(v)}
}

// fail ends the attempt. Methods go on returning nil until it has unwound.
func (w *walker) fail(obstacle *ir.Value) *nest.Expr {
	if !w.failed {
		w.failed, w.obstacle = true, obstacle
	}
	return nil
}

// open is [space.open] on behalf of v.
func (w *walker) open(e extent, size int, v *ir.Value) loop.Affine {
	index, ok := w.space.open(e, size)
	if !ok {
		w.fail(v)
	}
	return index
}

// follow is [space.follow] on behalf of v.
func (w *walker) follow(through view, index loop.Affine, v *ir.Value) loop.Affine {
	if w.failed {
		return index
	}
	index, outcome := w.space.follow(through, index)
	switch outcome {
	case didSplit:
		w.fail(nil)
	case notAffine:
		w.fail(v)
	}
	return index
}

func (w *walker) apply(f *nest.Func, args ...*nest.Expr) *nest.Expr {
	return w.kernel.Add(nest.Expr{Kind: nest.Apply, Func: f, Args: args})
}

// at returns the expression for an element of v.
func (w *walker) at(v *ir.Value, index loop.Affine) *nest.Expr {
	if w.failed {
		return nil
	}
	splat, isSplat := splatBits(v)
	if isSplat || v.Type().Len() == 1 {
		index = scalarIndex
	}
	e, ok := w.exprs[element{v, index}]
	switch {
	case ok:
		return e
	case isSplat:
		e = w.kernel.Add(nest.Expr{Kind: nest.Const, Bits: splat})
	case w.state[v] != nil:
		if e = w.state[v]; e.Index != index {
			return w.fail(v)
		}
	case w.members[v.Def()]:
		e = w.compute(v, index)
	default:
		e = w.load(v, index)
	}
	w.exprs[element{v, index}] = e
	return e
}

// input returns the buffer of a value that is in memory.
func (w *walker) input(v *ir.Value) int {
	k := &w.kernel
	if !slices.Contains(k.Inputs, v) {
		k.Inputs, k.Buffers = append(k.Inputs, v), append(k.Buffers, bufferOf(v))
	}
	return len(k.Buffers) - len(k.Inputs) + slices.Index(k.Inputs, v)
}

func (w *walker) load(v *ir.Value, index loop.Affine) *nest.Expr {
	return w.loaded(v, w.kernel.Add(nest.Expr{Kind: nest.Load, Buffer: w.input(v), Index: index}))
}

// loaded is the inverse of [walker.storable].
func (w *walker) loaded(v *ir.Value, e *nest.Expr) *nest.Expr {
	if v.Type().DType() == tensor.Bool {
		return w.apply(maskOf, e)
	}
	return e
}

func (w *walker) compute(v *ir.Value, index loop.Affine) *nest.Expr {
	op := v.Def()
	if through, ok := viewOf(op); ok {
		return w.at(op.OperandAt(0), w.follow(through, index, v))
	}
	if iota, ok := op.(*mhlo.IotaOp); ok {
		counting := view{dims: dimsOf(v), strides: make([]int, v.Type().Rank())}
		counting.strides[iota.Dimension] = 1
		e := w.kernel.Add(nest.Expr{Kind: nest.Iota, Index: w.follow(counting, index, v)})
		if dtype := v.Type().DType(); dtype.IsFloat() {
			return w.apply(counted(dtype), e)
		}
		return e
	}

	mix, isMix := op.(*MixOp)
	if isMix && w.mixes > 0 { // the mix around it wants it at several places, by design
		return w.mix(mix, index)
	}

	// An op must not be computed again for each point of some axes. That it does
	// not depend on the innermost ones is harmless: it is hoisted out of their loops.
	repeats := w.scope &^ nest.AxesOf(index)
	if w.computed[v] || !repeats.InnermostOf(w.scope) {
		return w.fail(v)
	}
	w.computed[v] = true
	if isMix {
		return w.mix(mix, index)
	}
	if gather, ok := op.(*mhlo.GatherOp); ok {
		return w.gather(gather, index)
	}
	if f := functionOf(op); f != nil {
		args := make([]*nest.Expr, op.NumOperands())
		for i := range args {
			args[i] = w.at(op.OperandAt(i), index)
		}
		return w.apply(f, args...)
	}
	if w.mixed || w.state != nil {
		return w.fail(v)
	}
	r, _ := reductionOf(op)
	var e *nest.Expr
	if repeats == 0 {
		e = w.reduceWindow(v, index, r)
	} else {
		e = w.reduceRow(v, index, r, repeats)
	}
	if init, ok := splatBits(r.init); r.init == nil || ok && init == r.identity {
		return e
	}
	return w.apply(nest.Primitive(r.op), w.at(r.init, scalarIndex), e)
}

// reduceWindow makes a reduction the kernel's anchor, with axes of its own.
func (w *walker) reduceWindow(v *ir.Value, index loop.Affine, r reduction) *nest.Expr {
	if w.anchor != nil || w.row != 0 || Rereads(v.Def()) && w.shatters(v, index) {
		return w.fail(v)
	}
	w.anchor, w.kernel.Main = v, v.Def()
	var over nest.Axes
	indexes := make([]loop.Affine, len(r.operands))
	for i, x := range r.operands {
		indexes[i] = w.follow(x.origin, index, v).Plus(x.window.offset)
	}
	for d, size := range r.operands[0].window.dims {
		tap := w.open(extent{v.Def(), d}, size, v)
		over |= nest.AxesOf(tap)
		for i, x := range r.operands {
			indexes[i] = indexes[i].AddScaled(tap, x.window.strides[d])
		}
	}
	w.scope |= over
	body := w.at(r.operands[0].value, indexes[0])
	if len(r.operands) == 2 {
		body = w.apply(functions()[r.operands[0].value.Type().DType()]["mhlo.multiply"], body, w.at(r.operands[1].value, indexes[1]))
	}
	w.scope &^= over
	return w.reduce(r, over, body)
}

// shatters reports whether the kernel would store the last dimension of a product v in pieces
// too short for a vector, as a pixel shuffle does. A matrix product can turn its tiles if it is
// only transposed, and a convolution cannot.
func (w *walker) shatters(v *ir.Value, index loop.Affine) bool {
	const shortest = 8
	inner, dims := slices.Index(index.Coef[:], 1), dimsOf(v)
	if _, convolves := v.Def().(*mhlo.ConvolutionOp); convolves && inner >= 0 && w.sizes[inner] >= shortest {
		return nest.AxesOf(index)>>inner > 1
	}
	return inner > 0 && w.sizes[inner] < min(dims[len(dims)-1], shortest) && index.Coef[inner-1] != w.sizes[inner]
}

// reduceRow takes in a reduction whose result serves all points of the axes row,
// if those run over just the elements that it reduces.
func (w *walker) reduceRow(v *ir.Value, index loop.Affine, r reduction, row nest.Axes) *nest.Expr {
	var column loop.Affine
	length, axes := 1, row.List()
	slices.Reverse(axes)
	for _, axis := range axes {
		column.Coef[axis], length = length, length*w.sizes[axis]
	}
	x := r.operands[0]
	window := x.window.merged()
	if Rereads(v.Def()) || !slices.Equal(window.dims, []int{length}) || window.strides[0] != 1 || length > maxRow ||
		length <= shortRow && v.Type().Len() >= manyRows ||
		w.scope != w.kernel.Space || w.row != 0 && w.row != row {
		return w.fail(v)
	}
	if w.anchor != nil {
		return w.fail(w.anchor)
	}
	w.row, w.kernel.Main = row, v.Def()
	return w.reduce(r, row, w.at(x.value, w.follow(x.origin, index, v).AddScaled(column, 1)))
}

func (w *walker) reduce(r reduction, over nest.Axes, body *nest.Expr) *nest.Expr {
	if over == 0 {
		return body
	}
	return w.kernel.Add(nest.Expr{Kind: nest.Reduce, Args: []*nest.Expr{body}, Combine: r.op, Bits: r.identity, Over: over})
}
