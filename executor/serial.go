package executor

import (
	"context"
	"unsafe"

	"github.com/tfir/tfir/executor/internal/fuse"
	"github.com/tfir/tfir/executor/internal/worker"
)

// serial is the action that runs a [fuse.Serial].
type serial struct {
	op      fuse.Serial
	buffers []operand
}

func (p *planner) addSerial(op fuse.Serial) {
	for _, v := range op.AllResults() {
		p.reserve(v)
	}
	out, in := p.operandsOf(op.AllResults()), p.operandsOf(op.AllOperands())
	s := &serial{op, append(out, in...)}
	p.addStep(step{action: s, op: op, writes: slotsOf(out), reads: slotsOf(in), long: op.MostCycles() > p.stretch})
	p.maxBuffers = max(p.maxBuffers, len(s.buffers))
}

func (s *serial) run(_ context.Context, f *frame) error { return s.runOn(f.addresses, f.elements) }

func (s *serial) runAt(_ context.Context, _ *worker.Job, addresses []unsafe.Pointer) error {
	return s.runOn(addresses, make([][]byte, len(s.buffers)))
}

func (s *serial) runOn(addresses []unsafe.Pointer, room [][]byte) error {
	for i, o := range s.buffers {
		room[i] = o.bytesAt(addresses)
	}
	return s.op.Run(room)
}
