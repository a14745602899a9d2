package tensorfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

const (
	npyMagic     = "\x93NUMPY"
	maxNPYHeader = 1 << 16
	maxAxes      = 64 // as in NumPy 2
)

func listNPY(file *io.SectionReader) ([]*Array, error) {
	a, offset, err := readNPYHeader(file, file.Size())
	if err != nil {
		return nil, err
	}
	a.section = io.NewSectionReader(file, offset, file.Size()-offset)
	return []*Array{a}, nil
}

// readNPYHeader describes the array in a .npy file of the given size, and
// returns the offset of its elements.
func readNPYHeader(r io.Reader, size int64) (*Array, int64, error) {
	start := make([]byte, len(npyMagic)+2)
	if err := readExactly(r, start); err != nil {
		return nil, 0, err
	}
	if !strings.HasPrefix(string(start), npyMagic) {
		return nil, 0, errors.New("not a .npy array")
	}
	major, minor := start[len(npyMagic)], start[len(npyMagic)+1]
	if major < 1 || major > 3 || minor != 0 {
		return nil, 0, fmt.Errorf("unknown .npy format version %d.%d", major, minor)
	}
	var field [4]byte
	fieldBytes := 4
	if major == 1 {
		fieldBytes = 2
	}
	if err := readExactly(r, field[:fieldBytes]); err != nil {
		return nil, 0, err
	}
	length := int64(binary.LittleEndian.Uint32(field[:]))
	offset := int64(len(start)+fieldBytes) + length
	if offset > size {
		return nil, 0, truncated("the header needs %d bytes and the file has %d", offset, size)
	}
	if length > maxNPYHeader {
		return nil, 0, fmt.Errorf("the header has %d bytes, more than the limit of %d", length, maxNPYHeader)
	}
	header := make([]byte, length)
	if err := readExactly(r, header); err != nil {
		return nil, 0, err
	}
	a, err := parseNPYHeader(string(header))
	if err != nil {
		return nil, 0, err
	}
	if a.Err == nil {
		err = a.checkSize(size - offset)
	}
	return a, offset, err
}

var (
	// A key and its value: a string, a truth value, a tuple, or the list that describes a record.
	npyEntry = regexp.MustCompile(`^\s*u?['"](\w+)['"]\s*:\s*(u?'[^']*'|"[^"]*"|True|False|\([^()]*\)|\[(?s:.*)\])\s*(?:,\s*|$)`)
	npyDescr = regexp.MustCompile(`^([<>|=]?)(\w+)(?:\[(\w+)\])?$`)
)

// parseNPYHeader parses the Python dictionary that describes an array.
func parseNPYHeader(header string) (*Array, error) {
	malformed := fmt.Errorf("malformed .npy header %.100q", strings.TrimSpace(header))
	rest, opened := strings.CutPrefix(strings.TrimSpace(header), "{")
	rest, closed := strings.CutSuffix(rest, "}")
	if !opened || !closed {
		return nil, malformed
	}
	values := map[string]string{}
	for range 3 {
		m := npyEntry.FindStringSubmatch(rest)
		if m == nil {
			return nil, malformed
		}
		values[m[1]], rest = m[2], rest[len(m[0]):]
	}
	order := values["fortran_order"]
	shape, ok := parseShape(values["shape"])
	if !ok || rest != "" || values["descr"] == "" || (order != "True" && order != "False") {
		return nil, malformed
	}
	a := &Array{Shape: shape, fortran: order == "True"}
	a.Err = a.setNPYType(values["descr"])
	return a, nil
}

func parseShape(tuple string) ([]int, bool) {
	inside, ok := strings.CutPrefix(tuple, "(")
	if !ok {
		return nil, false
	}
	shape := []int{}
	for rest := strings.TrimSuffix(inside, ")"); strings.TrimSpace(rest) != ""; {
		var field string
		field, rest, _ = strings.Cut(rest, ",")
		extent, err := strconv.Atoi(strings.TrimSuffix(strings.TrimSpace(field), "L")) // Python 2 wrote 3L
		if err != nil || extent < 0 || len(shape) == maxAxes {
			return nil, false
		}
		shape = append(shape, extent)
	}
	return shape, true
}

// unsupportedKinds explains the NumPy kinds that have no counterpart here.
var unsupportedKinds = map[byte]string{
	'c': "complex", 'f': "extended precision", 'O': "pickled objects",
	'S': "bytes", 'U': "text", 'V': "raw bytes",
}

func (a *Array) setNPYType(descr string) error {
	if strings.HasPrefix(descr, "[") {
		return fmt.Errorf("%w: structured records", ErrType)
	}
	descr = strings.Trim(strings.TrimPrefix(descr, "u"), `'"`)
	m := npyDescr.FindStringSubmatch(descr)
	if m == nil {
		return fmt.Errorf("%w %.40q", ErrType, descr)
	}
	order, code, unit := m[1], m[2], m[3]
	t, known := typeOf(code, func(info typeInfo) string { return info.npy })
	if kind := unsupportedKinds[code[0]]; !known && kind != "" {
		return fmt.Errorf("%w %.40q (%s)", ErrType, descr, kind)
	}
	if _, timeUnit := parseUnit(unit); !known || unit != "" && (!t.isTime() || !timeUnit) {
		return fmt.Errorf("%w %.40q", ErrType, descr)
	}
	a.Type, a.Unit, a.bigEndian = t, unit, order == ">"
	return nil
}
