package executor

import (
	"sync/atomic"
	"time"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/aside"
	"github.com/tfir/tfir/internal/clock"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// pace learns up to which size an op is quick enough for its caller's goroutine. At others,
// and the first time, a run that can be cancelled evaluates it aside.
type pace struct {
	quickUpTo  atomic.Int64 // elements of the operands and the results, and those that it announces
	repeatable bool         // see [ir.Haste]
	delegates  bool         // what the ops inside announce is no reason to start again
	interprets bool         // those ops are of any size, and none is evaluated aside
}

const (
	fewElements     = 1 << 10 // are all taken to be as quick as any, and are not timed again
	quickEnough     = 2 * time.Millisecond
	bytesPerElement = 8 // of what is counted in bytes
)

// paceOf returns nil for an op whose time all goes into programs, which heed the context.
func paceOf(op ir.Op, r *regions) *pace {
	_, calls := op.(ir.Caller)
	p := &pace{
		repeatable: ir.EffectsOf(op)&ir.Writes == 0, delegates: ir.Delegates(op),
		interprets: calls || r != nil && len(r.programs) < len(op.AllRegions()),
	}
	switch op.(type) {
	case *segmentOp, *mhlo.WhileOp, *mhlo.IfOp, *mhlo.CaseOp:
		if !p.interprets {
			return nil
		}
	}
	p.quickUpTo.Store(-1)
	return p
}

// note takes account of an evaluation. Sizes that grow bit by bit, as a list's does, are not
// each tried aside, and data that makes an op slow does so only once.
func (p *pace) note(elements int64, took time.Duration) {
	switch known, ample := p.quickUpTo.Load(), max(2*elements, fewElements); {
	case took < quickEnough/2 && ample > known:
		p.quickUpTo.Store(ample)
	case took < quickEnough && elements > known:
		p.quickUpTo.Store(elements)
	case took > 2*quickEnough && elements <= known:
		p.quickUpTo.Store(elements / 4)
	}
}

// eval is [ir.Env.Eval] that returns soon after the context ends. The results of open shapes
// take inferred bytes.
func (e *evaluation) eval(env *ir.Env, in []*tensor.Tensor, inferred int64, f *frame) ([]*tensor.Tensor, error) {
	if e.pace == nil || !f.abandons {
		return e.call(env, in)
	}
	elements := e.elements + inferred/bytesPerElement
	for _, t := range in {
		elements += int64(t.Len())
	}
	for _, o := range e.captured {
		elements += int64(f.tensor(o).Len())
	}
	spare := e.pace.quickUpTo.Load() - elements
	if spare < 0 || e.pace.interprets {
		return e.evalAside(env, in, elements, f)
	}
	f.haste = ir.Haste{Allowance: spare * bytesPerElement, Repeatable: e.pace.repeatable}
	out, err := e.evalInHaste(env, in, elements, &f.haste)
	if f.haste.Refused > 0 {
		return e.evalAside(env, e.operands(f), elements+f.haste.Refused/bytesPerElement, f)
	}
	return out, err
}

func (e *evaluation) evalInHaste(env *ir.Env, in []*tensor.Tensor, elements int64, haste *ir.Haste) ([]*tensor.Tensor, error) {
	var start time.Duration
	if elements > fewElements {
		start = clock.Now()
	}
	if !e.pace.delegates {
		env.SetHaste(haste)
	}
	out, err := e.call(env, in)
	if env.SetHaste(nil); elements > fewElements && haste.Refused == 0 {
		e.pace.note(elements, clock.Now()-start)
	}
	return out, err
}

// evalAside gives the op an environment and operands that the run's caller cannot change.
func (e *evaluation) evalAside(outer *ir.Env, in []*tensor.Tensor, elements int64, f *frame) ([]*tensor.Tensor, error) {
	ctx, env := outer.Context(), new(*outer)
	in = slices.Clone(in)
	for _, o := range e.captured {
		in = append(in, f.tensor(o))
	}
	if err := f.standIn(ctx, in); err != nil {
		return nil, ir.Blame(e.op, err)
	}
	for i, v := range e.captures {
		env.Bind(v, in[len(e.in)+i])
	}
	out, err := aside.DoInRun(ctx, "the op", func() ([]*tensor.Tensor, error) {
		start := clock.Now()
		out, err := e.call(env, slices.Clip(in[:len(e.in)]))
		if err == nil && elements < ir.Unbounded/bytesPerElement {
			e.pace.note(elements, clock.Now()-start)
		}
		return out, err
	})
	if err == nil {
		f.dropStandIns()
	}
	return out, err
}
