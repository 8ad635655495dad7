package executor_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the first seed of the random programs")
	programs  = flag.Uint64("programs", 1000, "how many random programs to try")
)

// everyPath returns fn compiled for the portable path and for each back end.
func everyPath(t testing.TB, fn *ir.FuncOp) []*executor.Program {
	t.Helper()
	portable, err := executor.Compile(fn, executor.Options{Portable: true})
	require.NoError(t, err)
	native, err := executor.CompileForEachBackend(fn, 3)
	require.NoError(t, err)
	return append(native, portable)
}

// mismatch describes the first element of got that differs from want's by more
// than tolerance·(1 + |want|). NaN matches NaN.
func mismatch(want, got *tensor.Tensor, tolerance float64) error {
	if ir.TypeOf(want) != ir.TypeOf(got) {
		return fmt.Errorf("got a %v, want a %v", ir.TypeOf(got), ir.TypeOf(want))
	}
	for i := range want.Len() {
		x, y := want.FloatAt(i), got.FloatAt(i)
		near := math.Abs(x-y) <= tolerance*(1+math.Abs(x)) && !math.IsInf(x, 0)
		if same := x == y || math.IsNaN(x) && math.IsNaN(y); !same && !near {
			return fmt.Errorf("element %d of a %v is %v, want %v", i, ir.TypeOf(got), y, x)
		}
	}
	return nil
}

// requireAsInterpreted checks every path against the ops' Eval methods.
func requireAsInterpreted(t *testing.T, fn *ir.FuncOp, tolerance float64, args ...*tensor.Tensor) {
	t.Helper()
	want, err := ir.NewEnv(t.Context()).Run(fn.Body, args...)
	require.NoError(t, err)
	for _, program := range everyPath(t, fn) {
		for turn := range 3 { // later runs find the first one's values in the arena
			var got []*tensor.Tensor
			if turn < 2 {
				got, err = program.Run(t.Context(), args...)
			} else {
				for _, result := range want {
					got = append(got, tensor.Zeros(result.DType(), result.Shape()...))
				}
				err = program.RunInto(t.Context(), got, args)
			}
			for i := 0; err == nil && i < len(want); i++ {
				err = mismatch(want[i], got[i], tolerance)
			}
			if err != nil {
				require.NoError(t, err, "%s on\n%.20000s", program.Backend(), ir.Text(fn))
			}
		}
	}
}

func TestRandomProgramsComputeWhatTheirOpsMean(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*programs; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			fn, args, err := randomProgram(seed)
			require.NoError(t, err)
			requireAsInterpreted(t, fn, 0, args...)
		})
	}
}

func TestRandomProgramsOnNaNAndInfinities(t *testing.T) {
	specials := []float32{float32(math.NaN()), float32(math.Inf(1)), float32(math.Inf(-1))}
	for seed := *firstSeed; seed < *firstSeed+*programs/3; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			fn, args, err := randomProgram(seed + 1<<32)
			require.NoError(t, err)
			random := rand.New(rand.NewPCG(seed, 2))
			for _, x := range args {
				if data, err := tensor.As[float32](x); err == nil && len(data) > 0 {
					data[random.IntN(len(data))] = specials[random.IntN(len(specials))]
				}
			}
			requireAsInterpreted(t, fn, 0, args...)
		})
	}
}
