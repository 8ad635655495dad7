package tf

import "github.com/tfir/tfir/ir"

// Collective is the form of the ops in which groups of replicas exchange values. Each
// row of the constant GroupAssignment has the replicas of one group.
type Collective struct {
	ir.Operation
	Input           *ir.Value
	GroupAssignment *ir.Value
	Output          *ir.Value `ir:"result" tf:"T"`
}

// CrossReplicaSumOp gives each replica the sum of its group's inputs.
type CrossReplicaSumOp struct{ Collective }

// XlaAllReduceOp gives each replica its group's inputs combined by ReduceOp, which is
// Add, Mul, Min, Max or Mean.
type XlaAllReduceOp struct {
	Collective
	ReduceOp string `ir:"reduce_op"`
	// Mode is CrossReplica, or CrossReplicaAndPartition for all cores of a replica to take part.
	Mode string `ir:"mode"`
}

// XlaReduceScatterOp is an [XlaAllReduceOp] after which each replica keeps only its own
// part along ScatterDimension.
type XlaReduceScatterOp struct {
	Collective
	ScatterDimension *ir.Value
	ReduceOp         string `ir:"reduce_op"`
}

// AllToAllOp cuts its input into SplitCount parts along SplitDimension, hands one to
// each replica of the group, and joins those received along ConcatDimension.
type AllToAllOp struct {
	Collective
	ConcatDimension int `ir:"concat_dimension"`
	SplitDimension  int `ir:"split_dimension"`
	SplitCount      int `ir:"split_count"`
}

// CollectivePermuteOp sends the input of each source to its target. A replica that is
// no target gets zeros.
type CollectivePermuteOp struct {
	ir.Operation
	Input             *ir.Value
	SourceTargetPairs *ir.Value
	Output            *ir.Value `ir:"result" tf:"T"`
}

// XlaReplicaIDOp yields the number of the replica that runs it.
type XlaReplicaIDOp struct {
	ir.Operation
	ID *ir.Value `ir:"result,name=id" tf:"=i32"`
}

var (
	_ = ir.Define[CrossReplicaSumOp]("tf.CrossReplicaSum", ir.Pure)
	_ = ir.Define[XlaAllReduceOp]("tf.XlaAllReduce", ir.Pure)
	_ = ir.Define[XlaReduceScatterOp]("tf.XlaReduceScatter", ir.Pure)
	_ = ir.Define[AllToAllOp]("tf.AllToAll", ir.Pure)
	_ = ir.Define[CollectivePermuteOp]("tf.CollectivePermute")
	_ = ir.Define[XlaReplicaIDOp]("tf.XlaReplicaId", ir.Pure)
)

// ReplicaAware is an op whose results depend on which replica runs it, or on the
// others, whatever its operands are. It must stay among its replicas.
type ReplicaAware interface {
	ir.Op
	replicaAware()
}

func (*Collective) replicaAware()                    {}
func (*CollectivePermuteOp) replicaAware()           {}
func (*XlaReplicaIDOp) replicaAware()                {}
func (*TPUDeviceOrdinalPlaceholderOp) replicaAware() {}
