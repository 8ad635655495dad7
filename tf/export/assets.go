package export

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/internal/resource"
)

// embedder replaces the ops that read assets by constants, as a GraphDef has no files.
type embedder struct {
	assets map[string]string
	// assigned holds what variables were last given. A SavedModel keeps each asset's path in one.
	assigned map[string]*ir.Value
}

func embedAssets(ctx context.Context, roots []*ir.FuncOp, assets map[string]string) error {
	if len(assets) == 0 || !reaches(roots, readsFile) {
		return nil
	}
	e := embedder{assets, map[string]*ir.Value{}}
	for _, root := range slices.Backward(roots) { // the initializer runs first
		if err := (rewrite.Inliner{IgnoreMarks: true}).Run(ctx, root); err != nil {
			return err
		}
		for _, fn := range ir.Reachable(root) {
			for op := range ir.Walk(fn) {
				if err := e.visit(op); err != nil {
					return ir.Blame(op, err)
				}
			}
		}
	}
	return nil
}

func readsFile(op ir.Op) bool {
	switch op.(type) {
	case *tf.ReadFileOp, *tf.InitializeTableFromTextFileV2Op:
		return true
	}
	return false
}

func (e embedder) visit(op ir.Op) (err error) {
	if assign, ok := op.(*tf.AssignVariableOp); ok {
		if variable, ok := e.origin(assign.Resource).(*tf.VarHandleOp); ok {
			e.assigned[variable.Name()] = assign.Value
		}
	}
	if !readsFile(op) {
		return nil
	}
	content, err := e.asset(op.OperandAt(op.NumOperands() - 1))
	if err != nil {
		return err
	}
	b := builder.New(nil)
	b.SetBefore(op)
	b.SetLoc(op.Loc())
	if fill, ok := op.(*tf.InitializeTableFromTextFileV2Op); ok {
		err = e.importEntries(b, fill, content)
	} else {
		op.ResultAt(0).ReplaceAllUsesWith(constantOf(b, tensor.Scalar(content)))
	}
	if err = errors.Join(err, b.Err()); err == nil {
		ir.Erase(op)
	}
	return err
}

func constantOf(b *builder.Builder, t *tensor.Tensor) *ir.Value {
	return builder.Create(b, &tf.ConstOp{Value: ir.Dense(t)}).Output
}

func (e embedder) importEntries(b *builder.Builder, op *tf.InitializeTableFromTextFileV2Op, text string) error {
	table, ok := e.origin(op.TableHandle).(*tf.HashTableV2Op)
	if !ok {
		return errors.New("a GraphDef has no assets, and the table that this one fills is not known before running")
	}
	format := resource.TextFormat{Key: op.KeyIndex, Value: op.ValueIndex, Delimiter: op.Delimiter, Lines: op.VocabSize, Offset: op.Offset}
	keys, values, err := format.Entries(text, table.KeyDType.DType(), table.ValueDType.DType())
	if err != nil {
		return err
	}
	builder.Create(b, &tf.LookupTableImportV2Op{TableUpdate: tf.TableUpdate{TableHandle: op.TableHandle, Keys: constantOf(b, keys), Values: constantOf(b, values)}})
	return nil
}

// asset returns the content of the file that a value names.
func (e embedder) asset(filename *ir.Value) (string, error) {
	path, ok := e.origin(filename).(*tf.ConstOp)
	if !ok || path.Value.Type().DType() != tensor.String || path.Value.Type().Len() != 1 || !path.Value.Known() {
		return "", errors.New("a GraphDef has no assets, and which one this reads is not known before running")
	}
	name := tensor.Data[string](path.Value.Tensor())[0]
	content, ok := e.assets[name]
	if !ok {
		return "", fmt.Errorf("%q is not an asset of the model", name)
	}
	return content, nil
}

// origin returns the op whose result v is a copy of, or nil.
func (e embedder) origin(v *ir.Value) ir.Op {
	for seen := map[*ir.Value]bool{}; v != nil && !seen[v]; {
		seen[v] = true
		switch op := v.Def().(type) {
		case *tf.IdentityOp, *tf.PlaceholderWithDefaultOp:
			v = op.OperandAt(0)
		case *tf.CastOp:
			if !ir.Compatible(op.X.Type(), op.Y.Type()) {
				return op
			}
			v = op.X
		case *tf.ReadVariableOp:
			variable, ok := e.origin(op.Resource).(*tf.VarHandleOp)
			if !ok {
				return op
			}
			v = e.assigned[variable.Name()]
		default:
			return op
		}
	}
	return nil
}
