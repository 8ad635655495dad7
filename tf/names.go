package tf

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tfir/tfir/internal/ordered"
	"github.com/tfir/tfir/ir"
)

// NodeName returns what TensorFlow would call op in a graph: the names in its location,
// joined by semicolons, or else its kind. Several ops may have one name; see [Names].
func NodeName(op ir.Op) string {
	return cmp.Or(strings.Join(NamesAt(op.Loc()), ";"), op.OpName())
}

// NamesAt returns the names of the nodes that a location tells of.
func NamesAt(loc ir.Location) []string { return appendNames(nil, loc) }

func appendNames(names []string, loc ir.Location) []string {
	switch loc := loc.(type) {
	case *ir.NameLoc:
		// After an @ comes the function, and a name that ends in a colon is the op's type.
		if name, _, _ := strings.Cut(loc.Name, "@"); name != "" && !strings.HasSuffix(name, ":") {
			return append(names, name)
		}
	case *ir.CallSiteLoc:
		return appendNames(names, loc.Callee)
	case *ir.FusedLoc:
		for _, part := range loc.Parts {
			names = appendNames(names, part)
		}
	}
	return names
}

// Names hands out distinct names as TensorFlow does. The zero value has none taken.
type Names struct {
	next ordered.Map[string, int] // for each one that is taken, the number to try after it next
}

// Unique takes and returns name or, if that is taken, the first of name1, name2, ... that is not.
func (n *Names) Unique(name string) string {
	unique := name
	for n.next.Find(unique) != nil {
		number := n.next.Find(name)
		unique = name + strconv.Itoa(*number)
		*number++
	}
	n.next.Set(unique, 1)
	return unique
}
