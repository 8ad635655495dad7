package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfir/tfir"
	"github.com/tfir/tfir/rewrite"
)

// completeFlags tells the shell what values cmd's flags take. A flag that is not named
// here takes any file.
func completeFlags(cmd *cobra.Command) {
	for name, complete := range map[string]cobra.CompletionFunc{
		"signature":           completeSignature,
		"fetch":               cobra.NoFileCompletions,
		"threads":             cobra.NoFileCompletions,
		"seconds":             cobra.NoFileCompletions,
		"in":                  filesEndingIn("npz", "npy"),
		"replay":              filesEndingIn("npz"),
		"to":                  oneOf(formats...),
		"stage":               oneOf(stages...),
		"spelling":            oneOf("mhlo", "stablehlo"),
		"pass-pipeline":       completePass,
		"mlir-print-ir-after": completePass,
	} {
		if cmd.Flag(name) != nil {
			cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, complete))
		}
	}
}

func oneOf(words ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp)
}

func filesEndingIn(extensions ...string) cobra.CompletionFunc {
	return cobra.FixedCompletions(extensions, cobra.ShellCompDirectiveFilterFileExt)
}

// completeSignature offers the signatures of the model, if that is on the line already.
func completeSignature(_ *cobra.Command, args []string, _ string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	if len(args) > 0 {
		if source, err := tfir.Import(args[0]); err == nil {
			for _, signature := range source.Signatures() {
				names = append(names, shown(signature.Name))
			}
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// completePass completes the last name in a list or a pipeline of passes.
func completePass(_ *cobra.Command, _ []string, typed string) (passes []cobra.Completion, _ cobra.ShellCompDirective) {
	start := strings.LastIndexAny(typed, ",(") + 1
	for _, pass := range rewrite.RegisteredPasses() {
		if strings.HasPrefix(pass.Name, typed[start:]) {
			passes = append(passes, cobra.CompletionWithDesc(typed[:start]+pass.Name, pass.Summary))
		}
	}
	return passes, cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveNoSpace
}
