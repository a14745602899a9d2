package engine

import (
	"context"
	"fmt"
	"sync/atomic"

	"github.com/vkops/vkops/internal/executor"
	"github.com/vkops/vkops/internal/expr"
	"github.com/vkops/vkops/spirv"
)

// A Shader is a program's own kernel, built for one device.
type Shader struct {
	device  *Device
	buffers int
	built   atomic.Pointer[executor.Shader] // nil once closed
}

// native keeps d open until leave, if it is a Vulkan device.
func (d *Device) native() (executor.Native, error) {
	if err := d.enter(); err != nil {
		return nil, err
	}
	native, ok := d.executor.(executor.Native)
	if !ok {
		d.leave()
		return nil, expr.Errorf(expr.ErrDevice, "the Go device has no Vulkan")
	}
	return native, nil
}

// NewShader builds a SPIR-V module with the given number of storage buffers.
func (d *Device) NewShader(code []byte, buffers int) (*Shader, error) {
	module, err := spirv.Parse(code)
	if err == nil {
		err = module.CheckInterface(buffers)
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", expr.ErrRange, err)
	}
	native, err := d.native()
	if err != nil {
		return nil, err
	}
	defer d.leave()
	built, err := native.NewShader(context.Background(), module, buffers)
	if err != nil {
		return nil, err
	}
	s := &Shader{device: d, buffers: buffers}
	s.built.Store(&built)
	return s, nil
}

// Run queues s on tensors.
func (s *Shader) Run(ctx context.Context, groups [3]int, push []byte, tensors []*expr.Node) error {
	var built *executor.Shader
	if s != nil {
		built = s.built.Load()
	}
	if built == nil {
		return expr.Errorf(expr.ErrClosed, "the shader has been closed")
	}
	if len(tensors) != s.buffers {
		return expr.Errorf(expr.ErrShape, "the shader has %d buffers, and got %d tensors", s.buffers, len(tensors))
	}
	return s.device.expose(ctx, tensors, func(_ executor.Native, memory []executor.Memory) error {
		return (*built).Dispatch(ctx, groups, push, memory)
	})
}

// Close lets go of the pipeline.
func (s *Shader) Close() {
	if s != nil {
		s.built.Store(nil)
	}
}

// Lend calls f with the raw handles of d and of tensors.
func (d *Device) Lend(ctx context.Context, tensors []*expr.Node, f func(executor.Handles) error) error {
	return d.expose(ctx, tensors, func(native executor.Native, memory []executor.Memory) error {
		return native.Lend(ctx, memory, f)
	})
}

// expose calls f in its turn, with the memory of tensors fit to be read and written.
func (d *Device) expose(ctx context.Context, tensors []*expr.Node, f func(executor.Native, []executor.Memory) error) error {
	native, err := d.native()
	if err != nil {
		return err
	}
	defer d.leave()
	storages := make([]*storage, len(tensors))
	for i, n := range tensors {
		if n.Err != nil {
			return n.Err
		}
		s, ok := n.Ref.(*storage)
		if !ok || s.bytes == 0 {
			return expr.Errorf(expr.ErrShape, "tensor %d is not a whole, non-empty tensor from New or Clone", i)
		}
		if err := s.borrow(d); err != nil {
			return err
		}
		defer s.drop()
		storages[i] = s
	}
	if err := acquire(ctx, d.turn); err != nil {
		return err
	}
	defer func() { <-d.turn }()
	memory := make([]executor.Memory, len(storages))
	for i, s := range storages {
		if err := s.ready(ctx, true); err != nil {
			return err
		}
		memory[i] = s.memory
	}
	return f(native, memory)
}
