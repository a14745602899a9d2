// Package half provides the two 16-bit floating-point types.
//
// Every conversion rounds once, to nearest even, and turns any NaN into the
// positive quiet NaN.
package half

import (
	"math"
	"strconv"

	"github.com/x448/float16"
)

// Float16 is an IEEE 754 binary16 number. It is a struct so that Float16(1)
// is a compile error and not a subnormal.
type Float16 struct{ Bits uint16 }

// BFloat16 is a float32 with its significand rounded to 8 bits.
type BFloat16 struct{ Bits uint16 }

const (
	float16NaN  = 0x7E00
	bfloat16NaN = 0x7FC0
)

// F16 returns the Float16 nearest to x.
func F16(x float32) Float16 {
	if x != x {
		return Float16{float16NaN}
	}
	return Float16{float16.Fromfloat32(x).Bits()}
}

// BF16 returns the BFloat16 nearest to x.
func BF16(x float32) BFloat16 {
	if x != x {
		return BFloat16{bfloat16NaN}
	}
	// The sum carries into the kept bits above the midpoint, or at it if they are odd.
	bits := math.Float32bits(x)
	return BFloat16{uint16((bits + 0x7FFF + bits>>16&1) >> 16)}
}

// F16From64 returns the Float16 nearest to x. F16(float32(x)) would round twice.
func F16From64(x float64) Float16 { return F16(roundToOdd(x)) }

// BF16From64 returns the BFloat16 nearest to x. BF16(float32(x)) would round twice.
func BF16From64(x float64) BFloat16 { return BF16(roundToOdd(x)) }

// roundToOdd truncates x to a float32 and sets the last bit if anything was
// lost, so that a later, coarser rounding never mistakes x for a tie.
func roundToOdd(x float64) float32 {
	nearest := float32(x)
	if float64(nearest) == x || x != x {
		return nearest
	}
	bits := math.Float32bits(nearest)
	if math.Abs(float64(nearest)) > math.Abs(x) {
		bits--
	}
	return math.Float32frombits(bits | 1)
}

// Float32 returns x exactly.
func (x Float16) Float32() float32 { return float16.Frombits(x.Bits).Float32() }

// Float32 returns x exactly.
func (x BFloat16) Float32() float32 { return math.Float32frombits(uint32(x.Bits) << 16) }

// String formats x as fmt formats the float32 of the same value.
func (x Float16) String() string { return format(x.Float32()) }

// String formats x as fmt formats the float32 of the same value.
func (x BFloat16) String() string { return format(x.Float32()) }

func format(x float32) string { return strconv.FormatFloat(float64(x), 'g', -1, 32) }
