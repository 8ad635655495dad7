package device

import (
	"context"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf/analysis"
	"github.com/tfir/tfir/tf/tfdevice"
	"github.com/tfir/tfir/tf/tfexecutor"
)

var _ = rewrite.Register(ClusterFormation(), "group the ops of each device into launches")

// ClusterFormation returns the pass "tf-device-cluster-formation". Among the ops directly
// in a function or an island, it moves those with the same attribute "device" into a
// [tfdevice.LaunchOp], which stands where the last of them did. Ops in between that depend
// on it move below. A new launch begins where data or effects allow no more.
func ClusterFormation() rewrite.Pass {
	return rewrite.NewPass("tf-device-cluster-formation", func(ctx context.Context, module *ir.ModuleOp) error {
		var schedules []*schedule
		a := analysis.New()
		for op := range ir.Walk(module) {
			switch op.(type) {
			case *ir.FuncOp, *tfexecutor.IslandOp:
				for _, block := range op.AllRegions()[0].Blocks() {
					if holds(block, func(op ir.Op) bool { return placementOf(op) != "" }) {
						schedules = append(schedules, newSchedule(a, block))
					}
				}
			}
		}
		for _, s := range schedules {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := formLaunches(s); err != nil {
				return err
			}
		}
		return nil
	})
}

// holds reports whether one of the ops directly in block is wanted.
func holds(block *ir.Block, wanted func(ir.Op) bool) bool {
	for op := range block.Ops() {
		if wanted(op) {
			return true
		}
	}
	return false
}

// placementOf returns the device that op is yet to be launched on, or "".
func placementOf(op ir.Op) string {
	if op.Info().HasAttr(deviceAttr) || op.Info().Has(ir.Terminator) {
		return ""
	}
	return text(op, deviceAttr)
}

func formLaunches(s *schedule) error {
	groupByDevice(s)
	groups, err := s.gather()
	if err != nil {
		return err
	}
	b := builder.New(nil)
	for _, ops := range groups {
		device := placementOf(ops[0])
		for _, op := range ops {
			ir.LookAhead(op)
			annotate(op, deviceAttr, nil)
		}
		b.SetAfter(ops[len(ops)-1])
		b.SetLoc(ops[0].Loc())
		launch(b, device, ops)
	}
	return b.Err()
}

// launch moves ops into a launch at b's insertion point.
func launch(b *builder.Builder, device string, ops []ir.Op) *tfdevice.LaunchOp {
	return tfdevice.Enclose(b, ops, func(body *ir.Region) *tfdevice.LaunchOp {
		return &tfdevice.LaunchOp{Scope: tfdevice.Scope{Body: body}, Device: device}
	})
}

// draft is a group while ops are being dealt out.
type draft struct {
	index int  // among the schedule's groups
	open  bool // later ops may join
	// needs has the drafts that it depends on, as far as they were open when it last grew.
	needs []*draft
	visit int
}

// grouping finds cycles before they are made. Only an open draft can become part of a new
// one, so an op remembers no others, and the work for each goes by the number of devices.
type grouping struct {
	leadsTo [][]*draft // for each op, its own draft or else the open ones that it depends on
	visits  int
}

// groupByDevice puts each placed op in the latest group of its device or, if that would
// make a cycle or carry the group past an effect that the op follows, in a new one.
func groupByDevice(s *schedule) {
	remaining, latest := map[string]int{}, map[string]*draft{}
	devices := make([]string, 0, len(s.ops))
	for op := range s.block.Ops() {
		device := placementOf(op)
		devices = append(devices, device)
		remaining[device]++
	}
	g, draftOf := grouping{leadsTo: make([][]*draft, len(s.ops))}, make([]*draft, len(s.ops))
	for i, device := range devices {
		predecessors := s.predecessors(i)
		if device == "" {
			g.leadsTo[i] = g.openBehind(predecessors)
			continue
		}
		d := latest[device]
		if d != nil {
			outsiders := slices.DeleteFunc(slices.Clone(predecessors), func(p int) bool { return draftOf[p] == d })
			group := s.groups[d.index]
			overtakes := slices.ContainsFunc(s.follows[i], func(p int) bool { return p > group[len(group)-1] })
			if overtakes || slices.Contains(g.openBehind(outsiders), d) {
				d.open = false
				d.needs = g.openBehind(group[:1]) // or each search would go back through all closed drafts
			}
		}
		if d == nil || !d.open {
			d = &draft{index: len(s.groups)}
			s.groups, latest[device] = append(s.groups, nil), d
		}
		remaining[device]--
		s.groups[d.index], draftOf[i], g.leadsTo[i] = append(s.groups[d.index], i), d, []*draft{d}
		d.open = remaining[device] > 0
		d.needs = g.openBehind(append(predecessors, i))
	}
}

// openBehind returns the open drafts that hold one of the ops, or that one depends on.
func (g *grouping) openBehind(ops []int) (open []*draft) {
	g.visits++
	var pending []*draft
	for _, i := range ops {
		pending = append(pending, g.leadsTo[i]...)
	}
	for i := 0; i < len(pending); i++ {
		if d := pending[i]; d.visit != g.visits {
			d.visit, pending = g.visits, append(pending, d.needs...)
			if d.open {
				open = append(open, d)
			}
		}
	}
	return open
}
