//go:build linux || (darwin && !ios)

package machine

import (
	"unsafe"

	"github.com/tfir/tfir/executor/internal/arm64"
)

func supported() []*Backend { return []*Backend{{arm64.NEON, arm64.Compile}} }

// publish has every core fetch the instructions that were just written, rather than stale ones.
func publish(code []byte) { synchronize(unsafe.SliceData(code), len(code)) }

//go:noescape
func synchronize(code *byte, size int)
