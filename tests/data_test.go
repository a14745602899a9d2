package tests

import (
	"math"
	"math/rand/v2"

	"github.com/vkops/vkops/reference"
)

// noise returns n elements of random bits, so floats include NaNs and subnormals.
func noise[T reference.Elem](seed, n int) []T {
	x := make([]T, n)
	if flags, ok := any(x).([]bool); ok {
		reference.Cast(flags, below[uint8](seed, n, 2))
		return x
	}
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)}).Read(bytesOf(x)) // it never fails
	return x
}

// below returns n random whole numbers from 0 to limit−1.
func below[T reference.Elem](seed, n, limit int) []T {
	random := rand.New(rand.NewPCG(uint64(seed), 0))
	x := make([]int, n)
	for i := range x {
		x[i] = random.IntN(limit)
	}
	return converted[T](x)
}

// ordinary returns n finite numbers: random bits for integers, and floats of either sign up to 1000.
func ordinary[T reference.Number](seed, n int) []T {
	if !isFloat[T]() {
		return noise[T](seed, n)
	}
	x := converted[float64](noise[int64](seed, n))
	for i := range x {
		x[i] *= 1000.0 / math.MaxInt64
	}
	return converted[T](x)
}

// counting returns 0, 1, …, n−1.
func counting[T reference.Number](n int) []T {
	x := make([]int, n)
	for i := range x {
		x[i] = i
	}
	return converted[T](x)
}

func isFloat[T reference.Elem]() bool {
	return converted[float64](converted[T]([]float64{0.5}))[0] == 0.5
}

func product(shape []int) int {
	n := 1
	for _, extent := range shape {
		n *= extent
	}
	return n
}
