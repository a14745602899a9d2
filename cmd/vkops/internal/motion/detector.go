package motion

import (
	"context"
	"encoding/binary"
	"image"

	"github.com/vkops/vkops/cmd/vkops/internal/console"
	"github.com/vkops/vkops/cmd/vkops/internal/frames"
	"github.com/vkops/vkops/ops"
)

type sample interface{ uint8 | uint16 }

// A change is how a frame differs from the one before it.
type change struct {
	pixels  int
	box     *console.Rect // in the whole frame; nil if no pixel changed
	largest int           // difference of any sample
}

// level converts a threshold on the scale of 0 to 255 to the format's own.
func level(threshold float64, format frames.Format) int {
	peak := int(1)<<format.Bits - 1
	return int(threshold * float64(peak) / 255)
}

// A detector replays one plan on the region of each frame.
type detector[T sample] struct {
	format   frames.Format
	region   image.Rectangle
	current  *ops.Host[T]
	previous ops.Tensor[T]
	plan     *ops.Plan

	// The plan's destinations.
	pixels  int
	lo, hi  [2]int
	largest T
}

func newDetector[T sample](device *ops.Device, format frames.Format, region image.Rectangle, threshold float64) (*detector[T], error) {
	shape := []int{region.Dy(), region.Dx()}
	if format.Channels > 1 {
		shape = append(shape, format.Channels)
	}
	host, err := ops.NewHost[T](device, region.Dy()*region.Dx()*format.Channels)
	if err != nil {
		return nil, err
	}
	d := &detector[T]{format: format, region: region, current: host, previous: ops.New[T](device, shape...)}

	current := ops.Of(host.Slice(), shape...)
	delta := ops.AbsDiff(current, d.previous)
	if format.Channels > 1 {
		delta = ops.Max(delta, 2)
	}
	changed := ops.Greater(delta, level(threshold, format))
	lo, hi := ops.Bounds(changed)
	d.plan, err = device.Record(
		ops.Into(&d.pixels, ops.Count(changed)),
		ops.Into(d.lo[:], lo),
		ops.Into(d.hi[:], hi),
		ops.Into(&d.largest, ops.Max(delta)),
		ops.Into(d.previous, current))
	if err != nil {
		d.close()
		return nil, err
	}
	return d, nil
}

// measure compares frame with the one it was given last.
func (d *detector[T]) measure(ctx context.Context, frame []byte) (change, error) {
	d.crop(frame)
	if err := d.plan.Run(ctx); err != nil {
		return change{}, err
	}
	c := change{pixels: d.pixels, largest: int(d.largest)}
	if c.pixels > 0 {
		c.box = console.RectOfBounds(d.lo[:], d.hi[:])
		c.box.X += d.region.Min.X
		c.box.Y += d.region.Min.Y
	}
	return c, nil
}

// crop copies the region of frame to where the device reads it.
func (d *detector[T]) crop(frame []byte) {
	pixelBytes := d.format.Channels * d.format.SampleBytes()
	rowLen := d.region.Dx() * d.format.Channels
	for y := range d.region.Dy() {
		source := frame[((d.region.Min.Y+y)*d.format.Size.X+d.region.Min.X)*pixelBytes:]
		switch row := any(d.current.Slice()[y*rowLen:][:rowLen]).(type) {
		case []uint8:
			copy(row, source)
		case []uint16:
			for i := range row {
				row[i] = binary.LittleEndian.Uint16(source[2*i:])
			}
		}
	}
}

// close leaves errors to the device's own Close.
func (d *detector[T]) close() {
	if d.plan != nil {
		_ = d.plan.Close()
	}
	_ = d.previous.Close()
	_ = d.current.Close()
}
