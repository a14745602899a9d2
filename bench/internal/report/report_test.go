package report

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/vkops/vkops/bench/internal/workload"
	"github.com/vkops/vkops/ops"
)

func example() *Report {
	row := func(w *workload.Workload, results ...Result) Row {
		return Row{Name: w.Name, Title: w.Title, Section: workload.Throughput, Moved: 1e8 * w.Traffic, Results: results}
	}
	ours := Result{Side: workload.Vkops, Value: 100}
	return &Report{
		Device:  ops.Info{Name: "card", Kind: "discrete"},
		Skipped: []string{"jax: not installed"},
		Rows: []Row{
			row(workload.Copy, ours, Result{Side: "cudaMemcpy", Value: 50}),
			row(workload.AbsDiffU8, ours, Result{Side: CUB, Value: 96}, Result{Side: NPP, Value: 1, Error: "wrong result"}),
			row(workload.MadSat, ours, Result{Side: CUB, Value: 200}, Result{Side: PackedCUB, Value: 94}),
			row(workload.Heads, Result{Side: workload.Vkops, Value: 1, Error: "wrong result"}, Result{Side: CUB, Value: 96}),
			row(workload.Runs, ours),
		},
	}
}

func TestTargetsAreJudgedAgainstTheBestCorrectPeer(t *testing.T) {
	verdicts := map[string]string{}
	for _, target := range example().Targets() {
		if target.Figure == "× the best peer" {
			verdicts[target.Row] = target.Verdict()
		}
	}
	require.Equal(t, map[string]string{
		"absdiff-u8": "met", "madsat-i16": "MISSED", "heads-i32": "not measured", "runs-i32": "not measured",
	}, verdicts)
}

func TestSavedReportPrintsSharesOfTheFasterCopyAndNamesWhatIsMissing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "results.json")
	require.NoError(t, example().Save(path))
	r, err := Load(path)
	require.NoError(t, err)

	text := r.Text(true)
	require.Contains(t, text, "| Row | vkops | CUB | CUB packed | cudaMemcpy | GB/s | % of copy | × best peer |")
	require.Contains(t, text, "| absdiff uint8 | 100 | 96.0 | - | - | 3000 | 75.0 | 0.96 |")
	require.Contains(t, text, "- failed: absdiff-u8, NPP: wrong result")
	require.Contains(t, text, "- skipped: jax: not installed")
	require.Len(t, r.Failures(IsOurs), 1)
}
