package tfir

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"sync"

	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

// Tensors is the inputs or the outputs of a run, by name.
type Tensors = map[string]*tensor.Tensor

// Model is one signature of a model, ready to run. It is safe for concurrent use,
// and holds no open files.
type Model struct {
	signature Signature
	program   *executor.Program
	store     *tf.Store
	access    tf.StoreAccess
	scratch   sync.Pool // *[]*tensor.Tensor, with room for the inputs and the outputs
}

// Load is [Import] followed by [Source.Compile] of the default signature, or of the
// one that [WithSignature] names. It takes less memory than those two, as it need not keep
// weights as they were saved once it has them in the order that its kernels read.
func Load(path string, options ...Option) (*Model, error) {
	return compileDefault(Import(path, withVault(options)...))
}

// LoadFS is [Load] from a file system, such as an [embed.FS].
func LoadFS(fsys fs.FS, path string, options ...Option) (*Model, error) {
	return compileDefault(ImportFS(fsys, path, withVault(options)...))
}

// withVault leaves the weights to the model alone, which suits a source that nobody sees.
func withVault(options []Option) []Option {
	return append(slices.Clip(options), func(s *settings) {
		s.vault = &executor.Vault{}
		s.load.Allocate = s.vault.Allocate
	})
}

func compileDefault(source *Source, err error) (*Model, error) {
	if err != nil {
		return nil, err
	}
	return source.Compile("")
}

// Signature describes the model's inputs and outputs.
func (m *Model) Signature() Signature { return m.signature }

// Backend names the instruction set of the model's kernels, or is "portable".
func (m *Model) Backend() string { return m.program.Backend() }

// Run computes the outputs, which belong to the caller. It needs every input of the
// signature, with exactly its dtype, and does not change or keep them.
func (m *Model) Run(ctx context.Context, inputs Tensors) (Tensors, error) {
	args := make([]*tensor.Tensor, len(m.signature.Inputs))
	if !arrange(args, m.signature.Inputs, inputs) {
		return nil, m.misfit(inputs)
	}
	var results []*tensor.Tensor
	err := m.within(ctx, func(ctx context.Context) (err error) {
		results, err = m.program.Run(ctx, args...)
		return err
	})
	if err != nil {
		return nil, cmp.Or(m.misfit(inputs), err)
	}
	outputs := make(Tensors, len(results))
	for i, spec := range m.signature.Outputs {
		outputs[spec.Name] = results[i]
	}
	return outputs, nil
}

// RunInto is [Model.Run] into outputs that the caller supplies, such as those of an
// earlier Run. They must have the results' dtypes and shapes, and share no memory
// with the inputs. Once the shapes are compiled it allocates nothing.
func (m *Model) RunInto(ctx context.Context, outputs, inputs Tensors) error {
	in, out := m.signature.Inputs, m.signature.Outputs
	scratch, _ := m.scratch.Get().(*[]*tensor.Tensor)
	if scratch == nil {
		scratch = new(make([]*tensor.Tensor, len(in)+len(out)))
	}
	args, results := (*scratch)[:len(in)], (*scratch)[len(in):]

	// The executor checks shapes, so they are looked at here only to name
	// the culprit.
	var err error
	fits := arrange(args, in, inputs) && arrange(results, out, outputs)
	if fits {
		err = m.within(ctx, func(ctx context.Context) error { return m.program.RunInto(ctx, results, args) })
	}
	clear(*scratch)
	m.scratch.Put(scratch)
	if fits && err == nil {
		return nil
	}
	return cmp.Or(m.misfit(inputs), misfit("output", out, outputs), err)
}

// Profile runs the model and returns what each of its steps cost.
func (m *Model) Profile(ctx context.Context, inputs Tensors) ([]executor.StepProfile, error) {
	args, err := m.args(inputs)
	if err != nil {
		return nil, err
	}
	var steps []executor.StepProfile
	err = m.within(ctx, func(ctx context.Context) (err error) {
		steps, err = m.program.Profile(ctx, args...)
		return err
	})
	return steps, err
}

// Dump returns what the model is compiled to for the shapes of inputs, as
// [executor.Program.Dump] does.
func (m *Model) Dump(ctx context.Context, inputs Tensors) (string, error) {
	args, err := m.args(inputs)
	if err != nil {
		return "", err
	}
	return m.program.Dump(ctx, args...)
}

// args returns the inputs in the order of the signature, if they fit it.
func (m *Model) args(inputs Tensors) ([]*tensor.Tensor, error) {
	args := make([]*tensor.Tensor, len(m.signature.Inputs))
	arrange(args, m.signature.Inputs, inputs)
	return args, m.misfit(inputs)
}

// within calls run in a context that has the model's state, if it has any.
func (m *Model) within(ctx context.Context, run func(context.Context) error) error {
	if m.access == tf.NoStore {
		return run(ctx)
	}
	stateful, err := m.store.Begin(ctx, m.access)
	if err != nil {
		return err
	}
	defer stateful.End()
	return run(stateful)
}

// arrange puts the tensors in the order of specs. It reports whether the names match,
// and the dtypes, which the executor does not know for TensorFlow's quantized types.
func arrange(ordered []*tensor.Tensor, specs []TensorSpec, named Tensors) bool {
	for i := range specs {
		if ordered[i] = named[specs[i].Name]; ordered[i] == nil {
			return false
		}
		if want := specs[i].DType; want != tensor.Invalid && want != ordered[i].DType() {
			return false
		}
	}
	return len(named) == len(specs)
}

func (m *Model) misfit(inputs Tensors) error { return misfit("input", m.signature.Inputs, inputs) }

// misfit returns the first way in which the tensors do not fit specs, or nil.
func misfit(noun string, specs []TensorSpec, named Tensors) error {
	for _, name := range slices.Sorted(maps.Keys(named)) {
		if !slices.ContainsFunc(specs, func(spec TensorSpec) bool { return spec.Name == name }) {
			return &MismatchError{name, fmt.Sprintf("there is no %s %q; the %ss are %s", noun, name, noun, describe(specs))}
		}
	}
	for _, spec := range specs {
		switch t := named[spec.Name]; {
		case t == nil:
			return &MismatchError{spec.Name, fmt.Sprintf("%s %q is missing; want %v", noun, spec.Name, spec)}
		case !spec.admits(t):
			return &MismatchError{spec.Name, fmt.Sprintf("%s %q is %v%v; want %v", noun, spec.Name, t.DType(), t.Shape(), spec)}
		}
	}
	return nil
}
