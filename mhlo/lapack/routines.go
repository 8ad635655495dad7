package lapack

import (
	"math"

	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/tensor"
)

func potrf(c *call) []*tensor.Tensor {
	lower := c.option("uplo", "LU") == 'L'
	if !c.square() {
		return nil
	}
	factor := kernel.Cholesky(c.threads, c.in[0], lower)
	return []*tensor.Tensor{factor, c.failedIfNaN(factor)}
}

func trsm(c *call) []*tensor.Tensor {
	a, b, form := c.in[0], c.in[1], c.option("trans_x", "NTC")
	t := kernel.Triangular{
		Left: c.option("side", "LR") == 'L', Lower: c.option("uplo", "LU") == 'L', UnitDiagonal: c.option("diag", "NU") == 'U',
		Transpose: form != 'N', Conjugate: form == 'C',
	}
	solved := len(c.batch) + 1
	if t.Left {
		solved--
	}
	fits := b.Rank() == a.Rank() && b.Shape()[:len(c.batch)].Equal(c.batch) && b.Shape()[solved] == c.n
	if !c.square() || !c.require(fits, "%v does not fit %v", ir.TypeOf(b), ir.TypeOf(a)) {
		return nil
	}
	x := t.Solve(c.threads, a, b)
	if len(c.in) > 2 && c.in[2].DType() == x.DType() && c.in[2].Rank() == 0 { // older versions of JAX pass a factor
		x = kernel.Binary(kernel.Multiply, x, kernel.Broadcast(c.in[2], x.Shape(), nil))
	}
	return []*tensor.Tensor{x}
}

// getrf counts rows from 1. Its info is the first pivot that is zero.
func getrf(c *call) []*tensor.Tensor {
	lu, info, steps := kernel.FactorLU(c.threads, c.in[0]), c.stack(tensor.I32), min(c.m, c.n)
	sizes, swaps := tensor.Data[float64](kernel.Unary(kernel.Abs, lu.Factors)), tensor.Data[int32](lu.Swaps)
	for at := len(swaps) - 1; at >= 0; at-- {
		swaps[at]++
		if i, k := at/steps, at%steps; sizes[(i*c.m+k)*c.n+k] == 0 {
			tensor.Data[int32](info)[i] = int32(k + 1)
		}
	}
	return []*tensor.Tensor{lu.Factors, lu.Swaps, info}
}

func geqrf(c *call) []*tensor.Tensor {
	qr := kernel.FactorQR(c.threads, c.in[0])
	return []*tensor.Tensor{qr.Factors, qr.Taus}
}

func orgqr(c *call) []*tensor.Tensor {
	taus, last, wide := c.in[1], len(c.batch), tensor.F64
	fits := taus.Rank() == last+1 && taus.Shape()[:last].Equal(c.batch) && taus.Shape()[last] <= c.n && c.n <= c.m
	if !c.require(fits, "%v does not hold the reflectors of %v", ir.TypeOf(c.in[0]), ir.TypeOf(taus)) {
		return nil
	}
	if taus.DType().IsComplex() {
		wide = tensor.C128
	}
	return []*tensor.Tensor{kernel.Householder{Factors: kernel.Convert(c.in[0], wide), Taus: kernel.Convert(taus, wide)}.Q(c.threads, c.n)}
}

func syevd(c *call) []*tensor.Tensor {
	a, withVectors := c.in[0], c.option("mode", "NV") == 'V'
	if c.option("uplo", "LU") == 'U' {
		a = kernel.Adjoint(a)
	}
	if !c.square() {
		return nil
	}
	values, vectors := kernel.HermitianEigen(c.threads, a, withVectors)
	if !withVectors {
		vectors = a
	}
	return []*tensor.Tensor{vectors, values, c.failedIfNaN(values)}
}

// gesdd yields its operand first, which LAPACK would have overwritten.
func gesdd(c *call) []*tensor.Tensor {
	a := c.in[0]
	want := map[rune]kernel.SingularVectors{'S': kernel.ThinVectors, 'A': kernel.FullVectors}[c.option("mode", "ASN")]
	values, u, v := kernel.SVD(c.threads, a, want)
	if want == kernel.NoVectors {
		u, v = c.stack(a.DType(), c.m, c.m), c.stack(a.DType(), c.n, c.n)
	}
	return []*tensor.Tensor{a, values, u, kernel.Adjoint(v), c.failedIfNaN(values)}
}

// failedIfNaN returns the info of a kernel that marks a matrix's failure with NaN in x.
func (c *call) failedIfNaN(x *tensor.Tensor) *tensor.Tensor {
	info, parts := c.stack(tensor.I32), kernel.Real(x)
	for i := range min(info.Len(), x.Len()) {
		if math.IsNaN(parts.FloatAt(i * (x.Len() / info.Len()))) {
			tensor.Data[int32](info)[i] = 1
		}
	}
	return info
}
