package fuse

import (
	"fmt"
	"maps"
	"sync"

	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/executor/internal/nest"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

type (
	emitter = loop.Builder
	value   = loop.Value

	// table has elementwise functions by the names of their ops.
	table = map[string]*nest.Func
)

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
		return conversion(dtype, op.Result.Type().DType())
	case *mhlo.BitcastConvertOp:
		if to := op.Result.Type().DType(); dtype.Bits() == to.Bits() && dtype.Bits() >= 8 {
			return same
		}
	case *mhlo.CompareOp:
		return comparison(op)
	case *mhlo.IsFiniteOp:
		if isNumber(dtype) {
			return unary("finite "+dtype.String(), 3, func(b *emitter, x value) value { return b.IsFinite(decode(b, dtype, x)) })
		}
	case *nearSineOp:
		if op.Cosine {
			return nearCosine
		}
		return nearSine
	case *mhlo.PowerOp:
		if f := smallPower(op.RHS); f != nil {
			return f
		}
	}
	return functions()[dtype][op.OpName()]
}

// functions has the table of each dtype of operands.
var functions = sync.OnceValue(func() map[tensor.DType]table {
	tables := map[tensor.DType]table{tensor.Bool: {
		"mhlo.add": or, "mhlo.maximum": or, "mhlo.or": or, "mhlo.multiply": and, "mhlo.minimum": and, "mhlo.and": and,
		"mhlo.xor": xor, "mhlo.not": not,
	}}
	for _, dtype := range tensor.DTypes() {
		if isNumber(dtype) && dtype.IsFloat() {
			tables[dtype] = floatFunctions(dtype)
		} else if isNumber(dtype) {
			tables[dtype] = integerFunctions(dtype)
		}
	}
	return tables
})

// divisionCost is how many other instructions could run in the time of a division.
const divisionCost = 8

var (
	and, or, xor = nest.Primitive(loop.And), nest.Primitive(loop.Or), nest.Primitive(loop.Xor)
	not          = unary("not", 1, (*emitter).Not)
	choose       = nest.Primitive(loop.Select)
)

func floatFunctions(dtype tensor.DType) table {
	t := table{
		"mhlo.add":      nest.Add,
		"mhlo.subtract": nest.Sub,
		"mhlo.multiply": nest.Mul,
		"mhlo.divide":   binary("div", divisionCost, func(b *emitter, x, y value) value { return b.Op(loop.Div, x, y) }),
		"mhlo.negate":   unary("negate", 1, (*emitter).Negate),
		"mhlo.abs":      unary("abs", 1, (*emitter).Abs),
		"mhlo.sign": unary("sign", 6, func(b *emitter, x value) value {
			return b.Op(loop.Select, b.Op(loop.Less, b.Float(0), b.Abs(x)), b.WithSignOf(b.Float(1), x), x)
		}),
		"mhlo.floor":              rounding("floor", loop.Down),
		"mhlo.ceil":               rounding("ceil", loop.Up),
		"mhlo.round_nearest_even": rounding("round", loop.ToEven),
		// The float just below 0.5 reaches the next integer from a tie, and from nothing less.
		"mhlo.round_nearest_afz": unary("roundaway", 5, func(b *emitter, x value) value {
			return b.WithSignOf(b.OpImm(loop.Round, int(loop.Down), b.Op(loop.Add, b.Abs(x), b.Op(loop.SubInt, b.Float(0.5), b.Int(1)))), x)
		}),
		"mhlo.sqrt": unary("sqrt", divisionCost, func(b *emitter, x value) value { return b.Op(loop.Sqrt, x) }),
		"mhlo.rsqrt": unary("rsqrt", 2*divisionCost, func(b *emitter, x value) value {
			return b.Op(loop.Div, b.Float(1), b.Op(loop.Sqrt, x))
		}),
		"mhlo.cbrt":                  unary("cbrt", 50+3*divisionCost, (*emitter).Cbrt),
		"mhlo.exponential":           unary("exp", 14, (*emitter).Exp),
		"mhlo.log":                   unary("log", 28+2*divisionCost, (*emitter).Log),
		"mhlo.exponential_minus_one": unary("expm1", 22, (*emitter).Expm1),
		"mhlo.log_plus_one":          unary("log1p", 38+3*divisionCost, (*emitter).Log1p),
		"mhlo.tanh":                  unary("tanh", 20+divisionCost, (*emitter).Tanh),
		"mhlo.logistic":              unary("logistic", 14+divisionCost, (*emitter).Logistic),
		"mhlo.atan2":                 binary("atan2", 40+2*divisionCost, (*emitter).Atan2),
	}
	addExtremes(t, nest.Primitive(loop.Max), nest.Primitive(loop.Min))
	if dtype != tensor.F64 {
		maps.Copy(t, table{
			"mhlo.erf":       unary("erf", 20+divisionCost, (*emitter).Erf),
			"mhlo.sine":      inLongLanes(unary("sin", 30, (*emitter).SingleSine)),
			"mhlo.cosine":    inLongLanes(unary("cos", 30, (*emitter).SingleCosine)),
			"mhlo.tan":       inLongLanes(unary("tan", 45+divisionCost, (*emitter).SingleTangent)),
			"mhlo.power":     inLongLanes(binary("pow", 80+2*divisionCost, (*emitter).Power)),
			"mhlo.remainder": inLongLanes(binary("rem", 40+divisionCost, (*emitter).SingleRemainder)),
		})
	}
	return eachOn(dtype, t)
}

func integerFunctions(dtype tensor.DType) table {
	t := table{"mhlo.abs": unary("absint", 2, (*emitter).AbsInt)}
	if dtype.IsSigned() {
		addExtremes(t, nest.Primitive(loop.MaxInt), nest.Primitive(loop.MinInt))
		t["mhlo.sign"] = unary("signint", 2, func(b *emitter, x value) value {
			return b.Op(loop.MinInt, b.Op(loop.MaxInt, x, b.Int(-1)), b.Int(1))
		})
	} else {
		t["mhlo.abs"] = same
		addExtremes(t,
			binary("maxuint", 4, func(b *emitter, x, y value) value { return b.Op(loop.Select, b.LessUnsigned(x, y), y, x) }),
			binary("minuint", 4, func(b *emitter, x, y value) value { return b.Op(loop.Select, b.LessUnsigned(x, y), x, y) }))
	}
	if dtype != tensor.U64 {
		t["mhlo.divide"] = inLongLanes(binary("divint", 35+divisionCost, func(b *emitter, x, y value) value {
			quotient, _ := b.DivideLongs(x, y)
			return quotient
		}))
		t["mhlo.remainder"] = inLongLanes(binary("remint", 30+divisionCost, func(b *emitter, x, y value) value {
			_, remainder := b.DivideLongs(x, y)
			return remainder
		}))
	}
	bits := dtype.Bits()
	shift := func(name string, emit func(b *emitter, x, count value) value) *nest.Func {
		return binary(fmt.Sprint(name, " ", bits), 2, func(b *emitter, x, count value) value { return emit(b, x, b.ZeroExtend(count, bits)) })
	}
	maps.Copy(eachOn(dtype, t), table{
		"mhlo.add":      nest.Primitive(loop.AddInt),
		"mhlo.subtract": nest.Primitive(loop.SubInt),
		"mhlo.multiply": nest.MulInt,
		"mhlo.negate":   unary("negateint", 1, func(b *emitter, x value) value { return b.Op(loop.SubInt, b.Int(0), x) }),
		"mhlo.and":      and, "mhlo.or": or, "mhlo.xor": xor, "mhlo.not": not,
		"mhlo.shift_left": shift("shl", func(b *emitter, x, count value) value { return b.Op(loop.ShiftLeftBy, x, count) }),
		"mhlo.shift_right_logical": shift("shr", func(b *emitter, x, count value) value {
			return b.Op(loop.ShiftRightBy, b.ZeroExtend(x, bits), count)
		}),
		"mhlo.shift_right_arithmetic": shift("sar", func(b *emitter, x, count value) value {
			return b.ShiftRightSigned(b.SignExtend(x, bits), count)
		}),
	})
	return t
}

func addExtremes(t table, greater, lesser *nest.Func) {
	t["mhlo.maximum"], t["mhlo.minimum"] = greater, lesser
	t["mhlo.clamp"] = &nest.Func{Name: "clamp by " + greater.Name, Cost: 2 * greater.Cost, Emit: func(b *emitter, args []value) value {
		return lesser.Emit(b, []value{greater.Emit(b, []value{args[1], args[0]}), args[2]})
	}}
}

// smallPower returns multiplications for an exponent that is a small whole constant, or nil.
func smallPower(exponent *ir.Value) *nest.Func {
	const largest = 4
	splat, ok := splatOf(exponent)
	if !ok || !isNumber(splat.DType()) {
		return nil
	}
	dtype, n := splat.DType(), int(splat.FloatAt(0))
	if float64(n) != splat.FloatAt(0) || n < 1 || n > largest {
		return nil
	}
	multiply := loop.MulInt
	if dtype.IsFloat() {
		multiply = loop.Mul
	}
	return on(dtype, binary(fmt.Sprint(multiply, " to the power ", n), n-1, func(b *emitter, x, _ value) value {
		product := x
		for range n - 1 {
			product = b.Op(multiply, product, x)
		}
		return product
	}))
}

// on returns a function of decoded numbers as one of elements of dtype.
func on(dtype tensor.DType, f *nest.Func) *nest.Func {
	if dtype.Bits() == 64 || dtype.Bits() == 32 && !f.Long {
		return f
	}
	return &nest.Func{Name: fmt.Sprint(f.Name, " ", dtype), Cost: f.Cost + 3*codingCost, Long: f.Long, Emit: func(b *emitter, args []value) value {
		decoded := make([]value, len(args))
		for i, x := range args {
			decoded[i] = decode(b, dtype, x)
		}
		return encode(b, dtype, f.Emit(b, decoded))
	}}
}

// eachOn applies [on] to all of t, and returns it.
func eachOn(dtype tensor.DType, t table) table {
	for name, f := range t {
		t[name] = on(dtype, f)
	}
	return t
}

func unary(name string, cost int, emit func(*emitter, value) value) *nest.Func {
	return &nest.Func{Name: name, Cost: cost, Emit: func(b *emitter, args []value) value { return emit(b, args[0]) }}
}

func binary(name string, cost int, emit func(*emitter, value, value) value) *nest.Func {
	return &nest.Func{Name: name, Cost: cost, Emit: func(b *emitter, args []value) value { return emit(b, args[0], args[1]) }}
}

func rounding(name string, mode loop.Rounding) *nest.Func {
	return unary(name, 1, func(b *emitter, x value) value { return b.OpImm(loop.Round, int(mode), x) })
}

func inLongLanes(f *nest.Func) *nest.Func {
	f.Long = true
	return f
}
