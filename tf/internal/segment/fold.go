package segment

import (
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/rows"
)

// hasVectors reports whether machine code combines the rows of data. Longer ones would keep
// the garbage collector waiting.
func (s Segments) hasVectors(data *tensor.Tensor) bool {
	const shortest, longest = 4, 1 << 16
	width := rows.Width(data)
	return s.sorted && s.Threads.Vectors != nil && data.DType() == tensor.F32 && shortest <= width && width <= longest
}

// areLong reports whether a call for each segment costs less than adding its rows in Go.
func (s Segments) areLong(data *tensor.Tensor) bool {
	const perRow, perCall = 16, 250 // in the time of adding one element
	return len(s.IDs)*(rows.Width(data)+perRow) >= perCall*min(s.Count, len(s.IDs))
}

// fold sets each row of result to its segment's terms, combined, or to empty.
func (s Segments) fold(m kernel.Monoid, result, data *tensor.Tensor, empty float32) {
	out, width := tensor.Data[float32](result), rows.Width(data)
	s.Threads.Each(s.Count, float64(len(s.IDs)+s.Count)*(8+float64(width)/8), func(low, high int) {
		first, _ := slices.BinarySearch(s.IDs, int64(low))
		end, _ := slices.BinarySearch(s.IDs, int64(high))
		runs, x := kernel.Runs{IDs: s.IDs[first:end], Width: width}, tensor.Data[float32](data)
		if s.Rows != nil {
			runs.Rows = s.Rows[first:end]
		} else {
			x = x[first*width:]
		}
		s.Threads.Vectors.FoldRuns(m, out, x, runs)

		fillUpTo := func(id int) {
			for i := low * width; i < id*width; i++ {
				out[i] = empty
			}
			low = id + 1
		}
		for _, id := range runs.IDs {
			fillUpTo(int(id))
		}
		fillUpTo(high)
	})
}
