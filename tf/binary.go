package tf

import (
	"fmt"

	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// Binary is the form of the elementwise ops of two operands, whose shapes
// broadcast as in NumPy.
type Binary struct {
	ir.Operation
	X, Y *ir.Value
	Z    *ir.Value `ir:"result" tf:"T"`
}

type (
	// AddOp is x + y.
	AddOp struct{ Binary }
	// AddV2Op is [AddOp] for numbers alone.
	AddV2Op struct{ Binary }
	// SubOp is x - y.
	SubOp struct{ Binary }
	// MulOp is x × y.
	MulOp struct{ Binary }
	// MulNoNanOp is x × y, or 0 where y is 0.
	MulNoNanOp struct{ Binary }
	// DivOp is x/y, rounded toward zero for integers.
	DivOp struct{ Binary }
	// RealDivOp is x/y.
	RealDivOp struct{ Binary }
	// DivNoNanOp is x/y, or 0 where y is 0.
	DivNoNanOp struct{ Binary }
	// FloorDivOp is x/y rounded down.
	FloorDivOp struct{ Binary }
	// TruncateDivOp is x/y rounded toward zero.
	TruncateDivOp struct{ Binary }
	// ModOp is the remainder that has the sign of x.
	ModOp struct{ Binary }
	// TruncateModOp is another name for [ModOp].
	TruncateModOp struct{ Binary }
	// FloorModOp is the remainder that has the sign of y.
	FloorModOp struct{ Binary }
	// PowOp is xʸ.
	PowOp struct{ Binary }
	// SquaredDifferenceOp is the squared magnitude of x - y.
	SquaredDifferenceOp struct{ Binary }
	// MaximumOp is the larger operand, or NaN if either is.
	MaximumOp struct{ Binary }
	// MinimumOp is the smaller operand, or NaN if either is.
	MinimumOp struct{ Binary }
	// Atan2Op is the angle whose tangent is its first operand over its second.
	Atan2Op struct{ Binary }
	// XdivyOp is x/y, or 0 where x is 0.
	XdivyOp struct{ Binary }
	// XlogyOp is x log(y), or 0 where x is 0.
	XlogyOp struct{ Binary }
	// Xlog1pyOp is x log(1 + y), or 0 where x is 0.
	Xlog1pyOp struct{ Binary }
	// ZetaOp is the Hurwitz zeta function.
	ZetaOp struct{ Binary }
	// PolygammaOp is derivative number x of the digamma function at y.
	PolygammaOp struct{ Binary }
	// BitwiseAndOp keeps the bits that both operands have.
	BitwiseAndOp struct{ Binary }
	// BitwiseOrOp keeps the bits that either operand has.
	BitwiseOrOp struct{ Binary }
	// BitwiseXorOp keeps the bits that just one operand has.
	BitwiseXorOp struct{ Binary }
	// LeftShiftOp shifts x left by y, clamped to less than its width.
	LeftShiftOp struct{ Binary }
	// RightShiftOp shifts x right by y, clamped to less than its width, keeping its sign.
	RightShiftOp struct{ Binary }
)

// Comparison is [Binary] with a result of bools.
type Comparison struct {
	ir.Operation
	X, Y *ir.Value
	Z    *ir.Value `ir:"result" tf:"=i1"`
}

// Equality is a [Comparison] that, without IncompatibleShapeError, gives one bool
// for shapes that do not broadcast.
type Equality struct {
	Comparison
	IncompatibleShapeError bool `ir:"incompatible_shape_error" default:"true"`
}

type (
	// LessOp is x < y.
	LessOp struct{ Comparison }
	// LessEqualOp is x ≤ y.
	LessEqualOp struct{ Comparison }
	// GreaterOp is x > y.
	GreaterOp struct{ Comparison }
	// GreaterEqualOp is x ≥ y.
	GreaterEqualOp struct{ Comparison }
	// EqualOp is x = y.
	EqualOp struct{ Equality }
	// NotEqualOp is x ≠ y.
	NotEqualOp struct{ Equality }
	// LogicalAndOp is true where both operands are.
	LogicalAndOp struct{ Comparison }
	// LogicalOrOp is true where either operand is.
	LogicalOrOp struct{ Comparison }
)

// ApproximateEqualOp is true where x and y differ by less than Tolerance.
type ApproximateEqualOp struct {
	Comparison
	Tolerance float32 `ir:"tolerance" default:"1e-5"`
}

// ComplexOp joins real and imaginary parts.
type ComplexOp struct {
	ir.Operation
	Real, Imag *ir.Value
	Out        *ir.Value `ir:"result" tf:"Tout=complex<f32>"`
}

// AddNOp sums tensors of one shape.
type AddNOp struct {
	ir.Operation
	Inputs []*ir.Value
	Sum    *ir.Value `ir:"result" tf:"T"`
}

// ClipByValueOp limits T to bounds, which are scalars or have its shape.
type ClipByValueOp struct {
	ir.Operation
	T, ClipValueMin, ClipValueMax *ir.Value
	Output                        *ir.Value `ir:"result" tf:"T"`
}

// Choice is the form of the ops that yield T where Condition holds, and else E.
type Choice struct {
	ir.Operation
	Condition, T, E *ir.Value
	Output          *ir.Value `ir:"result" tf:"T"`
}

type (
	// SelectOp takes a condition that is a scalar, has one bool for each row, or has T's shape.
	SelectOp struct{ Choice }
	// SelectV2Op broadcasts all three operands.
	SelectV2Op struct{ Choice }
)

var (
	_ = ir.Define[AddOp]("tf.Add", ir.Pure)
	_ = ir.Define[AddV2Op]("tf.AddV2", ir.Pure|ir.Commutative)
	_ = ir.Define[SubOp]("tf.Sub", ir.Pure)
	_ = ir.Define[MulOp]("tf.Mul", ir.Pure|ir.Commutative)
	_ = ir.Define[MulNoNanOp]("tf.MulNoNan", ir.Pure)
	_ = ir.Define[DivOp]("tf.Div", ir.Pure)
	_ = ir.Define[RealDivOp]("tf.RealDiv", ir.Pure)
	_ = ir.Define[DivNoNanOp]("tf.DivNoNan", ir.Pure)
	_ = ir.Define[FloorDivOp]("tf.FloorDiv", ir.Pure)
	_ = ir.Define[TruncateDivOp]("tf.TruncateDiv", ir.Pure)
	_ = ir.Define[ModOp]("tf.Mod", ir.Pure)
	_ = ir.Define[TruncateModOp]("tf.TruncateMod", ir.Pure)
	_ = ir.Define[FloorModOp]("tf.FloorMod", ir.Pure)
	_ = ir.Define[PowOp]("tf.Pow", ir.Pure)
	_ = ir.Define[SquaredDifferenceOp]("tf.SquaredDifference", ir.Pure|ir.Commutative)
	_ = ir.Define[MaximumOp]("tf.Maximum", ir.Pure|ir.Commutative)
	_ = ir.Define[MinimumOp]("tf.Minimum", ir.Pure|ir.Commutative)
	_ = ir.Define[Atan2Op]("tf.Atan2", ir.Pure)
	_ = ir.Define[XdivyOp]("tf.Xdivy", ir.Pure)
	_ = ir.Define[XlogyOp]("tf.Xlogy", ir.Pure)
	_ = ir.Define[Xlog1pyOp]("tf.Xlog1py", ir.Pure)
	_ = ir.Define[ZetaOp]("tf.Zeta", ir.Pure)
	_ = ir.Define[PolygammaOp]("tf.Polygamma", ir.Pure)
	_ = ir.Define[BitwiseAndOp]("tf.BitwiseAnd", ir.Pure|ir.Commutative)
	_ = ir.Define[BitwiseOrOp]("tf.BitwiseOr", ir.Pure|ir.Commutative)
	_ = ir.Define[BitwiseXorOp]("tf.BitwiseXor", ir.Pure|ir.Commutative)
	_ = ir.Define[LeftShiftOp]("tf.LeftShift", ir.Pure)
	_ = ir.Define[RightShiftOp]("tf.RightShift", ir.Pure)
	_ = ir.Define[LessOp]("tf.Less", ir.Pure)
	_ = ir.Define[LessEqualOp]("tf.LessEqual", ir.Pure)
	_ = ir.Define[GreaterOp]("tf.Greater", ir.Pure)
	_ = ir.Define[GreaterEqualOp]("tf.GreaterEqual", ir.Pure)
	_ = ir.Define[EqualOp]("tf.Equal", ir.Pure|ir.Commutative)
	_ = ir.Define[NotEqualOp]("tf.NotEqual", ir.Pure|ir.Commutative)
	_ = ir.Define[LogicalAndOp]("tf.LogicalAnd", ir.Pure|ir.Commutative)
	_ = ir.Define[LogicalOrOp]("tf.LogicalOr", ir.Pure|ir.Commutative)
	_ = ir.Define[ApproximateEqualOp]("tf.ApproximateEqual", ir.Pure)
	_ = ir.Define[ComplexOp]("tf.Complex", ir.Pure)
	_ = ir.Define[AddNOp]("tf.AddN", ir.Pure)
	_ = ir.Define[ClipByValueOp]("tf.ClipByValue", ir.Pure)
	_ = ir.Define[SelectOp]("tf.Select", ir.Pure)
	_ = ir.Define[SelectV2Op]("tf.SelectV2", ir.Pure)
)

func (op *Binary) Infer() ([]*ir.Type, error) {
	t, err := broadcastOperands(op.X, op.Y)
	return []*ir.Type{t}, err
}

func (op *Comparison) Infer() ([]*ir.Type, error) {
	t, err := broadcastOperands(op.X, op.Y)
	if err != nil {
		return nil, err
	}
	return []*ir.Type{t.WithDType(tensor.Bool)}, nil
}

func (op *Equality) Infer() ([]*ir.Type, error) {
	if !op.IncompatibleShapeError {
		return []*ir.Type{ir.Unranked(tensor.Bool)}, nil
	}
	return op.Comparison.Infer()
}

func broadcastOperands(x, y *ir.Value) (*ir.Type, error) {
	if !ir.Compatible(x.Type().Elem(), y.Type().Elem()) {
		return nil, fmt.Errorf("%v and %v must have the same element type", x.Type(), y.Type())
	}
	return Broadcast(x.Type(), y.Type())
}

// Broadcast returns the type, with a's elements, that NumPy's rule gives for
// tensors of types a and b.
func Broadcast(a, b *ir.Type) (*ir.Type, error) {
	if a == b {
		return a, nil
	}
	if !a.Ranked() || !b.Ranked() {
		return ir.UnrankedOf(a.Elem()), nil
	}
	dims, ok := intlist.Broadcast(a.Dims(), b.Dims())
	if !ok {
		return nil, fmt.Errorf("the shapes of %v and %v do not broadcast", a, b)
	}
	return a.WithDims(dims...), nil
}
