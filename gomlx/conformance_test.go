package gomlx_test

import (
	"testing"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/support/backendtest"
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
