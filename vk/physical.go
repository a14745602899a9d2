package vk

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"unsafe"
)

// Version is a Vulkan version number. Versions compare with < and >.
type Version uint32

func (v Version) String() string {
	return fmt.Sprintf("%d.%d.%d", v>>22&0x7f, v>>12&0x3ff, v&0xfff)
}

// PhysicalDevice describes a device that can be opened.
type PhysicalDevice struct {
	Name          string
	Type          DeviceType
	VendorID      uint32
	DeviceID      uint32
	DriverVersion uint32 // encoded as the vendor likes
	APIVersion    Version
	Limits        Limits
	Features      Features
	FloatControls FloatControls // zero without ExtFloatControls
	MemoryTypes   []MemoryType
	MemoryHeaps   []MemoryHeap
	QueueFamilies []QueueFamily
	Extensions    []string

	instance *Instance
	handle   uintptr
}

// Limits holds the limits that bear on compute work. One too large for an int is [math.MaxInt].
type Limits struct {
	MaxWorkgroupInvocations int
	MaxWorkgroupSize        [3]int
	MaxWorkgroupCount       [3]int
	MaxSharedMemory         int
	MaxPushConstants        int
	MaxStorageBuffers       int // in one shader
	MaxResources            int // storage and uniform buffers together, in one shader
	MaxStorageRange         int
	MaxUniformRange         int
	StorageOffsetAlignment  int
	UniformOffsetAlignment  int
	MaxAllocationSize       int
	MaxAllocationCount      int
	MaxBufferSize           int     // math.MaxInt unless the device has VK_KHR_maintenance4
	TimestampPeriod         float32 // nanoseconds per tick
}

// Features lists optional features: those that a device has, or those to turn on.
type Features struct {
	RobustBufferAccess bool
	ShaderFloat64      bool
	ShaderInt64        bool
}

// FloatControls says which floating-point modes a shader may declare.
type FloatControls struct {
	Float32, Float64     FloatModes
	DenormIndependence   Independence
	RoundingIndependence Independence
}

// FloatModes lists the modes that are supported for one width of float.
type FloatModes struct {
	RoundToEven              bool
	DenormPreserve           bool
	SignedZeroInfNaNPreserve bool
}

// MemoryType is a kind of memory within a heap.
type MemoryType struct {
	Flags MemoryFlags
	Heap  int // an index into MemoryHeaps
}

// MemoryHeap is a physical store of memory.
type MemoryHeap struct {
	Size        int
	DeviceLocal bool
}

// QueueFamily is a group of like queues.
type QueueFamily struct {
	Flags         QueueFlags
	Count         int
	TimestampBits int // 0 if the family has no timestamps
}

// PhysicalDevices lists every device, in the loader's order. Those older than
// [Version11] are listed, but cannot be opened. If a driver fails to describe a
// device, the others are returned with the error.
func (in *Instance) PhysicalDevices() ([]*PhysicalDevice, error) {
	handles, err := enumerate(func(count *uint32, items *uintptr) error {
		return in.procs.EnumeratePhysicalDevices.try(in.handle, uintptr(unsafe.Pointer(count)), uintptr(unsafe.Pointer(items)))
	})
	if err != nil {
		return nil, err
	}
	var (
		devices []*PhysicalDevice
		errs    []error
	)
	for _, handle := range handles {
		p := &PhysicalDevice{instance: in, handle: handle}
		p.Extensions, err = extensionNames(func(count *uint32, items *vkExtensionProperties) error {
			return in.procs.EnumerateDeviceExtensionProperties.try(handle, 0, uintptr(unsafe.Pointer(count)), uintptr(unsafe.Pointer(items)))
		})
		p.readProperties()
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", p.Name, err))
			continue
		}
		if p.APIVersion >= Version11 {
			p.readChainedProperties()
		}
		p.readFeatures()
		p.readMemory()
		p.readQueueFamilies()
		devices = append(devices, p)
	}
	return devices, errors.Join(errs...)
}

// Handle returns the VkPhysicalDevice.
func (p *PhysicalDevice) Handle() uintptr { return p.handle }

// HasExtension reports whether the device lists an extension.
func (p *PhysicalDevice) HasExtension(name string) bool {
	return slices.Contains(p.Extensions, name)
}

// ComputeFamily returns the first queue family that can compute.
func (p *PhysicalDevice) ComputeFamily() (index int, ok bool) {
	index = slices.IndexFunc(p.QueueFamilies, func(f QueueFamily) bool { return f.Flags&QueueCompute != 0 })
	return index, index >= 0
}

// FindMemoryType returns the first memory type that is among typeBits (see
// [Requirements]) and has all of flags. Drivers list the plainer and faster types first.
func (p *PhysicalDevice) FindMemoryType(typeBits uint32, flags MemoryFlags) (index int, ok bool) {
	for i, memoryType := range p.MemoryTypes {
		if typeBits&(1<<i) != 0 && memoryType.Flags&flags == flags {
			return i, true
		}
	}
	return -1, false
}

func (p *PhysicalDevice) readProperties() {
	var properties vkPhysicalDeviceProperties
	p.instance.procs.GetPhysicalDeviceProperties.call(p.handle, uintptr(unsafe.Pointer(&properties)))
	p.Name = goString(&properties.deviceName[0])
	p.Type = properties.deviceType
	p.VendorID, p.DeviceID = properties.vendorID, properties.deviceID
	p.DriverVersion, p.APIVersion = properties.driverVersion, properties.apiVersion

	limits := &properties.limits
	p.Limits = Limits{
		MaxWorkgroupInvocations: toInt(limits.maxComputeWorkGroupInvocations),
		MaxSharedMemory:         toInt(limits.maxComputeSharedMemorySize),
		MaxPushConstants:        toInt(limits.maxPushConstantsSize),
		MaxStorageBuffers:       toInt(min(limits.maxPerStageDescriptorStorageBuffers, limits.maxDescriptorSetStorageBuffers)),
		MaxResources:            toInt(limits.maxPerStageResources),
		MaxStorageRange:         toInt(limits.maxStorageBufferRange),
		MaxUniformRange:         toInt(limits.maxUniformBufferRange),
		StorageOffsetAlignment:  toInt(limits.minStorageBufferOffsetAlignment),
		UniformOffsetAlignment:  toInt(limits.minUniformBufferOffsetAlignment),
		MaxAllocationCount:      toInt(limits.maxMemoryAllocationCount),
		TimestampPeriod:         limits.timestampPeriod,
	}
	for axis := range 3 {
		p.Limits.MaxWorkgroupSize[axis] = toInt(limits.maxComputeWorkGroupSize[axis])
		p.Limits.MaxWorkgroupCount[axis] = toInt(limits.maxComputeWorkGroupCount[axis])
	}
}

// readChainedProperties asks only for structs that the device knows, as Vulkan requires.
func (p *PhysicalDevice) readChainedProperties() {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	maintenance3 := pin(&pinner, &vkPhysicalDeviceMaintenance3Properties{sType: typeMaintenance3Properties})
	maintenance4 := pin(&pinner, &vkPhysicalDeviceMaintenance4Properties{sType: typeMaintenance4Properties, maxBufferSize: math.MaxUint64})
	floats := pin(&pinner, &vkPhysicalDeviceFloatControlsProperties{sType: typeFloatControlsProperties})
	head := vkPhysicalDeviceProperties2{sType: typeProperties2, pNext: unsafe.Pointer(maintenance3)}
	if p.HasExtension(extMaintenance4) {
		maintenance4.pNext, head.pNext = head.pNext, unsafe.Pointer(maintenance4)
	}
	if p.HasExtension(ExtFloatControls) {
		floats.pNext, head.pNext = head.pNext, unsafe.Pointer(floats)
	}
	p.instance.procs.GetPhysicalDeviceProperties2.call(p.handle, uintptr(unsafe.Pointer(&head)))

	p.Limits.MaxAllocationSize = toInt(maintenance3.maxMemoryAllocationSize)
	p.Limits.MaxBufferSize = toInt(maintenance4.maxBufferSize)
	p.FloatControls = FloatControls{
		Float32: FloatModes{
			RoundToEven:              floats.shaderRoundingModeRTEFloat32 != 0,
			DenormPreserve:           floats.shaderDenormPreserveFloat32 != 0,
			SignedZeroInfNaNPreserve: floats.shaderSignedZeroInfNanPreserveFloat32 != 0,
		},
		Float64: FloatModes{
			RoundToEven:              floats.shaderRoundingModeRTEFloat64 != 0,
			DenormPreserve:           floats.shaderDenormPreserveFloat64 != 0,
			SignedZeroInfNaNPreserve: floats.shaderSignedZeroInfNanPreserveFloat64 != 0,
		},
		DenormIndependence:   floats.denormBehaviorIndependence,
		RoundingIndependence: floats.roundingModeIndependence,
	}
}

func (p *PhysicalDevice) readFeatures() {
	var features vkPhysicalDeviceFeatures
	p.instance.procs.GetPhysicalDeviceFeatures.call(p.handle, uintptr(unsafe.Pointer(&features)))
	p.Features = Features{
		RobustBufferAccess: features.robustBufferAccess != 0,
		ShaderFloat64:      features.shaderFloat64 != 0,
		ShaderInt64:        features.shaderInt64 != 0,
	}
}

func (p *PhysicalDevice) readMemory() {
	var memory vkPhysicalDeviceMemoryProperties
	p.instance.procs.GetPhysicalDeviceMemoryProperties.call(p.handle, uintptr(unsafe.Pointer(&memory)))
	for _, t := range memory.memoryTypes[:memory.memoryTypeCount] {
		p.MemoryTypes = append(p.MemoryTypes, MemoryType{Flags: t.propertyFlags, Heap: int(t.heapIndex)})
	}
	for _, heap := range memory.memoryHeaps[:memory.memoryHeapCount] {
		p.MemoryHeaps = append(p.MemoryHeaps, MemoryHeap{Size: toInt(heap.size), DeviceLocal: heap.flags&heapDeviceLocal != 0})
	}
}

func (p *PhysicalDevice) readQueueFamilies() {
	// This enumeration cannot fail.
	families, _ := enumerate(func(count *uint32, items *vkQueueFamilyProperties) error {
		p.instance.procs.GetPhysicalDeviceQueueFamilyProperties.call(p.handle, uintptr(unsafe.Pointer(count)), uintptr(unsafe.Pointer(items)))
		return nil
	})
	for _, f := range families {
		p.QueueFamilies = append(p.QueueFamilies, QueueFamily{Flags: f.queueFlags, Count: int(f.queueCount), TimestampBits: int(f.timestampValidBits)})
	}
}

func toInt[T uint32 | uint64](n T) int {
	return int(min(uint64(n), math.MaxInt))
}
