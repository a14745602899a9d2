package vk

import "unsafe"

// Buffer is a VkBuffer. It has no storage until it is bound to a [Memory].
type Buffer struct{ object }

// Requirements says what memory a buffer can be bound to.
type Requirements struct {
	Size      int
	Alignment int
	TypeBits  uint32 // bit i allows memory type i
}

// NewBuffer creates a buffer. Its size must be positive.
func (d *Device) NewBuffer(size int, usage BufferUsage) (*Buffer, error) {
	info := vkBufferCreateInfo{sType: typeBufferCreateInfo, size: uint64(size), usage: usage}
	b := &Buffer{}
	return orNil(b, b.create(d, &d.procs.CreateBuffer, unsafe.Pointer(&info)))
}

// Requirements returns what the buffer needs of its memory.
func (b *Buffer) Requirements() Requirements {
	var needs vkMemoryRequirements
	b.device.procs.GetBufferMemoryRequirements.call(b.device.handle, uintptr(b.handle), uintptr(unsafe.Pointer(&needs)))
	return Requirements{Size: toInt(needs.size), Alignment: toInt(needs.alignment), TypeBits: needs.memoryTypeBits}
}

// Bind gives the buffer its storage, once and for good.
func (b *Buffer) Bind(memory *Memory, offset int) error {
	return b.device.procs.BindBufferMemory.fastTry(b.device.handle, uintptr(b.handle), uintptr(memory.handle), uintptr(offset))
}

// Destroy destroys the buffer, and leaves its memory allocated.
func (b *Buffer) Destroy() {
	if b != nil {
		b.destroy(&b.device.procs.DestroyBuffer)
	}
}

// Memory is a VkDeviceMemory.
type Memory struct {
	object
	size int
}

// NewMemory allocates memory of a type, given as an index into
// [PhysicalDevice].MemoryTypes. Its size must be positive, and no more than its heap's.
func (d *Device) NewMemory(size, memoryType int) (*Memory, error) {
	info := vkMemoryAllocateInfo{sType: typeMemoryAllocateInfo, allocationSize: uint64(size), memoryTypeIndex: uint32(memoryType)}
	m := &Memory{size: size}
	return orNil(m, m.create(d, &d.procs.AllocateMemory, unsafe.Pointer(&info)))
}

// Size returns the size that the memory was allocated with.
func (m *Memory) Size() int { return m.size }

// Map returns all of the memory as a slice, which is valid until Unmap or Destroy.
// The memory must not be mapped already, and its type must be [MemoryHostVisible]
// and [MemoryHostCoherent]; every device has such a type.
func (m *Memory) Map() ([]byte, error) {
	var data *byte
	err := m.device.procs.MapMemory.try(m.device.handle, uintptr(m.handle), 0, uintptr(m.size), 0, uintptr(unsafe.Pointer(&data)))
	if err != nil {
		return nil, err
	}
	return unsafe.Slice(data, m.size), nil
}

// Unmap undoes Map.
func (m *Memory) Unmap() {
	m.device.procs.UnmapMemory.fastCall(m.device.handle, uintptr(m.handle))
}

// Destroy frees the memory, mapped or not.
func (m *Memory) Destroy() {
	if m != nil {
		m.destroy(&m.device.procs.FreeMemory)
	}
}
