package tfir

import (
	"fmt"
	"io"
	"io/fs"
	"path"
	"strconv"
	"strings"

	_ "github.com/tfir/tfir/dialect" // the ops that MLIR files hold beside StableHLO's
	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/modelfile"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/ir/bytecode"
	"github.com/tfir/tfir/mhlo/jax"
	"github.com/tfir/tfir/mhlo/vhlo"
	"github.com/tfir/tfir/tf/load"
)

// isMLIR reports whether a file is MLIR text by its name, or by its first bytes either
// bytecode or a serialized jax.export.Exported.
func isMLIR(fsys fs.FS, name string) bool {
	if extension := strings.ToLower(path.Ext(name)); extension == ".mlir" || extension == ".mlirbc" {
		return true
	}
	if _, err := modelfile.StatPlain(fsys, name); err != nil {
		return false
	}
	file, err := fsys.Open(name)
	if err != nil {
		return false
	}
	defer file.Close() //nolint:errcheck // it was only read
	head, _ := io.ReadAll(io.LimitReader(file, jax.HeadSize))
	return bytecode.Is(head) || jax.IsExported(head)
}

func (s *Source) readMLIR(fsys fs.FS, name string) error {
	if len(s.settings.load.Fetches) > 0 {
		return fault.Errorf(ErrBadInput, "%s is MLIR, which has no nodes to fetch", name)
	}
	data, err := modelfile.Read(fsys, name)
	if err != nil {
		return err
	}
	var argNumbers []int
	switch {
	case bytecode.Is(data):
		s.module, err = vhlo.Read(data)
	case jax.IsExported(data):
		s.module, argNumbers, err = jax.ReadExported(data)
	default:
		return s.readText(name, data)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return s.addFunctions(name, argNumbers)
}

func (s *Source) readText(name string, data []byte) error {
	text, err := modelfile.Text(data)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if s.module, err = ir.Parse(name, text); err != nil {
		return err
	}
	return s.addFunctions(name, nil)
}

// addFunctions makes a signature of each public function. The arguments of @main take
// their numbers from mainArgs, if that is not nil.
func (s *Source) addFunctions(name string, mainArgs []int) error {
	specs := func(stem string, types []*ir.Type) (specs []TensorSpec) {
		for i, t := range types {
			specs = append(specs, specOf(stem+strconv.Itoa(i), t))
		}
		return specs
	}
	for fn := range s.module.Funcs() {
		if !fn.IsPublic() || fn.Body.Entry() == nil {
			continue
		}
		if fn.Name == load.InitializerName {
			s.initializer = fn.Name
			continue
		}
		signature := Signature{fn.Name, specs("arg", fn.Type.Inputs()), specs("result", fn.Type.Results())}
		if fn.Name == "main" {
			for i, number := range mainArgs {
				signature.Inputs[i].Name = "arg" + strconv.Itoa(number)
			}
		}
		s.entries = append(s.entries, entry{Signature: signature, function: fn.Name})
	}
	if len(s.entries) == 0 {
		return fmt.Errorf("%s has no public function to run", name)
	}
	return nil
}
