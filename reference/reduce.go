package reference

import (
	"bytes"
	"math"
	"slices"
)

// Count returns the number of true elements.
func Count(x []bool) int { return bytes.Count(bytesOf(x), []byte{1}) }

// Sum returns the sum of x. An integer R wraps, and panics if T is a float.
// A floating-point R is a compensated float64 sum, rounded at the end.
func Sum[R Number, T Elem](x []T) R {
	sums := make([]R, 1+len(x))
	CumSum(sums[1:], x)
	return sums[len(x)]
}

// CumSum sets dst[i] to the [Sum] of x up to and including i.
func CumSum[R Number, T Elem](dst []R, x []T) {
	x = x[:len(dst)]
	if isFloat[R]() {
		sums := converted[float64](x)
		Total[float64]{}.Scan(sums, sums)
		Cast(dst, sums)
		return
	}
	sums := extended(x)
	Total[uint64]{}.Scan(sums, sums)
	switch width[R]() {
	case 8:
		Wrap(reinterpret[uint8](dst), sums)
	case 16:
		Wrap(reinterpret[uint16](dst), sums)
	case 32:
		Wrap(reinterpret[uint32](dst), sums)
	default:
		Wrap(reinterpret[uint64](dst), sums)
	}
}

// Min returns the least element, as [Minimum] orders them. It panics if x is empty.
func Min[T Number](x []T) T { return fold(x, Minimum) }

// Max returns the greatest element, as [Maximum] orders them. It panics if x is empty.
func Max[T Number](x []T) T { return fold(x, Maximum) }

// ArgMin returns the position of the first NaN, or else of the first element equal to [Min].
func ArgMin[T Number](x []T) int { return position(x, Min(x)) }

// ArgMax returns the position of the first NaN, or else of the first element equal to [Max].
func ArgMax[T Number](x []T) int { return position(x, Max(x)) }

// fold combines the two halves of x until one element is left.
// An odd one in the middle meets itself, which Minimum and Maximum allow.
func fold[T Number](x []T, combine func(dst, a, b []T)) T {
	for {
		halved := make([]T, (len(x)+1)/2)
		combine(halved, x, x[len(x)/2:])
		if x = halved; len(x) <= 1 {
			return x[0]
		}
	}
}

// position returns where v first occurs in x. As in NumPy, −0 ties with +0.
func position[T Number](x []T, v T) int {
	if !isFloat[T]() {
		return slices.Index(x, v)
	}
	want := converted[float64]([]T{v})[0]
	return slices.IndexFunc(converted[float64](x), func(v float64) bool { return v == want || math.IsNaN(v) })
}

func isFloat[T Elem]() bool {
	_, inf, _ := layout[T]()
	return inf != 0
}

func isSigned[T Elem]() bool {
	sign, _, _ := layout[T]()
	return sign != 0
}

func converted[R, T Elem](x []T) []R {
	dst := make([]R, len(x))
	Cast(dst, x)
	return dst
}

// extended returns integers or bools in 64-bit two's complement.
func extended[T Elem](x []T) []uint64 {
	switch {
	case isFloat[T]():
		panic("reference: floats cannot be summed as integers")
	case isSigned[T]():
		return reinterpret[uint64](converted[int64](x))
	}
	return converted[uint64](x)
}
