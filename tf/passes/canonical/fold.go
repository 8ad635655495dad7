package canonical

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/passes/internal/trial"
)

func foldPatterns() []rewrite.Pattern {
	return []rewrite.Pattern{
		rewrite.For("tf-fold", fold).WithBenefit(2).Only(mayFold),
		rewrite.For("tf-shapes-apart", shapesApart),
	}
}

// landmarks are the ops that stay even on constants, as they mark a place in the graph:
// where a value is fed, copied between devices or divided among them.
var landmarks = []string{
	"tf.Identity", "tf.IdentityN", "tf.PlaceholderWithDefault",
	"tf.XlaSharding", "tf.XlaSpmdFullToShardShape", "tf.XlaSpmdShardToFullShape",
}

func mayFold(info *ir.OpInfo) bool {
	return info.Dialect() == "tf" && !slices.Contains(landmarks, info.Name())
}

// folder makes constants of up to a megabyte of float32, as TensorFlow does.
var folder = trial.Folder{ValueOf: ir.DenseValue, Limit: 1 << 18}

// fold replaces an op by constants, which may have more specific types.
func fold(op ir.Op, rw *rewrite.Rewriter) error {
	values := folder.Fold(rw.Context(), op)
	if values == nil {
		return rw.Skip("the results are not known")
	}
	constants := make([]*ir.Value, len(values))
	for i, value := range values {
		constants[i] = constant(rw, value)
	}
	return rw.Replace(op, constants...)
}

// shapesApart takes the static operands out of a ShapeN, to be folded, and turns one
// of a single operand into a Shape.
func shapesApart(op *tf.ShapeNOp, rw *rewrite.Rewriter) error {
	if len(op.Input) != len(op.Output) {
		return rw.Skip("there is not one result for each operand")
	}
	var kept []int
	shapes, h := make([]*ir.Value, len(op.Input)), heir{rw, op}
	for i, x := range op.Input {
		if x.Type().Static() || len(op.Input) == 1 {
			shapes[i] = h.create("tf.Shape", ir.TypesOf(op.Output[i:i+1]), nil, x).ResultAt(0)
		} else {
			kept = append(kept, i)
		}
	}
	if len(kept) == len(shapes) {
		return rw.Skip("no operand has a static shape")
	}
	if len(kept) > 0 {
		rest := h.create("tf.ShapeN", ir.TypesOf(intlist.Pick(op.Output, kept)), nil, intlist.Pick(op.Input, kept)...)
		for n, i := range kept {
			shapes[i] = rest.ResultAt(n)
		}
	}
	return rw.Replace(op, shapes...)
}
