package reference

import (
	"math"
	"math/bits"
)

// U128 is an unsigned 128-bit integer, low word first.
type U128 [2]uint64

// U192 is an unsigned 192-bit integer, low word first.
type U192 [3]uint64

func (x U192) add(y U192) U192 {
	low, carry := bits.Add64(x[0], y[0], 0)
	middle, carry := bits.Add64(x[1], y[1], carry)
	return U192{low, middle, x[2] + y[2] + carry}
}

// float64 rounds x once, to nearest even.
func (x U192) float64() float64 {
	exponent := 0
	var lost uint64
	for x[1] != 0 || x[2] != 0 {
		shift := 64
		if x[2] == 0 {
			shift = bits.Len64(x[1])
		}
		lost |= x[0] << (64 - shift)
		x = U192{x[0]>>shift | x[1]<<(64-shift), x[1]>>shift | x[2]<<(64-shift), 0}
		exponent += shift
	}
	// The 64 leading bits remain, so the last is far enough down to stand for all that were lost.
	return math.Ldexp(float64(x[0]|uint64(bit(lost != 0))), exponent)
}

// Add128 sets dst to a + b, wrapping.
func Add128(dst, a, b []U128) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		low, carry := bits.Add64(a[i][0], b[i][0], 0)
		dst[i][0], dst[i][1] = low, a[i][1]+b[i][1]+carry
	}
}

// Add192 sets dst to a + b, wrapping.
func Add192(dst, a, b []U192) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = a[i].add(b[i])
	}
}

// Maximum128 sets dst to max(a, b).
func Maximum128(dst, a, b []U128) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		_, borrow := bits.Sub64(a[i][0], b[i][0], 0)
		_, borrow = bits.Sub64(a[i][1], b[i][1], borrow)
		choices := [2]U128{a[i], b[i]}
		dst[i] = choices[borrow&1]
	}
}

// Round128 sets dst to the float64 nearest to x.
func Round128(dst []float64, x []U128) {
	x = x[:len(dst)]
	for i := range dst {
		dst[i] = U192{x[i][0], x[i][1]}.float64()
	}
}

// Round192 sets dst to the float64 nearest to x.
func Round192(dst []float64, x []U192) {
	x = x[:len(dst)]
	for i := range dst {
		dst[i] = x[i].float64()
	}
}

// Extend128 sets dst to x.
func Extend128[T Unsigned](dst []U128, x []T) {
	x = x[:len(dst)]
	for i := range dst {
		dst[i][0], dst[i][1] = uint64(x[i]), 0
	}
}

// Extend192 sets dst to x.
func Extend192[T Unsigned](dst []U192, x []T) {
	x = x[:len(dst)]
	for i := range dst {
		dst[i] = U192{uint64(x[i])}
	}
}

// Extend128To192 sets dst to x.
func Extend128To192(dst []U192, x []U128) {
	x = x[:len(dst)]
	for i := range dst {
		dst[i] = U192{x[i][0], x[i][1]}
	}
}

// Low64 sets dst to the low word of x.
func Low64(dst []uint64, x []U128) {
	x = x[:len(dst)]
	for i := range dst {
		dst[i] = x[i][0]
	}
}

// Square128 sets dst to x², exactly.
func Square128(dst []U128, x []uint64) {
	x = x[:len(dst)]
	for i := range dst {
		dst[i][1], dst[i][0] = bits.Mul64(x[i], x[i])
	}
}

// Join128 sets dst to high<<64 | low.
func Join128(dst []U128, high, low []uint64) {
	high, low = high[:len(dst)], low[:len(dst)]
	for i := range dst {
		dst[i][0], dst[i][1] = low[i], high[i]
	}
}
