package frames

import (
	"bufio"
	"errors"
	"fmt"
	"image"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/vkops/vkops/cmd/vkops/internal/console"
)

// Y4MMagic starts a YUV4MPEG2 stream.
const Y4MMagic = "YUV4MPEG2 "

// NewY4M reads a YUV4MPEG2 stream. Its header lines must fit r's buffer.
func NewY4M(r *bufio.Reader) (Source, error) {
	header, err := readLine(r)
	if err != nil {
		return nil, err
	}
	parameters, ok := strings.CutPrefix(header, Y4MMagic)
	if !ok {
		return nil, errors.New("not a Y4M stream")
	}
	values := map[byte]string{'C': "420"}
	for _, field := range strings.Fields(parameters) {
		values[field[0]] = field[1:]
	}
	width, widthErr := strconv.Atoi(values['W'])
	height, heightErr := strconv.Atoi(values['H'])
	if widthErr != nil || heightErr != nil {
		return nil, fmt.Errorf("no valid width and height in the Y4M header %.80q", header)
	}
	f, ok := parsePixelFormat(pixelFormatName(values['C']))
	if !ok {
		return nil, fmt.Errorf("unsupported Y4M colour space %.40q", values['C'])
	}
	s, err := newStream(r, image.Pt(width, height), f)
	if err != nil {
		return nil, err
	}
	s.marked = true
	if rate, ok := console.Naturals(values['F'], ":", 2); ok && rate[1] > 0 { // 0:0 means unknown
		s.format.Rate = float64(rate[0]) / float64(rate[1])
	}
	return s, nil
}

var y4mColorSpace = regexp.MustCompile(`^(?:mono(\d*)|(4\d\d)(?:jpeg|mpeg2|paldv|p(\d+))?)$`)

// pixelFormatName returns ffmpeg's name for a Y4M colour space, or "".
func pixelFormatName(colorSpace string) string {
	if colorSpace == "444alpha" {
		return "yuva444p"
	}
	m := y4mColorSpace.FindStringSubmatch(colorSpace)
	if m == nil {
		return ""
	}
	name := "gray"
	if m[2] != "" {
		name = "yuv" + m[2] + "p"
	}
	if bits := m[1] + m[3]; bits != "" {
		name += bits + "le"
	}
	return name
}

func (s *stream) readFrameHeader() error {
	const marker = "FRAME"
	if head, _ := s.r.Peek(len(marker)); !strings.HasPrefix(marker, string(head)) {
		hint := ""
		if s.format.Bits > 8 && s.format.Size.X%2 == 1 {
			hint = "; some versions of ffmpeg cut the chroma of deep, odd-width frames short, so try -pix_fmt gray16le"
		}
		return fmt.Errorf("found %q in place of the Y4M marker %s%s", head, marker, hint)
	}
	_, err := readLine(s.r)
	return err
}

func readLine(r *bufio.Reader) (string, error) {
	line, err := r.ReadSlice('\n')
	switch {
	case errors.Is(err, bufio.ErrBufferFull):
		return "", fmt.Errorf("a Y4M header is longer than the limit of %d bytes", r.Size())
	case errors.Is(err, io.EOF):
		return "", errors.New("truncated in a Y4M header")
	}
	return string(line), err
}
