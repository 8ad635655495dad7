package legalize

import (
	"fmt"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

// These give MHLO's ops regions that call the functions, for an inliner to fill in.
var xlaFunctionalRules = []rule{
	lower(ranked, func(op *tf.XlaReduceOp, rw *rewrite.Rewriter) error { return xlaReduce(op, rw, op.XlaReduction) }),
	lower(ranked, func(op *tf.XlaVariadicReduceOp, rw *rewrite.Rewriter) error {
		return xlaReduce(op, rw, op.XlaReduction)
	}),
	lower(ranked, func(op *tf.XlaVariadicReduceV2Op, rw *rewrite.Rewriter) error {
		return xlaReduce(op, rw, op.XlaReduction)
	}),
	lower(static, xlaReduceWindow, "window_dimensions", "window_strides", "base_dilations", "window_dilations", "padding"),
	lower(static, xlaSelectAndScatter, "window_dimensions", "window_strides", "padding"),
	lower(static, xlaScatter),
	lower(ranked, xlaVariadicSort, "dimension"),
}

// calling returns a region that passes a function of op's a scalar like each of the
// values. The function's results must have the given elements.
func calling(b *builder.Builder, op ir.Op, name ir.SymbolRef, results []*ir.Type, like ...*ir.Value) *ir.Region {
	scalars := func(types []*ir.Type) (all []*ir.Type) {
		for _, t := range types {
			all = append(all, ir.TensorOf(t.Elem()))
		}
		return all
	}
	// A loop's body is lowered apart from the module, and its calls are checked when they are inlined.
	if _, attached := ir.Enclosing[*ir.ModuleOp](op); attached {
		if _, ok := ir.Resolve[*ir.FuncOp](op, name); !ok {
			b.Errorf("there is no function @%s", name)
		}
	}
	return mhlo.Body(b, scalars(ir.TypesOf(like)), func(args []*ir.Value) []*ir.Value {
		return builder.Create(b, &ir.CallOp{Callee: name, Operands: args}, scalars(results)...).Results
	})
}

// combining is [calling] for a function whose results have the elements of op's.
func combining(b *builder.Builder, op ir.Op, name ir.SymbolRef, like ...*ir.Value) *ir.Region {
	return calling(b, op, name, ir.TypesOf(op.AllResults()), like...)
}

// deciding is [calling] for a function that yields a bool.
func deciding(b *builder.Builder, op ir.Op, name ir.SymbolRef, like ...*ir.Value) *ir.Region {
	return calling(b, op, name, []*ir.Type{ir.Tensor(tensor.Bool)}, like...)
}

func xlaReduce(op ir.Op, rw *rewrite.Rewriter, attrs tf.XlaReduction) error {
	operands, n := op.AllOperands(), op.NumResults()
	if len(operands) != 2*n {
		return fmt.Errorf("there are %d operands, want an input and an initial value for each of the %d results", len(operands), n)
	}
	return replaceByOp(op, rw, &mhlo.ReduceOp{
		Inputs: operands[:n:n], Inits: operands[n:], Dimensions: attrs.DimensionsToReduce,
		Body: combining(rw.Builder, op, attrs.Reducer, operands...),
	})
}

func xlaReduceWindow(op *tf.XlaReduceWindowOp, rw *rewrite.Rewriter) error {
	padding, err := paddingIn(op.Padding)
	if err != nil {
		return err
	}
	return replaceByOp(op, rw, &mhlo.ReduceWindowOp{
		Inputs: []*ir.Value{op.Input}, Inits: []*ir.Value{op.InitValue},
		WindowDimensions: ints(op.WindowDimensions), WindowStrides: ints(op.WindowStrides), Padding: padding,
		BaseDilations: ints(op.BaseDilations), WindowDilations: ints(op.WindowDilations),
		Body: combining(rw.Builder, op, op.Computation, op.Input, op.Input),
	})
}

func xlaSelectAndScatter(op *tf.XlaSelectAndScatterOp, rw *rewrite.Rewriter) error {
	padding, err := paddingIn(op.Padding)
	if err != nil {
		return err
	}
	return replaceByOp(op, rw, &mhlo.SelectAndScatterOp{
		Operand: op.Operand, Source: op.Source, Init: op.InitValue,
		WindowDimensions: ints(op.WindowDimensions), WindowStrides: ints(op.WindowStrides), Padding: padding,
		Select:  deciding(rw.Builder, op, op.Select, op.Operand, op.Operand),
		Scatter: combining(rw.Builder, op, op.Scatter, op.Source, op.Source),
	})
}

func xlaScatter(op *tf.XlaScatterOp, rw *rewrite.Rewriter) error {
	numbers, err := readDimensionNumbers(op.DimensionNumbers)
	if err != nil {
		return err
	}
	return replaceByOp(op, rw, &mhlo.ScatterOp{
		Inputs: []*ir.Value{op.Operand}, ScatterIndices: op.ScatterIndices, Updates: []*ir.Value{op.Updates},
		Dimensions: numbers.scatter(), IndicesAreSorted: op.IndicesAreSorted,
		Body: combining(rw.Builder, op, op.UpdateComputation, op.Operand, op.Updates),
	})
}

func xlaVariadicSort(op *tf.XlaVariadicSortOp, rw *rewrite.Rewriter) error {
	axis, err := scalar(op.Dimension, "dimension")
	if err != nil {
		return err
	}
	var pairs []*ir.Value
	for _, x := range op.Inputs {
		pairs = append(pairs, x, x)
	}
	return replaceByOp(op, rw, &mhlo.SortOp{
		Inputs: op.AllOperands()[:len(op.Inputs)], Dimension: axis, IsStable: op.IsStable,
		Comparator: deciding(rw.Builder, op, op.Comparator, pairs...),
	})
}
