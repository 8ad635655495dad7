package executor

import (
	"unsafe"

	"github.com/tfir/tfir/internal/bulk"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/tensor"
)

func overlap(a, b []byte) bool {
	x, y := uintptr(unsafe.Pointer(unsafe.SliceData(a))), uintptr(unsafe.Pointer(unsafe.SliceData(b)))
	return len(a) > 0 && len(b) > 0 && x < y+uintptr(len(b)) && y < x+uintptr(len(a))
}

// refersTo reports whether t, or a tensor inside it, has elements in memory.
func refersTo(t *tensor.Tensor, memory []byte) bool {
	if t == nil || len(memory) == 0 {
		return false
	}
	if bulk.HasMembers(t) {
		for _, member := range tensor.Data[*tensor.Tensor](t) {
			if refersTo(member, memory) {
				return true
			}
		}
	}
	return overlap(kernel.Memory(t), memory)
}

// anyOverlap reports whether writing one of results could change another, or one of args.
func anyOverlap(results, args []*tensor.Tensor) bool {
	for i, result := range results {
		if result.DType() == tensor.Tuple {
			return true
		}
		for _, others := range [...][]*tensor.Tensor{args, results[:i]} {
			for _, other := range others {
				if refersTo(other, kernel.Memory(result)) {
					return true
				}
			}
		}
	}
	return false
}
