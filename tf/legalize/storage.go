package legalize

import (
	"fmt"
	"math"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

// A tensor of a quantized type, such as qint8, is lowered as the integers that store
// it. Those may stand in its place, so only what makes one has to know.

// storeArguments makes a function take and return stored integers.
func storeArguments() rewrite.Pattern {
	return rewrite.For("store-quantized-arguments", func(fn *ir.FuncOp, rw *rewrite.Rewriter) error {
		t := storedSignature(fn)
		if t == fn.Type {
			return rw.Skip("no argument or result is quantized")
		}
		for _, arg := range fn.Args() {
			rw.SetType(arg, tf.Stored(arg.Type()))
		}
		return rw.Modify(fn, func() { fn.Type = t })
	})
}

func storedSignature(fn *ir.FuncOp) *ir.Type {
	storeAll := func(types []*ir.Type) []*ir.Type {
		types = slices.Clone(types)
		for i, t := range types {
			types[i] = tf.Stored(t)
		}
		return types
	}
	return ir.Function(storeAll(fn.Type.Inputs()), storeAll(fn.Type.Results()))
}

// codes is the integers of a dtype, from the lowest to the highest.
type codes struct {
	dtype           tensor.DType
	lowest, highest float64
}

// codesOf returns the integers that v can hold.
func codesOf(v *ir.Value) (codes, error) {
	dtype := tf.Stored(v.Type()).DType()
	if !dtype.IsInteger() || dtype.Bits() > 32 {
		return codes{}, fmt.Errorf("%v must have a quantized element type", v.Type())
	}
	count := math.Ldexp(1, dtype.Bits())
	if dtype.IsSigned() {
		return codes{dtype, -count / 2, count/2 - 1}, nil
	}
	return codes{dtype, 0, count - 1}, nil
}

func (c codes) steps() float64 { return c.highest - c.lowest }

// perChannel returns a parameter of the tensors of type t, such as a scale, in a shape
// that broadcasts to them. There is one for each index along axis or, if that is -1,
// one in all.
func perChannel(b *builder.Builder, t *ir.Type, axis int, parameter *ir.Value) (formula, error) {
	switch p := parameter.Type(); {
	case axis < -1 || axis >= t.Rank():
		return formula{}, fmt.Errorf("axis %d must be -1 or a dimension of %v", axis, t)
	case axis == -1 && p.Len() == 1:
		return formula{b, reshape(b, parameter)}, nil
	case axis == -1:
		return formula{}, fmt.Errorf("without an axis, the parameter %v must be a scalar", p)
	case p.Rank() != 1 || p.Len() != t.Dim(axis):
		return formula{}, fmt.Errorf("the parameter %v must have an element for each index along dimension %d of %v", p, axis, t)
	}
	return formula{b, reshape(b, parameter, splice(intlist.Repeat(1, t.Rank()-axis), 0, 1, t.Dim(axis))...)}, nil
}

// interval is a range of floats, or one for each channel.
type interval struct{ low, high formula }

// intervalIn is [perChannel] for the two ends of a range.
func intervalIn(b *builder.Builder, t *ir.Type, axis int, low, high *ir.Value) (r interval, err error) {
	if r.low, err = perChannel(b, t, axis, low); err == nil {
		r.high, err = perChannel(b, t, axis, high)
	}
	return r, err
}

func (r interval) width() formula          { return r.high.sub(r.low) }
func (r interval) clamp(x formula) formula { return x.min(r.high).max(r.low) }

func (r interval) checkOrder() {
	checkAll(r.high.is(mhlo.LT, r.low).then(mhlo.Not), "the least value of a range must not be above its greatest")
}

// fit returns the greatest factor that takes the range into the integers from lowest
// to highest, and where it is the low end that sets it.
func (r interval) fit(lowest, highest float64) (factor, byLow formula) {
	reach := func(end formula, code float64) formula {
		return end.times(code).isNumber(mhlo.GT, 0).choose(end.number(code).div(end), end.number(largestFinite(end.dtype())))
	}
	low, high := reach(r.low, lowest), reach(r.high, highest)
	return low.min(high), low.is(mhlo.LT, high)
}

// largestFinite returns the largest float of a dtype below infinity.
func largestFinite(dtype tensor.DType) float64 {
	if !dtype.IsFloat() {
		return 0
	}
	return dtype.FloatFromBits(dtype.FloatBits(math.Inf(1)) - 1)
}

func roundHalfUp(b *builder.Builder, x *ir.Value) *ir.Value { return mhlo.Floor(b, plus(b, x, 0.5)) }
