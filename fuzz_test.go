package tfir_test

import (
	"archive/zip"
	"context"
	"errors"
	"flag"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir"
	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/corpus"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

var kinds = []error{tfir.ErrBadModel, tfir.ErrUnsupported, tfir.ErrBadInput, tfir.ErrLimit, tfir.ErrRun, context.DeadlineExceeded}

// kindsOf returns the kinds that err has, which should be one.
func kindsOf(err error) []error {
	return slices.DeleteFunc(slices.Clone(kinds), func(kind error) bool { return !errors.Is(err, kind) })
}

// accepted reports whether err is nil. Any other must be of one kind, and not a bug of ours.
func accepted(t *testing.T, err error) bool {
	t.Helper()
	if bug, ok := errors.AsType[*fault.PanicError](err); ok {
		t.Fatalf("%v\n%s", err, bug.Stack)
	}
	if err != nil {
		require.Len(t, kindsOf(err), 1, "%v", err)
	}
	return err == nil
}

// samples returns the small files that match the patterns, among this repository's and, if there is
// one, a sample of those in the corpus and its archives.
func samples(t testing.TB, own []string, inCorpus ...string) (files [][]byte) {
	const mostBytes, mostPerPlace = 8 << 10, 25
	add := func(fsys fs.FS, patterns []string) {
		for _, pattern := range patterns {
			names, err := fs.Glob(fsys, pattern)
			require.NoError(t, err)
			for i := 0; i < len(names); i += 1 + len(names)/mostPerPlace {
				if data, err := fs.ReadFile(fsys, names[i]); err == nil && len(data) <= mostBytes {
					files = append(files, data)
				}
			}
		}
	}
	add(os.DirFS("."), own)
	if dir := os.Getenv("TFIR_CORPUS"); dir != "" {
		archives, err := filepath.Glob(filepath.Join(dir, "*", "*.zip"))
		require.NoError(t, err)
		for _, name := range archives {
			archive, err := zip.OpenReader(name)
			require.NoError(t, err)
			add(archive, inCorpus)
			require.NoError(t, archive.Close())
		}
	}
	return files
}

func seed(f *testing.F, own []string, inCorpus ...string) {
	for _, data := range samples(f, own, inCorpus...) {
		f.Add(data)
	}
}

var ownTexts = []string{
	"testdata/*.mlir", "testdata/exports/*.mlir", "*/testdata/*.mlir", "*/*/testdata/*.mlir", "tf/passes/*/testdata/*.mlir",
}

// FuzzText checks that what parses is printed as text that parses, and prints the same.
func FuzzText(f *testing.F) {
	seed(f, ownTexts, "*.mlir")
	f.Fuzz(func(t *testing.T, text []byte) {
		module, err := ir.Parse("m.mlir", text)
		if !accepted(t, err) {
			return
		}
		printed := ir.Text(module)
		again, err := ir.Parse("printed.mlir", []byte(printed))
		require.NoError(t, err)
		require.Equal(t, printed, ir.Text(again))
	})
}

// FuzzGraph imports its input as a GraphDef, and as the graph of each SavedModel in testdata.
func FuzzGraph(f *testing.F) {
	seed(f, []string{"testdata/*.pbtxt"}, "*/graph.pb")
	files, models := fstest.MapFS{}, []string{"graph.pb"}
	require.NoError(f, fs.WalkDir(os.DirFS("testdata"), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join("testdata", name))
		if files[name] = (&fstest.MapFile{Data: data}); path.Base(name) == "saved_model.pb" {
			models = append(models, name)
			f.Add(data)
		}
		return err
	}))
	f.Fuzz(func(t *testing.T, graph []byte) {
		for _, name := range models {
			files[name] = &fstest.MapFile{Data: graph}
			source, err := tfir.ImportFS(files, name)
			if !accepted(t, err) {
				continue
			}
			require.NotEmpty(t, ir.Text(source.Module()))
			for _, signature := range source.Signatures() {
				_, err := source.Census(signature.Name)
				accepted(t, err)
			}
		}
	})
}

// FuzzRun compiles and runs whatever loads, be it text, bytecode or a graph.
func FuzzRun(f *testing.F) {
	binaries := []string{"testdata/*.pbtxt", "testdata/exports/*.mlirbc", "testdata/exports/*.jax"}
	seed(f, append(binaries, ownTexts...), "*.mlir", "*/graph.pb")
	for _, models := range []map[string]string{hoardingModels(), swellingModels()} {
		for _, text := range models {
			f.Add([]byte(strings.ReplaceAll(text, "aaaaaaaaaa", "")))
		}
	}
	f.Fuzz(runAny)
}

// TestCorpusModelsWithOddNumbers runs small models in which a number was replaced. They
// often still parse, which those of the fuzzer seldom do.
func TestCorpusModelsWithOddNumbers(t *testing.T) {
	corpus.Dir(t, "hlo")
	number, random := regexp.MustCompile(`\b\d+`), rand.New(rand.NewPCG(*oddSeed, 1))
	odd := []string{"0", "0", "1", "-1", "7", "65537", "2147483647", "4294967296", "9223372036854775807"}
	for _, text := range samples(t, nil, "*.mlir") {
		for range 4 {
			numbers := number.FindAllIndex(text, -1)
			if len(numbers) == 0 {
				break
			}
			at := numbers[random.IntN(len(numbers))]
			old, changed := text[at[0]:at[1]], []byte(odd[random.IntN(len(odd))])
			damaged := slices.Concat(text[:at[0]], changed, text[at[1]:])
			if random.IntN(2) == 0 { // a size is written in many types
				damaged = regexp.MustCompile(`([<x])`+string(old)+`x`).ReplaceAll(text, []byte("${1}"+string(changed)+"x"))
			}
			if !t.Run("", func(t *testing.T) { runAny(t, damaged) }) {
				t.Logf("%s", damaged)
			}
		}
	}
}

var oddSeed = flag.Uint64("seed", 0, "the seed that chooses the odd numbers")

func runAny(t *testing.T, data []byte) {
	files := fstest.MapFS{"m.mlir": {Data: data}, "m.pb": {Data: data}}
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	for name := range files {
		source, err := tfir.ImportFS(files, name, tfir.WithContext(ctx), tfir.WithMaxMemory(16<<20), tfir.WithPortable(len(data)%4 == 0))
		if accepted(t, err) {
			for _, signature := range source.Signatures() {
				runOnce(t, source, signature)
			}
		}
	}
}

func runOnce(t *testing.T, source *tfir.Source, signature tfir.Signature) {
	model, err := source.Compile(signature.Name)
	if !accepted(t, err) {
		return
	}
	inputs := tfir.Tensors{}
	for _, spec := range signature.Inputs {
		dims := slices.Clone(spec.Shape)
		for i, size := range dims {
			if size == ir.Dynamic {
				dims[i] = 3
			}
		}
		if spec.DType == tensor.Invalid || dims.Check() != nil || dims.Len() > 1<<16 {
			return
		}
		x := tensor.Zeros(spec.DType, dims...)
		if spec.DType.IsPlain() {
			values := make([]float64, x.Len())
			for i := range values {
				values[i] = float64((i + 1) % 3)
			}
			x = tensor.FromFloats(spec.DType, values, dims...)
		}
		inputs[spec.Name] = x
	}
	ctx, cancel := context.WithTimeout(t.Context(), time.Second)
	defer cancel()
	_, err = model.Run(ctx, inputs)
	accepted(t, err)
}
