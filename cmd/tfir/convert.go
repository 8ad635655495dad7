package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/ir/dot"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/export"
)

var (
	stages  = []string{string(tfir.TF), string(tfir.MHLO), string(tfir.StableHLO), string(tfir.Fused)}
	formats = append(slices.Clone(stages), "graphdef", "dot")
)

type convertFlags struct {
	runFlags
	to, stage string
}

func convertCommand() *cobra.Command {
	var flags convertFlags
	cmd := &cobra.Command{
		Use:   "convert --to=tf|mhlo|stablehlo|fused|graphdef|dot [flags] MODEL",
		Short: "Write one signature of a model as MLIR text, a GraphDef or a drawing",
		Example: `  tfir convert --to=stablehlo --in in.npz --out model.mlir model
  tfir convert --to=graphdef --out frozen.pb model
  tfir convert --to=dot --stage=fused --in in.npz model | dot -Tsvg > kernels.svg`,
		Args: cobra.MatchAll(func(*cobra.Command, []string) error { return flags.check() }, cobra.ExactArgs(1)),
		RunE: func(cmd *cobra.Command, args []string) error {
			write, err := flags.convert(cmd.Context(), args[0], cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			if flags.out == "" {
				return write(cmd.OutOrStdout())
			}
			return writeWhole(flags.out, write)
		},
	}
	cmd.Flags().StringVar(&flags.to, "to", "", "what to write: tf, mhlo, stablehlo or fused ops as text, graphdef, or dot")
	cmd.Flags().StringVar(&flags.stage, "stage", "", "the ops that dot draws: tf, mhlo, stablehlo or fused (default the model's own)")
	flags.registerSelection(cmd)
	cmd.Flags().StringVar(&flags.in, "in", "", "give the inputs the shapes that they have in this .npz or .npy `file`")
	cmd.Flags().StringVar(&flags.out, "out", "", "write to this `file`; a GraphDef is text if it ends in .pbtxt (default stdout)")
	return cmd
}

func (f *convertFlags) check() error {
	switch {
	case !slices.Contains(formats, f.to):
		return fmt.Errorf("--to is %q, want tf, mhlo, stablehlo, fused, graphdef or dot", f.to)
	case f.stage != "" && f.to != "dot":
		return errors.New("--stage is for --to=dot")
	case f.stage != "" && !slices.Contains(stages, f.stage):
		return fmt.Errorf("--stage is %q, want tf, mhlo, stablehlo or fused", f.stage)
	}
	return nil
}

// convert returns the function that writes the converted model.
func (f *convertFlags) convert(ctx context.Context, path string, notes io.Writer) (func(io.Writer) error, error) {
	inputs, err := f.readInputs()
	if err != nil {
		return nil, err
	}
	doing(ctx, "loading %s", path)
	source, err := tfir.Import(path, f.options(inputs)...)
	if err != nil {
		return nil, err
	}
	signature, err := source.Signature("")
	if err == nil {
		err = f.nameInput(inputs, signature)
	}
	if err != nil {
		return nil, err
	}
	shapes := map[string]tensor.Shape{}
	for name, t := range inputs {
		shapes[name] = t.Shape()
	}
	doing(ctx, "converting to %s", f.to)
	switch f.to {
	case "graphdef":
		graph, err := source.GraphDef(ctx, "", shapes)
		if err != nil {
			return nil, err
		}
		return f.graphWriter(graph, signature, notes)
	case "dot":
		module, err := source.Convert(ctx, "", tfir.Dialect(f.stage), shapes)
		names := dot.Options{Inputs: signature.InputNames(), Outputs: signature.OutputNames()}
		return func(w io.Writer) error { return dot.Write(w, module, names) }, err
	}
	module, err := source.Convert(ctx, "", tfir.Dialect(f.to), shapes)
	return func(w io.Writer) error { return ir.Print(w, module, ir.PrintOptions{}) }, err
}

// graphWriter returns the function that writes graph, and tells what its user could not guess.
func (f *convertFlags) graphWriter(graph *export.Graph, signature tfir.Signature, notes io.Writer) (func(io.Writer) error, error) {
	marshal := graph.MarshalBinary
	if strings.EqualFold(filepath.Ext(f.out), ".pbtxt") {
		marshal = graph.MarshalText
	}
	data, err := marshal()
	if err != nil {
		return nil, err
	}
	noteRenamed := func(kind string, names, nodes []string) {
		for i, name := range names {
			if name != nodes[i] {
				fmt.Fprintf(notes, "%s %q is the node %q\n", kind, name, nodes[i])
			}
		}
	}
	noteRenamed("input", signature.InputNames(), graph.Feeds)
	noteRenamed("output", signature.OutputNames(), graph.Fetches)
	if graph.Initializer != "" {
		fmt.Fprintf(notes, "the node %q must run first\n", graph.Initializer)
	}
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}, nil
}
