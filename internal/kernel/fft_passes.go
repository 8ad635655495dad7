package kernel

// A transform's small outputs are mostly the rounding errors of its large ones, so
// two ways to compute it disagree in all their digits. The passes here take the
// radices and the order of additions that XLA's and NumPy's do, and keep to the
// operand's precision. Every product is rounded by itself, on all processors.

// phasor is a complex number whose arithmetic stays in T.
type phasor[T float] struct{ re, im T }

func (a phasor[T]) plus(b phasor[T]) phasor[T]  { return phasor[T]{a.re + b.re, a.im + b.im} }
func (a phasor[T]) minus(b phasor[T]) phasor[T] { return phasor[T]{a.re - b.re, a.im - b.im} }
func (a phasor[T]) conj() phasor[T]             { return phasor[T]{a.re, -a.im} }
func (a phasor[T]) timesI() phasor[T]           { return phasor[T]{-a.im, a.re} }

func (a phasor[T]) scaled(s T) phasor[T] {
	return phasor[T]{T(a.re * s), T(a.im * s)} //nolint:unconvert // keeps the products from being fused
}

func (a phasor[T]) times(b phasor[T]) phasor[T] {
	return phasor[T]{T(a.re*b.re) - T(a.im*b.im), T(a.im*b.re) + T(a.re*b.im)} //nolint:unconvert // as in scaled
}

// split returns a + b and a - b.
func (a phasor[T]) split(b phasor[T]) (_, _ phasor[T]) {
	return phasor[T]{a.re + b.re, a.im + b.im}, phasor[T]{a.re - b.re, a.im - b.im}
}

// splitI returns a + ib and a - ib.
func (a phasor[T]) splitI(b phasor[T]) (_, _ phasor[T]) {
	return phasor[T]{a.re - b.im, a.im + b.re}, phasor[T]{a.re + b.im, a.im - b.re}
}

// largestRadix bounds the prime factors of a length that [passes] take, since a
// butterfly's time is the square of its radix.
const largestRadix = 64

// radices factors n, or reports that it has too large a prime factor.
func radices(n int, ofReals bool) (list []int, ok bool) {
	for ; !ofReals && n%8 == 0; n /= 8 {
		list = append(list, 8)
	}
	for ; n%4 == 0; n /= 4 {
		list = append(list, 4)
	}
	if n%2 == 0 {
		list, n = append(list, 2), n/2
		list[0], list[len(list)-1] = 2, list[0]
	}
	for radix := 3; radix <= largestRadix; radix += 2 {
		for ; n%radix == 0; n /= radix {
			list = append(list, radix)
		}
	}
	return list, n == 1
}

// passes computes Σ x[j]·e^(2πi·jk/n) by Stockham's decimation in frequency.
type passes[T float] []pass[T]

// pass turns each of some blocks into radix shorter ones, of the given length.
type pass[T float] struct {
	radix, blocks, length int
	computed              int         // of each length; the rest mirrors that
	roots                 []phasor[T] // of unity, one for each output of a butterfly
	twiddles              []phasor[T] // radix-1 for each butterfly of a block
}

// newPasses returns the passes of the given radices, whose product is n. In a hermitian
// line x[n-j] is the conjugate of x[j], so half of each pass mirrors the other.
func newPasses[T float](n int, radices []int, hermitian bool) passes[T] {
	all, roots, blocks := make(passes[T], len(radices)), rootsOfUnity[T](n), 1
	for number, radix := range radices {
		length := n / blocks / radix
		p := pass[T]{radix: radix, blocks: blocks, length: length, computed: length}
		if hermitian {
			p.computed = length/2 + 1
		}
		for j := range radix {
			p.roots = append(p.roots, roots[j*n/radix])
		}
		for j, root := range smallRoots[radix] {
			p.roots[j+1] = phasor[T]{T(real(root)), T(imag(root))}
		}
		p.twiddles = make([]phasor[T], 0, p.computed*(radix-1))
		for i := range p.computed {
			for j := 1; j < radix; j++ {
				p.twiddles = append(p.twiddles, roots[i*j*blocks])
			}
		}
		all[number], blocks = p, blocks*radix
	}
	return all
}

// smallRoots has the first half of the roots of unity, but for 1, correctly rounded.
var smallRoots = map[int][]complex128{
	3: {-0.5 + 0.86602540378443864676i},
	5: {0.30901699437494742410 + 0.95105651629515357212i, -0.80901699437494742410 + 0.58778525229247312917i},
}

// run overwrites line and spare, and returns the one that holds the transform of line.
func (all passes[T]) run(line, spare []phasor[T]) []phasor[T] {
	for i := range all {
		p := &all[i]
		switch p.radix {
		case 2:
			p.run2(spare, line)
		case 3:
			p.run3(spare, line)
		case 4:
			p.run4(spare, line)
		case 5:
			p.run5(spare, line)
		case 8:
			p.run8(spare, line)
		default:
			p.runOdd(spare, line)
		}
		for at := 0; p.computed < p.length && at < len(spare); at += p.length {
			mirror(spare[at:][:p.length])
		}
		line, spare = spare, line
	}
	return line
}

// mirror makes the second half of a line the conjugate of the first.
func mirror[T float](line []phasor[T]) {
	for i, j := 1, len(line)-1; i < j; i, j = i+1, j-1 {
		line[j] = line[i].conj()
	}
}
