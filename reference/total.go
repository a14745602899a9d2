package reference

// The functions in this file are the parts from which the Go device builds
// reductions and scans. Those that take four elements at a time do so because
// each step of a fold must wait for the one before it.

// A Summand is a type in which sums are kept.
type Summand interface{ uint32 | uint64 | float64 }

// SumOf returns the sum of x. Integers wrap, and floats are not compensated.
func SumOf[R Summand, T native](x []T) R {
	var sum R
	for ; len(x) >= 4; x = x[4:] {
		sum += (R(x[0]) + R(x[1])) + (R(x[2]) + R(x[3]))
	}
	for _, v := range x {
		sum += R(v)
	}
	return sum
}

// SumOfSquares is [SumOf] the squares of x.
func SumOfSquares[R Summand, T native](x []T) R {
	square := func(v T) R { return R(R(v) * R(v)) } //nolint:unconvert // it rules out a fused multiply-add
	var sum R
	for ; len(x) >= 4; x = x[4:] {
		sum += (square(x[0]) + square(x[1])) + (square(x[2]) + square(x[3]))
	}
	for _, v := range x {
		sum += square(v)
	}
	return sum
}

// Greatest returns the greatest element of x, or 0 if there is none.
func Greatest[T Unsigned](x []T) uint64 {
	var most uint64
	for ; len(x) >= 4; x = x[4:] {
		most = max(most, max(uint64(x[0]), uint64(x[1]), uint64(x[2]), uint64(x[3])))
	}
	for _, v := range x {
		most = max(most, uint64(v))
	}
	return most
}

// A Total is a running sum that starts at +0. Integers wrap, and floats are
// compensated by the method of Kahan and Babuška.
type Total[T Summand] struct{ sum, lost T }

// Plus returns t with x added.
func (t Total[T]) Plus(x T) Total[T] {
	next := t.sum + x
	added := next - t.sum
	return Total[T]{next, t.lost + ((t.sum - (next - added)) + (x - added))}
}

// Value returns the sum so far.
func (t Total[T]) Value() T {
	if t.lost != t.lost { // an infinity or a NaN went by
		return T(canonical(float64(t.sum)))
	}
	return t.sum + t.lost
}

// Scan returns t with all of x added, and sets dst to the sum after each element.
func (t Total[T]) Scan(dst, x []T) Total[T] {
	x = x[:len(dst)]
	for i, v := range x {
		if fractional[T]() {
			t = t.Plus(v)
			dst[i] = t.Value()
		} else {
			t.sum += v
			dst[i] = t.sum
		}
	}
	return t
}
