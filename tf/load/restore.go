package load

import (
	"fmt"
	"io/fs"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/modelfile"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/internal/pb"
	"github.com/tfir/tfir/tf/load/internal/checkpoint"
	"github.com/tfir/tfir/tf/passes"
)

// objectGraphKey is the tensor in which a TensorFlow 2 checkpoint describes itself.
const objectGraphKey = "_CHECKPOINTABLE_OBJECT_GRAPH"

// savedVariables finds variables in a SavedModel's checkpoint.
//
// It asks the object graph first, as tf.saved_model.load does, because Keras 3
// writes restore ops that assign to other variables than the signatures read. The
// restore op is all that TensorFlow 1 has, and alone knows of partitions.
type savedVariables struct {
	im       *importer
	meta     *pb.MetaGraph
	fsys     fs.FS
	prefix   string
	allocate checkpoint.Allocator // for constants
	limit    int64                // of the bytes to read

	reader    *checkpoint.Reader
	byObject  map[string]savedAs   // by node name; made when first needed
	byRestore map[string][]savedAs // the same, with a variable's value or a table's keys and values
}

// savedAs is a tensor of the checkpoint, and the part of it that is meant.
type savedAs struct{ key, slice string }

func (s *savedVariables) close() {
	if s.reader != nil {
		s.reader.Close()
	}
}

func (s *savedVariables) open() (err error) {
	if s.reader != nil {
		return nil
	}
	if s.reader, err = checkpoint.Open(s.fsys, s.prefix, s.limit); err != nil {
		return err
	}
	return s.readObjects()
}

func (s *savedVariables) locate(v *passes.Variable) (func() (*tensor.Tensor, error), error) {
	if s.meta.GetSaverDef() == nil && s.meta.GetObjectGraphDef() == nil {
		return nil, fmt.Errorf("%w: the model has no checkpoint", errNoValue)
	}
	if err := s.open(); err != nil {
		return nil, err
	}
	allocate := s.allocate
	if v.Written {
		allocate = nil
	}
	for _, node := range nodesOf(v) {
		where, ok := s.byObject[node]
		if !ok {
			saved := s.restoredTo(node)
			if len(saved) != 1 {
				continue
			}
			where = saved[0]
		}
		return func() (*tensor.Tensor, error) { return s.reader.Part(where.key, where.slice, allocate) }, nil
	}
	return nil, fmt.Errorf("%w in the checkpoint", errNoValue)
}

// savedTable is the entries that the checkpoint holds for a node's table.
type savedTable struct {
	node         *pb.Node
	keys, values *tensor.Tensor
}

// tables reads those of the imported tables that are in the checkpoint.
func (s *savedVariables) tables() (tables []savedTable, err error) {
	seen := map[*pb.Node]bool{}
	for op := range ir.Walk(s.im.module) {
		if op.NumResults() != 1 || !tf.IsResource(op.ResultAt(0).Type()) || op.Attr("key_dtype") == nil {
			continue
		}
		table := savedTable{node: s.im.graph.byName[op.Loc().String()]}
		saved := s.restoredTo(table.node.GetName())
		if len(saved) != 2 || seen[table.node] {
			continue
		}
		if err = s.open(); err == nil {
			table.keys, err = s.reader.Part(saved[0].key, saved[0].slice, nil)
		}
		if err == nil {
			table.values, err = s.reader.Part(saved[1].key, saved[1].slice, nil)
		}
		if err != nil {
			return nil, fmt.Errorf("table %q: %w", table.node.GetName(), err)
		}
		tables, seen[table.node] = append(tables, table), true
	}
	return tables, nil
}

func (s *savedVariables) restoredTo(node string) []savedAs {
	if s.byRestore == nil {
		s.readRestoreOp()
	}
	return s.byRestore[node]
}

// readObjects matches the last operands of each call in the graph with the objects
// that its function captured.
func (s *savedVariables) readObjects() error {
	functions := s.meta.GetObjectGraphDef().GetConcreteFunctions()
	if len(functions) == 0 {
		return nil
	}
	encoded, err := s.reader.Tensor(objectGraphKey)
	if err != nil {
		return err
	}
	var objects pb.CheckpointObjects
	text, err := tensor.As[string](encoded)
	if err == nil && len(text) == 1 {
		err = modelfile.Unmarshal([]byte(text[0]), &objects)
	}
	if err != nil {
		return fmt.Errorf("%s.index: %s: %w", s.prefix, objectGraphKey, err)
	}

	s.byObject = map[string]savedAs{}
	for _, call := range s.im.graph.nodes {
		captured := functions[call.GetAttr()["f"].GetFunc().GetName()].GetBoundInputs()
		if len(captured) == 0 {
			continue
		}
		operands := dataInputs(s.im.graph, call)
		for i, id := range captured {
			at := len(operands) - len(captured) + i
			if at < 0 || id < 0 || int(id) >= len(objects.GetNodes()) {
				continue
			}
			for _, value := range objects.GetNodes()[id].GetAttributes() {
				if value.GetName() == "VARIABLE_VALUE" {
					s.byObject[operands[at].String()] = savedAs{key: value.GetCheckpointKey()}
				}
			}
		}
	}
	return nil
}

// readRestoreOp finds what the saver's restore op, or a function that it calls,
// gives each variable and table. What it cannot follow is left without a value.
func (s *savedVariables) readRestoreOp() {
	s.byRestore = map[string][]savedAs{}
	g := s.im.graph
	root, err := g.edge(s.meta.GetSaverDef().GetRestoreOpName())
	if err != nil {
		return
	}
	nodes, _ := newBody(s.im, g).schedule(nil, []*pb.Node{root.from})
	for _, node := range nodes {
		if target, where, ok := s.restored(g, node); ok {
			s.byRestore[target.String()] = where
		}
		if def, err := s.im.library.function(node.GetAttr()["f"].GetFunc().GetName()); err == nil {
			s.readRestoreFunction(def, dataInputs(g, node))
		}
	}
}

func (s *savedVariables) readRestoreFunction(def *pb.Function, operands []edge) {
	g, err := functionGraph(def)
	params := def.GetSignature().GetInputArg()
	if err != nil || len(params) != len(operands) {
		return
	}
	passed := map[edge]edge{}
	for i, param := range params {
		passed[edge{output: param.GetName()}] = operands[i]
	}
	for _, node := range g.nodes {
		if target, where, ok := s.restored(g, node); ok {
			s.byRestore[passed[target].String()] = where
		}
	}
}

// restored reports whether node puts saved tensors in a resource, which ones, and in what.
func (s *savedVariables) restored(g *graph, node *pb.Node) (target edge, saved []savedAs, ok bool) {
	if node.GetOp() != "AssignVariableOp" && node.GetOp() != "LookupTableImportV2" {
		return edge{}, nil, false
	}
	operands := dataInputs(g, node)
	if len(operands) < 2 {
		return edge{}, nil, false
	}
	saved = make([]savedAs, len(operands)-1)
	for i, value := range operands[1:] {
		if saved[i], ok = s.origin(g, value); !ok {
			break
		}
	}
	return operands[0], saved, ok
}

// origin returns the saved tensor that a value is a copy of, if any.
func (s *savedVariables) origin(g *graph, value edge) (savedAs, bool) {
	const maxCopies = 8 // savers put in one or two
	for range maxCopies {
		switch inputs := dataInputs(g, value.from); {
		case value.from.GetOp() == "Identity" && len(inputs) == 1:
			value = inputs[0]
		case value.from.GetOp() == "RestoreV2" && len(inputs) == 3:
			key, named := s.stringAt(inputs[1].from, value.index)
			slice, sliced := s.stringAt(inputs[2].from, value.index)
			return savedAs{key, slice}, named && sliced
		}
	}
	return savedAs{}, false
}

// stringAt returns element i of a constant node of strings.
func (s *savedVariables) stringAt(node *pb.Node, i int) (string, bool) {
	value, err := s.im.constants.convert(node.GetAttr()["value"].GetTensor())
	if err != nil || value.Type().DType() != tensor.String || i >= value.Type().Len() {
		return "", false
	}
	return tensor.Data[string](value.Tensor())[i], true
}

// dataInputs returns a node's operands, or nothing if it has a faulty input.
func dataInputs(g *graph, node *pb.Node) []edge {
	inputs, _ := g.inputs(node)
	return slices.DeleteFunc(inputs, func(e edge) bool { return e.control })
}
