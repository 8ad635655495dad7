package gomlx_test

import (
	"os"
	"os/exec"
	"regexp"
	"testing"

	"github.com/gomlx/compute"
	_ "github.com/gomlx/compute/gobackend"
	"github.com/gomlx/compute/support/backendtest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	_ "github.com/tfir/tfir/gomlx"
)

func newBackend(tb testing.TB, config string) compute.Backend {
	tb.Helper()
	backend, err := compute.NewWithConfig(config)
	require.NoError(tb, err)
	tb.Cleanup(backend.Finalize)
	return backend
}

func TestConformance(t *testing.T) {
	for _, config := range []string{"tfir", "tfir:portable"} {
		t.Run(config, func(t *testing.T) { backendtest.RunAll(t, newBackend(t, config), nil) })
	}
}

// The suite skips what a back end says it lacks, and only its log tells of that.
func TestConformanceSkipsNothing(t *testing.T) {
	log, err := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^TestConformance$/^tfir$").CombinedOutput()
	require.NoError(t, err, "%s", log)
	assert.Contains(t, string(log), "--- PASS: TestConformance/tfir/FusedOps")
	assert.Empty(t, regexp.MustCompile(`--- SKIP: .*`).FindAllString(string(log), -1))
}

func TestConfigIsChecked(t *testing.T) {
	assert.Equal(t, "tfir", newBackend(t, "tfir:threads=1, portable").Name())
	for config, want := range map[string]string{
		"tfir:threads=0": `threads is "0", want a positive number`,
		"tfir:threads":   `threads is "", want a positive number`,
		"tfir:cuda":      `unknown setting "cuda"`,
	} {
		_, err := compute.NewWithConfig(config)
		assert.ErrorContains(t, err, want)
	}
}
