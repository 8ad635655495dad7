package checkpoint

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/tfir/tfir/internal/hostmemory"
	"github.com/tfir/tfir/tf/internal/pb"
)

// FuzzRead reads its input as an index, and also as the block of a sound one, since a
// changed block would else never get past its checksum.
func FuzzRead(f *testing.F) {
	for _, model := range []string{"tf2", "tables"} {
		prefix := "../../../../testdata/" + model + "/variables/variables"
		index, err := os.ReadFile(prefix + ".index")
		require.NoError(f, err)
		data, err := os.ReadFile(prefix + ".data-00000-of-00001")
		require.NoError(f, err)
		entries, err := readTable(index, new(hostmemory.NewMeter()))
		require.NoError(f, err)
		f.Add(index, data, "")
		f.Add(blockOf(entries), data, "")
	}
	data, left, right := []byte{1, 4, 2, 3, 5, 6}, columns(0, 1), columns(1, 2)
	f.Add(encode(f, map[string]proto.Message{
		"w":                  &pb.BundleEntry{Dtype: pb.DataType_DT_UINT8, Shape: shape(2, 3), Slices: []*pb.Slice{right, left}},
		sliceKey("w", left):  bytesAt(data, 0, 2, 2, 1),
		sliceKey("w", right): bytesAt(data, 2, 4, 2, 2),
	}), data, "2 3 -:0,2")

	f.Fuzz(func(t *testing.T, index, data []byte, spec string) {
		for _, index := range [][]byte{index, indexOf(index)} {
			r, err := openFiles(index, data)
			if err != nil {
				continue
			}
			for key := range r.entries {
				for _, spec := range []string{"", spec} {
					if part, err := r.Part(key, spec, nil); err == nil {
						require.LessOrEqual(t, part.Len(), len(data), "each element takes a byte at least")
					}
				}
			}
			r.Close()
		}
	})
}
