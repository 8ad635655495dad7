package executor

import (
	"context"
	"errors"
	"time"
	"unsafe"

	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/executor/internal/machine"
	"github.com/tfir/tfir/executor/internal/pages"
	"github.com/tfir/tfir/executor/internal/worker"
	"github.com/tfir/tfir/internal/clock"
	"github.com/tfir/tfir/internal/kernel"
)

// Ceilings is the most that a run could do on this machine, to hold a profile against.
type Ceilings struct {
	// GFLOPS is the rate of f32 multiply-adds in registers, each counted as two.
	GFLOPS float64
	// These are rates of reading in GB/s: from each core's own cache, from 8 MiB, which
	// the shared cache of most servers holds, and from 256 MiB.
	OwnCache, SharedCache, Memory float64
}

// MeasureCeilings times small kernels on as many cores as the options allow. It takes
// about half a second, and needs native code.
func MeasureCeilings(ctx context.Context, options Options) (Ceilings, error) {
	s := options.settings()
	if s.backend == nil {
		return Ceilings{}, errors.New("executor: the machine cannot be measured without native code")
	}
	if clock.IsFake() {
		return Ceilings{}, errors.New("executor: the machine cannot be measured with a fake clock")
	}
	const shared, memory = 8 << 20, 256 << 20
	var c Ceilings
	var errs [4]error
	c.GFLOPS, errs[0] = s.measureArithmetic(ctx)
	c.OwnCache, errs[1] = s.measureReading(ctx, s.backend.Cache/2, true)
	c.SharedCache, errs[2] = s.measureReading(ctx, shared, false)
	c.Memory, errs[3] = s.measureReading(ctx, memory, false)
	return c, errors.Join(errs[:]...)
}

// probeChains is enough independent sums to keep any core's units busy.
const probeChains = 12

func (s settings) measureArithmetic(ctx context.Context) (float64, error) {
	const turns = 10_000
	points := 32 * s.threads
	each, err := s.probe(ctx, points, turns, 4, func(b *loop.Builder, acc loop.Accumulator, _ loop.Affine) {
		b.Accumulate(acc, loop.MulAdd, b.Float(0.3), b.Float(1e-3))
	})
	return float64(2*points*turns*probeChains*s.backend.Lanes) / each, err
}

// measureReading reads so many bytes, in parts or else whole at each of many points.
func (s settings) measureReading(ctx context.Context, size int, whole bool) (float64, error) {
	const part = 256 << 10
	lanes, points, span := s.backend.Lanes, size/part, part
	if whole {
		points, span = 32*s.threads, size
	}
	turns := span / (4 * lanes * probeChains)
	each, err := s.probe(ctx, points, turns, size, func(b *loop.Builder, acc loop.Accumulator, vector loop.Affine) {
		if whole {
			vector.Coef[0] = 0
		}
		b.Accumulate(acc, loop.Or, b.Load(loop.Access{Buffer: 1, Offset: vector.Times(lanes), Stride: 1, Lanes: lanes}))
	})
	return float64(4*points*turns*probeChains*lanes) / each, err
}

// probe returns the least nanoseconds that a kernel takes whose points update some
// accumulators for many turns. update is told how many updates come before it in the
// grid. The kernel has an input of the given size.
func (s settings) probe(ctx context.Context, points, turns, size int, update func(*loop.Builder, loop.Accumulator, loop.Affine)) (float64, error) {
	b, lanes := loop.NewBuilder(s.backend.Target), s.backend.Lanes
	b.Buffer(loop.Buffer{Role: loop.Output, Len: points * probeChains * lanes, Size: 4})
	b.Buffer(loop.Buffer{Role: loop.Input, Len: size / 4, Size: 4})
	b.Parallel(points, func(point loop.Affine) {
		var accs [probeChains]loop.Accumulator
		for i := range accs {
			accs[i] = b.NewAccumulator(b.Float(0))
		}
		b.For(turns, func(turn loop.Affine) {
			for i, acc := range accs {
				update(b, acc, turn.AddScaled(point, turns).Times(probeChains).Plus(i))
			}
		})
		for i, acc := range accs {
			b.Store(loop.Access{Offset: point.Times(probeChains).Plus(i).Times(lanes), Stride: 1, Lanes: lanes}, acc.Final())
		}
	})
	fn, err := b.Finish()
	if err != nil {
		return 0, err
	}
	code := s.backend.Compile(fn)
	if err := machine.Load(code); err != nil {
		return 0, err
	}
	block := pages.New(size)
	defer block.Discard(0)
	out, in := machine.Allocate(4*fn.Buffers[0].Len), block.Bytes()
	if err := pages.Touch(ctx, &kernel.Threads{}, in); err != nil { // pages that were never written are all the same one
		return 0, err
	}
	task, buffers := worker.NewTask(code, float64(points*turns*probeChains), s.threads), []unsafe.Pointer{unsafe.Pointer(&out[0]), unsafe.Pointer(&in[0])}

	worker.Enter()
	defer worker.Leave()
	var job worker.Job
	const patience = 80 * time.Millisecond
	least := time.Hour
	for first := clock.Now(); err == nil && clock.Now()-first < patience; {
		start := clock.Now()
		err = job.Run(ctx, &task, nil, buffers)
		least = min(least, clock.Now()-start)
	}
	return float64(least), err
}
