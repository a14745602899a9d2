package tensorfile

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
)

const maxSafetensorsHeader = 100_000_000 // the format's own limit

// listSafetensors decodes the JSON header entry by entry, so that one tensor of
// an unsupported type, such as FP8, leaves the others readable.
func listSafetensors(file *io.SectionReader) ([]*Array, error) {
	var length uint64
	if err := binary.Read(file, binary.LittleEndian, &length); err != nil {
		return nil, err
	}
	if length > maxSafetensorsHeader {
		return nil, fmt.Errorf("the header has %d bytes, more than the limit of %d", length, maxSafetensorsHeader)
	}
	start := 8 + int64(length)
	if start > file.Size() {
		return nil, truncated("the header needs %d bytes and the file has %d", start, file.Size())
	}
	data := io.NewSectionReader(file, start, file.Size()-start)
	arrays, err := decodeSafetensors(json.NewDecoder(io.LimitReader(file, int64(length))), data)
	if err != nil {
		return nil, fmt.Errorf("safetensors header: %w", err)
	}
	return arrays, nil
}

func decodeSafetensors(header *json.Decoder, data *io.SectionReader) ([]*Array, error) {
	if _, err := header.Token(); err != nil { // the opening brace
		return nil, err
	}
	var arrays []*Array
	for header.More() {
		key, err := header.Token()
		if err != nil {
			return nil, err
		}
		name, _ := key.(string)
		if name == "__metadata__" {
			if err := header.Decode(new(json.RawMessage)); err != nil {
				return nil, err
			}
			continue
		}
		var entry safetensorsEntry
		if err := header.Decode(&entry); err != nil {
			return nil, fmt.Errorf("tensor %q: %w", name, err)
		}
		a, err := entry.describe(name, data)
		if err != nil {
			return nil, fmt.Errorf("tensor %q: %w", name, err)
		}
		arrays = append(arrays, a)
	}
	if _, err := header.Token(); err != nil { // the closing brace
		return nil, err
	}
	return arrays, checkCoverage(arrays, data.Size())
}

// checkCoverage applies the format's rule that each byte belongs to exactly one tensor.
func checkCoverage(arrays []*Array, size int64) error {
	begin := func(a *Array) int64 {
		_, offset, _ := a.section.Outer()
		return offset
	}
	slices.SortStableFunc(arrays, func(a, b *Array) int { return cmp.Compare(begin(a), begin(b)) })
	var end, covered int64
	for _, a := range arrays {
		if a.section.Size() == 0 {
			continue
		}
		if begin(a) < end {
			return fmt.Errorf("tensor %q overlaps another", a.Name)
		}
		end = begin(a) + a.section.Size()
		covered += a.section.Size()
	}
	if covered < size {
		return fmt.Errorf("%d bytes belong to no tensor", size-covered)
	}
	return nil
}

type safetensorsEntry struct {
	Type    string  `json:"dtype"`
	Shape   []int   `json:"shape"`
	Offsets []int64 `json:"data_offsets"`
}

func (e safetensorsEntry) describe(name string, data *io.SectionReader) (*Array, error) {
	if e.Shape == nil || len(e.Shape) > maxAxes || len(e.Offsets) != 2 || e.Offsets[0] < 0 || e.Offsets[1] < e.Offsets[0] {
		return nil, errors.New("invalid shape or data_offsets")
	}
	begin, end := e.Offsets[0], e.Offsets[1]
	if end > data.Size() {
		return nil, truncated("it ends at byte %d of %d", end, data.Size())
	}
	a := &Array{Name: name, Shape: e.Shape, section: io.NewSectionReader(data, begin, end-begin)}
	t, ok := typeOf(e.Type, func(info typeInfo) string { return info.safetensors })
	if !ok {
		a.Err = fmt.Errorf("tensor %q: %w %.40q", name, ErrType, e.Type)
		return a, nil
	}
	a.Type = t
	return a, a.checkSize(end - begin)
}
