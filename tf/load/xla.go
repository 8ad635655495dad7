package load

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tfir/tfir/internal/hostmemory"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/ir/bytecode"
	"github.com/tfir/tfir/mhlo/jax"
	"github.com/tfir/tfir/mhlo/vhlo"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/internal/pb"
)

// newestXlaCall is the newest version of XlaCallModule's calling convention that is known.
const newestXlaCall = 10

// newXlaCall returns the op for an XlaCallModule node: a call of the StableHLO program
// in it, whose functions join those of the model.
func (b *body) newXlaCall(node *pb.Node, state *ir.State) (ir.Op, []tf.Output, error) {
	module, main, err := readXlaModule(node.GetAttr())
	if err != nil {
		return nil, nil, err
	}
	if err := b.im.meter.Spend(footprint(module, node.GetAttr()["module"].GetS())); err != nil {
		return nil, nil, err
	}
	if err := errors.Join(
		ir.MatchTypes("operand", state.Operands, main.Type.Inputs()), b.im.adopt(module, node.GetName()),
	); err != nil {
		return nil, nil, err
	}
	b.callees = append(b.callees, main.Name)
	var types []*ir.Type
	for _, t := range main.Type.Results() {
		types = append(types, ir.UnrankedOf(t.Elem()))
	}
	call := &tf.StatefulPartitionedCallOp{Call: tf.Call{Args: state.Operands, F: ir.SymbolRef(main.Name)}}
	return call, []tf.Output{{Name: "output", Types: types}}, ir.Init(call, state.Loc, types...)
}

// footprint is about the bytes that a module takes beside its weights. Its reader saw to it
// that it fits alone, but a graph may have many.
func footprint(module *ir.ModuleOp, encoded []byte) int64 {
	ops, rest := 0, len(encoded)
	for range ir.Walk(module) {
		ops++
	}
	for weight := range ir.Weights(module) {
		rest -= weight.Len() * weight.DType().Bits() / 8
	}
	const bytesPerByte = 32
	return max(int64(ops)*hostmemory.BytesPerOp, int64(rest)*bytesPerByte)
}

func readXlaModule(attrs map[string]*pb.Attr) (*ir.ModuleOp, *ir.FuncOp, error) {
	list := func(name string) (items []string) {
		for _, item := range attrs[name].GetList().GetS() {
			items = append(items, string(item))
		}
		return items
	}
	if version := attrs["version"].GetI(); version > newestXlaCall {
		return nil, nil, fmt.Errorf("it has version %d, and the newest that tfir knows is %d", version, newestXlaCall)
	}
	if len(attrs["function_list"].GetList().GetFunc()) > 0 {
		return nil, nil, errors.New("its program calls back into TensorFlow functions (jax2tf.call_tf), which is not supported")
	}
	read := func(text []byte) (*ir.ModuleOp, error) { return ir.Parse("module", text) } // before version 4
	if bytecode.Is(attrs["module"].GetS()) {
		read = vhlo.Read
	}
	module, err := read(attrs["module"].GetS())
	if err != nil {
		return nil, nil, fmt.Errorf("its module cannot be read: %w", err)
	}
	main, err := jax.Convention{
		Platforms: list("platforms"), DimensionArgs: list("dim_args_spec"),
		SkipAssertions: slices.Contains(list("disabled_checks"), "shape_assertions"),
	}.Bind(module)
	return module, main, err
}

// adopt takes the symbols of another module. Its functions get names that begin with
// the prefix, and count from now on as imported from the library.
func (im *importer) adopt(module *ir.ModuleOp, prefix string) error {
	names, funcs := map[ir.SymbolRef]ir.SymbolRef{}, slices.Collect(module.Funcs())
	for _, fn := range funcs {
		ir.Detach(fn)
		name := prefix + "." + fn.Name
		for i := 1; im.functions[name] != nil || im.library.has(name) || im.module.Top().Lookup(name) != nil; i++ {
			name = fmt.Sprintf("%s.%s_%d", prefix, fn.Name, len(im.functions)+i)
		}
		names[ir.SymbolRef(fn.Name)], im.functions[name] = ir.SymbolRef(name), &function{op: fn}
		fn.Name, fn.Visibility = name, "private"
	}
	for _, fn := range funcs {
		if err := im.functions[fn.Name].rename(names); err != nil {
			return err
		}
	}
	// What is left are meshes, which shardings name from deep inside attributes.
	for _, op := range slices.Collect(module.Top().Ops()) {
		symbol, ok := op.(ir.Symbol)
		if !ok {
			continue
		}
		if other := im.module.Top().Lookup(symbol.SymbolName()); other == nil {
			im.module.Top().Append(op)
		} else if !ir.Equivalent(other, op) {
			return fmt.Errorf("its @%s differs from that of another XlaCallModule, which is not supported", symbol.SymbolName())
		}
	}
	return nil
}

// rename changes the functions that f refers to, and notes them as its callees.
func (f *function) rename(names map[ir.SymbolRef]ir.SymbolRef) error {
	var renamed func(ir.Attribute) ir.Attribute
	renamed = func(attr ir.Attribute) ir.Attribute {
		switch attr := attr.(type) {
		case ir.SymbolRef:
			if name, ok := names[attr]; ok {
				f.callees = append(f.callees, string(name))
				return name
			}
		case ir.ListAttr:
			list := slices.Clone(attr)
			for i := range list {
				list[i] = renamed(list[i])
			}
			return list
		}
		return attr
	}
	for op := range ir.Walk(f.op) {
		for _, attr := range op.InherentAttrs() {
			before := len(f.callees)
			if value := renamed(attr.Value); len(f.callees) > before {
				if err := op.SetAttr(attr.Name, value); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
