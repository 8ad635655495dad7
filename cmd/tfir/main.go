// Command tfir runs, times, inspects and rewrites models. docs/cli.md is its manual.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
)

// The exit statuses.
const (
	exitOK      = 0
	exitRefused = 1
	exitUsage   = 2
)

func main() {
	os.Exit(execute(context.Background(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

// subcommands returns every command. Each sets RunE, and uses the streams of the
// command that it is given.
func subcommands() []*cobra.Command {
	return []*cobra.Command{runCommand(), benchCommand(), inspectCommand(), optCommand(), convertCommand(), checkCommand(), versionCommand()}
}

// execute runs one command line and returns its exit status.
func execute(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := &cobra.Command{
		Use:   "tfir",
		Short: "Run, time, inspect and rewrite TensorFlow and StableHLO models",
		Long: `Run, time, inspect and rewrite TensorFlow and StableHLO models.

A MODEL is a SavedModel's folder, a GraphDef (.pb, .pbtxt), MLIR text (.mlir) or what JAX exports.`,
		Example: `  tfir inspect model                        # its inputs, outputs and ops
  tfir run --in in.npz model                # print its outputs
  tfir bench --profile --in in.npz model    # where its time goes
  source <(tfir completion bash)            # complete commands, flags and passes`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE:          func(*cobra.Command, []string) error { return errors.New("no command was given") },
	}
	root.SetArgs(append([]string{}, args...)) // given nil, cobra reads os.Args
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	// Whatever fails before a command starts its work is a fault in the command line.
	started := false
	for _, cmd := range subcommands() {
		run := cmd.RunE
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			started = true
			defer showProgress(cmd)()
			return run(cmd, args)
		}
		completeFlags(cmd)
		root.AddCommand(cmd)
	}

	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return exitOK
	case started:
		fmt.Fprintf(stderr, "tfir: %v\n", err)
		return exitRefused
	}
	fmt.Fprintf(stderr, "tfir: %v\nRun '%s --help' for usage.\n", err, cmd.CommandPath())
	return exitUsage
}
