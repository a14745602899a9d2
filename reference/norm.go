package reference

import (
	"math"
	"math/bits"
)

// A NormKind selects a vector norm.
type NormKind string

// The norms. The Hamming kinds panic on floats.
const (
	L1        NormKind = "L1"        // sum of magnitudes
	L2        NormKind = "L2"        // Euclidean length
	LInf      NormKind = "LInf"      // largest magnitude
	L2Squared NormKind = "L2Squared" // sum of squares
	Hamming   NormKind = "Hamming"   // set bits
	Hamming2  NormKind = "Hamming2"  // non-zero aligned bit pairs
)

// Norm returns the norm of x, which is its [Distance] from zero.
func Norm[T Number](x []T, k NormKind) float64 { return Distance(x, make([]T, len(x)), k) }

// Distance returns the norm of a − b, or of a XOR b for the Hamming kinds.
// Integers are summed exactly and rounded once; L2 is the root of that.
// Floats are subtracted in float64 and summed with compensation.
func Distance[T Number](a, b []T, k NormKind) float64 {
	return arithmeticOf[T]().Distance(a, b[:len(a)], k)
}

// RelativeDistance returns Distance(a, b) / (Norm(b) + 2⁻⁵²).
func RelativeDistance[T Number](a, b []T, k NormKind) float64 {
	return canonical(Distance(a, b, k) / (Norm(b, k) + 0x1p-52))
}

// PSNR returns the peak signal-to-noise ratio in decibels: +Inf if a equals b.
func PSNR[T Number](a, b []T, peak float64) float64 {
	squares := Distance(a, b, L2Squared)
	if squares == 0 {
		return math.Inf(1)
	}
	return 20 * math.Log10(peak/math.Sqrt(squares/float64(len(a))))
}

func (integers[T, W]) Distance(a, b []T, k NormKind) float64 {
	b = b[:len(a)]
	gap := func(i int) uint64 { return uint64(max(W(a[i]), W(b[i])) - min(W(a[i]), W(b[i]))) }
	changed := func(i int) uint64 { return uint64(a[i]^b[i]) << (64 - width[T]()) }
	var low, middle, high, carry uint64
	switch k {
	case LInf:
		for i := range a {
			low = max(low, gap(i))
		}
	case L1:
		for i := range a {
			low, carry = bits.Add64(low, gap(i), 0)
			middle += carry
		}
	case L2, L2Squared:
		for i := range a {
			upper, lower := bits.Mul64(gap(i), gap(i))
			low, carry = bits.Add64(low, lower, 0)
			middle, carry = bits.Add64(middle, upper, carry)
			high += carry
		}
	case Hamming:
		for i := range a {
			low += uint64(bits.OnesCount64(changed(i)))
		}
	case Hamming2:
		const lowOfEachPair = 0x5555_5555_5555_5555
		for i := range a {
			low += uint64(bits.OnesCount64((changed(i) | changed(i)>>1) & lowOfEachPair))
		}
	default:
		panic("reference: unknown norm " + k)
	}
	total := U192{low, middle, high}.float64()
	if k == L2 {
		return math.Sqrt(total)
	}
	return total
}

func (halves[T]) Distance(a, b []T, k NormKind) float64 {
	return singles.Distance(converted[float32](a), converted[float32](b), k)
}

func (floats[T]) Distance(a, b []T, k NormKind) float64 {
	b = b[:len(a)]
	gap := func(i int) float64 { return math.Abs(float64(a[i]) - float64(b[i])) }
	var sum Total[float64]
	switch k {
	case LInf:
		largest := 0.0
		for i := range a {
			largest = max(largest, gap(i))
		}
		return canonical(largest)
	case L1:
		for i := range a {
			sum = sum.Plus(gap(i))
		}
		return sum.Value()
	case L2, L2Squared:
		// Squares are taken in a unit near the largest gap, so that none that matters leaves the range.
		_, exponent := math.Frexp(floats[T]{}.Distance(a, b, LInf))
		exponent = max(exponent, -1000)
		scale := math.Ldexp(1, -exponent)
		for i := range a {
			scaled := gap(i) * scale
			sum = sum.Plus(float64(scaled * scaled))
		}
		if k == L2 {
			return canonical(math.Ldexp(math.Sqrt(sum.Value()), exponent))
		}
		return math.Ldexp(sum.Value(), 2*exponent)
	}
	panic("reference: floats have no norm " + k)
}
