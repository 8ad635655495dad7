package tf

import (
	"errors"
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/resource"
)

// Table is the form of the ops that yield a handle to a lookup table, which they make if
// there is none of that name. The handle's subtypes are those of one key and one value.
type Table struct {
	ir.Operation
	Container          string    `ir:"container,optional"`
	SharedName         string    `ir:"shared_name,optional"`
	UseNodeNameSharing bool      `ir:"use_node_name_sharing,optional"`
	KeyDType           *ir.Type  `ir:"key_dtype"`
	ValueDType         *ir.Type  `ir:"value_dtype"`
	TableHandle        *ir.Value `ir:"result" tf:"=resource"`
}

type (
	// HashTableV2Op is a table of scalars that is filled once.
	HashTableV2Op struct{ Table }
	// MutableHashTableV2Op is a table of scalars that begins empty and can change.
	MutableHashTableV2Op struct{ Table }
)

// MutableHashTableOfTensorsV2Op is [MutableHashTableV2Op] with vectors for values.
type MutableHashTableOfTensorsV2Op struct {
	Table
	ValueShape ShapeAttr `ir:"value_shape,optional"`
}

// MutableDenseHashTableV2Op is a mutable table whose keys have the shape of EmptyKey.
// That and DeletedKey cannot be keys.
type MutableDenseHashTableV2Op struct {
	Table
	EmptyKey, DeletedKey *ir.Value
	ValueShape           ShapeAttr `ir:"value_shape,optional"`
}

// LookupTableFindV2Op yields each key's value. DefaultValue stands in for those that
// are absent, and is one value or one for each key.
type LookupTableFindV2Op struct {
	ir.Operation
	TableHandle, Keys, DefaultValue *ir.Value
	Values                          *ir.Value `ir:"result" tf:"Tout"`
}

// LookupTableSizeV2Op yields the number of a table's entries.
type LookupTableSizeV2Op struct {
	ir.Operation
	TableHandle *ir.Value
	Size        *ir.Value `ir:"result" tf:"=i64"`
}

// LookupTableExportV2Op yields all of a table's entries, in no particular order.
type LookupTableExportV2Op struct {
	ir.Operation
	TableHandle *ir.Value
	Keys        *ir.Value `ir:"result" tf:"Tkeys"`
	Values      *ir.Value `ir:"result" tf:"Tvalues"`
}

// TableUpdate is the form of the ops that put entries in a table.
type TableUpdate struct {
	ir.Operation
	writesStore
	TableHandle, Keys, Values *ir.Value
}

type (
	// LookupTableInsertV2Op gives keys of a mutable table new values.
	LookupTableInsertV2Op struct{ TableUpdate }
	// LookupTableImportV2Op replaces all of a table's entries.
	LookupTableImportV2Op struct{ TableUpdate }
	// InitializeTableV2Op fills a table that is not mutable.
	InitializeTableV2Op struct{ TableUpdate }
)

// LookupTableRemoveV2Op drops keys from a mutable table.
type LookupTableRemoveV2Op struct {
	ir.Operation
	writesStore
	TableHandle, Keys *ir.Value
}

// InitializeTableFromTextFileV2Op fills a table from the first VocabSize lines of an
// asset, or from all. KeyIndex and ValueIndex are the number of a column, -1 for the
// line's number plus Offset, or -2 for the whole line.
type InitializeTableFromTextFileV2Op struct {
	ir.Operation
	writesStore
	TableHandle, Filename *ir.Value
	KeyIndex              int    `ir:"key_index"`
	ValueIndex            int    `ir:"value_index"`
	VocabSize             int    `ir:"vocab_size" default:"-1"`
	Delimiter             string `ir:"delimiter" default:"\t"`
	Offset                int    `ir:"offset,optional"`
}

var (
	_ = ir.Define[HashTableV2Op]("tf.HashTableV2")
	_ = ir.Define[MutableHashTableV2Op]("tf.MutableHashTableV2")
	_ = ir.Define[MutableHashTableOfTensorsV2Op]("tf.MutableHashTableOfTensorsV2")
	_ = ir.Define[MutableDenseHashTableV2Op]("tf.MutableDenseHashTableV2")
	_ = ir.Define[LookupTableFindV2Op]("tf.LookupTableFindV2")
	_ = ir.Define[LookupTableSizeV2Op]("tf.LookupTableSizeV2")
	_ = ir.Define[LookupTableExportV2Op]("tf.LookupTableExportV2")
	_ = ir.Define[LookupTableInsertV2Op]("tf.LookupTableInsertV2")
	_ = ir.Define[LookupTableImportV2Op]("tf.LookupTableImportV2")
	_ = ir.Define[InitializeTableV2Op]("tf.InitializeTableV2")
	_ = ir.Define[LookupTableRemoveV2Op]("tf.LookupTableRemoveV2")
	_ = ir.Define[InitializeTableFromTextFileV2Op]("tf.InitializeTableFromTextFileV2")
)

// handleType returns the type of a handle to a table with keys of the given shape.
func (op *Table) handleType(key ShapeAttr, valueDims []int) ([]*ir.Type, error) {
	if op.KeyDType == nil || op.ValueDType == nil || op.KeyDType.IsTensor() || op.ValueDType.IsTensor() {
		return nil, errors.New("key_dtype and value_dtype must be element types")
	}
	return []*ir.Type{ir.TensorOf(Resource(key.Of(op.KeyDType), ir.TensorOf(op.ValueDType, valueDims...)))}, nil
}

func (op *Table) open(env *ir.Env, layout resource.Layout, reserved ...*tensor.Tensor) ([]*tensor.Tensor, error) {
	layout.Key, layout.Value = op.KeyDType.DType(), op.ValueDType.DType()
	return yields(SharedResource(env, op.Container, resourceName(op, op.SharedName), func() (*resource.Table, error) {
		return resource.NewTable(accountOf(env), layout, reserved...)
	}))
}

func (op *Table) Infer() ([]*ir.Type, error) { return op.handleType(ShapeAttr{Ranked: true}, nil) }

func (op *HashTableV2Op) Eval(env *ir.Env, _ []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return op.open(env, resource.Layout{})
}

func (op *MutableHashTableV2Op) Eval(env *ir.Env, _ []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return op.open(env, resource.Layout{Mutable: true})
}

func (op *MutableHashTableOfTensorsV2Op) Infer() ([]*ir.Type, error) {
	return op.handleType(ShapeAttr{Ranked: true}, op.ValueShape.Dims)
}

func (op *MutableHashTableOfTensorsV2Op) Eval(env *ir.Env, _ []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return op.open(env, resource.Layout{Mutable: true, ValueShape: op.ValueShape.Dims})
}

func (op *MutableDenseHashTableV2Op) Infer() ([]*ir.Type, error) {
	key := op.EmptyKey.Type()
	return op.handleType(ShapeAttr{key.Ranked(), key.Dims()}, op.ValueShape.Dims)
}

func (op *MutableDenseHashTableV2Op) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return op.open(env, resource.Layout{Mutable: true, KeyShape: in[0].Shape(), ValueShape: op.ValueShape.Dims}, in...)
}

// withTable is the Eval of an op whose first operand is a table.
func withTable(env *ir.Env, in []*tensor.Tensor, f func(*resource.Table) ([]*tensor.Tensor, error)) ([]*tensor.Tensor, error) {
	table, err := ResourceOf[*resource.Table](env, in[0])
	if err != nil {
		return nil, err
	}
	return f(table)
}

func (op *LookupTableFindV2Op) Infer() ([]*ir.Type, error) {
	held, keys := heldTypes(op.TableHandle, 2), op.Keys.Type()
	if held == nil || !held[0].Ranked() || !held[1].Ranked() || !keys.Ranked() {
		return []*ir.Type{ir.UnrankedOf(op.DefaultValue.Type().Elem())}, nil
	}
	batch := keys.Rank() - held[0].Rank()
	if batch < 0 {
		return nil, fmt.Errorf("the keys are a %v, but each key of the table is a %v", keys, held[0])
	}
	return []*ir.Type{held[1].WithDims(append(slices.Clone(keys.Dims()[:batch]), held[1].Dims()...)...)}, nil
}

func (*LookupTableFindV2Op) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return withTable(env, in, func(t *resource.Table) ([]*tensor.Tensor, error) { return yields(t.Find(env, in[1], in[2])) })
}

func (*LookupTableSizeV2Op) Infer() ([]*ir.Type, error) {
	return []*ir.Type{ir.Tensor(tensor.I64)}, nil
}

func (*LookupTableSizeV2Op) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return withTable(env, in, func(t *resource.Table) ([]*tensor.Tensor, error) {
		size, err := t.Size(env)
		return yields(tensor.Scalar(int64(size)), err)
	})
}

func (*LookupTableExportV2Op) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return withTable(env, in, func(t *resource.Table) ([]*tensor.Tensor, error) {
		keys, values, err := t.Export(env)
		return []*tensor.Tensor{keys, values}, err
	})
}

func (*TableUpdate) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return withTable(env, in, func(t *resource.Table) ([]*tensor.Tensor, error) {
		return nil, t.Import(env, in[1], in[2])
	})
}

func (*LookupTableInsertV2Op) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return withTable(env, in, func(t *resource.Table) ([]*tensor.Tensor, error) {
		return nil, t.Insert(env, in[1], in[2])
	})
}

func (*LookupTableRemoveV2Op) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return withTable(env, in, func(t *resource.Table) ([]*tensor.Tensor, error) { return nil, t.Remove(env, in[1]) })
}

func (op *InitializeTableFromTextFileV2Op) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	name, text, err := assetNamed(env, in[1])
	if err != nil {
		return nil, err
	}
	format := resource.TextFormat{Key: op.KeyIndex, Value: op.ValueIndex, Delimiter: op.Delimiter, Lines: op.VocabSize, Offset: op.Offset}
	return withTable(env, in, func(t *resource.Table) ([]*tensor.Tensor, error) {
		if err := t.ImportText(env, text, format); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		return nil, nil
	})
}

// Effects implements [ir.Effecter].
func (*Table) Effects() ir.Effect { return ir.Allocates }

// Effects implements [ir.Effecter].
func (*LookupTableFindV2Op) Effects() ir.Effect { return ir.Reads }

// Effects implements [ir.Effecter].
func (*LookupTableSizeV2Op) Effects() ir.Effect { return ir.Reads }

// Effects implements [ir.Effecter].
func (*LookupTableExportV2Op) Effects() ir.Effect { return ir.Reads }
