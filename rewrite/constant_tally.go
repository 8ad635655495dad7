package rewrite

import (
	"github.com/tfir/tfir/internal/hostmemory"
	"github.com/tfir/tfir/ir"
)

// constantTally keeps a program's constants within memory. No fold makes one that
// is larger than its operands, but an operand may serve any number of ops. Those that die are
// not followed: the program is measured again once enough were made.
type constantTally struct {
	made        int64 // bytes since the last measure
	first, last int64 // measures, or 0 before any
}

// unmeasured is how many bytes may be made without a first look at what there is.
const unmeasured = 16 << 20

// note counts a new op, if it is a constant.
func (t *constantTally) note(op ir.Op) {
	if constant, ok := op.(ir.Constant); ok {
		if value := constant.ConstantValue(); value != nil && value.Known() {
			t.made += value.Stored().Size()
		}
	}
}

// held returns at least the bytes of root's constants, bar [unmeasured], given that so many are to come.
func (t *constantTally) held(root ir.Op, coming int64) int64 {
	if t.first == 0 && t.made+coming > unmeasured || t.made > hostmemory.Budget()/16 {
		t.made, t.last = 0, 1
		for weight := range ir.Weights(root) {
			t.last += weight.Size()
		}
		if t.first == 0 {
			t.first = t.last
		}
	}
	return t.last + t.made
}

// admits reports whether op's results may become constants. They always may if they are small,
// as shapes are, or take the place of as much.
func (t *constantTally) admits(op, root ir.Op) bool {
	var growth int64
	for i := range op.NumResults() {
		growth += sizeOf(op.ResultAt(i))
	}
	for i := range op.NumOperands() {
		if v := op.OperandAt(i); v.HasOneUse() && !isSplat(v) {
			growth -= sizeOf(v)
		}
	}
	return growth <= hostmemory.BytesPerOp || t.held(root, growth)+growth <= constantRoom()
}

func sizeOf(v *ir.Value) int64 { return int64(v.Type().Len()) * int64(v.Type().DType().Size()) }

// constantRoom leaves as much again for packed copies.
func constantRoom() int64 { return hostmemory.Budget() / 2 }

// overflows reports whether patterns, which cannot be held back, went well past the limit.
func (t *constantTally) overflows(root ir.Op) bool {
	if t.made <= unmeasured {
		return false
	}
	held := t.held(root, 0)
	return held > max(t.first, constantRoom())+constantRoom()/2
}
