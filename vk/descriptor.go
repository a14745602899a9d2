package vk

import (
	"runtime"
	"unsafe"
)

// DescriptorSetLayout is a VkDescriptorSetLayout.
type DescriptorSetLayout struct {
	object
	storage int
	uniform bool
}

// NewDescriptorSetLayout creates a layout with storage buffers at bindings 0 to
// storage-1 and, if uniform is true, a uniform buffer at the next binding.
func (d *Device) NewDescriptorSetLayout(storage int, uniform bool) (*DescriptorSetLayout, error) {
	l := &DescriptorSetLayout{storage: storage, uniform: uniform}
	bindings := make([]vkDescriptorSetLayoutBinding, l.bindings())
	for i := range bindings {
		bindings[i] = vkDescriptorSetLayoutBinding{binding: uint32(i), descriptorType: l.typeOf(i), descriptorCount: 1, stageFlags: shaderStageCompute}
	}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	info := vkDescriptorSetLayoutCreateInfo{
		sType:        typeDescriptorSetLayoutCreateInfo,
		bindingCount: uint32(len(bindings)),
		pBindings:    pinSlice(&pinner, bindings),
	}
	return orNil(l, l.create(d, &d.procs.CreateDescriptorSetLayout, unsafe.Pointer(&info)))
}

func (l *DescriptorSetLayout) bindings() int {
	return l.storage + int(cBool(l.uniform))
}

func (l *DescriptorSetLayout) typeOf(binding int) uint32 {
	if binding < l.storage {
		return descriptorStorageBuffer
	}
	return descriptorUniformBuffer
}

// Destroy destroys the layout. Its sets may no longer be updated.
func (l *DescriptorSetLayout) Destroy() {
	if l != nil {
		l.destroy(&l.device.procs.DestroyDescriptorSetLayout)
	}
}

// DescriptorPool is a VkDescriptorPool.
type DescriptorPool struct {
	object
	sets int64
}

// NewDescriptorPool creates a pool for a number of sets, which between them
// hold at most the given numbers of storage and uniform buffers.
func (d *Device) NewDescriptorPool(sets, storage, uniform int) (*DescriptorPool, error) {
	// Vulkan allows no count of 0.
	sizes := []vkDescriptorPoolSize{
		{kind: descriptorStorageBuffer, descriptorCount: uint32(max(storage, 1))},
		{kind: descriptorUniformBuffer, descriptorCount: uint32(max(uniform, 1))},
	}
	var pinner runtime.Pinner
	defer pinner.Unpin()
	info := vkDescriptorPoolCreateInfo{
		sType:         typeDescriptorPoolCreateInfo,
		maxSets:       uint32(sets),
		poolSizeCount: uint32(len(sizes)),
		pPoolSizes:    pinSlice(&pinner, sizes),
	}
	p := &DescriptorPool{}
	return orNil(p, p.create(d, &d.procs.CreateDescriptorPool, unsafe.Pointer(&info)))
}

// Reset frees all of the pool's sets.
func (p *DescriptorPool) Reset() {
	// Vulkan defines no failure for this call.
	p.device.procs.ResetDescriptorPool.fastCall(p.device.handle, uintptr(p.handle), 0)
	p.forgetSets()
}

// Destroy destroys the pool and its sets.
func (p *DescriptorPool) Destroy() {
	if p != nil {
		p.destroy(&p.device.procs.DestroyDescriptorPool)
		p.forgetSets()
	}
}

func (p *DescriptorPool) forgetSets() {
	p.device.live.Add(-p.sets)
	p.sets = 0
}

// DescriptorSet is a VkDescriptorSet. It lasts until its pool is reset or destroyed.
type DescriptorSet struct {
	object
	// Update's arguments, one of each per binding; writes[i] points at buffers[i].
	writes  []vkWriteDescriptorSet
	buffers []vkDescriptorBufferInfo
}

// NewSet allocates a set. A full pool may give [ErrOutOfPoolMemory], but some
// drivers let it grow, so count sets if their number must be bounded.
func (p *DescriptorPool) NewSet(layout *DescriptorSetLayout) (*DescriptorSet, error) {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	info := vkDescriptorSetAllocateInfo{
		sType:              typeDescriptorSetAllocateInfo,
		descriptorPool:     p.handle,
		descriptorSetCount: 1,
		pSetLayouts:        pin(&pinner, &layout.handle),
	}
	d, s := p.device, &DescriptorSet{}
	err := d.procs.AllocateDescriptorSets.try(d.handle, uintptr(unsafe.Pointer(&info)), uintptr(unsafe.Pointer(&s.handle)))
	if err := s.adopt(d, err); err != nil {
		return nil, err
	}
	p.sets++
	s.buffers = make([]vkDescriptorBufferInfo, layout.bindings())
	s.writes = make([]vkWriteDescriptorSet, layout.bindings())
	for i := range s.writes {
		s.writes[i] = vkWriteDescriptorSet{
			sType:           typeWriteDescriptorSet,
			dstSet:          s.handle,
			dstBinding:      uint32(i),
			descriptorCount: 1,
			descriptorType:  layout.typeOf(i),
			pBufferInfo:     &s.buffers[i],
		}
	}
	return s, nil
}

// BufferRange is a part of a buffer. Size may be [WholeSize].
type BufferRange struct {
	Buffer       *Buffer
	Offset, Size int
}

// Update points binding i at ranges[i]; there may be no more ranges than bindings.
// The set must not be in use by pending work, and command buffers that have
// bound it must be recorded again.
func (s *DescriptorSet) Update(ranges ...BufferRange) {
	if len(ranges) == 0 {
		return
	}
	for i, r := range ranges {
		s.buffers[i] = vkDescriptorBufferInfo{buffer: r.Buffer.handle, offset: uint64(r.Offset), size: uint64(r.Size)}
	}
	var pinner runtime.Pinner
	pinner.Pin(&s.buffers[0])
	s.device.procs.UpdateDescriptorSets.fastCall(s.device.handle, uintptr(len(ranges)), uintptr(unsafe.Pointer(&s.writes[0])), 0, 0)
	pinner.Unpin()
	runtime.KeepAlive(s)
}
