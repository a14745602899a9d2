// Package gpu runs programs on a Vulkan device: it pools memory, builds
// pipelines, streams Go memory through staging buffers and keeps one queue.
package gpu

import (
	"context"
	"errors"
	"math/bits"
	"sync"
	"time"

	"github.com/vkops/vkops/internal/cpu"
	"github.com/vkops/vkops/internal/crew"
	"github.com/vkops/vkops/internal/executor"
	"github.com/vkops/vkops/internal/kernel"
	"github.com/vkops/vkops/internal/plan"
	"github.com/vkops/vkops/spirv"
	"github.com/vkops/vkops/vk"
)

// Options are engine.Options.
type Options struct {
	Limits        plan.Limits
	ForceFallback bool
	TuneAsGPU     bool
	PortableMath  bool
}

// A Device is an executor.Executor and an executor.Native.
type Device struct {
	instance *Instance
	vk       *vk.Device
	limits   plan.Limits
	tuning   kernel.Tuning
	module   func() *spirv.Module
	modes    spirv.Options
	unified  bool // its memory is the host's, so copies need no staging
	reclaim  func()

	queue      *queue
	local      *heap
	staging    *heap
	pipelines  *pipelines
	finisher   *cpu.Executor // for the last sums of reductions
	finisherMu sync.Mutex
	cells      cells // for whoever has the turn
	copier     *crew.Crew
	copierMu   sync.Mutex
	runs       sync.Pool // of *run
	stagingMu  sync.Mutex
	inFlight   []leased // staging memory that queued work uses, oldest first
}

// maxCopiers is enough goroutines to fill a PCIe 5 link.
const maxCopiers = 12

// Open opens p. reclaim frees the tensors that are no longer reachable.
func Open(in *Instance, p *vk.PhysicalDevice, o Options, reclaim func()) (*Device, error) {
	d := &Device{instance: in, reclaim: reclaim, limits: limitsOf(p).Lower(o.Limits), tuning: tuningOf(p, o)}
	d.limits.WindowBytes = min(d.limits.WindowBytes, d.limits.AllocationBytes)
	// An H100's compute-only queue answers 2 µs sooner, but hung while pipelines were being built.
	family, _ := p.ComputeFamily()
	options := vk.DeviceOptions{QueueFamily: family, Features: vk.Features{RobustBufferAccess: true}}
	d.chooseMath(p, o, &options)
	var err error
	if d.vk, err = p.NewDevice(options); err != nil {
		return nil, err
	}
	in.retain()
	d.pipelines, d.copier, d.finisher = newPipelines(d), crew.New(maxCopiers), cpu.New(plan.Limits{}, reclaim)
	if err = d.makeHeaps(p, o); err == nil {
		d.queue, err = newQueue(d, p.Type == vk.DeviceCPU)
	}
	if err != nil {
		d.destroy()
		return nil, err
	}
	return d, nil
}

func floorPow2(n int) int { return 1 << (bits.Len(uint(n)) - 1) }

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// Limits implements executor.Executor.
func (d *Device) Limits() plan.Limits { return d.limits }

// Err implements executor.Executor.
func (d *Device) Err() error { return d.queue.err() }

// Wait implements executor.Executor.
func (d *Device) Wait(ctx context.Context) error {
	if err := d.queue.wait(ctx, d.queue.last()); err != nil {
		return err
	}
	d.tidy()
	return nil
}

// tidy takes back what finished work has left.
func (d *Device) tidy() {
	d.reapStaging()
	d.local.trim(d.local.idleLimit)
	d.staging.trim(d.staging.idleLimit)
}

// Stats implements executor.Executor.
func (d *Device) Stats() executor.Stats {
	live, created := d.vk.Objects()
	kernels, built := d.pipelines.counts()
	return executor.Stats{
		DeviceBytes: d.local.size.Load(), StagingBytes: d.staging.size.Load(), Kernels: kernels, KernelsBuilt: built,
		VulkanObjects: live, VulkanObjectsCreated: created, Dispatches: d.queue.dispatches.Load(),
	}
}

// Closing implements executor.Executor.
func (d *Device) Closing() { d.queue.closing.Store(true) }

// Close implements executor.Executor.
func (d *Device) Close() error {
	d.pipelines.building.Wait()
	err := d.queue.stop()
	if errors.Is(err, errHung) {
		// Freeing what a hung device may still use would crash or block. It is
		// all freed if the device ever comes to rest.
		go func() {
			d.waitIdle()
			d.destroy()
		}()
		return err
	}
	if err != nil {
		d.waitIdle()
	}
	d.destroy()
	if d.Err() != nil {
		return nil // the calls that met the loss have reported it
	}
	return err
}

// waitIdle returns once nothing runs, which on a lost device must be soon.
func (d *Device) waitIdle() {
	for outOfMemory(d.vk.WaitIdle()) {
		time.Sleep(retryAfter)
	}
}

func (d *Device) destroy() {
	d.copier.Close()
	_ = d.finisher.Close() // it cannot fail
	d.queue.destroy()
	d.pipelines.destroy()
	d.local.destroy()
	d.staging.destroy()
	d.vk.Destroy()
	d.instance.Release()
}
