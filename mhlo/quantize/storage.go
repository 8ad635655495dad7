package quantize

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/dialect/quant"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
)

// StorageType returns t with its integers in place of every quantized type in it.
func StorageType(t *ir.Type) *ir.Type {
	switch t.Kind() {
	case ir.ScalarKind:
		return t
	case ir.TensorKind:
		if q, ok := quant.Of(t); ok {
			return t.WithDType(q.Storage)
		}
		return t
	case ir.TupleKind:
		return ir.Tuple(storageTypes(t.Members())...)
	case ir.FunctionKind:
		return ir.Function(storageTypes(t.Inputs()), storageTypes(t.Results()))
	}
	switch def := t.Def().(type) {
	case quant.Uniform:
		return ir.Scalar(def.Storage)
	case mhlo.AsyncBundle:
		return ir.Custom(mhlo.AsyncBundle(storageTypes(def)))
	case mhlo.Future:
		return ir.Custom(mhlo.Future(storageTypes(def)))
	}
	return t
}

func storageTypes(types []*ir.Type) []*ir.Type {
	stored := make([]*ir.Type, len(types))
	for i, t := range types {
		stored[i] = StorageType(t)
	}
	return stored
}

func holdsQuantized(t *ir.Type) bool { return StorageType(t) != t }

// Uses reports whether a value or a function in root has a quantized type.
func Uses(root ir.Op) bool {
	for op := range ir.Walk(root) {
		if fn, ok := op.(*ir.FuncOp); ok && holdsQuantized(fn.Type) || touchesQuantized(op) {
			return true
		}
	}
	return false
}

// touchesQuantized reports whether an operand or a result of op has a quantized type.
func touchesQuantized(op ir.Op) bool {
	for i := range op.NumOperands() {
		if holdsQuantized(op.OperandAt(i).Type()) {
			return true
		}
	}
	for i := range op.NumResults() {
		if holdsQuantized(op.ResultAt(i).Type()) {
			return true
		}
	}
	return false
}

// worksOnStorage reports whether op does to stored integers what it should do to the
// numbers that they stand for.
func worksOnStorage(op ir.Op) bool {
	switch op := op.(type) {
	case *mhlo.ConstantOp:
		return op.Value.Known()

	// These pass values on whole, or read their bits or their shape.
	case *mhlo.BitcastConvertOp, *mhlo.GetDimensionSizeOp, *mhlo.TupleOp, *mhlo.GetTupleElementOp,
		*mhlo.IfOp, *mhlo.CaseOp, *mhlo.WhileOp, *mhlo.MapOp, *mhlo.SortOp, *mhlo.FusionOp, *mhlo.ReturnOp,
		*mhlo.OptimizationBarrierOp, *mhlo.AddDependencyOp, *mhlo.DomainOp, *mhlo.TraceOp,
		*mhlo.InfeedOp, *mhlo.OutfeedOp, *mhlo.SendOp, *mhlo.RecvOp,
		*mhlo.AllGatherOp, *mhlo.AllToAllOp, *mhlo.CollectivePermuteOp, *mhlo.CollectiveBroadcastOp,
		*mhlo.AsyncStartOp, *mhlo.AsyncUpdateOp, *mhlo.AsyncDoneOp, *mhlo.FutureStartOp, *mhlo.FutureDoneOp:
		return true

	// These pick elements, by place or by order. A scale is positive, and keeps the order.
	case *mhlo.CopyOp, *mhlo.ReshapeOp, *mhlo.DynamicReshapeOp, *mhlo.TransposeOp, *mhlo.ReverseOp,
		*mhlo.BroadcastOp, *mhlo.BroadcastInDimOp, *mhlo.DynamicBroadcastInDimOp,
		*mhlo.SliceOp, *mhlo.DynamicSliceOp, *mhlo.RealDynamicSliceOp, *mhlo.DynamicUpdateSliceOp,
		*mhlo.ConcatenateOp, *mhlo.PadOp, *mhlo.DynamicPadOp, *mhlo.SetDimensionSizeOp,
		*mhlo.GatherOp, *mhlo.DynamicGatherOp, *mhlo.TorchIndexSelectOp,
		*mhlo.SelectOp, *mhlo.MaximumOp, *mhlo.MinimumOp, *mhlo.ClampOp, *mhlo.TopKOp:
		return keepsQuantization(op)
	}
	if combinesInBody(op.Info()) {
		return fitsBody(op)
	}
	return slices.Contains([]string{"func", "cf", "shape", "tensor"}, op.Info().Dialect())
}

// keepsQuantization reports whether each quantized operand of op is encoded as its first
// result is. Scales along a dimension pass only through ops that keep it whole.
func keepsQuantization(op ir.Op) bool {
	t := op.ResultAt(0).Type()
	result, _ := quant.Of(t)
	return !slices.ContainsFunc(op.AllOperands(), func(v *ir.Value) bool {
		q, ok := quant.Of(v.Type())
		if !ok {
			return false
		}
		if !quant.Interchangeable(v.Type(), t) || q.PerAxis() && !keepsDimensionsWhole(op) {
			return true
		}
		from, to := encodingOf(q), encodingOf(result)
		return !slices.Equal(from.scale.values, to.scale.values) || !slices.Equal(from.zero.values, to.zero.values)
	})
}

func keepsDimensionsWhole(op ir.Op) bool {
	switch op.(type) {
	case *mhlo.CopyOp, *mhlo.ReshapeOp, *mhlo.DynamicReshapeOp, *mhlo.TransposeOp, *mhlo.BroadcastInDimOp, *mhlo.DynamicBroadcastInDimOp:
		return true
	}
	return false
}

// eraseQuantization gives all in root its storage type. Every op must work on storage.
func eraseQuantization(root ir.Op) error {
	erase := func(values []*ir.Value) {
		for _, v := range values {
			v.SetType(StorageType(v.Type()))
		}
	}
	var bitcasts []*mhlo.BitcastConvertOp
	for op := range ir.Walk(root) {
		switch op := op.(type) {
		case *ir.FuncOp:
			op.Type = StorageType(op.Type)
		case *mhlo.BitcastConvertOp:
			bitcasts = append(bitcasts, op)
		case *mhlo.ConstantOp:
			if err := eraseInConstant(op); err != nil {
				return err
			}
		}
		erase(op.AllResults())
		for _, region := range op.AllRegions() {
			for _, block := range region.Blocks() {
				erase(block.Args())
			}
		}
	}
	for _, op := range bitcasts {
		if op.Operand.Type() == op.Result.Type() {
			op.Result.ReplaceAllUsesWith(op.Operand)
			ir.Erase(op)
		}
	}
	return nil
}

func eraseInConstant(op *mhlo.ConstantOp) (err error) {
	if !holdsQuantized(op.Value.Type()) {
		return nil
	}
	op.Value, err = ir.DenseOf(StorageType(op.Value.Type()), op.Value.Stored())
	return ir.Blame(op, err)
}
