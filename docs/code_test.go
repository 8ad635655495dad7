package docs_test

import (
	"fmt"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	_ "github.com/tfir/tfir" // so that most of the build is done, once, before the test starts
)

// otherImports are the packages, beside tfir's, that a snippet may use.
var otherImports = []string{
	"context", "errors", "flag", "fmt", "io", "log", "os", "testing", "time",
	"gonum.org/v1/gonum/floats", "google.golang.org/protobuf/proto",
}

// compiler checks snippets against one build of the packages that they may use. A snippet
// needs no imports, may leave variables unused, and may use those of testdata/context.go.
type compiler struct {
	positions *token.FileSet
	importer  types.Importer
	paths     map[string]string // of the packages, by name
	context   *ast.File
}

func newCompiler(t *testing.T) *compiler {
	t.Helper()
	c := &compiler{positions: token.NewFileSet(), paths: map[string]string{}}
	args, builds := append([]string{"-export"}, otherImports...), map[string]string{}
	for _, p := range publicPackages(t) {
		args = append(args, p.ImportPath)
	}
	for _, p := range goList(t, args...) {
		builds[p.ImportPath] = p.Export
		// Of two packages with one name, such as tensor and dialect/tensor, the outer is meant.
		if other, taken := c.paths[p.Name]; !taken || len(p.ImportPath) < len(other) {
			c.paths[p.Name] = p.ImportPath
		}
	}
	c.importer = importer.ForCompiler(c.positions, "gc", func(path string) (io.ReadCloser, error) { return os.Open(builds[path]) })
	var err error
	c.context, err = parser.ParseFile(c.positions, "testdata/context.go", nil, 0)
	require.NoError(t, err)
	return c
}

var (
	goBlock     = regexp.MustCompile("(?ms)^```go\n(.*?)^```")
	elision     = regexp.MustCompile(`(?m)^\t*\.\.\.$`)
	declaration = regexp.MustCompile(`(?m)^(func|type) `)
	unused      = regexp.MustCompile(`and not used`)
)

// compile returns the faults of declarations, or else statements, that start at a line of a page.
func (c *compiler) compile(page string, line int, snippet string) (faults []error) {
	source := fmt.Sprintf("\n//line %s:%d\n%s", page, line, elision.ReplaceAllString(snippet, ""))
	if !declaration.MatchString(snippet) {
		source = "func _() error {" + source + "\nreturn nil }"
	}
	header := "package snippet\n"
	for _, path := range c.paths {
		header += fmt.Sprintf("import %q\n", path)
	}
	file, err := parser.ParseFile(c.positions, "snippet.go", header+source, 0)
	if err != nil {
		return []error{err}
	}
	config := types.Config{Importer: c.importer, Error: func(err error) {
		if !unused.MatchString(err.Error()) {
			faults = append(faults, err)
		}
	}}
	_, _ = config.Check("snippet", c.positions, []*ast.File{c.context, file}, nil) // Error has seen all that it returns
	return faults
}

// mention is a name such as `rewrite.Apply` or `ir.Dialect.Constant` at the start of inline code.
var mention = regexp.MustCompile("`\\*?([a-z]+)\\.([A-Z]\\w*)(?:\\.([A-Z]\\w*))?")

func (c *compiler) exists(t *testing.T, path, name, member string) bool {
	t.Helper()
	p, err := c.importer.Import(path)
	require.NoError(t, err)
	object := p.Scope().Lookup(name)
	if object != nil && member != "" {
		object, _, _ = types.LookupFieldOrMethod(object.Type(), true, p, member)
	}
	return object != nil
}

func TestCodeInPages(t *testing.T) {
	c := newCompiler(t)
	t.Run("compiles", func(t *testing.T) {
		for page, text := range pages(t) {
			for _, at := range goBlock.FindAllStringSubmatchIndex(text, -1) {
				assert.Empty(t, c.compile(page, 1+strings.Count(text[:at[2]], "\n"), text[at[2]:at[3]]))
			}
		}
	})
	t.Run("is refused if wrong", func(t *testing.T) {
		faults := c.compile("page.md", 7, "...\nmodel, err := tfir.Load(1)\n")
		require.Len(t, faults, 1)
		assert.ErrorContains(t, faults[0], "page.md:8")
	})
	t.Run("mentions names that exist", func(t *testing.T) {
		for page, text := range pages(t) {
			for _, m := range mention.FindAllStringSubmatch(text, -1) {
				// Such as tf.Const is the name of an op, and not of Go's.
				if path, known := c.paths[m[1]]; known && m[1] != "tf" {
					assert.True(t, c.exists(t, path, m[2], m[3]), "%s mentions %s`", page, m[0])
				}
			}
		}
	})
}
