package load

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/hostmemory"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/internal/pb"
	"github.com/tfir/tfir/tf/passes"
)

// importer turns the parts of one GraphDef into the functions of one module.
type importer struct {
	graph    *graph
	producer int32
	library  library
	rereads  map[*pb.Node][]*pb.Node // the further nodes that yield the value of a reference

	module    *ir.ModuleOp
	entries   []*entry
	mainOp    *entry             // what TensorFlow runs after restoring the model
	restored  []*passes.Variable // those that stay variables, and have a saved value
	functions map[string]*function
	constants constants
	meter     hostmemory.Meter // of the ops and their strings
	results   int              // of all nodes, beyond [freeResults] for each
}

// entry is a signature and the part of the graph that it stands for.
type entry struct {
	*Signature
	feeds, fetches []edge     // one for each input and output
	targets        []*pb.Node // run for their effects
	adopts         bool       // placeholders that are not fed become further inputs
	reached        []*ir.FuncOp
}

// function is the outcome of importing one function of the library.
type function struct {
	op      *ir.FuncOp
	callees []string
	err     error
}

func newImporter(def *pb.Graph) (*importer, error) {
	nodes, rereads := upgradeReferences(def)
	g, err := newGraph(nodes)
	if err != nil {
		return nil, err
	}
	producer, module := def.GetVersions().GetProducer(), ir.NewModule()
	versions := ir.DictAttr{{Name: "producer", Value: ir.IntAttr{Value: int64(producer), Type: ir.Scalar(tensor.I32)}}}
	module.SetExtraAttrs(ir.DictAttr{{Name: "tf.versions", Value: versions}})
	return &importer{
		meter: hostmemory.NewMeter(),
		graph: g, producer: producer, module: module,
		library: newLibrary(def), rereads: rereads, functions: map[string]*function{},
	}, nil
}

// build adds e's function to the module, with all that it calls.
func (im *importer) build(e *entry) error {
	b := newBody(im, im.graph)
	for i, feed := range e.feeds {
		if b.values[feed] != nil {
			return fmt.Errorf("tensor %q is fed twice", feed)
		}
		b.addArg(feed, e.Inputs[i].Type)
		for _, read := range im.rereads[feed.from] {
			b.values[edge{from: read}] = b.values[feed]
		}
	}
	order, err := b.schedule(e.fetches, e.targets)
	if err != nil {
		return err
	}
	for _, node := range order {
		if feed := (edge{from: node}); isPlaceholder(node) && b.values[feed] == nil {
			if !e.adopts {
				return fmt.Errorf("it needs the placeholder %q, which is none of its inputs", feed)
			}
			typ, err := im.feedType(feed)
			if err != nil {
				return err
			}
			b.addArg(feed, typ)
			e.Inputs = append(e.Inputs, Port{feed.String(), typ})
		}
	}
	name := e.Name
	for name == "" || im.library.has(name) || im.module.Top().Lookup(name) != nil {
		name += "_"
	}
	fn, err := b.finish(&ir.FuncOp{Name: name}, order, e.fetches)
	if err != nil {
		return err
	}
	if e.reached, err = im.reach(b.callees); err != nil {
		return err
	}
	im.module.Top().Append(fn)
	e.Func, e.reached = fn, append(e.reached, fn)
	return nil
}

// reach imports the named functions and their callees, and returns them all.
func (im *importer) reach(names []string) ([]*ir.FuncOp, error) {
	calls := sorter[string]{
		dependencies: func(name string) ([]string, error) {
			if im.functions[name] == nil {
				im.functions[name] = im.importFunction(name)
			}
			return im.functions[name].callees, im.functions[name].err
		},
		cycle: func(name string) error {
			return fault.Errorf(fault.ErrUnsupported, "function %q is recursive, which is not supported", name)
		},
	}
	for _, name := range names {
		if err := calls.add(name); err != nil {
			return nil, err
		}
	}
	reached := make([]*ir.FuncOp, len(calls.order))
	for i, name := range calls.order {
		if reached[i] = im.functions[name].op; reached[i].Block() == nil {
			im.module.Top().Append(reached[i])
		}
	}
	return reached, nil
}

func (im *importer) importFunction(name string) *function {
	def, err := im.library.function(name)
	if err != nil {
		return &function{err: err}
	}
	nameTables(def)
	fn, err := im.convertFunction(def)
	if err != nil {
		return &function{err: fmt.Errorf("function %q: %w", name, err)}
	}
	return fn
}

func (im *importer) convertFunction(def *pb.Function) (*function, error) {
	g, err := functionGraph(def)
	if err != nil {
		return nil, err
	}
	b := newBody(im, g)
	for _, arg := range def.GetSignature().GetInputArg() {
		typ, err := argType(arg)
		if err != nil {
			return nil, err
		}
		b.addArg(edge{output: arg.GetName()}, typ)
	}
	results := make([]edge, len(def.GetSignature().GetOutputArg()))
	for i, arg := range def.GetSignature().GetOutputArg() {
		if results[i], err = g.tensor(def.GetRet()[arg.GetName()]); err != nil {
			return nil, fmt.Errorf("result %q: %w", arg.GetName(), err)
		}
	}
	var targets []*pb.Node
	for _, name := range slices.Sorted(maps.Values(def.GetControlRet())) {
		if targets = append(targets, g.byName[name]); g.byName[name] == nil {
			return nil, fmt.Errorf("there is no node %q", name)
		}
	}
	order, err := b.schedule(results, targets)
	if err != nil {
		return nil, err
	}
	fn, err := b.finish(&ir.FuncOp{Name: def.GetSignature().GetName(), Visibility: "private"}, order, results)
	return &function{op: fn, callees: b.callees}, err
}

// finish verifies each signature, and drops the functions that no sound one reaches.
func (im *importer) finish(initializer *entry) *Model {
	model := &Model{Module: im.module}
	live := map[*ir.FuncOp]bool{}
	for _, e := range im.entries {
		if e.Err == nil {
			e.Err = verifyDefined(e.reached)
		}
		if e.Err == nil && initializer != nil && tf.AccessOf(e.Func) != tf.NoStore {
			if e.Err = initializer.Err; e.Err == nil {
				model.Initializer, e.reached = initializer.Func, append(e.reached, initializer.reached...)
			}
		}
		if e.Err != nil {
			e.Func, e.reached = nil, nil
		}
		for _, fn := range e.reached {
			live[fn] = true
		}
		model.Signatures = append(model.Signatures, e.Signature)
	}
	for fn := range im.module.Funcs() {
		if !live[fn] {
			ir.Erase(fn)
		}
	}
	return model
}

// verifyDefined verifies the functions, unless they have unknown ops, whose results'
// types nothing would accept.
func verifyDefined(funcs []*ir.FuncOp) error {
	for _, fn := range funcs {
		for op := range ir.Walk(fn) {
			if _, unknown := op.(*ir.UnknownOp); unknown {
				return nil
			}
		}
	}
	for _, fn := range funcs {
		if err := ir.Verify(fn); err != nil {
			return err
		}
	}
	return nil
}
