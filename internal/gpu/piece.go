package gpu

import (
	"context"
	"slices"
	"unsafe"

	"github.com/vkops/vkops/internal/kernel"
	"github.com/vkops/vkops/internal/plan"
)

func (r *run) pieces(ctx context.Context, l *launch) error {
	if l.Carry {
		for _, e := range r.memory(l.Partials).chunks {
			r.device.queue.fill(e)
		}
	}
	piece := &r.dispatch.Piece
	piece.Start(l.Shape, l.Step)
	for more := true; more; {
		if err := r.piece(ctx, l); err != nil {
			return err
		}
		if more = piece.Next(); more {
			if err := r.between(ctx, r.streams(l)); err != nil {
				return err
			}
		}
	}
	return nil
}

// streams reports whether l works on Go memory.
func (r *run) streams(l *launch) bool {
	return slices.ContainsFunc(l.Windows, func(w kernel.Window) bool { return r.buffers[w.Buffer].Home == plan.Host })
}

// between keeps the device and the host in step after one of several pieces.
func (r *run) between(ctx context.Context, streaming bool) error {
	q := r.device.queue
	if r.Borrowed {
		// A cancelled run must outwait what it has queued, so it keeps that short.
		previous := r.paced
		r.paced = q.last()
		if err := q.wait(ctx, previous); err != nil {
			return err
		}
	}
	if !streaming && !r.Borrowed {
		return nil
	}
	if err := q.flush(ctx); err != nil {
		return err
	}
	if earlier := q.last() - 1; earlier > 0 {
		return r.collect(ctx, earlier)
	}
	return nil
}

// piece queues l on the current piece. It writes to extra, the bindings after its windows.
func (r *run) piece(ctx context.Context, l *launch, extra ...extent) error {
	d := r.device
	if err := d.queue.pace(ctx); err != nil {
		return err
	}
	if err := r.bindWindows(ctx, l); err != nil {
		return err
	}
	for _, e := range extra {
		r.uses = append(r.uses, use{e, true})
	}
	r.runCopies()
	for _, m := range r.before {
		d.queue.copy(m.dst, m.src)
	}
	for stage := range l.Stages() {
		var (
			groups int
			push   [kernel.PushWords]uint32
		)
		r.dispatch.Stage = stage
		r.words, groups = l.Args(r.words[:0], &r.dispatch)
		uses := r.uses
		if overflow := r.words[copy(push[:], r.words):]; len(overflow) > 0 {
			e, err := r.stage(ctx, kernel.OverflowBytes)
			if err != nil {
				return err
			}
			copy(e.data(), unsafe.Slice((*byte)(unsafe.Pointer(&overflow[0])), 4*len(overflow)))
			r.uses = append(r.uses, use{e, false})
			uses, r.uses = r.uses, r.uses[:len(r.uses)-1]
		}
		r.Started = r.Started || l.Partials == plan.NoBuffer || len(l.Body.Stores) > 0
		d.queue.dispatch(l.pipeline, [3]int{groups, 1, 1}, uses, &push, l.work)
	}
	for _, m := range r.after {
		d.queue.copy(m.dst, m.src)
	}
	r.endPiece()
	return nil
}

// stage returns staging memory for the current piece.
func (r *run) stage(ctx context.Context, size int) (extent, error) {
	e, err := r.device.stage(ctx, size)
	if err == nil {
		r.staged = append(r.staged, e)
	}
	return e, err
}

// borrow returns device memory for the current piece.
func (r *run) borrow(ctx context.Context, size int) (extent, error) {
	e, err := r.device.local.allocate(ctx, size, 0)
	if err == nil {
		r.scratch = append(r.scratch, e)
	}
	return e.slice(0, size), err
}

// endPiece lets go of the current piece's memory, now that its commands are queued.
func (r *run) endPiece() {
	d := r.device
	for _, e := range r.scratch {
		d.local.free(e)
	}
	for _, e := range r.staged {
		d.retireStaging(e)
	}
	for i := len(r.downloads) - 1; i >= 0 && r.downloads[i].ready == unqueued; i-- {
		r.downloads[i].ready = d.queue.last()
	}
	r.copies.reset()
	r.uses, r.before, r.after, r.scratch, r.staged = r.uses[:0], r.before[:0], r.after[:0], r.scratch[:0], r.staged[:0]
}
