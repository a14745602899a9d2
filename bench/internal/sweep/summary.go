package sweep

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vkops/vkops/bench/internal/table"
)

// TSVHeader names the columns of [Result.TSV].
const TSVHeader = "operation\ttype\tlayout\tsize\tinterface\tbytes\tmicros\tgb_per_s\tshare\ttarget\terror"

// TSV returns r as one line of tab-separated values.
func (r Result) TSV() string {
	name := fmt.Sprintf("%s\t%s\t%s\t%d\t%s", r.op.name, r.op.elem, r.layout.name, r.Size, r.Via)
	if r.Err != nil {
		return name + "\t\t\t\t\t\t" + r.cause()
	}
	return fmt.Sprintf("%s\t%d\t%.2f\t%.2f\t%.3f\t%.1f\t", name, r.Bytes, r.Micros, r.rate(), r.Share, r.Target())
}

func (r Result) rate() float64 { return float64(r.Bytes) / r.Micros / 1000 }

func (r Result) cause() string { return strings.Join(strings.Fields(r.Err.Error()), " ") }

func worstFirst(a, b Result) int { return cmp.Compare(a.Share/a.Target(), b.Share/b.Target()) }

// Summary returns tables of at most top rows: the worst cases, and the layouts,
// operations and sizes with the most misses. It ends with the failures and the totals.
func Summary(results []Result, top int, markdown bool) string {
	var timed, exempt, failed []Result
	for _, r := range results {
		switch {
		case r.Err != nil:
			failed = append(failed, r)
		case r.Exempt():
			exempt = append(exempt, r)
		default:
			timed = append(timed, r)
		}
	}
	slices.SortStableFunc(timed, worstFirst)
	exempt = slices.DeleteFunc(exempt, func(r Result) bool { return r.layout.name != flatLayout.name })

	var text strings.Builder
	for _, t := range []table.Table{
		caseTable("Worst cases", timed),
		caseTable("Reported only", exempt),
		groupTable("Layout", timed, func(r Result) string { return r.layout.name }),
		groupTable("Operation", timed, func(r Result) string { return r.op.name }),
		groupTable("Size and interface", timed, func(r Result) string { return FormatSize(r.Size) + " " + r.Via }),
	} {
		switch t = t[:min(len(t), top+1)]; {
		case len(t) == 1:
		case markdown:
			fmt.Fprintln(&text, t.Markdown())
		default:
			fmt.Fprintln(&text, t)
		}
	}
	for _, r := range failed[:min(len(failed), top)] {
		fmt.Fprintf(&text, "- failed: %s: %s\n", r.Case, r.cause())
	}
	fmt.Fprintf(&text, "%d cases: %d met their target, %d missed it, %d failed\n",
		len(timed)+len(failed), len(timed)-misses(timed), misses(timed), len(failed))
	return text.String()
}

func misses(results []Result) int {
	n := 0
	for _, r := range results {
		if r.Missed() {
			n++
		}
	}
	return n
}

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }

func caseTable(title string, results []Result) table.Table {
	t := table.Table{{title, "µs", "GB/s", "Of limit", "Target"}}
	for _, r := range results {
		target := percent(r.Target())
		if r.Exempt() {
			target = "-"
		}
		t.Add(r.String(), table.Number(r.Micros), table.Number(r.rate()), percent(r.Share), target)
	}
	return t
}

// groupTable sums up results, which are sorted worst first, by key.
func groupTable(title string, results []Result, key func(Result) string) table.Table {
	groups := map[string][]Result{}
	for _, r := range results {
		groups[key(r)] = append(groups[key(r)], r)
	}
	names := slices.SortedFunc(maps.Keys(groups), func(a, b string) int {
		return cmp.Or(misses(groups[b])-misses(groups[a]), worstFirst(groups[a][0], groups[b][0]), cmp.Compare(a, b))
	})
	t := table.Table{{title, "Missed", "Median", "Worst"}}
	for _, name := range names {
		g := groups[name]
		t.Add(name, fmt.Sprintf("%d/%d", misses(g), len(g)), percent(g[len(g)/2].Share), percent(g[0].Share))
	}
	return t
}
