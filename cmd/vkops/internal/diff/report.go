package diff

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/vkops/vkops/cmd/vkops/internal/console"
)

// A reporter prints results as they come, and keeps their tally.
type reporter struct {
	streams console.Streams
	json    bool
	several bool // so an equal pair takes one line, and a summary follows
	counts  map[status]int
}

func (p *reporter) add(r result) error {
	if p.counts == nil {
		p.counts = map[status]int{}
	}
	p.counts[r.Status]++
	if r.Status == statusError {
		p.streams.Warn(errors.New(r.Reason))
	}
	if p.json {
		return json.NewEncoder(p.streams.Out).Encode(r)
	}
	if r.Status == statusError {
		return nil
	}
	text := console.Printable(r.Name) + ": " + r.verdict() + "\n"
	if r.Elements != nil && (r.Status != statusEqual || !p.several) {
		text += r.figures()
	}
	_, err := fmt.Fprint(p.streams.Out, text)
	return err
}

// finish prints the summary and returns the outcome of the whole run.
func (p *reporter) finish() error {
	c := p.counts
	if p.several && !p.json {
		_, err := fmt.Fprintf(p.streams.Out, "%d equal, %d within tolerance, %d different, %d missing, %d not compared\n",
			c[statusEqual], c[statusClose], c[statusDifferent], c[statusMissing], c[statusError])
		if err != nil {
			return err
		}
	}
	switch {
	case c[statusError] > 0:
		return ErrReported
	case c[statusDifferent]+c[statusMissing] > 0:
		return ErrDifferent
	}
	return nil
}

func (r result) verdict() string {
	switch {
	case r.Reason != "":
		return r.Reason
	case r.Status == statusClose:
		return "within tolerance"
	}
	return string(r.Status)
}

func (r result) figures() string {
	var lines []string
	row := func(label, format string, args ...any) {
		lines = append(lines, fmt.Sprintf("  %-11s %s\n", label, fmt.Sprintf(format, args...)))
	}
	isImage := r.imageFigures != nil

	types := r.GotType
	if r.WantType != types {
		types += " and " + r.WantType
	}
	if isImage {
		row("size", "%dx%d, %s", r.Shape[1], r.Shape[0], types)
	} else {
		row("shape", "%v, %s", r.Shape, types)
	}
	row("mismatches", "%s", share(*r.Mismatches, *r.Elements))
	if *r.NaNs > 0 {
		row("NaNs", "%d", *r.NaNs)
	}
	switch {
	case len(r.Worst) == 0:
		row("LInf", "%v", r.MaxAbs)
	case isImage:
		row("LInf", "%v at x %d, y %d, channel %d", r.MaxAbs, r.Worst[1], r.Worst[0], r.Worst[2])
	default:
		row("LInf", "%v at %v", r.MaxAbs, r.Worst)
		row("relative", "%v at most", r.MaxRel)
	}
	row("L1", "%v", r.L1)
	row("L2", "%v", r.L2)
	if isImage {
		row("PSNR", "%v dB", r.PSNR)
		row("pixels", "%s", share(r.DifferingPixels, r.Pixels))
		if r.Box != nil {
			row("box", "%v", r.Box)
		}
	}
	if r.Out != "" {
		row("picture", "%s", console.Printable(r.Out))
	}
	return strings.Join(lines, "")
}

func share(part, whole int) string {
	if part == 0 {
		return fmt.Sprintf("0 of %d", whole)
	}
	return fmt.Sprintf("%d of %d (%.3g%%)", part, whole, 100*float64(part)/float64(whole))
}
