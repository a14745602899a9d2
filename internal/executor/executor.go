// Package executor is the contract between the engine and the things that run
// programs: Vulkan devices and the Go device.
package executor

import (
	"context"
	"unsafe"

	"github.com/vkops/vkops/internal/plan"
	"github.com/vkops/vkops/spirv"
)

// An Executor is safe for concurrent use, except that one goroutine at a time,
// the one whose turn it is, may queue work.
type Executor interface {
	Limits() plan.Limits
	// Allocate returns device memory with unspecified contents.
	Allocate(bytes int) (Memory, error)
	// AllocateHost returns device memory that the host can address too.
	AllocateHost(bytes int) (Memory, []byte, error)
	// Zero queues the clearing of m.
	Zero(ctx context.Context, m Memory) error
	Compile(ctx context.Context, p *plan.Program) (Executable, error)
	// Wait waits for all the work queued so far.
	Wait(ctx context.Context) error
	// Err returns the reason that the executor can do no more work, if there is one.
	Err() error
	Stats() Stats
	// Closing makes every wait, present or future, give up on a hung device.
	Closing()
	// Close frees everything. No other call may be in progress.
	Close() error
}

// A Native executor also gives programs the Vulkan behind it.
type Native interface {
	NewShader(ctx context.Context, module *spirv.Module, buffers int) (Shader, error)
	// Lend calls f with the queue idle and locked, and waits for what f submits.
	// It needs the turn.
	Lend(ctx context.Context, memory []Memory, f func(Handles) error) error
}

// A Shader is a program's own kernel.
type Shader interface {
	// Dispatch queues it. It needs the turn.
	Dispatch(ctx context.Context, groups [3]int, push []byte, memory []Memory) error
}

// Handles are ops.Vulkan.
type Handles struct {
	Instance, PhysicalDevice, Device, Queue uintptr
	QueueFamily                             uint32
	Buffers                                 []BufferHandle
}

// A BufferHandle is ops.VulkanBuffer.
type BufferHandle struct {
	Buffer       uint64
	Offset, Size int
}

// Memory is a range of an executor's memory.
type Memory interface {
	// Free releases the range once the work queued so far is done with it.
	Free()
}

// An Executable is a compiled program.
type Executable interface {
	// Queue starts the program. A receipt, if there is one, must be collected.
	Queue(ctx context.Context, run *Run) (Receipt, error)
}

// A Receipt stands for results that have yet to reach Go memory.
type Receipt interface {
	// Collect waits for them. It needs no turn.
	Collect(ctx context.Context) error
}

// A Run is what one execution of a program works on.
type Run struct {
	Bindings []Binding // one for each of the caller's buffers
	Literals []uint64
	Borrowed bool // some Memory is also a Go slice, so the device must be done with it on return
	Started  bool // set by Queue once a destination may have changed
}

// A Binding is the memory of one buffer.
type Binding struct {
	Memory Memory         // of a Device buffer; set by Queue for a Grown one
	Host   unsafe.Pointer // of a Host buffer
	Bytes  int            // set by Queue for a Grown buffer
}

// Stats are an executor's share of ops.Stats.
type Stats struct {
	DeviceBytes, StagingBytes int64
	Kernels, KernelsBuilt     int64
	VulkanObjects             int64
	VulkanObjectsCreated      int64
	Dispatches                int64
}
