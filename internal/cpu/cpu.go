// Package cpu is the Go device. It runs programs through package reference, in
// blocks that fit a core's cache, on all cores.
package cpu

import (
	"context"
	"math"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/pbnjay/memory"

	"github.com/vkops/vkops/internal/crew"
	"github.com/vkops/vkops/internal/executor"
	"github.com/vkops/vkops/internal/expr"
	"github.com/vkops/vkops/internal/plan"
)

// An Executor does its work within Queue, so it never has any to wait for.
type Executor struct {
	limits   plan.Limits
	capacity int64
	reclaim  func()
	used     atomic.Int64
	passes   atomic.Int64

	// These belong to whoever has the turn.
	crew    *crew.Crew
	workers []worker
	job     job
}

// New returns a Go device. reclaim frees tensors that are no longer reachable.
func New(limits plan.Limits, reclaim func()) *Executor {
	own := plan.Limits{Bindings: 16, WindowBytes: math.MaxInt}
	e := &Executor{limits: own.Lower(limits), capacity: int64(memory.TotalMemory()), reclaim: reclaim, crew: crew.New(math.MaxInt)}
	e.workers = make([]worker, e.crew.Size())
	return e
}

// Limits implements executor.Executor.
func (e *Executor) Limits() plan.Limits { return e.limits }

type block struct {
	owner *Executor
	bytes []byte
}

func (b *block) Free() {
	b.owner.used.Add(-int64(len(b.bytes)))
	b.bytes = nil
}

// reserve refuses what the machine could not hold, because Go cannot survive
// an allocation that fails.
func (e *Executor) reserve(bytes int) error {
	if int64(bytes) <= e.capacity && e.used.Load()+int64(bytes) > e.capacity {
		e.reclaim()
	}
	if e.used.Add(int64(bytes)) > e.capacity {
		e.used.Add(-int64(bytes))
		return expr.Errorf(expr.ErrMemory, "%d bytes more do not fit this machine's memory", bytes)
	}
	return nil
}

// aligned returns zeroed bytes that can hold any element type.
func aligned(bytes int) []byte {
	words := make([]uint64, bytes/8+1)
	return unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), bytes)
}

// Allocate implements executor.Executor.
func (e *Executor) Allocate(bytes int) (executor.Memory, error) {
	m, _, err := e.AllocateHost(bytes)
	return m, err
}

// AllocateHost implements executor.Executor.
func (e *Executor) AllocateHost(bytes int) (executor.Memory, []byte, error) {
	if err := e.reserve(bytes); err != nil {
		return nil, nil, err
	}
	b := &block{e, aligned(bytes)}
	return b, b.bytes, nil
}

// Zero has nothing to do: Go's memory starts as zeros.
func (e *Executor) Zero(context.Context, executor.Memory) error { return nil }

// Wait implements executor.Executor.
func (e *Executor) Wait(context.Context) error { return nil }

// Err implements executor.Executor.
func (e *Executor) Err() error { return nil }

// Stats implements executor.Executor.
func (e *Executor) Stats() executor.Stats {
	return executor.Stats{DeviceBytes: e.used.Load(), Dispatches: e.passes.Load()}
}

// Closing implements executor.Executor.
func (e *Executor) Closing() {}

// Close implements executor.Executor.
func (e *Executor) Close() error {
	e.crew.Close()
	e.workers = nil
	return nil
}

type executable struct {
	*Executor
	buffers []plan.Buffer
	passes  []*pass
	memory  [][]byte // of each buffer, during a run

	// Temporaries wait here, by size, for the next run or the garbage collector.
	spare map[int]*sync.Pool
	held  []*[]byte // what each buffer has taken from spare
}

// Compile implements executor.Executor.
func (e *Executor) Compile(_ context.Context, p *plan.Program) (executor.Executable, error) {
	x := &executable{
		Executor: e, buffers: p.Buffers, memory: make([][]byte, len(p.Buffers)),
		spare: map[int]*sync.Pool{}, held: make([]*[]byte, len(p.Buffers)),
	}
	for _, b := range p.Buffers {
		if b.Home == plan.Temporary {
			x.spare[b.Bytes] = &sync.Pool{New: func() any { return new(aligned(b.Bytes)) }}
		}
	}
	for _, planned := range p.Passes {
		x.passes = append(x.passes, newPass(planned, e.crew.Size()))
	}
	return x, nil
}

func (x *executable) Queue(ctx context.Context, run *executor.Run) (executor.Receipt, error) {
	defer x.unbind()
	for i, binding := range run.Bindings {
		if binding.Memory != nil {
			x.memory[i] = binding.Memory.(*block).bytes
		} else if binding.Host != nil {
			x.memory[i] = unsafe.Slice((*byte)(binding.Host), x.buffers[i].Bytes)
		}
	}
	for i, p := range x.passes {
		if err := x.runPass(ctx, run, i, p); err != nil {
			return nil, err
		}
	}
	for i := range run.Bindings {
		if grown := x.memory[i]; x.buffers[i].Home == plan.Grown && len(grown) > 0 {
			run.Bindings[i] = executor.Binding{Memory: &block{x.Executor, grown}, Bytes: len(grown)}
			x.memory[i] = nil
		}
	}
	return nil, nil
}

func (x *executable) runPass(ctx context.Context, run *executor.Run, index int, p *pass) error {
	for _, o := range p.Operands {
		if o.Buffer != plan.NoBuffer && x.buffers[o.Buffer].Home == plan.Temporary && x.held[o.Buffer] == nil {
			if err := x.takeTemporary(o.Buffer); err != nil {
				return err
			}
		}
	}
	run.Started = true
	x.Executor.passes.Add(1)
	if err := x.job.run(ctx, x.Executor, p, x.memory, run.Literals); err != nil {
		return err
	}
	for _, o := range p.Operands {
		if o.Buffer != plan.NoBuffer && x.buffers[o.Buffer].Last == index {
			x.dropTemporary(o.Buffer)
		}
	}
	return nil
}

func (x *executable) takeTemporary(buffer int) error {
	bytes := x.buffers[buffer].Bytes
	if err := x.reserve(bytes); err != nil {
		return err
	}
	x.held[buffer] = x.spare[bytes].Get().(*[]byte)
	x.memory[buffer] = *x.held[buffer]
	return nil
}

func (x *executable) dropTemporary(buffer int) {
	if held := x.held[buffer]; held != nil {
		x.used.Add(-int64(len(*held)))
		x.spare[len(*held)].Put(held)
		x.held[buffer], x.memory[buffer] = nil, nil
	}
}

// unbind lets go of the caller's memory, and of any that a failed run still holds.
func (x *executable) unbind() {
	for buffer, b := range x.buffers {
		x.dropTemporary(buffer)
		if b.Home == plan.Grown {
			x.used.Add(-int64(len(x.memory[buffer])))
		}
	}
	clear(x.memory)
}
