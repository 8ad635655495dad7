package optimize

import "math"

type matrix = [][]float64

// transform is a way to correlate m + r - 1 elements of an image with a filter of r:
// result·((filter·taps) ⊙ (image·elements)).
type transform struct{ image, filter, result matrix }

// nodes returns n places to evaluate polynomials at. They come in pairs of opposite sign,
// whose rows share their sums, and lie where they keep rounding errors smallest.
func nodes(n int) []float64 {
	if n == 4 || n == 5 {
		return []float64{0, 0.625, -0.625, 1.5, -1.5}[:n]
	}
	return []float64{0, 1, -1, 0.5, -0.5, 2, -2}[:n]
}

// newTransform returns the transpose of Toom and Cook's product of polynomials, which
// evaluates both at the nodes and at infinity, and interpolates.
func newTransform(m, r int) transform {
	n := m + r - 1
	t := transform{zeros(n, n), zeros(n, r), zeros(m, n)}
	if m == 1 { // the plain sum of products
		for j := range n {
			t.image[j][j], t.filter[j][j], t.result[0][j] = 1, 1, 1
		}
		return t
	}
	at := nodes(n - 1)
	for j := range n {
		// Row j of image is the polynomial that is zero at every other node.
		t.image[j][0] = 1
		scale := 1.0
		for l, root := range at {
			if l == j {
				continue
			}
			timesLinear(t.image[j], root)
			if j < len(at) {
				scale *= at[j] - root
			}
		}
		if j == len(at) {
			t.filter[j][r-1], t.result[m-1][j] = 1, 1
			continue
		}
		for k := range r {
			t.filter[j][k] = math.Pow(at[j], float64(k)) / scale
		}
		for i := range m {
			t.result[i][j] = math.Pow(at[j], float64(i))
		}
	}
	return t
}

func zeros(rows, columns int) matrix {
	m := make(matrix, rows)
	for i := range m {
		m[i] = make([]float64, columns)
	}
	return m
}

// timesLinear multiplies a polynomial, which has room for another degree, by x - root.
func timesLinear(coefficients []float64, root float64) {
	below := 0.0
	for k, c := range coefficients {
		coefficients[k], below = below-root*c, c
	}
}
