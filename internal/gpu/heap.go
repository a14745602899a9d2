package gpu

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/vkops/vkops/internal/expr"
	"github.com/vkops/vkops/internal/kernel"
	"github.com/vkops/vkops/vk"
)

const (
	bufferUsage = vk.UsageStorage | vk.UsageUniform | vk.UsageTransferSrc | vk.UsageTransferDst
	// Small allocations share blocks, which grow with the heap, since a driver
	// may allow only 4096.
	smallestBlock      = 4 << 20
	largestSharedBlock = 256 << 20
)

// A heap hands out ranges of large buffers of one memory type, and keeps some
// empty ones, since drivers take milliseconds to allocate.
//
// A range that is freed may be handed out again at once: whoever gets it queues
// later work, and the queue orders the two.
type heap struct {
	device     *Device
	memoryType int
	mapped     bool
	capacity   int
	idleLimit  int
	size, idle atomic.Int64 // of all blocks, and of the empty ones

	mu     sync.Mutex
	blocks []*block // smallest first
}

type block struct {
	buffer    *vk.Buffer
	memory    *vk.Memory
	bytes     []byte // if it is mapped
	size      int
	gaps      []gap // in order
	idleSince serial
}

type gap struct{ offset, size int }

func (b *block) empty() bool { return len(b.gaps) == 1 && b.gaps[0].size == b.size }

// An extent is a range of a block.
type extent struct {
	*block
	offset, size int
}

func (e extent) slice(offset, size int) extent { return extent{e.block, e.offset + offset, size} }

func (e extent) data() []byte { return e.bytes[e.offset:][:e.size] }

func newHeap(d *Device, memoryType, capacity int, mapped bool) *heap {
	idleLimit := min(capacity/8, 8<<30)
	if mapped {
		idleLimit = min(idleLimit, 512<<20) // it is the host's memory
	}
	return &heap{device: d, memoryType: memoryType, mapped: mapped, capacity: capacity, idleLimit: idleLimit}
}

// allocate returns a range that is aligned and padded for any binding. If it
// takes a new block, that has spare bytes to spare.
func (h *heap) allocate(ctx context.Context, size, spare int) (extent, error) {
	size = roundUp(size, kernel.WindowAlign)
	if e, ok := h.take(size); ok {
		return e, nil
	}
	shared := min(max(smallestBlock, floorPow2(int(h.size.Load())/8+1)), largestSharedBlock)
	roomy := min(max(roundUp(size+spare, 1<<20), shared), largestBlock(h.device.vk.Physical()))
	return h.allocateInNew(ctx, size, max(roomy, size))
}

// allocateInNew is allocate from a new block, unless memory is short.
func (h *heap) allocateInNew(ctx context.Context, size, blockSize int) (extent, error) {
	e, err := h.grow(size, blockSize)
	if outOfMemory(err) {
		if err = h.device.relieve(ctx); err != nil {
			return extent{}, err
		}
		if e, ok := h.take(size); ok {
			return e, nil
		}
		e, err = h.grow(size, size)
	}
	return e, h.device.explain(err)
}

func (h *heap) take(size int) (extent, bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, b := range h.blocks {
		if b.size < size {
			continue
		}
		if b.empty() && b.size > max(16*size, largestSharedBlock) {
			break // a small range would pin a large block
		}
		if i := slices.IndexFunc(b.gaps, func(g gap) bool { return g.size >= size }); i >= 0 {
			if b.empty() {
				h.idle.Add(-int64(b.size))
			}
			g := b.gaps[i]
			if b.gaps[i] = (gap{g.offset + size, g.size - size}); g.size == size {
				b.gaps = slices.Delete(b.gaps, i, i+1)
			}
			return extent{b, g.offset, size}, true
		}
	}
	return extent{}, false
}

// grow adds a block and returns its first size bytes.
func (h *heap) grow(size, blockSize int) (extent, error) {
	h.mu.Lock()
	count := len(h.blocks)
	h.mu.Unlock()
	// Each of the two heaps may have half of the driver's allocations.
	if h.size.Add(int64(blockSize)) > int64(h.capacity) || count >= h.device.vk.Physical().Limits.MaxAllocationCount/2 {
		return extent{}, expr.Errorf(expr.ErrMemory, "%d bytes do not fit beside the %d in use, of %d", size, h.size.Add(-int64(blockSize)), h.capacity)
	}
	b := &block{size: blockSize}
	if err := h.back(b); err != nil {
		h.release(b)
		return extent{}, err
	}
	if size < blockSize {
		b.gaps = []gap{{size, blockSize - size}}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	i, _ := slices.BinarySearchFunc(h.blocks, blockSize+1, func(b *block, size int) int { return cmp.Compare(b.size, size) })
	h.blocks = slices.Insert(h.blocks, i, b)
	return extent{b, 0, size}, nil
}

func (h *heap) back(b *block) (err error) {
	if b.buffer, err = h.device.vk.NewBuffer(b.size, bufferUsage); err != nil {
		return err
	}
	size, p := b.buffer.Requirements().Size, h.device.vk.Physical()
	if size > p.MemoryHeaps[p.MemoryTypes[h.memoryType].Heap].Size {
		return expr.Errorf(expr.ErrMemory, "%d bytes are more than the device's heap", size)
	}
	if b.memory, err = h.device.vk.NewMemory(size, h.memoryType); err != nil {
		return err
	}
	if err = b.buffer.Bind(b.memory, 0); err == nil && h.mapped {
		b.bytes, err = b.memory.Map()
	}
	return err
}

func (h *heap) release(b *block) {
	b.buffer.Destroy()
	b.memory.Destroy()
	h.size.Add(-int64(b.size))
}

// free takes back e, which may be any aligned part of what was allocated.
func (h *heap) free(e extent) {
	if e.size == 0 {
		return
	}
	h.mu.Lock()
	b, freed := e.block, gap{e.offset, e.size}
	lo, _ := slices.BinarySearchFunc(b.gaps, e.offset, func(g gap, offset int) int { return cmp.Compare(g.offset, offset) })
	hi := lo
	if hi < len(b.gaps) && b.gaps[hi].offset == e.offset+e.size {
		freed.size += b.gaps[hi].size
		hi++
	}
	if lo > 0 && b.gaps[lo-1].offset+b.gaps[lo-1].size == e.offset {
		lo--
		freed = gap{b.gaps[lo].offset, b.gaps[lo].size + freed.size}
	}
	if b.gaps = slices.Replace(b.gaps, lo, hi, freed); b.empty() {
		b.idleSince = h.device.queue.last()
		h.idle.Add(int64(b.size))
	}
	h.mu.Unlock()
	h.trim(h.idleLimit)
}

// trim gives empty blocks back to the driver, largest first, until at most keep
// bytes of them are left or queued work still uses the rest.
func (h *heap) trim(keep int) {
	if h.idle.Load() <= int64(keep) {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for i := len(h.blocks) - 1; i >= 0 && h.idle.Load() > int64(keep); i-- {
		if b := h.blocks[i]; b.empty() && h.device.queue.finished(b.idleSince) {
			h.idle.Add(-int64(b.size))
			h.release(b)
			h.blocks = slices.Delete(h.blocks, i, i+1)
		}
	}
}

func (h *heap) destroy() {
	if h == nil {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, b := range h.blocks {
		h.release(b)
	}
	h.blocks = nil
}
