package rewritetest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
)

// Options says how two programs are compared. The zero value suits most patterns.
type Options struct {
	// Tolerance bounds the difference of two floats, relative to the expected one or
	// to 1, whichever is larger. Zero means one that suits the dtype: 1e-4 for float32.
	Tolerance float64
	// Exact demands the same bits, but for those of a NaN, and adds inputs with NaN,
	// infinities and both zeros.
	Exact bool
	// Inputs, if not nil, returns the arguments for fn in place of seeded ones.
	Inputs func(fn *ir.FuncOp) []*tensor.Tensor
	// Lower, if not nil, runs on copies of both programs before they are evaluated,
	// for ops that have a lowering and no Eval method.
	Lower rewrite.Pass
	// TextOnly makes [Options.Golden] run nothing, for programs that cannot be run.
	TextOnly bool
}

// SameResults is [Options.SameResults] with the defaults.
func SameResults(t testing.TB, before, after *ir.ModuleOp) bool {
	t.Helper()
	return Options{}.SameResults(t, before, after)
}

// SameResults asserts that each public function of before computes what the one of
// that name in after does. Both are evaluated with [ir.Env] on several seeded inputs,
// in which dynamic dimensions have small sizes. It fails if before runs on none.
func (o Options) SameResults(t testing.TB, before, after *ir.ModuleOp) bool {
	t.Helper()
	if o.Lower != nil {
		before, after = Run(t, before, o.Lower), Run(t, after, o.Lower)
	}
	same, compared := true, false
	for fn := range before.Funcs() {
		if !fn.IsPublic() || fn.Body.Entry() == nil {
			continue
		}
		other, ok := after.Func(fn.Name)
		require.True(t, ok, "@%s is gone", fn.Name)
		same, compared = assert.NoError(t, o.Compare(t.Context(), fn, other), "@%s", fn.Name) && same, true
	}
	return assert.True(t, compared, "there is no public function to run") && same
}

// ErrCannotRun is wrapped by the error of [Options.Compare] if no inputs suit the
// function that gives the expected results.
var ErrCannotRun = errors.New("the original runs on none of the inputs")

// Compare is [Options.SameResults] for one pair of functions, without lowering. It
// returns the first difference.
func (o Options) Compare(ctx context.Context, before, after *ir.FuncOp) error {
	trials := o.SeededInputs(before.Type)
	if o.Inputs != nil {
		trials = slices.Values([][]*tensor.Tensor{o.Inputs(before)})
	}
	var failure error
	ran := false
	for in := range trials {
		want, err := ir.NewEnv(ctx).Run(before.Body, in...)
		if err != nil {
			failure = cmp.Or(failure, err)
			continue
		}
		got, err := ir.NewEnv(ctx).Run(after.Body, in...)
		if err == nil {
			err = o.CompareValues("result", want, got)
		}
		if err != nil {
			return fmt.Errorf("%w, for the arguments %v", err, in)
		}
		ran = true
	}
	if !ran {
		return errors.Join(ErrCannotRun, failure)
	}
	return nil
}

// CompareValues returns the first difference of two lists, whose members it calls noun.
func (o Options) CompareValues(noun string, want, got []*tensor.Tensor) error {
	if len(got) != len(want) {
		return fmt.Errorf("%s count is %d, want %d", noun, len(got), len(want))
	}
	for i := range want {
		if err := o.compare(want[i], got[i]); err != nil {
			return fmt.Errorf("%s %d: %w", noun, i, err)
		}
	}
	return nil
}

func (o Options) compare(want, got *tensor.Tensor) error {
	dtype := want.DType()
	switch {
	case want.Identical(got):
		return nil
	case dtype == tensor.Tuple && got.DType() == dtype:
		return o.CompareValues("member", tensor.Data[*tensor.Tensor](want), tensor.Data[*tensor.Tensor](got))
	case got.DType() != dtype || !got.Shape().Equal(want.Shape()) || !dtype.IsFloat() && !dtype.IsComplex():
		return fmt.Errorf("it is %v, want %v", got, want)
	}
	wanted, tolerance := realParts(want), cmp.Or(o.Tolerance, usualTolerance(dtype.Real()))
	for i, x := range realParts(got) {
		y := wanted[i]
		near := !o.Exact && !math.IsInf(y, 0) && math.Abs(x-y) <= tolerance*max(math.Abs(y), 1)
		if !near && math.Float64bits(x) != math.Float64bits(y) && (!math.IsNaN(x) || !math.IsNaN(y)) {
			return fmt.Errorf("number %d of %v is %v, want %v", i, ir.TypeOf(got), x, y)
		}
	}
	return nil
}

// realParts returns the elements of a float tensor, or both parts of each of a complex one.
func realParts(t *tensor.Tensor) []float64 {
	part := t.DType().Real()
	parts, _ := tensor.FromBytes(part, t.Bytes(), len(t.Bytes())/part.Size()) // the sizes fit
	return parts.Floats()
}

func usualTolerance(dtype tensor.DType) float64 {
	switch dtype {
	case tensor.F64:
		return 1e-10
	case tensor.F32:
		return 1e-4
	case tensor.F16:
		return 1e-2
	case tensor.BF16:
		return 5e-2
	}
	return 0.25
}
