package pattern

import (
	"math"
	"reflect"
	"strings"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// Node is a pattern for one value: an operand of an [Op].
type Node interface {
	// String shows the pattern, as in AddOp(_, constant).
	String() string
	base() *node
}

// node is what the typed nodes have in common.
type node struct {
	capture  *capture
	conds    []condition
	operands []*node // of an op; nil for any operands
	choices  []*node // of an Either
	after    []func(*Match) bool
	result   int // which of an op's results is meant
}

// capture is the identity that a node shares with its narrowed copies.
type capture struct {
	name string
	isOp func(ir.Op) bool // nil unless it stands for an op
}

// condition is a test on a value and its defining op, either of which may be nil.
type condition struct {
	holds   func(v *ir.Value, def ir.Op) bool
	failure string // a format for the node
}

func (n *node) base() *node { return n }

// String implements [Node].
func (n *node) String() string {
	var parts []string
	for _, part := range append(slices.Clip(n.operands), n.choices...) {
		parts = append(parts, part.String())
	}
	if parts == nil {
		return n.capture.name
	}
	return n.capture.name + "(" + strings.Join(parts, ", ") + ")"
}

func (n *node) with(failure string, holds func(*ir.Value, ir.Op) bool) node {
	narrower := *n
	narrower.conds = append(slices.Clip(n.conds), condition{holds, failure})
	return narrower
}

const failedPredicate = "%v does not meet its condition"

func (n *node) oneUse() node {
	return n.with("%v does not have exactly one use", func(v *ir.Value, _ ir.Op) bool { return v != nil && v.HasOneUse() })
}

func bases(nodes []Node) []*node {
	var all []*node
	for _, n := range nodes {
		all = append(all, n.base())
	}
	return all
}

// ValueNode captures a value.
type ValueNode struct{ node }

// Any matches every value.
func Any() *ValueNode { return &ValueNode{node{capture: &capture{name: "_"}}} }

// Either matches what one of the choices does, trying them in order. The captures
// of the other choices are then nil.
func Either(choices ...Node) *ValueNode {
	n := ValueNode{node{capture: &capture{name: "either"}, choices: bases(choices)}}
	if len(choices) == 0 {
		return n.Where(func(*ir.Value) bool { return false })
	}
	return &n
}

// In returns the value that n matched.
func (n *ValueNode) In(m *Match) *ir.Value { return m.bound(n.capture).value }

// Where narrows n to the values that accept approves.
func (n *ValueNode) Where(accept func(*ir.Value) bool) *ValueNode {
	return &ValueNode{n.with(failedPredicate, func(v *ir.Value, _ ir.Op) bool { return accept(v) })}
}

// OneUse narrows n to values that are the operand of nothing else.
func (n *ValueNode) OneUse() *ValueNode { return &ValueNode{n.oneUse()} }

// ConstantNode captures a constant of any dialect.
type ConstantNode struct{ node }

// Constant matches every value that is known when compiling.
func Constant() *ConstantNode {
	n := node{capture: &capture{name: "constant"}}
	return &ConstantNode{n.with("a value is not a %v", func(v *ir.Value, _ ir.Op) bool {
		_, ok := ir.DenseValue(v)
		return ok
	})}
}

// Splat matches a constant whose every element is exactly number. For floats, 0
// and -0 are different numbers. Quantized constants never match.
func Splat(number float64) *ConstantNode {
	return &ConstantNode{Constant().with("a %v is another number", func(v *ir.Value, _ ir.Op) bool {
		value, _ := ir.DenseValue(v)
		element, ok := value.Splat()
		switch dtype := v.Type().DType(); {
		case !ok || !dtype.IsPlain():
			return false
		case dtype.IsComplex():
			return element.Identical(tensor.FromFloats(dtype, []float64{number}))
		case dtype.IsFloat():
			return math.Float64bits(element.FloatAt(0)) == math.Float64bits(number)
		}
		return element.FloatAt(0) == number
	})}
}

// In returns the constant that n matched.
func (n *ConstantNode) In(m *Match) *ir.DenseAttr {
	value, _ := ir.DenseValue(n.Value(m))
	return value
}

// Value returns the value that the constant defines.
func (n *ConstantNode) Value(m *Match) *ir.Value { return m.bound(n.capture).value }

// Where narrows n to the constants that accept approves.
func (n *ConstantNode) Where(accept func(*ir.DenseAttr) bool) *ConstantNode {
	return &ConstantNode{n.with(failedPredicate, func(v *ir.Value, _ ir.Op) bool {
		value, _ := ir.DenseValue(v)
		return accept(value)
	})}
}

// OpNode captures an op of type T.
type OpNode[T ir.Op] struct{ node }

// Op matches the first result of an op of type T, which is an op's pointer type or
// an interface. If operands are given, the op must have exactly those.
func Op[T ir.Op](operands ...Node) *OpNode[T] {
	t := reflect.TypeFor[T]()
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	isOp := func(op ir.Op) bool {
		_, ok := op.(T)
		return ok
	}
	return &OpNode[T]{node{capture: &capture{t.Name(), isOp}, operands: bases(operands)}}
}

// In returns the op that n matched.
func (n *OpNode[T]) In(m *Match) T {
	op, _ := m.bound(n.capture).op.(T)
	return op
}

// Value returns the result that n matched.
func (n *OpNode[T]) Value(m *Match) *ir.Value {
	op := m.bound(n.capture).op
	if op == nil || n.result < 0 || n.result >= op.NumResults() {
		return nil
	}
	return op.ResultAt(n.result)
}

// Result returns a node for result i of the same op.
func (n *OpNode[T]) Result(i int) *OpNode[T] {
	other := *n
	other.result = i
	return &other
}

// Where narrows n to the ops that accept approves.
func (n *OpNode[T]) Where(accept func(T) bool) *OpNode[T] {
	return &OpNode[T]{n.with(failedPredicate, func(_ *ir.Value, op ir.Op) bool { return accept(op.(T)) })}
}

// When narrows n by a condition on several captures. accept is called once n's
// operands have matched, and may read any capture among them. If it refuses, their
// other orders and choices are tried.
func (n *OpNode[T]) When(accept func(*Match) bool) *OpNode[T] {
	narrower := *n
	narrower.after = append(slices.Clip(n.after), accept)
	return &narrower
}

// OneUse narrows n to results that are the operand of nothing else, so that the op
// dies with its user.
func (n *OpNode[T]) OneUse() *OpNode[T] { return &OpNode[T]{n.oneUse()} }
