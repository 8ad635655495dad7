package ir

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/hostmemory"
	"github.com/tfir/tfir/tensor"
)

// attrField converts between one attribute field of an op's struct and the
// Attribute that text and generic code see.
type attrField struct {
	name         string
	offset       uintptr
	goType       reflect.Type
	optional     bool
	unit         bool
	mayRefer     bool // to symbols
	form         vectorForm
	integer      tensor.DType
	defaultValue reflect.Value // invalid when that is the zero value
}

// vectorForm is which of MLIR's three spellings a slice of numbers is given.
type vectorForm uint8

const (
	denseForm vectorForm = iota
	listForm
	arrayForm
)

var (
	attributeType = reflect.TypeFor[Attribute]()
	intsType      = reflect.TypeFor[[]int]()
	pairsType     = reflect.TypeFor[[][2]int]()
)

func readAttrField(f reflect.StructField, offset uintptr, tag []string) (attrField, error) {
	field := attrField{name: tag[0], offset: offset, goType: f.Type, mayRefer: mayReferToSymbols(f.Type), integer: tensor.I64}
	if field.name == "" {
		return field, errors.New(`an attribute needs a tag with its name, such as ir:"axis"`)
	}
	if !isAttrType(f.Type) {
		return field, fmt.Errorf("an attribute cannot have type %v", f.Type)
	}
	for _, option := range tag[1:] {
		switch option {
		case "optional":
			field.optional = true
		case "unit":
			field.optional, field.unit = true, true
		case "list":
			field.form = listForm
		case "array":
			field.form = arrayForm
		case "i32":
			field.integer = tensor.I32
		case "ui32":
			field.integer = tensor.U32
		default:
			return field, fmt.Errorf("unknown option %q", option)
		}
	}
	if text, ok := f.Tag.Lookup("default"); ok {
		field.optional, field.defaultValue = true, reflect.New(f.Type).Elem()
		return field, parseDefault(field.defaultValue, text)
	}
	return field, nil
}

func isAttrType(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Bool, reflect.Int, reflect.Int64, reflect.Float32, reflect.Float64, reflect.String:
		return true
	case reflect.Slice:
		return t == pairsType || t.Implements(attributeType) || isAttrType(t.Elem())
	}
	return t.Implements(attributeType)
}

func parseDefault(v reflect.Value, text string) error {
	switch v.Kind() {
	case reflect.String:
		v.SetString(text)
	case reflect.Slice:
		parts := strings.Split(text, ",")
		v.Set(reflect.MakeSlice(v.Type(), len(parts), len(parts)))
		for i, part := range parts {
			if err := parseDefault(v.Index(i), part); err != nil {
				return err
			}
		}
	default:
		if _, err := fmt.Sscan(text, v.Addr().Interface()); err != nil {
			return fmt.Errorf("default %s: %w", strconv.Quote(text), err)
		}
	}
	return nil
}

func (l *layout) attrIndex(name string) int {
	return slices.IndexFunc(l.attrs, func(f attrField) bool { return f.name == name })
}

func (f *attrField) in(o *Operation) reflect.Value {
	return reflect.NewAt(f.goType, unsafe.Add(unsafe.Pointer(o), f.offset)).Elem()
}

func (f *attrField) isDefault(v reflect.Value) bool {
	if f.defaultValue.IsValid() {
		return reflect.DeepEqual(v.Interface(), f.defaultValue.Interface())
	}
	return v.IsZero()
}

func (f *attrField) reset(v reflect.Value) {
	if f.defaultValue.IsValid() {
		v.Set(f.defaultValue)
	} else {
		v.SetZero()
	}
}

// encode returns the attribute that v stands for, or nil for a nil pointer.
func (f *attrField) encode(v reflect.Value, form vectorForm) Attribute {
	if kind := v.Kind(); (kind == reflect.Pointer || kind == reflect.Interface) && v.IsNil() {
		return nil
	}
	if attr, ok := asAttribute(v); ok {
		return attr
	}
	switch v.Kind() {
	case reflect.Bool:
		if f.unit {
			return UnitAttr{}
		}
		return BoolAttr(v.Bool())
	case reflect.Int, reflect.Int64:
		return IntAttr{v.Int(), Scalar(f.integer)}
	case reflect.Float32:
		return FloatAttr{v.Float(), Scalar(tensor.F32)}
	case reflect.Float64:
		return FloatAttr{v.Float(), Scalar(tensor.F64)}
	case reflect.String:
		return StringAttr(v.String())
	}
	if elements := f.elements(v); elements != nil && form == arrayForm {
		return ArrayAttr{elements}
	} else if elements != nil && form == denseForm {
		return Dense(elements)
	}
	list := make(ListAttr, v.Len())
	for i := range list {
		list[i] = f.encode(v.Index(i), f.form)
	}
	return list
}

// elements returns a slice of numbers or bools as a tensor, and any other as nil.
func (f *attrField) elements(v reflect.Value) *tensor.Tensor {
	switch s := v.Interface().(type) {
	case []int:
		return tensor.FromInts(f.integer, s, len(s))
	case [][2]int:
		return tensor.FromInts(f.integer, unsafe.Slice((*int)(v.UnsafePointer()), 2*len(s)), len(s), 2)
	case []int64:
		return tensor.Vector(s...)
	case []bool:
		return tensor.Vector(s...)
	case []float32:
		return tensor.Vector(s...)
	case []float64:
		return tensor.Vector(s...)
	}
	return nil
}

// decode stores attr in v, or reports that it is of another kind. A slice accepts
// all three vector forms.
func (f *attrField) decode(v reflect.Value, attr Attribute) bool {
	if isAttribute(v.Type()) {
		return assign(v, attr)
	}
	kind := v.Kind()
	switch attr := attr.(type) {
	case UnitAttr:
		return f.unit && f.decode(v, BoolAttr(true))
	case BoolAttr:
		return kind == reflect.Bool && set(v.SetBool, bool(attr))
	case IntAttr:
		return v.CanInt() && set(v.SetInt, attr.Value)
	case FloatAttr:
		return v.CanFloat() && set(v.SetFloat, attr.Value)
	case StringAttr:
		return kind == reflect.String && set(v.SetString, string(attr))
	case ArrayAttr:
		return decodeElements(v, attr.Elements)
	case *DenseAttr:
		return attr.Known() && (attr.splat == nil || attr.typ.Len() <= hostmemory.MaxSplatList) && decodeElements(v, attr.Tensor())
	case ListAttr:
		if kind != reflect.Slice {
			return false
		}
		list := reflect.MakeSlice(v.Type(), len(attr), len(attr))
		for i, item := range attr {
			if !f.decode(list.Index(i), item) {
				return false
			}
		}
		return set(v.Set, list)
	}
	return false
}

func set[T any](setter func(T), value T) bool {
	setter(value)
	return true
}

func decodeElements(v reflect.Value, t *tensor.Tensor) bool {
	dtype := t.DType()
	if v.Type() == pairsType {
		if !dtype.IsInteger() || t.Len() > 0 && (t.Rank() != 2 || t.Shape()[1] != 2) {
			return false
		}
		pairs := make([][2]int, t.Len()/2)
		for i := range pairs {
			pairs[i] = [2]int{int(t.IntAt(2 * i)), int(t.IntAt(2*i + 1))}
		}
		return set(v.Set, reflect.ValueOf(pairs))
	}
	if v.Kind() != reflect.Slice || t.Rank() > 1 {
		return false
	}
	if ints, ok := reflect.TypeAssert[*[]int](v.Addr()); ok && dtype.IsInteger() {
		*ints = t.Ints()
		return true
	}
	list := reflect.MakeSlice(v.Type(), t.Len(), t.Len())
	for i := range t.Len() {
		switch item := list.Index(i); {
		case item.CanInt() && dtype.IsInteger():
			item.SetInt(t.IntAt(i))
		case item.CanFloat() && dtype.IsFloat():
			item.SetFloat(t.FloatAt(i))
		case item.Kind() == reflect.Bool && dtype == tensor.Bool:
			item.SetBool(t.IntAt(i) != 0)
		default:
			return false
		}
	}
	return set(v.Set, list)
}
