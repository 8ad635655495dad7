package device

import (
	"context"
	"slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/ordered"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/tfdevice"
)

var _ = rewrite.Register(EmbeddingProgramKey(), "give the ops that prepare embeddings the key of the compiled program")

// The attributes that mark an op whose first operand is to be a program's key.
const (
	splitsAttr = "mini_batch_splits"
	csrAttr    = "mini_batch_in_csr"
)

// EmbeddingProgramKey returns the pass "tf-embedding-program-key". An op that has the attribute
// mini_batch_splits or mini_batch_in_csr gets the program of the first [tf.TPUCompileMlirOp]
// before it as its first operand.
//
// One with the former attribute may also come before the compile's launch. That then moves up
// or, if the op is in a launch itself, the op and its users move to a new one behind it. It is
// an error if an op is left with a constant for a key.
func EmbeddingProgramKey() rewrite.Pass {
	return rewrite.NewPass("tf-embedding-program-key", func(_ context.Context, fn *ir.FuncOp) error {
		return supplyKeys(fn, nil)
	})
}

// supplyKeys gives op and its contents the key that is known before it, which may be nil.
func supplyKeys(op ir.Op, key *ir.Value) error {
	if op.Attr(splitsAttr) != nil || op.Attr(csrAttr) != nil {
		if op.NumOperands() == 0 {
			return ir.Errorf(op, "the op has no operand for a program key")
		}
		if key != nil {
			op.UseAt(0).Set(key)
		} else if _, constant := op.OperandAt(0).Def().(*tf.ConstOp); constant {
			return ir.Errorf(op, "the op needs a program key, but no tf._TPUCompileMlir gives one before it")
		}
	}
	for _, region := range op.AllRegions() {
		for _, block := range region.Blocks() {
			if err := supplyKeysIn(block, key); err != nil {
				return err
			}
		}
	}
	return nil
}

func supplyKeysIn(block *ir.Block, key *ir.Value) error {
	if key == nil {
		if err := compileFirst(block); err != nil {
			return err
		}
	}
	for op := range block.Ops() {
		if err := supplyKeys(op, key); err != nil {
			return err
		}
		if key == nil {
			key = programOf(op)
		}
	}
	return nil
}

// programOf returns the result of op that is the key of a program, or nil.
func programOf(op ir.Op) *ir.Value {
	stride := 1
	switch op := op.(type) {
	case *tf.TPUCompileMlirOp:
		if len(op.Program) == 0 {
			return nil
		}
		return op.Program[0]
	case *tfdevice.ReplicateOp:
		stride = op.N
	case *tfdevice.LaunchOp:
	default:
		return nil
	}
	body := op.AllRegions()[0].Entry()
	for inner := range body.Ops() {
		if program := programOf(inner); program != nil {
			if i := slices.Index(body.Last().AllOperands(), program); i >= 0 {
				return op.ResultAt(i * stride)
			}
		}
	}
	return nil
}

// compileFirst gets the first launch of a compile in block ahead of the ops that split batches.
func compileFirst(block *ir.Block) error {
	var before []ir.Op
	for op := range block.Ops() {
		if programOf(op) == nil {
			before = append(before, op)
		} else if compile, ok := op.(*tfdevice.LaunchOp); ok {
			return overtake(compile, before)
		} else {
			break
		}
	}
	return nil
}

func splitsBatches(op ir.Op) bool { return op.Attr(splitsAttr) != nil }

func overtake(compile *tfdevice.LaunchOp, before []ir.Op) error {
	b := builder.New(nil)
	var delayed []*ir.Value
	for _, op := range before {
		if splitsBatches(op) {
			compile.Block().Insert(compile, op)
			break
		}
		if early, ok := op.(*tfdevice.LaunchOp); ok && holds(early.Body.Entry(), splitsBatches) {
			delayed = append(delayed, delaySplits(b, early, compile)...)
		}
	}
	for _, v := range ir.Inputs(compile) {
		b.Fail(checkAvailable(v, compile))
	}
	for _, v := range delayed {
		for use := range v.Uses() {
			b.Fail(checkAvailable(v, use.User()))
		}
	}
	return b.Err()
}

// checkAvailable refuses a value that is now computed after a user, or after the op around that.
func checkAvailable(v *ir.Value, user ir.Op) error {
	for user != nil && user.Block() != v.Block() {
		user = user.ParentOp()
	}
	if user != nil && v.Def() != nil && ir.IsBefore(user, v.Def()) {
		return ir.Errorf(user, "the op uses a value that is no longer computed before it once the compile comes first")
	}
	return nil
}

// delaySplits moves each op of early that splits batches, with its users, to a launch of its
// own right behind compile. It returns the results of those.
func delaySplits(b *builder.Builder, early, compile *tfdevice.LaunchOp) (delayed []*ir.Value) {
	var kept []ir.Op
	var parts [][]ir.Op
	body, partOf := early.Body.Entry(), ordered.Map[ir.Op, int]{}
	for op := body.First(); op != body.Last(); op = op.NextOp() {
		part := len(parts) // of those that it depends on, the first ends up last
		for _, v := range ir.Inputs(op) {
			if p := partOf.Find(v.Def()); p != nil {
				part = min(part, *p)
			}
		}
		if part == len(parts) {
			if !splitsBatches(op) {
				kept = append(kept, op)
				continue
			}
			parts = append(parts, nil)
		}
		partOf.Set(op, part)
		parts[part] = append(parts[part], op)
	}
	b.SetLoc(early.Loc())
	for _, ops := range parts {
		b.SetAfter(compile)
		delayed = append(delayed, launch(b, early.Device, ops).Results...)
	}
	b.SetBefore(early)
	launch(b, early.Device, kept)
	early.Dissolve()
	return delayed
}
