package checkpoint

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/golang/snappy"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/hostmemory"
	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tf/internal/pb"
)

// TensorFlow's own checkpoints are read by the tests of package load. These are
// made here, to hold what TensorFlow would not write.

// blockOf returns a block of a table, before its compression.
func blockOf(entries map[string][]byte) (block []byte) {
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		block = binary.AppendUvarint(binary.AppendUvarint(append(block, 0), uint64(len(key))), uint64(len(entries[key])))
		block = append(append(block, key...), entries[key]...)
	}
	return append(block, 0, 0, 0, 0, 1, 0, 0, 0)
}

// appendBlock appends a compressed block to a table, and returns its handle too.
func appendBlock(file, block []byte) (longer, handle []byte) {
	block = snappy.Encode(nil, block)
	handle = binary.AppendUvarint(binary.AppendUvarint(nil, uint64(len(file))), uint64(len(block)))
	block = append(block, snappyBlock)
	return binary.LittleEndian.AppendUint32(append(file, block...), masked(crc32.Checksum(block, castagnoli))), handle
}

// indexOf returns the table that has one block.
func indexOf(block []byte) []byte {
	index, handle := appendBlock(nil, block)
	index, handle = appendBlock(index, blockOf(map[string][]byte{"\xff": handle}))
	footer := make([]byte, footerSize-8)
	copy(footer[2:], handle)
	return binary.LittleEndian.AppendUint64(append(index, footer...), tableMagic)
}

// encode returns the block of a checkpoint with one shard.
func encode(t testing.TB, entries map[string]proto.Message) []byte {
	t.Helper()
	entries[""] = &pb.BundleHeader{NumShards: 1}
	encoded := map[string][]byte{}
	for key, message := range entries {
		var err error
		encoded[key], err = proto.Marshal(message)
		require.NoError(t, err)
	}
	return blockOf(encoded)
}

func openFiles(index, data []byte) (*Reader, error) {
	return Open(fstest.MapFS{"v.index": {Data: index}, "v.data-00000-of-00001": {Data: data}}, "v", 1<<20)
}

func open(t *testing.T, data []byte, entries map[string]proto.Message) *Reader {
	t.Helper()
	r, err := openFiles(indexOf(encode(t, entries)), data)
	require.NoError(t, err)
	t.Cleanup(r.Close)
	return r
}

func shape(dims ...int64) *pb.Shape {
	s := &pb.Shape{}
	for _, d := range dims {
		s.Dim = append(s.Dim, &pb.Shape_Dim{Size: d})
	}
	return s
}

func bytesAt(data []byte, offset, size int64, dims ...int64) *pb.BundleEntry {
	crc := masked(crc32.Checksum(data[offset:offset+size], castagnoli))
	return &pb.BundleEntry{Dtype: pb.DataType_DT_UINT8, Shape: shape(dims...), Offset: offset, Size: size, Crc32C: crc}
}

func columns(start, length int64) *pb.Slice {
	return &pb.Slice{Extent: []*pb.Slice_Extent{{}, {Start: start, Length: &length}}}
}

func TestSlicesOfColumns(t *testing.T) {
	data := []byte{1, 4, 2, 3, 5, 6}
	left, right := columns(0, 1), columns(1, 2)
	r := open(t, data, map[string]proto.Message{
		"w":                     &pb.BundleEntry{Dtype: pb.DataType_DT_UINT8, Shape: shape(2, 3), Slices: []*pb.Slice{right, left}},
		sliceKey("w", left):     bytesAt(data, 0, 2, 2, 1),
		sliceKey("w", right):    bytesAt(data, 2, 4, 2, 2),
		"holed":                 &pb.BundleEntry{Dtype: pb.DataType_DT_UINT8, Shape: shape(2, 1<<40), Slices: []*pb.Slice{left}},
		sliceKey("holed", left): bytesAt(data, 0, 2, 2, 1),
	})
	whole, err := r.Tensor("w")
	require.NoError(t, err)
	assert.Equal(t, "ui8[2 3] [1 2 3 4 5 6]", whole.String())

	part, err := r.Part("w", "2 3 -:0,2", nil)
	require.NoError(t, err)
	assert.Equal(t, "ui8[2 2] [1 2 4 5]", part.String())
	for _, spec := range []string{"2 3 -:2,2", "2 3 -", "2 4 -:0,2", "2 3 -:x"} {
		_, err := r.Part("w", spec, nil)
		require.Error(t, err, spec)
	}

	_, err = r.Tensor("holed")
	assert.ErrorContains(t, err, "do not cover")
}

func TestAnIndexCountsAsWhatItUnpacksTo(t *testing.T) {
	block := blockOf(map[string][]byte{strings.Repeat("k", 120): nil})
	block = slices.Concat(block[:len(block)-8], bytes.Repeat([]byte{120, 0, 0}, 100_000), block[len(block)-8:]) // the same key again
	index, meter := indexOf(block), hostmemory.NewMeter()
	require.NoError(t, meter.Spend(hostmemory.Budget()-100*int64(len(index))))
	_, err := readTable(index, &meter)
	require.ErrorIs(t, err, fault.ErrLimit)
}

func TestEntriesThatLie(t *testing.T) {
	const tera = 1 << 40
	f32, text := pb.DataType_DT_FLOAT, pb.DataType_DT_STRING
	for message, entry := range map[string]*pb.BundleEntry{
		"is truncated":      {Dtype: f32, Shape: shape(tera), Size: 4 * tera},
		"do not fit f32":    {Dtype: f32, Shape: shape(tera), Size: 4},
		"do not fit string": {Dtype: text, Shape: shape(tera), Size: 4},
		"too many elements": {Dtype: f32, Shape: shape(tera, tera)},
		"negative":          {Dtype: f32, Shape: shape(-1)},
		"shard 3":           {Dtype: f32, ShardId: 3},
		"DT_VARIANT":        {Dtype: pb.DataType_DT_VARIANT},
		"checksum":          {Dtype: f32, Size: 4},
	} {
		_, err := open(t, tensor.Scalar[float32](1).Bytes(), map[string]proto.Message{"w": entry}).Tensor("w")
		assert.ErrorContains(t, err, message)
	}
}
