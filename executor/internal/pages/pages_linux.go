package pages

import (
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// mapMemory returns memory that starts with a huge page, if it is as large as one.
func mapMemory(size int) (memory []byte, unmap func(), err error) {
	alignment := 1
	if size >= Huge {
		alignment = Huge
	}
	all, err := unix.Mmap(-1, 0, size+alignment-1, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, nil, err
	}
	return all[gapTo(alignment, all):][:size:size], func() { _ = unix.Munmap(all) }, nil // it is mapped
}

// gapTo returns how far into memory the first multiple of alignment is.
func gapTo(alignment int, memory []byte) int {
	return int(-uintptr(unsafe.Pointer(unsafe.SliceData(memory))) % uintptr(alignment))
}

// advise applies to the whole pages of the given size that lie within memory.
func advise(memory []byte, page, advice int) {
	skip := gapTo(page, memory)
	if length := (len(memory) - skip) / page * page; length > 0 {
		_ = unix.Madvise(memory[skip:][:length], advice) // it is only advice
	}
}

// preferHugePages spares weights that stream from main memory a walk of the page tables
// every few lines.
func preferHugePages(memory []byte) { advise(memory, Huge, unix.MADV_HUGEPAGE) }

// populate covers every page that memory reaches into. It costs less than the page faults that
// it saves, and a garbage collection does not wait for a system call.
func populate(memory []byte) {
	start := uintptr(unsafe.Pointer(unsafe.SliceData(memory)))
	before := start % uintptr(os.Getpagesize())
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, start-before, before+uintptr(len(memory)), unix.MADV_POPULATE_WRITE) // it is only advice
	runtime.KeepAlive(memory)
}

func discard(memory []byte) { advise(memory, os.Getpagesize(), unix.MADV_DONTNEED) }
