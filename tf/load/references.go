package load

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/internal/pb"
)

// refRole is what an op of TensorFlow 1 does with references.
type refRole uint8

const (
	declaresVariable refRole = iota + 1
	writesVariable           // and yields the reference again
	forwardsRef
	declaresTable
	takesRef
)

// refOp describes an op that has references, and its counterpart that has handles.
type refOp struct {
	role    refRole
	becomes string
	refs    int // how many of its first operands are references
}

var refOps = func() map[string]refOp {
	ops := map[string]refOp{
		"Variable":                 {declaresVariable, "VarHandleOp", 0},
		"VariableV2":               {declaresVariable, "VarHandleOp", 0},
		"TemporaryVariable":        {declaresVariable, "VarHandleOp", 0},
		"DestroyTemporaryVariable": {takesRef, "ReadVariableOp", 1},
		"IsVariableInitialized":    {takesRef, "VarIsInitializedOp", 1},
		"CountUpTo":                {takesRef, "ResourceCountUpTo", 1},
		"Assign":                   {writesVariable, "AssignVariableOp", 1},
		"AssignAdd":                {writesVariable, "AssignAddVariableOp", 1},
		"AssignSub":                {writesVariable, "AssignSubVariableOp", 1},
		"StridedSliceAssign":       {writesVariable, "ResourceStridedSliceAssign", 1},
		"RefMerge":                 {forwardsRef, "Merge", 2},
	}
	for name := range strings.FieldsSeq("Identity Enter Exit Switch NextIteration") {
		ops["Ref"+name] = refOp{forwardsRef, name, 1}
	}
	for name := range strings.FieldsSeq("Update Add Sub Mul Div Min Max NdUpdate NdAdd NdSub NdMin NdMax") {
		ops["Scatter"+name] = refOp{writesVariable, "ResourceScatter" + name, 1}
	}
	for variables, names := range []string{
		1: "GradientDescent ProximalGradientDescent",
		2: "Adagrad AdagradV2 ProximalAdagrad Momentum AddSign PowerSign",
		3: "AdaMax Adadelta AdagradDA Adam Ftrl FtrlV2 RMSProp",
		4: "CenteredRMSProp",
	} {
		for name := range strings.FieldsSeq(names) {
			ops["Apply"+name] = refOp{writesVariable, "ResourceApply" + name, variables}
			ops["SparseApply"+name] = refOp{writesVariable, "ResourceSparseApply" + name, variables}
		}
	}
	for name := range strings.FieldsSeq("HashTable MutableHashTable MutableHashTableOfTensors MutableDenseHashTable") {
		ops[name] = refOp{declaresTable, name + "V2", 0}
		ops["Anonymous"+name] = refOp{takesRef, name + "V2", 0} // outside functions, it is the model's own
	}
	for name := range strings.FieldsSeq(`InitializeTable InitializeTableFromTextFile
		LookupTableFind LookupTableSize LookupTableExport LookupTableImport LookupTableInsert`) {
		ops[name] = refOp{takesRef, name + "V2", 1}
	}
	return ops
}()

// upgrader turns the references of a TensorFlow 1 graph into resource handles, so that
// all else knows one kind of state.
//
// A node n that yields a variable becomes a read of it, so that feeds, fetches and control
// edges mean what they did. Its handle is then the node "n/(handle)", and its write, if it
// has one, "n/(write)".
type upgrader struct {
	refs    map[string]reference // by the name of the node
	nodes   []*pb.Node
	rereads map[*pb.Node][]*pb.Node
}

const handleSuffix = "/(handle)"

type reference struct {
	node  *pb.Node
	role  refRole
	dtype *pb.Attr
}

func (r reference) isRead() bool { return r.role == declaresVariable || r.role == writesVariable }

// nameTables gives a name of its own to each table in fn that shares none.
func nameTables(fn *pb.Function) {
	for _, node := range fn.GetNodeDef() {
		attrs := node.GetAttr()
		if attrs["key_dtype"] != nil && len(attrs["shared_name"].GetS()) == 0 && !attrs["use_node_name_sharing"].GetB() {
			attrs["shared_name"] = stringAttr(fn.GetSignature().GetName() + "/" + node.GetName())
		}
	}
}

// upgradeReferences changes the graph's nodes, and returns them with the new ones. For a
// node that reads a variable it also returns the others that read it in its place.
func upgradeReferences(def *pb.Graph) (nodes []*pb.Node, rereads map[*pb.Node][]*pb.Node) {
	u := upgrader{refs: map[string]reference{}, rereads: map[*pb.Node][]*pb.Node{}}
	for _, node := range def.GetNode() {
		switch op := refOps[node.GetOp()]; op.role {
		case declaresVariable:
			u.refs[node.GetName()] = reference{node, op.role, node.GetAttr()["dtype"]}
		case writesVariable, forwardsRef, declaresTable:
			u.refs[node.GetName()] = reference{node, op.role, node.GetAttr()["T"]}
		}
	}
	for _, node := range def.GetNode() {
		op := refOps[node.GetOp()]
		if len(u.refs) > 0 {
			u.reconnect(node, op.refs)
		}
		if op.role != 0 {
			u.upgrade(node, op)
		}
		u.nodes = append(u.nodes, node)
	}
	return u.nodes, u.rereads
}

// reconnect gives node handles for its first few operands, and values for the others.
func (u *upgrader) reconnect(node *pb.Node, handles int) {
	inputs, byHandle := slices.Clone(node.GetInput()), map[string]*pb.Node{}
	var reads []refRead
	for i, input := range inputs {
		name, index, _ := strings.Cut(input, ":")
		ref, ok := u.refs[name]
		if !ok || index == "1" && strings.HasSuffix(ref.node.GetOp(), "Merge") { // that is its value_index
			continue
		}
		handle := input
		if ref.isRead() {
			handle = name + handleSuffix
		}
		switch {
		case i < handles:
			node.Input[i] = handle
		case ref.role == declaresTable, ref.isRead() && len(inputs) == 1:
		case byHandle[handle] != nil:
			node.Input[i] = byHandle[handle].GetName()
		default:
			read := u.add(fmt.Sprintf("%s/(read %d)", node.GetName(), i), "ReadVariableOp", map[string]*pb.Attr{"dtype": ref.dtype}, handle)
			node.Input[i], byHandle[handle], reads = read.GetName(), read, append(reads, refRead{read, name})
			if ref.isRead() {
				u.rereads[ref.node] = append(u.rereads[ref.node], read)
			}
		}
	}
	if !strings.HasSuffix(node.GetOp(), "Merge") {
		u.readLast(node, inputs, reads)
	}
}

// refRead is a new node that reads the reference which the named node gives.
type refRead struct {
	node *pb.Node
	of   string
}

// readLast makes reads wait for the other inputs of their user, since TensorFlow reads a
// reference when its user runs.
func (u *upgrader) readLast(user *pb.Node, inputs []string, reads []refRead) {
	controlsBut := func(name string) (controls []string) {
		for _, input := range inputs {
			if other, _, _ := strings.Cut(strings.TrimPrefix(input, "^"), ":"); other != name {
				controls = append(controls, "^"+other)
			}
		}
		return controls
	}
	const few = 8 // for which an edge from each input to each read is not too many
	if len(reads) > few {
		inputs = []string{u.add(user.GetName()+"/(inputs)", "NoOp", nil, controlsBut("")...).GetName()}
	}
	for _, read := range reads {
		read.node.Input = append(read.node.Input, controlsBut(read.of)...)
	}
}

func (u *upgrader) upgrade(node *pb.Node, op refOp) {
	name, attrs := node.GetName(), map[string]*pb.Attr{}
	maps.Copy(attrs, node.GetAttr())
	resource := &pb.Attr{Value: &pb.Attr_Type{Type: pb.DataType_DT_RESOURCE}}
	switch node.GetOp() {
	case "Variable":
		if len(attrs["shape"].GetShape().GetDim()) == 0 { // which then meant any shape
			delete(attrs, "shape")
		}
	case "TemporaryVariable":
		attrs["shared_name"] = stringAttr(tf.AnonymousName)
	case "DestroyTemporaryVariable":
		attrs["dtype"] = attrs["T"]
	case "Assign":
		if attrs["validate_shape"] == nil {
			attrs["validate_shape"] = &pb.Attr{Value: &pb.Attr_B{B: true}}
		}
	case "MutableDenseHashTable": // it has no deleted key
		node.Input = slices.Concat(node.GetInput()[:min(len(node.GetInput()), 1)], node.GetInput())
	}
	switch op.role {
	case declaresVariable:
		if len(attrs["shared_name"].GetS()) == 0 {
			attrs["shared_name"] = stringAttr(name)
		}
		u.add(name+handleSuffix, op.becomes, attrs, node.GetInput()...)
	case writesVariable:
		write := u.add(name+"/(write)", op.becomes, attrs, node.GetInput()...)
		handle := write.GetInput()[:min(len(write.GetInput()), 1)]
		u.add(name+handleSuffix, "Identity", map[string]*pb.Attr{"T": resource}, slices.Concat(handle, []string{"^" + write.GetName()})...)
	case forwardsRef:
		attrs["T"] = resource
		fallthrough
	default:
		node.Op, node.Attr = op.becomes, attrs
		return
	}
	node.Op, node.Input, node.Attr = "ReadVariableOp", []string{name + handleSuffix}, map[string]*pb.Attr{"dtype": u.refs[name].dtype}
}

func (u *upgrader) add(name, op string, attrs map[string]*pb.Attr, inputs ...string) *pb.Node {
	u.nodes = append(u.nodes, &pb.Node{Name: name, Op: op, Input: inputs, Attr: attrs})
	return u.nodes[len(u.nodes)-1]
}

func stringAttr(s string) *pb.Attr { return &pb.Attr{Value: &pb.Attr_S{S: []byte(s)}} }
