package rewrite

import (
	"context"

	"github.com/tfir/tfir/ir"
)

// trialKey leads to how many more ops the trials within one may copy.
type trialKey struct{}

// Trial returns the context in which a pattern may rewrite a copy of op, to learn what would
// come of it. That is not traced. Trials within each other multiply, as those of nested loops
// do, so it reports false once they have copied many times what the outermost did.
func Trial(ctx context.Context, op ir.Op) (context.Context, bool) {
	const leastCopies, copiesPerOp = 512, 16
	ops := 0
	for range ir.Walk(op) {
		ops++
	}
	if left, nested := ctx.Value(trialKey{}).(*int); nested {
		*left -= ops
		return ctx, *left >= 0
	}
	return context.WithValue(WithTrace(ctx, nil), trialKey{}, new(leastCopies+copiesPerOp*ops)), true
}
