package vk

import (
	"runtime"
	"unsafe"
)

// CommandPool is a VkCommandPool whose buffers can be reset one by one.
type CommandPool struct {
	object
	buffers int64
}

// NewCommandPool creates a pool for the device's queue.
func (d *Device) NewCommandPool() (*CommandPool, error) {
	info := vkCommandPoolCreateInfo{sType: typeCommandPoolCreateInfo, flags: poolResetCommandBuffer, queueFamilyIndex: uint32(d.queue.family)}
	p := &CommandPool{}
	return orNil(p, p.create(d, &d.procs.CreateCommandPool, unsafe.Pointer(&info)))
}

// Reset empties all of the pool's command buffers. None may be pending.
func (p *CommandPool) Reset() error {
	return p.device.procs.ResetCommandPool.fastTry(p.device.handle, uintptr(p.handle), 0)
}

// Destroy destroys the pool and its command buffers.
func (p *CommandPool) Destroy() {
	if p != nil {
		p.destroy(&p.device.procs.DestroyCommandPool)
		p.device.live.Add(-p.buffers)
		p.buffers = 0
	}
}

// CommandBuffer is a primary VkCommandBuffer. Commands are recorded between
// Begin and End, and End reports their errors.
type CommandBuffer struct {
	device *Device
	pool   *CommandPool
	handle uintptr

	// Arguments that are passed by address are copied here, where they cannot move.
	begin   vkCommandBufferBeginInfo
	barrier vkMemoryBarrier
	region  vkBufferCopy
	set     uint64
	push    []byte
}

// NewCommandBuffer allocates a command buffer.
func (p *CommandPool) NewCommandBuffer() (*CommandBuffer, error) {
	d := p.device
	info := vkCommandBufferAllocateInfo{sType: typeCommandBufferAllocateInfo, commandPool: p.handle, commandBufferCount: 1}
	c := &CommandBuffer{device: d, pool: p}
	if err := d.procs.AllocateCommandBuffers.try(d.handle, uintptr(unsafe.Pointer(&info)), uintptr(unsafe.Pointer(&c.handle))); err != nil {
		return nil, err
	}
	p.buffers++
	d.countNew()
	return c, nil
}

// Handle returns the VkCommandBuffer.
func (c *CommandBuffer) Handle() uintptr { return c.handle }

// Destroy returns the command buffer to its pool.
func (c *CommandBuffer) Destroy() {
	if c == nil || c.handle == 0 || c.pool.handle == 0 {
		return
	}
	c.device.procs.FreeCommandBuffers.call(c.device.handle, uintptr(c.pool.handle), 1, uintptr(unsafe.Pointer(&c.handle)))
	c.handle = 0
	c.pool.buffers--
	c.device.live.Add(-1)
}

// Begin starts a new recording in place of the last, which must have ended and
// must not be pending. To abandon an unfinished recording, Reset first.
func (c *CommandBuffer) Begin(usage CommandUsage) error {
	c.begin = vkCommandBufferBeginInfo{sType: typeCommandBufferBeginInfo, flags: usage}
	err := c.device.procs.BeginCommandBuffer.fastTry(c.handle, uintptr(unsafe.Pointer(&c.begin)))
	runtime.KeepAlive(c)
	return err
}

// End finishes the recording.
func (c *CommandBuffer) End() error {
	return c.device.procs.EndCommandBuffer.fastTry(c.handle)
}

// Reset discards the recording, finished or not. It must not be pending.
func (c *CommandBuffer) Reset() error {
	return c.device.procs.ResetCommandBuffer.fastTry(c.handle, 0)
}

// BindPipeline chooses the pipeline of later dispatches.
func (c *CommandBuffer) BindPipeline(pipeline *Pipeline) {
	c.device.procs.CmdBindPipeline.fastCall(c.handle, bindPointCompute, uintptr(pipeline.handle))
}

// BindDescriptorSet chooses set 0 of later dispatches.
func (c *CommandBuffer) BindDescriptorSet(layout *PipelineLayout, set *DescriptorSet) {
	c.set = set.handle
	c.device.procs.CmdBindDescriptorSets.fastCall(c.handle, bindPointCompute, uintptr(layout.handle), 0, 1, uintptr(unsafe.Pointer(&c.set)), 0, 0)
	runtime.KeepAlive(c)
}

// PushConstants sets the first len(data) bytes of the push constants, a multiple of 4.
func (c *CommandBuffer) PushConstants(layout *PipelineLayout, data []byte) {
	if len(data) == 0 {
		return
	}
	c.push = append(c.push[:0], data...)
	c.device.procs.CmdPushConstants.fastCall(c.handle, uintptr(layout.handle), shaderStageCompute, 0, uintptr(len(data)), uintptr(unsafe.Pointer(&c.push[0])))
	runtime.KeepAlive(c)
}

// Dispatch runs x by y by z workgroups.
func (c *CommandBuffer) Dispatch(x, y, z int) {
	c.device.procs.CmdDispatch.fastCall(c.handle, uintptr(x), uintptr(y), uintptr(z))
}

// Barrier makes later work in dstStage wait for earlier work in srcStage, and
// makes that work's srcAccess writes visible to dstAccess, in all memory.
// Before the host reads a result it needs one to [StageHost] and
// [AccessHostRead], as well as a fence.
func (c *CommandBuffer) Barrier(srcStage Stage, srcAccess Access, dstStage Stage, dstAccess Access) {
	c.barrier = vkMemoryBarrier{sType: typeMemoryBarrier, srcAccessMask: srcAccess, dstAccessMask: dstAccess}
	// Apple's arm64 packs arguments after the eighth by size, unlike SyscallN.
	// Here they are a count and a pointer, which lie at the same offsets either way.
	c.device.procs.CmdPipelineBarrier.fastCall(c.handle, uintptr(srcStage), uintptr(dstStage), 0, 1, uintptr(unsafe.Pointer(&c.barrier)), 0, 0, 0, 0)
	runtime.KeepAlive(c)
}

// CopyBuffer copies size bytes, at least 1, between ranges that do not overlap.
func (c *CommandBuffer) CopyBuffer(dst *Buffer, dstOffset int, src *Buffer, srcOffset, size int) {
	c.region = vkBufferCopy{srcOffset: uint64(srcOffset), dstOffset: uint64(dstOffset), size: uint64(size)}
	c.device.procs.CmdCopyBuffer.fastCall(c.handle, uintptr(src.handle), uintptr(dst.handle), 1, uintptr(unsafe.Pointer(&c.region)))
	runtime.KeepAlive(c)
}

// FillBuffer repeats word over a range whose offset and size are multiples of 4.
// Size may be [WholeSize]. For barriers it counts as a transfer.
func (c *CommandBuffer) FillBuffer(dst *Buffer, offset, size int, word uint32) {
	c.device.procs.CmdFillBuffer.fastCall(c.handle, uintptr(dst.handle), uintptr(offset), uintptr(size), uintptr(word))
}
