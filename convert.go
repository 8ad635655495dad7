package tfir

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/mhlo/chlo"
	"github.com/tfir/tfir/mhlo/jax"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/legalize"
	"github.com/tfir/tfir/tf/load"
)

// Dialect is a set of ops that [Source.Convert] can express a model in.
type Dialect string

// The values of [Dialect].
const (
	// TF is TensorFlow's ops, as they were imported.
	TF Dialect = "tf"
	// MHLO has XLA's semantics: an index that TensorFlow would refuse is clamped, and
	// assertions are dropped.
	MHLO Dialect = "mhlo"
	// StableHLO is MHLO in the form that XLA and other compilers take.
	StableHLO Dialect = "stablehlo"
	// Fused is what [executor.Program.Fused] shows: the ops as they run on this machine,
	// grouped into kernels. It needs the shapes of all inputs.
	Fused Dialect = "fused"
	// AsLoaded is whichever ops the model has.
	AsLoaded Dialect = ""
)

// convertFoldLimit folds arithmetic on shapes, and spells out no broadcast.
const convertFoldLimit = 64

// checkRemovals drop what would stop TensorFlow, as XLA does: it has no way to fail.
var checkRemovals = []rewrite.Pattern{
	legalize.DropChecks(),
	rewrite.For("drop-assert", func(op *tf.AssertOp, rw *rewrite.Rewriter) error { return rw.Erase(op) }),
}

// Convert returns the named signature or, for "", the default one as a module of its
// own, for [ir.Print]. Its @main takes the signature's inputs and returns its outputs,
// in their order.
//
// The inputs that shapes names get those shapes. Most TensorFlow models need all of
// them to leave their own dialect.
func (s *Source) Convert(ctx context.Context, signature string, to Dialect, shapes map[string]tensor.Shape) (_ *ir.ModuleOp, err error) {
	defer blameModel(&err)
	defer fault.Recover(&err, "the conversion")
	if !slices.Contains([]Dialect{TF, MHLO, StableHLO, Fused, AsLoaded}, to) {
		return nil, fault.Errorf(ErrBadInput, "there is no dialect %q to convert to", to)
	}
	e, fn, err := s.lookup(signature)
	if err != nil {
		return nil, err
	}
	module, main, err := s.extract(fn)
	if err != nil {
		return nil, err
	}
	fixed, err := fixShapes(main, e.Inputs, shapes)
	if err != nil {
		return nil, fault.Mark(ErrBadInput, err)
	}
	hasTF := holds(module, "tf")
	switch {
	case to == TF && !hasTF && holds(module, "mhlo"):
		return nil, fault.Errorf(ErrUnsupported, "signature %q is StableHLO or MHLO, which cannot be converted to TensorFlow's ops", e.Name)
	case to == TF, to == AsLoaded:
		return module, ir.Verify(module)
	case to == Fused:
		return s.fused(ctx, e, main)
	}
	// Another compiler may know the targets of custom calls.
	ops := slices.DeleteFunc(s.censusOf(fn).Unsupported, func(op legalize.UnsupportedOp) bool {
		return strings.HasPrefix(op.Name, customCallPrefix)
	})
	if hasTF && len(ops) > 0 {
		return nil, &UnsupportedError{e.Name, ops}
	}

	// A program that needs no lowering stays as it is, with every sharding on its ops.
	var passes rewrite.Pipeline
	if hasTF {
		passes = append(passes, legalize.ForExecution())
	}
	if hasTF || fixed || holds(module, "chlo") {
		patterns := slices.Concat(rewrite.Canonicalizations(), chlo.Lowerings(), jax.Specializations(), checkRemovals)
		simplify := rewrite.Greedy{Patterns: patterns, FoldLimit: convertFoldLimit}
		passes = append(passes, rewrite.Inliner{IgnoreMarks: true}, rewrite.NewPass("simplify", simplify.Run), rewrite.CSE(), rewrite.SymbolDCE())
	}
	if hasTF {
		noTF := rewrite.Conversion{Legal: func(op ir.Op) bool { return op.Info().Dialect() != "tf" }, FoldLimit: convertFoldLimit}
		passes = append(passes, noTF.Pass("convert"))
	}
	if module.Spelling = ir.OwnNames; to == StableHLO {
		passes = append(passes, mhlo.ExportStableHLO())
	}
	if err = passes.Run(ctx, module); err == nil {
		err = ir.Verify(module)
	}
	if err == nil {
		return module, nil
	}
	if i := slices.IndexFunc(main.Args(), isDynamic); i >= 0 {
		err = fmt.Errorf("%w\nit may help to give the shape of input %q, which is %v", err, e.Inputs[i].Name, e.Inputs[i])
	} else if names := inexpressible(module); len(names) > 0 && errors.As(err, new(*rewrite.ConversionError)) {
		err = fmt.Errorf("signature %q cannot be converted, as MHLO has nothing for %s\n%w", e.Name, strings.Join(names, ", "), err)
	}
	return nil, err
}

func isDynamic(v *ir.Value) bool { return v.Type().IsTensor() && !v.Type().Static() }

func (s *Source) fused(ctx context.Context, e *entry, main *ir.FuncOp) (*ir.ModuleOp, error) {
	if ops := s.censusOf(main).Unsupported; len(ops) > 0 {
		return nil, &UnsupportedError{e.Name, ops}
	}
	if i := slices.IndexFunc(main.Args(), isDynamic); i >= 0 {
		return nil, fault.Errorf(ErrBadInput, "kernels are made for shapes, so give that of input %q, which is %v", e.Inputs[i].Name, e.Inputs[i])
	}
	model, err := s.compile(main, e.Signature)
	if err != nil {
		return nil, err
	}
	fn, err := model.program.Fused(ctx, main.Type.Inputs()...)
	if err != nil {
		return nil, err
	}
	module, _ := ir.Enclosing[*ir.ModuleOp](fn)
	return module, nil
}

// inexpressible returns the names of the tf ops in a module that have no lowering. The
// ops that use their results are left for want of shapes, which hides the cause.
func inexpressible(module *ir.ModuleOp) (names []string) {
	for op := range ir.Walk(module) {
		_, dropped := op.(*tf.AssertOp)
		if _, evaluated := op.(ir.Evaluator); evaluated && !dropped && op.Info().Dialect() == "tf" {
			names = append(names, op.OpName())
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// extract returns a copy of the module that has only fn, as @main, and what it needs.
func (s *Source) extract(fn *ir.FuncOp) (module *ir.ModuleOp, main *ir.FuncOp, err error) {
	from := s.module
	module = ir.NewModule()
	module.Name, module.Spelling = from.Name, from.Spelling
	module.SetExtraAttrs(from.ExtraAttrs())
	for op := range from.Top().Ops() {
		if _, isFunc := op.(*ir.FuncOp); !isFunc {
			module.Top().Append(ir.Clone(op, nil))
		}
	}
	for _, reached := range s.reachable(fn) {
		twin := ir.Clone(reached, nil)
		switch {
		case reached == fn:
			main, twin.Name, twin.Visibility = twin, "main", "public"
		case twin.Name == s.initializer:
			twin.Name = load.InitializerName
		case twin.Name == "main":
			return nil, nil, fmt.Errorf("@%s cannot become @main, as it calls a function of that name", fn.Name)
		default:
			twin.Visibility = "private"
		}
		module.Top().Append(twin)
	}
	return module, main, nil
}

// fixShapes gives fn's arguments the shapes, and reports whether that changed any.
func fixShapes(fn *ir.FuncOp, inputs []TensorSpec, shapes map[string]tensor.Shape) (changed bool, err error) {
	for _, name := range slices.Sorted(maps.Keys(shapes)) {
		i := slices.IndexFunc(inputs, func(spec TensorSpec) bool { return spec.Name == name })
		if i < 0 {
			return false, &MismatchError{name, fmt.Sprintf("there is no input %q; the inputs are %s", name, describe(inputs))}
		}
		arg := fn.Args()[i]
		t := arg.Type().WithDims(shapes[name]...)
		if shapes[name].Check() != nil || !ir.Compatible(t, arg.Type()) {
			return false, &MismatchError{name, fmt.Sprintf("input %q has shape %v; want %v", name, shapes[name], inputs[i])}
		}
		changed = changed || t != arg.Type()
		arg.SetType(t)
	}
	fn.Type = ir.Function(ir.TypesOf(fn.Args()), fn.Type.Results())
	return changed, nil
}

func holds(root ir.Op, dialect string) bool {
	for op := range ir.Walk(root) {
		if op.Info().Dialect() == dialect {
			return true
		}
	}
	return false
}
