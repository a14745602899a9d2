package tests

import (
	"image"
	"image/color"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/imageops"
	"github.com/vkops/vkops/internal/engine"
	"github.com/vkops/vkops/internal/plan"
	"github.com/vkops/vkops/ops"
)

// Each test here is an input that has broken another library.

func repeated[T ops.Elem](v T, n int) ops.Tensor[T] { return ops.Of(slices.Repeat([]T{v}, n)) }

func compare[T ops.Number](t *testing.T, d *ops.Device, got, want []T) ops.Report {
	report, err := ops.Compare(t.Context(), upload(t, d, got), upload(t, d, want), ops.Tolerance{})
	require.NoError(t, err)
	return report
}

func TestAccumulatorsDoNotOverflow(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		for n, want := range map[int]float64{33026: 2147515650, 66052: 4295031300} {
			verify(t, d, gives(ops.Distance(repeated[uint8](255, n), repeated[uint8](0, n), ops.L2Squared), want))
		}
	})
}

func TestTheMostNegativeIntegerHasAMagnitude(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		low, high := repeated[int32](math.MinInt32, 5), repeated[int32](math.MaxInt32, 5)
		verify(t, d,
			gives(ops.AbsDiff(low, high), slices.Repeat([]int32{math.MaxInt32}, 5)...),
			gives(ops.Distance(low, high, ops.LInf), 4294967295),
			gives(ops.Distance(low, high, ops.L1), 21474836475))
		a, b := ops.Of([]int8{-128}), ops.Of([]int8{0})
		verify(t, d, gives(ops.AbsDiff(a, b), 127), gives(ops.Distance(a, b, ops.LInf), 128))
	})
}

func TestUnsignedErrorsDoNotWrap(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		report := compare(t, d, []uint8{3, 200}, []uint8{5, 190})
		assert.Equal(t, 10.0, report.MaxAbs)
		assert.Equal(t, []int{1}, report.Worst)
	})
}

func TestMadSatClampsOnlyTheExactResult(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		for _, n := range []int{3, 7, 33, 67} {
			verify(t, d, gives(ops.MadSat(repeated[uint16](50000, n), 50000, 0), slices.Repeat([]uint16{65535}, n)...))
		}
		verify(t, d,
			gives(ops.MadSat(ops.Of([]uint16{200}), 200, 30000), 65535),
			gives(ops.MadSat(ops.Of([]int16{200}), 200, -20000), 20000),
			gives(ops.MadSat(ops.Of([]int64{2}), -3, 0), -6))
	})
}

func TestAMixDoesNotDependOnTrackOrder(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		tracks := ops.Of([]int16{30000, -30000, 30000, 30000, -30000, 30000}, 3, 2)
		verify(t, d, gives(ops.Cast[int16](ops.Sum[int32](tracks, 0)), 30000, 30000))
	})
}

func TestNaNIsUnequalAtEveryPosition(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		x := repeated(float32(math.NaN()), 37)
		verify(t, d,
			gives(ops.Count(ops.NotEqual(x, x)), 37), gives(ops.Count(ops.Equal(x, x)), 0),
			gives(ops.Count(ops.Less(x, x)), 0), gives(ops.Count(ops.LessEqual(x, x)), 0),
			gives(ops.Count(ops.Greater(x, x)), 0), gives(ops.Count(ops.GreaterEqual(x, x)), 0))
	})
}

func TestNaNFailsACheck(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		got, want := []float32{1, float32(math.NaN()), 3, 4, 5}, []float32{1, 2, 3, 4, 5}
		report := compare(t, d, got, want)
		assert.Equal(t, 1, report.Mismatches)
		assert.Equal(t, []int{1}, report.Worst)
		assert.True(t, math.IsNaN(download(t, d, ops.Distance(ops.Of(got), ops.Of(want), ops.LInf))[0]))
	})
}

func TestSubnormalsAreNotFlushed(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		a, b := ops.Of([]float32{math.Float32frombits(1)}), ops.Of([]float32{math.Float32frombits(3)})
		least, zero := ops.Of([]ops.Float16{{Bits: 1}}), ops.Of([]ops.Float16{{}})
		verify(t, d,
			gives(ops.Less(a, b), true), gives(ops.AbsDiff(a, b), math.Float32frombits(2)),
			gives(ops.Equal(least, zero), false), gives(ops.Distance(least, zero, ops.LInf), 0x1p-24))
	})
}

func TestQuantizedValuesAreNotComparedRaw(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		a, b := ops.Quantized(ops.Of([]uint8{100, 120}), 0.25, 0), ops.Quantized(ops.Of([]uint8{40, 40}), 1, 10)
		verify(t, d, gives(ops.Greater(a, b), false, false), gives(ops.Equal(a, b), false, true))
	})
}

func TestACheckDoesNotPassByStretching(t *testing.T) {
	data := make([]float32, 3)
	_, err := ops.Compare(t.Context(), ops.Of(data, 3, 1), ops.Of(data), ops.Tolerance{})
	require.ErrorIs(t, err, ops.ErrShape)
	assert.Regexp(t, `\b3\D+1\b.*\b3\b`, err.Error())
}

func TestASubRectangleIsNotReadFlat(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		inner := upload(t, d, counting[int32](12), 3, 4).Slice(0, 1, 3).Slice(1, 1, 3)
		verify(t, d, gives(inner, 5, 6, 9, 10), gives(ops.Sum[int32](inner), 30))
	})
}

func TestLongKeysDoNotPassThroughFloat64(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		values, lengths := ops.Runs(ops.Of([]int64{1 << 60, 1<<60 + 1, 1<<60 + 1}))
		verify(t, d, gives(values, 1<<60, 1<<60+1), gives(lengths, 1, 2))
	})
}

// checkLastElement checks that the last of n elements is seen, and is written.
func checkLastElement(t *testing.T, d *ops.Device, n int) {
	x := closeLater(t, ops.New[uint8](d, n))
	run(t, d, ops.Into(x.Index(0, n-1), ops.Const[uint8](1)), ops.Into(x, ops.BitNot(x)))
	differs := ops.NotEqual(x, 255)
	verify(t, d, gives(ops.Count(differs), 1), gives(ops.Indexes(differs), n-1))
}

func TestTheLastOfTooManyGroupsIsSeen(t *testing.T) {
	t.Run("few groups allowed", func(t *testing.T) {
		few := variant{"few-groups", engine.Options{Limits: plan.Limits{Groups: 3}}}
		eachVariant(t, func(t *testing.T, d *ops.Device) {
			for perGroup := 128; perGroup <= 1<<16; perGroup *= 2 {
				checkLastElement(t, d, 3*perGroup+1)
			}
		}, few)
	})
	t.Run("the real limit", func(t *testing.T) {
		eachVariant(t, func(t *testing.T, d *ops.Device) {
			perGroup := 1 << 14
			if kind := d.Info().Kind; kind == "software" || kind == "go" {
				perGroup = 1 << 9 // a gigabyte would take these too long
			}
			checkLastElement(t, d, 65535*perGroup+1)
		}, asIs)
	})
}

func TestWorkGoesOnPastTheDescriptorRange(t *testing.T) {
	narrow := variant{"1KiB", engine.Options{Limits: plan.Limits{WindowBytes: 1024}}}
	eachVariant(t, func(t *testing.T, d *ops.Device) {
		sevens := upload(t, d, slices.Repeat([]int32{7}, 1000))
		values, lengths := ops.Runs(sevens)
		verify(t, d, gives(ops.Sum[int32](sevens), 7000), gives(values, 7), gives(lengths, 1000))
	}, narrow)
}

func TestAlphaAndLowBytesCount(t *testing.T) {
	pixel := image.Rect(0, 0, 1, 1)
	opaque, transparent, dark, light := image.NewNRGBA(pixel), image.NewNRGBA(pixel), image.NewGray16(pixel), image.NewGray16(pixel)
	opaque.Set(0, 0, color.Black)
	dark.Set(0, 0, color.Gray16{Y: 0x4000})
	light.Set(0, 0, color.Gray16{Y: 0x407F})
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		verify(t, d,
			gives(ops.Count(ops.Any(ops.NotEqual(imageops.Of(opaque), imageops.Of(transparent)), 2)), 1),
			gives(ops.Distance(imageops.Of16(dark), imageops.Of16(light), ops.LInf), 127))
	})
}
