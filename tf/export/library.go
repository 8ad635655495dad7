package export

import (
	"strings"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf/internal/pb"
)

// referredFrom returns the functions that the roots name, directly or through others.
// A root is among them only if it is named.
func referredFrom(roots []*ir.FuncOp) (funcs []*ir.FuncOp) {
	seen := map[*ir.FuncOp]bool{}
	visit := func(fn *ir.FuncOp) {
		for op := range ir.Walk(fn) {
			for ref := range ir.SymbolRefs(op) {
				if next, ok := ir.Resolve[*ir.FuncOp](op, ref); ok && !seen[next] {
					seen[next], funcs = true, append(funcs, next)
				}
			}
		}
	}
	for _, root := range roots {
		visit(root)
	}
	for i := 0; i < len(funcs); i++ { //nolint:intrange // funcs grows
		visit(funcs[i])
	}
	return funcs
}

// nameFunctions returns the names that functions have in the library, where none may have an op's.
func nameFunctions(funcs []*ir.FuncOp) map[ir.SymbolRef]string {
	taken := namespace{}
	wishes := make([]string, len(funcs))
	for i, fn := range funcs {
		if wishes[i] = forbidden.ReplaceAllLiteralString(fn.Name, "_"); opDefs()[wishes[i]] != nil {
			taken.claim(wishes[i])
		}
	}
	names := map[ir.SymbolRef]string{}
	for i, name := range taken.distinct(wishes) {
		names[ir.SymbolRef(funcs[i].Name)] = name
	}
	return names
}

func (ex *exporter) functions() (functions []*pb.Function) {
	for _, fn := range ex.library {
		if fn.Body.Entry() == nil {
			ex.refuse(ir.Errorf(fn, "@%s is only declared", fn.Name))
			continue
		}
		functions = append(functions, ex.function(fn))
	}
	return functions
}

func (ex *exporter) function(fn *ir.FuncOp) *pb.Function {
	b, names := ex.newBody(fn), namespace{}
	signature := &pb.OpDef{Name: ex.functionNames[ir.SymbolRef(fn.Name)], IsStateful: fn.Attr("tf.signature.is_stateful") != nil}
	def := &pb.Function{Signature: signature, Ret: map[string]string{}, ControlRet: map[string]string{}}
	for i, name := range names.distinct(numbered("arg", len(fn.Args()))) {
		b.refs[fn.Args()[i]] = name
		signature.InputArg = append(signature.InputArg, &pb.OpDef_Arg{Name: name, Type: ex.portType(fn, fn.Args()[i].Type())})
	}
	results := names.distinct(numbered("result", len(b.results)))
	def.NodeDef = b.connect(names, true)
	for i, v := range b.results {
		def.Ret[results[i]] = b.refs[v]
		signature.OutputArg = append(signature.OutputArg, &pb.OpDef_Arg{Name: results[i], Type: ex.portType(fn, v.Type())})
	}
	for _, control := range b.refsOf(b.controls) {
		name := strings.TrimPrefix(control, "^")
		def.ControlRet[name], signature.ControlOutput = name, append(signature.ControlOutput, name)
	}
	if slices.ContainsFunc(def.GetNodeDef(), func(n *pb.Node) bool { return opDefs()[n.GetOp()].stateful }) {
		signature.IsStateful = true
	}
	ex.refuse(ir.Blame(fn, ex.annotate(def, fn)))
	return def
}

// annotate gives def the attributes of fn and of its arguments that are TensorFlow's notes.
func (ex *exporter) annotate(def *pb.Function, fn *ir.FuncOp) (err error) {
	const aliasing = "tf._resource_arg_unique_id"
	note := func(name string) (string, bool) {
		return strings.TrimPrefix(name, "tf."), strings.HasPrefix(name, "tf._") && name != aliasing
	}
	if def.Attr, err = ex.attributes(fn.ExtraAttrs(), note); err != nil {
		return err
	}
	def.ArgAttr, def.ResourceArgUniqueId = map[uint32]*pb.Function_ArgAttrs{}, map[uint32]uint32{}
	for i, attrs := range fn.ArgAttrs {
		if id, ok := attrs.Get(aliasing).(ir.IntAttr); ok {
			def.ResourceArgUniqueId[uint32(i)] = uint32(id.Value)
		}
		notes, err := ex.attributes(attrs, note)
		if err != nil {
			return err
		}
		if len(notes) > 0 {
			def.ArgAttr[uint32(i)] = &pb.Function_ArgAttrs{Attr: notes}
		}
	}
	return nil
}
