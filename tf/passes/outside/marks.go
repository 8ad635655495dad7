package outside

import (
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tf/tfdevice"
)

// The extra attributes that send an op of a cluster to the host.
const (
	// MarkAttr is a string, whose value does not matter.
	MarkAttr = "_xla_outside_compilation"
	// MapAttr, beside MarkAttr, runs the op once for each core, on that core's shards.
	MapAttr = "_xla_map_outside_compilation"
)

func isMarked(op ir.Op) bool { return op.ExtraAttrs().Get(MarkAttr) != nil }

// runsOnHost reports whether op, or one around it, is marked.
func runsOnHost(op ir.Op) bool {
	for ; op != nil; op = op.ParentOp() {
		if isMarked(op) {
			return true
		}
	}
	return false
}

// setExtra sets an attribute that has no field or, for nil, removes it.
func setExtra(op ir.Op, name string, value ir.Attribute) {
	if attrs := op.ExtraAttrs(); value != nil || attrs.Get(name) != nil {
		op.SetExtraAttrs(attrs.With(name, value))
	}
}

func clustersIn(root ir.Op) (clusters []*tfdevice.ClusterOp) {
	for op := range ir.Walk(root) {
		if cluster, ok := op.(*tfdevice.ClusterOp); ok {
			clusters = append(clusters, cluster)
		}
	}
	return clusters
}
