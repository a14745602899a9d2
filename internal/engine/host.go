package engine

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/vkops/vkops/internal/expr"
	"github.com/vkops/vkops/internal/op"
)

// A HostBlock is device memory that the program sees as a Go slice.
type HostBlock struct {
	Bytes   []byte
	storage *storage
}

// hosts lets a run recognise slices that need no copy. It also keeps each block
// and its device from the collector, which cannot see that a slice uses them.
var hosts hostBlocks

type hostBlocks struct {
	sync.RWMutex
	blocks []*HostBlock
}

// NewHost returns zeroed memory for n elements.
func (d *Device) NewHost(t op.Type, n int) (*HostBlock, error) {
	if err := (expr.Shape{n}).Check(); err != nil {
		return nil, err
	}
	if err := d.enter(); err != nil {
		return nil, err
	}
	defer d.leave()
	size := max(n, 1) * t.Size()
	memory, bytes, err := d.executor.AllocateHost(size)
	if err != nil {
		return nil, err
	}
	block := &HostBlock{Bytes: bytes, storage: d.adopt(memory, size)}
	hosts.Lock()
	hosts.blocks = append(hosts.blocks, block)
	hosts.Unlock()
	if err := d.Err(); err != nil { // Default may have found no slices on d, and be closing it
		block.Close()
		return nil, err
	}
	return block, nil
}

// Close frees b.
func (b *HostBlock) Close() {
	hosts.remove(func(other *HostBlock) bool { return other == b })
	b.storage.discard()
}

func (h *hostBlocks) remove(match func(*HostBlock) bool) {
	h.Lock()
	defer h.Unlock()
	h.blocks = slices.DeleteFunc(h.blocks, match)
}

func (h *hostBlocks) has(d *Device) bool {
	h.RLock()
	defer h.RUnlock()
	return slices.ContainsFunc(h.blocks, func(b *HostBlock) bool { return b.storage.device == d })
}

// find returns the storage that holds the Go memory at data, and where.
func (h *hostBlocks) find(data unsafe.Pointer) (*storage, int) {
	h.RLock()
	defer h.RUnlock()
	for _, b := range h.blocks {
		if offset := uintptr(data) - uintptr(unsafe.Pointer(&b.Bytes[0])); offset < uintptr(len(b.Bytes)) {
			return b.storage, int(offset)
		}
	}
	return nil, 0
}
