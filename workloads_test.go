package tfir_test

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir"
	"github.com/tfir/tfir/tensor/npz"
)

// forEachWorkload calls run with the model and the inputs of each workload of the benchmark
// harness. They are in the folder that TFIR_WORKLOADS names, or else in the user's cache.
func forEachWorkload(t testing.TB, run func(name, path string, inputs tfir.Tensors)) {
	cache, _ := os.UserCacheDir() // without one there are no workloads in it
	root := cmp.Or(os.Getenv("TFIR_WORKLOADS"), filepath.Join(cache, "tfir", "workloads"))
	folders, err := os.ReadDir(root)
	if errors.Is(err, fs.ErrNotExist) {
		t.Skipf("there is no folder %s, so the benchmark's workloads are skipped", root)
	}
	require.NoError(t, err)
	for _, folder := range folders {
		inputs, err := npz.ReadFile(filepath.Join(root, folder.Name(), "inputs.npz"))
		require.NoError(t, err)
		run(folder.Name(), filepath.Join(root, folder.Name(), "saved_model"), inputs)
	}
}

func TestAWarmRunOfAWorkloadAllocatesNothing(t *testing.T) {
	forEachWorkload(t, func(name, path string, inputs tfir.Tensors) {
		t.Run(name, func(t *testing.T) {
			model, ctx := mustLoad(t, path), t.Context()
			if model.Backend() == "portable" {
				t.Skip("this machine has no back end")
			}
			outputs := mustRun(t, model, inputs)
			var err error
			require.Zero(t, testing.AllocsPerRun(3, func() { err = errors.Join(err, model.RunInto(ctx, outputs, inputs)) }))
			require.NoError(t, err)
		})
	})
}

func BenchmarkFirstResult(b *testing.B) {
	forEachWorkload(b, func(name, path string, inputs tfir.Tensors) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				mustRun(b, mustLoad(b, path), inputs)
			}
		})
	})
}
