package example

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	"golang.org/x/exp/slices"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/rows"
	"github.com/tfir/tfir/tf/internal/sparse"
	"github.com/tfir/tfir/tf/internal/text"
)

// Feature names what to read. Its dtype is string, f32 or i64.
type Feature struct {
	Name  string
	DType tensor.DType
}

// Column holds one feature of all the records.
type Column struct {
	Feature
	strings []string
	floats  []float32
	ints    []int64

	splits  []int64 // of the values, by record or, in a sequence, by step
	steps   []int64 // in a sequence, the splits of the steps by record
	missing []int64 // the records that lack the feature
	slot    int
}

// Read returns a column for each of the features of tf.Example records, or of the
// context of tf.SequenceExample records.
func Read(records []string, features []Feature) ([]Column, error) {
	return read(records, features, featuresField, (*Column).appendFeature)
}

// ReadSequences returns a column for each of the feature lists of tf.SequenceExample records.
func ReadSequences(records []string, features []Feature) ([]Column, error) {
	return read(records, features, featureListsField, (*Column).appendSteps)
}

// rememberedNames bounds [finder.seen].
const rememberedNames = 256

// sampledRecords is how many records tell how much room the others need.
const sampledRecords = 32

func read(records []string, features []Feature, field protowire.Number, add func(*Column, entry) (bool, error)) ([]Column, error) {
	f := finder{field: field, slots: make(map[string]int, len(features)), entries: make([]entry, 0, len(features))}
	if len(records) > 1 {
		f.seen = make([]sighting, 0, rememberedNames)
	}
	columns, n := make([]Column, len(features)), len(records)+1
	splits := make([]int64, n*len(features))
	for i, feature := range features {
		c := &columns[i]
		c.Feature, c.slot, c.splits = feature, f.add(feature.Name), splits[i*n:][:1:n]
		if field == featureListsField {
			c.steps = make([]int64, 1, n)
		}
		c.reserve(len(records))
	}
	mostEach := text.TotalLength(records) / max(len(columns), 1)
	for r, record := range records {
		if err := f.scan(record); err != nil {
			return nil, fmt.Errorf("example %d: %w", r, err)
		}
		for i := range columns {
			c := &columns[i]
			if r == sampledRecords && c.len() > r { // growing in small steps would copy the values many times
				c.reserve(min(c.len()*(len(records)/r+1)*9/8, mostEach))
			}
			if present, err := add(c, f.entries[c.slot]); err != nil {
				return nil, c.fault(r, err)
			} else if !present {
				c.missing = append(c.missing, int64(r))
			}
		}
	}
	return columns, nil
}

func (c *Column) fault(record int, err error) error {
	return fmt.Errorf("example %d: feature %q: %w", record, c.Name, err)
}

func (c *Column) len() int { return len(c.strings) + len(c.floats) + len(c.ints) }

func (c *Column) reserve(n int) {
	switch c.DType {
	case tensor.String:
		c.strings = slices.Grow(c.strings, n)
	case tensor.F32:
		c.floats = slices.Grow(c.floats, n)
	default:
		c.ints = slices.Grow(c.ints, n)
	}
}

func (c *Column) values() *tensor.Tensor {
	switch c.DType {
	case tensor.String:
		return tensor.Vector(c.strings...)
	case tensor.F32:
		return tensor.Vector(c.floats...)
	}
	return tensor.Vector(c.ints...)
}

// listTypes holds the dtype of each of the lists that a Feature may be, by field number.
var listTypes = [...]tensor.DType{1: tensor.String, 2: tensor.F32, 3: tensor.I64}

// appendFeature adds a row. A Feature that is no list at all counts as absent.
func (c *Column) appendFeature(e entry) (present bool, err error) {
	lists := fields{rest: e.message}
	for lists.next() {
		if lists.kind != protowire.BytesType || int(lists.number) >= len(listTypes) {
			continue
		}
		if dtype := listTypes[lists.number]; dtype != c.DType {
			return false, fmt.Errorf("it holds %v, want %v", dtype, c.DType)
		}
		if present = true; !c.appendList(lists.value) {
			return false, errMalformed
		}
	}
	c.splits = append(c.splits, int64(c.len()))
	return present, lists.err()
}

// appendList adds the values of a list, packed or not, and reports whether it is well formed.
func (c *Column) appendList(message string) bool {
	list := fields{rest: message}
	for list.next() {
		data, packed := text.Bytes(list.value), list.kind == protowire.BytesType
		switch {
		case list.number != 1:
		case c.DType == tensor.String && packed:
			c.strings = append(c.strings, list.value)
		case c.DType == tensor.F32 && (packed && len(data)%4 == 0 || list.kind == protowire.Fixed32Type):
			for ; len(data) > 0; data = data[4:] {
				c.floats = append(c.floats, math.Float32frombits(binary.LittleEndian.Uint32(data)))
			}
		case c.DType == tensor.I64 && (packed || list.kind == protowire.VarintType):
			for len(data) > 0 {
				v, n := protowire.ConsumeVarint(data)
				if n < 0 {
					return false
				}
				c.ints, data = append(c.ints, int64(v)), data[n:]
			}
		default:
			return false
		}
	}
	return !list.failed
}

// appendSteps adds a row for each Feature of a FeatureList.
func (c *Column) appendSteps(e entry) (present bool, err error) {
	steps := fields{rest: e.message}
	for steps.nextOf(1) {
		if _, err := c.appendFeature(entry{message: steps.value}); err != nil {
			return false, err
		}
	}
	c.steps = append(c.steps, int64(len(c.splits)-1))
	return e.found, steps.err()
}

// Ragged returns the values by record or, of a sequence, by record and step.
func (c *Column) Ragged() sparse.Ragged {
	if c.steps != nil {
		return sparse.Ragged{Splits: [][]int64{c.steps, c.splits}, Values: c.values()}
	}
	return sparse.Ragged{Splits: [][]int64{c.splits}, Values: c.values()}
}

var errRequired = errors.New("it is required, but is missing")

// Fixed returns a tensor that has one value of the given dimensions for each record. Where
// the feature is absent, that is fallback, unless this is empty.
func (c *Column) Fixed(m rows.Memory, dims []int, fallback *tensor.Tensor) (*tensor.Tensor, error) {
	records, size, missing := len(c.splits)-1, tensor.Shape(dims).Len(), c.missing
	var present []int64
	for r := range records {
		switch n := int(c.splits[r+1] - c.splits[r]); {
		case len(missing) > 0 && missing[0] == int64(r):
			if missing = missing[1:]; fallback.Len() == 0 {
				return nil, c.fault(r, errRequired)
			}
		case n != size:
			return nil, c.fault(r, fmt.Errorf("it has %d values, want the shape %v", n, dims))
		case len(c.missing) > 0:
			present = append(present, int64(r))
		}
	}
	all := append([]int{records}, dims...)
	if len(c.missing) == 0 {
		return c.values().Reshape(all...)
	}
	out, err := rows.Filled(m, fallback, all...)
	if err == nil {
		rows.Copy(out, present, c.values(), nil, size)
	}
	return out, err
}

// Padded returns a tensor that has any number of values of the given dimensions for
// each record, and then the scalar fill, as far as the longest needs.
func (c *Column) Padded(m rows.Memory, dims []int, fill *tensor.Tensor) (*tensor.Tensor, error) {
	records, size := len(c.splits)-1, tensor.Shape(dims).Len()
	for r := range records {
		if n := int(c.splits[r+1] - c.splits[r]); n > 0 && (size == 0 || n%size != 0) {
			return nil, c.fault(r, fmt.Errorf("it has %d values, which are no whole number of the shape %v", n, dims))
		}
	}
	ragged := c.Ragged()
	bounds := ragged.Bounds()
	out, err := ragged.Dense(m, bounds, fill)
	if err != nil {
		return nil, err
	}
	return out.Reshape(append([]int{records, bounds[1] / max(size, 1)}, dims...)...)
}

// Sequence returns, for a feature list, a tensor with a value of the given dimensions for
// each record and step, padded with zeros, and the number of steps in each record.
func (c *Column) Sequence(m rows.Memory, dims []int, required bool) (dense *tensor.Tensor, lengths []int64, err error) {
	if required && len(c.missing) > 0 {
		return nil, nil, c.fault(int(c.missing[0]), errRequired)
	}
	lengths = make([]int64, len(c.steps)-1)
	for r := range lengths {
		lengths[r] = c.steps[r+1] - c.steps[r]
		for step := c.steps[r]; step < c.steps[r+1]; step++ {
			if n := int(c.splits[step+1] - c.splits[step]); n != tensor.Shape(dims).Len() {
				return nil, nil, c.fault(r, fmt.Errorf("step %d has %d values, want the shape %v", step-c.steps[r], n, dims))
			}
		}
	}
	values, err := c.values().Reshape(append([]int{len(c.splits) - 1}, dims...)...)
	if err != nil {
		return nil, nil, err
	}
	ragged := sparse.Ragged{Splits: [][]int64{c.steps}, Values: values}
	dense, err = ragged.Dense(m, ragged.Bounds(), tensor.Zeros(c.DType))
	return dense, lengths, err
}
