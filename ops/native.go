package ops

import (
	"context"

	"github.com/vkops/vkops/internal/engine"
	"github.com/vkops/vkops/internal/executor"
	"github.com/vkops/vkops/internal/expr"
)

// A Stored is a [Tensor] of any element type. Where a call takes one, it must
// have come from [New], [Clone] or [Keep], and be neither a view nor empty.
// Its elements are dense and row-major, padded to whole 32-bit words.
type Stored interface{ node() *expr.Node }

func storedNodes(tensors []Stored) []*expr.Node {
	all := make([]*expr.Node, len(tensors))
	for i, t := range tensors {
		if all[i] = zeroTensor; t != nil {
			all[i] = t.node()
		}
	}
	return all
}

// A Shader is a compute shader of your own, which runs in order with a device's other work.
type Shader engine.Shader

// NewShader builds a Vulkan 1.1 SPIR-V module whose entry point is main. It has
// the given number of storage buffers, at bindings 0 and up of set 0, and may
// have 128 bytes of push constants. It may use no optional feature. Drivers
// trust their SPIR-V, so check it with spirv-val first.
// The Go device reports [ErrDevice].
func (d *Device) NewShader(spirv []byte, buffers int) (*Shader, error) {
	s, err := d.engine().NewShader(spirv, buffers)
	return (*Shader)(s), blame("NewShader", err)
}

// Run queues the given numbers of workgroups, with tensor i at binding i.
// It does not wait for them.
func (s *Shader) Run(ctx context.Context, groups [3]int, push []byte, tensors ...Stored) error {
	return blame("Shader.Run", (*engine.Shader)(s).Run(ctx, groups, push, storedNodes(tensors)))
}

// Close frees s once queued work is done with it.
func (s *Shader) Close() error {
	(*engine.Shader)(s).Close()
	return nil
}

// Vulkan holds raw handles, for programs that use another Vulkan binding.
// They remain the device's: destroy none of them, and destroy what you make
// from them before you close the device.
type Vulkan struct {
	Instance, PhysicalDevice, Device, Queue uintptr
	QueueFamily                             uint32
	Buffers                                 []VulkanBuffer // one for each tensor
}

// A VulkanBuffer is a tensor's range of a VkBuffer, which other tensors share.
// It serves as a storage or uniform buffer and for transfers, until the tensor is closed.
type VulkanBuffer struct {
	Buffer       uint64
	Offset, Size int
}

// WithVulkan waits for the queued work and calls f, which has the queue and the
// tensors to itself until it returns. WithVulkan then waits for what f has
// submitted, whatever ctx says, so f needs no barrier before or after its own work.
// f must not use d. The Go device reports [ErrDevice].
func (d *Device) WithVulkan(ctx context.Context, f func(Vulkan) error, tensors ...Stored) error {
	if f == nil {
		return blame("WithVulkan", expr.Errorf(ErrRange, "the function is nil"))
	}
	return blame("WithVulkan", d.engine().Lend(ctx, storedNodes(tensors), func(h executor.Handles) error {
		v := Vulkan{Instance: h.Instance, PhysicalDevice: h.PhysicalDevice, Device: h.Device, Queue: h.Queue, QueueFamily: h.QueueFamily}
		for _, b := range h.Buffers {
			v.Buffers = append(v.Buffers, VulkanBuffer(b))
		}
		return f(v)
	}))
}
