package imageops_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"image"
	"image/color"
	"image/png"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/image/tiff"

	"github.com/vkops/vkops/imageops"
	"github.com/vkops/vkops/internal/testtool"
)

func fixture(t testing.TB, name string) []byte {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return data
}

func encodePNG(t testing.TB, m image.Image) []byte {
	var b bytes.Buffer
	require.NoError(t, png.Encode(&b, m))
	return b.Bytes()
}

func encodeTIFF(t testing.TB, m image.Image) []byte {
	var b bytes.Buffer
	require.NoError(t, tiff.Encode(&b, m, nil))
	return b.Bytes()
}

func decode(t *testing.T, data []byte) *imageops.Picture {
	t.Helper()
	p, err := imageops.Decode(bytes.NewReader(data))
	require.NoError(t, err)
	return p
}

func samples[T imageops.Sample](t *testing.T, p *imageops.Picture, channels imageops.Channels) []T {
	t.Helper()
	s, err := imageops.Samples[T](nil, p, channels)
	require.NoError(t, err)
	return s
}

// rawBytes returns p in its own layout, as ffmpeg's big-endian raw formats have it.
func rawBytes(t *testing.T, p *imageops.Picture) []byte {
	if p.Layout().Bits == 8 {
		return samples[uint8](t, p, p.Layout().Channels)
	}
	raw, err := binary.Append(nil, binary.BigEndian, samples[uint16](t, p, p.Layout().Channels))
	require.NoError(t, err)
	return raw
}

var ffmpegLayouts = map[string]imageops.Layout{
	"gray": {Channels: imageops.Gray, Bits: 8}, "gray16be": {Channels: imageops.Gray, Bits: 16},
	"ya8": {Channels: imageops.GrayAlpha, Bits: 8}, "ya16be": {Channels: imageops.GrayAlpha, Bits: 16},
	"rgb24": {Channels: imageops.RGB, Bits: 8}, "rgb48be": {Channels: imageops.RGB, Bits: 16},
	"rgba": {Channels: imageops.RGBA, Bits: 8}, "rgba64be": {Channels: imageops.RGBA, Bits: 16},
}

func TestFilesFromFFmpegKeepEverySample(t *testing.T) {
	for format, layout := range ffmpegLayouts {
		raw := make([]byte, 13*9*int(layout.Channels)*layout.Bits/8)
		_, _ = rand.NewChaCha8([32]byte{1}).Read(raw)
		clear(raw[1:8]) // so that some pixel has colour and no alpha
		outputs := map[string]string{"plain.png": "", "interlaced.png": "-flags +ildct"}
		if layout.Channels != imageops.GrayAlpha {
			for _, algorithm := range []string{"raw", "packbits", "lzw", "deflate"} {
				outputs[algorithm+".tif"] = "-compression_algo " + algorithm
			}
		}
		dir := t.TempDir()
		args := []string{"-f", "rawvideo", "-pix_fmt", format, "-s", "13x9", "-i", "-"}
		for name, options := range outputs {
			args = append(append(args, strings.Fields(options)...), filepath.Join(dir, name))
		}
		testtool.FFmpeg(t, raw, args...)
		for name := range outputs {
			p, err := imageops.ReadFile(filepath.Join(dir, name))
			require.NoError(t, err, format)
			assert.Equal(t, layout, p.Layout(), "%s %s", format, name)
			assert.Equal(t, raw, rawBytes(t, p), "%s %s", format, name)
		}
	}
}

func TestPublicImagesDecodeAsFFmpegDoes(t *testing.T) {
	names, err := filepath.Glob(testtool.Data(t, "*/*.png"))
	require.NoError(t, err)
	require.NotEmpty(t, names)
	dir := t.TempDir()
	var inputs, outputs []string
	var pictures []*imageops.Picture
	for i, name := range names {
		p, err := imageops.ReadFile(name)
		require.NoError(t, err)
		pictures = append(pictures, p)
		for format, layout := range ffmpegLayouts {
			if layout == p.Layout() {
				inputs = append(inputs, "-i", name)
				outputs = append(outputs, "-map", fmt.Sprint(i), "-f", "rawvideo", "-pix_fmt", format, filepath.Join(dir, fmt.Sprint(i)))
			}
		}
	}
	testtool.FFmpeg(t, nil, append(inputs, outputs...)...)
	for i, p := range pictures {
		want, err := os.ReadFile(filepath.Join(dir, fmt.Sprint(i)))
		require.NoError(t, err)
		assert.True(t, bytes.Equal(want, rawBytes(t, p)), names[i])
	}
}

func gradient(size image.Point, channels imageops.Channels) (want []uint8) {
	for y := range size.Y {
		for x := range size.X {
			want = append(want, []uint8{uint8(10 * x), uint8(15 * y), uint8(5 * (x + y))}[:channels]...)
		}
	}
	return want
}

func TestKindsOfJPEG(t *testing.T) {
	for name, channels := range map[string]imageops.Channels{
		"baseline.jpg": imageops.RGB, "progressive.jpg": imageops.RGB, "cmyk.jpg": imageops.RGB,
		"rotated.jpg": imageops.RGB, "grey.jpg": imageops.Gray,
	} {
		p := decode(t, fixture(t, name))
		require.Equal(t, image.Pt(24, 16), p.Size(), name)
		require.Equal(t, imageops.Layout{Channels: channels, Bits: 8}, p.Layout(), name)
		assert.InDeltaSlice(t, gradient(p.Size(), channels), rawBytes(t, p), 4, name)
	}
	assert.Equal(t, rawBytes(t, decode(t, fixture(t, "baseline.jpg"))), rawBytes(t, decode(t, fixture(t, "progressive.jpg"))))
}

func TestTransparentColoursAreKept(t *testing.T) {
	grey := decode(t, fixture(t, "grey-trns.png"))
	assert.Equal(t, []uint8{0, 255, 10, 0, 20, 255}, rawBytes(t, grey)[:6])
	assert.Equal(t, []uint8{0, 0, 0, 255, 10, 0, 5, 0}, rawBytes(t, decode(t, fixture(t, "rgb-trns.png")))[:8])

	m := image.NewPaletted(image.Rect(0, 0, 2, 1), color.Palette{color.NRGBA{9, 8, 7, 0}, color.NRGBA{201, 2, 3, 1}})
	m.Pix[1] = 1
	assert.Equal(t, []uint8{9, 8, 7, 0, 201, 2, 3, 1}, rawBytes(t, decode(t, encodePNG(t, m))))
}

func TestPalettesAreAsWideAsTheirColours(t *testing.T) {
	pillow := decode(t, fixture(t, "palette.tif"))
	assert.Equal(t, gradient(pillow.Size(), imageops.RGB), rawBytes(t, pillow))

	for entry, want := range map[color.Color][]uint8{
		color.RGBA{1, 2, 3, 255}:          {1, 2, 3},
		color.RGBA64{1, 2, 0x304, 0xffff}: {0, 1, 0, 2, 3, 4},
	} {
		m := image.NewPaletted(image.Rect(0, 0, 1, 1), color.Palette{entry})
		assert.Equal(t, want, rawBytes(t, decode(t, encodeTIFF(t, m))))
	}
}

func TestPremultipliedTIFF(t *testing.T) {
	r := image.Rect(0, 0, 2, 1)
	m := &image.RGBA{Pix: []uint8{51, 20, 0, 51, 1, 2, 3, 255}, Stride: 8, Rect: r}
	assert.Equal(t, []uint8{255, 100, 0, 51, 1, 2, 3, 255}, rawBytes(t, decode(t, encodeTIFF(t, m))))

	deep := image.NewRGBA64(r)
	deep.SetRGBA64(0, 0, color.RGBA64{R: 13107, G: 1, A: 13107})
	assert.Equal(t, []uint16{65535, 5, 0, 13107}, samples[uint16](t, decode(t, encodeTIFF(t, deep)), imageops.RGBA)[:4])

	m.Pix[3] = 255
	assert.Equal(t, imageops.RGBA, decode(t, encodeTIFF(t, m)).Layout().Channels, "the file has alpha, though opaque")

	m.Pix[3] = 50
	_, err := imageops.Decode(bytes.NewReader(encodeTIFF(t, m)))
	assert.ErrorContains(t, err, "exceeds its alpha")
}

func TestWideningAndNarrowing(t *testing.T) {
	grey := decode(t, encodePNG(t, &image.Gray{Pix: []uint8{0x12}, Stride: 1, Rect: image.Rect(0, 0, 1, 1)}))
	assert.Equal(t, []uint8{0x12, 0xff}, samples[uint8](t, grey, imageops.GrayAlpha))
	assert.Equal(t, []uint16{0x1212, 0x1212, 0x1212, 0xffff}, samples[uint16](t, grey, imageops.RGBA))
	assert.Equal(t, imageops.Layout{Channels: imageops.RGBA, Bits: 16}, imageops.Layout{Channels: imageops.GrayAlpha, Bits: 8}.Union(imageops.Layout{Channels: imageops.RGB, Bits: 16}))

	_, err := imageops.Tensor[uint8](decode(t, fixture(t, "grey-trns.png")), imageops.RGB)
	assert.ErrorIs(t, err, imageops.ErrNarrow)
	_, err = imageops.Tensor[uint8](decode(t, encodePNG(t, image.NewGray16(image.Rect(0, 0, 1, 1)))), imageops.Gray)
	assert.ErrorIs(t, err, imageops.ErrNarrow)
}

func TestFromImageOfAnyType(t *testing.T) {
	p, err := imageops.FromImage(&image.Alpha{Pix: []uint8{0x80}, Stride: 1, Rect: image.Rect(5, 5, 6, 6)})
	require.NoError(t, err)
	assert.Equal(t, []uint16{0xffff, 0xffff, 0xffff, 0x8080}, samples[uint16](t, p, imageops.RGBA))
}

const afterIHDR = 33

func chunk(kind string, body []byte) []byte {
	c := append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), kind+string(body)...)
	return binary.BigEndian.AppendUint32(c, crc32.ChecksumIEEE(c[4:]))
}

// A tag is a TIFF tag and its one 16-bit value.
type tag struct{ id, value uint16 }

// directory returns a big-endian TIFF directory that is followed by the one at next.
func directory(next int, tags ...tag) []byte {
	d := binary.BigEndian.AppendUint16(nil, uint16(len(tags)))
	for _, t := range tags {
		for _, word := range []uint16{t.id, 3, 0, 1, t.value, 0} {
			d = binary.BigEndian.AppendUint16(d, word)
		}
	}
	return binary.BigEndian.AppendUint32(d, uint32(next))
}

// greyTIFF returns the pixels 1 to 6 under a header that claims the given size.
// Its first directory is followed by second, if that is not nil.
func greyTIFF(width, height uint16, second []byte, more ...tag) []byte {
	tags := append([]tag{{256, width}, {257, height}, {258, 8}, {262, 1}, {273, 8}, {279, 6}}, more...)
	slices.SortFunc(tags, func(a, b tag) int { return int(a.id) - int(b.id) })
	head, next := []byte("MM\x00*\x00\x00\x00\x0e\x01\x02\x03\x04\x05\x06"), 0
	if second != nil {
		next = len(head) + len(directory(0, tags...))
	}
	return slices.Concat(head, directory(next, tags...), second)
}

func TestOrientationIsApplied(t *testing.T) {
	stored := encodePNG(t, &image.Gray{Pix: []uint8{1, 2, 3, 4, 5, 6}, Stride: 3, Rect: image.Rect(0, 0, 3, 2)})
	for orientation, want := range map[uint16]string{
		1: "123 456", 2: "321 654", 3: "654 321", 4: "456 123",
		5: "14 25 36", 6: "41 52 63", 7: "63 52 41", 8: "36 25 14", 9: "123 456",
	} {
		exif := append([]byte("MM\x00*\x00\x00\x00\x08"), directory(0, tag{274, orientation})...)
		for _, file := range [][]byte{
			slices.Concat(stored[:afterIHDR], chunk("eXIf", exif), stored[afterIHDR:]),
			greyTIFF(3, 2, nil, tag{274, orientation}),
		} {
			p := decode(t, file)
			var rows []string
			for row := range slices.Chunk(rawBytes(t, p), p.Size().X) {
				rows = append(rows, strings.ReplaceAll(fmt.Sprintf("%x", row), "0", ""))
			}
			assert.Equal(t, want, strings.Join(rows, " "), "orientation %d", orientation)
		}
	}
}

func TestAThumbnailIsNotAPage(t *testing.T) {
	p := decode(t, greyTIFF(3, 2, directory(0, tag{254, 1})))
	assert.Equal(t, []uint8{1, 2, 3, 4, 5, 6}, rawBytes(t, p))
}

func TestRefusalsNameTheCauseAndAllocateLittle(t *testing.T) {
	claimingPNG := func(side uint32) []byte {
		file := encodePNG(t, image.NewGray(image.Rect(0, 0, 1, 1)))
		header := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, side), side)
		return slices.Concat(file[:8], chunk("IHDR", append(header, file[24:29]...)), file[afterIHDR:])
	}
	claimingJPEG := fixture(t, "baseline.jpg")
	copy(claimingJPEG[bytes.Index(claimingJPEG, []byte("\xff\xc0"))+5:], "\x3f\x00\x3f\x00")

	for _, c := range []struct {
		file  []byte
		cause string
	}{
		{nil, "not a PNG, JPEG or TIFF"},
		{fixture(t, "pages.tif"), "several pages"},
		{fixture(t, "animated.png"), "animation of 2 frames"},
		{greyTIFF(3, 2, nil, tag{277, 3}, tag{284, 2}), "separate planes"},
		{greyTIFF(3, 2, nil, tag{254, 1}), "preview"},
		{greyTIFF(3, 2, nil, tag{339, 3}), "sample format"},
		{claimingPNG(20000), "20000x20000 is more than the limit"},
		{claimingPNG(16000), "cannot hold 16000x16000"},
		{claimingJPEG, "cannot hold 16128x16128"},
		{greyTIFF(16000, 16000, nil), "cannot hold 16000x16000"},
		{greyTIFF(16000, 16000, nil, tag{259, 5}), "cannot hold 16000x16000"},
	} {
		allocated := testtool.Allocated(func() {
			_, err := imageops.Decode(bytes.NewReader(c.file))
			assert.ErrorContains(t, err, c.cause)
		})
		assert.Less(t, allocated, 1<<20, c.cause)
	}
}

func TestEveryTruncationIsCalledOne(t *testing.T) {
	for _, file := range [][]byte{fixture(t, "rgb-trns.png"), fixture(t, "progressive.jpg"), fixture(t, "palette.tif"), greyTIFF(3, 2, nil)} {
		for n := 8; n < len(file); n++ {
			_, err := imageops.Decode(bytes.NewReader(file[:n]))
			require.ErrorIs(t, err, io.ErrUnexpectedEOF, "%d bytes of %.4q", n, file)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, name := range []string{"rotated.jpg", "pages.tif", "animated.png", "grey-trns.png"} {
		f.Add(fixture(f, name))
	}
	f.Add(greyTIFF(3, 2, directory(0, tag{254, 1}), tag{274, 6}))
	f.Fuzz(func(t *testing.T, file []byte) {
		p, err := imageops.Decode(bytes.NewReader(file))
		if err != nil {
			return
		}
		assert.Len(t, samples[uint16](t, p, imageops.RGBA), 4*p.Size().X*p.Size().Y)
	})
}
