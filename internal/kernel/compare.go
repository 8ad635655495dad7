package kernel

import "github.com/tfir/tfir/tensor"

// Relation is what a comparison asks.
type Relation uint8

// The relations.
const (
	Equal Relation = iota
	NotEqual
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
)

// Compare reports for each pair of elements whether the relation holds. NaN is
// unordered, and complex numbers are ordered by real, then imaginary, part. y may be a single element.
func Compare(r Relation, x, y *tensor.Tensor) *tensor.Tensor {
	if x.DType() == tensor.C64 {
		x, y = Convert(x, tensor.C128), Convert(y, tensor.C128)
	}
	out := zerosLike(x, tensor.Bool)
	pairUp(out, widen(x), widen(y), func(out, x, y span) { compare(r, words[bool](out), x, y) })
	return out
}

func compare(r Relation, out []bool, x, y span) {
	if r >= Greater {
		r, x, y = r-Greater+Less, y, x
	}
	switch x.dtype.Storage() {
	case tensor.I8:
		compareReals[int8](r, out, x, y)
	case tensor.I16:
		compareReals[int16](r, out, x, y)
	case tensor.I32:
		compareReals[int32](r, out, x, y)
	case tensor.I64:
		compareReals[int64](r, out, x, y)
	case tensor.Bool, tensor.U8:
		compareReals[uint8](r, out, x, y)
	case tensor.U16:
		compareReals[uint16](r, out, x, y)
	case tensor.U32:
		compareReals[uint32](r, out, x, y)
	case tensor.U64:
		compareReals[uint64](r, out, x, y)
	case tensor.F32:
		compareReals[float32](r, out, x, y)
	case tensor.F64:
		compareReals[float64](r, out, x, y)
	case tensor.String:
		compareOrdered(r, out, words[string](x), words[string](y))
	case tensor.C128:
		compareComplex(r, out, words[complex128](x), words[complex128](y))
	}
}

func compareReals[T realNumber](r Relation, out []bool, lhs, rhs span) {
	compareOrdered(r, out, words[T](lhs), words[T](rhs))
}

func compareOrdered[T realNumber | string](r Relation, out []bool, x, y []T) {
	x, y = x[:len(out)], y[:len(out)]
	switch r {
	case Equal:
		for i := range out {
			out[i] = x[i] == y[i]
		}
	case NotEqual:
		for i := range out {
			out[i] = x[i] != y[i]
		}
	case Less:
		for i := range out {
			out[i] = x[i] < y[i]
		}
	case LessOrEqual:
		for i := range out {
			out[i] = x[i] <= y[i]
		}
	}
}

func compareComplex(r Relation, out []bool, x, y []complex128) {
	for i := range out {
		switch equal := x[i] == y[i]; r {
		case Equal:
			out[i] = equal
		case NotEqual:
			out[i] = !equal
		default:
			out[i] = complexLess(x[i], y[i]) || equal && r == LessOrEqual
		}
	}
}

// TotalOrder returns floats as signed integers that are ordered as IEEE 754's
// totalOrder has them: -NaN < -∞ < -0 < 0 < ∞ < NaN. Other tensors it returns as they are.
func TotalOrder(x *tensor.Tensor) *tensor.Tensor {
	switch {
	case x.DType() == tensor.F64:
		return orderedBits[int64](x)
	case x.DType().IsFloat():
		return orderedBits[int32](widen(x))
	}
	return x
}

func orderedBits[T int32 | int64](x *tensor.Tensor) *tensor.Tensor {
	result := zerosLike(x, tensor.DTypeOf[T]())
	out, magnitude := Words[T](result), T(ones(x.DType().Bits()-1))
	for i, v := range Words[T](x) {
		if out[i] = v; v < 0 {
			out[i] ^= magnitude
		}
	}
	return result
}

// Select returns onTrue's element where pred is true and onFalse's elsewhere.
// pred has their shape, or is a scalar.
func Select(pred, onTrue, onFalse *tensor.Tensor) *tensor.Tensor {
	if mask := Words[uint8](pred); len(mask) == 1 {
		return [2]*tensor.Tensor{onFalse, onTrue}[mask[0]]
	}
	out := zerosLike(onTrue, onTrue.DType())
	selectInto(spanOf(out), Words[uint8](pred), spanOf(onTrue), spanOf(onFalse))
	return out
}

func selectInto(out span, mask []uint8, onTrue, onFalse span) {
	switch dtype := out.dtype; {
	case dtype == tensor.String:
		choose(words[string](out), mask, words[string](onTrue), words[string](onFalse))
	case dtype.Size() == 1:
		blend[uint8](out, mask, onTrue, onFalse)
	case dtype.Size() == 2:
		blend[uint16](out, mask, onTrue, onFalse)
	case dtype.Size() == 4:
		blend[uint32](out, mask, onTrue, onFalse)
	case dtype == tensor.C64:
		choose(words[complex64](out), mask, words[complex64](onTrue), words[complex64](onFalse))
	case dtype == tensor.C128:
		choose(words[complex128](out), mask, words[complex128](onTrue), words[complex128](onFalse))
	default:
		blend[uint64](out, mask, onTrue, onFalse)
	}
}

// blend selects without a branch, which real data would mispredict half the time.
func blend[T integer](result span, mask []uint8, onTrue, onFalse span) {
	out, x, y := words[T](result)[:len(mask)], words[T](onTrue)[:len(mask)], words[T](onFalse)[:len(mask)]
	for i, bit := range mask {
		out[i] = y[i] ^ (x[i]^y[i])&-T(bit)
	}
}

func choose[T any](out []T, mask []uint8, onTrue, onFalse []T) {
	for i, bit := range mask {
		if out[i] = onFalse[i]; bit != 0 {
			out[i] = onTrue[i]
		}
	}
}

// Clamp returns min(max(x, low), high). Each bound has x's shape, or is a scalar.
func Clamp(low, x, high *tensor.Tensor) *tensor.Tensor {
	if x.DType() == tensor.F32 && low.Len() == 1 && high.Len() == 1 { // an activation function
		if l, ok := limitsOf(Words[float32](low)[0], Words[float32](high)[0]); ok {
			out := zerosLike(x, tensor.F32)
			l.clamp(Words[uint32](out), Words[uint32](x))
			return out
		}
	}
	spread := func(bound *tensor.Tensor) *tensor.Tensor {
		if bound.Rank() == x.Rank() {
			return bound
		}
		return Broadcast(bound, x.Shape(), nil)
	}
	return Binary(Minimum, Binary(Maximum, x, spread(low)), spread(high))
}
