package tests

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/ops"
	"github.com/vkops/vkops/reference"
)

// streamed is enough int32s to take several pieces at the tiny limits.
const streamed = 9001

func TestStepsTakeEffectInTurn(t *testing.T) {
	a, b := noise[int32](1, streamed), noise[int32](2, streamed)
	eachLimit(t, func(t *testing.T, d *ops.Device) {
		x, y := upload(t, d, a), upload(t, d, b)
		var before, after int32
		sum, mixed := ops.Sum[int32](x), ops.BitXor(x, y) // each is read again at each use
		run(t, d, ops.Into(&before, sum), ops.Into(x, mixed), ops.Into(y, mixed), ops.Into(x, mixed), ops.Into(&after, sum))
		verify(t, d, gives(x, b...), gives(y, a...))
		assert.Equal(t, []int32{reference.Sum[int32](a), reference.Sum[int32](b)}, []int32{before, after})
	})
}

func TestTheLastWriteWins(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		x, got := closeLater(t, ops.New[uint8](d, 6)), make([]uint8, 6)
		var seen []uint8
		run(t, d,
			ops.Into(x, ops.Const[uint8](1)), ops.Into(got, x), ops.Into(&seen, x),
			ops.Into(x.Slice(0, 1, 4), ops.Const[uint8](2)), ops.Into(x.Slice(0, 3, 5), ops.Const[uint8](3)),
			ops.Into(got[1:3], x.Slice(0, 2, 4)), ops.Into(&seen, x))
		assert.Equal(t, []uint8{1, 2, 3, 1, 1, 1}, got)
		assert.Equal(t, []uint8{1, 2, 2, 3, 3, 1}, seen)
	})
}

func TestALaterStepReadsAGoSliceThatAnEarlierOneWrote(t *testing.T) {
	data := noise[int32](1, streamed)
	inverted := mapped(reference.BitNot[int32], data)
	eachLimit(t, func(t *testing.T, d *ops.Device) {
		s, old, fresh := slices.Clone(data), make([]int32, streamed), make([]int32, streamed-1)
		run(t, d, ops.Into(old, ops.Of(s)), ops.Into(s, ops.BitNot(ops.Of(s))), ops.Into(fresh, ops.Of(s[1:])))
		assert.NoError(t, mismatch(old, data))
		assert.NoError(t, mismatch(s, inverted))
		assert.NoError(t, mismatch(fresh, inverted[1:]))

		threshold, count := make([]int32, 1), 0
		run(t, d, ops.Into(&threshold[0], ops.Max(ops.Of(data))), ops.Into(&count, ops.Count(ops.Less(ops.Of(data), ops.Of(threshold)))))
		assert.Equal(t, streamed-1, count)
	})
}

func TestAGoSliceMayOverlapItsOwnSource(t *testing.T) {
	const side = 101
	data := noise[int32](1, side*side)
	inverted := mapped(reference.BitNot[int32], data)
	eachLimit(t, func(t *testing.T, d *ops.Device) {
		up, down, turned, kept := slices.Clone(data), slices.Clone(data), slices.Clone(data), slices.Clone(data)
		run(t, d, ops.Into(up[1:], ops.BitNot(ops.Of(up[:len(up)-1]))))
		assert.NoError(t, mismatch(up[1:], inverted[:len(up)-1]))
		run(t, d, ops.Into(down[:len(down)-1], ops.BitNot(ops.Of(down[1:]))))
		assert.NoError(t, mismatch(down[:len(down)-1], inverted[1:]))
		run(t, d, ops.Into(&turned, ops.Of(turned, side, side).Transpose()))
		assert.NoError(t, mismatch(turned, read(data, layoutOf([]int{side, side}, transpose(1, 0)))))
		keep := noise[bool](2, len(data))
		run(t, d, ops.Into(&kept, ops.Select(ops.Of(kept), ops.Of(keep))))
		assert.NoError(t, mismatch(kept, reference.Select(data, keep)))
	})
}

func TestGoMemoryIsNotReadAfterRunReturns(t *testing.T) {
	data := noise[int32](1, 1<<18)
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		s, x := slices.Clone(data), closeLater(t, ops.New[int32](d, len(data)))
		run(t, d, ops.Into(x, ops.BitNot(ops.Of(s))))
		clear(s)
		verify(t, d, gives(x, mapped(reference.BitNot[int32], data)...))
	})
}

func TestASliceVariableReusesItsCapacity(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		room := []int32{9, 9, 9, 9}
		got := room[:1]
		run(t, d, ops.Into(&got, ops.Of([]int32{1, 2, 3})))
		assert.Equal(t, []int32{1, 2, 3}, got)
		assert.Equal(t, []int32{1, 2, 3, 9}, room)
		run(t, d, ops.Into(&got, ops.Of(make([]int32, 5))))
		assert.Equal(t, make([]int32, 5), got)
		assert.Equal(t, []int32{1, 2, 3, 9}, room)
	})
}

func TestNewTensorsAreZeroEvenInReusedMemory(t *testing.T) {
	eachLimit(t, func(t *testing.T, d *ops.Device) {
		require.NoError(t, upload(t, d, noise[int32](1, streamed)).Close())
		verify(t, d, gives(closeLater(t, ops.New[int32](d, streamed)), make([]int32, streamed)...))
	})
}

func TestACloneIsIndependent(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		x := upload(t, d, []int32{1, 2, 3})
		var kept ops.Tensor[int32]
		run(t, d, ops.Keep(&kept, x), ops.Into(x, ops.Const[int32](0)))
		require.NoError(t, kept.Slice(0, 0, 1).Close(), "closing a view does nothing")
		got, err := closeLater(t, kept).Values(t.Context())
		require.NoError(t, err)
		assert.Equal(t, []int32{1, 2, 3}, got)
		last, err := kept.Index(0, 2).Item(t.Context())
		require.NoError(t, err)
		assert.Equal(t, int32(3), last)
	})
}

func TestAPlanRereadsItsSlicesAndRefillsItsDestinations(t *testing.T) {
	const n = 9001
	eachLimit(t, func(t *testing.T, d *ops.Device) {
		frame, threshold, previous := make([]uint8, n), make([]uint8, 1), closeLater(t, ops.New[uint8](d, n))
		var (
			count     int
			positions []int
		)
		moved := ops.Greater(ops.AbsDiff(ops.Of(frame), previous), ops.Of(threshold))
		recorded, err := d.Record(ops.Into(&count, ops.Count(moved)), ops.Into(&positions, ops.Indexes(moved)), ops.Into(previous, ops.Of(frame)))
		require.NoError(t, err)
		closeLater(t, recorded)
		for round, limit := range []uint8{200, 10, 255, 100} {
			last := slices.Clone(frame)
			copy(frame, noise[uint8](round, n))
			threshold[0] = limit
			require.NoError(t, recorded.Run(t.Context()))
			want := zipped(reference.Greater[uint8], zipped(reference.AbsDiff[uint8], frame, last), slices.Repeat(threshold, n))
			assert.Equal(t, reference.Count(want), count)
			assert.NoError(t, mismatch(positions, reference.Indexes(want)))
		}
	})
}

func TestNamedTypesAreElements(t *testing.T) {
	type (
		sample  int16
		samples []sample
	)
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		got := make(samples, 2)
		run(t, d, ops.Into(got, ops.AddSat(ops.Of(samples{1, 32767}), sample(2))))
		assert.Equal(t, samples{3, 32767}, got)
	})
}

func TestGoInputsStreamThroughLessMemoryThanTheyTake(t *testing.T) {
	const n = 1 << 29
	data := make([]uint8, n) // untouched pages cost nothing
	data[0], data[n/2], data[n-1] = 1, 2, 3
	for _, g := range targets {
		d, err := ops.Open(g.name) // not the shared one, whose pools other tests have filled
		require.NoError(t, err)
		verify(t, closeLater(t, d), gives(ops.Sum[int](ops.Of(data)), 6))
		stats := d.Stats()
		assert.Less(t, stats.DeviceBytes+stats.StagingBytes, int64(n), g.info.Name)
	}
}
