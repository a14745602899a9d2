package gpu

import (
	"context"
	"errors"
	"unsafe"

	"github.com/vkops/vkops/internal/executor"
	"github.com/vkops/vkops/internal/expr"
	"github.com/vkops/vkops/internal/kernel"
	"github.com/vkops/vkops/spirv"
	"github.com/vkops/vkops/vk"
)

type shader struct {
	device   *Device
	pipeline *pipeline
}

// NewShader implements executor.Native.
func (d *Device) NewShader(ctx context.Context, module *spirv.Module, buffers int) (executor.Shader, error) {
	if most := d.vk.Physical().Limits.MaxStorageBuffers; buffers < 1 || buffers > most {
		return nil, expr.Errorf(expr.ErrRange, "a shader has from 1 to %d buffers on this device, not %d", most, buffers)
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
func (d *Device) Lend(ctx context.Context, memory []executor.Memory, f func(executor.Handles) error) error {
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
	defer func() { <-d.queue.submitting }()
	err := f(handles)
	return errors.Join(err, d.queue.settle())
}

// settle waits for what another binding has submitted, and lets the host read
// its results. The caller must hold the right to submit.
func (q *queue) settle() error {
	b, _ := q.idleBatch()
	b.stream.reset()
	err := errors.Join(b.buffer.Reset(), b.fence.Reset())
	if err == nil {
		err = b.buffer.Begin(vk.OneTime)
	}
	if err == nil {
		b.buffer.Barrier(vk.StageAll, vk.AccessMemoryWrite, vk.StageAll|vk.StageHost, vk.AccessMemoryRead|vk.AccessMemoryWrite|vk.AccessHostRead)
		err = b.buffer.End()
	}
	if err == nil {
		err = q.device.vk.Queue().Submit(b.fence, b.buffer)
	}
	if err == nil {
		_, err = q.block(context.Background(), b.fence)
	}
	if err != nil {
		return q.fail(errors.Join(errStuck, err))
	}
	return nil
}
