package tfir_test

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir"
)

// confine runs the test again in a process with 4 GiB of address space and a minute of
// time. It reports whether this is that process.
func confine(t *testing.T) bool {
	const mark = "TFIR_TEST_CONFINED"
	if os.Getenv(mark) != "" {
		return true
	}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		t.Skip("the race detector needs terabytes of address space")
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	child := exec.CommandContext(ctx, "sh", "-c", `ulimit -v 4194304 && exec "$@"`, "sh", os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), mark+"=1")
	output, err := child.CombinedOutput()
	require.NoError(t, err, "%.8000s", output)
	return false
}

// greedyModels are small files, by name, that ask for too much. Each takes an f32 scalar, or nothing.
func greedyModels() map[string]string {
	const deep, f32, tera, bytes = 100_000, "tensor<f32>", "tensor<500000x500000xf32>", "tensor<400000000xi8>"
	nested := func(open, core, end string) string {
		return strings.Repeat(open, deep) + core + strings.Repeat(end, deep)
	}
	spread := func(t string) string {
		return "%y = stablehlo.broadcast_in_dim %x, dims = [] : (tensor<f32>) -> " + t
	}
	const again = "func.call @main(%x) : (tensor<f32>) -> "
	var iotas, values, types string // each fits, and all do not
	for i := range 40 {
		t := fmt.Sprintf("tensor<%dxf32>", 100_000_000+i)
		iotas, values, types = iotas+fmt.Sprintf("%%%d = stablehlo.iota dim = 0 : %s\n", i, t), values+fmt.Sprintf("%%%d, ", i), types+t+", "
	}
	const call = "func.call @f%[2]d(%%x) : (!f) -> !f\n"
	chain := func(n int, body string) string { // of functions, each with a body that makes %y
		return hungry("!f", "%y = func.call @f0(%x) : (!f) -> !f") +
			lines(n, "func.func private @f%[1]d(%%x: !f) -> !f {\n"+body+"\nreturn %%y : !f }") +
			fmt.Sprintf("func.func private @f%d(%%x: !f) -> !f { return %%x : !f }", n)
	}
	const holds = `%%p = "tf.Equal"(%%x, %%x) : (!f, !f) -> !b` + "\n"
	models := map[string]string{
		"calls.mlir": chain(40, "%%z = "+call+"%%y = "+call),
		"wide-calls.mlir": chain(12, "%%s = stablehlo.reshape %%x : (!f) -> tensor<1xf32>\n%%w = stablehlo.concatenate "+strings.Repeat("%%s, ", 5000)+
			"dim = 0 : ("+strings.Repeat("tensor<1xf32>, ", 4999)+"tensor<1xf32>) -> tensor<5000xf32>\n%%z = "+call+"%%y = "+call),
		"branches.mlir": chain(40, holds+`%%y = "tf.If"(%%p, %%x) {then_branch = @f%[2]d, else_branch = @f%[2]d, is_stateless = true} : (!b, !f) -> !f`),
		"deep-calls.mlir": chain(1000, holds+`%%y = "stablehlo.if"(%%p) ({ %%z = `+call+
			`stablehlo.return %%z : !f }, { stablehlo.return %%x : !f }) : (!b) -> !f`),
		"replicas.mlir": hungry("!f", "%y = stablehlo.tanh %x : !f", strings.Repeat("tf_device.replicate {n = 1000 : i32} {\n", 3),
			`%z = "tf.CheckNumerics"(%x) {message = ""} : (!f) -> !f`, strings.Repeat("tf_device.return }\n", 3)),
		"new-rank.mlir": hungry("!any", constant("ones", "1", "tensor<1000000xi32>"), `%y = "tf.Reshape"(%x, %ones) : (!f, tensor<1000000xi32>) -> !any`),
		"outputs.pbtxt": `node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } }` + lines(1000,
			`node { name: "u%[2]d" op: "Unpack" input: "x" attr { key: "T" value { type: DT_FLOAT } } attr { key: "num" value { i: 60000 } } }`),
		"constant.mlir":  mainOf(f32, tera, "%y = stablehlo.constant dense<1.0> : "+tera),
		"broadcast.mlir": mainOf(f32, tera, spread(tera)),
		"8-gib.mlir":     mainOf(f32, "tensor<2147483648xf32>", spread("tensor<2147483648xf32>")),
		"overflow.mlir":  mainOf(f32, "tensor<4294967296x4294967296xf32>", "%y = stablehlo.constant dense<1.0> : tensor<4294967296x4294967296xf32>"),
		"bytes.mlir": mainOf(f32, bytes, "%z = stablehlo.iota dim = 0 : "+bytes+`
			%y = "stablehlo.sort"(%z) ({ ^bb0(%a: tensor<i8>, %b: tensor<i8>):
				%c = stablehlo.compare GT, %a, %b : (tensor<i8>, tensor<i8>) -> tensor<i1>
				stablehlo.return %c : tensor<i1> }) : (`+bytes+") -> "+bytes),
		"many.mlir":           fmt.Sprintf("func.func @main(%%x: tensor<f32>) -> (%s%s) {\n%sreturn %s%%x : %[1]s%[2]s\n}", types, f32, iotas, values),
		"recursive.mlir":      mainOf(f32, f32, "%y = "+again+f32),
		"recursive-tera.mlir": mainOf(f32, tera, "%z = stablehlo.iota dim = 0 : "+tera+"\n%w = "+again+tera+"\n%y = stablehlo.add %z, %w : "+tera),
		"fill.mlir": mainOf(f32, "tensor<*xf32>", `%n = "tf.Const"() {value = dense<500000> : tensor<2xi32>} : () -> tensor<2xi32>
			%y = "tf.Fill"(%n, %x) : (tensor<2xi32>, tensor<f32>) -> tensor<*xf32>`),
		"text.mlir": mainOf(f32, "tensor<!tf_type.string>", `%0 = "tf.Const"() {value = dense<"ab"> : tensor<!tf_type.string>} : () -> tensor<!tf_type.string>`+
			lines(3, ` %%%[2]d = "tf.StringJoin"(%%%[1]d`+strings.Repeat(", %%%[1]d", 1999)+") : (tensor<!tf_type.string>"+strings.Repeat(", tensor<!tf_type.string>", 1999)+") -> tensor<!tf_type.string>")+
			`%y = "tf.Identity"(%3) : (tensor<!tf_type.string>) -> tensor<!tf_type.string>`),
		"rank.mlir":      mainOf("tensor<"+strings.Repeat("1x", deep)+"f32>", f32, ""),
		"lists.mlir":     "module attributes {a.b = " + nested("[", "", "]") + "} {}",
		"tuples.mlir":    mainOf(nested("tuple<", f32, ">"), f32, ""),
		"regions.mlir":   nested(`"a.b"() ({`, "", "}) : () -> ()"),
		"locations.mlir": "module {} loc(" + nested("fused[", "unknown", "]") + ")",
		"constant.pbtxt": `node { name: "c" op: "Const" attr { key: "value" value { tensor {
			dtype: DT_FLOAT tensor_shape { dim { size: 250000000000 } } } } } }`,
	}
	maps.Copy(models, swellingModels())
	return models
}

func TestSmallFilesCannotEndTheProcess(t *testing.T) {
	if !confine(t) {
		return
	}
	for name, text := range greedyModels() {
		for _, portable := range []bool{false, true} {
			model, err := loadText(name, text, tfir.WithPortable(portable))
			if err == nil {
				_, err = model.Run(t.Context(), scalarInput)
			}
			require.ErrorIs(t, err, tfir.ErrLimit, name)
		}
	}

	// The library for protocol buffers has a limit of its own.
	const level = `attr { key: "f" value { func { `
	_, err := loadText("deep.pbtxt", "node { "+strings.Repeat(level, 100_000))
	require.ErrorIs(t, err, tfir.ErrBadModel)

	sparse := filepath.Join(t.TempDir(), "sparse.pb")
	require.NoError(t, os.WriteFile(sparse, nil, 0o600))
	require.NoError(t, os.Truncate(sparse, 1<<36))
	_, err = tfir.Load(sparse)
	require.ErrorIs(t, err, tfir.ErrLimit)
}

func TestEndlessLoopsCannotEndTheProcess(t *testing.T) {
	if !confine(t) {
		return
	}
	for name, text := range hoardingModels() {
		model, err := loadText(name, text)
		require.NoError(t, err)
		_, err = model.Run(t.Context(), scalarInput)
		require.ErrorIs(t, err, tfir.ErrLimit, name)
		runtime.GC() // as each model may take all of the limit
	}
}

func TestAPipeIsNoModel(t *testing.T) {
	for _, name := range []string{"m.pb", "m.mlir", "saved_model.pb"} {
		pipe := filepath.Join(t.TempDir(), name)
		require.NoError(t, syscall.Mkfifo(pipe, 0o600))
		_, err := tfir.Load(pipe)
		require.ErrorContains(t, err, "is not a plain file")
		require.ErrorIs(t, err, tfir.ErrBadModel)
	}
}
