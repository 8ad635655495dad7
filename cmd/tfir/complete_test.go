package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/stretchr/testify/assert"
)

func TestCompletion(t *testing.T) {
	const words, parts = cobra.ShellCompDirectiveNoFileComp, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
	for line, want := range map[string]struct {
		offer     string
		directive cobra.ShellCompDirective
	}{
		"be":                                  {"bench", words},
		"bench --pro":                         {"--profile", words},
		"run ":                                {"", cobra.ShellCompDirectiveDefault},
		"run --in ":                           {"npz", cobra.ShellCompDirectiveFilterFileExt},
		"run --signature ":                    {"", words},
		"run missing --signature ":            {"", words},
		"run " + savedModel + " --signature ": {"serving_default", words},
		"check ":                              {"mlir", cobra.ShellCompDirectiveFilterFileExt},
		"convert --to=":                       {"graphdef", words},
		"convert --stage ":                    {"fused", words},
		"opt --pass-pipeline=canon":           {"canonicalize", parts},
		"opt --pass-pipeline=func.func(cse,c": {"func.func(cse,canonicalize", parts},
	} {
		got := invoke(t, "", append([]string{cobra.ShellCompNoDescRequestCmd}, strings.Split(line, " ")...)...)
		lines := strings.Split(got.stdout, "\n")
		assert.Contains(t, lines, want.offer, line)
		assert.Contains(t, lines, fmt.Sprintf(":%d", want.directive), line)
	}
}

func TestCompletionScripts(t *testing.T) {
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		got := invoke(t, "", "completion", shell)
		assert.Equal(t, exitOK, got.status, shell)
		assert.Contains(t, got.stdout, cobra.ShellCompRequestCmd, shell)
	}
}
