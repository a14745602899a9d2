package imageops

import (
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"
)

// FromImage returns m as a Picture, which may share m's memory. YCbCr and CMYK
// become RGB. Premultiplied colour is divided by alpha, to the nearest value.
func FromImage(m image.Image) (*Picture, error) {
	switch m := m.(type) {
	case *image.Gray, *image.Gray16:
		return newPicture(rasterOf(m), Gray), nil
	case *image.NRGBA, *image.NRGBA64:
		return newPicture(rasterOf(m), RGBA), nil
	case *image.RGBA:
		return fromPremultiplied(rasterOf(m), m.Opaque())
	case *image.RGBA64:
		return fromPremultiplied(rasterOf(m), m.Opaque())
	case *image.Paletted:
		return fromPaletted(m)
	case *image.YCbCr, *image.CMYK:
		rgb := image.NewRGBA(m.Bounds())
		draw.Draw(rgb, rgb.Rect, m, rgb.Rect.Min, draw.Src)
		return newPicture(rasterOf(rgb), RGB), nil
	}
	wide := image.NewNRGBA64(m.Bounds())
	for y := wide.Rect.Min.Y; y < wide.Rect.Max.Y; y++ {
		for x := wide.Rect.Min.X; x < wide.Rect.Max.X; x++ {
			wide.SetNRGBA64(x, y, straight(m.At(x, y)))
		}
	}
	return FromImage(wide)
}

func newPicture(r raster, channels Channels) *Picture {
	return &Picture{layout: Layout{channels, 8 * r.sampleBytes}, stored: r}
}

// straight converts c without the round trip through premultiplied colour that
// the standard models make, which loses the colour of transparent pixels.
func straight(c color.Color) color.NRGBA64 {
	if c, ok := c.(color.NRGBA); ok {
		return color.NRGBA64{R: uint16(c.R) * 257, G: uint16(c.G) * 257, B: uint16(c.B) * 257, A: uint16(c.A) * 257}
	}
	return color.NRGBA64Model.Convert(c).(color.NRGBA64)
}

func fromPremultiplied(r raster, opaque bool) (*Picture, error) {
	if opaque {
		return newPicture(r, RGB), nil
	}
	r.pix = slices.Clone(r.pix)
	peak := uint32(1)<<(8*r.sampleBytes) - 1
	for y := range r.size.Y {
		for x := range r.size.X {
			alpha := r.sample(x, y, 3)
			for c := range 3 {
				v := r.sample(x, y, c)
				if v > alpha { // clamping would make different pixels equal
					return nil, fmt.Errorf("the premultiplied colour at %d,%d exceeds its alpha, so it has no straight form", x, y)
				}
				if alpha != 0 {
					r.setSample(x, y, c, (v*peak+alpha/2)/alpha)
				}
			}
		}
	}
	return newPicture(r, RGBA), nil
}

func (r raster) offset(x, y, c int) int { return y*r.stride + (x*r.channels+c)*r.sampleBytes }

func (r raster) sample(x, y, c int) uint32 {
	if r.sampleBytes == 2 {
		return uint32(binary.BigEndian.Uint16(r.pix[r.offset(x, y, c):]))
	}
	return uint32(r.pix[r.offset(x, y, c)])
}

func (r raster) setSample(x, y, c int, v uint32) {
	if r.sampleBytes == 2 {
		binary.BigEndian.PutUint16(r.pix[r.offset(x, y, c):], uint16(v))
	} else {
		r.pix[r.offset(x, y, c)] = uint8(v)
	}
}

func fromPaletted(m *image.Paletted) (*Picture, error) {
	table, layout := paletteTable(m.Palette)
	size, sampleBytes := m.Rect.Size(), layout.Bits/8
	pixelBytes := 4 * sampleBytes
	pix := make([]uint8, 0, size.X*size.Y*pixelBytes)
	for y := range size.Y {
		for _, index := range m.Pix[y*m.Stride:][:size.X] {
			if int(index) >= len(m.Palette) {
				return nil, fmt.Errorf("index %d is outside the palette of %d colours", index, len(m.Palette))
			}
			pix = append(pix, table[int(index)*pixelBytes:][:pixelBytes]...)
		}
	}
	return newPicture(raster{pix, size.X * pixelBytes, size, 4, sampleBytes}, layout.Channels), nil
}

// paletteTable returns the palette as stored RGBA pixels. TIFF palettes have 16
// bits; writers fill them from 8 by ×257 (libtiff) or by ×256 (Pillow).
func paletteTable(palette color.Palette) ([]uint8, Layout) {
	layout := Layout{RGB, 8}
	times257, times256 := true, true
	var samples []uint16
	for _, entry := range palette {
		c := straight(entry)
		if c.A != math.MaxUint16 {
			layout.Channels = RGBA
		}
		times257 = times257 && c.R%257 == 0 && c.G%257 == 0 && c.B%257 == 0 && c.A%257 == 0
		times256 = times256 && (c.R|c.G|c.B)%256 == 0 && c.A == math.MaxUint16
		samples = append(samples, c.R, c.G, c.B, c.A)
	}
	if !times257 && !times256 {
		layout.Bits = 16
	}
	var table []uint8
	for _, v := range samples {
		table = append(table, uint8(v>>8))
		if layout.Bits == 16 {
			table = append(table, uint8(v))
		}
	}
	return table, layout
}
