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
