package kernel

import (
	"math"

	"golang.org/x/exp/slices"
)

// rootsOfUnity returns e^(2πi·k/n) for each k below n. Each is a coarse step times
// a fine one, so only about √n sines are needed.
func rootsOfUnity[T float](n int) []phasor[T] {
	step := 2
	for step*step <= n/2 {
		step *= 2
	}
	fine := make([]phasor[float64], min(step, n/2+1))
	for k := range fine {
		fine[k] = rootOfUnity(k, n)
	}
	roots := make([]phasor[T], n+1)
	for first := 0; first <= n/2; first += step {
		coarse := rootOfUnity(first, n)
		for k := first; k <= min(n/2, first+step-1); k++ {
			z := fine[k-first].times(coarse)
			roots[n-k], roots[k] = phasor[T]{T(z.re), T(-z.im)}, phasor[T]{T(z.re), T(z.im)}
		}
	}
	return slices.Clip(roots[:n])
}

// rootOfUnity is for k up to n/2. Symmetry brings the angle into the first octant.
func rootOfUnity(k, n int) phasor[float64] {
	const eighthTurnTail = 3.061616997868383e-17 // π/4 less its nearest float64
	unit := longQuotient([2]float64{math.Pi / 4, eighthTurnTail}, float64(n))
	at := func(units int) phasor[float64] { return unitPhasor(float64(units) * (unit[0] + unit[1])) }
	switch k *= 8; {
	case k < n:
		return at(k)
	case k < 2*n:
		return at(2*n - k).conj().timesI()
	case k < 3*n:
		return at(k - 2*n).timesI()
	}
	return at(4*n - k).conj().scaled(-1)
}

// unitPhasor returns the cosine and sine of an angle up to π/4, correctly rounded
// as those of package math are not, from their series in twice the precision.
func unitPhasor(angle float64) phasor[float64] {
	x := [2]float64{angle}
	square := longProduct(x, x)
	series := func(last int) [2]float64 {
		sum := [2]float64{1}
		for k := last; k > 1; k -= 2 {
			term := longQuotient(longProduct(sum, square), float64(k*(k-1)))
			head := 1 - term[0]
			sum = [2]float64{head, 1 - head - term[0] - term[1]}
		}
		return sum
	}
	cos, sin := series(22), longProduct(series(23), x)
	return phasor[float64]{cos[0] + cos[1], sin[0]}
}

// longQuotient divides the sum of a head and a tiny tail.
func longQuotient(a [2]float64, divisor float64) [2]float64 {
	head := a[0] / divisor
	return [2]float64{head, (math.FMA(-head, divisor, a[0]) + a[1]) / divisor}
}
