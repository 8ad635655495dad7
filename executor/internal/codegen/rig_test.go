package codegen_test

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"testing"
	"unsafe"

	"github.com/stretchr/testify/require"
	"golang.org/x/exp/slices"

	"github.com/tfir/tfir/executor/internal/amd64"
	"github.com/tfir/tfir/executor/internal/arm64"
	"github.com/tfir/tfir/executor/internal/loop"
	"github.com/tfir/tfir/executor/internal/machine"
)

// rig tries kernels on one back end, with one width of lanes. It compiles them anywhere,
// and runs them if the machine can.
type rig struct {
	loop.Target
	compile func(*loop.Func)
	backend *machine.Backend // or nil
}

func forEachRig(t *testing.T, test func(*testing.T, rig)) {
	for target, compile := range map[loop.Target]func(*loop.Func, loop.Target) loop.Object{
		amd64.AVX2: amd64.Compile, amd64.AVX512: amd64.Compile, arm64.NEON: arm64.Compile,
	} {
		r := rig{compile: func(f *loop.Func) { compile(f, target) }}
		if i := slices.IndexFunc(machine.Backends(), func(b *machine.Backend) bool { return b.Target == target }); i >= 0 {
			r.backend = machine.Backends()[i]
		}
		for _, r.Target = range []loop.Target{target, target.WithLongLanes()} {
			t.Run(fmt.Sprint(r.Name, "/", 8*r.LaneSize()), func(t *testing.T) { test(t, r) })
		}
	}
}

// array is the memory of a buffer.
type array struct {
	size  int // of an element
	bytes []byte
}

func newArray(size, length int, element func(i int) uint64) array {
	a := array{size, make([]byte, 0, size*length+8)}
	for i := range length {
		a.bytes = binary.LittleEndian.AppendUint64(a.bytes, element(i))[:size*(i+1)]
	}
	return a
}

func zeros(size, length int) array { return array{size, make([]byte, size*length)} }

func (a array) at(i int) uint64 {
	var bits [8]byte
	copy(bits[:a.size], a.bytes[i*a.size:])
	return binary.LittleEndian.Uint64(bits[:])
}

// run has write make a kernel that stores to buffer 0 and loads from the others, and reports whether it ran.
func (r rig) run(t *testing.T, write func(*loop.Builder), arrays ...array) bool {
	t.Helper()
	b, role := loop.NewBuilder(r.Target), loop.Output
	var pointers []unsafe.Pointer
	for _, a := range arrays {
		b.Buffer(loop.Buffer{Role: role, Len: len(a.bytes) / a.size, Size: a.size})
		pointers, role = append(pointers, unsafe.Pointer(&a.bytes[0])), loop.Input
	}
	write(b)
	f, err := b.Finish()
	require.NoError(t, err)
	if r.backend == nil {
		r.compile(f)
		return false
	}
	kernel := r.backend.Compile(f)
	require.NoError(t, machine.Load(kernel))
	var scratch machine.Scratch
	for first := 0; first < kernel.Points(); first += 3 {
		kernel.Run(pointers, &scratch, first, min(3, kernel.Points()-first))
	}
	return true
}

// vector returns the access to the nth vector of a buffer.
func (r rig) vector(buffer int, n loop.Affine) loop.Access {
	return loop.Access{Buffer: buffer, Offset: n.Times(r.Lanes), Stride: 1, Lanes: r.Lanes}
}

// Without this, the tests could pass under an emulator and not have run a kernel.
func TestLinuxOnArm64HasNativeCode(t *testing.T) {
	if runtime.GOOS != "linux" || runtime.GOARCH != "arm64" {
		t.Skip("this is another platform")
	}
	require.Len(t, machine.Backends(), 1)
}
