package legalize

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	_ "github.com/tfir/tfir/rewrite/rewritetest" // for the flag -update
	"github.com/tfir/tfir/tf"
)

const (
	opsPage       = "../../docs/ops.md"
	generatedMark = "<!-- `go generate ./tf/legalize` writes the rest of this page. -->\n"
)

// pageFamilies gives each row of the page the files of package tf that declare its ops.
var pageFamilies = []struct{ title, files string }{
	{"graphs and calls", "graph assert"},
	{"control flow", "control regions"},
	{"elementwise", "unary binary cast special"},
	{"activations", "activation"},
	{"layers", "layers"},
	{"convolution, pooling", "window"},
	{"gradients", "gradients"},
	{"reduction, counting", "reduce counting"},
	{"products, linear algebra", "matmul linalg decompositions diagonals"},
	{"spectra, audio", "spectral audio"},
	{"shapes, layout", "shape layout"},
	{"slicing, joining", "slicing"},
	{"gather, scatter, segments", "gather scatter segment selection stitch"},
	{"images, detection", "image detection"},
	{"quantization", "quantized fake_quant uniform"},
	{"random numbers", "random random_ops random_state"},
	{"variables", "variables variable_scatter"},
	{"optimizers", "optimizers optimizers_sparse"},
	{"tables, assets", "tables assets"},
	{"lists, stacks, optionals", "list array variant"},
	{"strings", "strings regex unicode hashing"},
	{"parsing", "decoding example"},
	{"sparse, ragged", "sparse sparse_counts ragged ragged_variant cross"},
	{"replicas, TPU graphs", "collectives tpu"},
	{"XLA", "xla xla_functional xla_sharding host host_half"},
}

func TestOpsPage(t *testing.T) {
	page, err := os.ReadFile(opsPage)
	require.NoError(t, err)
	prose, _, marked := strings.Cut(string(page), generatedMark)
	require.True(t, marked, "the page has lost its mark")
	want := prose + generatedMark + opsTable(t)
	if flag.Lookup("update").Value.String() == "true" {
		require.NoError(t, os.WriteFile(opsPage, []byte(want), 0o600))
		return
	}
	assert.Equal(t, want, string(page), "run go generate ./tf/legalize")
}

func opsTable(t *testing.T) string {
	t.Helper()
	files, count := declaringFiles(t), 0
	rows := make([]struct{ lowered, host []string }, len(pageFamilies))
	for _, info := range ir.DefinedOps() {
		name, isTF := strings.CutPrefix(info.Name(), "tf.")
		if !isTF || info.Has(ir.Terminator) {
			continue
		}
		file := files[info.GoType().Elem().Name()]
		i := slices.IndexFunc(pageFamilies, func(f struct{ title, files string }) bool { return slices.Contains(strings.Fields(f.files), file) })
		op := reflect.New(info.GoType().Elem()).Interface().(ir.Op)
		_, evaluates := op.(ir.Evaluator)
		_, functional := op.(tf.Functional)
		if !evaluates && !functional && !isLowered(op) {
			continue
		}
		require.GreaterOrEqual(t, i, 0, "pageFamilies lacks the file %q, which declares %s", file, name)
		if count++; evaluates {
			rows[i].host = append(rows[i].host, name)
		} else {
			rows[i].lowered = append(rows[i].lowered, name)
		}
	}
	var table strings.Builder
	fmt.Fprintf(&table, "\n## The %d ops\n\n| family | lowered | on the host |\n|---|---|---|\n", count)
	for i, row := range rows {
		slices.Sort(row.lowered)
		slices.Sort(row.host)
		fmt.Fprintf(&table, "| %s | %s | %s |\n", pageFamilies[i].title, strings.Join(row.lowered, ", "), strings.Join(row.host, ", "))
	}
	return table.String()
}

// declaringFiles returns, for each type of package tf, the name of its file without ".go".
func declaringFiles(t *testing.T) map[string]string {
	t.Helper()
	paths, err := filepath.Glob("../*.go")
	require.NoError(t, err)
	files := map[string]string{}
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.TypeSpec); ok {
				files[spec.Name.Name] = strings.TrimSuffix(filepath.Base(path), ".go")
			}
		}
	}
	return files
}
