package resource

import (
	"strconv"

	"github.com/tfir/tfir/tensor"
)

// index maps keys to rows. Its methods take many keys at once.
type index interface {
	len() int
	find(keys *tensor.Tensor) []int64                     // with -1 for a key that is absent
	place(keys *tensor.Tensor, next func() int64) []int64 // with the next row for a key that was absent
	remove(keys *tensor.Tensor) (freed []int64)
}

type hashIndex[K comparable] struct {
	row  map[K]int64
	keys func(*tensor.Tensor) []K
}

func newIndex[K comparable](keys func(*tensor.Tensor) []K) index {
	return hashIndex[K]{map[K]int64{}, keys}
}

func (h hashIndex[K]) len() int { return len(h.row) }

func (h hashIndex[K]) find(keys *tensor.Tensor) []int64 {
	return h.lookUp(keys, func(K) int64 { return -1 })
}

func (h hashIndex[K]) place(keys *tensor.Tensor, next func() int64) []int64 {
	return h.lookUp(keys, func(key K) int64 {
		row := next()
		h.row[key] = row
		return row
	})
}

func (h hashIndex[K]) lookUp(keys *tensor.Tensor, absent func(K) int64) []int64 {
	all := h.keys(keys)
	places := make([]int64, len(all))
	for i, key := range all {
		var ok bool
		if places[i], ok = h.row[key]; !ok {
			places[i] = absent(key)
		}
	}
	return places
}

func (h hashIndex[K]) remove(keys *tensor.Tensor) (freed []int64) {
	for _, key := range h.keys(keys) {
		if row, ok := h.row[key]; ok {
			delete(h.row, key)
			freed = append(freed, row)
		}
	}
	return freed
}

// joinKeys returns a distinct string for each distinct run of width elements.
func joinKeys(keys *tensor.Tensor, width int) []string {
	joined := make([]string, keys.Len()/width)
	var text []byte
	for i := range keys.Len() {
		if keys.DType() == tensor.String {
			text = strconv.AppendQuote(text, tensor.Data[string](keys)[i])
		} else {
			text = append(strconv.AppendInt(text, keys.IntAt(i), 16), ' ')
		}
		if (i+1)%width == 0 {
			joined[i/width], text = string(text), text[:0]
		}
	}
	return joined
}
