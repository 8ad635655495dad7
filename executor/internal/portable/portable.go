// Package portable prepares the ops that get no native code, so that they run as kernels
// do: on several cores, in planned memory, and without storing broadcasts.
//
// It replaces them by [Op]s, whose routines are the loops of the ops' own Eval methods.
// What it leaves, such as sorts and anything of unknown shape, is evaluated.
package portable

import (
	"slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/internal/piecewise"
	"github.com/tfir/tfir/internal/preempt"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// Op stands for the ops that a routine computes.
type Op struct {
	ir.Operation
	Operands []*ir.Value
	Result   *ir.Value `ir:"result"`
	routine  kernel.Routine
	main     ir.Op
}

// It is not pure, or routines with the same operands would pass for equal.
var _ = ir.Define[Op]("executor.portable", ir.ExplicitTypes)

// Routine returns what computes the result from the operands.
func (op *Op) Routine() kernel.Routine { return op.routine }

// Main returns the op whose result this one has taken over.
func (op *Op) Main() ir.Op { return op.main }

// Updates reports whether the result may take the memory of the first operand, if no other shares it.
func (op *Op) Updates() bool {
	switch op.main.(type) {
	case *mhlo.DynamicUpdateSliceOp, *mhlo.ScatterOp:
		return op.Operands[0].Type() == op.Result.Type()
	}
	return false
}

// Lower replaces the ops of a block that have routines, but for those that are native. It asks
// mayKeep before it makes tables or copies of constants, and does without them if it may not.
func Lower(block *ir.Block, native func(ir.Op) bool, mayKeep func(size int64) bool) error {
	l := lowering{b: builder.New(nil), native: native, mayKeep: mayKeep, reforms: map[reform]*ir.Value{}}
	for _, op := range piecewise.Collect(block.Ops()) {
		if preempt.Point(); l.wants(op) {
			l.b.SetBefore(op)
			l.b.SetLoc(op.Loc())
			l.lower(op)
		}
	}
	l.lowerFormulas(block)
	return l.b.Err()
}

// IsAlias reports whether op's result is its operand's elements as they lie.
func IsAlias(op ir.Op) bool {
	switch op.(type) {
	case *mhlo.ReshapeOp, *reinterpretOp:
		return hasPlainValues(op)
	}
	return false
}

type lowering struct {
	b       *builder.Builder
	native  func(ir.Op) bool
	mayKeep func(size int64) bool
	reforms map[reform]*ir.Value
}

// wants reports whether op is not native, and has one result and only values that routines take.
func (l lowering) wants(op ir.Op) bool { return hasPlainValues(op) && !l.native(op) }

func hasPlainValues(op ir.Op) bool {
	return op.NumResults() == 1 && isPlain(op.ResultAt(0)) &&
		!slices.ContainsFunc(op.AllOperands(), func(v *ir.Value) bool { return !isPlain(v) })
}

// isPlain reports whether v has a static shape and some elements, which are just bytes.
func isPlain(v *ir.Value) bool { return v.Type().Len() > 0 && v.Type().DType().IsPlain() }

func (l lowering) lower(op ir.Op) {
	switch op := op.(type) {
	case *mhlo.FFTOp:
		l.lowerFFT(op)
	case *mhlo.GatherOp:
		l.lowerGather(op)
	case *mhlo.ScatterOp:
		l.lowerScatter(op)
	case *mhlo.PadOp:
		l.substitute(op, kernel.Padding(op.Result.Type().DType(), dimsOf(op.Operand), op.Low, op.Interior, dimsOf(op.Result)), op.AllOperands()...)
	default:
		if plan, ok := planOf(op); ok {
			l.apply(plan, op)
		} else if routine, ok := patchRoutine(op); ok {
			l.substitute(op, routine, op.AllOperands()...)
		}
	}
}

// substitute puts a routine in the place of op.
func (l lowering) substitute(op ir.Op, routine kernel.Routine, operands ...*ir.Value) {
	replace(op, l.create(op, routine, op.ResultAt(0).Type(), operands))
}

func (l lowering) lowerFFT(op *mhlo.FFTOp) {
	f, x := kernel.Fourier{Length: op.Length, Inverse: op.Type.IsInverse(), Real: op.Type.IsReal()}, op.Operand
	if !l.mayKeep(f.Workspace(x.Type().Len())) {
		return
	}
	for _, s := range f.Stages(x.Type().DType(), dimsOf(x)) {
		x = l.create(op, s.Routine, ir.Tensor(s.DType, s.Dims...), []*ir.Value{x})
	}
	replace(op, x)
}

// patchRoutine returns the routine of a dynamic slice or update.
func patchRoutine(op ir.Op) (kernel.Routine, bool) {
	patch := func(array, part *ir.Value, starts []*ir.Value) (kernel.Patch, bool) {
		p := kernel.Patch{DType: array.Type().DType(), Array: dimsOf(array), Dims: dimsOf(part)}
		if len(starts) > 0 {
			p.Starts = starts[0].Type().DType()
		}
		return p, p.Starts == tensor.I32 || p.Starts == tensor.I64
	}
	switch op := op.(type) {
	case *mhlo.DynamicSliceOp:
		p, ok := patch(op.Operand, op.Result, op.StartIndices)
		return p.Read(), ok
	case *mhlo.DynamicUpdateSliceOp:
		p, ok := patch(op.Operand, op.Update, op.StartIndices)
		return p.Write(), ok
	}
	return kernel.Routine{}, false
}

func (l lowering) create(main ir.Op, routine kernel.Routine, result *ir.Type, operands []*ir.Value) *ir.Value {
	return builder.Create(l.b, &Op{Operands: operands, routine: routine, main: main}, result).Result
}

func replace(op ir.Op, v *ir.Value) {
	op.ResultAt(0).ReplaceAllUsesWith(v)
	ir.Erase(op)
}

func dimsOf(v *ir.Value) []int { return v.Type().Dims() }
