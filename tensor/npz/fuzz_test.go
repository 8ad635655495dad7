package npz_test

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzRead reads its input as an archive, and also as the member of a sound one, since
// a changed member would else never get past its checksum.
func FuzzRead(f *testing.F) {
	for _, name := range []string{"plain", "compressed", "objects"} {
		data, err := os.ReadFile("testdata/" + name + ".npz")
		require.NoError(f, err)
		f.Add(data)
		archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
		require.NoError(f, err)
		for _, member := range archive.File {
			array, err := fs.ReadFile(archive, member.Name)
			require.NoError(f, err)
			f.Add(array)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = read(data) // either answer will do

		var archive bytes.Buffer
		w := zip.NewWriter(&archive)
		member, err := w.CreateHeader(&zip.FileHeader{Name: "x.npy"})
		require.NoError(t, err)
		_, err = member.Write(data)
		require.NoError(t, err)
		require.NoError(t, w.Close())
		if arrays, err := read(archive.Bytes()); err == nil {
			again, err := read(written(t, arrays))
			require.NoError(t, err)
			assertIdentical(t, arrays, again)
		}
	})
}
