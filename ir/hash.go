package ir

import (
	"cmp"
	"hash/maphash"
	"reflect"

	"github.com/tfir/tfir/tensor"
)

var hashSeed = maphash.MakeSeed()

// Hash returns a number that [Equivalent] ops share, and others seldom do, for as
// long as the process runs. It reads little of a large constant, and regions only so deep.
func Hash(op Op) uint64 {
	const levels = 3
	return hashOp(op.base(), nil, levels)
}

// hashOp leaves out the values of a region, which may be nil, as an equivalent op has others.
func hashOp(o *Operation, within *Region, levels int) uint64 {
	h := maphash.String(hashSeed, o.info.name)
	var operands uint64
	for i := range o.uses {
		var operand uint64
		if v := o.uses[i].value; within == nil || v.Block() != o.block && !within.Contains(v.Block()) {
			operand = maphash.Comparable(hashSeed, v)
		}
		if o.info.Has(Commutative) {
			operands += operand
		} else {
			operands = mix(operands, operand)
		}
	}
	h = mix(h, operands)
	if len(o.results) > 0 {
		h = mix(h, maphash.Comparable(hashSeed, o.results[0].typ))
	}
	for i := range o.info.attrs {
		h = mix(h, hashField(o.info.attrs[i].in(o)))
	}
	if len(o.extra) > 0 && !o.info.unknown {
		h = mix(h, hashAttr(o.extra))
	}
	if len(o.info.regions) == 0 || levels == 0 {
		return h
	}
	for _, region := range o.self.AllRegions() {
		for _, block := range region.blocks {
			for inner := block.first; inner != nil; inner = inner.next {
				h = mix(h, hashOp(inner, cmp.Or(within, region), levels-1))
			}
		}
	}
	return h
}

func mix(h, x uint64) uint64 {
	h = (h ^ x) * 0x9e3779b97f4a7c15
	return h ^ h>>32
}

func hashField(v reflect.Value) uint64 {
	switch v.Kind() {
	case reflect.Int, reflect.Int64:
		return uint64(v.Int())
	case reflect.Float32, reflect.Float64:
		return tensor.F64.FloatBits(v.Float())
	case reflect.String:
		return maphash.String(hashSeed, v.String())
	case reflect.Slice, reflect.Array:
		h := uint64(v.Len())
		for i := range v.Len() {
			h = mix(h, hashField(v.Index(i)))
		}
		return h
	case reflect.Pointer, reflect.Interface:
		if v.IsNil() {
			return 0
		}
	}
	attr, _ := reflect.TypeAssert[Attribute](v)
	return hashAttr(attr)
}

func hashAttr(attr Attribute) uint64 {
	var h uint64
	switch attr := attr.(type) {
	case nil:
	case *DenseAttr:
		if h = maphash.Comparable(hashSeed, attr.typ); !attr.Known() {
			return maphash.Comparable(hashSeed, attr)
		} else if attr.splat != nil {
			return mix(h, hashElements(attr.splat))
		}
		return mix(h, hashElements(attr.Tensor()))
	case DictAttr:
		for _, entry := range attr {
			h = mix(h, hashAttr(entry.Value))
		}
	case ListAttr:
		for _, item := range attr {
			h = mix(h, hashAttr(item))
		}
	case StringAttr:
		return maphash.String(hashSeed, string(attr))
	default:
		return maphash.Bytes(hashSeed, attr.AppendAttr(nil))
	}
	return h
}

// hashElements reads all of a small tensor, and evenly spaced samples of a large one.
func hashElements(t *tensor.Tensor) uint64 {
	const samples, sampleBytes = 16, 256
	var h uint64
	if t.DType() == tensor.String {
		for all, i := tensor.Data[string](t), 0; i < len(all); i += 1 + len(all)/samples {
			h = mix(h, maphash.String(hashSeed, all[i]))
		}
		return h
	}
	all := t.Bytes()
	for i := 0; i < len(all); i += max(sampleBytes, len(all)/samples) {
		h = mix(h, maphash.Bytes(hashSeed, all[i:min(i+sampleBytes, len(all))]))
	}
	return h
}
