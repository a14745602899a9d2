// Package motion is the "vkops motion" subcommand.
package motion

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"strings"

	"github.com/vkops/vkops/cmd/vkops/internal/console"
	"github.com/vkops/vkops/cmd/vkops/internal/frames"
	"github.com/vkops/vkops/imageops"
	"github.com/vkops/vkops/ops"
)

// Command holds the arguments of the subcommand.
type Command struct {
	Inputs []string `arg:"" optional:"" sep:"none" name:"input" help:"A Y4M or raw video, images in order, or a folder of images. The default is standard input."`

	Threshold       float64           `default:"25" help:"A pixel has changed if a sample moved by more than this, on a scale of 0 to 255."`
	MinPixels       int               `default:"1" help:"A frame has motion if at least this many pixels changed."`
	FreezeThreshold float64           `default:"0" help:"A frame is frozen if no sample moved by more than this."`
	Region          *console.RectFlag `placeholder:"X,Y,W,H" help:"Watch only this rectangle."`
	Size            string            `placeholder:"WxH" and:"raw" help:"The frame size of a raw video."`
	PixFmt          string            `placeholder:"NAME" and:"raw" help:"The pixel format of a raw video, by ffmpeg's name."`
	JSON            bool              `name:"json" help:"Print one JSON object per frame and per span, a line each."`
	Device          string            `placeholder:"NAME" help:"${device_help}"`
}

// Validate checks the flags once they are parsed.
func (c *Command) Validate() error {
	onScale := func(x float64) bool { return x >= 0 && x <= 255 }
	switch {
	case !onScale(c.Threshold) || !onScale(c.FreezeThreshold):
		return errors.New("--threshold and --freeze-threshold must be from 0 to 255")
	case c.MinPixels < 1:
		return errors.New("--min-pixels must be at least 1")
	}
	return nil
}

// Run prints each frame's changes and then the spans. If it is cancelled, or
// the input is damaged, it still prints the spans so far.
func (c *Command) Run(ctx context.Context, streams console.Streams) (err error) {
	inputs, err := c.inputs(streams)
	if err != nil {
		return err
	}
	first, err := streams.Open(inputs[0])
	if err != nil {
		return err
	}
	defer func() { _ = first.Close() }()
	source, err := c.source(bufio.NewReader(first), inputs[1:])
	if err != nil {
		return fmt.Errorf("%s: %w", inputs[0], err)
	}
	format := source.Format()
	region := image.Rectangle{Max: format.Size}
	if c.Region != nil {
		if region = c.Region.Within(format.Size); region.Size() != image.Pt(c.Region.W, c.Region.H) {
			return fmt.Errorf("--region %v reaches outside the %dx%d frame", c.Region, format.Size.X, format.Size.Y)
		}
	}

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	queue := readAhead(ctx, source)
	device, err := ops.Open(c.Device)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(err, device.Close()) }()

	w := watcher{Command: c, device: device, format: format, region: region}
	w.report = newReporter(streams, c.JSON, format.Rate)
	if err = w.watch(ctx, queue); err != nil && len(inputs) == 1 { // images name themselves
		err = fmt.Errorf("%s: %w", inputs[0], err)
	}
	return cmp.Or(err, w.report.finish())
}

// inputs returns at least one file name.
func (c *Command) inputs(streams console.Streams) ([]string, error) {
	if len(c.Inputs) == 0 {
		if console.IsTerminal(streams.In) {
			return nil, errors.New("name a video or some images, or pipe one in: " + ffmpegHint)
		}
		return []string{"-"}, nil
	}
	if info, err := os.Stat(c.Inputs[0]); err == nil && info.IsDir() && len(c.Inputs) == 1 {
		return frames.ListImages(c.Inputs[0])
	}
	return c.Inputs, nil
}

const ffmpegHint = "ffmpeg -i VIDEO -f yuv4mpegpipe - | vkops motion"

// source tells from the start of the first input what the inputs are.
func (c *Command) source(first *bufio.Reader, rest []string) (frames.Source, error) {
	head, err := first.Peek(len(frames.Y4MMagic))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	isY4M, isImage, isRaw := string(head) == frames.Y4MMagic, imageops.Recognize(head), c.Size != ""
	switch {
	case len(head) == 0:
		return nil, errors.New("the input is empty")
	case len(rest) > 0 && (isY4M || isRaw):
		return nil, errors.New("only one video can be read at a time")
	case isY4M && isRaw:
		return nil, errors.New("this is Y4M, which has its own size and format; leave out --size and --pix-fmt")
	case isY4M:
		return frames.NewY4M(first)
	case isRaw:
		size, ok := console.Naturals(strings.ToLower(c.Size), "x", 2)
		if !ok {
			return nil, fmt.Errorf("--size %q is not WxH", c.Size)
		}
		return frames.NewRaw(first, image.Pt(size[0], size[1]), c.PixFmt)
	case isImage && len(rest) == 0: // perhaps a stream of images, of which only the first would be seen
		return nil, errors.New("motion needs at least two image files, or a video: " + ffmpegHint)
	case isImage:
		picture, err := imageops.Decode(first)
		if err != nil {
			return nil, err
		}
		return frames.NewImages(picture, rest), nil
	}
	return nil, errors.New("not Y4M, PNG, JPEG or TIFF; for raw video give --size and --pix-fmt, and for other video use " + ffmpegHint)
}
