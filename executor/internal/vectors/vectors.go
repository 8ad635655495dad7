// Package vectors gives factorizations and segment ops their row operations as machine
// code. Their blocks have ever-new sizes and strides, so a kernel takes a few rows, each by its
// own address, and as many points of its grid as those are long.
package vectors

import (
	"math/bits"
	"runtime"
	"sync"
	"unsafe"

	"gonum.org/v1/gonum/blas/blas64"

	"github.com/tfir/tfir/executor/internal/machine"
	"github.com/tfir/tfir/internal/kernel"
)

// For returns the row operations of a back end, which are compiled as they are first used.
func For(backend *machine.Backend) kernel.Vectors {
	known, _ := libraries.LoadOrStore(backend, &library{backend: backend, lanes: backend.WithLongLanes().Lanes})
	return known.(*library)
}

var libraries sync.Map // by back end

// The most rows on one side of a kernel, and the most weights, which are kept in registers.
const mostRows, mostWeights = 8, 16

// call is the memory of a series of calls.
type call struct {
	*library
	scratch machine.Scratch
	// The addresses of the numbers, and then of rows. As pointers they would each cost a write barrier
	// during a collection. The matrices are on the heap, which does not move, and are kept alive.
	buffers [1 + 2*mostRows]uintptr
	numbers [mostRows * mostLanes]float64
	spare   [mostWidth]float64 // takes the sums of the rows that a last tile lacks
	packed  []byte
}

func (c *call) addresses() []unsafe.Pointer {
	return unsafe.Slice((*unsafe.Pointer)(unsafe.Pointer(&c.buffers)), len(c.buffers))
}

// panel returns aligned room for a part of a product's right factor.
func (c *call) panel() []float64 {
	if c.packed == nil {
		c.packed = machine.Allocate(8 * mostDepth * mostWidth)
	}
	return unsafe.Slice((*float64)(unsafe.Pointer(&c.packed[0])), mostDepth*mostWidth)
}

var calls = sync.Pool{New: func() any { return new(call) }}

func (l *library) begin() *call {
	c := calls.Get().(*call)
	c.library, c.buffers[0] = l, addressOf(&c.numbers[0])
	return c
}

func addressOf(x *float64) uintptr { return uintptr(unsafe.Pointer(x)) }

// end takes the elements that the calls have used.
func (c *call) end(used ...[]float64) {
	calls.Put(c)
	for _, elements := range used {
		runtime.KeepAlive(unsafe.SliceData(elements))
	}
}

// setRows makes n rows of a, from the first, the buffers from the given one on.
func (c *call) setRows(buffer int, a *blas64.General, first, n int) {
	at := addressOf(&a.Data[first*a.Stride : (first+n-1)*a.Stride+a.Cols][0])
	for i := range c.buffers[buffer:][:n] {
		c.buffers[buffer+i] = at + uintptr(8*i*a.Stride)
	}
}

func (c *call) run(f form, length int) {
	whole := length >> bits.TrailingZeros(uint(c.lanes))
	f.tail = length - whole*c.lanes
	c.launch(c.kernel(f), whole, f.tail)
}

// launch runs k on rows of so many whole vectors, and so many further elements.
func (c *call) launch(k *machine.Kernel, whole, tail int) {
	const perCall = 1 << 10 // as Go cannot preempt one
	for at, end := mostVectors-whole, mostVectors+min(tail, 1); at < end; at += perCall {
		k.Run(c.addresses(), &c.scratch, at, min(perCall, end-at))
	}
}

// groupOf returns how many of the rows that are left a kernel takes.
func groupOf(left, most int) int { return 1 << (bits.Len(uint(min(left, most))) - 1) }

func (l *library) MultiplyRows(a blas64.General, x, y []float64) {
	call := l.begin()
	defer call.end(a.Data, x)
	call.buffers[1] = addressOf(&x[:a.Cols][0])
	for i, in := 0, 0; i < a.Rows; i += in {
		in = groupOf(a.Rows-i, mostRows)
		clear(call.numbers[:in*l.lanes])
		call.setRows(2, &a, i, in)
		call.run(form{operation: dotting, out: 1, in: in}, a.Cols)
		for row := range in {
			var sum float64
			for _, part := range call.numbers[row*l.lanes:][:l.lanes] {
				sum += part
			}
			y[i+row] = sum
		}
	}
}

func (l *library) RotateRows(a blas64.General, turns []kernel.Rotation) {
	call := l.begin()
	defer call.end(a.Data)
	for k, n := 0, 0; k < len(turns); k += n {
		n = groupOf(len(turns)-k, mostRows)
		call.setRows(1, &a, k, n+1)
		for i, turn := range turns[k:][:n] {
			call.numbers[2*i], call.numbers[2*i+1] = turn.Cos, turn.Sin
		}
		call.run(form{operation: rotating, out: n, in: 1}, a.Cols)
	}
}

func (l *library) Widen(out []float64, x []float32) {
	call := l.begin()
	defer call.end(out)
	for at := 0; at < len(x); at += kernel.LongestVector {
		length := min(len(x)-at, kernel.LongestVector)
		call.buffers[1], call.buffers[2] = addressOf(&out[at : at+length][0]), uintptr(unsafe.Pointer(&x[at]))
		call.run(form{operation: widening, out: 1, in: 1}, length)
	}
	runtime.KeepAlive(unsafe.SliceData(x))
}
