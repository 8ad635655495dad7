// Package batch divides a function along a dimension that its ops never mix, such as the
// examples of a batch or the heads of an attention. Each thread can then run the whole
// function on a part of its own: none waits for another, and no data moves between caches.
package batch

import (
	"slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/executor/internal/fuse"
	"github.com/tfir/tfir/internal/piecewise"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// Division is a way to divide a function into equal parts. Each computes one stretch of
// every result, from the same stretch of some arguments and all of the others.
type Division struct {
	Parts int

	fn        *ir.FuncOp
	cuts      map[*ir.Value]int             // the dimension of each value that is divided
	constants map[*ir.Use]*ir.DenseAttr     // for each use of a constant that is divided, what a part has
	stretches map[cutConstant]*ir.DenseAttr // which uses share
	queue     []*ir.Value
}

// Size returns that of the outermost dimension of fn's results, which is the one to divide.
func Size(fn *ir.FuncOp) int {
	end := fn.Body.Entry().Last()
	if end.NumOperands() == 0 || outermost(end.OperandAt(0)) == whole {
		return 1
	}
	return end.OperandAt(0).Type().Dim(outermost(end.OperandAt(0)))
}

// Find returns the division of fn into so many parts, or nil if there is none.
func Find(fn *ir.FuncOp, parts int) *Division {
	d := &Division{
		Parts: parts, fn: fn, cuts: map[*ir.Value]int{},
		constants: map[*ir.Use]*ir.DenseAttr{}, stretches: map[cutConstant]*ir.DenseAttr{},
	}
	for _, v := range fn.Body.Entry().Last().AllOperands() {
		if !d.cut(v, outermost(v)) {
			return nil
		}
	}
	for len(d.queue) > 0 {
		v := d.queue[len(d.queue)-1]
		if d.queue = d.queue[:len(d.queue)-1]; !d.spread(v) {
			return nil
		}
	}
	if !canRepeat(fn.Body.Entry()) {
		return nil
	}
	return d
}

// outermost returns v's first dimension with more than one element.
func outermost(v *ir.Value) int {
	return slices.IndexFunc(v.Type().Dims(), func(size int) bool { return size > 1 })
}

// canRepeat reports whether every part may run the block's ops for itself.
func canRepeat(block *ir.Block) bool {
	for op := block.First(); op != block.Last(); op = op.NextOp() {
		switch op := op.(type) {
		case *mhlo.WhileOp:
			if !canRepeat(op.Cond.Entry()) || !canRepeat(op.Body.Entry()) {
				return false
			}
		case *fuse.AssumeOp:
		default:
			if !fuse.IsConstant(op) && !fuse.IsNative(op) {
				return false
			}
		}
	}
	return true
}

// cut notes that v is divided along a dimension, and reports whether it can be.
func (d *Division) cut(v *ir.Value, dimension int) bool {
	if known, ok := d.cuts[v]; ok || dimension == whole {
		return ok && known == dimension
	}
	d.cuts[v], d.queue = dimension, append(d.queue, v)
	return v.Type().Len() > 0 && v.Type().DType().IsPlain() && v.Type().Dim(dimension)%d.Parts == 0
}

func (d *Division) cutUse(use *ir.Use, dimension int) bool {
	if constant, ok := ir.DenseValue(use.Value()); ok {
		key := cutConstant{constant, dimension}
		if d.stretches[key] == nil {
			d.stretches[key] = d.repeatedPart(constant, dimension)
		}
		d.constants[use] = d.stretches[key]
		return d.constants[use] != nil
	}
	return d.cut(use.Value(), dimension)
}

type cutConstant struct {
	value     *ir.DenseAttr
	dimension int
}

// repeatedPart returns the stretch of a constant that all parts have alike, or nil if they differ.
func (d *Division) repeatedPart(constant *ir.DenseAttr, dimension int) *ir.DenseAttr {
	t := constant.Type()
	if t.Dim(dimension)%d.Parts != 0 || t.Len() == 0 || !t.DType().IsPlain() {
		return nil
	}
	t = t.WithDims(d.divided(t.Dims(), dimension)...)
	elements, splat := constant.Splat()
	if !splat {
		size := tensor.Shape(t.Dims()[dimension:]).Len() * t.DType().Size()
		stretches := slices.Chunk(constant.Tensor().Bytes(), size*d.Parts)
		for all := range stretches {
			if !piecewise.Equal(all[size:], all[:len(all)-size]) {
				return nil
			}
		}
		elements = tensor.Zeros(t.DType(), t.Dims()...)
		rest := elements.Bytes()
		for all := range stretches {
			rest = rest[piecewise.Copy(rest, all[:size]):]
		}
	}
	part, _ := ir.DenseOf(t, elements)
	return part
}

func (d *Division) divided(sizes []int, dimension int) []int {
	sizes = slices.Clone(sizes)
	sizes[dimension] /= d.Parts
	return sizes
}

// spread divides what must be divided with v: at the op that defines it, and those that use it.
func (d *Division) spread(v *ir.Value) bool {
	dimension, def := d.cuts[v], v.Def()
	switch {
	case def != nil:
		if !d.cutOp(def, def.NumOperands()+v.Index(), dimension) {
			return false
		}
	case v.Block() == d.fn.Body.Entry():
		if dimension != outermost(v) {
			return false
		}
	case !d.cutOp(v.Block().ParentOp(), v.Index(), dimension):
		return false
	}
	for use := range v.Uses() {
		op := use.User()
		if op == op.Block().Last() {
			op = op.ParentOp()
		}
		if op != d.fn && !d.cutOp(op, use.Index(), dimension) {
			return false
		}
	}
	return true
}

// cutOp divides op along a dimension of one of its operands and results, which are numbered together.
func (d *Division) cutOp(op ir.Op, number, dimension int) bool {
	if loop, ok := op.(*mhlo.WhileOp); ok {
		i, body := number%len(loop.Operands), loop.Body.Entry()
		return d.cutUse(loop.UseAt(i), dimension) && d.cut(loop.Results[i], dimension) &&
			d.cut(loop.Cond.Entry().Args()[i], dimension) && d.cut(body.Args()[i], dimension) && d.cutUse(body.Last().UseAt(i), dimension)
	}
	all := labelsOf(op)
	if all == nil || dimension >= len(all[number]) || all[number][dimension] == whole {
		return false
	}
	for i, labels := range all {
		switch at := slices.Index(labels, all[number][dimension]); {
		case at < 0:
		case i < op.NumOperands() && !d.cutUse(op.UseAt(i), at), i >= op.NumOperands() && !d.cut(op.ResultAt(i-op.NumOperands()), at):
			return false
		}
	}
	return true
}

// Divides reports whether a part has only its stretch of v.
func (d *Division) Divides(v *ir.Value) bool {
	_, ok := d.cuts[v]
	return ok
}

// Apply makes the function that of one part.
func (d *Division) Apply() error {
	b := builder.New(nil)
	for op := range ir.Walk(d.fn) {
		for i := range op.NumOperands() {
			if smaller := d.constants[op.UseAt(i)]; smaller != nil {
				b.SetBefore(op)
				op.UseAt(i).Set(builder.Create(b, &mhlo.ConstantOp{Value: smaller}).Result)
			}
		}
	}
	for v, dimension := range d.cuts {
		switch op := v.Def().(type) {
		case *mhlo.SliceOp:
			op.Limits = d.divided(op.Limits, dimension)
		case *mhlo.DynamicSliceOp:
			op.Sizes = d.divided(op.Sizes, dimension)
		case *mhlo.GatherOp:
			if i := slices.Index(op.Dimensions.OffsetDims, dimension); i >= 0 {
				op.SliceSizes = d.divided(op.SliceSizes, fuse.SpannedDims(op)[i])
			}
		}
		v.SetType(v.Type().WithDims(d.divided(v.Type().Dims(), dimension)...))
	}
	d.fn.UpdateType()
	return b.Err()
}
