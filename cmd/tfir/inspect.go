package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/tfir/tfir"
	"github.com/tfir/tfir/tf/legalize"
)

// inspection is what inspect --json prints.
type inspection struct {
	Signatures []signatureReport `json:"signatures"`
}

type signatureReport struct {
	Name        string         `json:"name"`
	Inputs      []tensorReport `json:"inputs"`
	Outputs     []tensorReport `json:"outputs"`
	Ops         map[string]int `json:"ops"`
	Unsupported []string       `json:"unsupported"`
	Error       string         `json:"error,omitempty"`

	unsupported []legalize.UnsupportedOp
}

type tensorReport struct {
	Name  string `json:"name"`
	DType string `json:"dtype"`
	Shape []int  `json:"shape"` // null if the rank is unknown

	text string
}

func inspectCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "inspect [flags] MODEL",
		Short: "Show a model's signatures, its ops, and those that are not supported",
		Example: `  tfir inspect model
  tfir inspect --json model | jq '.signatures[].unsupported'`,
		Args: cobra.ExactArgs(1),
	}
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		doing(cmd.Context(), "loading %s", args[0])
		source, err := tfir.Import(args[0])
		if err != nil {
			return err
		}
		var report inspection
		for _, signature := range source.Signatures() {
			report.Signatures = append(report.Signatures, inspect(source, signature))
		}
		if *asJSON {
			encoder := json.NewEncoder(cmd.OutOrStdout())
			encoder.SetIndent("", "  ")
			return encoder.Encode(report)
		}
		return report.print(cmd.OutOrStdout())
	}
	return cmd
}

func inspect(source *tfir.Source, signature tfir.Signature) signatureReport {
	report := signatureReport{
		Name: signature.Name, Inputs: tensorReports(signature.Inputs), Outputs: tensorReports(signature.Outputs),
		Ops: map[string]int{}, Unsupported: []string{},
	}
	census, err := source.Census(signature.Name)
	if err != nil {
		report.Error = err.Error()
		return report
	}
	report.Ops, report.unsupported = census.Counts, census.Unsupported
	for _, op := range census.Unsupported {
		report.Unsupported = append(report.Unsupported, op.Name)
	}
	return report
}

func tensorReports(specs []tfir.TensorSpec) []tensorReport {
	reports := make([]tensorReport, len(specs))
	for i, spec := range specs {
		reports[i] = tensorReport{Name: spec.Name, DType: spec.DType.String(), text: spec.String()}
		if spec.Ranked {
			reports[i].Shape = append([]int{}, spec.Shape...)
		}
	}
	return reports
}

func (r inspection) print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for i, signature := range r.Signatures {
		if i > 0 {
			fmt.Fprintln(table)
		}
		signature.print(table)
	}
	return table.Flush()
}

func (r signatureReport) print(table *tabwriter.Writer) {
	fmt.Fprintf(table, "signature %s\n", shown(r.Name))
	for _, t := range r.Inputs {
		fmt.Fprintf(table, "  input\t%s\t%s\n", shown(t.Name), t.text)
	}
	for _, t := range r.Outputs {
		fmt.Fprintf(table, "  output\t%s\t%s\n", shown(t.Name), t.text)
	}
	if r.Error != "" {
		fmt.Fprintf(table, "  error: %s\n", shown(r.Error))
		return
	}

	total := 0
	for _, count := range r.Ops {
		total += count
	}
	fmt.Fprintf(table, "  ops: %d\n", total)
	commonestFirst := func(a, b string) int { return cmp.Or(r.Ops[b]-r.Ops[a], cmp.Compare(a, b)) }
	for _, op := range slices.SortedFunc(maps.Keys(r.Ops), commonestFirst) {
		fmt.Fprintf(table, "       %*d  %s\n", len(strconv.Itoa(total)), r.Ops[op], shown(op))
	}
	for _, op := range r.unsupported {
		fmt.Fprintf(table, "  unsupported: %s\n", shown(op.String()))
	}
}
