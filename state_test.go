package tfir_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir"
	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
)

// signatures returns models that share one copy of the state.
func signatures(t *testing.T, path string, names ...string) (models []*tfir.Model) {
	t.Helper()
	source, err := tfir.Import(path)
	require.NoError(t, err)
	for _, name := range names {
		model, err := source.Compile(name)
		require.NoError(t, err)
		models = append(models, model)
	}
	return models
}

func loadText(name, text string, options ...tfir.Option) (*tfir.Model, error) {
	return tfir.LoadFS(fstest.MapFS{name: {Data: []byte(text)}}, name, options...)
}

func TestSignaturesShareVariables(t *testing.T) {
	models := signatures(t, "testdata/tf2", "increment", "peek")
	increment, peek := models[0], models[1]
	count := mustRun(t, peek, nil)["count"]
	assert.Equal(t, int64(7), count.IntAt(0))
	count.SetBitsAt(0, 1000) // an output is the caller's own
	assert.Equal(t, int64(8), mustRun(t, increment, nil)["count"].IntAt(0))
	assert.Equal(t, int64(8), mustRun(t, peek, nil)["count"].IntAt(0))

	again := mustLoad(t, "testdata/tf2", tfir.WithSignature("peek"))
	assert.Equal(t, int64(7), mustRun(t, again, nil)["count"].IntAt(0), "each load has its own")

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := increment.Run(cancelled, nil)
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, int64(9), mustRun(t, increment, nil)["count"].IntAt(0))
}

func TestNoUpdateIsLost(t *testing.T) {
	const callers, calls = 16, 100
	variables, tables := signatures(t, "testdata/tf2", "increment", "peek"), signatures(t, "testdata/tables", "count", "")
	oak := tfir.Tensors{"words": tensor.Vector("oak")}
	var group sync.WaitGroup
	for range callers {
		group.Go(func() {
			for i := range 2 * calls { // a write, and then a read
				_, first := variables[i%2].Run(t.Context(), nil)
				_, second := tables[i%2].Run(t.Context(), oak)
				assert.NoError(t, errors.Join(first, second))
			}
		})
	}
	group.Wait()
	assert.Equal(t, int64(7+callers*calls), mustRun(t, variables[1], nil)["count"].IntAt(0))
	assert.Equal(t, int64(callers*calls), mustRun(t, tables[1], oak)["counts"].IntAt(0))
}

func TestTheMainOpRunsAfterRestoring(t *testing.T) {
	model := mustLoad(t, "testdata/tf1", tfir.WithSignature("late"))
	assert.Equal(t, "f32[1 2] [5 10]", mustRun(t, model, tfir.Tensors{"x": row(1, 2)})["y"].String())
}

func TestStateSurvivesConversion(t *testing.T) {
	source, err := tfir.Import("testdata/tf2")
	require.NoError(t, err)
	module, err := source.Convert(t.Context(), "increment", tfir.TF, nil)
	require.NoError(t, err)
	model, err := loadText("m.mlir", ir.Text(module))
	require.NoError(t, err)
	assert.Equal(t, int64(8), mustRun(t, model, nil)["result0"].IntAt(0))

	_, err = source.Convert(t.Context(), "increment", tfir.StableHLO, nil)
	assert.ErrorContains(t, err, "tf.AssignVariableOp")
}

// copyOfTables returns a folder that holds the model with tables, and its asset.
func copyOfTables(t *testing.T) (dir, asset string) {
	t.Helper()
	dir = filepath.Join(t.TempDir(), "model")
	require.NoError(t, os.CopyFS(dir, os.DirFS("testdata/tables")))
	return dir, filepath.Join(dir, "assets", "trees.txt")
}

func TestTables(t *testing.T) {
	dir, _ := copyOfTables(t)
	model := mustLoad(t, dir)
	require.NoError(t, os.RemoveAll(dir))
	out := mustRun(t, model, tfir.Tensors{"words": tensor.Vector("birch", "oak", "alder", "cedar")})
	assert.Equal(t, []int{1, -1, 0, 2}, out["ids"].Ints())
	assert.Equal(t, []float64{4, 0, 3, -8}, out["prices"].Floats())
	assert.Equal(t, []string{"BIRCH", "?", "ALDER", "?"}, tensor.Data[string](out["names"]))
	assert.Equal(t, []int{40, 0, 0, 0}, out["counts"].Ints())
	assert.Equal(t, "f32[4 2] [0 0 0 0 1 2 0 0]", out["points"].String())
	assert.Equal(t, []int{1}, out["size"].Ints())
}

func TestAGeneratorGoesOnWhereItWasSaved(t *testing.T) {
	model := mustLoad(t, "testdata/tables", tfir.WithSignature("draw"))
	assert.Equal(t, []int{164, 499}, mustRun(t, model, nil)["x"].Ints()) // as in TensorFlow
	assert.Equal(t, []int{923, 55}, mustRun(t, model, nil)["x"].Ints())
}

func TestFaultyAssets(t *testing.T) {
	dir, asset := copyOfTables(t)
	for content, want := range map[string]string{
		"a\t1\n\nb\t2\n": "assets/trees.txt: line 2 is empty",
		"a\t1\na\t1\n":   "assets/trees.txt: a key occurs twice",
		"a\n":            "assets/trees.txt: line 1 has 1 columns",
		"a\tmuch\n":      `parsing "much"`,
		"version https://git-lfs.github.com/spec/v1\n": "trees.txt is a Git LFS pointer",
	} {
		require.NoError(t, os.WriteFile(asset, []byte(content), 0o600))
		_, err := tfir.Load(dir)
		require.ErrorContains(t, err, want)
	}
	require.NoError(t, os.Remove(asset))
	_, err := tfir.Load(dir)
	require.ErrorIs(t, err, fs.ErrNotExist)
	assert.ErrorContains(t, err, "trees.txt")
}

func TestNothingOutsideTheFolderIsRead(t *testing.T) {
	dir, asset := copyOfTables(t)
	outside, graph := filepath.Join(dir, "..", "ees"), filepath.Join(dir, "saved_model.pb")
	require.NoError(t, os.Rename(asset, outside))

	_, err := loadText("m.mlir", fmt.Sprintf(`func.func @__saved_model_init_op() {
		%%t = "tf.HashTableV2"() {shared_name = "t", key_dtype = !tf_type.string, value_dtype = i64} : () -> tensor<!tf_type.resource>
		%%f = "tf.Const"() {value = dense<%q> : tensor<!tf_type.string>} : () -> tensor<!tf_type.string>
		"tf.InitializeTableFromTextFileV2"(%%t, %%f) {key_index = -2, value_index = -1} : (tensor<!tf_type.resource>, tensor<!tf_type.string>) -> ()
		return
	}
	func.func @main() -> tensor<i64> {
		%%t = "tf.HashTableV2"() {shared_name = "t", key_dtype = !tf_type.string, value_dtype = i64} : () -> tensor<!tf_type.resource>
		%%n = "tf.LookupTableSizeV2"(%%t) : (tensor<!tf_type.resource>) -> tensor<i64>
		return %%n : tensor<i64>
	}`, filepath.ToSlash(outside)))
	require.ErrorContains(t, err, "is not an asset of the model")

	sound, err := os.ReadFile(graph)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(graph, []byte(strings.ReplaceAll(string(sound), "trees.txt", "../../ees")), 0o600))
	_, err = tfir.Load(dir)
	require.ErrorContains(t, err, `the asset "../../ees" is not inside the model's folder`)

	require.NoError(t, os.WriteFile(graph, sound, 0o600))
	if err := os.Symlink(outside, asset); err != nil {
		t.Skip(err)
	}
	_, err = tfir.Load(dir)
	require.ErrorContains(t, err, "trees.txt is a link that leads out of the model's folder")

	// A download cache makes every file a link into one folder.
	require.NoError(t, os.Rename(graph, outside+".pb"))
	require.NoError(t, os.Symlink(outside+".pb", graph))
	mustLoad(t, dir)
}

func TestReadFileReadsOnlyAssets(t *testing.T) {
	source, err := tfir.Import("testdata/tables")
	require.NoError(t, err)
	fn, ok := source.Module().Func("count")
	require.True(t, ok)
	b := builder.New(nil)
	b.SetBefore(fn.Body.Entry().Last())
	builder.Create(b, &tf.ReadFileOp{Filename: fn.Args()[0]})
	model, err := source.Compile("count")
	require.NoError(t, err)

	mustRun(t, model, tfir.Tensors{"words": tensor.Vector("assets/trees.txt")})
	_, err = model.Run(t.Context(), tfir.Tensors{"words": tensor.Vector("testdata/axpy.pbtxt")})
	assert.ErrorContains(t, err, `"testdata/axpy.pbtxt" is not an asset of the model`)
}

// references has v = x; before = v + v; v += x, and then after = v + x.
const references = `
	node { name: "x" op: "Placeholder" attr { key: "dtype" value { type: DT_FLOAT } } attr { key: "shape" value { shape { dim { size: 2 } } } } }
	node { name: "v" op: "VariableV2" attr { key: "dtype" value { type: DT_FLOAT } } attr { key: "shape" value { shape { dim { size: 2 } } } } }
	node { name: "set" op: "Assign" input: ["v", "x"] attr { key: "T" value { type: DT_FLOAT } } }
	node { name: "before" op: "Add" input: ["v", "set"] attr { key: "T" value { type: DT_FLOAT } } }
	node { name: "add" op: "AssignAdd" input: ["set", "x", "^before"] attr { key: "T" value { type: DT_FLOAT } } }
	node { name: "after" op: "Add" input: ["v", "x", "^add"] attr { key: "T" value { type: DT_FLOAT } } }
	node { name: "early" op: "AssignAdd" input: ["v", "x"] attr { key: "T" value { type: DT_FLOAT } } }
	node { name: "product" op: "Mul" input: ["v", "x"] attr { key: "T" value { type: DT_FLOAT } } }`

func TestAReferenceIsReadWhenItsUserRuns(t *testing.T) {
	x := tensor.Vector[float32](1, 10)
	model, err := loadText("g.pbtxt", references, tfir.WithFetches("after", "before"))
	require.NoError(t, err)
	out := mustRun(t, model, tfir.Tensors{"x": x})
	assert.Equal(t, []float64{2, 20}, out["before"].Floats())
	assert.Equal(t, []float64{3, 30}, out["after"].Floats())

	model, err = loadText("g.pbtxt", references, tfir.WithFeeds("v"), tfir.WithFetches("product"))
	require.NoError(t, err)
	assert.Equal(t, []float64{1, 100}, mustRun(t, model, tfir.Tensors{"x": x, "v": x})["product"].Floats())

	model, err = loadText("g.pbtxt", references, tfir.WithFetches("early"))
	require.NoError(t, err)
	_, err = model.Run(t.Context(), tfir.Tensors{"x": x})
	assert.ErrorContains(t, err, `variable "v" is not initialized`)
}

func TestAWarmRunWithoutStateAllocatesNothing(t *testing.T) {
	model := mustLoad(t, "testdata/tf2") // other signatures have state
	if model.Backend() == "portable" {
		t.Skip("only machine code runs without allocating")
	}
	inputs := tfir.Tensors{"x": row(1, 2, 3)}
	outputs, ctx := mustRun(t, model, inputs), t.Context()
	var err error
	assert.Zero(t, testing.AllocsPerRun(100, func() { err = model.RunInto(ctx, outputs, inputs) }))
	require.NoError(t, err)
}

func BenchmarkState(b *testing.B) {
	for signature, path := range map[string]string{"increment": "testdata/tf2", "serving_default": "testdata/tables"} {
		model, inputs := mustLoad(b, path, tfir.WithSignature(signature)), tfir.Tensors{}
		for _, spec := range model.Signature().Inputs {
			inputs[spec.Name] = tensor.Vector(strings.Fields(strings.Repeat("birch oak ", 32))...)
		}
		b.Run(signature, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				mustRun(b, model, inputs)
			}
		})
	}
}

// watchOp has an effect: it meets the channel in its context, twice, and then sends its operand there.
type watchOp struct {
	ir.Operation
	Operand *ir.Value
}

var _ = ir.Define[watchOp]("test.watch")

type watcherKey struct{}

func (*watchOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	if watcher, ok := env.Context().Value(watcherKey{}).(chan *tensor.Tensor); ok {
		watcher <- nil
		watcher <- nil
		watcher <- in[0].Clone()
	}
	return nil, nil
}

func TestLaterRunsNeitherAwaitAnAbandonedOpNorOverwriteWhatItRead(t *testing.T) {
	const vector = "tensor<10000xf32>"
	model, err := loadText("m.mlir", mainOf(vector, vector, strings.ReplaceAll(`
		%v = "tf.VarHandleOp"() {shared_name = "v"} : () -> tensor<!tf_type.resource>
		"tf.AssignVariableOp"(%v, %x) : (tensor<!tf_type.resource>, $T) -> ()
		%y = "tf.ReadVariableOp"(%v) : (tensor<!tf_type.resource>) -> $T
		"test.watch"(%y) : ($T) -> ()`, "$T", vector)))
	require.NoError(t, err)
	first, watcher, done := scrambled(tensor.F32, 10000), make(chan *tensor.Tensor), make(chan error)
	ctx, cancel := context.WithCancel(context.WithValue(t.Context(), watcherKey{}, watcher))
	go func() {
		_, err := model.Run(ctx, tfir.Tensors{"arg0": first})
		done <- err
	}()
	<-watcher
	cancel()
	require.ErrorIs(t, <-done, context.Canceled)

	for range 3 {
		mustRun(t, model, tfir.Tensors{"arg0": tensor.Zeros(tensor.F32, 10000)})
	}
	<-watcher
	assert.True(t, first.Identical(<-watcher))
}
