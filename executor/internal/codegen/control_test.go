package codegen_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/executor/internal/loop"
)

// The largest case has far more pointers and live values than registers, slots beyond
// the reach of a displacement, and a loop longer than a short jump.
func TestLoopsOfAnySize(t *testing.T) {
	const rows, blocks, turns = 2, 3, 2
	index := func(term, row, block, turn int) int { return term*row + 2*block + (term%7-3)*turn + 3 }
	forEachRig(t, func(t *testing.T, r rig) {
		for _, size := range []struct{ terms, padding int }{{3, 0}, {40, 0}, {4500, 1 << 18}} {
			if size.padding > 0 && (r.Long || r.backend == nil) {
				continue // it is slow, and the width of lanes is nothing to jumps
			}
			in, out := newArray(r.LaneSize(), size.terms+16+r.Lanes, scrambled), zeros(r.LaneSize(), rows*blocks*r.Lanes)
			if !r.run(t, func(b *loop.Builder) {
				b.Parallel(rows, func(row loop.Affine) {
					b.ParallelBlocks(2*blocks-1, 2, func(block loop.Affine, length int) {
						sum := b.NewAccumulator(b.Index(row.Times(1000), 0))
						b.For(turns, func(turn loop.Affine) {
							terms := make([]loop.Value, size.terms)
							for term := range terms {
								at := row.Times(term).AddScaled(block, 2).AddScaled(turn, term%7-3).Plus(3)
								terms[term] = b.Load(loop.Access{Buffer: 1, Offset: at, Stride: 1, Lanes: r.Lanes})
							}
							for _, term := range terms {
								b.Accumulate(sum, loop.AddInt, term)
							}
							for range size.padding * (length - 1) {
								b.Accumulate(sum, loop.Xor, terms[0]) // an even number of times
							}
						})
						b.Store(r.vector(0, block.AddScaled(row, blocks)), b.Op(loop.AddInt, sum.Final(), b.Int(length)))
					})
				})
			}, out, in) {
				continue
			}
			require.Equal(t, newArray(r.LaneSize(), rows*blocks*r.Lanes, func(i int) uint64 {
				row, block, lane := i/r.Lanes/blocks, i/r.Lanes%blocks, i%r.Lanes
				sum := uint64(1000*row + min(2, blocks-block))
				for n := range turns * size.terms {
					sum += in.at(index(n/turns, row, block, n%turns) + lane)
				}
				return sum
			}), out, "%d terms", size.terms)
		}
	})
}

func TestRepeatEndsAtItsConditionOrItsLimit(t *testing.T) {
	const limit = 5000
	forEachRig(t, func(t *testing.T, r rig) {
		for _, end := range []int{0, 7, 2 * limit} {
			out := zeros(r.LaneSize(), r.Lanes)
			if r.run(t, func(b *loop.Builder) {
				count := b.NewAccumulator(b.Int(0))
				b.Repeat(limit, func(while func(loop.Value)) {
					while(b.Op(loop.LessInt, b.Current(count), b.Int(end)))
					b.Accumulate(count, loop.Assign, b.Op(loop.AddInt, b.Current(count), b.Int(1)))
				})
				b.Store(r.vector(0, loop.Affine{}), count.Final())
			}, out) {
				require.EqualValues(t, min(end, limit), out.at(0))
			}
		}
	})
}

func TestStridesOfManyMegabytes(t *testing.T) {
	const stride, points = 1<<24 + 5, 4
	in := zeros(1, stride*points+1)
	for i := range points + 1 {
		in.bytes[i*stride] = byte(1 + i)
	}
	forEachRig(t, func(t *testing.T, r rig) {
		out := zeros(1, points)
		if r.run(t, func(b *loop.Builder) {
			b.Parallel(points, func(i loop.Affine) {
				b.Store(loop.Access{Offset: i, Lanes: 1}, b.Load(loop.Access{Buffer: 1, Offset: i.Times(-stride).Plus(points * stride), Lanes: 1}))
			})
		}, out, in) {
			require.Equal(t, []byte{5, 4, 3, 2}, out.bytes)
		}
	})
}
