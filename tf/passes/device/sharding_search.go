package device

import (
	"slices"
	"strings"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf"
)

// step is what a search finds at a value: the op that says how it is sharded, or else the values
// that are sharded like it, in order of preference, and how far away those count as being.
type step struct {
	annotation ir.Op
	next       []*ir.Value
	distance   int
}

// search finds the nearest annotation along steps. It takes each value once, however many
// searches lead there.
type search struct {
	stepFrom func(*ir.Value) step
	known    map[*ir.Value]*step
}

func newSearch(stepFrom func(*ir.Value) step) *search {
	return &search{stepFrom, map[*ir.Value]*step{}}
}

// from returns the nearest annotation, or nil.
func (s *search) from(start *ir.Value) ir.Op {
	type visit struct {
		value *ir.Value
		done  *step // if the values after it have been searched
	}
	for pending := []visit{{value: start}}; len(pending) > 0; {
		v := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if v.done != nil {
			s.settle(v.done)
		} else if s.known[v.value] == nil {
			found := s.stepFrom(v.value)
			s.known[v.value], pending = &found, append(pending, visit{done: &found})
			for _, next := range found.next {
				pending = append(pending, visit{value: next})
			}
		}
	}
	return s.known[start].annotation
}

// settle gives a step the nearest of the annotations after it.
func (s *search) settle(at *step) {
	var best *step
	for _, v := range at.next {
		if after := s.known[v]; after.annotation != nil && (best == nil || after.distance < best.distance) {
			best = after
		}
	}
	if best != nil {
		*at = step{annotation: best.annotation, distance: at.distance + best.distance}
	}
}

// stepAhead goes from an argument to its users.
func stepAhead(v *ir.Value) step {
	ahead := step{distance: 1}
	for use := range v.Uses() {
		user := use.User()
		_, annotates := user.(*tf.XlaShardingOp)
		if _, placed := coreOf(user); annotates || placed {
			return step{annotation: user}
		}
		switch user := user.(type) {
		case *tf.WhileRegionOp:
			ahead.next = append(ahead.next, tf.Carrier{Op: user, Index: use.Index()}.Values()[1:]...)
		case *tf.CastOp, *tf.XlaAllReduceOp, *tf.ReadVariableOp:
			ahead.next = append(ahead.next, user.ResultAt(0))
		case ir.Caller:
			if body := calleeBody(user); body != nil {
				ahead.next = append(ahead.next, body.Args()[use.Index()])
			}
		default:
			if keepsShape(user) || broadcasts(user) && mayBeAlike(v.Type(), user.ResultAt(0).Type()) {
				ahead.next = append(ahead.next, user.ResultAt(0))
			}
		}
	}
	return ahead
}

// stepBack goes from a result to what it is made of. Distance does not count: the last operand
// that leads to an annotation decides.
func stepBack(v *ir.Value) step {
	def := v.Def()
	if def == nil {
		return step{}
	}
	_, annotates := def.(*tf.XlaShardingOp)
	if _, placed := coreOf(def); annotates || placed || def.Attr(shardingAttr) != nil {
		return step{annotation: def}
	}
	var sources []*ir.Value
	switch def := def.(type) {
	case *tf.WhileRegionOp:
		sources = append(sources, def.Body.Entry().Last().OperandAt(v.Index()))
	case ir.Caller:
		if body := calleeBody(def); body != nil && v.Index() < body.Last().NumOperands() {
			sources = append(sources, body.Last().OperandAt(v.Index()))
		}
	default:
		if keepsShape(def) || broadcasts(def) {
			sources = def.AllOperands()
			slices.Reverse(sources)
		}
	}
	return step{next: sources}
}

func calleeBody(call ir.Caller) *ir.Block {
	fn, err := ir.Callee(call)
	if err != nil {
		return nil
	}
	return fn.Body.Entry()
}

func mayBeAlike(a, b *ir.Type) bool {
	return a.Ranked() && b.Ranked() && ir.Compatible(a, b.WithElem(a.Elem()))
}

// shapeKeepers are the ops that TensorFlow declares to have a result of their operands' type, sorted.
var shapeKeepers = strings.Fields(`Abs Acos Acosh Asin Asinh Atan Atanh BesselI0e BesselI1e Ceil CheckNumerics CollectiveReduce
	Conj Cos Cosh Cross DataFormatDimMap DataFormatVecPermute Digamma Elu EluGrad Erf Erfc Exp Expm1 FakeQuantWithMinMaxArgs
	FakeQuantWithMinMaxArgsGradient Floor Identity Inv Invert LeakyRelu LeakyReluGrad Lgamma Log Log1p LogSoftmax LogicalNot
	MergeSummary NcclAllReduce Neg OnesLike PreventGradient QuantizeAndDequantize RandomShuffle Reciprocal ReciprocalGrad Relu
	Relu6 Relu6Grad ReluGrad Rint Round Rsqrt RsqrtGrad Selu SeluGrad Sigmoid SigmoidGrad Sign Sin Sinh Snapshot Softmax Softplus
	SoftplusGrad Softsign SoftsignGrad Sqrt SqrtGrad Square StringStrip Tan Tanh TanhGrad ZerosLike _UnaryOpsComposition`)

func keepsShape(op ir.Op) bool {
	name, isTF := strings.CutPrefix(op.OpName(), "tf.")
	_, listed := slices.BinarySearch(shapeKeepers, name)
	return isTF && listed && op.NumResults() == 1
}

// broadcasts holds for the arithmetic through which TensorFlow follows a sharding.
func broadcasts(op ir.Op) bool {
	switch op.(type) {
	case *tf.AddV2Op, *tf.SubOp, *tf.MulOp:
		return true
	}
	return false
}
