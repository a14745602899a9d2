package diff

import (
	"image"
	"image/color"

	"github.com/vkops/vkops/imageops"
)

// The palette of a highlighted picture: pale greys, pale blues for what is ignored, and red.
const (
	shades       = 64
	firstGray    = 0
	firstBlue    = shades
	changedIndex = 2 * shades
)

func highlightPalette() color.Palette {
	palette := make(color.Palette, changedIndex+1)
	for i := range shades {
		v := uint8(256 - shades + i)
		palette[firstGray+i] = color.NRGBA{R: v, G: v, B: v, A: 255}
		palette[firstBlue+i] = color.NRGBA{R: v - 48, G: v - 24, B: v, A: 255}
	}
	palette[changedIndex] = color.NRGBA{R: 255, A: 255}
	return palette
}

// highlight draws the changed pixels on a faded copy of base. Either mask may be nil.
func highlight(base *imageops.Picture, changed, ignored []bool) (*image.Paletted, error) {
	channels := base.Layout().Channels
	samples, err := imageops.Samples[uint16](nil, base, channels)
	if err != nil {
		return nil, err
	}
	out := image.NewPaletted(image.Rectangle{Max: base.Size()}, highlightPalette())
	for i := range out.Pix {
		switch shade := shadeOf(samples[i*int(channels):], channels); {
		case changed != nil && changed[i]:
			out.Pix[i] = changedIndex
		case ignored != nil && ignored[i]:
			out.Pix[i] = firstBlue + shade
		default:
			out.Pix[i] = firstGray + shade
		}
	}
	return out, nil
}

// shadeOf returns the lightness of a pixel over white, from 0 to shades-1.
func shadeOf(pixel []uint16, channels imageops.Channels) uint8 {
	const white = 0xffff
	luma := uint32(pixel[0])
	if channels.HasColor() {
		luma = (299*luma + 587*uint32(pixel[1]) + 114*uint32(pixel[2])) / 1000
	}
	if channels.HasAlpha() {
		luma = white - (white-luma)*uint32(pixel[channels-1])/white
	}
	return uint8(luma * shades / (white + 1))
}
