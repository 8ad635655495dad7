package passes

import (
	"fmt"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/ordered"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

var _ = rewrite.Register(StackOpsDecomposition(), "replace stacks by variables")

// StackOpsDecomposition returns the pass "tf-stack-ops-decomposition". It replaces a stack
// by two [tf.MlirLocalVarOp] variables: a buffer, whose handle goes where the stack's did,
// and a size, whose handle is passed after all other values. Functions are changed as by
// [TensorListOpsDecomposition]. It fails unless each stack has a constant capacity and
// items of a static shape. As in XLA, nothing checks for a full or an empty stack.
func StackOpsDecomposition() rewrite.Pass {
	return rewrite.NewPass("tf-stack-ops-decomposition", decomposition[*stacks]{
		suffix:  "_stack_decomposed",
		removes: func(op ir.Op) bool { return is[*tf.StackV2Op](op) || usesStack(op) },
		makes:   is[*tf.StackV2Op],
		plan: func(t *tracer, handle *ir.Value) (*stacks, *web, error) {
			s := &stacks{web: t.trace(handle, func(ir.Op) []*ir.Value { return nil })}
			return s, s.web, s.fit()
		},
		apply: decomposeStacks,
	}.run)
}

func usesStack(op ir.Op) bool {
	return is[*tf.StackPushV2Op](op) || is[*tf.StackPopV2Op](op) || is[*tf.StackCloseV2Op](op)
}

// stacks are those of one web, which get buffers of one type.
type stacks struct {
	*web
	layout
}

func (s *stacks) fit() error {
	for _, v := range s.origins {
		maker, ok := v.Def().(*tf.StackV2Op)
		if !ok {
			return errOrigin
		}
		n := capacityOf(maker)
		if n < 0 {
			return errCapacity
		}
		if s.capacity = max(s.capacity, n, 1); !s.admit(ir.UnrankedOf(maker.ElemType)) {
			return errItemShape
		}
	}
	for _, use := range s.users {
		op := use.User()
		if !usesStack(op) || use.Index() != 0 {
			return fmt.Errorf("the stack is handed to %s", op.OpName())
		}
		if push, ok := op.(*tf.StackPushV2Op); ok && !s.admit(push.Elem.Type()) {
			return errItemShape
		}
	}
	return s.check(maxBuffer)
}

func decomposeStacks(rw *rewrite.Rewriter, all []*stacks) error {
	b, sizes := rw.Builder, &ordered.Map[*ir.Value, *ir.Value]{}
	webs := make([]*web, len(all))
	for i, s := range all {
		webs[i] = s.web
		s.retype(rw, handleTo(s.buffer()))
	}
	p := passageOf(webs)
	for _, s := range all {
		for _, stack := range s.origins {
			at(b, stack.Def())
			buffer := localVariable(b, s.zeros(b))
			p.members.Add(buffer)
			sizes.Set(buffer, localVariable(b, scalar(b, 0)))
			if err := rw.Replace(stack.Def(), buffer); err != nil {
				return err
			}
		}
	}
	if err := p.accompany(rw, handleTo(ir.Tensor(tensor.I32)), sizes, sizes.Get); err != nil {
		return err
	}
	for _, s := range all {
		for _, use := range s.users {
			at(b, use.User())
			if err := rw.Replace(use.User(), s.onVariables(b, use.User(), sizes.Get(use.Value()))...); err != nil {
				return err
			}
		}
	}
	return nil
}

// onVariables returns op's results, now that its handle is that of a buffer.
func (s *stacks) onVariables(b *builder.Builder, op ir.Op, size *ir.Value) []*ir.Value {
	if is[*tf.StackCloseV2Op](op) {
		return nil
	}
	handle := op.OperandAt(0)
	buffer, n := readVariable(b, handle, s.buffer()), readVariable(b, size, ir.Tensor(tensor.I32))
	if push, ok := op.(*tf.StackPushV2Op); ok {
		assignVariable(b, handle, s.set(b, buffer, n, push.Elem))
		assignVariable(b, size, add(b, n, 1))
		return []*ir.Value{push.Elem}
	}
	last := add(b, n, -1)
	assignVariable(b, size, last)
	return []*ir.Value{s.get(b, buffer, last)}
}

func handleTo(t *ir.Type) *ir.Type { return ir.TensorOf(tf.Resource(t)) }

func localVariable(b *builder.Builder, initial *ir.Value) *ir.Value {
	handle := builder.Create(b, &tf.MlirLocalVarOp{}, handleTo(initial.Type())).Resource
	assignVariable(b, handle, initial)
	return handle
}
