package mhlo

import (
	"context"
	"fmt"

	"github.com/tfir/tfir/internal/fabric"
)

// Grid is a number of processes that run together and meet in collectives: each
// replica has one for each partition. A count of zero means one.
type Grid struct{ Replicas, Partitions int }

// Process is a place in a [Grid].
type Process struct {
	Replica, Partition int
	// ID numbers the processes replica by replica, as global device ids do.
	ID int
}

// ErrDeadlock is found in the error of a grid whose processes wait for each other,
// or for one that has returned.
var ErrDeadlock = fabric.ErrDeadlock

// RunGrid calls run for every process of the grid at once, and returns the results
// by [Process.ID]. Programs that run under the context which it is given, one at a
// time, take part as that process. Any other program is alone in a grid of one.
//
// The first error or panic, a deadlock or the end of ctx cancels every process and
// is the error. RunGrid returns only when they all have.
func RunGrid[T any](ctx context.Context, grid Grid, run func(ctx context.Context, p Process) (T, error)) ([]T, error) {
	if min(grid.Replicas, grid.Partitions) < 0 || max(grid.Replicas, 1) > fabric.MaxProcesses/max(grid.Partitions, 1) {
		return nil, fmt.Errorf("a grid of %d replicas by %d partitions must have from 1 to %d processes", grid.Replicas, grid.Partitions, fabric.MaxProcesses)
	}
	grid = Grid{max(grid.Replicas, 1), max(grid.Partitions, 1)}
	return fabric.Run(ctx, grid.size(), grid.name, func(ctx context.Context, id int, member *fabric.Member) (T, error) {
		p := &process{grid.process(id), grid, member}
		return run(context.WithValue(ctx, processKey{}, p), p.Process)
	})
}

// ProcessOf returns the process that a context belongs to, and its grid. It is for
// the handlers of a [Host], and for custom calls that have side effects.
func ProcessOf(ctx context.Context) (Process, Grid) {
	p := processOf(ctx)
	return p.Process, p.grid
}

type processKey struct{}

type process struct {
	Process
	grid   Grid
	member *fabric.Member // nil outside RunGrid
}

var alone = &process{grid: Grid{1, 1}}

func processOf(ctx context.Context) *process {
	if p, ok := ctx.Value(processKey{}).(*process); ok {
		return p
	}
	return alone
}

func (g Grid) size() int { return g.Replicas * g.Partitions }

func (g Grid) id(replica, partition int) int { return replica*g.Partitions + partition }

func (g Grid) process(id int) Process { return Process{id / g.Partitions, id % g.Partitions, id} }

func (g Grid) name(id int) string {
	p := g.process(id)
	if g.Partitions == 1 {
		return fmt.Sprintf("replica %d", p.Replica)
	}
	return fmt.Sprintf("replica %d partition %d", p.Replica, p.Partition)
}
