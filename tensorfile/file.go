// Package tensorfile reads NumPy's .npy and .npz files and .safetensors files.
//
// Opening a file reads only its headers. [Load] brings one array into memory as
// a tensor, and a [Comparer] compares arrays of any size in bounded memory.
package tensorfile

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// Causes of errors, for use with [errors.Is]. A truncated file is [io.ErrUnexpectedEOF].
var (
	ErrFormat = errors.New("not a .npy, .npz or .safetensors file")
	ErrType   = errors.New("unsupported element type")
)

// A File is an open tensor file. It is safe for concurrent use.
type File struct {
	// Arrays is sorted by name. The one array of a .npy file has the name "".
	Arrays []*Array
	// Named is false for a .npy file.
	Named bool

	closer io.Closer
}

type format struct {
	named bool
	list  func(*io.SectionReader) ([]*Array, error)
}

// headBytes is how much of a file tells its format.
const headBytes = 9

func formatOf(head []byte) (format, bool) {
	switch {
	case bytes.HasPrefix(head, []byte(npyMagic)):
		return format{false, listNPY}, true
	case len(head) >= headBytes && string(head[4:headBytes]) == "\x00\x00\x00\x00{":
		return format{true, listSafetensors}, true
	case bytes.HasPrefix(head, []byte("PK\x03\x04")), bytes.HasPrefix(head, []byte("PK\x05\x06")):
		return format{true, listNPZ}, true
	}
	return format{}, false
}

// Recognize reports whether head, the first 9 or more bytes of a file, starts
// a format that [Open] knows.
func Recognize(head []byte) bool {
	_, ok := formatOf(head)
	return ok
}

// Open opens the named file, whose format is known by its content.
// A pipe is read as [FromStream] does.
func Open(name string) (*File, error) {
	source, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	var f *File
	info, err := source.Stat()
	switch {
	case err != nil:
	case info.Mode().IsRegular():
		if f, err = NewFile(source, info.Size()); err == nil {
			f.closer = source
			return f, nil
		}
	default:
		f, err = FromStream(source)
	}
	_ = source.Close()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return f, nil
}

// NewFile reads the headers of a file of the given size.
// The caller keeps r open for as long as the arrays are used.
func NewFile(r io.ReaderAt, size int64) (*File, error) {
	head := make([]byte, headBytes)
	n, err := r.ReadAt(head, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	format, ok := formatOf(head[:n])
	if !ok {
		return nil, ErrFormat
	}
	arrays, err := format.list(io.NewSectionReader(r, 0, size))
	if err != nil {
		return nil, err
	}
	slices.SortFunc(arrays, func(a, b *Array) int { return strings.Compare(a.Name, b.Name) })
	for i := 1; i < len(arrays); i++ {
		if arrays[i].Name == arrays[i-1].Name {
			return nil, fmt.Errorf("two tensors are named %q", arrays[i].Name)
		}
	}
	return &File{Arrays: arrays, Named: format.named}, nil
}

// FromStream copies r to a temporary file and opens that.
func FromStream(r io.Reader) (*File, error) {
	buffered := bufio.NewReader(r)
	head, err := buffered.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if !Recognize(head) {
		return nil, ErrFormat
	}
	copied, err := spool(buffered)
	if err != nil {
		return nil, err
	}
	f, err := NewFile(copied, copied.size)
	if err != nil {
		return nil, errors.Join(err, copied.Close())
	}
	f.closer = copied
	return f, nil
}

// Array returns the array with that name, or nil.
func (f *File) Array(name string) *Array {
	i, ok := slices.BinarySearchFunc(f.Arrays, name, func(a *Array, name string) int {
		return strings.Compare(a.Name, name)
	})
	if !ok {
		return nil
	}
	return f.Arrays[i]
}

// Close releases the file. Tensors that were loaded from it stay valid.
func (f *File) Close() error {
	if f.closer == nil {
		return nil
	}
	return f.closer.Close()
}

// A tempFile is removed when it is closed.
type tempFile struct {
	*os.File
	size     int64
	unlinked bool
}

func spool(r io.Reader) (*tempFile, error) {
	f, err := os.CreateTemp("", "vkops-")
	if err != nil {
		return nil, err
	}
	// Where the system allows it, unlinking now leaves nothing behind a killed process.
	t := &tempFile{File: f, unlinked: os.Remove(f.Name()) == nil}
	if t.size, err = io.Copy(f, r); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

func (t *tempFile) Close() error {
	err := t.File.Close()
	if !t.unlinked {
		err = errors.Join(err, os.Remove(t.Name()))
	}
	return err
}

func truncated(format string, args ...any) error {
	return fmt.Errorf("truncated: %s: %w", fmt.Sprintf(format, args...), io.ErrUnexpectedEOF)
}
