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

func checkSelect[T reference.Elem](t *testing.T, d *ops.Device, data []T, keep []bool) {
	t.Helper()
	x, flags := upload(t, d, data), upload(t, d, keep)
	verify(t, d,
		gives(ops.Select(x, flags), reference.Select(data, keep)...).about("Select of %d", len(data)),
		gives(ops.Indexes(flags), reference.Indexes(keep)...).about("Indexes of %d", len(data)))
}

func checkRuns[T reference.Elem](t *testing.T, d *ops.Device, data []T) {
	t.Helper()
	values, lengths := ops.Runs(upload(t, d, data))
	wantValues, wantLengths := reference.Runs(data)
	verify(t, d,
		gives(values, wantValues...).about("values of %d", len(data)),
		gives(lengths, wantLengths...).about("lengths of %d", len(data)))
}

// runsOf returns n random elements in runs of the given mean length.
func runsOf[T reference.Elem](n, mean int) []T {
	data := noise[T](mean, n)
	for i, draw := range below[int](n, n, mean) {
		if i > 0 && draw != 0 {
			data[i] = data[i-1]
		}
	}
	return data
}

func TestSelectionWorksOnEveryType(t *testing.T) {
	eachDevice(t, forElems(elemChecks.selection, "bool", "Float16", "float64"))
}

func (elemOf[T]) selection(t *testing.T, d *ops.Device) {
	data, at := runsOf[T](several, 5), below[int32](2, 1001, several)
	checkSelect(t, d, data, noise[bool](1, several))
	checkRuns(t, d, data)
	want := make([]T, len(at))
	require.True(t, reference.Gather(want, data, at))
	verify(t, d, gives(ops.Gather(ops.Of(data), ops.Of(at)), want...))
}

func TestSelectionOfNothingIsEmpty(t *testing.T) {
	eachScan(t, func(t *testing.T, d *ops.Device) {
		checkSelect(t, d, []int32{}, nil)
		checkRuns(t, d, []int32{})
		verify(t, d, gives(ops.Gather(ops.Of([]int32{}), ops.Of([]int{}))))
	})
}

func TestSelectKeepsAll(t *testing.T) {
	eachScan(t, func(t *testing.T, d *ops.Device) {
		checkSelect(t, d, noise[int32](1, several), slices.Repeat([]bool{true}, several))
	})
}

func TestSelectKeepsNone(t *testing.T) {
	eachScan(t, func(t *testing.T, d *ops.Device) {
		checkSelect(t, d, noise[int32](1, several), make([]bool, several))
	})
}

func TestSelectKeepsOrder(t *testing.T) {
	eachScan(t, func(t *testing.T, d *ops.Device) {
		for _, n := range append(tileEdges(), 1, 20*maxTile+1) {
			checkSelect(t, d, counting[int32](n), noise[bool](n, n))
		}
		checkSelect(t, d, noise[uint8](1, several), runsOf[bool](several, 3000))
	})
}

func TestBoundariesAtEachTileEdge(t *testing.T) {
	eachScan(t, func(t *testing.T, d *ops.Device) {
		for offset := -1; offset <= 1; offset++ {
			flags := make([]bool, several)
			for edge := minTile; edge < several; edge += minTile {
				flags[edge+offset] = true
			}
			checkSelect(t, d, counting[int32](several), flags)
			checkRuns(t, d, mapped(reference.CumSum[int32, bool], flags))
		}
		for _, n := range tileEdges() {
			checkRuns(t, d, runsOf[int32](n, 16))
		}
	})
}

func TestOneRunSpansEverything(t *testing.T) {
	eachScan(t, func(t *testing.T, d *ops.Device) {
		for _, n := range []int{1, maxTile, several} {
			checkRuns(t, d, make([]int32, n))
		}
		checkRuns(t, d, runsOf[int32](5*several, 3*maxTile))
	})
}

func TestDistinctElementsAreAllRuns(t *testing.T) {
	eachScan(t, func(t *testing.T, d *ops.Device) { checkRuns(t, d, counting[int32](several)) })
}

func TestEachNaNIsARunOfItsOwn(t *testing.T) {
	nan, negative := math.Float64frombits(0xFFF0_0000_0000_0001), math.Copysign(0, -1)
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		values, lengths := ops.Runs(upload(t, d, []float64{nan, nan, negative, 0, 1, 1, nan}))
		verify(t, d, gives(values, nan, nan, negative, 1, nan), gives(lengths, 1, 1, 2, 2, 1))
	})
}

func TestSelectionIsRowMajorOverViews(t *testing.T) {
	shape, views := []int{67, 61, 3}, []view{slice(0, 1, 66), transpose(1, 0, 2)}
	stored, mask := below[uint8](1, product(shape), 2), noise[bool](2, 61*65)
	l := layoutOf(shape, views...)
	data, keep := read(stored, l), read(mask, layoutOf([]int{61, 65, 1}, broadcast(l.shape...)))
	wantValues, wantLengths := reference.Runs(data)
	eachLimit(t, func(t *testing.T, d *ops.Device) {
		x := viewed(upload(t, d, stored, shape...), views...)
		values, lengths := ops.Runs(x)
		verify(t, d, gives(ops.Select(x, ops.Of(mask, 61, 65, 1)), reference.Select(data, keep)...))
		verify(t, d, gives(values, wantValues...), gives(lengths, wantLengths...))
	})
}

func TestGatherReachesPastTheDescriptorRange(t *testing.T) {
	shape := []int{101, 301}
	data, at := noise[int16](1, product(shape)), below[uint16](2, 7*500, product(shape))
	want := make([]int16, len(at))
	require.True(t, reference.Gather(want, mapped(reference.Abs[int16], read(data, layoutOf(shape, transpose(1, 0)))), at))
	eachLimit(t, func(t *testing.T, d *ops.Device) {
		got := ops.Gather(ops.Abs(upload(t, d, data, shape...).Transpose()), ops.Of(at, 7, 500))
		assert.Equal(t, []int{7, 500}, got.Shape())
		verify(t, d, gives(got, want...))
	})
}

func TestGatherOutOfRangeIsAnErrorAndWritesNothing(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		x, dst, s := upload(t, d, []int32{1, 2, 3}), upload(t, d, []int32{7, 8}), []int32{7, 8}
		for _, stray := range []int{3, -1, 1 << 32, math.MinInt} {
			got := ops.Gather(x, ops.Of([]int{0, stray}))
			assert.ErrorIs(t, d.Run(t.Context(), ops.Into(dst, got)), ops.ErrRange, stray)
			assert.ErrorIs(t, d.Run(t.Context(), ops.Into(s, got)), ops.ErrRange, stray)
			assert.Equal(t, []int32{7, 8}, s)
			verify(t, d, gives(dst, 7, 8))
		}
		_, err := ops.Gather(upload(t, d, make([]int32, 300)), ops.Of([]int8{-1})).Item(t.Context())
		assert.ErrorIs(t, err, ops.ErrRange, "an int8 of -1 is not 255")
	})
}

func TestLengthsThatDependOnTheDataFeedOtherOperations(t *testing.T) {
	keys, other := runsOf[int32](several, 16), noise[int32](2, several)
	wantValues, wantLengths := reference.Runs(keys)
	starts := reference.Indexes(notEqual[int32]().heads(keys, several, nil))
	eachLimit(t, func(t *testing.T, d *ops.Device) {
		x := upload(t, d, keys)
		values, lengths := ops.Runs(x)
		at := ops.Indexes(ops.FlagHeads(x, ops.NotEqual))
		for _, shape := range [][]int{values.Shape(), lengths.Shape(), at.Shape(), ops.Add(at, 1).Shape()} {
			assert.Equal(t, []int{-1}, shape)
		}
		verify(t, d, gives(ops.Max(lengths), slices.Max(wantLengths)), gives(ops.Sum[int](lengths), several))
		verify(t, d, gives(ops.Gather(ops.Of(other), at), read(other, layout{at: starts})...))
		if !thorough(d) {
			return
		}
		long := zipped(reference.Greater[int], wantLengths, slices.Repeat([]int{20}, len(wantLengths)))
		verify(t, d,
			gives(ops.Sub(ops.CumSum[int](lengths), lengths), starts...),
			gives(ops.Select(values, ops.Greater(lengths, 20)), reference.Select(wantValues, long)...),
			gives(ops.Diff(at), wantLengths[:len(wantLengths)-1]...),
			gives(at.Slice(0, 1, 3), starts[1:3]...))
	})
}

func TestCloneFixesALength(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		at, err := ops.Clone(t.Context(), d, ops.Indexes(upload(t, d, []bool{false, true, true})))
		require.NoError(t, err)
		assert.Equal(t, []int{2}, closeLater(t, at).Shape())
		verify(t, d, gives(at, 1, 2))
	})
}

func TestLengthsThatTurnOutWrongAreErrors(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		indexes := func(flags ...bool) ops.Tensor[int] { return ops.Indexes(upload(t, d, flags)) }
		got := []int{7}
		for _, x := range []ops.Tensor[int]{
			ops.Max(indexes(false, false)),
			ops.Add(indexes(true, true, false), indexes(true, true, true)),
			indexes(true, false).Slice(0, 0, 2),
		} {
			assert.ErrorIs(t, d.Run(t.Context(), ops.Into(&got, x)), ops.ErrShape)
			assert.Equal(t, []int{7}, got)
		}
	})
}
