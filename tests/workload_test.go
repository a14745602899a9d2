package tests

import (
	"cmp"
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/vkops/vkops/ops"
)

// A workload uses every part of a device, in stages that may be repeated if they fail.
type workload struct {
	device *ops.Device
	data   []uint32
	x, y   ops.Tensor[uint32]
}

// wrongResult is the one error that no fault excuses.
type wrongResult struct{ error }

// newWorkload returns one whose data differ with the round, so that no stale result is right.
func newWorkload(d *ops.Device, round int) *workload {
	return &workload{device: d, data: noise[uint32](round, 20001)}
}

func (w *workload) expect(ctx context.Context, e expectation) error {
	if err := w.device.Run(ctx, e.step); err != nil {
		return err
	}
	if err := e.check(); err != nil {
		return wrongResult{err}
	}
	return nil
}

// A stage is one step of a workload.
type stage func(*workload, context.Context) error

var (
	wholeWorkload = []stage{
		(*workload).upload, (*workload).mapped, (*workload).reduce, (*workload).scan,
		(*workload).choose, (*workload).replay, (*workload).download, (*workload).allocate,
	}
	// shortWorkload makes every kind of call, and builds one kernel.
	shortWorkload = []stage{(*workload).upload, (*workload).mapped, (*workload).download}
)

// ownBlock is too many bytes for the block that a device's small allocations share.
const ownBlock = 8 << 20

func (w *workload) allocate(context.Context) error {
	large := ops.New[uint8](w.device, ownBlock)
	return cmp.Or(large.Err(), large.Close())
}

func (w *workload) upload(ctx context.Context) (err error) {
	w.x, err = ops.Clone(ctx, w.device, ops.Of(w.data))
	return err
}

// mapped does not wait, so its faults meet the stage after it.
func (w *workload) mapped(ctx context.Context) error {
	if w.y.Err() != nil {
		w.y = ops.New[uint32](w.device, len(w.data))
	}
	return w.device.Run(ctx, ops.Into(w.y, ops.BitNot(w.x)))
}

func (w *workload) inverted() []uint32 {
	want := make([]uint32, len(w.data))
	for i, v := range w.data {
		want[i] = ^v
	}
	return want
}

func (w *workload) totals() []uint32 {
	want := w.inverted()
	for i := 1; i < len(want); i++ {
		want[i] += want[i-1]
	}
	return want
}

// reduce does so twice: the host may finish a reduction that it is to receive, but not one that is kept.
func (w *workload) reduce(ctx context.Context) error {
	want := slices.Max(w.inverted())
	kept, err := ops.Clone(ctx, w.device, ops.Max(w.y))
	if err == nil {
		err = w.expect(ctx, gives(kept, want))
	}
	if err == nil {
		err = w.expect(ctx, gives(ops.Max(w.y), want))
	}
	return cmp.Or(err, kept.Close())
}

func (w *workload) scan(ctx context.Context) error {
	return w.expect(ctx, gives(ops.CumSum[uint32](w.y), w.totals()...))
}

func (w *workload) choose(ctx context.Context) error {
	want := slices.DeleteFunc(w.inverted(), func(v uint32) bool { return v >= 1<<30 })
	return w.expect(ctx, gives(ops.Select(w.y, ops.Less(w.y, 1<<30)), want...))
}

func (w *workload) replay(ctx context.Context) error {
	e := gives(ops.BitNot(ops.Of(w.data)), w.inverted()...)
	recorded, err := w.device.Record(e.step)
	if err != nil {
		return err
	}
	if err := cmp.Or(recorded.Run(ctx), recorded.Run(ctx), recorded.Close()); err != nil {
		return err
	}
	if err := e.check(); err != nil {
		return wrongResult{err}
	}
	return nil
}

func (w *workload) download(ctx context.Context) error {
	if err := w.expect(ctx, gives(w.y, w.inverted()...)); err != nil {
		return err
	}
	return w.expect(ctx, gives(w.x, w.data...))
}

// run does the stages, and returns those that are left if one fails.
func (w *workload) run(ctx context.Context, stages []stage) (left []stage, err error) {
	for i, s := range stages {
		if err := s(w, ctx); err != nil {
			return stages[i:], err
		}
	}
	return nil, cmp.Or(w.x.Close(), w.y.Close())
}

func (w *workload) mustRun(t *testing.T, stages []stage) {
	t.Helper()
	_, err := w.run(t.Context(), stages)
	require.NoError(t, err)
}
