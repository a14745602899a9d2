package gpu

import (
	"context"
	"errors"
	"unsafe"

	"github.com/vkops/vkops/internal/executor"
	"github.com/vkops/vkops/internal/expr"
	"github.com/vkops/vkops/internal/kernel"
	"github.com/vkops/vkops/spirv"
)

type shader struct {
	device   *Device
	pipeline *pipeline
}

// NewShader implements executor.Native.
func (d *Device) NewShader(ctx context.Context, module *spirv.Module, buffers int) (executor.Shader, error) {
	limits := d.vk.Physical().Limits
	if most := min(limits.MaxStorageBuffers, limits.MaxResources); buffers < 1 || buffers > most {
		return nil, expr.Errorf(expr.ErrRange, "a shader has from 1 to %d buffers on this device, not %d", most, buffers)
	}
	size, invocations := module.WorkgroupSize(), 1
	for axis, extent := range size {
		if invocations *= extent; extent < 1 || extent > limits.MaxWorkgroupSize[axis] || invocations > limits.MaxWorkgroupInvocations {
			return nil, expr.Errorf(expr.ErrRange, "a workgroup of %v is outside the device's %v, with %d invocations in all",
				size, limits.MaxWorkgroupSize, limits.MaxWorkgroupInvocations)
		}
	}
	p := d.pipelines.start(layoutKey{storage: buffers}, nil, module.Words)
	return shader{d, p}, p.wait(ctx)
}

// whole returns all of m as one range of whole words.
func whole(m executor.Memory) (extent, error) {
	a := m.(*allocation)
	e, ok := a.within(0, roundUp(a.bytes, 4))
	if !ok {
		return e, expr.Errorf(expr.ErrShape, "a tensor of %d bytes is in several buffers of %d", a.bytes, a.chunkBytes)
	}
	return e, nil
}

func (s shader) Dispatch(ctx context.Context, groups [3]int, push []byte, memory []executor.Memory) error {
	limits := s.device.vk.Physical().Limits
	for axis, count := range groups {
		if count < 0 || count > limits.MaxWorkgroupCount[axis] {
			return expr.Errorf(expr.ErrRange, "%v workgroups are outside the device's %v", groups, limits.MaxWorkgroupCount)
		}
	}
	var words [kernel.PushWords]uint32
	if bytes := unsafe.Slice((*byte)(unsafe.Pointer(&words)), 4*len(words)); copy(bytes, push) < len(push) {
		return expr.Errorf(expr.ErrRange, "%d bytes of push constants are more than %d", len(push), len(bytes))
	}
	uses := make([]use, len(memory))
	for i, m := range memory {
		e, err := whole(m)
		if err != nil {
			return err
		}
		if e.size > limits.MaxStorageRange {
			return expr.Errorf(expr.ErrShape, "a tensor of %d bytes is larger than the %d that a shader can bind", e.size, limits.MaxStorageRange)
		}
		uses[i] = use{e, true}
	}
	q := s.device.queue
	if err := q.pace(ctx); err != nil {
		return err
	}
	q.dispatch(s.pipeline, groups, uses, &words, 0)
	q.wake()
	return nil
}

// Lend implements executor.Native.
func (d *Device) Lend(ctx context.Context, memory []executor.Memory, f func(executor.Handles) error) (err error) {
	handles := executor.Handles{
		Instance: d.instance.Handle(), PhysicalDevice: d.vk.Physical().Handle(), Device: d.vk.Handle(),
		Queue: d.vk.Queue().Handle(), QueueFamily: uint32(d.vk.Queue().Family()),
	}
	for _, m := range memory {
		e, err := whole(m)
		if err != nil {
			return err
		}
		handles.Buffers = append(handles.Buffers, executor.BufferHandle{Buffer: e.buffer.Handle(), Offset: e.offset, Size: e.size})
	}
	if err := d.Wait(ctx); err != nil {
		return err
	}
	if err := d.queue.lock(ctx); err != nil {
		return err
	}
	defer func() { // even if f panics
		<-d.queue.submitting
		d.queue.add(command{}, nil, nil, 0) // so that the host, too, can read what f's work wrote
		err = errors.Join(err, d.queue.outwait(d.queue.last()))
	}()
	return f(handles)
}
