package passes

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

// ArraysToLists returns a pattern that replaces a TensorArray by a tensor list, which
// passes from each of the array's ops to the next in program order, through the regions
// of branches and loops too. It declines an array whose handle is put to any other use.
//
// A list has no memory of its uses, so writing an item twice, or reading one that
// clear_after_read has dropped, is no longer an error.
func ArraysToLists() rewrite.Pattern {
	return rewrite.For("tensor-array-to-list", func(op *tf.TensorArrayV3Op, rw *rewrite.Rewriter) error {
		l := lifting{rw: rw, item: op.ElementShape.Of(op.DType), size: op.Size, grows: op.DynamicSize}
		if err := l.survey(op, op.Handle); err != nil {
			return err
		}
		b := rw.Builder
		list := builder.Create(b, &tf.TensorListReserveOp{ElementShape: l.shape(op.ElementShape), NumElements: op.Size}, tf.List(l.item))
		flow := constant(b, tensor.Scalar[float32](0))
		if err := l.replace(op, list.Handle); err != nil {
			return err
		}
		return rw.Replace(op, nil, flow)
	})
}

// StacksToLists is [ArraysToLists] for stacks.
func StacksToLists() rewrite.Pattern {
	return rewrite.For("stack-to-list", func(op *tf.StackV2Op, rw *rewrite.Rewriter) error {
		l := lifting{rw: rw, item: ir.UnrankedOf(op.ElemType)}
		if err := l.survey(op, op.Handle); err != nil {
			return err
		}
		list := builder.Create(rw.Builder, &tf.EmptyTensorListOp{ElementShape: l.shape(tf.ShapeAttr{}), MaxNumElements: op.MaxSize}, tf.List(l.item))
		if err := l.replace(op, list.Handle); err != nil {
			return err
		}
		return rw.Replace(op, nil)
	})
}

// lifting turns one resource into a list.
type lifting struct {
	rw    *rewrite.Rewriter
	item  *ir.Type
	size  *ir.Value // of an array, when it is made
	grows bool
	adds  bool // it holds a gradient

	users     map[*ir.Block][]ir.Op // in order, the ops that use the resource or hold one that does
	writes    map[ir.Op]bool        // for each of those, whether it changes the resource
	gradients []gradient
}

// gradient is an array's gradient for one source, which starts as zeros like list.
type gradient struct {
	op   *tf.TensorArrayGradV3Op
	list *ir.Value
}

// accessOf reports whether op is one for the resources that maker makes, and whether it changes them.
func accessOf(op, maker ir.Op) (writes, ok bool) {
	_, isStack := maker.(*tf.StackV2Op)
	switch op.(type) {
	case *tf.TensorArrayWriteV3Op, *tf.TensorArrayScatterV3Op, *tf.TensorArraySplitV3Op:
		return true, !isStack
	case *tf.TensorArrayReadV3Op, *tf.TensorArrayGatherV3Op, *tf.TensorArrayConcatV3Op, *tf.TensorArraySizeV3Op,
		*tf.TensorArrayGradV3Op, *tf.TensorArrayCloseV3Op:
		return false, !isStack
	case *tf.StackPushV2Op, *tf.StackPopV2Op:
		return true, isStack
	case *tf.StackCloseV2Op:
		return false, isStack
	}
	return false, false
}

func (l *lifting) survey(maker ir.Op, handle *ir.Value) error {
	l.users, l.writes = map[*ir.Block][]ir.Op{}, map[ir.Op]bool{}
	for use := range handle.Uses() {
		writes, ok := accessOf(use.User(), maker)
		if !ok || use.Index() != 0 {
			return l.rw.Skip("its handle is handed to %s", use.User().OpName())
		}
		for op := use.User(); ; op = op.ParentOp() {
			if _, seen := l.writes[op]; !seen {
				l.users[op.Block()] = append(l.users[op.Block()], op)
			}
			if l.writes[op] = l.writes[op] || writes; op.Block() == maker.Block() {
				break
			}
			if !tf.HasControlRegions(op.ParentOp()) || writes && inCondition(op.Block()) {
				return l.rw.Skip("it is used in a region of %s that cannot hand on a list", op.ParentOp().OpName())
			}
		}
	}
	for _, ops := range l.users {
		slices.SortFunc(ops, func(a, b ir.Op) int {
			if ir.IsBefore(a, b) {
				return -1
			}
			return 1
		})
	}
	return nil
}

// replace replaces the ops of the resource that maker makes, which starts as list.
func (l *lifting) replace(maker ir.Op, list *ir.Value) error {
	if err := l.gatherGradients(maker); err != nil {
		return err
	}
	if _, err := l.through(maker.Block(), list); err != nil {
		return err
	}
	for _, g := range l.gradients {
		sums := lifting{rw: l.rw, item: l.item, size: l.size, grows: l.grows, adds: true}
		if sums.survey(g.op, g.op.GradHandle) != nil {
			return ir.Errorf(g.op, "the handle of the gradient is put to a use that is not supported")
		}
		if err := sums.replace(g.op, g.list); err != nil {
			return err
		}
		if err := l.rw.Erase(g.op); err != nil {
			return err
		}
	}
	return nil
}

// gatherGradients leaves one op that asks for each of an array's gradients, in the array's
// own block and before the first that there was.
func (l *lifting) gatherGradients(maker ir.Op) error {
	bySource := map[string]*tf.TensorArrayGradV3Op{}
	for _, outer := range l.users[maker.Block()] {
		for inner := range ir.Walk(outer) {
			op, ok := inner.(*tf.TensorArrayGradV3Op)
			if !ok || op.Handle != maker.ResultAt(0) || bySource[op.Source] == op {
				continue
			}
			if b := l.rw.Builder; bySource[op.Source] == nil {
				b.SetBefore(outer)
				first := &tf.TensorArrayGradV3Op{Handle: op.Handle, FlowIn: constant(b, tensor.Scalar[float32](0)), Source: op.Source}
				bySource[op.Source] = builder.Create(b, first, ir.TypesOf(op.AllResults())...)
			}
			if err := l.rw.Replace(op, bySource[op.Source].GradHandle, op.FlowIn); err != nil {
				return err
			}
		}
	}
	if len(bySource) == 0 {
		return nil
	}
	return l.survey(maker, maker.ResultAt(0))
}

// through replaces the resource's ops in a block, and returns the list at its end.
func (l *lifting) through(block *ir.Block, list *ir.Value) (_ *ir.Value, err error) {
	for _, op := range l.users[block] {
		at(l.rw.Builder, op)
		switch grad, asksGradient := op.(*tf.TensorArrayGradV3Op); {
		case asksGradient:
			l.gradients = append(l.gradients, gradient{grad, builder.Create(l.rw.Builder, &tf.ZeroVariantOp{X: list}).Y})
		case !tf.HasControlRegions(op):
			var results []*ir.Value
			list, results = l.apply(op, list)
			err = l.rw.Replace(op, results...)
		case l.writes[op]:
			if op, err = carryMore(l.rw, op, list, tf.List(l.item), l.through); err == nil {
				list = op.ResultAt(op.NumResults() - 1)
			}
		default:
			for _, region := range op.AllRegions() {
				if err == nil {
					_, err = l.through(region.Entry(), list)
				}
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return list, nil
}

// apply does to a list what op does to the resource, and returns the list and op's results.
func (l *lifting) apply(op ir.Op, list *ir.Value) (*ir.Value, []*ir.Value) {
	b, listType, types := l.rw.Builder, tf.List(l.item), ir.TypesOf(op.AllResults())
	changed := func(by ir.Op, result *ir.Value) (*ir.Value, []*ir.Value) {
		return builder.Create(b, by, listType).ResultAt(0), []*ir.Value{result}
	}
	// Many items are added to a gradient by setting them in another list, and adding that.
	blank := func() *ir.Value {
		if l.adds {
			return builder.Create(b, &tf.ZeroVariantOp{X: list}).Y
		}
		return list
	}
	added := func(by ir.Op, result *ir.Value) (*ir.Value, []*ir.Value) {
		next, results := changed(by, result)
		if l.adds {
			next = builder.Create(b, &tf.AddVariantsOp{X: list, Y: next}).Sum
		}
		return next, results
	}
	read := func(by ir.Op) (*ir.Value, []*ir.Value) { return list, builder.Create(b, by, types...).AllResults() }
	switch op := op.(type) {
	case *tf.TensorArrayWriteV3Op:
		item := op.Value
		if l.adds {
			shape := builder.Create(b, &tf.ShapeOp{ShapeQuery: tf.ShapeQuery{Input: item}}, ir.Tensor(tensor.I32, ir.Dynamic)).Output
			held := builder.Create(b, &tf.TensorListGetItemOp{InputHandle: list, Index: op.Index, ElementShape: shape}, l.item).Item
			item = builder.Create(b, &tf.AddNOp{Inputs: []*ir.Value{held, item}}, item.Type()).Sum
		}
		return changed(&tf.TensorListSetItemOp{InputHandle: list, Index: op.Index, Item: item, ResizeIfIndexOutOfBounds: l.grows}, op.FlowIn)
	case *tf.TensorArrayScatterV3Op:
		if !l.grows {
			l.assertWithin(op.Indices)
		}
		return added(&tf.TensorListScatterIntoExistingListOp{InputHandle: blank(), Tensor: op.Value, Indices: op.Indices}, op.FlowIn)
	case *tf.TensorArraySplitV3Op:
		return added(&tf.TensorListSplitOp{Tensor: op.Value, ElementShape: l.shape(tf.ShapeAttr{}), Lengths: op.Lengths}, op.FlowIn)
	case *tf.TensorArrayReadV3Op:
		return read(&tf.TensorListGetItemOp{InputHandle: list, Index: op.Index, ElementShape: l.shape(tf.ShapeAttr{})})
	case *tf.TensorArrayGatherV3Op:
		return read(&tf.TensorListGatherOp{InputHandle: list, Indices: op.Indices, ElementShape: l.shape(op.ElementShape)})
	case *tf.TensorArrayConcatV3Op:
		shape := tf.ShapeAttr{Ranked: op.ElementShapeExcept0.Ranked, Dims: append([]int{ir.Dynamic}, op.ElementShapeExcept0.Dims...)}
		return read(&tf.TensorListConcatV2Op{InputHandle: list, ElementShape: l.shape(shape), LeadingDims: constant(b, tensor.Zeros(tensor.I64, 0))})
	case *tf.TensorArraySizeV3Op:
		return read(&tf.TensorListLengthOp{InputHandle: list})
	case *tf.StackPushV2Op:
		return changed(&tf.TensorListPushBackOp{InputHandle: list, Tensor: op.Elem}, op.Elem)
	case *tf.StackPopV2Op:
		pop := builder.Create(b, &tf.TensorListPopBackOp{InputHandle: list, ElementShape: l.shape(tf.ShapeAttr{})}, listType, types[0])
		return pop.OutputHandle, []*ir.Value{pop.Tensor}
	}
	return list, nil // it is closed
}

// assertWithin refuses indices past the array's end, for which a list would grow.
func (l *lifting) assertWithin(indices *ir.Value) {
	b, below, all := l.rw.Builder, &tf.LessOp{}, &tf.AllOp{}
	below.X, below.Y = indices, l.size
	all.Input, all.ReductionIndices = builder.Create(b, below).Z, constant(b, tensor.Scalar[int32](0))
	why := constant(b, tensor.Scalar("the indices must be less than the size of an array that cannot grow:"))
	builder.Create(b, &tf.AssertOp{Condition: builder.Create(b, all, ir.Tensor(tensor.Bool)).Output, Data: []*ir.Value{why, l.size}, Summarize: 1})
}

func (l *lifting) shape(shape tf.ShapeAttr) *ir.Value {
	return constant(l.rw.Builder, shape.Tensor(tensor.I32))
}
