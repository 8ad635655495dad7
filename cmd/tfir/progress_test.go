package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestProgressMakesWayForOutput(t *testing.T) {
	var screen strings.Builder
	p := &progress{terminal: &screen, columns: 16}
	ctx := context.WithValue(t.Context(), progressKey{}, p)

	doing(ctx, "loading %s", "a/long/path")
	p.draw(time.Second)
	doing(ctx, "running")
	p.draw(2 * time.Second)
	fmt.Fprint(yielding{p, &screen}, "result")
	p.draw(3 * time.Second)
	assert.Equal(t, "\r[1s] loading a/"+"\r[2s] running   "+"\r               \r"+"result", screen.String())
}

func TestNoProgressWithoutATerminal(t *testing.T) {
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	var cmd cobra.Command
	cmd.SetErr(log)
	cmd.SetContext(t.Context())
	defer showProgress(&cmd)()
	assert.Nil(t, cmd.Context().Value(progressKey{}))
	require.NoError(t, log.Close())
}
