package passes

import (
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/passes/internal/outline"
)

// capturedVariable is how the regions of one op use a variable from outside.
type capturedVariable struct {
	handle *ir.Value
	reads  []*tf.ReadVariableOp
	writes []*tf.AssignVariableOp // at most one for each region
	opaque bool                   // an op of the regions has another use for it
	nested bool                   // an op further in uses it

	value *ir.Value // before the op, if that is needed
}

func (v *capturedVariable) lifts() bool { return !v.opaque && (!v.nested || len(v.writes) == 0) }

// capturedVariables returns those that can be lifted out of op, in the order of first use.
func (l *lifter) capturedVariables(op ir.Op) (variables []*capturedVariable) {
	byID := map[variableID]*capturedVariable{}
	for _, region := range op.AllRegions() {
		for user := range outline.InnermostFirst(region) {
			for i := range user.NumOperands() {
				handle := user.OperandAt(i)
				if !isResource(handle) {
					continue
				}
				id := l.idOf(handle)
				if byID[id] == nil {
					byID[id] = &capturedVariable{}
				}
				v := byID[id]
				if v.handle == nil && !region.Contains(handle.Block()) {
					v.handle, variables = handle, append(variables, v)
				}
				v.add(user.UseAt(i), user.ParentOp() != op)
			}
		}
	}
	return slices.DeleteFunc(variables, func(v *capturedVariable) bool { return !v.lifts() })
}

func (v *capturedVariable) add(use *ir.Use, nested bool) {
	read, reads := use.User().(*tf.ReadVariableOp)
	write, writes := use.User().(*tf.AssignVariableOp)
	switch {
	case nested && onlyReads(use.User()):
		v.nested = true
	case reads:
		v.reads = append(v.reads, read)
	case writes && !nested && use.Index() == 0:
		v.writes = append(v.writes, write)
	default:
		v.opaque = true
	}
}

// valueType returns all that the handle, the reads and the writes say about the variable.
func (v *capturedVariable) valueType() (*ir.Type, error) {
	var types []*ir.Type
	if declared, known := tf.VariableType(v.handle); known {
		types = append(types, declared)
	}
	for _, read := range v.reads {
		types = append(types, read.Value.Type())
	}
	for _, write := range v.writes {
		types = append(types, write.Value.Type())
	}
	all := types[0]
	for _, t := range types[1:] {
		both, ok := ir.Meet(all, t)
		if !ok {
			return nil, fmt.Errorf("a variable is used both as %v and as %v", all, t)
		}
		all = both
	}
	return all, nil
}

// liftRegions moves the reads in the regions of a cluster, branch or loop before it, and
// the writes after it. All reads in a region must come before its one write.
func (l *lifter) liftRegions(op ir.Op) error {
	loop, loops := op.(*tf.WhileRegionOp)
	operands := op.AllOperands()
	var written []*capturedVariable
	at(l.rw.Builder, op)
	for _, v := range l.capturedVariables(op) {
		if len(v.writes) > 0 && inCondition(v.writes[0].Block()) {
			return errConditionWrites
		}
		if err := l.readBefore(op, v); err != nil {
			return err
		}
		inside := func(*ir.Block) *ir.Value { return v.value }
		if len(v.writes) > 0 {
			if written = append(written, v); loops {
				operands = append(operands, v.value)
				loop.Cond.Entry().AddArg(v.value.Type())
				loop.Body.Entry().AddArg(v.value.Type())
				inside = func(block *ir.Block) *ir.Value { return block.Args()[len(operands)-1] }
			}
		}
		for _, read := range v.reads {
			read.Value.ReplaceAllUsesWith(inside(read.Block()))
			ir.Erase(read)
		}
	}
	if len(written) == 0 {
		return nil
	}
	return l.writeAfter(op, operands, written)
}

// readBefore gives v its value, unless no region reads it and each one writes it.
func (l *lifter) readBefore(op ir.Op, v *capturedVariable) error {
	if len(v.reads) == 0 && (len(v.writes) == 0 || len(v.writes) == len(op.AllRegions())) {
		return nil
	}
	t, err := v.valueType()
	if err != nil {
		return err
	}
	if v.value = readVariable(l.rw.Builder, v.handle, t); len(v.reads) > 0 {
		v.value.Def().SetExtraAttrs(v.reads[len(v.reads)-1].ExtraAttrs().With("device", nil))
	}
	return l.rw.Builder.Err()
}

// writeAfter makes op yield the final value of each variable, and assigns that.
func (l *lifter) writeAfter(op ir.Op, operands []*ir.Value, written []*capturedVariable) error {
	var types []*ir.Type
	for _, region := range op.AllRegions() {
		block := region.Entry()
		if inCondition(block) {
			continue
		}
		finals := make([]*ir.Value, len(written))
		for i, v := range written {
			finals[i] = v.value
			if k := slices.IndexFunc(v.writes, func(write *tf.AssignVariableOp) bool { return write.Block() == block }); k >= 0 {
				finals[i] = v.writes[k].Value
				ir.Erase(v.writes[k])
			}
		}
		if err := refitYield(l.rw, block, nil, finals...); err != nil {
			return err
		}
		if types == nil {
			types = ir.TypesOf(finals)
		}
	}
	first, b := op.NumResults(), l.rw.Builder
	wider, err := refit(l.rw, op, operands, nil, types...)
	if err != nil {
		return err
	}
	b.SetAfter(wider)
	for i, v := range written {
		write := assignVariable(b, v.handle, wider.ResultAt(first+i))
		spellOut(b, write, "validate_shape", ir.BoolAttr(v.writes[0].ValidateShape))
		write.SetExtraAttrs(v.writes[0].ExtraAttrs().With("device", nil))
	}
	return b.Err()
}
