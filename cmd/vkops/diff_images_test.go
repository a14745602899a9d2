package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/image/tiff"

	"github.com/vkops/vkops/internal/testtool"
)

func TestRealImagePairs(t *testing.T) {
	var pairs []struct {
		A, B                 string
		Shape                []int
		Inf, L1, L2sqr, PSNR float64
		NotEqual             float64 `json:"samples_not_equal"`
	}
	require.NoError(t, json.Unmarshal(read(t, testtool.Data(t, "expected-image-pairs.json")), &pairs))
	require.Len(t, pairs, 6)
	inTempDir(t)
	for i, p := range pairs {
		write(t, fmt.Sprintf("a/%d.png", i), read(t, testtool.Data(t, p.A)))
		write(t, fmt.Sprintf("b/%d.png", i), read(t, testtool.Data(t, p.B)))
	}
	onEveryDevice(t, func(t *testing.T, device string) {
		o := vkops(t, "diff", "--json", device, "a", "b")
		require.Equal(t, exitDifferent, o.status, o.err)
		results := o.objects(t)
		require.Len(t, results, len(pairs))
		for i, p := range pairs {
			assert.Subset(t, results[i], object{"max_abs": p.Inf, "l1": p.L1, "l2": math.Sqrt(p.L2sqr), "mismatches": p.NotEqual}, p.A)
			assert.InDelta(t, p.PSNR, results[i]["psnr"], 1e-9, p.A)
			assert.Equal(t, fmt.Sprint(append(p.Shape, 1)[:3]), fmt.Sprint(results[i]["shape"]), p.A)
		}
	})
}

func TestImagesThatBreakOtherTools(t *testing.T) {
	inTempDir(t)
	one := image.Rect(0, 0, 1, 1)
	writePNG(t, "got/1 alpha.png", &image.NRGBA{Pix: []uint8{0, 0, 0, 255}, Stride: 4, Rect: one})
	writePNG(t, "want/1 alpha.png", &image.NRGBA{Pix: []uint8{0, 0, 0, 0}, Stride: 4, Rect: one})
	writePNG(t, "got/2 depth.png", &image.Gray16{Pix: []uint8{0x40, 0x00}, Stride: 2, Rect: one})
	writePNG(t, "want/2 depth.png", &image.Gray16{Pix: []uint8{0x40, 0x7f}, Stride: 2, Rect: one})
	writePNG(t, "got/3 hidden colour.png", &image.NRGBA{Pix: []uint8{9, 0, 0, 0}, Stride: 4, Rect: one})
	writePNG(t, "want/3 hidden colour.png", &image.NRGBA{Pix: []uint8{0, 0, 0, 0}, Stride: 4, Rect: one})
	writePNG(t, "got/4 size.png", gray(2, 0, 0, 0, 0))
	writePNG(t, "want/4 size.png", gray(3, 0, 0, 0, 0, 0, 0))
	onEveryDevice(t, func(t *testing.T, device string) {
		results := vkops(t, "diff", "--json", device, "got", "want").objects(t)
		require.Len(t, results, 4)
		assert.Subset(t, results[0], object{"differing_pixels": 1.0, "max_abs": 255.0})
		assert.Subset(t, results[1], object{"max_abs": 127.0, "peak": 65535.0})
		assert.InDelta(t, 54.2533916, results[1]["psnr"], 1e-6)
		assert.Subset(t, results[2], object{"max_abs": 9.0})
		assert.Subset(t, results[3], object{"status": "different", "reason": "the sizes differ: 2x2 and 3x2", "max_abs": nil})
	})
	assert.Equal(t, exitDifferent, vkops(t, "diff", "got/4 size.png", "want/4 size.png").status)
}

func TestOnePictureSavedManyWaysIsEqual(t *testing.T) {
	inTempDir(t)
	r := image.Rect(0, 0, 2, 1)
	forms := []image.Image{
		gray(2, 0x10, 0xee),
		&image.Gray16{Pix: []uint8{0x10, 0x10, 0xee, 0xee}, Stride: 4, Rect: r},
		&image.Paletted{Pix: []uint8{1, 0}, Stride: 2, Rect: r, Palette: color.Palette{color.Gray{0xee}, color.Gray{0x10}}},
		&image.NRGBA{Pix: []uint8{0x10, 0x10, 0x10, 0xff, 0xee, 0xee, 0xee, 0xff}, Stride: 8, Rect: r},
		&image.RGBA64{Pix: []uint8("\x10\x10\x10\x10\x10\x10\xff\xff\xee\xee\xee\xee\xee\xee\xff\xff"), Stride: 16, Rect: r},
	}
	for i, a := range forms {
		writePNG(t, "really a png.JPG", a)
		for _, b := range forms[i:] {
			var piped bytes.Buffer
			require.NoError(t, tiff.Encode(&piped, b, nil))
			vkopsWithInput(t, piped.Bytes(), "diff", "--json", "really a png.JPG", "-").
				assertFields(t, exitSame, `{"status": "equal", "mismatches": 0, "l2": 0, "psnr": "+Inf", "box": null}`)
		}
	}
}

func writeGrayPair(t *testing.T) {
	inTempDir(t)
	writePNG(t, "got.png", gray(4,
		0, 0, 0, 0,
		0, 3, 0, 0,
		0, 0, 0, 4))
	writePNG(t, "want.png", gray(4, make([]uint8, 12)...))
}

func TestImageReport(t *testing.T) {
	writeGrayPair(t)
	o := vkops(t, "diff", "got.png", "want.png")
	assert.Equal(t, exitDifferent, o.status)
	assert.Regexp(t, `^got.png: different
  size        4x3, 8-bit grey
  mismatches  2 of 12 \(16.7%\)
  LInf        4 at x 3, y 2, channel 0
  L1          7
  L2          5
  PSNR        44.9432159824\d* dB
  pixels      2 of 12 \(16.7%\)
  box         1,1,3,2
$`, o.out)
}

func TestImageTolerancesAndIgnoredRectangles(t *testing.T) {
	writeGrayPair(t)
	diff := func(flags ...string) outcome {
		return vkops(t, append([]string{"diff", "--json", "got.png", "want.png"}, flags...)...)
	}
	diff("--atol=3").assertFields(t, exitDifferent, `{"mismatches": 1, "l1": 7, "box": {"x": 3, "y": 2, "w": 1, "h": 1}}`)
	diff("--atol=4").assertFields(t, exitSame, `{"status": "close", "differing_pixels": 0}`)
	diff("--max-mismatches=1").assertFields(t, exitDifferent, `{"mismatches": 2}`)
	diff("--max-mismatches=2").assertFields(t, exitSame, `{"status": "close", "mismatches": 2}`)
	diff("--ignore=3,1,50,50").assertFields(t, exitDifferent, `{"elements": 10, "max_abs": 3, "worst": [1, 1, 0]}`)
	diff("--ignore=2,1,2,2", "--ignore=1,1,2,1").assertFields(t, exitSame, `{"status": "equal", "pixels": 7}`)
	diff("--ignore=0,0,4,3").assertTrouble(t, "leaves none")
}

func TestOutHighlightsChangesOnAFadedCopy(t *testing.T) {
	writeGrayPair(t)
	write(t, "out.png", []byte("an older result"))
	require.Equal(t, exitDifferent, vkops(t, "diff", "got.png", "want.png", "--out=out.png", "--ignore=3,2,1,1").status)
	m, err := png.Decode(bytes.NewReader(read(t, "out.png")))
	require.NoError(t, err)
	assert.Equal(t, image.Rect(0, 0, 4, 3), m.Bounds())
	assert.Equal(t, color.RGBA{R: 255, A: 255}, m.At(1, 1))
	assert.Equal(t, color.RGBA{R: 192, G: 192, B: 192, A: 255}, m.At(0, 0))
	assert.Equal(t, color.RGBA{R: 144, G: 168, B: 192, A: 255}, m.At(3, 2))
}

func TestUnreadableInputsAreNamed(t *testing.T) {
	writeGrayPair(t)
	write(t, "cut.png", read(t, "got.png")[:50])
	write(t, "empty.png", nil)
	write(t, "lfs.png", []byte("version https://git-lfs.github.com/spec/v1\n"))
	write(t, "page.png", []byte("<!DOCTYPE html>"))
	for name, cause := range map[string]string{
		"cut.png":   "cut.png: truncated PNG file",
		"empty.png": "empty.png: the file is empty",
		"lfs.png":   "Git LFS pointer",
		"page.png":  `it starts "<!DOCTYPE html>"`,
		"absent":    "open absent",
		".":         "got.png is a file",
	} {
		vkops(t, "diff", "got.png", name).assertTrouble(t, cause)
	}
	vkops(t, "diff", "--json", "cut.png", "got.png").assertFields(t, exitTrouble, `{"status": "error", "mismatches": null}`)
}
