package motion

import (
	"context"
	"errors"
	"image"
	"io"

	"github.com/vkops/vkops/cmd/vkops/internal/frames"
	"github.com/vkops/vkops/ops"
)

// framesInFlight is one being read, one waiting and one being measured.
const framesInFlight = 3

type decoded struct {
	frame []byte
	err   error
}

// A queue is frames that are decoded while earlier ones are measured.
type queue struct {
	ready chan decoded
	spare chan []byte
}

// readAhead reads source until it fails or ctx is done.
func readAhead(ctx context.Context, source frames.Source) queue {
	q := queue{make(chan decoded, framesInFlight), make(chan []byte, framesInFlight)}
	for range framesInFlight {
		q.spare <- nil
	}
	go func() {
		for {
			select {
			case buffer := <-q.spare:
				frame, err := source.Next(buffer)
				q.ready <- decoded{frame, err}
				if err != nil {
					return
				}
			case <-ctx.Done():
				return
			}
		}
	}()
	return q
}

// next returns a frame, which the caller puts in q.spare when it is done with it.
func (q queue) next(ctx context.Context) ([]byte, error) {
	select {
	case d := <-q.ready:
		return d.frame, d.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// A watcher is one run of the command.
type watcher struct {
	*Command
	device *ops.Device
	format frames.Format
	region image.Rectangle
	report *reporter
}

func (w *watcher) watch(ctx context.Context, q queue) error {
	// Nothing is allocated until a whole frame has arrived.
	first, err := q.next(ctx)
	if errors.Is(err, io.EOF) {
		return errors.New("the video has no frames")
	}
	if err != nil {
		return err
	}
	if w.format.SampleBytes() == 2 {
		return watchAs[uint16](ctx, w, q, first)
	}
	return watchAs[uint8](ctx, w, q, first)
}

func watchAs[T sample](ctx context.Context, w *watcher, q queue, frame []byte) error {
	d, err := newDetector[T](w.device, w.format, w.region, w.Threshold)
	if err != nil {
		return err
	}
	defer d.close()
	for index := 0; ; index++ {
		c, err := d.measure(ctx, frame)
		if err != nil {
			return err
		}
		q.spare <- frame
		if index == 0 { // it has no frame before it
			c = change{}
		}
		moving := c.pixels >= w.MinPixels
		frozen := index > 0 && !moving && c.largest <= level(w.FreezeThreshold, w.format)
		if err := w.report.add(c, moving, frozen); err != nil {
			return err
		}
		if frame, err = q.next(ctx); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
