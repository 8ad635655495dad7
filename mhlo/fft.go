package mhlo

import (
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// FFTOp is the discrete Fourier transform over the last one to three dimensions,
// whose sizes in the signal are Length. An inverse transform divides by their
// product. The spectrum of a real signal has only the first n/2+1 of the n
// frequencies along the last dimension.
type FFTOp struct {
	ir.Operation
	Operand *ir.Value
	Type    FFTType   `ir:"fft_type"`
	Length  []int     `ir:"fft_length"`
	Result  *ir.Value `ir:"result"`
}

var _ = ir.Define[FFTOp]("mhlo.fft", ir.Pure).
	SyntaxIn(StableHLO, "$operand, type = $fft_type, length = $fft_length #attrs : #signature")

// FFT returns a Fourier transform of x, for a signal whose last dimensions are length.
func FFT(b *builder.Builder, x *ir.Value, transform FFTType, length ...int) *ir.Value {
	return builder.Create(b, &FFTOp{Operand: x, Type: transform, Length: length}).Result
}

func (op *FFTOp) Infer() ([]*ir.Type, error) {
	t, n := op.Operand.Type(), len(op.Length)
	if n < 1 || n > 3 || t.Ranked() && t.Rank() < n || tensor.Shape(op.Length).Check() != nil {
		return nil, fmt.Errorf("length %v must give the sizes of the last one to three dimensions of %v", op.Length, t)
	}
	if op.Type == FFTReal && t.DType() != tensor.F32 && t.DType() != tensor.F64 {
		return nil, fmt.Errorf("the operand has type %v, want a tensor of f32 or f64", t)
	}
	if err := complexes.check("the operand", t); err != nil && op.Type != FFTReal {
		return nil, err
	}
	spectrum := slices.Clone(op.Length)
	spectrum[n-1] = kernel.Frequencies(spectrum[n-1])
	switch op.Type {
	case FFTForward, FFTInverse:
		return one(t)
	case FFTReal:
		return withTrailing(t.WithDType(map[tensor.DType]tensor.DType{tensor.F32: tensor.C64, tensor.F64: tensor.C128}[t.DType()]), op.Length, spectrum)
	case FFTInverseReal:
		return withTrailing(t.WithDType(t.DType().Real()), spectrum, op.Length)
	}
	return nil, fmt.Errorf("%v is not a kind of transform", op.Type)
}

// withTrailing returns t with its last dimensions, which must be from, changed to to.
func withTrailing(t *ir.Type, from, to []int) ([]*ir.Type, error) {
	if !t.Ranked() {
		return one(t)
	}
	first := t.Rank() - len(from)
	if !slices.EqualFunc(t.Dims()[first:], from, dimsAgree) {
		return nil, fmt.Errorf("the operand's dimensions %v must end in %v", t.Dims(), from)
	}
	return one(withDim(t, t.Rank()-1, to[len(to)-1]))
}

func (op *FFTOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	f := kernel.Fourier{Length: op.Length, Inverse: op.Type.IsInverse(), Real: op.Type.IsReal()}
	return one(f.Apply(kernel.ThreadsOf(env), in[0]))
}

// Workspace implements [ir.Workspacer].
func (op *FFTOp) Workspace(in []*tensor.Tensor) int64 {
	return kernel.Fourier{Length: op.Length}.Workspace(in[0].Len()) + int64(len(op.Length)-1)*in[0].Size()
}

// IsInverse reports whether the transform takes a spectrum and yields a signal.
func (t FFTType) IsInverse() bool { return t == FFTInverse || t == FFTInverseReal }

// IsReal reports whether the transform's signal is real.
func (t FFTType) IsReal() bool { return t == FFTReal || t == FFTInverseReal }
