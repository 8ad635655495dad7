// Package npz reads and writes NumPy's .npz archives of named arrays.
//
// It reads what numpy.savez and numpy.savez_compressed write for bools, numbers
// and strings, in either byte order and either memory order. Arrays of Python
// objects, records and dates are refused.
package npz

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/tfir/tfir/internal/hostmemory"
	"github.com/tfir/tfir/tensor"
)

const memberSuffix = ".npy"

// Read returns the arrays of an archive by name. Together they may take as much memory
// as a model may by default.
func Read(r io.ReaderAt, size int64) (map[string]*tensor.Tensor, error) {
	archive, err := zip.NewReader(r, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // names are only keys here
		return nil, fmt.Errorf("not an .npz archive, or a truncated one: %w", err)
	}
	arrays, meter := make(map[string]*tensor.Tensor, len(archive.File)), hostmemory.NewMeter()
	for _, member := range archive.File {
		name := strings.TrimSuffix(member.Name, memberSuffix)
		if arrays[name] != nil {
			return nil, fmt.Errorf("there are two arrays named %q", name)
		}
		if arrays[name], err = readMember(member, size, &meter); err != nil {
			return nil, fmt.Errorf("array %q: %w", name, err)
		}
	}
	return arrays, nil
}

// maxDeflateRatio is the most that the deflate format can compress by.
const maxDeflateRatio = 1032

func readMember(member *zip.File, archiveSize int64, meter *hostmemory.Meter) (*tensor.Tensor, error) {
	if member.UncompressedSize64/maxDeflateRatio > uint64(archiveSize) {
		return nil, fmt.Errorf("it declares %d bytes, which the archive cannot hold", member.UncompressedSize64)
	}
	r, err := member.Open()
	if err != nil {
		return nil, err
	}
	t, err := readArray(r, int64(member.UncompressedSize64), meter)
	if err == nil {
		_, err = io.Copy(io.Discard, r) // the checksum is verified at the end
	}
	return t, errors.Join(err, r.Close())
}

// ReadFile is [Read] for the named file.
func ReadFile(name string) (map[string]*tensor.Tensor, error) {
	return readFile(name, func(file *os.File, size int64) (map[string]*tensor.Tensor, error) { return Read(file, size) })
}

// ReadArrayFile returns the one array of a .npy file, as numpy.save writes it.
func ReadArrayFile(name string) (*tensor.Tensor, error) {
	return readFile(name, func(file *os.File, size int64) (*tensor.Tensor, error) {
		return readArray(file, size, new(hostmemory.NewMeter()))
	})
}

func readFile[T any](name string, read func(*os.File, int64) (T, error)) (content T, err error) {
	file, err := os.Open(name)
	if err != nil {
		return content, err
	}
	defer file.Close() //nolint:errcheck // it is only read
	info, err := file.Stat()
	if err != nil {
		return content, err
	}
	if content, err = read(file, info.Size()); err != nil {
		return content, fmt.Errorf("%s: %w", name, err)
	}
	return content, nil
}

// Write writes the arrays as numpy.savez does. Strings become byte arrays, from
// which NumPy drops trailing NULs. Types that NumPy lacks are widened: bfloat16
// and smaller floats to float32, narrow integers to a byte.
//
// A name is refused if it has a NUL, at which NumPy would cut it, or if it is a path that
// would lead a program that unpacks the archive out of its folder.
func Write(w io.Writer, arrays map[string]*tensor.Tensor) error {
	archive := zip.NewWriter(w)
	for _, name := range slices.Sorted(maps.Keys(arrays)) {
		if isUnsafe(name) {
			return fmt.Errorf("array %q: the name is not safe in a zip archive", name)
		}
		member, err := archive.CreateHeader(&zip.FileHeader{Name: name + memberSuffix, Method: zip.Store})
		if err == nil {
			err = writeArray(member, arrays[name])
		}
		if err != nil {
			return fmt.Errorf("array %q: %w", name, err)
		}
	}
	return archive.Close()
}

// escapes matches an absolute path of any system, and one with a step to the parent folder.
var escapes = regexp.MustCompile(`^([A-Za-z]:)?[/\\]|(^|[/\\])\.\.[/\\]`)

func isUnsafe(name string) bool { return strings.Contains(name, "\x00") || escapes.MatchString(name) }
