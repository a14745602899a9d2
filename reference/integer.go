package reference

import (
	"math"
	"math/bits"
)

// integers implements arithmetic for T, whose values all fit W.
type integers[T Integer, W register] struct{ natives[T] }

func (integers[T, W]) Add(dst, a, b []T) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = a[i] + b[i]
	}
}

func (integers[T, W]) Sub(dst, a, b []T) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = a[i] - b[i]
	}
}

func (integers[T, W]) Mul(dst, a, b []T) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = a[i] * b[i]
	}
}

func (integers[T, W]) AbsDiff(dst, a, b []T) {
	a, b = a[:len(dst)], b[:len(dst)]
	_, hi := limits[T]()
	for i := range dst {
		x, y := W(a[i]), W(b[i])
		gap := uint64(max(x, y) - min(x, y))
		if signed[T]() {
			gap = min(gap, uint64(hi))
		}
		dst[i] = T(gap)
	}
}

func (integers[T, W]) Abs(dst, x []T) {
	x = x[:len(dst)]
	_, hi := limits[T]()
	for i := range dst {
		v := W(x[i])
		dst[i] = T(min(uint64(max(v, 0)-min(v, 0)), uint64(hi)))
	}
}

func (integers[T, W]) Minimum(dst, a, b []T) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = T(min(W(a[i]), W(b[i])))
	}
}

func (integers[T, W]) Maximum(dst, a, b []T) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = T(max(W(a[i]), W(b[i])))
	}
}

// AddSat clamps a to the values that b can be added to, so no sum overflows.
func (integers[T, W]) AddSat(dst, a, b []T) {
	a, b = a[:len(dst)], b[:len(dst)]
	lo, hi := limits[T]()
	for i := range dst {
		x, y := W(a[i]), W(b[i])
		dst[i] = T(min(max(x, W(lo)-min(y, 0)), W(hi)-max(y, 0)) + y)
	}
}

// SubSat clamps a to the values that b can be taken from.
func (integers[T, W]) SubSat(dst, a, b []T) {
	a, b = a[:len(dst)], b[:len(dst)]
	lo, hi := limits[T]()
	for i := range dst {
		x, y := W(a[i]), W(b[i])
		dst[i] = T(min(max(x, W(lo)+max(y, 0)), W(hi)+min(y, 0)) - y)
	}
}

func (integers[T, W]) MadSat(dst, a, b, c []T) {
	a, b, c = a[:len(dst)], b[:len(dst)], c[:len(dst)]
	lo, hi := limits[T]()
	for i := range dst {
		switch {
		case width[T]() < 64: // the exact result fits W
			dst[i] = T(min(max(W(a[i])*W(b[i])+W(c[i]), W(lo)), W(hi)))
		case signed[T]():
			dst[i] = T(madSatInt64(int64(a[i]), int64(b[i]), int64(c[i])))
		default:
			dst[i] = T(madSatUint64(uint64(a[i]), uint64(b[i]), uint64(c[i])))
		}
	}
}

func madSatUint64(a, b, c uint64) uint64 {
	high, low := bits.Mul64(a, b)
	low, carry := bits.Add64(low, c, 0)
	if high+carry != 0 {
		return math.MaxUint64
	}
	return low
}

func madSatInt64(a, b, c int64) int64 {
	product, low := bits.Mul64(uint64(a), uint64(b))
	low, carry := bits.Add64(low, uint64(c), 0)
	// Read as unsigned, a negative number is 2⁶⁴ too large; take that back out.
	high := int64(product+carry) - a>>63&b - b>>63&a + c>>63
	switch {
	case high == int64(low)>>63:
		return int64(low)
	case high < 0:
		return math.MinInt64
	}
	return math.MaxInt64
}

type saturating[T Integer] interface {
	AddSat(dst, a, b []T)
	SubSat(dst, a, b []T)
	MadSat(dst, a, b, c []T)
}

// AddSat sets dst to a + b, saturated.
func AddSat[T Integer](dst, a, b []T) { family[T]().(saturating[T]).AddSat(dst, a, b) }

// SubSat sets dst to a − b, saturated.
func SubSat[T Integer](dst, a, b []T) { family[T]().(saturating[T]).SubSat(dst, a, b) }

// MadSat sets dst to a × b + c, computed exactly and saturated once.
func MadSat[T Integer](dst, a, b, c []T) { family[T]().(saturating[T]).MadSat(dst, a, b, c) }

// BitAnd sets dst to a & b.
func BitAnd[T Integer](dst, a, b []T) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = a[i] & b[i]
	}
}

// BitOr sets dst to a | b.
func BitOr[T Integer](dst, a, b []T) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = a[i] | b[i]
	}
}

// BitXor sets dst to a ^ b.
func BitXor[T Integer](dst, a, b []T) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = a[i] ^ b[i]
	}
}

// BitNot sets dst to ^x.
func BitNot[T Integer](dst, x []T) {
	x = x[:len(dst)]
	for i := range dst {
		dst[i] = ^x[i]
	}
}

// Lsh sets dst to a << b, with b read as unsigned. A shift of the width or more gives 0.
func Lsh[T Integer](dst, a, b []T) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = a[i] << uint64(b[i])
	}
}

// Rsh sets dst to a >> b, with b read as unsigned. A signed a keeps its sign.
func Rsh[T Integer](dst, a, b []T) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = a[i] >> uint64(b[i])
	}
}

// OnesCount sets dst to the number of set bits in x.
func OnesCount[T Integer](dst, x []T) {
	x = x[:len(dst)]
	for i := range dst {
		dst[i] = T(bits.OnesCount64(uint64(x[i]) << (64 - width[T]())))
	}
}
