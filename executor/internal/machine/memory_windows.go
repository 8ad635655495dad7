package machine

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/windows"
)

func mapExecutable(code []byte) ([]byte, error) {
	size := uintptr(len(code))
	start, err := windows.VirtualAlloc(0, size, windows.MEM_RESERVE|windows.MEM_COMMIT, windows.PAGE_READWRITE)
	if err != nil {
		return nil, fmt.Errorf("mapping memory for machine code: %w", err)
	}
	memory := unsafe.Slice((*byte)(unsafe.Add(nil, start)), size) // which is not the collector's
	copy(memory, code)
	if err := windows.VirtualProtect(start, size, windows.PAGE_EXECUTE_READ, new(uint32)); err != nil {
		unmap(memory)
		return nil, fmt.Errorf("making machine code executable: %w", err)
	}
	return memory, nil
}

func unmap(memory []byte) {
	_ = windows.VirtualFree(uintptr(unsafe.Pointer(&memory[0])), 0, windows.MEM_RELEASE) // it fails only for memory that is not mapped
}
