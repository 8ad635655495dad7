package tf

import (
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/resource"
)

// VariableScatter is the form of the ops that change the rows of a variable that Indices
// names, one after the other. Updates has a row for each index, or is a scalar. They
// are evaluated, not lowered, so that they work in place.
type VariableScatter struct {
	ir.Operation
	writesStore
	Resource, Indices, Updates *ir.Value
}

// VariableScatterNd is [VariableScatter] for the slices whose leading coordinates are the
// rows of Indices. One out of range is an error, unless BadIndicesPolicy is IGNORE.
type VariableScatterNd struct {
	VariableScatter
	BadIndicesPolicy string `ir:"bad_indices_policy,optional"`
}

type (
	// ResourceScatterUpdateOp overwrites rows of a variable.
	ResourceScatterUpdateOp struct{ VariableScatter }
	// ResourceScatterAddOp adds to rows of a variable.
	ResourceScatterAddOp struct{ VariableScatter }
	// ResourceScatterSubOp subtracts from rows of a variable.
	ResourceScatterSubOp struct{ VariableScatter }
	// ResourceScatterMulOp multiplies rows of a variable.
	ResourceScatterMulOp struct{ VariableScatter }
	// ResourceScatterDivOp divides rows of a variable.
	ResourceScatterDivOp struct{ VariableScatter }
	// ResourceScatterMinOp lowers rows of a variable to the updates.
	ResourceScatterMinOp struct{ VariableScatter }
	// ResourceScatterMaxOp raises rows of a variable to the updates.
	ResourceScatterMaxOp struct{ VariableScatter }
	// ResourceScatterNdUpdateOp overwrites slices of a variable.
	ResourceScatterNdUpdateOp struct{ VariableScatterNd }
	// ResourceScatterNdAddOp adds to slices of a variable.
	ResourceScatterNdAddOp struct{ VariableScatterNd }
	// ResourceScatterNdSubOp subtracts from slices of a variable.
	ResourceScatterNdSubOp struct{ VariableScatterNd }
	// ResourceScatterNdMinOp lowers slices of a variable to the updates.
	ResourceScatterNdMinOp struct{ VariableScatterNd }
	// ResourceScatterNdMaxOp raises slices of a variable to the updates.
	ResourceScatterNdMaxOp struct{ VariableScatterNd }
)

// scatterCombiners says how each of the ops combines an old element with its update.
var scatterCombiners = map[*ir.OpInfo]*kernel.BinaryFunc{
	ir.Define[ResourceScatterUpdateOp]("tf.ResourceScatterUpdate"):     nil,
	ir.Define[ResourceScatterAddOp]("tf.ResourceScatterAdd"):           new(kernel.Add),
	ir.Define[ResourceScatterSubOp]("tf.ResourceScatterSub"):           new(kernel.Subtract),
	ir.Define[ResourceScatterMulOp]("tf.ResourceScatterMul"):           new(kernel.Multiply),
	ir.Define[ResourceScatterDivOp]("tf.ResourceScatterDiv"):           new(kernel.Divide),
	ir.Define[ResourceScatterMinOp]("tf.ResourceScatterMin"):           new(kernel.Minimum),
	ir.Define[ResourceScatterMaxOp]("tf.ResourceScatterMax"):           new(kernel.Maximum),
	ir.Define[ResourceScatterNdUpdateOp]("tf.ResourceScatterNdUpdate"): nil,
	ir.Define[ResourceScatterNdAddOp]("tf.ResourceScatterNdAdd"):       new(kernel.Add),
	ir.Define[ResourceScatterNdSubOp]("tf.ResourceScatterNdSub"):       new(kernel.Subtract),
	ir.Define[ResourceScatterNdMinOp]("tf.ResourceScatterNdMin"):       new(kernel.Minimum),
	ir.Define[ResourceScatterNdMaxOp]("tf.ResourceScatterNdMax"):       new(kernel.Maximum),
}

func (op *VariableScatter) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return nil, op.scatter(env, in, resource.Scatter{})
}

func (op *VariableScatterNd) Eval(env *ir.Env, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
	return nil, op.scatter(env, in, resource.Scatter{Coordinates: true, IgnoreBad: op.BadIndicesPolicy == "IGNORE"})
}

func (op *VariableScatter) scatter(env *ir.Env, in []*tensor.Tensor, how resource.Scatter) error {
	v, err := ResourceOf[*resource.Variable](env, in[0])
	if err != nil {
		return err
	}
	how.Combine = scatterCombiners[op.Info()]
	return v.Scatter(env, how, in[1], in[2])
}
