package peer

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/vkops/vkops/bench/internal/report"
)

const ready = "ready"

// exitGrace is how long a worker has to exit by itself once its input ends.
const exitGrace = 3 * time.Second

// A Worker is a side's process. It is started again if it dies.
type Worker struct {
	Command []string
	Env     []string // added to the environment

	rehearse []string // arguments for the first start only
	cmd      *exec.Cmd
	stdin    io.WriteCloser
	stdout   io.ReadCloser
	lines    *bufio.Scanner
	stderr   bytes.Buffer
}

// Start starts the process and waits until it is ready or ctx ends.
func (w *Worker) Start(ctx context.Context) (err error) {
	cmd := exec.Command(w.Command[0], slices.Concat(w.Command[1:], w.rehearse)...)
	w.rehearse = nil
	w.stderr.Reset()
	cmd.Env = append(os.Environ(), w.Env...)
	cmd.Stderr = &w.stderr
	cmd.WaitDelay = exitGrace
	if w.stdin, err = cmd.StdinPipe(); err != nil {
		return err
	}
	if w.stdout, err = cmd.StdoutPipe(); err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	w.cmd, w.lines = cmd, bufio.NewScanner(w.stdout)
	_, err = w.read(ctx)
	return err
}

// Ask has the worker time one row. With an error, it still returns the results that came before it.
func (w *Worker) Ask(ctx context.Context, request Request) ([]report.Result, error) {
	if w.cmd == nil {
		if err := w.Start(ctx); err != nil {
			return nil, err
		}
	}
	if _, err := io.WriteString(w.stdin, request.String()); err != nil {
		return nil, cmp.Or(w.Stop(), err)
	}
	return w.read(ctx)
}

// read collects results up to the next ready line. Other output is ignored, as libraries print notices.
func (w *Worker) read(ctx context.Context) ([]report.Result, error) {
	stdout := w.stdout
	defer context.AfterFunc(ctx, func() { _ = stdout.Close() })()
	var results []report.Result
	for w.lines.Scan() {
		if w.lines.Text() == ready {
			return results, nil
		}
		var result report.Result
		if json.Unmarshal(w.lines.Bytes(), &result) == nil && result.Side != "" {
			results = append(results, result)
		}
	}
	exit := w.Stop()
	return results, cmp.Or(ctx.Err(), exit, errors.New("the process ended without answering"))
}

// Stop ends the process, if it is running, and reports how it failed, if it did.
func (w *Worker) Stop() error {
	cmd := w.cmd
	if cmd == nil {
		return nil
	}
	w.cmd = nil
	_ = w.stdin.Close() // it fails only if the process is gone, which Wait reports
	defer time.AfterFunc(exitGrace, func() { _ = cmd.Process.Kill() }).Stop()
	if err := cmd.Wait(); err != nil {
		return fmt.Errorf("%w: %s", err, gist(w.stderr.Bytes()))
	}
	return nil
}

// Serve is the worker's end of the protocol, for sides written in Go.
// It calls run with the name of each row asked for.
func Serve(in io.Reader, out io.Writer, run func(row string, emit func(report.Result))) error {
	requests := bufio.NewScanner(in)
	for {
		if _, err := fmt.Fprintln(out, ready); err != nil {
			return err
		}
		if !requests.Scan() {
			return requests.Err()
		}
		row, _, _ := strings.Cut(requests.Text(), " ")
		var failed error
		run(row, func(result report.Result) { failed = errors.Join(failed, json.NewEncoder(out).Encode(result)) })
		if failed != nil {
			return failed
		}
	}
}
