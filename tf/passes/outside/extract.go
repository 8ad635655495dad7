package outside

import (
	"context"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/tfdevice"
)

var _ = rewrite.Register(Extract(), "move the marked ops of clusters to the host")

// Extract returns the pass "tf-extract-outside-compilation". It moves the ops of a cluster
// that have [MarkAttr] to a launch on the host, which runs beside the cluster in a
// parallel_execute. Values that cross between the two travel on numbered channels, and
// the branches and loops around a marked op are mirrored on the host.
//
// With [MapAttr], each core has a launch of its own, and exchanges its shards with that.
//
// A string or resource that would have to cross is an error.
func Extract() rewrite.Pass {
	return rewrite.NewPass("tf-extract-outside-compilation", func(ctx context.Context, module *ir.ModuleOp) error {
		clusters := clustersIn(module)
		mapped, err := checkMarks(clusters)
		if err != nil {
			return err
		}
		devices := devicesOf(module)
		for _, cluster := range clusters {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := extractCluster(cluster, devices, mapped); err != nil {
				return err
			}
		}
		for op := range ir.Walk(module) {
			setExtra(op, MarkAttr, nil)
			setExtra(op, MapAttr, nil)
			if _, ok := op.(*tfdevice.ClusterOp); ok {
				if i := slices.IndexFunc(op.AllResults(), staysPut); i >= 0 {
					return ir.Errorf(op, "a compiled cluster cannot return a %v", op.ResultAt(i).Type())
				}
			}
		}
		return nil
	})
}

// checkMarks reports whether the marked ops are mapped, which all or none must be.
func checkMarks(clusters []*tfdevice.ClusterOp) (mapped bool, err error) {
	first := true
	for _, cluster := range clusters {
		for op := range ir.Walk(cluster) {
			if !isMarked(op) {
				continue
			}
			switch maps := op.Attr(MapAttr) != nil; {
			case runsOnHost(op.ParentOp()):
				return false, ir.Errorf(op, "a marked op cannot be inside another")
			case maps && op.Block() != cluster.Body.Entry():
				return false, ir.Errorf(op, "an op with %s cannot be inside a branch or loop", MapAttr)
			case first:
				mapped, first = maps, false
			case maps != mapped:
				return false, ir.Errorf(op, "all the marked ops of a module must have %s, or none", MapAttr)
			}
		}
	}
	return mapped, nil
}

func holdsMarks(parent ir.Op) bool {
	for op := range ir.Walk(parent) {
		if op != parent && isMarked(op) {
			return true
		}
	}
	return false
}

// extractor divides one cluster. It builds the host half of the first core.
type extractor struct {
	*builder.Builder
	cluster *tfdevice.ClusterOp
	cores   int
	mapped  bool
	// sharding is the one that all the values of mapped ops have.
	sharding string

	host *ir.Region
	// key and ordinal are the operands of the host's transfers. Only replicas have an ordinal.
	key, ordinal *ir.Value
	channels     int
	// fromHost lists the results of the cluster that the host half returns.
	fromHost []int
}

func extractCluster(cluster *tfdevice.ClusterOp, devices devices, mapped bool) error {
	if !holdsMarks(cluster) {
		return nil
	}
	hosts, err := devices.hostsOf(cluster)
	if err != nil {
		return ir.Blame(cluster, err)
	}
	x := &extractor{Builder: builder.New(nil), cluster: cluster, cores: len(hosts), mapped: mapped}
	x.SetLoc(cluster.Loc())
	x.host = x.Region(nil, func([]*ir.Value) {
		x.key = programKey(x.Builder)
		switch {
		case !isReplicated(cluster):
		case devices.hasTPU():
			x.ordinal = builder.Create(x.Builder, &tf.TPUDeviceOrdinalPlaceholderOp{}, ir.Tensor(tensor.I64)).DeviceOrdinal
		default:
			x.ordinal = builder.Create(x.Builder, &tf.ConstOp{Value: ir.Dense(tensor.Scalar(int64(0)))}).Output
		}
		builder.Create(x.Builder, &tfdevice.ReturnOp{})
	})
	idle := x.host.Clone(nil)
	x.mirrorFlow(cluster.Body.Entry())
	x.moveMarked(cluster.Body.Entry(), x.host.Entry().Last())
	if x.Err() == nil {
		x.assemble(hosts, idle)
	}
	return x.Err()
}

// assemble puts the halves side by side in the cluster's place. Unless the marked ops are
// mapped, the hosts of all cores but the first are copies of idle.
func (x *extractor) assemble(hosts []string, idle *ir.Region) {
	x.SetLoc(x.cluster.Loc())
	returned := x.cluster.Body.Entry().Last().AllOperands()
	fromDevice := intlist.Others(len(returned), x.fromHost)
	x.setReturned(x.host, intlist.Pick(returned, x.fromHost))
	x.setReturned(x.cluster.Body, intlist.Pick(returned, fromDevice))
	if x.channels == 0 {
		dropPlaceholders(x.host, x.ordinal != nil)
		dropPlaceholders(idle, x.ordinal != nil)
	}
	if x.mapped {
		idle = x.host
	}
	var regions []*ir.Region
	for core, device := range hosts {
		body := x.host
		if core > 0 {
			body = x.copyFor(core, idle)
		}
		regions = append(regions, x.regionOf(&tfdevice.LaunchOp{Scope: tfdevice.Scope{Body: body}, Device: device}))
	}
	compiled := &tfdevice.ClusterOp{Scope: tfdevice.Scope{Body: x.cluster.Body.Take()}, Policy: x.cluster.Policy}
	regions = append(regions, x.regionOf(compiled))
	compiled.SetExtraAttrs(x.cluster.ExtraAttrs())

	x.SetBefore(x.cluster)
	parallel := builder.Create(x.Builder, &tfdevice.ParallelExecuteOp{Regions: regions})
	if x.Err() == nil {
		for i, result := range intlist.Pick(x.cluster.Results, append(x.fromHost, fromDevice...)) {
			result.ReplaceAllUsesWith(parallel.Results[i])
		}
		ir.Erase(x.cluster)
	}
}

func (x *extractor) setReturned(body *ir.Region, values []*ir.Value) {
	ir.Erase(body.Entry().Last())
	x.SetEnd(body.Entry())
	builder.Create(x.Builder, &tfdevice.ReturnOp{Operands: values})
}

// dropPlaceholders erases the key, and maybe the ordinal, that a host half begins with.
func dropPlaceholders(host *ir.Region, hasOrdinal bool) {
	ir.Erase(host.Entry().First())
	if hasOrdinal {
		ir.Erase(host.Entry().First())
	}
}

// regionOf creates op in a region that returns its results.
func (x *extractor) regionOf(op ir.Op) *ir.Region {
	return x.Region(nil, func([]*ir.Value) {
		builder.Create(x.Builder, &tfdevice.ReturnOp{Operands: builder.Create(x.Builder, op).AllResults()})
	})
}

// copyFor returns a copy of the first core's host half that talks to another core.
func (x *extractor) copyFor(core int, host *ir.Region) *ir.Region {
	twin := host.Clone(nil)
	for op := range twin.Entry().Ops() {
		switch op := op.(type) {
		case *tf.XlaRecvAtHostOp:
			op.DeviceOrdinal = core
		case *tf.XlaSendFromHostOp:
			op.DeviceOrdinal = core
		case *tf.TPUDeviceOrdinalPlaceholderOp:
			op.LogicalCore = core
		}
	}
	return twin
}
