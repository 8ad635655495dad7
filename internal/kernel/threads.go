package kernel

import (
	"context"
	"unsafe"

	"github.com/tfir/tfir/internal/piecewise"
	"github.com/tfir/tfir/tensor"
)

// Threads is the cores and the memory that an op may use. With the zero value the caller works alone, in Go.
type Threads struct {
	// Run, if not nil, runs all the points of a routine, on as many cores as are worth it and
	// free, whatever becomes of ctx. Results do not depend on it.
	Run func(ctx context.Context, r Routine, buffers []unsafe.Pointer)
	// Vectors may be nil.
	Vectors Vectors

	env Env // which has the memory of results, or nil
}

// ThreadsKey is the key under which a context has a pointer to the threads that ops are evaluated on.
type ThreadsKey struct{}

// Env is what an op is evaluated in.
type Env interface {
	Context() context.Context
	NewResult(dtype tensor.DType, dims ...int) *tensor.Tensor
}

// ThreadsOf returns the threads that env's context has, if any.
func ThreadsOf(env Env) (t Threads) {
	if given, ok := env.Context().Value(ThreadsKey{}).(*Threads); ok {
		t = *given
	}
	t.env = env
	return t
}

// alone returns one of the threads.
func (t Threads) alone() Threads {
	t.Run = nil
	return t
}

// NewResult returns a tensor whose elements are undefined, and which may last only for the run.
func (t Threads) NewResult(dtype tensor.DType, dims ...int) *tensor.Tensor {
	if t.env == nil {
		return tensor.Zeros(dtype, dims...)
	}
	return t.env.NewResult(dtype, dims...)
}

// zeros is [Threads.NewResult] for zeros of a plain dtype.
func (t Threads) zeros(dtype tensor.DType, dims ...int) *tensor.Tensor {
	out := t.NewResult(dtype, dims...)
	piecewise.Clear(out.Bytes())
	return out
}

// Convert is [Convert] that never returns x itself, and whose result may last only for the run.
func (t Threads) Convert(x *tensor.Tensor, to tensor.DType) *tensor.Tensor {
	if x.DType() != to && (x.DType().IsComplex() || to.IsComplex() || isNarrowFloat(x.DType())) {
		return Convert(x, to)
	}
	out := t.NewResult(to, x.Shape()...)
	switch {
	case x.DType() == to:
		piecewise.Copy(out.Bytes(), x.Bytes())
	case x.DType() == tensor.F32 && to == tensor.F64:
		t.widen(Words[float64](out), Words[float32](x))
	default:
		convert(spanOf(out), spanOf(x))
	}
	return out
}

func (t Threads) shares(points int, cycles float64) bool {
	const leastCycles = 30_000 // to pay for setting up a job
	return t.Run != nil && points > 1 && cycles >= leastCycles
}

// Share returns r as a routine of one point, which runs those of r on the threads.
func (t Threads) Share(r Routine) Routine {
	if !t.shares(r.Points, r.Cycles) {
		return r
	}
	return Routine{1, r.Cycles, 0, func(buffers []address, _ []byte, _, _ int) { t.Run(t.context(), r, buffers) }}
}

func (t Threads) context() context.Context {
	if t.env == nil {
		return context.Background()
	}
	return t.env.Context()
}

// Each calls work for ranges that cover the points, which together take about so many cycles.
func (t Threads) Each(points int, cycles float64, work func(first, end int)) {
	if points > 0 && !t.shares(points, cycles) {
		work(0, points)
		return
	}
	t.eachWith(0, points, cycles, func(_ []byte, first, end int) { work(first, end) })
}

// eachWith is [Threads.Each] with so many bytes of scratch memory.
func (t Threads) eachWith(scratch, points int, cycles float64, work func(scratch []byte, first, end int)) {
	t.Share(Routine{points, cycles, scratch, func(_ []address, scratch []byte, first, count int) {
		work(scratch, first, first+count)
	}}).runAll(nil)
}

// Copy is the built-in copy, for slices of one length that do not overlap.
func (t Threads) Copy(dst, src []byte) {
	const block, bytesPerCycle = 16 << 10, 16
	if len(dst) <= block {
		copy(dst, src)
		return
	}
	t.Each((len(dst)+block-1)/block, float64(len(dst))/bytesPerCycle, func(first, end int) {
		piecewise.Copy(dst[first*block:min(end*block, len(dst))], src[first*block:])
	})
}
