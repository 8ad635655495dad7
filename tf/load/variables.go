package load

import (
	"context"
	"errors"
	"fmt"
	"runtime"

	"golang.org/x/exp/slices"
	"golang.org/x/sync/errgroup"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/passes"
)

// variableStore has the saved values of variables.
type variableStore interface {
	// locate returns a function, safe for concurrent use, that reads the value of
	// v. It may fail with errNoValue.
	locate(v *passes.Variable) (read func() (*tensor.Tensor, error), err error)
}

var errNoValue = errors.New("has no saved value")

// noCheckpoint is the store of a bare GraphDef.
type noCheckpoint struct{}

func (noCheckpoint) locate(*passes.Variable) (func() (*tensor.Tensor, error), error) {
	return nil, fmt.Errorf("%w: a GraphDef holds none, so freeze the graph or load its SavedModel", errNoValue)
}

// freezeVariables makes constants of the variables that nothing writes, and notes the
// saved values of the others for the initializer.
func (im *importer) freezeVariables(store variableStore) error {
	var variables []*passes.Variable
	err := passes.FreezeVariables(func(found []*passes.Variable) error {
		variables = found
		return im.readValues(found, store)
	}).Run(context.Background(), im.module)
	im.restored = slices.DeleteFunc(variables, func(v *passes.Variable) bool { return v.Frozen })
	return err
}

// readValues reads the saved values, several at a time. A variable needs none if the
// model writes it, or asks whether it has one.
func (im *importer) readValues(variables []*passes.Variable, store variableStore) error {
	var readers errgroup.Group
	readers.SetLimit(runtime.GOMAXPROCS(0))
	for _, v := range variables {
		switch read, err := store.locate(v); {
		case err == nil:
			readers.Go(func() error { return readValue(v, read) })
		case !errors.Is(err, errNoValue):
			_ = readers.Wait() // this error is the one to report
			return err
		case !v.Written && !v.Probed:
			im.blame(v, fmt.Errorf("variable %q %w", v.Name, err))
		}
	}
	return readers.Wait()
}

// nodesOf returns the nodes of the main graph that declare v.
func nodesOf(v *passes.Variable) (nodes []string) {
	for _, op := range v.Handles {
		if fn, _ := ir.Enclosing[*ir.FuncOp](op); fn.IsPublic() {
			nodes = append(nodes, op.Loc().String())
		}
	}
	return nodes
}

func readValue(v *passes.Variable, read func() (*tensor.Tensor, error)) error {
	data, err := read()
	if err == nil {
		v.Value, err = asDeclared(data, v.Handles[0])
	}
	if err != nil {
		return fmt.Errorf("variable %q: %w", v.Name, err)
	}
	return nil
}

// asDeclared gives a saved tensor the variable's element type, which may be a quantized one.
func asDeclared(data *tensor.Tensor, handle *tf.VarHandleOp) (*ir.DenseAttr, error) {
	declared, known := tf.VariableType(handle.Resource)
	if !known {
		return ir.Dense(data), nil
	}
	saved := ir.TensorOf(declared.Elem(), data.Shape()...)
	if !ir.Compatible(saved, declared) {
		return nil, fmt.Errorf("the graph declares %v, but the checkpoint holds %v", declared, ir.TypeOf(data))
	}
	return ir.DenseOf(saved, data)
}

// blame fails the signatures that reach a handle of v.
func (im *importer) blame(v *passes.Variable, err error) {
	for _, op := range v.Handles {
		fn, _ := ir.Enclosing[*ir.FuncOp](op)
		for _, e := range im.entries {
			if e.Err == nil && slices.Contains(e.reached, fn) {
				e.Err = err
			}
		}
	}
}
