package passes

import (
	"slices"
	"strings"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/ordered"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

var _ = rewrite.Register(TensorListOpsDecomposition(), "replace tensor lists by buffers")

// TensorListOpsDecomposition returns the pass "tf-tensor-list-ops-decomposition". It does
// what [DecomposeLists] does without checks, but also across calls and the functions of
// branches and loops, and fails if that would leave a list. A function is changed in
// place, unless it is a public callee or is also used for another kind of list.
func TensorListOpsDecomposition() rewrite.Pass {
	return rewrite.NewPass("tf-tensor-list-ops-decomposition", decomposition[*family]{
		suffix:  "_tensorlist_decomposed",
		removes: func(op ir.Op) bool { return isListOp(op.Info()) },
		makes:   makesList,
		plan: func(t *tracer, list *ir.Value) (*family, *web, error) {
			f, err := familyOf(t, list, true)
			return f, f.web, err
		},
		apply: func(rw *rewrite.Rewriter, families []*family) error { return decomposeLists(rw, nil, families...) },
	}.run)
}

func isListOp(info *ir.OpInfo) bool { return strings.Contains(info.Name(), "TensorList") }

// IndexCheck builds ops that fail unless index is in [0, limit). The name is for the message.
type IndexCheck func(b *builder.Builder, index *ir.Value, name string, limit int)

// DecomposeLists returns a pattern that replaces a list, wherever it goes within a
// function, by a tensor with a row for each item and, if its length changes, by that
// length. The items must have one static shape and their number a constant limit.
//
// If check is nil, the program is trusted, as in XLA: an index out of range is clamped, and
// all items are taken to have the shape that one has.
func DecomposeLists(check IndexCheck) rewrite.Pattern {
	return rewrite.For("decompose-list", func(op ir.Op, rw *rewrite.Rewriter) error {
		// Each family has a maker. Its last reader is visited when its types are known.
		list, _ := listOperand(op)
		if makesList(op) {
			list = op.ResultAt(0)
		} else if !is[*tf.TensorListStackOp](op) {
			return rw.Skip("the op goes with the one that makes its list")
		}
		f, err := familyOf(localTracer(), list, check == nil)
		if err != nil {
			return rw.Skip("%v", err)
		}
		return decomposeLists(rw, check, f)
	}).Only(isListOp)
}

type decomposing struct {
	*family
	rw      *rewrite.Rewriter
	check   IndexCheck
	lengths ordered.Map[*ir.Value, *ir.Value] // of the lists of sized families
}

func decomposeLists(rw *rewrite.Rewriter, check IndexCheck, families ...*family) error {
	d := decomposing{rw: rw, check: check}
	var sized []*web
	for _, f := range families {
		f.retype(rw, f.buffer())
		if f.sized {
			sized = append(sized, f.web)
		}
	}
	if err := passageOf(sized).accompany(rw, ir.Tensor(tensor.I32), &d.lengths, d.lengthOf); err != nil {
		return err
	}
	var before ordered.Map[ir.Op, *ir.Value] // the length of the list that an op takes
	for _, f := range families {
		for _, op := range f.ops {
			ir.LookAhead(op)
			if list, _ := listOperand(op); f.sized && list != nil {
				before.Set(op, d.lengthOf(list))
			}
		}
	}
	for _, d.family = range families {
		for _, op := range d.ops {
			at(rw.Builder, op)
			if err := rw.Replace(op, d.onBuffer(op, before.Get(op))...); err != nil {
				return err
			}
		}
	}
	return nil
}

// lengthOf returns the length of a list that already has the type of its buffer.
func (d *decomposing) lengthOf(list *ir.Value) *ir.Value {
	var steps []ir.Op // back to a list whose length is known, or to a maker
	for ; list != nil && d.lengths.Get(list) == nil; list, _ = listOperand(list.Def()) {
		steps = append(steps, list.Def())
	}
	b, length := d.rw.Builder, d.lengths.Get(list)
	for _, op := range slices.Backward(steps) {
		switch at(b, op); {
		case is[*tf.TensorListPushBackOp](op):
			length = add(b, length, 1)
		case is[*tf.TensorListPopBackOp](op):
			length = add(b, length, -1)
		case is[*tf.EmptyTensorListOp](op):
			length = scalar(b, 0)
		case length == nil:
			length = scalar(b, op.ResultAt(0).Type().Dim(0))
		}
		d.lengths.Set(op.ResultAt(0), length)
	}
	return length
}

// onBuffer returns op's results, now that its list is a buffer. The length is nil
// unless the family is sized.
func (d *decomposing) onBuffer(op ir.Op, length *ir.Value) []*ir.Value {
	b := d.rw.Builder
	buffer, _ := listOperand(op)
	var result *ir.Value
	switch op := op.(type) {
	case *tf.EmptyTensorListOp, *tf.TensorListReserveOp, *tf.ZerosLikeOp:
		result = d.zeros(b)
	case *tf.AddNOp:
		result = builder.Create(b, &tf.AddNOp{Inputs: op.AllOperands()}, d.buffer()).Sum
	case *tf.TensorListFromTensorOp:
		result = op.Tensor
	case *tf.TensorListScatterV2Op:
		result = d.scatter(d.zeros(b), op.Tensor, op.Indices)
	case *tf.TensorListScatterIntoExistingListOp:
		result = d.scatter(buffer, op.Tensor, op.Indices)
	case *tf.TensorListSetItemOp:
		result = d.set(b, buffer, d.index(op.Index, length), op.Item)
	case *tf.TensorListGetItemOp:
		result = d.get(b, buffer, d.index(op.Index, length))
	case *tf.TensorListPushBackOp:
		result = d.set(b, buffer, d.checked(length, "the index of the new item"), op.Tensor)
	case *tf.TensorListPopBackOp:
		return []*ir.Value{buffer, d.get(b, buffer, d.checked(add(b, length, -1), "the index of the last item"))}
	case *tf.TensorListStackOp:
		if result = buffer; length != nil {
			first := &tf.SliceOp{Input: buffer, Begin: vector(b, make([]int, d.item.Rank()+1)...), Size: pack(b, length, d.item.Dims())}
			result = builder.Create(b, first, d.rows(ir.Dynamic)).Output
		}
	case *tf.TensorListGatherOp:
		if result = buffer; !d.isEveryIndex(op.Indices) {
			result = builder.Create(b, &tf.GatherV2Op{Params: buffer, Indices: op.Indices, Axis: scalar(b, 0)}, d.rows(op.Indices.Type().Dim(0))).Output
		}
	case *tf.TensorListConcatV2Op:
		rows := d.item.Dim(0)
		lengths := tensor.FromInts(tensor.I64, slices.Repeat([]int{rows}, d.capacity), d.capacity)
		return []*ir.Value{reshape(b, buffer, append([]int{d.capacity * rows}, d.item.Dims()[1:]...)...), constant(b, lengths)}
	case *tf.TensorListLengthOp:
		if result = length; length == nil {
			result = scalar(b, d.capacity)
		}
	case *tf.TensorListElementShapeOp:
		result = constant(b, tensor.FromInts(op.ElementShape.Type().DType(), d.shape.Ints(), d.shape.Shape()...))
	}
	return []*ir.Value{result}
}

// index returns an index as a scalar that is below the list's length.
func (d *decomposing) index(i, length *ir.Value) *ir.Value {
	b := d.rw.Builder
	if i.Type().Rank() != 0 {
		i = reshape(b, i)
	}
	d.checked(i, "index")
	if length != nil {
		d.checked(builder.Create(b, &tf.SubOp{Binary: tf.Binary{X: add(b, length, -1), Y: i}}).Z, "the number of items after the index")
	}
	return i
}

func (d *decomposing) checked(i *ir.Value, name string) *ir.Value {
	if d.check != nil {
		d.check(d.rw.Builder, i, name, d.capacity)
	}
	return i
}

func (d *decomposing) scatter(buffer, rows, indices *ir.Value) *ir.Value {
	if d.isEveryIndex(indices) {
		return rows
	}
	b := d.rw.Builder
	update := tf.TensorScatter{Tensor: buffer, Indices: reshape(b, indices, indices.Type().Len(), 1), Updates: rows}
	return builder.Create(b, &tf.TensorScatterUpdateOp{TensorScatter: update}, d.buffer()).Output
}
