package legalize

import (
	"context"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/sharding"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/tfdevice"
)

// runPerShard returns the pass that repeats, for each core, the ops that are written for
// one shard. Borders become slices and concatenations, and each copy of a host transfer
// names its core.
//
// Running the whole program once for each core would repeat the effects of all other ops.
func runPerShard() rewrite.Pass {
	return rewrite.NewPass("run-per-shard", func(_ context.Context, root ir.Op) error {
		s := sharder{Builder: builder.New(nil), borders: map[ir.Op]*border{}, cores: map[ir.Op]int{}, shards: map[*ir.Value][]*ir.Value{}}
		if err := s.survey(root); err != nil || len(s.cores) == 0 {
			return err
		}
		s.regions(root, s.cores[root])
		return s.Err()
	})
}

type sharder struct {
	*builder.Builder
	// borders also has, as nil, each op that has one inside.
	borders map[ir.Op]*border
	// cores counts those of each cluster, parallel_execute or function that has several.
	cores map[ir.Op]int
	// shards has each core's copy of the values that differ among cores.
	shards map[*ir.Value][]*ir.Value
}

// isProgram reports whether op has cores of its own.
func isProgram(op ir.Op) bool {
	switch op.(type) {
	case *tfdevice.ClusterOp, *tfdevice.ParallelExecuteOp, *ir.FuncOp:
		return true
	}
	return false
}

func isManualTransfer(op ir.Op) bool {
	placement, _ := sharding.Parse(shardingOf(op)) // any other form is not manual
	return placement.Manual && isHostTransfer(op)
}

func isHostTransfer(op ir.Op) bool { return op.Attr("is_host_transfer") == ir.BoolAttr(true) }

// survey finds the borders, and counts the cores that they divide tensors among.
func (s *sharder) survey(root ir.Op) error {
	for op := range ir.Walk(root) {
		e, err := borderOf(op)
		if err != nil {
			return err
		}
		if e == nil {
			continue
		}
		s.borders[op] = e
		program := op
		for program != root && !isProgram(program) {
			program = program.ParentOp()
			s.borders[program] = nil
		}
		switch n, known := len(e.Devices), s.cores[program]; {
		case len(e.Tiles) == 0 || n == 1:
		case known > 0 && known != n:
			return ir.Errorf(op, "the sharding has %d devices, but an earlier one has %d", n, known)
		default:
			s.cores[program] = n
		}
	}
	return nil
}

// regions handles the ops inside op, which run on a number of cores that may be 0 for one.
func (s *sharder) regions(op ir.Op, cores int) {
	for _, region := range op.AllRegions() {
		for _, block := range region.Blocks() {
			var replaced []ir.Op
			for inner := range block.Ops() {
				if s.Err() == nil && s.replace(inner, cores) {
					replaced = append(replaced, inner)
				}
			}
			for i := len(replaced) - 1; i >= 0 && s.Err() == nil; i-- {
				ir.Erase(replaced[i])
			}
		}
	}
}

// replace reports whether it has created what stands for op.
func (s *sharder) replace(op ir.Op, cores int) bool {
	s.SetBefore(op)
	s.SetLoc(op.Loc())
	e, bordered := s.borders[op]
	switch {
	case cores == 0:
	case e != nil && !e.enters:
		op.ResultAt(0).ReplaceAllUsesWith(e.join(s.Builder, func(core int) *ir.Value { return s.on(core, op.OperandAt(0)) }))
		return true
	case (bordered || op.Info().Has(ir.Terminator)) && s.anySharded(op.AllOperands()):
		s.Fail(ir.Errorf(op, "an operand is one core's shard, and must first go through XlaSpmdShardToFullShape"))
	case e != nil:
		s.shards[op.ResultAt(0)] = e.split(s.Builder, cores)
		return true
	case isPartitionID(op):
		for core := range cores {
			s.shards[op.ResultAt(0)] = append(s.shards[op.ResultAt(0)], s.coreID(op, core))
		}
		return true
	case !bordered && (s.anySharded(ir.Inputs(op)) || isManualTransfer(op)):
		s.repeat(op, cores)
		return true
	default:
		s.checkAlone(op)
	}
	if n := s.cores[op]; n > 0 {
		cores = n
	}
	s.regions(op, cores)
	return false
}

func isPartitionID(op ir.Op) bool {
	_, ok := op.(*mhlo.PartitionIDOp)
	return ok
}

func (s *sharder) coreID(before ir.Op, core int) *ir.Value {
	return constantBefore(s.Builder, before, tensor.Scalar(uint32(core)))
}

func (s *sharder) anySharded(values []*ir.Value) bool {
	return slices.ContainsFunc(values, func(v *ir.Value) bool { return s.shards[v] != nil })
}

// on returns what v is on a core.
func (s *sharder) on(core int, v *ir.Value) *ir.Value {
	if copies := s.shards[v]; copies != nil {
		return copies[core%len(copies)]
	}
	return v
}

// checkAlone refuses an op for which cores must meet, since they take turns.
func (s *sharder) checkAlone(op ir.Op) {
	channel, _ := op.Attr("channel_handle").(mhlo.ChannelHandle)
	reduce, reduces := op.(*tf.XlaAllReduceOp)
	if channel.Handle > 0 && !isHostTransfer(op) || reduces && reduce.Mode == "CrossReplicaAndPartition" {
		s.Fail(ir.Errorf(op, "the cores of a manually sharded program cannot exchange values with each other"))
	}
}

// repeat copies op for each core. A token that it yields waits for all the copies.
func (s *sharder) repeat(op ir.Op, cores int) {
	inputs := ir.Inputs(op)
	if ir.EffectsOf(op)&ir.Writes != 0 && slices.ContainsFunc(ir.TypesOf(inputs), tf.IsResource) {
		s.Fail(ir.Errorf(op, "the cores of a manually sharded program cannot each write to one resource"))
	}
	for core := range cores {
		var copies ir.Mapping
		for _, v := range inputs {
			copies.Set(v, s.on(core, v))
		}
		s.SetBefore(op)
		twin := ir.Clone(op, &copies)
		s.Insert(twin)
		for i, v := range op.AllResults() {
			s.shards[v] = append(s.shards[v], twin.ResultAt(i))
		}
		if s.Err() == nil {
			s.pin(twin, core)
		}
	}
	s.SetBefore(op)
	for _, v := range op.AllResults() {
		if v.Type() == mhlo.Token && s.Err() == nil {
			v.ReplaceAllUsesWith(mhlo.AfterAll(s.Builder, s.shards[v]...))
		}
	}
}

// pin tells a copy, and the ops inside it, which core it is for.
func (s *sharder) pin(twin ir.Op, core int) {
	for op := range ir.Walk(twin) {
		switch {
		case isManualTransfer(op):
			s.Fail(op.SetAttr(sharding.Attr, shardingAttr(sharding.OnDevice(core)).Value))
		case isPartitionID(op):
			op.ResultAt(0).ReplaceAllUsesWith(s.coreID(op, core))
		case isHostTransfer(op):
			s.Fail(ir.Errorf(op, "a transfer that depends on a shard must have manual sharding"))
		default:
			s.checkAlone(op)
		}
	}
}
