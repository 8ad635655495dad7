package machine

import (
	"os"
	"syscall"
	"unsafe"
)

// onlySignedCodeRuns reports whether the program was signed for the hardened runtime. macOS
// then lets it map code of its own making, and kills it when that code runs.
func onlySignedCodeRuns() bool {
	const getStatus, hardenedRuntime = 0, 0x10000 // CS_OPS_STATUS and CS_RUNTIME
	var status uint32
	_, _, errno := syscall.Syscall6(syscall.SYS_CSOPS, uintptr(os.Getpid()), getStatus, uintptr(unsafe.Pointer(&status)), unsafe.Sizeof(status), 0, 0)
	return errno != 0 || status&hardenedRuntime != 0
}
