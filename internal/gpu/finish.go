package gpu

import (
	"context"
	"slices"
	"unsafe"
)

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
