package tf

import (
	"errors"

	"github.com/tfir/tfir/ir"
)

// TPUReplicateMetadataOp says how to run the ops that have the same extra attribute
// _replication_info. Only the two counts matter without a TPU.
type TPUReplicateMetadataOp struct {
	ir.Operation
	NumReplicas               int      `ir:"num_replicas"`
	NumCoresPerReplica        int      `ir:"num_cores_per_replica" default:"1"`
	Topology                  string   `ir:"topology,optional"`
	UseTPU                    bool     `ir:"use_tpu" default:"true"`
	DeviceAssignment          []int    `ir:"device_assignment,list,optional"`
	ComputationShape          []int    `ir:"computation_shape,list,optional"`
	HostComputeCore           []string `ir:"host_compute_core,optional"`
	PaddingMap                []string `ir:"padding_map,optional"`
	StepMarkerLocation        string   `ir:"step_marker_location" default:"STEP_MARK_AT_ENTRY"`
	AllowSoftPlacement        bool     `ir:"allow_soft_placement,optional"`
	UseSPMDForXLAPartitioning bool     `ir:"use_spmd_for_xla_partitioning,optional"`
	TPUCompileOptionsProto    string   `ir:"tpu_compile_options_proto,optional"`
}

// TPUReplicatedInputOp gives each replica its own one of Inputs or, if IsPacked, the only one.
type TPUReplicatedInputOp struct {
	ir.Operation
	Inputs             []*ir.Value
	IsMirroredVariable bool      `ir:"is_mirrored_variable,optional"`
	Index              int       `ir:"index" default:"-1"`
	IsPacked           bool      `ir:"is_packed,optional"`
	Output             *ir.Value `ir:"result" tf:"T"`
}

// TPUReplicatedOutputOp yields the value that Input has in each replica.
type TPUReplicatedOutputOp struct {
	ir.Operation
	Input   *ir.Value
	Outputs []*ir.Value `ir:"result" tf:"num_replicas*T"`
}

// PartitionedInput is the form of the ops that join the parts which the cores of a
// replica have of a tensor.
type PartitionedInput struct {
	ir.Operation
	Inputs   []*ir.Value
	Sharding string    `ir:"_XlaSharding,optional"`
	Output   *ir.Value `ir:"result" tf:"T"`
}

func (op *PartitionedInput) Verify() error {
	if len(op.Inputs) == 0 {
		return errors.New("there must be at least one input")
	}
	return nil
}

// TPUPartitionedInputOp joins its inputs along PartitionDim. If that is -1, each is the whole.
type TPUPartitionedInputOp struct {
	PartitionedInput
	PartitionDim int `ir:"partition_dim,optional"`
}

// TPUPartitionedInputV2Op joins PartitionDims blocks along each dimension, which are
// in row-major order or, if IsPacked, all the one input. With no counts, each is the whole.
type TPUPartitionedInputV2Op struct {
	PartitionedInput
	PartitionDims []int `ir:"partition_dims,list"`
	IsPacked      bool  `ir:"is_packed,optional"`
}

// PartitionedOutput is the form of the ops that divide a tensor among the cores of a replica.
type PartitionedOutput struct {
	ir.Operation
	Inputs   *ir.Value
	Sharding string      `ir:"_XlaSharding,optional"`
	Output   []*ir.Value `ir:"result" tf:"num_splits*T"`
}

// TPUPartitionedOutputOp undoes [TPUPartitionedInputOp].
type TPUPartitionedOutputOp struct {
	PartitionedOutput
	PartitionDim int `ir:"partition_dim,optional"`
}

// TPUPartitionedOutputV2Op undoes [TPUPartitionedInputV2Op].
type TPUPartitionedOutputV2Op struct {
	PartitionedOutput
	PartitionDims []int `ir:"partition_dims,list"`
}

// TPUDeviceOrdinalPlaceholderOp yields the number, on its host, of the device that is
// the given core of this replica.
type TPUDeviceOrdinalPlaceholderOp struct {
	ir.Operation
	LogicalCore   int       `ir:"logical_core"`
	DeviceOrdinal *ir.Value `ir:"result" tf:"=i64"`
}

// TPUCompileMlirOp compiles a module for a TPU, and yields the key of each core's
// program. It needs a TPU, and so cannot be run.
type TPUCompileMlirOp struct {
	ir.Operation
	DynamicShapes     []*ir.Value
	MlirModule        string      `ir:"mlir_module,optional"`
	Metadata          string      `ir:"metadata"`
	CompilationStatus *ir.Value   `ir:"result" tf:"=string"`
	Program           []*ir.Value `ir:"result" tf:"num_computations*=string"`
}

var (
	_ = ir.Define[TPUReplicateMetadataOp]("tf.TPUReplicateMetadata")
	_ = ir.Define[TPUReplicatedInputOp]("tf.TPUReplicatedInput", ir.Pure)
	_ = ir.Define[TPUReplicatedOutputOp]("tf.TPUReplicatedOutput", ir.Pure)
	_ = ir.Define[TPUPartitionedInputOp]("tf.TPUPartitionedInput", ir.Pure)
	_ = ir.Define[TPUPartitionedInputV2Op]("tf.TPUPartitionedInputV2", ir.Pure)
	_ = ir.Define[TPUPartitionedOutputOp]("tf.TPUPartitionedOutput", ir.Pure)
	_ = ir.Define[TPUPartitionedOutputV2Op]("tf.TPUPartitionedOutputV2", ir.Pure)
	_ = ir.Define[TPUDeviceOrdinalPlaceholderOp]("tf._TPUDeviceOrdinalPlaceholder", ir.Pure)
	_ = ir.Define[TPUCompileMlirOp]("tf._TPUCompileMlir")
)
