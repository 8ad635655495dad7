package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/executor"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "version",
		Short:             "Print the version, and the back end that this machine gets",
		Example:           "  tfir version",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			backend, err := defaultBackend()
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "tfir version %s\n%s %s/%s, back end %s\n",
				version(), runtime.Version(), runtime.GOOS, runtime.GOARCH, backend)
			return err
		},
	}
}

// version returns the version of the module, as the go command recorded it.
func version() string {
	var recorded string
	if build, ok := debug.ReadBuildInfo(); ok {
		recorded = build.Main.Version
	}
	return cmp.Or(recorded, "(devel)")
}

func defaultBackend() (string, error) {
	empty, err := builder.NewFunc("empty").Finish()
	if err != nil {
		return "", err
	}
	program, err := executor.Compile(empty, executor.Options{})
	if err != nil {
		return "", err
	}
	return program.Backend(), nil
}
