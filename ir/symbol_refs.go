package ir

import (
	"iter"
	"reflect"
	"regexp"

	"golang.org/x/exp/slices"
)

// SymbolHolder is a dialect's attribute that refers to symbols, such as a function
// name with parameters.
type SymbolHolder interface {
	Attribute
	// NestedAttrs returns the attributes inside, among which are the references.
	NestedAttrs() []Attribute
}

// SymbolRefs yields the references in op's own attributes, however deep they lie.
func SymbolRefs(op Op) iter.Seq[SymbolRef] {
	return func(yield func(SymbolRef) bool) {
		o := op.base()
		for i := range o.info.attrs {
			if o.info.attrs[i].mayRefer && !yieldRefs(o.fieldAttr(i), yield) {
				return
			}
		}
		if unknown, ok := op.(*UnknownOp); ok && !yieldRefsIn(unknown.Properties, yield) {
			return
		}
		yieldRefsIn(o.extra, yield)
	}
}

func mayReferToSymbols(field reflect.Type) bool {
	return field.Implements(attributeType) || field.Kind() == reflect.Slice && mayReferToSymbols(field.Elem())
}

func yieldRefs(attr Attribute, yield func(SymbolRef) bool) bool {
	stops := func(inner Attribute) bool { return !yieldRefs(inner, yield) }
	switch attr := attr.(type) {
	case SymbolRef:
		return yield(attr)
	case SymbolPath:
		return len(attr) == 0 || yield(attr[0])
	case ListAttr:
		return !slices.ContainsFunc(attr, stops)
	case DictAttr:
		return yieldRefsIn(attr, yield)
	case SymbolHolder:
		return !slices.ContainsFunc(attr.NestedAttrs(), stops)
	case OpaqueAttr:
		return !slices.ContainsFunc(refsInText(string(attr)), stops)
	}
	return true
}

func yieldRefsIn(dict DictAttr, yield func(SymbolRef) bool) bool {
	return !slices.ContainsFunc(dict, func(entry NamedAttr) bool { return !yieldRefs(entry.Value, yield) })
}

// refsInText finds what may be references in an attribute that nobody defined.
func refsInText(text string) []Attribute {
	var refs []Attribute
	for _, match := range symbolRefText.FindAllStringSubmatch(text, -1) {
		refs = append(refs, SymbolRef(match[1]+match[2]))
	}
	return refs
}

var symbolRefText = regexp.MustCompile(`@(?:([\w$.-]+)|"([^"]*)")`)
