package schedule

import (
	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/executor/internal/nest"
)

// mix returns the sum of terms, weighted. The even terms and the odd ones are summed
// apart and up to sign, so that rows which differ in the sign of one half share both.
func (v *vector) mix(weights []float32, terms []*nest.Expr) loop.Value {
	even, evenSign := v.halfSum(weights, terms, 0)
	odd, oddSign := v.halfSum(weights, terms, 1)
	switch {
	case even == 0 && odd == 0:
		return v.Float(0)
	case even == 0:
		return v.weighted(0, oddSign, odd)
	case odd == 0:
		return v.weighted(0, evenSign, even)
	case evenSign < 0:
		return v.weighted(v.weighted(0, oddSign, odd), evenSign, even)
	}
	return v.weighted(even, oddSign, odd)
}

// halfSum returns the sum of every other term from the first, as a sign and a value whose
// last weight is positive. The value is none if all weights are zero.
func (v *vector) halfSum(weights []float32, terms []*nest.Expr, first int) (sum loop.Value, sign float32) {
	for i := len(weights) - 1; i >= 0; i-- {
		if i%2 != first || weights[i] == 0 {
			continue
		}
		if sum == 0 {
			if sign = 1; weights[i] < 0 {
				sign = -1
			}
		}
		sum = v.weighted(sum, sign*weights[i], v.value(terms[i]))
	}
	return sum, sign
}

// weighted returns sum + weight·x. The sum may be none.
func (v *vector) weighted(sum loop.Value, weight float32, x loop.Value) loop.Value {
	switch {
	case sum == 0 && weight == 1:
		return x
	case sum == 0:
		return v.Op(loop.Mul, x, v.Float(float64(weight)))
	case weight == 1:
		return v.Op(loop.Add, sum, x)
	case weight == -1:
		return v.Op(loop.Sub, sum, x)
	}
	return v.Op(loop.MulAdd, x, v.Float(float64(weight)), sum)
}
