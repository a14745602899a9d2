package diff

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/vkops/vkops/imageops"
)

// A destination is where --out puts pictures. It never replaces an input.
type destination struct {
	path   string
	folder bool
	inputs map[int64][]fs.FileInfo // by size
}

func newDestination(c *Command, folder bool, pairs []pair) (*destination, error) {
	d := &destination{path: c.Out, folder: folder, inputs: map[int64][]fs.FileInfo{}}
	for _, p := range pairs {
		for _, name := range []string{p.got, p.want} {
			info, err := os.Stat(name)
			if name == "-" {
				info, err = os.Stdin.Stat()
			}
			if err == nil {
				d.inputs[info.Size()] = append(d.inputs[info.Size()], info)
			}
		}
	}
	if !folder {
		_, err := d.resolve(d.path)
		return d, err
	}
	for _, root := range []string{c.Got, c.Want} {
		if inside(d.path, root) { // the next run would take the pictures for inputs
			return nil, fmt.Errorf("--out %s is inside the input %s", d.path, root)
		}
	}
	return d, nil
}

// inside reports whether path, which need not exist, is folder or lies under it.
func inside(path, folder string) bool {
	folderInfo, err := os.Stat(folder)
	if err != nil {
		return false
	}
	if path, err = filepath.Abs(path); err != nil {
		return false
	}
	for {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = resolved
		}
		if info, err := os.Stat(path); err == nil && os.SameFile(info, folderInfo) {
			return true
		}
		parent := filepath.Dir(path)
		if parent == path {
			return false
		}
		path = parent
	}
}

// resolve returns the file that writing to path replaces, if it may be replaced.
func (d *destination) resolve(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return path, nil
	case err != nil:
		return "", fmt.Errorf("--out: %w", err)
	case !info.Mode().IsRegular():
		return "", fmt.Errorf("--out %s is not a regular file", path)
	case slices.ContainsFunc(d.inputs[info.Size()], func(in fs.FileInfo) bool { return os.SameFile(in, info) }):
		return "", fmt.Errorf("--out %s would overwrite an input", path)
	}
	return filepath.EvalSymlinks(path)
}

// write draws the picture for the named pair and returns its path.
func (d *destination) write(name string, base *imageops.Picture, changed, ignored []bool) (string, error) {
	path := d.path
	if d.folder {
		path = filepath.Join(d.path, filepath.FromSlash(name)+".diff.png")
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return "", fmt.Errorf("--out: %w", err)
		}
	}
	target, err := d.resolve(path)
	if err != nil {
		return "", err
	}
	picture, err := highlight(base, changed, ignored)
	if err != nil {
		return "", err
	}
	var encoded bytes.Buffer
	encoder := png.Encoder{CompressionLevel: png.BestSpeed}
	if err := encoder.Encode(&encoded, picture); err != nil {
		return "", err
	}
	if err := replaceFile(target, encoded.Bytes()); err != nil {
		return "", fmt.Errorf("--out %s: %w", path, err)
	}
	return path, nil
}

// replaceFile writes all of data to path, or nothing.
func replaceFile(path string, data []byte) error {
	folder, _ := filepath.Split(path)
	temporary := folder + ".vkops-" + rand.Text()
	err := os.WriteFile(temporary, data, 0o666)
	if err == nil {
		err = os.Rename(temporary, path)
	}
	if err != nil {
		_ = os.Remove(temporary)
		return errors.Unwrap(err) // the cause, without the temporary name
	}
	return nil
}
