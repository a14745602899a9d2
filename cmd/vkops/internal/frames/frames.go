// Package frames reads video as a sequence of uncompressed frames.
package frames

import (
	"fmt"
	"image"

	"github.com/vkops/vkops/imageops"
)

// A Format describes the samples at the start of each frame: rows of pixels,
// each of interleaved channels. For YUV video that is the luma plane.
type Format struct {
	Size     image.Point
	Channels int
	Bits     int     // above 8, a sample is two bytes, little-endian
	Rate     float64 // frames a second, or 0 if that is unknown
}

// SampleBytes returns the size of one sample.
func (f Format) SampleBytes() int { return (f.Bits + 7) / 8 }

// A Source yields frames in order.
type Source interface {
	Format() Format
	// Next returns the next frame, in buffer if that has the capacity.
	// After the last frame it returns io.EOF.
	Next(buffer []byte) ([]byte, error)
}

func checkSize(size image.Point) error {
	if size.X <= 0 || size.Y <= 0 || size.X > imageops.MaxPixels/size.Y {
		return fmt.Errorf("a frame must have 1 to %d pixels, not %dx%d", imageops.MaxPixels, size.X, size.Y)
	}
	return nil
}
