package outside_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/rewrite/rewritetest"
	"github.com/tfir/tfir/tf"
	"github.com/tfir/tfir/tf/internal/passtest"
	"github.com/tfir/tfir/tf/passes/outside"
)

func TestMarkOps(t *testing.T) {
	name := outside.MarkOps().Name()
	passtest.Suite{MinRun: 9}.Corpus(t, name)
	passtest.Suite{MinRun: 2}.Dir(t, filepath.Join("testdata", name))
}

func TestExtract(t *testing.T) {
	name := outside.Extract().Name()
	passtest.Suite{Runner: passtest.Runner{Prepare: lookUpByElement(t)}, MinRun: 12}.Corpus(t, name)
	passtest.Suite{Check: sameButForShapeText, MinRun: 11}.Dir(t, filepath.Join("testdata", name))
}

func TestPrepareForExport(t *testing.T) {
	name := outside.PrepareForExport().Name()
	passtest.Suite{MinRun: 10}.Corpus(t, name)
	passtest.Suite{MinRun: 2}.Dir(t, filepath.Join("testdata", name))
}

// lookUpByElement makes the made-up op of the mapped cases, whose operand is a matrix,
// elementwise. A mapped op must give the same on shards as on the whole.
func lookUpByElement(t *testing.T) func(*ir.ModuleOp) {
	t.Helper()
	return func(module *ir.ModuleOp) {
		for op := range ir.Walk(module) {
			if op.OpName() == "tf.Lookup" && op.OperandAt(0).Type().Rank() == 2 {
				root, err := ir.NewOp(&ir.State{Name: "tf.Sqrt", Operands: op.AllOperands(), ResultTypes: ir.TypesOf(op.AllResults())})
				require.NoError(t, err)
				op.Block().Insert(root, op)
				op.ResultAt(0).ReplaceAllUsesWith(root.ResultAt(0))
				ir.Erase(op)
			}
		}
	}
}

// sameButForShapeText compares shape functions as IR, since TensorFlow prints locations in them.
func sameButForShapeText(t *testing.T, want, got *ir.ModuleOp) {
	t.Helper()
	for op := range ir.Walk(want) {
		if op, ok := op.(*tf.XlaHostComputeMlirOp); ok && op.HostModule != "" {
			require.NoError(t, op.SetAttr("host_mlir_module", ir.StringAttr(ir.Text(rewritetest.Parse(t, op.HostModule)))))
		}
	}
	passtest.SameIR(t, want, got)
}
