package optimize

import (
	"github.com/tfir/tfir/executor/internal/fuse"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/rewrite"
)

// transposeLongColumns copies a matrix into rows, where a product would sum down its long
// columns, as the gradient of a layer's weights does. A kernel packs only the other
// operand, and would take a line and a page of this one for each term.
func transposeLongColumns(op *mhlo.DotGeneralOp, rw *rewrite.Rewriter) error {
	const shortestColumn, shortestRow, fewestUses = 1024, 128, 128
	dims, numbers := dimsOf(op.LHS), op.Dimensions
	if !fuse.IsNative(op) || len(dims) != 2 || len(numbers.LHSBatching) > 0 || len(numbers.LHSContracting) != 1 || numbers.LHSContracting[0] != 0 {
		return rw.Skip("it does not sum down the columns of a matrix")
	}
	if dims[0] < shortestColumn || dims[1] < shortestRow || op.Result.Type().Len()/dims[1] < fewestUses {
		return rw.Skip("the copy would cost more than it saves")
	}
	rows := fuse.InMemory(rw.Builder, mhlo.Transpose(rw.Builder, op.LHS, 1, 0))
	return rw.Modify(op, func() { op.LHS, op.Dimensions.LHSContracting = rows, []int{1} })
}
