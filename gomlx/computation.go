package gomlx

import (
	"errors"
	"fmt"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/shapes"
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor"
	"github.com/tfir/tfir/ir"
)

// value is an operand or a result as GoMLX holds it. It is always an *ir.Value.
type value = compute.Value

// computation is a [compute.Builder]: a module in the making.
type computation struct {
	name    string
	backend *backend
	main    *function
	named   []*function             // main is the first
	bodies  map[*ir.Block]*function // closures too
	axes    map[*ir.Value][]string  // the names of the axes of values that have some
}

func (b *backend) Builder(name string) compute.Builder {
	c := &computation{name: name, backend: b, bodies: map[*ir.Block]*function{}, axes: map[*ir.Value][]string{}}
	c.main = c.newFunction(compute.MainName, nil)
	c.named = []*function{c.main}
	return c
}

func (c *computation) Name() string           { return c.name }
func (c *computation) Main() compute.Function { return c.main }

func (c *computation) NewFunction(name string) (compute.Function, error) {
	if name == "" || slices.ContainsFunc(c.named, func(f *function) bool { return f.name == name }) {
		return nil, fmt.Errorf("tfir: the function name %q is empty or taken", name)
	}
	f := c.newFunction(name, nil)
	c.named = append(c.named, f)
	return f, nil
}

func (c *computation) OpShape(x value) (shapes.Shape, error) {
	v, err := c.valueOf(x)
	if err != nil {
		return shapes.Invalid(), err
	}
	return c.shapeOf(v), nil
}

func (c *computation) valueOf(x value) (*ir.Value, error) {
	v, _ := x.(*ir.Value)
	if v == nil || c.bodies[v.Block()] == nil {
		return nil, fmt.Errorf("tfir: the %T is not a value of the computation %q", x, c.name)
	}
	return v, nil
}

func (c *computation) shapeOf(v *ir.Value) shapes.Shape {
	return shapes.Shape{
		DType: computeDTypes[v.Type().DType()], Dimensions: slices.Clone(v.Type().Dims()), AxisNames: slices.Clone(c.axes[v]),
	}
}

var errOneDevice = fmt.Errorf("tfir runs on one device: %w", compute.ErrNotImplemented)

func (*computation) DistributedSPMD(devices int) error {
	if devices != 1 {
		return errOneDevice
	}
	return nil
}

func (*computation) DistributedAutoSharding(meshes ...compute.Mesh) error {
	for _, mesh := range meshes {
		if slices.ContainsFunc(mesh.AxesSizes, func(size int) bool { return size != 1 }) {
			return errOneDevice
		}
	}
	return nil
}

func (*computation) DeviceAssignment(devices ...compute.DeviceNum) error {
	switch len(devices) {
	case 0:
		return nil
	case 1:
		return checkDevice(devices[0])
	}
	return errOneDevice
}

func (c *computation) Compile() (compute.Executable, error) {
	e, err := c.compile()
	if err != nil {
		return nil, fmt.Errorf("tfir: compiling %q: %w", c.name, err)
	}
	return e, nil
}

func (c *computation) compile() (*executable, error) {
	main := c.main.finished
	switch {
	case main == nil:
		return nil, errors.New("the main function has not returned")
	case main.Block() != nil:
		return nil, errors.New("it was compiled before")
	}
	for _, t := range main.Type.Results() {
		if err := ir.CheckSize(t, c.backend.options.MaxMemory); err != nil {
			return nil, err
		}
	}
	module := ir.NewModule()
	for _, f := range c.named {
		if f.finished != nil {
			module.Top().Append(f.finished)
		}
	}
	program, err := executor.Compile(main, c.backend.options)
	if err != nil {
		return nil, err
	}
	e := &executable{signature: c.main.signature, name: c.name, backend: c.backend, resultTypes: main.Type.Results()}
	e.program.Store(program)
	return e, nil
}
