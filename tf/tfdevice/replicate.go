package tfdevice

import (
	"context"
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// ReplicateOp runs its body once for each of N replicas. The body's first
// arguments each stand for N successive Replicated operands, one for a replica;
// the rest are the Packed operands, which all share. Each returned value likewise
// gives N successive results.
//
// The replicas run at once, as the processes of an [mhlo.Grid].
type ReplicateOp struct {
	ir.Operation
	Replicated, Packed []*ir.Value
	N                  int `ir:"n,i32"`
	// Devices maps a name that the body may use to a list of N devices.
	Devices ir.DictAttr `ir:"devices,optional"`
	Body    *ir.Region
	Results []*ir.Value `ir:"result"`
}

var _ = ir.Define[ReplicateOp]("tf_device.replicate", ir.SegmentedOperands).
	Syntax("#replicas", ir.NewDirective("replicas", parseReplicate, printReplicate))

// MaxReplicas bounds [ReplicateOp.N], as each replica is a goroutine.
const MaxReplicas = 1 << 16

// maxResults keeps a few characters of text from asking for all memory.
const maxResults = 1 << 20

func (op *ReplicateOp) Infer() ([]*ir.Type, error) {
	if op.N < 2 {
		return nil, fmt.Errorf("n is %d, want at least 2", op.N)
	}
	returned, err := returnOf(op.Body)
	if err != nil {
		return nil, err
	}
	if len(returned.Operands) > maxResults/op.N {
		return nil, fault.Errorf(fault.ErrLimit, "%d replicas would give more than %d results", op.N, maxResults)
	}
	if op.N > MaxReplicas {
		return nil, fault.Errorf(fault.ErrLimit, "n is %d, want at most %d", op.N, MaxReplicas)
	}
	return op.perReplica(returned.Operands), nil
}

// perReplica returns the type of each value N times.
func (op *ReplicateOp) perReplica(values []*ir.Value) []*ir.Type {
	var types []*ir.Type
	for _, v := range values {
		for range op.N {
			types = append(types, v.Type())
		}
	}
	return types
}

// operandTypes returns the types that the body's arguments ask of the operands.
func (op *ReplicateOp) operandTypes() ([]*ir.Type, error) {
	args, groups := op.Body.Entry().Args(), len(op.Replicated)/op.N
	if len(op.Replicated)%op.N != 0 || len(args) != groups+len(op.Packed) {
		return nil, fmt.Errorf("the body must take one argument for %d replicated operands and one for each packed one", op.N)
	}
	return append(op.perReplica(args[:groups]), ir.TypesOf(args[groups:])...), nil
}

func (op *ReplicateOp) Verify() error {
	for _, entry := range op.Devices {
		if devices, _ := entry.Value.(ir.ListAttr); len(devices) != op.N || slices.ContainsFunc(devices, isNoString) {
			return fmt.Errorf("%s must be a list of %d devices", entry.Name, op.N)
		}
	}
	types, err := op.operandTypes()
	if err != nil {
		return err
	}
	return ir.MatchTypes("operand", op.AllOperands(), types)
}

func isNoString(attr ir.Attribute) bool {
	_, ok := attr.(ir.StringAttr)
	return !ok
}

// OperandFor returns the operand that an argument of the body stands for in a replica.
func (op *ReplicateOp) OperandFor(arg *ir.Value, replica int) *ir.Value {
	return op.OperandAt(op.operandIndex(arg.Index(), replica))
}

func (op *ReplicateOp) operandIndex(arg, replica int) int {
	if groups := len(op.Replicated) / op.N; arg >= groups {
		return len(op.Replicated) + arg - groups
	}
	return arg*op.N + replica
}

// DeviceFor returns the device that an alias stands for in a replica, or false if
// Devices has no such alias.
func (op *ReplicateOp) DeviceFor(alias string, replica int) (string, bool) {
	devices, ok := op.Devices.Get(alias).(ir.ListAttr)
	if !ok {
		return "", false
	}
	return string(devices[replica].(ir.StringAttr)), true
}

// CoreAlias begins the alias of the devices that are one core of each replica. The core's
// number follows, after an underscore.
const CoreAlias = "TPU_REPLICATED_CORE"

// DeviceOrdinal returns the number with which the name of a replica's core ends, as 3 does
// in "/job:worker/replica:0/task:0/device:TPU:3".
func (op *ReplicateOp) DeviceOrdinal(core, replica int) (int, error) {
	alias := fmt.Sprintf("%s_%d", CoreAlias, core)
	device, ok := op.DeviceFor(alias, replica)
	if !ok {
		return 0, fmt.Errorf("the devices of the tf_device.replicate do not include %s", alias)
	}
	_, ordinal, ok := ParseDevice(device)
	if !ok {
		return 0, fmt.Errorf("the device %q has no number", device)
	}
	return ordinal, nil
}

func (op *ReplicateOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	returned, err := mhlo.RunGrid(env.Context(), mhlo.Grid{Replicas: op.N}, func(ctx context.Context, p mhlo.Process) ([]*tensor.Tensor, error) {
		args := make([]*tensor.Tensor, len(op.Body.Entry().Args()))
		for i := range args {
			args[i] = in[op.operandIndex(i, p.Replica)]
		}
		return env.WithContext(ctx).Run(op.Body, args...)
	})
	if err != nil {
		return nil, err
	}
	out := make([]*tensor.Tensor, len(op.Results))
	for i := range out {
		out[i] = returned[i%op.N][i/op.N]
	}
	return out, nil
}

// FitsSyntax implements [ir.SyntaxFitter]: the text has only the body's types.
func (op *ReplicateOp) FitsSyntax() bool {
	results, err := op.Infer()
	if err != nil || !slices.Equal(results, ir.TypesOf(op.Results)) {
		return false
	}
	operands, err := op.operandTypes()
	return err == nil && slices.Equal(operands, ir.TypesOf(op.AllOperands()))
}

func parseReplicate(p *ir.Parser, op *ReplicateOp) {
	var (
		replicated, packed []ir.Argument
		counts             []int
	)
	argumentFor := func(operands ...*ir.Value) ir.Argument {
		p.Expect("as")
		arg := p.Argument()
		for _, v := range operands {
			p.CheckType(v, arg.Type)
		}
		return arg
	}
	if p.Peek("(") {
		p.List("(", ")", func() {
			if !p.Take("[") {
				v := p.Operand()
				op.Packed, packed = append(op.Packed, v), append(packed, argumentFor(v))
				return
			}
			group := p.Operands()
			p.Expect("]")
			op.Replicated, counts = append(op.Replicated, group...), append(counts, len(group))
			replicated = append(replicated, argumentFor(group...))
		})
	}
	p.Attrs()
	if slices.ContainsFunc(counts, func(count int) bool { return count != op.N }) {
		p.Errorf("each list of operands must have one for each of the n = %d replicas", op.N)
	}
	op.Body = p.Region(append(replicated, packed...)...)
	p.Terminate(op.Body, &ReturnOp{})
}

func printReplicate(p *ir.Printer, op *ReplicateOp) {
	if args, groups := op.Body.Entry().Args(), len(op.Replicated)/op.N; len(args) > 0 {
		p.Text("(")
		p.List(len(args), func(i int) {
			if i < groups {
				p.Text("[")
				p.Values(op.Replicated[i*op.N:][:op.N])
				p.Text("]")
			} else {
				p.Value(op.Packed[i-groups])
			}
			p.Text(" as ")
			p.Argument(args[i])
		})
		p.Text(")")
	}
	p.Attrs()
	p.Space()
	p.Body(op.Body)
}
