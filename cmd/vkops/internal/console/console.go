// Package console holds what the subcommands share in talking to their user.
package console

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// Streams are a command's standard streams.
type Streams struct {
	In       io.Reader
	Out, Err io.Writer
}

// Open opens the named file, or standard input for "-".
func (s Streams) Open(name string) (io.ReadCloser, error) {
	if name == "-" {
		return io.NopCloser(s.In), nil
	}
	return os.Open(name)
}

// Warn prints err as one line of standard error.
func (s Streams) Warn(err error) {
	_, _ = fmt.Fprintln(s.Err, "vkops:", Printable(err.Error())) // nowhere is left to report a failure
}

// Printable escapes whatever in s could start a line or steer a terminal.
func Printable(s string) string {
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if unicode.IsGraphic(r) && r != utf8.RuneError {
			b.WriteRune(r)
		} else {
			b.WriteString(strings.Trim(strconv.Quote(s[:size]), `"`))
		}
		s = s[size:]
	}
	return b.String()
}

// IsTerminal reports whether a stream is a terminal.
func IsTerminal(stream any) bool {
	f, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// quietPeriod is how long work may take before its progress is shown.
const quietPeriod = 500 * time.Millisecond

// Progress shows how far long work has got. A nil Progress shows nothing.
type Progress struct {
	out     io.Writer
	label   string
	total   int
	started time.Time
	done    int
	bar     *progressbar.ProgressBar
}

// Progress starts counting towards total, which is -1 if it is unknown.
// It returns nil unless standard error is a terminal.
func (s Streams) Progress(label string, total int) *Progress {
	if !IsTerminal(s.Err) {
		return nil
	}
	return &Progress{out: s.Err, label: Printable(label), total: total, started: time.Now()}
}

// Add counts n more things as done.
func (p *Progress) Add(n int) {
	if p == nil {
		return
	}
	p.done += n
	if time.Since(p.started) < quietPeriod {
		return
	}
	if p.bar == nil {
		p.bar = progressbar.NewOptions(p.total,
			progressbar.OptionSetWriter(p.out),
			progressbar.OptionSetDescription(p.label),
			progressbar.OptionSetWidth(20),
			progressbar.OptionShowCount(),
			progressbar.OptionThrottle(100*time.Millisecond),
			progressbar.OptionSetSpinnerChangeInterval(0))
	}
	_ = p.bar.Set(p.done)
}

// Clear erases the progress line, so that something else can be printed.
func (p *Progress) Clear() {
	if p != nil && p.bar != nil {
		_ = p.bar.Clear()
	}
}
