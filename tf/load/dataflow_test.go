package load_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir"
	"github.com/tfir/tfir/rewrite/rewritetest"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/load"
)

// dataflow returns a graph of floats with the input x, from lines such as "y Neg x". The
// constants one and ten are there, and p, which tells whether x is above one.
func dataflow(lines string) string {
	var text strings.Builder
	text.WriteString(placeholder("x", "") + constant("one", "dtype: DT_FLOAT float_val: 1") + constant("ten", "dtype: DT_FLOAT float_val: 10") +
		node("p", "Greater", "x", "one"))
	for line := range strings.Lines(strings.ReplaceAll(lines, ";", "\n")) {
		if words := strings.Fields(line); len(words) > 0 {
			op, frame, _ := strings.Cut(words[1], "@")
			text.WriteString(strings.Replace(node(words[0], op, words[2:]...), "attr", fmt.Sprintf(`attr { key: "frame_name" value { s: %q } } attr`, frame), 1))
		}
	}
	return text.String()
}

func runGraph(t *testing.T, text string, x float32) (float32, error) {
	t.Helper()
	model, err := tfir.LoadFS(fstest.MapFS{"g.pbtxt": {Data: []byte(text)}}, "g.pbtxt", tfir.WithFetches("y"))
	if err != nil {
		return 0, err
	}
	out, err := model.Run(t.Context(), tfir.Tensors{"x": tensor.Scalar(x)})
	if err != nil {
		return 0, err
	}
	return tensor.Data[float32](out["y"])[0], nil
}

// doubling doubles its input until that is ten or more.
func doubling(input string) string {
	return fmt.Sprintf(`in Enter@f %s; limit Enter@f ten; m Merge in next; less Less m limit; cond LoopCond less
		w Switch m cond; twice AddV2 w:1 w:1; next NextIteration twice; out Exit w;`, input)
}

func TestDataflowGraphsGetAStructure(t *testing.T) {
	for name, c := range map[string]struct {
		lines           string
		branches, loops int
		want            map[float32]float32
	}{
		"branch":           {"s Switch x p; a Neg s; b Square s:1; y Merge a b", 1, 0, map[float32]float32{1: -1, 3: 9}},
		"two results":      {"s Switch x p; a Neg s; b Square s:1; m Merge a b; n Merge s b; y AddV2 m n", 1, 0, map[float32]float32{1: 0, 3: 18}},
		"control edges":    {"s Switch p p; f Identity s; t Identity s:1; a Neg one ^f; b Neg ten ^t; y Merge a b", 1, 0, map[float32]float32{1: -1, 3: -10}},
		"nested":           {"s Switch x p; q Greater s:1 ten; u Switch s:1 q; a Neg u; y Merge s a u:1", 2, 0, map[float32]float32{1: 1, 3: -3, 11: 11}},
		"resumed":          {"s Switch x p; a Square s:1; m Merge s a; r Switch m p; b Mul r:1 a; y Merge r b", 2, 0, map[float32]float32{1: 1, 3: 81}},
		"loop":             {doubling("x") + "y Identity out", 0, 1, map[float32]float32{1: 16, 3: 12, 11: 11}},
		"loop in a branch": {"s Switch x p;" + doubling("s:1") + "y Merge s out", 1, 1, map[float32]float32{1: 1, 3: 12}},
		"branch in a loop": {
			strings.Replace(doubling("x"), "twice AddV2 w:1 w:1", "q Enter@f p; s Switch w:1 q; a AddV2 s s; b Square s:1; twice Merge a b", 1) + "y Identity out",
			1, 1, map[float32]float32{1: 16, 3: 81},
		},
	} {
		t.Run(name, func(t *testing.T) {
			counts := rewritetest.OpCounts(mustImport(t, dataflow(c.lines), load.Options{Fetches: []string{"y"}}).Func)
			assert.Equal(t, []int{c.branches, c.loops}, []int{counts["tf.IfRegion"], counts["tf.WhileRegion"]})
			for x, want := range c.want {
				got, err := runGraph(t, dataflow(c.lines), x)
				require.NoError(t, err)
				assert.InDelta(t, want, got, 0, "x = %v", x)
			}
		})
	}
}

func TestFetchingWhatIsNotLiveIsAnError(t *testing.T) {
	text := dataflow("s Switch x p; y Neg s:1")
	got, err := runGraph(t, text, 3)
	require.NoError(t, err)
	assert.InDelta(t, -3, got, 0)
	_, err = runGraph(t, text, 0)
	require.ErrorContains(t, err, `tensor "y" is not live`)
}

func TestBrokenDataflowIsRefused(t *testing.T) {
	for lines, want := range map[string]string{
		"y Switch x":                           "a Switch cannot have 1 inputs",
		"y Merge":                              "a Merge cannot have 0 inputs",
		"y NextIteration x":                    "must lead to a Merge",
		"y Merge x next; next NextIteration y": "one Enter",
		"s Switch x p; y AddV2 s s:1":          "never live",
		doubling("x") + "y Identity twice":     "outside its loop",
		"in Enter@f x; y Merge in next; next NextIteration y":                                        "no LoopCond",
		strings.Replace(doubling("x"), "@f ten", "@f ten; late Enter@f out", 1) + "y AddV2 out late": "its own loop",
	} {
		_, err := runGraph(t, dataflow(lines), 3)
		require.ErrorContains(t, err, want, lines)
	}
}

func TestUnknownOpsInOldLoopsAreListed(t *testing.T) {
	_, err := runGraph(t, dataflow(strings.Replace(doubling("x"), "AddV2", "Mystery", 1)+"y Identity out"), 1)
	require.ErrorAs(t, err, new(*tfir.UnsupportedError))
	require.ErrorContains(t, err, "tf.Mystery")
}

// No rewiring of a graph may make the importer panic or hang.
func TestRewiredDataflowIsImportedOrRefused(t *testing.T) {
	words := strings.Fields(strings.NewReplacer(";", " ; ", "\n", " ; ").Replace("s Switch x p;" + doubling("s:1") + "y Merge s out"))
	for i := range words {
		for _, other := range strings.Fields("x p s s:1 s:2 ^s in m m:1 ^m cond w w:1 next ^next out Switch Merge Enter@g Exit LoopCond ControlTrigger NextIteration") {
			if words[i] == ";" {
				continue
			}
			changed := append([]string(nil), words...)
			changed[i] = other
			lines := strings.Join(changed, " ")
			require.NotPanics(t, func() { _, _ = importText(dataflow(lines), load.Options{Fetches: []string{"y"}}) }, lines)
		}
	}
}

func TestManyNodesInManyBranchesAreRefused(t *testing.T) {
	const depth, inside = 250, 12_000
	var lines strings.Builder
	lines.WriteString("v0 Identity x;")
	for i := range depth {
		fmt.Fprintf(&lines, "p%[1]d Greater v%[1]d one; s%[1]d Switch v%[1]d p%[1]d; v%[2]d Neg s%[1]d; m%[1]d Merge m%[2]d s%[1]d:1;", i, i+1)
	}
	for i := range inside {
		fmt.Fprintf(&lines, "v%d Neg v%d;", depth+i+1, depth+i)
	}
	fmt.Fprintf(&lines, "m%d Neg v%d; y Identity m0", depth, depth+inside)
	_, err := runGraph(t, dataflow(lines.String()), 1)
	require.ErrorIs(t, err, tfir.ErrLimit)
	assert.ErrorContains(t, err, "on average")
}
