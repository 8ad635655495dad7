package device

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/sharding"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/tfdevice"
)

var _ = rewrite.Register(TPUShardingIdentification(), "find how the arguments and results of each cluster_func are sharded")

const (
	shardingAttr = "_XlaSharding"
	spmdAttr     = "use_spmd_for_xla_partitioning"
	coresAttr    = "num_cores_per_replica"
)

// TPUShardingIdentification returns the pass "tf-tpu-sharding-identification". It lists the
// shardings of a [tfdevice.ClusterFuncOp] in its input_sharding_configuration and
// output_sharding_configuration, and as mhlo.sharding on its function.
//
// A value has the sharding of the partitioned input or output around the op; else of the
// nearest [tf.XlaShardingOp] or op placed on a core that shape-keeping ops lead to in the
// function; else of the value that it shares memory with by tf.aliasing_output. The rest are
// replicated under use_spmd_for_xla_partitioning, and else on core 0. That attribute is turned
// off, and the function's own shardings are ignored, if they do not suit it or their ranks.
func TPUShardingIdentification() rewrite.Pass {
	return rewrite.NewPass("tf-tpu-sharding-identification", func(ctx context.Context, module *ir.ModuleOp) error {
		inside := annotations{ahead: newSearch(stepAhead), behind: newSearch(stepBack)}
		for op := range ir.Walk(module) {
			if call, ok := op.(*tfdevice.ClusterFuncOp); ok {
				if err := cmp.Or(ctx.Err(), ir.Blame(call, identifyShardings(call, inside))); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// annotations finds the ops in functions that say how a value is sharded.
type annotations struct{ ahead, behind *search }

// shardings has a string for each argument of a function and then for each result, or nil.
type shardings []ir.Attribute

func identifyShardings(call *tfdevice.ClusterFuncOp, inside annotations) error {
	cores, ok := call.Attr(coresAttr).(ir.IntAttr)
	if !ok || cores.Value < 1 {
		return fmt.Errorf("the attribute %s must be a positive integer", coresAttr)
	}
	fn, err := ir.Callee(call)
	if err != nil {
		return err
	}
	if len(fn.Body.Blocks()) != 1 {
		return errors.New("the function must have a body of one block")
	}
	values := append(slices.Clone(fn.Args()), fn.Body.Entry().Last().AllOperands()...)
	around := shardingsAround(call)
	found := slices.Clone(around)
	for i, v := range values {
		nearest := inside.behind
		if i < len(call.Args) {
			nearest = inside.ahead
		}
		if found[i] == nil {
			if found[i], err = shardingBy(nearest.from(v), int(cores.Value)); err != nil {
				return err
			}
		}
	}
	spmd := call.Attr(spmdAttr) == ir.BoolAttr(true)
	if err := found.complete(fn, spmd); err != nil {
		return err
	}
	if !found.suit(values, spmd) {
		found = around
		annotate(call, spmdAttr, ir.BoolAttr(false))
		if err := found.complete(fn, false); err != nil {
			return err
		}
	}
	inputs, outputs := found[:len(call.Args)], found[len(call.Args):]
	annotate(call, "input_sharding_configuration", ir.ListAttr(inputs))
	annotate(call, "output_sharding_configuration", ir.ListAttr(outputs))
	fn.ArgAttrs, fn.ResultAttrs = inputs.addTo(fn.ArgAttrs), outputs.addTo(fn.ResultAttrs)
	return nil
}

// shardingsAround returns the shardings of the partitioned values that call takes and gives,
// directly or through variables.
func shardingsAround(call *tfdevice.ClusterFuncOp) shardings {
	partitioned := func(v *ir.Value) ir.Attribute {
		if join, ok := v.Def().(*tf.TPUPartitionedInputV2Op); ok {
			return join.Attr(shardingAttr)
		}
		return nil
	}
	found := make(shardings, len(call.Args)+len(call.Results))
	for i, v := range call.Args {
		if read, ok := v.Def().(*tf.ReadVariableOp); ok {
			v = read.Resource
		}
		found[i] = partitioned(v)
	}
	for i, v := range call.Results {
		switch user := soleUser(v).(type) {
		case *tf.TPUPartitionedOutputV2Op:
			found[len(call.Args)+i] = user.Attr(shardingAttr)
		case *tf.AssignVariableOp:
			found[len(call.Args)+i] = partitioned(user.Resource)
		}
	}
	return found
}

// shardingBy returns what an op that a search has found says, or nil.
func shardingBy(op ir.Op, cores int) (ir.Attribute, error) {
	if op == nil {
		return nil, nil
	}
	if explicit, ok := op.Attr(shardingAttr).(ir.StringAttr); ok {
		return explicit, nil
	}
	core, placed := coreOf(op)
	if _, annotates := op.(*tf.XlaShardingOp); annotates || !placed {
		return nil, nil
	}
	if core >= cores {
		return nil, ir.Errorf(op, "the op is placed on core %d, but a replica has %d", core, cores)
	}
	return ir.StringAttr(sharding.OnDevice(core)), nil
}

// complete gives arguments and results that share memory the same sharding, and the rest the default.
func (s shardings) complete(fn *ir.FuncOp, spmd bool) error {
	results := s[len(fn.Args()):]
	for arg, attrs := range fn.ArgAttrs {
		alias, ok := attrs.Get("tf.aliasing_output").(ir.IntAttr)
		if !ok || alias.Value < 0 || alias.Value >= int64(len(results)) {
			continue
		}
		result := &results[alias.Value]
		if s[arg] != nil && *result != nil && s[arg] != *result {
			return fmt.Errorf("argument %d shares its memory with result %d, which is sharded differently", arg, alias.Value)
		}
		s[arg] = cmp.Or(s[arg], *result)
		*result = s[arg]
	}
	fallback := ir.StringAttr(sharding.OnDevice(0))
	if spmd {
		fallback = ""
	}
	for i := range s {
		s[i] = cmp.Or[ir.Attribute](s[i], fallback)
	}
	return nil
}

// suit reports whether no value is divided along more dimensions than it has and, if all cores
// run one program, none is on one core alone. A sharding that cannot be read is believed.
func (s shardings) suit(values []*ir.Value, spmd bool) bool {
	for i, v := range values {
		parsed, err := sharding.Parse(string(s[i].(ir.StringAttr)))
		onOneCore := len(parsed.Tiles) == 0 && len(parsed.Devices) == 1
		if err == nil && (spmd && onOneCore || v.Type().Ranked() && len(parsed.Tiles) > v.Type().Rank()) {
			return false
		}
	}
	return true
}

// addTo returns the attributes of a function's arguments or results, with the shardings.
func (s shardings) addTo(old []ir.DictAttr) (attrs []ir.DictAttr) {
	for i := range s {
		var own ir.DictAttr
		if i < len(old) {
			own = old[i]
		}
		attrs = append(attrs, own.With(sharding.Attr, s[i]))
	}
	return attrs
}
