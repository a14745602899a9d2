package vk

import (
	"structs"
	"unsafe"
)

// The C structs for making and using a device's objects, under their C names.

type vkBufferCreateInfo struct {
	_                     structs.HostLayout
	sType                 uint32
	pNext                 unsafe.Pointer
	flags                 uint32
	size                  uint64
	usage                 BufferUsage
	sharingMode           uint32
	queueFamilyIndexCount uint32
	pQueueFamilyIndices   *uint32
}

type vkMemoryRequirements struct {
	_              structs.HostLayout
	size           uint64
	alignment      uint64
	memoryTypeBits uint32
}

type vkMemoryAllocateInfo struct {
	_               structs.HostLayout
	sType           uint32
	pNext           unsafe.Pointer
	allocationSize  uint64
	memoryTypeIndex uint32
}

type vkShaderModuleCreateInfo struct {
	_        structs.HostLayout
	sType    uint32
	pNext    unsafe.Pointer
	flags    uint32
	codeSize uintptr
	pCode    *uint32
}

type vkSpecializationMapEntry struct {
	_          structs.HostLayout
	constantID uint32
	offset     uint32
	size       uintptr
}

type vkSpecializationInfo struct {
	_             structs.HostLayout
	mapEntryCount uint32
	pMapEntries   *vkSpecializationMapEntry
	dataSize      uintptr
	pData         *uint32
}

type vkPipelineShaderStageCreateInfo struct {
	_                   structs.HostLayout
	sType               uint32
	pNext               unsafe.Pointer
	flags               uint32
	stage               uint32
	module              uint64
	pName               *byte
	pSpecializationInfo *vkSpecializationInfo
}

type vkComputePipelineCreateInfo struct {
	_                  structs.HostLayout
	sType              uint32
	pNext              unsafe.Pointer
	flags              uint32
	stage              vkPipelineShaderStageCreateInfo
	layout             uint64
	basePipelineHandle uint64
	basePipelineIndex  int32
}

type vkPushConstantRange struct {
	_          structs.HostLayout
	stageFlags uint32
	offset     uint32
	size       uint32
}

type vkPipelineLayoutCreateInfo struct {
	_                      structs.HostLayout
	sType                  uint32
	pNext                  unsafe.Pointer
	flags                  uint32
	setLayoutCount         uint32
	pSetLayouts            *uint64
	pushConstantRangeCount uint32
	pPushConstantRanges    *vkPushConstantRange
}

type vkDescriptorSetLayoutBinding struct {
	_                  structs.HostLayout
	binding            uint32
	descriptorType     uint32
	descriptorCount    uint32
	stageFlags         uint32
	pImmutableSamplers *uint64
}

type vkDescriptorSetLayoutCreateInfo struct {
	_            structs.HostLayout
	sType        uint32
	pNext        unsafe.Pointer
	flags        uint32
	bindingCount uint32
	pBindings    *vkDescriptorSetLayoutBinding
}

type vkDescriptorPoolSize struct {
	_               structs.HostLayout
	kind            uint32 `c:"type"`
	descriptorCount uint32
}

type vkDescriptorPoolCreateInfo struct {
	_             structs.HostLayout
	sType         uint32
	pNext         unsafe.Pointer
	flags         uint32
	maxSets       uint32
	poolSizeCount uint32
	pPoolSizes    *vkDescriptorPoolSize
}

type vkDescriptorSetAllocateInfo struct {
	_                  structs.HostLayout
	sType              uint32
	pNext              unsafe.Pointer
	descriptorPool     uint64
	descriptorSetCount uint32
	pSetLayouts        *uint64
}

type vkDescriptorBufferInfo struct {
	_      structs.HostLayout
	buffer uint64
	offset uint64
	size   uint64 `c:"range"`
}

type vkWriteDescriptorSet struct {
	_                structs.HostLayout
	sType            uint32
	pNext            unsafe.Pointer
	dstSet           uint64
	dstBinding       uint32
	dstArrayElement  uint32
	descriptorCount  uint32
	descriptorType   uint32
	pImageInfo       unsafe.Pointer
	pBufferInfo      *vkDescriptorBufferInfo
	pTexelBufferView *uint64
}

type vkCommandPoolCreateInfo struct {
	_                structs.HostLayout
	sType            uint32
	pNext            unsafe.Pointer
	flags            uint32
	queueFamilyIndex uint32
}

type vkCommandBufferAllocateInfo struct {
	_                  structs.HostLayout
	sType              uint32
	pNext              unsafe.Pointer
	commandPool        uint64
	level              uint32
	commandBufferCount uint32
}

type vkCommandBufferBeginInfo struct {
	_                structs.HostLayout
	sType            uint32
	pNext            unsafe.Pointer
	flags            CommandUsage
	pInheritanceInfo unsafe.Pointer
}

type vkMemoryBarrier struct {
	_             structs.HostLayout
	sType         uint32
	pNext         unsafe.Pointer
	srcAccessMask Access
	dstAccessMask Access
}

type vkBufferCopy struct {
	_         structs.HostLayout
	srcOffset uint64
	dstOffset uint64
	size      uint64
}

type vkSubmitInfo struct {
	_                    structs.HostLayout
	sType                uint32
	pNext                unsafe.Pointer
	waitSemaphoreCount   uint32
	pWaitSemaphores      *uint64
	pWaitDstStageMask    *Stage
	commandBufferCount   uint32
	pCommandBuffers      *uintptr
	signalSemaphoreCount uint32
	pSignalSemaphores    *uint64
}

type vkFenceCreateInfo struct {
	_     structs.HostLayout
	sType uint32
	pNext unsafe.Pointer
	flags uint32
}

type vkQueryPoolCreateInfo struct {
	_                  structs.HostLayout
	sType              uint32
	pNext              unsafe.Pointer
	flags              uint32
	queryType          uint32
	queryCount         uint32
	pipelineStatistics uint32
}
