package ir

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"unicode"
	"unsafe"

	"golang.org/x/exp/slices"
)

// Arity says how many items a field holds.
type Arity uint8

// The arities.
const (
	One      Arity = iota // a pointer
	Optional              // a pointer that may be nil
	Variadic              // a slice
)

// Field describes an operand, result, region or successor field of an op's struct.
type Field struct {
	Name   string
	Arity  Arity
	offset uintptr
}

// layout is where an op's struct keeps its parts. It is read once by reflection;
// after that a field is an offset from the Operation, which comes first.
type layout struct {
	operands, results, regions, successors []Field
	attrs                                  []attrField // sorted by name
}

// attrSet has a bit for each attribute field of an op.
type attrSet uint32

const maxAttrs = 32

func readLayout(t reflect.Type) (*layout, error) {
	l := &layout{}
	if err := l.read(t, 0); err != nil {
		return nil, err
	}
	if len(l.attrs) > maxAttrs {
		return nil, fmt.Errorf("more than %d attributes", maxAttrs)
	}
	slices.SortFunc(l.attrs, func(a, b attrField) int { return strings.Compare(a.name, b.name) })
	return l, nil
}

func (l *layout) read(t reflect.Type, start uintptr) error {
	for f := range t.Fields() {
		offset, tag := start+f.Offset, strings.Split(f.Tag.Get("ir"), ",")
		var err error
		switch {
		case f.Type == reflect.TypeFor[Operation]() && offset == 0:
		case f.Type == reflect.TypeFor[Operation](), f.Anonymous && f.Type.Kind() != reflect.Struct:
			err = errors.New("ir.Operation must be embedded first, and by value")
		case f.Anonymous:
			err = l.read(f.Type, offset)
		case !f.IsExported() || tag[0] == "-":
		case holds[Value](f.Type) && slices.Contains(tag, "result"):
			l.results = append(l.results, readField(f, offset, tag))
		case holds[Value](f.Type):
			l.operands = append(l.operands, readField(f, offset, tag))
		case holds[Region](f.Type):
			l.regions = append(l.regions, readField(f, offset, tag))
		case holds[Block](f.Type):
			l.successors = append(l.successors, readField(f, offset, tag))
		default:
			var attr attrField
			attr, err = readAttrField(f, offset, tag)
			l.attrs = append(l.attrs, attr)
		}
		if err != nil {
			return fmt.Errorf("field %s: %w", f.Name, err)
		}
	}
	return nil
}

func holds[T any](t reflect.Type) bool {
	return t == reflect.TypeFor[*T]() || t == reflect.TypeFor[[]*T]()
}

func readField(f reflect.StructField, offset uintptr, tag []string) Field {
	field := Field{Name: snakeCase(f.Name), offset: offset}
	for _, option := range tag {
		if name, ok := strings.CutPrefix(option, "name="); ok {
			field.Name = name
		} else if option == "optional" {
			field.Arity = Optional
		}
	}
	if f.Type.Kind() == reflect.Slice {
		field.Arity = Variadic
	}
	return field
}

// snakeCase turns BatchMean into batch_mean and LHSScale into lhs_scale.
func snakeCase(name string) string {
	var snake []rune
	runes := []rune(name)
	for i, r := range runes {
		startsWord := i > 0 && unicode.IsUpper(r) &&
			(!unicode.IsUpper(runes[i-1]) || i+1 < len(runes) && unicode.IsLower(runes[i+1]))
		if startsWord {
			snake = append(snake, '_')
		}
		snake = append(snake, unicode.ToLower(r))
	}
	return string(snake)
}

func fieldAt[T any](o *Operation, offset uintptr) *T {
	return (*T)(unsafe.Add(unsafe.Pointer(o), offset))
}

// items returns what a field holds, as a slice over the op's own storage.
func items[T any](o *Operation, f Field) []*T {
	if f.Arity == Variadic {
		return *fieldAt[[]*T](o, f.offset)
	}
	item := fieldAt[*T](o, f.offset)
	if f.Arity == Optional && *item == nil {
		return nil
	}
	return unsafe.Slice(item, 1)
}

// gather returns what the fields hold together. The caller must not change it.
func gather[T any](o *Operation, fields []Field) []*T {
	if len(fields) == 1 {
		return slices.Clip(items[T](o, fields[0]))
	}
	return appendItems[T](nil, o, fields)
}

func appendItems[T any](dst []*T, o *Operation, fields []Field) []*T {
	for _, f := range fields {
		dst = append(dst, items[T](o, f)...)
	}
	return dst
}

// scatter deals n items out to the fields. The sizes, if not nil, say how many
// each takes; otherwise the fields that may vary share equally what is left.
func scatter[T any](o *Operation, fields []Field, n int, sizes []int, item func(i int) *T) error {
	fixed := 0
	for _, f := range fields {
		if f.Arity == One {
			fixed++
		}
	}
	varying, next := len(fields)-fixed, 0
	switch {
	case varying == 0 && n != fixed:
		return fmt.Errorf("there are %d, want %d", n, fixed)
	case n < fixed:
		return fmt.Errorf("there are %d, want at least %d", n, fixed)
	case sizes != nil && len(sizes) != len(fields):
		return fmt.Errorf("there are %d segment sizes, want %d", len(sizes), len(fields))
	}
	for i, f := range fields {
		size := 1
		if sizes != nil {
			size = sizes[i]
		} else if f.Arity != One {
			size = (n - fixed) / varying
		}
		if size < 0 || size > n-next || f.Arity != Variadic && size > 1 || f.Arity == One && size == 0 {
			return fmt.Errorf("%s cannot take %d of the %d", f.Name, size, n)
		}
		if f.Arity == Variadic {
			list := make([]*T, size)
			for j := range list {
				list[j] = item(next + j)
			}
			*fieldAt[[]*T](o, f.offset) = list
		} else if size == 1 {
			*fieldAt[*T](o, f.offset) = item(next)
		}
		next += size
	}
	if next != n {
		return fmt.Errorf("%d do not divide among the op's %d groups", n, len(fields))
	}
	return nil
}

// segmentSizes returns how many values each field holds.
func segmentSizes(o *Operation, fields []Field) []int {
	sizes := make([]int, len(fields))
	for i, f := range fields {
		sizes[i] = len(items[Value](o, f))
	}
	return sizes
}
