package executor

import (
	"errors"
	"sync"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
)

// maxExpansions is for how many sets of operands an interpreted op stays lowered.
const maxExpansions = 128

// lateLowering evaluates an op that has no Eval method, by lowering it alone for the
// operands at hand. An expansion is what it lowers to, as a region that takes all the operands.
type lateLowering struct {
	op    ir.Op
	lower Interpreter

	mu          sync.Mutex
	general     *ir.Region            // for all the shapes met so far, unless needsShapes
	needsShapes bool                  // the op does not lower with dimensions unknown
	keys        keys                  // by value for the operands that its lowering has awaited
	special     map[string]*ir.Region // by the shapes, and those values
}

func newLateLowering(op ir.Op, lower Interpreter) *lateLowering {
	return &lateLowering{op: op, lower: lower, keys: make(keys, op.NumOperands()), special: map[string]*ir.Region{}}
}

// eval may return its results in the list of operands.
func (l *lateLowering) eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if out := l.lower.Shortcut(env, l.op, in); out != nil && l.op.ResultAt(0).Type().Admits(out) {
		return append(in[:0], out), nil
	}
	expansion, err := l.expansionFor(env, in)
	if err != nil {
		return nil, err
	}
	return env.Run(expansion, in...)
}

func (l *lateLowering) expansionFor(env *ir.Env, in []*tensor.Tensor) (*ir.Region, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.needsShapes {
		if l.generalize(env, in) {
			return l.general, nil
		}
		l.needsShapes = true
	}
	var room [64]byte
	for {
		key := l.keys.append(room[:0], in)
		if known, ok := l.special[string(key)]; ok {
			return known, nil
		}
		before := slices.Clone(l.keys)
		expansion, err := l.expand(env, in, l.typesOf(in))
		settled := slices.Equal(before, l.keys)
		if !settled || len(l.special) >= maxExpansions {
			clear(l.special)
		}
		if err == nil {
			l.special[string(key)] = expansion
		}
		if settled {
			return expansion, err
		}
	}
}

// generalize tries to make the general expansion fit in too, by leaving open the
// dimensions that have varied.
func (l *lateLowering) generalize(env *ir.Env, in []*tensor.Tensor) bool {
	admits := func(arg *ir.Value, t *tensor.Tensor) bool { return arg.Type().Admits(t) }
	if l.general != nil && slices.EqualFunc(l.general.Entry().Args(), in, admits) {
		return true
	}
	types := l.typesOf(in)
	for i := 0; l.general != nil && i < len(types); i++ {
		types[i], _ = ir.Join(types[i], l.general.Entry().Args()[i].Type())
	}
	var err error
	l.general, err = l.expand(env, in, types)
	return err == nil
}

func (l *lateLowering) typesOf(in []*tensor.Tensor) []*ir.Type {
	types := make([]*ir.Type, len(in))
	for i, t := range in {
		types[i] = l.op.OperandAt(i).Type().WithDims(t.Shape()...)
	}
	return types
}

// expand lowers the op for operands of the types. If that fails for want of some
// operands' values, it notes that in keys.
func (l *lateLowering) expand(env *ir.Env, in []*tensor.Tensor, types []*ir.Type) (*ir.Region, error) {
	fn, err := l.isolate(in, types)
	if err != nil {
		return nil, err
	}
	if err := l.lower.LowerPlain(env.Context(), fn); err != nil {
		if left, ok := errors.AsType[*rewrite.ConversionError](err); ok {
			l.noteAwaited(fn, left)
		}
		return nil, err
	}
	return fn.Body, nil
}

// isolate returns a function that is just the op.
func (l *lateLowering) isolate(in []*tensor.Tensor, types []*ir.Type) (*ir.FuncOp, error) {
	b := builder.NewFunc("expansion")
	b.SetLoc(l.op.Loc())
	var copies ir.Mapping
	for i, t := range types {
		arg := b.Arg(t)
		value, constant := ir.DenseValue(l.op.OperandAt(i))
		if l.keys[i] == byValue {
			value, constant = ir.Dense(in[i].Clone()), true
		}
		if constant {
			arg = builder.Create(b, &mhlo.ConstantOp{Value: value}, t).Result
		}
		copies.Set(l.op.OperandAt(i), arg)
	}
	twin := ir.Clone(l.op, &copies)
	b.Insert(twin)
	return b.Finish(twin.AllResults()...)
}

func (l *lateLowering) noteAwaited(fn *ir.FuncOp, left *rewrite.ConversionError) {
	for _, kind := range left.Kinds {
		for _, illegal := range kind.Ops {
			for _, v := range illegal.Awaited {
				if i := slices.Index(fn.Args(), v); i >= 0 {
					l.keys[i] = byValue
				}
			}
		}
	}
}
