// Package fuse divides a function with static shapes into steps: fused kernels
// for the ops that have native code, and a call of Eval for each other op.
//
// It works from the results backwards. A value that must be in memory becomes a
// kernel, which takes in as many of the ops before it as it can; what it cannot
// take must be in memory in turn. The rules look at structure alone:
//
//   - Reshapes, transposes, broadcasts, slices and reversals are index arithmetic,
//     and are repeated in every kernel that needs them.
//   - Any other op joins a kernel only if all its uses are there, or it is cheaper
//     than a pass over memory; and only if that kernel computes it once for each element.
//   - A kernel has one product, convolution, pooling or reduction, of which the
//     rest is the epilogue; or any number of reductions of its own rows.
//   - A kernel's lanes have 32 bits or 64, and it has only ops that compute in that width.
//   - The parts of a padding, concatenation or update are stored straight into their place.
package fuse

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/executor/internal/nest"
	"github.com/tfir/tfir/internal/piecewise"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
)

// Step computes the results of Op. It runs the Kernels in order, which together
// store Op's one result. If it has an Alias instead, the result is that value's
// elements as they lie. If it has neither, Op is evaluated.
type Step struct {
	Op      ir.Op
	Kernels []*Kernel
	Alias   *ir.Value
}

// Kernel is a nest with the values that it reads.
type Kernel struct {
	*nest.Nest
	Inputs []*ir.Value // those of the buffers after the outputs
	Main   ir.Op       // its reduction, or else its last op
	Shift  *Shift      // or nil
	Apart  bool        // it stores a part of its output that no other kernel does
	// Borders fill the rest of its output with a constant. They have no inputs, and may
	// run before it, after it or meanwhile.
	Borders []*Kernel
}

// Steps returns the steps of a block, in order. Constants need none.
func Steps(block *ir.Block) []Step {
	g := &graph{order: map[ir.Op]int{}, stored: map[*ir.Value]bool{}}
	for op := range block.Ops() {
		g.order[op] = len(g.order)
	}
	var steps []Step
	for op := block.Last(); op != nil; op = op.PrevOp() {
		if IsConstant(op) {
			continue
		}
		step, fused := Step{Op: op}, false
		if IsNative(op) {
			if !g.stored[op.ResultAt(0)] {
				continue
			}
			step, fused = g.fuse(op)
		}
		if !fused {
			g.store(ir.Inputs(op)...)
		}
		if op != block.Last() {
			steps = piecewise.Append(steps, step)
		}
	}
	slices.Reverse(steps)
	return steps
}

// IsConstant reports whether op is a constant whose elements are at hand.
func IsConstant(op ir.Op) bool {
	constant, ok := op.(ir.Constant)
	return ok && constant.ConstantValue() != nil
}

// graph is what has been decided about a block.
type graph struct {
	order  map[ir.Op]int
	stored map[*ir.Value]bool // the values that must be in memory
}

func (g *graph) store(values ...*ir.Value) {
	for _, v := range values {
		g.stored[v] = true
	}
}

// fuse returns the step for a native op, or false if it has too many axes.
func (g *graph) fuse(op ir.Op) (Step, bool) {
	step := Step{Op: op}
	for _, part := range partsOf(op) {
		if part.shift != nil {
			g.store(part.shift.Starts...)
		}
		if part.shift != nil && part.from != nil { // it is the operand's own buffer that moves
			g.store(part.value)
		}
		kernel, ok := g.kernel(op, part)
		if !ok {
			return Step{Op: op}, false
		}
		g.store(kernel.Inputs...)
		_, kernel.Apart = op.(*mhlo.ConcatenateOp)
		step.Kernels = append(step.Kernels, kernel)
	}
	if k := step.Kernels[0]; len(step.Kernels) == 1 && k.CopiesAll() {
		return Step{Op: op, Alias: k.Inputs[0]}, true
	}
	if pad, ok := op.(*mhlo.PadOp); ok && !spreads(pad) {
		const largestBorder = 1 << 18 // elements: it is filled without a pause
		if _, constant := splatBits(pad.PaddingValue); constant && pad.Result.Type().Len()-pad.Operand.Type().Len() <= largestBorder {
			last := len(step.Kernels) - 1
			step.Kernels[last].Borders, step.Kernels = step.Kernels[:last], step.Kernels[last:]
		}
	}
	return step, true
}

// CopiesAll reports whether the kernel copies a whole input as it is.
func (k *Kernel) CopiesAll() bool {
	return k.Shift == nil && k.Recurrence == nil && k.Value.Kind == nest.Load && k.Value.Index == k.Out && k.Out.Const == 0 &&
		k.Buffers[1].Len == k.Buffers[0].Len && k.Buffers[1].Size == k.Buffers[0].Size
}

// kernel returns the kernel that stores one part of root's result. Each attempt
// that fails has split an axis or stored a value, and so lets the next get further.
func (g *graph) kernel(root ir.Op, p part) (*Kernel, bool) {
	splits, long := factorings{}, wantsLongLanes(p.value, root)
	members := g.members(root, p.value, long)
	for {
		w := newWalker(root, members, splits, long)
		switch kernel, obstacle := w.walk(p); {
		case kernel != nil:
			return kernel, true
		case obstacle == nil:
		case obstacle.Def() == root:
			return nil, false
		default:
			g.store(obstacle)
			members, splits = g.members(root, p.value, long), factorings{}
		}
	}
}

// maxMembers bounds a kernel's code, and the time spent on attempts at it.
const maxMembers = 256

// members returns the ops that may be computed in the kernel for a value that
// root stores: its own result, or one use of an operand. It visits later ops
// first, so that it has met all the uses within the kernel when it comes to an op.
func (g *graph) members(root ir.Op, value *ir.Value, long bool) map[ir.Op]bool {
	members := map[ir.Op]bool{}
	usesInside := map[*ir.Value]int{value: 1}
	queue := []*ir.Value{value}
	for len(queue) > 0 && len(members) < maxMembers {
		v := queue[len(queue)-1]
		queue = queue[:len(queue)-1]
		op := v.Def()
		own := op == root || usesAtMost(v, usesInside[v])
		if op != root && (op == nil || g.stored[v] || !IsNative(op) || isAssembly(op) || !suits(op, long) ||
			!own && !IsFree(op) && !isWorthRepeating(op)) {
			continue
		}
		members[op] = true
		switch op := op.(type) {
		case *mhlo.GatherOp:
			g.store(op.Operand)
		case *ViewOp:
			g.store(op.Operand)
		case *MixOp:
			if _, mixed := op.Operand.Def().(*MixOp); !mixed {
				g.storeSource(op.Operand)
			}
		}
		for i := range op.NumOperands() {
			operand := op.OperandAt(i)
			if Rereads(op) {
				g.storeSource(operand)
			}
			if _, met := usesInside[operand]; !met {
				place, _ := slices.BinarySearchFunc(queue, operand, func(a, b *ir.Value) int { return g.order[a.Def()] - g.order[b.Def()] })
				queue, usesInside[operand] = slices.Insert(queue, place, operand), 0
			}
			if own {
				usesInside[operand]++
			}
		}
	}
	return members
}

// isWorthRepeating reports whether computing op in each kernel that uses it reads no
// more than loading its result would: it is one instruction, on broadcasts and one
// whole value that is in memory anyway. A product is not, as it might be rounded in
// one kernel and be part of a multiply-add in another.
func isWorthRepeating(op ir.Op) bool {
	if f := functionOf(op); f == nil || f.Cost > 1 || f == nest.Mul {
		return false
	}
	whole := slices.DeleteFunc(op.AllOperands(), func(v *ir.Value) bool {
		_, splat := splatBits(v)
		_, repeated := v.Def().(*mhlo.BroadcastInDimOp)
		return splat || repeated
	})
	return len(whole) == 1 && (whole[0].Def() == nil || !whole[0].HasOneUse())
}

func usesAtMost(v *ir.Value, n int) bool {
	for range v.Uses() {
		if n--; n < 0 {
			return false
		}
	}
	return true
}

// storeSource stores the value that v is a view of.
func (g *graph) storeSource(v *ir.Value) {
	for v.Def() != nil && IsNative(v.Def()) && IsFree(v.Def()) {
		if _, stores := v.Def().(*ViewOp); stores || v.Def().NumOperands() == 0 {
			return
		}
		v = v.Def().OperandAt(0)
	}
	g.store(v)
}

// scalarIndex is the index of the one element of a scalar.
var scalarIndex = loop.Affine{}
