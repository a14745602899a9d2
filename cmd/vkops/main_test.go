package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/cmd/vkops/internal/console"
	"github.com/vkops/vkops/internal/testtool"
	"github.com/vkops/vkops/ops"
)

// asCommand in the environment makes the test binary behave as vkops.
const asCommand = "VKOPS_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	testtool.MainOnGoDevice(m)
}

type outcome struct {
	status   int
	out, err string
}

func vkops(t *testing.T, args ...string) outcome { return vkopsWithInput(t, nil, args...) }

func vkopsWithInput(t *testing.T, input []byte, args ...string) outcome {
	var out, err strings.Builder
	status := run(t.Context(), args, console.Streams{In: bytes.NewReader(input), Out: &out, Err: &err})
	return outcome{status, out.String(), err.String()}
}

type object = map[string]any

// objects parses the output of --json.
func (o outcome) objects(t *testing.T) (all []object) {
	t.Helper()
	for line := range strings.Lines(o.out) {
		var one object
		require.NoError(t, json.Unmarshal([]byte(line), &one), line)
		all = append(all, one)
	}
	require.NotEmpty(t, all, o.err)
	return all
}

// assertFields checks the status, and that the first object has the fields of a JSON object.
func (o outcome) assertFields(t *testing.T, status int, fields string) {
	t.Helper()
	var want object
	require.NoError(t, json.Unmarshal([]byte(fields), &want))
	assert.Subset(t, o.objects(t)[0], want)
	assert.Equal(t, status, o.status, o.err)
}

func (o outcome) assertTrouble(t *testing.T, cause string) {
	t.Helper()
	assert.Equal(t, exitTrouble, o.status, cause)
	assert.Contains(t, o.err, cause)
}

// inTempDir runs the rest of a test in an empty folder.
func inTempDir(t *testing.T) { t.Chdir(t.TempDir()) }

func write(t *testing.T, name string, data []byte) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(name), 0o700))
	require.NoError(t, os.WriteFile(name, data, 0o600))
}

func read(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(name)
	require.NoError(t, err)
	return data
}

func writePNG(t *testing.T, name string, m image.Image) {
	t.Helper()
	var b bytes.Buffer
	require.NoError(t, png.Encode(&b, m))
	write(t, name, b.Bytes())
}

func gray(width int, pix ...uint8) *image.Gray {
	return &image.Gray{Pix: pix, Stride: width, Rect: image.Rect(0, 0, width, len(pix)/width)}
}

// onEveryDevice gives test the flag that selects each device.
func onEveryDevice(t *testing.T, test func(t *testing.T, deviceFlag string)) {
	for i, d := range ops.Devices() {
		t.Run(d.Name, func(t *testing.T) { test(t, fmt.Sprint("--device=", i)) })
	}
}

func TestDevices(t *testing.T) {
	o := vkops(t, "devices")
	assert.Equal(t, exitSame, o.status)
	assert.Contains(t, o.out, fmt.Sprintf("\n%-5d  go          Go\n", len(ops.Devices())-1))

	text := describeDevices([]ops.Info{{Name: "H100", Kind: "discrete"}}, []error{errors.New("old driver")})
	assert.Equal(t, "INDEX  KIND        NAME\n0      discrete    H100\nskipped: old driver\n", text)
}

func TestVersionAndHelp(t *testing.T) {
	assert.Regexp(t, `^vkops \S+\n$`, vkops(t, "--version").out)
	version = "v1.2.3"
	t.Cleanup(func() { version = "" })
	assert.Equal(t, outcome{exitSame, "vkops v1.2.3\n", ""}, vkops(t, "--version"))

	help := vkops(t, "diff", "--help")
	assert.Equal(t, exitSame, help.status)
	assert.Contains(t, help.out, "--max-mismatches")
}

func TestBadArgumentsAreTrouble(t *testing.T) {
	inTempDir(t)
	writePNG(t, "a", gray(1, 0))
	for args, cause := range map[string]string{
		"":                                "expected one of",
		"diff a":                          "<want>",
		"diff a a --colour":               "--colour",
		"diff a a --atol=-1":              "not negative",
		"diff a a --rtol NaN":             "finite",
		"diff a a --max-mismatches=-1":    "must not be negative",
		"diff a a --ignore 1,2,3":         "x,y,w,h",
		"diff a a --ignore 1,2,0,4":       "x,y,w,h",
		"diff a a --device nonesuch":      "nonesuch",
		"bench --device nonesuch":         "nonesuch",
		"diff - -":                        "only one input",
		"motion --threshold 256":          "from 0 to 255",
		"motion --min-pixels 0":           "at least 1",
		"motion --size 2x2":               "--pix-fmt",
		"motion a a --device nonesuch":    "nonesuch",
		"motion a --size 2 --pix-fmt x":   "not WxH",
		"motion a --size 2x2 --pix-fmt x": `unsupported pixel format "x"`,
	} {
		o := vkops(t, strings.Fields(args)...)
		o.assertTrouble(t, cause)
		assert.Empty(t, o.out, args)
	}
}

func FuzzFlags(f *testing.F) {
	f.Add("diff a b --atol 1e-3 --rtol=0.5 --ignore 1,2,3,4 --ignore=0,0,9,9 --max-mismatches 3 --json")
	f.Add("motion - --region 0,0,4,4 --size 8x8 --pix-fmt gray --threshold 3.5 --min-pixels 2")
	f.Add("--version devices -h")
	f.Fuzz(func(t *testing.T, line string) {
		command, err := parse(strings.Split(line, " "), console.Streams{Out: io.Discard, Err: io.Discard})
		if err != nil || command == nil {
			return
		}
		c := command.Model.Target.Interface().(commands)
		assert.True(t, c.Diff.Atol >= 0 && c.Diff.Rtol >= 0 && c.Diff.MaxMismatches >= 0)
		assert.True(t, c.Motion.Threshold >= 0 && c.Motion.Threshold <= 255)
		for _, r := range c.Diff.Ignore {
			assert.True(t, r.X >= 0 && r.Y >= 0 && r.X+r.W > r.X && r.Y+r.H > r.Y)
		}
	})
}
