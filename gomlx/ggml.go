package gomlx

import (
	"math"

	"github.com/gomlx/compute"

	"github.com/tfir/tfir/builder"
	"github.com/tfir/tfir/ir"
	"github.com/tfir/tfir/mhlo"
	"github.com/tfir/tfir/tensor"
)

// ggmlFormats has, for each of GGML's formats, the numbers that its blocks stand for.
var ggmlFormats = map[compute.GGMLQuantType]func(blocks) *ir.Value{
	compute.GGMLQ8_0: func(k blocks) *ir.Value { return k.scaled(k.signed(2, 32), k.half(0)) },
	compute.GGMLQ4_0: func(k blocks) *ir.Value { return k.scaled(shift(k.b, k.fields(2, 16, 4, 16), -8), k.half(0)) },
	compute.GGMLIQ4NL: func(k blocks) *ir.Value {
		return k.scaled(lookUp(k.b, compute.IQ4NLLookupTable, k.fields(2, 16, 4, 16)), k.half(0))
	},
	compute.GGMLQ4_K: func(k blocks) *ir.Value {
		// Eight numbers of six bits: four in the bytes at an offset, and four whose top
		// bits are in those bytes too, and the others in the nibbles at 12.
		sixBits := func(offset, nibble int) *ir.Value {
			bytes := k.unsigned(offset, 4)
			later := mhlo.Add(k.b, k.bits(k.unsigned(12, 4), nibble, 4), scale(k.b, k.bits(bytes, 6, 2), 16))
			return mhlo.Concatenate(k.b, 1, k.bits(bytes, 0, 6), later)
		}
		scales, minima := k.scaled(sixBits(4, 0), k.half(0)), k.scaled(sixBits(8, 4), k.half(2))
		return mhlo.Subtract(k.b, k.scaled(k.fields(16, 128, 4, 32), scales), repeatColumns(k.b, minima, 32))
	},
	compute.GGMLQ6_K: func(k blocks) *ir.Value {
		codes := mhlo.Add(k.b, k.fields(0, 128, 4, 64), scale(k.b, k.fields(128, 64, 2, 32), 16))
		return k.scaled(shift(k.b, codes, -32), k.scaled(k.signed(192, 16), k.half(208)))
	},
}

// decodeGGML returns the f32 numbers that the bytes along the last axis of x stand for.
func decodeGGML(b *builder.Builder, x *ir.Value, format compute.GGMLQuantType) *ir.Value {
	decode, ok := ggmlFormats[format]
	if !ok {
		b.Errorf("tfir: the GGML format %v: %w", format, compute.ErrNotImplemented)
		return nil
	}
	last := x.Type().Rank() - 1
	if t := x.Type(); t.DType() != tensor.U8 || t.Dim(last)%format.BytesPerBlock() != 0 {
		b.Errorf("tfir: the rows of %v must be bytes, in whole %v blocks of %d", t, format, format.BytesPerBlock())
		return nil
	}
	outer, perRow := mhlo.SizesOf(x)[:last:last], x.Type().Dim(last)/format.BytesPerBlock()
	count := mhlo.SizeProduct(b, append(outer, mhlo.Fixed(perRow))...)
	numbers := decode(blocks{b, mhlo.ReshapeTo(b, x, count, mhlo.Fixed(format.BytesPerBlock())), count})
	return mhlo.ReshapeTo(b, numbers, append(outer, mhlo.Fixed(perRow*format.ValuesPerBlock()))...)
}

// blocks is a matrix of bytes with a block in each row. Its methods return f32
// matrices with as many rows, as arithmetic on floats has native code.
type blocks struct {
	b     *builder.Builder
	bytes *ir.Value
	count mhlo.Size
}

// columns returns n bytes from an offset on. Negative padding cuts them out because,
// unlike a slice, it need not know the number of rows.
func (k blocks) columns(offset, n int) *ir.Value {
	none := []int{0, 0}
	return mhlo.Pad(k.b, k.bytes, scalarLike(k.b, k.bytes, 0), []int{0, -offset}, []int{0, offset + n - k.bytes.Type().Dim(1)}, none)
}

func (k blocks) unsigned(offset, n int) *ir.Value {
	return mhlo.Convert(k.b, k.columns(offset, n), tensor.F32)
}

func (k blocks) signed(offset, n int) *ir.Value {
	bytes := k.unsigned(offset, n)
	return mhlo.Subtract(k.b, bytes, scale(k.b, k.bits(bytes, 7, 1), 256))
}

// half returns the 16-bit float at an offset.
func (k blocks) half(offset int) *ir.Value {
	half := mhlo.BitcastConvert(k.b, k.columns(offset, 2), tensor.F16)
	return mhlo.ReshapeTo(k.b, mhlo.Convert(k.b, half, tensor.F32), k.count, mhlo.Fixed(1))
}

// bits returns the numbers that some bits of bytes make up, from the lowest given.
func (k blocks) bits(bytes *ir.Value, lowest, width int) *ir.Value {
	from := func(bit int) *ir.Value { return mhlo.Floor(k.b, scale(k.b, bytes, math.Ldexp(1, -bit))) }
	return mhlo.Subtract(k.b, from(lowest), scale(k.b, from(lowest+width), math.Ldexp(1, width)))
}

// fields cuts n bytes into fields of a width. Each run of bytes gives the lowest
// field of all of them, then the next.
func (k blocks) fields(offset, n, width, run int) *ir.Value {
	runs := mhlo.ReshapeTo(k.b, k.unsigned(offset, n), k.count, mhlo.Fixed(n/run), mhlo.Fixed(run))
	var parts []*ir.Value
	for lowest := 0; lowest < 8; lowest += width {
		parts = append(parts, k.bits(runs, lowest, width))
	}
	return joinColumns(k.b, mhlo.Concatenate(k.b, 2, parts...))
}

// scaled cuts each row of x into a part for each of its scales, and multiplies them.
func (k blocks) scaled(x, scales *ir.Value) *ir.Value {
	return mhlo.Multiply(k.b, x, repeatColumns(k.b, scales, x.Type().Dim(1)/scales.Type().Dim(1)))
}
