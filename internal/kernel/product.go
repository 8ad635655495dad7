package kernel

import (
	"math/bits"

	"gonum.org/v1/gonum/blas/gonum"

	"github.com/tfir/tfir/tensor"
)

// product describes C = A·B for each of some batches, where A is m×k and B is k×n.
//
// A is never in memory as a matrix. A row of it is several runs of the left operand,
// one for each tap of a convolution's window, and is gathered when a tile needs it.
type product struct {
	batches, m, n   int
	taps, run, step int    // k is taps·run, and the elements of a run lie step apart
	ldb, ldc        int    // the distance between rows
	byColumn        bool   // whether it is B's transpose that is stored
	lens            [3]int // of C and the operands that hold A and B
	swapped         bool   // whether B is the first operand

	// runs sets where each run of a row begins, or padding for a run of zeros.
	runs func(starts []int, batch, row int)
	// origins returns where a batch's B and C begin.
	origins func(batch int) (b, c int)
}

const (
	// longestDot is the most products that are summed in a row. Longer sums are
	// halved, so that their rounding error grows with the logarithm of their length.
	longestDot = 512
	// shortRow is the width from which B is better stored by row.
	shortRow = 8

	// A tile of C stays in the innermost cache.
	tileLen, maxTileWidth, maxTileHeight = 6144, 384, 48
	// maxStarts bounds the table of a tile's runs.
	maxStarts = 1 << 16
)

func (p product) routine(dtype tensor.DType) Routine {
	return map[tensor.DType]func(product) Routine{
		tensor.I32: multiplying[int32], tensor.I64: multiplying[int64], tensor.U64: multiplying[uint64],
		tensor.F32: multiplying[float32], tensor.F64: multiplying[float64],
		tensor.C64: multiplying[complex64], tensor.C128: multiplying[complex128],
	}[dtype](p)
}

// multiplying returns the routine whose points are tiles of C. Those that read the
// same columns of B follow each other.
func multiplying[T anySum](p product) Routine {
	k, width := p.taps*p.run, evenly(p.n, maxTileWidth, 16)
	height := evenly(p.m, min(tileLen/width&^3, maxTileHeight, max(maxStarts/p.taps, 1)), 4)
	down, across := ceilDiv(p.m, height), ceilDiv(p.n, width)
	sumsLen, packedLen := height*width*(1+bits.Len(uint((k-1)/longestDot))), height*min(k, longestDot)
	return Routine{
		Points:  p.batches * across * down,
		Cycles:  float64(p.batches*p.m) * float64(k) * float64(p.n) / 4,
		Scratch: roomFor[T](sumsLen) + roomFor[T](packedLen) + roomFor[int](height*p.taps),
		Run: func(buffers []address, scratch []byte, first, count int) {
			lhs, rhs := buffers[1], buffers[2]
			if p.swapped {
				lhs, rhs = rhs, lhs
			}
			c, a, b := sliceAt[T](buffers[0], p.lens[0]), sliceAt[T](lhs, p.lens[1]), sliceAt[T](rhs, p.lens[2])
			sums := carve[T](&scratch, sumsLen)
			t := tile[T]{product: &p, a: a, packed: carve[T](&scratch, packedLen), starts: carve[int](&scratch, height*p.taps)}
			for point := first; point < first+count; point++ {
				batch, top, left := point/down/across, point%down*height, point/down%across*width
				t.height, t.width = min(height, p.m-top), min(width, p.n-left)
				for i := range t.height {
					p.runs(t.starts[i*p.taps:][:p.taps], batch, top+i)
				}
				inB, inC := p.origins(batch)
				if t.b = b[inB+left:]; p.byColumn {
					t.b = b[inB+left*p.ldb:]
				}
				t.sum(sums, 0, k)
				for i := range t.height {
					copy(c[inC+(top+i)*p.ldc+left:][:t.width], sums[i*t.width:])
				}
			}
		},
	}
}

// tile is the part of a product that one point computes.
type tile[T anySum] struct {
	*product
	height, width int
	a, b, packed  []T
	starts        []int
}

// sum sets the front of sums to the tile's products from one depth to another. The
// rest of sums is room for partial results.
func (t *tile[T]) sum(sums []T, from, to int) {
	sums, rest := sums[:t.height*t.width], sums[t.height*t.width:]
	switch depth := to - from; {
	case depth > longestDot:
		middle := from + roundUp(ceilDiv(depth, 2), 16)
		t.sum(sums[:len(sums)+len(rest)], from, middle)
		t.sum(rest, middle, to)
		AddTo(sums, rest)
	case t.byColumn:
		t.pack(from, to, depth, 1)
		innerProducts(sums, t.height, t.width, depth, t.packed, t.b[from:], t.ldb)
	default:
		t.pack(from, to, 1, t.height)
		clear(sums)
		addOuterProducts(sums, t.height, t.width, depth, t.packed, t.b[from*t.ldb:], t.ldb)
	}
}

// pack gathers the tile's rows of A between two depths, with the given strides.
func (t *tile[T]) pack(from, to, down, along int) {
	for tap, at := from/t.run, from; at < to; tap++ {
		skip := at - tap*t.run
		n := min(t.run-skip, to-at)
		for i := range t.height {
			dst := t.packed[i*down+(at-from)*along:]
			if start := t.starts[i*t.taps+tap]; start == padding {
				moveRow(dst, along, []T{0}, 0, n)
			} else {
				moveRow(dst, along, t.a[start+skip*t.step:], t.step, n)
			}
		}
		at += n
	}
}

// addOuterProducts adds aᵀ·b to the m×n matrix c. gonum's rank-one update is vectorized,
// and unlike its Gemm it does not skip zeros, which would hide 0 × NaN.
func addOuterProducts[T anySum](c []T, m, n, k int, a, b []T, ldb int) {
	switch out := any(c).(type) {
	case []float32:
		a, b := any(a).([]float32), any(b).([]float32)
		for l := range k {
			gonum.Implementation{}.Sger(m, n, 1, a[l*m:], 1, b[l*ldb:], 1, out, n)
		}
	case []float64:
		a, b := any(a).([]float64), any(b).([]float64)
		for l := range k {
			gonum.Implementation{}.Dger(m, n, 1, a[l*m:], 1, b[l*ldb:], 1, out, n)
		}
	default:
		for l := range k {
			for i, x := range a[l*m:][:m] {
				row := c[i*n:][:n]
				for j, y := range b[l*ldb:][:len(row)] {
					row[j] += x * y
				}
			}
		}
	}
}

// innerProducts sets the m×n matrix c to a·bᵀ. The order in which gonum adds depends on
// the alignment of its second vector, so that is a, which lies in scratch memory.
func innerProducts[T anySum](c []T, m, n, k int, a, b []T, ldb int) {
	switch out := any(c).(type) {
	case []float32:
		a, b := any(a).([]float32), any(b).([]float32)
		for j := range n {
			for i := range m {
				out[i*n+j] = gonum.Implementation{}.Sdot(k, b[j*ldb:], 1, a[i*k:], 1)
			}
		}
	default:
		for j := range n {
			for i := range m {
				c[i*n+j] = innerProduct(a[i*k:][:k], b[j*ldb:])
			}
		}
	}
}

// innerProduct keeps two sums, so that one addition need not wait for the last.
func innerProduct[T anySum](x, y []T) T {
	var even, odd T
	y = y[:len(x)]
	for l := 1; l < len(x); l += 2 {
		even += x[l-1] * y[l-1]
		odd += x[l] * y[l]
	}
	if last := len(x) - 1; last%2 == 0 {
		even += x[last] * y[last]
	}
	return even + odd
}
