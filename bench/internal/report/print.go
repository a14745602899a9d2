package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/vkops/vkops/bench/internal/table"
	"github.com/vkops/vkops/bench/internal/workload"
)

// A column is a figure derived from a row's results.
type column struct {
	title string
	value func(Row) float64
}

// Text returns the tables, the verdicts, and what failed or was skipped.
func (r *Report) Text(markdown bool) string {
	var text strings.Builder
	add := func(title string, t table.Table) {
		switch {
		case len(t) <= 1:
		case markdown:
			fmt.Fprintf(&text, "### %s\n\n%s\n", title, t.Markdown())
		default:
			fmt.Fprintf(&text, "%s\n%s\n", title, t)
		}
	}
	ours := func(row Row) float64 { return row.Value(workload.Vkops) }
	rate := column{"GB/s", func(row Row) float64 { return row.Rate(ours(row)) }}
	share := column{"% of copy", func(row Row) float64 { return 100 * rate.value(row) / r.CopyRate() }}
	lead := column{"× best peer", func(row Row) float64 { return row.Best(IsPeer).Value / ours(row) }}
	eager := column{"× PyTorch", func(row Row) float64 { return row.Value(PyTorch) / ours(row) }}

	fmt.Fprintf(&text, "%s (%s), %d CPU cores: `%s`\n\n", r.Device.Name, r.Device.Kind, r.Cores, r.Command)
	add(fmt.Sprintf("Resident data, %d calls back to back: µs per call", workload.BurstCalls),
		r.table(workload.Throughput, rate, share, lead, eager))
	add("LInf distance of two uint8 images, from the call to the result: µs", r.table(workload.Latency))
	add("Between a Go slice and the device: µs", r.table(workload.Transfer, rate, lead))
	add("Overheads", r.table(workload.Overhead))
	add("Targets", r.verdicts())
	for _, failure := range r.Failures(func(string) bool { return true }) {
		fmt.Fprintf(&text, "- failed: %s\n", failure)
	}
	for _, reason := range r.Skipped {
		fmt.Fprintf(&text, "- skipped: %s\n", reason)
	}
	return text.String()
}

// Failures describes each failed or wrong result of the sides that match.
func (r *Report) Failures(match func(side string) bool) []string {
	var failures []string
	for _, row := range r.Rows {
		for _, result := range row.Results {
			if result.Error != "" && match(result.Side) {
				failures = append(failures, fmt.Sprintf("%s, %s: %s", row.Name, result.Side, result.Error))
			}
		}
	}
	return failures
}

// table has a column for each side with a result in the section, then each derived column that has a value.
func (r *Report) table(section workload.Section, derived ...column) table.Table {
	rows := r.Section(section)
	var columns []column
	for _, side := range Sides(rows) {
		columns = append(columns, column{side, func(row Row) float64 { return row.Value(side) }})
	}
	columns = append(columns, derived...)
	columns = slices.DeleteFunc(columns, func(c column) bool {
		return !slices.ContainsFunc(rows, func(row Row) bool { return !math.IsNaN(c.value(row)) })
	})

	t := table.Table{{"Row"}}
	for _, c := range columns {
		t[0] = append(t[0], c.title)
	}
	for _, row := range rows {
		cells := []string{row.Title}
		for _, c := range columns {
			cells = append(cells, table.Number(c.value(row)))
		}
		t.Add(cells...)
	}
	return t
}

// Sides lists the sides that appear in rows: vkops first, then the peers, each group by name.
func Sides(rows []Row) []string {
	var ours, peers []string
	for _, row := range rows {
		for _, result := range row.Results {
			if IsOurs(result.Side) {
				ours = append(ours, result.Side)
			} else {
				peers = append(peers, result.Side)
			}
		}
	}
	slices.Sort(ours)
	slices.Sort(peers)
	return slices.Compact(append(ours, peers...))
}

// verdicts lists the targets that could be judged, and counts the rest.
func (r *Report) verdicts() table.Table {
	t := table.Table{{"Target", "Measured", "Bound", "Verdict"}}
	unmeasured := 0
	for _, target := range r.Targets() {
		if math.IsNaN(target.Measured) {
			unmeasured++
			continue
		}
		relation := "≥"
		if target.AtMost {
			relation = "≤"
		}
		bound := fmt.Sprint(relation, " ", target.Bound)
		t.Add(target.Row+": "+target.Figure, table.Number(target.Measured), bound, target.Verdict())
	}
	if unmeasured > 0 {
		t.Add(fmt.Sprintf("others, which lack a result (%d)", unmeasured), "-", "-", "not measured")
	}
	return t
}
