package modelfile

import (
	"bytes"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
)

// Beside returns the files that the model in the named file may read. They are plain
// files and folders.
//
// Among the operating system's files, links must not lead out of the folder where the
// model's own file really is. Caches that keep all of a model's files as links into one
// folder pass; an archive with a link to somebody's secrets does not.
func Beside(fsys fs.FS, model string) fs.FS { return beside{fsys, model} }

type beside struct {
	all   fs.FS
	model string
}

func (b beside) Open(name string) (fs.File, error) {
	if _, err := StatPlain(b.all, name); err != nil {
		return nil, err
	}
	if host, ok := b.all.(volume); ok {
		if err := host.checkBeside(b.model, name); err != nil {
			return nil, err
		}
	}
	return b.all.Open(name)
}

// ReadAsset returns the content of a file that a model names, which may be of any format.
// A folder, which TensorFlow also allows for an asset, has none.
func ReadAsset(fsys fs.FS, name string) ([]byte, error) {
	info, err := fs.Stat(fsys, name)
	if err != nil || info.IsDir() {
		return nil, err
	}
	data, err := readAll(fsys, name)
	if err == nil && bytes.HasPrefix(data, []byte(lfsMagic)) {
		err = Foreign(name, data)
	}
	return data, err
}

func (v volume) checkBeside(model, name string) error {
	// The model's folder counts too, in case only the model's own file is a link.
	var resolved [3]string
	for i, p := range []string{name, model, path.Dir(model)} {
		absolute, err := filepath.Abs(string(v) + filepath.FromSlash(p))
		if err != nil {
			return err
		}
		if resolved[i], err = filepath.EvalSymlinks(absolute); err != nil {
			return err
		}
	}
	for _, folder := range []string{filepath.Dir(resolved[1]), resolved[2]} {
		if inside, err := filepath.Rel(folder, resolved[0]); err == nil && filepath.IsLocal(inside) {
			return nil
		}
	}
	return fmt.Errorf("%s is a link that leads out of the model's folder", name)
}
