package bench

import (
	"bytes"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/vkops/vkops/bench/internal/workload"
	"github.com/vkops/vkops/ops"
)

func open(tb testing.TB, name string) *ops.Device {
	dev, err := ops.Open(name)
	require.NoError(tb, err)
	tb.Cleanup(func() { require.NoError(tb, dev.Close()) })
	return dev
}

func TestQuickPrintsThreeTimesForEachOperation(t *testing.T) {
	var out bytes.Buffer
	require.NoError(t, quick(t.Context(), open(t, "go"), &out, operations, workload.NewData(4096)))
	for _, op := range operations {
		require.Regexp(t, "(?m)^"+op.Title+`( +[\d.]+){3}$`, out.String())
	}
}

func TestQuickFailsOnAWrongResult(t *testing.T) {
	mixedUp := []operation{{workload.AbsDiffU8, operations[1].reference}}
	var out bytes.Buffer
	err := quick(t.Context(), open(t, "go"), &out, mixedUp, workload.NewData(4096))
	require.ErrorContains(t, err, "wrong result")
	require.NotContains(t, out.String(), "matches")
}

// Benchmark runs the rows of the compare command on the device that
// $VKOPS_DEVICE names, or the best one, and as plain loops. One op is a row's
// whole burst of calls; ns/call is comparable between the sides.
func Benchmark(b *testing.B) {
	dev := open(b, "")
	large := 256 << 20
	if kind := dev.Info().Kind; kind == "go" || kind == "software" {
		large = 16 << 20
	}
	inputs := workload.DataBySize{}
	for _, row := range workload.Rows(large) {
		data := inputs.Get(row.Bytes)
		name := func(side string) string { return "row=" + row.Name + "/side=" + strings.ReplaceAll(side, " ", "-") }
		for _, variant := range row.Variants {
			b.Run(name(variant.Side), func(b *testing.B) {
				job, err := row.Workload.Start(b.Context(), dev, data, variant.Mode)
				require.NoError(b, err)
				benchmark(b, row, job, row.Calls)
				require.NoError(b, job.Check(row.Workload.Expected(data)))
				require.NoError(b, job.Close())
			})
		}
		if row.Section == workload.Throughput {
			b.Run(name(workload.GoLoop), func(b *testing.B) { benchmark(b, row, row.Workload.Loop(data), 1) })
		}
	}
}

func benchmark(b *testing.B, row workload.Row, job *workload.Job, calls int) {
	burst := row.Burst(job)
	require.NoError(b, burst())
	b.SetBytes(int64(row.Moved()) * int64(calls))
	b.ReportAllocs()
	for b.Loop() {
		if err := burst(); err != nil {
			b.Fatal(err)
		}
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*calls), "ns/call")
}
