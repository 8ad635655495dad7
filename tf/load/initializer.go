package load

import (
	"fmt"
	"maps"
	"slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/internal/pb"
)

// tableInitializer is the node of tf.tables_initializer, which frozen graphs keep.
const tableInitializer = "init_all_tables"

// mainOps returns the nodes that TensorFlow runs after restoring a model, by the newest
// of its three conventions that the model follows.
func mainOps(meta *pb.MetaGraph) (names []string) {
	outputs := meta.GetSignatureDef()[InitializerName].GetOutputs()
	for _, key := range slices.Sorted(maps.Keys(outputs)) {
		names = append(names, outputs[key].GetName())
	}
	for _, collection := range []string{"saved_model_main_op", "legacy_init_op"} {
		if len(names) == 0 {
			names = meta.GetCollectionDef()[collection].GetNodeList().GetValue()
		}
	}
	return names
}

// addMainOp imports a function that runs the named nodes.
func (im *importer) addMainOp(names []string) error {
	if len(names) == 0 {
		return nil
	}
	im.mainOp = &entry{Signature: &Signature{Name: "main_op"}, adopts: true}
	for _, name := range names {
		target, err := im.graph.edge(name)
		if err != nil {
			return fmt.Errorf("its initializer: %w", err)
		}
		im.mainOp.targets = append(im.mainOp.targets, target.from)
	}
	if err := im.build(im.mainOp); err != nil {
		return fmt.Errorf("its initializer: %w", err)
	}
	return nil
}

// initializer returns the entry for a function that restores the variables and tables,
// and then calls the main op. It is nil if there is nothing to do.
func (im *importer) initializer(tables []savedTable) *entry {
	if im.mainOp == nil && len(tables) == 0 && len(im.restored) == 0 {
		return nil
	}
	e := &entry{Signature: &Signature{Name: InitializerName}}
	for _, table := range tables {
		e.fetches = append(e.fetches, edge{from: table.node})
	}
	err := im.build(e)
	if err == nil {
		err = im.fillInitializer(e, tables)
	}
	if err == nil {
		err = verifyDefined(e.reached)
	}
	if err != nil {
		e.Err = fmt.Errorf("the model's initializer: %w", err)
	}
	return e
}

// fillInitializer completes e's function, which so far returns the tables' handles.
func (im *importer) fillInitializer(e *entry, tables []savedTable) error {
	body := e.Func.Body.Entry()
	handles := body.Last().AllOperands()
	ir.Erase(body.Last())
	b := builder.New(nil)
	b.SetEnd(body)
	constant := func(value *ir.DenseAttr) *ir.Value { return builder.Create(b, &tf.ConstOp{Value: value}).Output }

	for _, v := range im.restored {
		if v.Value != nil {
			handle := ir.Clone(v.Handles[0], nil)
			b.Insert(handle)
			b.SetLoc(handle.Loc())
			builder.Create(b, &tf.AssignVariableOp{Assignment: tf.Assignment{Resource: handle.ResultAt(0), Value: constant(v.Value)}})
		}
	}
	for i, table := range tables {
		b.SetLoc(&ir.NameLoc{Name: table.node.GetName()})
		entries := tf.TableUpdate{TableHandle: handles[i], Keys: constant(ir.Dense(table.keys)), Values: constant(ir.Dense(table.values))}
		builder.Create(b, &tf.LookupTableImportV2Op{TableUpdate: entries})
	}
	b.SetLoc(e.Func.Loc())
	if main := im.mainOp; main != nil {
		if len(main.Inputs) > 0 {
			b.Fail(fmt.Errorf("it needs a value for the placeholder %q", main.Inputs[0].Name))
		}
		main.Func.Visibility, e.reached = "private", append(e.reached, main.reached...)
		b.Call(main.Func)
	}
	builder.Create(b, &ir.ReturnOp{})
	e.Func.UpdateType()
	return b.Err()
}
