package bytecode

import (
	"math"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

const (
	// maxNesting limits regions, and attributes and types. A location nests once for
	// each frame of the stack that made its op.
	maxNesting = 1000
	maxRank    = 254
)

// entry is an attribute or a type, which is decoded when it is first needed.
type entry struct {
	dialect        *namedDialect
	data           cursor
	custom, isType bool
	value          ir.Attribute
	extent
}

// extent measures an entry as if none of its parts were shared.
type extent struct{ weight, height int }

// Decoder reads one attribute or type. If the data does not fit, its methods do not
// return, and [Read] fails.
type Decoder struct {
	cursor
	extent
	file *file
	// keptAsText says that the parts are copied into the value, and not shared.
	keptAsText bool
}

func (f *file) decode(e *entry) {
	d := &Decoder{cursor: e.data, extent: extent{weight: e.data.left()}, file: f, keptAsText: e.isType}
	if f.depth++; f.depth > maxNesting {
		refuse("attributes and types contain themselves, or nest more than %d deep", maxNesting)
	}
	if e.custom {
		e.value = d.custom(e)
	} else {
		e.value = d.text(e)
	}
	if d.left() > 0 {
		d.Failf("%d bytes of an attribute or type of %s are left over", d.left(), e.dialect.name)
	}
	f.depth--
	e.extent = d.extent
}

func (d *Decoder) custom(e *entry) ir.Attribute {
	code := d.Uint()
	if e.isType {
		if read := e.dialect.Type; read != nil {
			if t := read(d, code); t != nil {
				return t
			}
		}
		unknown("type %d of dialect %q", code, e.dialect.name)
	}
	if read := e.dialect.Attr; read != nil {
		if attr := read(d, code); attr != nil {
			return attr
		}
	}
	unknown("attribute %d of dialect %q", code, e.dialect.name)
	return nil
}

func (d *Decoder) text(e *entry) (value ir.Attribute) {
	var err error
	if e.isType {
		value, err = ir.ParseType(d.terminated())
	} else {
		value, err = ir.ParseAttr(d.terminated())
	}
	d.Check(err)
	return value
}

// Check is [Decoder.Failf] with err, unless that is nil.
func (d *Decoder) Check(err error) {
	if err != nil {
		d.Failf("%v", err)
	}
}

// KeepAsText says that the attribute will hold a copy of the text of each part that
// is read from now on, so that they count against the file's limit.
func (d *Decoder) KeepAsText() { d.keptAsText = true }

func (d *Decoder) include(part extent) {
	d.weight, d.height = d.weight+part.weight, max(d.height, part.height+1)
	if d.weight > d.file.maxWeight || d.height > maxNesting {
		refuse("an attribute or type expands to many times the file's size, or nests more than %d deep", maxNesting)
	}
	if d.keptAsText {
		d.file.spend(part.weight)
	}
}

func (d *Decoder) resolve(noun string, table []*entry, i uint64) ir.Attribute {
	e := at(&d.cursor, noun, table, i)
	if e.value == nil {
		d.file.decode(e)
	}
	d.include(e.extent)
	return e.value
}

// Attr reads an attribute.
func (d *Decoder) Attr() ir.Attribute { return d.attrAt(d.Uint()) }

// OptionalAttr reads an attribute that may be nil.
func (d *Decoder) OptionalAttr() ir.Attribute {
	if i, present := d.Flagged(); present {
		return d.attrAt(i)
	}
	return nil
}

func (d *Decoder) attrAt(i uint64) ir.Attribute {
	attr := d.resolve("attribute", d.file.attrs, i)
	if l, ok := attr.(location); ok {
		return ir.OpaqueAttr(l.AppendAttr(nil))
	}
	return attr
}

// AttrOf reads an attribute that must be a T.
func AttrOf[T ir.Attribute](d *Decoder) T {
	found := d.resolve("attribute", d.file.attrs, d.Uint())
	attr, ok := found.(T)
	if !ok {
		d.Failf("an attribute is a %T, want %T", found, attr)
	}
	return attr
}

// Type reads a type.
func (d *Decoder) Type() *ir.Type { return d.typeAt(d.Uint()) }

func (d *Decoder) typeAt(i uint64) *ir.Type { return d.resolve("type", d.file.types, i).(*ir.Type) }

// Text reads a string.
func (d *Decoder) Text() string {
	s := at(&d.cursor, "string", d.file.strings, d.Uint())
	d.include(extent{weight: len(s)})
	return s
}

// List reads a count and that many items.
func List[T any](d *Decoder, item func() T) []T {
	items := make([]T, d.count())
	for i := range items {
		items[i] = item()
	}
	return items
}

// Ints reads a list of signed numbers.
func (d *Decoder) Ints() []int { return List(d, func() int { return int(d.Int()) }) }

// Dims reads a list of sizes, which may be [ir.Dynamic].
func (d *Decoder) Dims() []int {
	dims := List(d, func() int {
		size := d.Int()
		if size == math.MinInt64 {
			return ir.Dynamic
		}
		if size < 0 || size > math.MaxInt {
			d.Failf("a dimension has size %d", size)
		}
		return int(size)
	})
	if len(dims) > maxRank {
		refuse("rank %d is past the limit of %d", len(dims), maxRank)
	}
	return dims
}

// Float reads a number of the given float type.
func (d *Decoder) Float(dtype tensor.DType) float64 {
	if !dtype.IsFloat() {
		d.Failf("a float has type %v", dtype)
	}
	return dtype.FloatFromBits(d.bits(dtype))
}

func (d *Decoder) bits(dtype tensor.DType) uint64 {
	mask := ^uint64(0) >> (64 - dtype.Bits())
	if dtype.Bits() <= 8 {
		return uint64(d.Byte()) & mask
	}
	return uint64(d.Int()) & mask
}
