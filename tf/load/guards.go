package load

import (
	"errors"
	"fmt"
	"slices"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/tf/internal/pb"
)

// maxNesting bounds how deep the branches and loops of TensorFlow 1 lie in each other.
const maxNesting = 256

// Building passes over a node once for each branch around it. These bound the sum of that.
const conditionsForEach, spareConditions = 32, 1 << 21

// literal says that a predicate has a value: it is twice the predicate's number, plus 1
// for true. A predicate is numbered after those that guard it.
type literal int

func (l literal) predicate() int { return int(l) / 2 }

func (l literal) negated() literal { return l ^ 1 }

// guard is the sorted literals that must hold for a node to run, or a tensor to be live.
type guard []literal

func (g guard) has(l literal) bool {
	_, found := slices.BinarySearch(g, l)
	return found
}

func (g guard) and(other guard) guard {
	if len(other) == 0 || slices.Equal(g, other) {
		return g
	}
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(g, other))))
}

func (g guard) impossible() bool {
	return slices.ContainsFunc(g, func(l literal) bool { return g.has(l.negated()) })
}

// frame is a loop of TensorFlow 1.
type frame struct {
	name   string
	enters []*pb.Node
	state  []*pb.Node // the Merge of each value that the loop carries
	cond   *pb.Node   // its LoopCond
	inBody bool       // while its body is being built
}

// structure is what the Switch, Merge and Enter nodes of a graph amount to.
type structure struct {
	*body
	guards     map[*pb.Node]guard
	predicates []edge
	numbers    map[edge]int        // of the predicates
	selectors  map[*pb.Node]int    // the predicate of each Switch that is no loop's
	frames     map[string]*frame   // by name
	frameOf    map[*pb.Node]*frame // for a loop's Merge and Switch nodes
}

func isDataflowNode(node *pb.Node) bool {
	switch node.GetOp() {
	case "Switch", "Merge", "Enter", "Exit", "NextIteration", "LoopCond", "ControlTrigger":
		return true
	}
	return false
}

// port returns which output of a Switch or a Merge an edge refers to.
func port(e edge) int {
	if e.output == "output_true" || e.output == "value_index" {
		return 1
	}
	return e.index
}

// operandsOf returns those of a scheduled node's inputs that are tensors.
func (b *body) operandsOf(node *pb.Node) []edge {
	return slices.DeleteFunc(slices.Clone(b.inputs[node]), func(e edge) bool { return e.control })
}

// findStructure takes nodes as [body.schedule] returns them.
func findStructure(b *body, nodes []*pb.Node) (*structure, error) {
	s := &structure{
		body: b, guards: map[*pb.Node]guard{}, numbers: map[edge]int{}, selectors: map[*pb.Node]int{},
		frames: map[string]*frame{}, frameOf: map[*pb.Node]*frame{},
	}
	conditions := 0
	for _, node := range nodes {
		if err := s.add(node); err != nil {
			return nil, fmt.Errorf("node %q: %w", node.GetName(), err)
		}
		if conditions += len(s.guards[node]); conditions > conditionsForEach*len(nodes)+spareConditions {
			return nil, fault.Errorf(fault.ErrLimit, "the nodes depend on more than %d conditions on average", conditionsForEach)
		}
	}
	return s, nil
}

func (s *structure) add(node *pb.Node) error {
	operands, g := s.operandsOf(node), guard(nil)
	want, fixed := map[string]int{"Switch": 2, "Enter": 1, "Exit": 1, "LoopCond": 1, "ControlTrigger": 0}[node.GetOp()]
	if fixed && len(operands) != want || node.GetOp() == "Merge" && len(operands) == 0 {
		return fmt.Errorf("a %s cannot have %d inputs", node.GetOp(), len(operands))
	}
	for _, e := range s.inputs[node] {
		g = g.and(s.guardOf(e))
	}
	switch node.GetOp() {
	case "ControlTrigger":
		g = nil
	case "Enter":
		f := s.frameEntered(node)
		f.enters = append(f.enters, node)
	case "Merge":
		if !slices.ContainsFunc(operands, isBackEdge) {
			g = s.commonGuard(operands)
		} else if first := slices.IndexFunc(operands, func(e edge) bool { return e.from.GetOp() == "Enter" && s.values[e] == nil }); first < 0 || len(operands) != 2 {
			return errors.New("a loop's Merge must join one Enter, which is not fed, and one NextIteration")
		} else {
			f := s.frameEntered(operands[first].from)
			s.frameOf[node], f.state = f, append(f.state, node)
		}
	case "Switch":
		predicate := s.origin(operands[1])
		if f := s.frameOf[s.origin(operands[0]).from]; f != nil && predicate.from.GetOp() == "LoopCond" {
			s.frameOf[node], f.cond = f, predicate.from
			break
		}
		if _, seen := s.numbers[predicate]; !seen {
			s.numbers[predicate], s.predicates = len(s.predicates), append(s.predicates, predicate)
		}
		s.selectors[node] = s.numbers[predicate]
	}
	if s.guards[node] = g; len(g) > maxNesting {
		return fault.Errorf(fault.ErrLimit, "it depends on more than %d conditions", maxNesting)
	}
	return nil
}

func isBackEdge(e edge) bool { return e.from.GetOp() == "NextIteration" }

func (s *structure) frameEntered(enter *pb.Node) *frame {
	name := string(enter.GetAttr()["frame_name"].GetS())
	if s.frames[name] == nil {
		s.frames[name] = &frame{name: name}
	}
	return s.frames[name]
}

// origin returns the first tensor that e is a copy of.
func (s *structure) origin(e edge) edge {
	for s.values[e] == nil {
		_, selects := s.selectors[e.from]
		operands := s.operandsOf(e.from)
		if !selects && e.from.GetOp() != "Identity" && e.from.GetOp() != "Enter" || len(operands) == 0 {
			break
		}
		e = operands[0]
	}
	return e
}

// guardOf returns when an input is live.
func (s *structure) guardOf(e edge) guard {
	if s.fed[e] {
		return nil
	}
	if predicate, selects := s.selectors[e.from]; selects && !e.control {
		return s.guards[e.from].and(guard{literal(2*predicate + port(e)%2)})
	}
	return s.guards[e.from]
}

// commonGuard returns what holds whenever one of the tensors is live.
func (s *structure) commonGuard(tensors []edge) guard {
	common := s.guardOf(tensors[0])
	for _, e := range tensors[1:] {
		if g := s.guardOf(e); common.impossible() {
			common = g
		} else if !g.impossible() {
			common = slices.DeleteFunc(slices.Clone(common), func(l literal) bool { return !g.has(l) })
		}
	}
	return common
}
