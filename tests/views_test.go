package tests

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/ops"
	"github.com/vkops/vkops/reference"
)

var (
	viewShape = []int{6, 37, 41, 3}
	// writableViews start with those that Vulkan devices always get.
	writableViews = [][]view{
		{slice(1, 5, 30), slice(2, 3, 40)},
		{index(3, 1)},
		{transpose(2, 0, 3, 1)},
		{slice(2, 1, 41), transpose(1, 0, 2, 3), reshape(37, 720), stride(1, 7)},
		{reshape(2, 3, 1, 37, 41, 1, 3, 1), transpose(7, 6, 5, 4, 3, 2, 1, 0), stride(3, 2)},
		{},
		{slice(0, 1, 5)},
		{slice(1, 7, 7)},
		{index(0, 5), index(0, 36), index(0, 40), index(0, 2)},
		{expand(4), expand(0), stride(2, 5)},
		{stride(0, 100), stride(2, 2)},
		{transpose(0, 3, 1, 2), reshape(6 * 37 * 41 * 3), slice(0, 11, 9000)},
		{reshape(222, 123), transpose(1, 0), reshape(41, 3, 222), index(1, 2)},
	}
)

func TestViewsRead(t *testing.T) {
	data := noise[uint8](1, product(viewShape))
	doubled := zipped(reference.Add[uint8], data, data)
	repeats := [][]view{{index(1, 3), expand(1), broadcast(2, 6, 5, 41, 3)}}
	eachLimit(t, func(t *testing.T, d *ops.Device) {
		stored, borrowed := upload(t, d, data, viewShape...), ops.Of(data, viewShape...)
		for _, views := range affordable(d, 6, append(repeats, writableViews...)) {
			l := layoutOf(viewShape, views...)
			assert.True(t, slices.Equal(l.shape, viewed(stored, views...).Shape()), "shape of %v", views)
			verify(t, d, gives(viewed(ops.Add(stored, borrowed), views...), read(doubled, l)...).about("%v", views))
			if thorough(d) {
				verify(t, d, gives(viewed(stored, views...), read(data, l)...), gives(viewed(borrowed, views...), read(data, l)...))
			}
		}
	})
}

func checkViewsWrite[T reference.Elem](t *testing.T, d *ops.Device, few int) {
	guard := noise[T](1, product(viewShape))
	for _, views := range affordable(d, few, writableViews) {
		stored, l := upload(t, d, guard, viewShape...), layoutOf(viewShape, views...)
		data := noise[T](2, len(l.at))
		run(t, d, ops.Into(viewed(stored, views...), ops.Of(data).Reshape(l.shape...)))
		verify(t, d, gives(stored, written(guard, l, data)...).about("%v", views))
	}
}

func TestViewsWriteOnlyTheirOwnElements(t *testing.T) {
	eachLimit(t, func(t *testing.T, d *ops.Device) {
		checkViewsWrite[uint8](t, d, 5)
		checkViewsWrite[int16](t, d, 1)
		checkViewsWrite[float64](t, d, 1)
		checkViewsWrite[int32](t, d, 0)
	})
}

func TestNegativeAxesCountFromTheEnd(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		x := ops.Of(counting[int32](24), 2, 3, 4).Slice(-1, 1, 4).Stride(-1, 2).Index(-3, 1).Expand(-1).Transpose(-2, 0, -1)
		require.Equal(t, []int{2, 3, 1}, x.Shape())
		assert.Equal(t, []int{1, 3, 2}, x.Transpose().Shape())
		verify(t, d, gives(x, 13, 17, 21, 15, 19, 23))
	})
}

func TestStridedSkipsPadding(t *testing.T) {
	const h, w, pitch = 45, 3 * 67, 256
	data := noise[uint8](1, h*pitch)
	want := read(data, layoutOf([]int{h, pitch}, slice(1, 0, w)))
	exact := data[:(h-1)*pitch+w] // the last row has no padding, as in a sub-image
	eachLimit(t, func(t *testing.T, d *ops.Device) {
		verify(t, d, gives(ops.Strided(exact, []int{h, w / 3, 3}, []int{pitch, 3, 1}), want...))
		verify(t, d, gives(ops.Strided([]uint8{1, 2, 3, 4}, []int{2, 2, 3}, []int{0, 1, 1}), 1, 2, 3, 2, 3, 4, 1, 2, 3, 2, 3, 4))
	})
}

func TestConstAndIotaStoreNothing(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		x := closeLater(t, ops.New[int](d, 2, 3))
		run(t, d, ops.Into(x.Slice(1, 1, 3), ops.Const(7)))
		verify(t, d, gives(ops.Add(x, ops.Iota(6).Reshape(3, 2).Transpose()), 0, 9, 11, 1, 10, 12))
		verify(t, d, gives(ops.Iota(1<<40).Slice(0, 1<<32-1, 1<<32+2), 1<<32-1, 1<<32, 1<<32+1))
	})
}

func TestEveryLengthAtEveryOffset(t *testing.T) {
	eachDevice(t, forElems(elemChecks.lengthsAndOffsets, "uint8", "int16", "float64"))
}

// lengthsAndOffsets fills each row of a guarded tensor from a different offset and length.
func (elemOf[T]) lengthsAndOffsets(t *testing.T, d *ops.Device) {
	vector := 16 / len(bytesOf(make([]T, 1)))
	lengths, pitch := 3*vector+2, 5*vector
	a, b, pick := noise[T](1, pitch), noise[T](2, pitch), noise[bool](3, pitch)
	chosen := make([]T, pitch)
	reference.Where(chosen, pick, a, b)
	source := ops.Where(upload(t, d, pick), upload(t, d, a), upload(t, d, b))
	for to := range vector {
		from := (3*to + to/4) % vector
		want := noise[T](4, lengths*pitch)
		dst := upload(t, d, want, lengths, pitch)
		for n := range lengths {
			run(t, d, ops.Into(dst.Index(0, n).Slice(0, to, to+n), source.Slice(0, from, from+n)))
			copy(want[n*pitch+to:], chosen[from:from+n])
		}
		verify(t, d, gives(dst, want...).about("from offset %d to offset %d, in rows of %d", from, to, pitch))
	}
}

func TestGoDestinationsKeepTheirGuards(t *testing.T) {
	data := noise[uint8](1, 80)
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		x := upload(t, d, data)
		for offset := range 5 {
			for n := range 50 {
				got, want := noise[uint8](2, 64), noise[uint8](2, 64)
				run(t, d, ops.Into(got[offset:offset+n], ops.BitNot(x.Slice(0, offset, offset+n))))
				reference.BitNot(want[offset:offset+n], data[offset:])
				require.NoError(t, mismatch(got, want), "%d elements at offset %d", n, offset)
			}
		}
	})
}

func TestSourceAndDestinationMayOverlap(t *testing.T) {
	const side = 150
	const n = side * side
	shape := []int{side, side}
	data := noise[uint8](1, n)
	eachLimit(t, func(t *testing.T, d *ops.Device) {
		for _, c := range affordable(d, 4, []struct{ dst, src []view }{
			{},
			{[]view{reshape(n), slice(0, 1, n)}, []view{reshape(n), slice(0, 0, n-1)}},
			{[]view{reshape(n), slice(0, 0, n-1)}, []view{reshape(n), slice(0, 1, n)}},
			{nil, []view{transpose(1, 0)}},
			{nil, []view{index(0, 3), broadcast(side, side)}},
			{[]view{stride(1, 2)}, []view{slice(1, 1, side), stride(1, 2)}},
			{[]view{slice(0, 1, side)}, []view{slice(0, 0, side-1)}},
			{[]view{slice(1, 0, side/2)}, []view{stride(1, 2)}},
		}) {
			x := upload(t, d, data, shape...)
			run(t, d, ops.Into(viewed(x, c.dst...), ops.BitNot(viewed(x, c.src...))))
			moved := mapped(reference.BitNot[uint8], read(data, layoutOf(shape, c.src...)))
			verify(t, d, gives(x, written(data, layoutOf(shape, c.dst...), moved)...).about("%v", c))
		}

		x := upload(t, d, data)
		run(t, d, ops.Into(x, ops.AdjacentDifference(x)))
		verify(t, d, gives(x, mapped(reference.AdjacentDifference[uint8], data)...))
		run(t, d, ops.Into(x, ops.CumSum[uint8](x)))
		verify(t, d, gives(x, data...))
	})
}

func TestViewsThatShareWordsAreBothWritten(t *testing.T) {
	const n = 5001
	data := noise[uint8](1, 3*n)
	eachLimit(t, func(t *testing.T, d *ops.Device) {
		pixels := closeLater(t, ops.New[uint8](d, n, 3))
		var steps []ops.Step
		for channel := range 3 {
			steps = append(steps, ops.Into(pixels.Index(1, channel), ops.Of(data, 3, n).Index(0, channel)))
		}
		run(t, d, steps...)
		verify(t, d, gives(pixels, read(data, layoutOf([]int{3, n}, transpose(1, 0)))...))
	})
}
