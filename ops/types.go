package ops

import (
	"reflect"
	"strconv"

	"github.com/vkops/vkops/half"
	"github.com/vkops/vkops/internal/op"
)

// Float16 is an IEEE 754 binary16 number. It is a struct so that Float16(1)
// is a compile error and not a subnormal.
type Float16 = half.Float16

// BFloat16 is a float32 with its significand rounded to 8 bits.
type BFloat16 = half.BFloat16

// F16 returns the Float16 nearest to x.
func F16(x float32) Float16 { return half.F16(x) }

// BF16 returns the BFloat16 nearest to x.
func BF16(x float32) BFloat16 { return half.BF16(x) }

// Integer is any integer element type. int and uint have the host's width.
type Integer interface {
	~int8 | ~int16 | ~int32 | ~int64 | ~int | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uint
}

// Float is any floating-point element type.
type Float interface {
	Float16 | BFloat16 | ~float32 | ~float64
}

// Number is any numeric element type.
type Number interface{ Integer | Float }

// Elem is any element type. A bool takes one byte, as in a []bool.
type Elem interface{ Number | ~bool }

// Positions and counts are 64 bits wide, so this does not compile where int is not.
const _ = uint(strconv.IntSize - 64)

var kindTypes = [...]op.Type{
	reflect.Bool: op.Bool,
	reflect.Int8: op.I8, reflect.Int16: op.I16, reflect.Int32: op.I32, reflect.Int64: op.I64, reflect.Int: op.I64,
	reflect.Uint8: op.U8, reflect.Uint16: op.U16, reflect.Uint32: op.U32, reflect.Uint64: op.U64, reflect.Uint: op.U64,
	reflect.Float32: op.F32, reflect.Float64: op.F64,
}

// typeOf returns the type of the element type T.
func typeOf[T any]() op.Type {
	switch any((*T)(nil)).(type) {
	case *Float16:
		return op.F16
	case *BFloat16:
		return op.BF16
	}
	return kindTypes[reflect.TypeFor[T]().Kind()]
}
