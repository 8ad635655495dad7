// Package loans lends a run the memory of its large temporary tensors. That memory then
// serves later runs, where new memory would cost page faults and collections.
package loans

import (
	"math/bits"
	"sync"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/tensor"
)

// Account is the loans of one run. The zero value is ready, and it is safe for concurrent use.
type Account struct {
	mu      sync.Mutex
	stock   *stock // once there has been a loan
	retired bool
}

// Most is how many bytes a stock holds at most.
const Most = 16 << 20

// Lend returns a tensor whose elements are undefined, or nil if it is left to the collector.
func (a *Account) Lend(dtype tensor.DType, dims tensor.Shape) *tensor.Tensor {
	const sizesPerDoubling = 4
	n := dims.Len()
	if dtype != tensor.String && !dtype.IsPlain() || dims.Check() != nil || n > Most {
		return nil
	}
	step := max(1<<bits.Len(uint(n))/(2*sizesPerDoubling), 1)
	if whole := a.take(shelf{dtype, (n/step + 1) * step}); whole != nil {
		return whole.Part(0, dims...)
	}
	return nil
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

// Reclaim ends each loan of a plain dtype whose memory is said to be free. Nobody may borrow meanwhile.
func (a *Account) Reclaim(isFree func(memory []byte) bool) {
	if a.stock != nil {
		a.stock.reclaim(func(whole *tensor.Tensor) bool { return whole.DType().IsPlain() && isFree(whole.Bytes()) })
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
	a.stock.reclaim(func(*tensor.Tensor) bool { return true })
	spares.put(a.stock)
	a.stock = nil
}

// stock is vectors that are lent to one run at a time.
type stock struct {
	idle                 map[shelf][]*tensor.Tensor
	lent                 []*tensor.Tensor
	idleBytes, lentBytes int
}

// shelf is a kind of vector.
type shelf struct {
	dtype tensor.DType
	len   int
}

func (s shelf) bytes() int { return s.len * s.dtype.Size() }

// take returns nil if too much is lent already.
func (s *stock) take(from shelf) (whole *tensor.Tensor) {
	if s.lentBytes+from.bytes() > Most {
		return nil
	}
	s.lentBytes += from.bytes()
	if idle := s.idle[from]; len(idle) > 0 {
		whole, s.idle[from] = idle[len(idle)-1], idle[:len(idle)-1]
		s.idleBytes -= from.bytes()
	} else {
		whole = tensor.Zeros(from.dtype, from.len)
	}
	if s.lentBytes+s.idleBytes > Most {
		clear(s.idle)
		s.idleBytes = 0
	}
	s.lent = append(s.lent, whole)
	return whole
}

func (s *stock) reclaim(isFree func(whole *tensor.Tensor) bool) {
	s.lent = slices.DeleteFunc(s.lent, func(whole *tensor.Tensor) bool {
		if !isFree(whole) {
			return false
		}
		to := shelf{whole.DType(), whole.Len()}
		s.idle[to] = append(s.idle[to], whole)
		s.lentBytes, s.idleBytes = s.lentBytes-to.bytes(), s.idleBytes+to.bytes()
		return true
	})
}
