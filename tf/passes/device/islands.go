package device

import (
	"context"
	"flag"
	"fmt"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf/analysis"
	"github.com/tfir/tfir/tf/passes/graph"
	"github.com/tfir/tfir/tf/passes/internal/outline"
	"github.com/tfir/tfir/tf/tfexecutor"
)

// Islands says in what form a pass leaves the islands that it makes or changes.
type Islands uint8

const (
	// WholeIslands keeps ops together, and has the graph fetch an island that nothing else
	// waits for. It is TensorFlow's default, legacy-graph-export=true.
	WholeIslands Islands = iota
	// IslandPerOp gives each op an island without control inputs, and names the branch that
	// it is in by [analysis.ParallelAttr]. The pass tf-executor-update-control-dependencies
	// must follow, to order them again.
	IslandPerOp
)

// withIslands returns the maker of a pass whose one option is the form of its islands.
func withIslands(newPass func(Islands) rewrite.Pass) func(*flag.FlagSet) rewrite.Pass {
	return func(options *flag.FlagSet) rewrite.Pass {
		whole := options.Bool("legacy-graph-export", true, "keep ops together; if false, give each op an island and no control edges")
		return rewrite.NewPass(newPass(WholeIslands).Name(), func(ctx context.Context, fn *ir.FuncOp) error {
			if *whole {
				return newPass(WholeIslands).Run(ctx, fn)
			}
			return newPass(IslandPerOp).Run(ctx, fn)
		})
	}
}

// islandsIn returns the islands of fn, each after those that it holds.
func islandsIn(fn *ir.FuncOp) (islands []*tfexecutor.IslandOp) {
	for inner := range outline.InnermostFirst(fn.Body) {
		if island, ok := inner.(*tfexecutor.IslandOp); ok {
			islands = append(islands, island)
		}
	}
	return islands
}

// fork replaces islands whose one op runs several branches at once by an island for each branch.
type fork struct {
	*builder.Builder
	form Islands
	// unawaited has the controls that each graph's fetch is to gain.
	unawaited map[ir.Op][]*ir.Value
}

func newFork(form Islands) *fork {
	return &fork{Builder: builder.New(nil), form: form, unawaited: map[ir.Op][]*ir.Value{}}
}

// replace makes an island of each body, which ends in a tf_device.return, as the branches
// of the named group. outputsOf returns what stands for the old island's outputs.
func (f *fork) replace(old *tfexecutor.IslandOp, group string, bodies []*ir.Region, outputsOf func(branches []*tfexecutor.IslandOp) []*ir.Value) error {
	f.SetLoc(old.Loc())
	branches := make([]*tfexecutor.IslandOp, len(bodies))
	for i, body := range bodies {
		end := body.Entry().Last()
		f.SetEnd(body.Entry())
		builder.Create(f.Builder, &tfexecutor.YieldOp{Operands: end.AllOperands()})
		ir.Erase(end)
		f.SetBefore(old)
		branches[i] = builder.Create(f.Builder, &tfexecutor.IslandOp{Controls: old.AllOperands(), Body: body})
	}
	if err := f.Err(); err != nil {
		return err
	}
	for i, output := range outputsOf(branches) {
		old.Outputs[i].ReplaceAllUsesWith(output)
	}
	if !old.Done.Unused() {
		ends := make([]*ir.Value, len(branches))
		for i, branch := range branches {
			ends[i] = branch.Done
		}
		old.Done.ReplaceAllUsesWith(tfexecutor.NewIsland(f.Builder, ends, func() []*ir.Value { return nil }).Done)
	}
	for i, branch := range branches {
		if f.form == IslandPerOp {
			if tag(branch, old.Wrapped(), fmt.Sprintf("%s:%d", group, i)); branch.Yield().PrevOp() != nil {
				f.Fail(graph.SplitIsland(branch))
			}
		} else if ir.Unused(branch) {
			fetch := old.Block().Last()
			f.unawaited[fetch] = append(f.unawaited[fetch], branch.Done)
		}
	}
	ir.Erase(old)
	return f.Err()
}

// tag says that the ops of an island are the named branch of what forked ran.
func tag(island *tfexecutor.IslandOp, forked ir.Op, name string) {
	if outer := text(forked, analysis.ParallelAttr); outer != "" {
		name = outer + "," + name
	}
	for op := range island.Body.Entry().Ops() {
		annotate(op, analysis.ParallelAttr, ir.StringAttr(name))
	}
}

// finish has the graphs fetch the branches that would otherwise not run.
func (f *fork) finish() error {
	for op, controls := range f.unawaited {
		if fetch, ok := op.(*tfexecutor.FetchOp); ok {
			fetch.Operands = append(fetch.Operands, controls...)
			f.Fail(ir.Sync(fetch))
		}
	}
	return f.Err()
}
