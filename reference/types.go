// Package reference defines what each operation means, in plain Go over slices.
// Every device must give the same bits, and the Go device runs these very loops.
//
// An element-wise function fills dst, which comes first. Its inputs must be at
// least as long as dst, or it panics. dst may be the same slice as an input,
// but must not overlap one in any other way.
//
// Floats follow IEEE 754: nearest even, subnormals kept, nothing contracted.
// Any NaN that is computed, rather than copied, is the positive quiet NaN.
package reference

import (
	"unsafe"

	"github.com/vkops/vkops/half"
)

// Signed is any signed integer type.
type Signed interface {
	int8 | int16 | int32 | int64 | int
}

// Unsigned is any unsigned integer type.
type Unsigned interface {
	uint8 | uint16 | uint32 | uint64 | uint
}

// Integer is any integer type.
type Integer interface{ Signed | Unsigned }

// Float is any floating-point type.
type Float interface {
	half.Float16 | half.BFloat16 | float32 | float64
}

// Number is any numeric type.
type Number interface{ Integer | Float }

// Elem is any element type.
type Elem interface{ Number | bool }

type (
	nativeFloat interface{ float32 | float64 }
	// native is any type that Go's operators accept.
	native interface{ Integer | nativeFloat }
	// register holds any integer of one signedness. Loops compare in it because
	// amd64 has no conditional move for bytes, and a branch on random data is slow.
	register interface{ int64 | uint64 }
)

// arithmetic is the operations that all numbers share. Go's operators do not
// apply to the 16-bit floats, so there is one implementation per family of types.
type arithmetic[T Elem] interface {
	equality[T]
	Add(dst, a, b []T)
	Sub(dst, a, b []T)
	Mul(dst, a, b []T)
	AbsDiff(dst, a, b []T)
	Abs(dst, x []T)
	Minimum(dst, a, b []T)
	Maximum(dst, a, b []T)
	Less(dst []bool, a, b []T)
	LessEqual(dst []bool, a, b []T)
	IsFinite(dst []bool, x []T)
	Distance(a, b []T, k NormKind) float64
}

type equality[T Elem] interface {
	Equal(dst []bool, a, b []T)
	NotEqual(dst []bool, a, b []T)
}

type floatArithmetic[T Elem] interface {
	Div(dst, a, b []T)
	Sqrt(dst, x []T)
}

// family returns the implementation of T's operations.
func family[T Elem]() any {
	var zero T
	switch any(zero).(type) {
	case int8:
		return integers[int8, int64]{}
	case int16:
		return integers[int16, int64]{}
	case int32:
		return integers[int32, int64]{}
	case int64:
		return integers[int64, int64]{}
	case int:
		return integers[int, int64]{}
	case uint8:
		return integers[uint8, uint64]{}
	case uint16:
		return integers[uint16, uint64]{}
	case uint32:
		return integers[uint32, uint64]{}
	case uint64:
		return integers[uint64, uint64]{}
	case uint:
		return integers[uint, uint64]{}
	case half.Float16:
		return halves[half.Float16]{}
	case half.BFloat16:
		return halves[half.BFloat16]{}
	case float32:
		return floats[float32]{}
	case float64:
		return floats[float64]{}
	}
	return comparables[bool]{}
}

func arithmeticOf[T Number]() arithmetic[T] { return family[T]().(arithmetic[T]) }

func signed[T Integer]() bool { return ^T(0) < 0 }

func width[T any]() int {
	var zero T
	return 8 * int(unsafe.Sizeof(zero))
}

// limits returns the least and greatest T.
func limits[T Integer]() (lo, hi T) {
	if signed[T]() {
		lo = 1 << (width[T]() - 1)
	}
	return lo, ^lo
}

// reinterpret views the memory of s as elements of R, which must be as wide as T.
func reinterpret[R, T any](s []T) []R {
	if width[R]() != width[T]() {
		panic("reference: element types differ in width")
	}
	return unsafe.Slice((*R)(unsafe.Pointer(unsafe.SliceData(s))), len(s))
}

// bit returns 1 for true and 0 for false, and compiles to no branch.
func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}
