// Package machine puts loop functions into executable memory and calls them.
package machine

import (
	"runtime"
	"sync"
	"unsafe"

	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/internal/kernel"
)

// Backend is an instruction set that this machine can run.
type Backend struct {
	loop.Target
	compile func(*loop.Func, loop.Target) loop.Object
}

// Backends returns those that work here, fastest first. There are none if the
// processor has no back end, or the system denies executable memory.
var Backends = sync.OnceValue(func() []*Backend {
	if onlySignedCodeRuns() {
		return nil
	}
	probe, err := mapExecutable([]byte{0})
	if err != nil {
		return nil
	}
	unmap(probe)
	return supported()
})

// Kernel is a function as machine code. It can run once [Load] has been given it.
type Kernel struct {
	object loop.Object
	grid   []int
	points int
	entry  *byte
	image  *image

	portable *kernel.Routine // what runs instead, or nil
}

// image is executable memory, which is unmapped when its last kernel is garbage.
type image struct{ memory []byte }

// Compile translates f.
func (b *Backend) Compile(f *loop.Func) *Kernel {
	return &Kernel{object: b.compile(f, b.Target), grid: f.Grid, points: f.Points()}
}

// Load maps the kernels together, first writable and then executable.
func Load(kernels ...*Kernel) error {
	if len(kernels) == 0 {
		return nil
	}
	var code []byte
	for _, k := range kernels {
		code = append(code, k.object.Code...)
		code = append(code, make([]byte, loop.Align(len(code))-len(code))...)
	}
	memory, err := mapExecutable(code)
	if err != nil {
		return err
	}
	publish(memory)
	shared := &image{memory}
	runtime.AddCleanup(shared, unmap, memory)
	for _, k := range kernels {
		k.entry, k.image = &memory[0], shared
		memory, k.object.Code = memory[loop.Align(len(k.object.Code)):], nil
	}
	return nil
}

// Points returns the size of the kernel's grid.
func (k *Kernel) Points() int { return k.points }

// Scratch is working memory for one call at a time. The zero value is ready.
type Scratch struct{ memory []byte }

// Run computes count points from the given one, in row-major order of the grid.
// buffers has the address of each input and output, which must be as long as the
// function declared. The goroutine cannot be preempted meanwhile.
func (k *Kernel) Run(buffers []unsafe.Pointer, scratch *Scratch, first, count int) {
	if first < 0 || count < 1 || count > k.points-first {
		panic("machine: the points are outside the grid")
	}
	if len(scratch.memory) < k.object.Scratch {
		scratch.memory = Allocate(k.object.Scratch)
	}
	if k.portable != nil {
		k.portable.Run(buffers, scratch.memory, first, count)
		return
	}
	header := (*loop.Header)(unsafe.Pointer(&scratch.memory[0]))
	header.Count = int64(count)
	for d := len(k.grid) - 1; d >= 0; d-- {
		if first < k.grid[d] {
			header.First[d], first = int64(first), 0
		} else {
			header.First[d], first = int64(first%k.grid[d]), first/k.grid[d]
		}
	}
	call(k.entry, &buffers[0], header)
	runtime.KeepAlive(k.image)
}

// Allocate returns zeroed memory that starts at a multiple of [loop.Alignment].
func Allocate(size int) []byte {
	memory := make([]byte, size+loop.Alignment)
	skip := int(-uintptr(unsafe.Pointer(&memory[0])) % loop.Alignment)
	return memory[skip : skip+size]
}
