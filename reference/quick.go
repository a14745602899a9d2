package reference

import "math"

// These are their namesakes, except that a NaN may be any NaN. They serve the
// inner loops of sums and norms, whose results are made canonical at the end.

// QuickAdd sets dst[i] to a[i] + b[i].
func QuickAdd(dst, a, b []float64) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = a[i] + b[i]
	}
}

// QuickSub sets dst[i] to a[i] − b[i].
func QuickSub(dst, a, b []float64) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = a[i] - b[i]
	}
}

// QuickMul sets dst[i] to a[i] × b[i].
func QuickMul(dst, a, b []float64) {
	a, b = a[:len(dst)], b[:len(dst)]
	for i := range dst {
		dst[i] = a[i] * b[i]
	}
}

// QuickAbs sets dst[i] to |x[i]|.
func QuickAbs(dst, x []float64) {
	x = x[:len(dst)]
	for i := range dst {
		dst[i] = math.Abs(x[i])
	}
}

// QuickWiden sets dst[i] to x[i].
func QuickWiden(dst []float64, x []float32) {
	x = x[:len(dst)]
	for i := range dst {
		dst[i] = float64(x[i])
	}
}
