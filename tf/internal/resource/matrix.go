// Package resource holds the state that TensorFlow's handles refer to: variables and
// lookup tables. Each is safe for concurrent use, and keeps no tensor that it is given.
package resource

import (
	"strings"

	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/rows"
	"github.com/tfir/tfir/tf/internal/text"
)

// matrix is a tensor seen as consecutive rows of width elements.
type matrix struct {
	*tensor.Tensor
	width int
}

// take returns the rows at the given places, in a new tensor of the given dimensions.
func (m matrix) take(places []int64, dims ...int) *tensor.Tensor {
	out := tensor.Zeros(m.DType(), dims...)
	rows.Copy(out, nil, m.Tensor, places, m.width)
	return out
}

// cut returns the elements of the rows from first up to end, shared with m.
func (m matrix) cut(first, end int) *tensor.Tensor {
	if (end-first)*m.width == m.Len() {
		return m.Tensor
	}
	if m.DType() == tensor.String {
		return tensor.Vector(tensor.Data[string](m.Tensor)[first*m.width : end*m.width]...)
	}
	size := m.width * m.DType().Size()
	part, _ := tensor.FromBytes(m.DType(), m.Bytes()[first*size:end*size], (end-first)*m.width) // it fits
	return part
}

// put overwrites the rows at the given places with those of src, in order. It returns
// by how much the matrix's text has grown.
func (m matrix) put(places []int64, src *tensor.Tensor) (growth int64) {
	if m.DType() != tensor.String {
		rows.Copy(m.Tensor, places, src, nil, m.width)
		return 0
	}
	to, from := tensor.Data[string](m.Tensor), tensor.Data[string](src)
	for i, place := range places {
		for k := 0; place >= 0 && k < m.width; k++ {
			old, s := &to[int(place)*m.width+k], from[i*m.width+k]
			*old, growth = s, growth+int64(len(s)-len(*old))
		}
	}
	return growth
}

// ownText returns t or, if that has strings, a copy of them. One may be a small piece of a
// request, all of which it would keep.
func ownText(t *tensor.Tensor) *tensor.Tensor {
	if t.DType() != tensor.String {
		return t
	}
	return tensor.Of(text.Map(tensor.Data[string](t), strings.Clone), t.Shape()...)
}

// textOf returns the bytes of t's strings, if it has any.
func textOf(t *tensor.Tensor) int64 { return t.Size() - int64(t.Len())*int64(t.DType().Size()) }
