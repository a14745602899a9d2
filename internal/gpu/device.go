// Package gpu runs programs on a Vulkan device: it pools memory, builds
// pipelines, streams Go memory through staging buffers and keeps one queue.
package gpu

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"sync"
	"time"

	"github.com/pbnjay/memory"

	"github.com/vkops/vkops/internal/cpu"
	"github.com/vkops/vkops/internal/crew"
	"github.com/vkops/vkops/internal/executor"
	"github.com/vkops/vkops/internal/expr"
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
	cells      [2]cells // for whoever has the turn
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
	family := queueFamily(p)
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

// queueFamily prefers a queue that cannot draw: an H100 answers 2 µs sooner on it.
func queueFamily(p *vk.PhysicalDevice) int {
	computesOnly := func(f vk.QueueFamily) bool { return f.Flags&(vk.QueueCompute|vk.QueueGraphics) == vk.QueueCompute }
	if family := slices.IndexFunc(p.QueueFamilies, computesOnly); family >= 0 {
		return family
	}
	family, _ := p.ComputeFamily()
	return family
}

func floorPow2(n int) int { return 1 << (bits.Len(uint(n)) - 1) }

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }

// largestBlock leaves room for what drivers add: SwiftShader refuses its own limit.
func largestBlock(p *vk.PhysicalDevice) int {
	return floorPow2(min(p.Limits.MaxAllocationSize, p.Limits.MaxBufferSize, 1<<34) - 1)
}

func limitsOf(p *vk.PhysicalDevice) plan.Limits {
	l := p.Limits
	return plan.Limits{
		Bindings:        min(l.MaxStorageBuffers, l.MaxResources-1, kernel.MaxBindings),
		WindowBytes:     floorPow2(min(l.MaxStorageRange, kernel.MaxWindowBytes)),
		AllocationBytes: largestBlock(p),
		GroupSize:       floorPow2(min(l.MaxWorkgroupInvocations, l.MaxWorkgroupSize[0])),
		Groups:          l.MaxWorkgroupCount[0],
		SharedBytes:     l.MaxSharedMemory,
	}
}

func tuningOf(p *vk.PhysicalDevice, o Options) kernel.Tuning {
	t := kernel.Integrated
	switch {
	case p.Type == vk.DeviceDiscrete:
		t = kernel.Discrete
	case p.Type == vk.DeviceCPU && o.TuneAsGPU:
		t = kernel.Discrete
		t.PieceWork, t.Tickets = kernel.Software.PieceWork, true
	case p.Type == vk.DeviceCPU:
		t = kernel.Software
	}
	if o.TuneAsGPU {
		t.ShortAxisFrom = 0 // so that small tests reach the layouts of large tensors
	}
	if o.Limits != (plan.Limits{}) {
		t.HostSums = 0 // or tests with shrunk limits would seldom reach the finishing kernels
	}
	if o.ForceFallback {
		t.Patience = 0
	}
	return t
}

// chooseMath picks the fastest build of the shaders whose needs p promises to meet.
func (d *Device) chooseMath(p *vk.PhysicalDevice, o Options, device *vk.DeviceOptions) {
	const google = 0x1AE0
	controls := p.FloatControls
	d.module = spirv.Portable
	switch {
	case o.PortableMath:
	case p.Features.ShaderFloat64 && controls.Float32.RoundToEven && controls.Float64.RoundToEven && controls.Float64.SignedZeroInfNaNPreserve:
		d.module, d.modes = spirv.Float64, spirv.Options{Round32: true, Exact64: true}
		device.Features.ShaderFloat64 = true
	case controls.Float32.RoundToEven:
		d.module, d.modes = spirv.Float32, spirv.Options{Round32: true}
	case p.Type == vk.DeviceCPU && p.VendorID == google:
		d.module = spirv.Float32 // SwiftShader has no way to say so, but uses the CPU's default rounding
	}
	if d.modes.Round32 {
		device.Extensions = []string{vk.ExtFloatControls}
	}
}

func (d *Device) makeHeaps(p *vk.PhysicalDevice, o Options) error {
	// Every buffer with one usage has the same choice of memory types.
	probe, err := d.vk.NewBuffer(1, bufferUsage)
	if err != nil {
		return err
	}
	allowed := probe.Requirements().TypeBits
	probe.Destroy()
	first := func(choices ...vk.MemoryFlags) (index int, ok bool) {
		for _, flags := range choices {
			if index, ok = p.FindMemoryType(allowed, flags); ok {
				break
			}
		}
		return index, ok
	}
	const (
		mappable = vk.MemoryHostVisible | vk.MemoryHostCoherent
		cached   = mappable | vk.MemoryHostCached
	)
	local, unified := first(vk.MemoryDeviceLocal | cached)
	if d.unified = unified && p.Type != vk.DeviceDiscrete && !o.TuneAsGPU; !d.unified {
		local, _ = first(vk.MemoryDeviceLocal, 0)
	}
	staging, _ := first(cached, mappable) // Vulkan promises the second

	capacity := func(memoryType int) int {
		if p.Type == vk.DeviceCPU {
			return int(min(memory.TotalMemory(), math.MaxInt)) // the heaps of software drivers are nominal
		}
		return p.MemoryHeaps[p.MemoryTypes[memoryType].Heap].Size
	}
	d.local = newHeap(d, local, capacity(local), d.unified)
	d.staging = newHeap(d, staging, capacity(staging), true)
	d.staging.idleLimit = min(d.staging.idleLimit, 4*stagingBudget)
	return nil
}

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

// shortages are the errors that freeing memory may cure.
var shortages = []error{
	expr.ErrMemory, vk.ErrOutOfDeviceMemory, vk.ErrOutOfHostMemory,
	vk.ErrTooManyObjects, vk.ErrMemoryMapFailed, vk.ErrOutOfPoolMemory, vk.ErrFragmentedPool,
}

func outOfMemory(err error) bool {
	return err != nil && slices.ContainsFunc(shortages, func(cause error) bool { return errors.Is(err, cause) })
}

// explain gives a Vulkan error its cause in package ops, and notes a lost device.
func (d *Device) explain(err error) error {
	if _, fromVulkan := errors.AsType[*vk.Error](err); !fromVulkan || errors.Is(err, expr.ErrMemory) || errors.Is(err, expr.ErrDevice) {
		return err
	}
	if outOfMemory(err) {
		return fmt.Errorf("%w: %w", expr.ErrMemory, err)
	}
	err = fmt.Errorf("%w: %w", expr.ErrDevice, err)
	if errors.Is(err, vk.ErrDeviceLost) {
		d.queue.fail(err)
	}
	return err
}

// relieve frees all the memory that nothing needs, after an allocation has failed.
func (d *Device) relieve(ctx context.Context) error {
	d.reclaim()
	if err := d.queue.wait(ctx, d.queue.last()); err != nil {
		return err
	}
	d.reapStaging()
	d.local.trim(0)
	d.staging.trim(0)
	return nil
}
