package gpu

import (
	"context"
	"errors"
	"slices"
	"unsafe"

	"github.com/vkops/vkops/internal/executor"
	"github.com/vkops/vkops/internal/kernel"
	"github.com/vkops/vkops/internal/plan"
)

// A run is one execution of a program. Runs are pooled, so that replaying allocates nothing.
type run struct {
	*executable
	*executor.Run
	temporaries  []allocation // by buffer
	downloads    []download   // oldest first
	hostBindings executor.Run // for a reduction that the host finishes
	paced        serial       // the submission that a run on borrowed memory must outwait next

	// These serve one piece.
	dispatch kernel.Dispatch
	uses     []use
	words    []uint32
	copies   copyJob
	before   []move // to make once the copies are done
	after    []move // once the kernel is
	scratch  []extent
	staged   []extent
}

// promptWork is enough work to hide the cost of submitting it.
const promptWork = 1 << 25

// A move is a copy on the device.
type move struct{ dst, src extent }

// Queue implements executor.Executable.
func (x *executable) Queue(ctx context.Context, bound *executor.Run) (executor.Receipt, error) {
	d := x.device
	r, _ := d.runs.Get().(*run)
	if r == nil {
		r = &run{}
	}
	r.executable, r.Run, r.paced = x, bound, 0
	r.temporaries = slices.Grow(r.temporaries[:0], len(x.buffers))[:len(x.buffers)]
	r.dispatch.Literals = bound.Literals

	err := d.Err()
	for i := 0; i < len(x.phases) && err == nil; i++ {
		err = r.phase(ctx, &x.phases[i])
	}
	r.endPiece()
	for i := range r.temporaries {
		r.temporaries[i].Free()
	}
	r.paced = d.queue.last()
	switch {
	case err == nil && (len(r.downloads) > 0 || r.Borrowed):
		return r, nil
	case d.queue.finished(r.paced):
	case d.queue.idleWith(promptWork) && d.queue.flush(ctx) == nil:
		// Waking the queue's goroutine would be quicker for the caller, but keep an idle device waiting.
	default:
		d.queue.wake()
	}
	return nil, r.close(err)
}

// Collect implements executor.Receipt.
func (r *run) Collect(ctx context.Context) error {
	err := r.collect(ctx, 0)
	if err == nil && r.Borrowed {
		err = r.device.queue.wait(ctx, r.paced)
	}
	return r.close(err)
}

// close returns err, once the device can no longer touch the caller's slices.
func (r *run) close(err error) error {
	d := r.device
	if err != nil && r.Borrowed {
		if stuck := d.queue.outwait(r.paced); stuck != nil {
			err = errors.Join(err, stuck)
		}
	}
	for _, pending := range r.downloads {
		d.retireStaging(pending.staging)
	}
	clear(r.downloads)
	r.executable, r.Run, r.downloads, r.dispatch = nil, nil, r.downloads[:0], kernel.Dispatch{}
	d.runs.Put(r)
	return err
}

func (r *run) memory(buffer int) *allocation {
	if r.buffers[buffer].Home == plan.Temporary {
		return &r.temporaries[buffer]
	}
	return r.Bindings[buffer].Memory.(*allocation)
}

func (r *run) host(buffer int) []byte {
	return unsafe.Slice((*byte)(r.Bindings[buffer].Host), r.buffers[buffer].Bytes)
}

func (r *run) phase(ctx context.Context, ph *phase) error {
	for _, buffer := range ph.first {
		if err := r.device.allocateUnused(ctx, &r.temporaries[buffer], r.buffers[buffer].Bytes); err != nil {
			return err
		}
	}
	if ph.readsResults {
		if err := r.collect(ctx, 0); err != nil {
			return err
		}
	}
	var err error
	if ph.launches == nil {
		err = r.transfer(ctx, ph.Pass)
	}
	for i := 0; i < len(ph.launches) && err == nil; i++ {
		switch l := &ph.launches[i]; l.Form {
		case plan.Scan:
			err = r.scan(ctx, l)
		case plan.Compact:
			err = r.compact(ctx, l)
		default:
			err = r.reduceOrMap(ctx, l)
		}
	}
	for _, buffer := range ph.last {
		r.temporaries[buffer].Free()
	}
	return err
}

// reduceOrMap runs l, and arranges for the host to finish it if it is to.
func (r *run) reduceOrMap(ctx context.Context, l *launch) error {
	if l.rest == nil {
		return r.pieces(ctx, l)
	}
	sums, err := r.device.stage(ctx, r.buffers[l.Partials].Bytes)
	if err != nil {
		return err
	}
	a := &r.temporaries[l.Partials]
	*a = allocation{chunkBytes: sums.size, chunks: append(a.chunks[:0], sums)}
	err = r.pieces(ctx, l)
	a.chunks = a.chunks[:0] // the download frees them
	r.downloads = append(r.downloads, download{mirror: mirror{staging: sums}, ready: r.device.queue.last(), launch: l})
	return err
}

// finishOnHost runs the rest of a reduction on its partial sums.
func (r *run) finishOnHost(l *launch, sums extent) error {
	bound := &r.hostBindings
	bound.Literals = r.Literals
	bound.Bindings = slices.Grow(bound.Bindings[:0], l.Partials+1)[:l.Partials+1]
	for _, o := range l.Rest.Operands {
		if bound.Bindings[o.Buffer].Host = unsafe.Pointer(&sums.data()[0]); o.Buffer != l.Partials {
			bound.Bindings[o.Buffer] = r.Bindings[o.Buffer]
		}
	}
	defer clear(bound.Bindings)
	r.device.finisherMu.Lock()
	defer r.device.finisherMu.Unlock()
	_, err := l.rest.Queue(context.Background(), bound) // too short to be worth cancelling
	return err
}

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
