package frames

import (
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vkops/vkops/cmd/vkops/internal/console"
	"github.com/vkops/vkops/imageops"
)

// images gives every frame as 16-bit RGBA, since optimisers store each file in
// the narrowest layout that its own content allows.
type images struct {
	names   []string
	first   *imageops.Picture // until it has been returned
	format  Format
	samples []uint16
}

// NewImages gives first, and then the named files, as frames.
func NewImages(first *imageops.Picture, rest []string) Source {
	format := Format{Size: first.Size(), Channels: int(imageops.RGBA), Bits: 16}
	return &images{names: rest, first: first, format: format}
}

func (s *images) Format() Format { return s.format }

func (s *images) Next(buffer []byte) ([]byte, error) {
	picture, err := s.nextPicture()
	if err != nil {
		return nil, err
	}
	if s.samples, err = imageops.Samples(s.samples, picture, imageops.RGBA); err != nil {
		return nil, err
	}
	frame := slices.Grow(buffer[:0], 2*len(s.samples))
	for _, v := range s.samples { // several times faster than binary.Append
		frame = binary.LittleEndian.AppendUint16(frame, v)
	}
	return frame, nil
}

func (s *images) nextPicture() (*imageops.Picture, error) {
	if first := s.first; first != nil {
		s.first = nil
		return first, nil
	}
	if len(s.names) == 0 {
		return nil, io.EOF
	}
	name := s.names[0]
	s.names = s.names[1:]
	picture, err := imageops.ReadFile(name)
	if err != nil {
		return nil, err
	}
	if size, want := picture.Size(), s.format.Size; size != want {
		return nil, fmt.Errorf("%s is %dx%d, but the first frame is %dx%d", name, size.X, size.Y, want.X, want.Y)
	}
	return picture, nil
}

// ListImages returns the images directly in a folder, in counting order.
func ListImages(folder string) ([]string, error) {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	extensions := []string{".png", ".jpg", ".jpeg", ".tif", ".tiff"}
	var names []string
	for _, entry := range entries {
		name := entry.Name()
		if !entry.IsDir() && !strings.HasPrefix(name, ".") && slices.Contains(extensions, strings.ToLower(filepath.Ext(name))) {
			names = append(names, filepath.Join(folder, name))
		}
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%s holds no PNG, JPEG or TIFF files", folder)
	}
	slices.SortFunc(names, console.CompareNames)
	return names, nil
}
