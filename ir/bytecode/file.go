package bytecode

import (
	"github.com/tfir/tfir/internal/hostmemory"
	"github.com/tfir/tfir/ir"
)

// The sections of a file.
const (
	stringSection = iota
	dialectSection
	entrySection
	entryOffsetSection
	opSection
	resourceSection
	resourceOffsetSection
	_ // a dialect's version, inside the dialect section
	propertySection
	sectionCount
)

// file holds the tables that ops refer to by index.
type file struct {
	version      uint64
	strings      []string
	dialects     []*namedDialect
	opNames      []opName
	attrs, types []*entry
	properties   []cursor
	resources    [][]byte

	depth     int // of the entries that are being decoded
	maxWeight int // of one entry
	budget    int // for the weights of all entries that are kept as text
}

type namedDialect struct {
	Dialect
	name string
}

type opName struct {
	dialect    *namedDialect
	name, full string
	registered bool // the producer knew the op, and so wrote its properties one by one
}

func readFile(data []byte, dialects map[string]Dialect) *ir.ModuleOp {
	const slack = 1 << 22
	f := &file{maxWeight: slack + 4*len(data), budget: min(4*slack+16*len(data), hostmemory.MaxText())}
	c := &cursor{data: data, meter: new(hostmemory.NewMeter())}
	if f.version, _ = c.header(); f.version > newestVersion {
		unknown("version %d of MLIR bytecode, which is newer than %d,", f.version, newestVersion)
	}
	var sections [sectionCount]cursor
	for c.left() > 0 {
		id, content := c.section()
		if id >= sectionCount || sections[id].data != nil {
			c.Failf("section %d is unknown or comes twice", id)
		}
		sections[id] = content
	}
	for id, section := range sections {
		if section.data == nil && (id <= opSection || id == propertySection && f.version >= properties) {
			c.Failf("section %d is missing", id)
		}
	}
	f.readStrings(&sections[stringSection])
	f.readDialects(&sections[dialectSection], dialects)
	f.readEntries(&sections[entryOffsetSection], &sections[entrySection])
	if c := &sections[propertySection]; c.left() > 0 {
		for range c.count() {
			f.properties = append(f.properties, c.part(c.Uint()))
		}
	}
	if c := &sections[resourceOffsetSection]; c.left() > 0 {
		f.readResources(c, &sections[resourceSection])
	}
	return f.readModule(sections[opSection])
}

// readStrings reads the sizes, which are in reverse order, and then the strings.
func (f *file) readStrings(c *cursor) {
	sizes := make([]uint64, c.count())
	for i := range sizes {
		sizes[len(sizes)-1-i] = c.Uint()
	}
	for _, size := range sizes {
		text := c.take(size - 1)
		check(c.meter.SpendString(len(text)))
		f.strings = append(f.strings, string(text))
		c.Byte() // a NUL
	}
}

// flaggedString reads a string that has had a flag since the given version.
func (f *file) flaggedString(c *cursor, since uint64) (string, bool) {
	if f.version < since {
		return at(c, "string", f.strings, c.Uint()), false
	}
	i, flag := c.Flagged()
	return at(c, "string", f.strings, i), flag
}

func (f *file) readDialects(c *cursor, given map[string]Dialect) {
	for range c.count() {
		name, versioned := f.flaggedString(c, dialectVersions)
		if versioned {
			c.section()
		}
		dialect, ok := given[name]
		if !ok {
			dialect = ownDialects[name]
		}
		f.dialects = append(f.dialects, &namedDialect{dialect, name})
	}
	if f.version >= optionalArgumentLocations {
		c.Uint() // the number of op names
	}
	f.readGroups(c, func(dialect *namedDialect) {
		name, registered := f.flaggedString(c, properties)
		f.spend(len(dialect.name) + len(name))
		f.opNames = append(f.opNames, opName{dialect, name, dialect.name + "." + name, registered})
	})
}

// readGroups reads the rest of c as runs of items that belong to one dialect.
func (f *file) readGroups(c *cursor, item func(*namedDialect)) {
	for c.left() > 0 {
		dialect := at(c, "dialect", f.dialects, c.Uint())
		for range c.count() {
			item(dialect)
		}
	}
}

func (f *file) readEntries(offsets, data *cursor) {
	attrs, types := offsets.count(), offsets.count()
	var all []*entry
	f.readGroups(offsets, func(dialect *namedDialect) {
		size, custom := offsets.Flagged()
		all = append(all, &entry{dialect: dialect, data: data.part(size), custom: custom, isType: len(all) >= attrs})
	})
	if len(all) != attrs+types {
		offsets.Failf("there are %d attributes and types, want %d", len(all), attrs+types)
	}
	f.attrs, f.types = all[:attrs], all[attrs:]
}

// readResources keeps the blobs of dialects. Other resources are of no use to a program.
func (f *file) readResources(offsets, data *cursor) {
	next := func() (blob []byte) {
		const blobKind = 0
		offsets.Uint() // the key
		if c := data.part(offsets.Uint()); offsets.Byte() == blobKind && c.left() > 0 {
			alignment, size := c.Uint(), c.Uint()
			c.align(alignment)
			blob = c.take(size)
		}
		return blob
	}
	for range offsets.count() {
		offsets.Uint() // the owner
		for range offsets.count() {
			next()
		}
	}
	f.readGroups(offsets, func(*namedDialect) { f.resources = append(f.resources, next()) })
}

// spend accounts for n bytes that are about to be made from fewer in the file.
func (f *file) spend(n int) {
	if f.budget -= n; f.budget < 0 {
		refuse("its contents expand to many times its size, or past the limit of memory")
	}
}
