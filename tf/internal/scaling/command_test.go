package scaling_test

import (
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/ir"
)

var command = flag.String("tfir", "", "the tfir binary that BenchmarkCommand times")

// BenchmarkCommand times whole processes of tfir opt: text in, the pass, text out.
func BenchmarkCommand(b *testing.B) {
	if *command == "" {
		b.Skip("-tfir names no binary")
	}
	eachWorkload(func(name string, w workload) {
		b.Run(name, func(b *testing.B) {
			compare(b, func(ops int) func() time.Duration {
				file := w.save(b, w.ofSize(b, ops))
				return func() time.Duration { return timeCommand(b, "opt", "--pass-pipeline="+w.pass.Name(), file) }
			})
		})
	})
}

// save returns the name of a file with the module's text.
func (w workload) save(b *testing.B, module *ir.ModuleOp) string {
	b.Helper()
	if w.annotate != nil {
		w.annotate(module)
	}
	file := filepath.Join(b.TempDir(), "in.mlir")
	require.NoError(b, os.WriteFile(file, []byte(ir.Text(module)), 0o600))
	return file
}

func timeCommand(b *testing.B, args ...string) time.Duration {
	b.Helper()
	var complaints strings.Builder
	cmd := exec.CommandContext(b.Context(), *command, args...)
	cmd.Stdout, cmd.Stderr = io.Discard, &complaints
	start := time.Now()
	require.NoError(b, cmd.Run(), &complaints)
	return time.Since(start)
}
