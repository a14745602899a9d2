package main

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/cmd/vkops/internal/console"
	"github.com/vkops/vkops/internal/testtool"
)

// clip is 18x11 grey frames: a 3x2 block that rests, moves twice, rests, and then flickers a little.
func clip() (frames []*image.Gray) {
	for _, block := range []struct {
		x     int
		level uint8
	}{{2, 200}, {2, 200}, {4, 200}, {10, 200}, {10, 200}, {10, 200}, {10, 190}} {
		m := gray(18, bytes.Repeat([]byte{40}, 18*11)...)
		for i := range 6 {
			m.SetGray(block.x+i%3, 5+i/3, color.Gray{block.level})
		}
		frames = append(frames, m)
	}
	return frames
}

func rawClip() (raw []byte) {
	for _, m := range clip() {
		raw = append(raw, m.Pix...)
	}
	return raw
}

func y4mClip() []byte {
	stream := []byte("YUV4MPEG2 W18 H11 F10:1 Cmono\n")
	for _, m := range clip() {
		stream = slices.Concat(stream, []byte("FRAME\n"), m.Pix)
	}
	return stream
}

const clipFrames = `frame 0: 0 changed
frame 1: 0 changed
frame 2: 8 changed in 2,5,5,2
frame 3: 12 changed in 4,5,9,2
frame 4: 0 changed
frame 5: 0 changed
frame 6: 0 changed
`

var (
	untimedClip = outcome{out: clipFrames + "frozen: frames 1 to 1\nmotion: frames 2 to 3\nfrozen: frames 4 to 5\n"}
	timedClip   = outcome{out: clipFrames + `frozen: frames 1 to 1 (0.100 s to 0.200 s)
motion: frames 2 to 3 (0.200 s to 0.400 s)
frozen: frames 4 to 5 (0.400 s to 0.600 s)
`}
)

func TestMotion(t *testing.T) {
	inTempDir(t)
	for i, m := range clip() {
		writePNG(t, fmt.Sprintf("shots/shot%d.PNG", 7+i), m)
	}
	write(t, "shots/._shot7.PNG", []byte("stray"))
	write(t, "shots/notes.txt", []byte("stray"))
	onEveryDevice(t, func(t *testing.T, device string) {
		assert.Equal(t, timedClip, vkopsWithInput(t, y4mClip(), "motion", device))
		assert.Equal(t, untimedClip, vkops(t, "motion", device, "shots"))
	})
}

func TestMotionInEveryFormatThatFFmpegWrites(t *testing.T) {
	inTempDir(t)
	y4m := strings.Fields("gray gray10le gray16le yuv411p yuv420p yuvj420p yuv422p yuv444p yuva444p yuv420p10le yuv422p12le yuv444p16le")
	raw := slices.Concat(y4m, strings.Fields("nv12 nv21 yuv440p yuva420p rgb24 bgr24 rgba bgra argb abgr rgb48le bgr48le rgba64le bgra64le"))
	args := strings.Fields("-f rawvideo -pix_fmt gray -s 18x11 -r 10 -i -")
	for _, format := range y4m {
		args = append(args, "-sws_dither", "none", "-strict", "-1", "-pix_fmt", format, format+".y4m")
	}
	for _, format := range raw {
		args = append(args, "-sws_dither", "none", "-f", "rawvideo", "-pix_fmt", format, format+".raw")
	}
	testtool.FFmpeg(t, rawClip(), args...)
	for _, format := range y4m {
		assert.Equal(t, timedClip, vkops(t, "motion", format+".y4m"), format)
	}
	for _, format := range raw {
		assert.Equal(t, untimedClip, vkops(t, "motion", format+".raw", "--size=18x11", "--pix-fmt", format), format)
	}
}

func TestMotionFlags(t *testing.T) {
	motion := func(flags ...string) outcome {
		return vkopsWithInput(t, y4mClip(), append([]string{"motion"}, flags...)...)
	}
	assert.Contains(t, motion("--threshold=9").out, "frame 6: 6 changed in 10,5,3,2\n")
	assert.Contains(t, motion("--threshold=10").out, "frame 6: 0 changed\n")
	assert.Contains(t, motion("--freeze-threshold=10").out, "frozen: frames 4 to 6")
	assert.Contains(t, motion("--min-pixels=9").out, "motion: frames 3 to 3")

	region := motion("--region=11,6,7,5", "--json").objects(t)
	require.Len(t, region, 10)
	assert.Equal(t, object{"frame": 3.0, "time": 0.3, "changed": 2.0, "max_abs": 160.0, "box": object{"x": 11.0, "y": 6.0, "w": 2.0, "h": 1.0}}, region[3])
	assert.Equal(t, object{"span": "frozen", "first": 1.0, "last": 2.0, "start": 0.1, "end": 0.3}, region[7])
	motion("--region=11,6,8,5").assertTrouble(t, "outside the 18x11 frame")
	motion("--size=18x11", "--pix-fmt=gray").assertTrouble(t, "this is Y4M")
}

func TestMotionInImagesOfMixedLayouts(t *testing.T) {
	inTempDir(t)
	r := image.Rect(0, 0, 1, 1)
	writePNG(t, "grey,1", gray(1, 0x40))
	writePNG(t, "deep", &image.Gray16{Pix: []uint8{0x40, 0x40}, Stride: 2, Rect: r})
	writePNG(t, "blue", &image.NRGBA{Pix: []uint8{0x40, 0x40, 0x40 + 26, 0xff}, Stride: 4, Rect: r})
	writePNG(t, "wide", gray(2, 0, 0))
	o := vkops(t, "motion", "grey,1", "deep", "blue", "wide")
	assert.Contains(t, o.out, "frozen: frames 1 to 1\nmotion: frames 2 to 2\n")
	o.assertTrouble(t, "wide is 2x1, but the first frame is 1x1")
	vkops(t, "motion", "deep").assertTrouble(t, "at least two image files")
}

func TestDamagedVideo(t *testing.T) {
	whole := string(y4mClip())
	cut := vkopsWithInput(t, []byte(whole[:len(whole)-1]), "motion")
	cut.assertTrouble(t, "frame 6: truncated after 197 of 198 bytes")
	assert.Contains(t, cut.out, "frozen: frames 4 to 5")

	for input, cause := range map[string]string{
		"":                      "the input is empty",
		"\x00\x00\x00 ftypisom": "ffmpeg -i VIDEO",
		whole + whole:           `frame 7: found "YUV4M"`,
		whole + "FRA":           "truncated in a Y4M header",
		"YUV4MPEG2 W1 H1 C420p10\nFRAME\nyyuvFRAME\n": "odd-width",
		"YUV4MPEG2 W2 H2\n":                           "no frames",
		"YUV4MPEG2 W2\n":                              "no valid width and height",
		"YUV4MPEG2 W0 H2\n":                           "not 0x2",
		"YUV4MPEG2 W99999 H99999\n":                   "not 99999x99999",
		"YUV4MPEG2 W2 H2 C410\n":                      `colour space "410"`,
		"YUV4MPEG2 W16000 H16000\nFRAME\nx":           "truncated after 1 of 384000000 bytes",
		"YUV4MPEG2 " + strings.Repeat("X", 5000):      "longer than the limit",
	} {
		allocated := testtool.Allocated(func() { vkopsWithInput(t, []byte(input), "motion").assertTrouble(t, cause) })
		assert.Less(t, allocated, 16<<20, cause)
	}
}

// A lineCounter calls check with each line, which arrives in one write.
type lineCounter struct {
	lines int
	check func(index int, line string)
}

func (c *lineCounter) Write(line []byte) (int, error) {
	c.check(c.lines, string(line))
	c.lines++
	return len(line), nil
}

func TestMotionKeepsMemoryFlat(t *testing.T) {
	const frames, pixels = 10000, 64 * 64
	pair := append(make([]byte, pixels), bytes.Repeat([]byte{40}, pixels)...)
	var video []io.Reader
	for range frames / 2 {
		video = append(video, bytes.NewReader(pair))
	}
	var heaps []int
	out := &lineCounter{check: func(i int, line string) {
		if i > 0 && i < frames {
			require.Equal(t, fmt.Sprintf("frame %d: 4096 changed in 0,0,64,64\n", i), line)
		}
		if i == 100 || i == frames-1 {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			heaps = append(heaps, int(stats.HeapAlloc))
		}
	}}
	args := strings.Fields("motion --size 64x64 --pix-fmt gray --threshold 30")
	require.Equal(t, exitSame, run(t.Context(), args, console.Streams{In: io.MultiReader(video...), Out: out, Err: t.Output()}))
	assert.Equal(t, frames+1, out.lines)
	assert.Less(t, heaps[1]-heaps[0], 256<<10)
}
