package legalize

import (
	"errors"
	"fmt"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/internal/sharding"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tf"
)

// A border is an op, of tf or as a custom call, that leads into or out of a part of a
// program that is written for one shard.
type border struct {
	ir.Op
	sharding.Sharding
	enters bool
	full   *ir.Type
}

// borderOf returns nil for any other op.
func borderOf(op ir.Op) (*border, error) {
	switch op := op.(type) {
	case *tf.XlaSpmdFullToShardShapeOp:
		return newBorder(op, true, op.Input.Type(), op.Sharding, op.Dim)
	case *tf.XlaSpmdShardToFullShapeOp:
		return newBorder(op, false, op.FullShape.Of(op.Input.Type().Elem()), op.Sharding, op.Dim)
	case *mhlo.CustomCallOp:
		switch {
		case len(op.Inputs) != 1 || len(op.Results) != 1:
		case op.Target == fullToShardTarget:
			return newBorder(op, true, op.Inputs[0].Type(), shardingOf(op.Inputs[0].Def()), -1)
		case op.Target == shardToFullTarget:
			return newBorder(op, false, op.Results[0].Type(), shardingOf(op), -1)
		}
	}
	return nil, nil
}

func newBorder(op ir.Op, enters bool, full *ir.Type, text string, dim int) (*border, error) {
	division, err := sharding.Parse(text)
	switch {
	case err != nil:
		return nil, ir.Blame(op, err)
	case division.Shards() == 1:
	case dim >= 0:
		return nil, ir.Blame(op, errPartlyManual)
	case !full.IsTensor() || full.Ranked() && full.Rank() != len(division.Tiles):
		return nil, ir.Blame(op, fmt.Errorf("%v cannot be divided into %v shards", full, division.Tiles))
	}
	return &border{op, division, enters, full}, nil
}

var errPartlyManual = errors.New("dim must be -1: only all dimensions at once can be sharded by hand")

// shardingOf returns the sharding of an MHLO op, which may be nil, or else "".
func shardingOf(op ir.Op) string {
	if op == nil {
		return ""
	}
	attr, _ := op.Attr(sharding.Attr).(ir.StringAttr)
	return string(attr)
}

// paddings returns what each dimension lacks to divide evenly, as far as it is known.
func (e *border) paddings() []int {
	paddings := make([]int, len(e.Tiles))
	for i, n := range e.Tiles {
		if e.full.Ranked() && e.full.Dim(i) != ir.Dynamic {
			paddings[i] = ceilDiv(e.full.Dim(i), n)*n - e.full.Dim(i)
		}
	}
	return paddings
}

// split returns each core's shard of the operand.
func (e *border) split(b *builder.Builder, cores int) []*ir.Value {
	shards := e.AllOperands()
	if e.Shards() > 1 {
		types := intlist.Pick(ir.TypesOf(e.AllResults()), make([]int, e.Shards()))
		shards = builder.Create(b, &tf.XlaSplitNDOp{Input: shards[0], NumSplits: e.Tiles, Paddings: e.paddings()}, types...).Outputs
	}
	held := make([]*ir.Value, cores)
	for core := 0; core < cores && b.Err() == nil; core++ {
		held[core] = shards[e.ShardOf(core)]
	}
	return held
}

// join returns the whole tensor, given each core's shard.
func (e *border) join(b *builder.Builder, held func(core int) *ir.Value) *ir.Value {
	shards := make([]*ir.Value, e.Shards())
	for i := range shards {
		shards[i] = held(e.Holder(i))
	}
	if len(shards) == 1 {
		return shards[0]
	}
	return builder.Create(b, &tf.XlaConcatNDOp{Inputs: shards, NumConcats: e.Tiles, Paddings: e.paddings()}, e.ResultAt(0).Type()).Output
}
