package dot

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

// maxElements is the size of the largest constant that is spelled out.
const maxElements = 8

func attrText(attr ir.Attribute) string {
	switch attr := attr.(type) {
	case ir.StringAttr:
		if len(attr) > maxElements && !isPrintable(string(attr)) { // such as a serialized message
			return fmt.Sprintf("%d bytes", len(attr))
		}
		return strconv.Quote(string(attr))
	case *ir.DenseAttr:
		return denseText(attr)
	case ir.ArrayAttr:
		return denseText(ir.Dense(attr.Elements))
	case ir.IntAttr:
		return strconv.FormatInt(attr.Value, 10)
	case ir.FloatAttr:
		return strconv.FormatFloat(attr.Value, 'g', 6, 64)
	}
	full := ir.AttrString(attr)
	if _, inner, ok := strings.Cut(full, "<"); ok && strings.HasPrefix(full, "#") {
		return strings.TrimSuffix(inner, ">")
	}
	return full
}

// denseText gives a constant's elements if they are few or all the same, and else its type.
func denseText(value *ir.DenseAttr) string {
	t := value.Type()
	if !value.Known() {
		return typeText(t)
	}
	if t.Len() <= maxElements {
		return elementsText(value.Tensor())
	}
	if one, ok := value.Splat(); ok {
		return typeText(t) + " of " + elementsText(one)
	}
	return typeText(t)
}

func elementsText(t *tensor.Tensor) string {
	items := make([]string, t.Len())
	for i := range items {
		switch dtype := t.DType(); {
		case dtype == tensor.String:
			items[i] = strconv.Quote(tensor.Data[string](t)[i])
		case dtype == tensor.Bool:
			items[i] = strconv.FormatBool(tensor.Data[bool](t)[i])
		case dtype.IsFloat():
			items[i] = strconv.FormatFloat(t.FloatAt(i), 'g', 4, 64)
		case dtype.IsUnsigned():
			items[i] = strconv.FormatUint(t.BitsAt(i), 10)
		case dtype.IsInteger():
			items[i] = strconv.FormatInt(t.IntAt(i), 10)
		default:
			return t.String()
		}
	}
	return nested(items, t.Shape())
}

func nested(items []string, dims []int) string {
	if len(dims) == 0 {
		return items[0]
	}
	var rows []string
	for row := range slices.Chunk(items, max(len(items)/max(dims[0], 1), 1)) {
		rows = append(rows, nested(row, dims[1:]))
	}
	return "[" + strings.Join(rows, " ") + "]"
}

// typeText writes a tensor type as f32[? 3], or as f32[*] if its rank is not known.
func typeText(t *ir.Type) string {
	if !t.IsTensor() {
		return t.String()
	}
	dims := "*"
	if t.Ranked() {
		dims = strings.ReplaceAll(string(ir.AppendDims(nil, t.Dims())), ",", "")
	}
	elem := t.Elem().String()
	if _, name, ok := strings.Cut(elem, "."); ok && strings.HasPrefix(elem, "!") {
		elem = name
	}
	return elem + "[" + dims + "]"
}
