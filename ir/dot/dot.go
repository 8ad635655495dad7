// Package dot draws IR of any dialect as a graph in Graphviz's DOT language.
//
// An op is a node that shows its name, where it came from, its attributes and its
// results. A constant is a line in each node that uses it, with its elements only if they
// are few. Functions and regions are boxes, and edges that carry no tensor are dashed.
//
//	tfir convert --to=dot model | dot -Tsvg > model.svg
package dot

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/tfir/tfir/ir"
)

// Options says what a drawing calls things. The zero value numbers them.
type Options struct {
	// Inputs and Outputs name the arguments and results of the function @main.
	Inputs, Outputs []string
}

const preamble = `digraph {
  graph [fontname="Helvetica", fontsize=11, labeljust=l, compound=true, ranksep=0.3, nodesep=0.25]
  node [fontname="Helvetica", fontsize=11, shape=box, style="rounded,filled", color="#8895a7", margin="0.08,0.02", height=0.25]
  edge [fontname="Helvetica", fontsize=8, fontcolor="#5f6b7a", color="#5f6b7a", arrowsize=0.6]
`

// The colours of nodes and boxes.
const (
	plainFill   = "#eef3fb"
	productFill = "#b9d4f7" // of the ops that do most of a model's work
	effectFill  = "#ffdfb8"
	portFill    = "#cdeccd"
	jointFill   = "#e4e4e4" // of where values enter and leave a region
	funcFill    = "#fafafa"
	groupFill   = "#fff9db"
	controlFill = "#f3ecfa"
	regionFill  = "#ffffff"
)

// Write draws root, which is a valid module or function. No name in it is taken for
// anything but text.
func Write(w io.Writer, root ir.Op, options Options) error {
	d := &drawing{out: bufio.NewWriter(w), options: options, from: map[*ir.Value]id{}, entries: map[*ir.Block]id{}}
	fmt.Fprint(d.out, preamble)
	var funcs []*ir.FuncOp
	for op := range ir.Walk(root) {
		if fn, ok := op.(*ir.FuncOp); ok && fn.Body.Entry() != nil {
			funcs = append(funcs, fn)
		}
	}
	for _, fn := range funcs {
		if len(funcs) == 1 {
			d.function(fn)
		} else {
			d.box(heading("@"+fn.Name), funcFill, func() { d.function(fn) })
		}
	}
	for _, draw := range d.edges {
		draw()
	}
	fmt.Fprint(d.out, "}\n")
	return d.out.Flush()
}

// id numbers nodes and boxes from 1.
type id int

// drawing writes nodes as it meets them, and the edges after all, since naming a node
// inside a box would put it there.
type drawing struct {
	out     *bufio.Writer
	options Options
	depth   int
	last    id

	from    map[*ir.Value]id // the node that a value's edges leave
	entries map[*ir.Block]id // the node that a call or a jump points at
	edges   []func()
}

func (d *drawing) line(format string, args ...any) {
	fmt.Fprint(d.out, strings.Repeat("  ", d.depth+1))
	fmt.Fprintf(d.out, format+"\n", args...)
}

func (d *drawing) node(lines label, fill string) id {
	d.last++
	d.line("n%d [label=<%s>, fillcolor=%q]", d.last, table(lines), fill)
	return d.last
}

func (d *drawing) box(title label, fill string, contents func()) {
	d.last++
	d.line("subgraph cluster%d {", d.last)
	d.depth++
	d.line(`graph [label=<%s>, style="rounded,filled", color="#b8b8b8", fillcolor=%q]`, table(title), fill)
	contents()
	d.depth--
	d.line("}")
}

// link draws an edge that stands for no value.
func (d *drawing) link(from id, to func() id) {
	d.edges = append(d.edges, func() {
		if to := to(); to != 0 {
			d.line(`n%d -> n%d [style=dotted, arrowhead=empty]`, from, to)
		}
	})
}

// use draws the edge that takes v to a node, which knows it by the name role, if any.
func (d *drawing) use(v *ir.Value, to id, role string) {
	v = source(v)
	d.edges = append(d.edges, func() {
		var attrs []string
		if def := v.Def(); def != nil && v.Type().IsTensor() && len(tensorsOf(def.AllResults())) > 1 {
			role = strings.TrimSuffix(resultName(v)+" → "+role, " → ")
		}
		if role != "" {
			attrs = append(attrs, fmt.Sprintf("label=< %s>", text(role)))
		}
		if !v.Type().IsTensor() {
			attrs = append(attrs, "style=dashed")
		}
		if from := d.from[v]; from != 0 && from != to {
			d.line("n%d -> n%d [%s]", from, to, strings.Join(attrs, ", "))
		}
	})
}
