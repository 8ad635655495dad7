package tf

import (
	"cmp"
	"errors"
	"fmt"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/resource"
)

// AnonymousName is the shared name that asks for a new variable each time.
const AnonymousName = "cd2c89b7-88b7-44c8-ad83-06c2a9158347"

// VarHandleOp yields a handle to the variable with the given name or, if it has none,
// with that of its node. The subtype of its result is the variable's type.
type VarHandleOp struct {
	ir.Operation
	Container  string    `ir:"container,optional"`
	SharedName string    `ir:"shared_name,optional"`
	Resource   *ir.Value `ir:"result" tf:"=resource"`
}

// MlirLocalVarOp yields a handle to a new variable, which lasts for the run. Only passes make it.
type MlirLocalVarOp struct {
	ir.Operation
	Resource *ir.Value `ir:"result" tf:"=resource"`
}

// ReadVariableOp yields the value that a variable has now.
type ReadVariableOp struct {
	ir.Operation
	Resource *ir.Value
	Value    *ir.Value `ir:"result" tf:"dtype"`
}

// VarIsInitializedOp yields whether a variable has a value.
type VarIsInitializedOp struct {
	ir.Operation
	Resource      *ir.Value
	IsInitialized *ir.Value `ir:"result" tf:"=i1"`
}

// VariableShapeOp is [ShapeOp] of a variable's value.
type VariableShapeOp struct {
	ir.Operation
	Input  *ir.Value
	Output *ir.Value `ir:"result" tf:"out_type=i32"`
}

// ResourceGatherOp is [GatherV2Op] of a variable's value, along the axis BatchDims.
type ResourceGatherOp struct {
	ir.Operation
	Resource, Indices *ir.Value
	BatchDims         int       `ir:"batch_dims,optional"`
	ValidateIndices   bool      `ir:"validate_indices" default:"true"`
	Output            *ir.Value `ir:"result" tf:"dtype"`
}

// ResourceGatherNdOp is [GatherNdOp] of a variable's value.
type ResourceGatherNdOp struct {
	ir.Operation
	Resource, Indices *ir.Value
	Output            *ir.Value `ir:"result" tf:"dtype"`
}

// Assignment is the form of the ops that change all of a variable.
type Assignment struct {
	ir.Operation
	writesStore
	Resource, Value *ir.Value
}

type (
	// AssignAddVariableOp adds a value of its own shape to a variable.
	AssignAddVariableOp struct{ Assignment }
	// AssignSubVariableOp subtracts a value of its own shape from a variable.
	AssignSubVariableOp struct{ Assignment }
)

// AssignVariableOp gives a variable a new value, which with ValidateShape must have
// the shape of the old one.
type AssignVariableOp struct {
	Assignment
	ValidateShape bool `ir:"validate_shape,optional"`
}

// ResourceStridedSliceAssignOp overwrites the part of a variable that [StridedSliceOp] selects.
type ResourceStridedSliceAssignOp struct {
	ir.Operation
	writesStore
	Ref, Begin, End, Strides, Value *ir.Value
	SliceMasks
}

// ResourceCountUpToOp yields an integer variable and adds one to it, or fails if it
// has reached Limit.
type ResourceCountUpToOp struct {
	ir.Operation
	writesStore
	Resource *ir.Value
	Limit    int       `ir:"limit"`
	Output   *ir.Value `ir:"result" tf:"T"`
}

var (
	_ = ir.Define[VarHandleOp]("tf.VarHandleOp")
	_ = ir.Define[MlirLocalVarOp]("tf.MlirLocalVarOp")
	_ = ir.Define[ReadVariableOp]("tf.ReadVariableOp")
	_ = ir.Define[VarIsInitializedOp]("tf.VarIsInitializedOp")
	_ = ir.Define[VariableShapeOp]("tf.VariableShape")
	_ = ir.Define[ResourceGatherOp]("tf.ResourceGather")
	_ = ir.Define[ResourceGatherNdOp]("tf.ResourceGatherNd")
	_ = ir.Define[AssignVariableOp]("tf.AssignVariableOp")
	_ = ir.Define[AssignAddVariableOp]("tf.AssignAddVariableOp")
	_ = ir.Define[AssignSubVariableOp]("tf.AssignSubVariableOp")
	_ = ir.Define[ResourceStridedSliceAssignOp]("tf.ResourceStridedSliceAssign")
	_ = ir.Define[ResourceCountUpToOp]("tf.ResourceCountUpTo")
)

// VariableType returns the type of the variable that a handle refers to, if that is known.
func VariableType(handle *ir.Value) (*ir.Type, bool) {
	if held := heldTypes(handle, 1); held != nil {
		return held[0], true
	}
	return nil, false
}

// resourceName returns what a resource is known by: its shared name, or else its node's.
func resourceName(op ir.Op, shared string) string {
	loc := op.Loc()
	for site, inlined := loc.(*ir.CallSiteLoc); inlined; site, inlined = loc.(*ir.CallSiteLoc) {
		loc = site.Callee
	}
	if shared != "" || loc == nil {
		return shared
	}
	return loc.String()
}

// Name returns the variable's name within its container.
func (op *VarHandleOp) Name() string { return resourceName(op, op.SharedName) }

func (*VarHandleOp) resultType(_ *ir.Type, attrs ir.DictAttr) *ir.Type {
	elem, ok := attrs.Get("dtype").(*ir.Type)
	if !ok {
		return ir.TensorOf(Resource())
	}
	shape, _ := attrs.Get("shape").(ShapeAttr)
	return ir.TensorOf(Resource(shape.Of(elem)))
}

func (op *VarHandleOp) Eval(env *ir.Env, _ []*tensor.Tensor) ([]*tensor.Tensor, error) {
	name := cmp.Or(op.Name(), AnonymousName)
	if name == AnonymousName {
		return yields(newLocalVariable(env, "anonymous"))
	}
	return yields(SharedResource(env, op.Container, name, func() (*resource.Variable, error) {
		return &resource.Variable{Name: name, Account: accountOf(env)}, nil
	}))
}

func (*MlirLocalVarOp) Eval(env *ir.Env, _ []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return yields(newLocalVariable(env, "local"))
}

func newLocalVariable(env *ir.Env, name string) (*tensor.Tensor, error) {
	r, err := runOf(env)
	if err != nil {
		return nil, err
	}
	return NewLocalResource(env, &resource.Variable{Name: name, Account: &r.account})
}

// withVariable is the Eval of an op whose first operand is a variable, and which has one result.
func withVariable(env *ir.Env, in []*tensor.Tensor, f func(*resource.Variable) (*tensor.Tensor, error)) ([]*tensor.Tensor, error) {
	v, err := ResourceOf[*resource.Variable](env, in[0])
	if err != nil {
		return nil, err
	}
	return yields(f(v))
}

func (op *ReadVariableOp) Infer() ([]*ir.Type, error) {
	if t, known := VariableType(op.Resource); known {
		return []*ir.Type{t}, nil
	}
	return declaredType(op.Value)
}

func (*ReadVariableOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	r, err := runOf(env)
	if err != nil {
		return nil, err
	}
	return withVariable(env, in, func(v *resource.Variable) (*tensor.Tensor, error) { return v.ReadUnder(env, r.lease) })
}

func (*VarIsInitializedOp) Infer() ([]*ir.Type, error) {
	return []*ir.Type{ir.Tensor(tensor.Bool)}, nil
}

func (*VarIsInitializedOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return withVariable(env, in, func(v *resource.Variable) (*tensor.Tensor, error) {
		has, err := v.Initialized(env)
		return tensor.Scalar(has), err
	})
}

func (op *VariableShapeOp) Infer() ([]*ir.Type, error) {
	if op.Output == nil || !op.Output.Type().DType().IsInteger() {
		return nil, errors.New("the result must be given a type of integers")
	}
	rank := ir.Dynamic
	if t, known := VariableType(op.Input); known && t.Ranked() {
		rank = t.Rank()
	}
	return []*ir.Type{op.Output.Type().WithDims(rank)}, nil
}

func (op *VariableShapeOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return withVariable(env, in, func(v *resource.Variable) (*tensor.Tensor, error) {
		shape, err := v.Shape(env)
		return tensor.FromInts(op.Output.Type().DType(), shape, len(shape)), err
	})
}

func (op *ResourceGatherOp) batch(indexRank int) int {
	if op.BatchDims < 0 {
		return op.BatchDims + indexRank
	}
	return op.BatchDims
}

func (op *ResourceGatherOp) Infer() ([]*ir.Type, error) {
	params, known := VariableType(op.Resource)
	indices := op.Indices.Type()
	if !known || !params.Ranked() || !indices.Ranked() {
		return declaredType(op.Output)
	}
	batch := op.batch(indices.Rank())
	if batch < 0 || batch >= params.Rank() {
		return nil, fmt.Errorf("%v cannot be indexed by %v, with %d batch dimensions", params, indices, op.BatchDims)
	}
	return []*ir.Type{params.WithDims(append(slices.Clone(indices.Dims()), params.Dims()[batch+1:]...)...)}, nil
}

func (op *ResourceGatherOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return withVariable(env, in, func(v *resource.Variable) (*tensor.Tensor, error) {
		return v.Gather(env, in[1], op.batch(in[1].Rank()))
	})
}

func (op *AssignVariableOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	v, err := ResourceOf[*resource.Variable](env, in[0])
	if err != nil {
		return nil, err
	}
	return nil, v.Assign(env, threads(env), in[1], op.ValidateShape)
}

func (op *ResourceCountUpToOp) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return withVariable(env, in, func(v *resource.Variable) (*tensor.Tensor, error) {
		count, err := v.Read(env)
		switch {
		case err != nil:
			return nil, err
		case count.Rank() != 0 || !count.DType().IsInteger():
			return nil, fmt.Errorf("the variable must be one integer, but is a %v", ir.TypeOf(count))
		case count.Ints()[0] >= op.Limit:
			return nil, fmt.Errorf("the count has reached its limit of %d", op.Limit)
		}
		return count, v.Assign(env, threads(env), tensor.FromInts(count.DType(), []int{count.Ints()[0] + 1}), true)
	})
}

// Effects implements [ir.Effecter].
func (*VarHandleOp) Effects() ir.Effect { return ir.Allocates }

// Effects implements [ir.Effecter].
func (*MlirLocalVarOp) Effects() ir.Effect { return ir.Allocates }

// Effects implements [ir.Effecter].
func (*ReadVariableOp) Effects() ir.Effect { return ir.Reads }

// Effects implements [ir.Effecter].
func (*VarIsInitializedOp) Effects() ir.Effect { return ir.Reads }

// Effects implements [ir.Effecter].
func (*VariableShapeOp) Effects() ir.Effect { return ir.Reads }

// Effects implements [ir.Effecter].
func (*ResourceGatherOp) Effects() ir.Effect { return ir.Reads }

// Effects implements [ir.Effecter].
func (*ResourceGatherNdOp) Effects() ir.Effect { return ir.Reads }
