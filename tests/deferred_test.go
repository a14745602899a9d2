package tests

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/ops"
)

// above returns those of 1, 5, 6, 20, 21 and 40 that exceed limit, with a length that depends on the data.
func above(limit int32) ops.Tensor[int32] {
	x := ops.Of([]int32{1, 5, 6, 20, 21, 40})
	return ops.Select(x, ops.Greater(x, limit))
}

func TestAPredicateOnAnUnknownLengthSeesEarlierSteps(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		gap := closeLater(t, ops.New[int32](d))
		jumps := ops.FlagHeads(above(1), func(later, earlier ops.Tensor[int32]) ops.Tensor[bool] {
			return ops.Greater(ops.Sub(later, earlier), gap)
		})
		var got []int
		run(t, d, ops.Into(gap, ops.Const[int32](10)), ops.Into(&got, ops.Indexes(jumps)))
		assert.Equal(t, []int{0, 2, 4}, got)
	})
}

func TestAnUnknownLengthComparesWithAConst(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		report, err := ops.CompareOn(t.Context(), d, above(1), ops.Const[int32](5), ops.Tolerance{})
		require.NoError(t, err)
		assert.Equal(t, [2]int{5, 4}, [2]int{report.Elements, report.Mismatches})
	})
}

func TestRecordingASelectionReservesNoSlice(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		var found []int
		assert.Len(t, kernels(t, d, ops.Into(&found, ops.Indexes(ops.Equal(ops.Iota(1<<40), 5)))), 1)
	})
}

func TestAMistakeThatNoLengthCuresShowsAtOnce(t *testing.T) {
	require.ErrorIs(t, ops.Sum[int](above(1), 7).Err(), ops.ErrShape)
	require.ErrorIs(t, ops.Norm(above(1), "L3").Err(), ops.ErrRange)
	require.ErrorIs(t, above(1).Stride(0, 0).Err(), ops.ErrShape)
}

func TestShapesAreUnknownOnlyWhereTheyDependOnTheData(t *testing.T) {
	assert.Equal(t, []int{-1}, above(1).Stride(0, 1<<23).Shape())
	assert.Equal(t, []int{3}, above(1).Slice(0, 1, 4).Shape())
	assert.Equal(t, []int{2, 3}, above(20).Expand(1).Broadcast(2, 3).Shape())
	table := ops.Add(above(20).Expand(1), above(1))
	assert.Equal(t, []int{-1, 5}, ops.Add(table, ops.Of(make([]int32, 5))).Shape())
}

func TestTheLastKeepWins(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		var kept ops.Tensor[int32]
		run(t, d, ops.Keep(&kept, above(20)), ops.Keep(&kept, ops.Of([]int32{7})))
		assert.Equal(t, []int32{7}, download(t, d, closeLater(t, kept)))
	})
}

func TestAChainOfGathersRunsEachOnlyTwice(t *testing.T) {
	const links = 300
	d := targets[len(targets)-1].device(t, asIs)
	next := ops.Of([]int{1, 2, 3, 4, 5, 6, 0})
	at := ops.Of([]int{0})
	for range links {
		at = ops.Gather(next, at)
	}
	var got []int
	assert.LessOrEqual(t, len(kernels(t, d, ops.Into(&got, at))), 2*links, "once for the check, and once for the result")
	assert.Equal(t, []int{links % 7}, download(t, d, at))
}

func TestAnEndlessFormulaIsRefused(t *testing.T) {
	x := ops.Of([]int{1})
	for range 100_000 {
		x = ops.BitNot(x)
	}
	require.NoError(t, x.Err())
	require.ErrorIs(t, ops.BitNot(x).Err(), ops.ErrShape)
	values, _ := ops.Runs(x)
	require.ErrorIs(t, values.Err(), ops.ErrShape)
}

func TestAGatherAtIndexesFindsThemOnce(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		x := ops.Of([]int32{3, 0, 4})
		var got []int32
		assert.Len(t, kernels(t, d, ops.Into(&got, ops.Gather(x, ops.Indexes(ops.NotEqual(x, 0))))), 3, "find, check, gather")
	})
}

func TestAStrayPositionOutranksTheErrorsThatItCauses(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		found, most := ops.Gather(ops.Of([]int32{1, 2}), ops.Of([]int{99})), int32(0)
		require.ErrorIs(t, d.Run(t.Context(), ops.Into(&most, ops.Max(ops.Select(found, ops.Greater(found, 0))))), ops.ErrRange)
	})
}

func TestATableThatCannotFitIsRefused(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		var got []int
		require.ErrorIs(t, d.Run(t.Context(), ops.Into(&got, ops.Gather(ops.Iota(1<<48), ops.Of([]int{5})))), ops.ErrMemory)
	})
}
