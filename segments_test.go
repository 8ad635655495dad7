package tfir_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir"
	"github.com/tfir/tfir/tensor"
)

// Machine code combines these rows, on several threads.
func TestSortedSegmentsOfWideRows(t *testing.T) {
	const terms, segments, width = 3000, 700, 70
	model, err := loadText("m.mlir", `!x = tensor<?x?xf32>
		!i = tensor<?xi32>
		func.func @main(%x: !x, %rows: !i, %ids: !i, %n: tensor<i32>) -> (!x, !x) {
			%max = "tf.SegmentMax"(%x, %ids) : (!x, !i) -> !x
			%sum = "tf.SparseSegmentSumWithNumSegments"(%x, %rows, %ids, %n) : (!x, !i, !i, tensor<i32>) -> !x
			return %max, %sum : !x, !x
		}`)
	require.NoError(t, err)
	random := rand.New(rand.NewPCG(1, 2))
	x, rows, ids := make([]float32, terms*width), make([]int32, terms), make([]int32, terms)
	for i := range x {
		x[i] = random.Float32() - 1
	}
	for i := range terms {
		rows[i], ids[i] = random.Int32N(terms), 5+random.Int32N(1+random.Int32N(segments-10)) // so that some are empty, at both ends too
	}
	slices.Sort(ids)

	greatest, sums := make([]float32, (ids[terms-1]+1)*width), make([]float32, segments*width)
	for i, id := range ids {
		for j := range width {
			at := int(id)*width + j
			if sums[at] += x[int(rows[i])*width+j]; i == 0 || ids[i-1] != id || x[i*width+j] > greatest[at] {
				greatest[at] = x[i*width+j]
			}
		}
	}
	for range 2 { // the second run meets used memory
		out := mustRun(t, model, tfir.Tensors{
			"arg0": tensor.Of(x, terms, width), "arg1": tensor.Vector(rows...), "arg2": tensor.Vector(ids...), "arg3": tensor.Scalar[int32](segments),
		})
		require.Equal(t, greatest, tensor.Data[float32](out["result0"]))
		require.Equal(t, sums, tensor.Data[float32](out["result1"]))
	}
}
