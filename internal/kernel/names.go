package kernel

import "github.com/tfir/tfir/tensor"

// UnaryNamed has the unary functions by the names of their ops.
var UnaryNamed = map[string]UnaryFunc{
	"mhlo.abs": Abs, "mhlo.negate": Negate, "mhlo.sign": Sign,
	"mhlo.not": Not, "mhlo.popcnt": Popcnt, "mhlo.count_leading_zeros": CountLeadingZeros,
	"mhlo.floor": Floor, "mhlo.ceil": Ceil, "mhlo.round_nearest_afz": RoundNearestAfz, "mhlo.round_nearest_even": RoundNearestEven,
	"mhlo.sqrt": Sqrt, "mhlo.rsqrt": Rsqrt, "mhlo.cbrt": Cbrt,
	"mhlo.exponential": Exp, "mhlo.exponential_minus_one": Expm1, "mhlo.log": Log, "mhlo.log_plus_one": Log1p,
	"mhlo.sine": Sine, "mhlo.cosine": Cosine, "mhlo.tan": Tan,
	"mhlo.logistic": Logistic, "mhlo.tanh": Tanh, "mhlo.erf": Erf,
}

// BinaryNamed has the binary functions by the names of their ops.
var BinaryNamed = map[string]BinaryFunc{
	"mhlo.add": Add, "mhlo.subtract": Subtract, "mhlo.multiply": Multiply, "mhlo.divide": Divide, "mhlo.remainder": Remainder,
	"mhlo.maximum": Maximum, "mhlo.minimum": Minimum, "mhlo.power": Power, "mhlo.atan2": Atan2,
	"mhlo.and": And, "mhlo.or": Or, "mhlo.xor": Xor,
	"mhlo.shift_left": ShiftLeft, "mhlo.shift_right_arithmetic": ShiftRightArithmetic, "mhlo.shift_right_logical": ShiftRightLogical,
}

// MonoidNamed returns the monoid of an op on dtype, or false if there is none.
func MonoidNamed(name string, dtype tensor.DType) (Monoid, bool) {
	f, ok := BinaryNamed[name]
	isReal := ok && dtype.IsPlain() && !dtype.IsComplex()
	switch f {
	case Add:
		return Sum, isReal
	case Multiply:
		return Product, isReal
	case Maximum:
		return Greatest, isReal
	case Minimum:
		return Least, isReal
	case Or:
		return Greatest, dtype == tensor.Bool
	case And:
		return Least, dtype == tensor.Bool
	}
	return 0, false
}
