// Package report holds the results of a comparison, judges them against the
// speed targets and prints them.
package report

import (
	"encoding/json"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/vkops/vkops/bench/internal/workload"
	"github.com/vkops/vkops/ops"
)

// A Report is one run of the comparison on one machine.
type Report struct {
	Device  ops.Info `json:"device"`
	Cores   int      `json:"cores"`
	Command string   `json:"command"`
	Rows    []Row    `json:"rows"`
	Skipped []string `json:"skipped,omitempty"` // each peer that did not run, with the reason
}

// A Row is what every side measured for one workload at one size.
type Row struct {
	Name    string           `json:"name"`
	Title   string           `json:"title"`
	Section workload.Section `json:"section"`
	Moved   float64          `json:"moved,omitempty"` // the fewest bytes that one call must move
	Results []Result         `json:"results"`
}

// A Result is what one side measured: microseconds per call, unless its row's title names another unit.
type Result struct {
	Side   string          `json:"side"`
	Value  float64         `json:"value"`
	Answer workload.Answer `json:"answer,omitempty"`
	Error  string          `json:"error,omitempty"` // if set, Value does not count
}

// Sides as the peers name themselves.
const (
	CUB          = "CUB"
	PackedCUB    = "CUB packed"
	NPP          = "NPP"
	PyTorch      = "PyTorch"
	TorchCompile = "torch.compile"
	JAX          = "JAX"
	OpenCV       = "OpenCV"
)

// Load reads a report that [Report.Save] wrote.
func Load(path string) (*Report, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var r Report
	return &r, json.Unmarshal(text, &r)
}

// Save writes r as JSON.
func (r *Report) Save(path string) error {
	text, err := json.MarshalIndent(r, "", " ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o644)
}

// Row returns the row of that name, which is empty if it was not run.
func (r *Report) Row(name string) Row {
	if i := slices.IndexFunc(r.Rows, func(row Row) bool { return row.Name == name }); i >= 0 {
		return r.Rows[i]
	}
	return Row{}
}

// Section returns the rows of one section.
func (r *Report) Section(section workload.Section) []Row {
	return slices.DeleteFunc(slices.Clone(r.Rows), func(row Row) bool { return row.Section != section })
}

// CopyRate returns the fastest copy that any side measured, in GB/s read plus written.
func (r *Report) CopyRate() float64 {
	row := r.Row(workload.Copy.Name)
	return row.Rate(row.Best(func(string) bool { return true }).Value)
}

// Best returns the lowest good result among the sides that match. If there is
// none, its value is NaN, as is every figure derived from it.
func (row Row) Best(match func(side string) bool) Result {
	best := Result{Value: math.NaN()}
	for _, result := range row.Results {
		if result.Error == "" && match(result.Side) && (best.Side == "" || result.Value < best.Value) {
			best = result
		}
	}
	return best
}

// Value returns the lowest good value among sides, or NaN.
func (row Row) Value(sides ...string) float64 {
	return row.Best(func(side string) bool { return slices.Contains(sides, side) }).Value
}

// Rate converts a time in microseconds to GB/s.
func (row Row) Rate(micros float64) float64 { return row.Moved / micros / 1000 }

// IsOurs reports whether side is one of the ways to run vkops.
func IsOurs(side string) bool { return strings.HasPrefix(side, workload.Vkops) }

// IsPeer reports whether side is anything but vkops.
func IsPeer(side string) bool { return !IsOurs(side) }
