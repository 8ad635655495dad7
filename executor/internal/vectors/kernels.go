package vectors

import (
	"math/bits"
	"sync/atomic"

	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/executor/internal/machine"
	"github.com/tfir/tfir/internal/kernel"
)

const (
	mostLanes   = 8
	mostVectors = kernel.LongestVector
	groupSizes  = 4 // the powers of two up to mostRows
)

// form says which kernel is meant. Each takes an array of numbers, and out + in rows.
type form struct {
	operation operation
	out, in   int
	tail      int // how many elements a row has beyond its whole vectors
}

type operation uint8

const (
	mixing   operation = iota // adds to each of the out rows the in rows, times its own numbers
	dotting                   // adds to a vector of numbers for each of the in rows its products with the first
	rotating                  // turns each pair of neighbours in order, by a cosine and a sine
	widening                  // sets a row to one of f32
	operations
)

// library is the kernels of one back end.
type library struct {
	backend *machine.Backend
	lanes   int
	kernels [operations][groupSizes][groupSizes][mostLanes]atomic.Pointer[machine.Kernel]
	tiles   [depths][mostWidth]atomic.Pointer[machine.Kernel]
	folds   [len(combiners)][mostRows][2 * mostLanes]atomic.Pointer[machine.Kernel]
}

func (l *library) kernel(f form) *machine.Kernel {
	known := &l.kernels[f.operation][bits.TrailingZeros(uint(f.out))][bits.TrailingZeros(uint(f.in))][f.tail]
	if k := known.Load(); k != nil {
		return k
	}
	return l.compile(known, f.build(l.backend.WithLongLanes()))
}

// compile panics if the system has no executable memory left, which an evaluation makes an error.
func (l *library) compile(known *atomic.Pointer[machine.Kernel], b *loop.Builder) *machine.Kernel {
	fn, err := b.Finish()
	if err != nil {
		panic(err)
	}
	k := l.backend.Compile(fn)
	if err := machine.Load(k); err != nil {
		panic(err)
	}
	known.Store(k)
	return k
}

func (f form) build(target loop.Target) *loop.Builder {
	b, length := loop.NewBuilder(target), mostVectors*target.Lanes+f.tail
	numbers, written := loop.Input, f.out
	switch f.operation {
	case dotting:
		numbers, written = loop.Output, 0
	case rotating:
		written = f.out + f.in
	}
	b.Buffer(loop.Buffer{Role: numbers, Len: mostRows * mostLanes, Size: 8})
	for i := range f.out + f.in {
		row := loop.Buffer{Role: loop.Input, Len: length, Size: 8}
		if i < written {
			row.Role = loop.Output
		} else if f.operation == widening {
			row.Size = 4
		}
		b.Buffer(row)
	}
	eachColumn(b, length, func(v column) {
		[...]func(form){mixing: v.mix, dotting: v.dot, rotating: v.rotate, widening: v.widen}[f.operation](f)
	})
	return b
}

// eachColumn goes down the rows and ends with the tail, so that a run of the last points of
// the grid covers rows of any length from their start.
func eachColumn(b *loop.Builder, length int, body func(column)) {
	b.ParallelBlocks(length, b.Target.Lanes, func(point loop.Affine, lanes int) {
		v := column{Builder: b, lanes: lanes}
		if lanes == b.Target.Lanes {
			v.offset = point.Times(-lanes).Plus(length - lanes)
		}
		body(v)
	})
}

// column is one vector of each row.
type column struct {
	*loop.Builder
	offset loop.Affine
	lanes  int
}

func (v column) row(i int) loop.Access {
	return loop.Access{Buffer: 1 + i, Offset: v.offset, Stride: 1, Lanes: v.lanes}
}

func (v column) number(i int) loop.Value {
	return v.Load(loop.Access{Offset: loop.Affine{Const: i}, Lanes: 1})
}

func (v column) mix(f form) {
	sums := make([]loop.Value, f.out)
	for i := range sums {
		sums[i] = v.Load(v.row(i))
	}
	for j := range f.in {
		for i := range sums {
			sums[i] = v.Op(loop.MulAdd, v.Load(v.row(f.out+j)), v.number(i*f.in+j), sums[i])
		}
	}
	for i, sum := range sums {
		v.Store(v.row(i), sum)
	}
}

func (v column) dot(f form) {
	for i := range f.in {
		sums := loop.Access{Offset: loop.Affine{Const: i * v.Target.Lanes}, Stride: 1, Lanes: v.lanes}
		v.Store(sums, v.Op(loop.MulAdd, v.Load(v.row(0)), v.Load(v.row(1+i)), v.Load(sums)))
	}
}

func (v column) rotate(f form) {
	x := v.Load(v.row(0))
	for i := range f.out {
		y, cos, sin := v.Load(v.row(i+1)), v.number(2*i), v.number(2*i+1)
		v.Store(v.row(i), v.Op(loop.MulAdd, cos, x, v.Op(loop.Mul, sin, y)))
		x = v.Op(loop.SubMul, sin, x, v.Op(loop.Mul, cos, y))
	}
	v.Store(v.row(f.out), x)
}

func (v column) widen(form) { v.Store(v.row(0), v.Decode(loop.Single, v.Load(v.row(1)))) }
