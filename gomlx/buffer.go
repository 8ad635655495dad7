package gomlx

import (
	"cmp"
	"errors"
	"fmt"
	"sync/atomic"
	"unsafe"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/shapes"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

var errFinalizedBuffer = errors.New("tfir: the buffer was finalized or donated")

// buffer is a tensor in Go memory, which programs read and write where it lies.
type buffer struct {
	backend *backend
	shape   shapes.Shape
	storage atomic.Pointer[tensor.Tensor] // of the shape's storageType; nil once finalized
}

func (b *backend) wrap(storage *tensor.Tensor, shape shapes.Shape) *buffer {
	buf := &buffer{backend: b, shape: shape}
	buf.storage.Store(storage)
	return buf
}

// allocate returns a buffer with any elements.
func (b *backend) allocate(device compute.DeviceNum, shape shapes.Shape) (*buffer, error) {
	if err := tensor.Shape(shape.Dimensions).Check(); err != nil {
		return nil, fmt.Errorf("tfir: a buffer cannot have the shape %v: %w", shape, err)
	}
	t, err := storageType(shape)
	if err := cmp.Or(err, checkDevice(device)); err != nil {
		return nil, err
	}
	if err := ir.CheckSize(t, b.options.MaxMemory); err != nil {
		return nil, fmt.Errorf("tfir: %w", err)
	}
	return b.wrap(b.memory.get(t), shape.Clone()), nil
}

func (*backend) HasSharedBuffers() bool { return true }

func (b *backend) NewSharedBuffer(device compute.DeviceNum, shape shapes.Shape) (compute.Buffer, any, error) {
	buf, err := b.allocate(device, shape)
	if err != nil {
		return nil, nil, err
	}
	clear(buf.storage.Load().Bytes())
	flat, err := buf.Data()
	return buf, flat, err
}

func (b *backend) BufferFromFlatData(device compute.DeviceNum, flat any, shape shapes.Shape) (compute.Buffer, error) {
	buf, err := b.allocate(device, shape)
	if err != nil {
		return nil, err
	}
	own, given, err := buf.pairWith(flat)
	if err != nil {
		return nil, err
	}
	copy(own, given)
	return buf, nil
}

func (buf *buffer) ToFlatData(flat any) error {
	own, given, err := buf.pairWith(flat)
	copy(given, own)
	return err
}

// pairWith returns the memory of the buffer and of a slice, if they have as many
// elements of one dtype.
func (buf *buffer) pairWith(flat any) (own, given []byte, err error) {
	t := buf.storage.Load()
	switch {
	case t == nil:
		return nil, nil, errFinalizedBuffer
	case flat == nil && t.Len() == 0:
		return nil, nil, nil
	}
	dtype, given, err := flatBytes(flat)
	if err != nil {
		return nil, nil, err
	}
	if tensorDTypes[dtype] != t.DType() || len(given) != len(t.Bytes()) {
		return nil, nil, fmt.Errorf("tfir: a %T of length %d does not fit the shape %v", flat, len(given)/dtype.Size(), buf.shape)
	}
	return t.Bytes(), given, nil
}

func (buf *buffer) Data() (any, error) {
	t := buf.storage.Load()
	switch {
	case t == nil:
		return nil, errFinalizedBuffer
	case t.Len() == 0:
		return dtypes.MakeAnySlice(computeDTypes[t.DType()], 0), nil
	}
	return dtypes.UnsafeAnySliceFromBytes(unsafe.Pointer(unsafe.SliceData(t.Bytes())), buf.shape.DType, buf.shape.Size()), nil
}

func (buf *buffer) CopyToDevice(device compute.DeviceNum) (compute.Buffer, error) {
	flat, err := buf.Data()
	if err != nil {
		return nil, err
	}
	return buf.backend.BufferFromFlatData(device, flat, buf.shape)
}

func (buf *buffer) Finalize() error {
	if t := buf.storage.Swap(nil); t != nil && !buf.backend.IsFinalized() {
		buf.backend.memory.put(t)
	}
	return nil
}

func (buf *buffer) Backend() compute.Backend          { return buf.backend }
func (buf *buffer) Shape() (shapes.Shape, error)      { return buf.shape, nil }
func (*buffer) DeviceNum() (compute.DeviceNum, error) { return 0, nil }
