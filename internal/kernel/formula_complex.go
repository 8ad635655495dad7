package kernel

import "github.com/tfir/tfir/tensor"

// Complex is [Complex].
func (f *Formula) Complex(re, im Term) Term {
	dtype := complexOf(f.terms[re].dtype)
	return f.call(dtype, 1, func(n int, out, re, im, _ address) { joinParts(span{out, n, dtype}, re, im) }, re, im)
}

// Real is [Real].
func (f *Formula) Real(x Term) Term {
	if !f.terms[x].dtype.IsComplex() {
		return x
	}
	return f.part(x, 0)
}

// Imag is [Imag].
func (f *Formula) Imag(x Term) Term {
	if dtype := f.terms[x].dtype; !dtype.IsComplex() {
		return f.Splat(tensor.Zeros(dtype))
	}
	return f.part(x, 1)
}

func (f *Formula) part(x Term, which int) Term {
	dtype := f.terms[x].dtype.Real()
	return f.call(dtype, 1, func(n int, out, x, _, _ address) { takePart(span{out, n, dtype}, x, which) }, x)
}
