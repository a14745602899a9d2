package frames

import (
	"bufio"
	"bytes"
	"image"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const oddY4M = "YUV4MPEG2 H3 W3 F30000:1001 It A0:0 XYSCSS=420JPEG\n" +
	"FRAME\naaaaaaaaabbbbcccc" + "FRAME Itpp\nFRAME\nddduuuuvvvv"

func TestY4MDefaultsTo420AndRoundsChromaUp(t *testing.T) {
	source, err := NewY4M(bufio.NewReader(iotest.OneByteReader(strings.NewReader(oddY4M))))
	require.NoError(t, err)
	assert.Equal(t, Format{Size: image.Pt(3, 3), Channels: 1, Bits: 8, Rate: 30000.0 / 1001}, source.Format())
	var frame []byte
	for _, want := range []string{"aaaaaaaaabbbbcccc", "FRAME\nddduuuuvvvv"} {
		frame, err = source.Next(frame)
		require.NoError(t, err)
		assert.Equal(t, want, string(frame))
	}
	_, err = source.Next(frame)
	assert.Equal(t, io.EOF, err)
}

// checkFrames checks that every frame is whole, and that together they are no more than the input.
func checkFrames(t *testing.T, source Source, inputBytes int) {
	f := source.Format()
	for frame, err := source.Next(nil); err == nil; frame, err = source.Next(frame) {
		require.NotEmpty(t, frame)
		require.GreaterOrEqual(t, len(frame), f.Size.X*f.Size.Y*f.Channels*f.SampleBytes())
		inputBytes -= len(frame)
		require.GreaterOrEqual(t, inputBytes, 0)
	}
}

func FuzzY4M(f *testing.F) {
	f.Add([]byte(oddY4M))
	f.Add([]byte("YUV4MPEG2 W1 H1 F0:0 C444p10\nFRAME\naabbcc"))
	f.Add([]byte("YUV4MPEG2 W1 H1 C444alpha\nFRAME\nabcd"))
	f.Fuzz(func(t *testing.T, input []byte) {
		if source, err := NewY4M(bufio.NewReader(bytes.NewReader(input))); err == nil {
			checkFrames(t, source, len(input))
		}
	})
}

func FuzzRaw(f *testing.F) {
	f.Add(make([]byte, 40), 3, 1, "yuva420p10le")
	f.Add(make([]byte, 25), 2, 2, "rgb24")
	f.Fuzz(func(t *testing.T, input []byte, width, height int, format string) {
		if source, err := NewRaw(bufio.NewReader(bytes.NewReader(input)), image.Pt(width, height), format); err == nil {
			checkFrames(t, source, len(input))
		}
	})
}
