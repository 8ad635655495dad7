// Package loans lends a run the memory of its large temporary tensors. That memory then
// serves later runs, where new memory would cost page faults and collections.
package loans

import (
	"math/bits"
	"sync"
	"unsafe"

	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/tensor"
)

// Account is the loans of one run. The zero value is ready, and it is safe for concurrent use.
type Account struct {
	mu      sync.Mutex
	stock   *stock // once there has been a loan
	retired bool
}

// mostStock is how many bytes a stock holds at most.
const mostStock = 16 << 20

// Lend returns a tensor whose elements are undefined, or nil if it is left to the collector.
func (a *Account) Lend(dtype tensor.DType, dims tensor.Shape) *tensor.Tensor {
	const sizesPerDoubling = 4
	n := dims.Len()
	if lendable := dtype == tensor.String || dtype.IsPlain() && dtype.Bits() >= 8; !lendable || dims.Check() != nil || n > mostStock {
		return nil
	}
	step := max(1<<bits.Len(uint(n))/(2*sizesPerDoubling), 1)
	switch whole := a.take(shelf{dtype, (n/step + 1) * step}); {
	case whole == nil:
		return nil
	case dtype == tensor.String:
		return tensor.Of(tensor.Data[string](whole)[:n], dims...)
	default:
		t, _ := tensor.FromBytes(dtype, whole.Bytes()[:n*dtype.Size()], dims...)
		return t
	}
}

func (a *Account) take(from shelf) *tensor.Tensor {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.retired {
		return nil
	}
	if a.stock == nil {
		a.stock = spares.take()
	}
	return a.stock.take(from)
}

// Return ends the loan of t early, if it is one. Nothing may refer to its elements any more.
func (a *Account) Return(t *tensor.Tensor) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.stock != nil {
		a.stock.putBack(startOf(t))
	}
}

// Retire makes all loans last for good, as they must if one of them may outlive the run.
func (a *Account) Retire() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.stock, a.retired = nil, true
}

// Close ends the loans. It must be the last use of the account, unless that is retired.
func (a *Account) Close() {
	if a.stock == nil {
		return
	}
	for start := range a.stock.lent {
		a.stock.putBack(start)
	}
	spares.put(a.stock)
	a.stock = nil
}

// stock is vectors that are lent to one run at a time.
type stock struct {
	idle                 map[shelf][]*tensor.Tensor
	lent                 map[*byte]*tensor.Tensor // by where their elements start
	idleBytes, lentBytes int
}

// shelf is a kind of vector.
type shelf struct {
	dtype tensor.DType
	len   int
}

func (s shelf) bytes() int { return s.len * s.dtype.Size() }

func startOf(t *tensor.Tensor) *byte { return unsafe.SliceData(kernel.Words[byte](t)) }

// take returns nil if too much is lent already.
func (s *stock) take(from shelf) (whole *tensor.Tensor) {
	if s.lentBytes+from.bytes() > mostStock {
		return nil
	}
	s.lentBytes += from.bytes()
	if idle := s.idle[from]; len(idle) > 0 {
		whole, s.idle[from] = idle[len(idle)-1], idle[:len(idle)-1]
		s.idleBytes -= from.bytes()
	} else {
		whole = tensor.Zeros(from.dtype, from.len)
	}
	if s.lentBytes+s.idleBytes > mostStock {
		clear(s.idle)
		s.idleBytes = 0
	}
	s.lent[startOf(whole)] = whole
	return whole
}

func (s *stock) putBack(start *byte) {
	if whole, ok := s.lent[start]; ok {
		to := shelf{whole.DType(), whole.Len()}
		delete(s.lent, start)
		s.idle[to] = append(s.idle[to], whole)
		s.lentBytes, s.idleBytes = s.lentBytes-to.bytes(), s.idleBytes+to.bytes()
	}
}
