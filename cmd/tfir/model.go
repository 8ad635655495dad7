package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tfir/tfir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tensor/npz"
)

// runFlags are the flags that run and bench share, and convert in part.
type runFlags struct {
	signature string
	fetches   []string
	in, out   string
	threads   uint16
	portable  bool
}

// registerSelection adds the flags that say which part of a model is meant.
func (f *runFlags) registerSelection(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.signature, "signature", "", "the signature or MLIR function (default serving_default or main)")
	flags.StringSliceVar(&f.fetches, "fetch", nil, "the graph's tensors to compute, as `node[:k],...` (default those that nothing uses)")
	cmd.MarkFlagsMutuallyExclusive("signature", "fetch")
}

func (f *runFlags) register(cmd *cobra.Command) {
	f.registerSelection(cmd)
	flags := cmd.Flags()
	flags.StringVar(&f.in, "in", "", "read the inputs from this .npz `file`, or the only one from a .npy file")
	flags.StringVar(&f.out, "out", "", "write the outputs to this .npz `file`")
	flags.Uint16Var(&f.threads, "threads", 0, "use at most `N` cores (default all)")
	flags.BoolVar(&f.portable, "portable", false, "run Go loops in place of machine code")
}

// unnamed is the key of the array in a .npy file, until the model tells its name.
const unnamed = ""

func (f *runFlags) readInputs() (tfir.Tensors, error) {
	if f.in == "" {
		return tfir.Tensors{}, nil
	}
	if strings.EqualFold(filepath.Ext(f.in), ".npy") {
		array, err := npz.ReadArrayFile(f.in)
		return tfir.Tensors{unnamed: array}, err
	}
	return npz.ReadFile(f.in)
}

// nameInput makes the array of a .npy file the signature's only input.
func (f *runFlags) nameInput(inputs tfir.Tensors, signature tfir.Signature) error {
	array := inputs[unnamed]
	if array == nil {
		return nil
	}
	if len(signature.Inputs) != 1 {
		return fmt.Errorf("%s holds one array, but the model has %d inputs; save them by name with numpy.savez", f.in, len(signature.Inputs))
	}
	delete(inputs, unnamed)
	inputs[signature.Inputs[0].Name] = array
	return nil
}

func (f *runFlags) options(inputs tfir.Tensors) []tfir.Option {
	return []tfir.Option{
		tfir.WithSignature(f.signature),
		tfir.WithFeeds(slices.DeleteFunc(slices.Sorted(maps.Keys(inputs)), func(name string) bool { return name == unnamed })...),
		tfir.WithFetches(f.fetches...),
		tfir.WithThreads(int(f.threads)),
		tfir.WithPortable(f.portable),
	}
}

// load loads the model that the inputs are for, and converts them to its dtypes.
func (f *runFlags) load(ctx context.Context, path string, inputs tfir.Tensors) (*tfir.Model, error) {
	doing(ctx, "loading %s", path)
	model, err := tfir.Load(path, f.options(inputs)...)
	if err == nil {
		err = f.nameInput(inputs, model.Signature())
	}
	if err == nil {
		err = narrowInputs(inputs, model.Signature())
	}
	return model, err
}

func narrowInputs(inputs tfir.Tensors, signature tfir.Signature) (err error) {
	for _, spec := range signature.Inputs {
		if given := inputs[spec.Name]; given != nil {
			if inputs[spec.Name], err = narrow(given, spec.DType); err != nil {
				return fmt.Errorf("input %q: %w", spec.Name, err)
			}
		}
	}
	return nil
}

// narrow converts NumPy's default types, float64 and int64, to the 32 bits that a
// model wants. It returns any other tensor unchanged.
func narrow(t *tensor.Tensor, want tensor.DType) (*tensor.Tensor, error) {
	switch {
	case t.DType() == tensor.F64 && want == tensor.F32:
		return convert(t, want, func(x float64) (float32, bool) {
			return float32(x), math.IsInf(float64(float32(x)), 0) == math.IsInf(x, 0)
		})
	case t.DType() == tensor.I64 && want == tensor.I32:
		return convert(t, want, func(x int64) (int32, bool) { return int32(x), int64(int32(x)) == x })
	}
	return t, nil
}

func convert[From, To tensor.Element](t *tensor.Tensor, dtype tensor.DType, element func(From) (To, bool)) (*tensor.Tensor, error) {
	converted := make([]To, t.Len())
	for i, x := range tensor.Data[From](t) {
		var fits bool
		if converted[i], fits = element(x); !fits {
			return nil, fmt.Errorf("element %d is %v, which is out of range for %v", i, x, dtype)
		}
	}
	return tensor.Wrap(converted, t.Shape()...)
}

// hintAtIn points out the flag to a user who gave no inputs.
func (f *runFlags) hintAtIn(err error) error {
	if _, mismatch := errors.AsType[*tfir.MismatchError](err); mismatch && f.in == "" {
		return fmt.Errorf("%w (give inputs with --in)", err)
	}
	return err
}

func (f *runFlags) writeOutputs(outputs tfir.Tensors) error {
	return writeWhole(f.out, func(w io.Writer) error { return npz.Write(w, outputs) })
}
