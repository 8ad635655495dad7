package graph

import (
	"slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/internal/ordered"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/analysis"
	"github.com/tfir/tfir/tf/tfexecutor"
)

var _ = rewrite.Register(ConvertControlToDataOutputs(), "order the trips of a loop by values, resource by resource")

// ConvertControlToDataOutputs returns the pass "tf-executor-convert-control-to-data-outputs".
// Each function must be one graph whose islands wrap one op.
//
// A fetched control keeps the next trip of a tf.While from beginning. In a function that
// is only used as such a body, the pass replaces those by one more i32 loop value for each
// group of resources that are used together, so that trips can overlap. A body with
// unknown effects stays as it is.
func ConvertControlToDataOutputs() rewrite.Pass {
	return onFunctionGraphs("tf-executor-convert-control-to-data-outputs", func(graphs []*tfexecutor.GraphOp) error {
		if err := checkExportable(graphs); err != nil || len(graphs) == 0 {
			return err
		}
		c := chainer{Builder: builder.New(nil), users: usersOfSymbols(graphs[0].ParentOp().ParentOp())}
		a := analysis.New()
		var bodies []loopBody
		for _, graph := range graphs {
			if fn := graph.ParentOp().(*ir.FuncOp); len(tfexecutor.Controls(graph.Fetch())) > 0 && c.isOnlyLoopBody(fn) {
				if chains, known := chainsOf(a, graph); known {
					bodies = append(bodies, loopBody{fn, chains})
				}
			}
		}
		for _, body := range bodies {
			c.chain(body)
		}
		c.extendLoops(bodies) // only now, as a loop's island may be in a chain
		return c.Err()
	})
}

type loopBody struct {
	fn     *ir.FuncOp
	chains [][]*tfexecutor.IslandOp
}

// usersOfSymbols lists an op once for each reference that it holds.
func usersOfSymbols(module ir.Op) map[string][]ir.Op {
	users := map[string][]ir.Op{}
	if module == nil {
		return users
	}
	for op := range ir.Walk(module) {
		for ref := range ir.SymbolRefs(op) {
			users[string(ref)] = append(users[string(ref)], op)
		}
	}
	return users
}

type chainer struct {
	*builder.Builder
	users map[string][]ir.Op
}

var chainType = ir.Tensor(tensor.I32)

func (c chainer) isOnlyLoopBody(fn *ir.FuncOp) bool {
	return len(c.users[fn.Name]) > 0 && !slices.ContainsFunc(c.users[fn.Name], func(user ir.Op) bool {
		loop, ok := user.(*tf.WhileOp)
		return !ok || string(loop.Body) != fn.Name || loop.Cond == loop.Body
	})
}

// chain gives a body an argument and a result for each chain. The chain's islands wait for
// the argument, and the result for those of them that the fetch waited for.
func (c chainer) chain(body loopBody) {
	fn, graph := body.fn, soleGraph(body.fn)
	fetch, fetched := graph.Fetch(), c.dropFetchedControls(graph.Fetch())
	start := graph.Body.Entry().First()
	for i, arg := range addChainArgs(fn, len(body.chains)) {
		begun := c.identity(start, arg).Done
		var ends []*ir.Value
		for _, island := range body.chains[i] {
			ir.LookAhead(island)
			c.Fail(addControls(island, begun))
			if fetched.Has(island.Done) {
				ends = append(ends, island.Done)
			}
		}
		fetch.Operands = append(fetch.Operands, c.identity(fetch, arg, ends...).Outputs...)
	}
	c.Fail(ir.Sync(fetch))
	ret := graph.NextOp().(*ir.ReturnOp)
	c.SetBefore(graph)
	c.SetLoc(graph.Loc())
	ret.Operands = builder.Create(c.Builder, &tfexecutor.GraphOp{Body: graph.Body.Take()}).Results
	c.Fail(ir.Sync(ret))
	if len(fn.ResultAttrs) > 0 {
		fn.ResultAttrs = append(slices.Clip(fn.ResultAttrs), make([]ir.DictAttr, len(body.chains))...)
	}
	fn.Type = ir.Function(fn.Type.Inputs(), slices.Concat(fn.Type.Results(), chainTypes(len(body.chains))))
	ir.Erase(graph)
}

func chainTypes(n int) []*ir.Type { return slices.Repeat([]*ir.Type{chainType}, n) }

func (c chainer) identity(before ir.Op, x *ir.Value, controls ...*ir.Value) *tfexecutor.IslandOp {
	c.SetBefore(before)
	c.SetLoc(before.ParentOp().Loc())
	return tfexecutor.Wrap(c.Builder, builder.Create(c.Builder, &tf.IdentityOp{Forward: tf.Forward{Input: x}}, x.Type()), controls...)
}

// dropFetchedControls returns the controls that the fetch waited for, directly or through
// NoOps, and removes the NoOps that nothing else waits for.
func (c chainer) dropFetchedControls(fetch *tfexecutor.FetchOp) *ordered.Set[*ir.Value] {
	fetched := &ordered.Set[*ir.Value]{}
	for _, control := range tfexecutor.Controls(fetch) {
		fetched.Add(control)
	}
	c.Fail(tfexecutor.SetControls(fetch))
	var gathering []*tfexecutor.IslandOp
	for island := range islands(fetch.ParentOp().(*tfexecutor.GraphOp)) {
		if _, ok := island.Wrapped().(*tf.NoOp); ok {
			gathering = append(gathering, island)
		}
	}
	for _, island := range slices.Backward(gathering) {
		if !fetched.Has(island.Done) {
			continue
		}
		for _, control := range island.Controls {
			fetched.Add(control)
		}
		if island.Done.Unused() {
			ir.Erase(island)
		}
	}
	return fetched
}

func addChainArgs(fn *ir.FuncOp, n int) []*ir.Value {
	fn.Type = ir.Function(slices.Concat(fn.Type.Inputs(), chainTypes(n)), fn.Type.Results())
	if len(fn.ArgAttrs) > 0 {
		fn.ArgAttrs = append(slices.Clip(fn.ArgAttrs), make([]ir.DictAttr, n)...)
	}
	var args []*ir.Value
	for i := 0; i < n && fn.Body.Entry() != nil; i++ {
		args = append(args, fn.Body.Entry().AddArg(chainType))
	}
	return args
}

// extendLoops gives the loops and their conditions the values that their bodies now take.
func (c chainer) extendLoops(bodies []loopBody) {
	type condition struct {
		name   ir.SymbolRef
		chains int
	}
	var order []condition
	loops := map[condition][]*tf.WhileOp{}
	for _, body := range bodies {
		for _, user := range c.users[body.fn.Name] {
			loop := c.extendLoop(user.(*tf.WhileOp), len(body.chains))
			key := condition{loop.Cond, len(body.chains)}
			if loops[key] == nil && key.chains > 0 {
				order = append(order, key)
			}
			loops[key] = append(loops[key], loop)
		}
	}
	for _, key := range order {
		cond, _ := ir.Resolve[*ir.FuncOp](loops[key][0], key.name)
		if module := cond.Block(); len(loops[key]) < len(c.users[cond.Name]) { // others need it as it is
			cond = ir.Clone(cond, nil)
			cond.Name, cond.Visibility = module.UniqueName(cond.Name), "private"
			module.Append(cond)
		}
		addChainArgs(cond, key.chains)
		for _, loop := range loops[key] {
			loop.Cond = ir.SymbolRef(cond.Name)
		}
	}
}

// extendLoop returns the loop that replaces one, with n more values.
func (c chainer) extendLoop(loop *tf.WhileOp, n int) *tf.WhileOp {
	var old ir.Op = loop
	island, wrapped := loop.ParentOp().(*tfexecutor.IslandOp)
	if wrapped {
		old = island
	}
	c.SetBefore(old)
	c.SetLoc(loop.Loc())
	var start ir.Op = builder.Create(c.Builder, &tf.ConstOp{Value: ir.Dense(tensor.Scalar[int32](1))})
	if wrapped {
		start = tfexecutor.Wrap(c.Builder, start)
	}
	longer, err := loop.Info().New(&ir.State{
		Loc: loop.Loc(), Properties: loop.InherentAttrs(), Attrs: loop.ExtraAttrs(),
		Operands:    slices.Concat(loop.Input, slices.Repeat([]*ir.Value{start.ResultAt(0)}, n)),
		ResultTypes: slices.Concat(ir.TypesOf(loop.Output), chainTypes(n)),
	})
	if err != nil {
		c.Fail(err)
		return loop
	}
	c.Insert(longer)
	replacements := longer.AllResults()
	if wrapped {
		outer := tfexecutor.Wrap(c.Builder, longer, island.Controls...)
		replacements = append(slices.Clone(outer.Outputs[:len(loop.Output)]), outer.Done)
	}
	for i, result := range old.AllResults() {
		result.ReplaceAllUsesWith(replacements[i])
	}
	ir.Erase(old)
	return longer.(*tf.WhileOp)
}
