package gomlx_test

import (
	"testing"

	"github.com/gomlx/compute"
	"github.com/gomlx/gomlx/core/graph"
	"github.com/gomlx/gomlx/ml/layers/attention"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// GoMLX's Go back end has no fused attention, and computes it from plain ops.
func TestAttentionAndItsGradientsAreAsOnTheGoBackend(t *testing.T) {
	// Two examples, four heads that share two, three queries and five keys.
	headsFirst := []any{noise(1, 2, 4, 3, 8), noise(2, 2, 2, 5, 8), noise(3, 2, 2, 5, 8)}
	headsLast := []any{noise(1, 2, 3, 4, 8), noise(2, 2, 5, 2, 8), noise(3, 2, 5, 2, 8)}
	masked := func(x *graph.Node) attention.CoreOptions { return attention.CoreOptions{AttentionMask: x} }
	biased := func(x *graph.Node) attention.CoreOptions { return attention.CoreOptions{AttentionBias: x, Scale: 0.7} }
	for name, c := range map[string]struct {
		layout  compute.AttentionAxesLayout
		extra   any
		options func(extra *graph.Node) attention.CoreOptions
	}{
		"added mask":             {attention.LayoutBHSD, noise(4, 2, 1, 3, 5), masked},
		"added mask, heads last": {attention.LayoutBSHD, noise(4, 2, 3, 4, 5), masked},
		"bias":                   {attention.LayoutBHSD, noise(4, 1, 4, 3, 5), biased},
		"bias, heads last":       {attention.LayoutBSHD, noise(4, 2, 4, 3, 5), biased},
		"a query that sees nothing": {
			attention.LayoutBHSD, [][][][]bool{{{{true, false, true, true, false}, make([]bool, 5), {false, false, false, false, true}}}}, masked,
		},
		"lengths": {attention.LayoutBSHD, []int32{2, 4}, func(x *graph.Node) attention.CoreOptions {
			return attention.CoreOptions{QuerySeqLen: x, KVSeqLen: x}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			attend := func(x []*graph.Node) []*graph.Node {
				y, _ := attention.Core(x[0], x[1], x[2], c.layout, c.options(x[3]))
				if !x[3].DType().IsFloat() {
					x = x[:3]
				}
				return append(graph.Gradient(graph.ReduceAllSum(graph.Square(y)), x...), y)
			}
			inputs := map[compute.AttentionAxesLayout][]any{attention.LayoutBHSD: headsFirst, attention.LayoutBSHD: headsLast}[c.layout]
			want, err := graph.CallOnceN(newBackend(t, "go"), attend, append(inputs, c.extra)...)
			require.NoError(t, err)
			got, err := graph.CallOnceN(newBackend(t, "tfir"), attend, append(inputs, c.extra)...)
			require.NoError(t, err)
			for i := range want {
				assertNear(t, want[i].Value(), got[i].Value(), 1e-5)
			}
		})
	}
}

func TestAMaskOfRankThreeHasARowForEachExample(t *testing.T) {
	got := run(t, "tfir", func(f function, x []value) (value, error) {
		y, _, err := f.FusedScaledDotProductAttention(x[0], x[1], x[1], attention.LayoutBHSD, &compute.ScaledDotProductAttentionConfig{Mask: x[2]})
		return y, err
	}, noise(1, 2, 2, 1, 1), [][][][]float32{{{{1}, {2}}}, {{{3}, {4}}}}, [][][]bool{{{true, false}}, {{false, true}}})
	assert.Equal(t, [][][][]float32{{{{1}}, {{1}}}, {{{4}}, {{4}}}}, got)
}
