package imageops

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"image/png"
	"io"
	"os"

	"golang.org/x/image/tiff"
)

// Limits on what [Decode] reads.
const (
	MaxPixels    = 1 << 28 // 16384 × 16384
	MaxFileBytes = 1<<31 - 1
)

// ErrFormat reports data that does not start as a supported image does.
var ErrFormat = errors.New("not a PNG, JPEG or TIFF image")

type format struct {
	name    string
	magic   string
	config  func(io.Reader) (image.Config, error)
	decode  func(io.Reader) (image.Image, error)
	inspect func(data []byte, size image.Point) (metadata, error)
}

var formats = []format{
	{"PNG", pngMagic, png.DecodeConfig, png.Decode, inspectPNG},
	{"JPEG", "\xff\xd8\xff", jpeg.DecodeConfig, jpeg.Decode, inspectJPEG},
	{"TIFF", "II*\x00", tiff.DecodeConfig, tiff.Decode, inspectTIFF},
	{"TIFF", "MM\x00*", tiff.DecodeConfig, tiff.Decode, inspectTIFF},
}

func formatOf(head []byte) (format, bool) {
	for _, f := range formats {
		if bytes.HasPrefix(head, []byte(f.magic)) {
			return f, true
		}
	}
	return format{}, false
}

// Recognize reports whether head, the first 8 or more bytes of a file, starts
// an image that [Decode] knows.
func Recognize(head []byte) bool {
	_, ok := formatOf(head)
	return ok
}

// ReadFile decodes the named file as [Decode] does.
func ReadFile(name string) (*Picture, error) {
	f, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }()
	p, err := Decode(f)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return p, nil
}

// Decode reads a PNG, JPEG or TIFF image, known by its content, and applies its
// EXIF orientation. Colour profiles and gamma are not applied. A file that holds
// several pages or frames is refused, and so is one whose header claims more
// pixels than it can hold, before they are allocated.
func Decode(r io.Reader) (*Picture, error) {
	buffered := bufio.NewReader(r)
	head, err := buffered.Peek(len(pngMagic))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	f, ok := formatOf(head)
	if !ok {
		return nil, ErrFormat
	}
	data, err := io.ReadAll(io.LimitReader(buffered, MaxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > MaxFileBytes {
		return nil, fmt.Errorf("the %s file is larger than the limit of 2 GiB", f.name)
	}
	p, err := f.read(data)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, fmt.Errorf("truncated %s file: %w", f.name, io.ErrUnexpectedEOF)
	}
	return p, err
}

func (f format) read(data []byte) (*Picture, error) {
	config, err := f.config(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	size := image.Pt(config.Width, config.Height)
	if size.X <= 0 || size.Y <= 0 {
		return nil, fmt.Errorf("the %s image has no pixels", f.name)
	}
	if size.X > MaxPixels/size.Y {
		return nil, fmt.Errorf("%dx%d is more than the limit of %d pixels", size.X, size.Y, MaxPixels)
	}
	meta, err := f.inspect(data, size)
	if err != nil {
		return nil, err
	}
	if int64(len(data)) < meta.leastBytes {
		return nil, fmt.Errorf("truncated %s file: %d bytes cannot hold %dx%d pixels", f.name, len(data), size.X, size.Y)
	}
	m, err := f.decode(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	p, err := FromImage(m)
	if err != nil {
		return nil, err
	}
	if meta.gray && p.layout.Channels == RGBA {
		p.layout.Channels = GrayAlpha
	}
	if meta.alpha {
		p.layout.Channels = RGBA
	}
	p.orientation = meta.orientation
	return p, nil
}
