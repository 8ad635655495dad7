package resource

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/rows"
)

// Layout is what a table holds. A key or value that is a scalar has no dimensions.
type Layout struct {
	Key, Value           tensor.DType
	KeyShape, ValueShape tensor.Shape
	// Mutable tables begin empty. Others are filled once, before they are used.
	Mutable bool
}

// Table maps keys of integers or strings to values.
type Table struct {
	Layout
	account  *Account
	reserved []*tensor.Tensor

	mu     sync.RWMutex
	filled bool
	entries
}

// NewTable returns an empty table. The reserved keys are those with which TensorFlow's
// dense tables mark unused buckets: [Table.Import] skips them, and others refuse them.
// The account may be nil.
func NewTable(account *Account, layout Layout, reserved ...*tensor.Tensor) (*Table, error) {
	if layout.Key != tensor.String && !layout.Key.IsSigned() || layout.KeyShape.Len() == 0 {
		return nil, fmt.Errorf("a table cannot have keys of type %v%v", layout.Key, layout.KeyShape)
	}
	if layout.Value != tensor.String && !layout.Value.IsPlain() || layout.ValueShape.Check() != nil {
		return nil, fmt.Errorf("a table cannot have values of type %v%v", layout.Value, layout.ValueShape)
	}
	t := &Table{Layout: layout, account: account, filled: layout.Mutable}
	for _, key := range reserved {
		if key.DType() != t.Key || !key.Shape().Equal(t.KeyShape) {
			return nil, fmt.Errorf("a reserved key is %v%v, want %v%v", key.DType(), key.Shape(), t.Key, t.KeyShape)
		}
		t.reserved = append(t.reserved, key.Clone())
	}
	t.entries = t.newEntries()
	return t, nil
}

func (t *Table) newEntries() entries {
	e := entries{
		keys:   matrix{tensor.Zeros(t.Key, 0), t.KeyShape.Len()},
		values: matrix{tensor.Zeros(t.Value, 0), t.ValueShape.Len()},
	}
	switch {
	case e.keys.width > 1:
		e.index = newIndex(func(keys *tensor.Tensor) []string { return joinKeys(keys, e.keys.width) })
	case t.Key == tensor.String:
		e.index = newIndex(tensor.Data[string])
	default:
		e.index = newIndex(kernel.Indices)
	}
	return e
}

// batchOf returns the dimensions along which keys lists keys of the table.
func (t *Table) batchOf(keys *tensor.Tensor) (tensor.Shape, error) {
	n := keys.Rank() - len(t.KeyShape)
	if keys.DType() != t.Key || n < 0 || !keys.Shape()[n:].Equal(t.KeyShape) {
		return nil, fmt.Errorf("the keys are %v%v, but each key of the table is %v%v", keys.DType(), keys.Shape(), t.Key, t.KeyShape)
	}
	if len(t.reserved) > 0 && len(t.unreserved(keys)) < keys.Shape()[:n].Len() {
		return nil, errors.New("the table's empty key and deleted key cannot be used")
	}
	return keys.Shape()[:n], nil
}

// unreserved returns the rows of keys that are not reserved.
func (t *Table) unreserved(keys *tensor.Tensor) (kept []int64) {
	marks := t.newEntries().index
	for _, key := range t.reserved {
		marks.place(key, func() int64 { return 0 })
	}
	for i, row := range marks.find(keys) {
		if row < 0 {
			kept = append(kept, int64(i))
		}
	}
	return kept
}

func (t *Table) readLock(env Env) error { return acquire(env, t.mu.TryRLock, t.mu.RLock) }

// lock is for a change.
func (t *Table) lock(env Env) error {
	err := acquire(env, t.mu.TryLock, t.mu.Lock)
	if err != nil {
		return err
	}
	if err = checkTurn(env); err != nil {
		t.mu.Unlock()
	}
	return err
}

// Size returns the number of entries.
func (t *Table) Size(env Env) (int, error) {
	if err := t.readLock(env); err != nil {
		return 0, err
	}
	defer t.mu.RUnlock()
	return t.index.len(), nil
}

// Find returns each key's value. For one that is absent it gives the default, which is
// one value or one for each key.
func (t *Table) Find(env Env, keys, defaults *tensor.Tensor) (*tensor.Tensor, error) {
	if err := t.readLock(env); err != nil {
		return nil, err
	}
	defer t.mu.RUnlock()
	if !t.filled {
		return nil, errors.New("the table is not initialized")
	}
	batch, err := t.batchOf(keys)
	if err != nil {
		return nil, err
	}
	shape := slices.Concat(batch, t.ValueShape)
	if defaults.DType() != t.Value || !defaults.Shape().Equal(shape) && !defaults.Shape().Equal(t.ValueShape) {
		return nil, fmt.Errorf("the default is %v%v, want %v%v or %[3]v%[5]v", defaults.DType(), defaults.Shape(), t.Value, t.ValueShape, shape)
	}
	out, err := rows.Filled(env, defaults, shape...)
	if err == nil {
		rows.Copy(out, nil, t.values.Tensor, t.index.find(keys), t.values.width)
	}
	return out, err
}

var errImmutable = errors.New("the table is not a mutable one")

// Insert gives the keys new values. Of equal keys, the last counts.
func (t *Table) Insert(env Env, keys, values *tensor.Tensor) error {
	if err := t.lock(env); err != nil {
		return err
	}
	defer t.mu.Unlock()
	batch, err := t.batchOf(keys)
	switch want := slices.Concat(batch, t.ValueShape); {
	case err != nil:
		return err
	case !t.Mutable:
		return errImmutable
	case values.DType() != t.Value || !values.Shape().Equal(want):
		return fmt.Errorf("the values are %v%v, want %v%v", values.DType(), values.Shape(), t.Value, want)
	}
	before := t.size()
	err = t.insert(env, keys, values)
	t.account.Add(t.size() - before)
	return err
}

// Remove drops the entries of those keys that have one.
func (t *Table) Remove(env Env, keys *tensor.Tensor) error {
	if err := t.lock(env); err != nil {
		return err
	}
	defer t.mu.Unlock()
	if _, err := t.batchOf(keys); err != nil {
		return err
	}
	if !t.Mutable {
		return errImmutable
	}
	t.remove(keys)
	return nil
}

// Import replaces all entries. A table that is not mutable takes only one value for a
// key and, once it is filled, only the same entries again.
func (t *Table) Import(env Env, keys, values *tensor.Tensor) error {
	if err := t.lock(env); err != nil {
		return err
	}
	defer t.mu.Unlock()
	fresh := t.newEntries()
	n := keys.Len() / fresh.keys.width
	if keys.DType() != t.Key || values.DType() != t.Value || keys.Len() != n*fresh.keys.width || values.Len() != n*fresh.values.width {
		return fmt.Errorf("keys %v%v and values %v%v do not fit a table from %v%v to %v%v",
			keys.DType(), keys.Shape(), values.DType(), values.Shape(), t.Key, t.KeyShape, t.Value, t.ValueShape)
	}
	if len(t.reserved) > 0 {
		kept := t.unreserved(keys)
		keys = matrix{keys, fresh.keys.width}.take(kept, len(kept), fresh.keys.width)
		values = matrix{values, fresh.values.width}.take(kept, len(kept), fresh.values.width)
	}
	if err := fresh.insert(env, keys, values); err != nil {
		return err
	}
	switch {
	case t.Mutable:
	case fresh.index.len() < n && !fresh.holds(keys, values):
		return errors.New("a key occurs twice, with different values")
	case t.filled && (t.index.len() != fresh.index.len() || !t.holds(keys, values)):
		return errors.New("the table is already initialized, with other entries")
	}
	t.account.Add(fresh.size() - t.size())
	t.entries, t.filled = fresh, true
	return nil
}

// Export returns all entries, in the order of their insertion unless some were removed.
func (t *Table) Export(env Env) (keys, values *tensor.Tensor, _ error) {
	if err := t.readLock(env); err != nil {
		return nil, nil, err
	}
	defer t.mu.RUnlock()
	if err := env.Reserve(int64(t.end()) * t.rowSize()); err != nil {
		return nil, nil, err
	}
	places := t.used()
	count := tensor.Shape{len(places)}
	return t.keys.take(places, slices.Concat(count, t.KeyShape)...), t.values.take(places, slices.Concat(count, t.ValueShape)...), nil
}
