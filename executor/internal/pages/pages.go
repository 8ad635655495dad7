// Package pages supplies memory for weights and arenas, which are large, hold no
// pointers and live long.
//
// On Go's heap they would let garbage pile up to their own size between collections,
// could not be given back at once, and would leave their advice about huge pages to
// whatever came after them. So they are mapped, as long as that hides little from the collector.
package pages

import (
	"runtime"
	"sync/atomic"

	"github.com/tfir/tfir/executor/internal/machine"
)

const (
	// Least is the smallest inbox that is mapped. Rounding up to whole pages would waste much of a smaller one.
	Least = 16 << 10

	// Huge is the size of a huge page.
	Huge = 2 << 20

	// budget bounds all mappings together. One is unmapped only after a collection, and
	// does nothing to bring that on. Further blocks come from the heap, and so they do.
	budget = 512 << 20
)

var mapped atomic.Int64 // bytes

// Block is memory that starts at a multiple of [loop.Alignment]. Unlike a slice, it is
// not kept by pointers into it: whoever uses the bytes must keep the Block reachable.
type Block struct{ memory []byte }

// New returns a block of zeros, in huge pages if it is large enough.
func New(size int) *Block {
	b := allocate(size, Huge) // the heap recycles smaller ones faster
	preferHugePages(b.memory)
	return b
}

// NewInbox returns a block that is about to be filled, and may soon be discarded. It is
// in small pages, as a virtual machine often has to ask its host for a huge one.
func NewInbox(size int) *Block {
	b := allocate(size, Least)
	populate(b.memory)
	return b
}

// Settle lets the system join an inbox's pages into huge ones. That takes one of its threads some
// milliseconds for each, so it is for blocks that runs read.
func (b *Block) Settle() {
	preferHugePages(b.memory)
	runtime.KeepAlive(b)
}

func allocate(size, leastMapped int) *Block {
	b := &Block{}
	if size < leastMapped || !b.tryMapping(size) {
		b.memory = machine.Allocate(size)
	}
	return b
}

func (b *Block) tryMapping(size int) bool {
	refund := func() { mapped.Add(-int64(size)) }
	if mapped.Add(int64(size)) > budget {
		refund()
		return false
	}
	memory, unmap, err := mapMemory(size)
	if err != nil {
		refund()
		return false
	}
	b.memory = memory
	runtime.AddCleanup(b, func(unmap func()) { unmap(); refund() }, unmap)
	return true
}

// Bytes returns the block's memory.
func (b *Block) Bytes() []byte { return b.memory }

// Discard gives the block's pages from an offset on back to the system, where that can be
// done. They stay usable, but what they hold is undefined.
func (b *Block) Discard(from int) {
	discard(b.memory[from:])
	runtime.KeepAlive(b)
}
