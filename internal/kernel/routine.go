package kernel

import (
	"unsafe"

	"github.com/tfir/tfir/tensor"
)

// Routine is a kernel that has been prepared for its operands' shapes. Its work is
// divided into points, which can be computed in any order or at once, to the same bits.
type Routine struct {
	Points  int
	Cycles  float64 // about how long all points take
	Scratch int     // bytes
	// Run computes count points from the first, and allocates nothing. buffers has the
	// address of the result, whose elements it sets without reading them, and then those
	// of the operands. scratch is aligned to 16 bytes, and is the call's own.
	Run func(buffers []unsafe.Pointer, scratch []byte, first, count int)
}

// Fill computes all points into out.
func (r Routine) Fill(out *tensor.Tensor, operands ...*tensor.Tensor) *tensor.Tensor {
	buffers := []unsafe.Pointer{spanOf(out).data}
	for _, x := range operands {
		buffers = append(buffers, spanOf(x).data)
	}
	r.runAll(buffers)
	return out
}

func (r Routine) runAll(buffers []unsafe.Pointer) {
	if r.Points > 0 {
		r.Run(buffers, make([]byte, r.Scratch), 0, r.Points)
	}
}

// Plan is a routine together with the form in which it takes and gives tensors. If
// the routine has no points, the result is zeros.
type Plan struct {
	Routine
	DType   tensor.DType // of the routine's operands and result
	Orders  [][]int      // how each operand is transposed first, or nil
	Dims    []int        // of the routine's result
	Restore []int        // how that is transposed afterwards, or nil
}

// Apply returns the result for operands in their own form, as dtype.
func (p Plan) Apply(dtype tensor.DType, operands ...*tensor.Tensor) *tensor.Tensor {
	ready := make([]*tensor.Tensor, len(operands))
	for i, x := range operands {
		ready[i] = Arranged(Convert(x, p.DType), p.Orders[i])
	}
	return Arranged(Convert(p.Fill(tensor.Zeros(p.DType, p.Dims...), ready...), dtype), p.Restore)
}
