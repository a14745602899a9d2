package main

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/vkops/vkops/bench/internal/report"
	"github.com/vkops/vkops/bench/internal/workload"
)

func TestChartShowsTheBestGoodRateOfEachSeries(t *testing.T) {
	r := &report.Report{Rows: []report.Row{{
		Name: "row", Title: "a > b", Section: workload.Throughput, Moved: 1234e3,
		Results: []report.Result{
			{Side: workload.Vkops, Value: 1},
			{Side: report.CUB, Value: 4},
			{Side: report.NPP, Value: 2},
			{Side: report.PyTorch, Value: 1, Error: "wrong result"},
		},
	}}}
	var svg strings.Builder
	require.NoError(t, draw(&svg, r))
	for _, label := range []string{">a &gt; b<", ">1234<", ">617<"} {
		require.Contains(t, svg.String(), label)
	}
	require.NotContains(t, svg.String(), "PyTorch")

	require.ErrorContains(t, draw(io.Discard, &report.Report{}), "no throughput rows")
}
