// Package codegentest helps to test encoders.
package codegentest

import (
	"go/ast"
	"go/parser"
	"go/token"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/exp/slices"
)

// AssertNamed checks that a test's file names every instruction that a source file declares,
// so that none is added without its test. Instructions are the constants, variables and
// functions whose declarations have one of the given types in them.
func AssertNamed(t *testing.T, testFile, sourceFile string, types ...string) {
	t.Helper()
	named := identifiers(parse(t, testFile))
	check := func(name *ast.Ident, declaration ast.Node) {
		if slices.ContainsFunc(identifiers(declaration), func(s string) bool { return slices.Contains(types, s) }) {
			assert.True(t, slices.Contains(named, name.Name), "%s does not check %s", testFile, name.Name)
		}
	}
	ast.Inspect(parse(t, sourceFile), func(n ast.Node) bool {
		switch n := n.(type) {
		case *ast.ValueSpec:
			check(n.Names[0], n)
			return false
		case *ast.FuncDecl:
			if n.Recv == nil && n.Type.Results != nil {
				check(n.Name, n.Type.Results)
			}
			return false
		}
		return true
	})
}

func parse(t *testing.T, name string) *ast.File {
	file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
	require.NoError(t, err)
	return file
}

func identifiers(root ast.Node) (names []string) {
	for n := range ast.Preorder(root) {
		if name, ok := n.(*ast.Ident); ok {
			names = append(names, name.Name)
		}
	}
	return names
}
