package legalize

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/passes"
)

var controlRules = []rule{
	lower(anyType, toBool),
	lower(anyType, fakeParam),
	lower(anyType, forward[*tf.ArrayToListOp]),
	lower(anyType, forward[*tf.ListToArrayOp]),

	lower(anyType, needsRegions[*tf.IfOp]),
	lower(anyType, needsRegions[*tf.CaseOp]),
	lower(anyType, needsRegions[*tf.WhileOp]),

	byPattern[*tf.TensorArrayV3Op](passes.ArraysToLists()),
	lower(anyType, goesWithMaker[*tf.TensorArrayWriteV3Op]),
	lower(anyType, goesWithMaker[*tf.TensorArrayScatterV3Op]),
	lower(anyType, goesWithMaker[*tf.TensorArraySplitV3Op]),
	lower(anyType, goesWithMaker[*tf.TensorArrayReadV3Op]),
	lower(anyType, goesWithMaker[*tf.TensorArrayGatherV3Op]),
	lower(anyType, goesWithMaker[*tf.TensorArrayConcatV3Op]),
	lower(anyType, goesWithMaker[*tf.TensorArraySizeV3Op]),
	lower(anyType, goesWithMaker[*tf.TensorArrayGradV3Op]),
	lower(anyType, goesWithMaker[*tf.TensorArrayCloseV3Op]),
	byPattern[*tf.StackV2Op](passes.StacksToLists()),
	lower(anyType, goesWithMaker[*tf.StackPushV2Op]),
	lower(anyType, goesWithMaker[*tf.StackPopV2Op]),
	lower(anyType, goesWithMaker[*tf.StackCloseV2Op]),
}

func needsRegions[T tf.Functional](_ T, rw *rewrite.Rewriter) error {
	return rw.Skip("tf-functional-control-flow-to-regions must run first")
}

func goesWithMaker[T ir.Op](_ T, rw *rewrite.Rewriter) error {
	return rw.Skip("its array or stack could not be turned into a list")
}

func toBool(op *tf.ToBoolOp, rw *rewrite.Rewriter) error {
	b, t := rw.Builder, op.Input.Type()
	switch {
	case !t.Static():
		return rw.Skip("the shape of the operand, %v, is not known", t)
	case t.Rank() > 0:
		return rw.Replace(op, mhlo.Constant(b, tensor.Scalar(t.Len() > 0)))
	case t.DType() == tensor.Bool:
		return rw.Replace(op, op.Input)
	case t.DType() == tensor.Invalid:
		return rw.Skip("a %v is neither true nor false", t)
	}
	differs := &tf.NotEqualOp{}
	differs.X, differs.Y, differs.IncompatibleShapeError = op.Input, mhlo.Constant(b, tensor.Zeros(t.DType())), true
	return rw.Replace(op, builder.Create(b, differs).Z)
}

func fakeParam(op *tf.FakeParamOp, rw *rewrite.Rewriter) error {
	b, t := rw.Builder, op.Output.Type()
	if tf.IsVariant(t) {
		return rw.Replace(op, builder.Create(b, &tf.OptionalNoneOp{}).Optional)
	}
	if tf.IsResource(t) {
		return rw.Replace(op, builder.Create(b, &tf.VarHandleOp{SharedName: tf.AnonymousName}, t.WithDims()).Resource)
	}
	like := op.Shape.Of(t.Elem())
	if other := counterpart(op.Output); other != nil {
		// With the type of the value that it stands in for, the branch's result has that too.
		if like = other.Type(); !like.Static() {
			return rw.Skip("the shape of the value that it stands in for is not known")
		}
	}
	if shaped, ok := ir.Meet(t, like); ok {
		t = shaped
	}
	dims := slices.Clone(t.Dims())
	for i := range dims {
		dims[i] = max(dims[i], 0)
	}
	zeros, err := ir.DenseOf(t.WithDims(dims...), tensor.Zeros(tf.Stored(t).DType()))
	if err != nil {
		return err
	}
	return rw.Replace(op, builder.Create(b, &mhlo.ConstantOp{Value: zeros}).Result)
}

// counterpart returns what the other branch of a tf.IfRegion yields in v's place, or nil.
func counterpart(v *ir.Value) *ir.Value {
	for use := range v.Uses() {
		branch, inBranch := use.User().ParentOp().(*tf.IfRegionOp)
		if _, yields := use.User().(*tf.YieldOp); yields && inBranch {
			for _, source := range (tf.Carrier{Op: branch, Index: use.Index()}).Sources() {
				if source != use {
					return source.Value()
				}
			}
		}
	}
	return nil
}

// variantArithmetic returns the lowerings of the sums and zeros of lists, which gradients have.
func variantArithmetic() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.For("legalize-AddN-of-lists", func(op *tf.AddNOp, rw *rewrite.Rewriter) error {
			if len(op.Inputs) == 0 || !tf.IsVariant(op.Sum.Type()) {
				return rw.Skip("the operands are no lists")
			}
			sum := op.Inputs[0]
			for _, term := range op.Inputs[1:] {
				sum = builder.Create(rw.Builder, &tf.AddVariantsOp{X: sum, Y: term}).Sum
			}
			return rw.Replace(op, sum)
		}),
		rewrite.For("legalize-ZerosLike-of-list", func(op *tf.ZerosLikeOp, rw *rewrite.Rewriter) error {
			if !tf.IsVariant(op.X.Type()) {
				return rw.Skip("the operand is no list")
			}
			return rw.Replace(op, builder.Create(rw.Builder, &tf.ZeroVariantOp{X: op.X}).Y)
		}),
	}
}

// regionLowering returns the pattern that lowers branches and loops with regions.
//
// If it waits, it declines them until all that they use has a static shape, so that an
// executor brings them back for their types and lists to be settled. It does not for
// those that [servesAllShapes].
func regionLowering(waits bool) rewrite.Pattern {
	return rewrite.For("legalize-regions", func(op ir.Op, rw *rewrite.Rewriter) error {
		if waits && (tf.HasControlRegions(op.ParentOp()) || (ir.HasDynamicInputs(op) || awaitsList(op)) && !servesAllShapes(op)) {
			return rw.Skip("the shapes of the values that it uses are not known")
		}
		if _, err := op.(ir.Inferrer).Infer(); err != nil {
			return err
		}
		b := rw.Builder
		var regions []*ir.Region
		for _, region := range op.AllRegions() {
			yield := region.Entry().Last()
			b.SetBefore(yield)
			mhlo.Return(b, yield.AllOperands()...)
			if err := rw.Erase(yield); err != nil {
				return err
			}
			regions = append(regions, rw.TakeRegion(region))
		}
		var lowered ir.Op
		switch op := op.(type) {
		case *tf.IfRegionOp:
			lowered = &mhlo.IfOp{Pred: op.Cond, Then: regions[0], Else: regions[1]}
		case *tf.CaseRegionOp:
			lowered = &mhlo.CaseOp{Index: op.BranchIndex, Branches: regions}
		case *tf.WhileRegionOp:
			lowered = &mhlo.WhileOp{Operands: op.Input, Cond: regions[0], Body: regions[1]}
		}
		b.SetBefore(op)
		return rw.Replace(op, builder.Create(b, lowered, ir.TypesOf(op.AllResults())...).AllResults()...)
	}).Only(func(info *ir.OpInfo) bool {
		return slices.Contains([]string{"tf.IfRegion", "tf.CaseRegion", "tf.WhileRegion"}, info.Name())
	})
}

// awaitsList reports whether op uses a list that is made, in its block, from a tensor of unknown shape.
func awaitsList(op ir.Op) bool {
	return slices.ContainsFunc(ir.Inputs(op), func(v *ir.Value) bool {
		return tf.IsVariant(v.Type()) && v.Def() != nil && v.Block() == op.Block() && ir.HasDynamicInputs(v.Def())
	})
}
