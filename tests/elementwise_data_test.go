package tests

import (
	"math"
	"slices"
	"testing"

	"github.com/vkops/vkops/ops"
	"github.com/vkops/vkops/reference"
)

// sampleSize is the number of elements of each random kind.
const sampleSize = 1 << 14

// An operand is the same elements in Go and on a device.
type operand[T reference.Elem] struct {
	values []T
	tensor ops.Tensor[T]
}

func operandOf[T reference.Elem](t *testing.T, d *ops.Device, parts ...[]T) operand[T] {
	t.Helper()
	values := slices.Concat(parts...)
	return operand[T]{values, upload(t, d, values)}
}

// operandsOf returns three operands that line up each kind of case. Kinds come in
// long runs, since a device takes its fast path only where neighbours are ordinary too.
func operandsOf[T reference.Number](t *testing.T, d *ops.Device) (a, b, c operand[T]) {
	t.Helper()
	kinds := [][3][]T{exhaustive[T](), triples(edges[T]()), nearlyCancelling[T]()}
	for _, kind := range []func(seed, n int) []T{noise[T], ordinary[T], sparse[T], halfWidth[T], fewBits[T], nearZero[T]} {
		kinds = append(kinds, [3][]T{kind(1, sampleSize), kind(2, sampleSize), kind(3, sampleSize)})
	}
	// Products and quotients of these are subnormal.
	kinds = append(kinds, [3][]T{nearZero[T](4, sampleSize), ordinary[T](5, sampleSize), noise[T](6, sampleSize)})

	var parts [3][][]T
	for _, kind := range kinds {
		for i, part := range kind {
			parts[i] = append(parts[i], part)
		}
	}
	return operandOf(t, d, parts[0]...), operandOf(t, d, parts[1]...), operandOf(t, d, parts[2]...)
}

func bitWidth[T any]() int { return 8 * len(bytesOf(make([]T, 1))) }

// fromBits returns the elements that have the low bits of each pattern.
func fromBits[T reference.Number](patterns []uint64) []T {
	x := make([]T, len(patterns))
	for i := range x {
		copy(bytesOf(x[i:i+1]), bytesOf(patterns[i:i+1]))
	}
	return x
}

func bitsOf[T reference.Number](x []T) []uint64 {
	patterns := make([]uint64, len(x))
	for i := range x {
		copy(bytesOf(patterns[i:i+1]), bytesOf(x[i:i+1]))
	}
	return patterns
}

// exhaustive returns every pair of 8-bit values, or every 16-bit value with random partners.
func exhaustive[T reference.Number]() [3][]T {
	const n = 1 << 16
	patterns := counting[uint64](n)
	switch bitWidth[T]() {
	case 8:
		high := zipped(reference.Rsh[uint64], patterns, slices.Repeat([]uint64{8}, n))
		return [3][]T{fromBits[T](patterns), fromBits[T](high), noise[T](7, n)}
	case 16:
		return [3][]T{fromBits[T](patterns), noise[T](7, n), noise[T](8, n)}
	}
	return [3][]T{}
}

// edges returns the values of T at which an operation is likeliest to go wrong.
func edges[T reference.Number]() []T {
	width := uint64(bitWidth[T]())
	sign := uint64(1) << (width - 1)
	var patterns []uint64
	if !isFloat[T]() {
		root := uint64(1) << (width / 2)
		for _, p := range []uint64{0, 1, 2, width - 1, width, 31, 32, 33, 64, root - 1, root, root + 1, sign / 2, sign - 1, sign} {
			patterns = append(patterns, p, -p)
		}
		return fromBits[T](patterns)
	}
	known := bitsOf(converted[T]([]float64{1, 2, 3, math.Inf(1)}))
	one, three, inf := known[0], known[2], known[3]
	normal := known[1] - one
	for _, p := range []uint64{
		0, 1, 3, normal - 1, normal, normal + 1, one - normal, one - 1, one, one + 1, three,
		inf - normal, inf - 1, inf, inf + 1, inf + normal/2, sign - 1,
	} {
		patterns = append(patterns, p, p|sign)
	}
	return fromBits[T](patterns)
}

// triples returns every way of choosing three of the values.
func triples[T any](values []T) (chosen [3][]T) {
	n := len(values)
	for i := range n * n * n {
		for j, k := range [3]int{i % n, i / n % n, i / n / n} {
			chosen[j] = append(chosen[j], values[k])
		}
	}
	return chosen
}

// nearlyCancelling returns random values, partners within two steps of their magnitude, and noise.
func nearlyCancelling[T reference.Number]() [3][]T {
	a := noise[uint64](9, sampleSize)
	b := below[uint64](10, sampleSize, 10)
	for i, choice := range b {
		b[i] = (a[i] + choice/2 - 2) ^ (choice % 2 << (bitWidth[T]() - 1))
	}
	return [3][]T{fromBits[T](a), fromBits[T](b), noise[T](11, sampleSize)}
}

// sparse returns ordinary values of which half are zeros of either sign.
func sparse[T reference.Number](seed, n int) []T {
	factors := below[float64](seed+100, n, 2)
	return zipped(reference.Mul[T], ordinary[T](seed, n), converted[T](factors))
}

// halfWidth returns whole numbers whose products seldom saturate.
func halfWidth[T reference.Number](seed, n int) []T {
	x := noise[int64](seed, n)
	for i := range x {
		x[i] >>= 64 - bitWidth[T]()/2
	}
	return converted[T](x)
}

// fewBits returns patterns with short runs of ones, which make ties and exact results likely.
func fewBits[T reference.Number](seed, n int) []T {
	places := below[int](seed, 3*n, bitWidth[T]())
	patterns := make([]uint64, n)
	for i := range patterns {
		patterns[i] = 1<<places[3*i] + 1<<places[3*i+1] - 1<<places[3*i+2]
	}
	if isFloat[T]() {
		// Scaled about 1, where casts to other types are in range.
		one := bitsOf(converted[T]([]int{1}))[0]
		patterns = zipped(reference.Add[uint64], patterns, slices.Repeat([]uint64{one}, n))
	}
	return fromBits[T](patterns)
}

// nearZero returns patterns of every length: subnormal and tiny floats, and small shift counts.
func nearZero[T reference.Number](seed, n int) []T {
	patterns := noise[uint64](seed, n)
	for i, length := range below[int](seed, n, bitWidth[T]()) {
		patterns[i] >>= 63 - length
	}
	return fromBits[T](patterns)
}

// castEdges returns the values of T next to those at which a cast to some type
// saturates, underflows or has a tie to break.
func castEdges[T reference.Number]() []T {
	var marks []float64
	for exponent := -151; exponent <= 129; exponent++ {
		power := math.Ldexp(1, exponent)
		marks = append(marks, power, 1.5*power, power-0.5, power+0.5)
		for _, digits := range []int{8, 11, 24} {
			half := math.Ldexp(power, -digits)
			marks = append(marks, power-half/2, power+half, power+3*half)
		}
	}
	marks = append(marks, zipped(reference.Sub[float64], make([]float64, len(marks)), marks)...)

	var patterns []uint64
	for _, p := range bitsOf(converted[T](marks)) {
		patterns = append(patterns, p-1, p, p+1)
	}
	return fromBits[T](patterns)
}
