//go:build unix

package main

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLinksInFoldersAreFollowed(t *testing.T) {
	inTempDir(t)
	writePNG(t, "store/a.png", gray(1, 1))
	for _, name := range []string{"want/a.png", "want/sub/a.png", "want/dangling.png"} {
		writePNG(t, name, gray(1, 1))
	}
	require.NoError(t, os.Mkdir("got", 0o700))
	for link, target := range map[string]string{"a.png": "../store/a.png", "sub": "../store", "loop": ".", "dangling.png": "absent"} {
		require.NoError(t, os.Symlink(target, "got/"+link))
	}
	require.NoError(t, syscall.Mkfifo("got/fifo.png", 0o600))
	o := vkops(t, "diff", "--json", "got", "want")
	assert.Equal(t, []string{"a.png equal", "dangling.png error", "sub/a.png equal"}, statuses(t, o))
}

func TestOutNeverReplacesAnInput(t *testing.T) {
	writeGrayPair(t)
	require.NoError(t, os.Symlink("want.png", "soft.png"))
	require.NoError(t, os.Link("got.png", "hard.png"))
	require.NoError(t, syscall.Mkfifo("fifo", 0o600))
	got, want := read(t, "got.png"), read(t, "want.png")
	for out, cause := range map[string]string{
		"./got.png": "overwrite an input", "soft.png": "overwrite an input", "hard.png": "overwrite an input",
		"fifo": "not a regular file", ".": "not a regular file", "absent/out.png": "no such file",
	} {
		vkops(t, "diff", "got.png", "want.png", "--out", out).assertTrouble(t, cause)
	}

	// In a folder, the input is a link to where the picture would go.
	writePNG(t, "a/x.png", gray(1, 1))
	writePNG(t, "out/x.png.diff.png", gray(1, 2))
	require.NoError(t, os.Mkdir("b", 0o700))
	require.NoError(t, os.Symlink("../out/x.png.diff.png", "b/x.png"))
	vkops(t, "diff", "a", "b", "--out", "out").assertTrouble(t, "overwrite an input")

	assert.Equal(t, got, read(t, "got.png"))
	assert.Equal(t, want, read(t, "want.png"))
}

// shell returns a command that runs a script in which $0 is vkops.
func shell(t *testing.T, script string) *exec.Cmd {
	self, err := os.Executable()
	require.NoError(t, err)
	command := exec.CommandContext(t.Context(), "bash", "-c", script, self)
	command.Env = append(os.Environ(), asCommand+"=1")
	return command
}

func TestOutLeavesNoHalfFileWhenWritingFails(t *testing.T) {
	writeGrayPair(t)
	write(t, "out.png", []byte("an older result"))
	command := shell(t, `ulimit -f 0; exec "$0" diff got.png want.png --out out.png`)
	output, _ := command.CombinedOutput()
	assert.Equal(t, exitTrouble, command.ProcessState.ExitCode())
	assert.Contains(t, string(output), "--out out.png: file too large")
	assert.Equal(t, "an older result", string(read(t, "out.png")))
	left, err := filepath.Glob("*")
	require.NoError(t, err)
	assert.Equal(t, []string{"got.png", "out.png", "want.png"}, left)
}

func TestProcessSubstitution(t *testing.T) {
	writeGrayPair(t)
	writeSafetensors(t, "m", `{"w": {"dtype": "U8", "shape": [], "data_offsets": [0, 1]}}`, "a")
	output, err := shell(t, `"$0" diff <(cat m) <(cat m) && "$0" diff <(cat got.png) <(cat want.png); echo status $?`).CombinedOutput()
	require.NoError(t, err)
	assert.Regexp(t, `(?s)^w: equal.*L1 +7.*status 1\n$`, string(output))
}

// started is vkops running with pipes for its standard streams.
type started struct {
	*exec.Cmd
	in     io.WriteCloser
	out    io.ReadCloser
	stderr strings.Builder
}

func start(t *testing.T, args string) *started {
	s := &started{Cmd: shell(t, `exec "$0" `+args)}
	s.Stderr = &s.stderr
	var err error
	s.in, err = s.StdinPipe()
	require.NoError(t, err)
	s.out, err = s.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, s.Start())
	return s
}

func (s *started) send(t *testing.T, data string) {
	_, err := io.WriteString(s.in, data)
	require.NoError(t, err)
}

func TestInterruptedMotionPrintsItsSpans(t *testing.T) {
	s := start(t, "motion --size 4x4 --pix-fmt gray")
	s.send(t, strings.Repeat("\x00", 16)+strings.Repeat("\xff", 16))
	lines := bufio.NewScanner(s.out)
	for range 2 {
		require.True(t, lines.Scan(), "each frame is reported while the input is still open")
	}
	require.NoError(t, s.Process.Signal(os.Interrupt))
	require.True(t, lines.Scan())
	assert.Equal(t, "motion: frames 1 to 1", lines.Text())
	require.Error(t, s.Wait())
	assert.Equal(t, exitInterrupted, s.ProcessState.ExitCode())
	assert.Empty(t, s.stderr.String())
}

func TestInterruptEndsADiffThatWaitsOnAPipe(t *testing.T) {
	writeGrayPair(t)
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	s := start(t, "diff - want.png")
	s.send(t, "\x93NUMPY"+strings.Repeat(" ", 1<<20)) // more than a pipe holds, so vkops is reading
	require.NoError(t, s.Process.Signal(os.Interrupt))
	require.Error(t, s.Wait())
	assert.Equal(t, exitInterrupted, s.ProcessState.ExitCode())
	left, err := os.ReadDir(temporary)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestAClosedPipeEndsMotionSilently(t *testing.T) {
	s := start(t, "motion --size 4x4 --pix-fmt gray")
	require.NoError(t, s.out.Close())
	s.send(t, strings.Repeat("\x00", 16))
	require.Error(t, s.Wait())
	assert.Equal(t, syscall.SIGPIPE, s.ProcessState.Sys().(syscall.WaitStatus).Signal())
	assert.Empty(t, s.stderr.String())
}
