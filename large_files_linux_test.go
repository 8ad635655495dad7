package tfir_test

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tfir/tfir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tensor/npz"
)

func TestFilesOfTooManyPartsCannotEndTheProcess(t *testing.T) {
	if !confine(t) {
		return
	}
	const n = 20_000_000
	field := func(number protowire.Number, content string) string {
		return string(protowire.AppendString(protowire.AppendTag(nil, number, protowire.BytesType), content))
	}
	for name, text := range map[string]func() string{
		"ops.mlir":     func() string { return hungry("!f", strings.Repeat("mhlo.abs %x:!f\n", n/5)) },
		"items.mlir":   func() string { return "module attributes {a.b = [" + strings.Repeat("[],", n) + "1]} {}" },
		"regions.mlir": func() string { return `"a.b"() (` + strings.Repeat("{},", n) + "{}) : () -> ()" },
		"blocks.mlir":  func() string { return `"a.b"() ({` + lines(n/4, "^b%[1]d:") + "}) : () -> ()" },
		"tuples.mlir": func() string { // each holds the text of the next
			return "!t = " + strings.Repeat("tuple<", 400) + `!a.b<"` + strings.Repeat("c", n) + `">` + strings.Repeat(">", 400)
		},
		"string.mlir": func() string { return `module attributes {a.b = "` + strings.Repeat("ab", n) + `"} {}` },
		"resource.mlir": func() string { // which each type reads anew
			return lines(200, "#a%[1]d = dense_resource<r> : tensor<10000000xi8, %[1]d>\n") +
				`{-# dialect_resources: { builtin: { r: "0x01000000` + strings.Repeat("0", n) + `" } } #-}`
		},
		"aliases.mlir": func() string { // which each op copies
			return "#a = array<i64: " + strings.Repeat("0,", n/20) + "0>\n" +
				hungry("!f", strings.Repeat(`"stablehlo.reverse"(%x) {dimensions = #a} : (!f) -> !f`, 1000)) + strings.Repeat(" ", n)
		},
		"long.mlir":   func() string { return strings.Repeat(" ", 15*n) },
		"name.pb":     func() string { return field(1, field(1, strings.Repeat("ab", n))+field(2, "NoOp")) },
		"name.pbtxt":  func() string { return `node { name: "` + strings.Repeat("abcd", n) + `" }` },
		"nodes.pbtxt": func() string { return strings.Repeat("node{}", n/2) },
		"nodes.pb":    func() string { return field(1, field(2, "NoOp")) + strings.Repeat(field(1, ""), n) },
		"modules.pb": func() string { // each of which fits
			module := "module attributes {a.b = [" + strings.Repeat("{a},", n/20) + `1]} { func.func @main() -> tensor<f32> {
				%y = stablehlo.constant dense<1.0> : tensor<f32> return %y : tensor<f32> } }`
			rest := field(2, "XlaCallModule") + field(5, field(1, "module")+field(2, field(2, module)))
			var nodes strings.Builder
			for i := range 12 {
				nodes.WriteString(field(1, field(1, strconv.Itoa(i))+rest))
			}
			return nodes.String()
		},
		"inputs.pb": func() string { return field(1, field(2, "AddN")+strings.Repeat(field(3, "x"), n)) },
	} {
		_, err := loadText(name, text())
		require.ErrorIs(t, err, tfir.ErrLimit, name)
		runtime.GC()
	}

	// These are few enough to read.
	const steps = 200_000
	model, err := loadText("steps.mlir", hungry("!f", "%v0 = stablehlo.tanh %x : !f",
		lines(steps, "%%v%[2]d = stablehlo.sine %%v%[1]d : !f\n"), fmt.Sprintf("%%y = stablehlo.tanh %%v%d : !f", steps)))
	require.NoError(t, err)
	_, err = model.Run(t.Context(), scalarInput)
	require.ErrorIs(t, err, tfir.ErrLimit)
	require.ErrorContains(t, err, "memory to compile")
}

func TestHugeShapesAndAxesAreRefused(t *testing.T) {
	if !confine(t) {
		return
	}
	const many = "tensor<110000000xi64>"
	for _, op := range []string{
		`%y = "tf.SparseToDense"(%zero, %many, %x, %x) : (!n, ` + many + `, !f, !f) -> !any`,
		`%y, %i = "tf.UniqueV2"(%big, %many) : (!big, ` + many + `) -> (!any, !ints)`,
		`%l = "tf.TensorListFromTensor"(%big, %many) : (!big, ` + many + `) -> !list
		%y = "tf.TensorListStack"(%l, %many) : (!list, ` + many + `) -> !any`,
		`%y = "stablehlo.cross-replica-sum"(%x) {replica_groups = dense<-1> : tensor<1000000x1000000xi64>} : (!f) -> !any`,
	} {
		model, err := loadText("m.mlir", hungry("!any", constant("zero", "0", "!n"), constant("many", "1", many), op))
		if err == nil {
			_, err = model.Run(t.Context(), scalarInput)
		}
		require.Error(t, err, op)
		require.Less(t, len(err.Error()), 500)
		runtime.GC()
	}
}

func TestConstantsThatCompilingMakesAreBounded(t *testing.T) {
	if !confine(t) {
		return
	}
	const n, ops, huge = 1_000_000, 1000, "tensor<1x50000x50000x1xf32>"
	// Each step makes %c of the weights %w, and adds it to a total.
	steps := func(step string) string {
		return "!w = tensor<" + strconv.Itoa(n) + "xf32>\n" + hungry("!w",
			`%w = stablehlo.constant dense<"0x`+strings.Repeat("0000803f", n-1)+`00000040"> : !w
			%v0 = stablehlo.broadcast_in_dim %x, dims = [] : (!f) -> !w`,
			lines(ops, step+"\n%%v%[2]d = stablehlo.maximum %%v%[1]d, %%c%[1]d : !w\n"), fmt.Sprintf("%%y = stablehlo.abs %%v%d : !w", ops))
	}
	model, err := loadText("folds.mlir", steps("%%k%[1]d = stablehlo.constant dense<%[2]d.0> : !w\n%%c%[1]d = stablehlo.add %%w, %%k%[1]d : !w"))
	require.NoError(t, err)
	for _, y := range mustRun(t, model, scalarInput) {
		require.Equal(t, []float32{ops + 1, ops + 2}, tensor.Data[float32](y)[n-2:])
	}
	runtime.GC()

	const stored = "tensor<1000000x!quant.uniform<i32:f32, 0.%[2]d>>"
	for name, text := range map[string]string{
		"patterns.mlir": steps("%%q%[1]d = stablehlo.uniform_quantize %%w : (!w) -> " + stored +
			"\n%%r%[1]d = stablehlo.optimization_barrier %%q%[1]d : " + stored + "\n%%c%[1]d = stablehlo.uniform_dequantize %%r%[1]d : (" + stored + ") -> !w"),
		"divisors.mlir": hungry(huge, "%image = stablehlo.broadcast_in_dim %x, dims = [] : (!f) -> "+huge,
			`%y = "tf.AvgPool"(%image) {ksize = [1, 3, 3, 1], strides = [1, 1, 1, 1], padding = "SAME"} : (`+huge+") -> "+huge),
		"quantized.mlir": hungry("tensor<3000000000x!quant.uniform<i8:f32, 0.5>>",
			`%y = stablehlo.constant() {value = dense<1> : tensor<3000000000xi8>} : () -> tensor<3000000000x!quant.uniform<i8:f32, 0.5>>`),
	} {
		model, err := loadText(name, text)
		if err == nil {
			_, err = model.Run(t.Context(), scalarInput)
		}
		require.ErrorIs(t, err, tfir.ErrLimit, name)
		runtime.GC()
	}
}

func TestAssetsCountTogether(t *testing.T) {
	if !confine(t) {
		return
	}
	const assets = 40
	dir := t.TempDir()
	graph := `meta_graphs { meta_info_def { tags: "serve" }` + lines(assets, `asset_file_def { filename: "%[1]d" }`) + "}"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "saved_model.pbtxt"), []byte(graph), 0o600))
	require.NoError(t, os.Mkdir(filepath.Join(dir, "assets"), 0o700))
	for i := range assets {
		sparse := filepath.Join(dir, "assets", strconv.Itoa(i))
		require.NoError(t, os.WriteFile(sparse, nil, 0o600))
		require.NoError(t, os.Truncate(sparse, 100<<20))
	}
	_, err := tfir.Load(dir)
	require.ErrorIs(t, err, tfir.ErrLimit)
}

// archiveOf returns a zip file of the given files. The one named large claims to go on for 8 GiB.
func archiveOf(t *testing.T, files map[string][]byte, large string) *bytes.Reader {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for name, content := range files {
		header := &zip.FileHeader{Name: name, CompressedSize64: uint64(len(content)), UncompressedSize64: 8 << 30}
		create := w.CreateHeader
		if name == large {
			create = w.CreateRaw
		}
		member, err := create(header)
		require.NoError(t, err)
		_, err = member.Write(content)
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return bytes.NewReader(archive.Bytes())
}

func TestArchivesCannotEndTheProcess(t *testing.T) {
	if !confine(t) {
		return
	}
	const header = "{'descr': '<f4', 'fortran_order': False, 'shape': (2000000000,), }\n"
	array := append(fmt.Appendf(nil, "\x93NUMPY\x01\x00%c\x00%s", len(header), header), make([]byte, 9<<20)...)
	archive := archiveOf(t, map[string][]byte{"x.npy": array}, "x.npy")
	_, err := npz.Read(archive, archive.Size())
	require.ErrorIs(t, err, tfir.ErrLimit)

	const shard = "variables/variables.data-00000-of-00001"
	files := map[string][]byte{}
	for _, name := range []string{"saved_model.pb", "variables/variables.index", shard} {
		files[name], err = os.ReadFile(filepath.Join("examples/digits/model", name))
		require.NoError(t, err)
	}
	archive = archiveOf(t, files, shard)
	fsys, err := zip.NewReader(archive, archive.Size())
	require.NoError(t, err)
	_, err = tfir.LoadFS(fsys, ".")
	require.ErrorIs(t, err, tfir.ErrLimit)
}
