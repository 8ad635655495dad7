package kernel

import (
	"github.com/tfir/tfir/internal/intlist"
	"github.com/tfir/tfir/tensor"
)

// Scan returns, at each index along an axis, init combined with the elements up to
// that index or, with reverse, from it on. It takes linear time, and combines
// pairwise, so f must be associative.
func Scan(f Lanes, inputs, inits []*tensor.Tensor, axis int, reverse bool) ([]*tensor.Tensor, error) {
	order := []int{axis}
	for d := range inputs[0].Rank() {
		if d != axis {
			order = append(order, d)
		}
	}
	step, flipped := f.on, []int(nil)
	if reverse {
		step, flipped = func(later, earlier []*tensor.Tensor) ([]*tensor.Tensor, error) { return f.on(earlier, later) }, []int{0}
	}
	dims := sizesOf(inputs[0], order)
	rows := each(inputs, func(x *tensor.Tensor) *tensor.Tensor { return Reverse(Arranged(x, order), flipped) })
	rows, err := scanRows(step, rows, dims[0], dims[1:].Len())
	if err == nil {
		rows, err = f.on(each(inits, func(init *tensor.Tensor) *tensor.Tensor { return filled(init, rows[0].Shape()...) }), rows)
	}
	if err != nil {
		return nil, err
	}
	return each(rows, func(x *tensor.Tensor) *tensor.Tensor {
		return Arranged(Reverse(shaped(x, dims...), flipped), intlist.Inverse(order))
	}), nil
}

// scanRows scans the combined pairs of rows, which gives the odd rows of the result,
// and combines each of those with the row that follows.
func scanRows(combine func(left, right []*tensor.Tensor) ([]*tensor.Tensor, error), rows []*tensor.Tensor, n, lanes int) ([]*tensor.Tensor, error) {
	if n < 2 {
		return rows, nil
	}
	odd, err := combine(takeRows(rows, 0, 2, n/2, lanes), takeRows(rows, 1, 2, n/2, lanes))
	if err == nil {
		odd, err = scanRows(combine, odd, n/2, lanes)
	}
	if err != nil {
		return nil, err
	}
	even, err := combine(takeRows(odd, 0, 1, (n-1)/2, lanes), takeRows(rows, 2, 2, (n-1)/2, lanes))
	if err != nil {
		return nil, err
	}
	out := each(rows, (*tensor.Tensor).Clone)
	for i, x := range out {
		move(x, window{lanes, []int{2 * lanes, 1}}, odd[i], window{0, []int{lanes, 1}}, []int{n / 2, lanes})
		move(x, window{2 * lanes, []int{2 * lanes, 1}}, even[i], window{0, []int{lanes, 1}}, []int{(n - 1) / 2, lanes})
	}
	return out, nil
}
