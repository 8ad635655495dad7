package legalize

import (
	"fmt"
	"strings"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/internal/sharding"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

var shardingRules = []rule{
	lower(ranked, func(op *tf.XlaShardingOp, rw *rewrite.Rewriter) error {
		attr := shardingAttr(op.Sharding)
		if older := op.ExtraAttrs().Get("_XlaSharding"); older != nil && op.Sharding == "" {
			attr.Value = older
		}
		return rw.Replace(op, shardingCall(rw.Builder, "Sharding", op.Input, op.Input.Type(), attr, op.UnspecifiedDims))
	}),
	lower(static, func(op *tf.XlaSpmdFullToShardShapeOp, rw *rewrite.Rewriter) error {
		shard, err := shardOf(op.Input.Type(), &op.ManualSharding)
		if err != nil {
			return err
		}
		return reshard(op, rw, &op.ManualSharding, shard)
	}),
	lower(static, func(op *tf.XlaSpmdShardToFullShapeOp, rw *rewrite.Rewriter) error {
		full := op.FullShape.Of(op.Input.Type().Elem())
		if !full.Static() {
			return fmt.Errorf("the full shape of %v must be known", full)
		}
		if shard, err := shardOf(full, &op.ManualSharding); err != nil {
			return err
		} else if shard != op.Input.Type() {
			return fmt.Errorf("a shard of %v is %v, but the input is %v", full, shard, op.Input.Type())
		}
		return reshard(op, rw, &op.ManualSharding, full)
	}),
	lower(static, splitND),
	lower(static, concatND),
}

// The targets of the custom calls around a part of a program that is written for one shard.
const (
	fullToShardTarget = "SPMDFullToShardShape"
	shardToFullTarget = "SPMDShardToFullShape"
)

func shardingAttr(serialized string) ir.NamedAttr {
	return ir.NamedAttr{Name: sharding.Attr, Value: ir.StringAttr(serialized)}
}

// shardingCall returns one of the custom calls that XLA's partitioner reads.
func shardingCall(b *builder.Builder, target string, x *ir.Value, result *ir.Type, attr ir.NamedAttr, unspecified []int) *ir.Value {
	call := &mhlo.CustomCallOp{Inputs: []*ir.Value{x}, Target: target, APIVersion: 1}
	if len(unspecified) > 0 {
		call.BackendConfig = ir.StringAttr("unspecified_dims=" + strings.ReplaceAll(fmt.Sprint(unspecified), " ", ","))
	}
	if builder.Create(b, call, result); b.Err() != nil {
		return nil
	}
	call.SetExtraAttrs([]ir.NamedAttr{attr})
	return call.Results[0]
}

// shardOf returns the type of one device's part of a tensor.
func shardOf(full *ir.Type, m *tf.ManualSharding) (*ir.Type, error) {
	division, err := sharding.Parse(m.Sharding)
	if err != nil {
		return nil, err
	}
	tiles, dims := division.Tiles, slices.Clone(full.Dims())
	switch {
	case len(tiles) == 0:
		return full, nil
	case len(tiles) != len(dims):
		return nil, fmt.Errorf("%v cannot be divided into %v shards", full, tiles)
	case m.Dim >= 0:
		return nil, errPartlyManual
	}
	for i := range dims {
		dims[i] = ceilDiv(dims[i], tiles[i])
	}
	return full.WithDims(dims...), nil
}

// reshard crosses into or out of the part of a program that is written for one shard.
func reshard(op ir.Op, rw *rewrite.Rewriter, m *tf.ManualSharding, result *ir.Type) error {
	target, from, to := shardToFullTarget, shardingAttr(sharding.Manual), shardingAttr(m.Sharding)
	if _, enters := op.(*tf.XlaSpmdFullToShardShapeOp); enters {
		target, from, to = fullToShardTarget, to, from
	}
	x := shardingCall(rw.Builder, "Sharding", m.Input, m.Input.Type(), from, m.UnspecifiedDims)
	return rw.Replace(op, shardingCall(rw.Builder, target, x, result, to, m.UnspecifiedDims))
}

// checkBlocks checks that counts of blocks along each of t's dimensions make n in all,
// and returns the paddings, for which none stands for zeros.
func checkBlocks(t *ir.Type, counts, paddings []int, n int) ([]int, error) {
	if len(counts) != t.Rank() || tensor.Shape(counts).Check() != nil || product(counts) != n || n == 0 {
		return nil, fmt.Errorf("%v must be a count for each dimension of %v, with the product %d", counts, t, n)
	}
	if len(paddings) == 0 {
		return make([]int, t.Rank()), nil
	}
	if len(paddings) != t.Rank() || slices.Min(paddings) < 0 || slices.Max(paddings) > maxWindow {
		return nil, fmt.Errorf("paddings %v must be an amount for each dimension of %v, none negative", paddings, t)
	}
	return paddings, nil
}

func splitND(op *tf.XlaSplitNDOp, rw *rewrite.Rewriter) error {
	b, t := rw.Builder, op.Input.Type()
	paddings, err := checkBlocks(t, op.NumSplits, op.Paddings, len(op.Outputs))
	if err != nil {
		return err
	}
	blocks := []*ir.Value{pad(b, op.Input, nil, make([]int, t.Rank()), paddings)}
	for axis, n := range op.NumSplits {
		size := t.Dim(axis) + paddings[axis]
		if size%n != 0 {
			return fmt.Errorf("dimension %d of %v, padded to %d, does not divide into %d equal parts", axis, t, size, n)
		}
		var parts []*ir.Value
		for _, block := range blocks {
			parts = append(parts, cut(b, block, axis, intlist.Repeat(size/n, n))...)
		}
		blocks = parts
	}
	return rw.Replace(op, blocks...)
}

func concatND(op *tf.XlaConcatNDOp, rw *rewrite.Rewriter) error {
	if len(op.Inputs) == 0 {
		return errNoOperands
	}
	b, t, blocks := rw.Builder, op.Inputs[0].Type(), op.AllOperands()
	if i := slices.IndexFunc(blocks, func(v *ir.Value) bool { return v.Type() != t }); i >= 0 {
		return fmt.Errorf("input %d is %v, and must have the type of the first, %v", i, blocks[i].Type(), t)
	}
	paddings, err := checkBlocks(t, op.NumConcats, op.Paddings, len(blocks))
	if err != nil {
		return err
	}
	for axis := t.Rank() - 1; axis >= 0; axis-- {
		n := op.NumConcats[axis]
		var joined []*ir.Value
		for ; len(blocks) > 0; blocks = blocks[n:] {
			joined = append(joined, sliceAxis(b, join(b, axis, blocks[:n:n]...), axis, 0, n*t.Dim(axis)-paddings[axis]))
		}
		blocks = joined
	}
	return rw.Replace(op, blocks[0])
}
