package kernel

import "math"

// Each common radix has a loop of its own, which keeps a butterfly in registers.

func (p *pass[T]) run2(to, from []phasor[T]) {
	length, stride := p.length, len(from)/2
	for block := range p.blocks {
		for i := range p.computed {
			in, out := 2*block*length+i, block*length+i
			x0, x1 := from[in].split(from[in+length])
			if i > 0 {
				x1 = x1.times(p.twiddles[i])
			}
			to[out], to[out+stride] = x0, x1
		}
	}
}

func (p *pass[T]) run3(to, from []phasor[T]) {
	length, stride := p.length, len(from)/3
	root := p.roots[1]
	for block := range p.blocks {
		for i := range p.computed {
			in, out := 3*block*length+i, block*length+i
			first := from[in]
			sum, difference := from[in+length].split(from[in+2*length])
			x0 := first.plus(sum)
			x1, x2 := first.plus(sum.scaled(root.re)).splitI(difference.scaled(root.im))
			if i > 0 {
				w := (*[2]phasor[T])(p.twiddles[2*i:])
				x1, x2 = x1.times(w[0]), x2.times(w[1])
			}
			to[out], to[out+stride], to[out+2*stride] = x0, x1, x2
		}
	}
}

func (p *pass[T]) run4(to, from []phasor[T]) {
	length, stride := p.length, len(from)/4
	for block := range p.blocks {
		for i := range p.computed {
			in, out := 4*block*length+i, block*length+i
			a, c := from[in].split(from[in+2*length])
			b, d := from[in+length].split(from[in+3*length])
			x0, x2 := a.split(b)
			x1, x3 := c.splitI(d)
			if i > 0 {
				w := (*[3]phasor[T])(p.twiddles[3*i:])
				x1, x2, x3 = x1.times(w[0]), x2.times(w[1]), x3.times(w[2])
			}
			to[out], to[out+stride], to[out+2*stride], to[out+3*stride] = x0, x1, x2, x3
		}
	}
}

func (p *pass[T]) run5(to, from []phasor[T]) {
	length, stride := p.length, len(from)/5
	r1, r2 := p.roots[1], p.roots[2]
	for block := range p.blocks {
		for i := range p.computed {
			in, out := 5*block*length+i, block*length+i
			first := from[in]
			s1, d1 := from[in+length].split(from[in+4*length])
			s2, d2 := from[in+2*length].split(from[in+3*length])
			x0 := first.plus(s1).plus(s2)
			x1, x4 := first.plus(s1.scaled(r1.re)).plus(s2.scaled(r2.re)).splitI(d1.scaled(r1.im).plus(d2.scaled(r2.im)))
			x2, x3 := first.plus(s1.scaled(r2.re)).plus(s2.scaled(r1.re)).splitI(d1.scaled(r2.im).minus(d2.scaled(r1.im)))
			if i > 0 {
				w := (*[4]phasor[T])(p.twiddles[4*i:])
				x1, x2, x3, x4 = x1.times(w[0]), x2.times(w[1]), x3.times(w[2]), x4.times(w[3])
			}
			to[out], to[out+stride], to[out+2*stride], to[out+3*stride], to[out+4*stride] = x0, x1, x2, x3, x4
		}
	}
}

func (p *pass[T]) run8(to, from []phasor[T]) {
	length, stride := p.length, len(from)/8
	for block := range p.blocks {
		for i := range p.computed {
			in, out := 8*block*length+i, block*length+i
			a, c := from[in+length].split(from[in+5*length])
			b, d := from[in+3*length].split(from[in+7*length])
			o0, o2 := a.split(b)
			o1, o3 := c.splitI(d)
			o1, o3 = phasor[T]{o1.re - o1.im, o1.re + o1.im}.scaled(math.Sqrt2/2), phasor[T]{o3.re + o3.im, o3.im - o3.re}.scaled(-math.Sqrt2/2)
			a, c = from[in].split(from[in+4*length])
			b, d = from[in+2*length].split(from[in+6*length])
			e0, e2 := a.split(b)
			e1, e3 := c.splitI(d)
			x0, x4 := e0.split(o0)
			x1, x5 := e1.split(o1)
			x2, x6 := e2.splitI(o2)
			x3, x7 := e3.split(o3)
			if i > 0 {
				w := (*[7]phasor[T])(p.twiddles[7*i:])
				x1, x2, x3, x4 = x1.times(w[0]), x2.times(w[1]), x3.times(w[2]), x4.times(w[3])
				x5, x6, x7 = x5.times(w[4]), x6.times(w[5]), x7.times(w[6])
			}
			to[out], to[out+stride], to[out+2*stride], to[out+3*stride] = x0, x1, x2, x3
			to[out+4*stride], to[out+5*stride], to[out+6*stride], to[out+7*stride] = x4, x5, x6, x7
		}
	}
}

func (p *pass[T]) runOdd(to, from []phasor[T]) {
	var room [largestRadix]phasor[T]
	x, length, stride := room[:p.radix], p.length, len(from)/p.radix
	for block := range p.blocks {
		for i := range p.computed {
			for j := range x {
				x[j] = from[(p.radix*block+j)*length+i]
			}
			oddButterfly(x, p.roots)
			for j, z := range x {
				if i*j > 0 {
					z = z.times(p.twiddles[(p.radix-1)*i+j-1])
				}
				to[block*length+i+j*stride] = z
			}
		}
	}
}

// oddButterfly pairs x[j] with x[n-j]: their sum meets only cosines, and their
// difference only sines. After the first two, terms are added in blocks of up to four.
func oddButterfly[T float](x, roots []phasor[T]) {
	var sums, differences [largestRadix / 2]phasor[T]
	n, half, first := len(x), len(x)/2, x[0]
	for j := range half {
		sums[j], differences[j] = x[j+1].plus(x[n-1-j]), x[j+1].minus(x[n-1-j])
		x[0] = x[0].plus(sums[j])
	}
	for k := 1; k <= half; k++ {
		even, odd, angle := first, phasor[T]{}, 0
		for j := 0; j < half; {
			size := 1
			if left := half - j; j >= 2 && left >= 2 {
				size = min(left&^1, 4)
			}
			var cosines, sines phasor[T]
			for end := j + size; j < end; j++ {
				if angle += k; angle >= n {
					angle -= n
				}
				cosines, sines = cosines.plus(sums[j].scaled(roots[angle].re)), sines.plus(differences[j].scaled(roots[angle].im))
			}
			even, odd = even.plus(cosines), odd.plus(sines)
		}
		x[k], x[n-k] = even.splitI(odd)
	}
}
