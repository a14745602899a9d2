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

func newHost[T ops.Elem](t *testing.T, d *ops.Device, n int) *ops.Host[T] {
	t.Helper()
	h, err := ops.NewHost[T](d, n)
	require.NoError(t, err)
	return closeLater(t, h)
}

func TestHostSlicesAreSourcesAndDestinations(t *testing.T) {
	const n = 20011
	eachLimit(t, func(t *testing.T, d *ops.Device) {
		src, dst := newHost[uint8](t, d, n).Slice(), newHost[uint8](t, d, n).Slice()
		require.Equal(t, make([]uint8, n), dst)
		stored := closeLater(t, ops.New[uint8](d, n))
		for round := range 3 {
			data := noise[uint8](round, n)
			inverted := mapped(reference.BitNot[uint8], data)
			copy(src, data)
			run(t, d, ops.Into(stored, ops.BitNot(ops.Of(src))))
			clear(src) // the Run has read it, though its destination is a tensor
			run(t, d, ops.Into(dst, stored))
			require.NoError(t, mismatch(dst, inverted))

			// Parts of a slice, at odd offsets, overlapping, and beside elements that must not change.
			run(t, d, ops.Into(dst[3:n-2], ops.BitNot(ops.Of(dst[1:n-4]))))
			require.NoError(t, mismatch(dst, slices.Concat(inverted[:3], data[1:n-4], inverted[n-2:])))
		}
	})
}

func TestHostSlicesStartAsZerosInReusedMemory(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		for range 3 {
			h := newHost[int32](t, d, 1000)
			require.Equal(t, make([]int32, 1000), h.Slice())
			copy(h.Slice(), noise[int32](1, 1000))
			require.NoError(t, h.Close())
			require.NoError(t, d.Wait(t.Context()))
		}
	})
}

func TestAHostSliceIsAPlainSliceToAnotherDevice(t *testing.T) {
	other := target{name: "go"}.device(t, tiny)
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		s := newHost[int16](t, d, 3).Slice()
		run(t, other, ops.Into(s, ops.Of([]int16{1, 2, 3})))
		verify(t, d, gives(ops.Of(s), 1, 2, 3))
	})
}

func TestBadHostSizesAreRefused(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		assert.Empty(t, newHost[int64](t, d, 0).Slice())
		for n, want := range map[int]error{-1: ops.ErrShape, math.MaxInt: ops.ErrShape, 1 << 44: ops.ErrMemory} {
			_, err := ops.NewHost[int64](d, n)
			assert.ErrorIs(t, err, want, "%d elements", n)
		}
	})
}
