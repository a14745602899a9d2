package frames

import (
	"bufio"
	"errors"
	"fmt"
	"image"
	"io"
	"regexp"
	"strconv"
)

// A pixelFormat says how a frame is laid out.
type pixelFormat struct {
	channels, bits int
	chroma         image.Point // pixels to a sample of the two chroma planes; zero if there are none
	alphaPlane     bool
}

// PixelFormats summarises the names that [NewRaw] takes, which are ffmpeg's.
const PixelFormats = "gray, gray10le, gray16le, rgb24, bgr24, rgba, bgra, rgb48le, rgba64le, nv12, yuv420p, yuv422p, yuv444p, yuv420p10le and the like"

var (
	packedFormats = map[string]pixelFormat{
		"rgb24": {channels: 3, bits: 8}, "bgr24": {channels: 3, bits: 8},
		"rgba": {channels: 4, bits: 8}, "bgra": {channels: 4, bits: 8},
		"argb": {channels: 4, bits: 8}, "abgr": {channels: 4, bits: 8},
		"rgb48le": {channels: 3, bits: 16}, "bgr48le": {channels: 3, bits: 16},
		"rgba64le": {channels: 4, bits: 16}, "bgra64le": {channels: 4, bits: 16},
		"nv12": {channels: 1, bits: 8, chroma: image.Pt(2, 2)},
		"nv21": {channels: 1, bits: 8, chroma: image.Pt(2, 2)},
	}
	planarName  = regexp.MustCompile(`^(?:gray|yuv([ja]?)(411|420|422|440|444)p)(?:(9|10|12|14|16)le)?$`)
	subsampling = map[string]image.Point{
		"411": {X: 4, Y: 1}, "420": {X: 2, Y: 2}, "422": {X: 2, Y: 1}, "440": {X: 1, Y: 2}, "444": {X: 1, Y: 1},
	}
)

func parsePixelFormat(name string) (pixelFormat, bool) {
	m := planarName.FindStringSubmatch(name)
	if m == nil {
		f, ok := packedFormats[name]
		return f, ok
	}
	f := pixelFormat{channels: 1, bits: 8, chroma: subsampling[m[2]], alphaPlane: m[1] == "a"}
	if bits, err := strconv.Atoi(m[3]); err == nil {
		f.bits = bits
	}
	return f, true
}

// A stream is frames of a fixed size, one after another.
type stream struct {
	r          *bufio.Reader
	format     Format
	frameBytes int64
	marked     bool // whether a Y4M frame header precedes each
	index      int
}

// NewRaw reads frames as "ffmpeg -f rawvideo" writes them.
func NewRaw(r *bufio.Reader, size image.Point, pixelFormatName string) (Source, error) {
	f, ok := parsePixelFormat(pixelFormatName)
	if !ok {
		return nil, fmt.Errorf("unsupported pixel format %q; use %s", pixelFormatName, PixelFormats)
	}
	return newStream(r, size, f)
}

func newStream(r *bufio.Reader, size image.Point, f pixelFormat) (*stream, error) {
	if err := checkSize(size); err != nil {
		return nil, err
	}
	pixels := int64(size.X) * int64(size.Y)
	samples := pixels * int64(f.channels)
	if c := f.chroma; c != (image.Point{}) {
		samples += 2 * int64((size.X+c.X-1)/c.X) * int64((size.Y+c.Y-1)/c.Y)
	}
	if f.alphaPlane {
		samples += pixels
	}
	format := Format{Size: size, Channels: f.channels, Bits: f.bits}
	return &stream{r: r, format: format, frameBytes: samples * int64(format.SampleBytes())}, nil
}

func (s *stream) Format() Format { return s.format }

func (s *stream) Next(buffer []byte) ([]byte, error) {
	if _, err := s.r.Peek(1); err != nil {
		return nil, err
	}
	frame, err := s.read(buffer)
	if err != nil {
		return nil, fmt.Errorf("frame %d: %w", s.index, err)
	}
	s.index++
	return frame, nil
}

func (s *stream) read(buffer []byte) (frame []byte, err error) {
	if s.marked {
		if err := s.readFrameHeader(); err != nil {
			return nil, err
		}
	}
	if int64(cap(buffer)) >= s.frameBytes {
		var n int
		n, err = io.ReadFull(s.r, buffer[:s.frameBytes])
		frame = buffer[:n]
	} else { // grow with the data, so that a false header allocates nothing
		frame, err = io.ReadAll(io.LimitReader(s.r, s.frameBytes))
	}
	if err != nil && !errors.Is(err, io.EOF) && !errors.Is(err, io.ErrUnexpectedEOF) {
		return nil, err
	}
	if int64(len(frame)) < s.frameBytes {
		return nil, fmt.Errorf("truncated after %d of %d bytes", len(frame), s.frameBytes)
	}
	return frame, nil
}
