// Package imageops presents images as tensors.
//
// [Of], [Of16] and [Planes] view the standard library's image types in place,
// sub-images included. [Decode] and [ReadFile] read PNG, JPEG and TIFF files
// into a [Picture], whose samples do not depend on how the file stored them.
package imageops

import (
	"image"

	"github.com/vkops/vkops/ops"
)

// Image8 is a standard image type with interleaved 8-bit samples.
type Image8 interface {
	*image.Gray | *image.Alpha | *image.Paletted | *image.RGBA | *image.NRGBA | *image.CMYK
	image.Image
}

// Image16 is a standard image type with interleaved 16-bit samples.
type Image16 interface {
	*image.Gray16 | *image.Alpha16 | *image.RGBA64 | *image.NRGBA64
	image.Image
}

// Of views the samples of m as they are stored, without a copy: premultiplied
// for an RGBA image and palette indexes for a Paletted one. The shape is
// (height, width) for one channel and (height, width, 4) otherwise.
// Index 0 is m.Bounds().Min.
func Of[M Image8](m M) ops.Tensor[uint8] {
	return rasterOf(m).view(0)
}

// Of16 is [Of] for 16-bit images. They are stored big-endian, so the result is
// a formula that joins each sample's two bytes.
func Of16[M Image16](m M) ops.Tensor[uint16] {
	r := rasterOf(m)
	high, low := ops.Cast[uint16](r.view(0)), ops.Cast[uint16](r.view(1))
	return ops.BitOr(ops.Lsh(high, 8), low)
}

// Planes views the three planes of m without a copy. The chroma planes have
// their subsampled size.
func Planes(m *image.YCbCr) (y, cb, cr ops.Tensor[uint8]) {
	var chroma image.Point
	if r := m.Rect; !r.Empty() {
		chroma.X = m.COffset(r.Max.X-1, r.Min.Y) + 1
		chroma.Y = m.COffset(r.Min.X, r.Max.Y-1)/max(m.CStride, 1) + 1
	}
	y = raster{m.Y, m.YStride, m.Rect.Size(), 1, 1}.view(0)
	cb = raster{m.Cb, m.CStride, chroma, 1, 1}.view(0)
	cr = raster{m.Cr, m.CStride, chroma, 1, 1}.view(0)
	return y, cb, cr
}

// A raster is what the standard interleaved image types have in common.
type raster struct {
	pix         []uint8
	stride      int
	size        image.Point
	channels    int
	sampleBytes int
}

// rasterOf returns the storage of an [Image8] or [Image16].
func rasterOf(m image.Image) raster {
	size := m.Bounds().Size()
	switch m := m.(type) {
	case *image.Gray:
		return raster{m.Pix, m.Stride, size, 1, 1}
	case *image.Alpha:
		return raster{m.Pix, m.Stride, size, 1, 1}
	case *image.Paletted:
		return raster{m.Pix, m.Stride, size, 1, 1}
	case *image.RGBA:
		return raster{m.Pix, m.Stride, size, 4, 1}
	case *image.NRGBA:
		return raster{m.Pix, m.Stride, size, 4, 1}
	case *image.CMYK:
		return raster{m.Pix, m.Stride, size, 4, 1}
	case *image.Gray16:
		return raster{m.Pix, m.Stride, size, 1, 2}
	case *image.Alpha16:
		return raster{m.Pix, m.Stride, size, 1, 2}
	case *image.RGBA64:
		return raster{m.Pix, m.Stride, size, 4, 2}
	case *image.NRGBA64:
		return raster{m.Pix, m.Stride, size, 4, 2}
	}
	return raster{}
}

// view returns one byte of each sample, counted from the most significant.
func (r raster) view(byteIndex int) ops.Tensor[uint8] {
	shape := []int{r.size.Y, r.size.X, r.channels}
	strides := []int{r.stride, r.channels * r.sampleBytes, r.sampleBytes}
	if r.channels == 1 {
		shape, strides = shape[:2], strides[:2]
	}
	if r.size.X == 0 || r.size.Y == 0 {
		return ops.Of([]uint8{}, shape...)
	}
	return ops.Strided(r.pix[min(byteIndex, len(r.pix)):], shape, strides)
}
