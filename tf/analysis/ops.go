package analysis

import (
	"strings"

	"github.com/tfir/tfir/ir"
)

// This file has what TensorFlow declares of its ops beyond what [ir.EffectsOf] says. It
// goes by name, since a graph may hold ops that only a TPU can run and nobody defined.

// allocation says which resource an op's new handle refers to: one of the two below, or
// else the one that stands for all of its sort.
type allocation string

const (
	byName allocation = "by name"
	anew   allocation = "anew"
)

var allocators = byOpName(map[allocation]string{
	byName: "VarHandleOp SummaryWriter",
	anew: `StackV2 AnonymousIterator AnonymousIteratorV2 AnonymousIteratorV3 AnonymousMemoryCache AnonymousMultiDeviceIterator
		AnonymousMultiDeviceIteratorV3 AnonymousRandomSeedGenerator AnonymousSeedGenerator`,
	"tables":    "HashTableV2 MutableHashTableV2 MutableHashTableOfTensorsV2 MutableDenseHashTableV2",
	"arrays":    "TensorArrayV3",
	"iterators": "Iterator IteratorV2 IteratorFromStringHandle IteratorFromStringHandleV2 MultiDeviceIterator OneShotIterator",
})

// behaviour is what an op does to state.
type behaviour struct {
	handles  ir.Effect // to the resources of its operands
	implicit string    // the resources that it writes without a handle, separated by spaces
	instance string    // the attributes that tell one such resource from another, likewise
	mustRun  bool
}

const (
	sends    = "send"
	receives = "receive"

	rendezvous = "send_device send_device_incarnation recv_device tensor_name"
)

var behaviours = byOpName(map[behaviour]string{
	{}:                  "EnsureShape Placeholder RandomUniform GlobalIterId",
	{mustRun: true}:     "_TPUCompileMlir TPUCompile TPUCompilationResult TPUCompileSucceededAssert",
	{handles: ir.Reads}: "TensorArrayReadV3 TensorArrayGatherV3 TensorArrayConcatV3 TensorArraySizeV3 IteratorToStringHandle",
	{handles: ir.Writes}: `DestroyResourceOp IteratorGetNext IteratorGetNextSync IteratorGetNextAsOptional MakeIterator DeleteIterator
		WriteSummary WriteScalarSummary WriteHistogramSummary WriteImageSummary WriteAudioSummary FlushSummaryWriter CloseSummaryWriter`,
	{implicit: "random"}: `RandomStandardNormal TruncatedNormal ParameterizedTruncatedNormal RandomUniformInt RandomShuffle
		RandomGamma RandomPoisson RandomPoissonV2`,
	{implicit: sends}:                            "XlaSendToHost Send",
	{implicit: sends, instance: "key"}:           "_XlaSendFromHost _XlaSendFromHostV2",
	{implicit: sends, instance: rendezvous}:      "_Send _HostSend",
	{implicit: receives}:                         "XlaRecvFromHost Recv",
	{implicit: receives, instance: "key"}:        "_XlaRecvAtHost _XlaRecvAtHostV2",
	{implicit: receives, instance: rendezvous}:   "_Recv _HostRecv",
	{implicit: sends + " " + receives + " host"}: "_XlaHostComputeMlir XlaHostCompute",
	{implicit: "execute", handles: ir.Writes}:    "TPUExecute TPUExecuteAndUpdateVariables",
	{implicit: "generator"}:                      "GeneratorDataset",
	{implicit: "embedding", instance: "device", mustRun: true}: `EnqueueTPUEmbeddingArbitraryTensorBatch EnqueueTPUEmbeddingBatch EnqueueTPUEmbeddingIntegerBatch
		EnqueueTPUEmbeddingRaggedTensorBatch EnqueueTPUEmbeddingSparseBatch EnqueueTPUEmbeddingSparseTensorBatch`,
})

func byOpName[T comparable](lists map[T]string) map[string]T {
	byName := map[string]T{}
	for value, names := range lists {
		for name := range strings.FieldsSeq(names) {
			byName["tf."+name] = value
		}
	}
	return byName
}

// MustRun reports whether op has to stay in a graph although no edge leads from it.
func MustRun(op ir.Op) bool { return behaviours[op.OpName()].mustRun }

// runsOnce reports whether op only runs its one region, and gives what that yields.
func runsOnce(op ir.Op) bool {
	switch op.OpName() {
	case "tf_executor.graph", "tf_executor.island", "tf_device.launch", "tf_device.cluster":
		return true
	}
	return false
}
