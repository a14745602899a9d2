package workload

import (
	"math"

	"github.com/vkops/vkops/ops"
)

// These are the loops that a Go programmer would write without vkops.

// unaryLoop runs loop over one input and a destination of the same length.
func unaryLoop[T ops.Number, R ops.Elem](p Pattern, loop func(dst []R, x []T)) func(*Data) (func(), func() Answer) {
	return func(d *Data) (func(), func() Answer) {
		x := Slice[T](d, p)
		dst := make([]R, len(x))
		return func() { loop(dst, x) }, func() Answer { return Digest(dst) }
	}
}

func gap(a, b int32) int32 { return max(a-b, b-a) }

func absDiffU8(dst, a, b []uint8) {
	for i := range dst {
		dst[i] = uint8(gap(int32(a[i]), int32(b[i])))
	}
}

func absDiffI16(dst, a, b []int16) {
	for i := range dst {
		dst[i] = int16(min(gap(int32(a[i]), int32(b[i])), math.MaxInt16))
	}
}

func madSat(dst, a, b, c []int16) {
	for i := range dst {
		exact := int32(a[i])*int32(b[i]) + int32(c[i])
		dst[i] = int16(min(max(exact, math.MinInt16), math.MaxInt16))
	}
}

func greaterF32(dst []bool, a, b []float32) {
	for i := range dst {
		dst[i] = a[i] > b[i]
	}
}

func greaterF16(dst []bool, a, b []ops.Float16) {
	for i := range dst {
		dst[i] = a[i].Float32() > b[i].Float32()
	}
}

func greaterQuantized(dst []bool, a, b []uint8) {
	for i := range dst {
		dst[i] = float32(int32(a[i])-zeroA)*scaleA > float32(int32(b[i])-zeroB)*scaleB
	}
}

func flagHeads(dst []bool, x []int32) {
	dst[0] = true
	for i := 1; i < len(x); i++ {
		dst[i] = x[i] != x[i-1]
	}
}

func lInf(a, b []uint8) Answer {
	var largest int32
	for i := range a {
		largest = max(largest, gap(int32(a[i]), int32(b[i])))
	}
	return Answer{int64(largest)}
}

func countChanged(a, b []uint8) Answer {
	var count int64
	for i := range a {
		if gap(int32(a[i]), int32(b[i])) > threshold {
			count++
		}
	}
	return Answer{count}
}

func fourReductions(a, b []uint8) Answer {
	var largest, sum, squares, count int64
	for i := range a {
		d := int64(gap(int32(a[i]), int32(b[i])))
		largest = max(largest, d)
		sum += d
		squares += d * d
		if d > threshold {
			count++
		}
	}
	return Answer{largest, sum, squares, count}
}

func cumSum(dst, x []int32) {
	var sum int32
	for i, v := range x {
		sum += v
		dst[i] = sum
	}
}

func selectLoop(d *Data) (run func(), answer func() Answer) {
	x := Slice[int32](d, NoiseA)
	kept := make([]int32, 0, len(x))
	run = func() { kept = appendPositive(kept[:0], x) }
	return run, func() Answer { return Digest(kept) }
}

func appendPositive(dst, x []int32) []int32 {
	for _, v := range x {
		if v > 0 {
			dst = append(dst, v)
		}
	}
	return dst
}

func runsLoop(d *Data) (run func(), answer func() Answer) {
	x := Slice[int32](d, Labels)
	var values []int32
	var lengths []int
	run = func() { values, lengths = appendRuns(values[:0], lengths[:0], x) }
	return run, func() Answer { return append(Digest(values), Digest(lengths)...) }
}

func appendRuns(values []int32, lengths []int, x []int32) ([]int32, []int) {
	start := 0
	for end := 1; end <= len(x); end++ {
		if end == len(x) || x[end] != x[start] {
			values, lengths = append(values, x[start]), append(lengths, end-start)
			start = end
		}
	}
	return values, lengths
}
