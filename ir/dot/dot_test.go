package dot_test

import (
	"encoding/xml"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/ir/dot"
	_ "github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite/rewritetest"
	_ "github.com/tfir/tfir/tf"
	_ "github.com/tfir/tfir/tf/tfexecutor"
)

func draw(t *testing.T, text string, options dot.Options) string {
	t.Helper()
	var out strings.Builder
	require.NoError(t, dot.Write(&out, rewritetest.Parse(t, text), options))
	return out.String()
}

var (
	nodeLine = regexp.MustCompile(`(n\d+) \[label=<.*?<b>(.*?) </b>`)
	edgeLine = regexp.MustCompile(`(n\d+) -> (n\d+) \[.*?(dashed|dotted|\])`)
)

// edges returns a drawing's edges, with the headings of their nodes.
func edges(drawing string) (found []string) {
	headings := map[string]string{}
	for _, m := range nodeLine.FindAllStringSubmatch(drawing, -1) {
		headings[m[1]] = m[2]
	}
	for _, m := range edgeLine.FindAllStringSubmatch(drawing, -1) {
		found = append(found, headings[m[1]]+map[string]string{"]": " → ", "dashed": " ⇢ ", "dotted": " ⋯ "}[m[3]]+headings[m[2]])
	}
	return found
}

func TestConstantsAreLinesAndLargeOnesElided(t *testing.T) {
	drawing := draw(t, `func.func @main(%x: tensor<2x5xf32>) -> tensor<2xf32> {
		%w = mhlo.constant dense<[[1., 2., 3., 4., 5.], [6., 7., 8., 9., 77.]]> : tensor<2x5xf32>
		%zero = mhlo.constant dense<0.25> : tensor<f32>
		%p = mhlo.multiply %x, %w : tensor<2x5xf32>
		%s = mhlo.reduce(%p init: %zero) applies mhlo.add across dimensions = [1] : (tensor<2x5xf32>, tensor<f32>) -> tensor<2xf32>
		return %s : tensor<2xf32>
	}`, dot.Options{Inputs: []string{"features"}})
	assert.Equal(t, []string{"features → multiply", "multiply → reduce(add)", "reduce(add) → result0"}, edges(drawing))
	assert.Contains(t, drawing, "rhs = f32[2 5]")
	assert.Contains(t, drawing, " = 0.25")
	assert.NotContains(t, drawing, "77")
}

func TestRegionsAndFunctionsAreBoxes(t *testing.T) {
	drawing := draw(t, `func.func @main(%x: tensor<i32>, %n: tensor<i32>) -> tensor<i32> {
		%y = mhlo.while(%i = %x) : tensor<i32> cond {
			%more = mhlo.compare LT, %i, %n : (tensor<i32>, tensor<i32>) -> tensor<i1>
			mhlo.return %more : tensor<i1>
		} do {
			%next = func.call @step(%i) : (tensor<i32>) -> tensor<i32>
			mhlo.return %next : tensor<i32>
		}
		return %y : tensor<i32>
	}
	func.func private @step(%i: tensor<i32>) -> tensor<i32> { return %i : tensor<i32> }`, dot.Options{Inputs: []string{"x", "n"}})
	assert.Equal(t, 5, strings.Count(drawing, "subgraph"), "two functions, the loop and its two regions")
	assert.Subset(t, edges(drawing), []string{"x → while", "while ⋯ arg0", "n → compare", "call ⋯ arg0", "return ⋯ results", "results → result0"})
}

func TestIslandsOfOneOpAreNodes(t *testing.T) {
	drawing := draw(t, `func.func @main(%x: tensor<f32>) -> tensor<f32> {
		%y = tf_executor.graph {
			%k, %c0 = tf_executor.island wraps "tf.Const"() {value = dense<2.0> : tensor<f32>} : () -> tensor<f32>
			%c1 = tf_executor.island wraps "tf.Record"(%x) : (tensor<f32>) -> ()
			%m, %c2 = tf_executor.island(%c1) wraps "tf.Mul"(%x, %k) : (tensor<f32>, tensor<f32>) -> tensor<f32>
			tf_executor.fetch %m, %c2 : tensor<f32>, !tf_executor.control
		}
		return %y : tensor<f32>
	}`, dot.Options{})
	assert.Equal(t, []string{"arg0 → Record", "arg0 → Mul", "Record ⇢ Mul", "Mul ⇢ control", "Mul → result0"}, edges(drawing))
}

func TestNamesStayText(t *testing.T) {
	names := []string{`"]; evil [label="x`, `<img src="x"/>&amp;`, `a\Nb\G\`, "line\nbreak\x00\xff", "", "größe"}
	want := []string{names[0], names[1], names[2], `"line\nbreak\x00\xff"`, names[5]}
	drawing := draw(t, `func.func @main(%a: tensor<f32>, %b: tensor<f32>, %c: tensor<f32>, %d: tensor<f32>, %e: tensor<f32>, %f: tensor<f32>) {
		"my.<op>"(%a) {"</td>" = "</td>"} : (tensor<f32>) -> () loc("</font>")
		return
	}`, dot.Options{Inputs: names})
	assert.NotContains(t, drawing, "<img")

	if _, err := exec.LookPath("dot"); err != nil {
		t.Skip("Graphviz is not installed, so the drawing is not rendered")
	}
	render := exec.CommandContext(t.Context(), "dot", "-Tsvg")
	render.Stdin = strings.NewReader(drawing)
	svg, err := render.Output()
	require.NoError(t, err)
	var page struct {
		Texts []string `xml:"g>g>text"`
	}
	require.NoError(t, xml.Unmarshal(svg, &page))
	for i, text := range page.Texts {
		page.Texts[i] = strings.TrimSpace(text)
	}
	assert.Subset(t, page.Texts, append(want, "<op>", "</font>", `</td>: "</td>"`))
}
