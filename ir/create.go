package ir

import (
	"errors"
	"fmt"
	"reflect"

	"golang.org/x/exp/slices"
)

// Init finishes an op that was written as a struct literal: it records the uses
// of its operands, creates its results and checks it. Without resultTypes they
// are inferred. The op is in no block yet; builder.Create does both steps.
//
// On an error the op uses nothing, and its results have an invalid type.
func Init(op Op, loc Location, resultTypes ...*Type) error {
	o := op.base()
	found, ok := opsByType.Load(reflect.TypeOf(op))
	if !ok {
		return fmt.Errorf("%T is not an op: it was not given to ir.Define", op)
	}
	if o.info != nil {
		return Errorf(op, "the op was already created")
	}
	o.info, o.self, o.loc = found.(*OpInfo), op, loc
	for i := range o.info.attrs {
		if f := &o.info.attrs[i]; f.defaultValue.IsValid() {
			if v := f.in(o); (v.Kind() == reflect.String || v.Kind() == reflect.Slice) && v.IsZero() {
				f.reset(v)
			}
		}
	}
	err := o.adopt()
	if err == nil {
		err = o.inferResults(resultTypes)
	}
	if err != nil {
		Erase(op)
		for _, f := range o.info.results {
			if f.Arity == One {
				*fieldAt[*Value](o, f.offset) = Placeholder(invalidType)
			}
		}
	}
	return Blame(op, err)
}

func (o *Operation) inferResults(types []*Type) error {
	if len(types) > 0 || len(o.info.results) == 0 {
		if slices.Contains(types, nil) {
			return errors.New("a result type is nil")
		}
		if err := o.createResults(types, nil); err != nil {
			return err
		}
		return verifyOwnRules(o.self)
	}
	if inferrer, ok := o.self.(Inferrer); ok && !o.info.Has(ExplicitTypes) {
		var err error
		if types, err = inferrer.Infer(); err != nil {
			return err
		}
	} else if o.info.results[0].Arity == One {
		return errors.New("its result types cannot be inferred and must be given")
	}
	if err := o.createResults(types, nil); err != nil {
		return err
	}
	if verifier, ok := o.self.(Verifier); ok {
		return verifier.Verify()
	}
	return nil
}

func (o *Operation) createResults(types []*Type, sizes []int) error {
	if len(types) <= len(o.usualResult) {
		o.results = o.usualResult[:len(types)]
	} else {
		o.results = make([]Value, len(types))
	}
	for i, t := range types {
		o.results[i] = Value{typ: t, op: o, index: i}
	}
	if sizes == nil && o.info.Has(SegmentedResults) {
		if splitter, ok := o.self.(ResultSplitter); ok {
			sizes = splitter.ResultSegments(len(types))
		}
	}
	if err := scatter(o, o.info.results, len(types), sizes, func(i int) *Value { return &o.results[i] }); err != nil {
		return fmt.Errorf("results: %w", err)
	}
	return nil
}

// Sync brings use lists and region owners up to date after op's fields were
// assigned. Patterns call Modify on their rewriter, which does this.
func Sync(op Op) error {
	o := op.base()
	for i := range o.uses {
		o.uses[i].unlink()
	}
	if o.block != nil {
		o.block.addSymbol(op)
	}
	return Blame(op, o.adopt())
}

// adopt makes o the owner of the regions, and a user of the operands, that its
// fields hold.
func (o *Operation) adopt() error {
	for _, f := range o.info.regions {
		regions := items[Region](o, f)
		for i := range regions {
			if regions[i] == nil {
				regions[i] = &Region{}
			}
			regions[i].owner = o
		}
	}
	o.uses = nil
	n := 0
	for _, f := range o.info.operands {
		if f.Arity == Variadic {
			// Uses write through to the slice, so it must not be the caller's.
			*fieldAt[[]*Value](o, f.offset) = slices.Clone(items[Value](o, f))
		}
		operands := items[Value](o, f)
		if slices.Contains(operands, nil) {
			return fmt.Errorf("operand %s is nil", f.Name)
		}
		n += len(operands)
	}
	if o.uses = o.usualUses[:0]; n > len(o.usualUses) {
		o.uses = make([]Use, 0, n)
	}
	for _, f := range o.info.operands {
		operands := items[Value](o, f)
		for i, v := range operands {
			o.uses = append(o.uses, Use{field: &operands[i], user: o})
			o.uses[len(o.uses)-1].link(v)
		}
	}
	return nil
}

// State is an op's content in generic form, for code that does not know its struct.
type State struct {
	Name        string
	Loc         Location
	Operands    []*Value
	ResultTypes []*Type
	Regions     []*Region
	Successors  []*Block
	// Properties and Attrs are what MLIR writes in <{...}> and in {...}. Only an
	// UnknownOp keeps them apart: a defined op takes its fields from either.
	Properties, Attrs DictAttr
}

// NewOp returns the op that s describes, an [*UnknownOp] if its name is not
// defined. It checks that the parts fit the op's fields; [Verify] checks the rest.
func NewOp(s *State) (Op, error) {
	info, ok := LookupOp(s.Name)
	if !ok {
		info = unknownInfo(s.Name)
	}
	return info.New(s)
}

// New is [NewOp] for an op of this kind, whatever s.Name says.
func (info *OpInfo) New(s *State) (Op, error) {
	o := info.allocate()
	o.loc = s.Loc
	if err := o.fill(s); err != nil {
		return nil, Blame(o.self, err)
	}
	return o.self, nil
}

func (info *OpInfo) allocate() *Operation {
	op := info.clone(nil)
	o := op.base()
	o.info, o.self = info, op
	return o
}

func (o *Operation) fill(s *State) error {
	var operandSizes, resultSizes []int
	if unknown, ok := o.self.(*UnknownOp); ok {
		unknown.Properties, o.extra = s.Properties, s.Attrs
	} else {
		if err := o.fillAttrs(s.Properties, s.Attrs); err != nil {
			return err
		}
		operandSizes = o.takeSegments(SegmentedOperands, operandSegments)
		resultSizes = o.takeSegments(SegmentedResults, resultSegments)
	}
	if err := scatterAll(o, o.info.operands, s.Operands, operandSizes); err != nil {
		return fmt.Errorf("operands: %w", err)
	}
	if err := scatterAll(o, o.info.regions, s.Regions, nil); err != nil {
		return fmt.Errorf("regions: %w", err)
	}
	if err := scatterAll(o, o.info.successors, s.Successors, nil); err != nil {
		return fmt.Errorf("successors: %w", err)
	}
	if err := o.createResults(s.ResultTypes, resultSizes); err != nil {
		return err
	}
	return o.adopt()
}

func scatterAll[T any](o *Operation, fields []Field, all []*T, sizes []int) error {
	return scatter(o, fields, len(all), sizes, func(i int) *T { return all[i] })
}

func (o *Operation) fillAttrs(dicts ...DictAttr) error {
	o.resetAttrs()
	for _, dict := range dicts {
		if err := o.setAttrs(dict); err != nil {
			return err
		}
	}
	return o.requireAttrs(0)
}

// resetAttrs gives the attribute fields of a new op their defaults.
func (o *Operation) resetAttrs() {
	for i := range o.info.attrs {
		if f := &o.info.attrs[i]; f.defaultValue.IsValid() {
			f.reset(f.in(o))
		}
	}
}

func (o *Operation) setAttrs(dict DictAttr) error {
	var extra DictAttr
	for _, attr := range dict {
		if !o.info.HasAttr(attr.Name) {
			extra = append(extra, attr)
		} else if err := o.SetAttr(attr.Name, attr.Value); err != nil {
			return err
		}
	}
	if len(o.extra) == 0 {
		o.extra = extra
	} else if len(extra) > 0 {
		o.extra = Dict(append(slices.Clip(o.extra), extra...)...)
	}
	return nil
}

// requireAttrs checks that each required attribute was set or is in the set given.
func (o *Operation) requireAttrs(given attrSet) error {
	for i := range o.info.attrs {
		if f := &o.info.attrs[i]; !f.optional && (o.written|given)&(1<<i) == 0 {
			return fmt.Errorf("attribute %s is required", f.name)
		}
	}
	return nil
}

// takeSegments removes the named segment sizes from the extra attributes.
func (o *Operation) takeSegments(trait Trait, name string) []int {
	if !o.info.Has(trait) {
		return nil
	}
	for _, name := range []string{name, snakeCase(name)} { // the second is the old spelling
		if sizes, ok := o.extra.Get(name).(ArrayAttr); ok {
			o.extra = o.extra.With(name, nil)
			return sizes.Elements.Ints()
		}
	}
	return nil
}
