// Package peer runs each side of a comparison as a process of its own, so that
// a crash or a hang costs one row and nothing more.
//
// A side prints the line "ready" once it has started. It then reads one
// [Request] per line of standard input, and answers with a line of JSON for each
// way in which it can run that row, which may be none, and "ready" again.
package peer

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/vkops/vkops/bench/internal/timing"
)

//go:embed src/*.cu src/*.cuh src/*.py
var sources embed.FS

// Unpack writes the peers' sources under dir, for use with [Peer.Build].
func Unpack(dir string) error { return os.CopyFS(dir, sources) }

// A Request asks a side to time one row.
type Request struct {
	Row          string
	Bytes, Calls int
}

// String returns the request's line, which ends with the standard schedule.
func (r Request) String() string {
	s := timing.Standard
	return fmt.Sprintln(r.Row, r.Bytes, r.Calls, s.WarmUp.Seconds(), s.Sampling.Seconds(), s.MinSamples)
}

// A Peer is a library to compare with.
type Peer struct {
	Name      string
	source    string
	libraries []string // for the linker
	env       []string
}

// Peers lists the libraries.
var Peers = []Peer{
	{Name: "cub", source: "cub.cu"},
	{Name: "npp", source: "npp.cu", libraries: []string{"-lnppial", "-lnppist", "-lnppitc", "-lnppc"}},
	// A pool of compiler processes takes longer to start than these few kernels take to compile.
	{Name: "torch", source: "torch_peer.py", env: []string{"TORCHINDUCTOR_COMPILE_THREADS=1"}},
	{Name: "jax", source: "jax_peer.py", env: []string{"XLA_PYTHON_CLIENT_PREALLOCATE=false"}},
	{Name: "opencv", source: "opencv_peer.py"},
}

// Build returns a worker for p, whose sources were unpacked under dir, using
// the nvcc or python3 on the path. A Python peer rehearses the requests when it
// starts, so that all the peers can compile at once before any is timed.
func (p Peer) Build(ctx context.Context, dir string, rehearse []Request) (*Worker, error) {
	source := filepath.Join(dir, "src", p.source)
	if filepath.Ext(source) == ".py" {
		w := &Worker{Command: []string{"python3", source}, Env: p.env}
		for _, request := range rehearse {
			w.rehearse = append(w.rehearse, request.String())
		}
		return w, nil
	}

	nvcc, err := exec.LookPath("nvcc")
	if err != nil {
		return nil, err
	}
	program := filepath.Join(dir, p.Name)
	// NVIDIA's installer puts the libraries in lib64, and conda in lib.
	toolkitLibraries := fmt.Sprintf("%[1]s/../lib64:%[1]s/../lib", filepath.Dir(nvcc))
	args := []string{"-O3", "-std=c++17", "-arch=native", "-Xlinker", "-rpath=" + toolkitLibraries, "-o", program, source}
	build := exec.CommandContext(ctx, nvcc, append(args, p.libraries...)...)
	if output, err := build.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("nvcc: %w: %s", err, gist(output))
	}
	return &Worker{Command: []string{program}}, nil
}

// gist cuts a program's complaints down to their start and end, on one line.
// Compilers and Go put the cause first; Python puts it last.
func gist(output []byte) string {
	const keep = 250
	text := string(bytes.Join(bytes.Fields(output), []byte(" ")))
	if len(text) > 2*keep {
		text = text[:keep] + " … " + text[len(text)-keep:]
	}
	return strings.ToValidUTF8(text, "")
}
