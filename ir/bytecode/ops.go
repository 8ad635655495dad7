package bytecode

import (
	"strings"

	"github.com/tfir/tfir/internal/hostmemory"
	"github.com/tfir/tfir/ir"
)

// The parts that an op may have.
const (
	hasAttrs = 1 << iota
	hasResults
	hasOperands
	hasSuccessors
	hasRegions
	hasUseListOrders
	hasProperties
)

// opReader reads the ops that share one numbering of values: those inside an op that
// is isolated from above.
type opReader struct {
	Decoder
	// values has room for those of each region that is being read, outermost first.
	values  []*ir.Value
	nesting int
}

// scope is a region that is being read.
type scope struct {
	blocks    []*ir.Block
	next, end int // the numbers that its values are yet to take
}

func (f *file) readModule(c cursor) *ir.ModuleOp {
	r, top := &opReader{Decoder: Decoder{cursor: c, file: f}}, ir.NewBlock()
	r.block(top, &scope{})
	module, ok := top.First().(*ir.ModuleOp)
	if !ok || top.First() != top.Last() {
		r.Failf("the top level must be one module")
	}
	ir.Detach(module)
	return module
}

func (r *opReader) region(region *ir.Region) {
	s := scope{blocks: make([]*ir.Block, r.count()), next: len(r.values)}
	if len(s.blocks) == 0 {
		return
	}
	first, n := s.next, r.count()
	r.file.spend(n + len(s.blocks))
	r.values, s.end = append(r.values, make([]*ir.Value, n)...), first+n
	for i := range s.blocks {
		s.blocks[i] = ir.NewBlock()
		region.Append(s.blocks[i])
	}
	for _, block := range s.blocks {
		r.block(block, &s)
	}
	r.values = r.values[:first]
}

func (r *opReader) define(s *scope, values []*ir.Value) {
	if len(values) > s.end-s.next {
		r.Failf("a region has more values than it declares")
	}
	s.next += copy(r.values[s.next:], values)
}

func (r *opReader) block(block *ir.Block, s *scope) {
	ops, hasArgs := r.Flagged()
	if hasArgs {
		for range r.count() {
			block.AddArg(r.argument())
		}
		r.define(s, block.Args())
		if r.file.version >= useListOrders && r.Byte() != 0 {
			r.skipUseListOrders(len(block.Args()))
		}
	}
	for range r.bounded(ops) {
		r.op(block, s)
	}
}

// argument reads an argument's type, and past its location.
func (r *opReader) argument() *ir.Type {
	i, located := r.Uint(), true
	if r.file.version >= optionalArgumentLocations {
		i, located = i>>1, i&1 != 0
	}
	if located {
		r.Uint()
	}
	r.extent = extent{}
	return r.typeAt(i)
}

func (r *opReader) skipUseListOrders(values int) {
	lists := 1
	if values > 1 {
		lists = r.count()
	}
	for range lists {
		if values > 1 {
			r.Uint() // which value
		}
		n, _ := r.Flagged()
		for range r.bounded(n) {
			r.Uint()
		}
	}
}

func (r *opReader) op(block *ir.Block, s *scope) {
	check(r.meter.Spend(hostmemory.BytesPerOp))
	r.extent = extent{} // the limit is for each op
	name, parts := at(&r.cursor, "op name", r.file.opNames, r.Uint()), r.Byte()
	state := &ir.State{Name: name.full, Loc: r.location()}
	r.weight = 0
	if parts&hasAttrs != 0 {
		state.Attrs = AttrOf[ir.DictAttr](&r.Decoder)
		r.file.spend(len(state.Attrs))
	}
	if parts&hasProperties != 0 {
		state.Properties = r.properties(name)
	}
	attrWeight := r.weight
	if parts&hasResults != 0 {
		state.ResultTypes = List(&r.Decoder, r.Type)
	}
	if parts&hasOperands != 0 {
		state.Operands = List(&r.Decoder, r.operand)
	}
	if parts&hasSuccessors != 0 {
		state.Successors = List(&r.Decoder, func() *ir.Block { return at(&r.cursor, "block", s.blocks, r.Uint()) })
	}
	if parts&hasUseListOrders != 0 {
		r.skipUseListOrders(len(state.ResultTypes))
	}
	var regions uint64
	var isolated bool
	if parts&hasRegions != 0 {
		regions, isolated = r.Flagged()
	}
	for range r.bounded(regions) {
		state.Regions = append(state.Regions, ir.NewRegion())
	}

	newOp := name.dialect.NewOp
	if newOp == nil {
		newOp = ir.NewOp
	}
	op, err := newOp(state)
	check(err)
	if _, shares := op.(ir.Constant); !shares { // other ops copy attributes into lists of their own
		check(r.meter.Spend(8 * int64(attrWeight)))
	}
	block.Append(op)
	r.define(s, op.AllResults())
	if regions > 0 {
		r.regions(state.Regions, isolated)
	}
}

func (r *opReader) operand() *ir.Value {
	v := at(&r.cursor, "value", r.values, r.Uint())
	if v == nil {
		r.Failf("a value is used before it is defined")
	}
	return v
}

func (r *opReader) properties(op opName) (dict ir.DictAttr) {
	d := &Decoder{cursor: at(&r.cursor, "set of properties", r.file.properties, r.Uint()), file: r.file}
	defer func() { r.weight += d.weight }()
	if !op.registered {
		return AttrOf[ir.DictAttr](d)
	}
	names, ok := op.dialect.Properties[op.name]
	if !ok {
		unknown("op %q", op.full)
	}
	for _, name := range names {
		read := d.Attr
		name, optional := strings.CutSuffix(name, "?")
		if optional {
			read = d.OptionalAttr
		}
		dict = dict.With(name, read())
	}
	if d.left() > 0 {
		unknown("a property of %q", op.full)
	}
	return dict
}

func (r *opReader) regions(regions []*ir.Region, isolated bool) {
	inner := &opReader{Decoder: Decoder{cursor: r.cursor, file: r.file}, values: r.values, nesting: r.nesting + 1}
	if inner.nesting > maxNesting {
		refuse("regions nest more than %d deep", maxNesting)
	}
	if isolated {
		inner.values = nil
	}
	inSection := isolated && r.file.version >= regionSections
	if inSection {
		_, inner.cursor = r.section()
	}
	for _, region := range regions {
		inner.region(region)
	}
	if !inSection {
		r.cursor = inner.cursor
	}
	if !isolated {
		r.values = inner.values // which may have grown, and need not again
	}
}
