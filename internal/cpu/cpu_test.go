package cpu_test

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/ops"
	"github.com/vkops/vkops/reference"
)

// elements is enough for several parts, and for tables.
const elements = 300_000

func open(t *testing.T, cores int) *ops.Device {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
	d, err := ops.Open("go")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, d.Close()) })
	return d
}

func values[T ops.Elem](t *testing.T, d *ops.Device, x ops.Tensor[T]) []T {
	var got []T
	require.NoError(t, d.Run(t.Context(), ops.Into(&got, x)))
	return got
}

func generate[T any](f func(r *rand.Rand) T) []T {
	r, x := rand.New(rand.NewPCG(1, 2)), make([]T, elements)
	for i := range x {
		x[i] = f(r)
	}
	return x
}

func TestScansCarryFromPartToPart(t *testing.T) {
	d, x := open(t, 4), generate((*rand.Rand).Int32)
	for _, row := range []int{elements, 100_000, 60_000, 30_000, 1000, 3} {
		want := make([]int64, elements)
		for first := 0; first < elements; first += row {
			reference.CumSum(want[first:first+row], x[first:])
		}
		exact, input := make([]float64, elements), ops.Of(x, elements/row, row)
		reference.Cast(exact, want)
		assert.True(t, slices.Equal(want, values(t, d, ops.CumSum[int64](input))), "rows of %d", row)
		assert.True(t, slices.Equal(exact, values(t, d, ops.CumSum[float64](input))), "rows of %d", row)
	}
}

func TestFloatSumsDoNotDependOnTheCoreCount(t *testing.T) {
	x := ops.Of(generate((*rand.Rand).NormFloat64))
	one, many := open(t, 1), open(t, 5)
	for _, sums := range []ops.Tensor[float64]{ops.Sum[float64](x), ops.Norm(x, ops.L2), ops.CumSum[float64](x)} {
		assert.True(t, slices.Equal(values(t, one, sums), values(t, many, sums)))
	}
}

func TestRunsSpanParts(t *testing.T) {
	d := open(t, 4)
	for _, meanLength := range []int{1, 50, elements / 4} {
		var label int16
		x := generate(func(r *rand.Rand) int16 {
			if r.IntN(meanLength) == 0 {
				label++
			}
			return label
		})
		wantValues, wantLengths := reference.Runs(x)
		gotValues, gotLengths := ops.Runs(ops.Of(x))
		assert.True(t, slices.Equal(wantValues, values(t, d, gotValues)), "mean length %d", meanLength)
		assert.True(t, slices.Equal(wantLengths, values(t, d, gotLengths)), "mean length %d", meanLength)
	}
}

func TestTablesFollowTheirLiterals(t *testing.T) {
	d, q := open(t, 2), generate(func(r *rand.Rand) int8 { return int8(r.Int()) })
	for zero := range 3 {
		want := make([]float32, elements)
		reference.Dequantize(want, q, 0.3, zero)
		assert.True(t, slices.Equal(want, values(t, d, ops.Quantized(ops.Of(q), 0.3, zero))), "zero point %d", zero)
	}
}

func TestArgMaxFindsTheFirstOfEqualPeaks(t *testing.T) {
	d := open(t, 2)
	for _, planted := range [][]float32{
		{2, 2},
		{-5, 2, 2},
		{math.Float32frombits(0x7FC0_0000), math.Float32frombits(0x7FFF_FFFF)},
		{2, math.Float32frombits(0xFFC0_0000)},
	} {
		for _, gap := range []int{1, 5000, 70_000} {
			x := generate((*rand.Rand).Float32)
			for i, v := range planted {
				x[9000+i*gap] = v
			}
			assert.Equal(t, []int{reference.ArgMax(x)}, values(t, d, ops.ArgMax(ops.Of(x))), "%v, %d apart", planted, gap)
		}
	}
}
