package gomlx

import (
	"sync"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// pool keeps the tensors of buffers that were donated or finalized, for later ones of
// the same type. A training step thus writes its new weights over those of the step
// before. The garbage collector takes what lies unused.
type pool struct {
	byType sync.Map // from *ir.Type to *sync.Pool
}

// get returns a tensor of the static type t, with any elements.
func (p *pool) get(t *ir.Type) *tensor.Tensor {
	if spare, ok := p.of(t).Get().(*tensor.Tensor); ok {
		return spare
	}
	return tensor.Zeros(t.DType(), t.Dims()...)
}

func (p *pool) put(t *tensor.Tensor) { p.of(ir.TypeOf(t)).Put(t) }

func (p *pool) clear() { p.byType.Clear() }

func (p *pool) of(t *ir.Type) *sync.Pool {
	spares, ok := p.byType.Load(t)
	if !ok {
		spares, _ = p.byType.LoadOrStore(t, new(sync.Pool))
	}
	return spares.(*sync.Pool)
}
