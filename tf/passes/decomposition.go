package passes

import (
	"cmp"
	"context"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/ordered"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
)

// decomposition replaces the stacks or the lists of a module by buffers. F is what it
// needs to know about each web of them.
type decomposition[F any] struct {
	suffix  string // for the names of the functions that it copies
	removes func(ir.Op) bool
	makes   func(ir.Op) bool
	// plan returns the web of a handle, even if it finds that no one buffer serves it.
	plan  func(*tracer, *ir.Value) (F, *web, error)
	apply func(*rewrite.Rewriter, []F) error
}

// run covers all that is reached from the public functions which the module does not use itself.
func (d decomposition[F]) run(ctx context.Context, module *ir.ModuleOp) error {
	t := moduleTracer(module, exposed, nil)
	var roots []ir.Op
	for fn := range module.Funcs() {
		if fn.IsPublic() && t.library.timesNamed(fn) == 0 {
			roots = append(roots, fn)
		}
	}
	p := d.planAll(t, roots)
	if functions := signaturesOf(p.failed...); functions.Len() > 0 {
		// Perhaps a web that fails is several, which only meet in a function.
		if err := d.separate(t.library, roots, functions); err != nil {
			return err
		}
		p = d.planAll(moduleTracer(module, exposed, nil), roots)
	}
	if err := cmp.Or(p.err, ctx.Err()); err != nil {
		return err
	}
	changed := signaturesOf(p.webs...)
	if err := d.apply(rewrite.NewRewriter(ctx), p.plans); err != nil {
		return err
	}
	for fn := range changed.All() {
		updateSignature(fn)
	}
	return nil
}

type planning[F any] struct {
	plans        []F
	webs, failed []*web
	err          error // the first
}

func (d decomposition[F]) planAll(t *tracer, roots []ir.Op) (p planning[F]) {
	traced := func(user ir.Op) bool { return user.NumOperands() > 0 && t.seen.Has(user.OperandAt(0)) }
	var doubtful []ir.Op // whose makers may yet come
	for op := range reachableOps(roots...) {
		switch {
		case !d.removes(op):
		case !d.makes(op):
			if !traced(op) {
				doubtful = append(doubtful, op)
			}
		case !t.seen.Has(op.ResultAt(0)):
			plan, w, err := d.plan(t, op.ResultAt(0))
			p.plans, p.webs = append(p.plans, plan), append(p.webs, w)
			if err != nil {
				p.failed, p.err = append(p.failed, w), cmp.Or(p.err, ir.Blame(op, err))
			}
		}
	}
	for _, op := range doubtful {
		if p.err == nil && !traced(op) {
			p.err = ir.Blame(op, errOrigin)
		}
	}
	return p
}

// separate gives each invocation of the functions its own copies.
func (d decomposition[F]) separate(l *library, roots []ir.Op, functions *ordered.Set[*ir.FuncOp]) error {
	for op := range reachableOps(roots...) {
		if in, ok := invocationOf(op); ok && slices.ContainsFunc(in.functions, functions.Has) {
			if err := l.unshare(in, d.suffix); err != nil {
				return err
			}
		}
	}
	return nil
}
