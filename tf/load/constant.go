package load

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/hostmemory"
	"github.com/tfir/tfir/internal/piecewise"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/pb"
)

// maxImpliedBytes bounds the elements that a model's constants declare and do not
// store, all together. It is also the most that a GraphDef can store.
const maxImpliedBytes = 2 << 30

// constants converts the tensors of one model, each once however many signatures
// reach it.
type constants struct {
	done    map[*pb.Tensor]*ir.DenseAttr
	implied int64
}

func (c *constants) convert(t *pb.Tensor) (*ir.DenseAttr, error) {
	if dense := c.done[t]; dense != nil {
		return dense, nil
	}
	shape := cmp.Or(t.GetTensorShape(), &pb.Shape{})
	typ, err := tensorType(t.GetDtype(), shape)
	if err != nil {
		return nil, err
	}
	if !typ.Ranked() {
		return nil, errors.New("a constant's rank must be known")
	}
	if err := shape.Dims().Check(); err != nil {
		return nil, err
	}
	data, err := c.elements(t, typ.Len())
	if err != nil {
		return nil, fmt.Errorf("a constant of type %v: %w", typ, err)
	}
	if c.done == nil {
		c.done = map[*pb.Tensor]*ir.DenseAttr{}
	}
	c.done[t], err = ir.DenseOf(typ, data)
	return c.done[t], err
}

// elements returns a vector of all n elements, or of one that stands for all.
func (c *constants) elements(t *pb.Tensor, n int) (*tensor.Tensor, error) {
	dtype := t.GetDtype().Storage()
	switch content := t.GetTensorContent(); {
	case dtype == tensor.Invalid:
		return nil, fault.Errorf(fault.ErrUnsupported, "such constants are not supported")
	case len(content) > 0 && dtype == tensor.String:
		return unpackStrings(content, n)
	case len(content) > 0:
		return tensor.FromBytes(dtype, content, n)
	}
	listed, err := listedElements(t, dtype)
	if err != nil || listed.Len() == n {
		return listed, err
	}
	if listed.Len() > n {
		return nil, fmt.Errorf("it lists %d elements", listed.Len())
	}
	implied := int64(n-listed.Len()) * int64(dtype.Size())
	if limit := min(maxImpliedBytes, hostmemory.Budget()); implied > limit-c.implied {
		return nil, fault.Errorf(fault.ErrLimit, "it takes the elements that constants repeat past the limit of %d MiB", limit>>20)
	}
	c.implied += implied
	switch listed.Len() {
	case 0:
		return tensor.Zeros(dtype, 1), nil
	case 1:
		return listed, nil
	}
	all := tensor.Zeros(dtype, n)
	if dtype == tensor.String {
		padWithLast(tensor.Data[string](all), tensor.Data[string](listed), 1)
	} else {
		padWithLast(all.Bytes(), listed.Bytes(), dtype.Size())
	}
	return all, nil
}

func padWithLast[T any](dst, src []T, width int) {
	for i := piecewise.Copy(dst, src); i < len(dst); i++ {
		dst[i] = dst[i-width]
	}
}

// listedElements returns the list that holds elements of the given dtype.
func listedElements(t *pb.Tensor, dtype tensor.DType) (*tensor.Tensor, error) {
	reinterpret := func(raw []byte) (*tensor.Tensor, error) { return tensor.FromBytes(dtype, raw, len(raw)/dtype.Size()) }
	narrow := func(words []int32) (*tensor.Tensor, error) {
		out := tensor.Zeros(dtype, len(words))
		for i, word := range words {
			out.SetBitsAt(i, uint64(word))
		}
		return out, nil
	}
	switch dtype {
	case tensor.Bool:
		return tensor.Vector(t.GetBoolVal()...), nil
	case tensor.I64:
		return tensor.Vector(t.GetInt64Val()...), nil
	case tensor.U32:
		return tensor.Vector(t.GetUint32Val()...), nil
	case tensor.U64:
		return tensor.Vector(t.GetUint64Val()...), nil
	case tensor.F16, tensor.BF16:
		return narrow(t.GetHalfVal())
	case tensor.F32:
		return tensor.Vector(t.GetFloatVal()...), nil
	case tensor.F64:
		return tensor.Vector(t.GetDoubleVal()...), nil
	case tensor.C64:
		return reinterpret(tensor.Vector(t.GetScomplexVal()...).Bytes())
	case tensor.C128:
		return reinterpret(tensor.Vector(t.GetDcomplexVal()...).Bytes())
	case tensor.String:
		items := make([]string, len(t.GetStringVal()))
		for i, item := range t.GetStringVal() {
			items[i] = string(item)
		}
		return tensor.Vector(items...), nil
	}
	if dtype.IsFloat() {
		return reinterpret(t.GetFloat8Val())
	}
	return narrow(t.GetIntVal())
}

// unpackStrings decodes n lengths followed by the n strings.
func unpackStrings(content []byte, n int) (*tensor.Tensor, error) {
	malformed := errors.New("its strings do not fit their lengths")
	var sizes []uint64
	for range n {
		size, width := binary.Uvarint(content)
		if width <= 0 {
			return nil, malformed
		}
		sizes, content = append(sizes, size), content[width:]
	}
	items := make([]string, n)
	for i, size := range sizes {
		if size > uint64(len(content)) {
			return nil, malformed
		}
		items[i], content = string(content[:size]), content[size:]
	}
	return tensor.Vector(items...), nil
}
