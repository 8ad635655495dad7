package kernel

import (
	"github.com/tfir/tfir/internal/piecewise"
	"github.com/tfir/tfir/tensor"
)

// Patch is a part of an array that begins where some scalar operands say, or as near to
// that as fits. Neither it nor the array is empty.
type Patch struct {
	DType       tensor.DType
	Array, Dims tensor.Shape
	Starts      tensor.DType // i32 or i64
}

// Read returns the routine that copies the patch out. It takes the array and then the starts.
func (b Patch) Read() Routine {
	strides := b.Array.Strides()
	loops := coalesce(b.Dims, b.Dims.Strides(), strides)
	return Routine{1, float64(b.Dims.Len()), 0, func(buffers []address, _ []byte, _, _ int) {
		out, array := span{buffers[0], b.Dims.Len(), b.DType}, span{buffers[1], b.Array.Len(), b.DType}
		moveEach(out, []int{0}, array, []int{b.offset(buffers[2:], strides)}, loops)
	}}
}

// Write returns the routine whose result is the array with other elements in the patch. It
// takes the array, those and then the starts. The result may be in the array's own memory.
func (b Patch) Write() Routine {
	strides := b.Array.Strides()
	loops := coalesce(b.Dims, strides, b.Dims.Strides())
	return Routine{1, float64(b.Array.Len()), 0, func(buffers []address, _ []byte, _, _ int) {
		out, array := span{buffers[0], b.Array.Len(), b.DType}, span{buffers[1], b.Array.Len(), b.DType}
		if out != array {
			piecewise.Copy(out.bytes(), array.bytes())
		}
		moveEach(out, []int{b.offset(buffers[3:], strides)}, span{buffers[2], b.Dims.Len(), b.DType}, []int{0}, loops)
	}}
}

func (b Patch) offset(starts []address, strides []int) (offset int) {
	for d, stride := range strides {
		start := int64(*(*int32)(starts[d]))
		if b.Starts == tensor.I64 {
			start = *(*int64)(starts[d])
		}
		offset += int(min(max(start, 0), int64(b.Array[d]-b.Dims[d]))) * stride
	}
	return offset
}
