package diff

import (
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vkops/vkops/cmd/vkops/internal/console"
	"github.com/vkops/vkops/imageops"
	"github.com/vkops/vkops/tensorfile"
)

// extensions mark files that a folder's owner expects to be compared. Those in
// the second row cannot be, which must be trouble and not a pass.
var extensions = []string{
	".png", ".jpg", ".jpeg", ".tif", ".tiff", ".npy", ".npz", ".safetensors",
	".avif", ".bmp", ".exr", ".gif", ".heic", ".jxl", ".pgm", ".ppm", ".webp", ".gguf", ".h5", ".pt", ".pth",
}

// pairFolders matches the files of two folders by relative path.
func pairFolders(gotRoot, wantRoot string, streams console.Streams) ([]pair, error) {
	got, want := listing{root: gotRoot}, listing{root: wantRoot}
	for _, l := range []*listing{&got, &want} {
		info, err := os.Stat(l.root)
		if err != nil {
			return nil, err
		}
		if !info.IsDir() {
			return nil, fmt.Errorf("%s is a file, and cannot be compared with a folder", l.root)
		}
		l.files = map[string]string{}
		if err := l.walk("", []fs.FileInfo{info}); err != nil {
			return nil, err
		}
	}
	names := slices.AppendSeq(slices.Collect(maps.Keys(got.files)), maps.Keys(want.files))
	if len(names) == 0 {
		return nil, fmt.Errorf("neither %s nor %s holds an image or a tensor file", gotRoot, wantRoot)
	}
	if skipped := slices.Concat(got.skipped, want.skipped); len(skipped) > 0 {
		streams.Warn(fmt.Errorf("skipped what is not an image or a tensor file: %s (%d in all)", skipped[0], len(skipped)))
	}
	slices.SortFunc(names, console.CompareNames)
	var pairs []pair
	for _, name := range slices.Compact(names) {
		pairs = append(pairs, pair{name, got.files[name], want.files[name]})
	}
	return pairs, nil
}

// A listing is the files under a folder.
type listing struct {
	root    string
	files   map[string]string // paths, by their slash-separated names relative to root
	skipped []string
}

// walk follows links, as test runners' sandboxes need, except back to an ancestor.
func (l *listing) walk(folder string, ancestors []fs.FileInfo) error {
	entries, err := os.ReadDir(l.path(folder))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if isLitter(entry.Name()) {
			continue
		}
		name := path.Join(folder, entry.Name())
		file := l.path(name)
		expected := slices.Contains(extensions, strings.ToLower(path.Ext(name)))
		info, err := os.Stat(file)
		switch {
		case err != nil: // a dangling link, which is reported when it is opened
			l.files[name] = file
		case info.IsDir():
			if slices.ContainsFunc(ancestors, func(a fs.FileInfo) bool { return os.SameFile(a, info) }) {
				continue
			}
			if err := l.walk(name, append(ancestors, info)); err != nil {
				return err
			}
		case info.Mode().IsRegular() && (expected || hasKnownContent(file)):
			l.files[name] = file
		default:
			l.skipped = append(l.skipped, file)
		}
	}
	return nil
}

// path does not clean the root, where ".." after a link has a meaning of its own.
func (l *listing) path(name string) string {
	const separator = string(filepath.Separator)
	return strings.TrimSuffix(l.root, separator) + separator + filepath.FromSlash(name)
}

// isLitter reports whether a file manager or a tool left the entry there.
func isLitter(name string) bool {
	litter := []string{".DS_Store", "Thumbs.db", "desktop.ini", "__MACOSX", ".git", ".ipynb_checkpoints"}
	return strings.HasPrefix(name, "._") || slices.Contains(litter, name)
}

func hasKnownContent(file string) bool {
	f, err := os.Open(file)
	if err != nil {
		return true // so that the error is reported
	}
	defer func() { _ = f.Close() }()
	head := make([]byte, headBytes)
	n, _ := io.ReadFull(f, head)
	head = head[:n]
	isZip := strings.HasPrefix(string(head), "PK") // without .npz, most likely a document or an archive
	return imageops.Recognize(head) || tensorfile.Recognize(head) && !isZip
}
