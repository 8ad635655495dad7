package export

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf"
)

// namespace hands out distinct names. For one that is taken it holds the last suffix tried.
type namespace map[string]int

// assign returns a name for each wish, which TensorFlow allows for a node.
func (ns namespace) assign(wishes ...string) []string {
	names := make([]string, len(wishes))
	for i, wish := range wishes {
		names[i] = allowed(wish)
	}
	return ns.distinct(names)
}

// distinct changes names so that none is taken, and returns them. The first to have a
// free name keeps it, and only then do the others get theirs, with a suffix.
func (ns namespace) distinct(names []string) []string {
	var late []int
	for i, name := range names {
		if !ns.claim(name) {
			late = append(late, i)
		}
	}
	for _, i := range late {
		for stem := names[i]; !ns.claim(names[i]); {
			ns[stem]++
			names[i] = stem + "_" + strconv.Itoa(ns[stem])
		}
	}
	return names
}

func (ns namespace) claim(name string) bool {
	_, taken := ns[name]
	if !taken {
		ns[name] = 0
	}
	return !taken
}

var forbidden = regexp.MustCompile(`[^A-Za-z0-9_./-]`)

// allowed returns the node name that is closest to name.
func allowed(name string) string {
	name = forbidden.ReplaceAllLiteralString(strings.TrimSuffix(name, ":0"), "_")
	return cmp.Or(strings.TrimLeft(name, "_/-"), "node")
}

// nameAt returns the name of the first node that a location tells of, or "".
func nameAt(loc ir.Location) string { return cmp.Or(tf.NamesAt(loc)...) }

func numbered(stem string, n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = stem + strconv.Itoa(i)
	}
	return names
}

// portNames returns the names that are wished for entry's arguments and results.
func portNames(entry *ir.FuncOp, options Options) (feeds, fetches []string, err error) {
	declared, _ := entry.Attr("tf.entry_function").(ir.DictAttr)
	choose := func(given []string, key, stem string, n int) []string {
		if list, _ := declared.Get(key).(ir.StringAttr); given == nil && list != "" {
			return strings.Split(string(list), ",")
		} else if given == nil {
			return numbered(stem, n)
		}
		return slices.Clone(given)
	}
	args, results := len(entry.Type.Inputs()), len(entry.Type.Results())
	feeds, fetches = choose(options.Feeds, "inputs", "arg", args), choose(options.Fetches, "outputs", "result", results)
	if len(feeds) != args || len(fetches) != results {
		return nil, nil, fmt.Errorf("@%s has %d arguments and %d results, but their names are %q and %q", entry.Name, args, results, feeds, fetches)
	}
	return feeds, fetches, nil
}
