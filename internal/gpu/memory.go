package gpu

import (
	"context"
	"iter"

	"github.com/vkops/vkops/internal/executor"
	"github.com/vkops/vkops/internal/expr"
	"github.com/vkops/vkops/internal/kernel"
)

// An allocation is the memory of one buffer of a program. One that is larger
// than the device can allocate at once is in chunks.
type allocation struct {
	heap       *heap
	bytes      int
	chunkBytes int
	chunks     []extent
}

func (d *Device) allocate(ctx context.Context, a *allocation, bytes, spare int) error {
	if bytes > d.local.capacity {
		return expr.Errorf(expr.ErrMemory, "%d bytes are more than the device's %d", bytes, d.local.capacity)
	}
	*a = allocation{heap: d.local, bytes: bytes, chunkBytes: d.limits.AllocationBytes, chunks: a.chunks[:0]}
	for left := bytes; left > 0; left -= a.chunkBytes {
		e, err := d.local.allocate(ctx, min(left, a.chunkBytes), spare)
		if err != nil {
			a.Free()
			return err
		}
		a.chunks = append(a.chunks, e)
	}
	return nil
}

// allocateUnused is allocate, but prefers a small range that the latest commands
// do not use, so that the first to write it need not wait for them.
func (d *Device) allocateUnused(ctx context.Context, a *allocation, bytes int) error {
	if err := d.allocate(ctx, a, bytes, 0); err != nil || bytes > smallestBlock/4 || len(a.chunks) != 1 {
		return err
	}
	if busy := a.chunks[0]; d.queue.uses(busy) {
		if other, ok := d.local.take(busy.size); ok {
			a.chunks[0] = other
			d.local.free(busy)
		}
	}
	return nil
}

// Allocate implements executor.Executor.
func (d *Device) Allocate(bytes int) (executor.Memory, error) {
	a := &allocation{}
	if err := d.allocate(context.Background(), a, bytes, 0); err != nil {
		return nil, err
	}
	return a, nil
}

// AllocateHost implements executor.Executor.
func (d *Device) AllocateHost(bytes int) (executor.Memory, []byte, error) {
	if most := largestBlock(d.vk.Physical()); bytes > most {
		return nil, nil, expr.Errorf(expr.ErrMemory, "%d bytes are more than the %d that the device maps at once", bytes, most)
	}
	e, err := d.staging.allocate(context.Background(), bytes, 0)
	if err != nil {
		return nil, nil, err
	}
	clear(e.data())
	return &allocation{heap: d.staging, bytes: bytes, chunkBytes: e.size, chunks: []extent{e}}, e.data()[:bytes], nil
}

// Free implements executor.Memory.
func (a *allocation) Free() {
	for _, e := range a.chunks {
		if d := a.heap.device; a.heap == d.staging {
			d.retireStaging(e) // the host would not wait for the queue before reusing it
		} else {
			a.heap.free(e)
		}
	}
	a.chunks = a.chunks[:0]
}

// shrink frees all but the first bytes of an allocation of one chunk.
func (a *allocation) shrink(bytes int) {
	e, size := a.chunks[0], roundUp(bytes, kernel.WindowAlign)
	a.heap.free(e.slice(size, e.size-size))
	a.bytes, a.chunks[0].size = bytes, size
}

// within returns a range of a, unless it straddles chunks.
func (a *allocation) within(offset, size int) (extent, bool) {
	chunk, start := a.chunks[offset/a.chunkBytes], offset%a.chunkBytes
	return chunk.slice(start, size), start+size <= chunk.size
}

// parts yields each part of a range that lies in one chunk, after its distance
// from the range's start.
func (a *allocation) parts(offset, size int) iter.Seq2[int, extent] {
	return func(yield func(int, extent) bool) {
		for done := 0; done < size; {
			e, _ := a.within(offset+done, min(size-done, a.chunkBytes-(offset+done)%a.chunkBytes))
			if !yield(done, e) {
				return
			}
			done += e.size
		}
	}
}

// Zero implements executor.Executor.
func (d *Device) Zero(ctx context.Context, m executor.Memory) error {
	for _, e := range m.(*allocation).chunks {
		d.queue.fill(e)
	}
	return d.queue.start(ctx)
}
