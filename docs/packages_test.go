// Package docs_test holds the documentation to the code: the Markdown pages, and the comments
// and examples that pkg.go.dev shows.
package docs_test

import (
	"bytes"
	"encoding/json"
	"go/ast"
	"go/doc"
	"go/parser"
	"go/token"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// listedPackage is a part of what go list prints.
type listedPackage struct {
	ImportPath, Name, Dir, Export      string
	GoFiles, TestGoFiles, XTestGoFiles []string
}

func goList(t *testing.T, args ...string) (packages []listedPackage) {
	t.Helper()
	var stderr strings.Builder
	list := exec.CommandContext(t.Context(), "go", append([]string{"list", "-json"}, args...)...)
	list.Dir, list.Stderr = "..", &stderr
	out, err := list.Output()
	require.NoError(t, err, stderr.String())
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var p listedPackage
		require.NoError(t, decoder.Decode(&p))
		packages = append(packages, p)
	}
	return packages
}

// publicPackages returns those that users can import.
func publicPackages(t *testing.T) []listedPackage {
	t.Helper()
	return slices.DeleteFunc(goList(t, "./..."), func(p listedPackage) bool {
		return p.Name == "main" || len(p.GoFiles) == 0 || strings.Contains(p.ImportPath, "/internal/")
	})
}

func TestPublicPackagesAreDocumented(t *testing.T) {
	for _, p := range publicPackages(t) {
		positions, files := token.NewFileSet(), []*ast.File(nil)
		for _, name := range slices.Concat(p.GoFiles, p.TestGoFiles, p.XTestGoFiles) {
			file, err := parser.ParseFile(positions, filepath.Join(p.Dir, name), nil, parser.ParseComments)
			require.NoError(t, err)
			files = append(files, file)
		}
		assert.NotEmpty(t, doc.Examples(files...), "%s has no Example function", p.ImportPath)

		shown, err := doc.NewFromFiles(positions, files, p.ImportPath)
		require.NoError(t, err)
		assert.True(t, strings.HasPrefix(shown.Doc, "Package "+p.Name+" "), "%s has no overview", p.ImportPath)
		assert.Empty(t, undocumented(shown), "%s has names without a comment", p.ImportPath)
	}
}

// opMethods are the same for hundreds of ops, and documented once, as interfaces of package ir.
var opMethods = []string{"Infer", "Eval", "Verify", "Workspace"}

func undocumented(p *doc.Package) (names []string) {
	funcs, values := p.Funcs, slices.Concat(p.Consts, p.Vars)
	for _, t := range p.Types {
		if t.Doc == "" {
			names = append(names, t.Name)
		}
		funcs, values = slices.Concat(funcs, t.Funcs, t.Methods), slices.Concat(values, t.Consts, t.Vars)
	}
	for _, f := range funcs {
		if f.Doc == "" && !slices.Contains(opMethods, f.Name) {
			names = append(names, strings.TrimSpace(f.Recv+" "+f.Name))
		}
	}
	for _, group := range values {
		for _, spec := range group.Decl.Specs {
			if v := spec.(*ast.ValueSpec); group.Doc == "" && v.Doc == nil && v.Comment == nil && v.Names[0].IsExported() {
				names = append(names, v.Names[0].Name)
			}
		}
	}
	return names
}
