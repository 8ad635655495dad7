// Package shapes infers the shapes of TensorFlow's ops.
//
// No op's shape rule is written here a second time. An op with an Infer method is asked.
// Of any other, a copy is lowered and the types that this gives are read; where the
// lowering needs a size that is not known, several are tried, and what they agree on is kept.
package shapes

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
)

// Inference is the pass "tf-shape-inference". It makes the types of results, block
// arguments and functions as specific as it can, and changes nothing else but casts. Like
// TensorFlow's, it does nothing to a module without the attribute tf.versions.
//
// A function takes the types of its callers' operands if they agree. An op that might not
// accept a more specific operand, such as one of an unknown dialect, is given a tf.Cast
// to the type that it had. A loop without shape_invariant promises to keep the shapes of
// its operands, and is refused if it is seen not to.
type Inference struct {
	// InputShapes, if not empty, gives the dimensions of each argument of @main.
	InputShapes [][]int
	// MaxIterations bounds the sweeps over the module, after which the types are right
	// but may not be the most specific. Zero means 10.
	MaxIterations int
	// Always makes it run on a module without tf.versions too.
	Always bool
}

var _ = rewrite.RegisterWithOptions("make the types of TensorFlow's ops more specific", func(options *flag.FlagSet) rewrite.Pass {
	pass := &Inference{}
	options.IntVar(&pass.MaxIterations, "max-iterations", defaultIterations, "the most sweeps over the module")
	options.BoolVar(&pass.Always, "always", false, "also infer in a module without tf.versions")
	options.Func("input-shapes", "the shapes of @main's arguments, as in 1,4:?,2", func(text string) (err error) {
		pass.InputShapes, err = parseShapes(text)
		return err
	})
	return pass
})

const defaultIterations = 10

// Name implements [rewrite.Pass].
func (Inference) Name() string { return "tf-shape-inference" }

// Run implements [rewrite.Pass].
func (p Inference) Run(ctx context.Context, root ir.Op) error {
	return rewrite.NewPass(p.Name(), func(ctx context.Context, module *ir.ModuleOp) error {
		if versions, _ := module.Attr("tf.versions").(ir.DictAttr); versions.Get("producer") == nil && !p.Always {
			return nil
		}
		if len(p.InputShapes) > 0 {
			if err := shapeArguments(module, "main", p.InputShapes); err != nil {
				return err
			}
		}
		return infer(ctx, module, cmp.Or(p.MaxIterations, defaultIterations))
	}).Run(ctx, root)
}

func parseShapes(text string) (shapes [][]int, _ error) {
	if text == "" {
		return nil, nil
	}
	for shape := range strings.SplitSeq(text, ":") {
		var dims []int
		for _, word := range strings.FieldsFunc(shape, func(r rune) bool { return r == ',' }) {
			size, err := strconv.Atoi(strings.Replace(word, "?", "-1", 1))
			if err != nil {
				return nil, fmt.Errorf("%q is no size", word)
			}
			dims = append(dims, size)
		}
		shapes = append(shapes, dims)
	}
	return shapes, nil
}

func shapeArguments(module *ir.ModuleOp, name string, shapes [][]int) error {
	fn, ok := module.Func(name)
	if !ok || fn.Body.Entry() == nil || len(fn.Args()) != len(shapes) {
		return ir.Errorf(module, "there are %d input shapes, and no function @%s with as many arguments", len(shapes), name)
	}
	for i, arg := range fn.Args() {
		fits := arg.Type().IsTensor() && !slices.ContainsFunc(shapes[i], func(size int) bool { return size < ir.Dynamic })
		var t *ir.Type
		if fits {
			t, fits = ir.Meet(arg.Type(), arg.Type().WithDims(shapes[i]...))
		}
		if !fits {
			return ir.Errorf(fn, "argument %d, of type %v, cannot have the shape %v", i, arg.Type(), shapes[i])
		}
		arg.SetType(t)
	}
	return nil
}

// inference is the state of one run.
type inference struct {
	ctx      context.Context
	b        *builder.Builder
	values   map[*ir.Value]*ir.DenseAttr // of those that are known and are no constant's result
	elements map[*ir.Value][]int         // of the vectors that are partly known
	lowered  map[string][]*ir.Type       // what lowering has shown, by an op's signature
	changed  bool
}

func infer(ctx context.Context, module *ir.ModuleOp, sweeps int) error {
	in := &inference{
		ctx: ctx, b: builder.New(nil), changed: true,
		values: map[*ir.Value]*ir.DenseAttr{}, elements: map[*ir.Value][]int{}, lowered: map[string][]*ir.Type{},
	}
	steps := schedule(module)
	for ; sweeps > 0 && in.changed; sweeps-- {
		in.changed = false
		for _, s := range steps {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := cmp.Or(in.take(s), in.b.Err()); err != nil {
				return ir.Blame(s.op, err)
			}
		}
	}
	return nil
}

func (in *inference) take(s step) error {
	switch ir.LookAhead(s.op); {
	case s.op.Block() == nil: // a cast that has been removed
	case s.entering && s.callee != nil:
		in.enterFunction(s.op, s.callee)
	case s.entering:
		in.enterRegions(s.op)
	case s.callee != nil:
		in.leaveCall(s.op, s.callee.FuncOp)
	default:
		return in.results(s.op)
	}
	return nil
}
