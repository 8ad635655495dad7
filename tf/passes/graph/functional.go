package graph

import (
	"context"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf/passes/internal/outline"
	"github.com/tfir/tfir/tf/tfexecutor"
)

var (
	_ = rewrite.Register(FunctionalToExecutor(), "wrap a function's body in one island of one graph")
	_ = rewrite.Register(ExecutorToFunctional(), "replace graphs by the ops of their islands")
)

// FunctionalToExecutor returns the pass "tf-functional-to-executor-conversion". It wraps
// a function's body in one island of one graph, whose control is fetched if nothing else
// is. It leaves alone a body that is a graph already, or has several blocks.
func FunctionalToExecutor() rewrite.Pass {
	return rewrite.NewPass("tf-functional-to-executor-conversion", func(_ context.Context, fn *ir.FuncOp) error {
		if len(fn.Body.Blocks()) != 1 || soleGraph(fn) != nil {
			return nil
		}
		body := fn.Body.Entry()
		ret, ok := body.Last().(*ir.ReturnOp)
		if !ok {
			return nil
		}
		b := builder.New(nil)
		b.SetBefore(ret)
		b.SetLoc(fn.Loc())
		nodes := b.Region(nil, func([]*ir.Value) {
			island := tfexecutor.NewIsland(b, nil, func() []*ir.Value {
				for body.First() != ret {
					b.Insert(body.First())
				}
				return ret.Operands
			})
			fetched := island.Outputs
			if len(fetched) == 0 {
				fetched = []*ir.Value{island.Done}
			}
			builder.Create(b, &tfexecutor.FetchOp{Operands: fetched})
		})
		for i, result := range builder.Create(b, &tfexecutor.GraphOp{Body: nodes}).Results {
			ret.UseAt(i).Set(result)
		}
		return b.Err()
	})
}

// ExecutorToFunctional returns the pass "tf-executor-to-functional-conversion". It
// replaces each graph by the ops of its islands, in order, and refuses one that has any
// other node.
func ExecutorToFunctional() rewrite.Pass {
	return rewrite.NewPass("tf-executor-to-functional-conversion", func(_ context.Context, fn *ir.FuncOp) error {
		for op := range outline.InnermostFirst(fn.Body) {
			if graph, ok := op.(*tfexecutor.GraphOp); ok {
				if err := graph.Dissolve(); err != nil {
					return err
				}
			}
		}
		return nil
	})
}
