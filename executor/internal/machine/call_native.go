//go:build amd64 || (arm64 && (linux || (darwin && !ios)))

package machine

import (
	"unsafe"

	"github.com/tfir/tfir/executor/internal/loop"
)

//go:noescape
func call(entry *byte, buffers *unsafe.Pointer, scratch *loop.Header)

// Pause tells the processor that the caller is waiting in a loop.
func Pause()
