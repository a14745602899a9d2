package ops

import (
	"unsafe"

	"github.com/vkops/vkops/internal/engine"
)

// A Host is a Go slice in memory that its device can address. Kernels read it
// through [Of] and write it through [Into] with no copy on the CPU.
// A Run that uses it waits for its work, and if cancelled, for the part already queued.
type Host[T Elem] struct {
	block *engine.HostBlock
	slice []T
}

// NewHost returns n zeroed elements that d can address. The garbage collector
// does not manage them: they last until the Host or d is closed.
func NewHost[T Elem](d *Device, n int) (*Host[T], error) {
	block, err := d.engine().NewHost(typeOf[T](), n)
	if err != nil {
		return nil, blame("NewHost", err)
	}
	return &Host[T]{block, unsafe.Slice((*T)(dataOf(block.Bytes)), n)}, nil
}

// Slice returns the elements. As with a mapped file, they must not be used
// after Close, or after the device's.
func (h *Host[T]) Slice() []T {
	if h == nil {
		return nil
	}
	return h.slice
}

// Close frees the elements. A second call does nothing.
func (h *Host[T]) Close() error {
	if h != nil && h.block != nil {
		h.block.Close()
	}
	return nil
}
