package imageops_test

import (
	"image"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/imageops"
	"github.com/vkops/vkops/internal/testtool"
	"github.com/vkops/vkops/ops"
)

func TestMain(m *testing.M) { testtool.MainOnGoDevice(m) }

func count(pix []uint8) {
	for i := range pix {
		pix[i] = uint8(i)
	}
}

func assertTensor[T ops.Elem](t *testing.T, shape []int, values []T, x ops.Tensor[T]) {
	t.Helper()
	got, err := x.Values(t.Context())
	require.NoError(t, err)
	assert.Equal(t, shape, x.Shape())
	assert.Equal(t, values, got)
}

func TestSubImageIsViewedInPlace(t *testing.T) {
	m := image.NewGray(image.Rect(-1, -1, 3, 2))
	view := imageops.Of(m.SubImage(image.Rect(0, 0, 2, 2)).(*image.Gray))
	count(m.Pix) // after the view was made
	assertTensor(t, []int{2, 2}, []uint8{5, 6, 9, 10}, view)
}

func TestEveryInterleavedTypeHasItsChannels(t *testing.T) {
	pix := make([]uint8, 32)
	count(pix)
	r := image.Rect(0, 0, 1, 2)
	for _, x := range []ops.Tensor[uint8]{
		imageops.Of(&image.Gray{Pix: pix, Stride: 9, Rect: r}),
		imageops.Of(&image.Alpha{Pix: pix, Stride: 9, Rect: r}),
		imageops.Of(&image.Paletted{Pix: pix, Stride: 9, Rect: r}),
	} {
		assertTensor(t, []int{2, 1}, []uint8{0, 9}, x)
	}
	for _, x := range []ops.Tensor[uint8]{
		imageops.Of(&image.RGBA{Pix: pix, Stride: 9, Rect: r}),
		imageops.Of(&image.NRGBA{Pix: pix, Stride: 9, Rect: r}),
		imageops.Of(&image.CMYK{Pix: pix, Stride: 9, Rect: r}),
	} {
		assertTensor(t, []int{2, 1, 4}, []uint8{0, 1, 2, 3, 9, 10, 11, 12}, x)
	}
	for _, x := range []ops.Tensor[uint16]{
		imageops.Of16(&image.Gray16{Pix: pix, Stride: 9, Rect: r}),
		imageops.Of16(&image.Alpha16{Pix: pix, Stride: 9, Rect: r}),
	} {
		assertTensor(t, []int{2, 1}, []uint16{0x0001, 0x090a}, x)
	}
	for _, x := range []ops.Tensor[uint16]{
		imageops.Of16(&image.RGBA64{Pix: pix, Stride: 24, Rect: r}),
		imageops.Of16(&image.NRGBA64{Pix: pix, Stride: 24, Rect: r}),
	} {
		assertTensor(t, []int{2, 1, 4}, []uint16{0x0001, 0x0203, 0x0405, 0x0607, 0x1819, 0x1a1b, 0x1c1d, 0x1e1f}, x)
	}
}

func TestPlanesOfASubImageAtAnOddOffset(t *testing.T) {
	m := image.NewYCbCr(image.Rect(0, 0, 6, 4), image.YCbCrSubsampleRatio420)
	count(m.Y)
	count(m.Cb)
	m.Cr[5] = 99
	y, cb, cr := imageops.Planes(m.SubImage(image.Rect(3, 1, 5, 3)).(*image.YCbCr))
	assertTensor(t, []int{2, 2}, []uint8{9, 10, 15, 16}, y)
	assertTensor(t, []int{2, 2}, []uint8{1, 2, 4, 5}, cb)
	assertTensor(t, []int{2, 2}, []uint8{0, 0, 0, 99}, cr)
}

func TestEmptyAndInconsistentImages(t *testing.T) {
	empty := imageops.Of16(&image.Gray16{})
	require.NoError(t, empty.Err())
	assert.Equal(t, []int{0, 0}, empty.Shape())

	tooLarge := image.Rect(0, 0, 4, 4)
	assert.Error(t, imageops.Of(&image.Gray{Pix: make([]uint8, 3), Stride: 4, Rect: tooLarge}).Err())
	assert.Error(t, imageops.Of16(&image.Gray16{Stride: 8, Rect: tooLarge}).Err())
}
