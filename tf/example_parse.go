package tf

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/example"
	"github.com/tfir/tfir/tf/internal/rows"
	"github.com/tfir/tfir/tf/internal/sparse"
)

var ofFeatures = among("strings, f32 or i64", tensor.String, tensor.F32, tensor.I64)

// wanted is what a parser is asked for, by the results that give the dtypes. Its keys
// are those of the sparse features, then of the dense, then of the ragged.
type wanted struct {
	sparse, dense, ragged, splits []*ir.Value
	shapes                        []ShapeAttr
	steps                         bool // they are feature lists
	lengths                       bool // the number of steps in each dense list is a result
}

func (w wanted) withRagged(values, splits []*ir.Value) wanted {
	w.ragged, w.splits = values, splits
	return w
}

func (w wanted) withLengths() wanted {
	w.lengths = true
	return w
}

// parsed holds a parser's results, or their types, in the groups that they come in.
type parsed[T any] struct {
	indices, values, shapes, dense, lengths, ragged []T
	splits                                          [2][]T // the outer ones first
}

func (p *parsed[T]) addSparse(parts []T) {
	p.indices, p.values, p.shapes = append(p.indices, parts[0]), append(p.values, parts[1]), append(p.shapes, parts[2])
}

func (p *parsed[T]) all() []T {
	return slices.Concat(p.indices, p.values, p.shapes, p.dense, p.lengths, p.ragged, p.splits[0], p.splits[1])
}

func expectKeys(lists ...[]*ir.Value) error {
	return ofStrings.expectAll("a key", slices.Concat(lists...), 0, 1)
}

func allStrings(tensors []*tensor.Tensor) (all []string) {
	for _, t := range tensors {
		all = append(all, tensor.Data[string](t)...)
	}
	return all
}

// isPadded reports whether a dense feature has any number of values in each record.
func isPadded(shape ShapeAttr) bool { return len(shape.Dims) > 0 && shape.Dims[0] == ir.Dynamic }

func (w wanted) check(defaults []*ir.Value) error {
	if err := cmp.Or(
		ofFeatures.expectAll("a feature", slices.Concat(w.sparse, w.dense, w.ragged)), ofIndices.expectAll("a result of row splits", w.splits),
		agree("the numbers of dense features and their shapes", len(w.dense), len(w.shapes)),
		agree("the numbers of ragged features and their splits", len(w.ragged), len(w.splits)),
		demand(w.steps || len(defaults) == len(w.dense), "there are %d defaults for %d dense features", len(defaults), len(w.dense)),
	); err != nil {
		return err
	}
	for i, shape := range w.shapes {
		known := shape.Dims
		if isPadded(shape) && !w.steps {
			known = known[1:]
		}
		if !shape.Ranked || tensor.Shape(known).Check() != nil {
			return fmt.Errorf("dense feature %d cannot have the shape %s", i, ir.AttrString(shape))
		}
		if w.steps {
			continue
		}
		t := defaults[i].Type()
		fits := t.Len() == 0 || t.Len() == ir.Dynamic || ir.Compatible(t, shape.Of(t.Elem()))
		if isPadded(shape) {
			fits = t.Len() == 1 || t.Len() == ir.Dynamic
		}
		if !fits || t.DType() != w.dense[i].Type().DType() {
			return fmt.Errorf("%v is no default for dense feature %d, of %v", t, i, shape.Of(w.dense[i].Type().Elem()))
		}
	}
	return nil
}

func (w wanted) infer(serialized *ir.Value, defaults []*ir.Value) ([]*ir.Type, error) {
	if err := cmp.Or(ofStrings.expect("serialized", serialized, 0, 1), w.check(defaults)); err != nil {
		return nil, err
	}
	outer, levels := serialized.Type(), 1
	if w.steps {
		outer, levels = withColumns(outer, ir.Dynamic), 2
	}
	var p parsed[*ir.Type]
	for _, v := range w.sparse {
		p.addSparse(sparseTypes(v.Type().Elem(), ir.Dynamic, withColumns(outer, ir.Dynamic).Rank()))
	}
	for i, v := range w.dense {
		p.dense = append(p.dense, withColumns(outer.WithElem(v.Type().Elem()), w.shapes[i].Dims...))
		if w.lengths {
			p.lengths = append(p.lengths, serialized.Type().WithDType(tensor.I64))
		}
	}
	for i, v := range w.ragged {
		p.ragged = append(p.ragged, anyLength(v))
		for level := range levels {
			p.splits[level] = append(p.splits[level], anyLength(w.splits[i]))
		}
	}
	return p.all(), nil
}

func (w wanted) count() int { return len(w.sparse) + len(w.dense) + len(w.ragged) }

func (w wanted) parse(env *ir.Env, serialized *tensor.Tensor, keys []string, defaults []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return w.collect(env, serialized, keys, example.Read, func(i int, c *example.Column) (dense *tensor.Tensor, _ []int64, err error) {
		if shape := w.shapes[i]; isPadded(shape) {
			dense, err = c.Padded(env, shape.Dims[1:], rows.Reshape(defaults[i]))
		} else {
			dense, err = c.Fixed(env, shape.Dims, defaults[i])
		}
		return dense, nil, err
	})
}

// collect reads the records, and gives each column the form that is wanted of it.
func (w wanted) collect(env *ir.Env,
	serialized *tensor.Tensor, keys []string,
	read func([]string, []example.Feature) ([]example.Column, error),
	densify func(int, *example.Column) (dense *tensor.Tensor, lengths []int64, err error),
) ([]*tensor.Tensor, error) {
	if len(keys) != w.count() {
		return nil, fmt.Errorf("there are %d keys for %d features", len(keys), w.count())
	}
	if err := reserveColumns(env, serialized, keys); err != nil {
		return nil, err
	}
	features := make([]example.Feature, len(keys))
	for i, v := range slices.Concat(w.sparse, w.dense, w.ragged) {
		features[i] = example.Feature{Name: keys[i], DType: v.Type().DType()}
	}
	columns, err := read(tensor.Data[string](serialized), features)
	if err != nil {
		return nil, err
	}
	var p parsed[*tensor.Tensor]
	batched := serialized.Rank() > 0
	for i := range w.sparse {
		t := columns[i].Ragged().Sparse()
		if !batched {
			t = sparse.OnlyRow(t)
		}
		p.addSparse(t.Parts())
	}
	columns = columns[len(w.sparse):]
	for i := range w.dense {
		dense, lengths, err := densify(i, &columns[i])
		if err != nil {
			return nil, err
		}
		if !batched {
			dense = rows.Reshape(dense, dense.Shape()[1:]...)
		}
		if p.dense = append(p.dense, dense); w.lengths {
			p.lengths = append(p.lengths, tensor.Of(lengths, serialized.Shape()...))
		}
	}
	for i := range w.ragged {
		ragged := columns[len(w.dense)+i].Ragged()
		p.ragged = append(p.ragged, ragged.Values)
		for level, splits := range ragged.Splits {
			p.splits[level] = append(p.splits[level], rows.Ints(w.splits[i].Type().DType(), splits))
		}
	}
	return p.all(), nil
}

// reserveColumns sets aside what reading the records may take. A byte can be an integer with
// its indices, as often as its feature is asked for.
func reserveColumns(env *ir.Env, serialized *tensor.Tensor, keys []string) error {
	const perByte, perCell, worthSorting = 32, 48, 1 << 20
	text, repeats := serialized.Size(), 1
	if text*int64(len(keys)) > worthSorting {
		repeats += len(keys) - len(slices.Compact(slices.Sorted(slices.Values(keys))))
	}
	return env.Reserve(bytesFor(perByte, text, int64(repeats)) + bytesFor(perCell, int64(serialized.Len()), int64(len(keys))))
}

// wantedSequences is what a parser of tf.SequenceExample is asked for.
type wantedSequences struct{ context, lists wanted }

func (w wantedSequences) infer(serialized *ir.Value, defaults []*ir.Value) ([]*ir.Type, error) {
	context, errContext := w.context.infer(serialized, defaults)
	lists, errLists := w.lists.infer(serialized, nil)
	return infers(append(context, lists...), errContext, errLists)
}

// mayBeMissing reports whether a record may lack dense list i, which has the given key.
type mayBeMissing func(i int, key string) bool

func namedIn(keys []string) mayBeMissing {
	return func(_ int, key string) bool { return slices.Contains(keys, key) }
}

func (w wantedSequences) parse(env *ir.Env, serialized *tensor.Tensor, keys []string, defaults []*tensor.Tensor, optional mayBeMissing) ([]*tensor.Tensor, error) {
	n := min(w.context.count(), len(keys))
	context, err := w.context.parse(env, serialized, keys[:n], defaults)
	if err != nil {
		return nil, err
	}
	lists, err := w.lists.collect(env, serialized, keys[n:], example.ReadSequences, func(i int, c *example.Column) (*tensor.Tensor, []int64, error) {
		return c.Sequence(env, w.lists.shapes[i].Dims, !optional(i, c.Name))
	})
	return append(context, lists...), err
}
