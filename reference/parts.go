package reference

import (
	"unsafe"

	"github.com/vkops/vkops/half"
)

// The functions in this file are the parts from which devices build reductions
// and quantised views.

// Gap sets dst to |a − b|, exactly. U must be as wide as T.
func Gap[U Unsigned, T Signed](dst []U, a, b []T) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		x, y := int64(a[i]), int64(b[i])
		dst[i] = U(max(x, y) - min(x, y))
	}
}

// Square sets dst to x², exactly if R is at least twice as wide as T.
func Square[R, T Unsigned](dst []R, x []T) {
	x = x[:len(dst)]
	for i := range dst {
		dst[i] = R(x[i]) * R(x[i])
	}
}

// Join64 sets dst to high<<32 | low.
func Join64(dst []uint64, high, low []uint32) {
	high, low = high[:len(dst)], low[:len(dst)]
	for i := range dst {
		dst[i] = uint64(high[i])<<32 | uint64(low[i])
	}
}

// Scale sets dst to float32(x) × scale.
func Scale(dst []float32, x []int32, scale []float32) {
	x, scale = x[:len(dst)], scale[:len(dst)]
	for i := range dst {
		dst[i] = canonical(float32(x[i]) * scale[i])
	}
}

// Rank maps x to unsigned numbers in the same order, with −0 below +0 and every
// NaN all ones. U must be as wide as T.
func Rank[U Unsigned, T Number](dst []U, x []T) { rank(dst, x, 0) }

// RankDown is [Rank] with the order reversed. Every NaN is still all ones.
func RankDown[U Unsigned, T Number](dst []U, x []T) { rank(dst, x, ^U(0)) }

// Unrank inverts [Rank], giving the positive quiet NaN for any NaN.
func Unrank[T Number, U Unsigned](dst []T, ranks []U) { unrank(dst, ranks, 0) }

// UnrankDown inverts [RankDown] likewise.
func UnrankDown[T Number, U Unsigned](dst []T, ranks []U) { unrank(dst, ranks, ^U(0)) }

// layout returns the bits of T's sign, +Inf and quiet NaN, or zero for any that it lacks.
func layout[T Elem]() (sign, inf, nan uint64) {
	sign = 1 << (width[T]() - 1)
	var zero T
	switch any(zero).(type) {
	case bool, uint8, uint16, uint32, uint64, uint:
		return 0, 0, 0
	case half.Float16:
		return sign, 0x7C00, 0x7E00
	case half.BFloat16:
		return sign, 0x7F80, 0x7FC0
	case float32:
		return sign, 0x7F80 << 16, 0x7FC0 << 16
	case float64:
		return sign, 0x7FF0 << 48, 0x7FF8 << 48
	}
	return sign, 0, 0
}

// spread returns all ones if the top bit of x is set, and otherwise 0.
func spread[U Unsigned](x U) U { return -(x >> (8*unsafe.Sizeof(x) - 1)) }

func rank[U Unsigned, T Number](dst []U, x []T, flip U) {
	raw := reinterpret[U](x)[:len(dst)]
	sign, inf, _ := layout[T]()
	if inf == 0 {
		for i, v := range raw {
			dst[i] = v ^ U(sign) ^ flip
		}
		return
	}
	for i, v := range raw {
		// A negative float grows in magnitude as it falls, so all its bits turn over.
		nan := spread(U(inf) - v&^U(sign))
		dst[i] = (v ^ (spread(v) | U(sign)) ^ flip) | nan
	}
}

func unrank[T Number, U Unsigned](dst []T, ranks []U, flip U) {
	raw := reinterpret[U](dst)
	sign, inf, nan := layout[T]()
	for i, r := range ranks[:len(raw)] {
		r ^= flip
		if inf == 0 {
			raw[i] = r ^ U(sign)
			continue
		}
		raw[i] = r ^ (spread(^r) | U(sign))
		if raw[i]&^U(sign) > U(inf) {
			raw[i] = U(nan)
		}
	}
}
