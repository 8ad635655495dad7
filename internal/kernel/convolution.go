package kernel

import (
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/tensor"
)

// Convolution describes a convolution. Each layout lists a tensor's dimensions in
// the order in which the kernel wants them.
type Convolution struct {
	Input, Output              []int // batch, spatial..., feature
	Kernel                     []int // spatial..., input feature, output feature
	Window                     []WindowDim
	FeatureGroups, BatchGroups int
}

// Pixels returns the layout of an input or an output.
func Pixels(batch int, spatial []int, feature int) []int {
	return joined([]int{batch}, spatial, []int{feature})
}

// Convolve returns the plan of the convolution of an input with weights, for a result of dtype.
func Convolve(c Convolution, input, weights tensor.Shape, dtype tensor.DType) Plan {
	x, last := intlist.Pick(input, c.Input), len(input)-1
	v := convolver{
		sliding: slide(c.Window, x[1:last]), Convolution: c,
		batch: x[0] / c.BatchGroups, inputs: x[last], outputs: weights[c.Kernel[last]],
	}
	plan := Plan{
		DType: accumulator(dtype), Orders: [][]int{c.Input, c.Kernel},
		Dims: joined([]int{v.batch}, v.positions, []int{v.outputs}), Restore: intlist.Inverse(c.Output),
	}
	v.lens = [3]int{tensor.Shape(plan.Dims).Len(), input.Len(), weights.Len()}
	switch {
	case v.lens[0] == 0 || v.lens[2] == 0:
	case c.FeatureGroups > 1 && c.FeatureGroups == v.inputs && v.taps.Len() <= longestDot:
		plan.Routine = map[tensor.DType]func(convolver) Routine{
			tensor.I32: depthwise[int32], tensor.I64: depthwise[int64], tensor.U64: depthwise[uint64],
			tensor.F32: depthwise[float32], tensor.F64: depthwise[float64],
			tensor.C64: depthwise[complex64], tensor.C128: depthwise[complex128],
		}[plan.DType](v)
	default:
		p := v.product()
		if p.byColumn {
			plan.Orders[1] = joined(c.Kernel[last:], c.Kernel[:last])
		}
		plan.Routine = p.routine(plan.DType)
	}
	return plan
}

type convolver struct {
	Convolution
	*sliding
	batch           int    // of the result
	inputs, outputs int    // features
	lens            [3]int // of the result, the input and the weights
}

// product has a batch for each group, and as a row of A the patch under the window at a position.
func (c convolver) product() product {
	groups, features, positions := c.FeatureGroups*c.BatchGroups, c.inputs/c.FeatureGroups, c.positions.Len()
	p := product{
		batches: groups, m: c.batch * positions, n: c.outputs / groups,
		taps: c.taps.Len(), run: features, step: 1, ldb: c.outputs, ldc: c.outputs, lens: c.lens,
	}
	image, width, groupStep := c.input.Len()*c.inputs, p.n, p.n
	if k := p.taps * p.run; p.n < shortRow && k >= shortRow {
		p.byColumn, p.ldb, groupStep = true, k, p.n*k
	}
	p.origins = func(group int) (int, int) { return group * groupStep, group * width }
	p.runs = func(starts []int, group, row int) {
		base := (group%c.BatchGroups*c.batch+row/positions)*image + group%c.FeatureGroups*features
		c.under(starts, row%positions)
		for tap, source := range starts {
			if source != padding {
				starts[tap] = base + source*c.inputs
			}
		}
	}
	return p
}

// depthwise is for groups of one feature, whose matrices would be a column wide.
// It runs along the features instead, and its points are the pixels of the result.
func depthwise[T anySum](c convolver) Routine {
	positions, taps, image, zeros := c.positions.Len(), c.taps.Len(), c.input.Len()*c.inputs, make([]T, c.inputs)
	run := func(buffers []address, scratch []byte, first, count int) {
		out, x, w := sliceAt[T](buffers[0], c.lens[0]), sliceAt[T](buffers[1], c.lens[1]), sliceAt[T](buffers[2], c.lens[2])
		sources := carve[int](&scratch, taps)
		for row := first; row < first+count; row++ {
			sums, pixels := out[row*c.outputs:][:c.outputs], x[row/positions*image:]
			pixel := func(tap int) []T {
				if sources[tap] == padding {
					return zeros
				}
				return pixels[sources[tap]*c.inputs:][:c.inputs]
			}
			clear(sums)
			c.under(sources, row%positions)
			tap := 0
			for ; tap+3 <= taps && c.outputs == c.inputs; tap += 3 {
				addThreeTaps(sums, pixel(tap), pixel(tap+1), pixel(tap+2), w[tap*c.outputs:])
			}
			for ; tap < taps; tap++ {
				addTap(sums, pixel(tap), w[tap*c.outputs:])
			}
		}
	}
	return Routine{c.batch * positions, float64(c.lens[0]) * float64(taps), roomFor[int](taps), run}
}

// addTap adds a pixel times its weights to sums, which has some for each feature.
func addTap[T anySum](sums, x, w []T) {
	multiplier := len(sums) / len(x)
	for first := range multiplier {
		for f, v := range x {
			sums[f*multiplier+first] += v * w[f*multiplier+first]
		}
	}
}

// addThreeTaps is [addTap] thrice, for one sum to a feature, which it loads and stores once.
func addThreeTaps[T anySum](sums, x, y, z, w []T) {
	n := len(sums)
	x, y, z = x[:n], y[:n], z[:n]
	wx, wy, wz := w[:n], w[n:][:n], w[2*n:][:n]
	for f, sum := range sums {
		sums[f] = sum + x[f]*wx[f] + y[f]*wy[f] + z[f]*wz[f]
	}
}
