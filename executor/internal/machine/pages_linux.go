package machine

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// preferHugePages asks for huge pages wherever memory spans one. Weights that stream from
// main memory otherwise wait for a walk of the page tables every few lines.
func preferHugePages(memory []byte) {
	const page = 2 << 20
	skip := int(-uintptr(unsafe.Pointer(&memory[0])) % page)
	if length := (len(memory) - skip) / page * page; length > 0 {
		_ = unix.Madvise(memory[skip:][:length], unix.MADV_HUGEPAGE) // it is only advice
	}
}
