package gomlx_test

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/gomlx/compute"
	"github.com/gomlx/compute/dtypes"
	"github.com/gomlx/compute/dtypes/float16"
	"github.com/gomlx/gomlx/core/tensors"
)

func assertAsOnGoBackend(t *testing.T, name string, delta float64, build buildFunc, inputs ...any) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		assertNear(t, run(t, "go", build, inputs...), run(t, "tfir", build, inputs...), delta)
	})
}

func TestDenseLayers(t *testing.T) {
	for activation := compute.ActivationNone; activation <= compute.ActivationTanh; activation++ {
		assertAsOnGoBackend(t, activation.String(), 1e-5, func(f function, x []value) (value, error) {
			return f.FusedDense(x[0], x[1], x[2], compute.DenseConfig{Activation: activation})
		}, noise(1, 2, 3, 40), noise(2, 40, 5), noise(3, 5))
	}
	assertAsOnGoBackend(t, "outputs first", 1e-5, func(f function, x []value) (value, error) {
		return f.FusedDense(x[0], x[1], nil, compute.DenseConfig{WeightLayout: compute.DenseLayoutOutputsInput})
	}, noise(1, 3, 7), noise(2, 5, 7))
	assertAsOnGoBackend(t, "layer norm", 1e-5, func(f function, x []value) (value, error) {
		return f.FusedLayerNorm(x[0], []int{1, 2}, 1e-3, x[1], x[2])
	}, noise(1, 2, 3, 4), noise(2, 3, 4), noise(3, 3, 4))
}

func randomBytes(n int) []byte {
	bytes := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(bytes)
	return bytes
}

func TestQuantizedDense(t *testing.T) {
	for _, c := range []struct {
		scheme compute.QuantizationScheme
		dtype  dtypes.DType
	}{{compute.QuantLinear, dtypes.Int8}, {compute.QuantLinear, dtypes.Int4}, {compute.QuantNF4, dtypes.Uint4}} {
		assertAsOnGoBackend(t, fmt.Sprint(c.scheme, c.dtype), 1e-3, func(f function, x []value) (value, error) {
			q := &compute.Quantization{Scheme: c.scheme, Scale: x[2], BlockAxis: 1, BlockSize: 4}
			if c.dtype == dtypes.Int8 {
				q.ZeroPoint = x[3]
			}
			weights := must(f.Reshape(must(f.Bitcast(x[1], c.dtype)), 6, 10))
			return f.FusedQuantizedDense(x[0], weights, x[4], q, compute.ActivationRelu)
		}, noise(1, 3, 6), randomBytes(c.dtype.SizeForDimensions(6, 10)), noise(2, 6, 3), noise(3, 6, 3), noise(4, 10))
	}
}

func TestGGMLFormats(t *testing.T) {
	for format, halves := range map[compute.GGMLQuantType][]int{
		compute.GGMLQ4_0: {0}, compute.GGMLQ8_0: {0}, compute.GGMLIQ4NL: {0}, compute.GGMLQ4_K: {0, 2}, compute.GGMLQ6_K: {208},
	} {
		const rows, blocks = 3, 2
		bytes := randomBytes(rows * blocks * format.BytesPerBlock())
		for block := range rows * blocks {
			for _, offset := range halves { // random bits might be infinite
				half := float16.FromFloat32(float32(1+block+offset%3) / 4096)
				binary.LittleEndian.PutUint16(bytes[block*format.BytesPerBlock()+offset:], uint16(half))
			}
		}
		table := tensors.FromFlatDataAndDimensions(bytes, rows, len(bytes)/rows).Value()
		q := &compute.Quantization{Scheme: compute.QuantGGML, GGMLType: format}
		assertAsOnGoBackend(t, format.String()+" lookup", 1e-6, func(f function, x []value) (value, error) {
			return f.QuantizedEmbeddingLookup(x[0], x[1], q)
		}, table, [][][]int32{{{2}, {0}}, {{1}, {2}}})
		assertAsOnGoBackend(t, format.String()+" dense", 1e-3, func(f function, x []value) (value, error) {
			return f.FusedQuantizedDense(x[0], x[1], nil, q, compute.ActivationNone)
		}, noise(1, 2, blocks*format.ValuesPerBlock()), table)
	}
}
