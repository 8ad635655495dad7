package executor

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/pages"
	"github.com/tfir/tfir/executor/internal/worker"
	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/rewrite"
	"github.com/tfir/tfir/tensor"
)

// Vault is memory for the constants of one program, which lets it hold its weights once.
// Kernels read most weights from copies in an order of their own. The program then gives
// the originals back to the system, and restores them from the copies when it compiles again.
//
// The price is that the memory is the program's alone. Nothing else may use it once the
// program has run, or when neither the program nor the vault is reachable. The zero value is ready.
type Vault struct {
	mu        sync.Mutex
	originals []*original // by address
	sealed    bool        // some run may read any of them
	opened    int         // how many compilations have begun
	readers   int         // and have not ended
	idle      *time.Timer
}

// original is the memory of one constant.
type original struct {
	*pages.Block
	pinned  bool     // some run reads it
	evicted bool     // only packed has its elements
	packed  *product // a copy with every element, or nil
	pack    worker.Task
}

// idleBeforeEviction saves a program that meets one new shape after another from
// restoring its weights for each.
const idleBeforeEviction = time.Second

// Allocate returns memory for the elements of one constant. It is safe for concurrent use.
func (v *Vault) Allocate(size int) []byte {
	if size < pages.Least {
		return make([]byte, size)
	}
	o := &original{Block: pages.NewInbox(size)}
	v.mu.Lock()
	defer v.mu.Unlock()
	at, _ := v.search(o.Bytes())
	v.originals = slices.Insert(v.originals, at, o)
	return o.Bytes()
}

// search returns the number of the original in which memory starts, or would.
func (v *Vault) search(memory []byte) (int, bool) {
	start := func(b []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(b))) }
	return slices.BinarySearchFunc(v.originals, start(memory), func(o *original, at uintptr) int {
		if first := start(o.Bytes()); at-first >= uintptr(len(o.Bytes())) {
			return cmp.Compare(first, at)
		}
		return 0
	})
}

// open calls compile, which may read any constant.
func (v *Vault) open(compile func() error) error {
	v.enter()
	defer v.leave()
	err := compile()
	if left, ok := errors.AsType[*rewrite.ConversionError](err); ok { // its ops lead to the constants
		runtime.AddCleanup(left, func(*Vault) {}, v)
	}
	return err
}

func (v *Vault) enter() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.opened++
	v.readers++
	for _, o := range v.originals {
		o.restore()
	}
}

func (v *Vault) leave() {
	v.mu.Lock()
	defer v.mu.Unlock()
	switch v.readers--; {
	case v.sealed || len(v.originals) == 0:
	case v.opened == 1:
		v.evictAll()
	case v.idle != nil:
		v.idle.Reset(idleBeforeEviction)
	default:
		v.idle = time.AfterFunc(idleBeforeEviction, func() {
			v.mu.Lock()
			defer v.mu.Unlock()
			v.evictAll()
		})
	}
}

func (v *Vault) evictAll() {
	if v.readers > 0 || v.sealed {
		return
	}
	for _, o := range v.originals {
		o.evict()
	}
}

// seal keeps all originals for good. The vault is open.
func (v *Vault) seal() {
	v.mu.Lock()
	defer v.mu.Unlock()
	if !v.sealed {
		for _, o := range v.originals {
			o.Settle()
		}
	}
	v.sealed = true
}

// surrender makes every constant fit to be read by anyone, for good.
func (v *Vault) surrender() {
	v.enter()
	defer v.leave()
	v.seal()
}

// find returns the original that t lies in, or nil.
func (v *Vault) find(t *tensor.Tensor) *original {
	if t == nil {
		return nil
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	if at, found := v.search(t.Bytes()); found {
		return v.originals[at]
	}
	return nil
}

// pin keeps t, which may be nil, for good. The vault is open.
func (v *Vault) pin(t *tensor.Tensor) {
	if o := v.find(t); o != nil {
		v.mu.Lock()
		defer v.mu.Unlock()
		if !o.pinned {
			o.Settle()
		}
		o.pinned = true
	}
}

// notePacked says that pack has put each element of o somewhere in packed.
func (v *Vault) notePacked(o *original, pack worker.Task, packed *product) {
	v.mu.Lock()
	defer v.mu.Unlock()
	o.pack, o.packed = pack, packed
}

// evictEarly says that a compilation is done with o, which may be nil. If it is the
// first one, then all originals and all copies are never there together.
func (v *Vault) evictEarly(o *original) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if o != nil && v.opened == 1 && !v.sealed {
		o.evict()
	}
}

func (o *original) evict() {
	if o.packed != nil && !o.pinned && !o.evicted {
		o.Discard(0)
		o.evicted = true
	}
}

// restore undoes the packing, whatever its layout: packing the numbers of the elements
// tells where each went.
func (o *original) restore() {
	if !o.evicted {
		return
	}
	elements, packed := words(o.Bytes()), words(o.packed.Bytes())
	for i := range elements {
		elements[i] = uint32(i + 1) // padding is zero
	}
	numbers := pages.New(4 * len(packed))
	defer numbers.Discard(0)
	_ = pages.Populate(context.Background(), &kernel.Threads{}, numbers.Bytes()) // only its context makes it fail
	var job worker.Job
	buffers := []unsafe.Pointer{unsafe.Pointer(&numbers.Bytes()[0]), unsafe.Pointer(&elements[0])}
	_ = job.Run(context.Background(), &o.pack, nil, buffers) // likewise
	for at, number := range words(numbers.Bytes()) {
		if number > 0 {
			elements[number-1] = packed[at]
		}
	}
	o.evicted = false
}

func words(memory []byte) []uint32 {
	return unsafe.Slice((*uint32)(unsafe.Pointer(&memory[0])), len(memory)/4)
}
