package tests

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/ops"
	"github.com/vkops/vkops/reference"
)

// A fuse is a context that is cancelled by looking at it often enough, which
// stops a job at each point where it can stop, whatever the clock does.
type fuse struct {
	context.Context
	cancel context.CancelFunc
	looks  atomic.Int64
}

func newFuse(t *testing.T, looks int) *fuse {
	f := &fuse{}
	f.Context, f.cancel = context.WithCancel(t.Context())
	f.looks.Store(int64(looks))
	return f
}

func (f *fuse) Err() error {
	if f.looks.Add(-1) < 0 {
		f.cancel()
	}
	return f.Context.Err()
}

// atEachStop calls try with contexts that last ever longer, until it is no longer cancelled.
func atEachStop(t *testing.T, try func(ctx context.Context) error) {
	t.Helper()
	for looks := 0; ; looks += 1 + looks/4 {
		err := try(newFuse(t, looks))
		if err == nil {
			return
		}
		require.ErrorIs(t, err, context.Canceled)
	}
}

// manyPieces is the length of a job that is split many times under the tiny limits, on the Go device too.
const manyPieces = 100003

func TestCancellingPartWayMarksOnlyTheDestination(t *testing.T) {
	data, old := noise[uint32](1, manyPieces), noise[uint32](2, manyPieces)
	want := mapped(reference.BitNot[uint32], data)
	eachVariant(t, func(t *testing.T, d *ops.Device) {
		x, dst, marked := upload(t, d, data), upload(t, d, old), 0
		atEachStop(t, func(ctx context.Context) error {
			run(t, d, ops.Into(dst, ops.Of(old))) // this also clears the mark
			runErr := d.Run(ctx, ops.Into(dst, ops.BitNot(x)))
			got, err := dst.Values(t.Context())
			if err == nil {
				assert.True(t, slices.Equal(got, want) || runErr != nil && slices.Equal(got, old), "part of a result was read as a whole")
				return runErr
			}
			marked++
			require.Error(t, runErr)
			require.ErrorIs(t, err, context.Canceled)
			_, err = ops.Clone(t.Context(), d, ops.BitNot(dst))
			assert.ErrorIs(t, err, context.Canceled, "computing from it")
			run(t, d, ops.Into(dst.Slice(0, 0, 8), ops.Of(old[:8])))
			_, err = dst.Values(t.Context())
			assert.ErrorIs(t, err, context.Canceled, "after overwriting a part")

			require.NoError(t, d.Wait(t.Context()))
			verify(t, d, gives(x, data...))
			return runErr
		})
		assert.Positive(t, marked)
	}, tiny)
}

func TestACancelledRunLeavesGoMemoryAloneInARace(t *testing.T) {
	data := noise[uint32](1, manyPieces)
	want := mapped(reference.BitNot[uint32], data)
	eachVariant(t, func(t *testing.T, d *ops.Device) {
		for _, memory := range [][2][]uint32{
			{make([]uint32, manyPieces), make([]uint32, manyPieces)},
			{newHost[uint32](t, d, manyPieces).Slice(), newHost[uint32](t, d, manyPieces).Slice()},
		} {
			src, dst, stopped := memory[0], memory[1], 0
			atEachStop(t, func(ctx context.Context) error {
				copy(src, data)
				err := d.Run(ctx, ops.Into(dst, ops.BitNot(ops.Of(src))))
				if err == nil {
					assert.NoError(t, mismatch(dst, want))
				}
				stopped += count(err != nil && slices.Max(dst) > 0)
				clear(src)
				clear(dst)
				require.NoError(t, d.Wait(t.Context()))
				assert.Zero(t, slices.Max(dst), "written after Run returned")
				return err
			})
			assert.Positive(t, stopped, "runs that stopped part-way")
		}
	}, tiny)
}

func TestACancelledCloneOrSelectionKeepsNoMemory(t *testing.T) {
	data := noise[uint32](1, manyPieces/4)
	for _, g := range targets {
		d := g.open(t, tiny)
		atEachStop(t, func(ctx context.Context) error {
			x := ops.Of(data)
			kept, err := ops.Clone(ctx, d, ops.BitNot(ops.Select(x, ops.Less(x, 1<<31))))
			require.NoError(t, kept.Close())
			require.Zero(t, d.Stats().TensorBytes)
			return err
		})
	}
}

// BenchmarkCancellation reports how long Run takes to return once its context is cancelled.
func BenchmarkCancellation(b *testing.B) {
	const n = 1 << 25
	data := noise[float32](1, n)
	chain := func(x ops.Tensor[float32], links int) ops.Tensor[float32] {
		for range links {
			x = ops.Sqrt(ops.Add(x, 1))
		}
		return x
	}
	for _, g := range targets {
		d := g.open(b, asIs)
		resident, err := ops.Clone(b.Context(), d, ops.Of(data))
		require.NoError(b, err)
		host, err := ops.NewHost[float32](d, n)
		require.NoError(b, err)
		links := 2
		for name, formula := range map[string]func() ops.Tensor[float32]{
			"resident": func() ops.Tensor[float32] { return chain(resident, 2) },
			"stream":   func() ops.Tensor[float32] { return chain(ops.Of(data), 2) },
			"host":     func() ops.Tensor[float32] { return chain(ops.Of(host.Slice()), 2) },
			"compile":  func() ops.Tensor[float32] { links++; return chain(resident, links) },
		} {
			b.Run(g.label()+"/"+name, func(b *testing.B) {
				if name != "compile" {
					require.NoError(b, d.Run(b.Context(), ops.Into(new(float32), ops.Max(formula()))))
				}
				var worst time.Duration
				for b.Loop() {
					worst = max(worst, cancellationDelay(b, d, ops.Max(formula())))
				}
				b.ReportMetric(float64(worst.Microseconds())/1000, "worst-ms")
			})
		}
	}
}

// cancellationDelay runs x again and again until a deadline passes, and returns how late the last Run was.
func cancellationDelay(b *testing.B, d *ops.Device, x ops.Tensor[float32]) time.Duration {
	deadline := time.Now().Add(20 * time.Millisecond)
	ctx, cancel := context.WithDeadline(b.Context(), deadline)
	defer cancel()
	var err error
	for err == nil {
		err = d.Run(ctx, ops.Into(new(float32), x))
	}
	late := time.Since(deadline)
	require.True(b, errors.Is(err, context.DeadlineExceeded), "got %v", err)
	require.NoError(b, d.Wait(b.Context()))
	return late
}
