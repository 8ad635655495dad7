package main

import (
	"bufio"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfir/tfir/tensor"
)

func runCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "run [flags] MODEL",
		Short: "Run a model once, and print or save its outputs",
		Example: `  tfir run --in in.npz model
  tfir run --signature embed --in ids.npy --out out.npz model
  tfir run --fetch logits,pool:0 --in in.npz frozen.pb`,
		Args: cobra.ExactArgs(1),
	}
	flags.register(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		inputs, err := flags.readInputs()
		if err != nil {
			return err
		}
		model, err := flags.load(cmd.Context(), args[0], inputs)
		if err != nil {
			return err
		}
		doing(cmd.Context(), "compiling and running")
		outputs, err := model.Run(cmd.Context(), inputs)
		if err != nil {
			return flags.hintAtIn(err)
		}
		if flags.out != "" {
			return flags.writeOutputs(outputs)
		}
		w := bufio.NewWriter(cmd.OutOrStdout())
		for _, spec := range model.Signature().Outputs {
			t := outputs[spec.Name]
			fmt.Fprintf(w, "%s: %v%v\n", shown(spec.Name), t.DType(), t.Shape())
			printElements(w, t, 0, 0)
			fmt.Fprintln(w)
		}
		return w.Flush()
	}
	return cmd
}

// A tensor of more than printedWhole elements shows only each dimension's ends, and a string only its first bytes.
const (
	printedWhole = 1000
	printedEnds  = 3
	printedBytes = 1 << 20
)

// printElements prints, in nested brackets, the part of t that begins at an element
// and spans the dimensions from dim on.
func printElements(w *bufio.Writer, t *tensor.Tensor, dim, start int) {
	if t.Len() == 0 {
		fmt.Fprint(w, "[]")
		return
	}
	if dim == t.Rank() {
		fmt.Fprint(w, elementText(t, start))
		return
	}
	size, stride, separator := t.Shape()[dim], t.Shape()[dim+1:].Len(), " "
	if dim < t.Rank()-1 {
		separator = "\n" + strings.Repeat(" ", dim+1)
	}
	fmt.Fprint(w, "[")
	for i := 0; i < size; i++ {
		if i > 0 {
			fmt.Fprint(w, separator)
		}
		if t.Len() > printedWhole && i == printedEnds && size > 2*printedEnds {
			fmt.Fprint(w, "...", separator)
			i = size - printedEnds
		}
		printElements(w, t, dim+1, start+i*stride)
	}
	fmt.Fprint(w, "]")
}

func elementText(t *tensor.Tensor, i int) string {
	switch dtype := t.DType(); {
	case dtype == tensor.String:
		text := tensor.Data[string](t)[i]
		if len(text) > printedBytes {
			return strconv.Quote(text[:printedBytes]) + "..."
		}
		return strconv.Quote(text)
	case dtype == tensor.Bool:
		return strconv.FormatBool(tensor.Data[bool](t)[i])
	case dtype == tensor.C64:
		return fmt.Sprint(tensor.Data[complex64](t)[i])
	case dtype == tensor.C128:
		return fmt.Sprint(tensor.Data[complex128](t)[i])
	case dtype.IsFloat():
		return strconv.FormatFloat(t.FloatAt(i), 'g', -1, max(dtype.Bits(), 32))
	case dtype.IsSigned():
		return strconv.FormatInt(t.IntAt(i), 10)
	case dtype.IsUnsigned():
		return strconv.FormatUint(t.BitsAt(i), 10)
	}
	return tensor.Data[*tensor.Tensor](t)[i].String()
}
