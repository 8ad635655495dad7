package machine

import (
	"golang.org/x/sys/cpu"

	"github.com/tfir/tfir/executor/internal/amd64"
)

func supported() []*Backend {
	var backends []*Backend
	if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ {
		backends = append(backends, &Backend{amd64.AVX512, amd64.Compile})
	}
	if cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		backends = append(backends, &Backend{amd64.AVX2, amd64.Compile})
	}
	return backends
}

// publish has nothing to do: the processor keeps its instruction cache coherent.
func publish([]byte) {}
