// Package op is the vocabulary of formulas: the element types, and the one
// table that ties each element-wise operation to its GLSL and Go forms.
package op

// A Type is an element type.
type Type uint8

// The element types. U128 and U192 exist only inside exact reductions.
const (
	Bool Type = iota
	U8
	I8
	U16
	I16
	U32
	I32
	U64
	I64
	F16
	BF16
	F32
	F64
	U128
	U192
	typeCount
)

var typeTable = [typeCount]struct {
	suffix, name string
	size         int
}{
	Bool: {"b8", "bool", 1},
	U8:   {"u8", "uint8", 1},
	I8:   {"i8", "int8", 1},
	U16:  {"u16", "uint16", 2},
	I16:  {"i16", "int16", 2},
	U32:  {"u32", "uint32", 4},
	I32:  {"i32", "int32", 4},
	U64:  {"u64", "uint64", 8},
	I64:  {"i64", "int64", 8},
	F16:  {"f16", "Float16", 2},
	BF16: {"bf16", "BFloat16", 2},
	F32:  {"f32", "float32", 4},
	F64:  {"f64", "float64", 8},
	U128: {"u128", "uint128", 16},
	U192: {"u192", "uint192", 24},
}

// String returns the name that Go programmers know t by.
func (t Type) String() string { return typeTable[t].name }

// Suffix returns the name of t within GLSL function names.
func (t Type) Suffix() string { return typeTable[t].suffix }

// Size returns the bytes that one element takes in memory.
func (t Type) Size() int { return typeTable[t].size }

// Bits returns the bits that one element takes in memory.
func (t Type) Bits() int { return 8 * t.Size() }

// Words returns the 32-bit words that one element takes in a kernel's lane.
func (t Type) Words() int { return (t.Size() + 3) / 4 }

// Signed reports whether t is a signed integer type.
func (t Type) Signed() bool { return t == I8 || t == I16 || t == I32 || t == I64 }

// Float reports whether t is a floating-point type.
func (t Type) Float() bool { return t >= F16 && t <= F64 }

// Integer reports whether t is an integer type of at most 64 bits.
func (t Type) Integer() bool { return t >= U8 && t <= I64 }

// Unsigned returns the unsigned integer type as wide as t.
func (t Type) Unsigned() Type {
	switch t.Size() {
	case 1:
		return U8
	case 2:
		return U16
	case 4:
		return U32
	case 8:
		return U64
	}
	return t
}
