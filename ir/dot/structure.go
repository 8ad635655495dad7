package dot

import (
	"regexp"
	"strconv"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
)

func (d *drawing) function(fn *ir.FuncOp) {
	var names Options
	if fn.Name == "main" {
		names = d.options
	}
	entry := fn.Body.Entry()
	for i, arg := range entry.Args() {
		if fn.IsPublic() || !arg.Unused() {
			d.from[arg] = d.node(portLabel(nameOf(names.Inputs, "arg", i), arg), portFill)
			d.enter(entry, d.from[arg])
		}
	}
	d.blocks(fn.Body, func(end ir.Op) {
		for i, v := range end.AllOperands() {
			port := d.node(portLabel(nameOf(names.Outputs, "result", i), v)+constantLine("", v), portFill)
			d.use(v, port, "")
		}
	})
}

func nameOf(names []string, stem string, i int) string {
	if i < len(names) {
		return names[i]
	}
	return stem + strconv.Itoa(i)
}

// enter makes a block's first node the one that others point at.
func (d *drawing) enter(block *ir.Block, n id) {
	if d.entries[block] == 0 {
		d.entries[block] = n
	}
}

// blocks draws a region, but for the arguments of its first block. It leaves the
// terminators that end the region to leave.
func (d *drawing) blocks(region *ir.Region, leave func(end ir.Op)) {
	for i, block := range region.Blocks() {
		draw := func() {
			for op := range block.Ops() {
				if op.Info().Has(ir.Terminator) && len(op.AllSuccessors()) == 0 {
					leave(op)
				} else {
					d.op(op)
				}
			}
		}
		if i == 0 {
			draw()
			continue
		}
		d.box(heading("^bb"+strconv.Itoa(i)), regionFill, func() {
			d.arguments(block)
			draw()
		})
	}
}

// arguments draws those of a block's arguments that are used.
func (d *drawing) arguments(block *ir.Block) {
	for i, arg := range block.Args() {
		if !arg.Unused() {
			d.from[arg] = d.node(portLabel(nameOf(nil, "arg", i), arg), jointFill)
			d.enter(block, d.from[arg])
		}
	}
}

func (d *drawing) op(op ir.Op) {
	switch wrapped := wrappedBy(op); {
	case op.NumResults() > 0 && isInlined(op.ResultAt(0)):
	case op.NumOperands()+op.NumResults() == 0 && ir.IsPure(op):
	case wrapped != nil:
		d.connect(op, d.simple(wrapped))
	case isGroup(op):
		d.group(op)
	case len(op.AllRegions()) == 0 || combinerOf(op) != nil:
		d.simple(op)
	default:
		d.control(op)
	}
}

var product = regexp.MustCompile(`Conv[123]|[cC]onvolution|MatMul|\.dot|Dot|[eE]insum`)

// simple draws op as one node.
func (d *drawing) simple(op ir.Op) id {
	fill := plainFill
	if product.MatchString(op.OpName()) {
		fill = productFill
	} else if ir.EffectsOf(op) != 0 {
		fill = effectFill
	}
	n := d.node(opLabel(op)+resultLines(op), fill)
	d.connect(op, n)
	return n
}

// connect makes n stand for op: it takes the operands, and yields the results.
func (d *drawing) connect(op ir.Op, n id) {
	d.enter(op.Block(), n)
	drawn := slices.DeleteFunc(tensorsOf(op.AllOperands()), isInlined)
	for i, v := range op.AllOperands() {
		role := ""
		if len(drawn) > 1 && v.Type().IsTensor() && !op.Info().Has(ir.Commutative) {
			role = operandName(op, i)
		}
		d.use(v, n, role)
	}
	d.yields(op, n)
	for ref := range ir.SymbolRefs(op) {
		if callee, ok := ir.Resolve[*ir.FuncOp](op, ref); ok {
			d.link(n, func() id { return d.entries[callee.Body.Entry()] })
		}
	}
	for _, block := range op.AllSuccessors() {
		d.link(n, func() id { return d.entries[block] })
	}
}

func (d *drawing) yields(op ir.Op, n id) {
	for _, v := range op.AllResults() {
		d.from[v] = n
	}
}

// group draws a box around the ops of a group. Its data passes through the walls, so it
// needs a node of its own only for control edges.
func (d *drawing) group(op ir.Op) {
	d.box(boxLabel(op), groupFill, func() {
		d.blocks(op.AllRegions()[0], func(end ir.Op) {
			waits := end.AllOperands()[min(end.NumOperands(), op.NumResults()):]
			signals := op.AllResults()[min(end.NumOperands(), op.NumResults()):]
			if op.NumOperands()+len(waits) > 0 || slices.ContainsFunc(signals, func(v *ir.Value) bool { return !v.Unused() }) {
				n := d.node(heading("control"), jointFill)
				d.connect(op, n)
				for _, v := range waits {
					d.use(v, n, "")
				}
			}
		})
	})
	d.enter(op.Block(), d.entries[soleBlock(op)])
}

// control draws a loop, a branch or the like: a box with a node that takes the operands,
// a box for each region, and a node that yields the results.
func (d *drawing) control(op ir.Op) {
	d.box(heading(shortName(op)), controlFill, func() {
		head := d.node(opLabel(op), jointFill)
		d.connect(op, head)
		var ends []id
		for i, region := range op.AllRegions() {
			if region.Entry() == nil {
				continue
			}
			d.box(heading(regionName(op, i)), regionFill, func() {
				d.arguments(region.Entry())
				d.blocks(region, func(end ir.Op) {
					ends = append(ends, d.node(opLabel(end), jointFill))
					d.connect(end, ends[len(ends)-1])
				})
			})
			d.link(head, func() id { return d.entries[region.Entry()] })
			for _, arg := range region.Entry().Args() {
				if n := d.from[arg]; n != d.entries[region.Entry()] {
					d.link(head, func() id { return n })
				}
			}
		}
		if op.NumResults() > 0 {
			foot := d.node(heading("results")+resultLines(op), jointFill)
			d.yields(op, foot)
			for _, end := range ends {
				d.link(end, func() id { return foot })
			}
		}
	})
}
