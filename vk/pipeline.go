package vk

import (
	"runtime"
	"unsafe"
)

// ShaderModule is a VkShaderModule.
type ShaderModule struct{ object }

// NewShaderModule creates a module from SPIR-V, which must be valid: drivers do not check it.
func (d *Device) NewShaderModule(code []uint32) (*ShaderModule, error) {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	info := vkShaderModuleCreateInfo{sType: typeShaderModuleCreateInfo, codeSize: uintptr(4 * len(code)), pCode: pinSlice(&pinner, code)}
	m := &ShaderModule{}
	return orNil(m, m.create(d, &d.procs.CreateShaderModule, unsafe.Pointer(&info)))
}

// Destroy destroys the module. Pipelines made from it stay valid.
func (m *ShaderModule) Destroy() {
	if m != nil {
		m.destroy(&m.device.procs.DestroyShaderModule)
	}
}

// PipelineLayout is a VkPipelineLayout.
type PipelineLayout struct{ object }

// NewPipelineLayout creates a layout with one descriptor set, number 0, and
// pushBytes of push constants: a multiple of 4, which may be 0.
func (d *Device) NewPipelineLayout(set *DescriptorSetLayout, pushBytes int) (*PipelineLayout, error) {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	info := vkPipelineLayoutCreateInfo{sType: typePipelineLayoutCreateInfo, setLayoutCount: 1, pSetLayouts: pin(&pinner, &set.handle)}
	if pushBytes > 0 {
		info.pushConstantRangeCount = 1
		info.pPushConstantRanges = pin(&pinner, &vkPushConstantRange{stageFlags: shaderStageCompute, size: uint32(pushBytes)})
	}
	l := &PipelineLayout{}
	return orNil(l, l.create(d, &d.procs.CreatePipelineLayout, unsafe.Pointer(&info)))
}

// Destroy destroys the layout. It must outlast the use of its pipelines, and any
// unfinished recording that names it.
func (l *PipelineLayout) Destroy() {
	if l != nil {
		l.destroy(&l.device.procs.DestroyPipelineLayout)
	}
}

// Pipeline is a compute VkPipeline.
type Pipeline struct{ object }

// NewPipeline compiles the module's entry point "main". constants[i] is the
// value of the 32-bit specialization constant whose constant_id is i.
func (d *Device) NewPipeline(module *ShaderModule, layout *PipelineLayout, constants ...uint32) (*Pipeline, error) {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	entries := make([]vkSpecializationMapEntry, len(constants))
	for i := range entries {
		entries[i] = vkSpecializationMapEntry{constantID: uint32(i), offset: uint32(4 * i), size: 4}
	}
	info := vkComputePipelineCreateInfo{
		sType: typeComputePipelineCreateInfo,
		stage: vkPipelineShaderStageCreateInfo{
			sType:  typePipelineShaderStageCreateInfo,
			stage:  shaderStageCompute,
			module: module.handle,
			pName:  pin(&pinner, cString("main")),
			pSpecializationInfo: pin(&pinner, &vkSpecializationInfo{
				mapEntryCount: uint32(len(entries)),
				pMapEntries:   pinSlice(&pinner, entries),
				dataSize:      uintptr(4 * len(constants)),
				pData:         pinSlice(&pinner, constants),
			}),
		},
		layout:            layout.handle,
		basePipelineIndex: -1,
	}
	p := &Pipeline{}
	err := d.procs.CreateComputePipelines.try(d.handle, 0, 1, uintptr(unsafe.Pointer(&info)), 0, uintptr(unsafe.Pointer(&p.handle)))
	return orNil(p, p.adopt(d, err))
}

// Destroy destroys the pipeline.
func (p *Pipeline) Destroy() {
	if p != nil {
		p.destroy(&p.device.procs.DestroyPipeline)
	}
}
