package export

import (
	_ "embed"
	"strconv"
	"strings"
	"sync"

	"github.com/tfir/tfir/tf/internal/pb"
)

// opDefsText has a line for each op that TensorFlow registers, in four columns:
//
//	While!|T...|output:T...|cond body output_shapes? parallel_iterations?
//
// The first has the name, a ! if the op is stateful, and the graph version that removed
// it, if one did. Then come the inputs, the outputs with their names, and the attributes
// that those do not mention, with a ? if they have a default. An input or an output is
// DT_INT32 for a fixed type, T for an attribute's, N*T for N tensors, or T... for a tensor
// of each type in a list.
//
//go:embed opdefs.txt
var opDefsText string

// opDef is what a node of one op must have.
type opDef struct {
	name            string
	stateful        bool
	removedIn       int32 // a graph version, or 0
	inputs, outputs []argDef
	attrs           []attrDef
}

// argDef is an input or an output. Its strings, but for the name, name attributes.
type argDef struct {
	name                  string
	fixed                 pb.DataType
	dtype, count, dtypeOf string // one type; a number of tensors; a list with each one's type
}

// length names the attribute that says how many tensors a list has, or is empty for one tensor.
func (a argDef) length() string { return a.count + a.dtypeOf }

type attrDef struct {
	name     string
	optional bool
}

var opDefs = sync.OnceValue(func() map[string]*opDef {
	defs := map[string]*opDef{}
	for line := range strings.Lines(opDefsText) {
		if !strings.HasPrefix(line, "#") {
			def := parseOpDef(strings.Split(line, "|"))
			defs[def.name] = def
		}
	}
	return defs
})

func parseOpDef(columns []string) *opDef {
	def := &opDef{inputs: parseArgDefs(columns[1]), outputs: parseArgDefs(columns[2])}
	name, removedIn, _ := strings.Cut(columns[0], " ")
	def.name, def.stateful = strings.CutSuffix(name, "!")
	if version, err := strconv.ParseInt(removedIn, 10, 32); err == nil {
		def.removedIn = int32(version)
	}
	for field := range strings.FieldsSeq(columns[3]) {
		name, optional := strings.CutSuffix(field, "?")
		def.attrs = append(def.attrs, attrDef{name, optional})
	}
	return def
}

func parseArgDefs(column string) (args []argDef) {
	for field := range strings.FieldsSeq(column) {
		var arg argDef
		if name, rest, ok := strings.Cut(field, ":"); ok {
			arg.name, field = name, rest
		}
		if count, rest, ok := strings.Cut(field, "*"); ok {
			arg.count, field = count, rest
		}
		if list, ok := strings.CutSuffix(field, "..."); ok {
			arg.dtypeOf = list
		} else if fixed, ok := pb.DataType_value[field]; ok {
			arg.fixed = pb.DataType(fixed)
		} else {
			arg.dtype = field
		}
		args = append(args, arg)
	}
	return args
}
