package shapes_test

import (
	"maps"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/internal/corpus"
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite/rewritetest"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/load"
	"github.com/tfir/tfir/tf/passes/shapes"
)

// veils hide more and more of an argument's shape.
var veils = map[string]func(x *tensor.Tensor) *ir.Type{
	"static": ir.TypeOf,
	"batch": func(x *tensor.Tensor) *ir.Type {
		return ir.Tensor(x.DType(), append(intlist.Repeat(ir.Dynamic, min(x.Rank(), 1)), x.Shape()[min(x.Rank(), 1):]...)...)
	},
	"ranked":   func(x *tensor.Tensor) *ir.Type { return ir.Tensor(x.DType(), intlist.Repeat(ir.Dynamic, x.Rank())...) },
	"unranked": func(x *tensor.Tensor) *ir.Type { return ir.Unranked(x.DType()) },
}

// rankedFloors gives how many of the op corpus's outputs must get a rank under each veil.
var rankedFloors = map[string]int{"static": 1945, "batch": 1894, "ranked": 1908, "unranked": 575}

// TestOpCorpus checks that the inferred types admit every output that TensorFlow recorded.
func TestOpCorpus(t *testing.T) {
	archives, err := filepath.Glob(filepath.Join(corpus.Dir(t, "tf-ops"), "*.zip"))
	require.NoError(t, err)
	ranked, outputs := map[string]int{}, 0
	for _, archive := range archives {
		for _, c := range corpus.Cases(t, corpus.Zip(t, archive)) {
			if c.Error != "" {
				continue
			}
			model, err := load.FS(c.FS, c.Model, load.Options{Feeds: c.Feeds, Fetches: c.Fetches})
			require.NoError(t, err, c.Name)
			signature, inputs, expected := model.Signatures[0], c.Inputs(t), c.Expected(t)
			outputs += len(expected)
			for _, name := range slices.Sorted(maps.Keys(veils)) {
				module := ir.Clone(model.Module, nil)
				fn, _ := module.Func(signature.Func.Name)
				for i, arg := range fn.Args() {
					arg.SetType(veils[name](inputs[signature.Inputs[i].Name]))
				}
				fn.UpdateType()
				t.Run(c.Name+"/"+name, func(t *testing.T) {
					fn, _ := rewritetest.Run(t, module, shapes.Inference{Always: true}).Func(fn.Name)
					for i, got := range fn.Type.Results() {
						want := expected[signature.Outputs[i].Name]
						assert.True(t, got.Admits(want), "output %d is %v, not %v", i, ir.TypeOf(want), got)
						if got.Ranked() {
							ranked[name]++
						}
					}
				})
			}
		}
	}
	t.Logf("of %d outputs, these have a rank: %v", outputs, ranked)
	for name, floor := range rankedFloors {
		assert.GreaterOrEqual(t, ranked[name], floor, name)
	}
}
