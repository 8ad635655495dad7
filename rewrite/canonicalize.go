package rewrite

import (
	"context"
	"sync"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
)

var _ = Register(Canonicalize(), "fold, simplify with every dialect's patterns, and remove dead ops")

var canonical struct {
	sync.Mutex
	patterns, optional []Pattern
}

// RegisterCanonicalizations adds patterns to [Canonicalize], and returns them. They
// must keep a program's results, and each must make it simpler in a sense that no
// other undoes. A dialect calls this for a package-level variable:
//
//	var _ = rewrite.RegisterCanonicalizations(dropDoubleNegation())
func RegisterCanonicalizations(patterns ...Pattern) []Pattern {
	canonical.Lock()
	defer canonical.Unlock()
	canonical.patterns = append(canonical.patterns, patterns...)
	return patterns
}

// Canonicalizations returns the patterns that the dialects in the program have registered.
func Canonicalizations() []Pattern {
	canonical.Lock()
	defer canonical.Unlock()
	return slices.Clone(canonical.patterns)
}

// RegisterOptionalCanonicalizations adds patterns to [Canonicalize] but not to
// [Canonicalizations], which an executor applies unasked. So they may change how a
// result is rounded, or the sign of a zero.
func RegisterOptionalCanonicalizations(patterns ...Pattern) []Pattern {
	canonical.Lock()
	defer canonical.Unlock()
	canonical.optional = append(canonical.optional, patterns...)
	return patterns
}

// Canonicalize returns the pass "canonicalize". It applies [Canonicalizations] and the
// optional ones with [Greedy], hoisting constants.
func Canonicalize() Pass {
	return NewPass("canonicalize", func(ctx context.Context, root ir.Op) error {
		canonical.Lock()
		patterns := append(slices.Clone(canonical.patterns), canonical.optional...)
		canonical.Unlock()
		return Greedy{Patterns: patterns, HoistConstants: true}.Run(ctx, root)
	})
}

var _ = RegisterCanonicalizations(ConstantToTheRight())

// ConstantToTheRight returns the pattern that turns c + x into x + c, for every commutative op.
func ConstantToTheRight() Pattern {
	return For("constant-to-the-right", constantToTheRight).WithBenefit(0).Only(func(info *ir.OpInfo) bool { return info.Has(ir.Commutative) })
}

func constantToTheRight(op ir.Op, rw *Rewriter) error {
	if op.NumOperands() != 2 {
		return rw.Skip("there are not two operands")
	}
	lhs, rhs := op.OperandAt(0), op.OperandAt(1)
	if !isConstant(lhs) || isConstant(rhs) {
		return rw.Skip("the operands are in order")
	}
	return rw.Modify(op, func() {
		op.UseAt(0).Set(rhs)
		op.UseAt(1).Set(lhs)
	})
}

func isConstant(v *ir.Value) bool {
	_, constant := v.Def().(ir.Constant)
	return constant
}
