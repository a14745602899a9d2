package tests

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/ops"
)

// blames asserts that err has the cause, and names op and the line that calls this function's caller.
func blames(t *testing.T, err, cause error, op string) {
	t.Helper()
	_, file, line, _ := runtime.Caller(2)
	var e *ops.Error
	if assert.ErrorIs(t, err, cause) && assert.ErrorAs(t, err, &e) {
		assert.Equal(t, op, e.Op)
		assert.Equal(t, fmt.Sprintf("%s:%d", filepath.Base(file), line), filepath.Base(e.Pos))
		assert.ErrorContains(t, err, op)
	}
}

// refused asserts that x, built on the calling line, carries an error and passes it on.
func refused[T ops.Elem](t *testing.T, x ops.Tensor[T], cause error, op string) {
	t.Helper()
	blames(t, x.Err(), cause, op)
	_, err := ops.Count(ops.Equal(x, x).Expand(0)).Item(t.Context())
	blames(t, err, cause, op)
}

func TestBadShapesAreRefusedWhereTheyAreWritten(t *testing.T) {
	data := make([]uint8, 6)
	x, row, column := ops.Of(data, 2, 3), ops.Of(data[:3]), ops.Of(data[:2], 2, 1)
	refused(t, ops.Of(data, 4, 2), ops.ErrShape, "Of")
	refused(t, ops.Of(data, -2, -3), ops.ErrShape, "Of")
	refused(t, ops.Of(data, 6, 1, 1, 1, 1, 1, 1, 1, 1), ops.ErrShape, "Of")
	refused(t, ops.Of(data[:0], 1<<32, 1<<32), ops.ErrShape, "Of")
	refused(t, ops.Strided(data, []int{2, 3}, []int{4, 1}), ops.ErrShape, "Strided")
	refused(t, ops.Strided(data, []int{2, 3}, []int{-3, 1}), ops.ErrShape, "Strided")
	refused(t, ops.Strided(data, []int{5}, []int{1 << 62}), ops.ErrShape, "Strided")
	refused(t, ops.Strided(data, []int{2, 3}, []int{1}), ops.ErrShape, "Strided")
	refused(t, ops.Iota(-1), ops.ErrShape, "Iota")
	refused(t, ops.AbsDiff(x, x.Transpose()), ops.ErrShape, "AbsDiff")
	refused(t, ops.Add(ops.Iota(1<<35), ops.Iota(1<<35).Expand(1)), ops.ErrShape, "Add")
	refused(t, ops.Distance(x, row, ops.L1), ops.ErrShape, "Distance")
	refused(t, ops.RelativeDistance(x, column, ops.L1), ops.ErrShape, "RelativeDistance")
	refused(t, ops.IsClose(x, row, ops.Tolerance{}), ops.ErrShape, "IsClose")
	refused(t, x.Slice(2, 0, 1), ops.ErrShape, "Slice")
	refused(t, x.Slice(1, 2, 1), ops.ErrShape, "Slice")
	refused(t, x.Slice(1, 0, 4), ops.ErrShape, "Slice")
	refused(t, x.Index(0, 2), ops.ErrShape, "Index")
	refused(t, x.Index(0, -1), ops.ErrShape, "Index")
	refused(t, x.Expand(3), ops.ErrShape, "Expand")
	refused(t, x.Stride(0, 0), ops.ErrShape, "Stride")
	refused(t, x.Transpose(0, 0), ops.ErrShape, "Transpose")
	refused(t, x.Transpose(0), ops.ErrShape, "Transpose")
	refused(t, x.Reshape(5), ops.ErrShape, "Reshape")
	refused(t, x.Reshape(-1, 2), ops.ErrShape, "Reshape")
	refused(t, x.Broadcast(2, 6), ops.ErrShape, "Broadcast")
	refused(t, x.Broadcast(3), ops.ErrShape, "Broadcast")
	refused(t, ops.Max(x, 2), ops.ErrShape, "Max")
	refused(t, ops.Sum[int](x, 1, -1), ops.ErrShape, "Sum")
	refused(t, ops.Shift(ops.Max(x), 1, 0), ops.ErrShape, "Shift")
	refused(t, ops.CumSum[int](ops.Max(x)), ops.ErrShape, "CumSum")
	refused(t, ops.FlagHeadsAfter(x, row, ops.Less), ops.ErrShape, "FlagHeadsAfter")
	refused(t, ops.Select(row, ops.Less(x, 1)), ops.ErrShape, "Select")
}

func TestBadValuesAreRefusedWhereTheyAreWritten(t *testing.T) {
	small, long, float, flag := ops.Of([]uint8{1}), ops.Of([]int64{1}), ops.Of([]float32{1}), ops.Of([]bool{true})
	refused(t, ops.Add(small, 256), ops.ErrRange, "Add")
	refused(t, ops.Greater(small, -1), ops.ErrRange, "Greater")
	refused(t, ops.Less(small, 0.5), ops.ErrRange, "Less")
	refused(t, ops.MadSat(small, 1, 300), ops.ErrRange, "MadSat")
	refused(t, ops.Mul(long, 1e17), ops.ErrRange, "Mul")
	refused(t, ops.Sub(long, math.NaN()), ops.ErrRange, "Sub")
	refused(t, ops.Add(long, uint64(1<<63)), ops.ErrRange, "Add")
	refused(t, ops.Equal(small, true), ops.ErrRange, "Equal")
	refused(t, ops.Equal(flag, 1), ops.ErrRange, "Equal")
	refused(t, ops.Norm(small, "L3"), ops.ErrRange, "Norm")
	refused(t, ops.Norm(float, ops.Hamming), ops.ErrRange, "Norm")
	refused(t, ops.Distance(float, float, ops.Hamming2), ops.ErrRange, "Distance")
	refused(t, ops.Sum[int](float), ops.ErrRange, "Sum")
	refused(t, ops.CumSum[int](float), ops.ErrRange, "CumSum")
	refused(t, ops.Quantized(small, 0, 0), ops.ErrRange, "Quantized")
	refused(t, ops.Quantized(small, float32(math.Inf(1)), 0), ops.ErrRange, "Quantized")
	refused(t, ops.Quantized(small, 1, 1<<23+1), ops.ErrRange, "Quantized")
	refused(t, ops.IsClose(float, float, ops.Tolerance{Abs: -1}), ops.ErrRange, "IsClose")
	refused(t, ops.IsClose(float, float, ops.Tolerance{Rel: math.NaN()}), ops.ErrRange, "IsClose")
}

func TestABadStepStopsTheWholeRun(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		x, closed, s := upload(t, d, []uint8{1, 2, 3}), upload(t, d, []uint8{4, 5, 6}), []uint8{7, 8, 9}
		usesClosed := ops.Add(closed, 1)
		require.NoError(t, closed.Close())
		other, err := ops.Open("go")
		require.NoError(t, err)
		foreign := ops.New[uint8](closeLater(t, other), 3)
		var one uint8
		for name, c := range map[string]struct {
			step  ops.Step
			cause error
		}{
			"a bad formula":              {ops.Into(x, ops.Add(x, 256)), ops.ErrRange},
			"a tensor of another shape":  {ops.Into(x, x.Expand(0)), ops.ErrShape},
			"a source that would repeat": {ops.Into(x, x.Slice(0, 0, 1)), ops.ErrShape},
			"a short slice":              {ops.Into(s[:2], x), ops.ErrShape},
			"a variable for many":        {ops.Into(&one, x), ops.ErrShape},
			"a length from the data":     {ops.Into(s, ops.Select(x, ops.Less(x, 9))), ops.ErrShape},
			"a borrowed slice":           {ops.Into(ops.Of(s), x), ops.ErrReadOnly},
			"a formula":                  {ops.Into(ops.Add(x, 1), x), ops.ErrReadOnly},
			"a cast to the same type":    {ops.Into(ops.Cast[uint8](x), x), ops.ErrReadOnly},
			"a broadcast view":           {ops.Into(x.Index(0, 0).Broadcast(3), x), ops.ErrReadOnly},
			"a closed source":            {ops.Into(x, usesClosed), ops.ErrClosed},
			"a closed destination":       {ops.Into(closed.Slice(0, 0, 3), x), ops.ErrClosed},
			"the zero tensor":            {ops.Into(x, ops.Tensor[uint8]{}), ops.ErrClosed},
			"another device's source":    {ops.Into(x, foreign), ops.ErrDevice},
			"another device's result":    {ops.Into(foreign, x), ops.ErrDevice},
		} {
			steps := []ops.Step{ops.Into(x, ops.Const[uint8](0)), ops.Into(s, x), c.step}
			err := d.Run(t.Context(), steps...)
			assert.ErrorIs(t, err, c.cause, name)
			assert.ErrorAs(t, err, new(*ops.Error), name)
			_, err = d.Record(steps...)
			assert.ErrorIs(t, err, c.cause, name)
			assert.Equal(t, []uint8{1, 2, 3}, download(t, d, x), name)
			assert.Equal(t, []uint8{7, 8, 9}, s, name)
		}
	})
}

func TestNilAndZeroArgumentsAreErrors(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		x := ops.Of([]uint8{1})
		assert.Error(t, d.Run(t.Context(), ops.Step{}))
		assert.Error(t, d.Run(t.Context(), ops.Into((*uint8)(nil), x)))
		assert.Error(t, d.Run(t.Context(), ops.Into((*[]uint8)(nil), x)))
		assert.Error(t, d.Run(t.Context(), ops.Keep(nil, x)))
		assert.Error(t, ops.FlagHeads(x, nil).Err())
		assert.Error(t, ops.New[uint8](nil, 1).Err())
		assert.NoError(t, d.Run(t.Context()))
	})
	var zero ops.Tensor[uint8]
	assert.ErrorIs(t, zero.Err(), ops.ErrClosed)
	assert.Empty(t, zero.Shape())
	assert.NoError(t, zero.Close())
}

func TestItemNeedsOneElement(t *testing.T) {
	for _, n := range []int{0, 2} {
		_, err := ops.Of(make([]uint8, n)).Item(t.Context())
		assert.ErrorIs(t, err, ops.ErrShape)
	}
}

func TestImpossibleSizesAreRefusedAtOnce(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		refused(t, ops.New[uint8](d, -1), ops.ErrShape, "New")
		refused(t, ops.New[uint8](d, 1<<32, 1<<32), ops.ErrShape, "New")
		refused(t, ops.New[float64](d, 1<<42), ops.ErrMemory, "New")
		_, err := ops.Clone(t.Context(), d, ops.Iota(1<<42))
		assert.ErrorIs(t, err, ops.ErrMemory)
		var all []int
		assert.ErrorIs(t, d.Run(t.Context(), ops.Into(&all, ops.Iota(1<<42))), ops.ErrMemory)
		verify(t, d, gives(upload(t, d, []uint8{1}), 1))
	})
}

func TestACancelledContextRunsNothing(t *testing.T) {
	eachDevice(t, func(t *testing.T, d *ops.Device) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		x, s := upload(t, d, []uint8{1}), []uint8{2}
		assert.ErrorIs(t, d.Run(ctx, ops.Into(s, x), ops.Into(x, ops.Const[uint8](3))), context.Canceled)
		assert.Equal(t, []uint8{2}, s)
		verify(t, d, gives(x, 1))
	})
}

func TestAnUnknownDeviceIsNeverSubstituted(t *testing.T) {
	for _, name := range []string{"no such device", fmt.Sprint(len(ops.Devices())), "-1"} {
		_, err := ops.Open(name)
		assert.ErrorIs(t, err, ops.ErrDevice, name)
		assert.ErrorContains(t, err, name)
	}
}

func TestAClosedDeviceRefusesWork(t *testing.T) {
	for _, g := range targets {
		d, err := ops.Open(g.name)
		require.NoError(t, err)
		x := upload(t, d, []uint8{1})
		recorded, err := d.Record(ops.Into(x, ops.Of([]uint8{2})))
		require.NoError(t, err)
		require.NoError(t, d.Close())

		_, err = x.Values(t.Context())
		assert.ErrorIs(t, err, ops.ErrClosed)
		assert.ErrorIs(t, recorded.Run(t.Context()), ops.ErrClosed)
		assert.ErrorIs(t, ops.New[uint8](d, 1).Err(), ops.ErrClosed)
		assert.NoError(t, recorded.Close())
		assert.NoError(t, d.Close())
	}
}
