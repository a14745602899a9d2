package tests

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/ops"
)

// A script reads a fuzzer's bytes as the arguments of calls.
type script []byte

func (s *script) next() int {
	if len(*s) == 0 {
		return 0
	}
	b := (*s)[0]
	*s = (*s)[1:]
	return int(b)
}

// number is usually small, so that many calls succeed, and sometimes extreme.
func (s *script) number() int {
	numbers := []int{
		0, 1, 2, 3, 4, 0, 1, 2, 0, 1, -1, -2, 6, 8, 9, 12, 24, -9,
		1 << 31, 1<<32 + 1, 1 << 40, 1 << 62, math.MaxInt, math.MinInt,
	}
	return numbers[s.next()%len(numbers)]
}

func (s *script) numbers() []int {
	numbers := make([]int, s.next()%32%10)
	for i := range numbers {
		numbers[i] = s.number()
	}
	return numbers
}

// call applies one operation to x, and perhaps to the tensor before it.
func (s *script) call(x, earlier ops.Tensor[uint8]) ops.Tensor[uint8] {
	switch s.next() % 20 {
	case 0:
		return x.Slice(s.number(), s.number(), s.number())
	case 1:
		return x.Index(s.number(), s.number())
	case 2:
		return x.Expand(s.number())
	case 3:
		return x.Stride(s.number(), s.number())
	case 4:
		return x.Transpose(s.numbers()...)
	case 5:
		return x.Reshape(s.numbers()...)
	case 6:
		return x.Broadcast(s.numbers()...)
	case 7:
		return ops.Strided(counting[uint8](24), s.numbers(), s.numbers())
	case 8:
		return ops.Add(x, earlier)
	case 9:
		return ops.Max(x, s.numbers()...)
	case 10:
		return ops.Cast[uint8](ops.Distance(x, earlier, ops.L1, s.numbers()...))
	case 11:
		return ops.Cast[uint8](ops.ArgMin(x, s.numbers()...))
	case 12:
		return ops.Shift(x, s.number(), earlier)
	case 13:
		return ops.Mask(ops.FlagTailsBefore(x, earlier, ops.Less))
	case 14:
		return ops.Diff(x)
	case 15:
		return ops.CumSum[uint8](x)
	case 16:
		return ops.Select(x, ops.Less(earlier, 9))
	case 17:
		return ops.Gather(earlier, x)
	case 18:
		lo, _ := ops.Bounds(ops.Greater(x, 5))
		return ops.Cast[uint8](lo)
	}
	values, _ := ops.Runs(x)
	return values
}

// FuzzShapesAxesAndViews checks that no arguments cause a panic, that every
// failure is an *ops.Error, and that a result has the size that its shape promised.
func FuzzShapesAxesAndViews(f *testing.F) {
	for seed := range 500 {
		f.Add(noise[byte](seed, 4+seed%20))
	}
	d := target{name: "go"}.device(f, asIs)
	f.Fuzz(func(t *testing.T, input []byte) {
		stored := upload(t, d, counting[uint8](24), 2, 3, 4)
		x, earlier, s := stored, stored, script(input)
		for calls := 0; len(s) > 0 && calls < 12; calls++ {
			next := s.call(x, earlier)
			if err := next.Err(); err != nil {
				require.ErrorAs(t, err, new(*ops.Error))
			} else if quick(next.Shape()) {
				x, earlier = next, x
			}
		}
		got, err := x.Values(t.Context())
		if err != nil {
			require.ErrorAs(t, err, new(*ops.Error))
			return
		}
		if !slices.Contains(x.Shape(), -1) {
			require.Len(t, got, product(x.Shape()))
		}
		if err := d.Run(t.Context(), ops.Into(x, earlier)); err != nil {
			require.ErrorAs(t, err, new(*ops.Error))
		}
	})
}

// quick reports whether a shape is small enough to run, even with its empty axes reduced away.
func quick(shape []int) bool {
	n := 1.0
	for _, extent := range shape {
		n *= float64(max(extent, 1))
	}
	return n <= 1<<14
}
