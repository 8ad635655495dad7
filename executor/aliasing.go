package executor

import (
	"cmp"
	"sync"
	"unsafe"

	"golang.org/x/exp/slices"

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

// extent is where the elements of a result or an argument lie.
type extent struct {
	start, end uintptr
	written    bool
}

// appendExtents leaves out tensors that are empty or nil.
func appendExtents(extents []extent, tensors []*tensor.Tensor, written bool) []extent {
	for _, t := range tensors {
		if t == nil || t.Len() == 0 {
			continue
		}
		memory := kernel.Memory(t)
		start := uintptr(unsafe.Pointer(unsafe.SliceData(memory)))
		if extents = append(extents, extent{start, start + uintptr(len(memory)), written}); bulk.HasMembers(t) {
			extents = appendExtents(extents, tensor.Data[*tensor.Tensor](t), written)
		}
	}
	return extents
}

var spareExtents = sync.Pool{New: func() any { return new([]extent) }}

// anyOverlap reports whether writing one of results could change another, or one of args.
func anyOverlap(results, args []*tensor.Tensor) bool {
	if slices.ContainsFunc(results, func(t *tensor.Tensor) bool { return t.DType() == tensor.Tuple }) {
		return true
	}
	const few = 4
	if len(results) > few { // as of a training step, where comparing each pair would take long
		return anyOverlapAmongMany(results, args)
	}
	for i, result := range results {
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

func anyOverlapAmongMany(results, args []*tensor.Tensor) bool {
	room := spareExtents.Get().(*[]extent)
	defer spareExtents.Put(room)
	*room = appendExtents(appendExtents((*room)[:0], results, true), args, false)
	slices.SortFunc(*room, func(a, b extent) int { return cmp.Compare(a.start, b.start) })
	var used, written uintptr // the ends of those so far
	for _, e := range *room {
		if e.start < written || e.written && e.start < used {
			return true
		}
		if used = max(used, e.end); e.written {
			written = e.end
		}
	}
	return false
}
