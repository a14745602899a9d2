// Package testtool gives tests the outside programs and data that they check against.
package testtool

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// MainOnGoDevice runs a package's tests with the Go device as the default,
// which compiles no kernels.
func MainOnGoDevice(m *testing.M) {
	if err := os.Setenv("VKOPS_DEVICE", "go"); err != nil {
		panic(err)
	}
	m.Run()
}

// Data returns the path of a file under $VKOPS_TESTDATA, and skips the test if that is not set.
func Data(t testing.TB, name string) string {
	t.Helper()
	root := os.Getenv("VKOPS_TESTDATA")
	if root == "" {
		t.Skip("VKOPS_TESTDATA does not name a folder of test data")
	}
	return filepath.Join(root, name)
}

var python = sync.OnceValue(func() string {
	for _, name := range []string{"/usr/bin/python3", "python3"} {
		if exec.Command(name, "-c", "import numpy").Run() == nil {
			return name
		}
	}
	return ""
})

// NumPy runs a Python script in dir, with NumPy imported as np, and returns its output.
func NumPy(t testing.TB, dir, script string) []byte {
	t.Helper()
	if python() == "" {
		missing(t, "Python 3 with NumPy")
	}
	command := exec.Command(python(), "-c", "import numpy as np\n"+script)
	command.Dir = dir
	return output(t, command)
}

// FFmpeg runs ffmpeg on the given standard input and returns its standard output.
func FFmpeg(t testing.TB, input []byte, args ...string) []byte {
	t.Helper()
	if _, err := exec.LookPath("ffmpeg"); err != nil {
		missing(t, "ffmpeg")
	}
	command := exec.Command("ffmpeg", append([]string{"-v", "error"}, args...)...)
	command.Stdin = bytes.NewReader(input)
	return output(t, command)
}

func missing(t testing.TB, tool string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s is not installed, and CI must run every test", tool)
	}
	t.Skipf("%s is not installed", tool)
}

func output(t testing.TB, command *exec.Cmd) []byte {
	t.Helper()
	var stderr bytes.Buffer
	command.Stderr = &stderr
	out, err := command.Output()
	require.NoError(t, err, stderr.String())
	return out
}

// Allocated returns the bytes of Go memory allocated while f runs.
func Allocated(f func()) int {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return int(after.TotalAlloc - before.TotalAlloc)
}
