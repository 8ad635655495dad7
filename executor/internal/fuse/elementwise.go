package fuse

import (
	"fmt"
	"math"

	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/executor/internal/nest"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// In a kernel a bool is a mask, and a ui8 is extended with zeros.

type (
	emitter = loop.Builder
	value   = loop.Value
)

func unary(name string, cost int, emit func(*emitter, value) value) *nest.Func {
	return &nest.Func{Name: name, Cost: cost, Emit: func(b *emitter, args []value) value { return emit(b, args[0]) }}
}

func binary(name string, cost int, emit func(*emitter, value, value) value) *nest.Func {
	return &nest.Func{Name: name, Cost: cost, Emit: func(b *emitter, args []value) value { return emit(b, args[0], args[1]) }}
}

func rounding(name string, mode loop.Rounding) *nest.Func {
	return unary(name, 1, func(b *emitter, x value) value { return b.OpImm(loop.Round, int(mode), x) })
}

func clamping(above, below loop.Op) *nest.Func {
	return &nest.Func{Name: "clamp by " + above.String(), Cost: 2, Emit: func(b *emitter, args []value) value {
		return b.Op(below, b.Op(above, args[1], args[0]), args[2])
	}}
}

// divisionCost is how many other instructions could run in the time of a division.
const divisionCost = 8

var (
	not       = unary("not", 1, (*emitter).Not)
	choose    = nest.Primitive(loop.Select)
	same      = unary("same", 0, func(_ *emitter, x value) value { return x })
	toFloat   = nest.Primitive(loop.ToFloat)
	maskOf    = unary("mask", 2, func(b *emitter, x value) value { return b.Not(b.Op(loop.EqualInt, x, b.Int(0))) })
	zeroOrOne = unary("bit", 1, func(b *emitter, x value) value { return b.Op(loop.And, x, b.Int(1)) })
)

// functions has the elementwise ops by name and the dtype of their operands.
var functions = map[tensor.DType]map[string]*nest.Func{
	tensor.F32: {
		"mhlo.add":      nest.Add,
		"mhlo.subtract": nest.Sub,
		"mhlo.multiply": nest.Mul,
		"mhlo.divide":   binary("div", divisionCost, func(b *emitter, x, y value) value { return b.Op(loop.Div, x, y) }),
		"mhlo.maximum":  nest.Primitive(loop.Max),
		"mhlo.minimum":  nest.Primitive(loop.Min),
		"mhlo.clamp":    clamping(loop.Max, loop.Min),
		"mhlo.negate":   unary("negate", 1, (*emitter).Negate),
		"mhlo.abs":      unary("abs", 1, (*emitter).Abs),
		"mhlo.sign": unary("sign", 6, func(b *emitter, x value) value {
			return b.Op(loop.Select, b.Op(loop.Less, b.Float(0), b.Abs(x)), b.WithSignOf(b.Float(1), x), x)
		}),
		"mhlo.is_finite": unary("finite", 3, func(b *emitter, x value) value {
			return b.Op(loop.Less, b.Abs(x), b.Bits(infinity))
		}),
		"mhlo.floor":              rounding("floor", loop.Down),
		"mhlo.ceil":               rounding("ceil", loop.Up),
		"mhlo.round_nearest_even": rounding("round", loop.ToEven),
		// The float just below 0.5 reaches the next integer from a tie, and from nothing less.
		"mhlo.round_nearest_afz": unary("roundaway", 5, func(b *emitter, x value) value {
			return b.WithSignOf(b.OpImm(loop.Round, int(loop.Down), b.Op(loop.Add, b.Abs(x), b.Float(0.5-0x1p-25))), x)
		}),
		"mhlo.sqrt": unary("sqrt", divisionCost, func(b *emitter, x value) value { return b.Op(loop.Sqrt, x) }),
		"mhlo.rsqrt": unary("rsqrt", 2*divisionCost, func(b *emitter, x value) value {
			return b.Op(loop.Div, b.Float(1), b.Op(loop.Sqrt, x))
		}),
		"mhlo.exponential":           unary("exp", 14, (*emitter).Exp),
		"mhlo.log":                   unary("log", 28+2*divisionCost, (*emitter).Log),
		"mhlo.exponential_minus_one": unary("expm1", 22, (*emitter).Expm1),
		"mhlo.log_plus_one":          unary("log1p", 38+3*divisionCost, (*emitter).Log1p),
		"mhlo.tanh":                  unary("tanh", 20+divisionCost, (*emitter).Tanh),
		"mhlo.logistic":              unary("logistic", 14+divisionCost, (*emitter).Logistic),
		"mhlo.erf":                   unary("erf", 20+divisionCost, (*emitter).Erf),
	},
	tensor.I32: {
		"mhlo.add":      nest.Primitive(loop.AddInt),
		"mhlo.subtract": nest.Primitive(loop.SubInt),
		"mhlo.multiply": nest.MulInt,
		"mhlo.maximum":  nest.Primitive(loop.MaxInt),
		"mhlo.minimum":  nest.Primitive(loop.MinInt),
		"mhlo.clamp":    clamping(loop.MaxInt, loop.MinInt),
		"mhlo.negate":   unary("negateint", 1, func(b *emitter, x value) value { return b.Op(loop.SubInt, b.Int(0), x) }),
		"mhlo.abs": unary("absint", 2, func(b *emitter, x value) value {
			return b.Op(loop.MaxInt, x, b.Op(loop.SubInt, b.Int(0), x))
		}),
		"mhlo.and": nest.Primitive(loop.And),
		"mhlo.or":  nest.Primitive(loop.Or),
		"mhlo.xor": nest.Primitive(loop.Xor),
		"mhlo.not": not,
	},
	tensor.Bool: {
		"mhlo.and": nest.Primitive(loop.And),
		"mhlo.or":  nest.Primitive(loop.Or),
		"mhlo.xor": nest.Primitive(loop.Xor),
		"mhlo.not": not,
	},
}

var conversions = map[[2]tensor.DType]*nest.Func{
	{tensor.I32, tensor.F32}:  toFloat,
	{tensor.U8, tensor.F32}:   toFloat,
	{tensor.U8, tensor.I32}:   same,
	{tensor.F32, tensor.I32}:  unary("saturate", 8, (*emitter).SaturateToInt),
	{tensor.I32, tensor.Bool}: maskOf,
	{tensor.U8, tensor.Bool}:  maskOf,
	{tensor.F32, tensor.Bool}: unary("nonzero", 3, func(b *emitter, x value) value { return b.Not(b.Op(loop.Equal, x, b.Float(0))) }),
	{tensor.Bool, tensor.I32}: zeroOrOne,
	{tensor.Bool, tensor.U8}:  zeroOrOne,
	{tensor.Bool, tensor.F32}: unary("indicator", 1, func(b *emitter, x value) value { return b.Op(loop.And, x, b.Float(1)) }),
}

// functionOf returns what an elementwise op does, or nil if it has no native code.
func functionOf(op ir.Op) *nest.Func {
	if op.NumOperands() == 0 {
		return nil
	}
	dtype := op.OperandAt(0).Type().DType()
	switch op := op.(type) {
	case *mhlo.SelectOp:
		return choose
	case *mhlo.ConvertOp:
		if dtype == op.Result.Type().DType() {
			return same
		}
		return conversions[[2]tensor.DType{dtype, op.Result.Type().DType()}]
	case *mhlo.BitcastConvertOp:
		if dtype.Size() == 4 && op.Result.Type().DType().Size() == 4 {
			return same
		}
	case *mhlo.CompareOp:
		return comparison(op, dtype)
	case *mhlo.PowerOp:
		if bits, ok := splatBits(op.RHS); ok && dtype == tensor.F32 {
			return power(math.Float32frombits(bits))
		}
	}
	return functions[dtype][op.OpName()]
}

func comparison(op *mhlo.CompareOp, dtype tensor.DType) *nest.Func {
	equal, less := loop.EqualInt, loop.LessInt
	atMost := func(b *emitter, x, y value) value { return b.Not(b.Op(loop.LessInt, y, x)) }
	switch {
	case dtype == tensor.Bool || op.Type == mhlo.CompareTotalOrder || dtype == tensor.I32 && op.Type == mhlo.CompareUnsigned:
		return nil
	case dtype == tensor.F32:
		equal, less = loop.Equal, loop.Less
		atMost = func(b *emitter, x, y value) value { return b.Op(loop.LessEqual, x, y) }
	}
	direction := op.Direction
	return binary(fmt.Sprint("compare ", direction, " ", dtype), 2, func(b *emitter, x, y value) value {
		switch direction {
		case mhlo.EQ:
			return b.Op(equal, x, y)
		case mhlo.NE:
			return b.Not(b.Op(equal, x, y))
		case mhlo.LT:
			return b.Op(less, x, y)
		case mhlo.GT:
			return b.Op(less, y, x)
		case mhlo.LE:
			return atMost(b, x, y)
		}
		return atMost(b, y, x)
	})
}

// power returns the function for a small whole exponent, as multiplications.
func power(exponent float32) *nest.Func {
	n := int(exponent)
	if float32(n) != exponent || n < 1 || n > 4 {
		return nil
	}
	return binary(fmt.Sprint("power ", n), n-1, func(b *emitter, x, _ value) value {
		product := x
		for range n - 1 {
			product = b.Op(loop.Mul, product, x)
		}
		return product
	})
}

// splatBits returns the lane that stands for every element of v, if v is such a constant.
func splatBits(v *ir.Value) (uint32, bool) {
	constant, ok := ir.DenseValue(v)
	if !ok {
		return 0, false
	}
	splat, ok := constant.Splat()
	if !ok || !fitsLane(splat.DType()) {
		return 0, false
	}
	bits := uint32(splat.BitsAt(0))
	if splat.DType() == tensor.Bool {
		bits = -bits
	}
	return bits, true
}

func fitsLane(dtype tensor.DType) bool {
	return dtype == tensor.F32 || dtype == tensor.I32 || dtype == tensor.Bool || dtype == tensor.U8
}
