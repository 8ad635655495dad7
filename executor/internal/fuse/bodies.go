package fuse

import (
	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
)

// maxBodyOps bounds a region that is repeated for each tap of a window.
const maxBodyOps = 16

// isFormula reports whether a region is a few native elementwise ops on scalars.
func isFormula(region *ir.Region) bool {
	block, count := region.Entry(), 0
	for op := block.First(); op != block.Last(); op = op.NextOp() {
		native := IsConstant(op) || hasNativeTypes(op) && functionOf(op) != nil
		if count++; count > maxBodyOps || !native || op.ResultAt(0).Type().Rank() > 0 {
			return false
		}
	}
	return true
}

// applyFormula returns the results of such a region at each element of args, which have one shape.
func applyFormula(b *builder.Builder, region *ir.Region, args ...*ir.Value) []*ir.Value {
	block, arrays := region.Entry(), map[*ir.Value]*ir.Value{}
	for i, arg := range block.Args() {
		arrays[arg] = args[i]
	}
	operandsOf := func(op ir.Op) []*ir.Value {
		operands := op.AllOperands()
		for i, v := range operands {
			if operands[i] = arrays[v]; operands[i] == nil { // it is from outside
				operands[i] = mhlo.BroadcastLike(b, v, args[0])
			}
		}
		return operands
	}
	for op := block.First(); op != block.Last(); op = op.NextOp() {
		result := op.ResultAt(0)
		if constant, ok := ir.ConstantOf(result); ok && IsConstant(op) {
			arrays[result] = mhlo.BroadcastLike(b, mhlo.Constant(b, constant), args[0])
		} else {
			arrays[result] = again(b, op, result.Type().WithDims(dimsOf(args[0])...), operandsOf(op), nil)
		}
	}
	return operandsOf(block.Last())
}

// combining returns what applies a reduction's combiner to other values.
func combining(combine ir.Op) mhlo.BinaryFunc {
	return func(b *builder.Builder, x, y *ir.Value) *ir.Value {
		return again(b, combine, x.Type(), []*ir.Value{x, y}, nil)
	}
}

// again returns the result of a new op with the kind and the attributes of op.
func again(b *builder.Builder, op ir.Op, result *ir.Type, operands []*ir.Value, regions []*ir.Region) *ir.Value {
	twin, err := op.Info().New(&ir.State{
		Loc: op.Loc(), Operands: operands, ResultTypes: []*ir.Type{result}, Regions: regions, Properties: op.InherentAttrs(),
	})
	if err != nil {
		b.Errorf("%w", err)
		return nil
	}
	b.Insert(twin)
	return twin.ResultAt(0)
}
