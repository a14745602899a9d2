package gpu

import (
	"context"
	"math"

	"github.com/vkops/vkops/internal/kernel"
	"github.com/vkops/vkops/internal/plan"
)

// bindWindows finds memory that a kernel can bind for each window of the current piece.
func (r *run) bindWindows(ctx context.Context, l *launch) error {
	for i := range l.Windows {
		w := &l.Windows[i]
		lo, hi := math.MaxInt, 0
		for _, operand := range w.Operands {
			first, end := l.Span(operand, &r.dispatch.Piece)
			lo, hi = min(lo, first), max(hi, end)
		}
		if buffer := &r.buffers[w.Buffer]; buffer.Home == plan.Grown {
			hi = r.memory(w.Buffer).bytes
		} else {
			// A shifted operand may reach outside its buffer, or lie wholly outside it.
			lo = min(max(lo, 0), buffer.Bytes-1)
			hi = min(max(hi, lo+1), buffer.Bytes)
		}
		base := lo &^ (kernel.WindowAlign - 1)
		size := roundUp(hi-base, kernel.WindowPad)
		r.dispatch.Bases[i] = base

		var (
			e   extent
			err error
		)
		if r.buffers[w.Buffer].Home == plan.Host {
			e, err = r.stageWindow(ctx, l, i, base, size, lo, hi)
		} else {
			e, err = r.deviceWindow(ctx, l, w, base, size)
		}
		if err != nil {
			return err
		}
		r.uses = append(r.uses, use{e, w.Writes})
	}
	return nil
}

// deviceWindow binds the buffer itself, or where the window straddles chunks, a copy.
func (r *run) deviceWindow(ctx context.Context, l *launch, w *kernel.Window, base, size int) (extent, error) {
	memory := r.memory(w.Buffer)
	if e, ok := memory.within(base, size); ok {
		return e, nil
	}
	e, err := r.borrow(ctx, size)
	if err != nil {
		return e, err
	}
	for at, part := range memory.parts(base, size) {
		r.before = append(r.before, move{e.slice(at, part.size), part})
	}
	for _, operand := range w.Operands {
		if !l.Writes(operand) {
			continue
		}
		// Not the padding, which may be another window's to write.
		lo, hi := l.Span(operand, &r.dispatch.Piece)
		for at, part := range memory.parts(lo, hi-lo) {
			r.after = append(r.after, move{part, e.slice(lo-base+at, part.size)})
		}
	}
	return e, nil
}

// stageWindow binds staging memory that mirrors a window of Go memory, or a copy of that on the device.
func (r *run) stageWindow(ctx context.Context, l *launch, window, base, size, lo, hi int) (extent, error) {
	w := &l.Windows[window]
	staging, err := r.device.stage(ctx, size)
	if err != nil {
		return extent{}, err
	}
	mirror := mirror{host: r.host(w.Buffer), staging: staging, base: base}
	if w.Writes {
		r.downloads = append(r.downloads, download{mirror: mirror, ready: unqueued, launch: l, window: w, piece: r.dispatch.Piece})
	} else {
		r.staged = append(r.staged, staging)
	}
	if w.Reads {
		mirror.upload(&r.copies, l, w, &r.dispatch.Piece, lo, hi)
	}
	staging.size = size
	if l.direct[window] {
		return staging, nil
	}
	e, err := r.borrow(ctx, size)
	if err != nil {
		return e, err
	}
	if w.Reads {
		r.before = append(r.before, move{e, staging})
	}
	if w.Writes {
		r.after = append(r.after, move{staging, e})
	}
	return e, nil
}
