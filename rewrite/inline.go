package rewrite

import (
	"cmp"
	"context"
	"strings"

	"golang.org/x/exp/slices"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/graph/topo"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/ordered"
	"github.com/tfir/tfir/ir"
)

var _ = Register(Inline(), "replace calls by the bodies of their callees, and canonicalize")

// Inline returns the pass "inline": an [Inliner] that canonicalizes.
func Inline() Pass { return Inliner{Simplify: Canonicalize()} }

// Inliner is a pass that replaces each [ir.Caller] by the body of its callee. Run on
// a module, it then removes the private functions that are no longer referred to;
// run on a function, it changes only that.
//
// A call stays if its callee is recursive, is only declared, has several blocks, or
// if either has an attribute no_inline, noinline or _noinline, such as tf._noinline.
// It refuses a program that would grow past [MaxInlinedOps] or [MaxInlinedDepth].
//
// Where types differ across a call, the [ir.Dialect] of the call supplies a cast.
type Inliner struct {
	// Simplify, if not nil, runs on each function after its calls were inlined. The
	// calls that it creates are inlined in turn.
	Simplify Pass
	// IgnoreMarks inlines in spite of no-inline attributes.
	IgnoreMarks bool
}

// Name implements [Pass].
func (Inliner) Name() string { return "inline" }

// Run implements [Pass].
func (in Inliner) Run(ctx context.Context, root ir.Op) error {
	r := inlining{Inliner: in, ctx: ctx, budget: MaxInlinedOps(), recursive: map[*ir.Block]map[ir.Op]bool{}}
	if module, ok := root.(*ir.ModuleOp); ok {
		return keepReachable(ctx, module, r.into)
	}
	return r.into(root)
}

type inlining struct {
	Inliner
	ctx       context.Context
	budget    int
	extents   ordered.Map[*ir.FuncOp, extent]
	recursive map[*ir.Block]map[ir.Op]bool // for the top block of each module
}

// into inlines the calls in op from the top down, so that no body is copied into a
// function that will be removed.
func (r *inlining) into(op ir.Op) error {
	for simplified := false; ; simplified = true {
		inlined, err := r.calls(callsIn(nil, op))
		if err != nil || r.Simplify == nil || simplified && !inlined {
			return err
		}
		if err := r.Simplify.Run(r.ctx, op); err != nil {
			return err
		}
	}
}

func callsIn(calls []ir.Caller, op ir.Op) []ir.Caller {
	for inner := range ir.Walk(op) {
		if call, ok := inner.(ir.Caller); ok {
			calls = append(calls, call)
		}
	}
	return calls
}

func (r *inlining) calls(calls []ir.Caller) (inlined bool, err error) {
	if err := r.admit(calls); err != nil {
		return false, err
	}
	for i := 0; i < len(calls); i++ {
		callee, ok := r.calleeOf(calls[i])
		if !ok {
			continue
		}
		if err := r.ctx.Err(); err != nil {
			return false, err
		}
		found, err := r.splice(calls[i], callee)
		if err != nil {
			return false, ir.Blame(calls[i], err)
		}
		inlined, calls = true, append(calls, found...)
	}
	return inlined, nil
}

// calleeOf returns the function that replaces call, unless the call stays.
func (r *inlining) calleeOf(call ir.Caller) (*ir.FuncOp, bool) {
	ir.LookAhead(call)
	callee, ok := ir.Resolve[*ir.FuncOp](call, call.CalleeRef())
	if !ok || len(callee.Body.Blocks()) != 1 || !r.IgnoreMarks && (markedNoInline(call) || markedNoInline(callee)) {
		return nil, false
	}
	top := callee.Block()
	if r.recursive[top] == nil {
		if !refersToSymbols(callee) { // which spares a look at the whole module
			return callee, true
		}
		r.recursive[top] = recursiveSymbols(top)
	}
	return callee, !r.recursive[top][callee]
}

func refersToSymbols(fn *ir.FuncOp) bool {
	for op := range ir.Walk(fn) {
		for range ir.SymbolRefs(op) {
			return true
		}
	}
	return false
}

// Boundary is a call that says more than its callee's body does, such as where that runs.
// An [Inliner] takes it to be marked no_inline.
type Boundary interface {
	ir.Caller
	// IsBoundary only marks the type.
	IsBoundary()
}

func markedNoInline(op ir.Op) bool {
	if _, ok := op.(Boundary); ok {
		return true
	}
	return slices.ContainsFunc(op.ExtraAttrs(), func(attr ir.NamedAttr) bool {
		name := attr.Name[strings.LastIndexByte(attr.Name, '.')+1:]
		return (name == "no_inline" || name == "noinline" || name == "_noinline") && !ir.AttrEqual(attr.Value, ir.BoolAttr(false))
	})
}

// recursiveSymbols returns the ops of top from which references lead back to
// themselves. Any reference counts, since simplifying may turn it into a call.
func recursiveSymbols(top *ir.Block) map[ir.Op]bool {
	// Only an op that refers to others can be on a cycle, and most functions do not.
	var ops []ir.Op
	var targets [][]ir.Symbol
	nodes, refs, recursive := map[ir.Op]simple.Node{}, simple.NewDirectedGraph(), map[ir.Op]bool{}
	for op := range top.Ops() {
		var named []ir.Symbol
		for inner := range ir.Walk(op) {
			for ref := range ir.SymbolRefs(inner) {
				named = append(named, top.Lookup(string(ref)))
			}
		}
		if named != nil {
			nodes[op], ops, targets = simple.Node(len(ops)), append(ops, op), append(targets, named)
		}
	}
	for from, op := range ops {
		for _, target := range targets[from] {
			if to, refers := nodes[target]; target == op {
				recursive[op] = true
			} else if refers {
				refs.SetEdge(simple.Edge{F: simple.Node(from), T: to})
			}
		}
	}
	for _, component := range topo.TarjanSCC(refs) {
		for _, node := range component {
			op := ops[node.ID()]
			recursive[op] = recursive[op] || len(component) > 1
		}
	}
	return recursive
}

// splice replaces call by a copy of callee's body, and returns the calls in the copy.
func (r *inlining) splice(call ir.Caller, callee *ir.FuncOp) ([]ir.Caller, error) {
	body := callee.Body.Entry()
	if err := ir.MatchTypes("operand", call.AllOperands(), ir.TypesOf(body.Args())); err != nil {
		return nil, err
	}
	if body.Last() == nil {
		return nil, ir.Errorf(callee, "a block does not end in a terminator")
	}
	if err := ir.MatchTypes("result", call.AllResults(), ir.TypesOf(body.Last().AllOperands())); err != nil {
		return nil, err
	}
	b := builder.New(nil)
	b.SetBefore(call)
	var values ir.Mapping
	for i, arg := range body.Args() {
		values.Set(arg, castAcross(b, call, call.OperandAt(i), arg.Type()))
	}
	var calls []ir.Caller
	for op := body.First(); op != body.Last(); op = op.NextOp() {
		twin := ir.Clone(op, &values)
		for inner := range ir.Walk(twin) {
			inner.SetLoc(calledFrom(inner.Loc(), call.Loc()))
		}
		b.Insert(twin)
		calls = callsIn(calls, twin)
	}
	for i, result := range call.AllResults() {
		if !result.Unused() {
			result.ReplaceAllUsesWith(castAcross(b, call, values.Get(body.Last().OperandAt(i)), result.Type()))
		}
	}
	ir.Erase(call)
	return calls, b.Err()
}

// castAcross returns v with type t if call's dialect has a cast, and else v.
func castAcross(b *builder.Builder, call ir.Op, v *ir.Value, t *ir.Type) *ir.Value {
	dialect, ok := ir.LookupDialect(call.Info().Dialect())
	if v.Type() == t || !ok || dialect.Cast == nil {
		return v
	}
	cast, err := dialect.Cast(v, t)
	if err != nil {
		b.Fail(err)
		return v
	}
	cast.SetLoc(call.Loc())
	b.Insert(cast)
	return cast.ResultAt(0)
}

func calledFrom(callee, caller ir.Location) ir.Location {
	if callee == nil || caller == nil {
		return cmp.Or(callee, caller)
	}
	return &ir.CallSiteLoc{Callee: callee, Caller: caller}
}
