package gomlx

import (
	"github.com/gomlx/compute"
	"github.com/gomlx/compute/shapeinference"
	"github.com/gomlx/compute/shapes"
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
)

// GoMLX names its dynamic axes, and tfir's types do not, so the names are kept beside
// the values. tfir infers the dimensions, and compiles for the sizes of each call.

// nameAxes records the names of v's axes. A dynamic axis that has none is anonymous.
func (f *function) nameAxes(v *ir.Value, names []string) {
	if _, named := f.axes[v]; named || v.Type().Static() {
		return
	}
	own := make([]string, v.Type().Rank())
	for axis, dim := range v.Type().Dims() {
		switch {
		case dim != ir.Dynamic:
		case axis >= len(names) || names[axis] == "" || names[axis] == shapes.AnonymousAxis:
			own[axis] = shapes.AnonymousAxis
		default:
			own[axis] = names[axis]
			if _, known := f.sizes[own[axis]]; !known {
				f.sizes[own[axis]] = mhlo.SizeOf(v, axis)
			}
		}
	}
	f.axes[v] = own
}

// resultBy is result for an op that moves axes about. If any is dynamic, one of
// GoMLX's own shape rules says where the names go.
func (f *function) resultBy(v *ir.Value, rule func() (shapes.Shape, error)) (value, error) {
	if f.b.Err() != nil || v.Type().Static() {
		return f.result(v, nil)
	}
	shape, err := rule()
	f.b.Fail(err)
	return f.result(v, shape.AxisNames)
}

// commonAxes returns the names that operands which are broadcast together agree on.
func (f *function) commonAxes(operands ...*ir.Value) (names []string) {
	for _, v := range operands {
		for axis, name := range f.axes[v] {
			if axis == len(names) {
				names = append(names, "")
			}
			switch {
			case name == "" || name == shapes.AnonymousAxis:
			case names[axis] == "":
				names[axis] = name
			case names[axis] != name:
				f.b.Errorf("tfir: axis %d is %q in one operand and %q in another", axis, names[axis], name)
			}
		}
	}
	return names
}

// sizesFor returns the sizes of a shape, taking dynamic ones from axes of the same name.
func (f *function) sizesFor(shape shapes.Shape) []mhlo.Size {
	sizes := make([]mhlo.Size, shape.Rank())
	for axis, dim := range shape.Dimensions {
		if sizes[axis] = mhlo.Fixed(dim); dim == shapes.DynamicDim {
			sizes[axis] = f.sizeNamed(shape.AxisName(axis))
		}
	}
	return sizes
}

func (f *function) sizeNamed(name string) mhlo.Size {
	for scope := f; scope != nil; scope = scope.parent {
		if size, ok := scope.sizes[name]; ok {
			return size
		}
	}
	f.b.Errorf("tfir: no value has an axis named %q, so its size is not known", name)
	return mhlo.Fixed(0)
}

// sizesOrOwn returns dims, with the size of the same axis of x for a dynamic one.
func sizesOrOwn(dims []int, x *ir.Value) []mhlo.Size {
	sizes := make([]mhlo.Size, len(dims))
	for axis, dim := range dims {
		if sizes[axis] = mhlo.Fixed(dim); dim == shapes.DynamicDim {
			sizes[axis] = mhlo.SizeOf(x, axis)
		}
	}
	return sizes
}

// reshapeInferring reshapes x to sizes, of which that of one axis is whatever makes
// the number of elements right.
func reshapeInferring(b *builder.Builder, x *ir.Value, sizes []mhlo.Size, axis int) *ir.Value {
	sizes[axis] = mhlo.Fixed(1)
	all, others := mhlo.SizeProduct(b, mhlo.SizesOf(x)...), mhlo.SizeProduct(b, sizes...)
	sizes[axis] = mhlo.Computed(mhlo.Divide(b, all.Value(b), others.Value(b)))
	return mhlo.ReshapeTo(b, x, sizes...)
}

func (f *function) DynamicDimensionSize(operand value, axis int) (value, error) {
	return f.result(mhlo.GetDimensionSize(f.b, f.use(operand), axis), nil)
}

func (f *function) DynamicShape(operand value) (value, error) {
	return f.result(mhlo.ShapeOf(f.b, f.use(operand)), nil)
}

func (f *function) DynamicReshape(operand value, specs ...compute.DynamicDimensionSpec) (value, error) {
	x := f.use(operand)
	if f.b.Err() != nil {
		return nil, f.takeErr()
	}
	shape, err := shapeinference.DynamicReshape(f.shapeOf(x), specs)
	if err != nil {
		return nil, err
	}
	sizes := make([]mhlo.Size, len(specs))
	for axis, spec := range specs {
		if sizes[axis] = mhlo.Fixed(shape.Dimensions[axis]); spec.Value != nil {
			sizes[axis] = mhlo.Computed(f.use(spec.Value))
		}
	}
	inferred := slices.IndexFunc(specs, func(s compute.DynamicDimensionSpec) bool { return s.Name != "" && s.Value == nil })
	if inferred >= 0 && shape.IsAxisDynamic(inferred) {
		return f.result(reshapeInferring(f.b, x, sizes, inferred), shape.AxisNames)
	}
	return f.result(mhlo.ReshapeTo(f.b, x, sizes...), shape.AxisNames)
}
