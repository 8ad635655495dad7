package load

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/modelfile"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf/internal/pb"
)

// GraphSignature is the name of the signature that feeds and fetches define.
const GraphSignature = "main"

// InitializerName is the name of a [Model.Initializer]. In a SavedModel it is that of a
// signature which is not to be called, and whose output is the node to run after loading.
const InitializerName = "__saved_model_init_op"

// Options says what to import. The zero value suits most models.
type Options struct {
	// Tags selects one of a SavedModel's graphs. Without them it is the only one, or
	// the one tagged "serve".
	Tags []string
	// Feeds names the tensors that the caller supplies, as "node" or "node:k". Any
	// node may be fed. Placeholders that the fetches need are inputs even if they
	// are not named here.
	Feeds []string
	// Fetches names the tensors to compute. For a GraphDef they default to the nodes
	// that nothing uses. For a SavedModel they replace the signatures, and without
	// them Feeds does not count.
	Fetches []string
	// Allocate, if not nil, returns the memory that the values of variables which nothing
	// writes are read into. It is called concurrently.
	Allocate func(size int) []byte
	// MaxMemory is the most bytes to read from a checkpoint. Zero means [ir.DefaultMaxMemory].
	MaxMemory int64
}

// Model is an imported model.
type Model struct {
	Module *ir.ModuleOp
	// Signatures are sorted by name. A GraphDef has one, [GraphSignature].
	Signatures []*Signature
	// Initializer, unless nil, must run once on a new [tf.Store] before any signature
	// that uses it. It gives variables and tables their first contents.
	Initializer *ir.FuncOp
	// Assets are for [tf.NewStore].
	Assets map[string]string
}

// Signature is one way to call a model.
type Signature struct {
	Name string
	// Inputs and Outputs describe Func's arguments and results, in order.
	Inputs, Outputs []Port
	// Func is the function in the model's module, or nil if there is an Err.
	Func *ir.FuncOp
	// Err says why this signature could not be imported. The others may be sound.
	Err error
}

// Port is a named input or output.
type Port struct {
	Name string
	Type *ir.Type
}

// Path is [FS] for a file or folder of the operating system.
func Path(name string, options Options) (*Model, error) {
	fsys, name := modelfile.Host(name)
	return FS(fsys, name, options)
}

// FS imports a model: a SavedModel's folder, its saved_model.pb, a folder of
// numbered versions (of which it takes the highest), or a GraphDef in binary or
// text form. It reads all that it needs before it returns.
func FS(fsys fs.FS, name string, options Options) (*Model, error) {
	name = path.Clean(name)
	info, err := fs.Stat(fsys, name)
	if err != nil {
		return nil, err
	}
	if info.IsDir() {
		if name, err = findSavedModel(fsys, name); err != nil {
			return nil, err
		}
	}
	if isSavedModel(path.Base(name)) {
		return importSavedModel(modelfile.Beside(fsys, name), name, options)
	}
	return importGraphDef(fsys, name, options)
}

// readMessage decodes a protocol buffer in binary or text form. The name does not
// tell which: tf.io.write_graph writes text under any name.
func readMessage(fsys fs.FS, name, noun string, into proto.Message) error {
	data, err := modelfile.Read(fsys, name)
	if err != nil {
		return err
	}
	switch err := decodeMessage(data, into); {
	case errors.Is(err, fault.ErrLimit):
		return fmt.Errorf("%s: %w", name, err)
	case err != nil:
		return fmt.Errorf("%s is truncated, damaged or not a %s: %w", name, noun, err)
	}
	return nil
}

func decodeMessage(data []byte, into proto.Message) error {
	// Every binary graph has this byte, which introduces a node's op. Text escapes it.
	const secondField = 0x12
	if bytes.IndexByte(data, secondField) >= 0 {
		if err := modelfile.CheckMessage(data, into); err != nil {
			return err
		}
		return decodeLazily(data, into.ProtoReflect())
	}
	text, err := modelfile.Text(data)
	if err = cmp.Or(err, modelfile.CheckMessageText(text)); err != nil {
		return err
	}
	// People write and edit GraphDefs, so there a field that TensorFlow lacks is a mistake.
	_, isGraph := into.(*pb.Graph)
	return prototext.UnmarshalOptions{DiscardUnknown: !isGraph}.Unmarshal(text, into)
}

func importGraphDef(fsys fs.FS, name string, options Options) (*Model, error) {
	var def pb.Graph
	if err := readMessage(fsys, name, "GraphDef", &def); err != nil {
		return nil, err
	}
	if len(def.GetNode()) == 0 {
		return nil, fmt.Errorf("%s has no nodes: it is truncated or not a GraphDef", name)
	}
	im, err := newImporter(&def)
	if err == nil {
		err = im.addFeedsAndFetches(options.Feeds, options.Fetches)
	}
	if err == nil && im.graph.byName[tableInitializer] != nil {
		err = im.addMainOp([]string{tableInitializer})
	}
	if err == nil {
		err = im.freezeVariables(noCheckpoint{})
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return im.finish(im.initializer(nil)), nil
}
