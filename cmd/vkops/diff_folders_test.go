package main

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func statuses(t *testing.T, o outcome) (lines []string) {
	for _, r := range o.objects(t) {
		lines = append(lines, fmt.Sprint(r["name"], " ", r["status"]))
	}
	return lines
}

func TestFoldersAreMatchedByRelativePath(t *testing.T) {
	inTempDir(t)
	for _, root := range []string{"got/", "want/"} {
		writePNG(t, root+"shot10.PNG", gray(1, 1))
		writePNG(t, root+"no extension", gray(1, 1))
		writeSafetensors(t, root+"m.safetensors", `{"w": {"dtype": "U8", "shape": [], "data_offsets": [0, 1]}}`, "a")
	}
	for _, stray := range []string{".DS_Store", "._shot10.PNG", "Thumbs.db", ".ipynb_checkpoints/old.png", "log.txt"} {
		write(t, "got/"+stray, []byte("stray"))
	}
	o := vkops(t, "diff", "got", "want/")
	assert.Equal(t, exitSame, o.status, o.out)
	assert.Contains(t, o.err, "log.txt (1 in all)")

	writePNG(t, "got/shot2.png", gray(1, 1))
	assert.Equal(t, exitDifferent, vkops(t, "diff", "got", "want").status)

	writePNG(t, "got/sub/a.png", gray(1, 1))
	writePNG(t, "want/sub/a.png", gray(1, 2))
	write(t, "got/b.webp", []byte("RIFF1"))
	write(t, "want/b.webp", []byte("RIFF2"))
	o = vkops(t, "diff", "--json", "got", "want", "--out", "pictures")
	o.assertTrouble(t, "WebP")
	assert.Equal(t, []string{
		"b.webp error", "m.safetensors:w equal", "no extension equal", "shot2.png missing", "shot10.PNG equal", "sub/a.png different",
	}, statuses(t, o))
	assert.FileExists(t, "pictures/sub/a.png.diff.png")
	assert.NoFileExists(t, "pictures/shot10.PNG.diff.png")

	vkops(t, "diff", "got", "want", "--out", "want/sub/new").assertTrouble(t, "inside the input want")
}

func TestFoldersWithNothingToCompareDoNotPass(t *testing.T) {
	inTempDir(t)
	write(t, "got/log.txt", nil)
	require.NoError(t, os.Mkdir("want", 0o700))
	vkops(t, "diff", "got", "want").assertTrouble(t, "neither got nor want holds")
	vkops(t, "diff", "got", "absent").assertTrouble(t, "absent")
}
