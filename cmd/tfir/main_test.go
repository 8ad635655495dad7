package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// outcome is all that a shell sees of one command.
type outcome struct {
	status         int
	stdout, stderr string
}

func invoke(t *testing.T, stdin string, args ...string) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	status := execute(t.Context(), args, strings.NewReader(stdin), &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

func TestBadUsageExitsWithTwo(t *testing.T) {
	for _, args := range [][]string{nil, {"frobnicate"}, {"--frobnicate"}} {
		got := invoke(t, "", args...)
		assert.Equal(t, exitUsage, got.status, args)
		assert.Empty(t, got.stdout, args)
		assert.Contains(t, got.stderr, "--help", args)
	}
}

func TestHelpGoesToStdout(t *testing.T) {
	got := invoke(t, "", "--help")
	assert.Equal(t, exitOK, got.status)
	assert.Contains(t, got.stdout, "Usage:")
	assert.Empty(t, got.stderr)
}

func TestEveryHelpHasExamples(t *testing.T) {
	assert.Contains(t, invoke(t, "", "--help").stdout, "Examples:")
	for _, cmd := range subcommands() {
		assert.Contains(t, invoke(t, "", cmd.Name(), "--help").stdout, "Examples:\n  tfir "+cmd.Name())
	}
}

func TestVersion(t *testing.T) {
	assert.Regexp(t, `^tfir version \S+\ngo.* \w+/\w+, back end \w+\n$`, invoke(t, "", "version").stdout)
	assert.Regexp(t, `^tfir version \S+\n$`, invoke(t, "", "--version").stdout)
}
