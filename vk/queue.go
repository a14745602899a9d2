package vk

import (
	"runtime"
	"time"
	"unsafe"
)

// Queue is a VkQueue. It belongs to its [Device].
type Queue struct {
	device *Device
	handle uintptr
	family int

	// Submit's arguments.
	submit   vkSubmitInfo
	commands []uintptr
}

// Handle returns the VkQueue.
func (q *Queue) Handle() uintptr { return q.handle }

// Family returns the index of the queue's family.
func (q *Queue) Family() int { return q.family }

// Submit starts the command buffers, in order. The fence, which may be nil, must
// be unsignaled; it is signaled when they and all earlier work have finished.
func (q *Queue) Submit(fence *Fence, commands ...*CommandBuffer) error {
	q.commands = q.commands[:0]
	for _, c := range commands {
		q.commands = append(q.commands, c.handle)
	}
	var signal uint64
	if fence != nil {
		signal = fence.handle
	}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	q.submit = vkSubmitInfo{sType: typeSubmitInfo, commandBufferCount: uint32(len(commands)), pCommandBuffers: pinSlice(&pinner, q.commands)}
	err := q.device.procs.QueueSubmit.fastTry(q.handle, 1, uintptr(unsafe.Pointer(&q.submit)), uintptr(signal))
	runtime.KeepAlive(q)
	return err
}

// WaitIdle waits, with no time limit, until all submitted work has finished.
func (q *Queue) WaitIdle() error {
	return q.device.procs.QueueWaitIdle.fastTry(q.handle)
}

// Fence is a VkFence.
type Fence struct{ object }

// NewFence creates a fence.
func (d *Device) NewFence(signaled bool) (*Fence, error) {
	info := vkFenceCreateInfo{sType: typeFenceCreateInfo}
	if signaled {
		info.flags = fenceSignaled
	}
	f := &Fence{}
	return orNil(f, f.create(d, &d.procs.CreateFence, unsafe.Pointer(&info)))
}

// Status reports whether the fence is signaled, without waiting.
func (f *Fence) Status() (signaled bool, err error) {
	get := &f.device.procs.GetFenceStatus
	return get.ready(get.fastStatus(f.device.handle, uintptr(f.handle)))
}

// Wait blocks until the fence is signaled or the timeout has passed, and reports which.
func (f *Fence) Wait(timeout time.Duration) (signaled bool, err error) {
	wait := &f.device.procs.WaitForFences
	result := wait.fastStatus(f.device.handle, 1, uintptr(unsafe.Pointer(&f.handle)), 1, uintptr(max(timeout, 0)))
	runtime.KeepAlive(f)
	return wait.ready(result)
}

// Reset makes the fence unsignaled. It must not belong to pending work.
func (f *Fence) Reset() error {
	err := f.device.procs.ResetFences.fastTry(f.device.handle, 1, uintptr(unsafe.Pointer(&f.handle)))
	runtime.KeepAlive(f)
	return err
}

// Destroy destroys the fence.
func (f *Fence) Destroy() {
	if f != nil {
		f.destroy(&f.device.procs.DestroyFence)
	}
}
