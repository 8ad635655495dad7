// Package bulk allocates, measures and copies tensors of any size, and stops when a context ends.
// A gigabyte takes a tenth of a second or more, and Go cannot even preempt one copy.
package bulk

import (
	"context"

	"github.com/tfir/tfir/internal/aside"
	"github.com/tfir/tfir/internal/piecewise"
	"github.com/tfir/tfir/internal/preempt"
	"github.com/tfir/tfir/tensor"
)

// piece is how many bytes are handled between two looks at the context.
const piece = 1 << 20

// IsLarge reports whether allocating so many bytes could keep the end of ctx waiting.
func IsLarge(ctx context.Context, size int64) bool { return size > 2*piece && ctx.Done() != nil }

// Zeros is [tensor.Zeros].
func Zeros(ctx context.Context, dtype tensor.DType, dims tensor.Shape) (*tensor.Tensor, error) {
	if !IsLarge(ctx, int64(dims.Len())*int64(dtype.Size())) {
		return tensor.Zeros(dtype, dims...), nil
	}
	return aside.Do(ctx, "an allocation", func() (*tensor.Tensor, error) { return tensor.Zeros(dtype, dims...), nil })
}

// Copy is the built-in copy, for slices of one length that are the same or do not overlap.
func Copy(ctx context.Context, dst, src []byte) error {
	if len(src) > piece {
		return copyInPieces(ctx, dst, src)
	}
	piecewise.Copy(dst, src)
	return nil
}

func copyInPieces(ctx context.Context, dst, src []byte) error {
	for ; len(src) > piece; dst, src = dst[piece:], src[piece:] {
		if piecewise.Copy(dst, src[:piece]); preempt.Err(ctx) != nil {
			return ctx.Err()
		}
	}
	piecewise.Copy(dst, src)
	return nil
}

// inPieces calls do for consecutive ranges of t's elements.
func inPieces(ctx context.Context, t *tensor.Tensor, do func(first, count int)) error {
	step := piece / t.DType().Size()
	for first := 0; first < t.Len(); first += step {
		if do(first, min(step, t.Len()-first)); preempt.Err(ctx) != nil {
			return ctx.Err()
		}
	}
	return nil
}

func isSmall(t *tensor.Tensor) bool { return t.Len()*t.DType().Size() <= piece }

// CopyTensor is [tensor.Tensor.CopyFrom].
func CopyTensor(ctx context.Context, dst, src *tensor.Tensor) error {
	if isSmall(src) || dst.DType() != src.DType() || !dst.Shape().Equal(src.Shape()) {
		return dst.CopyFrom(src)
	}
	return inPieces(ctx, src, func(first, count int) {
		_ = dst.Part(first, count).CopyFrom(src.Part(first, count)) // they fit
	})
}

// Size is [tensor.Tensor.Size], which reads the length of each string.
func Size(ctx context.Context, t *tensor.Tensor) (size int64, err error) {
	if t.DType() != tensor.String || isSmall(t) {
		return t.Size(), nil
	}
	err = inPieces(ctx, t, func(first, count int) { size += t.Part(first, count).Size() })
	return size, err
}

// HasMembers reports whether t is a tuple. A scalar of that dtype is no tuple but an opaque
// value, such as a list, that owns what it holds and never changes it.
func HasMembers(t *tensor.Tensor) bool { return t.DType() == tensor.Tuple && t.Rank() > 0 }

// Clone returns a copy of t, which may be nil, that no write to t or its members changes.
func Clone(ctx context.Context, t *tensor.Tensor) (twin *tensor.Tensor, err error) {
	switch {
	case t == nil:
		return nil, nil
	case isSmall(t):
		twin = t.Clone()
	default:
		if twin, err = Zeros(ctx, t.DType(), t.Shape()); err == nil {
			err = CopyTensor(ctx, twin, t)
		}
	}
	if err == nil && HasMembers(t) {
		members := tensor.Data[*tensor.Tensor](twin)
		for i := 0; err == nil && i < len(members); i++ {
			members[i], err = Clone(ctx, members[i])
		}
	}
	return twin, err
}
