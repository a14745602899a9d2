package diff

import (
	"encoding/json"
	"math"
	"strconv"

	"github.com/vkops/vkops/cmd/vkops/internal/console"
	"github.com/vkops/vkops/ops"
)

type status string

const (
	statusEqual     status = "equal"
	statusClose     status = "close" // not equal, but within tolerance
	statusDifferent status = "different"
	statusMissing   status = "missing"
	statusError     status = "error"
)

// A result is the outcome for one pair, as --json prints it.
// The figures are null for a pair that could not be measured.
type result struct {
	Name   string `json:"name"`
	Status status `json:"status"`
	Reason string `json:"reason,omitempty"`
	Got    string `json:"got,omitempty"`
	Want   string `json:"want,omitempty"`

	GotType  string `json:"got_type,omitempty"`
	WantType string `json:"want_type,omitempty"`
	Shape    []int  `json:"shape,omitzero"`

	Elements   *int    `json:"elements"`
	Mismatches *int    `json:"mismatches"`
	NaNs       *int    `json:"nans"`
	MaxAbs     *number `json:"max_abs"`
	MaxRel     *number `json:"max_rel"`
	L1         *number `json:"l1"`
	L2         *number `json:"l2"`
	Worst      []int   `json:"worst"`

	*imageFigures
	Out string `json:"out,omitempty"`
}

type imageFigures struct {
	PSNR            number        `json:"psnr"`
	Peak            int           `json:"peak"`
	Pixels          int           `json:"pixels"`
	DifferingPixels int           `json:"differing_pixels"`
	Box             *console.Rect `json:"box"`
}

func (p pair) result(s status, reason string) result {
	return result{Name: p.name, Got: p.got, Want: p.want, Status: s, Reason: reason}
}

func (p pair) failed(err error) result { return p.result(statusError, err.Error()) }

func (p pair) unlike(reason string) result { return p.result(statusDifferent, reason) }

func (p pair) missing(fromGot bool) result {
	if fromGot {
		return p.result(statusMissing, "only in WANT")
	}
	return p.result(statusMissing, "only in GOT")
}

func (c *Command) measured(p pair, report ops.Report) result {
	r := p.result(statusEqual, "")
	switch {
	case report.Mismatches > c.MaxMismatches:
		r.Status = statusDifferent
	case report.Mismatches > 0 || report.MaxAbs != 0:
		r.Status = statusClose
	}
	r.Elements, r.Mismatches, r.NaNs = &report.Elements, &report.Mismatches, &report.NaNs
	r.MaxAbs, r.MaxRel = new(number(report.MaxAbs)), new(number(report.MaxRel))
	r.L1, r.L2 = new(number(report.L1)), new(number(report.L2))
	r.Worst = report.Worst
	return r
}

// A number prints with every digit, and in JSON as a string if it is not finite.
type number float64

func (n number) String() string {
	if size := math.Abs(float64(n)); size >= 1 && size < 1e21 { // whole sums stay whole
		return strconv.FormatFloat(float64(n), 'f', -1, 64)
	}
	return strconv.FormatFloat(float64(n), 'g', -1, 64)
}

func (n number) MarshalJSON() ([]byte, error) {
	if math.IsNaN(float64(n)) || math.IsInf(float64(n), 0) {
		return json.Marshal(n.String())
	}
	return []byte(n.String()), nil
}
