package kernel

import (
	"context"

	"github.com/tfir/tfir/tensor"
)

// HasMembers reports whether t is a tuple. A scalar of that dtype is no tuple but an opaque
// value, such as a list, that owns what it holds and never changes it.
func HasMembers(t *tensor.Tensor) bool { return t.DType() == tensor.Tuple && t.Rank() > 0 }

// CloneDeep returns a copy of t, which may be nil, that no write to t or its members changes.
func CloneDeep(t *tensor.Tensor) *tensor.Tensor {
	if t == nil {
		return nil
	}
	t = t.Clone()
	if HasMembers(t) {
		members := tensor.Data[*tensor.Tensor](t)
		for i, member := range members {
			members[i] = CloneDeep(member)
		}
	}
	return t
}

// CloneUntil is [CloneDeep], but the copy is unfinished if ctx has ended.
func CloneUntil(ctx context.Context, t *tensor.Tensor) *tensor.Tensor {
	if !t.DType().IsPlain() {
		return CloneDeep(t)
	}
	const piece = 256 << 10
	twin := tensor.Zeros(t.DType(), t.Shape()...)
	for to, from := twin.Bytes(), t.Bytes(); len(from) > 0 && ctx.Err() == nil; {
		n := copy(to, from[:min(piece, len(from))])
		to, from = to[n:], from[n:]
	}
	return twin
}
