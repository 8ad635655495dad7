package codegen_test

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/executor/internal/loop"
)

func scrambled(i int) uint64 { return uint64(i+1) * 0x9e3779b97f4a7c15 >> 3 }

// forEachAccess visits each kind of access to buffer 1, at offsets on both sides of what
// instructions can hold. The array is long enough for 16 elements more.
func (r rig) forEachAccess(visit func(a loop.Access, from array)) {
	for size := 1; size <= r.LaneSize(); size *= 2 {
		from := newArray(size, 18_000, scrambled)
		for _, stride := range []int{1, 0, -1, 2, 3, -3, 8, 37} {
			for _, lanes := range []int{1, min(3, r.Lanes), r.Lanes / 2, r.Lanes} {
				for _, offset := range []int{48, 67, 4096, 16_385} {
					visit(loop.Access{Buffer: 1, Offset: loop.Affine{Const: offset}, Stride: stride, Lanes: lanes}, from)
				}
			}
		}
	}
}

func TestLoads(t *testing.T) {
	forEachRig(t, func(t *testing.T, r rig) {
		r.forEachAccess(func(a loop.Access, from array) {
			out := zeros(r.LaneSize(), 3*r.Lanes)
			if !r.run(t, func(b *loop.Builder) {
				lookups := []loop.Lookup{{Last: 15, Stride: 1}}
				b.Prefetch(loop.Need(a.Lanes%3), 1, a.Offset)
				for n, v := range []loop.Value{
					b.Load(a),
					b.LoadIndexed(a, lookups, []loop.Value{b.Int(5)}, true),
					b.LoadIndexed(a, lookups, []loop.Value{b.Index(loop.Affine{Const: 15}, -1)}, false),
				} {
					b.Store(r.vector(0, loop.Affine{Const: n}), v)
				}
			}, out, from) {
				return
			}
			for lane := range a.Lanes {
				for n, moved := range []int{0, 5, 15 - lane} {
					want := from.at(a.Offset.Const + lane*a.Stride + moved)
					require.Equal(t, want, out.at(n*r.Lanes+lane), "lane %d of %v + %d, of %d bytes", lane, a, moved, from.size)
				}
			}
		})
	})
}

func TestStoresChangeNothingElse(t *testing.T) {
	forEachRig(t, func(t *testing.T, r rig) {
		lanes := newArray(r.LaneSize(), r.Lanes, func(i int) uint64 { return ^scrambled(i) })
		r.forEachAccess(func(a loop.Access, before array) {
			a.Buffer = 0
			out, want := array{before.size, bytes.Clone(before.bytes)}, bytes.Clone(before.bytes)
			if a.Stride != 0 && r.run(t, func(b *loop.Builder) { b.Store(a, b.Load(r.vector(1, loop.Affine{}))) }, out, lanes) {
				for lane := range a.Lanes {
					copy(want[(a.Offset.Const+lane*a.Stride)*out.size:][:out.size], lanes.bytes[lane*lanes.size:])
				}
				require.True(t, bytes.Equal(want, out.bytes), "%v, of %d bytes", a, out.size)
			}
		})
	})
}
