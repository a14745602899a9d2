package vk

import (
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"unsafe"
)

// DeviceOptions configures [PhysicalDevice.NewDevice].
type DeviceOptions struct {
	QueueFamily int // see [PhysicalDevice.ComputeFamily]
	Features    Features
	Extensions  []string // VK_KHR_portability_subset is added where the device lists it
}

// Device is an open device with one queue.
type Device struct {
	handle        uintptr
	physical      *PhysicalDevice
	queue         Queue
	live, created atomic.Int64
	procs         struct {
		DestroyDevice, DeviceWaitIdle, GetDeviceQueue, QueueSubmit, QueueWaitIdle,
		CreateBuffer, DestroyBuffer, GetBufferMemoryRequirements, BindBufferMemory,
		AllocateMemory, FreeMemory, MapMemory, UnmapMemory,
		CreateShaderModule, DestroyShaderModule, CreateComputePipelines, DestroyPipeline,
		CreatePipelineLayout, DestroyPipelineLayout, CreateDescriptorSetLayout, DestroyDescriptorSetLayout,
		CreateDescriptorPool, DestroyDescriptorPool, ResetDescriptorPool, AllocateDescriptorSets, UpdateDescriptorSets,
		CreateCommandPool, DestroyCommandPool, ResetCommandPool, AllocateCommandBuffers, FreeCommandBuffers,
		BeginCommandBuffer, EndCommandBuffer, ResetCommandBuffer,
		CmdBindPipeline, CmdBindDescriptorSets, CmdPushConstants, CmdDispatch, CmdPipelineBarrier,
		CmdCopyBuffer, CmdFillBuffer, CmdResetQueryPool, CmdWriteTimestamp,
		CreateFence, DestroyFence, GetFenceStatus, WaitForFences, ResetFences,
		CreateQueryPool, DestroyQueryPool, GetQueryPoolResults proc
	}
}

// NewDevice opens the device.
func (p *PhysicalDevice) NewDevice(options DeviceOptions) (*Device, error) {
	if p.APIVersion < Version11 {
		return nil, fmt.Errorf("%s has Vulkan %v and 1.1 is needed: %w", p.Name, p.APIVersion, ErrIncompatibleDriver)
	}
	extensions := slices.Clone(options.Extensions)
	if p.HasExtension(extPortabilitySubset) && !slices.Contains(extensions, extPortabilitySubset) {
		extensions = append(extensions, extPortabilitySubset)
	}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	info := vkDeviceCreateInfo{
		sType:                typeDeviceCreateInfo,
		queueCreateInfoCount: 1,
		pQueueCreateInfos: pin(&pinner, &vkDeviceQueueCreateInfo{
			sType:            typeDeviceQueueCreateInfo,
			queueFamilyIndex: uint32(options.QueueFamily),
			queueCount:       1,
			pQueuePriorities: pinSlice(&pinner, []float32{1}),
		}),
		enabledExtensionCount:   uint32(len(extensions)),
		ppEnabledExtensionNames: pinStrings(&pinner, extensions),
		pEnabledFeatures: pin(&pinner, &vkPhysicalDeviceFeatures{
			robustBufferAccess: cBool(options.Features.RobustBufferAccess),
			shaderFloat64:      cBool(options.Features.ShaderFloat64),
			shaderInt64:        cBool(options.Features.ShaderInt64),
		}),
	}
	d := &Device{physical: p}
	if err := p.instance.procs.CreateDevice.try(p.handle, uintptr(unsafe.Pointer(&info)), 0, uintptr(unsafe.Pointer(&d.handle))); err != nil {
		return nil, err
	}
	// The device's own functions skip the loader's dispatch.
	p.instance.procs.GetDeviceProcAddr.resolve(d.handle, &d.procs)
	d.queue = Queue{device: d, family: options.QueueFamily}
	d.procs.GetDeviceQueue.call(d.handle, uintptr(options.QueueFamily), 0, uintptr(unsafe.Pointer(&d.queue.handle)))
	return d, nil
}

// Handle returns the VkDevice.
func (d *Device) Handle() uintptr { return d.handle }

// Physical returns the description of the device.
func (d *Device) Physical() *PhysicalDevice { return d.physical }

// Queue returns the device's queue.
func (d *Device) Queue() *Queue { return &d.queue }

// Objects counts the Vulkan objects made from the device, command buffers and
// descriptor sets included: those that exist now, and all that ever did.
func (d *Device) Objects() (live, created int64) {
	return d.live.Load(), d.created.Load()
}

// WaitIdle waits, with no time limit, until all submitted work has finished.
func (d *Device) WaitIdle() error {
	return d.procs.DeviceWaitIdle.fastTry(d.handle)
}

// Destroy closes the device. Its objects must have been destroyed.
func (d *Device) Destroy() {
	if d == nil || d.handle == 0 {
		return
	}
	d.procs.DestroyDevice.call(d.handle, 0)
	d.handle = 0
}

func (d *Device) countNew() {
	d.live.Add(1)
	d.created.Add(1)
}

// object is what the children of a device have in common.
type object struct {
	device *Device
	handle uint64
}

// Handle returns the object's Vulkan handle.
func (o *object) Handle() uint64 { return o.handle }

// create calls a function of the form vkCreateX(device, info, allocator, &handle).
// Passing o's address to try is what puts every object on the heap, as fastCall needs.
func (o *object) create(d *Device, create *proc, info unsafe.Pointer) error {
	return o.adopt(d, create.try(d.handle, uintptr(info), 0, uintptr(unsafe.Pointer(&o.handle))))
}

// adopt makes o a child of d, unless the call that made its handle failed.
func (o *object) adopt(d *Device, err error) error {
	if err == nil {
		o.device = d
		d.countNew()
	}
	return err
}

// destroy calls a function of the form vkDestroyX(device, handle, allocator).
func (o *object) destroy(destroy *proc) {
	if o.handle == 0 {
		return
	}
	destroy.fastCall(o.device.handle, uintptr(o.handle), 0)
	o.handle = 0
	o.device.live.Add(-1)
}

// orNil returns a new object, or nil and the error that kept it from being made.
func orNil[T any](made *T, err error) (*T, error) {
	if err != nil {
		return nil, err
	}
	return made, nil
}
