package tests

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/ops"
	"github.com/vkops/vkops/reference"
)

// checkCloseness checks IsClose and Compare against the reference.
func checkCloseness[A, B reference.Number](t *testing.T, d *ops.Device, got []A, want []B, tol ops.Tolerance) {
	t.Helper()
	x, y := upload(t, d, got), upload(t, d, want)
	near := make([]bool, len(got))
	reference.IsClose(near, got, want, reference.Tolerance(tol))
	verify(t, d, gives(ops.IsClose(x, y, tol), near...).about("%+v", tol))

	report, err := ops.Compare(t.Context(), x, y, tol)
	require.NoError(t, err)
	expected := reference.Compare(got, want, reference.Tolerance(tol))
	assert.Equal(t, []int{expected.Elements, expected.Mismatches, expected.NaNs}, []int{report.Elements, report.Mismatches, report.NaNs})
	assert.NoError(t, mismatch([]float64{report.MaxAbs, report.MaxRel}, []float64{expected.MaxAbs, expected.MaxRel}))
	sums := []float64{expected.L1, expected.L2}
	assert.NoError(t, mismatch(snapped([]float64{report.L1, report.L2}, sums, sums), sums))
	if expected.Worst < 0 {
		assert.Nil(t, report.Worst)
	} else {
		assert.Equal(t, []int{expected.Worst}, report.Worst)
	}
}

func TestClosenessWorksOnEveryType(t *testing.T) {
	eachDevice(t, forNumbers(numberChecks.closeness, "uint8", "float32"))
}

func (numberOf[T]) closeness(t *testing.T, d *ops.Device) {
	const n = 5003
	want := ordinary[T](1, n)
	got := zipped(reference.Add[T], want, below[T](2, n, 6))
	tol := ops.Tolerance{Abs: 1.5, Rel: 0.004}
	checkCloseness(t, d, got, want, tol)
	checkCloseness(t, d, want, want, tol)
	checkCloseness(t, d, noise[T](3, n), want, tol)
	checkCloseness(t, d, got[:0], want[:0], tol)
	if thorough(d) {
		checkCloseness(t, d, got, want, ops.Tolerance{})
		checkCloseness(t, d, got, converted[float64](want), tol)
	}
}

func TestClosenessOfNaNsAndInfinities(t *testing.T) {
	inf, nan := float32(math.Inf(1)), float32(math.NaN())
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		for _, pair := range [][2]float32{
			{nan, nan}, {nan, 1}, {1, nan}, {inf, inf}, {-inf, inf}, {inf, 1}, {1, inf}, {nan, inf}, {1, 0}, {0, 0}, {1e-45, 0},
		} {
			got, want := []float32{1, pair[0], 3.5}, []float32{1, pair[1], 3}
			checkCloseness(t, d, got, want, ops.Tolerance{Rel: 0.5})
			checkCloseness(t, d, got, want, ops.Tolerance{Abs: math.Inf(1), Rel: 1e-3, EqualNaN: true})
		}
	})
}

func TestDifferentTypesCompareByValue(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		want := ordinary[float32](1, 3001)
		checkCloseness(t, d, converted[ops.Float16](want), want, ops.Tolerance{Rel: 2e-4})
		checkCloseness(t, d, []int64{1 << 60, -1, math.MinInt64}, []uint64{1<<60 + 1, math.MaxUint64, 5}, ops.Tolerance{Abs: 0.5})
		if thorough(d) {
			checkCloseness(t, d, []int8{-1, 100}, []uint8{255, 100}, ops.Tolerance{})
			checkCloseness(t, d, []int64{1 << 60, 7}, []int64{1<<60 + 1, 7}, ops.Tolerance{})
		}
	})
}

func TestWorstIsTheIndexOfTheFirstLargestError(t *testing.T) {
	shape := []int{5, 61, 67}
	want := make([]uint8, product(shape))
	got := slices.Clone(want)
	got[5], got[(3*61+60)*67+1], got[len(got)-1] = 8, 9, 9
	eachLimit(t, func(t *testing.T, d *ops.Device) {
		report, err := ops.Compare(t.Context(), upload(t, d, got, shape...), ops.Of(want, shape...), ops.Tolerance{Abs: 8})
		require.NoError(t, err)
		assert.Equal(t, []int{3, 60, 1}, report.Worst)
		assert.Equal(t, 2, report.Mismatches)
	})
}
