package mhlo

import (
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/fabric"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// groupMode says what the ids in an op's groups or pairs count, and who joins them.
// The modes are those of the specification.
type groupMode uint8

const (
	crossReplica             groupMode = iota // replicas, within each partition
	crossPartition                            // partitions, within each replica
	crossReplicaAndPartition                  // replicas, with all their partitions
	flattenedIDs                              // processes
)

// mode is that of an op without use_global_device_ids.
func (c ChannelHandle) mode() groupMode {
	if c.Handle > 0 {
		return crossPartition
	}
	return crossReplica
}

// globalMode is that of an op with use_global_device_ids.
func (c ChannelHandle) globalMode(global bool) groupMode {
	switch {
	case c.Handle <= 0:
		return crossReplica
	case global:
		return flattenedIDs
	}
	return crossReplicaAndPartition
}

// position returns p's id in a mode, how many ids there are, and what they count.
func (p *process) position(mode groupMode) (id, count int, noun string) {
	switch mode {
	case crossPartition:
		return p.Partition, p.grid.Partitions, "partition"
	case flattenedIDs:
		return p.ID, p.grid.size(), "device"
	}
	return p.Replica, p.grid.Replicas, "replica"
}

// peer returns the process that an id stands for, as p sees it.
func (p *process) peer(mode groupMode, id int) int {
	switch mode {
	case crossPartition:
		return p.grid.id(p.Replica, id)
	case flattenedIDs:
		return id
	}
	return p.grid.id(id, p.Partition)
}

func (p *process) checkID(mode groupMode, id int) error {
	if _, count, noun := p.position(mode); id < 0 || id >= count {
		return fmt.Errorf("the op names %s %d, but the grid has only %d; mhlo.RunGrid runs a program on several", noun, id, count)
	}
	return nil
}

// group returns the processes of the group that p is in, in order, or nil.
func (p *process) group(mode groupMode, groups ir.Attribute) ([]int, error) {
	matrix, listed := groups.(*ir.DenseAttr)
	if !listed {
		return nil, fmt.Errorf("the groups are %s, and only those that list their ids can be run", ir.AttrString(groups))
	}
	own, width, _ := p.position(mode)
	ids := matrix.Tensor().Ints()
	if len(ids) == 0 {
		ids = intlist.Span(0, width)
	} else {
		width = matrix.Type().Dim(1)
	}
	at := slices.Index(ids, own)
	if err := p.checkID(mode, max(0, slices.Max(ids))); err != nil || at < 0 {
		return nil, err
	}
	ids = slices.DeleteFunc(slices.Clone(ids[at-at%width:][:width]), func(id int) bool { return id == noReplica })
	if mode != crossReplicaAndPartition {
		for i, id := range ids {
			ids[i] = p.peer(mode, id)
		}
		return ids, nil
	}
	var group []int
	for partition := range p.grid.Partitions {
		for _, replica := range ids {
			group = append(group, p.grid.id(replica, partition))
		}
	}
	return group, nil
}

// route returns the queue of a pair that has p on the given side: 0 as the source,
// or 1 as the target. It reports whether there is such a pair.
func (p *process) route(topic string, channel ChannelHandle, pairs [][2]int, side int) (route fabric.Route, found bool, err error) {
	mode := channel.mode()
	own, _, _ := p.position(mode)
	for _, pair := range pairs {
		for _, id := range pair {
			if err := p.checkID(mode, id); err != nil {
				return route, false, err
			}
		}
		if pair[side] == own {
			route, found = fabric.Route{Topic: fmt.Sprint(topic, channel.Handle), From: p.peer(mode, pair[0]), To: p.peer(mode, pair[1])}, true
		}
	}
	return route, found, nil
}

// placeOf describes op in the report of a deadlock.
func placeOf(op ir.Op) func() string { return func() string { return ir.Place(op) } }

// meet returns this process's share of what combine makes of its group's operands.
// A process in no group gets the outsider's results or, if that is nil, an error.
func (c *Collective) meet(env *ir.Env, op ir.Op, mode groupMode, in []*tensor.Tensor, outsider func() fabric.Values, combine fabric.Combine) (fabric.Values, error) {
	p := processOf(env.Context())
	group, err := p.group(mode, c.ReplicaGroups)
	switch {
	case err != nil:
		return nil, err
	case group == nil && outsider != nil:
		return outsider(), nil
	case group == nil:
		id, _, noun := p.position(mode)
		return nil, fmt.Errorf("%s %d is in none of the groups", noun, id)
	case len(group) == 1:
		results, err := combine([]fabric.Values{in})
		return itemOr(results, 0, nil), err
	}
	topic := fmt.Sprint(op.OpName(), c.Channel.Handle)
	return p.member.Meet(env.Context(), placeOf(op), topic, group, in, func(parts []fabric.Values) ([]fabric.Values, error) {
		for i, part := range parts {
			if !slices.EqualFunc(part, parts[0], func(x, y *tensor.Tensor) bool { return ir.TypeOf(x) == ir.TypeOf(y) }) {
				return nil, ir.Errorf(op, "%s brings %v, but %s brings %v", p.grid.name(group[0]), typesOf(parts[0]), p.grid.name(group[i]), typesOf(part))
			}
		}
		results, err := combine(parts)
		return results, ir.Blame(op, err)
	})
}

func typesOf(tensors []*tensor.Tensor) []*ir.Type { return mapped(tensors, ir.TypeOf) }

func mapped[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}
