// Package diff is the "vkops diff" subcommand.
package diff

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"sync"

	"github.com/vkops/vkops/cmd/vkops/internal/console"
	"github.com/vkops/vkops/ops"
	"github.com/vkops/vkops/tensorfile"
)

// Outcomes of [Command.Run] that need no further message.
var (
	ErrDifferent = errors.New("the inputs differ")
	ErrReported  = errors.New("some inputs could not be compared")
)

// Command holds the arguments of the subcommand.
type Command struct {
	Got  string `arg:"" help:"An image (PNG, JPEG, TIFF), a tensor file (.npy, .npz, .safetensors), a folder, or - for standard input."`
	Want string `arg:"" help:"What GOT should be."`

	Atol          float64            `placeholder:"X" help:"An element matches if |got - want| <= atol + rtol * |want|."`
	Rtol          float64            `placeholder:"X" help:"The relative tolerance."`
	EqualNaN      bool               `name:"equal-nan" help:"Let NaN match NaN, and NaT match NaT."`
	MaxMismatches int                `placeholder:"N" help:"Pass a pair that has at most this many mismatched elements."`
	Ignore        []console.RectFlag `placeholder:"X,Y,W,H" sep:"none" help:"Leave this rectangle of each image out. Repeatable."`
	Out           string             `placeholder:"PATH" help:"Write a PNG that highlights the changes; for folders, a folder of them."`
	JSON          bool               `name:"json" help:"Print one JSON object per pair, a line each."`
	Device        string             `placeholder:"NAME" help:"${device_help}"`
}

// Validate checks the flags once they are parsed.
func (c *Command) Validate() error {
	usable := func(x float64) bool { return x >= 0 && !math.IsInf(x, 1) }
	switch {
	case !usable(c.Atol) || !usable(c.Rtol):
		return errors.New("--atol and --rtol must be finite and not negative")
	case c.MaxMismatches < 0:
		return errors.New("--max-mismatches must not be negative")
	case c.Got == "-" && c.Want == "-":
		return errors.New("only one input can be standard input")
	}
	return nil
}

// open opens the device. Unless one is named, it passes over software Vulkan,
// which is slower than the Go device at comparing.
func (c *Command) open() (*ops.Device, error) {
	device, err := ops.Open(c.Device)
	if err != nil || c.Device != "" || os.Getenv("VKOPS_DEVICE") != "" || device.Info().Kind != "software" {
		return device, err
	}
	if err := device.Close(); err != nil {
		return nil, err
	}
	return ops.Open("go")
}

// A session is one run of the command.
type session struct {
	*Command
	streams  console.Streams
	device   func() (*ops.Device, error)
	tensors  tensorfile.Comparer
	report   *reporter
	pictures *destination // nil without --out
	folders  bool
}

// Run compares the inputs. It returns nil only if every pair is within tolerance.
func (c *Command) Run(ctx context.Context, streams console.Streams) (err error) {
	s := &session{Command: c, streams: streams, report: &reporter{streams: streams, json: c.JSON}}
	s.tensors.Tolerance = s.tolerance()

	// A GPU takes about as long to open as the first files take to decode.
	s.device = sync.OnceValues(c.open)
	go func() { _, _ = s.device() }()
	defer func() {
		if device, openErr := s.device(); openErr != nil {
			err = openErr
		} else if closeErr := device.Close(); closeErr != nil {
			err = closeErr
		}
	}()

	pairs, err := s.pairs()
	if err != nil {
		return err
	}
	if c.Out != "" {
		if s.pictures, err = newDestination(c, s.folders, pairs); err != nil {
			return err
		}
	}
	s.report.several = s.folders
	for _, p := range pairs {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := s.comparePair(ctx, p); err != nil {
			return err
		}
	}
	return s.report.finish()
}

func (c *Command) tolerance() ops.Tolerance {
	return ops.Tolerance{Abs: c.Atol, Rel: c.Rtol, EqualNaN: c.EqualNaN}
}

// A pair is two files to compare. One path is empty if that file is missing.
type pair struct{ name, got, want string }

func (s *session) pairs() ([]pair, error) {
	var isDir [2]bool
	for i, name := range []string{s.Got, s.Want} {
		info, err := os.Stat(name) // a failure is reported when the file is opened
		isDir[i] = name != "-" && err == nil && info.IsDir()
	}
	if s.folders = isDir[0] || isDir[1]; s.folders {
		return pairFolders(s.Got, s.Want, s.streams)
	}
	return []pair{{s.Got, s.Got, s.Want}}, nil
}

// comparePair reports on p. It returns only errors that end the whole run.
func (s *session) comparePair(ctx context.Context, p pair) error {
	if p.got == "" || p.want == "" {
		return s.report.add(p.missing(p.got == ""))
	}
	got, want, err := openBoth(s.streams, p)
	defer got.close()
	defer want.close()
	if err != nil {
		return s.report.add(p.failed(err))
	}
	device, err := s.device()
	if err != nil {
		return err
	}
	switch {
	case got.picture != nil && want.picture != nil:
		r, err := s.compareImages(ctx, device, p, got.picture, want.picture)
		if r.Status != "" { // the comparison stands even if its picture could not be written
			err = errors.Join(s.report.add(r), err)
		}
		return err
	case got.tensors != nil && want.tensors != nil:
		s.tensors.Device = device
		return s.compareTensorFiles(ctx, p, got.tensors, want.tensors)
	}
	return s.report.add(p.failed(fmt.Errorf("%s is %s but %s is %s", p.got, got.kind(), p.want, want.kind())))
}
