package tfir_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/tfir/tfir"
	"github.com/tfir/tfir/tensor"
)

// footprint is what the process holds once its garbage is gone.
type footprint struct{ heap, mappedCode, goroutines int }

func measureFootprint() footprint {
	for range 4 { // pools are emptied by the second, and cleanups free more
		runtime.GC()
		time.Sleep(5 * time.Millisecond)
	}
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	f := footprint{heap: int(stats.HeapAlloc), goroutines: runtime.NumGoroutine()}
	maps, _ := os.ReadFile("/proc/self/maps") // only Linux tells
	for line := range bytes.Lines(maps) {
		var start, end uint64
		if _, err := fmt.Sscanf(string(line), "%x-%x r-xp", &start, &end); err == nil {
			f.mappedCode += int(end - start)
		}
	}
	return f
}

// assertLevel checks that the last four fifths of so many steps leave nothing behind.
func assertLevel(t *testing.T, steps int, step func(i int)) {
	var before footprint
	for i := range steps {
		if step(i); i == steps/5 {
			before = measureFootprint()
		}
	}
	t.Logf("before: %+v, after: %+v", before, measureFootprint())
	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		after := measureFootprint()
		assert.Less(t, after.heap, before.heap+1<<20)
		assert.Less(t, after.mappedCode, before.mappedCode+128<<10)
		assert.LessOrEqual(t, after.goroutines, before.goroutines+1, "one is the assertion's")
	}, time.Minute, time.Millisecond)
}

func TestReloadsStayLevel(t *testing.T) {
	assertLevel(t, 500, func(int) { mustRun(t, mustLoad(t, "testdata/tf2"), tfir.Tensors{"x": row(1, 2, 3)}) })
}

func TestShapesStayLevel(t *testing.T) {
	const vector = "tensor<?xf32>"
	model, err := loadText("m.mlir", mainOf(vector, vector, "%y = stablehlo.add %x, %x : "+vector))
	require.NoError(t, err)
	assertLevel(t, 10_000, func(i int) { mustRun(t, model, tfir.Tensors{"arg0": tensor.Zeros(tensor.F32, i)}) })
	runtime.KeepAlive(model)
}

func TestManyCallersGetTheSerialResults(t *testing.T) {
	const callers = 64
	serial, shared := mustLoad(t, "testdata/tf2", tfir.WithThreads(1)), mustLoad(t, "testdata/tf2")
	var inputs, want []tfir.Tensors
	for _, batch := range []int{0, 1, 2, 3, 7, 16, 100, 5000} {
		x := tensor.Zeros(tensor.F32, batch, 3)
		for i := range x.Len() {
			tensor.Data[float32](x)[i] = 1 / float32(i+batch)
		}
		inputs, want = append(inputs, tfir.Tensors{"x": x}), append(want, mustRun(t, serial, tfir.Tensors{"x": x}))
	}
	var group errgroup.Group
	for caller := range callers {
		group.Go(func() error {
			for call := range 2 * len(inputs) {
				i := (caller + call) % len(inputs)
				if got, err := shared.Run(t.Context(), inputs[i]); err != nil || !got["y"].Identical(want[i]["y"]) {
					return errors.Join(err, errors.New("the result differs from the serial one"))
				}
			}
			return nil
		})
	}
	require.NoError(t, group.Wait())
}

func TestAModelRunsOnAFakeClock(t *testing.T) {
	const n, matrix = 256, "tensor<256x256xf32>"
	identity := make([]float32, n*n)
	for i := range n {
		identity[i*n+i] = 1
	}
	square := func(t *testing.T) {
		model, err := loadText("m.mlir", mainOf(matrix, matrix, fmt.Sprintf("%%y = stablehlo.dot %%x, %%x : (%s, %[1]s) -> %[1]s", matrix)))
		require.NoError(t, err)
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		inputs := tfir.Tensors{"arg0": tensor.Of(identity, n, n)}
		outputs, err := model.Run(ctx, inputs)
		require.NoError(t, err)
		require.Len(t, outputs, 1)
		for _, output := range outputs {
			assert.Equal(t, inputs["arg0"].Bytes(), output.Bytes())
		}
		for range 20 { // at various points of a run
			ctx, cancel := context.WithCancel(ctx)
			go cancel()
			if _, err := model.Run(ctx, inputs); err != nil {
				require.ErrorIs(t, err, context.Canceled)
			}
		}
	}
	synctest.Test(t, square)
	square(t)
	synctest.Test(t, square)
}

func TestNoFileOfAModelMayLeadOutside(t *testing.T) {
	for _, name := range []string{"variables", "variables/variables.index", "variables/variables.data-00000-of-00001", "assets"} {
		dir, _ := copyOfTables(t)
		inside, outside := filepath.Join(dir, name), filepath.Join(t.TempDir(), "secret")
		require.NoError(t, os.Rename(inside, outside))
		if err := os.Symlink(outside, inside); err != nil {
			t.Skip(err)
		}
		_, err := tfir.Load(dir)
		require.ErrorContains(t, err, "is a link that leads out of the model's folder", name)
	}
}

// No code that a model can reach has the means to write a file or to open a connection.
func TestOnlyTheReaderOfFilesTouchesTheSystem(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip(err)
	}
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", `{{.ImportPath}} {{join .Imports " "}}`, ".").Output()
	require.NoError(t, err)
	var users []string
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		assert.NotContains(t, []string{"net", "os/exec", "plugin"}, paths[0])
		if own, ok := strings.CutPrefix(paths[0], "github.com/tfir/tfir"); ok {
			for _, path := range paths[1:] {
				if path == "os" || path == "syscall" || strings.HasPrefix(path, "golang.org/x/sys/") && path != "golang.org/x/sys/cpu" {
					users = append(users, own)
				}
			}
		}
	}
	assert.Subset(t, []string{"/internal/modelfile", "/internal/hostmemory", "/internal/preempt", "/executor/internal/machine", "/executor/internal/pages"}, users)
}
