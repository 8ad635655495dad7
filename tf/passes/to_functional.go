package passes

import (
	"context"
	"slices"
	"strconv"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/passes/internal/outline"
)

var _ = rewrite.Register(RegionControlFlowToFunctional(), "outline the regions of tf.IfRegion, tf.CaseRegion and tf.WhileRegion")

// RegionControlFlowToFunctional returns the pass "tf-region-control-flow-to-functional",
// which undoes [FunctionalControlFlowToRegions]. Regions become private functions at the
// top of the module, innermost first. They get copies of the constants that they capture,
// and their other captures become operands. The regions of an if or a loop that only make
// calls, with the same arguments, give way to their callees.
func RegionControlFlowToFunctional() rewrite.Pass {
	return rewrite.NewPass("tf-region-control-flow-to-functional", func(ctx context.Context, module *ir.ModuleOp) error {
		o := outliner{rw: rewrite.NewRewriter(ctx), top: module.Top()}
		// The last function goes first, so that new ones are numbered as in TensorFlow.
		for _, fn := range slices.Backward(slices.Collect(module.Funcs())) {
			for op := range outline.InnermostFirst(fn.Body) {
				if !tf.HasControlRegions(op) {
					continue
				}
				if err := o.toFunctional(op); err != nil {
					return ir.Blame(op, err)
				}
			}
		}
		return nil
	})
}

type outliner struct {
	rw      *rewrite.Rewriter
	top     *ir.Block
	names   tf.Names
	clashes int // of new names with the module's
}

func (o *outliner) toFunctional(op ir.Op) error {
	if err := o.rw.Context().Err(); err != nil {
		return err
	}
	functions, captures, ok := callees(op)
	if !ok {
		functions, captures = o.outline(op)
	}
	b, types := o.rw.Builder, ir.TypesOf(op.AllResults())
	at(b, op)
	var functional ir.Op
	var test *tf.ToBoolOp
	switch op := op.(type) {
	case *tf.IfRegionOp:
		cond := op.Cond
		if test, ok = cond.Def().(*tf.ToBoolOp); ok {
			cond = test.Input
		}
		branch := &tf.IfOp{Cond: cond, Input: captures, ThenBranch: functions[0], ElseBranch: functions[1], IsStateless: op.IsStateless}
		functional = builder.Create(b, branch, types...)
	case *tf.CaseRegionOp:
		choice := &tf.CaseOp{BranchIndex: op.BranchIndex, Input: captures, Branches: functions, IsStateless: op.IsStateless}
		functional = builder.Create(b, choice, types...)
	case *tf.WhileRegionOp:
		loop := &tf.WhileOp{Input: slices.Concat(op.Input, captures), Cond: functions[0], Body: functions[1], Loop: op.Loop}
		functional = builder.Create(b, loop, append(types, ir.TypesOf(captures)...)...)
		spellOut(b, functional, "parallel_iterations", ir.Int(op.ParallelIterations))
	}
	if err := b.Err(); err != nil {
		return err
	}
	copyAnnotations(op, functional)
	// XLA must look for constants among operands that used to be captured.
	spellOut(b, functional, "_xla_propagate_compile_time_consts", ir.BoolAttr(true))
	if err := o.rw.Replace(op, functional.AllResults()[:op.NumResults()]...); err != nil || test == nil || !ir.Unused(test) {
		return err
	}
	return o.rw.Erase(test)
}

// callees returns the functions that can stand for op's regions as they are, and what those
// take beyond op's own operands.
func callees(op ir.Op) (functions []ir.SymbolRef, args []*ir.Value, ok bool) {
	if is[*tf.CaseRegionOp](op) { // TensorFlow outlines these regardless
		return nil, nil, false
	}
	for i, region := range op.AllRegions() {
		call, ok := soleCall(region.Entry())
		if !ok {
			return nil, nil, false
		}
		passed := call.AllOperands()
		for k := range passed {
			passed[k] = beforeShapeCasts(passed[k])
		}
		want := args
		if is[*tf.WhileRegionOp](op) {
			want = region.Entry().Args()
		} else if i == 0 {
			want, args = passed, passed
		}
		if !slices.Equal(passed, want) {
			return nil, nil, false
		}
		functions = append(functions, call.Callee)
	}
	return functions, args, true
}

// soleCall returns the call whose results a block yields, if it has nothing else but
// casts before the call and, in a loop's condition, a [tf.ToBoolOp] after it.
func soleCall(block *ir.Block) (*ir.CallOp, bool) {
	user := block.Last()
	if test, ok := user.PrevOp().(*tf.ToBoolOp); ok && inCondition(block) && user.OperandAt(0) == test.Output {
		user = test
	}
	call, ok := user.PrevOp().(*ir.CallOp)
	if !ok || !slices.Equal(call.Results, user.AllOperands()) {
		return nil, false
	}
	for op := call.PrevOp(); op != nil; op = op.PrevOp() {
		if cast, ok := op.(*tf.CastOp); !ok || cast.Truncate {
			return nil, false
		}
	}
	return call, true
}

func beforeShapeCasts(v *ir.Value) *ir.Value {
	for {
		cast, ok := v.Def().(*tf.CastOp)
		if !ok || !ir.Compatible(cast.X.Type().Elem(), v.Type().Elem()) {
			return v
		}
		v = cast.X
	}
}

// outline moves each of op's regions into a function, which takes the captures last.
func (o *outliner) outline(op ir.Op) (functions []ir.SymbolRef, captures []*ir.Value) {
	b, regions := o.rw.Builder, op.AllRegions()
	uses, position := make([][]*ir.Use, len(regions)), map[*ir.Value]int{}
	for i, region := range regions {
		uses[i] = sinkConstants(region)
		for _, use := range uses[i] {
			if _, seen := position[use.Value()]; !seen {
				position[use.Value()], captures = len(captures), append(captures, use.Value())
			}
		}
	}
	for i, name := range o.functionNames(op) {
		block := regions[i].Entry()
		params := make([]*ir.Value, len(captures))
		for k, v := range captures {
			params[k] = block.AddArg(v.Type())
		}
		for _, use := range uses[i] {
			use.Set(params[position[use.Value()]])
		}
		end := block.Last()
		results := end.AllOperands()
		if is[*tf.WhileRegionOp](op) && !inCondition(block) {
			results = append(results, params...)
		}
		at(b, end)
		builder.Create(b, &ir.ReturnOp{Operands: results})
		ir.Erase(end)

		b.SetStart(o.top)
		b.SetLoc(op.Loc())
		fn := builder.Create(b, &ir.FuncOp{
			Name: outline.FreeSymbol(o.top, name, &o.clashes), Visibility: "private",
			Type: ir.Function(ir.TypesOf(block.Args()), ir.TypesOf(results)), Body: regions[i].Take(),
		})
		functions = append(functions, ir.SymbolRef(fn.Name))
	}
	return functions, captures
}

// sinkConstants copies the constants that a region captures to its start, and returns its
// uses of other captures.
func sinkConstants(region *ir.Region) (others []*ir.Use) {
	block, copies := region.Entry(), map[ir.Op]ir.Op{}
	for _, use := range outline.CapturingUses(region) {
		def := use.Value().Def()
		if !is[ir.Constant](def) {
			others = append(others, use)
			continue
		}
		if copies[def] == nil {
			copies[def] = ir.Clone(def, nil)
			block.Insert(copies[def], block.First())
		}
		use.Set(copies[def].ResultAt(0))
	}
	return others
}

func (o *outliner) functionNames(op ir.Op) (names []string) {
	var stem string
	name := func(given, suffix string) string {
		if given != "" {
			return o.names.Unique(given)
		}
		if stem == "" {
			stem = o.names.Unique(tf.NodeName(op))
		}
		return stem + suffix
	}
	switch op := op.(type) {
	case *tf.IfRegionOp:
		return []string{name(op.ThenFuncName, "_then"), name(op.ElseFuncName, "_else")}
	case *tf.WhileRegionOp:
		return []string{name("", "_cond"), name("", "_body")}
	}
	for i := range op.AllRegions() {
		names = append(names, name("", "_branch"+strconv.Itoa(i)))
	}
	return names
}
