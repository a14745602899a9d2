package sweep

import (
	"errors"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/vkops/vkops/ops"
)

func newSweeper(t *testing.T) *Sweeper {
	dev, err := ops.Open("go")
	require.NoError(t, err)
	w, err := New(t.Context(), dev, 64<<10)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, errors.Join(w.Close(), dev.Close())) })
	return w
}

func find(pattern string, size int, interfaces ...string) []Case {
	return Cases(regexp.MustCompile(pattern), []int{size}, interfaces)
}

func TestEveryCaseIsAValidFormula(t *testing.T) {
	w := newSweeper(t)
	for _, c := range find("", 1<<10, Run) {
		s := w.setUp(t.Context(), c)
		require.NoError(t, s.err, c)
		require.Positive(t, s.read, c)
	}
}

func TestCasesCountTheBytesThatTheyMustMove(t *testing.T) {
	const n = 2 * 1920 * 3
	w := newSweeper(t)
	for name, want := range map[string]int{
		"Add/uint8/flat":         3 * n,
		"Greater/float32/flat":   2*n + n/4,
		"Where/uint8/rgb-mask":   3*n + n/3,
		"Add/uint8/bcast-row":    2*n + 1920,
		"Max/uint8/last-3":       n + n/3,
		"Copy/uint8/rgb-channel": 4 * n,
	} {
		s := w.setUp(t.Context(), find("^"+name+"$", n, Run)[0])
		require.Equal(t, want, s.read+s.written, name)
	}
}

func TestSweepUsesEachInterfaceThatFitsAndKeepsToItsBudget(t *testing.T) {
	w := newSweeper(t)
	cases := find("^(Max|Abs|Select)/int32/flat$", 1<<10, Interfaces...)
	var results []Result
	collect := func(r Result) { results = append(results, r) }

	left, err := w.Sweep(t.Context(), cases, -time.Second, collect)
	require.NoError(t, err)
	require.Equal(t, len(cases), left)

	left, err = w.Sweep(t.Context(), cases, time.Hour, collect)
	require.NoError(t, err)
	require.Zero(t, left)
	require.Len(t, results, len(cases)-2, "only Max has an Item")
	for _, r := range results {
		require.NoError(t, r.Err, r.Case)
		require.Equal(t, strings.Count(TSVHeader, "\t"), strings.Count(r.TSV(), "\t"))
	}
}

func TestSummaryRanksByDistanceFromEachTarget(t *testing.T) {
	result := func(name string, share float64) Result {
		return Result{Case: find("^"+name+"$", 1<<10, Run)[0], Micros: 1, Share: share}
	}
	text := Summary([]Result{
		result("Add/uint8/transposed", 0.5), result("Add/uint8/flat", 0.7), result("Div/float64/flat", 0.1),
	}, 10, false)
	require.Regexp(t, `(?s)Worst cases.*uint8/flat.*uint8/transposed.*Reported only.*Div/float64`, text)
	require.Contains(t, text, "1 met their target, 1 missed it")
}

func TestSizesRoundTrip(t *testing.T) {
	for _, text := range []string{"1K", "30000", "256M", "1G"} {
		size, err := ParseSize(text)
		require.NoError(t, err)
		require.Equal(t, text, FormatSize(size))
	}
	for _, text := range []string{"", "K", "1023", "-1G", "65G", "1.5M"} {
		_, err := ParseSize(text)
		require.Error(t, err, text)
	}
}
