package diff

import (
	"context"
	"fmt"
	"image"
	"math"

	"golang.org/x/sync/errgroup"

	"github.com/vkops/vkops/cmd/vkops/internal/console"
	"github.com/vkops/vkops/imageops"
	"github.com/vkops/vkops/ops"
)

// compareImages measures two pictures in the wider of their layouts, and draws
// their difference if that was asked for.
func (s *session) compareImages(ctx context.Context, device *ops.Device, p pair, got, want *imageops.Picture) (result, error) {
	size := got.Size()
	if other := want.Size(); other != size {
		return p.unlike(fmt.Sprintf("the sizes differ: %dx%d and %dx%d", size.X, size.Y, other.X, other.Y)), nil
	}
	layout := got.Layout().Union(want.Layout())
	job := imageJob{
		device:    device,
		pictures:  [2]*imageops.Picture{got, want},
		channels:  layout.Channels,
		tolerance: s.tolerance(),
		wantMask:  s.pictures != nil,
	}
	pixels := size.X*size.Y - job.ignore(s.Ignore)
	if pixels == 0 {
		return p.failed(fmt.Errorf("%s: --ignore leaves none of the %dx%d pixels to compare", p.name, size.X, size.Y)), nil
	}
	measure := measureImages[uint8]
	if layout.Bits == 16 {
		measure = measureImages[uint16]
	}
	m, err := measure(ctx, job)
	if err != nil {
		return result{}, fmt.Errorf("%s: %w", p.name, err)
	}

	m.report.Elements = pixels * int(layout.Channels)
	r := s.measured(p, m.report)
	r.Shape = []int{size.Y, size.X, int(layout.Channels)}
	r.GotType, r.WantType = got.Layout().String(), want.Layout().String()
	peak := float64(int(1)<<layout.Bits - 1)
	rms := m.report.L2 / math.Sqrt(float64(m.report.Elements))
	r.imageFigures = &imageFigures{
		PSNR:            number(20 * math.Log10(peak/rms)),
		Peak:            int(peak),
		Pixels:          pixels,
		DifferingPixels: m.differing,
		Box:             m.box,
	}
	if s.pictures != nil && (!s.folders || m.differing > 0) {
		r.Out, err = s.pictures.write(p.name, want, m.mask, job.ignored)
	}
	return r, err
}

// An imageJob is two pictures of one size, and how to compare them.
type imageJob struct {
	device    *ops.Device
	pictures  [2]*imageops.Picture
	channels  imageops.Channels
	tolerance ops.Tolerance
	ignored   []bool // by pixel; nil if none is
	wantMask  bool
}

// ignore marks the rectangles, and returns the number of pixels that they cover.
func (j *imageJob) ignore(rects []console.RectFlag) (covered int) {
	if len(rects) == 0 {
		return 0
	}
	size := j.pictures[0].Size()
	j.ignored = make([]bool, size.X*size.Y)
	for _, rect := range rects {
		covered += mark(j.ignored, size.X, rect.Within(size))
	}
	return covered
}

// mark sets r in a mask, and returns the number of pixels that were not yet set.
func mark(mask []bool, width int, r image.Rectangle) (added int) {
	for y := r.Min.Y; y < r.Max.Y; y++ {
		row := mask[y*width:][r.Min.X:r.Max.X]
		for x, set := range row {
			if !set {
				row[x] = true
				added++
			}
		}
	}
	return added
}

type imageMeasures struct {
	report    ops.Report
	differing int
	box       *console.Rect
	mask      []bool // by pixel; nil if none differs or it was not wanted
}

func measureImages[T imageops.Sample](ctx context.Context, job imageJob) (m imageMeasures, err error) {
	size, channels := job.pictures[0].Size(), int(job.channels)
	var (
		tensors [2]ops.Tensor[T]
		group   errgroup.Group
	)
	for side, picture := range job.pictures {
		group.Go(func() error {
			samples, err := imageops.Samples[T](nil, picture, job.channels)
			if err != nil {
				return err
			}
			for pixel, ignored := range job.ignored {
				if ignored {
					clear(samples[pixel*channels:][:channels])
				}
			}
			tensors[side] = ops.Of(samples, size.Y, size.X, channels)
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return m, err
	}
	got, want := tensors[0], tensors[1]
	m.report, err = ops.CompareOn(ctx, job.device, got, want, job.tolerance)
	if err != nil || m.report.Mismatches == 0 {
		return m, err
	}
	differs := ops.Any(ops.Not(ops.IsClose(got, want, job.tolerance)), 2)
	lo, hi := ops.Bounds(differs)
	var first, last []int
	steps := []ops.Step{ops.Into(&m.differing, ops.Count(differs)), ops.Into(&first, lo), ops.Into(&last, hi)}
	if job.wantMask {
		steps = append(steps, ops.Into(&m.mask, differs))
	}
	if err := job.device.Run(ctx, steps...); err != nil {
		return m, err
	}
	m.box = console.RectOfBounds(first, last)
	return m, nil
}
