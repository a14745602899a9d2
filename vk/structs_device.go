package vk

import (
	"structs"
	"unsafe"
)

// The C structs for finding and opening a device, under their C names. Blank
// fields stand for members that only graphics needs.

type vkApplicationInfo struct {
	_                  structs.HostLayout
	sType              uint32
	pNext              unsafe.Pointer
	pApplicationName   *byte
	applicationVersion uint32
	pEngineName        *byte
	engineVersion      uint32
	apiVersion         Version
}

type vkInstanceCreateInfo struct {
	_                       structs.HostLayout
	sType                   uint32
	pNext                   unsafe.Pointer
	flags                   uint32
	pApplicationInfo        *vkApplicationInfo
	enabledLayerCount       uint32
	ppEnabledLayerNames     **byte
	enabledExtensionCount   uint32
	ppEnabledExtensionNames **byte
}

type vkExtensionProperties struct {
	_             structs.HostLayout
	extensionName [256]byte
	specVersion   uint32
}

type vkValidationFeaturesEXT struct {
	_                              structs.HostLayout
	sType                          uint32
	pNext                          unsafe.Pointer
	enabledValidationFeatureCount  uint32
	pEnabledValidationFeatures     *uint32
	disabledValidationFeatureCount uint32
	pDisabledValidationFeatures    *uint32
}

type vkDebugUtilsMessengerCreateInfoEXT struct {
	_               structs.HostLayout
	sType           uint32
	pNext           unsafe.Pointer
	flags           uint32
	messageSeverity uint32
	messageType     uint32
	pfnUserCallback uintptr
	pUserData       uintptr
}

type vkDebugUtilsMessengerCallbackDataEXT struct {
	_              structs.HostLayout
	sType          uint32
	pNext          unsafe.Pointer
	flags          uint32
	pMessageIDName *byte `c:"pMessageIdName"`
	_              int32
	pMessage       *byte
	_              [6]uintptr
}

type vkPhysicalDeviceLimits struct {
	_                                   structs.HostLayout
	_                                   [6]uint32
	maxUniformBufferRange               uint32
	maxStorageBufferRange               uint32
	maxPushConstantsSize                uint32
	maxMemoryAllocationCount            uint32
	_                                   [3]uint64
	_                                   [2]uint32
	maxPerStageDescriptorUniformBuffers uint32
	maxPerStageDescriptorStorageBuffers uint32
	_                                   [3]uint32
	maxPerStageResources                uint32
	_                                   [3]uint32
	maxDescriptorSetStorageBuffers      uint32
	_                                   [26]uint32
	maxComputeSharedMemorySize          uint32
	maxComputeWorkGroupCount            [3]uint32
	maxComputeWorkGroupInvocations      uint32
	maxComputeWorkGroupSize             [3]uint32
	_                                   [13]uint32
	minMemoryMapAlignment               uintptr
	_                                   uint64
	minUniformBufferOffsetAlignment     uint64
	minStorageBufferOffsetAlignment     uint64
	_                                   [22]uint32
	timestampPeriod                     float32
	_                                   [12]uint32
	_                                   [3]uint64
}

type vkPhysicalDeviceProperties struct {
	_                 structs.HostLayout
	apiVersion        Version
	driverVersion     uint32
	vendorID          uint32
	deviceID          uint32
	deviceType        DeviceType
	deviceName        [256]byte
	pipelineCacheUUID [16]byte
	limits            vkPhysicalDeviceLimits
	_                 [5]uint32
}

type vkPhysicalDeviceProperties2 struct {
	_          structs.HostLayout
	sType      uint32
	pNext      unsafe.Pointer
	properties vkPhysicalDeviceProperties
}

type vkPhysicalDeviceMaintenance3Properties struct {
	_                       structs.HostLayout
	sType                   uint32
	pNext                   unsafe.Pointer
	maxPerSetDescriptors    uint32
	maxMemoryAllocationSize uint64
}

type vkPhysicalDeviceMaintenance4Properties struct {
	_             structs.HostLayout
	sType         uint32
	pNext         unsafe.Pointer
	maxBufferSize uint64
}

type vkPhysicalDeviceFloatControlsProperties struct {
	_                                     structs.HostLayout
	sType                                 uint32
	pNext                                 unsafe.Pointer
	denormBehaviorIndependence            Independence
	roundingModeIndependence              Independence
	_                                     uint32
	shaderSignedZeroInfNanPreserveFloat32 uint32
	shaderSignedZeroInfNanPreserveFloat64 uint32
	_                                     uint32
	shaderDenormPreserveFloat32           uint32
	shaderDenormPreserveFloat64           uint32
	_                                     [3]uint32
	_                                     uint32
	shaderRoundingModeRTEFloat32          uint32
	shaderRoundingModeRTEFloat64          uint32
	_                                     [3]uint32
}

type vkPhysicalDeviceFeatures struct {
	_                  structs.HostLayout
	robustBufferAccess uint32
	_                  [38]uint32
	shaderFloat64      uint32
	shaderInt64        uint32
	_                  [14]uint32
}

type vkMemoryType struct {
	_             structs.HostLayout
	propertyFlags MemoryFlags
	heapIndex     uint32
}

type vkMemoryHeap struct {
	_     structs.HostLayout
	size  uint64
	flags uint32
}

type vkPhysicalDeviceMemoryProperties struct {
	_               structs.HostLayout
	memoryTypeCount uint32
	memoryTypes     [32]vkMemoryType
	memoryHeapCount uint32
	memoryHeaps     [16]vkMemoryHeap
}

type vkQueueFamilyProperties struct {
	_                  structs.HostLayout
	queueFlags         QueueFlags
	queueCount         uint32
	timestampValidBits uint32
	_                  [3]uint32
}

type vkDeviceQueueCreateInfo struct {
	_                structs.HostLayout
	sType            uint32
	pNext            unsafe.Pointer
	flags            uint32
	queueFamilyIndex uint32
	queueCount       uint32
	pQueuePriorities *float32
}

type vkDeviceCreateInfo struct {
	_                       structs.HostLayout
	sType                   uint32
	pNext                   unsafe.Pointer
	flags                   uint32
	queueCreateInfoCount    uint32
	pQueueCreateInfos       *vkDeviceQueueCreateInfo
	enabledLayerCount       uint32
	ppEnabledLayerNames     **byte
	enabledExtensionCount   uint32
	ppEnabledExtensionNames **byte
	pEnabledFeatures        *vkPhysicalDeviceFeatures
}
