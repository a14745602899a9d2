package gpu

import (
	"math"

	"github.com/pbnjay/memory"

	"github.com/vkops/vkops/internal/kernel"
	"github.com/vkops/vkops/internal/plan"
	"github.com/vkops/vkops/spirv"
	"github.com/vkops/vkops/vk"
)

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

func isSwiftShader(p *vk.PhysicalDevice) bool {
	const google = 0x1AE0
	return p.Type == vk.DeviceCPU && p.VendorID == google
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
		t.SlowShifts = isSwiftShader(p)
	}
	if o.TuneAsGPU {
		t.ShortAxisFrom, t.SmallElements = 0, 0 // so that small tests reach the layouts of large tensors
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
	controls := p.FloatControls
	d.module = spirv.Portable
	switch {
	case o.PortableMath:
	case p.Features.ShaderFloat64 && controls.Float32.RoundToEven && controls.Float64.RoundToEven && controls.Float64.SignedZeroInfNaNPreserve:
		d.module, d.modes = spirv.Float64, spirv.Options{Round32: true, Exact64: true}
		device.Features.ShaderFloat64 = true
	case controls.Float32.RoundToEven:
		d.module, d.modes = spirv.Float32, spirv.Options{Round32: true}
	case isSwiftShader(p):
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
	d.limits.MemoryBytes = d.local.capacity
	d.staging = newHeap(d, staging, capacity(staging), true)
	d.staging.idleLimit = min(d.staging.idleLimit, 4*stagingBudget)
	return nil
}
