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
	return byHugePages(ctx, threads, memory, func(piece []byte) {
		const leastPage = 4 << 10
		for at := 0; at < len(piece); at += leastPage {
			piece[at] = 0
		}
	})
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
