package ir

import (
	"fmt"
	"reflect"
	"strings"
	"sync"

	"golang.org/x/exp/slices"
)

// Trait is a property that holds for every op of a kind. Traits combine with |.
type Trait uint32

// The traits. An op that declares neither of the first two has side effects.
const (
	// Pure ops only compute their results, so they may be removed, merged and folded.
	Pure Trait = 1 << iota
	// PureIfRegionsAre is for ops whose only effects are those of the ops inside them.
	PureIfRegionsAre
	// Commutative ops give the same results with their operands in any order.
	Commutative
	// Terminator ops end a block.
	Terminator
	// Isolated ops have regions that use no value from outside.
	Isolated
	// NoTerminator ops have blocks that need not end in a terminator.
	NoTerminator
	// ExplicitTypes ops must be given result types when they are built, because
	// the types are parameters, as for a reshape. Infer may then read them.
	ExplicitTypes
	// SegmentedOperands ops have variadic operand fields of unrelated lengths,
	// written in text as operandSegmentSizes. Without it they are equally long.
	SegmentedOperands
	// SegmentedResults is the same for results and resultSegmentSizes.
	SegmentedResults
	// KeepsConstants ops are not [Isolated], yet no constant is hoisted out of them.
	KeepsConstants
)

// Inferrer is an op that can work out its result types.
type Inferrer interface {
	Op
	// Infer checks the operands and attributes, and returns the most specific
	// result types that follow from them. It must accept unknown dimensions and
	// ranks. The verifier requires the op's own types to be [Compatible] with them.
	Infer() ([]*Type, error)
}

// ResultSplitter is an op with [SegmentedResults] whose operands tell how its results
// divide, so that builders and custom syntax need not.
type ResultSplitter interface {
	Op
	// ResultSegments returns how many of n results each result field holds.
	ResultSegments(n int) []int
}

// Verifier is an op with rules that [Inferrer] does not cover.
type Verifier interface {
	Op
	// Verify checks the op, which has its results, once Infer has accepted it.
	Verify() error
}

// Normalizer is an op that text may hold in several forms of one meaning.
type Normalizer interface {
	Op
	// Normalize gives an op that was just read, and is not yet verified, the form that
	// passes expect.
	Normalize() error
}

// OpInfo describes a kind of op.
type OpInfo struct {
	name   string
	traits Trait
	*layout
	goType   reflect.Type // the pointer type
	unknown  bool
	syntaxes []*syntax
	clone    func(Op) Op
}

var (
	opsByName sync.Map // string → *OpInfo
	opsByType sync.Map // reflect.Type → *OpInfo
)

// Define registers the struct T as the op with the given name, such as
// "mhlo.add". It is meant for a package-level variable, and panics on a mistake
// in the struct or a name that is taken.
//
// T embeds [Operation] first, directly or through another struct. Its exported
// fields, including those of embedded structs, are read in order:
//
//	*Value, []*Value     operands; with the tag `ir:"result"`, results
//	*Region, []*Region   regions
//	*Block, []*Block     successors
//	anything else        an attribute, named by its tag: `ir:"axis"`
//
// The tag of a value field may hold "optional", for one that may be nil, and
// "name=x" to replace the field's name in snake case.
//
// An attribute field is a bool, int, int64, float32, float64 or string, a slice
// of those, a [][2]int, any type that implements [Attribute], or a slice of such
// a type. An op may have 32 of them. After its name the tag may hold:
//
//	optional      it may be absent, and then has its default value
//	list, array   write numbers as [1, 2] or array<i64: 1, 2>, not as dense<[1, 2]>
//	i32, ui32     the type of an integer, if not i64
//	unit          a bool that is true by being present
//
// The default value is zero, or that of a second tag, such as `default:"NHWC"` or
// `default:"1,1"`, which implies optional. In a struct literal an empty string
// or nil slice takes the default, while a number or bool means what it says. An
// optional attribute is printed if it was written or differs from its default.
func Define[T any, P interface {
	*T
	Op
}](name string, traits ...Trait) *OpInfo {
	return register(describeOp(name, traits, P(nil), cloneOp[T, P]))
}

// cloneOp returns a copy of op's struct, or a zero one for nil. It is all that is compiled
// for each op, as a program has a thousand of them.
func cloneOp[T any, P interface {
	*T
	Op
}](op Op) Op {
	twin := P(new(T))
	if op != nil {
		*twin = *op.(P)
	}
	return twin
}

func register(info *OpInfo) *OpInfo {
	name := info.name
	if _, taken := opsByName.LoadOrStore(name, info); taken {
		panic(fmt.Sprintf("ir: op %s is defined twice", name))
	}
	if _, taken := opsByType.LoadOrStore(info.goType, info); taken {
		panic(fmt.Sprintf("ir: %v defines two ops", info.goType))
	}
	return info
}

func describeOp(name string, traits []Trait, example Op, clone func(Op) Op) *OpInfo {
	goType := reflect.TypeOf(example)
	fields, err := readLayout(goType.Elem())
	if err != nil {
		panic(fmt.Sprintf("ir: defining %s: %v", name, err))
	}
	info := &OpInfo{name: name, layout: fields, goType: goType, clone: clone}
	for _, trait := range traits {
		info.traits |= trait
	}
	return info
}

// LookupOp returns the definition of the named op, or false if there is none.
func LookupOp(name string) (*OpInfo, bool) {
	info, ok := opsByName.Load(name)
	if !ok {
		return nil, false
	}
	return info.(*OpInfo), true
}

// DefinedOps returns every defined op, sorted by name.
func DefinedOps() []*OpInfo {
	var all []*OpInfo
	for _, info := range opsByName.Range {
		all = append(all, info.(*OpInfo))
	}
	slices.SortFunc(all, func(a, b *OpInfo) int { return strings.Compare(a.name, b.name) })
	return all
}

// Name returns the op's name with its dialect.
func (info *OpInfo) Name() string { return info.name }

// Dialect returns the part of the name before the first dot.
func (info *OpInfo) Dialect() string {
	dialect, _, _ := strings.Cut(info.name, ".")
	return dialect
}

// Has reports whether the op has all the given traits.
func (info *OpInfo) Has(traits Trait) bool { return info.traits&traits == traits }

// GoType returns the type of the op's values: a pointer to its struct.
func (info *OpInfo) GoType() reflect.Type { return info.goType }

// Operands returns the operand fields, in order.
func (info *OpInfo) Operands() []Field { return info.operands }

// Results returns the result fields, in order.
func (info *OpInfo) Results() []Field { return info.results }

// Regions returns the region fields, in order.
func (info *OpInfo) Regions() []Field { return info.regions }

// DefaultAttr returns the value that the named optional attribute has while it is absent, or nil.
func (info *OpInfo) DefaultAttr(name string) Attribute {
	i := info.attrIndex(name)
	if i < 0 || !info.attrs[i].optional || info.attrs[i].unit {
		return nil
	}
	f := &info.attrs[i]
	value := reflect.New(f.goType).Elem()
	f.reset(value)
	return f.encode(value, f.form)
}

// HasAttr reports whether a field of the op holds the named attribute.
func (info *OpInfo) HasAttr(name string) bool { return info.attrIndex(name) >= 0 }

// UnknownOp is an op that nobody defined. It keeps all that was written, and is
// taken to have side effects.
type UnknownOp struct {
	Operation
	Operands   []*Value
	Results    []*Value `ir:"result"`
	Regions    []*Region
	Successors []*Block
	Properties DictAttr `ir:"-"` // what stood between <{ and }>
}

var unknownOpInfo = describeOp("", nil, (*UnknownOp)(nil), cloneOp[UnknownOp])

func unknownInfo(name string) *OpInfo {
	info := *unknownOpInfo
	info.name, info.unknown = name, true
	return &info
}

// Dialect holds what the ops with one prefix have in common.
type Dialect struct {
	Name string
	// Constant returns an op, not yet initialized, that yields value. It is how
	// the dialect's ops are folded.
	Constant func(value *DenseAttr) Constant
	// Cast returns an op, as from [NewOp], whose one result is v under a [Compatible]
	// type. It is how the dialect's calls are inlined. It is nil for a dialect whose
	// ops accept any compatible type.
	Cast func(v *Value, to *Type) (Op, error)
}

var dialects sync.Map // string → *Dialect

// DefineDialect registers d. It panics if the name is taken.
func DefineDialect(d Dialect) *Dialect {
	if _, taken := dialects.LoadOrStore(d.Name, &d); taken {
		panic(fmt.Sprintf("ir: dialect %s is defined twice", d.Name))
	}
	return &d
}

// LookupDialect returns the named dialect, or false if there is none.
func LookupDialect(name string) (*Dialect, bool) {
	d, ok := dialects.Load(name)
	if !ok {
		return nil, false
	}
	return d.(*Dialect), true
}
