package peer

import (
	"context"
	"log"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/vkops/vkops/bench/internal/report"
)

const workerEnv = "VKOPS_TEST_WORKER"

// TestMain lets the test binary stand in for a side that misbehaves on some rows.
func TestMain(m *testing.M) {
	if os.Getenv(workerEnv) == "" {
		os.Exit(m.Run())
	}
	err := Serve(os.Stdin, os.Stdout, func(row string, emit func(report.Result)) {
		emit(report.Result{Side: row})
		switch row {
		case "crash":
			log.Fatal("out of luck")
		case "hang":
			time.Sleep(time.Hour)
		}
	})
	if err != nil {
		log.Fatal(err)
	}
}

func TestACrashOrAHangLosesOnlyItsRow(t *testing.T) {
	w := &Worker{Command: []string{os.Args[0]}, Env: []string{workerEnv + "=1"}}

	results, err := w.Ask(t.Context(), Request{Row: "crash"})
	require.ErrorContains(t, err, "out of luck")
	require.Equal(t, []report.Result{{Side: "crash"}}, results)

	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, err = w.Ask(ctx, Request{Row: "hang"})
	require.ErrorIs(t, err, context.DeadlineExceeded)

	results, err = w.Ask(t.Context(), Request{Row: "fine"})
	require.NoError(t, err)
	require.Equal(t, []report.Result{{Side: "fine"}}, results)
	require.NoError(t, w.Stop())
}

func TestAPeerWithoutItsToolsNamesThem(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	dir := t.TempDir()
	require.NoError(t, Unpack(dir))
	for _, p := range Peers {
		require.FileExists(t, dir+"/src/"+p.source)
		w, err := p.Build(t.Context(), dir, nil)
		if err == nil {
			err = w.Start(t.Context())
		}
		require.Regexp(t, `"(nvcc|python3)": executable file not found`, err)
	}
}
