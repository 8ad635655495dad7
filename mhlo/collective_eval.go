package mhlo

import (
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/fabric"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// exchange is a collective for one operand: it returns each member's result, given
// operand i of each. A result must not share memory with an operand.
type exchange func(i int, operands []*tensor.Tensor) ([]*tensor.Tensor, error)

// onEach returns the collective that applies f to the first n operands.
func (f exchange) onEach(n int) fabric.Combine {
	return func(parts []fabric.Values) ([]fabric.Values, error) {
		results := make([]fabric.Values, len(parts))
		for i := range n {
			shares, err := f(i, mapped(parts, func(part fabric.Values) *tensor.Tensor { return part[i] }))
			if err != nil {
				return nil, err
			}
			for member, share := range shares {
				results[member] = append(results[member], share)
			}
		}
		return results, nil
	}
}

func toAll(x *tensor.Tensor, members []*tensor.Tensor) []*tensor.Tensor {
	return mapped(members, func(*tensor.Tensor) *tensor.Tensor { return x })
}

func zerosLike(x *tensor.Tensor) *tensor.Tensor { return tensor.Zeros(x.DType(), x.Shape()...) }

// combineAll returns the operands combined by body, in the order of the group.
func combineAll(env *ir.Env, body *ir.Region, operands []*tensor.Tensor) (*tensor.Tensor, error) {
	if err := checkRunnable(body.ParentOp()); err != nil {
		return nil, err
	}
	combine, dtype := lanes(env, body), body.Entry().Args()[0].Type().DType()
	total := kernel.Convert(operands[0], dtype)
	for _, x := range operands[1:] {
		out, err := combine(total, kernel.Convert(x, dtype))
		if err != nil {
			return nil, err
		}
		total = out[0]
	}
	return total.Clone(), nil
}

// split cuts x into n equal parts along an axis.
func split(x *tensor.Tensor, axis, n int) ([]*tensor.Tensor, error) {
	dims, starts := slices.Clone(x.Shape()), make([]int, x.Rank())
	if dims[axis]%n != 0 {
		return nil, fmt.Errorf("dimension %d of %v does not divide among %d processes", axis, ir.TypeOf(x), n)
	}
	dims[axis] /= n
	parts := make([]*tensor.Tensor, n)
	for i := range parts {
		starts[axis] = i * dims[axis]
		parts[i] = kernel.Slice(x, starts, intlist.Repeat(1, x.Rank()), dims)
	}
	return parts, nil
}

// concatenated is a concatenation that never shares the memory of its one part.
func concatenated(parts []*tensor.Tensor, axis int) *tensor.Tensor {
	if len(parts) == 1 {
		return parts[0].Clone()
	}
	return kernel.Concatenate(parts, axis)
}

func (op *AllReduceOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	reduce := exchange(func(_ int, operands []*tensor.Tensor) ([]*tensor.Tensor, error) {
		total, err := combineAll(env, op.Body, operands)
		return toAll(total, operands), err
	})
	return op.meet(env, op, op.Channel.globalMode(op.UseGlobalDeviceIDs), in, nil, reduce.onEach(len(in)))
}

func (op *CrossReplicaSumOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	sum := exchange(func(_ int, operands []*tensor.Tensor) ([]*tensor.Tensor, error) {
		total := operands[0].Clone()
		for _, x := range operands[1:] {
			total = kernel.Binary(kernel.Add, total, x)
		}
		return toAll(total, operands), checkRunnable(op)
	})
	return op.meet(env, op, crossReplica, in, nil, sum.onEach(1))
}

func (op *AllGatherOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	gather := exchange(func(_ int, operands []*tensor.Tensor) ([]*tensor.Tensor, error) {
		return toAll(concatenated(operands, op.Dimension), operands), nil
	})
	return op.meet(env, op, op.Channel.globalMode(op.UseGlobalDeviceIDs), in, nil, gather.onEach(len(in)))
}

func (op *ReduceScatterOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	scatter := exchange(func(_ int, operands []*tensor.Tensor) ([]*tensor.Tensor, error) {
		total, err := combineAll(env, op.Body, operands)
		if err != nil {
			return nil, err
		}
		return split(total, op.Dimension, len(operands))
	})
	return op.meet(env, op, op.Channel.globalMode(op.UseGlobalDeviceIDs), in, nil, scatter.onEach(1))
}

func (op *AllToAllOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if op.SplitCount == 0 {
		return op.meet(env, op, op.Channel.mode(), in, nil, func(parts []fabric.Values) ([]fabric.Values, error) {
			if len(in) != len(parts) {
				return nil, fmt.Errorf("there are %d operands for a group of %d", len(in), len(parts))
			}
			return transposed(parts, (*tensor.Tensor).Clone), nil
		})
	}
	deal := exchange(func(_ int, operands []*tensor.Tensor) (_ []*tensor.Tensor, err error) {
		if op.SplitCount != len(operands) {
			return nil, fmt.Errorf("the split count is %d for a group of %d", op.SplitCount, len(operands))
		}
		pieces := make([]fabric.Values, len(operands))
		for i, x := range operands {
			if pieces[i], err = split(x, op.SplitDimension, op.SplitCount); err != nil {
				return nil, err
			}
		}
		received := transposed(pieces, func(x *tensor.Tensor) *tensor.Tensor { return x })
		return mapped(received, func(parts fabric.Values) *tensor.Tensor { return concatenated(parts, op.ConcatDimension) }), nil
	})
	return op.meet(env, op, op.Channel.mode(), in, nil, deal.onEach(len(in)))
}

// transposed returns the square whose entry (i, j) is f of entry (j, i).
func transposed(square []fabric.Values, f func(*tensor.Tensor) *tensor.Tensor) []fabric.Values {
	out := make([]fabric.Values, len(square))
	for i := range out {
		out[i] = mapped(square, func(row fabric.Values) *tensor.Tensor { return f(row[i]) })
	}
	return out
}

// rootOf returns the place in its group of the root for operand i.
func rootOf(dynamic bool, in []*tensor.Tensor, i, members int) (int, error) {
	if !dynamic {
		return 0, nil
	}
	root := int(in[len(in)-1].IntAt(i))
	if root < 0 || root >= members {
		return 0, fmt.Errorf("root %d is not in a group of %d", root, members)
	}
	return root, nil
}

func (op *CollectiveBroadcastOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	broadcast := exchange(func(i int, operands []*tensor.Tensor) ([]*tensor.Tensor, error) {
		root, err := rootOf(op.HasDynamicRoot, in, i, len(operands))
		return toAll(operands[root].Clone(), operands), err
	})
	zeros := func() fabric.Values { return mapped(in[:len(op.Results)], zerosLike) }
	return op.meet(env, op, op.Channel.mode(), in, zeros, broadcast.onEach(len(op.Results)))
}

func (op *CollectiveReduceOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	reduce := exchange(func(i int, operands []*tensor.Tensor) ([]*tensor.Tensor, error) {
		root, err := rootOf(op.HasDynamicRoot, in, i, len(operands))
		if err != nil {
			return nil, err
		}
		total, err := combineAll(env, op.Body, operands)
		if err != nil {
			return nil, err
		}
		results := toAll(zerosLike(total), operands)
		results[root] = total
		return results, nil
	})
	return op.meet(env, op, op.Channel.globalMode(op.UseGlobalDeviceIDs), in, nil, reduce.onEach(len(op.Results)))
}

func (op *CollectivePermuteOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	p := processOf(env.Context())
	to, isSource, err := p.route(op.OpName(), op.Channel, op.SourceTargetPairs, 0)
	switch {
	case err != nil:
		return nil, err
	case isSource && to.To == p.ID:
		return in, nil
	case isSource:
		if err := p.member.Send(env, to, fabric.Values{in[0].Clone()}); err != nil {
			return nil, err
		}
	}
	if from, isTarget, _ := p.route(op.OpName(), op.Channel, op.SourceTargetPairs, 1); isTarget {
		return p.member.Receive(env.Context(), placeOf(op), from)
	}
	return one(zerosLike(in[0]))
}
