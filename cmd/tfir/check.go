package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfir/tfir/check"
	"github.com/tfir/tfir/executor"
)

func checkCommand() *cobra.Command {
	var options executor.Options
	cmd := &cobra.Command{
		Use:   "check [--portable] FILE.mlir...",
		Short: "Run programs that check their own results",
		Example: `  tfir check tests/*.mlir
  tfir check --portable add.mlir`,
		ValidArgsFunction: filesEndingIn("mlir"),
		Args:              cobra.MinimumNArgs(1),
	}
	cmd.Flags().BoolVar(&options.Portable, "portable", false, "run Go loops in place of machine code")
	cmd.RunE = func(cmd *cobra.Command, files []string) error {
		failed := 0
		for i, file := range files {
			doing(cmd.Context(), "checking %d of %d: %s", i+1, len(files), file)
			verdict := "ok " + file
			if err := check.File(cmd.Context(), file, options); err != nil {
				verdict = fmt.Sprintf("FAIL %s: %s", file, strings.ReplaceAll(err.Error(), "\n", "; "))
				failed++
			}
			if _, err := fmt.Fprintln(cmd.OutOrStdout(), verdict); err != nil {
				return err
			}
		}
		if failed > 0 {
			return fmt.Errorf("%d of %d files failed", failed, len(files))
		}
		return nil
	}
	return cmd
}
