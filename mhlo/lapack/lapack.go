// Package lapack registers, by being imported, the custom calls that JAX's linear
// algebra holds when it is lowered for a CPU. The target of routine R is
// lapack_sR_ffi for f32, and has d, c or z for f64 and the complex types.
//
//	potrf, trsm    Cholesky factors and triangular solves
//	getrf          LU with partial pivoting
//	geqrf, orgqr   QR; for complex types the second is ungqr
//	syevd          eigenvalues and eigenvectors of symmetric matrices; heevd for complex types
//	gesdd          singular value decomposition
//
// All work in double precision. An info result is 0 for success, as in LAPACK, but
// other values need not be LAPACK's. The sign of an eigenvector or singular vector,
// which mathematics leaves open, may differ too.
package lapack

import (
	"fmt"
	"strings"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

var dtypes = map[rune]tensor.DType{'s': tensor.F32, 'd': tensor.F64, 'c': tensor.C64, 'z': tensor.C128}

func init() {
	register("sdcz", "potrf", 1, potrf)
	register("sdcz", "trsm", 2, trsm)
	register("sdcz", "getrf", 1, getrf)
	register("sdcz", "geqrf", 1, geqrf)
	register("sd", "orgqr", 2, orgqr)
	register("cz", "ungqr", 2, orgqr)
	register("sd", "syevd", 1, syevd)
	register("cz", "heevd", 1, syevd)
	register("sdcz", "gesdd", 1, gesdd)
}

// call is one call of a routine, whose first operand is a stack of m × n matrices.
type call struct {
	threads kernel.Threads
	op      *mhlo.CustomCallOp
	in      []*tensor.Tensor
	batch   tensor.Shape
	m, n    int
	err     error // the first fault in the options or shapes
}

// register defines a routine for the types with the given prefixes. It ignores
// further operands, which are the results' shapes where those are dynamic.
func register(prefixes, name string, operands int, routine func(c *call) []*tensor.Tensor) {
	for _, prefix := range prefixes {
		dtype := dtypes[prefix]
		mhlo.RegisterCustomCall(fmt.Sprintf("lapack_%c%s_ffi", prefix, name), func(env *ir.Env, op *mhlo.CustomCallOp, in []*tensor.Tensor) ([]*tensor.Tensor, error) {
			if len(in) < operands || in[0].Rank() < 2 || slices.ContainsFunc(in[:operands], func(x *tensor.Tensor) bool { return x.DType() != dtype }) {
				return nil, fmt.Errorf("it takes %d operands of %v, beginning with matrices", operands, dtype)
			}
			shape, rank := in[0].Shape(), in[0].Rank()
			c := &call{threads: kernel.ThreadsOf(env), op: op, in: in, batch: shape[:rank-2], m: shape[rank-2], n: shape[rank-1]}
			out := routine(c)
			for i, x := range out {
				if x.DType().IsComplex() {
					out[i] = kernel.Convert(x, dtype)
				} else if x.DType().IsFloat() {
					out[i] = kernel.Convert(x, dtype.Real())
				}
			}
			return out, c.err
		})
	}
}

// require notes a fault unless ok, and reports whether there has been none.
func (c *call) require(ok bool, format string, args ...any) bool {
	if !ok && c.err == nil {
		c.err = fmt.Errorf(format, args...)
	}
	return c.err == nil
}

func (c *call) square() bool {
	return c.require(c.m == c.n, "the matrices of %v must be square", ir.TypeOf(c.in[0]))
}

// option returns an entry of the backend config, which is the code of a letter.
func (c *call) option(name, letters string) rune {
	config, ok := c.op.BackendConfig.(ir.DictAttr)
	if !ok {
		config, _ = c.op.Attr("mhlo.backend_config").(ir.DictAttr)
	}
	code, _ := config.Get(name).(ir.IntAttr)
	c.require(strings.ContainsRune(letters, rune(code.Value)), "option %s must be the code of a letter in %q", name, letters)
	return rune(code.Value)
}

// stack returns zeros of the given dimensions for each matrix.
func (c *call) stack(dtype tensor.DType, dims ...int) *tensor.Tensor {
	return tensor.Zeros(dtype, append(slices.Clone(c.batch), dims...)...)
}
