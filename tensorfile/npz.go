package tensorfile

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

const deflateRatio = 1032 // the most that deflate can compress by

func listNPZ(file *io.SectionReader) ([]*Array, error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // names are never used as paths
		return nil, fmt.Errorf("truncated or damaged .npz archive: %w", err)
	}
	members := slices.DeleteFunc(archive.File, func(m *zip.File) bool {
		return strings.HasSuffix(m.Name, "/") || strings.HasPrefix(m.Name, "__MACOSX/")
	})
	isArray := func(m *zip.File) bool { return strings.HasSuffix(m.Name, ".npy") }
	if len(members) > 0 && !slices.ContainsFunc(members, isArray) {
		return nil, fmt.Errorf("%w: the zip archive holds no .npy arrays", ErrFormat)
	}
	var arrays []*Array
	unclaimed := uint64(file.Size())
	for _, member := range members {
		// Members that overlap would let a small archive take unbounded time.
		if member.CompressedSize64 > unclaimed {
			return nil, truncated("the members claim more bytes than the archive has")
		}
		unclaimed -= member.CompressedSize64
		a, err := describeMember(member)
		if err != nil {
			a = &Array{Err: err}
		}
		a.Name = strings.TrimSuffix(member.Name, ".npy")
		if a.Err != nil {
			a.Err = fmt.Errorf("tensor %q: %w", a.Name, a.Err)
		}
		arrays = append(arrays, a)
	}
	return arrays, nil
}

func describeMember(member *zip.File) (*Array, error) {
	r, err := member.Open()
	if err != nil {
		return nil, err
	}
	defer func() { _ = r.Close() }()
	most := member.CompressedSize64
	if member.Method != zip.Store {
		most *= deflateRatio
	}
	if member.UncompressedSize64 > most {
		return nil, truncated("%d stored bytes cannot hold %d", member.CompressedSize64, member.UncompressedSize64)
	}
	a, offset, err := readNPYHeader(r, int64(member.UncompressedSize64))
	if err != nil {
		return nil, err
	}
	a.stream = func() (io.ReadCloser, error) {
		r, err := member.Open()
		if err != nil {
			return nil, err
		}
		if _, err := io.CopyN(io.Discard, r, offset); err != nil {
			return nil, errors.Join(err, r.Close())
		}
		return r, nil
	}
	return a, nil
}
