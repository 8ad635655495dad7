package npz_test

import (
	"archive/zip"
	"bytes"
	"io"
	"os"
	"testing"

	"codeberg.org/sbinet/npyio/npy"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/tfir/tfir/tensor"
	"github.com/tfir/tfir/tensor/npz"
)

// saved returns what testdata/make_arrays.py saves.
func saved() map[string]*tensor.Tensor {
	cube := tensor.Of([]float32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}, 2, 3, 2)
	return map[string]*tensor.Tensor{
		"f32": cube, "fortran": cube, "big/endian:1": cube,
		"half":    tensor.FromFloats(tensor.F16, []float64{1.5, -2}, 2),
		"complex": tensor.Vector[complex64](1 + 2i),
		"bool":    tensor.Vector(true, false),
		"scalar":  tensor.Scalar[int64](-7),
		"empty":   tensor.Zeros(tensor.U8, 0, 3),
		"bytes":   tensor.Of([]string{"a\x00b", "", "cd", "\xff"}, 2, 2),
		"unicode": tensor.Vector("né", "日本語", ""),
	}
}

func assertIdentical(t *testing.T, want, got map[string]*tensor.Tensor) {
	t.Helper()
	require.Len(t, got, len(want))
	for name := range want {
		require.Contains(t, got, name)
		assert.True(t, got[name].Identical(want[name]), "%s is %v, want %v", name, got[name], want[name])
	}
}

func read(data []byte) (map[string]*tensor.Tensor, error) {
	return npz.Read(bytes.NewReader(data), int64(len(data)))
}

func written(t *testing.T, arrays map[string]*tensor.Tensor) []byte {
	t.Helper()
	var file bytes.Buffer
	require.NoError(t, npz.Write(&file, arrays))
	return file.Bytes()
}

func TestReadsWhatNumPySaves(t *testing.T) {
	for _, name := range []string{"testdata/plain.npz", "testdata/compressed.npz"} {
		got, err := npz.ReadFile(name)
		require.NoError(t, err)
		assertIdentical(t, saved(), got)
	}
}

func TestRoundTrip(t *testing.T) {
	got, err := read(written(t, saved()))
	require.NoError(t, err)
	assertIdentical(t, saved(), got)
}

func TestAnotherReaderReadsWhatWeWrite(t *testing.T) {
	data := written(t, saved())
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	require.NoError(t, err)
	member, err := archive.Open("f32.npy")
	require.NoError(t, err)
	r, err := npy.NewReader(member)
	require.NoError(t, err)
	var values []float32
	require.NoError(t, r.Read(&values))
	assert.Equal(t, []int{2, 3, 2}, r.Header.Descr.Shape)
	assert.Equal(t, tensor.Data[float32](saved()["f32"]), values)
}

func TestTypesThatNumPyLacksAreWidened(t *testing.T) {
	got, err := read(written(t, map[string]*tensor.Tensor{
		"bf16": tensor.FromFloats(tensor.BF16, []float64{1.5, -3}, 2, 1),
		"i4":   tensor.FromInts(tensor.I4, []int{-8}),
	}))
	require.NoError(t, err)
	assertIdentical(t, map[string]*tensor.Tensor{"bf16": tensor.Of([]float32{1.5, -3}, 2, 1), "i4": tensor.Scalar[int8](-8)}, got)

	assert.ErrorContains(t, npz.Write(io.Discard, map[string]*tensor.Tensor{"t": tensor.Vector(got["i4"])}), "no tuple")
}

func TestRefusals(t *testing.T) {
	_, err := npz.ReadFile("testdata/objects.npz")
	require.ErrorContains(t, err, `array "ragged": it holds pickled Python objects`)

	for header, message := range map[string]string{
		"{'descr': '<f4', 'fortran_order': False, 'shape': (1000000000000,), }":        "too few",
		"{'descr': '<U0', 'fortran_order': False, 'shape': (1000000000000,), }":        "too few",
		"{'descr': '<f4', 'fortran_order': False, 'shape': (4000000000,4000000000), }": "too many",
		"{'descr': '<f16', 'fortran_order': False, 'shape': (), }":                     "dtype f16 is not supported",
		"{'descr': [('a', '<f4')], 'fortran_order': False, 'shape': (), }":             "not an array of bools",
	} {
		var file bytes.Buffer
		archive := zip.NewWriter(&file)
		member, err := archive.Create("x.npy")
		require.NoError(t, err)
		_, err = member.Write(append([]byte{0x93, 'N', 'U', 'M', 'P', 'Y', 1, 0, byte(len(header)), 0}, header...))
		require.NoError(t, err)
		require.NoError(t, archive.Close())
		_, err = read(file.Bytes())
		assert.ErrorContains(t, err, message, header)
	}
}

func TestDamageNeverChangesAValue(t *testing.T) {
	data, err := os.ReadFile("testdata/plain.npz")
	require.NoError(t, err)
	want := saved()
	for i := range data {
		_, err := read(data[:i])
		require.Error(t, err, "cut at %d", i)

		data[i] ^= 0x10
		got, _ := read(data)
		data[i] ^= 0x10
		for name, array := range got {
			if want[name] != nil { // a name has no checksum
				require.True(t, array.Identical(want[name]), "byte %d changes %s", i, name)
			}
		}
	}
}

func TestNoNameLeadsOutOfTheArchive(t *testing.T) {
	for _, name := range []string{"../x", "a/../../x", `..\x`, "/etc/x", `C:\x`, "x\x00y"} {
		err := npz.Write(&bytes.Buffer{}, map[string]*tensor.Tensor{name: tensor.Scalar(1.0)})
		require.ErrorContains(t, err, "not safe", name)
	}
	written(t, map[string]*tensor.Tensor{"x:1": tensor.Scalar(1.0), "a..b/c": tensor.Scalar(1.0)})
}
