package diff

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/vkops/vkops/cmd/vkops/internal/console"
	"github.com/vkops/vkops/imageops"
	"github.com/vkops/vkops/tensorfile"
)

// An input is a decoded image or an open tensor file.
type input struct {
	picture *imageops.Picture
	tensors *tensorfile.File
	source  io.Closer
}

func (in input) kind() string {
	if in.picture != nil {
		return "an image"
	}
	return "a tensor file"
}

// close ignores errors, since the files were only read.
func (in input) close() {
	if in.tensors != nil {
		_ = in.tensors.Close()
	}
	if in.source != nil {
		_ = in.source.Close()
	}
}

// openBoth opens the two files at once. Both inputs need closing, even after an error.
func openBoth(streams console.Streams, p pair) (got, want input, err error) {
	var (
		group   sync.WaitGroup
		wantErr error
	)
	group.Go(func() { want, wantErr = open(streams, p.want) })
	got, err = open(streams, p.got)
	group.Wait()
	return got, want, cmp.Or(err, wantErr)
}

func open(streams console.Streams, name string) (input, error) {
	source, err := streams.Open(name)
	if err != nil {
		return input{}, err
	}
	in := input{source: source}
	if err := in.decode(source); err != nil {
		return in, fmt.Errorf("%s: %w", name, err)
	}
	return in, nil
}

func (in *input) decode(source io.Reader) error {
	buffered := bufio.NewReader(source)
	head, err := buffered.Peek(headBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	switch {
	case tensorfile.Recognize(head):
		if f, ok := source.(*os.File); ok {
			if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
				in.tensors, err = tensorfile.NewFile(f, info.Size())
				return err
			}
		}
		in.tensors, err = tensorfile.FromStream(buffered)
	case imageops.Recognize(head):
		in.picture, err = imageops.Decode(buffered)
	default:
		err = unknownFormat(head)
	}
	return err
}

// headBytes is how much of a file tells its format.
const headBytes = 32

// lookalikes are the starts of files that are often found under a supported extension.
var lookalikes = []struct{ magic, name string }{
	{"version https://git-lfs", "a Git LFS pointer; run git lfs pull"},
	{"II+\x00", "BigTIFF"}, {"MM\x00+", "BigTIFF"},
	{"GIF8", "GIF"}, {"RIFF", "WebP or other RIFF data"}, {"\x1f\x8b", "gzip data"},
}

func unknownFormat(head []byte) error {
	const message = "not a PNG, JPEG, TIFF, .npy, .npz or .safetensors file"
	if len(head) == 0 {
		return errors.New("the file is empty")
	}
	for _, l := range lookalikes {
		if bytes.HasPrefix(head, []byte(l.magic)) {
			return fmt.Errorf("%s, but %s", message, l.name)
		}
	}
	return fmt.Errorf("%s: it starts %q", message, head[:min(len(head), 16)])
}
