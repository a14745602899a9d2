package reference

import (
	"math"
	"math/bits"

	"github.com/vkops/vkops/half"
)

// Cast converts x to R, rounding once to nearest even. An integer R saturates
// and takes NaN as 0. True is 1, and anything but zero is true.
// If R is T, Cast copies.
func Cast[R, T Elem](dst []R, x []T) {
	if same, ok := any(x).([]R); ok {
		copy(dst, same[:len(dst)])
		return
	}
	switch x := any(x).(type) {
	case []bool:
		castNative(dst, bytesOf(x))
	case []int8:
		castNative(dst, x)
	case []int16:
		castNative(dst, x)
	case []int32:
		castNative(dst, x)
	case []int64:
		castNative(dst, x)
	case []int:
		castNative(dst, x)
	case []uint8:
		castNative(dst, x)
	case []uint16:
		castNative(dst, x)
	case []uint32:
		castNative(dst, x)
	case []uint64:
		castNative(dst, x)
	case []uint:
		castNative(dst, x)
	case []half.Float16:
		castHalf(dst, x)
	case []half.BFloat16:
		castHalf(dst, x)
	case []float32:
		castNative(dst, x)
	case []float64:
		castNative(dst, x)
	}
}

func castHalf[R Elem, T halfFloat](dst []R, x []T) {
	var exact [block]float32
	for start := 0; start < len(dst); start += block {
		size := min(block, len(dst)-start)
		widen(exact[:size], x[start:])
		castNative(dst[start:start+size], exact[:size])
	}
}

func castNative[R Elem, T native](dst []R, x []T) {
	x = x[:len(dst)]
	switch dst := any(dst).(type) {
	case []bool:
		for i := range dst {
			dst[i] = x[i] != 0
		}
	case []int8:
		toInteger(dst, x)
	case []int16:
		toInteger(dst, x)
	case []int32:
		toInteger(dst, x)
	case []int64:
		toInteger(dst, x)
	case []int:
		toInteger(dst, x)
	case []uint8:
		toInteger(dst, x)
	case []uint16:
		toInteger(dst, x)
	case []uint32:
		toInteger(dst, x)
	case []uint64:
		toInteger(dst, x)
	case []uint:
		toInteger(dst, x)
	case []half.Float16:
		toFloat16(dst, x)
	case []half.BFloat16:
		toBFloat16(dst, x)
	case []float32:
		toFloat(dst, x)
	case []float64:
		toFloat(dst, x)
	}
}

// fractional reports whether T is a floating-point type.
func fractional[T native]() bool { return T(1)/2 != 0 }

// fitsFloat32 reports whether every T is exactly a float32.
func fitsFloat32[T native]() bool { return width[T]() <= 16 || width[T]() == 32 && fractional[T]() }

func toFloat16[T native](dst []half.Float16, x []T) {
	for i, v := range x[:len(dst)] {
		if fitsFloat32[T]() {
			dst[i] = half.F16(float32(v))
		} else {
			dst[i] = half.F16From64(sticky(v))
		}
	}
}

func toBFloat16[T native](dst []half.BFloat16, x []T) {
	for i, v := range x[:len(dst)] {
		if fitsFloat32[T]() {
			dst[i] = half.BF16(float32(v))
		} else {
			dst[i] = half.BF16From64(sticky(v))
		}
	}
}

func toFloat[R nativeFloat, T native](dst []R, x []T) {
	x = x[:len(dst)]
	for i := range dst {
		dst[i] = canonical(R(x[i]))
	}
}

func toInteger[R Integer, T native](dst []R, x []T) {
	x = x[:len(dst)]
	lo, hi := limits[R]()
	var zero T
	switch {
	case fractional[T]():
		roundToInteger(dst, x)
	case zero-1 < 0:
		top := int64(min(uint64(hi), math.MaxInt64))
		for i := range dst {
			dst[i] = R(min(max(int64(x[i]), int64(lo)), top))
		}
	default:
		for i := range dst {
			dst[i] = R(min(uint64(x[i]), uint64(hi)))
		}
	}
}

func roundToInteger[R Integer, T native](dst []R, x []T) {
	x = x[:len(dst)]
	lo, hi := limits[R]()
	bottom, top := float64(lo), float64(hi)
	for i := range dst {
		v := math.RoundToEven(min(max(float64(x[i]), bottom), top))
		switch {
		case v != v:
			dst[i] = 0
		case width[R]() == 64 && v == top: // top was rounded up, out of range
			dst[i] = hi
		default:
			dst[i] = R(v)
		}
	}
}

// sticky returns x as a float64 that rounds to fewer bits just as x would.
// An integer too long to fit has its low bits folded into one.
func sticky[T native](x T) float64 {
	v := float64(x)
	if fractional[T]() || math.Abs(v) < 1<<53 {
		return v
	}
	size := uint64(x)
	if x < 0 {
		size = -size
	}
	const low = 1<<11 - 1
	folded := size&^low | uint64(bit(size&low != 0))<<bits.Len(low)
	return math.Copysign(float64(folded), v)
}

// Wrap converts as Go does, keeping the low bits.
func Wrap[R, T Integer](dst []R, x []T) {
	x = x[:len(dst)]
	for i := range dst {
		dst[i] = R(x[i])
	}
}
