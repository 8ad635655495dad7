package outside

import (
	"context"
	_ "embed"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/tfdevice"
)

var _ = rewrite.Register(MarkOps(), "mark the ops of clusters that XLA cannot compile")

// MarkOps returns the pass "tf-mark-ops-for-outside-compilation". In a cluster that has
// allow_soft_placement, it gives [MarkAttr] to each tf op that XLA cannot compile or that
// touches strings. In any other cluster, such an op is an error unless it is marked already.
//
// Ops that exchange a variant with a marked op are marked too, and the ops inside a
// marked one lose their marks.
func MarkOps() rewrite.Pass {
	return rewrite.NewPass("tf-mark-ops-for-outside-compilation", func(ctx context.Context, root ir.Op) error {
		for _, cluster := range clustersIn(root) {
			m := marker{soft: cluster.Attr("allow_soft_placement") == ir.BoolAttr(true)}
			if err := m.inside(cluster); err != nil {
				return err
			}
			markAlongVariants(cluster)
		}
		for op := range ir.Walk(root) {
			if isMarked(op) && runsOnHost(op.ParentOp()) {
				setExtra(op, MarkAttr, nil)
			}
		}
		return ctx.Err()
	})
}

// compilableNames lists the ops that TensorFlow 2.19's own pass leaves unmarked, found by
// giving it one of every op. The target is XLA, so what tfir can lower does not count.
//
//go:embed compilable.txt
var compilableNames string

var compilable = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	for name := range strings.FieldsSeq(compilableNames) {
		names["tf."+name] = true
	}
	return names
})

// Compilable reports whether op can stay in a cluster: it is of another dialect than tf,
// or XLA compiles it and it touches no string. An Assert always can, as XLA drops it.
func Compilable(op ir.Op) bool {
	if _, asserts := op.(*tf.AssertOp); asserts || op.Info().Dialect() != "tf" {
		return true
	}
	holdsStrings := func(v *ir.Value) bool {
		return isString(v.Type()) || slices.ContainsFunc(subtypes(v.Type()), isString)
	}
	return compilable()[op.OpName()] && !slices.ContainsFunc(op.AllOperands(), holdsStrings) && !slices.ContainsFunc(op.AllResults(), holdsStrings)
}

// marker numbers the marks of one cluster.
type marker struct {
	soft  bool
	marks int
}

// inside marks what is inside parent, each op after its contents.
func (m *marker) inside(parent ir.Op) error {
	for _, region := range parent.AllRegions() {
		for _, block := range region.Blocks() {
			for op := range block.Ops() {
				if err := m.mark(op); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (m *marker) mark(op ir.Op) error {
	if !m.soft && isMarked(op) {
		return nil
	}
	if err := m.inside(op); err != nil || Compilable(op) {
		return err
	}
	if !m.soft {
		return ir.Errorf(op, "XLA cannot compile the op; allow_soft_placement on its cluster would run it on the host")
	}
	setExtra(op, MarkAttr, ir.StringAttr("auto"+strconv.Itoa(m.marks)))
	m.marks++
	return nil
}

// markAlongVariants marks the makers and users of the variants that marked ops touch,
// since a variant cannot be transferred.
func markAlongVariants(cluster *tfdevice.ClusterOp) {
	var pending []ir.Op
	for op := range ir.Walk(cluster) {
		if isMarked(op) {
			pending = append(pending, op)
		}
	}
	mark := func(op ir.Op) {
		if op != nil && !op.Info().Has(ir.Terminator) && !runsOnHost(op) {
			setExtra(op, MarkAttr, ir.StringAttr("auto"))
			pending = append(pending, op)
		}
	}
	for i := 0; i < len(pending); i++ {
		for op := range ir.Walk(pending[i]) {
			for _, v := range op.AllOperands() {
				if tf.IsVariant(v.Type()) {
					mark(v.Def())
				}
			}
			for _, v := range op.AllResults() {
				if !tf.IsVariant(v.Type()) {
					continue
				}
				for use := range v.Uses() {
					mark(use.User())
				}
			}
		}
	}
}
