package device

import (
	"cmp"
	"context"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tf/passes/internal/outline"
	"github.com/tfir/tfir/tf/tfdevice"
)

var _ = rewrite.Register(ClusterOutlining(), "move the body of each cluster into a function")

const functionNameAttr = "_cluster_outlined_function_name"

// ClusterOutlining returns the pass "tf-device-cluster-outlining". It replaces each
// [tfdevice.ClusterOp] by a [tfdevice.ClusterFuncOp] with the same attributes, whose function
// takes the captures in the order of their first use. That is private, and named _func unless
// the cluster has an attribute _cluster_outlined_function_name.
func ClusterOutlining() rewrite.Pass {
	return rewrite.NewPass("tf-device-cluster-outlining", func(ctx context.Context, module *ir.ModuleOp) error {
		b, clashes := builder.New(nil), 0
		for op := range outline.InnermostFirst(module.Body) {
			if cluster, ok := op.(*tfdevice.ClusterOp); ok {
				if err := cmp.Or(ctx.Err(), outlineCluster(b, cluster, &clashes)); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func outlineCluster(b *builder.Builder, cluster *tfdevice.ClusterOp, clashes *int) error {
	body, params := cluster.Body.Entry(), map[*ir.Value]*ir.Value{}
	var captures []*ir.Value
	for _, use := range outline.CapturingUses(cluster.Body) {
		v := use.Value()
		if params[v] == nil {
			params[v], captures = body.AddArg(v.Type()), append(captures, v)
		}
		use.Set(params[v])
	}
	end := body.Last()
	b.SetLoc(cluster.Loc())
	b.SetEnd(body)
	builder.Create(b, &ir.ReturnOp{Operands: end.AllOperands()})
	ir.Erase(end)

	module, _ := ir.Enclosing[*ir.ModuleOp](cluster)
	name := outline.FreeSymbol(module.Top(), cmp.Or(text(cluster, functionNameAttr), "_func"), clashes)
	results := ir.TypesOf(cluster.Results)
	b.SetEnd(module.Top())
	builder.Create(b, &ir.FuncOp{Name: name, Visibility: "private", Type: ir.Function(ir.TypesOf(captures), results), Body: cluster.Body.Take()})

	b.SetBefore(cluster)
	call := builder.Create(b, &tfdevice.ClusterFuncOp{Call: tfdevice.Call{Args: captures, Func: ir.SymbolRef(name)}}, results...)
	if err := b.Err(); err != nil {
		return err
	}
	call.SetExtraAttrs(cluster.ExtraAttrs().With("policy", cluster.Attr("policy")).With(functionNameAttr, nil))
	for i, result := range cluster.Results {
		result.ReplaceAllUsesWith(call.Results[i])
	}
	ir.Erase(cluster)
	return nil
}
