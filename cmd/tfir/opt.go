package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/exp/slices"

	_ "github.com/tfir/tfir/dialect" // importing a dialect defines its ops and passes
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/ir/bytecode"
	"github.com/tfir/tfir/mhlo"
	_ "github.com/tfir/tfir/mhlo/chlo"
	_ "github.com/tfir/tfir/mhlo/quantize"
	"github.com/tfir/tfir/mhlo/vhlo"
	"github.com/tfir/tfir/rewrite"
	_ "github.com/tfir/tfir/tf/legalize"
	_ "github.com/tfir/tfir/tf/passes/canonical"
	_ "github.com/tfir/tfir/tf/passes/device"
	_ "github.com/tfir/tfir/tf/passes/graph"
	_ "github.com/tfir/tfir/tf/passes/outside"
	_ "github.com/tfir/tfir/tf/passes/shapes"
)

// optimizer is one run of tfir opt.
type optimizer struct {
	pipelineText, spelling           string
	printAfter                       []string
	split, verifyEach, printAfterAll bool
	timing, trace, listPasses        bool
	print                            ir.PrintOptions

	pipeline       rewrite.Pipeline
	timings        rewrite.Timings
	stdout, stderr io.Writer
}

var spellings = map[string]*ir.Spelling{"": nil, "mhlo": ir.OwnNames, "stablehlo": mhlo.StableHLO}

func optCommand() *cobra.Command {
	var o optimizer
	cmd := &cobra.Command{
		Use:   "opt [flags] FILE|-",
		Short: "Read MLIR text or bytecode, run passes on it and print the result",
		Example: `  tfir opt --list-passes
  tfir opt --pass-pipeline='builtin.module(func.func(canonicalize,cse))' model.mlir
  tfir opt --pass-pipeline=inline,canonicalize --trace model.mlir
  tfir convert --to=tf model | tfir opt --pass-pipeline='tf-shape-inference{always}' -`,
		Args: func(cmd *cobra.Command, args []string) error {
			var known bool
			if o.print.Spelling, known = spellings[o.spelling]; !known {
				return fmt.Errorf("--spelling is %q, want mhlo or stablehlo", o.spelling)
			}
			if o.listPasses {
				return cobra.NoArgs(cmd, args)
			}
			return cobra.ExactArgs(1)(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			o.stdout, o.stderr = cmd.OutOrStdout(), cmd.ErrOrStderr()
			if o.listPasses {
				return listPasses(o.stdout)
			}
			source, err := readSource(args[0], cmd.InOrStdin())
			if err != nil {
				return err
			}
			return o.run(cmd.Context(), source)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.pipelineText, "pass-pipeline", "", "the passes to run, as in 'builtin.module(func.func(canonicalize,cse))'")
	flags.BoolVar(&o.listPasses, "list-passes", false, "list the passes and exit")
	flags.BoolVar(&o.split, "split-input-file", false, "treat the parts between '"+ir.SplitMarker+"' lines separately")
	flags.BoolVar(&o.verifyEach, "verify-each", true, "verify after each pass, not only after the last")
	flags.StringVar(&o.spelling, "spelling", "", "print as mhlo or stablehlo, whichever the input is")
	flags.BoolVar(&o.print.Generic, "mlir-print-op-generic", false, "print every op in the generic form")
	flags.BoolVar(&o.print.Locations, "mlir-print-debuginfo", false, "print locations")
	flags.StringSliceVar(&o.printAfter, "mlir-print-ir-after", nil, "print the IR to stderr after these passes")
	flags.BoolVar(&o.printAfterAll, "mlir-print-ir-after-all", false, "print the IR to stderr after each pass")
	flags.BoolVar(&o.timing, "mlir-timing", false, "print the time of each step to stderr")
	flags.BoolVar(&o.trace, "trace", false, "print each pattern that fires or declines to stderr")
	return cmd
}

func listPasses(w io.Writer) error {
	var list strings.Builder
	for _, pass := range rewrite.RegisteredPasses() {
		fmt.Fprintf(&list, "%s\n    %s\n", pass.Name, pass.Summary)
	}
	_, err := io.WriteString(w, list.String())
	return err
}

func readSource(name string, stdin io.Reader) (ir.Source, error) {
	if name == "-" {
		text, err := io.ReadAll(stdin)
		return ir.Source{File: "<stdin>", Text: text}, err
	}
	text, err := os.ReadFile(name)
	return ir.Source{File: name, Text: text}, err
}

// optGCPercent makes collections rare. Nearly all that opt allocates is IR that
// lives until it is printed, so they would find little to free.
const optGCPercent = 800

func (o *optimizer) run(ctx context.Context, source ir.Source) (err error) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(optGCPercent)
	}
	if o.pipeline, err = rewrite.ParsePipeline(o.pipelineText); err != nil {
		return err
	}
	for _, name := range o.printAfter {
		if _, ok := rewrite.LookupPass(name); !ok {
			return fmt.Errorf("--mlir-print-ir-after: there is no pass %s", name)
		}
	}
	ctx = rewrite.WithMonitor(ctx, rewrite.Monitor{Verify: o.verifyEach, Timings: &o.timings, After: o.afterPass})
	if o.trace {
		ctx = rewrite.WithTrace(ctx, func(e rewrite.Event) { fmt.Fprintln(o.stderr, e) })
	}
	if o.timing {
		defer func() { fmt.Fprint(o.stderr, o.timings) }()
	}

	parts := []ir.Source{source}
	if o.split && !bytecode.Is(source.Text) {
		parts = source.Split()
	}
	// As in MLIR, a part that is refused prints nothing and the others go on.
	var faults []error
	for i, part := range parts {
		if i > 0 {
			fmt.Fprintf(o.stdout, "\n%s\n", ir.SplitMarker)
		}
		faults = append(faults, o.process(ctx, part))
	}
	return errors.Join(faults...)
}

func (o *optimizer) process(ctx context.Context, source ir.Source) error {
	doing(ctx, "parsing %s", source.File)
	start := time.Now()
	module, err := parse(source)
	if o.timings.Add("parse and verify", time.Since(start)); err != nil {
		return err
	}
	doing(ctx, "running passes")
	if err := o.pipeline.Run(ctx, module); err != nil {
		return err
	}
	if !o.verifyEach {
		if err := ir.Verify(module); err != nil {
			return err
		}
	}
	start = time.Now()
	err = ir.Print(o.stdout, module, o.print)
	o.timings.Add("print", time.Since(start))
	return err
}

func parse(source ir.Source) (*ir.ModuleOp, error) {
	if !bytecode.Is(source.Text) {
		return source.Parse()
	}
	module, err := vhlo.Read(source.Text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source.File, err)
	}
	return module, nil
}

func (o *optimizer) afterPass(run rewrite.PassRun) error {
	if !o.printAfterAll && !slices.Contains(o.printAfter, run.Pass.Name()) {
		return nil
	}
	return rewrite.PrintAfter(o.stderr, o.print)(run)
}
