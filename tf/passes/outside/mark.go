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
		var m marker
		if err := m.visit(root, nil); err != nil {
			return err
		}
		for _, outer := range markAlongVariants(m.spreading) {
			for op := range ir.Walk(outer) {
				if op != outer {
					setExtra(op, MarkAttr, nil)
				}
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
	return compilable()[op.OpName()] && !touches(op, func(t *ir.Type) bool { return isString(t) || slices.ContainsFunc(subtypes(t), isString) })
}

// marker makes the first marks.
type marker struct {
	// spreading has the marked ops that have regions or touch variants.
	spreading []ir.Op
}

// placement is what counts of the cluster around an op.
type placement struct {
	soft  bool
	marks int
}

// visit marks op after its contents. Where nothing is to be marked, in is nil.
func (m *marker) visit(op ir.Op, in *placement) error {
	if isMarked(op) && in != nil && !in.soft {
		m.spreading = append(m.spreading, op)
		return nil
	}
	within := in
	if _, ok := op.(*tfdevice.ClusterOp); ok {
		within = &placement{soft: op.Attr("allow_soft_placement") == ir.BoolAttr(true)}
	}
	for _, region := range op.AllRegions() {
		for _, block := range region.Blocks() {
			for inner := range block.Ops() {
				if err := m.visit(inner, within); err != nil {
					return err
				}
			}
		}
	}
	if in == nil {
		return nil
	}
	if !Compilable(op) {
		if !in.soft {
			return ir.Errorf(op, "XLA cannot compile the op; allow_soft_placement on its cluster would run it on the host")
		}
		setExtra(op, MarkAttr, ir.StringAttr("auto"+strconv.Itoa(in.marks)))
		in.marks++
	}
	if isMarked(op) && (len(op.AllRegions()) > 0 || touches(op, tf.IsVariant)) {
		m.spreading = append(m.spreading, op)
	}
	return nil
}

// markAlongVariants marks the makers and users of the variants that the pending ops touch,
// since a variant cannot be transferred. It returns them all.
func markAlongVariants(pending []ir.Op) []ir.Op {
	mark := func(op ir.Op) {
		if op != nil && !op.Info().Has(ir.Terminator) && !runsOnHost(op) {
			setExtra(op, MarkAttr, ir.StringAttr("auto"))
			pending = append(pending, op)
		}
	}
	for i := 0; i < len(pending); i++ { //nolint:intrange // the list grows meanwhile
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
	return pending
}
