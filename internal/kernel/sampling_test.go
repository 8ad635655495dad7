package kernel

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/tfir/tfir/tensor"
)

// The stream's low word is about to overflow.
var testStream = Stream{Key: 7, Low: math.MaxUint64 - 300, High: 9}

func TestPhiloxGivesItsPublishedBlock(t *testing.T) {
	assert.Equal(t, []uint32{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}, Words[uint32](Stream{}.Bits(Threads{}, tensor.U32, []int{4})))
}

func TestNormalSinglesFollowBoxAndMuller(t *testing.T) {
	const n = 20_000
	fractions, normals := testStream.Uniform(Threads{}, tensor.F32, []int{n}).Floats(), testStream.Normal(backward, tensor.F32, []int{n}).Floats()
	want := make([]float64, n)
	for i := 0; i < n; i += 2 {
		radius := math.Sqrt(-2 * math.Log(max(fractions[i], leastFraction)))
		sin, cos := math.Sincos(float64(float32(2 * math.Pi * fractions[i+1])))
		want[i], want[i+1] = sin*radius, cos*radius
	}
	assert.InEpsilonSlice(t, want, normals, 2e-7)
}

func TestEachTruncatedGroupHasItsOwnBlocks(t *testing.T) {
	const n = 3000
	for dtype, group := range map[tensor.DType]int{tensor.F32: 4, tensor.F64: 2} {
		var want []float64
		for len(want) < n {
			end := len(want) + group
			for _, x := range testStream.Skip(uint64(64*len(want))).Normal(Threads{}, dtype, []int{16}).Floats() {
				if math.Abs(x) < 2 && len(want) < end {
					want = append(want, x)
				}
			}
		}
		assert.Equal(t, want, testStream.TruncatedNormal(backward, dtype, []int{n}).Floats())
	}
}
