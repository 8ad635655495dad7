package mhlo

import (
	"errors"
	"fmt"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// Collective is the form of an op in which groups of processes exchange values.
// [RunGrid] runs them.
type Collective struct {
	ir.Operation
	// ReplicaGroups is a dense matrix with the ids of a group in each row, short
	// rows ending in -1, or else an attribute that refers to a mesh. An empty
	// matrix is one group of all.
	ReplicaGroups ir.Attribute `ir:"replica_groups"`
	// Channel, if its handle is positive, makes partitions take part too.
	Channel ChannelHandle `ir:"channel_handle,optional"`
}

// noReplica fills the short rows of a matrix of groups.
const noReplica = -1

// Among returns the part of a collective's literal that names its groups of
// replicas. With none, all replicas are one group.
func Among(groups ...[]int) Collective {
	width := 0
	for _, group := range groups {
		width = max(width, len(group))
	}
	ids := intlist.Repeat(noReplica, len(groups)*width)
	for i, group := range groups {
		copy(ids[i*width:], group)
	}
	return Collective{ReplicaGroups: ir.Dense(tensor.FromInts(tensor.I64, ids, len(groups), width))}
}

// groupRule is what a collective asks of its groups, besides that they are disjoint.
type groupRule uint8

const (
	evenGroups    groupRule = iota // of one size, with every id up to the greatest
	unevenGroups                   // the same, of any sizes
	partialGroups                  // of one size
)

// checkGroups returns how many members the largest group has, or [ir.Dynamic] if
// only the run can tell. With global, the ids count devices.
func (c *Collective) checkGroups(rule groupRule, global bool) (int, error) {
	matrix, isDense := c.ReplicaGroups.(*ir.DenseAttr)
	switch {
	case c.ReplicaGroups == nil:
		return 0, errors.New("the replica groups are nil")
	case global && c.Channel.Handle < 1:
		return 0, fmt.Errorf("global device ids need a positive channel, not %d", c.Channel.Handle)
	case !isDense:
		return ir.Dynamic, nil
	}
	t := matrix.Type()
	switch {
	case t.Rank() != 2 || !t.DType().IsInteger():
		return 0, fmt.Errorf("the replica groups have type %v, want a matrix of ids", t)
	case t.Len() == 0 && global:
		return 0, errors.New("global device ids need replica groups")
	case t.Len() == 0:
		return ir.Dynamic, nil
	}
	if id, splat := matrix.Splat(); splat && t.Len() > 1 { // it may be of any size
		return 0, fmt.Errorf("replica id %d is negative or repeated", id.IntAt(0))
	}
	seen, greatest := map[int]bool{}, 0
	for _, id := range matrix.Tensor().Ints() {
		if id == noReplica && rule == unevenGroups {
			continue
		}
		if id < 0 || seen[id] {
			return 0, fmt.Errorf("replica id %d is negative or repeated", id)
		}
		seen[id], greatest = true, max(greatest, id)
	}
	if rule != partialGroups && greatest >= len(seen) {
		return 0, fmt.Errorf("the replica groups must hold every id from 0 to %d", greatest)
	}
	return t.Dim(1), nil
}

// inferred returns the size of a group for an op that is being built. One that has
// its result types is left to them, since partitions may join its replicas.
func (c *Collective) inferred(members int) int {
	if c.NumResults() > 0 {
		return ir.Dynamic
	}
	return members
}

// ReplicaIDOp yields the number of the replica that runs it.
type ReplicaIDOp struct {
	ir.Operation
	Result *ir.Value `ir:"result"`
}

var _ = ir.Define[ReplicaIDOp]("mhlo.replica_id").Syntax("#attrs : #type(result)")

// ReplicaID returns the number of this replica, as a ui32.
func ReplicaID(b *builder.Builder) *ir.Value { return builder.Create(b, &ReplicaIDOp{}).Result }

func (op *ReplicaIDOp) Infer() ([]*ir.Type, error) { return one(ir.Tensor(tensor.U32)) }

// Effects implements [ir.Effecter]. All processes share one plan, so the op must not fold.
func (op *ReplicaIDOp) Effects() ir.Effect { return ir.Reads }

func (op *ReplicaIDOp) Eval(env *ir.Env, _ []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return one(tensor.Scalar(uint32(processOf(env.Context()).Replica)))
}

// PartitionIDOp yields the number of the partition that runs it.
type PartitionIDOp struct {
	ir.Operation
	Result *ir.Value `ir:"result"`
}

var _ = ir.Define[PartitionIDOp]("mhlo.partition_id").Syntax("#attrs : #type(result)")

// PartitionID returns the number of this partition, as a ui32.
func PartitionID(b *builder.Builder) *ir.Value { return builder.Create(b, &PartitionIDOp{}).Result }

func (op *PartitionIDOp) Infer() ([]*ir.Type, error) { return one(ir.Tensor(tensor.U32)) }

// Effects implements [ir.Effecter]. All processes share one plan, so the op must not fold.
func (op *PartitionIDOp) Effects() ir.Effect { return ir.Reads }

func (op *PartitionIDOp) Eval(env *ir.Env, _ []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return one(tensor.Scalar(uint32(processOf(env.Context()).Partition)))
}
