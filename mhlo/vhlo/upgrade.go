package vhlo

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/hostmemory"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/ir/bytecode"
	"github.com/tfir/tfir/mhlo"
)

// renamed has the ops that are not mhlo's of the same name.
var renamed = map[string]string{
	"func": "func.func", "call": "func.call",
	"async_start": "stablehlo.async_start", "async_done": "stablehlo.async_done",
}

// An upgrade changes attributes from the form that VHLO gives them to that of mhlo.
// What a later version of an op added is missing from an earlier one, and has its default.
type upgrade func(attrs ir.DictAttr) (ir.DictAttr, error)

var (
	gatherNumbers = collect[mhlo.GatherDimensionNumbers]("dimension_numbers")
	convNumbers   = collect[mhlo.ConvDimensionNumbers]("dimension_numbers")

	upgrades = map[string][]upgrade{
		"call":           {symbols("callee")},
		"composite":      {symbols("decomposition")},
		"convolution":    {convNumbers},
		"custom_call":    {symbols("called_computations"), pairLayouts},
		"dot_general":    {collect[mhlo.DotDimensionNumbers]("dot_dimension_numbers"), collect[mhlo.DotAlgorithm]("algorithm")},
		"dynamic_conv":   {convNumbers, without("padding")}, // the first version had it beside the operand that counts
		"dynamic_gather": {gatherNumbers},
		"gather":         {gatherNumbers},
		"scatter":        {collect[mhlo.ScatterDimensionNumbers]("scatter_dimension_numbers")},
	}
)

// newOp returns the op for any version of an op of VHLO.
func newOp(s *ir.State) (ir.Op, error) {
	versioned := strings.TrimPrefix(s.Name, "vhlo.")
	names, known := opAttrs[versioned]
	if !known {
		return nil, &bytecode.UnknownError{What: fmt.Sprintf("op %q", s.Name)}
	}
	base := versioned[:strings.LastIndex(versioned, "_v")]
	if s.Name, known = renamed[base]; !known {
		s.Name = "mhlo." + base
	}

	// Old versions of the container have no properties, and mix these with the others.
	var own ir.DictAttr
	for _, name := range names {
		attr := s.Properties.Get(name)
		if attr == nil {
			attr, s.Attrs = s.Attrs.Get(name), s.Attrs.With(name, nil)
		}
		if attr != nil && !isDefault(base, name, attr) {
			own = append(own, ir.NamedAttr{Name: name, Value: attr})
		}
	}
	for _, change := range append(slices.Clip(upgrades[base]), channelHandle) {
		var err error
		if own, err = change(own); err != nil {
			return nil, &ir.Error{Loc: s.Loc, Op: s.Name, Err: err}
		}
	}
	s.Properties = own
	return ir.NewOp(s)
}

// isDefault reports whether attr is how VHLO says that StableHLO's attribute is absent.
func isDefault(op, name string, attr ir.Attribute) bool {
	switch name {
	case "window_strides", "lhs_dilation", "rhs_dilation", "base_dilations", "window_dilations":
		return allAre(attr, 1)
	case "padding", "window_reversal":
		return allAre(attr, 0)
	case "precision_config":
		list, ok := attr.(ir.ListAttr)
		return ok && !slices.ContainsFunc(list, func(a ir.Attribute) bool { return !ir.AttrEqual(a, mhlo.PrecisionDefault) })
	case "compare_type":
		return ir.AttrEqual(attr, mhlo.CompareNoType)
	case "result_accuracy":
		return ir.AttrEqual(attr, mhlo.ResultAccuracy{})
	case "api_version":
		return isInt(attr, 1)
	case "version":
		return isInt(attr, 0)
	case "lower":
		return op == "cholesky" && isEmpty(attr)
	case "source_target_pairs":
		return op != "collective_permute" && isEmpty(attr)
	case "arg_attrs", "res_attrs", "sym_visibility", "backend_config", "called_computations", "has_side_effect",
		"operand_layouts", "result_layouts", "output_operand_aliases", "composite_attributes", "indices_are_sorted",
		"unique_indices", "infeed_config", "outfeed_config", "layout", "is_host_transfer", "is_stable",
		"known_expanding_dimensions", "known_nonexpanding_dimensions", "use_global_device_ids":
		return isEmpty(attr)
	}
	t, isType := attr.(*ir.Type)
	return isType && t.String() == "none"
}

func isInt(attr ir.Attribute, value int64) bool {
	n, ok := attr.(ir.IntAttr)
	return ok && n.Value == value
}

func allAre(attr ir.Attribute, value uint64) bool {
	dense, ok := attr.(*ir.DenseAttr)
	if !ok || !dense.Known() || !dense.Type().DType().IsPlain() || dense.Type().DType().IsComplex() {
		return false
	}
	splat, ok := dense.Splat()
	return isEmpty(attr) || ok && splat.BitsAt(0) == value
}

func isEmpty(attr ir.Attribute) bool {
	switch attr := attr.(type) {
	case ir.BoolAttr:
		return !bool(attr)
	case ir.StringAttr:
		return attr == ""
	case ir.ListAttr:
		return len(attr) == 0
	case ir.DictAttr:
		return len(attr) == 0
	case *ir.DenseAttr:
		return attr.Type().Len() == 0
	}
	return false
}

// collect gathers the fields of a T, which VHLO keeps apart under the same names.
func collect[T ir.Attribute](into string) upgrade {
	return func(attrs ir.DictAttr) (ir.DictAttr, error) {
		var group T
		found, missing := false, ""
		for field, value := range reflect.ValueOf(&group).Elem().Fields() {
			name, optional := strings.CutSuffix(field.Tag.Get("ir"), ",optional")
			attr := attrs.Get(name)
			switch {
			case attr == nil && !optional:
				missing = name
			case attr == nil:
			case !assign(value.Addr().Interface(), attr):
				return nil, fmt.Errorf("attribute %s is of the wrong kind", name)
			default:
				found, attrs = true, attrs.With(name, nil)
			}
		}
		if !found {
			return attrs, nil
		}
		if missing != "" {
			return nil, fmt.Errorf("attribute %s is required", missing)
		}
		return attrs.With(into, group), nil
	}
}

func assign(field any, attr ir.Attribute) (ok bool) {
	switch field := field.(type) {
	case *int:
		n, ok := attr.(ir.IntAttr)
		*field = int(n.Value)
		return ok
	case *bool:
		b, ok := attr.(ir.BoolAttr)
		*field = bool(b)
		return ok
	case **ir.Type:
		*field, ok = attr.(*ir.Type)
	case *[]int:
		dense, ok := attr.(*ir.DenseAttr)
		if ok = ok && dense.Known() && dense.Type().DType().IsInteger() && dense.Type().Len() <= hostmemory.MaxSplatList; ok && !isEmpty(dense) {
			*field = dense.Tensor().Ints()
		}
		return ok
	}
	return ok
}

// symbols makes a reference of a string, or of each in a list.
func symbols(name string) upgrade {
	refer := func(attr ir.Attribute) ir.Attribute {
		if s, ok := attr.(ir.StringAttr); ok {
			return ir.SymbolRef(s)
		}
		return attr
	}
	return func(attrs ir.DictAttr) (ir.DictAttr, error) {
		list, ok := attrs.Get(name).(ir.ListAttr)
		if !ok {
			return attrs.With(name, refer(attrs.Get(name))), nil
		}
		refs := make(ir.ListAttr, len(list))
		for i, attr := range list {
			refs[i] = refer(attr)
		}
		return attrs.With(name, refs), nil
	}
}

func without(name string) upgrade {
	return func(attrs ir.DictAttr) (ir.DictAttr, error) { return attrs.With(name, nil), nil }
}

// pairLayouts restores the empty list of a call that has only operands, or only results.
func pairLayouts(attrs ir.DictAttr) (ir.DictAttr, error) {
	switch operands, results := attrs.Get("operand_layouts"), attrs.Get("result_layouts"); {
	case operands == nil && results != nil:
		return attrs.With("operand_layouts", ir.ListAttr{}), nil
	case operands != nil && results == nil:
		return attrs.With("result_layouts", ir.ListAttr{}), nil
	}
	return attrs, nil
}

// channelHandle joins a channel's id and type. A collective has no type, as its
// channel can only be between devices, and says by id 0 that it has none.
func channelHandle(attrs ir.DictAttr) (ir.DictAttr, error) {
	const betweenDevices = 1
	id, kind := attrs.Get("channel_id"), attrs.Get("channel_type")
	attrs = attrs.With("channel_id", nil).With("channel_type", nil)
	if id == nil || kind == nil && isInt(id, 0) {
		return attrs, nil
	}
	handle := mhlo.ChannelHandle{Type: betweenDevices}
	if !assign(&handle.Handle, id) || kind != nil && !assign(&handle.Type, kind) {
		return nil, errors.New("a channel's id and type must be integers")
	}
	return attrs.With("channel_handle", handle), nil
}
