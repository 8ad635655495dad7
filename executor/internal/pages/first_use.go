package pages

import (
	"context"

	"github.com/tfir/tfir/internal/kernel"
	"github.com/tfir/tfir/internal/preempt"
)

// The first write to a page stops its thread until the system has found the page. In a virtual
// machine that can take 4 ms for each 2 MiB, and one call of native code may write more than that.
// So memory gets its pages before kernels write it, where that holds up neither the end of a
// context nor a garbage collection.

// Populate gets the pages of memory that lies in a [Block], unless ctx ends first.
func Populate(ctx context.Context, threads *kernel.Threads, memory []byte) error {
	return byHugePages(ctx, threads, memory, populate)
}

// Touch is [Populate] for memory of the heap, which mostly has its pages and then costs next to
// nothing. It leaves the bytes undefined.
func Touch(ctx context.Context, threads *kernel.Threads, memory []byte) error {
	return byHugePages(ctx, threads, memory, touch)
}

// TouchIfNew is [Touch] for memory that is mostly used again, and is seldom all zeros if it was. It
// passes over less than a huge page, and allocates nothing.
func TouchIfNew(ctx context.Context, memory []byte) error {
	if len(memory) < Huge || !looksBlank(memory) {
		return nil
	}
	for at := 0; at < len(memory) && preempt.Err(ctx) == nil; at += Huge {
		touch(memory[at:min(at+Huge, len(memory))])
	}
	return ctx.Err()
}

// looksBlank reports whether a few samples are zeros, as pages are that were never written.
func looksBlank(memory []byte) bool {
	const samples, length = 8, 64
	for i := range samples {
		if [length]byte(memory[len(memory)/samples*i:]) != [length]byte{} {
			return false
		}
	}
	return true
}

// touch takes at most [Huge] bytes. Any page of the heap may be huge, and a collection would wait
// for a write to get one, so those at both ends are populated.
func touch(piece []byte) {
	const leastPage = 4 << 10
	populate(piece[:1])
	populate(piece[len(piece)-1:])
	for at := 0; at < len(piece); at += leastPage {
		piece[at] = 0
	}
}

func byHugePages(ctx context.Context, threads *kernel.Threads, memory []byte, do func(piece []byte)) error {
	const cyclesEach = 200_000 // to clear one
	pieces := (len(memory) + Huge - 1) / Huge
	threads.Each(pieces, float64(pieces)*cyclesEach, func(first, end int) {
		for i := first; i < end && preempt.Err(ctx) == nil; i++ {
			do(memory[i*Huge : min((i+1)*Huge, len(memory))])
		}
	})
	return ctx.Err()
}
