package dot

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tfir/tfir/ir"
)

// maxSource is how much is shown of the name that an op has in its model, whose end says the most.
const maxSource = 32

func portLabel(name string, v *ir.Value) label { return heading(name) + typeLine(typeText(v.Type())) }

func shortName(op ir.Op) string { return strings.TrimPrefix(op.OpName(), op.Info().Dialect()+".") }

func boxLabel(op ir.Op) label { return heading(shortName(op)) + attributeLines(op) }

func opLabel(op ir.Op) label {
	all := heading(shortName(op))
	if combiner := combinerOf(op); combiner != nil {
		all = heading(shortName(op) + "(" + shortName(combiner) + ")")
	}
	if name := []rune(nodeName(op.Loc())); len(name) > 0 && string(name) != shortName(op) && !op.Info().Has(ir.Terminator) {
		if len(name) > maxSource {
			name = append([]rune("…"), name[len(name)-maxSource:]...)
		}
		all += sourceLine(string(name))
	}
	var constants []label
	for i, v := range op.AllOperands() {
		if line := constantLine(operandName(op, i)+" = ", v); line != "" {
			constants = append(constants, line)
		}
	}
	return all + capped(constants) + attributeLines(op)
}

// nodeName returns the name in a model that a location tells of, or "".
func nodeName(loc ir.Location) string {
	switch loc := loc.(type) {
	case *ir.NameLoc:
		return loc.Name
	case *ir.CallSiteLoc:
		return nodeName(loc.Callee)
	}
	return ""
}

func resultLines(op ir.Op) label {
	types := ir.TypesOf(tensorsOf(op.AllResults()))
	if n := len(types); n > 1 && len(slices.Compact(slices.Clone(types))) == 1 {
		return typeLine(fmt.Sprintf("%d × %s", n, typeText(types[0])))
	}
	var lines []label
	for _, t := range types {
		lines = append(lines, typeLine(typeText(t)))
	}
	return capped(lines)
}

// structField matches a part of an attribute such as a product's dimension numbers.
var structField = regexp.MustCompile(`\w+ = (\[[^]]*]|\w+)`)

// attributeLines leaves out the attributes that are empty or have their defaults.
func attributeLines(op ir.Op) label {
	var lines []label
	for _, attrs := range []ir.DictAttr{op.InherentAttrs(), op.ExtraAttrs()} {
		for _, attr := range attrs {
			value := strings.TrimPrefix(attrText(attr.Value), attr.Name+" ") // as an enum repeats it
			switch line := attr.Name + ": " + value; {
			case value == `""` || value == "[]" || ir.AttrEqual(attr.Value, op.Info().DefaultAttr(attr.Name)):
			case len(line) > maxWidth && structField.MatchString(value):
				for _, field := range structField.FindAllString(value, -1) {
					lines = append(lines, detailLine(field))
				}
			default:
				lines = append(lines, detailLine(line))
			}
		}
	}
	return capped(lines)
}

// constantLine returns the line for v if it is written in the node that uses it.
func constantLine(prefix string, v *ir.Value) label {
	chain := inlined(v)
	if chain == nil {
		return ""
	}
	shown := typeText(chain[len(chain)-1].ResultAt(0).Type())
	if value := chain[len(chain)-1].(ir.Constant).ConstantValue(); value != nil {
		shown = denseText(value)
	}
	for i := len(chain) - 2; i >= 0; i-- {
		shown = shortName(chain[i]) + "(" + shown + ")"
	}
	return detailLine(prefix + shown)
}

// fieldName returns the name of item i of the n that the fields hold. Where several fields
// vary in length, it is the item's number.
func fieldName(fields []ir.Field, i, n int) string {
	varies := func(f ir.Field) bool { return f.Arity != ir.One }
	list := slices.IndexFunc(fields, varies)
	switch after := len(fields) - (n - i); {
	case list < 0 && i < len(fields), i < list:
		return fields[i].Name
	case list < 0, slices.ContainsFunc(fields[list+1:], varies):
		return "#" + strconv.Itoa(i)
	case after > list:
		return fields[after].Name
	}
	return fields[list].Name + "[" + strconv.Itoa(i-list) + "]"
}

func resultName(v *ir.Value) string {
	return fieldName(v.Def().Info().Results(), v.Index(), v.Def().NumResults())
}

func operandName(op ir.Op, i int) string { return fieldName(op.Info().Operands(), i, op.NumOperands()) }

func regionName(op ir.Op, i int) string {
	return fieldName(op.Info().Regions(), i, len(op.AllRegions()))
}
