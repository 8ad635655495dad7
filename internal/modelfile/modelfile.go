// Package modelfile reads the files of models, and recognizes those of other
// formats that users hand over in their place.
package modelfile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tfir/tfir/fault"
	"github.com/tfir/tfir/internal/hostmemory"
)

// Host returns the operating system's files, and the name among them of a path.
// Unlike [os.DirFS] they take any name, so that errors show what the user gave.
func Host(osPath string) (fs.FS, string) {
	v := filepath.VolumeName(osPath)
	return volume(v), filepath.ToSlash(osPath[len(v):])
}

// volume is a Windows drive or share, and empty on other systems.
type volume string

func (v volume) Open(name string) (fs.File, error) {
	return os.Open(string(v) + filepath.FromSlash(name))
}

// Stat does not open the file, which for a pipe would wait for a writer.
func (v volume) Stat(name string) (fs.FileInfo, error) {
	return os.Stat(string(v) + filepath.FromSlash(name))
}

const (
	lfsMagic    = "version https://git-lfs"
	exportKeras = "write a SavedModel from it with Keras's model.export"
	useOriginal = "load the SavedModel that it was converted from"
)

var foreignFormats = []struct {
	extension, magic string
	offset           int
	message          string
}{
	{"", lfsMagic, 0, "a Git LFS pointer, not the file itself; fetch that with `git lfs pull`"},
	{".keras", "", 0, "a Keras archive; " + exportKeras},
	{".h5", "\x89HDF\r\n", 0, "a Keras HDF5 file; " + exportKeras},
	{".tflite", "TFL3", 4, "a TensorFlow Lite model; " + useOriginal},
	{".onnx", "", 0, "an ONNX model, which tfir does not read; export a SavedModel or StableHLO from the original instead"},
	{"", "PK\x03\x04", 0, "a zip archive; unpack it first"},
	{"", "\x1f\x8b", 0, "a gzip archive; unpack it first"},
}

// Read returns the content of a file that is neither empty nor of a format that
// is known not to be ours.
func Read(fsys fs.FS, name string) ([]byte, error) {
	data, err := readAll(fsys, name)
	if err != nil {
		return nil, err
	}
	if len(data) == 0 {
		return nil, errors.New(name + " is empty")
	}
	return data, Foreign(name, data)
}

// StatPlain is [fs.Stat] that refuses all but plain files and folders, since a pipe or a
// device may never end.
func StatPlain(fsys fs.FS, name string) (fs.FileInfo, error) {
	info, err := fs.Stat(fsys, name)
	if err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return nil, fmt.Errorf("%s is not a plain file", name)
	}
	return info, err
}

// readAll is [fs.ReadFile] for a file that fits in memory. A sparse one, or the member
// of an archive, can be of any size at no cost to its maker.
func readAll(fsys fs.FS, name string) ([]byte, error) {
	info, err := StatPlain(fsys, name)
	if err != nil {
		return nil, err
	}
	if most := hostmemory.Budget() / 2; uint64(info.Size()) > uint64(most) { // as its weights are copied out of it
		return nil, fault.Errorf(fault.ErrLimit, "%s is larger than the limit of %d bytes", name, most)
	}
	return fs.ReadFile(fsys, name)
}

// Foreign says what a file is and what to do about it, if its name or its first
// bytes are those of a format that is not ours.
func Foreign(name string, head []byte) error {
	extension := strings.ToLower(path.Ext(name))
	for _, format := range foreignFormats {
		if format.extension != "" && format.extension == extension ||
			format.magic != "" && bytes.HasPrefix(head[min(format.offset, len(head)):], []byte(format.magic)) {
			return fmt.Errorf("%s is %s", name, format.message)
		}
	}
	return nil
}

// Text returns the content of a text file as UTF-8 without a byte order mark.
func Text(data []byte) ([]byte, error) {
	if most := hostmemory.MaxText(); len(data) > most {
		return nil, fault.Errorf(fault.ErrLimit, "the text is larger than the limit of %d bytes", most)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}
