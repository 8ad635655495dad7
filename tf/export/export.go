// Package export writes a module of TensorFlow's ops as a GraphDef.
//
// The module may be in any form that TensorFlow's passes leave: functions of plain ops,
// with control flow in regions or in functions, or executor graphs. Export runs the
// passes that are still needed on a copy. It knows every op of TensorFlow 2.19, whether
// or not package tf defines it.
package export

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf/internal/pb"
)

// InitializerNode is the node that stands for [Options.Initializer]. It has the name
// that tf.tables_initializer gives its own, and package load runs it.
const InitializerNode = "init_all_tables"

// Options says what to export. The zero value exports @main.
type Options struct {
	// Entry names the function whose ops become the graph's nodes. The functions that
	// it reaches become the library.
	Entry string
	// Feeds and Fetches name its arguments and results. By default they are those of its
	// attribute tf.entry_function, or else arg0, arg1, ... and result0, ...
	Feeds, Fetches []string
	// Initializer names a function without arguments that must run once before Entry.
	Initializer string
	// Assets holds the contents of the files that ops read, by path. They become
	// constants of the graph.
	Assets map[string]string
}

// Graph is a GraphDef, with the names of the nodes that a caller needs.
type Graph struct {
	// Feeds names a Placeholder for each argument, and Fetches a node for each result.
	// A name differs from the one asked for only if TensorFlow forbids that, or it is taken.
	Feeds, Fetches []string
	// Effects names the node that runs all side effects, or is empty if there are none.
	// Each fetch waits for it.
	Effects string
	// Initializer is [InitializerNode], or empty if there is nothing to run first.
	Initializer string

	def *pb.Graph
}

// GraphDef exports a function of module, which it does not change. The same module
// always gives the same graph. If an op has no counterpart in a graph, the error names
// each kind of such op, with its first location.
func GraphDef(ctx context.Context, module *ir.ModuleOp, options Options) (*Graph, error) {
	if err := ir.Verify(module); err != nil {
		return nil, err
	}
	module = ir.Clone(module, nil)
	entry, err := definition(module, cmp.Or(options.Entry, "main"))
	if err != nil {
		return nil, err
	}
	roots := []*ir.FuncOp{entry}
	if options.Initializer != "" {
		initializer, err := definition(module, options.Initializer)
		if err != nil {
			return nil, err
		}
		if len(initializer.Args()) > 0 || initializer == entry {
			return nil, ir.Errorf(initializer, "an initializer must take no arguments, and not be the entry")
		}
		roots = append(roots, initializer)
	}
	feeds, fetches, err := portNames(entry, options)
	if err != nil {
		return nil, err
	}
	if err := prepare(ctx, module, roots, options.Assets); err != nil {
		return nil, err
	}
	return newExporter(roots).graph(feeds, fetches)
}

func definition(module *ir.ModuleOp, name string) (*ir.FuncOp, error) {
	fn, ok := module.Func(name)
	if !ok || fn.Body.Entry() == nil {
		return nil, fmt.Errorf("the module defines no function @%s", name)
	}
	return fn, nil
}

// MarshalBinary returns the graph as a .pb file holds it.
func (g *Graph) MarshalBinary() ([]byte, error) {
	if size := proto.Size(g.def); size > math.MaxInt32 {
		return nil, fmt.Errorf("the graph takes %d bytes, and a GraphDef holds at most 2 GiB", size)
	}
	return proto.MarshalOptions{Deterministic: true}.Marshal(g.def)
}

// MarshalText returns the graph as a .pbtxt file holds it.
func (g *Graph) MarshalText() ([]byte, error) {
	return prototext.MarshalOptions{Multiline: true, EmitASCII: true}.Marshal(g.def)
}
