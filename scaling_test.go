package tfir_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir"
	"github.com/tfir/tfir/tensor"
)

// lines repeats a format n times. Its arguments are i and i+1.
func lines(n int, format string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format+"\n", i, i+1)
	}
	return text.String()
}

// branching returns a function whose body has an index %i from its argument %x, of type $T.
func branching(body string) string {
	const index = "%f = stablehlo.slice %x [0:1] : ($T) -> tensor<1xf32> %g = stablehlo.reshape %f : (tensor<1xf32>) -> tensor<f32> " +
		"%i = stablehlo.convert %g : (tensor<f32>) -> tensor<i32> "
	return strings.ReplaceAll(mainOf("$T", "$T", index+body), "$T", "tensor<4xf32>")
}

// growing are models of about n ops, by the names of their files. Each takes an f32[4].
var growing = map[string]func(n int) string{
	"chain.mlir": func(n int) string {
		return mainOf("tensor<4xf32>", "tensor<4xf32>", "%0 = stablehlo.abs %x : tensor<4xf32>\n"+
			lines(n, "%%%[2]d = stablehlo.subtract %%x, %%%[1]d : tensor<4xf32>")+fmt.Sprintf("%%y = stablehlo.abs %%%d : tensor<4xf32>", n))
	},
	"calls.mlir": func(n int) string {
		const call = " = func.call @f%[2]d(%%x) : (tensor<4xf32>) -> tensor<4xf32>"
		return lines(n, "func.func private @f%[1]d(%%x: tensor<4xf32>) -> tensor<4xf32> { %%y"+call+" return %%y : tensor<4xf32> }") +
			fmt.Sprintf("func.func private @f%d(%%x: tensor<4xf32>) -> tensor<4xf32> { return %%x : tensor<4xf32> }\n", n) +
			mainOf("tensor<4xf32>", "tensor<4xf32>", "%y"+fmt.Sprintf(call, 0, 0))
	},
	"branches.mlir": func(n int) string {
		return branching(`%0 = stablehlo.abs %x : $T` + lines(n/4, `
			%%%[2]d = "stablehlo.case"(%%i) ({ %%t = stablehlo.sine %%%[1]d : $T stablehlo.return %%t : $T }, { stablehlo.return %%x : $T }) : (tensor<i32>) -> $T`) +
			fmt.Sprintf("%%y = stablehlo.abs %%%d : $T", n/4))
	},
	"ways.mlir": func(n int) string {
		return branching(`%y = "stablehlo.case"(%i) (` +
			lines(n/4, "{ %%k = stablehlo.constant dense<%[1]d.0> : $T %%t = stablehlo.add %%x, %%k : $T stablehlo.return %%t : $T }, // %[2]d") +
			"{ stablehlo.return %x : $T }) : (tensor<i32>) -> $T")
	},
	"nest.mlir": func(n int) string {
		text := "%y = stablehlo.abs %x : $T"
		for range n / 100 {
			text = `%y = "stablehlo.case"(%i) ({ ` + text + " stablehlo.return %y : $T }, { %v0 = stablehlo.abs %x : $T" +
				lines(96, " %%v%[2]d = stablehlo.subtract %%x, %%v%[1]d : $T") + "stablehlo.return %v96 : $T }) : (tensor<i32>) -> $T"
		}
		return branching(text)
	},
	"fetches.pbtxt": func(n int) string {
		return `node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }` +
			lines(n, `node { name: "n%[1]d_%[2]d" op: "Sin" input: "x" attr { key: "T" value { type: DT_FLOAT } } }`)
	},
	"references.pbtxt": func(n int) string {
		const float = `attr { key: "T" value { type: DT_FLOAT } }`
		return `node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }` +
			lines(n/4, `node { name: "v%[1]d" op: "VariableV2" attr { key: "dtype" value { type: DT_FLOAT } } }
				node { name: "a%[2]d" op: "Assign" input: "v%[1]d" input: "x" `+float+" }") +
			`node { name: "sum" op: "AddN" ` + lines(n/4, `input: "a%[2]d"`) + float + " }"
	},
	"chain.pbtxt": func(n int) string {
		return `node { name: "n0" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }` +
			lines(n, `node { name: "n%[2]d" op: "Sub" input: "n0" input: "n%[1]d" attr { key: "T" value { type: DT_FLOAT } } }`)
	},
}

func loadAndRun(t testing.TB, name, text string) {
	model, err := loadText(name, text)
	require.NoError(t, err)
	mustRun(t, model, tfir.Tensors{model.Signature().Inputs[0].Name: tensor.Zeros(tensor.F32, 4)})
}

func TestMemoryGrowsWithTheModel(t *testing.T) {
	for name, model := range growing {
		allocated := func(n int) float64 {
			text := model(n)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			loadAndRun(t, name, text)
			runtime.ReadMemStats(&after)
			return float64(after.TotalAlloc - before.TotalAlloc)
		}
		const small = 1300 // for a nest past 12 levels, up to which each adds to the cost of an op
		assert.Less(t, allocated(10*small)/allocated(small), 16.0, name)
	}
}

func BenchmarkGrowth(b *testing.B) {
	for name, model := range growing {
		for _, n := range []int{2000, 20000} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				b.ReportAllocs()
				for text := model(n); b.Loop(); {
					loadAndRun(b, name, text)
				}
			})
		}
	}
}
