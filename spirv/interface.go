package spirv

import (
	"fmt"
	"slices"
)

// plainCapabilities need no feature to be turned on: Matrix, Shader, the
// GroupNonUniform family and DeviceGroup.
var plainCapabilities = []uint32{0, 1, 61, 62, 63, 64, 65, 66, 67, 68, 4437}

// CheckInterface reports whether m is SPIR-V that Vulkan 1.1 takes with no
// optional feature, and whose only descriptors are storage buffers at the first
// buffers bindings of set 0.
func (m *Module) CheckInterface(buffers int) error {
	const newest = 0x00010300
	if version := m.words[versionWord]; version > newest {
		return fmt.Errorf("SPIR-V %d.%d is newer than the 1.3 of Vulkan 1.1", version>>16, version>>8&0xFF)
	}
	// SPIR-V puts decorations before types, and types before variables.
	var (
		bindings     = map[uint32]uint32{}
		bufferBlocks = map[uint32]bool{}
		toBuffer     = map[uint32]bool{} // pointer types
	)
	for _, in := range m.globals {
		switch in.opcode() {
		case opCapability:
			if !slices.Contains(plainCapabilities, in[1]) {
				return fmt.Errorf("the shader needs an optional feature, such as 64-bit types: SPIR-V capability %d", in[1])
			}
		case opDecorate:
			switch {
			case in[2] == decorationBufferBlock:
				bufferBlocks[in[1]] = true
			case len(in) == 3:
			case in[2] == decorationBinding:
				bindings[in[1]] = in[3]
			case in[2] == decorationDescriptorSet && in[3] != 0:
				return fmt.Errorf("the shader uses set %d, and has only set 0", in[3])
			}
		case opTypePointer:
			_, single := m.members[in[3]] // an array of blocks would be several descriptors
			toBuffer[in[1]] = single && (in[2] == storageBuffer || in[2] == storageUniform && bufferBlocks[in[3]])
		case opVariable:
			binding, bound := bindings[in[2]]
			if bound && int64(binding) >= int64(buffers) {
				return fmt.Errorf("the shader has binding %d, beyond its %d buffers", binding, buffers)
			}
			if bound && !toBuffer[in[1]] {
				return fmt.Errorf("binding %d of the shader is not a single storage buffer", binding)
			}
		}
	}
	return nil
}

// WorkgroupSize returns the local size that main declares, or zeros if it declares none.
func (m *Module) WorkgroupSize() [3]int {
	for _, in := range m.globals {
		if in.opcode() == opExecutionMode && len(in) == 6 && in[1] == m.entry[2] && in[2] == modeLocalSize {
			return [3]int{int(in[3]), int(in[4]), int(in[5])}
		}
	}
	return [3]int{}
}
