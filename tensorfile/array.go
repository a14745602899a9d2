package tensorfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"math/bits"
	"reflect"
	"slices"
	"unsafe"

	"github.com/vkops/vkops/ops"
)

// A Type is an element type, by its NumPy name.
type Type string

// The supported element types.
const (
	Bool      Type = "bool"
	Int8      Type = "int8"
	Int16     Type = "int16"
	Int32     Type = "int32"
	Int64     Type = "int64"
	Uint8     Type = "uint8"
	Uint16    Type = "uint16"
	Uint32    Type = "uint32"
	Uint64    Type = "uint64"
	Float16   Type = "float16"
	BFloat16  Type = "bfloat16"
	Float32   Type = "float32"
	Float64   Type = "float64"
	Datetime  Type = "datetime64"  // loads as int64
	Timedelta Type = "timedelta64" // loads as int64
)

// NaT is the "not a time" value of [Datetime] and [Timedelta] arrays.
const NaT = math.MinInt64

type typeInfo struct {
	npy, safetensors string // the codes in each format
	elem             reflect.Type
	view             func(block) operand
}

var types = map[Type]typeInfo{
	Bool:      {"b1", "BOOL", reflect.TypeFor[bool](), view[uint8, int64]},
	Int8:      {"i1", "I8", reflect.TypeFor[int8](), view[int8, int64]},
	Int16:     {"i2", "I16", reflect.TypeFor[int16](), view[int16, int64]},
	Int32:     {"i4", "I32", reflect.TypeFor[int32](), view[int32, int64]},
	Int64:     {"i8", "I64", reflect.TypeFor[int64](), view[int64, int64]},
	Uint8:     {"u1", "U8", reflect.TypeFor[uint8](), view[uint8, int64]},
	Uint16:    {"u2", "U16", reflect.TypeFor[uint16](), view[uint16, int64]},
	Uint32:    {"u4", "U32", reflect.TypeFor[uint32](), view[uint32, int64]},
	Uint64:    {"u8", "U64", reflect.TypeFor[uint64](), view[uint64, uint64]},
	Float16:   {"f2", "F16", reflect.TypeFor[ops.Float16](), view[ops.Float16, float32]},
	BFloat16:  {"", "BF16", reflect.TypeFor[ops.BFloat16](), view[ops.BFloat16, float32]},
	Float32:   {"f4", "F32", reflect.TypeFor[float32](), view[float32, float32]},
	Float64:   {"f8", "F64", reflect.TypeFor[float64](), view[float64, float64]},
	Datetime:  {"M8", "", reflect.TypeFor[int64](), view[int64, int64]},
	Timedelta: {"m8", "", reflect.TypeFor[int64](), view[int64, int64]},
}

// typeOf returns the type for which a format's column of the table holds code.
func typeOf(code string, column func(typeInfo) string) (Type, bool) {
	for t, info := range types {
		if code != "" && column(info) == code {
			return t, true
		}
	}
	return "", false
}

func (t Type) size() int { return int(types[t].elem.Size()) }

// An Array describes one tensor of a [File]. Its fields are read-only.
type Array struct {
	Name  string
	Type  Type
	Unit  string // of a Datetime or Timedelta, such as "ns" or "15m"
	Shape []int
	// Err says why this array cannot be read, such as [ErrType].
	// The file's other arrays are not affected.
	Err error

	fortran   bool // the first axis varies fastest
	bigEndian bool
	// One of these gives the elements.
	section *io.SectionReader
	stream  func() (io.ReadCloser, error)
}

// Len returns the number of elements.
func (a *Array) Len() int { return product(a.Shape) }

// TypeName returns the type with its unit, such as "datetime64[ns]".
func (a *Array) TypeName() string {
	if a.Unit == "" {
		return string(a.Type)
	}
	return fmt.Sprintf("%s[%s]", a.Type, a.Unit)
}

// checkSize checks the shape against the number of bytes that the file has for it.
func (a *Array) checkSize(stored int64) error {
	need := uint64(a.Type.size())
	for _, extent := range a.Shape {
		high, low := bits.Mul64(need, uint64(max(extent, 1)))
		if extent < 0 || high != 0 || low > math.MaxInt {
			return fmt.Errorf("the shape %v is impossible", a.Shape)
		}
		need = low
	}
	if slices.Contains(a.Shape, 0) {
		need = 0
	}
	switch extra := stored - int64(need); {
	case extra < 0:
		return truncated("%s %v needs %d bytes and has %d", a.Type, a.Shape, need, stored)
	case extra > 0: // perhaps more arrays, which must not be ignored
		return fmt.Errorf("%d unexpected bytes follow the %s %v array", extra, a.Type, a.Shape)
	}
	return nil
}

func (a *Array) open() (io.ReadCloser, error) {
	if a.section == nil {
		return a.stream()
	}
	return io.NopCloser(io.NewSectionReader(a.section, 0, a.section.Size())), nil
}

// normalize turns stored elements into the host's.
func (a *Array) normalize(data []byte) {
	hostBigEndian := binary.NativeEndian.Uint16([]byte{0, 1}) == 1
	if a.Type == Bool { // NumPy takes any other byte than 0 as true
		for i, b := range data {
			data[i] = min(b, 1)
		}
	}
	if a.bigEndian == hostBigEndian {
		return
	}
	switch a.Type.size() {
	case 2:
		mapInPlace(elements[uint16](data), bits.ReverseBytes16)
	case 4:
		mapInPlace(elements[uint32](data), bits.ReverseBytes32)
	case 8:
		mapInPlace(elements[uint64](data), bits.ReverseBytes64)
	}
}

// Load reads all of a into Go memory. T must be a's type; [ops.Cast] converts.
func Load[T ops.Elem](a *Array) (ops.Tensor[T], error) {
	if a == nil {
		return ops.Tensor[T]{}, errors.New("no such tensor")
	}
	if a.Err != nil {
		return ops.Tensor[T]{}, a.Err
	}
	if asked := reflect.TypeFor[T](); asked != types[a.Type].elem {
		return ops.Tensor[T]{}, fmt.Errorf("the array holds %s, not %v", a.TypeName(), asked)
	}
	r, err := a.open()
	if err != nil {
		return ops.Tensor[T]{}, err
	}
	defer func() { _ = r.Close() }()
	data := alignedBytes(a.Len() * a.Type.size())
	if err := readExactly(r, data); err != nil {
		return ops.Tensor[T]{}, err
	}
	if err := readEnd(r); err != nil {
		return ops.Tensor[T]{}, err
	}
	a.normalize(data)
	t := tensorOf[T](block{data, a.Shape, a.fortran})
	return t, t.Err()
}

// ReadFile loads the only array of the named file.
func ReadFile[T ops.Elem](name string) (ops.Tensor[T], error) {
	f, err := Open(name)
	if err != nil {
		return ops.Tensor[T]{}, err
	}
	defer func() { _ = f.Close() }()
	if len(f.Arrays) != 1 {
		return ops.Tensor[T]{}, fmt.Errorf("%s holds %d tensors, not one", name, len(f.Arrays))
	}
	t, err := Load[T](f.Arrays[0])
	if err != nil {
		return t, fmt.Errorf("%s: %w", name, err)
	}
	return t, nil
}

func readExactly(r io.Reader, data []byte) error {
	_, err := io.ReadFull(r, data)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return truncated("the data ends early")
	}
	return err
}

// readEnd reads past the last element, which makes a zip member verify its checksum.
func readEnd(r io.Reader) error {
	_, err := io.Copy(io.Discard, r)
	return err
}

// A block is elements in memory.
type block struct {
	data    []byte
	shape   []int
	fortran bool
}

func tensorOf[T ops.Elem](b block) ops.Tensor[T] {
	flat := ops.Of(elements[T](b.data))
	if !b.fortran || len(b.shape) < 2 {
		return flat.Reshape(b.shape...)
	}
	reversed := slices.Clone(b.shape)
	slices.Reverse(reversed)
	return flat.Reshape(reversed...).Transpose()
}

// alignedBytes returns n bytes that can be viewed as any element type.
func alignedBytes(n int) []byte {
	words := make([]uint64, n/8+1)
	return unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), n)
}

// elements views aligned bytes as elements.
func elements[T ops.Elem](data []byte) []T {
	if len(data) == 0 {
		return []T{}
	}
	first := (*T)(unsafe.Pointer(&data[0]))
	return unsafe.Slice(first, len(data)/int(unsafe.Sizeof(*first)))
}

func mapInPlace[T any](s []T, f func(T) T) {
	for i, v := range s {
		s[i] = f(v)
	}
}

func product(shape []int) int {
	n := 1
	for _, extent := range shape {
		n *= extent
	}
	return n
}
