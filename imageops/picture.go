package imageops

import (
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"math"

	"github.com/vkops/vkops/ops"
)

// Channels says what a pixel holds. Its value is the number of samples.
type Channels int

// The channel sets. Colour is never premultiplied by alpha.
const (
	Gray Channels = 1 + iota
	GrayAlpha
	RGB
	RGBA
)

// HasColor reports whether c has red, green and blue.
func (c Channels) HasColor() bool { return c >= RGB }

// HasAlpha reports whether c has an alpha channel, which is then the last.
func (c Channels) HasAlpha() bool { return c == GrayAlpha || c == RGBA }

// String returns the usual name of c.
func (c Channels) String() string {
	if c < Gray || c > RGBA {
		return fmt.Sprintf("Channels(%d)", int(c))
	}
	return [...]string{Gray: "grey", GrayAlpha: "grey+alpha", RGB: "RGB", RGBA: "RGBA"}[c]
}

// A Layout is the channels and depth of a picture.
type Layout struct {
	Channels Channels
	Bits     int // 8 or 16
}

// String returns a description such as "8-bit RGB".
func (l Layout) String() string { return fmt.Sprintf("%d-bit %v", l.Bits, l.Channels) }

// Union returns the narrowest layout that holds both l and other without loss.
func (l Layout) Union(other Layout) Layout {
	channels := Gray
	if l.Channels.HasColor() || other.Channels.HasColor() {
		channels = RGB
	}
	if l.Channels.HasAlpha() || other.Channels.HasAlpha() {
		channels++
	}
	return Layout{channels, max(l.Bits, other.Bits)}
}

// A Picture is an upright image with straight (not premultiplied) samples.
type Picture struct {
	layout      Layout
	stored      raster // grey or RGBA, at layout.Bits
	orientation int    // as in EXIF; 0 and 1 are upright
}

// Layout returns the channels and depth that p was stored with. A palette is
// RGB unless it has transparency, and depths below 8 bits are scaled to 8.
func (p *Picture) Layout() Layout { return p.layout }

// Size returns the width and height of p.
func (p *Picture) Size() image.Point {
	if p.orientation >= 5 {
		return image.Pt(p.stored.size.Y, p.stored.size.X)
	}
	return p.stored.size
}

// A Sample is the type of one channel of one pixel.
type Sample interface{ uint8 | uint16 }

// ErrNarrow reports a conversion that would drop a channel or precision.
var ErrNarrow = errors.New("the conversion would lose data")

// Tensor returns a copy of p with the shape (height, width, channels),
// widened as [Samples] does.
func Tensor[T Sample](p *Picture, channels Channels) (ops.Tensor[T], error) {
	samples, err := Samples[T](nil, p, channels)
	if err != nil {
		return ops.Tensor[T]{}, err
	}
	return ops.Of(samples, p.Size().Y, p.Size().X, int(channels)), nil
}

// Samples returns the interleaved samples of p row by row, in dst if it has the
// capacity. Grey widens to colour by repetition, a missing alpha is opaque, and
// 8 bits widen to 16 by ×257. Narrowing is [ErrNarrow].
func Samples[T Sample](dst []T, p *Picture, channels Channels) ([]T, error) {
	const widen = 257
	opaque := ^T(0)
	target := Layout{channels, 8}
	if uint16(opaque) == math.MaxUint16 {
		target.Bits = 16
	}
	if target.Union(p.layout) != target {
		return nil, fmt.Errorf("%v as %v: %w", p.layout, target, ErrNarrow)
	}
	size, n := p.Size(), int(channels)
	rowLen := size.X * n
	if cap(dst) < rowLen*size.Y {
		dst = make([]T, rowLen*size.Y)
	}
	dst = dst[:rowLen*size.Y]

	origin, stepX, stepY := p.walk()
	pix := p.stored.pix
	for y := range size.Y {
		row := dst[y*rowLen:][:rowLen]
		for c := range n {
			source, stored := p.source(channels, c)
			at := origin + y*stepY + source*p.stored.sampleBytes
			switch {
			case !stored:
				for i := c; i < len(row); i += n {
					row[i] = opaque
				}
			case p.layout.Bits == 16:
				for i := c; i < len(row); i, at = i+n, at+stepX {
					row[i] = T(binary.BigEndian.Uint16(pix[at:]))
				}
			default: // an 8-bit T keeps the low byte, which is the sample itself
				for i := c; i < len(row); i, at = i+n, at+stepX {
					row[i] = T(uint16(pix[at]) * widen)
				}
			}
		}
	}
	return dst, nil
}

// source returns the stored channel that supplies channel c of channels.
func (p *Picture) source(channels Channels, c int) (index int, stored bool) {
	switch {
	case channels.HasAlpha() && c == int(channels)-1:
		return 3, p.layout.Channels.HasAlpha()
	case p.layout.Channels.HasColor():
		return c, true
	}
	return 0, true
}

// walk returns the byte offset of the upright top left pixel, and the byte
// steps to the pixels on its right and below it.
func (p *Picture) walk() (origin, stepX, stepY int) {
	r := p.stored
	across, down := r.channels*r.sampleBytes, r.stride
	switch p.orientation {
	case 2, 3, 7, 8:
		origin += (r.size.X - 1) * across
		across = -across
	}
	switch p.orientation {
	case 3, 4, 6, 7:
		origin += (r.size.Y - 1) * down
		down = -down
	}
	if p.orientation >= 5 {
		return origin, down, across
	}
	return origin, across, down
}
