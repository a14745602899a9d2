package motion

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/vkops/vkops/cmd/vkops/internal/console"
)

// A span is consecutive frames that all moved, or were all frozen.
type span struct {
	first, last int
	frozen      bool
}

// A reporter prints each frame as it comes, and the spans at the end.
type reporter struct {
	out      io.Writer
	json     bool
	rate     float64
	progress *console.Progress
	frames   int
	spans    []span
}

func newReporter(streams console.Streams, asJSON bool, rate float64) *reporter {
	r := &reporter{out: streams.Out, json: asJSON, rate: rate}
	if !console.IsTerminal(streams.Out) { // there, the lines themselves show progress
		r.progress = streams.Progress("frames", -1)
	}
	return r
}

// print writes line as JSON or as its String.
func (r *reporter) print(line fmt.Stringer) error {
	if r.json {
		return json.NewEncoder(r.out).Encode(line)
	}
	_, err := fmt.Fprintln(r.out, line)
	return err
}

// seconds returns when a frame starts, or nil if that is unknown.
func (r *reporter) seconds(frame int) *float64 {
	if r.rate == 0 {
		return nil
	}
	return new(float64(frame) / r.rate)
}

func (r *reporter) add(c change, moving, frozen bool) error {
	frame := r.frames
	r.frames++
	if n := len(r.spans) - 1; moving || frozen {
		if n >= 0 && r.spans[n].last == frame-1 && r.spans[n].frozen == frozen {
			r.spans[n].last = frame
		} else {
			r.spans = append(r.spans, span{frame, frame, frozen})
		}
	}
	r.progress.Add(1)
	return r.print(frameLine{frame, r.seconds(frame), c.pixels, c.box, c.largest})
}

func (r *reporter) finish() error {
	r.progress.Clear()
	for _, s := range r.spans {
		line := spanLine{"motion", s.first, s.last, r.seconds(s.first), r.seconds(s.last + 1)}
		if s.frozen {
			line.Kind = "frozen"
		}
		if err := r.print(line); err != nil {
			return err
		}
	}
	return nil
}

type frameLine struct {
	Frame   int           `json:"frame"`
	Time    *float64      `json:"time,omitempty"`
	Changed int           `json:"changed"`
	Box     *console.Rect `json:"box"`
	MaxAbs  int           `json:"max_abs"`
}

func (l frameLine) String() string {
	text := fmt.Sprintf("frame %d: %d changed", l.Frame, l.Changed)
	if l.Box != nil {
		text += " in " + l.Box.String()
	}
	return text
}

type spanLine struct {
	Kind  string   `json:"span"`
	First int      `json:"first"`
	Last  int      `json:"last"`
	Start *float64 `json:"start,omitempty"`
	End   *float64 `json:"end,omitempty"`
}

func (l spanLine) String() string {
	text := fmt.Sprintf("%s: frames %d to %d", l.Kind, l.First, l.Last)
	if l.Start != nil {
		text += fmt.Sprintf(" (%.3f s to %.3f s)", *l.Start, *l.End)
	}
	return text
}
