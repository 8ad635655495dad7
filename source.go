package tfir

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"time"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/modelfile"
	"github.com/tfir/tfir/ir"
	_ "github.com/tfir/tfir/mhlo/lapack" // the custom calls of JAX's linear algebra
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/legalize"
	"github.com/tfir/tfir/tf/load"
)

// defaultSignatures are the names that are tried when none is given.
var defaultSignatures = []string{"serving_default", "main"}

// Source is a model that has been read but not compiled. It serves to look at a model
// whatever its ops, to rewrite it, or to run several signatures on one copy of the
// weights and on the same variables and tables. It is safe for concurrent use while nobody changes its module.
type Source struct {
	settings settings
	module   *ir.ModuleOp
	entries  []entry

	store       *tf.Store
	assets      map[string]string
	initializer string // the function that fills the store, if there is one
	initialized func() error
}

// entry is a signature and its function, or the reason why it has none.
type entry struct {
	Signature
	function string
	err      error
}

// Import reads a model: a SavedModel (its folder, its saved_model.pb, or a folder of
// numbered versions), a GraphDef in binary or text form, MLIR text in a file named
// *.mlir, a portable artifact of StableHLO, or a serialized jax.export.Exported.
func Import(path string, options ...Option) (*Source, error) {
	fsys, name := modelfile.Host(path)
	return ImportFS(fsys, name, options...)
}

// ImportFS is [Import] from a file system.
func ImportFS(fsys fs.FS, name string, options ...Option) (_ *Source, err error) {
	defer blameModel(&err)
	defer fault.Recover(&err, "the importer")
	s := &Source{store: tf.NewStore(nil)}
	s.initialized = sync.OnceValue(s.initialize)
	for _, option := range options {
		option(&s.settings)
	}
	read := s.readTensorFlow
	if isMLIR(fsys, name) {
		read = s.readMLIR
	}
	if err := read(fsys, name); err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Source) readTensorFlow(fsys fs.FS, name string) error {
	model, err := load.FS(fsys, name, s.settings.load)
	if err != nil {
		return err
	}
	specs := func(ports []load.Port) (specs []TensorSpec) {
		for _, port := range ports {
			specs = append(specs, specOf(port.Name, port.Type))
		}
		return specs
	}
	s.module, s.assets, s.store = model.Module, model.Assets, tf.NewStore(model.Assets)
	if model.Initializer != nil {
		s.initializer = model.Initializer.Name
	}
	for _, signature := range model.Signatures {
		e := entry{Signature: Signature{signature.Name, specs(signature.Inputs), specs(signature.Outputs)}, err: signature.Err}
		if e.err == nil {
			e.function = signature.Func.Name
		}
		s.entries = append(s.entries, e)
	}
	return nil
}

// Signatures returns every signature, whether or not it can run.
func (s *Source) Signatures() []Signature {
	signatures := make([]Signature, len(s.entries))
	for i, e := range s.entries {
		signatures[i] = e.Signature
	}
	return signatures
}

// Signature returns the named signature or, for "", the default one.
func (s *Source) Signature(name string) (Signature, error) {
	e, _, err := s.lookup(name)
	if err != nil {
		return Signature{}, err
	}
	return e.Signature, nil
}

// Module returns the model's IR, with a public function for each signature. Changes
// to it count for later calls of Compile, and must keep those functions' names,
// arguments and results.
func (s *Source) Module() *ir.ModuleOp { return s.module }

// Compile returns the model that runs the named signature or, for "", the default
// one. If the signature has ops that cannot run, the error is an [*UnsupportedError].
// The first signature that has state also runs the model's initializer.
func (s *Source) Compile(signature string) (_ *Model, err error) {
	defer blameModel(&err)
	defer fault.Recover(&err, "the compiler")
	e, fn, err := s.lookup(signature)
	if err != nil {
		return nil, err
	}
	if ops := s.censusOf(fn).Unsupported; len(ops) > 0 {
		return nil, &UnsupportedError{e.Name, ops}
	}
	model, err := s.compile(fn, e.Signature)
	if err == nil && model.access != tf.NoStore {
		err = s.initialized()
	}
	if err != nil {
		return nil, err
	}
	return model, nil
}

// compile gives the initializer the vault too, as a cancelled run of it may go on reading weights.
func (s *Source) compile(fn *ir.FuncOp, signature Signature) (*Model, error) {
	options := s.settings.executor
	options.Lower, options.Vault, options.StateSize = legalize.ForExecution(), s.settings.vault, s.store.Size
	program, err := executor.Compile(fn, options)
	return &Model{signature: signature, program: program, store: s.store, access: tf.AccessOf(fn)}, err
}

// initializerTime ends an initializer that loops forever, if the caller gave no context.
var initializerTime = time.Minute

// initialize fills the store.
func (s *Source) initialize() error {
	fn, ok := s.module.Func(s.initializer)
	if !ok {
		return nil
	}
	ctx := s.settings.ctx
	if ctx == nil {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(context.Background(), initializerTime)
		defer cancel()
	}
	model, err := s.compile(fn, Signature{})
	if err == nil {
		_, err = model.Run(ctx, nil)
	}
	if s.settings.ctx == nil && errors.Is(err, context.DeadlineExceeded) {
		err = fault.Errorf(ErrLimit, "it takes more than %v, the limit for a load without WithContext", initializerTime)
	}
	if err != nil {
		return fmt.Errorf("initializing the model: %w", err)
	}
	return nil
}

func (s *Source) lookup(name string) (*entry, *ir.FuncOp, error) {
	names := make([]string, len(s.entries))
	for i, e := range s.entries {
		names[i] = e.Name
	}
	if name = cmp.Or(name, s.settings.signature); name == "" {
		if i := slices.IndexFunc(defaultSignatures, func(name string) bool { return slices.Contains(names, name) }); i >= 0 {
			name = defaultSignatures[i]
		} else if name = names[0]; len(names) > 1 {
			return nil, nil, fault.Errorf(ErrBadInput, "the model has no default signature, so choose one of %q", names)
		}
	}
	i := slices.Index(names, name)
	if i < 0 {
		return nil, nil, fault.Errorf(ErrBadInput, "there is no signature %q; the signatures are %q", name, names)
	}
	e := &s.entries[i]
	if e.err != nil {
		return nil, nil, fault.Errorf(ErrBadModel, "signature %q: %w", name, e.err)
	}
	fn, ok := s.module.Func(e.function)
	if !ok || len(fn.Type.Inputs()) != len(e.Inputs) || len(fn.Type.Results()) != len(e.Outputs) {
		return nil, nil, fault.Errorf(ErrBadModel, "signature %q: the module no longer has its function @%s, with its arguments and results", name, e.function)
	}
	return e, fn, nil
}
