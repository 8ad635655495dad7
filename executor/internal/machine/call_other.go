//go:build !amd64 && !(arm64 && (linux || (darwin && !ios)))

package machine

import (
	"unsafe"

	"github.com/tfir/tfir/executor/internal/loop"
)

func supported() []*Backend { return nil }

func publish([]byte) {}

func call(*byte, *unsafe.Pointer, *loop.Header) { panic("machine: there is no back end to call") }

// Pause tells the processor that the caller is waiting in a loop.
func Pause() {}
