package passtest

import (
	"context"
	"fmt"
	"regexp"
	"sync"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

// event is one effect of a run, with the values that it was given.
type event struct {
	name   string
	values []*tensor.Tensor
}

func (e event) String() string { return fmt.Sprint(e.name, e.values) }

type eventLog struct {
	mu     sync.Mutex
	events []event
}

type logKey struct{}

func (l *eventLog) attach(ctx context.Context) context.Context {
	return context.WithValue(ctx, logKey{}, l)
}

func (l *eventLog) add(name string, values ...*tensor.Tensor) {
	e := event{name: name}
	for _, v := range values {
		e.values = append(e.values, v.Clone())
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.events = append(l.events, e)
}

// host returns a host that notes each transfer under the keys.
func (l *eventLog) host(keys []string) mhlo.Host {
	host := mhlo.Host{Send: map[string]mhlo.SendFunc{}, Recv: map[string]mhlo.RecvFunc{}}
	for _, key := range keys {
		host.Send[key] = func(_ context.Context, transfer mhlo.Transfer, value *tensor.Tensor) error {
			l.add(fmt.Sprintf("send %s.%d", key, transfer.Index), value)
			return nil
		}
		host.Recv[key] = func(_ context.Context, transfer mhlo.Transfer) (*tensor.Tensor, error) {
			l.add(fmt.Sprintf("receive %s.%d", key, transfer.Index))
			return madeUp(transfer.Type, len(key)+transfer.Index, nil)
		}
	}
	return host
}

var transferKey = regexp.MustCompile(`(?:key|rendezvous) = "([^"]*?)(?:_(?:dtoh|htod)_\d+)?"`)

// transferKeys leaves out the keys that a host half answers.
func transferKeys(module *ir.ModuleOp) (keys []string) {
	answered := map[ir.Attribute]bool{}
	for op := range ir.Walk(module) {
		if op.Attr("_xla_has_host_transfer") != nil {
			answered[op.Attr("key")] = true
		}
	}
	for _, match := range transferKey.FindAllStringSubmatch(ir.Text(module), -1) {
		if !answered[ir.StringAttr(match[1])] {
			keys = append(keys, match[1])
		}
	}
	return keys
}

// standInOp runs in place of a made-up op. It notes its operands, and its results
// follow from those and from its name.
type standInOp struct {
	ir.Operation
	Operands []*ir.Value
	For      string      `ir:"for"`
	Results  []*ir.Value `ir:"result"`
}

var _ = ir.Define[standInOp]("passtest.stand_in", ir.ExplicitTypes)

// realOp matches TensorFlow's own ops for devices, whose meaning a stand-in would miss.
var realOp = regexp.MustCompile(`^tf\.(_|TPU|Xla|Mlir)`)

func addStandIns(module *ir.ModuleOp) error {
	for op := range ir.Walk(module) {
		unknown, ok := op.(*ir.UnknownOp)
		if !ok || op.Info().Dialect() != "tf" || realOp.MatchString(op.OpName()) || len(unknown.Regions) > 0 {
			continue
		}
		standIn := &standInOp{Operands: op.AllOperands(), For: op.OpName()}
		if err := ir.Init(standIn, op.Loc(), ir.TypesOf(unknown.Results)...); err != nil {
			return err
		}
		standIn.SetExtraAttrs(op.ExtraAttrs())
		op.Block().Insert(standIn, op)
		for i, result := range unknown.Results {
			result.ReplaceAllUsesWith(standIn.Results[i])
		}
		ir.Erase(op)
	}
	return nil
}

func (op *standInOp) Eval(env *ir.Env, in []*tensor.Tensor) (out []*tensor.Tensor, err error) {
	env.Context().Value(logKey{}).(*eventLog).add(op.For, in...)
	out = make([]*tensor.Tensor, len(op.Results))
	for i := 0; i < len(out) && err == nil; i++ {
		out[i], err = madeUp(op.Results[i].Type(), len(op.For)+i, in)
	}
	return out, err
}

// madeUp returns a value of type t that changes with seed and with the numbers in from.
func madeUp(t *ir.Type, seed int, from []*tensor.Tensor) (*tensor.Tensor, error) {
	if tf.IsVariant(t) { // which only another stand-in may be given
		return tensor.Zeros(tensor.Tuple), nil
	}
	if t = tf.Stored(t); !t.IsTensor() || t.DType() == tensor.Invalid {
		return nil, fmt.Errorf("no value can be made up for a %v", t)
	}
	dims := slices.Clone(t.Dims())
	if i := slices.IndexFunc(from, func(x *tensor.Tensor) bool { return ir.Compatible(t, t.WithDims(x.Shape()...)) }); i >= 0 {
		dims = from[i].Shape()
	} else {
		for axis, size := range dims {
			if size == ir.Dynamic {
				dims[axis] = 2
			}
		}
	}
	if t.DType() == tensor.String {
		return tensor.Zeros(tensor.String, dims...), nil
	}
	numbers := make([]float64, tensor.Shape(dims).Len())
	for i := range numbers {
		numbers[i] = float64((seed + i) % 3)
	}
	for k, x := range from {
		if x.Len() > 0 && (x.DType().IsFloat() || x.DType().IsInteger()) {
			elements := x.Floats()
			for i := range numbers {
				numbers[i] += float64(k+1) * elements[i%len(elements)]
			}
		}
	}
	return tensor.FromFloats(t.DType(), numbers, dims...), nil
}
